// Package postgres serves a catalog's tables through PostgreSQL's protocol, for the tools that have no Flight driver.
//
// Queries run in the same sessions as Flight's, with the same users, rights and limits. What is PostgreSQL's own lives
// in the connection: prepared statements, portals and cursors, settings, and a transaction's status.
package postgres

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"log/slog"
	"math"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"hudiflight/catalog"
	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/auth"
	"hudiflight/internal/server/session"
	"hudiflight/planner"
	"hudiflight/postgres/internal/sqlstate"
)

// The defaults of [Options].
const (
	DefaultMaxConnections    = 1024
	DefaultMaxPrepared       = 4096
	DefaultMaxHeldBytes      = 256 << 20
	DefaultMaxStatementBytes = 1 << 20
)

// The types of [Options], which package flight makes: see its NewAuthenticator and NewRunner.
type (
	// An Authenticator decides who a client is, and which tables they may read.
	Authenticator = auth.Authenticator
	// A Runner runs queries within limits. Servers that share it share its limits.
	Runner = admission.Runner
)

// Options are all optional.
type Options struct {
	// Without Auth, every client may read every table.
	Auth *Authenticator
	// Without Queries, the default limits apply.
	Queries *Runner
	// TLS is offered to every client, and demanded of those on other machines unless Insecure is set.
	TLS      *tls.Config
	Insecure bool
	// MaxConnections is how many may be signed in at once. As many again may be signing in, or cancelling a query.
	MaxConnections int
	// MaxPrepared is how many prepared statements each connection may have.
	MaxPrepared int
	// MaxHeldBytes bounds the SQL text and parameters of all of a user's prepared statements and portals.
	MaxHeldBytes int
	// MaxStatementBytes should be the planner's.
	MaxStatementBytes int
	// Dialect is that of the statements whose connection and user choose none.
	Dialect planner.Dialect
	Log     *slog.Logger
}

// A Server is safe for concurrent use.
type Server struct {
	options Options
	// session is what every connection's own starts from.
	session session.Session
	// draining ends when the server begins to shut down, and stopping when it stops waiting for the remaining statements.
	draining, stopping context.Context
	drain              context.CancelFunc
	stop               context.CancelCauseFunc
	// arrivals has an element for each client that has not signed in yet.
	arrivals chan struct{}
	running  sync.WaitGroup

	mu          sync.Mutex
	lastID      uint32
	connections map[uint32]*connection
	heldBytes   map[string]int // by user
}

// NewServer returns a server of a planner's queries on a catalog's tables.
func NewServer(plans *planner.Planner, tables *catalog.Catalog, options Options) *Server {
	options.Log = cmp.Or(options.Log, slog.Default())
	options.MaxConnections = cmp.Or(options.MaxConnections, DefaultMaxConnections)
	options.MaxPrepared = cmp.Or(options.MaxPrepared, DefaultMaxPrepared)
	options.MaxHeldBytes = cmp.Or(options.MaxHeldBytes, DefaultMaxHeldBytes)
	options.MaxStatementBytes = cmp.Or(options.MaxStatementBytes, DefaultMaxStatementBytes)
	options.TLS = withProtocolName(options.TLS)
	if options.Queries == nil {
		options.Queries = admission.New(admission.Options{Log: options.Log})
	}
	s := &Server{
		options:     options,
		session:     session.Session{Planner: plans, Tables: tables, Queries: options.Queries, Dialect: options.Dialect, Postgres: true},
		arrivals:    make(chan struct{}, options.MaxConnections),
		connections: map[uint32]*connection{},
		heldBytes:   map[string]int{},
	}
	s.draining, s.drain = context.WithCancel(context.Background())
	s.stopping, s.stop = context.WithCancelCause(context.Background())
	return s
}

// acceptPause is how long the server waits after it has failed to accept a client, as when it is out of file descriptors.
const acceptPause = 100 * time.Millisecond

// Serve answers the clients of a listener, and closes it. It returns nil after
// [Server.Shutdown]. A server may serve several listeners at once.
func (s *Server) Serve(listener net.Listener) error {
	defer listener.Close()
	defer context.AfterFunc(s.draining, func() { listener.Close() })()
	for {
		switch socket, err := listener.Accept(); {
		case err == nil:
			s.start(socket)
		case s.draining.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		default:
			s.options.Log.Warn("cannot accept a PostgreSQL client", "error", err)
			time.Sleep(acceptPause)
		}
	}
}

// start serves a client in the background, once there is room among those that are signing in.
func (s *Server) start(socket net.Conn) {
	select {
	case s.arrivals <- struct{}{}:
	case <-s.draining.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draining.Err() != nil {
		socket.Close()
		return
	}
	s.running.Go(func() { newConnection(s, socket).serve(sync.OnceFunc(func() { <-s.arrivals })) })
}

// Shutdown refuses new clients, ends idle connections and live feeds, and waits for the other statements and for open cursors.
// If ctx ends first it cancels them and returns ctx's error. Some work cannot be interrupted
// and may outlast it, so call Wait on [Options.Queries] before closing the planner.
func (s *Server) Shutdown(ctx context.Context) error {
	s.mu.Lock()
	s.drain()
	s.mu.Unlock()
	inTime := context.AfterFunc(ctx, func() { s.stop(admission.ErrDraining) })
	s.running.Wait()
	if !inTime() {
		return ctx.Err()
	}
	return nil
}

// register counts a connection that has signed in, and gives it the key by which its statements can be cancelled.
func (s *Server) register(c *connection) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.connections) >= s.options.MaxConnections {
		return sqlstate.TooManyConnections.Errorf("the server is at its limit of %d connections; close some, or raise limits.connections", s.options.MaxConnections)
	}
	for taken := true; taken; taken = s.connections[s.lastID] != nil {
		s.lastID = s.lastID%math.MaxInt32 + 1
	}
	c.key = pgproto3.BackendKeyData{ProcessID: s.lastID, SecretKey: make([]byte, 4)}
	rand.Read(c.key.SecretKey)
	s.connections[s.lastID] = c
	return nil
}

func (s *Server) unregister(c *connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.connections, c.key.ProcessID)
}

// cancel interrupts the connection that a request names. Whether there is one is not revealed.
func (s *Server) cancel(request pgproto3.CancelRequest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.connections[request.ProcessID]; c != nil && subtle.ConstantTimeCompare(c.key.SecretKey, request.SecretKey) == 1 {
		c.interrupt()
	}
}

// hold counts bytes against a user's limit, and returns the function that gives them back.
func (s *Server) hold(user string, bytes int) (release func(), _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.heldBytes[user]+bytes > s.options.MaxHeldBytes {
		return nil, sqlstate.ConfigurationLimit.Errorf("your prepared statements and cursors would hold over %d bytes of SQL and parameters; close some", s.options.MaxHeldBytes)
	}
	s.heldBytes[user] += bytes
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.heldBytes[user] -= bytes; s.heldBytes[user] == 0 {
			delete(s.heldBytes, user)
		}
	}, nil
}
