package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"hudiflight/internal/fault"
	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/auth"
	"hudiflight/internal/server/session"
	"hudiflight/postgres/internal/parameter"
	"hudiflight/postgres/internal/sqlstate"
)

const (
	// maxMessageBytes bounds one message from a client that has signed in.
	maxMessageBytes = 16 << 20
	// farewellTime is how long a connection that is ending has to tell its client why.
	farewellTime = 500 * time.Millisecond
)

var errCancelled = fmt.Errorf("the client cancelled the statement: %w", context.Canceled)

// A connection serves one client. Only its own goroutine uses it, but for [connection.interrupt].
type connection struct {
	server *Server
	// ctx ends when the client leaves, or the server stops waiting for it.
	ctx     context.Context
	end     context.CancelCauseFunc
	in      inbox
	decoder *pgproto3.Backend
	out     outbox
	key     pgproto3.BackendKeyData
	user    auth.User

	// exchange is nil while the connection waits for the first message after ReadyForQuery.
	exchange atomic.Pointer[exchange]
	// skipping is set from an error in an extended query until the next Sync.
	skipping bool
	// reported has the settings as the client knows them.
	reported map[string]string

	transaction
	statements map[string]*statement
	portals    map[string]*portal
	// opened counts the portals that there have been.
	opened     int64
	parameters parameter.Decoder
}

// An exchange lasts until the server is ready for another query. It is what a cancel request ends.
type exchange struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
}

func newConnection(server *Server, socket net.Conn) *connection {
	c := &connection{
		server: server, out: outbox{socket: socket}, reported: map[string]string{},
		statements: map[string]*statement{}, portals: map[string]*portal{}, parameters: parameter.NewDecoder(),
	}
	c.ctx, c.end = context.WithCancelCause(server.stopping)
	c.in = inbox{chunks: make(chan []byte, maxChunks), ended: c.ctx, draining: server.draining.Done()}
	c.decoder = pgproto3.NewBackend(&c.in, nil)
	return c
}

// serve returns when the connection has ended. It calls arrived once the client has signed in, or failed to.
func (c *connection) serve(arrived func()) {
	socket := c.out.socket
	context.AfterFunc(c.ctx, func() { _ = socket.SetWriteDeadline(time.Now().Add(farewellTime)) })
	err := c.converse(arrived)
	c.end(errHungUp)
	c.closePortals(func(*portal) bool { return true })
	c.deallocateAll()
	c.server.unregister(c)
	if !errors.Is(err, errHungUp) {
		c.out.send(errorResponse("FATAL", err))
		_ = c.out.flush() // There is nobody else to tell.
	}
	c.out.socket.Close()
	arrived()
}

// converse returns why the connection ends.
func (c *connection) converse(arrived func()) (err error) {
	defer fault.Recover(&err)
	if err := c.start(); err != nil {
		return err
	}
	arrived()
	c.decoder.SetMaxBodyLen(maxMessageBytes)
	for c.ready(); c.out.flushIfFull() == nil; {
		if c.in.draining = nil; c.exchange.Load() == nil && !c.hasUnreadRows() {
			c.in.draining = c.server.draining.Done()
		}
		message, err := c.receive()
		if err != nil {
			return err
		} else if err := c.answer(message); err != nil {
			return err
		}
	}
	return c.out.err
}

// start takes a client through TLS and signing in, which neither a silent one nor a shutdown waits long for.
func (c *connection) start() error {
	socket := c.out.socket
	ctx, cancel := context.WithTimeout(c.server.draining, startupTime)
	defer cancel()
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	parameters, err := c.negotiate()
	if err != nil {
		return err
	}
	go func(socket net.Conn) {
		c.in.fill(socket)
		c.end(errHungUp)
	}(c.out.socket)
	c.decoder.SetMaxBodyLen(maxStartupBytes)
	return c.signIn(ctx, parameters)
}

// receive returns a message that is valid until the next.
func (c *connection) receive() (pgproto3.FrontendMessage, error) {
	message, err := c.decoder.Receive()
	if tooLong, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return nil, sqlstate.ProgramLimitExceeded.Errorf("a message has %d bytes, and the limit is %d", tooLong.ActualBodyLen, tooLong.MaxExpectedBodyLen)
	} else if err != nil && !errors.Is(err, errHungUp) && !errors.Is(err, admission.ErrDraining) {
		return nil, sqlstate.ProtocolViolation.Errorf("a message is malformed: %w", err)
	}
	return message, err
}

// answer tells the client of an error that the connection outlives, and returns any other.
func (c *connection) answer(message pgproto3.FrontendMessage) error {
	var err error
	endsExchange := false
	switch message.(type) {
	case *pgproto3.Terminate:
		return errHungUp
	case *pgproto3.CopyData, *pgproto3.CopyDone, *pgproto3.CopyFail: // They may follow a COPY FROM that was refused.
		return nil
	case *pgproto3.Flush:
		return c.out.flush()
	case *pgproto3.Sync:
		c.skipping, endsExchange = false, true
	case *pgproto3.Query, *pgproto3.FunctionCall:
		endsExchange = true
	}
	if c.skipping {
		return nil
	} else if err = c.handle(c.exchangeContext(), message); err != nil {
		if c.ctx.Err() != nil {
			return context.Cause(c.ctx)
		} else if isFatal(err) {
			return err
		}
		c.out.send(errorResponse("ERROR", err))
		c.fail()
		c.skipping = !endsExchange
	}
	if endsExchange {
		c.ready()
	} else if err != nil {
		return c.out.flush()
	}
	return nil
}

func (c *connection) handle(ctx context.Context, message pgproto3.FrontendMessage) (err error) {
	defer fault.Recover(&err)
	switch m := message.(type) {
	case *pgproto3.Sync:
		return nil
	case *pgproto3.Query:
		return c.query(ctx, m.String)
	case *pgproto3.Parse:
		return c.parse(m)
	case *pgproto3.Bind:
		return c.asStatement(ctx, func(ctx context.Context) error { return c.bind(ctx, m) })
	case *pgproto3.Describe:
		return c.asStatement(ctx, func(ctx context.Context) error { return c.describe(ctx, m) })
	case *pgproto3.Execute:
		return c.asStatement(ctx, func(ctx context.Context) error { return c.executeNamed(ctx, m) })
	case *pgproto3.Close:
		return c.close(m)
	case *pgproto3.FunctionCall:
		return sqlstate.FeatureNotSupported.Errorf("calling a function by its OID is not supported; use SELECT")
	}
	return sqlstate.ProtocolViolation.Errorf("a password was sent after signing in")
}

// asStatement does some work with the user's present rights, and within statement_timeout.
func (c *connection) asStatement(ctx context.Context, work func(context.Context) error) error {
	if authenticator := c.server.options.Auth; authenticator != nil {
		user, err := authenticator.Refresh(c.user)
		if err != nil {
			return err
		}
		c.user = user
	}
	if timeout := c.settings.StatementTimeout(); timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the statement took longer than statement_timeout, %s: %w", timeout, context.DeadlineExceeded))
		defer cancel()
	}
	return work(ctx)
}

func (c *connection) session() session.Session {
	s := c.settings.In(c.server.session)
	s.User = c.user
	s.Settings, s.ProcessID = c.settings.All(s), int(c.key.ProcessID)
	return s
}

func (c *connection) exchangeContext() context.Context {
	if c.exchange.Load() == nil {
		ctx, cancel := context.WithCancelCause(c.ctx)
		c.exchange.Store(&exchange{ctx, cancel})
	}
	return c.exchange.Load().ctx
}

// interrupt cancels what the connection is doing, if anything. Any goroutine may call it.
func (c *connection) interrupt() {
	if current := c.exchange.Load(); current != nil {
		current.cancel(errCancelled)
	}
}

// ready ends an exchange, and with it the transaction unless the client began that.
func (c *connection) ready() {
	if current := c.exchange.Swap(nil); current != nil {
		current.cancel(nil)
	}
	if !c.explicit {
		c.commit()
	}
	for name, value := range c.settings.Reported(c.session()) {
		if known, ok := c.reported[name]; !ok || known != value {
			c.reported[name] = value
			c.out.send(&pgproto3.ParameterStatus{Name: name, Value: value})
		}
	}
	c.out.send(&pgproto3.ReadyForQuery{TxStatus: c.status()})
	_ = c.out.flush() // The outbox keeps the error.
}
