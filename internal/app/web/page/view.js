// Turns a reply of /api/v1/status into the page.

import { el, fill } from "./dom.js";
import { count, difficulty, duration, gibibytes, percent, scaled, si, timeOfDay } from "./format.js";

const TONES = {
  mining: "good", active: "good", accepted: "good",
  starting: "busy", building_dag: "busy", standby: "busy",
  idle: "warn", too_hot: "warn", stale: "warn", lost: "warn", warn: "warn",
  failed: "bad", offline: "bad", rejected: "bad", invalid: "bad", error: "bad",
  earning: "good", degraded: "warn", not_earning: "bad",
  reduces: "warn", stops: "bad",
};

const VERDICTS = {
  earning: "The rig is earning.",
  degraded: "The rig is earning less than it could.",
  not_earning: "The rig is not earning.",
  paused: "The rig is paused.",
  starting: "The rig is starting.",
};

const tone = (word) => TONES[word] ?? "plain";
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const dotted = (...parts) => parts.filter(Boolean).join(" · ");

export const badge = (word, text = word.replace("_", " ").replace("dag", "DAG")) => el(`span.badge.${tone(word)}`, text);

// fact is a name and a value, or nothing if the value is unknown.
const fact = (name, value, format) => value !== undefined && el("div", el("dt", name), el("dd", format(value)));

export function render(status) {
  const ago = (time) => `${duration(Math.max((new Date(status.time) - new Date(time)) / 1000, 1))} ago`;
  const newestFirst = (list) => [...list].reverse();

  fill("about", [dotted(status.algorithm, `up ${duration(status.uptime_seconds)}`, status.version)]);
  fill("condition", [badge(status.health.state)]);
  fill("health", verdict(status.health, ago));
  fill("rate", bigRate(status.hashes_per_second));
  fill("totals", totals(status));
  fill("devices", status.devices.map(deviceCard));
  fill("pools", status.pools.map((pool) => poolCard(pool, ago)));
  fill("coins", [status.coins && coinsCard(status.coins)]);
  fill("shares", newestFirst(status.recent_shares).map(shareRow));
  fill("events", newestFirst(status.events).map(eventRow));
}

// verdict is the rig's state in a sentence, and each problem with its cure.
function verdict({ state, problems }, ago) {
  const row = (problem) => el("li",
    el(`p.${tone(problem.impact)}`, problem.text),
    el("p", problem.cure),
    el("p.quiet", dotted(problem.subject, problem.code, `began ${ago(problem.since)}`)),
  );
  return [el(`h3.${tone(state)}`, VERDICTS[state]), el("ul", ...problems.map(row))];
}

function bigRate(hashesPerSecond) {
  const [number, prefix] = scaled(hashesPerSecond);
  return [number, el("small", ` ${prefix}H/s`)];
}

function totals({ shares, devices, best_share_difficulty, epoch }) {
  const metered = devices.filter((device) => device.sensors.power_watts);
  const watts = sum(metered.map((device) => device.sensors.power_watts)) || undefined;
  const meteredRate = sum(metered.map((device) => device.hashes_per_second));
  const all = sum(Object.values(shares));
  const part = (n) => (all ? el("small", ` ${percent(n / all, 1)}`) : "");
  return [
    fact("Accepted", shares.accepted, (n) => el("span", count(n), part(n))),
    fact("Rejected", shares.rejected, count),
    fact("Stale", shares.stale, count),
    fact("Invalid", shares.invalid || undefined, count),
    fact("Lost", shares.lost || undefined, count),
    fact("Best share", best_share_difficulty || undefined, difficulty),
    fact("Epoch", epoch, count),
    fact("Power", watts, (n) => si(n, "W")),
    fact("Efficiency", watts, (n) => si(meteredRate / n, "H/J")),
  ];
}

function deviceCard(device) {
  const { sensors, shares } = device;
  const celsius = (n) => `${n} °C`;
  const megahertz = (n) => `${Math.round(n / 1e6)} MHz`;
  return el("article.card",
    el("div.title", el("h3", device.id), badge(device.state)),
    el("p.quiet", dotted(device.model, device.pci, device.kernel)),
    el("p.figure", ...bigRate(device.hashes_per_second)),
    device.state === "building_dag" && Object.assign(el("progress"), { value: device.dag_progress_ratio }),
    device.fault && el(device.state === "failed" ? "p.fault.bad" : "p.fault.plain", `Last fault: ${device.fault}`),
    el("dl",
      fact("Accepted", shares.accepted, count),
      fact("Rejected", shares.rejected, count),
      fact("Invalid", shares.invalid, count),
      fact("Core", sensors.temperature_celsius, celsius),
      fact("Memory", sensors.memory_temperature_celsius, celsius),
      fact("Fan", sensors.fan_ratio, percent),
      fact("Power", sensors.power_watts, (n) => si(n, "W")),
      fact("Clock", sensors.core_clock_hertz, megahertz),
      fact("In use", sensors.memory_used_bytes, gibibytes),
      fact("Restarts", device.restarts || undefined, count),
    ),
  );
}

function poolCard(pool, ago) {
  const standing = pool.active ? "active" : pool.up ? "standby" : "not connected";
  return el("article.card",
    el("div.title", el("h3", pool.url), badge(standing)),
    el("p.quiet", dotted(pool.user, pool.dialect)),
    el("dl",
      fact("Accepted", pool.shares.accepted, count),
      fact("Rejected", pool.shares.rejected, count),
      fact("Reconnects", pool.reconnects || undefined, count),
      fact("Difficulty", pool.difficulty, difficulty),
      fact("Latency", pool.mean_share_latency_seconds, duration),
      fact("Last job", pool.last_job, ago),
    ),
  );
}

function coinsCard(coins) {
  const counts = Object.values(coins.by_value);
  const values = Object.keys(coins.by_value).map(Number);
  const bar = (value) => {
    const found = coins.by_value[value] ?? 0;
    const column = el("i");
    column.style.height = `${(72 * found) / Math.max(1, ...counts)}px`;
    return el("li", count(found), column, el("span.quiet", String(value)));
  };
  return el("article.card",
    el("div.title", el("h3", coins.vault)),
    el("dl", fact("Found", sum(counts), count), fact("One every", coins.expected_seconds, duration)),
    values.length > 0 && el("ol.bars", ...Array.from({ length: Math.max(...values) + 1 }, (_, value) => bar(value))),
    values.length > 0 && el("p.quiet.caption", "Coins by value"),
  );
}

function shareRow(share) {
  return el("li",
    el("time.quiet", timeOfDay(share.time)),
    el(`span.result.${tone(share.result)}`, share.result),
    el("span.text", dotted(share.device, share.difficulty && `diff ${difficulty(share.difficulty)}`, share.reason)),
    share.latency_seconds && el("span.quiet", duration(share.latency_seconds)),
  );
}

function eventRow(event) {
  return el("li", el("time.quiet", timeOfDay(event.time)), el(`span.text.${event.level === "info" ? "info" : tone(event.level)}`, event.text));
}
