package table

import (
	"bytes"
	"context"
	"io"

	"hudiflight/internal/cache"
	"hudiflight/internal/format/logfile"
	"hudiflight/storage"
)

const (
	// A remote log of up to smallLogBytes arrives whole when it is opened, so its blocks are kept.
	smallLogBytes = 128 << 10
	// A remote block of up to wholeBlockBytes is fetched in one request, whatever is read of it.
	wholeBlockBytes = 2 << 20
)

// A blockBytesKey identifies the stored bytes of a log block. Logs are only ever appended to.
type blockBytesKey struct {
	location     string
	offset, size int64
	instant      string
}

func (s *Snapshot) blockBytesKey(block *LogBlock) blockBytesKey {
	return blockBytesKey{s.Table().store.Location(block.File), block.Offset, block.Size, block.Instant}
}

// OpenBlock opens the log file that holds a block. Only that block may be read from it.
func (s *Snapshot) OpenBlock(ctx context.Context, block *LogBlock) (storage.File, error) {
	store := s.Table().store
	whole := storage.IsRemote(store) && block.Size <= wholeBlockBytes
	if whole {
		if data, cached := cache.Get[[]byte](s.Table().options.Cache, s.blockBytesKey(block)); cached {
			return fetchedBlock{block, data}, nil
		}
	}
	file, err := storage.OpenSized(ctx, store, block.File, block.Offset+block.Size)
	if err != nil || !whole {
		return file, err
	}
	defer file.Close()
	data, err := readBlock(file, block)
	return fetchedBlock{block, data}, err
}

// cacheSmallLog keeps the blocks of a small remote log that has just been scanned.
func (s *Snapshot) cacheSmallLog(file storage.File, index *logfile.Index) {
	if _, remote := file.(storage.RemoteFile); !remote || file.Size() > smallLogBytes {
		return
	}
	for _, block := range index.Blocks {
		if data, err := readBlock(file, block); err == nil {
			s.Table().options.Cache.Put(s.blockBytesKey(block), data, block.Size)
		}
	}
}

func readBlock(file storage.File, block *LogBlock) ([]byte, error) {
	data := make([]byte, block.Size)
	_, err := io.ReadFull(io.NewSectionReader(file, block.Offset, block.Size), data)
	return data, err
}

// A fetchedBlock is a log file of which one block is in memory.
type fetchedBlock struct {
	block *LogBlock
	data  []byte
}

func (f fetchedBlock) Size() int64  { return f.block.Offset + f.block.Size }
func (f fetchedBlock) Close() error { return nil }

func (f fetchedBlock) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(f.data).ReadAt(p, offset-f.block.Offset)
}
