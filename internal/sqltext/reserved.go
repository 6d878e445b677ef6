package sqltext

import (
	"regexp"
	"slices"
	"strings"
)

var (
	plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// reserved are the keywords that DuckDB does not take for a column's name.
	reserved = strings.Fields(`
	all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case cast check collate collation column
	columns concurrently constraint create cross default deferrable desc describe distinct do else end except false fetch for foreign freeze
	from full generated glob group having ilike in initially inner intersect into is isnull join lambda lateral leading left like limit map
	natural not notnull null offset on only or order outer overlaps pivot pivot_longer pivot_wider placing positional primary qualify
	references returning right select semi show similar some struct summarize symmetric table tablesample then to trailing true try_cast tuple
	union unique unpack unpivot using variadic verbose when where window with`)
)

// IsPlain reports whether a name needs no quotes.
func IsPlain(name string) bool {
	return plainName.MatchString(name) && !slices.Contains(reserved, strings.ToLower(name))
}
