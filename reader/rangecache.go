package reader

import (
	"bytes"
	"context"
	"sync/atomic"

	"hudiflight/internal/cache"
	"hudiflight/storage"
)

// lookUpBytes is as much of a file as a look-up reads: a dictionary and a page of a few columns.
const lookUpBytes = 4 << 20

// A rangeKey identifies some bytes of a base file.
type rangeKey struct {
	file         fileKey
	offset, size int64
}

// A rangeCache is an open base file that keeps what is read of it, up to lookUpBytes. A look-up
// that is repeated then makes no request, while a scan of a large file leaves little in the cache.
type rangeCache struct {
	storage.RemoteFile
	cache *cache.Cache
	key   fileKey
	read  atomic.Int64
}

// cachingRanges returns a remote base file that caches ranges, if the reader has a filter.
func (r *Reader) cachingRanges(file storage.RemoteFile, key fileKey) storage.RemoteFile {
	if r.options.Filter == nil {
		return file
	}
	return &rangeCache{RemoteFile: file, cache: r.cache(), key: key}
}

// ReadAtContext implements [storage.RemoteFile].
func (f *rangeCache) ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error) {
	key := rangeKey{f.key, offset, int64(len(p))}
	withinLimit := f.read.Add(key.size) <= lookUpBytes
	if cached, ok := cache.Get[[]byte](f.cache, key); ok {
		return copy(p, cached), nil
	}
	n, err := f.RemoteFile.ReadAtContext(ctx, p, offset)
	if n == len(p) && withinLimit {
		f.cache.Put(key, bytes.Clone(p), key.size)
	}
	return n, err
}
