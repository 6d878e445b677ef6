package logfile

import (
	"slices"

	"hudiflight/internal/fault"
)

// Visible takes the log files of a slice, in order, and returns the data and delete blocks to
// merge, in the order to apply them. It fails if a committed instant has left only a torn block.
func Visible(files []*Index, committed func(instant string) bool) ([]*Block, error) {
	var blocks []*Block
	accounted := map[string]bool{} // the instants with a whole block or a rollback
	lastRollback := ""
	for _, file := range files {
		for _, block := range file.Blocks {
			accounted[block.Instant] = true
			switch {
			case block.Kind == Rollback:
				accounted[block.target], lastRollback = true, max(lastRollback, block.Instant)
				blocks = slices.DeleteFunc(blocks, func(b *Block) bool { return b.Instant == block.target })
			case block.Kind == CDC || !committed(block.Instant):
			case block.Kind == Delete || block.Kind == Avro || block.Kind == HFile || block.Kind == Parquet:
				blocks = append(blocks, block)
			default:
				return nil, fault.Unsupported("%s has a log block of kind %d, which is not supported", block.File, block.Kind)
			}
		}
	}
	for _, file := range files {
		for _, torn := range file.Torn {
			lost := torn.Instant != "" && committed(torn.Instant) && !accounted[torn.Instant]
			// A torn rollback is harmless if it was run again, which a whole one at the same or a
			// later instant shows.
			if torn.Kind == Rollback {
				lost = (lost || torn.target != "" && committed(torn.target)) && lastRollback < torn.Instant
			}
			if lost {
				return nil, fault.Corrupt("%s is damaged at offset %d, where commit %s wrote; restore the file from a backup",
					torn.File, torn.Offset, torn.Instant)
			}
		}
	}
	return applyCompactions(blocks), nil
}

// applyCompactions replaces the blocks that each log compaction merged with its own, at the
// position of the last of them. If C compacts A and B while W is written, A B W C becomes C W: the
// concurrent write must still be applied last.
func applyCompactions(blocks []*Block) []*Block {
	var compactions []*Block
	for _, block := range blocks {
		if len(block.compacted) > 0 && !slices.ContainsFunc(compactions, func(b *Block) bool { return b.Instant == block.Instant }) {
			compactions = append(compactions, block)
		}
	}
	for _, compaction := range compactions {
		var rest, own []*Block
		at := -1
		for _, block := range blocks {
			switch {
			case block.Instant == compaction.Instant:
				if own = append(own, block); at < 0 {
					at = len(rest)
				}
			case slices.Contains(compaction.compacted, block.Instant):
				at = len(rest)
			default:
				rest = append(rest, block)
			}
		}
		blocks = slices.Insert(rest, max(at, 0), own...)
	}
	return blocks
}
