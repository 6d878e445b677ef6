package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
	"github.com/vmihailenco/msgpack/v5"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/stats"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/anypb"
)

// A caller is one user's clients. It keeps every byte that they are told, as it came: padding and tickets too.
type caller struct {
	t                        *testing.T
	ctx                      context.Context
	token, console, postgres string
	connection               *grpc.ClientConn
	flight                   pb.FlightServiceClient
	sent, told               *bytes.Buffer
}

func newCaller(t *testing.T, user, flight, console, postgres string) *caller {
	c := &caller{t: t, ctx: t.Context(), token: "token-of-" + user, console: console, sent: &bytes.Buffer{}, told: &bytes.Buffer{}}
	c.postgres = strings.Replace(postgres, "://", "://"+user+":"+c.token+"@", 1) + "?sslmode=disable"
	connection, err := grpc.NewClient(strings.TrimPrefix(flight, "grpc://"), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStatsHandler(c))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, connection.Close()) })
	c.connection, c.flight = connection, pb.NewFlightServiceClient(connection)
	return c.with("authorization", "Bearer "+c.token)
}

func (c caller) with(header, value string) *caller {
	c.ctx = metadata.AppendToOutgoingContext(c.ctx, header, value)
	return &c
}

// take returns all that a route tells.
func (c *caller) take(r route) (string, error) {
	c.told.Reset()
	err := r.take(c)
	return fmt.Sprint(decompressed(c.told.Bytes()), err), err
}

// decompressed returns data with the contents of each Zstandard frame in it, as Airport's catalog has.
func decompressed(data []byte) string {
	all := string(data)
	for at := range data {
		if bytes.HasPrefix(data[at:], []byte("\x28\xb5\x2f\xfd")) {
			plain, _ := zstd.DecodeTo(nil, data[at:]) // It fails on what follows the frame.
			all += decompressed(plain)
		}
	}
	return all
}

func (c *caller) TagRPC(ctx context.Context, call *stats.RPCTagInfo) context.Context {
	fmt.Fprintln(c.sent, call.FullMethodName)
	return ctx
}

func (c *caller) HandleRPC(_ context.Context, event stats.RPCStats) {
	if in, ok := event.(*stats.InPayload); ok {
		c.told.Write(c.encode(in.Payload.(proto.Message)))
	}
}

func (*caller) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context { return ctx }
func (*caller) HandleConn(context.Context, stats.ConnStats)                       {}

func (c *caller) encode(message proto.Message) []byte {
	encoded, err := proto.Marshal(message)
	require.NoError(c.t, err)
	return encoded
}

func (c *caller) pack(message proto.Message) []byte {
	fmt.Fprintln(c.sent, proto.MessageName(message), message)
	packed, err := anypb.New(message)
	require.NoError(c.t, err)
	return c.encode(packed)
}

func (c *caller) command(message proto.Message) *pb.FlightDescriptor {
	return &pb.FlightDescriptor{Type: pb.FlightDescriptor_CMD, Cmd: c.pack(message)}
}

func receive[T any](stream interface{ Recv() (T, error) }, err error) (all []T, _ error) {
	for err == nil {
		var next T
		if next, err = stream.Recv(); err == nil {
			all = append(all, next)
		}
	}
	if errors.Is(err, io.EOF) {
		return all, nil
	}
	return all, err
}

func (c *caller) query(sql string) error {
	return c.read(c.command(&pb.CommandStatementQuery{Query: sql}))
}

func (c *caller) read(descriptor *pb.FlightDescriptor) error {
	info, err := c.flight.GetFlightInfo(c.ctx, descriptor)
	return errors.Join(err, c.fetch(info.GetEndpoint()...))
}

func (c *caller) poll(descriptor *pb.FlightDescriptor) error {
	polled, err := c.flight.PollFlightInfo(c.ctx, descriptor)
	return errors.Join(err, c.fetch(polled.GetInfo().GetEndpoint()...))
}

func (c *caller) fetch(endpoints ...*pb.FlightEndpoint) (failures error) {
	for _, endpoint := range endpoints {
		_, err := receive(c.flight.DoGet(c.ctx, endpoint.Ticket))
		failures = errors.Join(failures, err)
	}
	return failures
}

func (c *caller) readListing() error {
	infos, err := receive(c.flight.ListFlights(c.ctx, &pb.Criteria{}))
	for _, info := range infos {
		err = errors.Join(err, c.fetch(info.Endpoint...))
	}
	return err
}

func (c *caller) act(name string, body []byte) ([]byte, error) {
	fmt.Fprintln(c.sent, name)
	results, err := receive(c.flight.DoAction(c.ctx, &pb.Action{Type: name, Body: body}))
	if len(results) == 0 {
		return nil, err
	}
	return results[0].Body, err
}

func (c *caller) readPrepared(action string, request proto.Message) error {
	body, err := c.act(action, c.pack(request))
	if err != nil {
		return err
	}
	var packed anypb.Any
	var prepared pb.ActionCreatePreparedStatementResult
	require.NoError(c.t, errors.Join(proto.Unmarshal(body, &packed), packed.UnmarshalTo(&prepared)))
	return c.read(c.command(&pb.CommandPreparedStatementQuery{PreparedStatementHandle: prepared.PreparedStatementHandle}))
}

// follow reads the live feed of trips up to the end of its fifth commit.
func (c *caller) follow() error {
	info, err := c.flight.GetFlightInfo(c.ctx, c.command(&pb.CommandStatementQuery{Query: "FROM hudi_changes('trips', 'earliest', follow => true)"}))
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(c.ctx)
	defer stop()
	feed, err := c.flight.DoGet(ctx, info.Endpoint[0].Ticket)
	for positions := 0; err == nil && positions <= 5; {
		var data *pb.FlightData
		if data, err = feed.Recv(); len(data.GetAppMetadata()) > 0 {
			positions++
		}
	}
	return err
}

func (c *caller) airportBody(descriptor *pb.FlightDescriptor) []byte {
	body, err := msgpack.Marshal(map[string]any{
		"catalog_name": "lake", "descriptor": string(c.encode(descriptor)), "parameters": map[string]any{"column_ids": []uint64{0, 1, 2, 3, 4, 5, 6, 7}},
	})
	require.NoError(c.t, err)
	return body
}

func (c *caller) airport(action string, descriptor *pb.FlightDescriptor) error {
	_, err := c.act(action, c.airportBody(descriptor))
	return err
}

func (c *caller) airportScan(descriptor *pb.FlightDescriptor) error {
	body, err := c.act("endpoints", c.airportBody(descriptor))
	if err != nil {
		return err
	}
	var endpoints [][]byte
	require.NoError(c.t, msgpack.Unmarshal(body, &endpoints))
	for _, encoded := range endpoints {
		var endpoint pb.FlightEndpoint
		require.NoError(c.t, proto.Unmarshal(encoded, &endpoint))
		err = errors.Join(err, c.fetch(&endpoint))
	}
	return err
}

// callEmpty sends nothing to a streaming method, or an empty command or action.
func (c *caller) callEmpty(name string) error {
	method := slices.IndexFunc(pb.FlightService_ServiceDesc.Streams, func(method grpc.StreamDesc) bool { return method.StreamName == name })
	if command := pb.File_FlightSql_proto.Messages().ByName(protoreflect.Name(name)); command != nil {
		return c.read(c.command(dynamicpb.NewMessage(command)))
	} else if method < 0 {
		_, err := c.act(name, nil)
		return err
	}
	stream, err := c.connection.NewStream(c.ctx, &pb.FlightService_ServiceDesc.Streams[method], "/"+pb.FlightService_ServiceDesc.ServiceName+"/"+name)
	if err == nil {
		_ = errors.Join(stream.SendMsg(&pb.Empty{}), stream.CloseSend()) // The answer has the error.
	}
	for err == nil {
		err = stream.RecvMsg(&pb.Empty{}) // Unknown fields are kept.
	}
	return err
}

// http makes a call such as "GET /".
func (c *caller) http(call, body string) error {
	fmt.Fprintln(c.sent, call, body)
	method, path, _ := strings.Cut(strings.ReplaceAll(call, "{id}", "1"), " ")
	request, err := http.NewRequestWithContext(c.ctx, method, c.console+path, strings.NewReader(body))
	require.NoError(c.t, err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	defer response.Body.Close()
	if _, err = c.told.ReadFrom(response.Body); response.StatusCode >= http.StatusBadRequest {
		return errors.New(response.Status)
	}
	return err
}

// psql sends a statement to PostgreSQL's port.
func (c *caller) psql(sql string) error {
	config, err := pgconn.ParseConfig(c.postgres)
	require.NoError(c.t, err)
	config.BuildFrontend = func(from io.Reader, to io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(io.TeeReader(from, c.told), to)
	}
	connection, err := pgconn.ConnectConfig(c.ctx, config)
	require.NoError(c.t, err)
	_, err = connection.Exec(c.ctx, sql).ReadAll()
	return errors.Join(err, connection.Close(c.ctx))
}

// readCities is a Substrait plan that reads the text column city of trips.
var readCities = func() *pb.SubstraitPlan {
	field := func(number protowire.Number, parts ...string) string {
		return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), strings.Join(parts, "")))
	}
	read := field(1, field(2, field(1, "city"), field(2, field(1, field(12)))), field(7, field(1, "trips")))
	return &pb.SubstraitPlan{Plan: []byte(field(3, field(2, field(1, read), field(2, "city"))))}
}()
