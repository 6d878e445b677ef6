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
// An UPDATE, or an upsert under a global index, can change a row's partition column and leave
// the row in its partition. Filters prune by path, so such a row reads with the path's value,
// as in Hudi 1.x. A stored value that could have produced the path is kept: for example "" in
// the partition of nulls, or a-b in the directory a/b.
type PathRule struct {
	value   arrow.Array    // the one value that the path gives
	allowed []filter.Range // the values that could have produced the path
}

// PathRule returns the rule for a column of a partition's files, or nil if their values are
// read as they are.
func (s *Snapshot) PathRule(partition, column string) *PathRule {
	p := &s.partitioning
	at := p.find(column)
	if at < 0 || p.pathOnly {
		return nil
	}
	return p.rule(partition, at, p.interpretations(partition, false))
}

func (p *partitioning) rule(path string, at int, interpretations [][]filter.Range) *PathRule {
	if !p.fields[at].pathOverrides {
		return nil
	}
	rule := &PathRule{value: p.value(path, at)}
	if rule.value == nil {
		return nil
	}
	for _, interpretation := range interpretations {
		if !isExact(interpretation[at]) {
			return nil
		}
		rule.allowed = append(rule.allowed, interpretation[at])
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

// Apply returns values with the path's value in place of each that breaks the rule. Release
// the result.
func (r *PathRule) Apply(mem memory.Allocator, values arrow.Array) (arrow.Array, error) {
	var refs []columnar.Ref
	for row := range values.Len() {
		if r.allows(filter.ValueAt(values, row)) || r.differsOnlyBySlashes(values, row) {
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

// differsOnlyBySlashes reports whether a value differs from the path's only by slashes that a
// directory name loses. Examples are the leading slash of "/home", and the sign of -5 when the
// writer turns dashes into slashes.
func (r *PathRule) differsOnlyBySlashes(values arrow.Array, row int) bool {
	if values.IsNull(row) || r.value.IsNull(0) {
		return false
	}
	written, own := strings.ReplaceAll(values.ValueStr(row), "-", "/"), strings.ReplaceAll(r.value.ValueStr(0), "-", "/")
	return written != own && PartitionDir(written) == PartitionDir(own)
}
