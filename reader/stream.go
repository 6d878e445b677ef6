package reader

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/sync/errgroup"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/kryo"
	"hudiflight/internal/format/logfile"
	"hudiflight/table"
)

// A piece is some rows of a base file or a log block.
type piece struct {
	rows []int32 // their positions there
	// columns has a nil array where a partial block or a delete block lacks the column.
	columns map[int]arrow.Array
	deletes []kryo.Delete
}

// stream decodes a source's rows, except those that are skipped, in pieces of at most about limit
// bytes. A piece is valid only during the call of use.
func (s *source) stream(ctx context.Context, columns []int, skipped rowSet, limit int, use func(piece) error) error {
	mostRows := int64(min(limit/(8*len(columns)+8)+1, maxBatchRows))
	step := min(mostRows, firstBatchRows)
	streamGroup := func(from decoder, group span) error {
		defer from.close()
		for first := group.first; first < group.end; {
			if err := ctx.Err(); err != nil {
				return err
			}
			rows, budget := span{first, min(first+step, group.end)}, &columnar.Budget{Limit: limit}
			if rows.rows() == 1 {
				budget.Limit = math.MaxInt
			}
			read, err := readPiece(from, columns, rows, group.first, skipped, budget)
			if errors.Is(err, columnar.ErrOverBudget) {
				step = max(rows.rows()/4, 1)
				continue
			} else if err == nil && len(read.rows) > 0 {
				err = use(read)
			}
			for _, values := range read.columns {
				values.Release()
			}
			if first = rows.end; err != nil {
				return err
			} else if budget.Spent() < limit/4 {
				step = min(2*step, mostRows)
			}
		}
		return nil
	}
	for i, group := range s.format.groups() {
		wanted := func() (spans, error) { return spans{{0, group.rows()}}, nil }
		if err := streamGroup(s.decoderFor(i, &bufferPool, columns, wanted), group); err != nil {
			return err
		}
	}
	return nil
}

// readPiece decodes a span of the source, which lies in the row group that starts at groupStart.
func readPiece(from decoder, columns []int, rows span, groupStart int64, skipped rowSet, budget *columnar.Budget) (piece, error) {
	read := piece{rows: skipped.appendAbsent(make([]int32, 0, rows.rows()), rows), columns: map[int]arrow.Array{}}
	var keep []int32
	if len(read.rows) == 0 {
		return piece{}, nil
	} else if len(read.rows) < int(rows.rows()) {
		keep = read.rows
	}
	arrays, err := from.read(columns, span{rows.first - groupStart, rows.end - groupStart}, keep, budget)
	for i, values := range arrays {
		read.columns[columns[i]] = values
	}
	read.shift(int32(rows.first))
	return read, err
}

func (p piece) shift(by int32) {
	for i := range p.rows {
		p.rows[i] += by
	}
}

// blocksAtOnce is how many small blocks are read at a time, to hide an object store's latency.
const blocksAtOnce = 4

// A blockStream calls use with each piece of one block.
type blockStream func(use func(piece) error) error

// streamBlocks calls read for each block. The calls overlap, but their streams deliver one piece
// at a time, in the order of the logs.
func (l *sliceLogs) streamBlocks(ctx context.Context, columns []int, limit int, read func(source int, stream blockStream) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(blocksAtOnce)
	previous := make(chan struct{})
	close(previous)
	for source, block := range l.newMerge().blocks {
		turn, done := previous, make(chan struct{})
		previous = done
		awaitTurn := func() error {
			select {
			case <-turn:
			case <-groupCtx.Done():
			}
			return groupCtx.Err()
		}
		group.Go(func() (err error) {
			defer fault.Recover(&err)
			if (block.Size > int64(limit) || groupCtx.Err() != nil) && awaitTurn() != nil {
				return groupCtx.Err()
			}
			err = read(source, func(use func(piece) error) error {
				return l.streamBlock(groupCtx, block, columns, limit, func(next piece) error {
					if err := awaitTurn(); err != nil {
						return err
					}
					return use(next)
				})
			})
			if err = cmp.Or(err, awaitTurn()); err == nil {
				close(done)
			}
			return err
		})
	}
	return group.Wait()
}

// streamBlock is [source.stream] for a log block of any kind. It holds about limit bytes of the
// stored block at a time.
func (l *sliceLogs) streamBlock(ctx context.Context, b *logBlock, columns []int, limit int, use func(piece) error) error {
	s, err := l.openBlock(ctx, b)
	if err != nil {
		return err
	}
	defer s.file.Close()
	var first int32
	switch b.Kind {
	case logfile.Delete:
		for deletes, err := range b.DeletesInSteps(s.file, int64(limit)) {
			if err != nil {
				return table.FileError(b.File, err)
			}
			// In a batch, a delete is a whole row of nulls.
			for deletes := range slices.Chunk(deletes, limit/(8*len(columns)+8)+1) {
				rows := span{0, int64(len(deletes))}
				read := piece{rows: rowSet(nil).appendAbsent(nil, rows), deletes: deletes}
				read.shift(first)
				if first += int32(len(deletes)); ctx.Err() != nil {
					return ctx.Err()
				} else if err := use(read); err != nil {
					return err
				}
			}
		}
	case logfile.Avro:
		schema := s.format.(*avroFormat).schema
		for datums, err := range b.DatumsInSteps(s.file, int64(limit)) {
			if err != nil {
				return table.FileError(b.File, err)
			}
			s.format = newAvroFormat(schema, datums)
			err = s.stream(ctx, b.present(s, columns), nil, limit, func(read piece) error {
				read.shift(first)
				return use(read)
			})
			if first += int32(len(datums)); err != nil {
				return err
			}
		}
	default:
		return s.stream(ctx, b.present(s, columns), nil, limit, use)
	}
	return nil
}
