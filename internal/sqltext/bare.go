package sqltext

import (
	"regexp"
	"strings"
)

// A name needs no quotes if it is a word, and is not one of those that DuckDB's parser keeps for itself.
const (
	word     = `[\pL_][\pL\pN_]*`
	reserved = `(?i)all|analy[sz]e|and|anti|any|array|as|asc|asof|asymmetric|at|authorization|binary|both|by|case|cast|check|collate|collation|column|` +
		`concurrently|constraint|create|cross|default|deferrable|desc|describe|distinct|do|else|end|except|false|fetch|for|foreign|freeze|from|full|` +
		`glob|group|having|ilike|in|initially|inner|intersect|into|is|isnull|join|lambda|lateral|leading|left|like|limit|natural|not|notnull|null|` +
		`offset|on|only|or|order|outer|overlaps|pivot|pivot_longer|pivot_wider|placing|positional|primary|qualify|references|returning|right|select|` +
		`semi|show|similar|some|summarize|symmetric|table|tablesample|then|to|trailing|true|union|unique|unpack|unpivot|using|variadic|verbose|when|` +
		`where|window|with`
)

var isWord, isReserved = regexp.MustCompile(`^` + word + `$`), regexp.MustCompile(`^(` + reserved + `)$`)

// Path returns a dotted name as a person would type it: with quotes only around the parts that need them.
func Path(parts ...string) string {
	typed := make([]string, len(parts))
	for i, part := range parts {
		if typed[i] = part; !isWord.MatchString(part) || isReserved.MatchString(part) {
			typed[i] = Name(part)
		}
	}
	return strings.Join(typed, ".")
}

// PathExpression returns an expression that does to a column's values what [Path] does to a part.
func PathExpression(column string) string {
	return "CASE WHEN regexp_full_match(" + column + ", '" + word + "') AND NOT regexp_full_match(" + column + ", '" + reserved + "') THEN " + column +
		` ELSE '"' || replace(` + column + `, '"', '""') || '"' END`
}
