// The second half of a double tap does nothing, since by then something else may be under the finger.

const SOON = 500; // milliseconds
const NEAR = 30; // pixels

let last = null;

const isEcho = (event) =>
  last && event.detail > 0 && event.timeStamp - last.timeStamp < SOON && Math.hypot(event.x - last.x, event.y - last.y) < NEAR;

// A press is stopped too, or it would open a list or raise the keyboard.
addEventListener("mousedown", (event) => isEcho(event) && event.preventDefault(), true);

addEventListener(
  "click",
  (event) => {
    if (isEcho(event)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (event.detail > 0) {
      const acts = event.target.closest("button, a, .round") || event.target.matches("dialog");
      last = acts && !event.target.closest(".repeats") ? event : null;
    }
  },
  true,
);
