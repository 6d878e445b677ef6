package flight

import (
	"context"
	"maps"
	"runtime"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"hudiflight/catalog"
	"hudiflight/flight/internal/airport"
	"hudiflight/internal/fault"
)

// maxAirportEndpoints bounds the streams of one scan. DuckDB reads each in a thread of its own.
const maxAirportEndpoints = 8

func init() {
	maps.Copy(actions, map[string]action{
		"list_schemas":       {"For DuckDB's Airport: lists the tables.", airportAction((*service).airportSchemas)},
		"catalog_version":    {"For DuckDB's Airport: gives a fixed version.", airportConstant(airport.Version)},
		"create_transaction": {"For DuckDB's Airport: has no effect.", airportConstant(airport.Transaction)},
		"flight_info":        {"For DuckDB's Airport: gives a table's schema.", airportAction((*service).airportInfo)},
		"endpoints":          {"For DuckDB's Airport: plans a scan.", airportAction((*service).airportEndpoints)},
	})
}

func airportAction(handle func(*service, context.Context, airport.Request) ([]byte, error)) actionHandler {
	return func(s *service, ctx context.Context, body []byte) ([]byte, error) {
		request, err := airport.ParseRequest(body)
		if err != nil {
			return nil, err
		}
		return handle(s, ctx, request)
	}
}

func airportConstant(answer func() ([]byte, error)) actionHandler {
	return func(*service, context.Context, []byte) ([]byte, error) { return answer() }
}

// airportSchemas lists the caller's tables. It leaves out broken ones, since DuckDB does not allow a table without
// columns.
func (s *service) airportSchemas(ctx context.Context, request airport.Request) ([]byte, error) {
	tables, err := s.visibleTables(ctx, anyName)
	if err != nil {
		return nil, err
	}
	columns, err := s.planner.ColumnsFor(ctx, tables, s.session(ctx).Rights())
	if err != nil {
		return nil, err
	}
	schemas := map[catalog.Name]*arrow.Schema{}
	for i, schema := range columns {
		if schema != nil && schema.NumFields() > 0 {
			schemas[tables[i].Name] = schema
		}
	}
	return airport.Schemas(request.Catalog, schemas)
}

// airportTable returns the SQL name of a descriptor's table, and the schema that the client expects it to have. The
// name is empty if the descriptor is a query.
func (s *service) airportTable(ctx context.Context, descriptor *pb.FlightDescriptor) (name string, known *arrow.Schema, err error) {
	path := descriptor.Path
	attached, isAttached := airport.ParseAttached(descriptor)
	if isAttached {
		path = []string{attached.Schema, attached.Table}
	} else if descriptor.Type != pb.FlightDescriptor_PATH {
		return "", nil, nil
	}
	all, err := s.selectPath(ctx, path)
	if err != nil {
		return "", nil, err
	}
	known, _, err = s.session(ctx).Describe(ctx, s.compose(ctx, all).Statement)
	if err == nil && isAttached {
		known, err = attached.Known(known)
	}
	return strings.TrimPrefix(all, "SELECT * FROM "), known, err
}

// airportInfo answers flight_info, which DuckDB calls before it time-travels in an attached table. It returns the
// current schema rather than the past one, because DuckDB has already bound the query to the current one.
func (s *service) airportInfo(ctx context.Context, request airport.Request) ([]byte, error) {
	descriptor, err := request.Descriptor()
	if err != nil {
		return nil, err
	}
	name, known, err := s.airportTable(ctx, descriptor)
	if err != nil {
		return nil, err
	} else if name == "" {
		return nil, fault.Invalid("flight_info describes tables; call GetFlightInfo for a query")
	}
	return proto.Marshal(&pb.FlightInfo{FlightDescriptor: descriptor, Schema: encodeSchema(known), TotalRecords: -1, TotalBytes: -1})
}

func (s *service) airportEndpoints(ctx context.Context, request airport.Request) ([]byte, error) {
	descriptor, err := request.Descriptor()
	if err != nil {
		return nil, err
	}
	planned, layout, err := s.airportPlan(ctx, descriptor, request.Parameters)
	if err != nil {
		return nil, err
	}
	if !planned.CanSplit() {
		return nil, fault.Unsupported("Airport reads neither a live feed nor a batch of parameters; use a Flight SQL client")
	}
	if header(ctx, endpointsHeader) == "" {
		headers, _ := metadata.FromIncomingContext(ctx)
		headers.Set(endpointsHeader, strconv.Itoa(min(runtime.GOMAXPROCS(0), maxAirportEndpoints)))
		ctx = metadata.NewIncomingContext(ctx, headers)
	}
	endpoints, err := s.endpoints(ctx, planned)
	if err != nil {
		return nil, err
	}
	return airport.Endpoints(endpoints, layout)
}

// airportPlan plans the scan of a table with the client's columns and filters pushed down. If the descriptor is a query
// instead, it runs as written and the layout is nil.
func (s *service) airportPlan(ctx context.Context, descriptor *pb.FlightDescriptor, parameters airport.Parameters) (*result, airport.Layout, error) {
	name, known, err := s.airportTable(ctx, descriptor)
	if err != nil {
		return nil, nil, err
	}
	if name == "" {
		if parameters.AtUnit != "" || parameters.AtValue != "" {
			return nil, nil, fault.Invalid("at_unit and at_value apply to a table's path; in a query, write AT (...) after the table")
		}
		command, err := commandOf(descriptor)
		if err != nil {
			return nil, nil, err
		}
		planned, err := s.planCommand(ctx, command)
		return planned, nil, err
	}
	scan, err := airport.NewScan(name, known, parameters)
	if err != nil {
		return nil, nil, err
	}
	planned, err := s.plan(ctx, s.compose(ctx, scan.SQL))
	if err != nil {
		return nil, nil, err
	}
	return planned, scan.Layout, scan.Check(planned.Schema)
}

// airportGet streams the rows of a signed ticket. With a layout, each column goes to its position in the table's
// schema.
func (s *service) airportGet(ctx context.Context, ticket []byte, layout airport.Layout, out *sender) error {
	command, _ := unpack(ticket)
	signed, _ := command.(*pb.TicketStatementQuery)
	if layout == nil {
		return s.streamTicket(ctx, signed.GetStatementHandle(), out)
	}
	part, err := s.resumeSigned(ctx, signed.GetStatementHandle())
	if err != nil {
		return err
	}
	schema, err := layout.Schema(part.Schema)
	if err != nil {
		return err
	}
	if err := out.sendSchema(encodeSchema(schema)); err != nil {
		return err
	}
	for batch, err := range s.session(ctx).Run(ctx, part) {
		if err != nil {
			return err
		}
		rows := layout.Expand(schema, batch.Rows)
		err = out.send(rows, nil)
		if rows.Release(); err != nil {
			return err
		}
	}
	return nil
}
