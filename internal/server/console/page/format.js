// Numbers, times and nested values, as people read them.

/** @param {number | string} n */
export const count = (n) => Number(n).toLocaleString("en");

/** @param {number | string} n @param {string} noun */
export const plural = (n, noun) => `${count(n)} ${noun}${Number(n) === 1 ? "" : "s"}`;

/** @param {number} n */
export function bytes(n) {
  const power = Math.floor(Math.log2(Math.max(n, 1)) / 10);
  const scaled = n / 1024 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 100 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power]}`;
}

/** @type {[string, number][]} */
const units = [["days", 86400e3], ["h", 3600e3], ["min", 60e3], ["s", 1e3]];

/** @param {number} ms */
export function duration(ms) {
  const [unit, size] = units.find(([, size]) => ms >= 2 * size) ?? ["ms", 1];
  return `${count((ms / size).toFixed(ms < 10 * size && size <= 1e3 ? 1 : 0))} ${unit}`;
}

/** Gives the time of day on the browser's clock. @param {string | number} time */
export const clock = (time) => new Date(time).toLocaleTimeString("en-GB");

/** Spells Hudi's 20250101120000000 as 2025-01-01 12:00:00. A bootstrap's instant is no time, and stays as it is. @param {string} instant */
export const instantText = (instant) => instant.replace(/^([1-9]\d{3})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)\d*$/, "$1-$2-$3 $4:$5:$6");

/**
 * Is valid only for differences between instants, since the writer's zone is unknown. It is NaN for an instant that is not a time.
 * @param {string} instant
 */
export const instantTime = (instant) => Date.parse(`${instantText(instant).replace(" ", "T")}Z`) + Number(instant.slice(14, 17));

/** Puts each member of compact JSON on a line of its own. It does not parse, which would round numbers and fail on a cut value. @param {string} json */
export function indented(json) {
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.max(depth, 0))}`;
  return json.replace(/"(?:[^"\\]|\\.)*"?|\{\}|\[\]|[{[\]},:]/g, (token) => {
    switch (token) {
      case "{": case "[": depth++; return token + newLine();
      case "}": case "]": depth--; return newLine() + token;
      case ",": return token + newLine();
      case ":": return ": ";
      default: return token;
    }
  });
}
