package auth

import (
	"cmp"
	"slices"

	"hudiflight/catalog"
)

// rights are what a user's roles and account give together.
type rights struct {
	// roles add up. One of them has the account's own grants.
	roles []*role
	// own has the account's denials, policies and limits, which hold over those of every role.
	own *role
}

// unlimited grants every table.
var unlimited, _ = compileRole(Role{Tables: []string{everyTable}})

// rightsOf returns the rights of an identity, whose account may be nil.
func (s *settings) rightsOf(proven identity, account *account) rights {
	r, names := rights{own: &role{}}, proven.Roles
	unrestricted := len(s.accounts) == 0 && len(s.roles) == 0
	if account != nil {
		r.own, names = account.own, slices.Concat(names, account.Roles)
		unrestricted = account.Tables == nil && account.Roles == nil
	}
	// Where JWTs bring roles, losing the last one must not open every table.
	if unrestricted && (proven.Proof != byJWT || s.JWT.RolesClaim == "") {
		r.roles = append(r.roles, unlimited)
	} else if len(r.own.grants) > 0 {
		r.roles = append(r.roles, &role{grants: r.own.grants})
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if named := s.roles[name]; named != nil { // A reload may have removed one that a JWT named.
			r.roles = append(r.roles, named)
		}
	}
	return r
}

// allowed is [User.Allowed].
func (r rights) allowed() func(catalog.Name) bool {
	if len(r.own.denials) == 0 && slices.ContainsFunc(r.roles, (*role).allowsAll) {
		return nil
	}
	return func(name catalog.Name) bool {
		return slices.ContainsFunc(r.roles, func(each *role) bool { return each.allows(name) }) && !r.own.denials.match(name)
	}
}

// policies is [User.Policies].
func (r rights) policies() func(*catalog.Table) []catalog.Policy {
	hasPolicies := func(each *role) bool { return len(each.policies) > 0 }
	if !hasPolicies(r.own) && !slices.ContainsFunc(r.roles, hasPolicies) {
		return nil
	}
	return func(t *catalog.Table) (policies []catalog.Policy) {
		for _, each := range r.roles {
			if !t.AllowedBy(each.allows) {
				continue
			}
			policy := r.own.narrow(each.narrow(catalog.Policy{}, t), t)
			if showsAll(policy) {
				return nil
			}
			policies = append(policies, policy)
		}
		if policies == nil {
			return []catalog.Policy{{Rows: "false"}} // No role grants the table, and no policy would mean all of it.
		}
		return policies
	}
}

// limits is [User.Limits]. A role that does not set a limit does not lift it.
func (r rights) limits() UserLimits {
	var most UserLimits
	for _, each := range r.roles {
		most = UserLimits{max(most.Running, each.limits.Running), max(most.Memory, each.limits.Memory), max(most.Time, each.limits.Time)}
	}
	own := r.own.limits
	return UserLimits{cmp.Or(own.Running, most.Running), cmp.Or(own.Memory, most.Memory), cmp.Or(own.Time, most.Time)}
}
