package auth

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"hudiflight/catalog"
)

// everyTable is the one pattern that matches in all schemas, although it names none.
const everyTable = "*"

// A pattern matches tables' names, as trips and sales.* do. Like SQL, it ignores letter case.
type pattern struct {
	// text is as it was written.
	text    string
	matches func(catalog.Name) bool
}

type patterns []pattern

func (p patterns) match(name catalog.Name) bool {
	return slices.ContainsFunc(p, func(each pattern) bool { return each.matches(name) })
}

// newGrant returns a pattern that matches a name as it stands.
func newGrant(text string) (pattern, error) {
	if _, err := path.Match(text, ""); err != nil {
		return pattern{}, fmt.Errorf("%q: %w", text, err)
	}
	wanted := catalog.ParseName(strings.ToLower(text))
	return pattern{text, func(name catalog.Name) bool {
		inSchema := glob(wanted.Schema, name.Schema) || wanted.Schema == catalog.DefaultDatabase && name.Schema == catalog.DefaultSchema
		return text == everyTable || inSchema && glob(wanted.Table, name.Table)
	}}, nil
}

// newRestriction returns the pattern of a denial or a policy. One that missed its table would expose it, so it matches
// whatever the text may have meant: sales.orders and sales.db.orders are alike, and so are trips and trips_rt.
func newRestriction(text string) (pattern, error) {
	if text == "" {
		return pattern{}, errors.New(`a name is missing; write a denial as "!name"`)
	}
	exact, err := newGrant(text)
	if err != nil {
		return pattern{}, err
	}
	var readings []catalog.Name
	for _, reading := range catalog.ReadingsOfText(text) {
		reading = reading.Folded()
		readings = append(readings, reading)
		for _, suffix := range []string{"_ro", "_rt"} {
			if base, cut := strings.CutSuffix(reading.Table, suffix); cut && !hasWildcard(base) {
				readings = append(readings, catalog.Name{Schema: reading.Schema, Table: base})
			}
		}
	}
	return pattern{text, func(name catalog.Name) bool {
		folded := name.Folded()
		return exact.matches(name) || slices.ContainsFunc(readings, func(reading catalog.Name) bool {
			return reading == folded || glob(reading.Schema, folded.Schema) && glob(reading.Table, folded.Table)
		})
	}}, nil
}

func hasWildcard(text string) bool { return strings.ContainsAny(text, "*?[") }

func glob(pattern, name string) bool {
	matched, _ := path.Match(pattern, strings.ToLower(name))
	return matched
}
