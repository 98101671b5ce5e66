import { drawView } from "./overlay.js";
import { Pins } from "./pins.js";

const $ = (id) => document.getElementById(id);
const PAUSE = 400; // milliseconds between pictures

async function ask(route, body) {
  const request = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${route}`, request).catch(() => {
    throw new Error("Pitwatch does not answer. Is pitwatch calibrate still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function say(node, level, text) {
  node.className = level;
  if (node.textContent !== text) node.textContent = text; // or a screen reader repeats it
  node.hidden = !text;
  return node;
}

const start = await ask("start");
const unit = Math.max(...start.size) / 75;
const pins = new Pins($("pins"), start.places, unit, ({ moved = true } = {}) => (moved ? edited() : showPlaces()));
let running = start.kind === "camera";
let view = null;
let markError = "";
let saveNote = null;
let unsaved = false;
let asked = 0;

function edited() {
  unsaved = true;
  saveNote = null;
  showPlaces();
  return refresh();
}

async function refresh(advance = false) {
  const number = ++asked;
  try {
    const answer = await ask(`view?advance=${advance}`, pins.places);
    if (advance) $("picture").src = `picture.jpg?${number}`;
    if (number === asked) show((view = answer));
  } catch (error) {
    say($("fault"), "bad", error.message);
  }
}

function show() {
  drawView($("drawn"), view, unit);
  say($("fault"), "bad", view.fault && `This picture is an old one: ${view.fault}`);
  say($("marked"), markError ? "bad" : view.marked.level, markError || view.marked.text);
  const checks = view.checks.length ? view.checks : [{ level: "todo", text: "Size, focus and reads show once the table is marked." }];
  $("checks").replaceChildren(...checks.map(({ level, text }) => say(document.createElement("li"), level, text)));
  $("step-mark").classList.toggle("done", view.marked.level === "good");
  $("step-place").classList.toggle("done", !view.problem);
  $("step-check").classList.toggle("done", checks.every((check) => check.level === "good"));
  showSave(checks.some((check) => check.level === "bad"));
}

function showSave(isPoor) {
  const isReady = view.marked.level === "good" && pins.boxes.length > 0;
  const problem = view.problem && [isReady ? "bad" : "dim", view.problem[0].toUpperCase() + view.problem.slice(1)];
  const advice = `Clear the felt if you can: ${start.file} keeps this picture, to notice a bumped camera.`;
  say($("saved"), ...(saveNote ?? (problem || ["dim", advice])));
  $("save").disabled = Boolean(view.problem);
  $("save").textContent = isPoor ? "Save anyway" : "Save";
  $("step-save").classList.toggle("done", saveNote?.[0] === "good");
}

function showPlaces() {
  const count = pins.boxes.length;
  $("prompt").textContent = !pins.dealer ? "In the picture, click where the dealer's up card lands."
    : !count ? "Now click the middle of each bet circle, in any order."
    : `${count} ${count === 1 ? "box" : "boxes"}, numbered from the dealer's left. Click to add one; drag to move.`;
  $("remove").disabled = !pins.chosen;
  $("remove").textContent = `Remove box ${pins.chosen?.number ?? ""}`;
  $("clear").disabled = !pins.dealer;
}

function showControls() {
  $("hold").hidden = start.kind === "photo";
  $("hold").textContent = running ? "Hold picture" : start.kind === "video" ? "Play" : "Go live";
  $("with-sheets").hidden = $("using").value !== "sheets";
  $("with-cards").hidden = !$("with-sheets").hidden;
}

$("mark").onclick = async () => {
  $("mark").disabled = true;
  const marking = { using: $("using").value, lens: $("lens").checked, side: Number($("side").value) };
  markError = await ask("mark", marking).then(() => "", (error) => error.message);
  await edited();
  $("mark").disabled = false;
};
$("save").onclick = async () => {
  $("save").disabled = true;
  try {
    const { file, kept } = await ask("save", pins.places);
    saveNote = ["good", `Saved ${file}.${kept ? ` The old one is kept as ${kept}.` : ""} Restart the station to use it.`];
    unsaved = false;
  } catch (error) {
    saveNote = ["bad", error.message];
  }
  show();
};
$("hold").onclick = () => {
  running = !running;
  showControls();
};
$("zoom").onclick = () => ($("zoom").textContent = $("stage").classList.toggle("zoomed") ? "Zoom out" : "Zoom in");
$("using").onchange = showControls;
$("lens").onchange = () => view?.marks.length && $("mark").click();
$("remove").onclick = () => pins.remove();
$("clear").onclick = () => pins.clear();
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

$("overlay").setAttribute("viewBox", `0 0 ${start.size.join(" ")}`);
$("frame").style.setProperty("--shape", start.size[0] / start.size[1]);
$("source").textContent = `${start.kind}, ${start.size.join(" × ")}`;
$("side").value = start.side;
$("lens").checked = start.lens;
showControls();
showPlaces();
await refresh();
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, PAUSE));
  if (running && !document.hidden) await refresh(true);
}
