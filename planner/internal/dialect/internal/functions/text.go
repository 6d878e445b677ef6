package functions

import (
	"slices"
	"strings"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

// ifASCII starts a template that leaves other text to a callback: DuckDB lacks Java's special rules of letter case.
const ifASCII = "CASE WHEN strlen($1) = length($1) THEN "

// An expression index serves a call only if DuckDB's plan has the function of the same name right on the column. So lower,
// upper, length, substring and the trims put their corrections into the other arguments, which fold if they are constants.
var text = []function{
	{names: "lower lcase", args: "string", result: "string", sql: ifASCII + "lower($1) ELSE spark_lower($1) END"},
	{names: "upper ucase", args: "string", result: "string", sql: ifASCII + "upper($1) ELSE spark_upper($1) END"},
	{names: "initcap", args: "string", result: "string", sql: "spark_initcap($1)"},

	{names: "length len char_length character_length", args: "bytes", result: "int", sql: "octet_length($1)"},
	{names: "length len char_length character_length", args: "string", result: "int", sql: "length($1)"},
	{names: "octet_length", args: "bytes", result: "int", sql: "octet_length($1)"},
	{names: "octet_length", args: "string", result: "int", sql: "strlen($1)"},
	{names: "bit_length", args: "bytes", result: "int", sql: "8 * octet_length($1)"},
	{names: "bit_length", args: "string", result: "int", sql: "8 * strlen($1)"},

	{names: "substring substr", args: "bytes, int, int=2147483647", build: substringOfBytes},
	{names: "substring substr", args: "string, int, int=2147483647", result: "string",
		sql: "substring($1, CASE WHEN $2 = 0 THEN 1 ELSE $2 END, CASE WHEN $3 < 0 THEN 0 ELSE $3 END)"},
	{names: "left", args: "bytes, int", build: onBytes},
	{names: "left", args: "string, int", result: "string", sql: "substring($1, 1, CASE WHEN $2 < 0 THEN 0 ELSE $2 END)"},
	{names: "right", args: "string, int", result: "string", sql: `"right"($1, CASE WHEN $2 < 0 THEN 0 ELSE $2 END)`},
	{names: "substring_index", args: "string, string, int", result: "string", sql: "spark_substring_index($*)"},
	{names: "split_part", args: "string, string, int", result: "string", strict: true,
		sql: "CASE WHEN $3 = 0 THEN error('split_part counts from 1, or from -1 at the end') WHEN $2 <> '' THEN split_part($*) WHEN $3 IN (1, -1) THEN $1 ELSE '' END"},

	{names: "trim btrim", args: "string", result: "string", sql: `"trim"($1, ' ')`},
	{names: "ltrim", args: "string", result: "string", sql: "ltrim($1, ' ')"},
	{names: "rtrim", args: "string", result: "string", sql: "rtrim($1, ' ')"},
	{names: "btrim", args: "string, string", result: "string", sql: `"trim"($*)`},
	{names: "trim", args: "string, string", build: trimming("BOTH", `"trim"($2, $1)`)},
	{names: "ltrim", args: "string, string", build: trimming("LEADING", "ltrim($2, $1)")},
	{names: "rtrim", args: "string, string", build: trimming("TRAILING", "rtrim($2, $1)")},

	{names: "lpad rpad", args: "bytes, int, bytes?", build: padBytes},
	{names: "lpad", args: "string, int, string=' '", result: "string", sql: "lpad($1, " + paddedLength + ", $3)"},
	{names: "rpad", args: "string, int, string=' '", result: "string", sql: "rpad($1, " + paddedLength + ", $3)"},
	{names: "repeat", args: "string, int", result: "string", sql: "repeat($*)"},
	{names: "space", args: "int", result: "string", sql: "repeat(' ', $1)"},

	{names: "concat", args: "any...", build: concat},
	{names: "concat_ws", args: "string, any...", build: concatWithSeparator},
	{names: "elt", args: "int, bytes, bytes...", result: "binary", sql: elt},
	{names: "elt", args: "int, string, string...", result: "string", sql: elt},

	{names: "contains startswith endswith", args: "bytes, bytes", build: onBytes},
	{names: "contains", args: "string, string", result: "boolean", sql: "contains($*)"},
	{names: "startswith", args: "string, string", result: "boolean", sql: "starts_with($*)"},
	{names: "endswith", args: "string, string", result: "boolean", sql: "ends_with($*)"},
	{names: "instr", args: "string, string", result: "int", sql: "instr($*)"},
	{names: "locate position", args: "string, string, int=1", result: "int",
		sql: "CASE WHEN $3 = 1 THEN instr($2, $1) WHEN $3 IS NULL THEN 0 WHEN $1 IS NULL OR $2 IS NULL THEN NULL WHEN $3 < 1 THEN 0 WHEN $1 = '' THEN 1 " +
			"ELSE coalesce(nullif(instr(substring($2, $3), $1), 0) + $3 - 1, 0) END"},
	{names: "find_in_set", args: "string, string", result: "int", sql: "coalesce(list_position(string_split($2, ','), $1), 0)", strict: true},

	{names: "replace", args: "string, string, string=''", result: "string", sql: "replace($*)"},
	{names: "translate", args: "string, string, string", result: "string",
		sql: "CASE WHEN contains($3, chr(0)) THEN " + expr.Raise("translating to the character U+0000") + " ELSE translate($*) END"},
	{names: "overlay", args: "bytes, bytes, int, int=-1", build: onBytes},
	{names: "overlay", args: "string, string, int, int=-1", build: overlay, strict: true},
	// DuckDB's own keeps an accent after its letter.
	{names: "reverse", args: "string", result: "string", sql: ifASCII + "reverse($1) ELSE array_to_string(list_reverse(string_split($1, '')), '') END"},
	{names: "mask", args: "string!, const string!='X', const string!='x', const string!='n', const string!=NULL", build: mask},

	{names: "ascii", args: "string", result: "int", sql: "ascii($1)"},
	{names: "chr char", args: "bigint", result: "string", sql: "CASE WHEN $1 < 0 THEN '' ELSE chr(CAST($1 & 255 AS INTEGER)) END"},
	{names: "soundex", args: "string", result: "string", sql: "spark_soundex($1)"},
	{names: "luhn_check", args: "string", result: "boolean", sql: "spark_luhn_check($1)"},
	{names: "levenshtein", args: "string, string", result: "int", // DuckDB's own compares bytes.
		sql: "CASE WHEN strlen($1 || $2) = length($1 || $2) THEN levenshtein($*) ELSE spark_levenshtein($*) END"},
	{names: "levenshtein", args: "string, string, int", build: func(c *call) expr.Expr {
		return expr.Typed(types.Int, "CASE WHEN $1 <= $2 THEN $1 WHEN $1 > $2 THEN -1 END", c.invoke("levenshtein", c.Args[:2]...), c.Args[2])
	}},
}

const (
	paddedLength = "CASE WHEN $3 = '' AND $2 > length($1) THEN CAST(length($1) AS INTEGER) ELSE $2 END"
	elt          = "CASE WHEN $1 > 0 THEN list_extract([$2*], $1) END"
)

func trimming(side, template string) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		c.text = "TRIM(" + side + " " + c.Args[0].Text + " FROM " + c.Args[1].Text + ")"
		return expr.Typed(types.String, template, c.Args...)
	}
}

// onBytes calls the function for text, with a character for each byte.
func onBytes(c *call) expr.Expr {
	args := make([]expr.Expr, len(c.Args))
	for i, arg := range c.Args {
		if args[i] = arg; arg.Type == types.Binary {
			args[i] = expr.Format(types.String, "spark_decode($1, 'ISO-8859-1')", arg)
		}
	}
	result := c.invoke(c.Name, args...)
	if result.Type != types.String {
		return result
	}
	return expr.Typed(types.Binary, "spark_encode($1, 'ISO-8859-1')", result)
}

// substringOfBytes ignores the length at the least position, where Spark's arithmetic overflows.
func substringOfBytes(c *call) expr.Expr {
	length := expr.Typed(types.Int, "CASE WHEN $1 = -2147483648 AND $2 IS NOT NULL THEN 2147483647 ELSE $2 END", c.Args[1], c.Args[2])
	c.Args = []expr.Expr{c.Args[0], expr.Typed(types.Int, "CASE WHEN $1 = -2147483648 THEN 1 ELSE $1 END", c.Args[1]), length}
	return onBytes(c)
}

func padBytes(c *call) expr.Expr {
	if len(c.Args) == 2 {
		c.Args = append(c.Args, expr.Constant(types.Binary, "\x00"))
		c.text = c.Name + "(" + expr.Texts(c.Args) + ")"
	}
	return onBytes(c)
}

// concat joins arrays, or bytes, or else text.
func concat(c *call) expr.Expr {
	args := c.Args
	switch {
	case len(args) == 0:
		return expr.String("")
	case args[0].Type.Kind == types.ArrayKind:
		args = c.Unify("concat", args...)
	case !all(args, func(x expr.Expr) bool { return x.Type == types.Binary }):
		args = mapped(args, c.asText)
	}
	return joined(args)
}

// joined nests by halves, so that many parts are not deep.
func joined(parts []expr.Expr) expr.Expr {
	if len(parts) == 1 {
		return expr.Typed(parts[0].Type, "$1", parts[0])
	}
	return expr.Typed(parts[0].Type, "$1 || $2", joined(parts[:len(parts)/2]), joined(parts[len(parts)/2:]))
}

// asText casts an argument for a parameter of the type STRING.
func (c *call) asText(x expr.Expr) expr.Expr {
	if !types.CastsImplicitly(x.Type, types.String) {
		return expr.Invalid("%s takes text, and not %s", c.Name, x.Type.Spark())
	}
	return c.Convert(x, types.String)
}

func concatWithSeparator(c *call) expr.Expr {
	args := mapped(c.Args, func(x expr.Expr) expr.Expr {
		if x.Type.Kind == types.ArrayKind && !x.Type.Element().IsNested() {
			return c.Convert(x, types.Array(types.String))
		}
		return c.asText(x)
	})
	return expr.Typed(types.String, "concat_ws($*, NULL)", args...)
}

func overlay(c *call) expr.Expr {
	whole, part, position, length := c.Args[0], c.Args[1], c.Args[2], c.Args[3]
	replaced := expr.Typed(types.Int, "CASE WHEN $2 < 0 THEN length($1) ELSE $2 END", part, length)
	shifted := func(by expr.Expr) expr.Expr {
		return expr.Wrap(expr.Format(types.BigInt, "CAST($1 AS BIGINT) + $2", position, by), types.Int)
	}
	return joined([]expr.Expr{c.invoke("left", whole, shifted(expr.Int(-1))), part, c.invoke("substring", whole, shifted(replaced))})
}

func mask(c *call) expr.Expr {
	args := []expr.Expr{c.Args[0]}
	for _, arg := range c.Args[1:] {
		replacement, given := arg.Str()
		if given && (len([]rune(replacement)) != 1 || strings.ContainsFunc(replacement, func(r rune) bool { return r > 0xffff })) {
			return expr.Invalid("mask replaces by one character, and not by '%s'", replacement)
		}
		args = append(args, expr.String(replacement))
	}
	return expr.Typed(types.String, "spark_mask($*)", args...)
}

func all(args []expr.Expr, test func(expr.Expr) bool) bool {
	return !slices.ContainsFunc(args, func(x expr.Expr) bool { return !test(x) })
}

func mapped[T any](items []T, convert func(T) expr.Expr) []expr.Expr {
	converted := make([]expr.Expr, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
