// The chime, and the button that says whether it would be heard.

import { byId, say } from "./dom.js";

let speaker;

export function ring() {
  if (!localStorage.sound || speaker.state !== "running") return; // or it would sound long after its alert
  [660, 880].forEach((frequency, beat) => {
    const start = speaker.currentTime + beat * 0.18;
    const [tone, volume] = [new OscillatorNode(speaker, { frequency }), new GainNode(speaker)];
    volume.gain.setValueAtTime(0.25, start).exponentialRampToValueAtTime(0.001, start + 0.6);
    tone.connect(volume).connect(speaker.destination);
    tone.start(start);
    tone.stop(start + 0.6);
  });
}

/** A browser stays mute until its page has been touched. */
function show() {
  if (localStorage.sound) speaker ??= Object.assign(new AudioContext(), { onstatechange: show });
  say("sound", !localStorage.sound ? "Sound off" : speaker.state === "running" ? "Sound on" : "Tap for sound");
}

byId("sound").onclick = () => {
  localStorage.sound = localStorage.sound && speaker?.state === "running" ? "" : "on";
  show();
  speaker.resume().then(ring);
};
addEventListener("click", () => speaker?.resume());
addEventListener("storage", show); // from another tab
show();
