package postgres

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/jackc/pgx/v5/pgproto3"

	"hudiflight/internal/pgtype"
	"hudiflight/postgres/internal/encode"
	"hudiflight/postgres/internal/sqlstate"
)

// columnsIn returns nil for the result of a statement that gives no rows.
func columnsIn(result *arrow.Schema) (columns []encode.Column) {
	for i := range result.NumFields() {
		field := result.Field(i)
		columns = append(columns, encode.Column{Name: field.Name, Type: pgtype.Of(field.Type)})
	}
	return columns
}

var errResultChanged = sqlstate.FeatureNotSupported.Errorf("cached plan must not change result type")

// conform returns columns with the types that the client expects, or fails if it would misread them. It may expect nothing.
// The type of an expression follows the values of its parameters, so if there are any, a narrower one fits too.
func (s *statement) conform(columns, expected []encode.Column) ([]encode.Column, error) {
	if expected == nil {
		return columns, nil
	} else if len(columns) != len(expected) {
		return nil, fmt.Errorf("%w: the statement had %d columns, and now has %d; prepare it again", errResultChanged, len(expected), len(columns))
	}
	columns = slices.Clone(columns)
	for i, was := range expected {
		now := &columns[i]
		fits := now.Name == was.Name && now.Type == was.Type
		if len(s.text.Placeholders) > 0 {
			fits = encode.Fits(now.Type, was.Type) && (now.Name == was.Name || !isColumnName(now.Name) || !isColumnName(was.Name))
		}
		if !fits {
			return nil, fmt.Errorf("%w: column %d was %s %s, and is now %s %s; prepare the statement again, and cast its parameters",
				errResultChanged, i+1, was.Name, was.Type, now.Name, now.Type)
		} else if now.Type.OID != was.Type.OID {
			now.Type = was.Type
		}
	}
	return columns, nil
}

var plainName = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

// isColumnName tells a table's column from an expression, which DuckDB names by its text and the values of its parameters.
func isColumnName(name string) bool { return plainName.MatchString(name) && name != "NULL" }

func (c *connection) describeColumns(columns []encode.Column) {
	if columns == nil {
		c.out.send(&pgproto3.NoData{})
		return
	}
	fields := make([]pgproto3.FieldDescription, len(columns))
	for i, column := range columns {
		fields[i] = pgproto3.FieldDescription{
			Name: []byte(asString(column.Name)), DataTypeOID: column.Type.OID, DataTypeSize: column.Type.Size, TypeModifier: column.Type.Modifier,
		}
		if column.Binary {
			fields[i].Format = pgproto3.BinaryFormat
		}
	}
	c.out.send(&pgproto3.RowDescription{Fields: fields})
}

// formatsOf reports of each of some values whether it is binary. A client gives no code for text, one for all, or one for each.
func formatsOf(codes []int16, count int) ([]bool, error) {
	if len(codes) > 1 && len(codes) != count {
		return nil, sqlstate.ProtocolViolation.Errorf("Bind has %d formats for %d values", len(codes), count)
	}
	isBinary := make([]bool, count)
	for i := 0; i < count && len(codes) > 0; i++ {
		code := codes[i%len(codes)]
		if isBinary[i] = code == pgproto3.BinaryFormat; !isBinary[i] && code != pgproto3.TextFormat {
			return nil, sqlstate.ProtocolViolation.Errorf("there is no format %d", code)
		}
	}
	return isBinary, nil
}
