package catalog

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"hudiflight/internal/fault"
)

// How often [Catalog.Watch] tests a metastore, and how often it lists it.
const (
	probeEvery = 5 * time.Second
	listEvery  = 10 * time.Minute
)

// Watch follows the metastores until ctx ends. It lists them, so that an outage finds their tables known,
// and tests them, so that the log and [Catalog.Reachable] tell of an outage that no query has met.
func (c *Catalog) Watch(ctx context.Context) {
	var watchers sync.WaitGroup
	for _, m := range c.mirrors {
		watchers.Go(func() { m.watch(ctx) })
	}
	watchers.Wait()
}

// watch leaves it to the link to log failures. The longer a listing keeps failing, the less often it is tried.
func (m *mirror) watch(ctx context.Context) {
	var retryAt time.Time
	for retryAfter := probeEvery; ; {
		if now := time.Now(); m.listDatabases(ctx, true) == nil && !now.Before(retryAt) {
			due := m.databasesThat(func(db *database) bool { return now.Sub(db.listedAt) > listEvery })
			if m.listEach(ctx, due, now) == nil {
				retryAfter = probeEvery
			} else {
				retryAt, retryAfter = time.Now().Add(retryAfter), min(2*retryAfter, listEvery)
			}
		}
		if !pause(ctx, probeEvery+10*m.databasesTook()) {
			return
		}
	}
}

// WhileInPlace returns a context for following a table. It ends, with a cause that says so, soon after
// a metastore has dropped the table or given it another location.
func (t *Table) WhileInPlace(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	if t.mirror != nil {
		go func() { cancel(t.awaitMove(ctx)) }()
	}
	return ctx, func() { cancel(nil) }
}

func (t *Table) awaitMove(ctx context.Context) (err error) {
	defer fault.Recover(&err)
	for pause(ctx, probeEvery) {
		if now, err := t.mirror.catalog.Find(ctx, t.Name); err == nil && (now == nil || !now.data.sameAs(t.data)) {
			return fault.Gone("the catalog no longer has it at %s; it has been dropped or moved", t.Location())
		}
	}
	return ctx.Err()
}

// pause reports false as soon as ctx ends.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// Reachable reports for each metastore's location whether it answered when it was last asked.
func (c *Catalog) Reachable() map[string]bool {
	reachable := map[string]bool{}
	for _, m := range c.mirrors {
		reachable[m.metastore.Location()] = m.outage.Load() == nil
	}
	return reachable
}

// Monitored returns the tables whose freshness is worth watching, each under its primary name: those that are found
// by path, and those of a metastore that have been read. A metastore may have too many to open them all.
func (c *Catalog) Monitored() []*Table {
	return slices.DeleteFunc(c.Known(), func(t *Table) bool {
		return t.Name != t.Primary || t.View != nil || c.byPath(t.Name) == nil && t.data.opened.Load() == nil
	})
}

// Warm lists the files of the eager tables ahead of their first queries.
// It also logs a warning for each [Settings.Store] that holds no table.
func (c *Catalog) Warm(ctx context.Context) {
	for name, settings := range c.declared.Load().tables {
		if t := c.configured(name); t != nil && t.View == nil {
			if err := warm(ctx, t, settings); err != nil && ctx.Err() == nil {
				c.options.Log.Warn("a configured table cannot be read", "error", err)
			}
		}
	}
}

func warm(ctx context.Context, t *Table, settings Settings) (err error) {
	defer fault.Recover(&err)
	if settings.Store != nil {
		if _, err := settings.Store.List(ctx, ".hoodie"); errors.Is(err, fs.ErrNotExist) {
			return t.Error(fault.NotFound("there is no Hudi table at %s", t.Location()))
		}
	}
	if !settings.Eager {
		return nil
	}
	snapshot, err := t.Latest(ctx)
	if err != nil {
		return err
	}
	return t.Error(t.Index.Warm(ctx, snapshot))
}
