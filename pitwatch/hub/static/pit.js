// The pit display: the tables and the feed. It is kept up to date behind the other pages too.

import { entry, isWaiting, lookOf } from "./alerts.js";
import { may } from "./api.js";
import { signpost } from "./beyond.js";
import { ring } from "./chime.js";
import { arrange, badge, byId, count, dotted, el, say, showList } from "./dom.js";
import { inOrder, live, nameOf, pits } from "./live.js";
import { isWatched, needsAttention, tileOf } from "./tables.js";

const SIZES = ["large", "medium", "crowded"];
const CROWD = 24; // tables, beyond which no size but the smallest is tried
const CROWD_PACE = 400; // milliseconds between drawings of so many
const FOR_SURVEILLANCE = ["passed", "dismissal_asked"];

const signTables = signpost(byId("tables"), ".trouble", (number) => `${count(number, "table needs", "tables need")} attention`);
const signAlerts = signpost(byId("alerts"), "[data-calling]", (number) => count(number, "unanswered alert"));

let sounded, pending;
let fitted = {}; // the size of tile that serves for this number of tables on this screen

/** A crowded floor takes a while to paint, so it is drawn now and then, and never ahead of an alert. */
export function updatePit(isUrgent) {
  if (isUrgent) drawFeed(myAlerts());
  const isBusy = live.tables.size > CROWD && byId("tables").children.length > 0;
  pending ??= setTimeout(() => ((pending = null), drawPit()), isBusy ? CROWD_PACE : 10);
}

function drawPit() {
  const [choices, pit, alerts] = [pits(), myPit(), myAlerts()];
  showList(byId("pit"), ["", ...choices], (value) => el("option", { value }, value || "All pits"));
  byId("pit").toggleAttribute("hidden", !choices.length);
  if (byId("pit").value !== pit) byId("pit").value = pit;
  drawTables(inOrder(mine(live.tables).filter(({ status }) => status !== "retired" && status !== "shadow")), alerts);
  drawFeed(alerts);
}

const myPit = () => (pits().includes(localStorage.pit) ? localStorage.pit : "");

/** A table in no pit is shown in every one, or nobody would be looking at it. */
function mine(things) {
  const pit = myPit();
  return [...things.values()].filter(({ table }) => !pit || (live.tables.get(table)?.pit ?? pit) === pit);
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
  const list = byId("tables");
  const flags = new Map(alerts.filter((alert) => urgency(alert) < 3).reverse().map(({ table, look }) => [table, look]));
  const rank = (table) => (needsAttention(table, flags.get(table.table)) ? 0 : ({ stopped: 1, closed: 3 }[table.status] ?? 2));
  const lay = () => {
    list.className = SIZES[fitted.size];
    // Nobody scrolls a wall display, so where not all may fit, those that need attention come first.
    const shown = list.className === "crowded" ? tables.toSorted((a, b) => rank(a) - rank(b)) : tables;
    arrange(list, shown.map((table) => tileOf(table, flags.get(table.table), !live.problem)));
  };
  const situation = [tables.length, innerWidth, innerHeight].join();
  if (fitted.situation !== situation) fitted = { situation, size: tables.length > CROWD ? SIZES.length - 1 : 0 };
  lay();
  while (fitted.size < SIZES.length - 1 && tables.length > 1 && list.scrollHeight > list.clientHeight + 1) fitted.size++, lay();
  signTables();
  drawSummary(tables);
}

function drawSummary(tables) {
  const open = tables.filter(({ status }) => status !== "closed");
  const watched = live.problem ? 0 : open.filter(isWatched).length;
  const summary = dotted(`${watched} of ${count(open.length, "table")} watched`, open.length < tables.length && `${tables.length - open.length} closed`);
  showList(byId("summary"), tables.length ? [summary] : [], (text) => badge(watched === open.length ? "good" : "warn", text));
}

const isCalling = (alert) => urgency(alert) < 3 || (isWaiting(alert) && FOR_SURVEILLANCE.includes(alert.review) && may("investigate"));

function drawFeed(alerts) {
  showList(byId("alerts"), alerts, (alert) => {
    const node = entry(alert);
    node.toggleAttribute("data-calling", isCalling(alert));
    return node;
  });
  signAlerts();
  const waiting = alerts.filter(isWaiting);
  const unseen = live.status.waiting - [...live.alerts.values()].filter(isWaiting).length;
  say("waiting", waiting.length ? `${waiting.length} to decide` : "");
  say("unseen", unseen > 0 && live.alerts.size >= 500 ? `${count(unseen, "older finding")} will follow as these are decided.` : "");
  const forMe = waiting.filter(({ review, escalated, look }) => (may("investigate") ? escalated || look === "notice" || FOR_SURVEILLANCE.includes(review) : review === "open"));
  say("for-me", `${forMe.length || ""}`);
  document.title = forMe.length ? `(${forMe.length}) Pitwatch` : "Pitwatch";
  if (live.hasHeard) chime(alerts);
}

/** Once for each new warning or finding, again when it escalates, and for surveillance when it is passed on. */
function chime(alerts) {
  const calls = alerts
    .filter(isCalling)
    .map(({ key, look, escalated, review }) => [key, look, escalated, review].join());
  if (sounded && calls.some((call) => !sounded.has(call))) ring();
  sounded = new Set(calls);
}

addEventListener("resize", () => updatePit(false));

byId("pit").onchange = ({ target }) => {
  localStorage.pit = target.value;
  sounded = null;
  drawPit();
};
