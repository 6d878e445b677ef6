package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sort"

	native "github.com/colinmarc/hdfs/v2"

	"hudiflight/internal/fault"
)

// maxFileSize is more than any file has.
const maxFileSize = 1 << 60

// A File is read from front to back.
type File struct {
	// Size includes all that a writer which is still open has flushed.
	Size int64
	// ID is as in an [Entry].
	ID uint64

	cluster *Cluster
	session *session
	reader  *native.FileReader
	err     error // of the library
}

// Open opens a file for reading from an offset on. ctx also governs the reads. The caller must Close the file.
func (c *Cluster) Open(ctx context.Context, name string, offset int64) (*File, error) {
	s, reader, err := c.find(ctx, name)
	if err != nil {
		return nil, err
	}
	status := statusOf(reader.Stat())
	f := &File{ID: status.GetFileId(), cluster: c, session: s, reader: reader}
	if reader.Stat().IsDir() {
		err = errors.New("it is a directory")
	} else if status.GetEcPolicy() != nil {
		err = fault.Unsupported("erasure-coded files are not supported; copy the table to a replicated directory")
	} else if f.Size, f.err = visibleSize(reader); f.err != nil {
		err = s.explain(f.err)
	} else {
		_, err = reader.Seek(min(offset, f.Size), io.SeekStart)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// visibleSize returns how many bytes can be read. While a writer has a file open, only the data
// nodes know the length of its last block. The library asks them on the first read, but does not
// tell what it learned, except by refusing to seek past it.
func visibleSize(reader *native.FileReader) (int64, error) {
	// The library locates only the blocks within the name node's length, which a new block is not.
	status := statusOf(reader.Stat())
	known := status.Length
	status.Length = new(uint64(maxFileSize))
	_, err := reader.Read(nil)
	if status.Length = known; err != nil {
		// A writer may have been given a block that it has yet to create.
		if _, err = reader.Read(nil); err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
	}
	return int64(sort.Search(maxFileSize, func(size int) bool {
		_, err := reader.Seek(int64(size)+1, io.SeekStart) // It makes no request.
		return err != nil
	})), nil
}

func (f *File) Read(p []byte) (int, error) {
	n, err := f.reader.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	f.err = err
	return n, fmt.Errorf("%w: no data node gives the block: %s", ErrFailed, causeOf(err))
}

// Close gives the file's connection to the next request.
func (f *File) Close() error {
	err := f.reader.Close()
	f.cluster.release(f.session, f.err)
	return err
}
