package cdc_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/cdc"
	"hudiflight/table"
)

func TestChangesThatSpillAreTheSame(t *testing.T) {
	for _, pattern := range strings.Fields("life_*_h12 duplicate_keys_* keyless_* no_meta_* moved_rows_* defaults_copied_* types_avro_h12 changelog_event_*") {
		requireSameWhenSpilled(t, pattern)
	}
}

func requireSameWhenSpilled(t *testing.T, pattern string) {
	eachReadable(t, pattern, func(f *fixture, _ []string) {
		want := f.mustChanges(cdc.Earliest, "")
		space := table.NewMergeSpace(1, f.TempDir())
		f.table = table.New(f.table.Store(), table.Options{MergeSpace: space})
		got := f.mustChanges(cdc.Earliest, "")
		requireOrdered(f.T, got)
		require.Equal(f, changeBag(want), changeBag(got))

		counted, err := f.changes(cdc.Earliest, "", cdc.Options{Columns: []string{}})
		require.NoError(f, err)
		require.Len(f, counted, len(want))
	})
}

func TestChangesThatCannotSpillFail(t *testing.T) {
	f := open(t, "life_cow_h12")
	f.table = table.New(f.table.Store(), table.Options{MergeSpace: table.NewMergeSpace(1, f.dir+"/missing")})
	_, err := f.changes(cdc.Earliest, "", cdc.Options{})
	require.ErrorContains(t, err, "temp_dir")
}
