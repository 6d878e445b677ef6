package postgres

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/jackc/pgx/v5/pgproto3"

	"hudiflight/internal/fault"
	"hudiflight/internal/pgtype"
	"hudiflight/internal/server/session"
	"hudiflight/internal/sqltext"
	"hudiflight/planner"
	"hudiflight/postgres/internal/command"
	"hudiflight/postgres/internal/encode"
	"hudiflight/postgres/internal/parameter"
	"hudiflight/postgres/internal/sqlstate"
)

// A statement is a command that may run many times. It pins nothing: each run sees the latest commits.
type statement struct {
	command command.Command
	// text is the query that the command holds, if any. origin has the schema and the dialect that it was written in.
	text   command.Text
	origin session.Statement
	// types has each parameter's OID. Those that the client left unspecified are filled in by [statement.describe].
	types []uint32
	// promised has the columns that the client was first told of. It may read every later result by them.
	promised []encode.Column
	release  func()
}

func (s *statement) setParameters(declared []uint32) {
	if holder, ok := s.command.(interface{ Inner() command.Text }); ok {
		s.text = holder.Inner()
	}
	s.types = make([]uint32, max(len(declared), s.text.Parameters()))
	copy(s.types, declared)
}

// overheadBytes is about what a statement takes beside its text.
func (s *statement) overheadBytes() int { return 256 + 4*len(s.types) + 48*len(s.text.Placeholders) }

// spell returns the statement for a session, with each parameter cast to the type that is given for it, if any. It also returns which
// of the client's parameters each of the session's is. Spark's dialect has only ?, and other names for types.
func (s *statement) spell(text command.Text, casts []string) (_ session.Statement, order []int) {
	spelled := s.origin
	if spelled.Dialect == planner.Spark {
		spelled.SQL = text.Fill(func(p command.Placeholder) string {
			order = append(order, p.Index)
			return "?"
		})
		return spelled, order
	}
	spelled.SQL = text.Fill(func(p command.Placeholder) string {
		placeholder := "$" + strconv.Itoa(p.Index+1)
		if casts[p.Index] != "" {
			return sqltext.Cast(placeholder, casts[p.Index])
		}
		return placeholder
	})
	for i := range text.Parameters() {
		order = append(order, i)
	}
	return spelled, order
}

// describe returns the schema of the query's result, and gives a type to each parameter that has none.
// DuckDB cannot tell the type of the array in x = ANY($1), so it is asked for that of an element.
func (s *statement) describe(ctx context.Context, in session.Session) (*arrow.Schema, error) {
	text, casts, quantified := s.text.Unquantified(), make([]string, len(s.types)), make([]bool, len(s.types))
	for i, oid := range s.types {
		casts[i] = parameter.SQLType(oid)
	}
	for _, p := range text.Placeholders {
		if p.Quantified {
			casts[p.Index], quantified[p.Index] = "", true
		}
	}
	spelled, order := s.spell(text, casts)
	result, parameters, err := in.Describe(ctx, spelled)
	if errors.Is(err, fault.ErrInvalid) && spelled.SQL != text.SQL { // A declared type may be too wide, as BIGINT is for round(x, $1).
		spelled, _ = s.spell(text, make([]string, len(casts)))
		result, parameters, err = in.Describe(ctx, spelled)
	}
	if err != nil {
		return nil, err
	} else if parameters.NumFields() != len(order) {
		return nil, sqlstate.SyntaxError.Errorf("parameters are written $1, $2 and so on in PostgreSQL's protocol")
	}
	for at, i := range order {
		if described := parameters.Field(at).Type; parameter.Unspecified(s.types[i]) && quantified[i] {
			s.types[i] = pgtype.Of(arrow.ListOf(described)).OID
		} else if parameter.Unspecified(s.types[i]) {
			s.types[i] = pgtype.Of(described).OID
		}
	}
	return result, nil
}

// bind returns the statement with the values of a Bind message.
func (s *statement) bind(ctx context.Context, in session.Session, decoder parameter.Decoder, m *pgproto3.Bind) (session.Statement, error) {
	isBinary, err := formatsOf(m.ParameterFormatCodes, len(m.Parameters))
	if err != nil {
		return session.Statement{}, err
	}
	values, casts := make([]arrow.Array, len(s.types)), make([]string, len(s.types))
	for i, data := range m.Parameters {
		if parameter.Unspecified(s.types[i]) && data != nil && (isBinary[i] || parameter.NeedsType(data)) {
			if _, err := s.describe(ctx, in); err != nil {
				return session.Statement{}, err
			}
		}
		value, err := decoder.Decode(s.types[i], isBinary[i], data)
		if err != nil {
			return session.Statement{}, fmt.Errorf("parameter $%d: %w", i+1, err)
		}
		values[i], casts[i] = value.Column, value.Cast
	}
	bound, order := s.spell(s.text, casts)
	if len(order) > 0 {
		fields, columns := make([]arrow.Field, len(order)), make([]arrow.Array, len(order))
		for at, i := range order {
			fields[at], columns[at] = arrow.Field{Type: values[i].DataType(), Nullable: true}, values[i]
		}
		bound.Parameters = []arrow.RecordBatch{array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, 1)}
	}
	return bound, nil
}

// promise notes that the client is told of some columns. Those of a FETCH depend on the cursor that has the name at the time.
func (s *statement) promise(columns []encode.Column) {
	if _, isQuery := s.command.(command.Query); isQuery && s.promised == nil {
		s.promised = columns
	}
}

var errResultChanged = sqlstate.FeatureNotSupported.Errorf("cached plan must not change result type")

// plainName matches the name of a table's column, and not one that DuckDB makes from an expression, which has its parameters' values.
var plainName = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

// columns returns those that a result is sent as. They are the promised ones, if there are any and it fits them.
// The type of an expression follows the values of its parameters, so there a narrower one fits too.
func (s *statement) columns(result *arrow.Schema) ([]encode.Column, error) {
	columns := columnsIn(result)
	if s.promised == nil {
		return columns, nil
	} else if len(columns) != len(s.promised) {
		return nil, fmt.Errorf("%w: the statement had %d columns, and now has %d; prepare it again", errResultChanged, len(s.promised), len(columns))
	}
	for i, was := range s.promised {
		now := columns[i]
		fits := now.Name == was.Name && now.Type == was.Type
		if len(s.text.Placeholders) > 0 {
			renamed := now.Name != was.Name && isColumnName(now.Name) && isColumnName(was.Name)
			fits = !renamed && (encode.Fits(now.Type, was.Type) || result.Field(i).Type.ID() == arrow.NULL)
		}
		if !fits {
			return nil, fmt.Errorf("%w: column %d was %s %s, and is now %s %s; prepare the statement again, and cast its parameters",
				errResultChanged, i+1, was.Name, was.Type, now.Name, now.Type)
		}
	}
	return slices.Clone(s.promised), nil
}

func isColumnName(name string) bool { return plainName.MatchString(name) && name != "NULL" }

// columnsIn returns nil for a statement that gives no rows.
func columnsIn(result *arrow.Schema) (columns []encode.Column) {
	for i := range result.NumFields() {
		field := result.Field(i)
		columns = append(columns, encode.Column{Name: field.Name, Type: pgtype.Of(field.Type)})
	}
	return columns
}
