package bucket

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"hudiflight/internal/cache"
	"hudiflight/storage"
)

// A store is a prefix in a bucket.
type store struct {
	address
	*sharedBucket
	attempts int // or 0 for the default
	timeout  time.Duration
	observer func(Request) // or nil
}

// An objectVersion identifies an object's content, as a listing or a read reported it.
type objectVersion struct {
	size    int64
	version string
}

// immutable reports whether Hudi writes a file once. It appends to logs, and
// replaces properties and some files of the timeline.
func immutable(key string) bool {
	extension := path.Ext(key)
	return extension == ".parquet" || extension == ".orc" || extension == ".hfile"
}

func isLog(key string) bool { return strings.Contains(path.Base(key), ".log.") }

// isHudiMetadata reports whether a file lies under .hoodie, as those of indexes do.
func isHudiMetadata(key string) bool { return strings.Contains("/"+key, "/.hoodie/") }

// IsRemote implements [storage.RemoteStore].
func (*store) IsRemote() bool { return true }

func (s *store) List(ctx context.Context, dir string) ([]storage.Entry, error) {
	prefix := strings.TrimPrefix(s.key(dir)+"/", "/")
	objects, err := s.listAll(ctx, prefix)
	if err == nil && len(objects) == 0 && prefix != "" {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, &fs.PathError{Op: "list", Path: s.Location(dir), Err: err}
	}
	entries := make([]storage.Entry, 0, len(objects))
	for _, o := range objects {
		name, isDir := strings.CutSuffix(strings.TrimPrefix(o.Name, prefix), "/")
		switch {
		case name == "" || name == "." || name == "..": // The directory's own marker, or a name that no path can have.
		case isDir:
			entries = append(entries, storage.Entry{Name: name, IsDir: true})
		default:
			entries = append(entries, storage.Entry{Name: name, Size: o.Size, Modified: o.Modified.UTC()})
			s.cacheVersion(o)
		}
	}
	// Some writers mark a directory with an empty file of the same name. The directory has no time,
	// so it sorts first and the file is dropped.
	slices.SortFunc(entries, func(a, b storage.Entry) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), a.Modified.Compare(b.Modified))
	})
	return slices.CompactFunc(entries, func(a, b storage.Entry) bool { return a.Name == b.Name }), nil
}

func (s *store) listAll(ctx context.Context, prefix string) (all []object, err error) {
	for token := ""; ; {
		var page []object
		var next string
		err := s.request(ctx, "list", func(ctx context.Context, _ func(int)) (err error) {
			page, next, err = s.client().list(ctx, prefix, token)
			return err
		})
		if all = append(all, page...); err != nil || next == "" {
			return all, err
		} else if next == token {
			return nil, errors.New("the store repeats a page of the listing")
		}
		token = next
	}
}

// cacheVersion records what a listing said of an immutable file under .hoodie.
func (s *store) cacheVersion(o object) {
	if !immutable(o.Name) || !isHudiMetadata(o.Name) {
		return
	}
	latest, ok := cache.Get[*atomic.Pointer[objectVersion]](s.listed, o.Name)
	if !ok {
		latest = new(atomic.Pointer[objectVersion])
		defer s.listed.Put(o.Name, latest, int64(len(o.Name)+len(o.version)))
	}
	latest.Store(&objectVersion{o.Size, o.version + " " + o.Modified.UTC().String()})
}

// cachedVersion returns nil for a file that has not been listed lately.
func (s *store) cachedVersion(key string) *objectVersion {
	if latest, ok := cache.Get[*atomic.Pointer[objectVersion]](s.listed, key); ok {
		return latest.Load()
	}
	return nil
}

func (s *store) dropVersion(key string) {
	if latest, ok := cache.Get[*atomic.Pointer[objectVersion]](s.listed, key); ok {
		latest.Store(nil)
	}
}

func (s *store) Open(ctx context.Context, name string) (storage.File, error) {
	if listed := s.cachedVersion(s.key(name)); listed != nil {
		return s.OpenSized(ctx, name, listed.size)
	}
	f := &file{ctx: ctx, store: s, name: name, key: s.key(name), size: unknownSize}
	head := make([]byte, headBytes)
	if err := f.fetch(ctx, head, 0); errors.Is(err, errPastEnd) {
		f.size = 0
	} else if err != nil {
		return nil, err
	}
	f.buffered.Store(&bufferedRange{0, head[:min(f.size, headBytes)]})
	return f, nil
}

// OpenSized implements [storage.SizedOpener].
func (s *store) OpenSized(ctx context.Context, name string, size int64) (storage.File, error) {
	f := &file{ctx: ctx, store: s, name: name, key: s.key(name), size: size}
	// HDFS lists a file without the bytes that an open writer has flushed. A table's logs are sized
	// by reading them, but those of its indexes by the listing.
	if s.service == hdfsService && isHudiMetadata(f.key) && isLog(f.key) && !immutable(f.key) {
		return s.Open(ctx, name)
	}
	// A data file's name holds its commit time, so the name identifies it. Names under .hoodie
	// recur when a table is created again, so such a file goes in the disk cache only if a listing
	// has given its version.
	if !isHudiMetadata(f.key) {
		f.cacheable = immutable(f.key)
	} else if listed := s.cachedVersion(f.key); listed != nil {
		f.cacheable, f.listedVersion = true, listed.version
	}
	return f, ctx.Err()
}
