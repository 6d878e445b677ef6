package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"
	"time"

	"hudiflight/internal/fault"
)

const (
	unknownSize = -1
	// headBytes are fetched to learn a file's size. Most of Hudi's metadata fits.
	headBytes = 128 << 10
	// tailBytes are fetched when a read reaches the end of an immutable file. That is enough for a
	// footer with Hudi's Bloom filter, and the indexes before it.
	tailBytes = 1 << 20
	// stepBytes must arrive within each timeout, or the transfer counts as stalled.
	stepBytes = 256 << 10
)

var errReplaced = errors.New("the file was replaced while it was read; run the query again")

// A file is an open object. Its size is fixed when it is listed or opened.
type file struct {
	ctx       context.Context
	store     *store
	name, key string
	size      int64

	cacheable     bool
	listedVersion string // the version in the listing, if name and size do not identify the file

	buffered atomic.Pointer[bufferedRange] // the head or the tail
	first    atomic.Pointer[objectVersion] // as the first read found it
}

type bufferedRange struct {
	offset int64
	bytes  []byte
}

func (f *file) Size() int64  { return f.size }
func (f *file) Close() error { return nil }

func (f *file) ReadAt(p []byte, offset int64) (int, error) { return f.ReadAtContext(f.ctx, p, offset) }

// ReadAtContext implements [storage.RemoteFile].
func (f *file) ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, f.fail(fs.ErrInvalid)
	}
	n := int(min(int64(len(p)), max(f.size-offset, 0)))
	if n > 0 {
		if err := f.read(ctx, p[:n], offset); err != nil {
			return 0, err
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (f *file) fail(err error) error {
	return &fs.PathError{Op: "read", Path: f.store.Location(f.name), Err: err}
}

// read fills p, which lies within the file.
func (f *file) read(ctx context.Context, p []byte, offset int64) error {
	end, buffered := offset+int64(len(p)), f.buffered.Load()
	if buffered == nil || offset < buffered.offset || end > buffered.offset+int64(len(buffered.bytes)) {
		if end < f.size || len(p) >= tailBytes || !immutable(f.key) {
			return f.load(ctx, p, offset)
		}
		n := min(f.size, tailBytes)
		buffered = &bufferedRange{f.size - n, make([]byte, n)}
		if err := f.load(ctx, buffered.bytes, buffered.offset); err != nil {
			return err
		}
		f.buffered.Store(buffered)
	}
	copy(p, buffered.bytes[offset-buffered.offset:])
	return nil
}

// load fills p from the disk cache, or else from the store.
func (f *file) load(ctx context.Context, p []byte, offset int64) error {
	s := f.store
	if s.disk == nil || !f.cacheable {
		return f.fetch(ctx, p, offset)
	}
	identity, began, hit := fmt.Sprintf("%q %q %q", s.client().origin(), f.key, f.listedVersion), time.Now(), true
	err := s.disk.Read(identity, f.size, p, offset, func(p []byte, offset int64) error {
		hit = false
		return f.fetch(ctx, p, offset)
	})
	if hit {
		s.observe(Request{Service: "disk", Operation: "get", Bytes: int64(len(p)), Duration: time.Since(began)})
	}
	return err
}

// fetch fills p, or as much of it as a file of unknown size has. A transfer that
// breaks off is resumed.
func (f *file) fetch(ctx context.Context, p []byte, offset int64) error {
	err := f.store.request(ctx, "get", func(ctx context.Context, progress func(int)) error {
		r, err := f.store.client().get(ctx, f.key, offset, int64(len(p)))
		if err != nil {
			return err
		}
		defer r.body.Close()
		if err := f.check(r, offset); err != nil {
			return err
		}
		for p = p[:min(int64(len(p)), f.size-offset)]; len(p) > 0; {
			n, err := io.ReadFull(r.body, p[:min(len(p), stepBytes)])
			p, offset = p[n:], offset+int64(n)
			if progress(n); errors.As(err, new(*failure)) {
				return err
			} else if err != nil {
				return errCutShort
			}
		}
		return nil
	})
	if errors.Is(err, errPastEnd) && f.size != unknownSize {
		err = fault.Corrupt("it ends before byte %d of the %d that were written", offset, f.size)
	}
	if errors.Is(err, fault.ErrCorrupt) {
		f.store.dropVersion(f.key) // It may have been listed while it was written.
	}
	if err != nil {
		return f.fail(err)
	}
	return nil
}

// check fails if a reply comes from another version of the object than the first reply did. A log
// file may have grown in between.
func (f *file) check(r reply, offset int64) error {
	if r.offset != offset || r.size < 0 {
		return errors.New("the store does not serve ranges of files")
	}
	if f.size == unknownSize {
		f.size = r.size
	}
	f.first.CompareAndSwap(nil, &objectVersion{r.size, r.version})
	switch first := f.first.Load(); {
	case r.version != first.version && (r.size <= first.size || !isLog(f.key)):
		return errReplaced
	case r.size < f.size || r.size > f.size && immutable(f.key):
		return fault.Corrupt("it has %d bytes, not the %d that were written", r.size, f.size)
	}
	return nil
}
