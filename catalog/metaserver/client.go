package metaserver

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"hudiflight/internal/fault"
)

const (
	connectTimeout = 5 * time.Second
	callTimeout    = 30 * time.Second
	// maxConnections spares the server, which gives each connection a thread.
	maxConnections = 8
	// maxReplyBytes has room for a commit of a million files.
	maxReplyBytes = 1 << 30
)

// A client makes calls in Thrift's binary protocol, unframed, which is all that the server speaks.
type client struct {
	address string
	timeout time.Duration
	// slots has a token for each call that may begin: an idle connection, or nil.
	slots chan net.Conn
	// open ends when the client is closed.
	open context.Context
	// close breaks off the calls that are under way, and closes the connections.
	close func()
}

func newClient(address string) *client {
	c := &client{address: address, timeout: callTimeout, slots: make(chan net.Conn, maxConnections)}
	open, stop := context.WithCancel(context.Background())
	c.open, c.close = open, sync.OnceFunc(func() {
		stop()
		c.drain()
	})
	for range maxConnections {
		c.slots <- nil
	}
	return c
}

// call sends the arguments and reads the reply. The timeout includes the wait for a connection.
func (c *client) call(ctx context.Context, method string, arguments, reply thrift.TStruct) (err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fault.Unavailable("it has not answered within %s", c.timeout))
	defer cancel()
	defer context.AfterFunc(c.open, cancel)()
	var conn net.Conn
	select {
	case conn = <-c.slots:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	defer func() {
		if err != nil {
			conn = nil // exchange has closed it.
		}
		c.slots <- conn
	}()
	// An idle connection may have gone stale. The calls only read, so they can be repeated.
	if conn != nil {
		if err = exchange(ctx, conn, method, arguments, reply); err == nil || ctx.Err() != nil {
			return err
		}
	}
	if conn, err = c.dial(ctx); err != nil {
		return err
	}
	return exchange(ctx, conn, method, arguments, reply)
}

func (c *client) dial(ctx context.Context) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, "tcp", c.address)
	if err == nil || ctx.Err() != nil {
		return conn, err
	}
	// The cause is not wrapped, or a timeout would pass for the query's own.
	return nil, fault.Unavailable("it cannot be reached (%s); check the address, and that the metaserver is running", err.Error())
}

// exchange makes one call. It closes the connection if that fails, which is also how it breaks off a call.
func exchange(ctx context.Context, conn net.Conn, method string, arguments, reply thrift.TStruct) error {
	protocol := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportRW(conn), &thrift.TConfiguration{MaxMessageSize: maxReplyBytes, TBinaryStrictRead: new(true)})
	spare := context.AfterFunc(ctx, func() { conn.Close() })
	_, err := thrift.NewTStandardClient(protocol, protocol).Call(ctx, method, arguments, reply)
	if !spare() {
		return context.Cause(ctx)
	} else if err == nil {
		return nil
	}
	conn.Close()
	if failure, ok := errors.AsType[thrift.TApplicationException](err); ok && failure.TypeId() != thrift.UNKNOWN_METHOD {
		return fault.Unavailable("it failed (%w); its log has the cause", err)
	}
	return fault.Unavailable("it does not answer as a Hudi metaserver does (%w); check the port, and write a Hive metastore as thrift://HOST:PORT", err)
}

// drain takes every slot, and so waits for the calls that are under way.
func (c *client) drain() {
	for range maxConnections {
		if conn := <-c.slots; conn != nil {
			conn.Close()
		}
	}
}
