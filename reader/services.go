package reader

import (
	"context"
	"errors"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/table"
)

// LacksDefault reports whether a slice's base file lacks a nullable field that has
// a default. Its rows read as null there, and rewriting them may give them the default.
func (r *Reader) LacksDefault(ctx context.Context, slice table.Slice) (bool, error) {
	if slice.Base == nil || !columnar.HasDefault(r.fields) {
		return false, nil
	}
	base, err := r.openBase(ctx, slice)
	if err != nil {
		return false, err
	}
	defer base.file.Close()
	return base.lacksDefault(), nil
}

// LogsRepeatedKey reports whether a slice's logs mention a key that its base file has more
// than once. A read then applies the logs to the first of those rows, while a compaction may
// apply them to all.
func (r *Reader) LogsRepeatedKey(ctx context.Context, slice table.Slice) (bool, error) {
	if slice.Base == nil {
		return false, nil
	}
	logs, err := r.visibleLogs(ctx, slice)
	if logs == nil {
		return false, err
	} else if logs.base, err = r.openBase(ctx, slice); err != nil {
		return false, err
	}
	defer logs.base.file.Close()
	repeated, err := logs.repeatKey(ctx)
	if errors.Is(err, fault.ErrUnsupported) {
		return false, nil // The records have no keys, only positions.
	}
	return repeated, err
}

func (l *sliceLogs) repeatKey(ctx context.Context) (repeated bool, _ error) {
	memory, _, err := l.estimateMemory(ctx)
	if err != nil {
		return false, err
	} else if !l.space().Fits(memory) {
		err := l.eachPartitionByKey(ctx, nil, nil, func(part *partition) error {
			repeated = repeated || part.matched.hasDuplicateKey
			return nil
		})
		return repeated, err
	}
	release, err := l.space().Reserve(ctx, memory)
	if err != nil {
		return false, err
	}
	defer release()
	matched, err := l.newMerge().matchKeys(ctx)
	return err == nil && matched.hasDuplicateKey, err
}
