package hive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/apache/thrift/lib/go/thrift"
	"golang.org/x/sync/semaphore"

	"hudiflight/internal/fault"
)

const (
	scheme      = "thrift://"
	defaultPort = "9083"
	// maxConnections spares the metastore, which gives each connection a thread.
	maxConnections = 8
)

// parseHosts also takes the value of hive.metastore.uris, which repeats the scheme for each host.
// Its error does not quote the URL, which may hold a secret.
func parseHosts(text string) (hosts []string, _ error) {
	for host := range strings.SplitSeq(strings.TrimRight(strings.ToLower(text), ", \r\n"), ",") {
		u, err := url.Parse(scheme + strings.TrimPrefix(strings.TrimSpace(host), scheme))
		if err != nil || u.Hostname() == "" || u.User != nil || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
			return nil, fault.Invalid("write a metastore as thrift://HOST:PORT, or thrift://HOST:PORT,HOST:PORT; the setting databases chooses among its databases")
		}
		hosts = append(hosts, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort)))
	}
	return hosts, nil
}

// A pool has the connections to the hosts of one metastore.
type pool struct {
	hosts   []string
	options Options
	// preferred is the index of the host that answered last.
	preferred atomic.Int64
	slots     *semaphore.Weighted
	// open ends when the pool is closed.
	open context.Context
	stop context.CancelFunc

	mu   sync.Mutex
	idle []*connection
}

func newPool(hosts []string, options Options) *pool {
	p := &pool{hosts: hosts, options: options, slots: semaphore.NewWeighted(maxConnections)}
	p.open, p.stop = context.WithCancel(context.Background())
	return p
}

// A request uses a connection. It only reads, so it can be repeated.
type request func(context.Context, *connection) error

// call makes a request on an idle connection, which may have gone stale, and then of each host until one answers.
func (p *pool) call(ctx context.Context, ask request) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.open, cancel)()
	if err := p.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.slots.Release(1)

	first := int(p.preferred.Load())
	if c := p.take(); c != nil {
		err := p.use(ctx, c, ask)
		if isAnswer(err) {
			return err
		} else if errors.Is(err, errSilent) {
			first++ // A host that hangs comes last.
		}
		p.closeIdle()
	}
	var failures []string
	for i := range p.hosts {
		at := (first + i) % len(p.hosts)
		c, err := dial(ctx, p.hosts[at], p.options)
		if err == nil {
			if err = p.use(ctx, c, ask); isAnswer(err) {
				p.preferred.Store(int64(at))
				return err
			}
			err = explainFirstCall(err, p.options)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		} else if errors.As(err, new(signInError)) {
			return err // It would be the same for each host.
		}
		failures = append(failures, fmt.Sprintf("%s: %v", p.hosts[at], err))
	}
	return errors.New(strings.Join(failures, "; "))
}

// use makes a request, and keeps the connection if it is still good.
func (p *pool) use(ctx context.Context, c *connection, ask request) error {
	err := c.within(ctx, p.options.Timeout, func() error { return ask(ctx, c) })
	p.mu.Lock()
	defer p.mu.Unlock()
	if isAnswer(err) && p.open.Err() == nil {
		p.idle = append(p.idle, c)
	} else {
		c.socket.Close()
	}
	return err
}

// isAnswer reports whether the metastore replied, if only with one of the exceptions that its interface declares.
func isAnswer(err error) bool {
	exception, ok := errors.AsType[thrift.TException](err)
	return err == nil || ok && exception.TExceptionType() == thrift.TExceptionTypeCompiled
}

func (p *pool) take() (c *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		c, p.idle = p.idle[last], p.idle[:last]
	}
	return c
}

func (p *pool) closeIdle() {
	for c := p.take(); c != nil; c = p.take() {
		c.socket.Close()
	}
}

func (p *pool) close() {
	p.stop()
	p.closeIdle()
}
