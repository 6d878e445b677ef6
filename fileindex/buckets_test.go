package fileindex_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/fileindex"
	"hudiflight/internal/testlake"
)

func requireOneBucketForEachKey(l *lake) {
	l.Helper()
	all, err := readAll(l.T, l.latest(), false)
	require.NoError(l, err)
	for id := range 32 {
		for _, sql := range []string{fmt.Sprint("id = ", id), fmt.Sprintf("_hoodie_record_key = '%d'", id)} {
			all.requireSameRows(l.T, where(l, l.latest().Schema(), sql), l.find(sql))
			require.Equal(l, fileindex.Step{Name: "bucket_index", Partitions: 1, Slices: 1, Detail: "on id"}, l.step(sql, "bucket_index"))
		}
	}
}

func TestConfiguredBucketIndexFindsOneBucket(t *testing.T) {
	for _, name := range testlake.Cases(t, "buckets_*") {
		t.Run(name, func(t *testing.T) {
			assert.Len(t, open(t, name, fileindex.Options{}).find("id = 5"), 4)
			l := open(t, name, fileindex.Options{Buckets: fileindex.Buckets{Fields: []string{"id"}, Count: 4}})
			requireOneBucketForEachKey(l)
			assert.Len(t, l.find("id = 5 OR rider = 'r9'"), 4)
		})
	}
}

func TestRecordedCountsOutrankTheConfiguredOne(t *testing.T) {
	l := open(t, "buckets_simple_h12", fileindex.Options{Buckets: fileindex.Buckets{Count: 7}})
	l.write(".hoodie/.bucket_index/partition_bucket_index_meta/configs/00000000000000.hashing_config",
		`{"expressions": "oslo,9; im,4", "rule": "regex", "defaultBucketNumber": 11}`)
	requireOneBucketForEachKey(l)
}

func TestUnreliableBucketsPruneNothing(t *testing.T) {
	const rings = ".hoodie/.bucket_index/consistent_hashing_metadata/"
	four := fileindex.Buckets{Count: 4}
	for _, c := range []struct {
		name    string
		buckets fileindex.Buckets
		change  func(*lake)
		reason  string
	}{
		{"buckets_simple_h12", fileindex.Buckets{Count: 3}, func(*lake) {}, "not one of 3 buckets"},
		{"buckets_simple_h12", fileindex.Buckets{Fields: []string{"id"}}, func(*lake) {}, "not configured"},
		{"buckets_simple_h12", fileindex.Buckets{Fields: []string{"rider"}, Count: 4}, func(*lake) {}, "not among the record key's fields"},
		{"buckets_consistent_h12", four, func(l *lake) { l.write(rings+"lima/29990101000000000.hashing_meta", "{}") }, "being resized"},
		{"buckets_consistent_h12", four, func(l *lake) { l.edit(rings+"lima/*_meta", "05394c2a", "ffffffff") }, "lacks some of its file groups"},
		{"buckets_consistent_h12", four, func(l *lake) { l.edit(rings+"lima/*_meta", "]", "") }, "is damaged"},
		{"buckets_consistent_h12", four, func(l *lake) { l.remove(rings) }, "not one of 4 buckets"},
	} {
		l := open(t, c.name, fileindex.Options{Buckets: c.buckets})
		c.change(l)
		step := l.step("id = 5", "bucket_index")
		assert.Equal(t, 4, step.Slices)
		assert.Contains(t, step.Detail, c.reason)
	}
}

func TestWrongBucketsAreExposedByTheRows(t *testing.T) {
	for _, count := range []int{5, 8, 64} {
		l := open(t, "buckets_simple_h12", fileindex.Options{Buckets: fileindex.Buckets{Count: count}})
		assert.Contains(t, l.step("id = 5", "bucket_index").Detail, "a row that the configured buckets put elsewhere")
		assert.Len(t, l.find("id = 5"), 4)
		assert.Contains(t, l.log.String(), "index=bucket_index")
	}

	// The writer hashed id alone, and so the default, which is the whole key, is wrong.
	l := open(t, "buckets_simple_h12", fileindex.Options{Buckets: fileindex.Buckets{Count: 4}})
	l.edit(".hoodie/hoodie.properties", "recordkey.fields=id", "recordkey.fields=id,city")
	assert.Len(t, l.find("id = 5 AND city = 'lima'"), 4)
}

func TestBucketsAreCheckedOnce(t *testing.T) {
	l := open(t, "buckets_simple_h12", fileindex.Options{Buckets: fileindex.Buckets{Count: 4}})
	l.find("id = 5")
	l.store.Take()
	assert.Len(t, l.find("id = 6"), 1)
	_, opened := l.store.Take()
	assert.Empty(t, opened)
}
