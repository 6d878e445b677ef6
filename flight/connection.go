package flight

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"sync"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/stats"

	"hudiflight/internal/server/upload"
)

// Temporary tables stay on the server, so it must know whose session a call is in. A token does not tell: one user's
// clients may share it, and without authentication there is none. A client that returns cookies has a random ID in
// sessionCookie. For one that does not, as ADBC by default, the session is its connection, unless others may be using that too.
const sessionCookie = cookiePrefix + "session"

// proxyHeaders are added by proxies, which may carry the calls of many clients on one connection.
var proxyHeaders = []string{"forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "l5d-client-id"}

// A connection is what the server remembers of one.
type connection struct {
	// changes has the [lastChange] of each user.
	changes sync.Map
	id      string

	mu sync.Mutex
	// shared is set once the connection is known to be a proxy's. opened is set once an ADBC client has begun on it.
	shared, opened bool
	// cookie is the first session ID that was issued on it.
	cookie string
	// owned has the sessions that began on it.
	owned map[sessionKey]*upload.Session
}

type sessionKey struct{ user, id string }

func connectionOf(ctx context.Context) *connection { return ctx.Value(connectionKey{}).(*connection) }

// uploads returns the temporary tables of a call's session, or nil if that cannot be told from other sessions.
func (s *service) uploads(ctx context.Context) *upload.Session {
	if id := sessionID(ctx); id != "" {
		return s.temporary.Session(userOf(ctx).Name, id)
	}
	return nil
}

// sessionID returns "" for a call without a cookie on a shared connection.
func sessionID(ctx context.Context) string {
	c := connectionOf(ctx)
	if id := returnedCookie(ctx, sessionCookie); len(id) == len(c.id) { // Any other is not flightd's.
		return id
	} else if !c.isShared(ctx) {
		return c.id
	}
	return ""
}

func (c *connection) isShared(ctx context.Context) bool {
	proxied := slices.ContainsFunc(proxyHeaders, func(name string) bool { return header(ctx, name) != "" })
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shared = c.shared || proxied
	return c.shared
}

// greet offers a session's cookie to a client that asks about the server, as drivers do when they connect.
// ADBC asks just about transactions then, and once. So a second such call reveals a proxy that adds no header.
func greet(ctx context.Context, asked *pb.CommandGetSqlInfo) error {
	opens := slices.Equal(asked.Info, []uint32{uint32(pb.SqlInfo_FLIGHT_SQL_SERVER_TRANSACTION)}) && strings.HasPrefix(header(ctx, "user-agent"), "ADBC")
	c := connectionOf(ctx)
	c.mu.Lock()
	c.shared, c.opened = c.shared || c.opened && opens, c.opened || opens
	c.mu.Unlock()
	return offerCookie(ctx)
}

// offerCookie gives the caller a new session ID, unless it has one, or has uploaded without one.
func offerCookie(ctx context.Context) error {
	c, current, id := connectionOf(ctx), sessionID(ctx), rand.Text()
	c.mu.Lock()
	defer c.mu.Unlock()
	if current != "" && (current != c.id || c.owned[sessionKey{userOf(ctx).Name, current}] != nil) {
		return nil
	} else if c.cookie == "" {
		c.cookie = id
	}
	return grpc.SetHeader(ctx, metadata.Pairs("set-cookie", (&http.Cookie{Name: sessionCookie, Value: id}).String()))
}

// endWithConnection has a call's session end when its client hangs up, if the connection is that client's own.
// Any other session ends when it is closed or idle.
func endWithConnection(ctx context.Context, tables *upload.Session) {
	c, id := connectionOf(ctx), sessionID(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if id == c.id || id == c.cookie {
		c.owned[sessionKey{userOf(ctx).Name, id}] = tables
	}
}

func (c *connection) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, tables := range c.owned {
		if key.id == c.id || !c.shared {
			tables.Close()
		}
	}
}

type connectionKey struct{}

// connectionTracker gives each connection its [connection]. gRPC has no other hook for that.
type connectionTracker struct{}

func (connectionTracker) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, connectionKey{}, &connection{id: rand.Text(), owned: map[sessionKey]*upload.Session{}})
}

func (connectionTracker) HandleConn(ctx context.Context, event stats.ConnStats) {
	if _, ended := event.(*stats.ConnEnd); ended {
		connectionOf(ctx).close()
	}
}

func (connectionTracker) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }
func (connectionTracker) HandleRPC(context.Context, stats.RPCStats)                       {}
