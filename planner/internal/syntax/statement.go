package syntax

import (
	"context"
	"crypto/rand"
	"regexp"
	"strconv"
	"strings"
)

// A Statement is a checked query with holes for its tables and values. It never changes.
type Statement struct {
	References []Reference
	// Parameters has their names in order: "1", "2"... for positional ones.
	Parameters []string
	// Questions have values too, which follow those of the text's constants.
	Questions []Question
	// Explain is the EXPLAIN, with its options, that the query came with. [Statement.SQL] leaves it out.
	Explain string
	// UsesClock reports a use of now() or its kin, and UsesNames one of current_schema, current_user or theirs.
	UsesClock, UsesNames bool
	// Sorts reports an ORDER BY, also in a subquery or a CTE.
	Sorts bool

	// pieces is the text around the holes, so there is one more piece than there are holes.
	pieces []string
	holes  []hole
	counts []count
	// viewNames is how many names its views' CTEs have taken, those within each other too.
	viewNames int
	// soleText is the text that the statement was made from, if it fits no other with the same template.
	soleText string
}

// A hole stands for the index'th reference, value or count.
type hole struct {
	kind  holeKind
	index int
}

type holeKind string

const (
	referenceHole  holeKind = "r"
	ordinalityHole holeKind = "o" // a reference WITH ORDINALITY
	valueHole      holeKind = "v"
	countHole      holeKind = "c"
	limitHole      holeKind = "l" // a LIMIT whose number is the index itself
	limitValueHole holeKind = "k" // a LIMIT that is a value
)

// holePrefix is secret, so that nothing which a user writes is taken for a hole.
var (
	holePrefix  = "hole" + strings.ToLower(rand.Text())
	holePattern = regexp.MustCompile(`\$?` + holePrefix + `([rovclk])(\d+)`)
)

// name is that of the table or the parameter which marks the hole in the tree.
func (h hole) name() string { return holePrefix + string(h.kind) + strconv.Itoa(h.index) }

// print turns a query into the statement's pieces and holes.
func (s *Statement) print(ctx context.Context, query node, grammar Grammar) error {
	sql, err := printQuery(ctx, query, grammar)
	if err != nil {
		return err
	}
	copied := 0
	for _, at := range holePattern.FindAllStringSubmatchIndex(sql, -1) {
		index, _ := strconv.Atoi(sql[at[4]:at[5]])
		s.pieces, s.holes = append(s.pieces, sql[copied:at[0]]), append(s.holes, hole{holeKind(sql[at[2]:at[3]]), index})
		copied = at[1]
	}
	s.pieces = append(s.pieces, sql[copied:])
	return nil
}

// SQL returns the query with a table's name or a subquery for each reference, and with an
// expression for each parameter and then for each of its text's constants.
func (s *Statement) SQL(relations, values []string) string {
	return s.VariantSQL(Variant{}, relations, values)
}

// VariantSQL is [Statement.SQL] for a variant of the statement.
func (s *Statement) VariantSQL(variant Variant, relations, values []string) string {
	var out strings.Builder
	for i, h := range s.holes {
		out.WriteString(s.pieces[i])
		switch h.kind {
		case referenceHole:
			out.WriteString(relations[h.index])
		case ordinalityHole:
			out.WriteString("(SELECT *, row_number() OVER () AS ordinality FROM " + relations[h.index] + ")")
		case valueHole:
			out.WriteString(values[h.index])
		case countHole:
			out.WriteString(variant.count(s.counts[h.index]))
		case limitHole:
			out.WriteString(variant.limit(strconv.Itoa(h.index)))
		case limitValueHole:
			out.WriteString(variant.limit(values[h.index]))
		}
	}
	out.WriteString(s.pieces[len(s.holes)])
	return out.String()
}

// Fits reports whether the statement, with the constants of a text that has the same template, is that text.
func (s *Statement) Fits(text *Text) bool { return s.soleText == "" || s.soleText == text.sql }
