package cdc_test

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hudiflight/cdc"
	"hudiflight/table"
)

func TestJSONKeepsEveryType(t *testing.T) {
	want := `"id":5,"ts":1,"city":"p","flag":true,"i8":6,"i16":-1800,"i32":2147483641,"i64":-9223372036854775801,` +
		`"f32":2.0,"f64":0.8571428571428571,"small":-7.50,"medium":7407407.3460,"large":740740734074074073407404.0740740734,` +
		`"text":"naïve 東京 🚕 6","empty":"","bytes":"AP8W","day":-1,"moment":4999999,"wall":1710556200000001,` +
		`"list":[6,0,7],"maybe_empty":[],"dict":{"k":6,"none":null},"nested":{"a":6,"b":{"c":6.0,"d":[18321]}},"deep":[{"x":6,"m":{"q":[1.5]}}]}`
	for name, want := range map[string]string{"types_avro_h12": want, "types_parquet_h12": strings.Replace(want, "[6,0,7]", "[6,null,7]", 1)} {
		changes, err := open(t, name).changes(cdc.Earliest, "", cdc.Options{JSON: true})
		require.NoError(t, err)
		var images strings.Builder
		for _, change := range changes {
			for _, image := range []any{change["before"], change["after"]} {
				if text, ok := image.(string); ok {
					require.True(t, json.Valid([]byte(text)), text)
					images.WriteString(text)
				}
			}
		}
		for _, part := range []string{want, `"f64":"NaN"`, `"f64":"-Infinity"`, `"nested":null,"deep":null}`} {
			require.Contains(t, images.String(), part)
		}
	}
}

func TestChosenColumnsAgreeWithAll(t *testing.T) {
	for _, name := range []string{"cdc_cow_both_h12", "cdc_mor_both_h12", "payload_fill_partial_h12"} {
		f := open(t, name)
		for _, asJSON := range []bool{false, true} {
			all, err := f.changes(cdc.Earliest, "", cdc.Options{JSON: asJSON})
			require.NoError(t, err)
			for _, columns := range [][]string{{"before"}, {"after", "op"}, {}} {
				got, err := f.changes(cdc.Earliest, "", cdc.Options{JSON: asJSON, Columns: columns})
				require.NoError(t, err)
				want := make([]row, len(all))
				for i, change := range all {
					want[i] = row{}
					for _, column := range columns {
						want[i][column] = change[column]
					}
				}
				require.ElementsMatch(t, want, got, "%s %s", name, columns)
			}
		}
	}
}

func TestWhatIsAChange(t *testing.T) {
	for name, want := range map[string]string{
		"order_event_h12":    "a2>b2 a3>b3 b2>c2 a4> a5> >e5", // The late b1 and c3 lose the merge.
		"duplicate_keys_h12": "a2>b2 a3>",
		"no_meta_fields_h12": "r1>r1b",
		"replaced_h12":       "r1> r2> r3> r4> r5> r6> >r7 >r8 >r9 >r10 >r11 >r12 r7> r10>",
	} {
		f := open(t, name)
		var got []string
		for _, change := range f.mustChanges(f.writes()[0].Checkpoint(), "") {
			rider := func(image string) string {
				columns, _ := change[image].(row)
				name, _ := columns["rider"].(string)
				return name
			}
			got = append(got, rider("before")+">"+rider("after"))
		}
		require.ElementsMatch(t, strings.Fields(want), got, name)
	}
}

// Folding three commits into the last gives one that inserts in some file groups and deletes in another.
func TestDeletesOfACommitPrecedeItsInserts(t *testing.T) {
	f := open(t, "cdc_cow_both_h015")
	writes, commits := f.writes(), f.timeline().Commits()
	last, folded := writes[3], map[string][]table.Write{}
	for _, commit := range commits[1:4] {
		maps.Copy(folded, commit.Writes)
	}
	for partition, stats := range folded {
		stat := stats[0]
		renamed := stat.Path[:strings.LastIndex(stat.Path, "_")] + "_" + last.Requested + ".parquet"
		require.NoError(t, os.Rename(filepath.Join(f.dir, stat.Path), filepath.Join(f.dir, renamed)))
		stat.Path, stat.PreviousCommit = renamed, "null"
		folded[partition] = []table.Write{stat}
	}
	metadata, err := json.Marshal(map[string]any{"operationType": "UPSERT", "partitionToWriteStats": folded})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(f.instantFiles(last)[0], metadata, 0o644))
	f.hide(append(f.instantFiles(writes[1]), f.instantFiles(writes[2])...)...)

	var ops string
	for _, change := range f.mustChanges(writes[0].Requested, last.Requested) {
		ops += change["op"].(string)
	}
	require.Regexp(t, "^d(ui|iu)$", ops)
}

func TestAnEmptyCommitFileHidesNoChange(t *testing.T) {
	for _, name := range []string{"life_mor_h12", "life_mor_h015", "life_cow_h12"} {
		whole := open(t, name)
		writes := whole.writes()
		changes := changeBag(whole.mustChanges(cdc.Earliest, ""))
		rows, err := whole.incremental(writes[0].Checkpoint(), "")
		require.NoError(t, err)
		for _, write := range writes[1:] {
			if write.Action != "replacecommit" {
				f := open(t, name)
				file := f.instantFiles(write)[0]
				require.NoError(t, os.Truncate(file, 0))
				require.NoError(t, os.Chtimes(file, time.Time{}, time.Now().Add(-time.Hour))) // It is no longer waited for.
				require.Equal(t, changes, changeBag(f.mustChanges(cdc.Earliest, "")), "%s, %s", name, write.Requested)
				got, err := f.incremental(writes[0].Checkpoint(), "")
				require.NoError(t, err)
				require.Equal(t, bagOf(rows), bagOf(got))
			}
		}
	}
}

// The allocator and goleak are what check these for leaks.
func TestReadStopsAnywhere(t *testing.T) {
	f := open(t, "cdc_mor_both_h12")
	changes, err := f.pin(cdc.Earliest, "", cdc.Options{})
	require.NoError(t, err)
	for stop := 1; stop < 8; stop++ {
		batches := 0
		for _, err := range changes.Read(t.Context()) {
			require.NoError(t, err)
			if batches++; batches == stop {
				break
			}
		}
		require.Equal(t, stop, batches)

		ctx, cancel := context.WithCancel(t.Context())
		for _, err = range changes.Read(ctx) {
			if batches--; batches == 0 {
				cancel()
			}
		}
		cancel()
		require.ErrorIs(t, err, context.Canceled)
	}
}
