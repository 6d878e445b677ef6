package catalog

import (
	"cmp"
	"maps"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// maxAbsent bounds the names that a mirror remembers as not being there.
const maxAbsent = 4096

// A mirror holds a metastore's last answers. Its methods take stored names: in lower case, with the
// metastore's database for a schema. Each answer bears the time of its question, and yields only to a later one.
type mirror struct {
	*link
	catalog *Catalog

	mu        sync.RWMutex
	databases map[string]*database // those that are served, by lower-case name
	// Their last listing began at databasesAt, and ended at databasesDone.
	databasesAt, databasesDone time.Time
	absent                     map[Name]time.Time
}

type database struct {
	name    string
	records map[string]record // by lower-case name
	// listedAt is zero until the database has been listed. A slow listing is used until reuseUntil.
	listedAt, reuseUntil time.Time
	// listing lets one listing run at a time.
	listing *semaphore.Weighted
}

type record struct {
	*Table
	at time.Time
}

// storedNames returns where the metastore may keep a name. The default schema takes in a database called main too.
func (m *mirror) storedNames(name Name) []Name {
	if name = name.key(); name.Schema != DefaultSchema {
		return []Name{name}
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.databases[DefaultSchema] != nil {
		return []Name{{DefaultDatabase, name.Table}, name}
	}
	return []Name{{DefaultDatabase, name.Table}}
}

// answeredAt returns the time of the last answer that covers a name, or zero.
func (m *mirror) answeredAt(name Name) time.Time {
	m.mu.RLock()
	defer m.mu.RUnlock()
	answered, listed := m.absent[name], m.databasesAt
	if db := m.databases[name.Schema]; db != nil {
		answered, listed = later(answered, db.records[name.Table].at), db.listedAt
	}
	if _, partly := m.metastore.(PartlyListed); partly {
		return answered
	}
	return later(answered, listed)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// spelling returns a name as the metastore has spelled it, if it has.
func (m *mirror) spelling(name Name) Name {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if db := m.databases[name.Schema]; db != nil {
		if name.Schema = db.name; db.records[name.Table].Table != nil {
			name.Table = db.records[name.Table].Name.Table
		}
	}
	return name
}

// primaryNames returns the names of which a lower-case name may be an alias, likeliest first. Older releases of
// Hudi register only trips_rt and trips_ro.
func primaryNames(table string) []string {
	switch base, suffix := cutSuffix(table); suffix {
	case realTimeSuffix:
		return []string{base}
	case readOptimizedSuffix:
		return []string{base, base + realTimeSuffix}
	}
	return nil
}

// table returns nil for a name that is not known to be there.
func (m *mirror) table(name Name) *Table {
	m.mu.RLock()
	defer m.mu.RUnlock()
	db := m.databases[name.Schema]
	if db == nil || db.records[name.Table].Table == nil {
		return nil
	}
	own := db.records[name.Table].Table
	for _, other := range primaryNames(name.Table) {
		if primary := db.records[other].Table; primary != nil && primary.data.sameAs(own.data) {
			alias := primary.alias(own.Name, own.ReadOptimized)
			alias.comments = cmp.Or(own.comments, primary.comments)
			return alias
		}
	}
	return own
}

func (m *mirror) names() (names []Name) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for _, db := range m.databases {
		for _, r := range db.records {
			names = append(names, r.Name)
		}
	}
	return names
}

func (m *mirror) noteDatabases(names []string, at time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	listed := map[*database]bool{}
	for _, name := range names {
		if m.catalog.serves(name) {
			listed[m.database(name)] = true
		}
	}
	maps.DeleteFunc(m.databases, func(_ string, db *database) bool {
		if !listed[db] { // Unless a later question found a table in it.
			maps.DeleteFunc(db.records, func(_ string, r record) bool { return !r.at.After(at) })
		}
		return !listed[db] && len(db.records) == 0
	})
	m.databasesAt, m.databasesDone = at, time.Now()
}

func (m *mirror) databasesTook() time.Duration {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.databasesDone.Sub(m.databasesAt)
}

func (m *mirror) noteListing(db *database, entries []Entry, at time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	listed := make(map[string]bool, len(entries))
	for _, entry := range entries {
		listed[strings.ToLower(validUTF8(entry.Name.Table))] = true
		m.put(db, entry, at)
	}
	maps.DeleteFunc(db.records, func(name string, r record) bool { return !listed[name] && !r.at.After(at) })
	db.listedAt = at
	if took := time.Since(at); took > slowListing {
		db.reuseUntil = time.Now().Add(min(5*took, maxListingReuse))
	}
}

// noteEntries takes the answers for some names, with nil for one that is not there.
func (m *mirror) noteEntries(entries map[Name]*Entry, at time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.absent) > maxAbsent {
		clear(m.absent)
	}
	for name, entry := range entries {
		if entry != nil {
			m.put(m.database(name.Schema), *entry, at)
			continue
		}
		m.absent[name] = later(m.absent[name], at)
		if db := m.databases[name.Schema]; db != nil && !db.records[name.Table].at.After(at) {
			delete(db.records, name.Table)
		}
	}
}

// database returns a database, which it adds if need be. The caller holds the lock.
func (m *mirror) database(name string) *database {
	key := strings.ToLower(name)
	if m.databases[key] == nil {
		m.databases[key] = &database{name: name, records: map[string]record{}, listing: semaphore.NewWeighted(1)}
	}
	return m.databases[key]
}

// put records an entry, unless a later answer is known. The caller holds the lock.
func (m *mirror) put(db *database, entry Entry, at time.Time) {
	entry.Name = Name{SchemaOf(validUTF8(db.name)), validUTF8(entry.Name.Table)}
	name := Name{db.name, entry.Name.Table}.lower()
	var t *Table
	switch known := db.records[name.Table]; {
	case known.at.After(at) || m.absent[name].After(at):
		return
	case known.Table != nil && known.Location() == entry.location():
		t = newTable(entry, known.data)
	default:
		t = newTable(entry, m.catalog.newDataset(entry, m.catalog.settingsOf(entry.Name)))
	}
	t.mirror, db.records[name.Table] = m, record{t, at}
}
