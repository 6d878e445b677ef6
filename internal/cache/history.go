package cache

import "hash/maphash"

const (
	// bytesPerSlot makes a history a 64th of the size of its cache.
	bytesPerSlot = 512
	// A slot has a time in its low bits, and the top of a key's hash in the rest.
	timeMask = 1<<48 - 1
)

// A history remembers when evicted keys were last used. Each key has one slot, chosen by its hash,
// so it may be forgotten or, rarely, taken for another. That costs at most a hit.
type history struct {
	seed  maphash.Seed
	size  uint64
	slots []uint64 // nil until the first eviction
}

func newHistory(cacheBytes int64) history {
	return history{seed: maphash.MakeSeed(), size: uint64(max(cacheBytes/bytesPerSlot, 1))}
}

func (h *history) record(key any, lastUse uint64) {
	if h.slots == nil {
		h.slots = make([]uint64, h.size)
	}
	hash := maphash.Comparable(h.seed, key)
	h.slots[hash%h.size] = hash&^timeMask | lastUse&timeMask
}

// lastUse returns 0 for a key that it does not know.
func (h *history) lastUse(key any) uint64 {
	if h.slots == nil {
		return 0
	}
	hash := maphash.Comparable(h.seed, key)
	if slot := h.slots[hash%h.size]; slot&^timeMask == hash&^timeMask {
		return slot & timeMask
	}
	return 0
}
