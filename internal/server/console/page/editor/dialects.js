// The words and the quoting of the two dialects, for highlighting and completion.

import { SQLDialect } from "../lib/codemirror.js";
import { reserved } from "../sql.js";

const keywords = [...reserved, "between cube escape exists explain filter first following grouping interval last nulls over partition preceding range recursive",
  "reset rollup rows set sets tables unbounded use values"].join(" ");
const types = "bigint blob boolean date decimal double float int integer interval map smallint struct timestamp tinyint";
const builtin = `abs avg coalesce concat count current_date current_user date_format date_trunc dense_rank greatest lag lead least length lower max min
  now nullif rank regexp_extract regexp_replace replace round row_number substring sum trim upper`.replace(/\s+/g, " ");

/** @type {Record<string, SQLDialect>} */
export const dialects = {
  duckdb: SQLDialect.define({
    keywords: `${keywords} exclude sample`, types: `${types} hugeint json timestamptz uuid varchar`, builtin: `${builtin} list strftime string_agg unnest`,
    doubleDollarQuotedStrings: true, identifierQuotes: '"`', operatorChars: "+-*/<>=~!@%^&|", specialVar: "?",
  }),
  spark: SQLDialect.define({
    keywords: `${keywords} cluster distribute div rlike sort view`, types: `${types} string timestamp_ntz`, builtin: `${builtin} collect_list collect_set explode`,
    backslashEscapes: true, doubleQuotedStrings: true, identifierQuotes: "`",
  }),
};
