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
	writing   map[any]*job // by key
}

// A job is the writing of one file. It may take minutes, so it goes on while any caller wants the file.
type job struct {
	callers int // guarded by the lock of keptFiles
	ctx     context.Context
	abandon context.CancelFunc
	ended   chan struct{}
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
// for one writer, who finishes for them even if its own ctx ends. The caller releases the file,
// which stays readable until then even if evicted.
//
// A group is the keys of which a newer one makes the older ones obsolete, such as the states of
// one file group. Only the two that were used last are kept. All kept files together take at most
// half of the disk space that would be free without them, and their values a quarter as much
// memory as the space has. The newest file is kept whatever its size.
func Load[V any](ctx context.Context, s *Space, key, group any, write func(context.Context, *File) (V, int64, error)) (value V, _ *File, err error) {
	found, claimed, err := s.kept.findOrClaim(ctx, key)
	if err != nil {
		return value, nil, err
	} else if found != nil {
		return found.value.(V), found.file, nil
	}
	defer s.kept.unclaim(key)
	defer context.AfterFunc(ctx, func() { s.kept.leave(claimed) })()
	file, err := s.NewFile()
	if err != nil {
		return value, nil, err
	}
	defer file.Release()
	value, valueBytes, err := write(claimed.ctx, file)
	if err != nil {
		return value, nil, err
	}
	file.Retain()
	s.kept.add(&keptFile{key, group, file, value, valueBytes}, s.path(), s.spillingLimit/2)
	return value, file, nil
}

// findOrClaim returns an entry, with its file retained, or else a job that the caller does and then unclaims.
func (k *keptFiles) findOrClaim(ctx context.Context, key any) (*keptFile, *job, error) {
	for {
		k.mu.Lock()
		if at := slices.IndexFunc(k.entries, func(e *keptFile) bool { return e.key == key }); at >= 0 {
			defer k.mu.Unlock()
			found := k.entries[at]
			k.entries = append(slices.Delete(k.entries, at, at+1), found)
			found.file.Retain()
			return found, nil, nil
		}
		j := k.writing[key]
		if j == nil {
			defer k.mu.Unlock()
			j = &job{callers: 1, ended: make(chan struct{})}
			j.ctx, j.abandon = context.WithCancel(context.WithoutCancel(ctx))
			k.writing[key] = j
			return nil, j, nil
		}
		j.callers++
		k.mu.Unlock()
		select {
		case <-j.ended:
		case <-ctx.Done():
			k.leave(j)
			return nil, nil, ctx.Err()
		}
	}
}

func (k *keptFiles) leave(j *job) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if j.callers--; j.callers == 0 {
		j.abandon()
	}
}

func (k *keptFiles) unclaim(key any) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.writing[key].abandon()
	close(k.writing[key].ended)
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
