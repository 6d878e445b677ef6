// Package metaserver is the [catalog.Metastore] of Hudi's metaserver, which keeps its tables' timelines as
// well as their names.
//
// The server has no call that lists tables. So every table can be found by its name, and listings have
// those that have been.
package metaserver

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
)

const defaultPort = "9090"

// A Metastore is a client of one metaserver. It is safe for concurrent use.
type Metastore struct {
	client *client

	mu sync.Mutex
	// found has the names of the tables that have been found, as the server spells them.
	found map[catalog.Name]bool
}

// New returns the metaserver at a URL such as metaserver://host:9090, without connecting. The caller closes it.
func New(location string) (*Metastore, error) {
	u, err := url.Parse(strings.TrimSpace(location))
	if err != nil || u.Scheme != "metaserver" || u.Hostname() == "" || strings.Contains(u.Host, ",") ||
		u.User != nil || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return nil, fault.Invalid("write a metaserver as metaserver://HOST:PORT") // The URL may hold a secret.
	}
	address := net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPort))
	return &Metastore{client: newClient(address), found: map[catalog.Name]bool{}}, nil
}

// Close ends the calls that are under way, and closes the connections.
func (m *Metastore) Close() error {
	m.client.close()
	return nil
}

// Location implements [catalog.Metastore].
func (m *Metastore) Location() string { return "metaserver://" + m.client.address }

// PartlyListed implements [catalog.PartlyListed].
func (m *Metastore) PartlyListed() {}

// Table implements [catalog.Metastore].
func (m *Metastore) Table(ctx context.Context, database, table string) (*catalog.Entry, error) {
	asked := catalog.Name{Schema: database, Table: table}
	name, location, err := m.client.getTable(ctx, asked)
	m.mu.Lock()
	defer m.mu.Unlock()
	if errors.Is(err, errNoSuchTable) {
		delete(m.found, asked)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	m.found[name] = true
	return &catalog.Entry{Name: name, Location: location, Timeline: timeline{m, name}}, nil
}

// Databases implements [catalog.Metastore], with the databases of the tables that have been found.
// It fails if the server does not answer.
func (m *Metastore) Databases(ctx context.Context) (databases []string, _ error) {
	var probe catalog.Name // A table that exists, if possible: the server logs an error for any other.
	for _, probe = range m.foundNames() {
		databases = append(databases, probe.Schema)
	}
	if _, _, err := m.client.getTable(ctx, probe); err != nil && !errors.Is(err, errNoSuchTable) {
		return nil, err
	}
	slices.Sort(databases)
	return slices.Compact(databases), nil
}

// Tables implements [catalog.Metastore], with the tables that have been found and still exist.
func (m *Metastore) Tables(ctx context.Context, database string) (entries []catalog.Entry, _ error) {
	for _, name := range m.foundNames() {
		if !strings.EqualFold(name.Schema, database) {
			continue
		} else if entry, err := m.Table(ctx, name.Schema, name.Table); err != nil {
			return nil, err
		} else if entry != nil {
			entries = append(entries, *entry)
		}
	}
	return entries, nil
}

func (m *Metastore) foundNames() []catalog.Name {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Keys(m.found))
}
