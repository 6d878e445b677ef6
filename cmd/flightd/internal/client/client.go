// Package client is the Flight SQL client behind flightd's own commands.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"iter"
	"math"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"hudiflight/catalog"
)

// Options say how to reach a server. All are optional.
type Options struct {
	TLS *tls.Config
	// A Token is sent in preference to a User and Password.
	User, Password, Token string
	// Dialect is that of the statements, until one sets another. By default the server decides.
	Dialect string
	// Dial replaces the network, for a server in this process.
	Dial func(context.Context) (net.Conn, error)
}

// A Client is safe for concurrent use. The errors of its calls are of type [*Error].
type Client struct {
	sql      *flightsql.Client
	uploaded atomic.Bool
}

// New returns a client of a gRPC target, such as "host:31337". It connects at the first call.
func New(target string, options Options) (*Client, error) {
	transport := insecure.NewCredentials()
	if options.TLS != nil {
		transport = credentials.NewTLS(options.TLS)
	}
	dial := []grpc.DialOption{grpc.WithTransportCredentials(transport), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32))}
	always := headers{}
	if options.Token != "" {
		always["authorization"] = "Bearer " + options.Token
	} else if options.User != "" {
		always["authorization"] = "Basic " + base64.StdEncoding.EncodeToString([]byte(options.User+":"+options.Password))
	}
	if options.Dialect != "" {
		always["flightd-dialect"] = options.Dialect
	}
	// An idle connection is kept, since the session's temporary tables would end with it.
	dial = append(dial, grpc.WithPerRPCCredentials(always), grpc.WithIdleTimeout(0))
	if options.Dial != nil {
		target = "passthrough:///" + target
		dial = append(dial, grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return options.Dial(ctx) }))
	}
	// With cookies, what USE and SET have chosen outlasts a connection that gRPC replaces.
	sql, err := flightsql.NewClient(target, nil, []flight.ClientMiddleware{flight.NewClientCookieMiddleware()}, dial...)
	return &Client{sql: sql}, err
}

// headers are sent with every call. Credentials are among them, so that there is no session token that could expire.
type headers map[string]string

func (h headers) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return h, nil
}

func (headers) RequireTransportSecurity() bool { return false }

// closeTimeout is how long a server gets to drop the temporary tables. If it misses that, they expire.
const closeTimeout = 2 * time.Second

// Close ends the connection, and any query on it.
func (c *Client) Close() (err error) {
	if c.uploaded.Load() { // Behind a proxy, the server does not see its clients hang up.
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		_, err = c.sql.CloseSession(ctx, &flight.CloseSessionRequest{})
	}
	return errors.Join(err, c.sql.Close())
}

// A Result is a query that the server has accepted.
type Result struct {
	Schema *arrow.Schema
	// Assigned is set for a USE, SET, RESET or DROP TABLE that has taken effect. Its rows, if any, only repeat it.
	Assigned bool

	client    *Client
	endpoints []*flight.FlightEndpoint
}

// Query plans a statement. It runs when its batches are read.
func (c *Client) Query(ctx context.Context, statement string) (*Result, error) {
	return c.result(c.sql.Execute(ctx, statement))
}

func (c *Client) result(info *flight.FlightInfo, err error) (*Result, error) {
	if err != nil {
		return nil, newError(err)
	}
	schema, err := flight.DeserializeSchema(info.Schema, memory.DefaultAllocator)
	if err != nil {
		return nil, newError(err)
	}
	return &Result{schema, string(info.AppMetadata) == "assigned", c, info.Endpoint}, nil
}

// A Batch is some rows of a result.
type Batch struct {
	// Rows may be empty. It is valid until the next batch unless retained.
	Rows arrow.RecordBatch
	// Mark is a live feed's progress as of the end of these rows, in JSON. It is empty for other queries.
	Mark []byte
}

// Batches streams the result. An error ends the sequence, and leaving the loop stops the query.
func (r *Result) Batches(ctx context.Context) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		for _, endpoint := range r.endpoints {
			if !r.client.stream(ctx, endpoint.Ticket, yield) {
				return
			}
		}
	}
}

// stream yields the batches of one ticket, and reports whether to go on to the next.
func (c *Client) stream(ctx context.Context, ticket *flight.Ticket, yield func(Batch, error) bool) bool {
	reader, err := c.sql.DoGet(ctx, ticket)
	if err == nil {
		defer reader.Release()
		for reader.Next() {
			if !yield(Batch{reader.RecordBatch(), reader.LatestAppMetadata()}, nil) {
				return false
			}
		}
		err = reader.Err()
	}
	if err != nil {
		yield(Batch{}, newError(err))
	}
	return err == nil
}

// Ping fails if the server cannot be reached, or refuses the caller.
func (c *Client) Ping(ctx context.Context) error {
	_, err := c.result(c.sql.GetCatalogs(ctx))
	return err
}

// Tables returns the names of the tables that the caller may read.
func (c *Client) Tables(ctx context.Context) ([]catalog.Name, error) {
	result, err := c.result(c.sql.GetTables(ctx, &flightsql.GetTablesOpts{}))
	if err != nil {
		return nil, err
	}
	rows, err := result.strings(ctx)
	names := make([]catalog.Name, len(rows))
	for i, row := range rows {
		names[i] = catalog.Name{Schema: row["db_schema_name"], Table: row["table_name"]}
	}
	return names, err
}

// Columns returns the names of a table's columns.
func (c *Client) Columns(ctx context.Context, table catalog.Name) ([]string, error) {
	// A path means the same in any dialect.
	result, err := c.result(c.sql.Client.GetFlightInfo(ctx, &flight.FlightDescriptor{Type: flight.DescriptorPATH, Path: []string{table.Schema, table.Table}}))
	if err != nil {
		return nil, err
	}
	var names []string
	for _, field := range result.Schema.Fields() {
		names = append(names, field.Name)
	}
	return names, nil
}

// Dialect returns the one that the next statement will be read in.
func (c *Client) Dialect(ctx context.Context) (string, error) {
	session, err := c.sql.GetSessionOptions(ctx, &flight.GetSessionOptionsRequest{})
	if err != nil {
		return "", newError(err)
	}
	return cmp.Or(session.SessionOptions["dialect"].GetStringValue(), "duckdb"), nil // The first release had no other.
}

// Strings returns the text columns of a small result, by name. A null reads as "".
func (c *Client) Strings(ctx context.Context, statement string) ([]map[string]string, error) {
	result, err := c.Query(ctx, statement)
	if err != nil {
		return nil, err
	}
	return result.strings(ctx)
}

func (r *Result) strings(ctx context.Context) ([]map[string]string, error) {
	var rows []map[string]string
	for batch, err := range r.Batches(ctx) {
		if err != nil {
			return nil, err
		}
		for row := range int(batch.Rows.NumRows()) {
			values := map[string]string{}
			for i, column := range batch.Rows.Columns() {
				if texts, ok := column.(*array.String); ok && texts.IsValid(row) {
					values[batch.Rows.ColumnName(i)] = texts.Value(row)
				}
			}
			rows = append(rows, values)
		}
	}
	return rows, nil
}

// An Error is a failed call, with the server's own message.
type Error struct {
	Code    codes.Code
	Message string
}

func (e *Error) Error() string { return e.Message }

// Code returns the gRPC code of an [*Error], and otherwise [codes.Unknown].
func Code(err error) codes.Code {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Code
	}
	return codes.Unknown
}

// newError returns an [*Error] without the prefixes that gRPC and Arrow add to the server's message.
func newError(err error) error {
	var call interface{ GRPCStatus() *status.Status }
	if !errors.As(err, &call) {
		return &Error{codes.Unknown, err.Error()}
	}
	failure := &Error{call.GRPCStatus().Code(), call.GRPCStatus().Message()}
	switch failure.Code {
	case codes.Unavailable:
		if !strings.Contains(failure.Message, "://") { // The URL is that of a catalog that is down.
			failure.Message = "the server is unavailable: " + failure.Message
		}
		if strings.Contains(failure.Message, "server preface") { // gRPC has no code for it.
			failure.Message += "; if it uses TLS, write grpc+tls://"
		}
	case codes.Canceled:
		failure.Message = "the query was cancelled"
	}
	return failure
}
