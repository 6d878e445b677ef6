package reader

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/kryo"
	"hudiflight/internal/format/logfile"
	"hudiflight/table"
)

// A comparator compares versions by their ordering values.
type comparator struct {
	table.Contest
	merge *merge
	paths []columnar.Path
	// values holds an array for each ordering field, by source: each block, and then the
	// matched base rows. It is nil for a source that lacks any of the fields.
	values [][]arrow.Array
	// integers is a fast path for the usual case. It holds a source's values again if there is
	// one ordering field, a long or a timestamp, and it has no nulls.
	integers [][]int64
}

func (m *merge) newComparator(contest table.Contest) (*comparator, error) {
	c := &comparator{Contest: contest, merge: m}
	for _, name := range contest.Ordering {
		// Writers of version 6 record a default field name even if there is no such field.
		// Rows then have no ordering value.
		path, ok := columnar.Resolve(m.fields, name)
		if _, nested := path.Field.Type.(arrow.NestedType); nested {
			return nil, fault.Unsupported("rows cannot be ordered by %q, which is a %s; a read-optimized query still works", name, path.Field.Type)
		} else if ok {
			c.paths = append(c.paths, path)
		}
	}
	return c, nil
}

func (c *comparator) columns() []int { return columnar.Roots(c.paths) }

// load gathers the values from the decoded blocks, and reads those of some base rows.
func (c *comparator) load(ctx context.Context, baseRows []int32) (err error) {
	m, roots := c.merge, c.columns()
	c.values, c.integers = make([][]arrow.Array, len(m.blocks)+1), make([][]int64, len(m.blocks)+1)
	for source := range c.values {
		var arrays []arrow.Array
		if source < len(m.blocks) {
			for _, root := range roots {
				if values := m.blocks[source].columns[root]; values != nil {
					arrays = append(arrays, values)
				}
			}
		} else if len(baseRows) > 0 && len(roots) > 0 {
			if arrays, err = m.baseValues.collect(ctx, roots, baseRows); err != nil {
				return err
			}
		}
		if len(arrays) < len(roots) {
			continue
		}
		for _, path := range c.paths {
			values, err := path.In(heap, roots, arrays)
			if err != nil {
				return err
			}
			c.values[source] = append(c.values[source], values)
			if kind := values.DataType().ID(); len(c.paths) == 1 && values.NullN() == 0 && (kind == arrow.INT64 || kind == arrow.TIMESTAMP) {
				c.integers[source] = arrow.GetValues[int64](values.Data(), 1)
			}
		}
	}
	return nil
}

// value returns a version's value of one ordering field, or false if it has none of that
// field's type.
func (c *comparator) value(ref columnar.Ref, field int) (filter.Value, bool) {
	if values := c.values[ref.Source]; values != nil {
		return filter.ValueAt(values[field], int(ref.Row)), true
	} else if block := c.merge.blocks[ref.Source]; block.Kind == logfile.Delete {
		recorded := block.deletes[ref.Row].Ordering
		if several, ok := recorded.([]any); ok && len(several) == len(c.paths) {
			recorded = several[field]
		} else if len(c.paths) > 1 {
			return filter.Value{}, false
		}
		value := asValueOf(c.paths[field].Field, recorded)
		return value, !value.IsNull() || recorded == nil
	}
	return filter.Value{}, false
}

// olderWins reports whether the older version beats the newer by their ordering values.
func (c *comparator) olderWins(older, newer columnar.Ref) bool {
	if a, b := c.integers[older.Source], c.integers[newer.Source]; a != nil && b != nil {
		return a[older.Row] > b[newer.Row]
	}
	for field := range c.paths {
		a, hasA := c.value(older, field)
		b, hasB := c.value(newer, field)
		if !hasA || !hasB {
			return false
		} else if c.BinlogOrder && !a.IsNull() && !b.IsNull() {
			return compareBinlog(a, b) >= 0
		} else if order := filter.Compare(a, b); order != 0 {
			return order > 0
		}
	}
	return false
}

// unordered reports whether a delete has no ordering value, which Hudi writes as null or as a
// 32-bit zero.
func (c *comparator) unordered(ref columnar.Ref) bool {
	if len(c.paths) == 0 {
		return true
	} else if block := c.merge.blocks[ref.Source]; block.Kind == logfile.Delete {
		recorded := block.deletes[ref.Row].Ordering
		zero, isInt := recorded.(int32)
		return recorded == nil || isInt && zero == 0
	}
	value, _ := c.value(ref, 0)
	return len(c.paths) == 1 && (value.IsNull() || value == filter.Int(0) && c.paths[0].Field.Type.ID() == arrow.INT32)
}

// compareBinlog orders MySQL's "file.position", which is two numbers.
func compareBinlog(a, b filter.Value) int {
	parse := func(v filter.Value) (file, position int64) {
		text, _ := v.Any().(string)
		left, right, _ := strings.Cut(text, ".")
		file, _ = strconv.ParseInt(left, 10, 64)
		position, _ = strconv.ParseInt(right, 10, 64)
		return file, position
	}
	fileA, positionA := parse(a)
	fileB, positionB := parse(b)
	return cmp.Or(cmp.Compare(fileA, fileB), cmp.Compare(positionA, positionB))
}

// asValueOf converts the ordering value in a delete block to a field's type. It returns null
// if the types do not fit.
func asValueOf(field arrow.Field, recorded any) filter.Value {
	kind := field.Type.ID()
	switch v := recorded.(type) {
	case int32:
		return asValueOf(field, int64(v))
	case float32:
		return asValueOf(field, float64(v))
	case []byte:
		return asValueOf(field, string(v))
	case int64:
		if columnar.IsMillis(field) {
			return filter.Int(v * 1000)
		} else if arrow.IsInteger(kind) || kind == arrow.DATE32 || kind == arrow.TIMESTAMP {
			return filter.Int(v)
		}
	case kryo.Date:
		if kind == arrow.DATE32 {
			return filter.Int(int64(v))
		}
	case kryo.Timestamp:
		if kind == arrow.TIMESTAMP {
			return filter.Int(int64(v))
		}
	case kryo.Decimal:
		if t, ok := field.Type.(*arrow.Decimal128Type); ok {
			if n, exact := columnar.Rescale(v.Unscaled, v.Scale, t.Scale); exact {
				return filter.Decimal(n)
			}
		}
	case bool, float64, string:
		_, text := v.(string)
		_, float := v.(float64)
		if text == arrow.IsBaseBinary(kind) && float == arrow.IsFloating(kind) && (text || float || kind == arrow.BOOL) {
			return filter.ValueOf(v)
		}
	}
	return filter.Value{}
}
