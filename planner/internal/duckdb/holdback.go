package duckdb

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
	"hudiflight/internal/spill"
)

const (
	// holdInMemoryBytes keeps small results off the disk.
	holdInMemoryBytes = 1 << 20
	// holdFactor times the engine's memory is the most of one result that is held back.
	holdFactor = 16
)

// A holdBack keeps a result from its consumer while the engine's memory, or the user's, is more than half full. A query that then runs out
// of memory has delivered nothing, and can be run again. One that does not frees its memory at once, however slow its consumer is.
type holdBack struct {
	engine  *Engine
	crowded func() bool
	emit    func(arrow.RecordBatch) bool

	// The first batches are in memory, and the rest in the file.
	inMemory []arrow.RecordBatch
	file     *spill.File
	inFile   []spill.Extent
	bytes    int64
	gaveUp   bool
}

// add takes the next batch. It fails with errAbandoned if the consumer wants no more.
func (h *holdBack) add(batch arrow.RecordBatch) error {
	if !h.gaveUp && (h.bytes > 0 || h.crowded()) {
		if h.hold(batch) {
			return nil
		}
		h.gaveUp = true
		if err := h.flush(); err != nil {
			return err
		}
	}
	return h.deliver(batch)
}

// hold reports false if the result is too large, or the disk is full. The query can do without.
func (h *holdBack) hold(batch arrow.RecordBatch) bool {
	h.bytes += 1 + columnar.Size(batch.Columns()...)
	if h.bytes <= holdInMemoryBytes {
		batch.Retain()
		h.inMemory = append(h.inMemory, batch)
		return true
	} else if h.bytes/holdFactor > h.engine.memory {
		return false
	}
	var err error
	if h.file == nil {
		if h.file, err = spill.New(h.engine.tempDir.Path, 0).NewFile(); err != nil {
			return false
		}
	}
	extent, err := h.file.Write(batch)
	if err == nil {
		h.inFile = append(h.inFile, extent)
	}
	return err == nil
}

// flush delivers what is held.
func (h *holdBack) flush() error {
	defer h.drop()
	for _, batch := range h.inMemory {
		if err := h.deliver(batch); err != nil {
			return err
		}
	}
	for _, extent := range h.inFile {
		batch, err := h.file.Read(memory.DefaultAllocator, extent)
		if err != nil {
			return err
		}
		err = h.deliver(batch)
		if batch.Release(); err != nil {
			return err
		}
	}
	return nil
}

func (h *holdBack) deliver(batch arrow.RecordBatch) error {
	if !h.emit(batch) {
		return errAbandoned
	}
	return nil
}

func (h *holdBack) drop() {
	for _, batch := range h.inMemory {
		batch.Release()
	}
	if h.file != nil {
		h.file.Release()
	}
	h.inMemory, h.file, h.inFile = nil, nil, nil
}
