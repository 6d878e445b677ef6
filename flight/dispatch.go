package flight

import (
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"hudiflight/flight/internal/airport"
	"hudiflight/internal/fault"
)

// GetFlightInfo plans what a descriptor asks for, and returns its schema and tickets.
func (s *service) GetFlightInfo(ctx context.Context, descriptor *pb.FlightDescriptor) (*pb.FlightInfo, error) {
	command, err := commandOf(descriptor)
	if err != nil {
		return nil, err
	}
	info := &pb.FlightInfo{FlightDescriptor: descriptor, TotalRecords: -1, TotalBytes: -1}
	if query, ok := s.metadataQueryOf(command); ok {
		// Metadata is not pinned to a commit, so the command itself can serve as the ticket.
		info.Schema, info.Endpoint = encodeSchema(query.schema), []*pb.FlightEndpoint{{Ticket: &pb.Ticket{Ticket: descriptor.Cmd}}}
		if asked, ok := command.(*pb.CommandGetSqlInfo); ok {
			err = greet(ctx, asked)
		}
		return info, err
	}
	planned, err := s.planCommand(ctx, command)
	if err != nil {
		return nil, err
	}
	info.Schema = planned.encodedSchema
	info.Endpoint, err = s.endpoints(ctx, planned)
	info.Ordered = len(info.Endpoint) == 1
	if err == nil && planned.Chosen != nil {
		info.AppMetadata, err = []byte(assignedMark), keepState(ctx, *planned.Chosen)
	}
	return info, err
}

// PollFlightInfo completes at once: a query does its work as it is read.
func (s *service) PollFlightInfo(ctx context.Context, descriptor *pb.FlightDescriptor) (*pb.PollInfo, error) {
	info, err := s.GetFlightInfo(ctx, descriptor)
	return &pb.PollInfo{Info: info, Progress: proto.Float64(1)}, err
}

// GetSchema returns the schema that GetFlightInfo would.
func (s *service) GetSchema(ctx context.Context, descriptor *pb.FlightDescriptor) (*pb.SchemaResult, error) {
	command, err := commandOf(descriptor)
	if err != nil {
		return nil, err
	}
	if query, ok := s.metadataQueryOf(command); ok {
		return &pb.SchemaResult{Schema: encodeSchema(query.schema)}, nil
	}
	asked, err := s.statementOf(ctx, command)
	if err != nil {
		return nil, err
	}
	if len(asked.Parameters) > 0 {
		// The result's types may follow those of the values.
		planned, err := s.plan(ctx, asked)
		if err != nil {
			return nil, err
		}
		return &pb.SchemaResult{Schema: planned.encodedSchema}, nil
	}
	schema, _, err := s.session(ctx).Describe(ctx, asked.Statement)
	if err != nil {
		return nil, err
	}
	return &pb.SchemaResult{Schema: encodeResultSchema(forCaller(ctx, schema))}, nil
}

// DoGet streams a ticket's rows.
func (s *service) DoGet(ticket *pb.Ticket, stream pb.FlightService_DoGetServer) error {
	ctx := stream.Context()
	out, err := newSender(stream)
	if err != nil {
		return err
	}
	if inner, layout, ok := airport.ParseTicket(ticket.Ticket); ok {
		return s.airportGet(ctx, inner, layout, out)
	}
	command, err := unpack(ticket.Ticket)
	if err != nil {
		return errForeignTicket
	}
	switch command := command.(type) {
	case *pb.TicketStatementQuery:
		return s.streamTicket(ctx, command.StatementHandle, out)
	case *pb.FlightDescriptor: // from ListFlights
		planned, err := s.planCommand(ctx, command)
		if err != nil {
			return err
		}
		return s.run(ctx, planned, out)
	}
	if query, ok := s.metadataQueryOf(command); ok {
		return query.send(ctx, out)
	}
	return errForeignTicket
}

// DoPut binds a prepared statement's parameters, changes the session, or uploads a temporary table.
// Every other use of DoPut is a write, and is refused.
func (s *service) DoPut(stream pb.FlightService_DoPutServer) error {
	first, err := stream.Recv()
	if errors.Is(err, io.EOF) { // ADBC sends nothing at all for a table without batches.
		return fault.Invalid("the upload has no descriptor and no batch; to make an empty table, send one empty batch, such as pyarrow.RecordBatch.from_pylist([], schema)")
	} else if err != nil {
		return fault.Invalid("the upload has no descriptor: %w", err)
	}
	command, _ := commandOf(first.FlightDescriptor)
	switch command := command.(type) {
	case *pb.CommandPreparedStatementQuery:
		return s.bind(string(command.PreparedStatementHandle), first, stream)
	case *pb.CommandStatementIngest:
		return s.ingest(command, first, stream)
	case *pb.CommandStatementUpdate:
		return s.update(&pb.CommandStatementQuery{Query: command.Query}, stream)
	case *pb.CommandPreparedStatementUpdate:
		return s.update(&pb.CommandPreparedStatementQuery{PreparedStatementHandle: command.PreparedStatementHandle}, stream)
	}
	return errReadOnly
}

// commandOf returns what a descriptor asks for. For a path that is the descriptor itself. Otherwise it is a Flight SQL
// command, and plain SQL text is wrapped in one.
func commandOf(descriptor *pb.FlightDescriptor) (proto.Message, error) {
	if descriptor.GetType() == pb.FlightDescriptor_PATH {
		return descriptor, nil
	}
	command, err := unpack(descriptor.GetCmd())
	if err != nil || command != nil {
		return command, err
	}
	if text := descriptor.GetCmd(); len(text) > 0 && utf8.Valid(text) {
		return &pb.CommandStatementQuery{Query: string(text)}, nil
	}
	return nil, fault.Invalid("a descriptor must be a table's path, SQL in UTF-8 or a Flight SQL command")
}

// unpack returns the message inside a protobuf Any, or nil if the data is not an Any.
func unpack(data []byte) (proto.Message, error) {
	var packed anypb.Any
	if proto.Unmarshal(data, &packed) != nil || !strings.HasPrefix(packed.TypeUrl, "type.googleapis.com/") {
		return nil, nil
	}
	message, err := packed.UnmarshalNew()
	if err != nil {
		return nil, fault.Invalid("cannot read the command %s: %w", packed.MessageName(), err)
	}
	return message, nil
}

// pack encodes a message inside a protobuf Any, as Flight SQL does with its commands and tickets.
func pack(message proto.Message) ([]byte, error) {
	packed, err := anypb.New(message)
	if err != nil {
		return nil, err
	}
	return proto.Marshal(packed)
}
