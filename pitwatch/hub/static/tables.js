// A table's tile. Only a table that is being watched shows green felt.

import { LOOKS } from "./alerts.js";
import { felt } from "./cards.js";
import { showTable } from "./dispute.js";
import { badge, el, named, when } from "./dom.js";

const STATUSES = {
  watching: ["good", "Watching"],
  degraded: ["warn", "Needs attention"],
  blind: ["bad", "No picture", "The camera is out of service."],
  silent: ["bad", "Silent", "The station has stopped reporting."],
  offline: ["bad", "Offline", "The station has lost power or network."],
  stopped: ["quiet", "Stopped", "The station was shut down."],
  unknown: ["bad", "Unknown", "This display has no news of the table."],
};
const PARTS = { calibration: "Layout", delivery: "Link" };
const partName = (part) => PARTS[part] ?? part[0].toUpperCase() + part.slice(1);

export const isWatched = ({ status }) => status === "watching" || status === "degraded";

const tiles = new Map();

// A large floor deals a hundred cards a second, so they are drawn only on tiles that are in sight.
const visibility = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) redraw(Object.assign(tiles.get(target.dataset.table), { isInSight: isIntersecting }));
});

/** `flag` is the look of an alert here. The face is redrawn with every card, so a button that stays takes the tap. */
export function tileOf(table, flag, hasNews) {
  if (!tiles.has(table.table)) {
    const button = el("button.cover", { onclick: () => showTable(tiles.get(table.table).table) });
    const node = el("li.table", { "data-table": table.table }, el("div"), button);
    tiles.set(table.table, { button, node, drawn: {} });
    visibility.observe(node);
  }
  return redraw(Object.assign(tiles.get(table.table), { table, flag, status: hasNews ? table.status : "unknown" }));
}

function redraw(tile) {
  const { node, button, table, flag, status, drawn, isInSight } = tile;
  if (status !== drawn.status || flag !== drawn.flag || (isInSight && table !== drawn.table)) {
    tile.drawn = { table, flag, status };
    node.dataset.status = status;
    button.ariaLabel = `Open ${table.name}`;
    node.firstChild.replaceWith(face({ ...table, status }, flag));
  }
  return node;
}

function face(table, flag) {
  const { name, status, missing, game, dealer_name: dealer, last_heard: heard } = table;
  const [tone, word, why] = STATUSES[status];
  const parts = status === "unknown" ? [] : Object.entries(table.parts);
  const faults = parts.filter(([, part]) => part.status === "fault");
  const dark = () => el("div.felt.dark", el("strong", status === "unknown" ? "No news" : "Not being watched"), why);
  return el(
    "div.face",
    el("header", el("h3", name), flag && isWatched(table) ? flagBadge(flag) : badge(tone, word)),
    el("p.who", el("span", dealer ? named(dealer) : parts.length > 0 && "Dealer not named"), el("span", game)),
    why ? dark() : cloth(table.state),
    el(
      "footer",
      parts.flatMap(partBadge),
      heard && el("span", `Last heard ${when(heard)}`),
      !why && table.state?.round && el("span.number", `Round ${table.state.round}`),
      faults.map(([part, { reason }]) => reason && el("p", `${partName(part)}: ${reason}`)),
      missing > 0 && el("p", `Messages from this table still to reach the hub: ${missing}`),
    ),
  );
}

/** It never says "Dealer error": the dealer named on the tile may have come on since. */
function flagBadge(look) {
  const [tone, word] = LOOKS[look];
  return badge(tone, look === "provisional" ? word : "Open finding");
}

function cloth(state) {
  return state && (state.dealer.length || state.boxes.length) ? felt(state) : el("div.felt.bare", "No cards in play");
}

function partBadge([part, { status }]) {
  if (status === "fault") return [badge("bad", `${partName(part)} fault`)];
  if (part !== "camera" && part !== "shoe") return [];
  return [status === "ok" ? badge("good", partName(part)) : badge("quiet", `No ${part}`)];
}
