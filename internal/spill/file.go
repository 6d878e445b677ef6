package spill

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/fault"
)

// A File holds Arrow batches. It has no name, so its space is freed when it is released, or when
// the process ends in whatever way. One goroutine at a time may write, and any number may read.
type File struct {
	space *Space
	file  *os.File
	named bool // on Windows, where an open file cannot be removed
	size  int64
	users atomic.Int32
}

// An Extent is the place of one batch in a [File].
type Extent struct{ offset, size int64 }

// NewFile returns an empty file, which the caller releases.
func (s *Space) NewFile() (*File, error) {
	file, err := os.CreateTemp(s.path(), prefix)
	if err != nil {
		return nil, s.writeError(err)
	}
	f := &File{space: s, file: file, named: os.Remove(file.Name()) != nil}
	f.users.Store(1)
	return f, nil
}

func (s *Space) writeError(err error) error {
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err // The file is no longer there under that name.
	}
	// The error is not wrapped, so that a missing temp_dir does not pass for a missing file of the table.
	return fault.Limit("the merge does not fit in memory, and cannot be written to temp_dir (%s): %v; "+
		"make room there, set temp_dir to a larger disk, raise memory, or compact the table", s.path(), err)
}

// writeBuffers gather the many small writes of one batch.
var writeBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 256<<10) }}

// Write appends a batch.
func (f *File) Write(batch arrow.RecordBatch) (Extent, error) {
	start := f.size
	buffer := writeBuffers.Get().(*bufio.Writer)
	defer writeBuffers.Put(buffer)
	buffer.Reset(appender{f})
	defer buffer.Reset(nil)

	stream := ipc.NewWriter(buffer, ipc.WithSchema(batch.Schema()))
	err := errors.Join(stream.Write(batch), stream.Close())
	if diskErr := buffer.Flush(); diskErr != nil { // It repeats the error of any earlier write.
		return Extent{}, f.space.writeError(diskErr)
	}
	return Extent{start, f.size - start}, err
}

type appender struct{ *File }

func (a appender) Write(data []byte) (int, error) {
	n, err := a.file.WriteAt(data, a.size)
	if errors.Is(err, syscall.ENOSPC) && a.space.kept.evictAll() {
		n, err = a.file.WriteAt(data, a.size)
	}
	a.size += int64(n)
	a.space.diskBytes.Add(int64(n))
	return n, err
}

// Read returns a batch, which the caller releases.
func (f *File) Read(mem memory.Allocator, at Extent) (arrow.RecordBatch, error) {
	stream, err := ipc.NewReader(io.NewSectionReader(f.file, at.offset, at.size), ipc.WithAllocator(mem))
	if err != nil {
		return nil, f.space.readError(err)
	}
	defer stream.Release()
	batch, err := stream.Read()
	if err != nil {
		return nil, f.space.readError(err)
	}
	batch.Retain()
	return batch, nil
}

func (s *Space) readError(err error) error {
	return fmt.Errorf("reading back from temp_dir (%s): %w", s.path(), err)
}

// Retain adds a user, who must release the file.
func (f *File) Retain() { f.users.Add(1) }

// Release frees the file's space, once its last user has called it.
func (f *File) Release() {
	if f.users.Add(-1) > 0 {
		return
	}
	f.file.Close()
	if f.space.diskBytes.Add(-f.size); f.named {
		_ = os.Remove(f.file.Name()) // Nobody is left to tell.
	}
}
