package sparkjson

import (
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
)

// Infer is schema_of_json. Where the text does not tell a type, as for null, the kind is empty.
func Infer(text string) (Schema, error) {
	root, ok := (&scanner{text: text, allowNonFinite: true}).root()
	if !ok {
		return Schema{}, fault.Invalid("%.80q is not JSON", text)
	}
	var r reader
	schema := r.infer(root)
	return schema, r.err
}

func (r *reader) infer(v value) Schema {
	switch {
	case v == null || v.isString() && len(v) == len(`""`):
		return Schema{}
	case v.isString():
		return Schema{Kind: "string"}
	case v[0] == '[':
		var element Schema
		for _, member := range v.members() {
			element = r.merge(element, r.infer(member))
		}
		return Schema{Kind: "array", Parts: []Schema{element}}
	case v[0] == '{':
		var fields []Schema
		for name, member := range v.members() {
			field := r.infer(member)
			field.Name = r.text(name)
			fields = append(fields, field)
		}
		merged := r.structOf(fields)
		if len(fields) == 0 || len(merged.Parts) < len(fields) {
			r.err = fault.Unsupported("the schema of an object that is empty or has a name twice is not supported")
		}
		return merged
	case v.isWhole():
		if _, err := strconv.ParseInt(string(v), 10, 64); err != nil {
			r.err = fault.Unsupported("the schema of an integer that does not fit in BIGINT is not supported")
		}
		return Schema{Kind: "bigint"}
	case v.isNumber():
		return Schema{Kind: "double"}
	}
	return Schema{Kind: "boolean"}
}

// structOf sorts fields, and merges those of one name.
func (r *reader) structOf(fields []Schema) Schema {
	slices.SortStableFunc(fields, func(a, b Schema) int { return strings.Compare(a.Name, b.Name) })
	var merged []Schema
	for _, field := range fields {
		if last := len(merged) - 1; last >= 0 && merged[last].Name == field.Name {
			merged[last] = r.merge(merged[last], field)
			merged[last].Name = field.Name
		} else {
			merged = append(merged, field)
		}
	}
	return Schema{Kind: "struct", Parts: merged}
}

func (r *reader) merge(a, b Schema) Schema {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a.Kind == "struct" && b.Kind == "struct":
		return r.structOf(slices.Concat(a.Parts, b.Parts))
	case a.Kind == "array" && b.Kind == "array":
		return Schema{Kind: "array", Parts: []Schema{r.merge(a.Parts[0], b.Parts[0])}}
	case a.Kind == "" || a.Kind == b.Kind || a.Kind == "bigint" && b.Kind == "double":
		return b
	}
	return Schema{Kind: "string"}
}
