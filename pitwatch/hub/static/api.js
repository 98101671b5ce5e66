// Talking to the hub.

import { toast } from "./dialogs.js";

export const session = { rights: [] };
export const may = (right) => session.rights.includes(right);
export const roundPath = ({ table, journal, round }) => `rounds/${table}/${journal}/${round}`;
export const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));

/** The answer's JSON. A refusal is thrown, in the hub's own words. */
export async function api(path, method = "GET", body = undefined) {
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": session.csrf ?? "" };
  const options = { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(60_000) };
  const response = await fetch(`api/v1/${path}`, options).catch(() => {
    throw new Error("The hub cannot be reached.");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  if (response.status === 401 && session.name && path !== "session/password") location.reload();
  throw Object.assign(new Error(answer?.detail ?? response.statusText), { status: response.status });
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
