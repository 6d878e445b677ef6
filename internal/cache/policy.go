package cache

const (
	// probationShare is the part of a full cache that is left to new entries: one in this many bytes.
	probationShare = 8
	// burstUses is how long after it was stored an entry's uses count as part of the first one. A
	// scan may look at a value several times before it moves on for good.
	burstUses = 1024
)

// A policy chooses the entries to evict. It is a form of LIRS, the Low Inter-reference Recency Set.
//
// Entries are protected while there is room. Later ones start on probation, and evictions come from
// there. One that is wanted again, even after its eviction, takes the place of protected entries
// only if they have gone unused since its previous use. Take a cache with room to protect a and b:
//
//	a b c d a b c d   a and b stay, because both were used between the two uses of c, and of d
//	a b c d c d       c and d replace them
//
// Time is counted in uses of the cache.
type policy struct {
	protected, probation queue
	protectedLimit       int64
	evicted              history
	now                  uint64
}

func newPolicy(limit int64) policy {
	return policy{protectedLimit: limit - limit/probationShare, evicted: newHistory(limit)}
}

func (p *policy) bytes() int64 { return p.protected.bytes + p.probation.bytes }

// add takes in a new entry.
func (p *policy) add(e *entry) {
	p.now++
	e.stored, e.lastUse = p.now, p.now
	p.place(e, p.evicted.lastUse(e.key))
}

// addOnProbation takes in a new entry, and leaves any room for protected ones to others.
func (p *policy) addOnProbation(e *entry) {
	p.now++
	e.stored, e.lastUse = p.now, p.now
	p.probation.pushNewest(e)
}

// use records a hit.
func (p *policy) use(e *entry) {
	p.now++
	from, previousUse := e.queue, e.lastUse
	e.lastUse = p.now
	from.remove(e)
	if from == &p.probation && p.now-e.stored > burstUses {
		p.place(e, previousUse)
	} else {
		from.pushNewest(e)
	}
}

// place protects an entry if there is room, or if the entries that have gone unused since
// previousUse can make room. Otherwise it puts the entry on probation.
func (p *policy) place(e *entry, previousUse uint64) {
	excess := p.protected.bytes + e.bytes - p.protectedLimit
	if e.bytes > p.protectedLimit || !p.protected.hasUnused(excess, previousUse) {
		p.probation.pushNewest(e)
		return
	}
	for p.protected.pushNewest(e); p.protected.bytes > p.protectedLimit; {
		demoted := p.protected.oldest
		p.protected.remove(demoted)
		p.probation.pushOldest(demoted)
	}
}

// evict removes and returns an entry other than the one that was just added.
func (p *policy) evict(added *entry) *entry {
	victim := p.probation.oldest
	if victim == nil || victim == added {
		victim = p.protected.oldest
	}
	victim.queue.remove(victim)
	p.evicted.record(victim.key, victim.lastUse)
	return victim
}
