package table

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
)

// addedWithDefault reports whether a column has a default, and the table began
// without it. Older rows then show a value that no file and no index holds.
func (s *Snapshot) addedWithDefault(ctx context.Context, column arrow.Field) (bool, error) {
	if !columnar.AllDefaults.Cover(column) {
		return false, nil
	}
	writes, err := s.timeline.Writes(ctx, "")
	if err != nil {
		return false, err
	}
	for _, write := range writes {
		commit, err := s.timeline.Commit(ctx, write)
		if err != nil {
			return false, err
		} else if !hasSchema(commit) {
			continue
		}
		first, err := s.parseSchema(ctx, commit.Extra["schema"], "")
		return err == nil && !first.arrow.HasField(column.Name), err
	}
	return true, nil
}
