package cdc

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
	"hudiflight/internal/spill"
	"hudiflight/reader"
)

// A history holds the changes of a run in a temporary file. They arrive in no order, and are read by
// slot: each commit has one for its deletes, and the next for its inserts and updates.
//
// A slot can be a few rows, which are too few to write apart. So consecutive commits share a segment,
// which is read and sorted when the first of them is wanted.
type history struct {
	*historyFile
	before, after *arrow.Schema // of the images
	schema        *arrow.Schema // the slotFields, and then both images' columns

	filled    []bool     // by slot
	segmentOf []*segment // by commit
	current   *segment
	sorted    arrow.RecordBatch // the current segment's rows, if they are held in memory
}

func deletesOf(commit int) int32   { return int32(2 * commit) }
func upsertsOf(commit int) int32   { return int32(2*commit + 1) }
func holdsDeletes(slot int32) bool { return slot%2 == 0 }

var slotFields = []arrow.Field{{Name: "slot", Type: arrow.PrimitiveTypes.Int32}, {Name: "existed", Type: arrow.FixedWidthTypes.Boolean}}

func slotsOf(batch arrow.RecordBatch) []int32 { return batch.Column(0).(*array.Int32).Values() }

type segment struct {
	commits int
	batches []storedBatch
	bytes   int64
}

// A storedBatch has rows of the slots from first to last, in order.
type storedBatch struct {
	spill.Extent
	first, last int32
}

// A historyFile is what the histories of a window share.
type historyFile struct {
	space     *spill.Space
	heldBytes atomic.Int64 // of the segments in memory

	writing sync.Mutex
	file    *spill.File // nil until the first write
}

var heap = memory.NewGoAllocator()

// minSegmentBytes is how much of a log is enough to be worth a segment.
const minSegmentBytes = 64 << 10

// newHistory returns an empty history, given how many bytes each commit wrote.
func (f *historyFile) newHistory(written []int64, before, after []arrow.Field) *history {
	h := &history{
		historyFile: f, before: arrow.NewSchema(before, nil), after: arrow.NewSchema(after, nil),
		schema: arrow.NewSchema(slices.Concat(slotFields, before, after), nil), filled: make([]bool, 2*len(written)),
	}
	var total int64
	for _, bytes := range written {
		total += bytes
	}
	segmentBytes := min(max(total/16, minSegmentBytes), f.space.SpillingBytes()/16)
	var last *segment
	var left int64
	for _, bytes := range written {
		if left -= bytes; left < 0 || last == nil {
			last, left = &segment{}, segmentBytes-bytes
		}
		last.commits++
		h.segmentOf = append(h.segmentOf, last)
	}
	return h
}

func (f *historyFile) write(batch arrow.RecordBatch) (_ spill.Extent, err error) {
	f.writing.Lock()
	defer f.writing.Unlock()
	if f.file == nil {
		if f.file, err = f.space.NewFile(); err != nil {
			return spill.Extent{}, err
		}
	}
	return f.file.Write(batch)
}

func (f *historyFile) close() {
	if f.file != nil {
		f.file.Release()
	}
}

// add writes changes, which are ordered by slot, to their segments.
func (h *history) add(mem memory.Allocator, changes []recordedChange, from reader.Revisions) error {
	for len(changes) > 0 {
		to, count := h.segmentOf[changes[0].slot/2], 0
		for ; count < len(changes) && h.segmentOf[changes[count].slot/2] == to; count++ {
			h.filled[changes[count].slot] = true
		}
		if err := h.addTo(to, mem, changes[:count], from); err != nil {
			return err
		}
		changes = changes[count:]
	}
	return nil
}

func (h *history) addTo(to *segment, mem memory.Allocator, changes []recordedChange, from reader.Revisions) error {
	rows, slots, existed := make([]int32, len(changes)), array.NewInt32Builder(heap), array.NewBooleanBuilder(heap)
	for i, c := range changes {
		rows[i] = c.row
		slots.Append(c.slot)
		existed.Append(from.List[c.row].Existed)
	}
	columns := []arrow.Array{slots.NewArray(), existed.NewArray()}
	defer func() { columnar.Release(columns) }()
	for _, values := range slices.Concat(from.Before.Columns()[:h.before.NumFields()], from.After.Columns()[:h.after.NumFields()]) {
		taken, err := columnar.Take(mem, values, rows)
		if err != nil {
			return err
		}
		columns = append(columns, taken)
	}
	batch := array.NewRecordBatch(h.schema, columns, int64(len(rows)))
	defer batch.Release()
	at, err := h.write(batch)
	to.batches = append(to.batches, storedBatch{at, changes[0].slot, changes[len(changes)-1].slot})
	to.bytes += int64(columnar.ValueBytes(columns, 0, len(rows)))
	return err
}

func (h *history) has(slot int32) bool { return h.filled[slot] }

// each calls use with the changes in a slot. Call it for the slots in order, and for the last in any case.
func (h *history) each(slot int32, use func(before, after arrow.RecordBatch, existed *array.Boolean) error) error {
	if int(slot) == len(h.filled)-1 {
		defer h.drop()
	}
	if !h.has(slot) {
		return nil
	} else if err := h.enter(h.segmentOf[slot/2]); err != nil {
		return err
	} else if h.sorted != nil {
		return h.useSlot(h.sorted, slot, use)
	}
	for _, stored := range h.current.batches {
		if slot < stored.first || slot > stored.last {
			continue
		}
		batch, err := h.file.Read(&bufferPool, stored.Extent)
		if err != nil {
			return err
		}
		err = h.useSlot(batch, slot, use)
		if batch.Release(); err != nil {
			return err
		}
	}
	return nil
}

func (h *history) useSlot(sorted arrow.RecordBatch, slot int32, use func(before, after arrow.RecordBatch, existed *array.Boolean) error) error {
	first, _ := slices.BinarySearch(slotsOf(sorted), slot)
	end, _ := slices.BinarySearch(slotsOf(sorted), slot+1)
	if first == end {
		return nil
	}
	rows := sorted.NewSlice(int64(first), int64(end))
	defer rows.Release()
	images, split := rows.Columns()[len(slotFields):], h.before.NumFields()
	before, after := array.NewRecordBatch(h.before, images[:split], rows.NumRows()), array.NewRecordBatch(h.after, images[split:], rows.NumRows())
	defer before.Release()
	defer after.Release()
	return use(before, after, rows.Column(1).(*array.Boolean))
}

// enter makes a segment the current one. It holds its rows in memory if several commits need them,
// and there is room.
func (h *history) enter(s *segment) (err error) {
	if s == h.current {
		return nil
	}
	h.drop()
	if h.current = s; s.commits == 1 {
		return nil
	} else if h.heldBytes.Add(s.bytes) > h.space.SpillingBytes()/2 {
		h.heldBytes.Add(-s.bytes)
		return nil
	}
	h.sorted, err = h.readSorted(s)
	return err
}

func (h *history) drop() {
	if h.sorted != nil {
		h.heldBytes.Add(-h.current.bytes)
		h.sorted = nil
	}
}

// readSorted returns a segment's rows ordered by slot, in a batch that needs no release.
func (h *history) readSorted(s *segment) (_ arrow.RecordBatch, err error) {
	sources, slots := make([][]arrow.Array, h.schema.NumFields()), make([][]int32, len(s.batches))
	var rows []columnar.Ref
	for source, stored := range s.batches {
		batch, err := h.file.Read(heap, stored.Extent)
		if err != nil {
			return nil, err
		}
		slots[source] = slotsOf(batch)
		for i, values := range batch.Columns() {
			sources[i] = append(sources[i], values)
		}
		for row := range int32(batch.NumRows()) {
			rows = append(rows, columnar.Ref{Source: int32(source), Row: row})
		}
	}
	slices.SortStableFunc(rows, func(a, b columnar.Ref) int { return cmp.Compare(slots[a.Source][a.Row], slots[b.Source][b.Row]) })
	columns := make([]arrow.Array, len(sources))
	for i := range columns {
		if columns[i], err = columnar.Gather(heap, h.schema.Field(i).Type, sources[i], rows); err != nil {
			return nil, err
		}
	}
	return array.NewRecordBatch(h.schema, columns, int64(len(rows))), nil
}
