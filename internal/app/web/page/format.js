// Turns base units into text for people.

const PREFIXES = ["", "k", "M", "G", "T", "P", "E"];

const significant = (n) => n.toLocaleString("en", { maximumSignificantDigits: 3 });

// scaled(4.5e9) is ["4.5", "G"].
export function scaled(n) {
  const rounded = Number(n.toPrecision(3));
  if (rounded >= 1e21 || (rounded > 0 && rounded < 1e-4)) return [n.toExponential(2), ""];
  const power = Math.max(Math.floor(Math.log10(rounded) / 3), 0);
  return [significant(rounded / 1000 ** power), PREFIXES[power]];
}

export const si = (n, unit) => scaled(n).join(" ") + unit;
export const rate = (n) => si(n, "H/s");
export const difficulty = (n) => scaled(n).join("");
export const count = (n) => n.toLocaleString("en");
export const percent = (ratio, digits = 0) => `${(100 * ratio).toFixed(digits)}%`;
export const gibibytes = (bytes) => `${significant(bytes / 2 ** 30)} GiB`;
export const timeOfDay = (time) => new Date(time).toLocaleTimeString("en-GB");

export function duration(seconds) {
  if (seconds < 1) return `${significant(seconds * 1000)} ms`;
  const whole = (unit, limit = Infinity) => Math.floor(seconds / unit) % limit;
  if (seconds < 60) return `${whole(1)} s`;
  if (seconds < 3600) return `${whole(60)} min`;
  if (seconds < 86400) return `${whole(3600)} h ${whole(60, 60)} min`;
  return `${whole(86400)} d ${whole(3600, 24)} h`;
}
