// Package flight serves a planner's queries and a catalog's tables over
// Flight SQL and plain Arrow Flight. [NewServer] returns the [Server].
//
// A query takes two calls. GetFlightInfo plans it, which pins its tables, and
// returns a ticket; DoGet runs the ticket's plan and streams the rows. Every
// call is authenticated, and its error becomes a gRPC status, in one place.
package flight

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"

	"hudiflight/catalog"
	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/upload"
	"hudiflight/planner"
)

// The defaults of [Options].
const (
	DefaultTicketLifetime = time.Hour
	DefaultMaxPrepared    = 4096
	DefaultMaxHeldBytes   = 256 << 20
	DefaultMaxUploadBytes = 256 << 20
)

// maxRequestBytes bounds one message from a client, and the parameters of one execution.
const maxRequestBytes = 16 << 20

// handshakeTime is how long a new connection may take to start speaking gRPC.
const handshakeTime = 5 * time.Second

// cancelGraceTime is how long cancelled calls have to tell their clients why, before the connections close.
const cancelGraceTime = 500 * time.Millisecond

// Options are all optional.
type Options struct {
	// Auth comes from [NewAuthenticator]. Without it, every caller may read every table.
	Auth *Authenticator
	// Queries comes from [NewRunner]. Without it, the default limits apply.
	Queries *Runner
	TLS     *tls.Config
	// TicketKey signs the tickets of parallel reads, which are good at every
	// server that has the same key and tables. The default is random.
	TicketKey      []byte
	TicketLifetime time.Duration
	// MaxPrepared is how many prepared statements each user may have open.
	MaxPrepared int
	// MaxHeldBytes bounds the SQL text and parameters of a user's prepared statements, and again those of their tickets.
	MaxHeldBytes int
	// MaxUploadBytes bounds the temporary tables of all sessions. One user may take half, and one session a quarter.
	MaxUploadBytes int64
	// Dialect is that of the statements whose session, call and user choose none.
	Dialect planner.Dialect
	// Version is the server's version, as clients see it.
	Version string
	Log     *slog.Logger
}

// A Server is safe for concurrent use.
type Server struct {
	grpc        *grpc.Server
	health      *health.Server
	service     *service
	drain, stop context.CancelFunc
}

// A service answers the calls of the Flight protocol.
type service struct {
	pb.UnimplementedFlightServiceServer

	options    Options
	planner    *planner.Planner
	tables     *catalog.Catalog
	results    *handles[*result]
	statements *handles[*statement]
	temporary  *upload.Store
	ticketKey  atomic.Pointer[[]byte]
	// draining ends when the server begins to shut down, and stopping when it stops waiting for the remaining calls.
	draining, stopping context.Context
}

// NewServer returns a server of a planner's queries on a catalog's tables.
func NewServer(plans *planner.Planner, tables *catalog.Catalog, options Options) *Server {
	options.Log = cmp.Or(options.Log, slog.Default())
	options.Version = cmp.Or(options.Version, "devel")
	options.TicketLifetime = cmp.Or(options.TicketLifetime, DefaultTicketLifetime)
	options.MaxPrepared = cmp.Or(options.MaxPrepared, DefaultMaxPrepared)
	options.MaxHeldBytes = cmp.Or(options.MaxHeldBytes, DefaultMaxHeldBytes)
	if options.Queries == nil {
		options.Queries = admission.New(admission.Options{Log: options.Log})
	}
	s := &Server{health: health.NewServer(), service: &service{
		options:    options,
		planner:    plans,
		tables:     tables,
		results:    newResults(options),
		statements: newStatements(options),
		temporary:  upload.NewStore(cmp.Or(options.MaxUploadBytes, DefaultMaxUploadBytes)),
	}}
	s.SetTicketKey(options.TicketKey)
	s.service.draining, s.drain = context.WithCancel(context.Background())
	s.service.stopping, s.stop = context.WithCancel(context.Background())
	s.grpc = grpc.NewServer(s.service.transportOptions()...)
	pb.RegisterFlightServiceServer(s.grpc, s.service)
	grpc_health_v1.RegisterHealthServer(s.grpc, s.health)
	s.health.SetServingStatus(pb.FlightService_ServiceDesc.ServiceName, grpc_health_v1.HealthCheckResponse_SERVING)
	return s
}

func (s *service) transportOptions() []grpc.ServerOption {
	options := []grpc.ServerOption{
		grpc.ForceServerCodecV2(newCodec()),
		grpc.UnaryInterceptor(s.interceptUnary),
		grpc.StreamInterceptor(s.interceptStream),
		grpc.StatsHandler(connectionTracker{}),
		grpc.MaxRecvMsgSize(maxRequestBytes),
		grpc.MaxConcurrentStreams(2 * maxEndpoints),
		// Requests are small. Fixed windows spare each one a ping that estimates bandwidth.
		grpc.StaticStreamWindowSize(1 << 20),
		grpc.StaticConnWindowSize(4 << 20),
		// This is large enough to save system calls, and small enough to stay in the processor's cache.
		grpc.WriteBufferSize(256 << 10),
		// Planning needs a deep stack. Reused goroutines do not have to grow one for each call.
		grpc.NumStreamWorkers(64),
		// Pings find clients that vanished without hanging up, so that their queries stop.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute, Timeout: time.Minute}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
		grpc.WaitForHandlers(true),
		// A shutdown cannot proceed while a connection is still in its handshake.
		grpc.ConnectionTimeout(handshakeTime),
	}
	if s.options.TLS != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(s.options.TLS)))
	}
	return options
}

// Serve answers the clients of a listener, and closes it. It returns nil after
// [Server.Shutdown]. A server may serve several listeners at once.
func (s *Server) Serve(listener net.Listener) error {
	if err := s.grpc.Serve(listener); !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}

// UploadBytes returns the memory that the temporary tables of all sessions take.
func (s *Server) UploadBytes() int64 { return s.service.temporary.Bytes() }

// Shutdown refuses new calls, ends live feeds and waits for the other calls.
// If ctx ends first it cancels them and returns ctx's error. Some work cannot be interrupted
// and may outlast it, so call Wait on [Options.Queries] before closing the planner.
func (s *Server) Shutdown(ctx context.Context) error {
	s.health.Shutdown()
	s.drain()
	ended := make(chan struct{})
	inTime := context.AfterFunc(ctx, func() {
		s.stop()
		select {
		case <-ended:
		case <-time.After(cancelGraceTime):
			s.grpc.Stop()
		}
	})
	s.grpc.GracefulStop()
	close(ended)
	s.service.results.clear()
	s.service.statements.clear()
	s.service.temporary.Clear()
	if !inTime() {
		return ctx.Err()
	}
	return nil
}

// untilDraining returns a context that ends when a shutdown begins, for an endless stream that would hold it up.
func (s *service) untilDraining(ctx context.Context) (context.Context, context.CancelFunc) {
	return interruptible(ctx, s.draining, admission.ErrDraining)
}

// interruptible returns a context that also ends, with a cause, when signal does.
func interruptible(ctx, signal context.Context, cause error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(signal, func() { cancel(cause) })
	return ctx, func() { stop(); cancel(nil) }
}
