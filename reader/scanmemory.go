package reader

import "hudiflight/internal/lease"

// A ScanMemory bounds the pages that the cursors of many scans have open. When it runs short, cursors take
// turns, and one whose consumer has paused closes its pages. The more cursors there are, the smaller their batches.
type ScanMemory struct{ pool *lease.Pool }

// NewScanMemory returns one of so many bytes.
func NewScanMemory(bytes int64) *ScanMemory { return &ScanMemory{lease.NewPool(bytes)} }

const (
	// openColumnBytes is about what a decoder holds of one column: a page and a dictionary.
	openColumnBytes = 3 << 19
	// inflation is about how much larger a file is when it is decompressed.
	inflation = 4
	// freePageBytes need no lease, so that small files never wait for large ones.
	freePageBytes = 512 << 10
	// batchesInFlight is about how many of a cursor's batches can be on their way to a client.
	batchesInFlight = 4
	minBatchBytes   = 64 << 10
)

// openDecoder readies the cursor for the next batch of its task.
func (c *Cursor) openDecoder() error {
	if c.pages != nil {
		c.batcher.aimAt(int(max(c.scan.reader.options.Memory.pool.EqualShare()/batchesInFlight, minBatchBytes)))
	}
	if c.decoder != nil {
		return nil
	}
	if c.pages != nil {
		if bytes := c.pageBytes(); bytes > freePageBytes {
			if err := c.pages.Acquire(c.scan.ctx, bytes); err != nil {
				return err
			}
		}
	}
	c.decoder = c.task.newDecoder()
	return nil
}

// pageBytes estimates what the task's decoder keeps from one batch to the next.
func (c *Cursor) pageBytes() int64 {
	if c.scan.rowsLeft(c.task) <= int64(c.batcher.rows) { // It ends with its first batch, as a look-up does.
		return 0
	}
	slice, columns := c.task.slice, c.scan.reader.needed
	if slice.hot != nil && slice.patch == nil {
		return min(int64(len(slice.hot.base.coldColumns(columns)))*openColumnBytes, slice.hot.base.key.Size*inflation)
	}
	bytes := int64(len(columns)) * openColumnBytes
	if slice.patch == nil {
		bytes = min(bytes, slice.base.file.Size()*inflation)
	}
	return bytes
}

// closeDecoder frees the open pages. A new decoder can go on from any row.
func (c *Cursor) closeDecoder() {
	if c.decoder != nil {
		c.decoder.close()
		c.decoder = nil
	}
}
