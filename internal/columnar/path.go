package columnar

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// A Path leads to a column, or to a field nested in its structs.
type Path struct {
	Root  int // the column's index
	Below []string
	Field arrow.Field
}

// Resolve finds a name such as "id" or "meta.updated".
func Resolve(fields []arrow.Field, name string) (Path, bool) {
	if at := Find(fields, name); at >= 0 {
		return Path{Root: at, Field: fields[at]}, true
	}
	first, rest, _ := strings.Cut(name, ".")
	if at := Find(fields, first); at >= 0 && fields[at].Type.ID() == arrow.STRUCT {
		children := fields[at].Type.(*arrow.StructType).Fields()
		if inner, ok := Resolve(children, rest); ok {
			return Path{at, append([]string{children[inner.Root].Name}, inner.Below...), inner.Field}, true
		}
	}
	return Path{}, false
}

// Roots returns the distinct columns that paths start from, ascending.
func Roots(paths []Path) []int {
	var roots []int
	for _, path := range paths {
		roots = append(roots, path.Root)
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// In returns the path's values, given one array for each column in roots. The result needs no
// release: it is either one of those arrays, or allocated from the garbage-collected heap.
func (p Path) In(heap *memory.GoAllocator, roots []int, arrays []arrow.Array) (arrow.Array, error) {
	root := arrays[slices.Index(roots, p.Root)]
	if _, nested := root.(*array.Struct); !nested || len(p.Below) == 0 {
		return root, nil
	}
	return Descend(heap, root, p.Below)
}
