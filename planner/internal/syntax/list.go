package syntax

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/sqltext"
)

// longList is the length from which an IN list becomes a table to join. DuckDB takes
// kilobytes for each expression of a list, and no index is searched for so many keys.
const longList = 5000

// takeLongLists replaces the items of each long IN list of whole numbers or of strings by one constant,
// before the parser can make an expression of each. It returns the lists by the index of that constant.
func takeLongLists(ts tokens) (tokens, map[int]Constant) {
	if len(ts) < 2*longList || slices.ContainsFunc(ts, func(t token) bool { return t.is("PIVOT", "UNPIVOT", "PIVOT_WIDER", "PIVOT_LONGER") }) {
		return ts, nil // The list of a pivot names columns.
	}
	var kept tokens
	lists := map[int]Constant{}
	for i := 0; i < len(ts); i++ {
		kept = append(kept, ts[i])
		if !ts[i].is("(") || !ts.at(i-1).is("IN") {
			continue
		}
		if table, end := ts.listAsTable(i + 1); table != "" {
			items, _ := ts[i+1 : end].join()
			lists[len(kept)] = Constant{SQL: items, Table: table}
			kept, i = append(kept, token{word, "0", strings.Repeat("\n", strings.Count(items, "\n"))}), end-1
		}
	}
	return kept, lists
}

// listAsTable returns a query of the items that start at first, and the index of the bracket that ends them.
// The query is empty unless they are many, and all numbers or all strings.
func (ts tokens) listAsTable(first int) (query string, end int) {
	var numbers []int64
	var texts []string
	for end = first; ; end++ {
		sign := ""
		if ts.at(end).is("-") {
			sign, end = "-", end+1
		}
		if n, err := strconv.ParseInt(sign+ts.at(end).text, 10, 64); err == nil && n != math.MinInt64 {
			numbers = append(numbers, n)
		} else if text, ok := ts.at(end).value().Any().(string); ok && sign == "" {
			texts = append(texts, text)
		} else {
			return "", 0
		}
		if end++; !ts.at(end).is(",") {
			break
		}
	}
	var items any
	var itemType string
	switch {
	case !ts.at(end).is(")") || len(numbers) > 0 && len(texts) > 0 || len(numbers)+len(texts) < longList:
		return "", 0
	case len(texts) > 0:
		items, itemType = texts, "VARCHAR"
	case slices.Min(numbers) > math.MinInt32 && slices.Max(numbers) <= math.MaxInt32:
		items, itemType = numbers, "INTEGER"
	default:
		items, itemType = numbers, "BIGINT"
	}
	encoded, _ := json.Marshal(items) // Numbers and strings always encode.
	return "SELECT unnest(from_json(" + sqltext.Text(string(encoded)) + `, '["` + itemType + `"]'))`, end
}
