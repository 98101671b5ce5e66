// Talking to the hub.

import { toast } from "./dialogs.js";
import { el } from "./dom.js";

export const session = { rights: [] };
export const may = (right) => session.rights.includes(right);
export const roundPath = ({ table, journal, round }) => `rounds/${table}/${journal}/${round}`;
export const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));

/** A refusal is thrown, in the hub's own words. A `body` is JSON, unless it is a file. */
async function request(path, method, body, signal) {
  const isFile = body instanceof Blob;
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json", "X-CSRF-Token": session.csrf ?? "" };
  const response = await fetch(`api/v1/${path}`, { method, headers, body: isFile ? body : JSON.stringify(body), signal }).catch(() => {
    throw new Error("The hub cannot be reached.");
  });
  if (response.ok) return response;
  if (response.status === 401 && session.name && path !== "session/password") {
    sessionStorage.hasEnded = true;
    location.reload();
  }
  const answer = await response.json().catch(() => null);
  throw Object.assign(new Error(answer?.detail ?? response.statusText), { status: response.status });
}

/** The answer's JSON. */
export async function api(path, method = "GET", body = undefined) {
  return (await request(path, method, body, AbortSignal.timeout(60_000))).json().catch(() => null);
}

/** Left to the browser, an export that fails would say nothing, or save the refusal as the file. */
export function exportLink(path, label) {
  const link = el("a.button", { href: `api/v1/${path}`, download: "" }, label);
  link.onclick = async (event) => {
    event.preventDefault();
    if (link.ariaBusy) return;
    link.ariaBusy = true;
    await save(path).catch(({ message }) => toast(`The export failed. ${message}`, "bad"));
    link.ariaBusy = null;
  };
  return link;
}

async function save(path) {
  const response = await request(path, "GET");
  const file = await response.blob().catch(() => Promise.reject(new Error("It broke off on the way.")));
  const [, download] = response.headers.get("Content-Disposition").match(/filename="(.*)"/);
  const href = URL.createObjectURL(file);
  el("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Make a change, and say whether it was made. */
export async function change(path, method, body, success) {
  try {
    await api(path, method, body);
    if (success) toast(success);
    return true;
  } catch (error) {
    toast(error.message, "bad");
    return false;
  }
}
