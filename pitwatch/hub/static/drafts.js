// What has been typed and not yet sent outlasts a session's end. It stays in this tab, for this login.

import { session } from "./api.js";

/** Keep what is typed into `control` under the name `about`, until its form is reset. */
export function drafted(about, control) {
  const key = `draft ${session.name} ${about}`;
  control.value = sessionStorage.getItem(key) ?? "";
  control.dataset.draft = key;
  control.addEventListener("input", () => sessionStorage.setItem(key, control.value));
  return control;
}

addEventListener("reset", ({ target }) => {
  for (const control of target.querySelectorAll("[data-draft]")) sessionStorage.removeItem(control.dataset.draft);
});
