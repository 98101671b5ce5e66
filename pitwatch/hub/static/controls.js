// The sheet that opens from a tile: running the table, its camera's picture, and its last round.

import { api, change, session } from "./api.js";
import { askChangeOfDecks } from "./decks.js";
import { ask, onSubmit, sheet, toast } from "./dialogs.js";
import { lastRound } from "./dispute.js";
import { dotted, el, field, fill, named, select, showList } from "./dom.js";
import { live, onNews } from "./live.js";
import { commandLine, statusBadge } from "./status.js";

const RECENT_DEALERS = 6;

export function showTable(id) {
  const now = () => live.tables.get(id);
  const dialog = sheet(named(now().name));
  const [facts, commands, buttons] = [el("div.facts"), el("div.commands"), el("div.actions")];
  const tell = async (method, what, body, success, tone = "doubt") => {
    const isTaken = await change(`tables/${id}/${what}`, method, body);
    if (isTaken) toast(success, tone), dialog.close();
    return isTaken;
  };

  function draw() {
    const { status, dealer_name: dealer, game, pit, commands: given = [] } = now();
    const shown = { status: live.problem ? "unknown" : status, about: dotted(dealer ? named(dealer) : "Dealer not named", game, pit) };
    showList(facts, [shown], ({ status, about }) => el("p", statusBadge(status), el("span.meaning", about)));
    showList(commands, given, commandLine);
    showList(buttons, actions(status), (label) => el("button", { onclick: () => ACTIONS[label](now(), tell) }, label));
  }

  dialog.append(facts, el("section.stack", session.may_operate && dealerForm(now(), tell), buttons, commands), lastRound(id, dialog.signal));
  onNews(draw, dialog.signal);
  draw();
}

function actions(status) {
  const running = ["Mark a shuffle", "Mark a change of decks", "Change game", status === "closed" ? "Open table" : "Close table"];
  return [...(session.may_operate ? running : []), "Camera picture"];
}

const ACTIONS = {
  "Mark a shuffle": (_, tell) => tell("POST", "shuffle", {}, "Telling the table that the shoe is fresh."),
  "Mark a change of decks": askChangeOfDecks,
  "Open table": ({ name }, tell) => tell("PUT", "closed", { closed: false }, `${named(name)} is open. Sign its dealer on.`, "good"),
  "Close table": askToClose,
  "Change game": (table, tell) => api("games").then((games) => askGame(table, games, tell), ({ message }) => toast(message, "bad")),
  "Camera picture": showPicture,
};

function dealerForm({ dealer_name: current }, tell) {
  const recent = JSON.parse(localStorage.dealers ?? "[]");
  const roster = api("roster").catch(() => []);
  const known = el("datalist", { id: "dealers" });
  roster
    .then(async (dealers) => (dealers.length ? dealers : (await api("dealers")).map((name) => ({ name }))))
    .then((dealers) => fill(known, dealers.map(({ name, badge }) => el("option", { value: name }, badge))), () => {});

  async function signOn(typed) {
    const [text, dealers] = [typed.trim(), await roster];
    const wearer = dealers.find(({ badge }) => badge.toLowerCase().replace(/^0+/, "") === text.toLowerCase().replace(/^0+/, ""));
    // A mistyped badge must be refused, and not taken for a new dealer's name.
    const isBadge = wearer || (dealers.length > 0 && /^\S*\d\S*$/.test(text));
    const name = wearer?.name ?? text;
    const body = { [isBadge ? "badge" : "name"]: text, queue: true };
    if (!(await tell("POST", "dealer", body, `Telling the table that ${named(name)} is dealing.`))) return;
    localStorage.dealers = JSON.stringify([...new Set([name, current, ...recent])].filter(Boolean).slice(0, RECENT_DEALERS));
  }

  const input = el("input", {
    name: "name", list: "dealers", required: true, maxlength: 80, autocomplete: "off",
    "aria-label": "New dealer", placeholder: "New dealer's badge or name",
    autofocus: matchMedia("(pointer: fine)").matches, // for a badge reader; a tablet's keyboard would hide the round
  });
  const form = onSubmit(el("form.inline", input, known, el("button.primary", "Change dealer")), ({ name }) => signOn(name));
  const chips = recent.filter((each) => each !== current).map((each) => el("button", { onclick: () => signOn(each) }, each));
  if (input.autofocus) queueMicrotask(() => input.focus());
  return [form, chips.length > 0 && el("div.chips", el("small", "Hand over to"), chips)];
}

function askToClose({ name, state }, tell) {
  const fields = [
    state?.round && el("p.notice.warn", `Round ${state.round} is still in play. Its findings will be shown as usual.`),
    el("p.meaning", "Its dealer is signed off, and it raises no alarm until it is opened. It is still recorded."),
  ];
  ask(`Close ${named(name)}`, fields, "Close the table", () => tell("PUT", "closed", { closed: true }, `${named(name)} is closed.`, "good"));
}

function askGame({ name, game: current }, games, tell) {
  const fields = [
    field("Game", select("game", games.map((game) => [game, game]), current)),
    el("p.meaning", "A game changes only between shoes, so mark the shuffle first."),
  ];
  ask(`Game at ${named(name)}`, fields, "Change the game", ({ game }) => tell("POST", "game", { game }, `Telling the table to deal ${game}.`));
}

function showPicture({ table, name }) {
  const [frame, path] = [el("div.picture"), `tables/${table}/picture`];
  const again = el("button", { onclick: look }, "Take another");
  sheet(`${named(name)}: camera`, frame, el("div.actions", again)).classList.add("wide");

  async function look() {
    again.disabled = true;
    fill(frame, el("p", "Asking the table…"));
    const picture = ({ time }) => el("img", { src: `api/v1/${path}?${encodeURIComponent(time)}`, alt: "The table, as its camera saw it" });
    fill(frame, await api(path, "POST").then(picture, ({ message }) => el("p", message)));
    again.disabled = false;
  }

  look();
}
