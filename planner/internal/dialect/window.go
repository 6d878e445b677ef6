package dialect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/functions"
	"hudiflight/planner/internal/dialect/internal/types"
)

func hasWindow(node ast.Expr) bool {
	call, ok := node.(*ast.Call)
	return ok && call.Over != nil
}

// windowOf returns a call's window, which may go by a name that in turn stands for another.
func (s scope) windowOf(n *ast.Call) (*ast.Window, error) {
	window := n.Over
	for range 2 {
		if window != nil && window.Name != "" {
			window = s.windows[window.Name]
		}
	}
	if window == nil || window.Name != "" {
		return nil, fault.Invalid("the WINDOW clause does not define %s", n.Over.Name)
	}
	return window, nil
}

func (s scope) window(n *ast.Call, arguments []expr.Expr) (*functions.Over, error) {
	window, err := s.windowOf(n)
	if err != nil {
		return nil, err
	}
	defer s.zone.forget(s.zone.mark()) // The keys are not the function's operands.
	s.windows = nil                    // A window that named itself would never end.
	partition, order := s.expressions(window.Partition), make([]expr.Expr, len(window.Order))
	var orderSQL, orderText []string
	for i, key := range window.Order {
		order[i] = s.expression(key.Value)
		sorted := s.sortKey(order[i])
		if sorted.Err != nil {
			return nil, sorted.Err
		}
		orderSQL, orderText = append(orderSQL, sorted.SQL+direction(key)), append(orderText, order[i].Text+direction(key))
	}
	sql := clause("PARTITION BY", sqlList(partition)) + clause("ORDER BY", strings.Join(orderSQL, ", "))
	text := clause("PARTITION BY", expr.Texts(partition)) + clause("ORDER BY", strings.Join(orderText, ", "))
	if window.Frame == nil {
		text += " " + defaultFrame(n.Name, arguments, len(order) > 0)
	} else {
		frame := s.frame(window.Frame, order)
		if frame.Err != nil {
			return nil, frame.Err
		}
		sql, text = sql+" "+frame.SQL, text+" "+frame.Text
	}
	return &functions.Over{SQL: strings.TrimSpace(sql), Text: text[1:], Ordered: len(order) > 0, Keys: slices.Concat(partition, order)}, nil
}

// defaultFrame returns the frame that Spark shows in a column's name if none was given. DuckDB assumes the same.
func defaultFrame(function string, arguments []expr.Expr, ordered bool) string {
	switch {
	case function == "lead" || function == "lag":
		offset := int64(1)
		if len(arguments) > 1 {
			offset, _ = arguments[1].Int()
		}
		if function == "lag" {
			offset = -offset
		}
		return fmt.Sprintf("ROWS BETWEEN %d FOLLOWING AND %[1]d FOLLOWING", offset)
	case slices.Contains([]string{"row_number", "rank", "dense_rank", "percent_rank", "ntile"}, function):
		return "ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW"
	case ordered:
		return "RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW"
	}
	return "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
}

// frame returns the SQL and the text of a frame.
func (s scope) frame(frame *ast.Frame, order []expr.Expr) expr.Expr {
	unit := "ROWS"
	if frame.Range {
		unit = "RANGE"
	}
	start, end := s.bound(frame.Start, frame.Range, order), s.bound(frame.End, frame.Range, order)
	between := func(start, end string) string { return unit + " BETWEEN " + start + " AND " + end }
	return expr.Expr{SQL: between(start.SQL, end.SQL), Text: between(start.Text, end.Text)}.From(start, end)
}

func (s scope) bound(bound ast.Bound, isRange bool, order []expr.Expr) expr.Expr {
	if bound.Side == ast.CurrentRow {
		return expr.Expr{SQL: bound.Side, Text: bound.Side}
	} else if bound.Offset == nil {
		return expr.Expr{SQL: "UNBOUNDED " + bound.Side, Text: "UNBOUNDED " + bound.Side}
	} else if s.parameters.suggest(bound.Offset, types.Int) {
		return expr.Expr{SQL: ast.CurrentRow, Text: "? " + bound.Side}
	}
	offset := s.expression(bound.Offset)
	sql, side, text := offset.SQL, bound.Side, offset.Text+" "+bound.Side
	if isRange && side == "PRECEDING" && len(order) == 1 && order[0].Type.IsNumeric() && order[0].Type != offset.Type {
		text = "(- " + offset.Text + ") FOLLOWING" // So Spark shows an offset that it has cast.
	}
	switch n, isInt := offset.Int(); {
	case offset.Err != nil:
		return offset
	case offset.Varies || offset.IsNull() || !isRange && !offset.Type.IsIntegral():
		return expr.Invalid("a frame's offset must be a constant, and one of ROWS a whole number, which %s is not", offset.Text)
	case isRange && (len(order) != 1 || !s.rangesOver(order[0].Type, offset.Type)):
		return expr.Unsupported("a RANGE of %s over an ORDER BY of (%s)", offset.Type.Spark(), expr.TypeNames(order))
	case isRange && order[0].Type.IsNumeric() && !order[0].Type.IsIntegral():
		offset = s.env.Convert(offset, order[0].Type)
		sql = offset.SQL
	case isInt && n < 0:
		sql, side = strconv.FormatInt(-n, 10), map[string]string{"PRECEDING": "FOLLOWING", "FOLLOWING": "PRECEDING"}[side]
	}
	return expr.Expr{SQL: sql + " " + side, Text: text}.From(offset)
}

// rangesOver reports whether DuckDB and Spark add an offset to a key alike.
func (s scope) rangesOver(key, offset types.Type) bool {
	switch {
	case key.IsIntegral():
		return offset.IsIntegral() && offset.Bits() <= max(key.Bits(), 32)
	case key.IsNumeric():
		return offset.IsNumeric()
	case key == types.Date:
		return offset == types.Int || offset.Kind == types.YearMonthKind
	case key == types.Timestamp && (s.zone != nil || s.env.Zone != time.UTC):
		return false // There a day may have 23 hours.
	}
	return key.IsDatetime() && offset.IsInterval()
}
