// Follows the hub's stream. When that falls silent the page says so, rather than show old news as new.

import { api, session } from "./api.js";
import { listen } from "./stream.js";

export const live = { tables: new Map(), alerts: new Map(), status: {}, problem: "", hasHeard: false };
export const nameOf = (table) => live.tables.get(table)?.name ?? table;

const ORDER = new Intl.Collator([], { numeric: true });
export const inOrder = (tables) => [...tables].sort((a, b) => ORDER.compare(a.name, b.name));
export const tableChoices = () => inOrder(live.tables.values()).map(({ table, name }) => [table, name]);
export const pits = () => [...new Set([...live.tables.values()].map(({ pit }) => pit))].filter(Boolean).sort(ORDER.compare);

const followers = new Set();

/** Until `signal` is aborted, `onChange` is told of all news, and whether it is more than cards and health. */
export function onNews(onChange, signal) {
  followers.add(onChange);
  signal?.addEventListener("abort", () => followers.delete(onChange));
}

export function follow() {
  const whole = () => ({ whole: true, status: live.status, tables: [...live.tables.values()], alerts: [...live.alerts.values()] });
  listen(`pitwatch ${session.name} ${session.role}`, { take, lose, whole });
}

function lose() {
  live.problem = "This display has lost the hub";
  for (const onChange of followers) onChange(true);
  api("session").catch(() => {}); // which leads to the sign-in page if the session is over
}

function take({ whole, status, tables = [], alerts = [], gone = [] }) {
  if (whole) Object.assign(live, { tables: new Map(), alerts: new Map(), hasHeard: true });
  for (const table of tables) live.tables.set(table.table, table);
  for (const alert of alerts) live.alerts.set(alert.key, alert);
  for (const key of gone) live.alerts.delete(key);
  const isUrgent = whole || alerts.length > 0 || (status && status.problem !== live.problem);
  live.status = status ?? live.status;
  live.problem = live.status.problem;
  for (const onChange of followers) onChange(isUrgent);
}
