// The logins.

import { api, change, session } from "./api.js";
import { ask } from "./dialogs.js";
import { badge, el, field, fill, grid, line, select } from "./dom.js";

const ROLES = ["display", "pit", "surveillance", "administrator"].map((role) => [role, role]);

const password = (name, required = true) =>
  el("input", { name, type: "password", required, minlength: 10, maxlength: 256, autocomplete: "new-password" });

export function changePassword() {
  const old = el("input", { name: "old", type: "password", required: true, autocomplete: "current-password" });
  const fields = [field("Present password", old), field("New password", password("new"))];
  ask("Change password", fields, "Change it and sign out", async (values) => {
    if (await change("session/password", "PUT", values)) location.reload();
  });
}

export async function loginsPage() {
  const list = el("div");
  const refresh = async () => fill(list, grid(["Login", "Role", "", ""], (await api("users")).map(row)));
  const save = async (...request) => (await change(...request, "Saved.")) && refresh();

  function row({ name, role, enabled }) {
    const path = `users/${encodeURIComponent(name)}`;
    const fields = () => [field("Role", select("role", ROLES, role)), field("New password, if any", password("password", false))];
    const edit = () => ask(name, fields(), "Save", (values) => save(path, "PATCH", { ...values, password: values.password || null }));
    const buttons = el(
      "div.actions",
      el("button", { onclick: edit }, "Change"),
      el("button", { onclick: () => save(path, "PATCH", { enabled: !enabled }) }, enabled ? "Disable" : "Enable"),
    );
    return line(name, role, enabled ? badge("good", "Enabled") : badge("quiet", "Disabled"), name !== session.name && buttons);
  }

  function add() {
    const name = el("input", { name: "name", required: true, maxlength: 64, autocomplete: "off" });
    const fields = [field("Name", name), field("Role", select("role", ROLES, "pit")), field("Password", password("password"))];
    ask("Add a login", fields, "Add", (values) => save("users", "POST", values));
  }

  await refresh();
  return [el("div.filters", el("button.primary", { onclick: add }, "Add a login")), list];
}
