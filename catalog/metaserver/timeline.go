package metaserver

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/storage"
)

// An instant is an action in one of its states. The server lists each in its latest state,
// and keeps the metadata of all.
type instant struct {
	time          string
	action, state int32
}

// The names of the actions and the file suffixes of the states, by Thrift's numbers less one.
var (
	actions       = []string{"commit", "deltacommit", "clean", "rollback", "savepoint", "replacecommit", "compaction", "restore"}
	stateSuffixes = []string{".requested", ".inflight", ""}
)

const completed = 3

// fileName returns the name that the instant would have in a table's directory. It fails rather than
// have an instant passed over, which might be a commit.
func (i instant) fileName() (string, error) {
	if i.time == "" || strings.Trim(i.time, "0123456789") != "" ||
		i.action < 1 || int(i.action) > len(actions) || i.state < 1 || int(i.state) > len(stateSuffixes) {
		return "", fault.Unsupported("it lists an instant of an unknown kind (time %q, action %d, state %d); a later flightd may read it", i.time, i.action, i.state)
	}
	return i.time + "." + actions[i.action-1] + stateSuffixes[i.state-1], nil
}

func parseFileName(name string) (_ instant, ok bool) {
	time, rest, _ := strings.Cut(name, ".")
	action, _, _ := strings.Cut(rest, ".")
	i := instant{time, int32(slices.Index(actions, action) + 1), int32(slices.Index(stateSuffixes, rest[len(action):]) + 1)}
	return i, i.action > 0 && i.state > 0
}

// A timeline shows a table's instants as the files of a [storage.Store].
type timeline struct {
	server *Metastore
	table  catalog.Name
}

func (t timeline) Location(name string) string {
	return strings.TrimSuffix(t.server.Location()+"/"+t.table.Schema+"/"+t.table.Table+"/"+name, "/")
}

// List asks the server each time, so that a query sees every commit that was acknowledged before it.
func (t timeline) List(ctx context.Context, _ string) ([]storage.Entry, error) {
	instants, err := t.instants(ctx)
	entries := make([]storage.Entry, len(instants))
	for i := 0; i < len(instants) && err == nil; i++ {
		entries[i].Size = -1
		entries[i].Name, err = instants[i].fileName()
	}
	if err != nil {
		return nil, fmt.Errorf("reading its timeline from %s: %w", t.server.Location(), err)
	}
	slices.SortFunc(entries, func(a, b storage.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

// instants returns the whole timeline. The server selects the completed instants and then the pending ones, and so
// misses a write that completes in between. A range of changes would pass over it. So the pending ones are also
// asked for beforehand, and count as pending unless they are listed again.
func (t timeline) instants(ctx context.Context) ([]instant, error) {
	before, err := t.server.client.listInstants(ctx, t.table, 1)
	if err != nil {
		return nil, err
	}
	all, err := t.server.client.listInstants(ctx, t.table, math.MaxInt32)
	listed := make(map[string]bool, len(all))
	for _, i := range all {
		listed[i.time] = true
	}
	return append(all, slices.DeleteFunc(before, func(i instant) bool { return i.state == completed || listed[i.time] })...), err
}

func (t timeline) Open(ctx context.Context, name string) (storage.File, error) {
	wanted, ok := parseFileName(name)
	if !ok {
		return nil, fs.ErrNotExist
	}
	data, err := t.server.client.getInstantMetadata(ctx, t.table, wanted)
	if err == nil && len(data) == 0 && wanted.state == completed {
		// The server answers alike for blank metadata, and for an instant that has been undone since it was listed.
		var instants []instant
		if instants, err = t.instants(ctx); err == nil && !slices.Contains(instants, wanted) {
			err = fs.ErrNotExist
		}
	}
	if err != nil {
		return nil, err
	}
	return metadata{bytes.NewReader(data)}, nil
}

type metadata struct{ *bytes.Reader }

func (metadata) Close() error { return nil }
