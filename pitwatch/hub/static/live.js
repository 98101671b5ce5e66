// Follows the hub's stream. When that falls silent the page says so, rather than show old news as new.

import { api } from "./api.js";

const SILENCE = 7000; // milliseconds, or three missed heartbeats

export const live = { tables: new Map(), alerts: new Map(), status: {}, problem: "", hasHeard: false };
export const nameOf = (table) => live.tables.get(table)?.name ?? table;

const ORDER = new Intl.Collator([], { numeric: true });
export const inOrder = (tables) => [...tables].sort((a, b) => ORDER.compare(a.name, b.name));
export const pits = () => [...new Set([...live.tables.values()].map(({ pit }) => pit))].filter(Boolean).sort(ORDER.compare);

/** `onChange` is told whether the news is more than cards and tables' health. */
export function follow(onChange) {
  let stream, watchdog;

  function connect() {
    stream = new EventSource("api/v1/stream");
    stream.onmessage = (event) => take(JSON.parse(event.data));
    stream.onerror = lose;
    expectNews();
  }

  function expectNews() {
    clearTimeout(watchdog);
    watchdog = setTimeout(lose, SILENCE);
  }

  function lose() {
    stream.close();
    clearTimeout(watchdog);
    live.problem = "This display has lost the hub";
    onChange(true);
    api("session").catch(() => {}); // which leads to the sign-in page if the session is over
    setTimeout(connect, 1000);
  }

  function take({ whole, status, tables = [], alerts = [], gone = [] }) {
    if (whole) Object.assign(live, { tables: new Map(), alerts: new Map(), hasHeard: true });
    for (const table of tables) live.tables.set(table.table, table);
    for (const alert of alerts) live.alerts.set(alert.key, alert);
    for (const key of gone) live.alerts.delete(key);
    const isUrgent = whole || alerts.length > 0 || (status && status.problem !== live.problem);
    live.status = status ?? live.status;
    live.problem = live.status.problem;
    expectNews();
    onChange(isUrgent);
  }

  connect();
}
