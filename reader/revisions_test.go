package reader_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hudiflight/internal/format/logfile/logtest"
	"hudiflight/internal/testlake"
	"hudiflight/reader"
	"hudiflight/table"
)

// A state is the model's rows after the commits before a time of the builder's clock.
type state struct {
	clock int
	rows  []row
}

// clockOf is the inverse of [builder.instant]. It is negative for an instant of another year.
func clockOf(requested string) int {
	instant, _ := strconv.Atoi(requested)
	return instant - 20250101000000000
}

// revisions returns, by commit, the rows that it removed and added.
func revisions(t tester, snapshot *table.Snapshot, commitOf func(string) int) (removed, added map[int][]string) {
	r, err := reader.New(snapshot, reader.Options{Columns: modelNames})
	require.NoError(t, err)
	removed, added = map[int][]string{}, map[int][]string{}
	for _, slice := range slicesOf(t, snapshot) {
		require.NoError(t, r.Revisions(t.Context(), slice, commitOf, func(batch reader.Revisions) error {
			before, after := testlake.Rows(batch.Before), testlake.Rows(batch.After)
			for i, revision := range batch.List {
				if revision.Existed {
					removed[revision.Commit] = append(removed[revision.Commit], before[i])
				}
				if revision.Exists {
					added[revision.Commit] = append(added[revision.Commit], after[i])
				}
			}
			return nil
		}))
	}
	return removed, added
}

func (h *history) checkRevisions(last *table.Snapshot, states []state) {
	removed, added := revisions(h, last, func(requested string) int {
		return slices.IndexFunc(states, func(s state) bool { return clockOf(requested) < s.clock }) - 1
	})
	for commit, after := range states[1:] {
		require.Equal(h, difference(project(after.rows, modelNames...), project(states[commit].rows, modelNames...)), difference(added[commit], removed[commit]))
	}
}

// Blocks lie in the order of their requests, and commits complete in any other. There are enough of them
// for chains of partial updates to be shortened.
func TestRevisionsOfLateWritersAgreeWithTheModel(t *testing.T) {
	for _, mode := range mergeModes {
		t.Run(mode.name, rapid.MakeCheck(func(t *rapid.T) {
			h := &history{t, newBuilder(t, mode.version, modelColumns, mode.property, "hoodie.table.precombine.field=ts"), model{mode, nil, map[any]record{}}}
			h.model.base = []row{h.row("k1", false), h.row("k2", false)}
			h.files.base(parquetFile(t, h.files.columns, h.model.base))
			h.files.commit()
			written := map[int][]record{}
			for range 20 {
				written[h.files.clock] = h.block(logtest.Header{})
				h.files.commit()
			}
			requests := slices.Sorted(maps.Keys(written))
			completions := rapid.Permutation(requests).Draw(t, "completions")
			last, err := table.New(h.files, table.Options{MergeSpace: table.NewMergeSpace(1<<20, "")}).Latest(t.Context())
			require.NoError(t, err)
			removed, added := revisions(t, last, func(requested string) int { return slices.Index(completions, clockOf(requested)) })

			before := project(h.model.rows(), modelNames...)
			for commit := range completions {
				m := model{mode, h.model.base, map[any]record{}}
				for _, request := range requests {
					for _, r := range written[request] {
						if slices.Contains(completions[:commit+1], request) {
							m.apply(r)
						}
					}
				}
				after := project(m.rows(), modelNames...)
				require.Equal(t, difference(after, before), difference(added[commit], removed[commit]))
				before = after
			}
		}))
	}
}

// A merge keeps only the winner of such a row's first versions, which would lose the others' revisions.
func TestRevisionsRefuseARowWithMoreVersionsThanFit(t *testing.T) {
	b := newBuilder(t, 9, modelColumns, "hoodie.table.precombine.field=ts")
	for n := range int64(20) {
		b.update(row{key: "k", "ts": n, "a": strings.Repeat("x", 8000), "b": n})
		b.commit()
	}
	last, err := table.New(b, table.Options{MergeSpace: table.NewMergeSpace(1, t.TempDir())}).Latest(t.Context())
	require.NoError(t, err)
	r, err := reader.New(last, reader.Options{Columns: modelNames})
	require.NoError(t, err)
	err = r.Revisions(t.Context(), slicesOf(t, last)[0], clockOf, func(reader.Revisions) error { return nil })
	require.ErrorIs(t, err, table.ErrUnsupported)
}
