package functions

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
	"hudiflight/planner/internal/sparkfunc"
)

var formatting = []function{
	{names: "format_string printf", args: "const string, any...", build: formatString},
	{names: "format_number", args: "numeric, int!", build: func(c *call) expr.Expr {
		pattern := expr.Format(types.String, "CASE WHEN $1 = 0 THEN '' WHEN $1 > 0 THEN '#,##0.' || repeat('0', $1) END", c.Args[1])
		return formatNumber(c.Args[0], pattern)
	}},
	{names: "format_number", args: "numeric, string!", build: func(c *call) expr.Expr { return formatNumber(c.Args[0], c.Args[1]) }},
	{names: "to_char to_varchar", args: "decimal, const string", result: "string", sql: "spark_to_char(CAST($1 AS VARCHAR), $2)", shown: "to_char"},
	{names: "try_to_number", args: "string, const string", build: toNumber("spark_to_number($*)")},
	{names: "to_number", args: "string, const string", strict: true,
		build: toNumber("coalesce(spark_to_number($*), error('to_number: ' || $1 || ' does not match the format ' || $2 || '; try_to_number gives NULL instead'))")},
}

func formatNumber(number, pattern expr.Expr) expr.Expr {
	if number.Type.IsFloating() {
		return expr.Typed(types.String, "spark_format_double(CAST(CAST($1 AS DOUBLE) AS VARCHAR), $2)", number, pattern)
	}
	return expr.Typed(types.String, "spark_format_decimal(CAST($1 AS VARCHAR), $2)", number, pattern)
}

func toNumber(template string) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		source, _ := c.Args[1].Str()
		picture, err := sparkfunc.ParsePicture(source)
		if err != nil {
			return expr.Failed(err)
		}
		return expr.Typed(types.Decimal(picture.Precision, picture.Scale), template, c.Args...)
	}
}

// formatPiece is plain text, or a conversion with its argument's number, its options and its verb.
var formatPiece = regexp.MustCompile(`(?s)[^%]+|%(?:(\d{1,4})\$)?([^a-zA-Z%]*)(.?)`)

func formatString(c *call) expr.Expr {
	format, given := c.Args[0].Str()
	if !given {
		return expr.Null(types.String)
	}
	return c.Let(c.Args[1:], func(values []expr.Expr) expr.Expr {
		used := 0
		return joined(append(mapped(formatPiece.FindAllStringSubmatch(format, -1), func(piece []string) expr.Expr {
			if piece[0][0] != '%' || piece[0] == "%%" || piece[0] == "%n" {
				return expr.String(cmp.Or(map[string]string{"%%": "%", "%n": "\n"}[piece[0]], piece[0]))
			}
			number, err := strconv.Atoi(piece[1])
			if err != nil {
				used++
				number = used
			}
			if number < 1 || number > len(values) {
				return expr.Invalid("%s has no argument for %s", c.Name, piece[0])
			}
			return c.formatValue(values[number-1], piece[2], piece[3])
		}), expr.String("")))
	})
}

func (c *call) formatValue(x expr.Expr, options, verb string) expr.Expr {
	var digits expr.Expr
	switch t, lower := x.Type, strings.ToLower(verb); {
	case lower == "b":
		digits, verb = expr.Format(types.String, "CAST($1 IS NOT NULL AS VARCHAR)", x), map[string]string{"b": "s", "B": "S"}[verb]
		if t == types.Boolean {
			digits = expr.Format(types.String, "CAST($1 IS TRUE AS VARCHAR)", x)
		}
	case t == types.Null, lower == "s" && (t == types.String || t == types.Boolean || t.IsNumeric()), verb == "d" && t.IsIntegral():
		digits = c.Convert(x, types.String)
	case (lower == "x" || verb == "o") && t.IsIntegral():
		digits = expr.Format(types.String, "CAST(CAST($1 AS HUGEINT) & ((CAST(1 AS HUGEINT) << $2) - 1) AS VARCHAR)", x, expr.Int(t.Bits()))
	case (verb == "f" || lower == "e") && t.IsFloating():
		digits = expr.Format(types.String, "CAST(CAST($1 AS DOUBLE) AS VARCHAR)", x)
	default:
		return expr.Unsupported("formatting a value of the type %s by %%%s", t.Spark(), verb)
	}
	if options == "" && (verb == "s" || verb == "d") {
		return expr.Typed(types.String, "coalesce($1, 'null')", digits)
	}
	return expr.Typed(types.String, "spark_format(coalesce($1, 'null'), $2)", digits, expr.String("%"+options+verb))
}
