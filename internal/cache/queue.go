package cache

type entry struct {
	key, value      any
	bytes           int64
	stored, lastUse uint64

	queue        *queue
	older, newer *entry
}

// A queue is a list of entries in the order of their use. Unlike container/list, it moves an entry
// to another queue without allocating.
type queue struct {
	oldest, newest *entry
	bytes          int64
}

func (q *queue) pushNewest(e *entry) { q.insert(e, q.newest, nil) }
func (q *queue) pushOldest(e *entry) { q.insert(e, nil, q.oldest) }

func (q *queue) insert(e, older, newer *entry) {
	q.link(older, e)
	q.link(e, newer)
	e.queue = q
	q.bytes += e.bytes
}

func (q *queue) remove(e *entry) {
	q.link(e.older, e.newer)
	q.bytes -= e.bytes
}

// link makes two entries neighbours. nil stands for an end of the queue.
func (q *queue) link(older, newer *entry) {
	if older == nil {
		q.oldest = newer
	} else {
		older.newer = newer
	}
	if newer == nil {
		q.newest = older
	} else {
		newer.older = older
	}
}

// hasUnused reports whether entries of at least so many bytes have gone unused since a time.
func (q *queue) hasUnused(bytes int64, since uint64) bool {
	for e := q.oldest; bytes > 0 && e != nil && e.lastUse < since; e = e.newer {
		bytes -= e.bytes
	}
	return bytes <= 0
}
