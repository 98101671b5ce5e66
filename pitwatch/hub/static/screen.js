// A round's video with its overlay, and in plain words why the round is in doubt.

import { api, change } from "./api.js";
import { el, fill } from "./dom.js";
import { Overlay } from "./overlay.js";

export const NO_VIDEO = {
  here: "The table had no video of this round.",
  asked: "Waiting for the table to send the video…",
  absent: "The table has not sent this round's video.",
  expired: "This round's video has expired.",
};

/** It follows what the table has sent so far. `onChange` gets the evidence each time, and a way to look again. */
export function screenFor(path, timeline, signal, onChange) {
  const [screen, clues, overlay] = [el("div.screen"), el("div.clues"), new Overlay()];
  let shown, video;

  async function look() {
    const now = await api(`${path}/evidence`).catch(() => null);
    if (!now || JSON.stringify(now) === shown) return;
    shown = JSON.stringify(now);
    const fetchIt = el("button", { onclick: () => change(`${path}/evidence`, "POST").then(look) }, "Fetch it from the table");
    if (!now.has_clip) fill(screen, el("p", NO_VIDEO[now.status]), ["absent", "expired"].includes(now.status) && fetchIt);
    else if (!video) play();
    onChange(now, look);
  }

  function play() {
    const waiting = el("p.loading", "Preparing the video…");
    video = el("video", { src: `api/v1/${path}/clip`, playsinline: true, preload: "auto" });
    video.muted = true;
    video.onloadeddata = () => waiting.remove();
    video.onerror = () => fill(screen, el("p", "This browser could not play the video. It is in the evidence file too."));
    timeline.useVideo(video);
    fill(screen, video, overlay.picture, waiting);
    const take = (seen) => (overlay.load(seen, video), fill(clues, seen.clues.map(clue)));
    api(`${path}/overlay`).then(take, () => {}); // the video is of use without it
  }

  const clue = ({ at, text }) => (at === null ? el("p", text) : el("button.plain", { onclick: () => timeline.pauseAt(at) }, text));
  const watch = () => signal.aborted || look().finally(() => setTimeout(watch, 2000));
  timeline.addOverlay(overlay);
  watch();
  return { screen, clues };
}

/** Nothing, for a round that is in no doubt. */
export function doubt(report, clues) {
  const isUnverified = report?.verdict === "unverified";
  const heading = el("b", isUnverified ? "Why it is unverified: " : "Also in doubt: ");
  return report?.reason && el("div.notice.doubt", el("p", heading, report.reason), clues, isUnverified && el("small", "Doubt counts against no dealer."));
}
