// Package airport reads and writes the messages of DuckDB's Airport extension, and turns the scans that it asks for
// into SQL.
//
// The extension calls Flight actions with msgpack bodies. ATTACH calls list_schemas, and each transaction calls
// create_transaction and catalog_version. A scan gets its schema from the catalog, GetFlightInfo or flight_info. It
// then sends its columns, filters and time-travel point to the action endpoints, which returns tickets.
//
// The client reads a stream's columns by position, using the schema that it got first, and does not check it. So
// [Attached] and [Scan] refuse a table whose columns have changed since.
package airport

import (
	"bytes"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
	"google.golang.org/protobuf/proto"

	"hudiflight/internal/fault"
)

// A Request is the body of any Airport action. Each action sets only some of the fields.
type Request struct {
	Catalog string `msgpack:"catalog_name"`
	// RawDescriptor is a serialised FlightDescriptor.
	RawDescriptor string     `msgpack:"descriptor"`
	Parameters    Parameters `msgpack:"parameters"`
}

// Parameters are the filters, columns and time-travel point that a client pushes down to a scan.
type Parameters struct {
	// Filters is JSON of DuckDB's expressions. The client applies them again.
	Filters string `msgpack:"json_filters"`
	// Columns are positions in the table's schema, or virtual columns such as rowid.
	Columns []uint64 `msgpack:"column_ids"`
	AtUnit  string   `msgpack:"at_unit"`
	AtValue string   `msgpack:"at_value"`
}

// ParseRequest reads an action's body.
func ParseRequest(body []byte) (request Request, err error) {
	if err := decode(body, &request); err != nil {
		return Request{}, fault.Invalid("the body of the Airport action is not the msgpack that it takes: %w", err)
	}
	return request, nil
}

// Descriptor decodes the descriptor of the table or query that the request is about.
func (r Request) Descriptor() (*pb.FlightDescriptor, error) {
	var descriptor pb.FlightDescriptor
	if err := proto.Unmarshal([]byte(r.RawDescriptor), &descriptor); err != nil {
		return nil, fault.Invalid("the Airport action holds no Flight descriptor: %w", err)
	}
	return &descriptor, nil
}

func decode(data []byte, into any) error {
	if err := checkShape(msgpack.NewDecoder(bytes.NewReader(data)), 8); err != nil {
		return err
	}
	return msgpack.Unmarshal(data, into)
}

// checkShape walks a value without allocating, to verify its lengths and depth. The msgpack library trusts an array's
// stated length, and recurses without a limit.
func checkShape(decoder *msgpack.Decoder, depth int) error {
	code, err := decoder.PeekCode()
	var children int
	switch {
	case err != nil:
	case depth == 0:
		err = fault.Limit("it is nested too deep")
	case msgpcode.IsFixedArray(code), code == msgpcode.Array16, code == msgpcode.Array32:
		children, err = decoder.DecodeArrayLen()
	case msgpcode.IsFixedMap(code), code == msgpcode.Map16, code == msgpcode.Map32:
		children, err = decoder.DecodeMapLen()
		children *= 2
	default:
		err = decoder.Skip()
	}
	for ; children > 0 && err == nil; children-- {
		err = checkShape(decoder, depth-1)
	}
	return err
}

// Transaction is the answer to create_transaction. It has no identifier, as
// every scan reads the latest commits.
func Transaction() ([]byte, error) { return msgpack.Marshal(map[string]any{"identifier": nil}) }

// Endpoints is the answer to the action of that name.
func Endpoints(endpoints []*pb.FlightEndpoint, layout Layout) ([]byte, error) {
	encoded := make([][]byte, len(endpoints))
	for i, endpoint := range endpoints {
		wrapped, err := msgpack.Marshal(ticket{Inner: endpoint.GetTicket().GetTicket(), Layout: layout})
		if err != nil {
			return nil, err
		}
		if encoded[i], err = proto.Marshal(&pb.FlightEndpoint{
			Ticket:         &pb.Ticket{Ticket: append([]byte(ticketPrefix), wrapped...)},
			ExpirationTime: endpoint.GetExpirationTime(),
			// The client requires a location, and reuses its connection only for exactly this text.
			Location: []*pb.Location{{Uri: "arrow-flight-reuse-connection://?"}},
		}); err != nil {
			return nil, err
		}
	}
	return msgpack.Marshal(encoded)
}
