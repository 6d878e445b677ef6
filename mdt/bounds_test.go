package mdt

import (
	"math"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/stretchr/testify/assert"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
)

func TestSafeRangeAllowsForWhatWritersGetWrong(t *testing.T) {
	doubles := func(low, high float64) stats {
		return stats{min: bound{wrapper: doubleWrapper, float: low}, max: bound{wrapper: doubleWrapper, float: high}, values: 9}
	}
	counts := func(w wrapper, low, high int64) stats {
		return stats{min: bound{wrapper: w, integer: low}, max: bound{wrapper: w, integer: high}, values: 9}
	}
	texts := func(w wrapper, low, high string, nulls, bytes int64) stats {
		return stats{min: bound{wrapper: w, bytes: []byte(low)}, max: bound{wrapper: w, bytes: []byte(high)}, values: 9, nulls: nulls, bytes: bytes, scale: 3}
	}
	between := func(low, high filter.Value) filter.Range { return filter.Range{Min: low, Max: high, NoNulls: true} }
	double, text := arrow.Field{Type: arrow.PrimitiveTypes.Float64}, arrow.Field{Type: arrow.BinaryTypes.String}
	stamp, cents := arrow.Field{Type: arrow.FixedWidthTypes.Timestamp_us}, arrow.Field{Type: &arrow.Decimal128Type{Precision: 9, Scale: 2}}
	unbounded := filter.Range{NoNulls: true}
	for name, c := range map[string]struct {
		stats  stats
		column arrow.Field
		want   filter.Range
	}{
		"sound floats":              {doubles(1, 2), double, between(filter.Float(1), filter.Float(2))},
		"NaN in a log":              {doubles(1, math.NaN()), double, unbounded},
		"NaN in a base file":        {doubles(0, 0), double, unbounded},
		"NaN in one row group":      {doubles(0, 5), double, unbounded},
		"a retyped column":          {counts(intWrapper, 9, 10), text, unbounded},
		"bounds out of order":       {texts(stringWrapper, "9", "10", 0, 9), text, unbounded},
		"long text counted null":    {texts(stringWrapper, "a", "b", 5, 9000), text, filter.Range{}},
		"short text, all null":      {texts(noWrapper, "", "", 9, 30), text, filter.Range{NoValues: true}},
		"text in Java's order":      {texts(stringWrapper, "a😀", "b\uffff", 0, 9), text, between(filter.Text("a"), filter.Text("b\xff"))},
		"signed bytes":              {texts(bytesWrapper, "\x01", "\x02", 0, 9), arrow.Field{Type: arrow.BinaryTypes.Binary}, unbounded},
		"a rescaled decimal":        {texts(decimalWrapper, "\xf6", "\x14", 0, 9), cents, between(filter.Decimal(decimal128.FromI64(-1)), filter.Decimal(decimal128.FromI64(2)))},
		"a decimal of more digits":  {texts(decimalWrapper, "\x01", "\x14", 0, 9), cents, unbounded},
		"micros cut to millis":      {counts(timestampWrapper, 2e15, 2e15), stamp, between(filter.Int(2e15-999), filter.Int(2e15+999))},
		"perhaps millis":            {counts(longWrapper, 2e12, 2e12), stamp, unbounded},
		"mislabelled millis":        {counts(longWrapper, 2e15, 2e15), arrow.Field{Type: stamp.Type, Metadata: columnar.Millis}, filter.Range{}},
		"an empty meta column":      {texts(noWrapper, "", "", 9, 0), arrow.Field{Name: "_hoodie_record_key", Type: text.Type}, filter.Range{}},
		"values counted as null":    {stats{values: 9, nulls: 9, bytes: 100}, double, filter.Range{}},
		"nulls of unknown size":     {stats{values: 9, nulls: 9, bytes: -1}, double, filter.Range{}},
		"no count of nulls":         {texts(stringWrapper, "a", "b", -1, 9), text, filter.Range{}},
		"no bounds":                 {texts(noWrapper, "", "", 0, 9), text, unbounded},
		"a date in either calendar": {counts(dateWrapper, -719164, 9), arrow.Field{Type: arrow.FixedWidthTypes.Date32}, between(filter.Value{}, filter.Int(9))},
		"no values":                 {stats{}, double, filter.Range{}},
	} {
		assert.Equal(t, c.want, c.stats.safeRange(c.column), name)
	}
}

func TestKeysAreHashedAsInJava(t *testing.T) {
	assert.Equal(t, int32(99162322), HashCode("hello"))
	assert.Equal(t, int32(1772899), HashCode("😀"))
	assert.Equal(t, int32(math.MinInt32), HashCode("polygenelubricants"))
	assert.Equal(t, 2, shardNumber("polygenelubricants", 3))
	assert.Equal(t, `a\$b\\$`, valuePart.FindString(`a\$b\\$key$`))
}

func FuzzBloom(f *testing.F) {
	f.Add("/////wAAAAEBAAAACP8=", "key")
	f.Add("/////wAAAAEBAAAACAAAAAEAAAABAAAAAf////8AAAABAQAAAAgA", "key")
	f.Fuzz(func(t *testing.T, text, key string) {
		bloom, err := parseBloom([]byte(text))
		if !bloom.MayHold(key) {
			assert.NoError(t, err, "a damaged filter ruled out a key")
		}
	})
}
