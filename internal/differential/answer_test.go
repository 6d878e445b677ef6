package differential

import (
	"context"
	"database/sql"
	"encoding/base64"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/duckdb/duckdb-go/v2"
)

// askDuckDB returns each row as [spell] writes it.
func askDuckDB(ctx context.Context, plain *sql.DB, q query) (answer []string, err error) {
	rows, err := plain.QueryContext(ctx, q.withLiterals())
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	values, targets := make([]any, len(names)), make([]any, len(names))
	for i := range values {
		targets[i] = &values[i]
	}
	for err == nil && rows.Next() {
		err = rows.Scan(targets...)
		answer = append(answer, string(spell(nil, values)))
	}
	if err != nil {
		return nil, err
	}
	return answer, rows.Err()
}

// askFlightd returns each row as [spell] writes it.
func askFlightd(ctx context.Context, client *flightsql.Client, q query) (answer []string, err error) {
	info, err := execute(ctx, client, q)
	if err != nil {
		return nil, err
	}
	rows, err := client.DoGet(ctx, info.Endpoint[0].Ticket)
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	for values := make([]any, rows.Schema().NumFields()); rows.Next(); {
		for row := range int(rows.RecordBatch().NumRows()) {
			for i, column := range rows.RecordBatch().Columns() {
				values[i] = valueAt(column, row)
			}
			answer = append(answer, string(spell(nil, values)))
		}
	}
	return answer, rows.Err()
}

var arrowTypes = map[string]arrow.DataType{
	"INTEGER": arrow.PrimitiveTypes.Int32, "BIGINT": arrow.PrimitiveTypes.Int64, "FLOAT": arrow.PrimitiveTypes.Float32, "DOUBLE": arrow.PrimitiveTypes.Float64,
	"DECIMAL(9,3)": &arrow.Decimal128Type{Precision: 9, Scale: 3}, "VARCHAR": arrow.BinaryTypes.String, "BLOB": arrow.BinaryTypes.Binary,
	"DATE": arrow.FixedWidthTypes.Date32, "TIMESTAMP": &arrow.TimestampType{Unit: arrow.Microsecond}, "BOOLEAN": arrow.FixedWidthTypes.Boolean,
}

func execute(ctx context.Context, client *flightsql.Client, q query) (*flight.FlightInfo, error) {
	if len(q.parameters) == 0 {
		return client.Execute(ctx, q.sql)
	}
	var fields []arrow.Field
	for i, p := range q.parameters {
		fields = append(fields, arrow.Field{Name: strconv.Itoa(i + 1), Type: arrowTypes[p.sqlType]})
	}
	row := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	for i, p := range q.parameters {
		if p.sqlType == "BLOB" {
			p.value = base64.StdEncoding.EncodeToString([]byte(p.value))
		}
		if err := row.Field(i).AppendValueFromString(p.value); err != nil {
			return nil, err
		}
	}
	prepared, err := client.Prepare(ctx, q.sql)
	if err != nil {
		return nil, err
	}
	defer prepared.Close(ctx)
	prepared.SetParameters(row.NewRecordBatch())
	return prepared.Execute(ctx)
}

// valueAt returns a value as DuckDB's driver would.
func valueAt(column arrow.Array, row int) any {
	if column.DataType().ID() == arrow.NULL || column.IsNull(row) {
		return nil
	}
	switch c := column.(type) {
	case *array.Float32:
		return c.Value(row)
	case *array.Float64:
		return c.Value(row)
	case *array.Decimal128:
		return duckdb.Decimal{Value: c.Value(row).BigInt(), Scale: uint8(c.DataType().(arrow.DecimalType).GetScale())}
	case *array.Date32:
		return c.Value(row).ToTime()
	case *array.Timestamp:
		return c.Value(row).ToTime(c.DataType().(*arrow.TimestampType).Unit)
	case *array.Struct:
		fields := map[string]any{}
		for i, field := range c.DataType().(*arrow.StructType).Fields() {
			fields[field.Name] = valueAt(c.Field(i), row)
		}
		return fields
	case *array.Map:
		var entries duckdb.OrderedMap
		for at, end := c.ValueOffsets(row); at < end; at++ {
			entries.Set(valueAt(c.Keys(), int(at)), valueAt(c.Items(), int(at)))
		}
		return entries
	case *array.List:
		elements := []any{}
		for at, end := c.ValueOffsets(row); at < end; at++ {
			elements = append(elements, valueAt(c.ListValues(), int(at)))
		}
		return elements
	}
	return column.GetOneForMarshal(row)
}

// spell appends a text that equal values share. Zero has no sign, since SQL lets either stand for a group of both.
func spell(to []byte, value any) []byte {
	switch v := value.(type) {
	case []any:
		to = append(to, '[')
		for _, element := range v {
			to = append(spell(to, element), ' ')
		}
		return append(to, ']')
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			to = spell(to, []any{name, v[name]})
		}
		return to
	case duckdb.OrderedMap:
		return spell(spell(to, v.Keys()), v.Values())
	case float32:
		return spell(to, float64(v))
	case float64:
		return strconv.AppendFloat(to, v+0, 'g', -1, 64)
	case *big.Int:
		return spell(to, duckdb.Decimal{Value: v})
	case duckdb.Decimal:
		return fmt.Appendf(to, "%ve-%d", v.Value, v.Scale)
	case time.Time:
		return v.UTC().AppendFormat(to, time.RFC3339Nano)
	case string, []byte:
		return fmt.Appendf(to, "%q", v)
	}
	return fmt.Append(to, value)
}
