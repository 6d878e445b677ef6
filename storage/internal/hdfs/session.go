package hdfs

import (
	"context"
	"errors"
	"iter"
	"net"
	"slices"
	"time"

	native "github.com/colinmarc/hdfs/v2"
)

const (
	// maxIdle is short, since the library's every connection calls the name node once a second.
	maxIdle     = 20 * time.Second
	dialTimeout = 5 * time.Second
)

// A session is a connection to one name node, which serves one request at a time. The library takes
// no context, so a request is cancelled by closing the sockets under it.
type session struct {
	namenode int
	settings native.ClientOptions
	timeout  time.Duration
	client   *native.Client // nil until the first request

	life context.Context // Its end closes the socket to the name node.
	end  context.CancelFunc

	request    context.Context // Its end closes the sockets to data nodes.
	endRequest context.CancelFunc
	detach     func() bool // keeps the request's end from ending the session, unless it has already

	expiry *time.Timer // while it is idle
}

// candidates yields an idle session if there is one, and then a new one for each name node. The
// node that was active last comes first, unless it has just failed that idle session.
func (c *Cluster) candidates() iter.Seq[*session] {
	return func(yield func(*session) bool) {
		c.mu.Lock()
		first, reused := c.active, (*session)(nil)
		if last := len(c.idle) - 1; last >= 0 {
			reused, c.idle = c.idle[last], c.idle[:last]
			reused.expiry.Stop()
			first = reused.namenode + 1
		}
		c.mu.Unlock()
		if reused != nil && !yield(reused) {
			return
		}
		for i := range c.namenodes {
			if !yield(c.newSession((first + i) % len(c.namenodes))) {
				return
			}
		}
	}
}

func (c *Cluster) newSession(namenode int) *session {
	s := &session{namenode: namenode, settings: c.settings, timeout: c.options.Timeout}
	s.settings.Addresses = []string{c.namenodes[namenode]}
	s.settings.NamenodeDialFunc = func(_ context.Context, _, address string) (net.Conn, error) {
		conn, err := s.dial(s.life, address)
		if err != nil {
			return nil, err
		}
		return &namenodeConn{Conn: conn}, nil
	}
	s.settings.DatanodeDialFunc = func(_ context.Context, _, address string) (net.Conn, error) { return s.dial(s.request, address) }
	return s
}

// setActive records which name node answers, and drops the idle sessions with the others.
func (c *Cluster) setActive(namenode int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.active != namenode {
		c.active = namenode
		c.dropIdle(func(s *session) bool { return s.namenode != namenode })
	}
}

// dropIdle must be called with the lock held.
func (c *Cluster) dropIdle(unwanted func(*session) bool) {
	c.idle = slices.DeleteFunc(c.idle, func(s *session) bool {
		if !unwanted(s) {
			return false
		}
		s.expiry.Stop()
		s.close()
		return true
	})
}

// open begins a request, which lasts until the session is released.
func (s *session) open(ctx context.Context, name string) (_ *native.FileReader, err error) {
	if s.client == nil {
		s.life, s.end = context.WithCancel(context.Background())
	}
	s.request, s.endRequest = context.WithCancel(ctx)
	s.detach = context.AfterFunc(ctx, s.end)
	if s.client == nil {
		if s.client, err = native.NewClient(s.settings); err != nil {
			return nil, err
		}
	}
	return s.client.Open(name)
}

// release ends a session's request, and keeps the session for another unless the error casts doubt on it.
func (c *Cluster) release(s *session, err error) {
	cancelled := !s.detach()
	s.endRequest()
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancelled {
		s.close()
	} else if err != nil && !isAnswer(err) {
		// The others will have lost the same name node, or hold the same expired key for data nodes.
		s.close()
		c.dropIdle(func(other *session) bool { return other.namenode == s.namenode })
	} else {
		c.idle = append(c.idle, s)
		s.expiry = time.AfterFunc(maxIdle, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.dropIdle(func(other *session) bool { return other == s })
		})
	}
}

func (s *session) close() {
	s.end()
	if s.client != nil {
		go s.client.Close() // It waits for the library's own call to the name node, if one is under way.
	}
}

// dial returns a socket that closes when ctx ends.
func (s *session) dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: min(dialTimeout, s.timeout)}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	return impatientConn{conn, s.timeout}, nil
}

// An impatientConn fails a read that gets no byte in time, whereupon another node is tried.
type impatientConn struct {
	net.Conn
	timeout time.Duration
}

func (c impatientConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

var errOtherProtocol = errors.New("it is not a name node's RPC port, which is usually 8020 or 9000")

// A namenodeConn refuses a server that answers in text, as the name node's web port does. The
// library would take "HTTP" for a length, and allocate more than a gigabyte.
type namenodeConn struct {
	net.Conn
	checked bool
}

func (c *namenodeConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 && !c.checked {
		if c.checked = true; p[0] >= '\n' {
			return 0, errOtherProtocol
		}
	}
	return n, err
}
