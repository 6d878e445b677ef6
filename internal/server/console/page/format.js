// Numbers and times, as people read them.

export const count = (n) => Number(n).toLocaleString("en");

export const plural = (n, noun) => `${count(n)} ${noun}${Number(n) === 1 ? "" : "s"}`;

export function bytes(n) {
  const power = Math.floor(Math.log2(Math.max(n, 1)) / 10);
  const scaled = n / 1024 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 100 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power]}`;
}

export function duration(ms) {
  const units = [["days", 86400e3], ["h", 3600e3], ["min", 60e3], ["s", 1e3]];
  const [unit, size] = units.find(([, size]) => ms >= 2 * size) ?? ["ms", 1];
  return `${count((ms / size).toFixed(ms < 10 * size && size <= 1e3 ? 1 : 0))} ${unit}`;
}

// instantText spells Hudi's 20250101120000000 as 2025-01-01 12:00:00, on the writer's clock.
export const instantText = (instant) => instant.replace(/^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)\d*$/, "$1-$2-$3 $4:$5:$6");

// instantTime is valid only for differences between instants, since the writer's zone is unknown. It is NaN for an instant that is not a time.
export const instantTime = (instant) => Date.parse(`${instantText(instant).replace(" ", "T")}Z`) + Number(instant.slice(14, 17));
