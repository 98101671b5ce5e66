// A long list, fetched a page at a time.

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

/** A time field, which speaks local time to people. `inUtc` turns its value back. */
export function timeInput(name, time) {
  const date = new Date(time);
  const value = isNaN(date) ? null : new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  return el("input", { name, type: "datetime-local", value });
}

export const inUtc = (local) => local && new Date(local).toISOString();
