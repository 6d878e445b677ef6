package flight

import (
	"encoding/binary"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/protobuf/proto"
)

// assignedMark is the app metadata of the FlightInfo of a USE, SET, RESET or DROP TABLE that has taken effect. Its rows, if it has
// any, only repeat the statement.
const assignedMark = "assigned"

// update runs a USE, SET, RESET or DROP TABLE that a client sends as an update, as JDBC does with any statement that has no columns.
func (s *service) update(query proto.Message, stream pb.FlightService_DoPutServer) error {
	ctx := stream.Context()
	asked, err := s.statementOf(ctx, query)
	if err != nil {
		return err
	} else if !asked.IsAssignment() && !asked.IsDrop() {
		return errReadOnly
	}
	if _, prepared := query.(*pb.CommandPreparedStatementQuery); prepared {
		// Clients fail if the call ends before they have written their parameters, even if there are none.
		for err == nil {
			_, err = stream.Recv()
		}
	}
	planned, err := s.planCommand(ctx, query)
	if err == nil && planned.Chosen != nil {
		err = keepState(ctx, *planned.Chosen)
	}
	if err != nil {
		return err
	}
	return stream.Send(updateResult(0))
}

// updateResult returns a DoPutUpdateResult that spells out its record_count, field 1, even if that is 0.
// Protobuf would then encode it as no bytes at all, which Java takes for a missing reply.
func updateResult(rows int64) *pb.PutResult {
	return &pb.PutResult{AppMetadata: binary.AppendUvarint([]byte{1 << 3}, uint64(rows))}
}
