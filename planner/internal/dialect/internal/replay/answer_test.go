package replay

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/internal/fault"
	"hudiflight/planner"
	"hudiflight/planner/internal/dialect/internal/types"
	"hudiflight/planner/internal/sparkvalue"
)

// An answer is flightd's. Its values have the shapes that Spark's have in JSON.
type answer struct {
	names []string
	types []types.Type
	rows  [][]any
}

func ask(ctx context.Context, p *planner.Planner, request planner.Request) (a answer, _ error) {
	plan, err := p.Plan(ctx, request)
	if err != nil {
		return a, err
	}
	for _, field := range plan.Schema().Fields() {
		a.names, a.types = append(a.names, field.Name), append(a.types, types.FromArrow(field.Type))
	}
	for batch, err := range plan.Run(ctx) {
		if err != nil {
			return a, err
		}
		for row := range int(batch.Rows.NumRows()) {
			var values []any
			for _, column := range batch.Rows.Columns() {
				values = append(values, valueAt(column, row))
			}
			a.rows = append(a.rows, values)
		}
	}
	return a, nil
}

var mistranslated = regexp.MustCompile(`^(Parser|Catalog) Error|No function matches`)

// isRefusal leaves out the errors of bugs, such as SQL that DuckDB cannot read.
func isRefusal(err error) bool {
	return (errors.Is(err, fault.ErrUnsupported) || errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrLimit) || errors.Is(err, fault.ErrNotFound)) &&
		!mistranslated.MatchString(err.Error())
}

func valueAt(column arrow.Array, row int) any {
	if column.DataType().ID() == arrow.NULL || column.IsNull(row) {
		return nil
	}
	switch c := column.(type) {
	case *array.String:
		return strings.Clone(c.Value(row))
	case *array.Binary:
		return base64.StdEncoding.EncodeToString(c.Value(row))
	case *array.Decimal128:
		return c.Value(row).BigInt()
	case *array.Date32:
		return time.Unix(int64(c.Value(row))*24*60*60, 0).UTC().Format(time.DateOnly)
	case *array.Timestamp:
		return time.UnixMicro(int64(c.Value(row))).UTC().Format("2006-01-02 15:04:05.000000")
	case *array.MonthDayNanoInterval:
		return c.Value(row)
	case *array.Struct:
		fields := map[string]any{}
		for i, field := range c.DataType().(*arrow.StructType).Fields() {
			fields[field.Name] = valueAt(c.Field(i), row)
		}
		return fields
	case *array.Map:
		entries := map[string]any{}
		for at, end := c.ValueOffsets(row); at < end; at++ {
			entries[keyAt(c.Keys(), int(at))] = valueAt(c.Items(), int(at))
		}
		return entries
	case array.ListLike:
		elements := []any{}
		for at, end := c.ValueOffsets(row); at < end; at++ {
			elements = append(elements, valueAt(c.ListValues(), int(at)))
		}
		return elements
	}
	return column.ValueStr(row)
}

// keyAt returns a map's key as Spark writes it in JSON.
func keyAt(keys arrow.Array, row int) string {
	switch c := keys.(type) {
	case *array.Float64:
		return sparkvalue.FloatingText(c.Value(row), 64)
	case *array.Decimal128:
		return c.Value(row).ToString(c.DataType().(*arrow.Decimal128Type).Scale)
	case *array.Date32:
		return fmt.Sprint(int32(c.Value(row)))
	}
	return fmt.Sprint(valueAt(keys, row))
}

func spellRows(rows [][]any, columns []types.Type) [][]string {
	spelled := make([][]string, len(rows))
	for i, row := range rows {
		for j, value := range row {
			spelled[i] = append(spelled[i], spell(value, columns[j]))
		}
	}
	return spelled
}

// spell gives a value of either engine one spelling.
func spell(value any, t types.Type) string {
	var parts []string
	switch v := value.(type) {
	case nil:
		return "NULL"
	case []any:
		for _, element := range v {
			parts = append(parts, spell(element, t.Element()))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for key, part := range v {
			partType := t.Element()
			if at := slices.IndexFunc(t.Fields(), func(f types.Field) bool { return f.Name == key }); t.Kind == types.StructKind {
				partType = t.Fields()[at].Type
			}
			parts = append(parts, strconv.Quote(key)+": "+spell(part, partType))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ", ") + "}"
	case arrow.MonthDayNanoInterval:
		if t == types.CalendarInterval {
			return sparkvalue.CalendarText(int64(v.Months), int64(v.Days), v.Nanoseconds/1000)
		}
		return sparkvalue.IntervalText(int64(v.Months)+int64(v.Days)*86400e6+v.Nanoseconds/1000, t.From.String(), t.To.String())
	case *big.Int:
		return new(big.Rat).SetFrac(v, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Scale)), nil)).FloatString(t.Scale)
	case json.Number:
		if exact, _ := new(big.Rat).SetString(v.String()); t.Kind == types.DecimalKind {
			return exact.FloatString(t.Scale)
		}
	}
	switch text := fmt.Sprint(value); {
	case t.IsFloating():
		f, _ := strconv.ParseFloat(text, 64) // Both engines write numbers.
		if f == 0 {
			return "0" // Of either sign.
		} else if t == types.Float {
			return fmt.Sprintf("%.6g", float32(f))
		}
		return fmt.Sprintf("%.12g", f)
	case t == types.String:
		return strconv.Quote(text)
	default:
		return strings.TrimPrefix(text, "+") // As before a year of five digits.
	}
}
