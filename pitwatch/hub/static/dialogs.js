// Sheets, questions and passing notices.

import { badge, byId, el, fill } from "./dom.js";

let fading;

export function toast(text, tone = "good") {
  const node = fill(byId("toast"), badge(tone, ""), text);
  node.hidePopover(); // and show it again, on top of any sheet
  node.showPopover();
  clearTimeout(fading);
  fading = setTimeout(() => node.hidePopover(), tone === "bad" ? 8000 : 3000);
}

/** Its `signal` is aborted when it closes. */
export function sheet(title, ...contents) {
  const close = el("button", { type: "button", onclick: () => dialog.close() }, "Close");
  const dialog = el("dialog", { "aria-label": title }, el("header", el("h2", title), close), contents);
  const closing = new AbortController();
  dialog.signal = closing.signal;
  dialog.onclose = () => (closing.abort(), dialog.remove());
  // Not `closedby`, with which the second half of a double tap would close it.
  let isPressedOutside = false;
  dialog.onmousedown = (event) => (isPressedOutside = isOutside(dialog, event));
  dialog.onclick = (event) => void (isPressedOutside && isOutside(dialog, event) && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

function isOutside(dialog, { target, x, y }) {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  return target === dialog && (x < left || x > right || y < top || y > bottom);
}

/** A form that stays open, with what was typed, until `submit(values)` says that it was taken. */
export function ask(title, fields, verb, submit) {
  const form = el("form.stack", fields, el("button.primary", verb));
  const dialog = sheet(title, form);
  dialog.classList.add("narrow");
  onSubmit(form, async (values) => (await submit(values)) && (form.reset(), dialog.close()));
  return form;
}

/** A second tap does nothing while the first is on its way. */
export function onSubmit(form, submit) {
  let isBusy = false;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    await Promise.resolve(submit(Object.fromEntries(new FormData(form, event.submitter)))).finally(() => (isBusy = false));
  };
  return form;
}
