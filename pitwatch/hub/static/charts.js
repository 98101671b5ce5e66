// The count through a shoe, and cards by rank against what whole decks give.

import { el, roundLink } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [640, 250, 38, 14, 12, 34];

export const signed = (number, digits = 0) => {
  const text = Math.abs(number).toFixed(digits);
  return Number(text) === 0 ? text : `${number > 0 ? "+" : "−"}${text}`;
};

function svg(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity));
  return node;
}

/** Against the cards dealt, so that the gap at the right is what lay behind the cut card. */
export function countChart(shoe) {
  const { rounds } = shoe;
  const size = Math.max(shoe.size, shoe.dealt);
  const reach = Math.max(4, ...rounds.flatMap((each) => [Math.abs(each.running_count), Math.abs(each.true_count)]));
  const step = [2, 5, 10, 20, 50].find((each) => reach <= 3 * each) ?? Math.ceil(reach / 3);
  const steps = Math.ceil(reach / step);
  const x = (dealt) => LEFT + ((WIDTH - LEFT - RIGHT) * dealt) / size;
  const y = (value) => TOP + ((HEIGHT - TOP - BOTTOM) * (1 - value / (steps * step))) / 2;
  const level = (value) => [
    svg(value ? "line.rule" : "line.zero", { x1: x(0), x2: x(size), y1: y(value), y2: y(value) }),
    svg("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, signed(value)),
  ];
  const depth = (share) => svg("text", { x: x(share * size), y: HEIGHT - 12, "text-anchor": share === 1 ? "end" : "middle" }, `${100 * share}%${share === 1 ? " dealt" : ""}`);
  const path = (name) => svg(`polyline.${name}`, { points: [[x(0), y(0)], ...rounds.map((each) => [x(each.dealt), y(each[name])])].join(" ") });
  const dot = (each) =>
    svg(
      "a",
      { href: roundLink({ ...shoe, round: each.round }), tabindex: -1 },
      svg("title", {}, `After round ${each.round}: running ${signed(each.running_count)}, true ${signed(each.true_count, 1)}`),
      svg("circle", { cx: x(each.dealt), cy: y(each.true_count), r: 3.5 }),
    );
  const chart = svg(
    "svg.count",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "The running and true count after each round, as in the table of rounds" },
    svg("rect.undealt", { x: x(shoe.dealt), y: TOP, width: x(size) - x(shoe.dealt), height: HEIGHT - TOP - BOTTOM }),
    Array.from({ length: 2 * steps + 1 }, (_, place) => level((place - steps) * step)),
    [0, 0.25, 0.5, 0.75, 1].map(depth),
    path("running_count"),
    path("true_count"),
    rounds.map(dot),
  );
  return [chart, el("p.key", el("i.true_count"), "True count", el("i.running_count"), "Running count (Hi-Lo)")];
}

export function rankChart(ranks) {
  const held = ranks.filter(({ seen, expected }) => seen || expected !== 0);
  const top = Math.max(1, ...held.map(({ seen, high, never_shown: hidden }) => Math.max(seen + (hidden ?? 0), high ?? 0)));
  const at = (cards) => `${(100 * (cards ?? 0)) / top}%`;
  const column = ({ rank, seen, expected, low, high, never_shown: hidden }) => {
    const isOdd = expected !== null && (seen < Math.floor(low) || seen > Math.ceil(high));
    return el(
      `div.rank${isOdd ? ".odd" : ""}`,
      el(
        "div",
        { style: `--seen: ${at(seen)}; --hidden: ${at(hidden)}; --low: ${at(low)}; --high: ${at(high)}; --expected: ${at(expected)}` },
        el("i.seen"),
        el("i.never-shown"),
        expected !== null && [el("i.usual"), el("i.expected")],
      ),
      el("b", rank === "T" ? "10" : rank),
      el("span", seen, hidden > 0 && el("small", `+${hidden}`)),
      expected !== null && el("small", expected.toFixed(0)),
    );
  };
  const hasExpected = held.some(({ expected }) => expected !== null);
  const key = [el("i.seen"), "Seen", held.some((each) => each.never_shown > 0) && [el("i.never-shown"), "Read by the shoe, never shown"]];
  const labels = el("div.rank.labels", el("div"), el("small", "Rank"), el("small", "Seen"), hasExpected && el("small", "Expected"));
  return [
    el("div.ranks", labels, held.map(column)),
    el("p.key", key, hasExpected && [el("i.expected"), "Expected, with the range of 19 times in 20"]),
  ];
}
