package table

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
)

type evolvedKey struct{ snapshot, column string }

// Evolved reports whether statistics and index entries recorded under a column's name may not
// describe its present values. That is so if the column was renamed, its name once belonged to
// another column, its type changed other than from one integer to another, or it was added
// with a default.
func (s *Snapshot) Evolved(ctx context.Context, column arrow.Field) (bool, error) {
	return cache.Load(ctx, s.Table().options.Cache, evolvedKey{s.id, column.Name}, func() (bool, int64, error) {
		evolved, err := s.renamed(ctx, column.Name)
		if err == nil && !evolved {
			evolved, err = s.retyped(ctx, column)
		}
		if err == nil && !evolved {
			evolved, err = s.addedWithDefault(ctx, column)
		}
		return evolved, 0, err
	})
}

func (s *Snapshot) renamed(ctx context.Context, name string) (bool, error) {
	if s.schema.internal == nil {
		return false, nil
	}
	at := slices.IndexFunc(s.schema.internal.Fields, func(f internalField) bool { return f.Name == name })
	versions, err := s.timeline.readSchemaHistory(ctx)
	return at >= 0 && slices.ContainsFunc(versions, func(version *internalType) bool {
		return slices.ContainsFunc(version.Fields, func(f internalField) bool { return (f.ID == s.schema.internal.Fields[at].ID) != (f.Name == name) })
	}), err
}

func (s *Snapshot) retyped(ctx context.Context, column arrow.Field) (bool, error) {
	recorded := map[string]bool{}
	if created := s.Config().Get("hoodie.table.create.schema"); created != "" {
		recorded[created] = true
	}
	for _, commit := range s.timeline.commits {
		if hasSchema(commit) {
			recorded[commit.Extra["schema"]] = true
		}
	}
	for text := range recorded {
		then, err := s.parseSchema(ctx, text, "")
		if err != nil {
			return false, err
		}
		if at := columnar.Find(then.arrow.Fields(), column.Name); at >= 0 {
			old := then.arrow.Field(at)
			widened := arrow.IsInteger(old.Type.ID()) && arrow.IsInteger(column.Type.ID())
			if !widened && !arrow.TypeEqual(old.Type, column.Type) || columnar.IsMillis(old) != columnar.IsMillis(column) {
				return true, nil
			}
		}
	}
	return false, nil
}

// addedWithDefault reports whether a column has a default and was missing from the table's
// first schema. Older rows then show a value that no file and no index holds.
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
