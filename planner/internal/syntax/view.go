package syntax

import "slices"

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

// WithViews returns the statement with a subquery in place of some of its references, by their indexes.
// The subqueries have no holes for values. Their references become the statement's.
func (s *Statement) WithViews(views map[int]*Statement) (*Statement, error) {
	whole := *s
	whole.References, whole.pieces, whole.holes, whole.counts = nil, []string{s.pieces[0]}, nil, slices.Clone(s.counts)
	// firstReference has the new index of each reference, or of the first in its view.
	firstReference, firstCount := make([]int, len(s.References)), make([]int, len(s.References))
	for i, reference := range s.References {
		firstReference[i], firstCount[i] = len(whole.References), len(whole.counts)
		view := views[i]
		if view == nil {
			whole.References = append(whole.References, reference)
			continue
		}
		whole.References = append(whole.References, view.withParameters(s.Parameters).References...)
		whole.UsesClock, whole.UsesNames, whole.Sorts = whole.UsesClock || view.UsesClock, whole.UsesNames || view.UsesNames, whole.Sorts || view.Sorts
		for _, c := range view.counts {
			c.reference += firstReference[i]
			whole.counts = append(whole.counts, c)
		}
	}
	if len(whole.References) > maxParts {
		return nil, errTooManyParts
	}
	for i, c := range s.counts {
		if whole.counts[i].reference = firstReference[c.reference]; views[c.reference] != nil {
			whole.counts[i].reference = -1 // A view passes on no weights.
		}
	}
	for i, h := range s.holes {
		switch {
		case h.kind != referenceHole && h.kind != ordinalityHole:
			whole.writeHole(h)
		case views[h.index] == nil:
			whole.writeHole(hole{h.kind, firstReference[h.index]})
		default: // Only a function has WITH ORDINALITY.
			whole.writeView(views[h.index], firstReference[h.index], firstCount[h.index])
		}
		whole.write(s.pieces[i+1])
	}
	return &whole, nil
}

func (s *Statement) writeView(view *Statement, firstReference, firstCount int) {
	s.write("(" + view.pieces[0])
	for i, h := range view.holes {
		switch h.kind {
		case referenceHole, ordinalityHole:
			h.index += firstReference
		case countHole:
			h.index += firstCount
		}
		s.writeHole(h)
		s.write(view.pieces[i+1])
	}
	s.write(")")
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
