// Names and text, written so that SQL takes them for nothing else.

/** The words that cannot be a bare name, in one dialect or both. */
export const reserved = new Set(`all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case cast check collate
  collation column concurrently constraint create cross default deferrable desc describe distinct do else end except false fetch for foreign freeze from
  full glob group having ilike in initially inner intersect into is isnull join lambda lateral leading left like limit minus natural not notnull null
  offset on only or order outer overlaps pivot pivot_longer pivot_wider placing positional primary qualify references returning right select semi show
  similar some summarize symmetric table tablesample then to trailing true union unique unpack unpivot using variadic verbose when where window with`.split(/\s+/));

/** @param {string} text */
export const sqlText = (text, dialect = "duckdb") => `'${dialect === "spark" ? text.replace(/[\\']/g, "\\$&") : text.replaceAll("'", "''")}'`;

/** Quotes a name only if it needs that. @param {string} name */
export function sqlName(name, dialect = "duckdb") {
  if (/^[a-z_]\w*$/i.test(name) && !reserved.has(name.toLowerCase())) return name;
  const quote = dialect === "spark" ? "`" : '"';
  return quote + name.replaceAll(quote, quote + quote) + quote;
}

/** @param {string[]} parts */
export const sqlPath = (parts, dialect = "duckdb") => parts.map((part) => sqlName(part, dialect)).join(".");
