// One stored round, a move at a time. The address names the round, so it can be passed on.

import { cardName, felt } from "./cards.js";
import { byId, el, verdictBadge, when } from "./dom.js";

const BARE = { dealer: [], boxes: [] };
const DEEDS = {
  show: "turns up", double: "doubles and gets", discard: "discards", split: "splits", switch: "switches",
  surrender: "surrenders", insure: "insures", even: "takes even money", fee: "posts the fee", bet: "bets",
  match: "stakes on Super Match",
};
const SHOE_DEEDS = { burn: "A card is burned", cut: "The cut card comes out", shuffle: "The shoe is shuffled" };

const dialog = byId("replay");
const position = byId("position");
let round = { steps: [] };

export async function followAddress(nameOf) {
  const address = location.hash.match(/^#round\/([\w-]+)\/([\w-]+)\/(\d+)$/);
  if (!address) return dialog.close();
  const response = await fetch(`api/v1/rounds/${address.slice(1).join("/")}`).catch(() => null);
  round = response?.ok ? await response.json() : { steps: [] };
  if (location.hash !== address[0]) return;
  const { report, steps, time } = round;
  const failure = response ? "The hub has no record of this round." : "The hub cannot be reached.";
  byId("replay-title").replaceChildren(`${nameOf(address[1])} · round ${address[3]}`, el("small", time && when(time)));
  byId("replay-verdict").replaceChildren(response?.ok ? verdictBadge(report?.verdict) : "");
  byId("replay-findings").replaceChildren(...(response?.ok ? conclusions(report) : [el("p.finding", failure)]));
  position.max = Math.max(steps.length - 1, 0);
  if (!dialog.open) dialog.showModal();
  // Leave room for the whole round, so that the buttons stay under the finger.
  const cloth = byId("replay-felt");
  cloth.style.minHeight = "";
  go(Infinity);
  cloth.style.minHeight = `${cloth.offsetHeight}px`;
  go(0);
}

function conclusions(report) {
  if (!report) return [el("p.finding", "This round has no verdict: it is still being played, or was interrupted.")];
  const findings = report.findings.map(({ message, remedy, severity }) =>
    el(severity === "discrepancy" ? "p.finding" : "p.finding.proven", message, remedy && el("small", remedy)),
  );
  return report.reason ? [...findings, el("p.finding", report.reason)] : findings;
}

function go(wanted) {
  const { steps, report } = round;
  const place = Math.max(0, Math.min(wanted, steps.length - 1));
  const step = steps[place];
  const isLast = place >= steps.length - 1;
  position.value = place;
  byId("back").ariaDisabled = place === 0;
  byId("forward").ariaDisabled = isLast;
  const view = (isLast && report) || step?.view || BARE; // the report adds each hand's outcome
  byId("replay-felt").replaceChildren(felt(view, steps[place - 1]?.view ?? BARE));
  const count = step && el("small", `${place + 1} of ${steps.length} · ${when(step.time)}`);
  byId("caption").replaceChildren(...(step ? [describe(step.move), count] : []));
}

/** A move in round notation, as a sentence. */
function describe(move) {
  const [who, ...words] = move.split(":");
  if (who in SHOE_DEEDS) return SHOE_DEEDS[who];
  if (!words.length) return move;
  const action = words[0] in DEEDS ? words.shift() : "deal";
  const hasCard = ["deal", "show", "double", "discard"].includes(action);
  const object = hasCard && words[0] ? cardName(words[0]).replace(/^(?!a card)/, "the ") : words[0];
  return [who === "D" ? "Dealer" : `Box ${who}`, DEEDS[action] ?? "gets", object].filter(Boolean).join(" ");
}

const here = () => Number(position.value);
byId("back").onclick = () => go(here() - 1);
byId("forward").onclick = () => go(here() + 1);
byId("close").onclick = () => dialog.close();
position.oninput = () => go(here());
dialog.onclose = () => dialog.open || history.replaceState(null, "", location.pathname);
document.addEventListener("keydown", (event) => {
  const target = { ArrowLeft: here() - 1, ArrowRight: here() + 1, Home: 0, End: Infinity }[event.key];
  if (!dialog.open || target === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  go(target);
});
