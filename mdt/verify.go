package mdt

import "context"

// Verify is [Table.Check], and also opens each base file and log block of the index.
func (t *Table) Verify(ctx context.Context, index string) error {
	set, err := t.shards(ctx, index)
	for _, series := range set {
		for _, s := range series {
			if _, err := t.layers(ctx, s); err != nil {
				return err
			}
		}
	}
	return err
}
