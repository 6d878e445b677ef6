package auth

import (
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"hudiflight/catalog"
)

// Sight returns a short text that stands for all that decides what the user sees of a table: their policies, and the
// claims that those or a view use. It is the same at every server with the same settings, and
// empty if the user may not read the table.
func (u User) Sight(t *catalog.Table) string {
	if !t.AllowedBy(u.Allowed) {
		return ""
	}
	var seen struct {
		Policies []catalog.Policy
		Claims   map[string]string
	}
	if u.Policies != nil {
		seen.Policies = u.Policies(t)
	}
	var texts []string
	if u.settings != nil {
		texts = u.settings.viewsUnder(t.Primary)
	}
	for _, policy := range seen.Policies {
		texts = append(texts, sqlOf(policy)...)
	}
	seen.Claims = u.claimsNamed(claimsIn(texts...))
	sight := digestOf(string(compactJSON(seen)))
	return hex.EncodeToString(sight[:16])
}

// HasRightsOf reports whether the user sees what another does, without asking about any table. It may miss that they do.
func (u User) HasRightsOf(other User) bool {
	if u.settings == nil {
		return u.Allowed == nil && u.Policies == nil && u.Admin
	}
	return u.settings == other.settings && u.Name == other.Name && u.identity.Proof == other.identity.Proof &&
		slices.Equal(u.identity.Roles, other.identity.Roles) && maps.Equal(u.claimsNamed(u.settings.usedClaims), other.claimsNamed(u.settings.usedClaims))
}

func (u User) claimsNamed(names []string) map[string]string {
	if slices.Contains(names, anyClaim) {
		return u.Claims
	}
	claims := map[string]string{}
	for _, name := range names {
		if value, ok := u.Claims[name]; ok {
			claims[name] = value
		}
	}
	return claims
}

// viewsUnder returns the SQL of a view and of the views that it may read. Any mention of a name counts.
func (s *settings) viewsUnder(view catalog.Name) (texts []string) {
	view = view.Folded()
	for name, sql := range s.Views {
		if name.Folded() == view {
			texts = append(texts, sql)
		}
	}
	for i := 0; i < len(texts); i++ {
		outer := strings.ToLower(texts[i])
		for name, sql := range s.Views {
			if mentions(outer, strings.ToLower(name.Table)) && !slices.Contains(texts, sql) {
				texts = append(texts, sql)
			}
		}
	}
	return texts
}

// mentions reports whether a text has a name, other than as part of a longer word.
func mentions(text, name string) bool {
	inWord := func(at int) bool {
		return at >= 0 && at < len(text) && (text[at] == '_' || 'a' <= text[at] && text[at] <= 'z' || '0' <= text[at] && text[at] <= '9')
	}
	for at := range len(text) {
		if strings.HasPrefix(text[at:], name) && !inWord(at-1) && !inWord(at+len(name)) {
			return true
		}
	}
	return false
}
