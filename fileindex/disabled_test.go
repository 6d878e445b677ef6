package fileindex_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/fileindex"
	"hudiflight/table"
)

func TestADisabledIndexPrunesNothing(t *testing.T) {
	for _, c := range []struct{ name, sql, disabled, step string }{
		{"record_index_h12", "id = 5", "Record_Index", "record_index"},
		{"secondary_index_h12", "rider = 'r1'", "SECONDARY_INDEX_BY_RIDER", "secondary_index_by_rider"},
		{"secondary_index_h12", "rider = 'r1'", "secondary_index", "secondary_index_by_rider"},
		{"column_stats_h12", "id = 1", "column_stats", "column_stats"},
		{"buckets_simple_h12", "id = 5", "bucket_index", "bucket_index"},
		{"life_cow_h12", "city = 'oslo'", "partition_path", "partition_path"},
	} {
		options := fileindex.Options{Disabled: []string{c.disabled}}
		if c.step == "bucket_index" {
			options.Buckets.Count = 4
		}
		l := open(t, c.name, options)
		assert.Equal(t, "not used: it is turned off in the table's settings", l.step(c.sql, c.step).Detail)
		assert.Equal(t, l.find(""), l.find(c.sql), c.disabled)
		assert.Empty(t, l.log.String())
	}
}

func TestOtherIndexesServeBesideADisabledOne(t *testing.T) {
	l := open(t, "secondary_index_h12", fileindex.Options{Disabled: []string{"secondary_index"}})
	assert.Len(t, l.find("id = 5"), 1)

	l = open(t, "column_stats_h12", fileindex.Options{Disabled: []string{"files"}})
	assert.Len(t, l.find("id = 1"), 1)
	listed, _ := l.store.Take()
	assert.NotEmpty(t, dataDirs(listed))
}

func TestDisablingAnUnknownIndexIsRefused(t *testing.T) {
	for name, valid := range map[string]string{"records": "record_index", "secondary_index_by_ridr": "secondary_index_by_rider"} {
		l := open(t, "secondary_index_h12", fileindex.Options{Disabled: []string{name}})
		_, err := l.locate("").All(t.Context())
		require.ErrorIs(t, err, table.ErrInvalid)
		assert.Regexp(t, name+".*"+valid, err.Error())
	}
}
