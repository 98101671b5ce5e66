// The calibration page: its four steps, and keeping it in step with the draft on the server.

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
const pins = new Pins($("pins"), $("areas"), start.places, unit, ({ moved = true } = {}) => (moved ? edited() : showPlaces()));
let running = start.kind === "camera";
let view = null;
let fromPlay = start.from_play;
let watching = false;
let saveNote = null;
let unsaved = false;
let asked = 0;

function edited() {
  unsaved = true;
  saveNote = null;
  showPlaces();
  return refresh();
}

async function refresh(advance = false, isNewPicture = advance) {
  const number = ++asked;
  try {
    const answer = await ask(`view?advance=${advance}`, pins.places);
    if (isNewPicture) $("picture").src = `picture.jpg?${number}`;
    if (number === asked) show((view = answer));
  } catch (error) {
    say($("fault"), "bad", error.message);
  }
}

function show() {
  if (!view) return; // the controls work before the first view has come
  drawView($("drawn"), view, unit);
  say($("fault"), "bad", view.fault && `This picture is an old one: ${view.fault}`);
  if (!watching) say($("marked"), view.marked.level, view.marked.text);
  $("go-back").hidden = !view.can_go_back;
  showTime(view.time);
  showPlaces();
  const checks = view.checks.length ? view.checks : [{ level: "todo", text: "Size, focus and reads show once the table is marked." }];
  $("checks").replaceChildren(...checks.map(({ level, text }) => say(document.createElement("li"), level, text)));
  $("step-mark").classList.toggle("done", view.marked.level === "good" && !watching);
  $("step-place").classList.toggle("done", !view.problem);
  $("step-check").classList.toggle("done", checks.every((check) => check.level === "good"));
  showSave(view.marked.level === "warn" || checks.some((check) => check.level === "bad"));
}

function showTime(time) {
  if (start.kind !== "video") return;
  $("time").textContent = `${Math.floor(time / 60)}:${String(Math.floor(time % 60)).padStart(2, "0")}`;
  if (!$("seek").matches(":active")) $("seek").value = time;
}

function showSave(isPoor) {
  const isReady = view.marked.level === "good" && pins.boxes.length > 0;
  const problem = view.problem && [isReady ? "bad" : "dim", view.problem[0].toUpperCase() + view.problem.slice(1)];
  const advice = `Clear the felt if you can: ${start.file} keeps this picture, to notice a bumped camera.`;
  say($("saved"), ...(saveNote ?? (problem || ["dim", advice])));
  $("save").disabled = Boolean(view.problem) || watching;
  $("save").textContent = isPoor ? "Save anyway" : "Save";
  $("step-save").classList.toggle("done", saveNote?.[0] === "good");
}

function prompt() {
  const count = pins.boxes.length;
  if (pins.wantsCorner) return "In the picture, click the next corner of the rectangle.";
  if (pins.drawing) return "Click the corners of an area where nothing is to be read, such as the tray or a clock.";
  if (view?.pins_in_doubt) return "The camera may have moved since these pins were placed. Drag each to its place.";
  if (!pins.dealer) return "In the picture, click where the dealer's up card lands.";
  if (!count) return "Now click the middle of each bet circle, in any order.";
  return `${count} ${count === 1 ? "box" : "boxes"}. Click to add one. Drag a pin, or use the arrow keys, to move it.`;
}

function showPlaces() {
  say($("prompt"), view?.pins_in_doubt ? "warn" : "", prompt());
  $("confirm").hidden = !view?.pins_in_doubt;
  $("remove").disabled = !pins.chosen;
  $("remove").textContent = `Remove ${pins.chosen?.name ?? "pin"}`;
  $("numbering").hidden = !pins.chosen?.number;
  if (document.activeElement !== $("number")) $("number").value = pins.chosen?.number ?? "";
  $("area").textContent = pins.drawing ? "Finish the area" : "Ignore an area";
  $("renumber").hidden = pins.isInOrder;
  $("clear").disabled = !pins.dealer;
}

function showControls() {
  const using = $("using").value;
  $("hold").hidden = start.kind === "photo";
  $("hold").textContent = running ? "Hold picture" : start.kind === "video" ? "Play" : "Go live";
  $("with-sheets").hidden = using !== "sheets";
  $("with-points").hidden = using !== "points";
  $("with-cards").hidden = !["poker", "bridge"].includes(using);
  $("watch").hidden = $("or-play").hidden = $("with-cards").hidden || start.kind === "photo";
  $("watch").textContent = watching ? "Stop watching" : "Watch the rounds";
  for (const id of ["mark", "using", "lens", "seek", "hold"]) $(id).disabled = watching;
  pins.showCorners(using === "points");
}

// Sends what the person did, and then shows all that follows from it.
async function act(route, body = {}) {
  try {
    const state = await ask(route, body);
    if (state?.places) pins.load(state.places);
    saveNote = null;
    await refresh(false, true);
    return state;
  } catch (error) {
    say($("fault"), "bad", error.message);
  }
}

async function mark(usePlay) {
  const length = (id) => ($(id).value ? Number($(id).value) : null);
  const marking = {
    using: $("using").value, lens: $("lens").checked, side: length("side"),
    corners: pins.corners.map((corner) => corner.at), lengths: [length("first-side"), length("second-side")],
  };
  unsaved = $("mark").disabled = $("save").disabled = true;
  await refresh(); // so that the pins which come back are the newest
  fromPlay = (await act(`mark?from_play=${usePlay}`, marking))?.from_play ?? false;
  $("mark").disabled = false;
}

async function watch() {
  [watching, running] = [true, false];
  showControls();
  show();
  try {
    for (let afresh = true, done = false; watching && !done; afresh = false) {
      const progress = await ask(`watch?afresh=${afresh}`, {});
      say($("marked"), "dim", `Watching. Cards so far: ${progress.cards}.`);
      showTime(progress.time);
      $("picture").src = `picture.jpg?${++asked}`;
      done = progress.done;
    }
  } catch (error) {
    say($("fault"), "bad", error.message);
  }
  await mark(true);
  watching = false;
  showControls();
  show();
}

$("mark").onclick = () => mark(false);
$("watch").onclick = () => (watching ? (watching = false) : watch());
$("go-back").onclick = async () => ($("lens").checked = (await act("go-back"))?.lens);
$("confirm").onclick = () => act("confirm-pins");
$("seek").onchange = () => act(`seek?time=${$("seek").value}`);
$("save").onclick = async () => {
  $("save").disabled = true;
  try {
    const { file, kept } = await ask("save", pins.places);
    saveNote = ["good", `Saved ${file}.${kept ? ` The old one is kept as ${kept}.` : ""} Restart the station to use it.`];
    unsaved = false;
  } catch (error) {
    saveNote = ["bad", error.message];
  }
  await refresh(false, true);
};
$("hold").onclick = () => {
  running = !running;
  showControls();
};
$("zoom").onclick = () => ($("zoom").textContent = $("stage").classList.toggle("zoomed") ? "Zoom out" : "Zoom in");
$("using").onchange = showControls;
$("lens").onchange = () => view?.grid.length && mark(fromPlay);
$("add").onclick = () => pins.addInMiddle();
$("number").onchange = () => $("number").reportValidity() && $("number").value && pins.number(Number($("number").value));
$("area").onclick = () => pins.toggleDrawing();
$("renumber").onclick = () => pins.renumber();
$("remove").onclick = () => pins.remove();
$("clear").onclick = () => pins.clear();
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

$("overlay").setAttribute("viewBox", `0 0 ${start.size.join(" ")}`);
$("frame").style.setProperty("--shape", start.size[0] / start.size[1]);
$("source").textContent = `${start.kind}, ${start.size.join(" × ")}`;
$("seek").hidden = !start.length;
$("seek").max = start.length ?? 0;
$("side").value = start.side;
$("lens").checked = start.lens;
showControls();
showPlaces();
await refresh();
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, PAUSE));
  if (running && !document.hidden) await refresh(true);
}
