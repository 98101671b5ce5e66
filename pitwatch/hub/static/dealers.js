// The roster, merging spellings of a name, and giving rounds to the right dealer.

import { api, change, query } from "./api.js";
import { ask, toast } from "./dialogs.js";
import { count, el, field, fill, grid, line, named, select } from "./dom.js";
import { drafted } from "./drafts.js";
import { nameOf } from "./live.js";

const ORDER = new Intl.Collator();
const everyName = (roster, dealt) => [...new Set([...roster.map(({ name }) => name), ...dealt])].sort(ORDER.compare);
const text = (name, more) => el("input", { name, required: true, autocomplete: "off", ...more });

export async function dealersPage() {
  const [outcome, lists] = [el("div.stack", { role: "status" }), el("div.panels.top-aligned")];
  const save = async (...request) => (await change(...request, "Saved.")) && refresh();

  async function refresh() {
    const [roster, dealt, merged] = await Promise.all([api("roster"), api("dealers"), api("spellings")]);
    const names = everyName(roster, dealt).filter((name) => !merged.some(({ spelling }) => spelling === name));
    const merge = (spelling) => el("button.plain", { onclick: () => askMerge(spelling, names, save) }, "Merge");
    const remove = (dealer) => el("button.plain", { onclick: () => askRemoval(dealer, save) }, "Remove");
    const undo = (spelling) => el("button.plain", { onclick: () => save(`spellings?${query({ spelling })}`, "DELETE", undefined) }, "Undo");
    const strays = dealt.filter((name) => !roster.some((dealer) => dealer.name === name));
    const panel = (title, headings, lines, nothing) =>
      el("section.stack", el("h2", title), lines.length ? grid(headings, lines) : el("p.meaning", nothing));
    const listed = roster.map((each) => line(each.badge, each.name, el("div.links", merge(each.name), remove(each))));
    return fill(
      lists,
      panel(`Roster · ${roster.length}`, ["Badge", "Name", ""], listed, "Import a spreadsheet with columns headed Badge and Name."),
      panel("On rounds, but not on the roster", ["Name", ""], strays.map((name) => line(name, el("div.links", merge(name)))), "There are no other names."),
      panel("Merged spellings", ["Written as", "Counts for", ""], merged.map(({ spelling, name }) => line(spelling, name, el("div.links", undo(spelling)))), "None has been merged."),
    );
  }

  async function enter(path, body) {
    const { added, renamed, unchanged } = await api(path, "POST", body);
    const warn = ({ badge, was, name }) =>
      el("p.notice.warn", `Badge ${badge} was ${named(was)}, and is now ${named(name)}. If they are one person, merge the two names.`);
    await refresh(); // first, so that whoever reads the outcome finds the new names in the lists
    fill(outcome, el("p.notice.good", `${count(added, "dealer")} added, ${renamed.length} renamed, ${unchanged} unchanged.`), renamed.map(warn));
  }

  const chooser = el("input", { type: "file", accept: ".csv,.tsv,.txt,.xlsx", hidden: true });
  chooser.onchange = async () => {
    const [file] = chooser.files;
    await enter(`roster/file?${query({ name: file.name })}`, file).catch(({ message }) => fill(outcome, el("p.notice.bad", `Nothing was imported. ${message}`)));
    chooser.value = "";
  };
  const add = () =>
    ask("Add a dealer", [field("Badge", text("badge", { autofocus: true })), field("Name", text("name"))], "Add", (dealer) =>
      enter("roster", dealer).catch(({ message }) => toast(message, "bad")),
    );

  await refresh();
  const buttons = [el("button.primary", { onclick: () => chooser.click() }, "Import a spreadsheet"), el("button", { onclick: add }, "Add a dealer")];
  return [el("div.filters", buttons, chooser), outcome, lists];
}

function askMerge(spelling, names, save) {
  const others = select("name", [["", "Choose…"], ...names.filter((name) => name !== spelling).map((name) => [name, name])]);
  others.required = true;
  const fields = [field("Is the same dealer as", others), el("p.meaning", "Rounds and findings under both names then count for the one chosen. It can be undone.")];
  ask(named(spelling), fields, "Merge", ({ name }) => save("spellings", "POST", { spelling, name }));
}

function askRemoval({ badge, name }, save) {
  const meaning = el("p.meaning", `Badge ${badge} will no longer sign on. Rounds keep the name.`);
  ask(named(name), meaning, "Remove from the roster", () => save(`roster?${query({ badge })}`, "DELETE", undefined));
}

/** From a round's replay. `onDone` is called once the rounds have been given. */
export function askReassignment({ table, journal, round }, onDone) {
  const known = el("datalist", { id: "dealers" });
  Promise.all([api("roster"), api("dealers")]).then((lists) => fill(known, everyName(...lists).map((value) => el("option", { value }))), () => {});
  const number = (name) => text(name, { type: "number", min: 1, value: round });
  const fields = [
    el("div.pair", field("From round", number("first")), field("To round", number("last"))),
    field("Dealer", text("dealer", { list: "dealers", maxlength: 80, autofocus: true })),
    known,
    field("Reason", drafted(`reassign ${table} ${journal} ${round}`, text("reason", { maxlength: 2000 }))),
    el("p.meaning", "Their findings go with them. The evidence stays as the table recorded it."),
  ];
  const given = ({ rounds, dealer }) => (toast(`Gave ${count(rounds, "round")} to ${named(dealer)}.`), onDone(), true);
  ask(`Reassign rounds at ${named(nameOf(table))}`, fields, "Reassign", (values) =>
    api("reassignments", "POST", { ...values, table, journal }).then(given, ({ message }) => toast(message, "bad")),
  );
}
