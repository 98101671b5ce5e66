// The words for how a table is, and for how far a command to it has got.

import { badge, el, named } from "./dom.js";

export const STATUSES = {
  watching: ["good", "Watching"],
  degraded: ["warn", "Needs attention"],
  blind: ["bad", "No picture", "The camera is out of service."],
  silent: ["bad", "Silent", "The station has stopped reporting."],
  offline: ["bad", "Offline", "The station has lost power or network."],
  stopped: ["quiet", "Stopped", "The station was shut down."],
  closed: ["quiet", "Closed", "It raises no alarm."],
  retired: ["quiet", "Retired"],
  shadow: ["quiet", "Shadow mode"],
  unknown: ["bad", "Unknown", "This display has no news of the table."],
};
export const statusBadge = (status) => badge(...STATUSES[status]);

const PROGRESS = {
  pending: ["doubt", "Pending"],
  done: ["good", "Done"],
  failed: ["bad", "Failed"],
  sent: ["quiet", "Sent"],
};
const COMMANDS = { dealer_change: "Dealer", game_change: "Game", shuffle: "Shuffle" };

export function commandLine({ type, name, status, reason }) {
  const what = (COMMANDS[type] ?? type.replaceAll("_", " ")) + (name ? `: ${named(name)}` : "");
  const why = status === "sent" ? "This table's software cannot confirm it." : reason;
  return el("p.command", { "data-status": status }, badge(...PROGRESS[status]), el("span", what), why && el("small", why));
}
