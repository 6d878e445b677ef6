package auth

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hudiflight/catalog"
)

// A Role is rights that several users share. Roles add up: what one of a user's roles shows is visible.
type Role struct {
	// Tables are names or patterns such as trips, sales.* and *. One that begins with ! takes
	// tables out of those that the others match.
	Tables []string
	// Policies are keyed by such names or patterns. All of those that match a table apply to it.
	Policies map[string]catalog.Policy
	// Limits are for each user. Of several roles' limits, the largest holds.
	Limits UserLimits
}

type role struct {
	grants, denials patterns
	// policies has those of patterns before those of names, since a later mask replaces an earlier one.
	policies []tablePolicy
	limits   UserLimits
	// inherits is set for the own rights of an account that may have roles too.
	inherits bool
}

type tablePolicy struct {
	pattern
	catalog.Policy
}

func (s *settings) addRole(name string, given Role) (err error) {
	if len(given.Policies) > 0 && given.Tables == nil {
		return errors.New("its policies limit only the tables that it grants, and it grants none; give it tables")
	}
	s.roles[name], err = compileRole(given)
	return err
}

func compileRole(given Role) (*role, error) {
	r := &role{limits: given.Limits}
	for _, text := range given.Tables {
		list, compile := &r.grants, newGrant
		if name, denies := strings.CutPrefix(text, "!"); denies {
			list, compile, text = &r.denials, newRestriction, strings.TrimSpace(name)
		}
		compiled, err := compile(text)
		if err != nil {
			return nil, fmt.Errorf("tables: %w", err)
		}
		*list = append(*list, compiled)
	}
	for _, text := range slices.SortedFunc(maps.Keys(given.Policies), broadestFirst) {
		if strings.HasPrefix(text, "!") {
			return nil, fmt.Errorf("policies: %q: a denial belongs under tables", text)
		}
		compiled, err := newRestriction(text)
		if err != nil {
			return nil, fmt.Errorf("policies: %w", err)
		}
		r.policies = append(r.policies, tablePolicy{compiled, given.Policies[text]})
	}
	return r, nil
}

// broadestFirst puts patterns before names, and short patterns before long ones.
func broadestFirst(a, b string) int {
	if hasWildcard(a) && !hasWildcard(b) {
		return -1
	} else if hasWildcard(b) && !hasWildcard(a) {
		return 1
	}
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

func (r *role) allows(name catalog.Name) bool { return r.grants.match(name) && !r.denials.match(name) }

func (r *role) allowsAll() bool {
	return len(r.denials) == 0 && slices.ContainsFunc(r.grants, func(p pattern) bool { return p.text == everyTable })
}

// narrow returns what is left of a policy under the role's own policies on a table.
func (r *role) narrow(policy catalog.Policy, t *catalog.Table) catalog.Policy {
	for _, own := range r.policies {
		if t.AllowedBy(own.matches) {
			policy = intersect(policy, own.Policy)
		}
	}
	return policy
}

// intersect returns the policy that shows only what both show. Of two masks of a column, the second holds.
func intersect(first, second catalog.Policy) catalog.Policy {
	if showsAll(first) {
		return second
	}
	both := catalog.Policy{Rows: cmp.Or(first.Rows, second.Rows), Hide: slices.Clone(first.Hide), Mask: map[string]string{}}
	if first.Rows != "" && second.Rows != "" {
		both.Rows = "(" + first.Rows + "\n) AND (" + second.Rows + "\n)" // Either may end in a comment.
	}
	for _, column := range second.Hide {
		if !containsFold(both.Hide, column) {
			both.Hide = append(both.Hide, column)
		}
	}
	for _, masks := range []map[string]string{second.Mask, first.Mask} {
		taken := slices.AppendSeq(slices.Clone(both.Hide), maps.Keys(both.Mask))
		for column, mask := range masks {
			if !containsFold(taken, column) {
				both.Mask[column] = mask
			}
		}
	}
	return both
}

func showsAll(p catalog.Policy) bool { return p.Rows == "" && len(p.Hide) == 0 && len(p.Mask) == 0 }

func containsFold(columns []string, column string) bool {
	return slices.ContainsFunc(columns, func(other string) bool { return strings.EqualFold(other, column) })
}
