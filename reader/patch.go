package reader

import (
	"context"
	"fmt"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/logfile"
	"hudiflight/table"
)

// A patch is the outcome of merging a slice's logs. It holds no values, only
// where each merged row's come from; columns are gathered when a query asks.
type patch struct {
	dropped rowSet // the base rows that are superseded or deleted
	// Merged row i is the chain versions[starts[i]:starts[i+1]]: a winner, and the
	// losers that fill its gaps. A version is a row of a log block, by the block's
	// index, or of the base file, which comes after the blocks.
	starts   []int32
	versions []columnar.Ref
	// stamped holds the merged rows that take their meta columns from the first loser.
	stamped rowSet
	// runs divide the merged rows so that each is gathered from a bounded share of the logs.
	runs []*run
	// custom holds every column, and there are no chains, if a Merger made the rows.
	custom []arrow.Array
}

// A run is some merged rows, whose columns are gathered and cached together.
type run struct {
	span
	gathering sync.Mutex // keeps concurrent queries from doing the same work
}

func (p *patch) rows() int64 { return p.runs[len(p.runs)-1].end }

func (p *patch) chain(row int64) []columnar.Ref { return p.versions[p.starts[row]:p.starts[row+1]] }

func (p *patch) size() int64 {
	return int64(8*(len(p.dropped)+len(p.stamped))+4*cap(p.starts)+8*cap(p.versions)+32*len(p.runs)) + columnar.Size(p.custom...)
}

// A sliceLogs is all that decides a slice's patch. It is immutable.
type sliceLogs struct {
	*Reader
	slice   table.Slice
	rules   table.MergeRules
	base    *source // or nil
	visible []*logfile.Block
	keys    []blockKey // of each visible block
	key     patchKey
}

// visibleLogs returns nil if no block counts. Its result can decode blocks, but not yet merge them.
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

// openLogs returns nil if no block counts.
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

func (l *sliceLogs) patch(ctx context.Context) (*patch, error) {
	return cache.Load(ctx, l.cache(), l.key, func() (*patch, int64, error) {
		p, err := l.newMerge().resolve(ctx)
		if err != nil {
			return nil, 0, err
		}
		return p, p.size() + int64(len(l.key.blocks)), nil
	})
}

// baseSource is the base file's number among the sources of versions.
func (l *sliceLogs) baseSource() int32 { return int32(len(l.visible)) }

// runBytes is how much of the logs one run stands for. Logs of any size can
// then be read with a cache of any size, a run at a time.
func (l *sliceLogs) runBytes() int64 { return min(l.cache().Limit()/8, 256<<20) }
