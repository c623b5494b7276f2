// Polls the miner and keeps the page in step with it.

import { CREDIT_WINDOW, creditedRate, drawChart, remember } from "./chart.js";
import { fill } from "./dom.js";
import { duration, rate, timeOfDay } from "./format.js";
import { badge, render } from "./view.js";

const POLL_MS = 2000;
const TIMEOUT_MS = 4000;

const lost = document.getElementById("lost");
let samples = [];
let lastHeard;

async function get(path) {
  const response = await fetch(path, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

async function refresh() {
  const status = await get("api/v1/status");
  // After a gap or a restart, the miner knows the past better than the page.
  const gap = status.uptime_seconds - samples.at(-1)?.uptime_seconds;
  const unbroken = lost.hidden && gap >= 0 && gap < 10;
  samples = remember(unbroken ? samples : await get("page/history.json"), status);
  return status;
}

function show(status) {
  lastHeard = new Date();
  lost.hidden = true;
  document.querySelector("main").hidden = false;
  document.title = `${rate(status.hashes_per_second)} · lode`;
  const over = duration(Math.min(status.uptime_seconds, CREDIT_WINDOW));
  fill("credited", [`Credited, ${rate(creditedRate(samples, samples.at(-1)))} over ${over}`]);
  render(status);
  drawChart(samples);
}

function showLost() {
  const since = lastHeard ? `These figures are from ${timeOfDay(lastHeard)}. ` : "";
  lost.hidden = false;
  document.title = "offline · lode";
  fill("lost", [`Lost contact with the miner. ${since}Trying again…`]);
  fill("condition", [badge("offline")]);
}

async function poll() {
  try {
    await refresh().then(show, showLost);
  } finally {
    setTimeout(poll, POLL_MS);
  }
}

addEventListener("resize", () => samples.length && drawChart(samples));
poll();
