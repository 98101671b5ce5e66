// Building the page. Text only ever goes in as text nodes, so nothing that a table sends can become markup.

export const byId = (id) => document.getElementById(id);

/** `el("p.note", {title}, child, ...)`. The attributes are optional, and empty children are left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

const drawn = new WeakMap();

/** Make `list` show `items`, redrawing only those that changed, so that focus and taps survive. */
export function showList(list, items, draw) {
  const old = drawn.get(list) ?? new Map();
  const keyed = items.map((item) => [JSON.stringify(item), item]);
  const rows = new Map(keyed.map(([key, item]) => [key, old.get(key) ?? draw(item)]));
  for (const [key, row] of old) if (!rows.has(key)) row.remove();
  [...rows.values()].forEach((row, place) => {
    if (list.children[place] !== row) list.insertBefore(row, list.children[place] ?? null);
  });
  drawn.set(list, rows);
}

/** The time of day, with the date unless it is today's. */
export function when(time) {
  const date = new Date(time);
  const clock = date.toLocaleTimeString([], { hourCycle: "h23", timeStyle: "medium" });
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? clock : `${date.toLocaleDateString([], { dateStyle: "medium" })} ${clock}`;
}

/** Every tone has a sign as well as a colour. */
export function badge(tone, text) {
  const sign = { good: "✓", bad: "✕", warn: "!", doubt: "?", quiet: "–" }[tone];
  return el(`span.badge.${tone}`, el("b", { "aria-hidden": true }, sign), text);
}

export function verdictBadge(verdict) {
  const looks = { clean: ["good", "Clean"], error: ["bad", "Error"], unverified: ["doubt", "Unverified"] };
  return badge(...(looks[verdict] ?? ["doubt", "Not finished"]));
}

export const roundLink = ({ table, journal, round }) => `#round/${table}/${journal}/${round}`;
