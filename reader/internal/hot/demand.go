package hot

const (
	// demandBytes is about what a map takes for each demand.
	demandBytes = 48
	// demandShare is the part of a store's memory that demands may take: one in this many bytes.
	demandShare = 32
)

// A demand counts the rows that have been decoded of a block that is not kept.
type demand struct {
	rows  int64
	since uint64 // when the count began
}

// A demandTable remembers the most recent demands. When recent is full it becomes older, and what
// was older is forgotten.
type demandTable struct {
	recent, older map[BlockID]demand
	capacity      int // of each map
}

func newDemandTable(storeBytes int64) demandTable {
	return demandTable{recent: map[BlockID]demand{}, capacity: int(storeBytes / demandShare / demandBytes / 2)}
}

func (t *demandTable) maxBytes() int64 { return 2 * demandBytes * int64(t.capacity) }

func (t *demandTable) get(id BlockID) (d demand, known bool) {
	if d, known = t.recent[id]; !known {
		d, known = t.older[id]
	}
	return d, known
}

func (t *demandTable) set(id BlockID, d demand) {
	if t.recent[id] = d; len(t.recent) >= t.capacity {
		t.recent, t.older = map[BlockID]demand{}, t.recent
	}
}

func (t *demandTable) forget(id BlockID) {
	delete(t.recent, id)
	delete(t.older, id)
}
