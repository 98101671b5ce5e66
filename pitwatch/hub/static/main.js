// Follows the hub's stream. When that falls silent the page says so, rather than show old news as new.

import { flagOf, showAlerts } from "./alerts.js";
import { byId, when } from "./dom.js";
import { followAddress } from "./replay.js";
import { nameTables, refreshRounds } from "./rounds.js";
import { showTables } from "./tables.js";

const SILENCE = 7000; // milliseconds, or three missed heartbeats

const tables = new Map();
const nameOf = (table) => tables.get(table)?.name ?? table;
let hub = { alerts: [], status: {} };
let stream, watchdog;
let isLost = false;
let hasHeard = false;

function connect() {
  stream?.close();
  stream = new EventSource("api/v1/stream");
  stream.onopen = () => (hub.stored = null);
  stream.onmessage = (event) => take(JSON.parse(event.data));
  stream.onerror = lose;
  expectNews();
}

function expectNews() {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => {
    lose();
    connect();
  }, SILENCE);
}

function lose() {
  isLost = true;
  draw();
}

function take(news) {
  const isFirst = !hasHeard;
  hasHeard = true;
  if ("stored" in news && news.stored !== hub.stored) refreshRounds();
  for (const table of news.tables ?? []) tables.set(table.table, table);
  hub = { ...hub, ...news };
  isLost = false;
  expectNews();
  draw();
  if (isFirst) followAddress(nameOf);
}

function draw() {
  const problem = isLost ? "This display has lost the hub" : hub.status.problem;
  byId("banner").hidden = !problem;
  const warning = problem ? `${problem}. What is shown may be out of date.` : "";
  if (byId("banner").textContent !== warning) byId("banner").textContent = warning;
  const sorted = [...tables.values()].sort((a, b) => a.name.localeCompare(b.name, [], { numeric: true }));
  const news = ({ table }) => (problem ? { status: "unknown" } : { flag: flagOf(table, hub.alerts) });
  showTables(sorted.map((table) => ({ ...table, ...news(table) })));
  showAlerts(hub.alerts, nameOf, !problem);
  nameTables(sorted);
}

const showClock = () => (byId("clock").textContent = when(Date.now()));
showClock();
setInterval(showClock, 1000);
addEventListener("hashchange", () => followAddress(nameOf));
connect();
