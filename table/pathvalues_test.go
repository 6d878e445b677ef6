package table_test

import (
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/filter"
	"hudiflight/table"
)

const slashExtractor = "hoodie.table.partition_extractor_class=org.apache.hudi.hive.SlashEncodedDayPartitionValueExtractor"

func TestPathOnlyValues(t *testing.T) {
	const unreadable = "?"
	for _, c := range []struct {
		fields, properties, path string
		want                     []string
	}{
		{"at", "", "at=2025-01-01 09%3A30%3A00", []string{"2025-01-01T00:30:00Z"}},
		{"at", "", "2025-01-01 09:30:00.25", []string{"2025-01-01T00:30:00.25Z"}},
		{"at", "", "2025-01-01T09:30", []string{"2025-01-01T00:30:00Z"}},
		{"at", "", "2025-01-01T09:30:00Z", []string{"2025-01-01T09:30:00Z"}},
		{"at", "", "1735689600000001", []string{"2025-01-01T00:00:00.000001Z"}},
		{"at,n", "", "noon/7", []string{unreadable, "7"}},
		{"a,b,n", "", "x/y/z/7", []string{unreadable, unreadable, "7"}},
		{"day,a", "", "2025/01/02/x", []string{"2025-01-02", "x"}},
		{"n,a", "", "default/default", []string{array.NullValueStr, "default"}},
		{"a", "", "2025/01/02", []string{"2025/01/02"}},
		{"a", slashExtractor, "2025/01/02", []string{"2025-01-02"}},
	} {
		s := script(t, "9", "hoodie.table.partition.fields="+c.fields, c.properties, "hoodie.datasource.write.drop.partition.columns=true")
		s.Table = table.New(s.store, table.Options{Zone: time.FixedZone("", 9*3600)})
		s.instants("10_11.commit")
		for i, column := range strings.Split(c.fields, ",") {
			value, err := s.latest().PathValue(c.path, column)
			if c.want[i] == unreadable {
				assert.ErrorIs(t, err, table.ErrUnsupported, c.path)
				assert.ErrorContains(t, err, "the column "+column)
			} else if assert.NoError(t, err) {
				assert.Equal(t, c.want[i], value.ValueStr(0), c.path)
			}
		}
	}
}

func TestOpaquePathsSayNothingOfWhatFilesHold(t *testing.T) {
	s := script(t, "9", "hoodie.table.partition.fields=a")
	s.Table = table.New(s.store, table.Options{OpaquePaths: true})
	s.instants("10_11.commit")
	assert.Nil(t, s.latest().PathRule("oslo", "a"))
	assert.Equal(t, [][]filter.Range{{{}}}, s.latest().PartitionRanges("oslo", false))
}

func TestRowsThatContradictTheirPathTakeItsValue(t *testing.T) {
	for _, c := range []struct{ field, properties, path, stored, want string }{
		{"a", "", "oslo", `["oslo", "lima", null, "oslo/"]`, `["oslo", "oslo", "oslo", "oslo/"]`},
		{"a", "", "__HIVE_DEFAULT_PARTITION__", `[null, "", "lima"]`, `[null, "", null]`},
		{"a", "", "la/paz", `["la-paz", "la/paz", "lima"]`, `["la-paz", "la/paz", "la/paz"]`},
		{"a", slashExtractor, "la/paz", `["la-paz", "la/paz", "lima"]`, `["la-paz", "la/paz", "la-paz"]`},
		{"n", "", "5", `[5, 6, -5]`, `[5, 5, -5]`},
		{"n", "", "five", "", ""},
		{"day", "", "20250101", "", ""},
		{"a", "hoodie.table.ordering.fields=a", "oslo", "", ""},
		{"a", "hoodie.table.keygenerator.class=com.example.Own", "oslo", "", ""},
	} {
		s := script(t, "9", "hoodie.table.partition.fields="+c.field, c.properties)
		s.instants("10_11.commit")
		rule := s.latest().PathRule(c.path, c.field)
		if c.stored == "" {
			assert.Nil(t, rule, c)
			continue
		}
		fields, _ := s.latest().Schema().FieldsByName(c.field)
		stored, _, err := array.FromJSON(memory.DefaultAllocator, fields[0].Type, strings.NewReader(c.stored))
		require.NoError(t, err)
		shown, err := rule.Apply(memory.DefaultAllocator, stored)
		require.NoError(t, err)
		text, err := shown.MarshalJSON()
		require.NoError(t, err)
		assert.JSONEq(t, c.want, string(text))
	}
}
