package flight

import (
	"container/list"
	"crypto/rand"
	"sync"
	"time"

	"hudiflight/internal/fault"
)

// maxUsedBytes bounds what a user's used handles keep in memory, such as a result's commits and listings.
const maxUsedBytes = 16 << 20

// handles stores values, such as prepared statements, that clients refer to by random IDs. Clients often fail to close
// them, so handles expire, and old ones are evicted to make room. No user can see or evict another user's.
type handles[T any] struct {
	// For errors, kind is a plural noun, and advice says how to make room.
	kind, advice string
	// A user may have up to limit handles. Up to maxUsed of them may be marked as used, and those are evicted first.
	limit, maxUsed int
	// maxBytes bounds the SQL text and parameters that one user has here.
	maxBytes int
	// lifetime counts from a handle's creation or renewal.
	lifetime time.Duration
	// minIdle protects a handle that is not marked as used: it is not evicted until this long after its last renewal.
	minIdle time.Duration

	mu     sync.Mutex
	byUser map[string]*userHandles[T]
}

// userHandles holds one user's handles.
type userHandles[T any] struct {
	byID map[string]*handle[T]
	// Each handle is in one of these lists, oldest first.
	active, used list.List
	bytes        int
}

type handle[T any] struct {
	id    string
	value T
	bytes int
	// usedBytes is what the value kept in memory when it was marked as used.
	usedBytes int64
	renewed   time.Time
	expiry    *time.Timer
	queue     *list.List
	element   *list.Element
}

// add keeps a value of about the given size, and returns its ID.
func (h *handles[T]) add(user string, value T, bytes int) (string, error) {
	id := rand.Text()
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.byUser[user]
	if s == nil {
		s = &userHandles[T]{byID: map[string]*handle[T]{}}
	}
	if err := h.makeRoom(s, 1, bytes); err != nil {
		return "", err
	}
	added := &handle[T]{id: id, value: value, bytes: bytes, renewed: time.Now()}
	added.expiry = time.AfterFunc(h.lifetime, func() { h.remove(user, id) })
	added.moveTo(&s.active)
	s.byID[id] = added
	s.bytes += bytes
	h.byUser[user] = s
	return id, nil
}

func (h *handles[T]) makeRoom(s *userHandles[T], count, bytes int) error {
	for len(s.byID)+count > h.limit || s.bytes+bytes > h.maxBytes {
		oldest := s.used.Front()
		if oldest == nil {
			oldest = s.active.Front()
			if oldest == nil || time.Since(oldest.Value.(*handle[T]).renewed) < h.minIdle {
				return fault.Limit("a user may have %d %s open, of %d MiB in all; %s", h.limit, h.kind, h.maxBytes>>20, h.advice)
			}
		}
		s.drop(oldest.Value.(*handle[T]))
	}
	return nil
}

// with calls use while holding the lock, and reports whether the user has a handle of that ID.
func (h *handles[T]) with(user, id string, use func(*userHandles[T], *handle[T])) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.byUser[user]
	if s == nil || s.byID[id] == nil {
		return false
	}
	use(s, s.byID[id])
	if len(s.byID) == 0 {
		delete(h.byUser, user)
	}
	return true
}

func (h *handles[T]) get(user, id string) (value T, ok bool) {
	ok = h.with(user, id, func(_ *userHandles[T], found *handle[T]) { value = found.value })
	return value, ok
}

// renew is like get, but also restarts the handle's lifetime.
func (h *handles[T]) renew(user, id string) (value T, ok bool) {
	ok = h.with(user, id, func(s *userHandles[T], found *handle[T]) {
		value, found.renewed = found.value, time.Now()
		found.expiry.Reset(h.lifetime)
		found.moveTo(&s.active)
	})
	return value, ok
}

// replace changes the value of a handle, if it still exists.
func (h *handles[T]) replace(user, id string, value T, bytes int) (err error) {
	h.with(user, id, func(s *userHandles[T], found *handle[T]) {
		if err = h.makeRoom(s, 0, bytes-found.bytes); err == nil && s.byID[id] != nil {
			s.bytes += bytes - found.bytes
			found.value, found.bytes = value, bytes
		}
	})
	return err
}

// markUsed records that a handle, whose value keeps some bytes in memory, is unlikely to be needed again. It keeps
// working until later ones evict it.
func (h *handles[T]) markUsed(user, id string, bytes int64) {
	h.with(user, id, func(s *userHandles[T], found *handle[T]) {
		found.usedBytes = bytes
		found.moveTo(&s.used)
		for s.used.Len() > h.maxUsed || s.used.Len() > 1 && s.usedBytes() > maxUsedBytes {
			s.drop(s.used.Front().Value.(*handle[T]))
		}
	})
}

func (s *userHandles[T]) usedBytes() (sum int64) {
	for e := s.used.Front(); e != nil; e = e.Next() {
		sum += e.Value.(*handle[T]).usedBytes
	}
	return sum
}

func (h *handles[T]) remove(user, id string) { h.with(user, id, (*userHandles[T]).drop) }

func (h *handles[T]) clear() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, s := range h.byUser {
		for _, found := range s.byID {
			s.drop(found)
		}
	}
	clear(h.byUser)
}

func (s *userHandles[T]) drop(h *handle[T]) {
	h.expiry.Stop()
	h.queue.Remove(h.element)
	delete(s.byID, h.id)
	s.bytes -= h.bytes
}

func (h *handle[T]) moveTo(queue *list.List) {
	if h.queue != nil {
		h.queue.Remove(h.element)
	}
	h.queue, h.element = queue, queue.PushBack(h)
}
