package reader

import (
	"context"
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/internal/columnar"
	"hudiflight/internal/spill"
)

// identities calls use with the identity of each of some rows. The bytes are valid only during
// the call.
type identities func(use func(row int64, identity []byte) error) error

// identityBytes is about what sharedRows takes for each row, while all fit in memory.
const identityBytes = 256

// sharedRows returns those of our rows that each have a row of theirs with the same identity.
func sharedRows(ctx context.Context, space *spill.Space, ourRows, theirRows int64, ours, theirs identities) (rowSet, error) {
	memory := 1<<20 + identityBytes*(ourRows+theirRows)
	if !space.Fits(memory) {
		memory = space.SpillingBytes()
	}
	release, err := space.Reserve(ctx, memory)
	if err != nil {
		return nil, err
	}
	defer release()
	partitioner := space.NewPartitioner(memory)
	defer partitioner.Close()

	builder := array.NewRecordBuilder(heap, schemaOf(arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int64))
	keys, rows := builder.Field(0).(*array.StringBuilder), builder.Field(1).(*array.Int64Builder)
	add := func(row int64, identity []byte) error {
		keys.BinaryBuilder.Append(identity)
		if rows.Append(row); rows.Len() < firstBatchRows {
			return nil
		}
		return partitioner.Add(builder.NewRecordBatch())
	}
	if err := theirs(func(_ int64, identity []byte) error { return add(none, identity) }); err != nil {
		return nil, err
	} else if err := ours(add); err != nil {
		return nil, err
	} else if err := partitioner.Add(builder.NewRecordBatch()); err != nil {
		return nil, err
	}

	shared := newRowSet(ourRows)
	return shared, partitioner.Each(ctx, func(partition arrow.RecordBatch) error {
		keys, unmatched := partition.Column(0).(*array.String), make(map[string]int, partition.NumRows()/2)
		for i, row := range partition.Column(1).(*array.Int64).Int64Values() {
			if key := keys.Value(i); row == none {
				unmatched[key]++
			} else if unmatched[key] > 0 {
				unmatched[key]--
				shared.add(row)
			}
		}
		return nil
	})
}

// appendVersion encodes a version of a chain, as its source and its row.
func appendVersion(chain []byte, version columnar.Ref) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(chain, uint32(version.Source)), uint32(version.Row))
}

const versionBytes = 8

// eachChain gives each merged row's encoded chain as its identity.
func (p *patch) eachChain(use func(row int64, chain []byte) error) (err error) {
	var encoded []byte
	for _, chunk := range p.chunks {
		var stored arrow.Array
		if p.file != nil {
			if stored, err = readArray(p.file, chunk.chains); err != nil {
				return err
			}
		}
		for row := chunk.first; row < chunk.end; row++ {
			if stored != nil {
				encoded = stored.(*array.Binary).Value(int(row - chunk.first))
			} else {
				encoded = encoded[:0]
				for _, version := range p.chain(row) {
					encoded = appendVersion(encoded, version)
				}
			}
			if err := use(row, encoded); err != nil {
				return err
			}
		}
	}
	return nil
}

// renumbered returns chains whose sources have the given numbers instead. It leaves out those
// with a source that has none. It changes the bytes that chains gives it.
func renumbered(chains identities, numbers []int32) identities {
	return func(use func(int64, []byte) error) error {
		return chains(func(row int64, chain []byte) error {
			for at := 0; at < len(chain); at += versionBytes {
				number := numbers[binary.LittleEndian.Uint32(chain[at:])]
				if number == none {
					return nil
				}
				binary.LittleEndian.PutUint32(chain[at:], uint32(number))
			}
			return use(row, chain)
		})
	}
}
