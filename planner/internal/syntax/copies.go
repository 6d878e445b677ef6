package syntax

import (
	"slices"

	"hudiflight/internal/fault"
)

// DuckDB copies some parts of an expression while it plans, so nesting those multiplies its work: twenty lambdas
// within each other take gigabytes, which no memory limit counts. A query may grow to maxGrowth times its
// expressions, plus spareCopies, which cost about a kilobyte each.
const (
	maxGrowth   = 8
	spareCopies = 500_000
	// joinedItems is how many constants make DuckDB join an IN list, rather than compare the value with each.
	joinedItems = 6
)

var errTooManyCopies = fault.Limit("an expression nests lambdas, IN, BETWEEN or nullif too deeply to be planned; compute its inner parts in a subquery")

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
			if list, isList := child.([]any); key != copied {
				add(child, 1)
			} else if isList && len(list) > 0 {
				add(list[0], times)
				add(list[1:], 1)
			} else {
				add(child, times)
			}
		}
	}
	return written, planned
}

// copiedPart returns the key of what DuckDB plans several times, if there is one. Of a list, that is the first element.
func (n node) copiedPart() (key string, times int) {
	switch n.text("type") {
	case "LAMBDA":
		return "expr", 2
	case "COMPARE_BETWEEN", "COMPARE_NOT_BETWEEN":
		return "input", 2
	case "FUNCTION":
		if fold(n.text("function_name")) == "nullif" {
			return "arguments", 2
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
