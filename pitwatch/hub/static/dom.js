// Building the page. Text only ever goes in as text nodes, so nothing that a table sends can become markup.

export { when } from "./calendar.js";

export const byId = (id) => document.getElementById(id);

/** Unchanged text is left alone, or it would be painted, and read aloud, again. */
export function say(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** `el("p.note", {title}, child, ...)`. The attributes are optional, and empty children are left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on") || name === "style") node[name] = value;
      else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, value);
    }
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const drawn = new WeakMap();

/** Make `list` show `items`, redrawing only those that changed, so that focus and taps survive. */
export function showList(list, items, draw) {
  const old = drawn.get(list) ?? new Map();
  const keyed = items.map((item) => [JSON.stringify(item), item]);
  const rows = new Map(keyed.map(([key, item]) => [key, old.get(key) ?? draw(item)]));
  arrange(list, [...rows.values()]);
  drawn.set(list, rows);
}

/** Make these the children of `list`, touching as few as may be. */
export function arrange(list, nodes) {
  const wanted = new Set(nodes);
  for (const child of [...list.children]) if (!wanted.has(child)) child.remove();
  let next = list.firstElementChild;
  for (const node of nodes) {
    if (node === next) next = next.nextElementSibling;
    else list.insertBefore(node, next);
  }
}

export const count = (number, one, many = `${one}s`) => `${number.toLocaleString()} ${number === 1 ? one : many}`;
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** Names go inside this, so that one written right to left cannot reorder the words around it. */
export const named = (name) => `\u2068${name}\u2069`;

export const field = (label, control) => el("label.field", el("span", label), control);

/** `choices` are pairs of a value and its label. */
export function select(name, choices, chosen) {
  const options = choices.map(([value, label]) => el("option", { value, selected: value === chosen }, label));
  return el("select", { name }, options);
}

export function grid(headings, lines) {
  const head = el("thead", el("tr", headings.map((heading) => el("th", { scope: "col" }, heading))));
  return el("div.scroll", el("table", head, el("tbody", lines)));
}

export const line = (...cells) => el("tr", cells.map((cell) => el("td", cell)));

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
