package reader

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/logfile"
	"hudiflight/internal/spill"
	"hudiflight/table"
)

// A patch is the result of merging a slice's logs. It holds no values, only references to the
// log records and base rows that each merged row is made of. A column's values are gathered
// when a query first asks for them.
type patch struct {
	superseded rowSet // the base rows that are superseded or deleted
	// Merged row i is made of the chain versions[starts[i]:starts[i+1]]. The first version is
	// the one that won the merge. Any others lost, and supply the values that a partial update
	// lacks. A version's Source is the index of a log block, or [sliceLogs.baseSource] for the
	// base file.
	starts   []int32
	versions []columnar.Ref
	// metaFromLog holds the merged rows whose _hoodie_* columns come from the second version
	// of their chain. That happens under a payload class such as PartialUpdateAvroPayload when
	// a late log record loses to the base row but fills in its nulls: Hudi gives the result
	// the log record's commit time.
	metaFromLog rowSet
	// chunks divide the merged rows so that each chunk needs only a bounded share of the logs.
	chunks []*chunk
	// custom holds the values of every column if a [Merger] made the rows. There are then no
	// chains.
	custom []arrow.Array
	// memory is what gathering all columns from the logs takes.
	memory int64
	// file is set if the merge did not fit in memory. It holds the chunks' columns and chains,
	// and of the other fields only superseded and chunks are then set.
	file *spill.File
	id   atomic.Uint64 // for hot columns, which set it
}

// A chunk is consecutive merged rows whose columns are gathered and cached together.
type chunk struct {
	span
	gathering sync.Mutex // keeps concurrent queries from doing the same work
	// columns and chains are places in the patch's file, if it has one.
	columns []spill.Extent
	chains  spill.Extent
}

func (p *patch) rows() int64 {
	if len(p.chunks) == 0 {
		return 0
	}
	return p.chunks[len(p.chunks)-1].end
}

// release lets the patch's file go, if it has been evicted.
func (p *patch) release() {
	if p.file != nil {
		p.file.Release()
	}
}

func (p *patch) chain(row int64) []columnar.Ref { return p.versions[p.starts[row]:p.starts[row+1]] }

func (p *patch) size() int64 {
	return int64(8*(len(p.superseded)+len(p.metaFromLog))+4*cap(p.starts)+8*cap(p.versions)+80*len(p.chunks)) + columnar.Size(p.custom...)
}

// A sliceLogs holds the inputs of a slice's merge. It is immutable.
type sliceLogs struct {
	*Reader
	slice   table.Slice
	rules   table.MergeRules
	base    *source // or nil
	visible []*logfile.Block
	keys    []blockKey // of each visible block
	key     patchKey
	// needsEveryVersion is set if the states between commits matter, and not only the last.
	needsEveryVersion bool
}

// visibleLogs returns the slice's log blocks that are part of the snapshot, or nil if there
// are none. The result can decode them; to merge them, use openLogs.
func (r *Reader) visibleLogs(ctx context.Context, slice table.Slice) (*sliceLogs, error) {
	if len(slice.Logs) == 0 {
		return nil, nil
	}
	blocks, err := r.snapshot.LogBlocks(ctx, slice)
	if err != nil || len(blocks) == 0 {
		return nil, err
	}
	l := &sliceLogs{Reader: r, slice: slice, visible: blocks}
	for _, block := range blocks {
		l.keys = append(l.keys, blockKey{r.snapshot.Table().Store().Location(block.File), block.Offset, block.Size, block.Instant})
	}
	return l, nil
}

// openLogs is visibleLogs plus the merge rules and the base file, which may be nil.
func (r *Reader) openLogs(ctx context.Context, slice table.Slice, base *source) (*sliceLogs, error) {
	l, err := r.visibleLogs(ctx, slice)
	if l == nil {
		return nil, err
	} else if l.rules, err = r.snapshot.MergeRules(); err != nil {
		return nil, err
	} else if l.rules.Custom != "" && r.options.Mergers[l.rules.Custom] == nil {
		return nil, fault.Unsupported("the custom merger %s is not supported; set merge_as for the table in the configuration, "+
			"or read the base files alone with hudi_query(..., 'read_optimized')", l.rules.Custom)
	}
	l.key = patchKey{blocks: fmt.Sprint(l.keys), settings: r.readSettings(), rules: fmt.Sprint(l.rules)}
	if base != nil {
		l.base, l.key.base = base, base.key
	}
	return l, nil
}

// patch returns the merged logs, which the caller releases.
func (l *sliceLogs) patch(ctx context.Context) (*patch, error) {
	cached, err := cache.Load(ctx, l.cache(), l.key, func() (any, int64, error) {
		keyBytes := int64(len(l.key.blocks))
		memory, records, err := l.estimateMemory(ctx)
		total := memory + l.baseValueBytes(records)
		if err != nil || !l.space().Fits(total) {
			return &tooLarge{}, keyBytes, err
		}
		release, err := l.space().Reserve(ctx, total)
		if err != nil {
			return nil, 0, err
		}
		defer release()
		p, err := l.newMerge().resolve(ctx)
		if err != nil {
			return nil, 0, err
		}
		p.memory = memory
		return p, p.size() + keyBytes, nil
	})
	if err != nil {
		return nil, err
	} else if known, spills := cached.(*tooLarge); spills {
		return l.spilledPatch(ctx, known)
	}
	p := cached.(*patch)
	if p.custom == nil && !l.space().Fits(p.memory+l.baseValueBytes(p.rows())) { // It was made for a query of fewer columns.
		return l.spilledPatch(ctx, &tooLarge{})
	}
	return p, nil
}

// baseSource is the Source of a version that is in the base file: the number after the last
// block's.
func (l *sliceLogs) baseSource() int32 { return int32(len(l.visible)) }

// chunkBytes is how many bytes of log blocks one chunk covers. It is a fraction of the cache,
// so that logs larger than the cache can still be read, a chunk at a time.
func (l *sliceLogs) chunkBytes() int64 { return min(l.cache().Limit()/8, 256<<20) }
