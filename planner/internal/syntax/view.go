package syntax

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
)

// WithValues returns the statement with SQL in the holes for its values, also in its references' arguments.
func (s *Statement) WithValues(values []string) *Statement {
	filled := s.withArguments(func(query *Statement) *Statement { return query.WithValues(values) })
	filled.pieces, filled.holes = []string{s.pieces[0]}, nil
	for i, h := range s.holes {
		if h.kind == valueHole || h.kind == limitValueHole {
			filled.write(values[h.index])
		} else {
			filled.writeHole(h)
		}
		filled.write(s.pieces[i+1])
	}
	return filled
}

// Between returns the statement as a part of a larger one, which has some SQL before and after it.
func (s *Statement) Between(before, after string) *Statement {
	larger := *s
	larger.pieces = slices.Clone(s.pieces)
	larger.pieces[0] = before + larger.pieces[0]
	larger.write(after)
	return &larger
}

// viewPrefix starts the name of the CTE that a view becomes.
const viewPrefix = "hudi_view_"

var (
	viewName   = regexp.MustCompile(viewPrefix + `\d+`)
	viewInName = regexp.MustCompile(viewPrefix + `\d+ AS `)
)

// HideViews tidies a column name that DuckDB made from a subquery's text.
func HideViews(name string) string { return viewInName.ReplaceAllString(name, "") }

// maxViewBytes bounds the SQL of all the views in a statement.
const maxViewBytes = 4 << 20

var errViewsTooLarge = fault.Limit("written out wherever they are used, the views have more than %d SELECTs or tables, or more than %d bytes, which is the limit; "+
	"have each name the others fewer times, as through a CTE", maxParts, maxViewBytes)

// WithViews returns the statement with a query in place of some of its references, by their indexes.
// Those queries have no holes for values. Their references become the statement's.
//
// Each becomes a CTE ahead of the statement's own. As a subquery it would see the statement's CTEs and
// columns, and DuckDB would print its text in the name of a column.
func (s *Statement) WithViews(views map[int]*Statement) (*Statement, error) {
	whole := *s
	whole.References, whole.pieces, whole.holes, whole.counts = nil, []string{""}, nil, slices.Clone(s.counts)
	selects, bytes := 0, 0
	for _, view := range views {
		whole.viewNames = max(whole.viewNames, view.viewNames)
		for _, piece := range view.pieces {
			selects, bytes = selects+strings.Count(piece, "SELECT "), bytes+len(piece)
		}
		if selects > maxParts || bytes > maxViewBytes {
			return nil, errViewsTooLarge
		}
	}
	with, separator, body := s.cutWith()
	// moved has the new index of each reference, and names the CTE of each that is a view.
	moved, names := make([]int, len(s.References)), map[int]string{}
	taken := s.namesLikeViews()
	for i, reference := range s.References {
		if moved[i] = len(whole.References); views[i] == nil {
			whole.References = append(whole.References, reference)
			continue
		}
		for taken[viewPrefix+strconv.Itoa(whole.viewNames)] {
			whole.viewNames++
		}
		names[i], moved[i] = viewPrefix+strconv.Itoa(whole.viewNames), noReference
		whole.viewNames++
		whole.write(with + names[i] + " AS NOT MATERIALIZED (")
		whole.writeView(views[i].withParameters(s.Parameters))
		whole.write(")")
		with = ", "
	}
	if len(whole.References) > maxParts {
		return nil, errViewsTooLarge
	}
	for i, c := range s.counts {
		if c.reference != noReference {
			whole.counts[i].reference = moved[c.reference]
		}
	}
	whole.write(separator + body.pieces[0])
	for i, h := range body.holes {
		switch {
		case h.kind != referenceHole && h.kind != ordinalityHole:
			whole.writeHole(h)
		case views[h.index] == nil:
			whole.writeHole(hole{h.kind, moved[h.index]})
		default: // Only a function has WITH ORDINALITY.
			whole.write(names[h.index])
		}
		whole.write(body.pieces[i+1])
	}
	return &whole, nil
}

// namesLikeViews returns those in the statement. One may be a CTE's, which would stand in for a view of that name.
func (s *Statement) namesLikeViews() map[string]bool {
	names := map[string]bool{}
	for _, piece := range s.pieces {
		for _, name := range viewName.FindAllString(fold(piece), -1) {
			names[name] = true
		}
	}
	return names
}

// noReference is that of a count of a view's rows. A view passes on no weights.
const noReference = -1

// cutWith returns how to write the statement with further CTEs: the keywords before those, and the separator and the rest after them.
func (s *Statement) cutWith() (with, separator string, rest *Statement) {
	for _, with := range []string{"WITH RECURSIVE ", "WITH "} {
		if after, found := strings.CutPrefix(s.pieces[0], with); found {
			rest = s.Between("", "")
			rest.pieces[0] = after
			return with, ", ", rest
		}
	}
	if strings.HasPrefix(s.pieces[0], "DESCRIBE") || strings.HasPrefix(s.pieces[0], "SUMMARIZE") {
		return "WITH ", " ", s.Between("SELECT * FROM (", ")")
	}
	return "WITH ", " ", s
}

// writeView adds a view's text, references and counts to those that the statement has.
func (s *Statement) writeView(view *Statement) {
	s.write(view.pieces[0])
	for i, h := range view.holes {
		switch h.kind {
		case referenceHole, ordinalityHole:
			h.index += len(s.References)
		case countHole:
			h.index += len(s.counts)
		}
		s.writeHole(h)
		s.write(view.pieces[i+1])
	}
	for _, c := range view.counts {
		if c.reference != noReference {
			c.reference += len(s.References)
		}
		s.counts = append(s.counts, c)
	}
	s.References = append(s.References, view.References...)
	s.UsesClock, s.UsesNames, s.Sorts = s.UsesClock || view.UsesClock, s.UsesNames || view.UsesNames, s.Sorts || view.Sorts
}

func (s *Statement) write(sql string) { s.pieces[len(s.pieces)-1] += sql }

func (s *Statement) writeHole(h hole) { s.pieces, s.holes = append(s.pieces, ""), append(s.holes, h) }

// withParameters returns a statement that is a part of one with the given parameters.
func (s *Statement) withParameters(names []string) *Statement {
	part := s.withArguments(func(query *Statement) *Statement { return query.withParameters(names) })
	part.Parameters = names
	return part
}

// withArguments returns a copy in which the queries of the references' arguments are changed.
func (s *Statement) withArguments(change func(*Statement) *Statement) *Statement {
	changed := func(argument Argument) Argument {
		if argument.Query != nil {
			argument.Query = change(argument.Query)
		}
		return argument
	}
	result := *s
	result.References = slices.Clone(s.References)
	for i := range result.References {
		reference := &result.References[i]
		if reference.At != nil {
			reference.At = new(changed(*reference.At))
		}
		reference.Arguments = slices.Clone(reference.Arguments)
		for j, argument := range reference.Arguments {
			reference.Arguments[j] = changed(argument)
		}
	}
	return &result
}
