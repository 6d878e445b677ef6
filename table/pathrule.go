package table

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
)

// A PathRule makes the values that files hold in a partition column agree with their path.
//
// An UPDATE, or an upsert under a global index, can give a row other values and leave it
// in its partition. Filters go by the path, so such a row has the path's value, as in Hudi 1.x.
// A value that the path may have been made from stays: "" in the partition of nulls, or a-b in a/b.
type PathRule struct {
	value   arrow.Array // the path's own
	allowed []filter.Range
}

// PathRule returns the rule for a column of a partition's files, or nil if their values stand.
func (s *Snapshot) PathRule(partition, column string) *PathRule {
	p := &s.partitioning
	at := p.find(column)
	if at < 0 || p.pathOnly {
		return nil
	}
	return p.rule(partition, at, p.readings(partition, false))
}

func (p *partitioning) rule(path string, at int, readings [][]filter.Range) *PathRule {
	if !p.fields[at].decided {
		return nil
	}
	rule := &PathRule{value: p.value(path, at)}
	if rule.value == nil {
		return nil
	}
	for _, reading := range readings {
		if !isExact(reading[at]) {
			return nil
		}
		rule.allowed = append(rule.allowed, reading[at])
	}
	return rule
}

func isExact(r filter.Range) bool {
	return r.NoValues || r.NoNulls && !r.Min.IsNull() && r.Min == r.Max
}

// Holds reports whether all values in a range are known to follow the rule.
func (r *PathRule) Holds(values filter.Range) bool {
	if values.NoValues {
		return r.allows(filter.Value{})
	}
	return isExact(values) && r.allows(values.Min)
}

func (r *PathRule) allows(value filter.Value) bool {
	return slices.ContainsFunc(r.allowed, func(allowed filter.Range) bool { return allowed.Min == value })
}

// Apply returns values with the path's own in place of those that break the rule. Release the result.
func (r *PathRule) Apply(mem memory.Allocator, values arrow.Array) (arrow.Array, error) {
	var refs []columnar.Ref
	for row := range values.Len() {
		if r.allows(filter.ValueAt(values, row)) || r.lostSlashes(values, row) {
			continue
		} else if refs == nil {
			refs = make([]columnar.Ref, values.Len())
			for i := range refs {
				refs[i].Row = int32(i)
			}
		}
		refs[row] = columnar.Ref{Source: 1}
	}
	if refs == nil {
		values.Retain()
		return values, nil
	}
	return columnar.Gather(mem, values.DataType(), []arrow.Array{values, r.value}, refs)
}

// lostSlashes reports whether a value differs from the path's only by what a directory's
// name cannot keep: the stray slash of "/home", or the sign of -5 once dashes are slashes.
func (r *PathRule) lostSlashes(values arrow.Array, row int) bool {
	if values.IsNull(row) || r.value.IsNull(0) {
		return false
	}
	written, own := strings.ReplaceAll(values.ValueStr(row), "-", "/"), strings.ReplaceAll(r.value.ValueStr(0), "-", "/")
	return written != own && PartitionDir(written) == PartitionDir(own)
}
