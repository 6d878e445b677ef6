package spill

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
)

const (
	// keptPerGroup is two because finding changes compares two states of a file group.
	keptPerGroup = 2
	maxKeptFiles = 1024
)

// halfOfFreeSpace leaves the other half to queries that spill, and to the disk's other users.
func halfOfFreeSpace(dir string, kept int64) int64 {
	if free, known := freeBytes(dir); known {
		return (free + kept) / 2
	}
	return 4 << 30
}

// keptFiles are the finished files that wait to be read again.
type keptFiles struct {
	mu      sync.Mutex
	entries []*keptFile // the least recently used first
	// diskLimit returns what the files in dir may take, given what they take now.
	diskLimit func(dir string, kept int64) int64
	writing   map[any]chan struct{} // by key; closed when the writer has ended
}

// A keptFile is a file and the value in memory that says what is where in it.
type keptFile struct {
	key, group any
	file       *File
	value      any
	valueBytes int64
}

// Load returns the file that is kept under key, and the value that describes it. Failing that, it
// has write fill a new file and return its value, with the value's size. Concurrent callers wait
// for one writer. The caller releases the file, which stays readable until then even if evicted.
//
// A group is the keys of which a newer one makes the older ones obsolete, such as the states of
// one file group. Only the two that were used last are kept. All kept files together take at most
// half of the disk space that would be free without them, and their values a quarter as much
// memory as the space has. The newest file is kept whatever its size.
func Load[V any](ctx context.Context, s *Space, key, group any, write func(*File) (V, int64, error)) (value V, _ *File, err error) {
	found, err := s.kept.findOrClaim(ctx, key)
	if err != nil {
		return value, nil, err
	} else if found != nil {
		return found.value.(V), found.file, nil
	}
	defer s.kept.unclaim(key)
	file, err := s.NewFile()
	if err != nil {
		return value, nil, err
	}
	defer file.Release()
	value, valueBytes, err := write(file)
	if err != nil {
		return value, nil, err
	}
	file.Retain()
	s.kept.add(&keptFile{key, group, file, value, valueBytes}, s.path(), s.spillingLimit/2)
	return value, file, nil
}

// findOrClaim returns an entry, with its file retained. If it returns nil, the caller is the key's
// writer until it calls unclaim.
func (k *keptFiles) findOrClaim(ctx context.Context, key any) (*keptFile, error) {
	for {
		k.mu.Lock()
		if at := slices.IndexFunc(k.entries, func(e *keptFile) bool { return e.key == key }); at >= 0 {
			defer k.mu.Unlock()
			found := k.entries[at]
			k.entries = append(slices.Delete(k.entries, at, at+1), found)
			found.file.Retain()
			return found, nil
		}
		ended, claimed := k.writing[key]
		if !claimed {
			defer k.mu.Unlock()
			k.writing[key] = make(chan struct{})
			return nil, nil
		}
		k.mu.Unlock()
		select {
		case <-ended:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (k *keptFiles) unclaim(key any) {
	k.mu.Lock()
	defer k.mu.Unlock()
	close(k.writing[key])
	delete(k.writing, key)
}

func (k *keptFiles) add(added *keptFile, dir string, memoryLimit int64) {
	k.mu.Lock()
	defer k.mu.Unlock()
	added.file.Retain()
	k.entries = append(k.entries, added)
	diskBytes, _ := k.bytes()
	diskLimit, inGroup := k.diskLimit(dir, diskBytes), 0
	for at := len(k.entries) - 1; at >= 0; at-- {
		if k.entries[at].group == added.group {
			if inGroup++; inGroup > keptPerGroup {
				k.evict(at)
			}
		}
	}
	for len(k.entries) > 1 {
		if disk, memory := k.bytes(); disk <= diskLimit && memory <= memoryLimit && len(k.entries) <= maxKeptFiles {
			return
		}
		// The older of two random files goes. If it were always the oldest, a repeated scan of
		// more than fits would evict each file just before it is needed.
		others := len(k.entries) - 1
		k.evict(min(rand.N(others), rand.N(others)))
	}
}

func (k *keptFiles) bytes() (disk, memory int64) {
	for _, e := range k.entries {
		disk, memory = disk+e.file.size, memory+e.valueBytes
	}
	return disk, memory
}

func (k *keptFiles) evict(at int) {
	k.entries[at].file.Release()
	k.entries = slices.Delete(k.entries, at, at+1)
}

// evictAll reports whether any file was kept.
func (k *keptFiles) evictAll() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	had := len(k.entries) > 0
	for len(k.entries) > 0 {
		k.evict(len(k.entries) - 1)
	}
	return had
}
