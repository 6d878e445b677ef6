package dialect

import (
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/types"
)

// A starred is an expression for one of the columns or fields that a star stands for.
type starred struct {
	column column
	fields []string
}

func (*starred) Operands() []ast.Expr { return nil }

// expandStars returns items without any star among them.
func (s scope) expandStars(items []ast.Item) ([]ast.Item, error) {
	expanded := make([]ast.Item, 0, len(items))
	for _, item := range items {
		star, ok := item.Value.(*ast.Star)
		if !ok {
			expanded = append(expanded, item)
			continue
		} else if item.Aliases != nil {
			return nil, fault.Invalid("a star takes no alias")
		}
		parts, err := s.star(star.Of)
		if err != nil {
			return nil, err
		}
		for _, part := range parts {
			if err := s.spend(part.column.value.SQL); err != nil {
				return nil, err
			}
			expanded = append(expanded, ast.Item{Value: part})
		}
	}
	return expanded, nil
}

func (s scope) star(of []string) (parts []*starred, _ error) {
	for _, hidden := range []bool{true, false} {
		for _, c := range s.input {
			if c.hidden == hidden && c.isOf(of) && (!hidden || of != nil) {
				c.hidden, c.value.Text, c.value.Label = false, c.name, c.name
				parts = append(parts, &starred{column: c})
			}
		}
	}
	if len(parts) > 0 {
		return parts, nil
	} else if of == nil {
		return nil, fault.Invalid("a star needs a FROM")
	}
	value, fields, found := s.find(s.input, of)
	record := s.fields(value, fields)
	if found && record.Err != nil {
		return nil, record.Err
	} else if !found || record.Type.Kind != types.StructKind {
		return nil, fault.Invalid("%s is neither a table in the FROM nor a struct, so it has no star", strings.Join(of, "."))
	}
	return mapped(record.Type.Fields(), func(field types.Field) *starred {
		return &starred{column{value: value}, append(slices.Clip(fields), field.Name)}
	}), nil
}
