package postgres

import (
	"context"
	"errors"
	"fmt"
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
	// operands marks those of the unspecified that are operands of arithmetic, for which DuckDB finds no type.
	operands []bool
	// promised has the columns that the statement was described with, and lastShown those of its last portal that was.
	// A client may read any later result by either.
	promised, lastShown []encode.Column
	release             func()
}

func (s *statement) setParameters(declared []uint32) {
	if holder, ok := s.command.(interface{ Inner() command.Text }); ok {
		s.text = holder.Inner()
	}
	s.types = make([]uint32, max(len(declared), s.text.Parameters()))
	copy(s.types, declared)
	s.operands = make([]bool, len(s.types))
	for _, p := range s.text.Placeholders {
		s.operands[p.Index] = s.operands[p.Index] || p.Operand && parameter.Unspecified(s.types[p.Index])
	}
}

// overheadBytes is about what a statement takes beside its text.
func (s *statement) overheadBytes() int { return 256 + 5*len(s.types) + 48*len(s.text.Placeholders) }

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

// bind returns the statement with the values of a Bind message. It describes the statement only if one of them needs that.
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
		oid := s.types[i]
		if s.operands[i] {
			oid, isBinary[i] = parameter.AsOperand(oid, isBinary[i], data)
		}
		value, err := decoder.Decode(oid, isBinary[i], data)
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
