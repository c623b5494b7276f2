// Keeps the page's copy of the miner's history.

import { sum } from "./format.js";

const DAY = 86400;
// In seconds of uptime. The miner merges samples after 15 minutes, and the page
// takes them afresh before its own could overlap those or grow too many.
const MAX_ABSENCE = 600;
const MAX_AGE = 3600;

let kept = [];
let whole = {}; // the status at which they were all fetched

// fetchSamples returns the last day's. Each has a start and an end, in seconds
// from now, and is rated if its hashes are comparable with the present ones.
export async function fetchSamples(status, get) {
  const last = kept.at(-1)?.uptime_seconds ?? 0;
  const now = status.uptime_seconds;
  if (status.started === whole.started && now - last < MAX_ABSENCE && now - whole.uptime_seconds < MAX_AGE) {
    kept = kept.concat(await get(`page/history.json?after=${last}`));
  } else {
    [kept, whole] = [await get("page/history.json?after=0"), status];
  }

  let time = -sum(kept.map((sample) => sample.seconds));
  return kept.map((sample) => {
    const rated = sample.algorithm === status.algorithm && sample.state !== "frozen";
    return { ...sample, rated, start: time, end: (time += sample.seconds) };
  }).filter((sample) => sample.end > -DAY);
}

// meanRates gives the rate that was hashed, and the one that accepted shares stand for.
export function meanRates(samples) {
  const seconds = sum(samples.map((sample) => sample.seconds));
  return {
    seconds,
    hashed: sum(samples.map((sample) => sample.hashes_per_second * sample.seconds)) / seconds,
    credited: Math.min(sum(samples.map((sample) => sample.credited_hashes ?? 0)) / seconds, 1e30), // a pool's absurd difficulty
  };
}
