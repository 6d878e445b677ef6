package syntax

import (
	"slices"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/pgfunc"
)

// DuckDB copies some parts of an expression while it plans, so nesting those multiplies its work: twenty lambdas
// within each other take gigabytes, which no memory limit counts. A query may grow to maxGrowth times its
// expressions, plus spareCopies, which cost about a kilobyte each.
const (
	maxGrowth   = 8
	spareCopies = 500_000
	// spareTokens is spareCopies for what the parser copies, all of which is then decoded from JSON.
	spareTokens = 50_000
	// joinedItems is how many constants make DuckDB join an IN list, rather than compare the value with each.
	joinedItems = 6
)

// repeatingMacros write their arguments twice.
var repeatingMacros = []string{"nullif", "split_part", "array_to_string", "array_to_string_comma_default", "array_pop_back", "map_contains_entry"}

var errTooManyCopies = fault.Limit("an expression nests lambdas, CASE, IN, BETWEEN or macros such as nullif too deeply to be planned; compute its inner parts in a subquery")

// checkCaseCopies works on tokens, because it is the parser that repeats the subject of a CASE for each WHEN.
func checkCaseCopies(ts tokens) error {
	type openCase struct{ start, subject float64 } // The subject's size is negative until it ends.
	var open []openCase
	var parsed float64
	for i, t := range ts {
		switch last := len(open) - 1; {
		case ts.at(i-1).is(".", "AS"): // A keyword is a name here.
		case t.is("CASE"):
			open = append(open, openCase{parsed + 1, -1})
		case last < 0:
		case t.is("END"):
			open = open[:last]
		case t.is("WHEN") && open[last].subject < 0:
			open[last].subject = parsed - open[last].start
		case t.is("WHEN"):
			parsed += open[last].subject
		}
		if parsed++; parsed > float64(maxGrowth*len(ts)+spareTokens) {
			return errTooManyCopies
		}
	}
	return nil
}

func checkCopies(query node) error {
	if written, planned := countExpressions(map[string]any(query)); planned > maxGrowth*written+spareCopies {
		return errTooManyCopies
	}
	return nil
}

// countExpressions counts in floats, which cannot wrap around.
func countExpressions(value any) (written, planned float64) {
	add := func(part any, times int) {
		w, p := countExpressions(part)
		written, planned = written+w, planned+p*float64(times)
	}
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			add(element, 1)
		}
	case map[string]any:
		if value["class"] != nil {
			written, planned = 1, 1
		}
		copied, times := node(value).copiedPart()
		for key, child := range value {
			if key != copied {
				add(child, 1)
			} else if operands, _ := child.([]any); key == "children" {
				add(operands[0], times)
				add(operands[1:], 1)
			} else {
				add(child, times)
			}
		}
	}
	return written, planned
}

// copiedPart returns the key of what DuckDB plans several times, if there is one. Of the children of IN, that is only the first.
func (n node) copiedPart() (key string, times int) {
	switch n.text("type") {
	case "LAMBDA":
		return "expr", 2
	case "COMPARE_BETWEEN", "COMPARE_NOT_BETWEEN":
		return "input", 2
	case "FUNCTION":
		if slices.Contains(repeatingMacros, fold(n.text("function_name"))) {
			return "arguments", 2
		} else if copies := pgfunc.Copies(fold(n.text("function_name"))); copies > 1 {
			return "arguments", copies
		}
	case "COMPARE_IN", "COMPARE_NOT_IN":
		items := n.children("children")[1:]
		varies := func(item node) bool {
			return item.text("class") != "CONSTANT" && item.child("child").text("class") != "CONSTANT"
		}
		if len(items) < joinedItems || slices.ContainsFunc(items, varies) {
			return "children", len(items)
		}
	}
	return "", 1
}
