package dialect

import (
	"slices"
	"strconv"

	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
)

const maxLowerWindows = 100

// lowerWindows are the window functions within others, which DuckDB does not allow. Each is computed
// in a further select list beneath the outputs. As with [generators], all those layers have one alias.
type lowerWindows struct {
	alias string
	calls []string
}

func (s scope) nestsWindows(item ast.Item) bool {
	return s.holds(item.Value, func(outer ast.Expr) bool {
		return hasWindow(outer) && s.holds(outer, func(inner ast.Expr) bool { return inner != outer && hasWindow(inner) })
	})
}

// column returns a call, which keeps its name, as it is seen above its layer.
func (w *lowerWindows) column(call expr.Expr) expr.Expr {
	if call.Err != nil {
		return call
	} else if len(w.calls) == maxLowerWindows {
		return expr.Unsupported("a SELECT with %d window functions within others", maxLowerWindows)
	}
	at := slices.Index(w.calls, call.SQL)
	if at < 0 {
		at, w.calls = len(w.calls), append(w.calls, call.SQL)
	}
	return expr.Column(w.alias+"."+windowName(at), "", call.Type).Named(call.Text)
}

func windowName(i int) string { return "w" + strconv.Itoa(i+1) }

// over puts the layers on a FROM and its WHERE, and returns the new FROM.
func (w *lowerWindows) over(rows string) string {
	for i, call := range w.calls {
		rows = " FROM (SELECT *, " + call + " AS " + windowName(i) + rows + ") AS " + w.alias
	}
	return rows
}
