package mdt

import (
	"context"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"hudiflight/internal/cache"
	"hudiflight/internal/parallel"
	"hudiflight/storage"
)

const (
	// endBytes cover a log block's header, or an HFile's root index, file info and trailer.
	endBytes = 64 << 10
	// A file of up to wholeBytes is fetched whole.
	wholeBytes = 256 << 10
	// maxPrefetchedShards is the most shards that are worth opening before a key leads to them.
	maxPrefetchedShards = 16
)

type prefetchedKey shardsKey

// Prefetch opens some indexes of a remote table at the same time, where look-ups would open one
// after another, a shard at a time. A failure is left for the look-up that meets it.
func (t *Table) Prefetch(ctx context.Context, indexes []string) {
	_, _ = parallel.Map(indexes, func(index string) (bool, error) {
		return cache.Load(ctx, t.cache, prefetchedKey{t.id(), index}, func() (bool, int64, error) {
			set, _ := t.shards(ctx, index)
			if shards := slices.Concat(slices.Collect(maps.Values(set))...); len(shards) <= maxPrefetchedShards {
				_, _ = parallel.Map(shards, func(s *shard) ([]*layer, error) { return t.layers(ctx, s) })
			}
			return true, 0, ctx.Err()
		})
	})
}

// mapReads is [parallel.Map] on a remote table. On a local one, where the calls take less time than
// starting goroutines, it makes them in turn.
func mapReads[In, Out any](t *Table, inputs []In, read func(In) (Out, error)) ([]Out, error) {
	if storage.IsRemote(t.store) {
		return parallel.Map(inputs, read)
	}
	return parallel.MapWith(1, inputs, read)
}

// A remoteStore holds a metadata table on an object store. Finding a log's blocks and opening their
// HFiles takes several reads, each of which depends on the one before, but nearly all lie at the
// file's two ends. So it fetches both ends at once, by the size that a listing gave, and caches them.
type remoteStore struct {
	storage.Store
	cache  *cache.Cache
	listed sync.Map // of storage.Entry, by path
}

func (s *remoteStore) IsRemote() bool { return true }

func (s *remoteStore) List(ctx context.Context, dir string) ([]storage.Entry, error) {
	entries, err := s.Store.List(ctx, dir)
	for _, entry := range entries {
		if entry.Size > 0 && !strings.HasPrefix(dir, ".hoodie") {
			s.listed.Store(path.Join(dir, entry.Name), entry)
		}
	}
	return entries, err
}

func (s *remoteStore) OpenSized(ctx context.Context, name string, size int64) (storage.File, error) {
	return storage.OpenSized(ctx, s.Store, name, size)
}

func (s *remoteStore) Open(ctx context.Context, name string) (storage.File, error) {
	listed, ok := s.listed.Load(name)
	if !ok {
		return s.Store.Open(ctx, name)
	}
	entry := listed.(storage.Entry)
	file, err := s.OpenSized(ctx, name, entry.Size)
	if err != nil || file.Size() != entry.Size {
		return file, err
	}
	return &remoteFile{file, ctx, s.cache, endsKey{s.Location(name), entry}}, nil
}

type endsKey struct {
	location string
	listed   storage.Entry
}

// A remoteFile serves the reads that lie within one of its ends from the cache.
type remoteFile struct {
	storage.File
	ctx   context.Context
	cache *cache.Cache
	key   endsKey
}

// An extent is the bytes [offset, end) of a file.
type extent struct{ offset, end int64 }

func (f *remoteFile) ends() []extent {
	tail := extent{f.Size() - endBytes, f.Size()}
	switch {
	case f.Size() <= wholeBytes:
		return []extent{{0, f.Size()}}
	case path.Ext(f.key.listed.Name) == ".hfile":
		return []extent{tail}
	}
	return []extent{{0, endBytes}, tail}
}

func (f *remoteFile) ReadAt(p []byte, offset int64) (int, error) {
	ends := f.ends()
	at := slices.IndexFunc(ends, func(e extent) bool { return e.offset <= offset && offset+int64(len(p)) <= e.end })
	if at < 0 {
		return f.File.ReadAt(p, offset)
	}
	fetched, err := cache.Load(f.ctx, f.cache, f.key, func() ([][]byte, int64, error) {
		fetched, err := parallel.Map(ends, func(e extent) ([]byte, error) {
			data := make([]byte, e.end-e.offset)
			_, err := io.ReadFull(io.NewSectionReader(f.File, e.offset, e.end-e.offset), data)
			return data, err
		})
		return fetched, int64(len(fetched) * len(fetched[0])), err
	})
	if err != nil {
		return 0, err
	}
	return copy(p, fetched[at][offset-ends[at].offset:]), nil
}
