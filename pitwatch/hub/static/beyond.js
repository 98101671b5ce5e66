// Signs at the ends of a list that scrolls, for what needs attention and is out of sight.

import { el } from "./dom.js";

const EDGE = 48; // pixels of an entry, from its top, that say what it is

/** `words(count)` says what is there. Call the result whenever the list changes. */
export function signpost(list, selector, words) {
  const signs = ["above", "below"].map((side) => el(`button.beyond.${side}`, { type: "button", hidden: true }));
  list.parentNode.append(...signs);
  let frame;

  function draw() {
    frame = null;
    const { top, bottom } = list.getBoundingClientRect();
    const places = [...list.querySelectorAll(selector)].map((node) => [node, node.getBoundingClientRect().top]);
    const sides = [places.filter(([, at]) => at < top - EDGE / 2), places.filter(([, at]) => bottom > top && at > bottom - EDGE)];
    sides.forEach((unseen, side) => {
      const text = `${"▲▼"[side]} ${words(unseen.length)}`;
      signs[side].hidden = !unseen.length;
      if (signs[side].textContent !== text) signs[side].textContent = text;
      signs[side].onclick = () => unseen[0][0].scrollIntoView({ block: "start" });
    });
  }

  const update = () => (frame ??= requestAnimationFrame(draw));
  list.addEventListener("scroll", update, { passive: true });
  list.addEventListener("load", update, true); // a picture has made its entry taller
  new ResizeObserver(update).observe(list);
  return update;
}
