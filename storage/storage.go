// Package storage is the read-only view of files that the rest of flightd uses.
// Implement [Store] to read tables from somewhere new.
package storage

import (
	"context"
	"io"
	"path"
	"time"
)

// A Store is a tree of files. Names are slash-separated and relative to its
// root, which is named "". A name that does not exist gives an error that
// matches [io/fs.ErrNotExist]. A Store is safe for concurrent use.
type Store interface {
	// List returns the entries directly inside dir, sorted by name.
	List(ctx context.Context, dir string) ([]Entry, error)
	// Open opens a file. ctx also governs the reads from it.
	Open(ctx context.Context, name string) (File, error)
	// Location returns the full path or URL of a name, for messages and as a cache key. Different
	// files have different locations, across all stores.
	Location(name string) string
}

// An Entry is a file or a directory.
type Entry struct {
	Name     string // the last element only
	IsDir    bool
	Size     int64
	Modified time.Time
}

// A File allows concurrent reads at any offset.
type File interface {
	io.ReaderAt
	io.Closer
	// Size is the length that the file had when it was opened.
	Size() int64
}

// A RemoteFile is a File whose every read costs a round trip, so that it pays to
// read ahead.
type RemoteFile interface {
	File
	// ReadAtContext is ReadAt under the given context, in place of the one that the file was opened
	// with.
	ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error)
}

// A RemoteStore is a Store that can tell whether its files lie across a network.
type RemoteStore interface {
	IsRemote() bool
}

// IsRemote reports whether each request to a store costs a round trip, so that it pays to make several at once.
func IsRemote(store Store) bool {
	remote, ok := store.(RemoteStore)
	return ok && remote.IsRemote()
}

// A SizedOpener is a Store that saves a request when it is told a file's size.
type SizedOpener interface {
	OpenSized(ctx context.Context, name string, size int64) (File, error)
}

// OpenSized opens a file whose size is already known, as from a listing. If the file is a log that
// has grown since, only its first size bytes may be read. A missing or truncated file may not be
// noticed until it is read.
func OpenSized(ctx context.Context, store Store, name string, size int64) (File, error) {
	if opener, ok := store.(SizedOpener); ok && size > 0 {
		return opener.OpenSized(ctx, name, size)
	}
	return store.Open(ctx, name)
}

// ReadFile returns the whole of a small file.
func ReadFile(ctx context.Context, store Store, name string) ([]byte, error) {
	return ReadFileSized(ctx, store, name, 0)
}

// ReadFileSized is [ReadFile] for a file whose size is already known: see [OpenSized].
func ReadFileSized(ctx context.Context, store Store, name string, size int64) ([]byte, error) {
	file, err := OpenSized(ctx, store, name, size)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, file.Size())
	_, err = io.ReadFull(io.NewSectionReader(file, 0, file.Size()), data)
	return data, err
}

// Sub returns the part of a store that lies under dir.
func Sub(store Store, dir string) Store {
	return sub{store, dir}
}

type sub struct {
	parent Store
	dir    string
}

func (s sub) List(ctx context.Context, dir string) ([]Entry, error) {
	return s.parent.List(ctx, s.join(dir))
}

func (s sub) Open(ctx context.Context, name string) (File, error) {
	return s.parent.Open(ctx, s.join(name))
}

func (s sub) OpenSized(ctx context.Context, name string, size int64) (File, error) {
	return OpenSized(ctx, s.parent, s.join(name), size)
}

func (s sub) IsRemote() bool { return IsRemote(s.parent) }

func (s sub) Location(name string) string { return s.parent.Location(s.join(name)) }

// join resolves name as if dir were the root, so that ".." cannot leave it.
func (s sub) join(name string) string {
	return path.Join(s.dir, path.Clean("/" + name)[1:])
}
