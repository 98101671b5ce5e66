// Signing in, and showing the page that the address names.

import { changePassword, loginsPage } from "./access.js";
import { accuracyPage } from "./accuracy.js";
import { api, may, session } from "./api.js";
import { auditPage } from "./audit_log.js";
import { house, shiftAt, shiftName, useHouse } from "./calendar.js";
import { dealersPage } from "./dealers.js";
import { watchDecks } from "./decks.js";
import { onSubmit, sheet, toast } from "./dialogs.js";
import { byId, el, fill, say, when } from "./dom.js";
import { follow, live, onNews } from "./live.js";
import { updatePit } from "./pit.js";
import { replayPage } from "./replay.js";
import { reportsPage } from "./reports.js";
import { reviewPage } from "./review.js";
import { searchPage } from "./search.js";
import { shoePage } from "./shoe.js";
import { shoesPage } from "./shoes.js";
import "./taps.js";

const PAGES = {
  search: searchPage,
  round: replayPage,
  shoes: shoesPage,
  shoe: shoePage,
  accuracy: accuracyPage,
  review: reviewPage,
  reports: reportsPage,
  dealers: dealersPage,
  audit: auditPage,
  logins: loginsPage,
};

let leaving = new AbortController();
let hasBegun = false;

async function showPage() {
  const [path, search] = location.hash.slice(1).split("?");
  const [name, ...parts] = path.split("/");
  const draw = Object.hasOwn(PAGES, name) && PAGES[name];
  if ([...byId("pages").children].some((link) => link.hash === `#${name}` && link.hidden)) return turnAway();
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const link of byId("pages").children) link.ariaCurrent = link.hash === `#${draw ? name : "pit"}` ? "page" : null;
  byId("pit-page").hidden = Boolean(draw);
  byId("page").hidden = !draw;
  fill(byId("page"), draw && el("p.empty", "Loading…"));
  if (!draw) return updatePit(true);
  const address = { parts, values: Object.fromEntries(new URLSearchParams(search)), signal };
  const contents = await draw(address).catch((error) => (error.status === 403 && !signal.aborted ? turnAway() : deadEnd(error)));
  if (!signal.aborted) fill(byId("page"), contents);
}

/** The address may be one that the last user of this screen left. */
function turnAway() {
  toast(`The ${session.role} role may not see that page.`, "warn");
  location.replace("#pit");
}

const deadEnd = ({ message }) => el("div.empty.stack", el("p", message), el("p", el("a.button", { href: "#pit" }, "Back to the floor")));

function draw(isUrgent) {
  const warning = live.problem ? `${live.problem}. What is shown may be out of date.` : "";
  byId("banner").toggleAttribute("hidden", !warning);
  say("banner", warning);
  byId("undelivered").toggleAttribute("hidden", !live.status.notify_problem);
  say("undelivered", `${live.status.notify_problem ?? ""}. The hub keeps trying.`);
  updatePit(isUrgent);
  if (live.hasHeard && !hasBegun) showPage(); // pages need the tables' names
  hasBegun ||= live.hasHeard;
}

function begin(who) {
  Object.assign(session, who);
  useHouse(who.house);
  showClock();
  byId("sign-in").hidden = true;
  byId("console").hidden = false;
  for (const link of byId("pages").children) link.hidden = !may(link.dataset.right);
  byId("pages").hidden = !may("report");
  fill(byId("me"), who.name);
  addEventListener("hashchange", showPage);
  onNews(draw);
  follow();
  if (may("investigate")) watchDecks();
}

byId("me").onclick = () => {
  const signOut = () => api("session", "DELETE").finally(() => (sessionStorage.clear(), history.replaceState(null, "", "."), location.reload()));
  const choices = [el("button", { onclick: changePassword }, "Change password"), el("button.primary", { onclick: signOut }, "Sign out")];
  const role = el("p", `Signed in as ${session.role}.`, session.demo && " This console needs no login.");
  sheet(session.name, el("div.stack", role, !session.demo && choices)).classList.add("narrow");
};

onSubmit(byId("sign-in"), (login) =>
  api("session", "POST", login).then(
    (who) => (byId("sign-in").reset(), begin(who)),
    ({ message }) => (byId("refusal").textContent = message),
  ),
);

function start() {
  api("session").then(begin, ({ status }) => (status === 401 ? askToSignIn() : setTimeout(start, 2000)));
}

function askToSignIn() {
  byId("sign-in").hidden = false;
  if (sessionStorage.hasEnded) say("refusal", "Your session has ended. Sign in to carry on: any note that you were typing has been kept.");
  sessionStorage.removeItem("hasEnded");
}

function showClock() {
  const shift = shiftAt();
  say("shift", shift ? shiftName(shift) : "");
  say("clock", when(Date.now()));
  byId("clock").title = house.zone;
}

setInterval(showClock, 1000);
start();
