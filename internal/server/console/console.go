// Package console is flightd's HTTP side: the web console, its small API, Prometheus metrics and a health check.
//
// The page learns all about a table's rows, files and columns by running SQL as the signed-in user, so it can show
// nothing that a Flight client could not ask for. Credentials travel in a header and never in a cookie, so another site
// cannot make the browser send them.
package console

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/auth"
	"hudiflight/planner"
)

//go:embed page
var embedded embed.FS

// policy is the Content-Security-Policy. It lets the page load only its own files, and forbids turning text into
// markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Options are the parts of the server that the console shows.
type Options struct {
	Catalog *catalog.Catalog
	Planner *planner.Planner
	Auth    *auth.Authenticator
	Queries *admission.Runner
	Metrics prometheus.Gatherer
	// Draining is closed when the server begins to shut down.
	Draining <-chan struct{}
	// Hosts are the names by which a server without authentication may be
	// reached, besides localhost and IP addresses.
	Hosts             []string
	MaxStatementBytes int64
	// Dialect is that of the statements whose request and user choose none.
	Dialect planner.Dialect
	// Version and FlightURL are for display.
	Version, FlightURL string
}

type console struct{ Options }

// New returns the handler of the console's port.
func New(options Options) http.Handler {
	c := &console{options}
	page, _ := fs.Sub(embedded, "page") // The name is valid.
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.HandleFunc("GET /healthz", c.health)
	mux.Handle("GET /metrics", c.authenticated(c.metrics))
	mux.Handle("POST /api/session", c.authenticated(c.signIn))
	mux.Handle("GET /api/session", c.authenticated(c.describeSession))
	mux.Handle("DELETE /api/session", c.authenticated(c.signOut))
	mux.Handle("GET /api/tables", c.authenticated(c.tables))
	mux.Handle("POST /api/query", c.authenticated(c.query))
	mux.Handle("POST /api/csv", c.authenticated(c.csv))
	mux.Handle("GET /api/queries", c.authenticated(c.running))
	mux.Handle("GET /api/history", c.authenticated(c.history))
	mux.Handle("DELETE /api/queries/{id}", c.authenticated(c.cancel))
	sameOrigin := http.NewCrossOriginProtection().Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-store")
		sameOrigin.ServeHTTP(w, r)
	})
}

// An endpoint returns an error only if it has written nothing.
type endpoint func(http.ResponseWriter, *http.Request, auth.User) error

func (c *console) authenticated(serve endpoint) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, err := c.Auth.Authenticate(r.Context(), auth.Caller{Authorization: r.Header.Get("Authorization"), TLS: r.TLS, Address: r.RemoteAddr})
		if err == nil && !c.Auth.Required() {
			err = c.checkHost(r.Host)
		}
		if err == nil {
			err = serve(w, r, user)
		}
		if err != nil {
			reply(w, statusOf(err), map[string]string{"error": err.Error()})
		}
	})
}

// checkHost defeats DNS rebinding, by which a site points its own name at this
// server and so becomes the console's origin.
func (c *console) checkHost(host string) error {
	name := (&url.URL{Host: host}).Hostname()
	same := func(other string) bool { return strings.EqualFold(strings.TrimSuffix(name, "."), other) }
	if _, err := netip.ParseAddr(name); err == nil || same("localhost") || slices.ContainsFunc(c.Hosts, same) {
		return nil
	}
	return fault.Forbidden("the host name %q is not allowed; use the server's IP address, or add the name to console_hosts", name)
}

func (c *console) draining() bool {
	select {
	case <-c.Draining:
		return true
	default:
		return false
	}
}

func (c *console) health(w http.ResponseWriter, _ *http.Request) {
	if c.draining() {
		reply(w, http.StatusServiceUnavailable, map[string]string{"status": "draining"})
	} else {
		reply(w, http.StatusOK, map[string]string{"status": "ok"})
	}
}

func (c *console) metrics(w http.ResponseWriter, r *http.Request, user auth.User) error {
	if (user.Allowed != nil || user.Policies != nil) && !user.Admin {
		return fault.Forbidden("metrics tell of every table, so they are not allowed to a user whose view is limited; make %s an admin", user.Name)
	}
	promhttp.HandlerFor(c.Metrics, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}).ServeHTTP(w, r)
	return nil
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	if status == http.StatusUnauthorized {
		// With Basic, the browser would prompt for a password and then attach it to later requests by itself.
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, auth.ErrUnauthenticated):
		return http.StatusUnauthorized
	case errors.Is(err, admission.ErrDraining), errors.Is(err, fault.ErrUnavailable):
		return http.StatusServiceUnavailable
	case errors.Is(err, fault.ErrForbidden):
		return http.StatusForbidden
	case errors.Is(err, fault.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, context.Canceled):
		return http.StatusConflict
	case errors.Is(err, fault.ErrLimit):
		return http.StatusTooManyRequests
	case errors.Is(err, fault.ErrInvalid), errors.Is(err, fault.ErrUnsupported), errors.Is(err, fault.ErrGone):
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}
