// Package hot keeps the decoded columns of base files that are read often, up to a number of bytes.
//
// What is kept or dropped is a block: up to [packed.MaxRows] rows of one column in one row group.
// Readers report the rows that they decode, and a block is worth keeping once those add up to its
// own. So a single scan packs nothing, and look-ups of a few rows take many repeats to do so.
//
// In a full store, a block has to be read several times over, and then replaces only blocks that
// went unused all that while. A scan that is larger than the store therefore displaces nothing in
// steady use, and none of its own blocks, however often it is repeated.
package hot

import (
	"sync"
	"sync/atomic"
	"unique"

	"hudiflight/internal/packed"
)

const (
	// readsToEvict is how often a block must be read before it may replace others. Packing then adds
	// little to what its reads have cost, even if it is never read again.
	readsToEvict = 3
	// readsAfterRefusal is how often a block that could not be kept is read before the next attempt.
	readsAfterRefusal = 100
	// maxProbes is how many blocks in use one search for room passes before it gives up.
	maxProbes = 64
	// maxBlockBytes bounds a block, decoded. Blocks of very long values are not kept.
	maxBlockBytes = 16 << 20
	// entryBytes is charged for the bookkeeping of each block.
	entryBytes = 64
)

// A Store is safe for concurrent use. Blocks belong to the garbage collector: dropping one does not
// disturb those who still hold it.
type Store struct {
	limit int64
	// now counts scans.
	now atomic.Uint64

	mu     sync.RWMutex
	stats  Stats
	files  map[FileKey]*File
	tables map[unique.Handle[any]]*table
	queue  []*entry // in the order in which to try them for eviction
	demand demandTable
}

// Stats tell how full a store is, and how many blocks it has taken in and dropped.
type Stats struct{ Bytes, Loads, Evictions int64 }

type entry struct {
	column  packed.Column // not a pointer, which would cost each use another miss in the processor's cache
	lastUse atomic.Uint64
	file    *File
	slot    int
}

func (e *entry) size() int64 { return entryBytes + e.column.Size() }

// New returns a store that takes at most limit bytes.
func New(limit int64) *Store {
	demand := newDemandTable(limit)
	return &Store{limit: limit - demand.maxBytes(), files: map[FileKey]*File{}, tables: map[unique.Handle[any]]*table{}, demand: demand}
}

// Stats returns the figures of this moment.
func (s *Store) Stats() Stats {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.stats
}

// MaxBlockBytes returns the size of the largest block that the store takes.
func (s *Store) MaxBlockBytes() int64 { return min(maxBlockBytes, s.limit/8) }

// BeginScan advances the time by which uses are ordered.
func (s *Store) BeginScan() { s.now.Add(1) }

// Find returns a file of which some block is kept, or nil.
func (s *Store) Find(key FileKey) *File {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.files[key]
}

// Admit reports whether a block that is not kept should be now, and makes room for it. If not, it
// notes that the caller is about to decode so many of its rows.
func (s *Store) Admit(id BlockID, blockRows, decodedRows int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	d, known := s.demand.get(id)
	if !known {
		d.since = s.now.Load()
	}
	wanted := d.rows >= int64(readsToEvict*blockRows)
	if d.rows >= int64(blockRows) && s.hasRoom() || wanted && s.evictUnused(d.since) {
		s.demand.forget(id)
		return true
	} else if wanted {
		d = demand{since: s.now.Load()}
	}
	d.rows += int64(decodedRows)
	s.demand.set(id, d)
	return false
}

// Refuse notes that a block that was admitted could not be decoded within [Store.MaxBlockBytes].
func (s *Store) Refuse(id BlockID, blockRows int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.demand.set(id, demand{rows: -readsAfterRefusal * int64(blockRows), since: s.now.Load()})
}

// Keep stores a block that was admitted, unless others have taken its room meanwhile. It returns
// what [Store.Find] now would.
func (s *Store) Keep(key FileKey, layout Layout, block, column int, values *packed.Column) *File {
	summary := packed.Summarize(values)
	s.mu.Lock()
	defer s.mu.Unlock()
	found := s.files[key]
	added := &entry{column: *values, file: found, slot: block*layout.Columns + column}
	size := added.size()
	if found == nil {
		added.file = s.newFile(key, layout)
		size += added.file.size()
	}
	f := added.file
	if f.table.summaries[column] == nil {
		size += packed.SummaryBytes
	}
	if s.stats.Bytes+size > s.limit || f.slots[added.slot].Load() != nil {
		return found
	} else if found == nil {
		s.files[key], s.tables[key.Table] = f, f.table
		f.table.files++
	}
	f.table.summaries[column] = f.table.summaries[column].Merge(summary)
	added.lastUse.Store(s.now.Load())
	f.slots[added.slot].Store(added)
	f.keptOf[column].Add(1)
	f.kept++
	s.queue = append(s.queue, added)
	s.stats.Bytes += size
	s.stats.Loads++
	return f
}

// hasRoom reports whether any block would fit, since its size is not known until it is decoded.
func (s *Store) hasRoom() bool { return s.stats.Bytes+s.MaxBlockBytes() <= s.limit }

// evictUnused tries to make room by dropping blocks that have gone unused since a time. Those that
// it passes go to the back of the queue, so the next search looks at others.
func (s *Store) evictUnused(since uint64) bool {
	for probes := min(maxProbes, len(s.queue)); !s.hasRoom() && probes > 0 && len(s.queue) > 0; {
		e := s.queue[0]
		s.queue[0], s.queue = nil, s.queue[1:]
		if e.lastUse.Load() >= since {
			s.queue = append(s.queue, e)
			probes--
			continue
		}
		s.evict(e)
	}
	return s.hasRoom()
}

// evict drops a block, and with it a file or a table that has no other.
func (s *Store) evict(e *entry) {
	f := e.file
	f.slots[e.slot].Store(nil)
	f.keptOf[e.slot%f.Columns].Add(-1)
	s.stats.Bytes -= e.size()
	s.stats.Evictions++
	if f.kept--; f.kept > 0 {
		return
	}
	delete(s.files, f.key)
	s.stats.Bytes -= f.size()
	if f.table.files--; f.table.files == 0 {
		delete(s.tables, f.key.Table)
		s.stats.Bytes -= f.table.size()
	}
}
