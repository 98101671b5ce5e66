// The audit log.

import { api, exportLink, query } from "./api.js";
import { onSubmit } from "./dialogs.js";
import { el, field, line, select, when } from "./dom.js";
import { tableChoices } from "./live.js";
import { go, paged } from "./paging.js";
import { periodFields } from "./period.js";

const HEADINGS = ["Time", "Login", "Action", "On", "Detail", "From"];
const inWords = (action) => action.replaceAll("_", " ");

export async function auditPage({ values }) {
  const [actions, lines] = await Promise.all([api("audit/actions"), paged("audit", values, HEADINGS, row, "Nothing is logged.")]);
  const period = periodFields(values, true);
  const choice = (label, name, choices) => field(label, select(name, [["", "Any"], ...choices], values[name]));
  const form = el(
    "form.filters",
    field("Login", el("input", { name: "user", value: values.user, size: 10 })),
    choice("Action", "action", actions.map((action) => [action, inWords(action)])),
    choice("Table", "table", tableChoices()),
    el("div.filters.whole", period.fields, el("button.primary", "Filter"), exportLink(`audit.csv?${query(values)}`, "Export CSV")),
  );
  return [onSubmit(form, (wanted) => go("audit", { ...wanted, ...period.read() })), lines];
}

function row({ time, user, action, subject, detail, address }) {
  const [, table, rounds] = subject.match(/^([\w-]+)\/[\w-]+\/([\d-]+)$/) ?? [];
  const on = table ? el("span", { title: subject }, `${table}, round${rounds.includes("-") ? "s" : ""} ${rounds}`) : subject;
  return line(el("time", when(time, true)), user, inWords(action), on, detail, el("small", address));
}
