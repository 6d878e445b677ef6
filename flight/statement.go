package flight

import (
	"context"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/protobuf/proto"

	"hudiflight/flight/internal/substrait"
	"hudiflight/internal/fault"
	"hudiflight/internal/server/session"
)

// A statement is a query with its bound parameters, which the server may keep as a prepared statement. It is immutable.
type statement struct {
	session.Statement
	parameterBytes int
}

// compose returns a statement that flightd wrote, and that no dialect or time zone applies to.
func (s *service) compose(ctx context.Context, sql string) *statement {
	return &statement{Statement: s.session(ctx).Compose(sql)}
}

func (q *statement) bytes() int { return len(q.SQL) + len(q.Schema) + q.parameterBytes }

// A result is a planned query, which the server may keep until its ticket is read.
type result struct {
	session.Result
	// pins stand in for the plan of a result that has been shelved.
	pins []byte
	// encodedSchema is both advertised and streamed, so that the two cannot differ.
	encodedSchema []byte
	// bytes estimates the memory that the statement's text, parameters and schema take.
	bytes int
	// cancelled ends when a client cancels the result, which stops all of its streams.
	cancelled context.Context
	cancel    context.CancelFunc
}

func newResult(ctx context.Context, planned session.Result) *result {
	r := &result{Result: planned, encodedSchema: encodeResultSchema(forCaller(ctx, planned.Schema))}
	r.cancelled, r.cancel = context.WithCancel(context.Background())
	return r
}

// statementOf returns the query that a command stands for.
func (s *service) statementOf(ctx context.Context, command proto.Message) (*statement, error) {
	var sql string
	var err error
	switch command := command.(type) {
	case *pb.CommandPreparedStatementQuery:
		return s.prepared(ctx, string(command.PreparedStatementHandle))
	case *pb.CommandStatementQuery:
		written, err := s.session(ctx).Statement(command.Query)
		return &statement{Statement: written}, err
	case *pb.CommandStatementSubstraitPlan:
		sql, err = substrait.ToSQL(command.Plan.GetPlan())
	case *pb.FlightDescriptor:
		sql, err = s.selectPath(ctx, command.Path)
	case *pb.CommandStatementUpdate, *pb.CommandPreparedStatementUpdate, *pb.CommandStatementIngest:
		err = errReadOnly
	default:
		err = fault.Invalid("%s is not a query", proto.MessageName(command))
	}
	if err != nil {
		return nil, err
	}
	return s.compose(ctx, sql), nil
}

func (s *service) planCommand(ctx context.Context, command proto.Message) (*result, error) {
	asked, err := s.statementOf(ctx, command)
	if err != nil {
		return nil, err
	}
	if prepared, ok := command.(*pb.CommandPreparedStatementQuery); ok && asked.Parameters == nil {
		// JDBC prepares every plain statement but closes only the last, so let these be evicted first.
		defer s.statements.markUsed(userOf(ctx).Name, string(prepared.PreparedStatementHandle), 0)
	}
	return s.plan(ctx, asked)
}

func (s *service) plan(ctx context.Context, q *statement) (*result, error) {
	planned, err := s.session(ctx).Plan(ctx, q.Statement)
	if err != nil {
		return nil, err
	}
	r := newResult(ctx, planned)
	r.bytes = max(len(q.Parameters), 1)*len(q.SQL) + q.parameterBytes + len(r.encodedSchema)
	return r, nil
}

// run streams a result. Its schema goes first, even if the query has to wait its turn.
func (s *service) run(ctx context.Context, r *result, out *sender) error {
	if err := out.sendSchema(r.encodedSchema); err != nil {
		return err
	}
	ctx, stop := interruptible(ctx, r.cancelled, errCancelled)
	defer stop()
	if r.Follows() {
		ctx, stop = s.untilDraining(ctx)
		defer stop()
	}
	for batch, err := range s.session(ctx).Run(ctx, r.Result) {
		if err != nil {
			return err
		}
		if batch.Rows.NumRows() == 0 && batch.Mark == nil {
			continue
		}
		if err := out.send(batch.Rows, batch.Mark); err != nil {
			return err
		}
	}
	return nil
}
