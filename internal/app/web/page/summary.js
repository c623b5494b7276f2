// The rest of the first screen: the rate, where the work goes, every device, and the totals.

import { breakable, el, fill, key } from "./dom.js";
import { age, count, difficulty, dotted, duration, part, rate, scaled, si, sum } from "./format.js";
import { meanRates } from "./history.js";
import { activePool, address, badge, deviceStanding, fact, findsShares, minesAlone, poolStanding } from "./parts.js";

const CREDIT_SECONDS = 3600;

export function showSummary(status, samples) {
  fill("rate", bigRate(status.hashes_per_second), findsShares(status) && credited(samples));
  fill("source", source(status));
  fill("tiles", status.devices.length > 1 && status.devices.map((device) => tile(device, status)));
  fill("totals", finds(status), power(status.devices));
}

function bigRate(hashesPerSecond) {
  const [number, prefix] = scaled(hashesPerSecond);
  return el("p.figure", number, el("small", ` ${prefix}H/s`));
}

function credited(samples) {
  const { credited, seconds } = meanRates(samples.filter((sample) => sample.rated && sample.end > -CREDIT_SECONDS));
  const over = seconds >= 60 ? 60 * Math.round(seconds / 60) : seconds;
  return seconds > 0 && el("p.quiet", el("b", rate(credited)), ` credited over ${duration(over)}`);
}

function source(status) {
  if (minesAlone(status)) return el("span", "Mining alone, into ", el("span.address", breakable(status.coins.vault)));
  const pool = activePool(status) ?? status.pools[0];
  return pool && [address(pool.url), badge(poolStanding(pool, status))];
}

function tile(device, status) {
  const { text, tone } = deviceStanding(device, status);
  const { temperature_celsius: heat } = device.sensors;
  const hashes = device.state === "mining" && tone !== "busy";
  return el(`li.${tone}`, { ...key(device.id), title: dotted(device.model, text) },
    el("span", el("b", device.id), heat !== undefined && el("span.heat", `${Math.round(heat)}°`)),
    el("span", hashes ? rate(device.hashes_per_second) : text),
  );
}

const noted = (value, note) => [value, note && el("small", ` ${note}`)];

function finds(status) {
  const pool = activePool(status) ?? status.pools[0];
  if (pool?.node) return blockFacts(pool, status);
  return [status.coins && coinFacts(status.coins), !minesAlone(status) && shareFacts(status)];
}

function shareFacts(status) {
  const { shares, hashes_per_second } = status;
  const pool = activePool(status);
  const all = sum(Object.values(shares));
  const ofAll = (n) => noted(count(n), n > 0 && part(n, all));
  const lastShare = status.pools.map(({ last_share }) => Date.parse(last_share)).filter(Boolean);
  return [
    fact("Accepted", shares.accepted, ofAll),
    fact("Rejected", shares.rejected, ofAll),
    fact("Stale", shares.stale || undefined, ofAll),
    fact("Invalid", shares.invalid || undefined, ofAll),
    fact("Last share", lastShare.length ? Math.max(...lastShare) : undefined, (time) => `${age(time, status)} ago`),
    fact("A share every", hashes_per_second > 0 ? pool?.share_hashes : undefined, (hashes) => duration(hashes / hashes_per_second)),
  ];
}

const coinFacts = (coins) => [
  fact("Coins this run", sum(Object.values(coins.by_value)), count),
  fact("In the vault", coins.in_vault, count),
  fact("A coin every", coins.expected_seconds, duration),
];

export const blockFacts = ({ node, difficulty: network }, status) => [
  fact("Height", node.height, count),
  fact("Network difficulty", network, (n) => difficulty(n, status)),
  fact("A block every", node.expected_seconds, duration),
  fact("Blocks found", node.blocks_found, count),
  fact("Refused", node.blocks_refused, count),
  fact("Orphaned", node.blocks_orphaned, count),
  fact("Unsent", node.blocks_unsent || undefined, count),
];

// power counts only the devices that report theirs.
function power(devices) {
  const metered = devices.filter((device) => device.sensors.power_watts);
  const watts = sum(metered.map((device) => device.sensors.power_watts)) || undefined;
  return [
    fact("Power", watts, (n) => si(n, "W")),
    fact("Efficiency", watts, (n) => si(sum(metered.map((device) => device.hashes_per_second)) / n, "H/J")),
  ];
}
