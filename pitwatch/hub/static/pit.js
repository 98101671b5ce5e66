// The pit display: the tables and the feed. It is kept up to date behind the other pages too.

import { entry, isWaiting, lookOf } from "./alerts.js";
import { may } from "./api.js";
import { ring } from "./chime.js";
import { arrange, badge, byId, count, el, say, showList } from "./dom.js";
import { inOrder, live, nameOf, pits } from "./live.js";
import { isWatched, tileOf } from "./tables.js";

const crowd = () => (innerWidth < 1500 ? 6 : 12); // tables, beyond which their tiles are drawn small
const CROWD_PACE = 400; // milliseconds between drawings of so many

let sounded, pending;

/** A crowded floor takes a while to paint, so it is drawn now and then, and never ahead of an alert. */
export function updatePit(isUrgent) {
  if (isUrgent) drawFeed(myAlerts());
  const isBusy = live.tables.size > crowd() && byId("tables").children.length > 0;
  pending ??= setTimeout(() => ((pending = null), drawPit()), isBusy ? CROWD_PACE : 10);
}

function drawPit() {
  const [choices, pit, alerts] = [pits(), myPit(), myAlerts()];
  showList(byId("pit"), ["", ...choices], (value) => el("option", { value }, value || "All pits"));
  byId("pit").toggleAttribute("hidden", !choices.length);
  if (byId("pit").value !== pit) byId("pit").value = pit;
  drawTables(inOrder(mine(live.tables).filter(({ status }) => status !== "retired")), alerts);
  drawFeed(alerts);
}

const myPit = () => (pits().includes(localStorage.pit) ? localStorage.pit : "");

function mine(things) {
  const pit = myPit();
  return [...things.values()].filter(({ table }) => !pit || live.tables.get(table)?.pit === pit);
}

function myAlerts() {
  return mine(live.alerts)
    .map((alert) => ({ ...alert, name: nameOf(alert.table), look: lookOf(alert, !live.problem) }))
    .sort((a, b) => urgency(a) - urgency(b) || new Date(b.time) - new Date(a.time) || b.key - a.key);
}

/** A live warning comes first, since it is the one that can still be put right. */
function urgency(alert) {
  if (alert.look === "provisional") return 0;
  if (alert.escalated) return 1;
  return !isWaiting(alert) ? 4 : alert.review === "open" ? 2 : 3;
}

function drawTables(tables, alerts) {
  const flags = new Map(alerts.filter((alert) => urgency(alert) < 3).reverse().map(({ table, look }) => [table, look]));
  const isCrowded = tables.length > crowd();
  const trouble = (table) => Number(flags.has(table.table) || !["watching", "stopped"].includes(table.status));
  // Nobody scrolls a wall display, so where not all may fit, those that need attention come first.
  const shown = isCrowded ? tables.toSorted((a, b) => trouble(b) - trouble(a)) : tables;
  arrange(byId("tables"), shown.map((table) => tileOf(table, flags.get(table.table), !live.problem)));
  byId("tables").classList.toggle("crowded", isCrowded);
  const watched = live.problem ? 0 : tables.filter(isWatched).length;
  const summary = `${watched} of ${count(tables.length, "table")} watched`;
  showList(byId("summary"), tables.length ? [summary] : [], (text) => badge(watched === tables.length ? "good" : "warn", text));
}

function drawFeed(alerts) {
  showList(byId("alerts"), alerts, (alert) => entry(alert));
  const waiting = alerts.filter(isWaiting);
  const unseen = live.status.waiting - [...live.alerts.values()].filter(isWaiting).length;
  say("waiting", waiting.length ? `${waiting.length} to decide` : "");
  say("unseen", unseen > 0 && live.alerts.size >= 500 ? `${count(unseen, "older finding")} will follow as these are decided.` : "");
  const forMe = waiting.filter(({ review, escalated }) => (may("investigate") ? escalated || review === "passed" : review === "open"));
  say("for-me", `${forMe.length || ""}`);
  document.title = forMe.length ? `(${forMe.length}) Pitwatch` : "Pitwatch";
  if (live.hasHeard) chime(alerts);
}

/** Once for each new warning or finding, again when it escalates, and for surveillance when it is passed on. */
function chime(alerts) {
  const calls = alerts
    .filter((alert) => urgency(alert) < 3 || (alert.review === "passed" && may("investigate")))
    .map(({ key, look, escalated, review }) => [key, look, escalated, review].join());
  if (sounded && calls.some((call) => !sounded.has(call))) ring();
  sounded = new Set(calls);
}

byId("pit").onchange = ({ target }) => {
  localStorage.pit = target.value;
  sounded = null;
  drawPit();
};
