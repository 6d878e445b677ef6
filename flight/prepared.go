package flight

import (
	"context"
	"time"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/protobuf/proto"

	"hudiflight/internal/fault"
)

// statementLifetime is how long a prepared statement may go unused.
const statementLifetime = 24 * time.Hour

// newStatements returns the store of prepared statements. At the limit it evicts idle ones, so that statements left by
// crashed clients do not lock their user out.
func newStatements(options Options) *handles[*statement] {
	return &handles[*statement]{
		kind: "prepared statements", advice: "close some, or raise limits.prepared", limit: options.MaxPrepared, maxUsed: options.MaxPrepared,
		maxBytes: options.MaxHeldBytes, lifetime: statementLifetime, minIdle: 10 * time.Minute,
		byUser: map[string]*userHandles[*statement]{},
	}
}

func (s *service) prepareSQL(ctx context.Context, request *pb.ActionCreatePreparedStatementRequest) (proto.Message, error) {
	return s.prepare(ctx, &pb.CommandStatementQuery{Query: request.Query})
}

func (s *service) prepareSubstrait(ctx context.Context, request *pb.ActionCreatePreparedSubstraitPlanRequest) (proto.Message, error) {
	return s.prepare(ctx, &pb.CommandStatementSubstraitPlan{Plan: request.Plan})
}

// prepare checks a statement and keeps its text. It pins nothing: each execution sees the latest commits.
func (s *service) prepare(ctx context.Context, command proto.Message) (proto.Message, error) {
	asked, err := s.statementOf(ctx, command)
	if err != nil {
		return nil, err
	}
	result, parameters, err := s.session(ctx).Estimate(ctx, asked.Statement)
	if err != nil {
		return nil, err
	}
	id, err := s.statements.add(userOf(ctx).Name, asked, asked.bytes())
	return &pb.ActionCreatePreparedStatementResult{
		PreparedStatementHandle: []byte(id),
		DatasetSchema:           encodeResultSchema(forCaller(ctx, result)),
		ParameterSchema:         encodeParameterSchema(parameters),
		IsUpdate:                proto.Bool(result.NumFields() == 0),
	}, err
}

func (s *service) prepared(ctx context.Context, id string) (*statement, error) {
	found, ok := s.statements.renew(userOf(ctx).Name, id)
	if !ok {
		return nil, fault.NotFound("the prepared statement was closed, has expired, or is another user's or another server's; prepare it again")
	}
	return found, nil
}

// bind gives a prepared statement the parameters of its next executions.
func (s *service) bind(id string, first *pb.FlightData, stream pb.FlightService_DoPutServer) error {
	ctx := stream.Context()
	found, err := s.prepared(ctx, id)
	if err != nil {
		return err
	}
	bound, in := *found, &parameterStream{next: first, stream: stream}
	if bound.Parameters, err = in.rows(); err != nil {
		return err
	}
	bound.parameterBytes = in.bytes
	if err := s.statements.replace(userOf(ctx).Name, id, &bound, bound.bytes()); err != nil {
		return err
	}
	reply, err := proto.Marshal(&pb.DoPutPreparedStatementResult{PreparedStatementHandle: []byte(id)})
	if err != nil {
		return err
	}
	return stream.Send(&pb.PutResult{AppMetadata: reply})
}

// closePrepared succeeds even if the statement is already gone. Tickets issued for it remain valid.
func (s *service) closePrepared(ctx context.Context, request *pb.ActionClosePreparedStatementRequest) (proto.Message, error) {
	s.statements.remove(userOf(ctx).Name, string(request.PreparedStatementHandle))
	return nil, nil
}
