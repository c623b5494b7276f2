// Draws the miner's own rate beside the rate that its accepted shares stand for.

import { fill, svg } from "./dom.js";
import { rate } from "./format.js";

// In seconds. Shares come by luck, so their rate needs a long average.
const SHOWN = 600;
export const CREDIT_WINDOW = 300;

const MARGIN = { top: 10, bottom: 24, left: 70 };
const ROWS = 4;

// remember adds the latest status to the samples, and drops those too old to use.
export function remember(samples, { uptime_seconds, hashes_per_second, accepted_hashes }) {
  const oldest = uptime_seconds - SHOWN - CREDIT_WINDOW;
  const kept = samples.filter((s) => s.uptime_seconds >= oldest && s.uptime_seconds < uptime_seconds);
  return [...kept, { uptime_seconds, hashes_per_second, accepted_hashes }];
}

// creditedRate is the mean over the window that ends at a sample.
export function creditedRate(samples, end) {
  const from = end.uptime_seconds - CREDIT_WINDOW;
  const start = from > 0 ? samples.find((s) => s.uptime_seconds >= from) : { uptime_seconds: 0, accepted_hashes: 0 };
  return (end.accepted_hashes - start.accepted_hashes) / (end.uptime_seconds - start.uptime_seconds) || 0;
}

// roundUp gives the next number that looks well on an axis.
function roundUp(n) {
  const magnitude = 10 ** Math.floor(Math.log10(n));
  return magnitude * [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10].find((step) => step * magnitude >= n);
}

export function drawChart(samples) {
  const { clientWidth: width, clientHeight: height } = document.getElementById("chart");
  const now = samples.at(-1).uptime_seconds;
  const span = Math.min(60 * (Math.floor(now / 60) + 1), SHOWN);
  const shown = samples.filter((s) => s.uptime_seconds >= now - span);
  const step = roundUp((1.15 * Math.max(ROWS, ...shown.map((s) => s.hashes_per_second))) / ROWS);

  const floor = height - MARGIN.bottom;
  const x = (uptime) => width - ((now - uptime) / span) * (width - MARGIN.left);
  const y = (value) => floor - Math.min(value / (step * ROWS), 1) * (floor - MARGIN.top);
  const points = (value) => shown.map((s) => `${x(s.uptime_seconds)},${y(value(s))}`).join(" ");

  const grid = Array.from({ length: ROWS + 1 }, (_, row) => row * step).flatMap((value) => [
    svg("line", { x1: MARGIN.left, x2: width, y1: y(value), y2: y(value) }),
    svg("text", { x: MARGIN.left - 8, y: y(value) + 4, "text-anchor": "end" }, rate(value)),
  ]);
  const times = [["start", span], ["middle", span / 2], ["end", 0]].map(([anchor, ago]) =>
    svg("text", { x: x(now - ago), y: height - 4, "text-anchor": anchor }, ago ? `${ago / 60} min ago` : "now"),
  );
  const hashed = points((s) => s.hashes_per_second);
  fill("chart", [
    svg("svg", { width, height }, ...grid, ...times,
      svg("polygon", { class: "hashed", points: `${x(shown[0].uptime_seconds)},${floor} ${hashed} ${width},${floor}` }),
      svg("polyline", { class: "credited", points: points((s) => creditedRate(samples, s)) }),
      svg("polyline", { class: "hashed", points: hashed }),
    ),
  ]);
}
