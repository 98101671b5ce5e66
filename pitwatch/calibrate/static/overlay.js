// What is drawn over the picture. Every length is in the camera's pixels.

const SUITS = { S: "♠", H: "♥", D: "♦", C: "♣" };
const NOT_FACES = { down: "face down", cut: "cut card" };

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function read({ name, doubtful, corners }, unit) {
  const label = NOT_FACES[name] ?? name[0].replace("T", "10") + SUITS[name[1]];
  const x = (corners[0][0] + corners[2][0]) / 2;
  const y = Math.min(...corners.map((corner) => corner[1])) - 0.8 * unit;
  return shape("g", { class: doubtful ? "read doubtful" : "read" },
    shape("polygon", { points: corners }),
    shape("text", { x, y, "font-size": 1.3 * unit }, doubtful ? `${label}?` : label));
}

export function drawView(group, view, unit) {
  group.replaceChildren(
    ...view.grid.map((points) => shape("polyline", { class: "grid", points })),
    ...view.marks.map((points) => shape("polygon", { class: "mark", points })),
    ...view.circles.map((points) => shape("polygon", { class: "circle", points })),
    ...view.reads.map((each) => read(each, unit)));
}

export function drawAreas(group, areas) {
  group.replaceChildren(...areas.map((area) => shape("polygon", { points: area.map((corner) => corner.at) })));
}

export function drawPin({ at, label, letter }, unit) {
  return shape("g", { class: "pin", tabindex: 0, role: "button", "aria-label": label, transform: `translate(${at})` },
    shape("circle", { r: letter ? unit : unit / 2 }),
    shape("text", { "font-size": 1.2 * unit }, letter));
}
