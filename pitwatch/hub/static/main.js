// Signing in, and showing the page that the address names.

import { auditPage, changePassword, loginsPage } from "./access.js";
import { api, may, session } from "./api.js";
import { onSubmit, sheet } from "./dialogs.js";
import { byId, el, fill, say, when } from "./dom.js";
import { follow, live } from "./live.js";
import { updatePit } from "./pit.js";
import { replayPage } from "./replay.js";
import { reportsPage } from "./reports.js";
import { searchPage } from "./search.js";

const PAGES = { search: searchPage, round: replayPage, reports: reportsPage, audit: auditPage, logins: loginsPage };

let leaving = new AbortController();
let hasBegun = false;

async function showPage() {
  const [path, search] = location.hash.slice(1).split("?");
  const [name, ...parts] = path.split("/");
  const draw = Object.hasOwn(PAGES, name) && PAGES[name];
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const link of byId("pages").children) link.ariaCurrent = link.hash === `#${draw ? name : "pit"}` ? "page" : null;
  byId("pit-page").hidden = Boolean(draw);
  byId("page").hidden = !draw;
  fill(byId("page"), draw && el("p.empty", "Loading…"));
  if (!draw) return;
  const address = { parts, values: Object.fromEntries(new URLSearchParams(search)), signal };
  const contents = await draw(address).catch(({ message }) => el("p.empty", message));
  if (!signal.aborted) fill(byId("page"), contents);
}

function draw(isUrgent) {
  const warning = live.problem ? `${live.problem}. What is shown may be out of date.` : "";
  byId("banner").toggleAttribute("hidden", !warning);
  say("banner", warning);
  updatePit(isUrgent);
  if (live.hasHeard && !hasBegun) showPage(); // pages need the tables' names
  hasBegun ||= live.hasHeard;
}

function begin(who) {
  Object.assign(session, who);
  byId("sign-in").hidden = true;
  byId("console").hidden = false;
  for (const link of byId("pages").children) link.hidden = !may(link.dataset.right);
  byId("pages").hidden = !may("report");
  fill(byId("me"), who.name);
  addEventListener("hashchange", showPage);
  follow(draw);
}

byId("me").onclick = () => {
  const signOut = () => api("session", "DELETE").finally(() => location.reload());
  const choices = [el("button", { onclick: changePassword }, "Change password"), el("button.primary", { onclick: signOut }, "Sign out")];
  const role = el("p", `Signed in as ${session.role}.`, session.demo && " The demo needs no login.");
  sheet(session.name, el("div.stack", role, !session.demo && choices)).classList.add("narrow");
};

onSubmit(byId("sign-in"), (login) =>
  api("session", "POST", login).then(
    (who) => (byId("sign-in").reset(), begin(who)),
    ({ message }) => (byId("refusal").textContent = message),
  ),
);

function start() {
  api("session").then(begin, ({ status }) => (status === 401 ? (byId("sign-in").hidden = false) : setTimeout(start, 2000)));
}

const showClock = () => (byId("clock").textContent = when(Date.now()));
showClock();
setInterval(showClock, 1000);
start();
