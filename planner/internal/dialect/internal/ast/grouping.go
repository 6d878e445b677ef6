package ast

import (
	"slices"

	"hudiflight/internal/fault"
)

// maxSets bounds the grouping sets of a GROUP BY: those of a CUBE of 12 keys.
const maxSets = 1 << 12

// A groupingParser collects the keys of a GROUP BY in the order of the text.
type groupingParser struct {
	*parser
	keys []Expr
}

type sets = [][]int

func (p *parser) grouping() *Grouping {
	g := &groupingParser{parser: p}
	all, plain := sets{nil}, true
	var keys sets
	for more := true; more; more = p.take(",") {
		factor := g.analytics()
		if plain = plain && factor == nil; factor == nil {
			factor = sets{{g.key()}}
			keys = append(keys, factor[0])
		}
		all = g.product(all, factor)
	}
	switch {
	case !plain:
	case p.take("WITH", "ROLLUP"):
		all = g.rollup(keys)
	case p.take("WITH", "CUBE"):
		all = g.cube(keys)
	case p.at("GROUPING", "SETS"): // As in Hive, the sets choose among the keys before them.
		all = g.analytics()
	default:
		all = nil
	}
	return &Grouping{Keys: g.keys, Sets: all}
}

func (g *groupingParser) key() int {
	g.keys = append(g.keys, g.expression())
	return len(g.keys) - 1
}

// analytics reads a ROLLUP, a CUBE or GROUPING SETS. It returns nil if none comes next.
func (g *groupingParser) analytics() sets {
	switch {
	case g.at("ROLLUP", "("):
		g.next++
		return g.rollup(bracketed(g.parser, g.set))
	case g.at("CUBE", "("):
		g.next++
		return g.cube(bracketed(g.parser, g.set))
	case g.take("GROUPING", "SETS"):
		var all sets
		g.expect("(")
		for more := true; more; more = g.take(",") {
			element := g.analytics()
			if element == nil {
				element = sets{g.set()}
			}
			all = append(all, element...)
			checkSets(len(all))
		}
		g.expect(")")
		return all
	}
	return nil
}

func (g *groupingParser) set() []int {
	if g.take("(", ")") {
		return nil
	} else if after := g.peek(g.peek(0).closing + 1 - g.next).key; g.peek(0).closing > 0 && !g.opensQuery(0) && (after == "," || after == ")") {
		return bracketed(g.parser, g.key)
	}
	return []int{g.key()}
}

func (g *groupingParser) rollup(parts sets) (all sets) {
	checkSets(len(parts))
	for n := len(parts); n >= 0; n-- {
		all = append(all, slices.Concat(parts[:n]...))
	}
	return all
}

func (g *groupingParser) cube(parts sets) sets {
	all := sets{nil}
	for _, part := range parts {
		all = g.product(all, sets{part, nil})
	}
	return all
}

// product uses up its first operand.
func (g *groupingParser) product(a, b sets) (all sets) {
	checkSets(len(a) * len(b))
	if len(g.keys) > maxHeight {
		panic(refusal{fault.Limit("a GROUP BY has more than %d keys, which is the limit", maxHeight)})
	}
	for _, first := range a {
		for _, second := range b[1:] {
			all = append(all, slices.Concat(first, second))
		}
		all = append(all, append(first, b[0]...))
	}
	return all
}

func checkSets(count int) {
	if count > maxSets {
		panic(refusal{fault.Limit("a GROUP BY has more than %d grouping sets, which is the limit", maxSets)})
	}
}
