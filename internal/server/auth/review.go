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

// NamesTables reports whether any right depends on a table's name, and so whether [Authenticator.Review] needs the tables.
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
func (a *Authenticator) Review(tables []*catalog.Table) (warnings []string, placed []PlacedPolicy) {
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
