package auth

import (
	"fmt"
	"maps"
	"slices"

	"hudiflight/catalog"
)

// A PlacedPolicy is a policy of the settings, and one table that it applies to.
type PlacedPolicy struct {
	// Owner is such as "role analysts" or "user ann".
	Owner  string
	Table  *catalog.Table
	Policy catalog.Policy
}

// NamesTables reports whether any right depends on a table's name, and so whether [Review] needs the tables.
func (a *Authenticator) NamesTables() bool {
	for _, each := range a.settings.Load().everyRole() {
		if len(each.policies) > 0 || len(each.grants)+len(each.denials) > 0 && !each.allowsAll() {
			return true
		}
	}
	return false
}

// Review compares the settings with the tables that are served. It returns a warning for each
// setting that has no effect, and the policies that do apply, for the planner to check.
func Review(a *Authenticator, tables []*catalog.Table) (warnings []string, placed []PlacedPolicy) {
	s := a.settings.Load()
	roles := s.everyRole()
	for _, owner := range slices.Sorted(maps.Keys(roles)) {
		warn := func(format string, args ...any) { warnings = append(warnings, owner+": "+fmt.Sprintf(format, args...)) }
		each := roles[owner]
		for _, grant := range each.grants {
			if grant.text != everyTable && !slices.ContainsFunc(tables, func(t *catalog.Table) bool { return t.AllowedBy(grant.matches) }) {
				warn("tables: %q matches no table", grant.text)
			}
		}
		for _, denial := range each.denials {
			if !slices.ContainsFunc(tables, func(t *catalog.Table) bool { return denial.matches(t.Primary) }) {
				warn("tables: %q matches no table, and so denies none", "!"+denial.text)
			}
		}
		if len(each.denials) > 0 && len(each.grants) == 0 && !each.inherits {
			warn(`tables: it has only denials, and so grants nothing; add "*" to grant the rest`)
		}
		for _, policy := range each.policies {
			before, matched := len(placed), false
			for _, t := range tables {
				if !t.AllowedBy(policy.matches) {
					continue
				} else if matched = true; each.inherits || each.grants == nil && each.denials == nil || t.AllowedBy(each.allows) {
					placed = append(placed, PlacedPolicy{owner, t, policy.Policy})
				}
			}
			if !matched {
				warn("policies: %q matches no table, and so protects none", policy.text)
			} else if len(placed) == before {
				warn("policies: %q has no effect, since it matches no table that is granted there", policy.text)
			}
		}
	}
	return warnings, placed
}

// ReviewView returns a warning for each role or user to whom a declared view shows a table that their own denials or
// policies restrict. That is what a view is for, so there is none if they name it in a grant, or have a policy on it.
func (a *Authenticator) ReviewView(view *catalog.Table, beneath []*catalog.Table) (warnings []string) {
	s := a.settings.Load()
	review := func(owner string, restricting *role, granting []*role) {
		at := slices.IndexFunc(beneath, restricting.restricts)
		if at < 0 || restricting.restricts(view) || slices.ContainsFunc(granting, func(r *role) bool { return r.grantsByName(view) }) {
			return
		} else if slices.ContainsFunc(granting, func(r *role) bool { return view.AllowedBy(r.allows) }) {
			warnings = append(warnings, fmt.Sprintf("%s: the view %s is granted without being named, and reads all of %s, which is restricted there; "+
				"deny the view, give it a policy, or name it under tables if that is meant", owner, view.Name, beneath[at].Name))
		}
	}
	for name, each := range s.roles {
		review("role "+name, each, []*role{each})
	}
	for name, each := range s.accounts {
		review("user "+name, each.own, s.rightsOf(identity{}, each).roles)
	}
	slices.Sort(warnings)
	return warnings
}

func (r *role) restricts(t *catalog.Table) bool {
	return t.AllowedBy(r.denials.match) || slices.ContainsFunc(r.policies, func(p tablePolicy) bool { return t.AllowedBy(p.matches) })
}

func (r *role) grantsByName(t *catalog.Table) bool {
	return slices.ContainsFunc(r.grants, func(p pattern) bool { return !hasWildcard(p.text) && t.AllowedBy(p.matches) })
}
