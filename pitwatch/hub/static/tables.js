// A table's tile. Only a table that is being watched shows green felt.

import { LOOKS } from "./alerts.js";
import { felt } from "./cards.js";
import { showTable } from "./controls.js";
import { badge, dotted, el, named, when } from "./dom.js";
import { live, pits } from "./live.js";
import { commandLine, STATUSES } from "./status.js";

const PARTS = { calibration: "Layout", delivery: "Link" };
const partName = (part) => PARTS[part] ?? part[0].toUpperCase() + part.slice(1);

export const isWatched = ({ status }) => status === "watching" || status === "degraded";

/** `flag` is the look of an alert there. */
export function needsAttention({ status, commands = [] }, flag) {
  const hasFailed = status !== "closed" && commands.some((command) => command.status === "failed");
  return Boolean(flag) || hasFailed || !["watching", "stopped", "closed"].includes(status);
}

const tiles = new Map();

// A large floor deals a hundred cards a second, so they are drawn only on tiles that are in sight.
const visibility = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) redraw(Object.assign(tiles.get(target.dataset.table), { isInSight: isIntersecting }));
});

/** `flag` is the look of an alert here. The face is redrawn with every card, so a button that stays takes the tap. */
export function tileOf(table, flag, hasNews) {
  if (!tiles.has(table.table)) {
    const button = el("button.cover", { onclick: () => showTable(table.table) });
    const node = el("li.table", { "data-table": table.table }, el("div"), button);
    tiles.set(table.table, { button, node, drawn: {} });
    visibility.observe(node);
  }
  return redraw(Object.assign(tiles.get(table.table), { table, flag, status: hasNews ? table.status : "unknown" }));
}

function redraw(tile) {
  const { node, button, table, flag, status, drawn, isInSight } = tile;
  node.classList.toggle("trouble", !live.problem && needsAttention(table, flag));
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
  const isDealtClosed = status === "closed" && table.state?.round;
  const [tone, word, why] = isDealtClosed ? ["doubt", "Closed, but dealing"] : STATUSES[status];
  const parts = status === "unknown" || status === "closed" ? [] : Object.entries(table.parts);
  const faults = parts.filter(([, part]) => part.status === "fault");
  const dark = () => el("div.felt.dark", el("strong", { unknown: "No news", closed: "Closed" }[status] ?? "Not being watched"), why);
  return el(
    "div.face",
    el("header", el("h3", name), flag && (isWatched(table) || status === "closed") ? flagBadge(flag) : badge(tone, word)),
    el("p.who", el("span", dealer ? named(dealer) : parts.length > 0 && "Dealer not named"), el("span", dotted(!table.pit && pits().length > 0 && "In no pit", game))),
    why ? dark() : cloth(table.state),
    el(
      "footer",
      parts.flatMap(partBadge),
      heard && status !== "closed" && el("span", `Last heard ${when(heard)}`),
      !why && table.state?.round && el("span.number", `Round ${table.state.round}`),
      faults.map(([part, { reason }]) => reason && el("p", `${partName(part)}: ${reason}`)),
      status !== "unknown" && table.commands?.map(commandLine),
      missing > 0 && status !== "closed" && el("p", `Messages from this table still to reach the hub: ${missing}`),
    ),
  );
}

/** It never says "Dealer error": the dealer named on the tile may have come on since. */
function flagBadge(look) {
  const [tone, word] = LOOKS[look];
  return badge(tone, look === "provisional" ? word : "Open finding");
}

function cloth(state) {
  return state && (state.dealer.length || state.boxes.length || state.wagers?.length) ? felt(state) : el("div.felt.bare", "No cards in play");
}

function partBadge([part, { status }]) {
  if (status === "fault") return [badge("bad", `${partName(part)} fault`)];
  if (part !== "camera" && part !== "shoe") return [];
  return [status === "ok" ? badge("good", partName(part)) : badge("quiet", `No ${part}`)];
}
