// The live tables. Only a table that is being watched shows green felt.

import { felt } from "./cards.js";
import { badge, byId, el, showList, when } from "./dom.js";

const STATUSES = {
  watching: ["good", "Watching"],
  degraded: ["warn", "Needs attention"],
  blind: ["bad", "No picture", "The camera is out of service."],
  silent: ["bad", "Silent", "The station has stopped reporting."],
  offline: ["bad", "Offline", "The station has lost power or network."],
  stopped: ["quiet", "Stopped", "The station was shut down."],
  unknown: ["bad", "Unknown", "This display has no news of the table."],
};
const PARTS = { camera: "Camera", shoe: "Shoe", recorder: "Recorder", calibration: "Layout", delivery: "Link" };
const REPORTING = ["watching", "degraded", "blind"];

const isWatched = (status) => status === "watching" || status === "degraded";

export function showTables(tables) {
  showList(byId("tables"), tables.map(outline), tile);
  const watched = tables.filter((table) => isWatched(table.status)).length;
  const summary = `${watched} of ${tables.length} ${tables.length === 1 ? "table" : "tables"} watched`;
  byId("summary").replaceChildren(tables.length ? badge(watched === tables.length ? "good" : "warn", summary) : "");
}

/** Just what a tile shows, so that a heartbeat does not redraw it. */
function outline({ table, name, status, missing, flag, health, state }) {
  const isReporting = REPORTING.includes(status);
  return {
    table, name, status, missing, flag,
    rules: health?.rules,
    parts: isReporting ? Object.keys(PARTS).map((part) => [part, health[part]]) : [],
    heard: isReporting ? null : health?.time,
    state: isWatched(status) ? state : null,
  };
}

function tile({ table, name, status, missing, flag, rules, parts, heard, state }) {
  const [tone, word, why] = STATUSES[status];
  const faults = parts.filter(([, { status }]) => status === "fault");
  return el(
    "li.table",
    { "data-table": table, "data-status": status },
    el("header", el("h3", name), badge(...(flag && status === "watching" ? flag : [tone, word]))),
    why ? el("div.felt.dark", el("strong", status === "unknown" ? "No news" : "Not being watched"), why) : cloth(state),
    el(
      "footer",
      parts.flatMap(partBadge),
      heard && el("span", `Last heard ${when(heard)}`),
      el("span.game", [rules, state?.round && `round ${state.round}`].filter(Boolean).join(" · ")),
      faults.map(([part, { reason }]) => reason && el("p", `${PARTS[part]}: ${reason}`)),
      missing > 0 && el("p", `Messages from this table still to reach the hub: ${missing}`),
    ),
  );
}

function cloth(state) {
  return state && (state.dealer.length || state.boxes.length) ? felt(state) : el("div.felt.bare", "No cards in play");
}

function partBadge([part, { status }]) {
  if (status === "fault") return [badge("bad", `${PARTS[part]} fault`)];
  if (part !== "camera" && part !== "shoe") return [];
  return [status === "ok" ? badge("good", PARTS[part]) : badge("quiet", `No ${part}`)];
}
