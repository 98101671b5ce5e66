// A long list, fetched a page at a time, and the filters that choose it.

import { api, query } from "./api.js";
import { toast } from "./dialogs.js";
import { el, grid } from "./dom.js";

const PAGE = 50;

export async function paged(path, filters, headings, row, nothing) {
  const table = grid(headings, []);
  const older = el("button", { onclick: () => load().catch(({ message }) => toast(message, "bad")) }, "Show older");
  let after;

  async function load() {
    older.disabled = true;
    const items = await api(`${path}?${query({ ...filters, after, limit: PAGE })}`).finally(() => (older.disabled = false));
    table.querySelector("tbody").append(...items.map(row));
    after = items.at(-1)?.key;
    older.hidden = items.length < PAGE;
    return items.length;
  }

  return (await load()) ? el("div.results", table, older) : el("p.empty", nothing);
}

/** Show a page with these filters, afresh even if they are the same as now. */
export function go(page, filters) {
  const address = `#${page}?${query(filters)}`;
  if (address === location.hash) dispatchEvent(new Event("hashchange"));
  else location.hash = address;
}
