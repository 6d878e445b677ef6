// Package testmetaserver is a stand-in for Hudi's metaserver that answers the calls of a reader.
// It holds the tables under testdata/metaserver, or any case whose timeline it has taken over.
package testmetaserver

import (
	"context"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/require"
)

// The states of an instant, by Thrift's numbers.
const (
	Requested = 1 + iota
	Inflight
	Completed
)

// An Instant is an action in one of its states.
type Instant struct {
	Time          string
	Action, State int32
	Metadata      []byte
}

// A Table is what the server holds under a name.
type Table struct {
	Database, Name, Location string
	// Instants may have one time in several states. Only the latest is listed.
	Instants []Instant
}

// A Server listens on a loopback port until its test ends.
type Server struct {
	t       testing.TB
	address string
	// Stop closes the port and every connection.
	Stop func()

	mu     sync.Mutex
	tables map[string]Table
	before func(method string) (failure string)
}

// Start returns a server without tables.
func Start(t testing.TB) *Server {
	s := &Server{t: t, address: "127.0.0.1:0", tables: map[string]Table{}, before: func(string) string { return "" }}
	s.Restart()
	return s
}

// Restart has a stopped server listen on its port again.
func (s *Server) Restart() {
	listener, err := net.Listen("tcp", s.address)
	require.NoError(s.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			running.Go(func() { s.serve(ctx, conn) })
		}
	})
	s.address, s.Stop = listener.Addr().String(), func() {
		listener.Close()
		cancel()
		running.Wait()
	}
	s.t.Cleanup(s.Stop)
}

// URL returns the server's PATH.
func (s *Server) URL() string { return "metaserver://" + s.address }

// Put adds or replaces a table. As in MySQL, its name matches in any letter case.
func (s *Server) Put(table Table) {
	s.mu.Lock()
	defer s.mu.Unlock()
	table.Instants = slices.Clone(table.Instants)
	s.tables[strings.ToLower(table.Database+"."+table.Name)] = table
}

// Before sets a function to run before each call. If it returns a text, the call fails as if the server's database had.
func (s *Server) Before(hook func(method string) (failure string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.before = hook
}

func (s *Server) serve(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	in := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportR(conn), nil)
	for {
		method, _, sequence, err := in.ReadMessageBegin(ctx)
		if err != nil {
			return
		}
		arguments, err := readStruct(ctx, in)
		if err != nil {
			return
		} else if _, err := conn.Write(reply(method, sequence, s.answer(method, arguments))); err != nil {
			return
		}
	}
}

func (s *Server) answer(method string, arguments record) record {
	s.mu.Lock()
	before := s.before
	s.mu.Unlock()
	if failure := before(method); failure != "" {
		return record{1: record{1: failure}}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	name := arguments[1].(string) + "." + arguments[2].(string)
	table, exists := s.tables[strings.ToLower(name)]
	switch {
	case !exists:
		return record{2: record{1: name + " does not exist"}}
	case method == "getTable":
		return record{0: record{1: table.Name, 2: table.Database, 3: "root", 5: table.Location, 6: "COPY_ON_WRITE"}}
	case method == "listInstants":
		return record{0: table.list(arguments[3].(int32))}
	}
	wanted := arguments[3].(record)
	for _, i := range table.Instants {
		if i.Time == wanted[1] && i.Action == wanted[2] && i.State == wanted[3] {
			return record{0: string(i.Metadata)}
		}
	}
	return record{0: ""}
}

// list returns up to limit completed instants, and then the pending ones.
func (t Table) list(limit int32) []record {
	var completed, pending []record
	for _, i := range slices.Backward(t.Instants) {
		switch listed := (record{1: i.Time, 2: i.Action, 3: i.State}); {
		case slices.ContainsFunc(t.Instants, func(later Instant) bool { return later.Time == i.Time && later.State > i.State }):
		case i.State != Completed:
			pending = append(pending, listed)
		case len(completed) < int(limit):
			completed = append(completed, listed)
		}
	}
	return append(completed, pending...)
}
