package avro

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
)

// withDefault records a field's Avro default in its metadata. n is the field's type, and value the
// default as the Avro library decoded it.
func (n *node) withDefault(field arrow.Field, value any) arrow.Field {
	if value == nil {
		return field
	}
	text, _ := json.Marshal(n.arrowJSON(value)) // It holds nothing that JSON cannot spell.
	field = columnar.WithMetadata(field, columnar.DefaultKey, string(text))
	if n.kind != unionKind || !slices.ContainsFunc(n.children, func(branch *node) bool { return branch.kind == nullKind }) {
		field = columnar.WithMetadata(field, columnar.RequiredKey, "true")
	}
	return field
}

// arrowJSON reshapes a default for [columnar.DefaultKey].
func (n *node) arrowJSON(value any) any {
	if value == nil {
		return nil
	} else if n.kind == unionKind { // A default is of the first branch.
		first := slices.IndexFunc(n.children, func(branch *node) bool { return branch.kind != nullKind })
		if first < 0 {
			return nil
		} else if value = n.children[first].arrowJSON(value); n.size > 0 {
			return map[string]any{"member0": value}
		}
		return value
	}
	switch v := value.(type) {
	case float32:
		return fmt.Sprint(float64(v))
	case float64:
		return fmt.Sprint(v) // JSON has no NaN.
	case int64:
		if t, ok := n.field.Type.(*arrow.TimestampType); ok && t.Unit == arrow.Millisecond {
			return v * 1000
		}
	case []byte:
		if t, ok := n.field.Type.(*arrow.Decimal128Type); ok {
			return new(Cursor).decimal(v).ToString(t.Scale)
		}
	case []any:
		if n.kind == arrayKind {
			items := make([]any, len(v))
			for i, item := range v {
				items[i] = n.children[0].arrowJSON(item)
			}
			return items
		}
	case map[string]any:
		return n.objectJSON(v)
	}
	return value
}

// objectJSON reshapes the default of a record or a map.
func (n *node) objectJSON(object map[string]any) any {
	switch n.kind {
	case mapKind:
		entries := []any{}
		for _, key := range slices.Sorted(maps.Keys(object)) {
			entries = append(entries, map[string]any{"key": key, "value": n.children[0].arrowJSON(object[key])})
		}
		return entries
	case recordKind:
		record := map[string]any{}
		for i, field := range n.field.Type.(*arrow.StructType).Fields() {
			if value, given := object[field.Name]; given {
				record[field.Name] = n.children[i].arrowJSON(value)
			} else if own, ok := field.Metadata.GetValue(columnar.DefaultKey); ok {
				record[field.Name] = json.RawMessage(own)
			}
		}
		return record
	}
	return nil
}
