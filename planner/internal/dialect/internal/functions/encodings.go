package functions

import (
	"strings"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

const (
	aesParameters = "binary, binary, string='GCM', string='DEFAULT', binary=''"

	isHex    = "regexp_full_match($1, '[[:xdigit:]]*')"
	isBase64 = `regexp_full_match(regexp_replace($1, '[\t-\r\x1c- ]', '', 'g'), '([[:alnum:]+/]{4})*([[:alnum:]+/]{2}(==)?|[[:alnum:]+/]{3}=?)?')`
)

var encodings = []function{
	{names: "encode", args: "string, string", result: "binary", sql: "spark_encode($*)"},
	{names: "decode", args: "binary, string", result: "string", sql: "spark_decode($*)"},
	{names: "decode", args: "any, any, any, any...", build: decodeByCases},
	// Java breaks the lines, as in a mail.
	{names: "base64", args: "binary", result: "string", sql: `rtrim(regexp_replace(to_base64($1), '.{76}', '\0' || chr(13) || chr(10), 'g'), chr(13) || chr(10))`},
	{names: "unbase64", args: "string", result: "binary", sql: "spark_unbase64($1)"},
	{names: "hex", args: "bigint", result: "string", sql: "hex($1)"},
	{names: "hex", args: "bytes", result: "string", sql: "hex($1)"},
	{names: "hex", args: "string", result: "string", sql: "hex($1)"},
	{names: "unhex", args: "string", result: "binary", sql: "CASE WHEN " + isHex + " THEN unhex($1) END"},
	{names: "to_binary", args: "string, const string?", build: toBinary("error('to_binary: ' || $1 || ' is malformed; try_to_binary gives NULL instead')"), strict: true},
	{names: "try_to_binary", args: "string, const string?", build: toBinary("NULL")},
	{names: "try_aes_decrypt", args: aesParameters, result: "binary", sql: "spark_aes_decrypt($*)"},
	{names: "aes_decrypt", args: aesParameters, result: "binary", strict: true,
		sql: "coalesce(spark_aes_decrypt($*), error('aes_decrypt: the key or the mode does not fit the data; try_aes_decrypt gives NULL instead'))"},

	{names: "url_encode", args: "string", result: "string", sql: "replace(replace(replace(url_encode($1), '%20', '+'), '%2A', '*'), '~', '%7E')"},
	{names: "url_decode", args: "string", result: "string", sql: "spark_url_decode($1)"},
	{names: "parse_url", args: "string, string", result: "string", sql: "spark_parse_url($*)"},
	{names: "parse_url", args: "string, string, string", build: queryParameter},
}

var hashes = []function{
	{names: "md5", args: "binary", result: "string", sql: "md5($1)"},
	{names: "sha sha1", args: "binary", result: "string", sql: "sha1($1)"},
	{names: "sha2", args: "binary, int", result: "string", sql: "CASE WHEN $2 = 256 THEN sha256($1) ELSE spark_sha2($*) END"},
	{names: "crc32", args: "binary", result: "bigint", sql: "spark_crc32($1)"},
	{names: "hash", args: "any, any...", build: func(c *call) expr.Expr { return c.hashAll(c.Args, hashSeed).As(types.Int) }},
	{names: "xxhash64", args: "any, any...", build: func(c *call) expr.Expr { return c.hashAll(c.Args, hashSeed) }},
}

// decodeByCases is Oracle's decode(value, search, result, ..., default). Without a default, Spark makes the results text.
func decodeByCases(c *call) expr.Expr {
	return c.Let(c.Args, func(args []expr.Expr) expr.Expr {
		var branches []expr.When
		otherwise, rest := expr.Null(types.String), args[1:]
		for ; len(rest) > 1; rest = rest[2:] {
			branches = append(branches, expr.When{If: c.Binary("<=>", args[0], rest[0]), Then: rest[1]})
		}
		if len(rest) > 0 {
			otherwise = rest[0]
		}
		return c.Case(nil, branches, &otherwise)
	})
}

func toBinary(ifMalformed string) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		format := "hex"
		if len(c.Args) > 1 {
			format, _ = c.Args[1].Str()
		}
		switch strings.ToLower(format) {
		case "hex":
			return expr.Typed(types.Binary, "CASE WHEN "+isHex+" THEN unhex($1) ELSE "+ifMalformed+" END", c.Args[0])
		case "base64":
			return expr.Typed(types.Binary, "CASE WHEN "+isBase64+" THEN spark_unbase64($1) ELSE "+ifMalformed+" END", c.Args[0])
		case "utf-8", "utf8":
			return c.Convert(c.Args[0], types.Binary)
		}
		return expr.Invalid("the format of %s is 'hex', 'base64' or 'utf-8'", c.Name)
	}
}

// queryParameter puts the key in a regular expression as it is, as Spark does.
func queryParameter(c *call) expr.Expr {
	query := expr.Format(types.String, "CASE WHEN $2 = 'QUERY' THEN spark_parse_url($*) END", c.Args[0], c.Args[1])
	pattern := expr.Format(types.String, "'(&|^)' || $1 || '=([^&]*)'", c.Args[2])
	return expr.Typed(types.String, "$1[1]", c.invoke("regexp_extract_all", query, pattern, expr.Int(2)))
}

var hashSeed = expr.BigInt(42)

// hashAll makes each value's hash the seed of the next.
func (c *call) hashAll(values []expr.Expr, seed expr.Expr) expr.Expr {
	for _, value := range values {
		seed = c.hash(value, seed)
	}
	return seed
}

func (c *call) hash(x, seed expr.Expr) expr.Expr {
	var form, value string
	switch t := x.Type; t.Kind {
	case types.NullKind:
		return seed
	case types.StructKind:
		return c.With(x, func(x expr.Expr) expr.Expr { return c.hashAll(fieldsOf(x), seed) })
	case types.ArrayKind:
		elements := expr.Format(t, "coalesce($1, [])", x)
		return c.reduce(elements, seed, func(seed, element expr.Expr) expr.Expr { return c.hash(element, seed) })
	case types.BooleanKind, types.TinyIntKind, types.SmallIntKind, types.IntKind:
		form, value = "int", "CAST($1 AS BIGINT)"
	case types.DateKind:
		form, value = "int", "$1 - DATE '1970-01-01'"
	case types.BigIntKind:
		form, value = "long", "$1"
	case types.TimestampKind, types.TimestampNTZKind:
		form, value = "long", "epoch_us($1)"
	case types.FloatKind, types.DoubleKind:
		form, value = t.String(), "$1"
	case types.StringKind:
		form, value = "bytes", "encode($1)"
	case types.BinaryKind:
		form, value = "bytes", "$1"
	case types.DecimalKind:
		if form, value = "decimal", "CAST($1 AS VARCHAR)"; t.Precision <= 18 {
			form, value = "long", "CAST(replace("+value+", '.', '') AS BIGINT)"
		}
	default:
		return expr.Unsupported("%s of a value of the type %s", c.Name, t.Spark())
	}
	return expr.Format(types.BigInt, "coalesce(spark_"+c.Name+"_"+form+"("+value+", $2), $2)", x, seed)
}
