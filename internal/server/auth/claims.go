package auth

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"hudiflight/catalog"
)

// maxClaimBytes bounds the roles and claims that are kept of a JWT. A session token
// carries them, and gRPC's clients begin to refuse headers at 8 KiB.
const maxClaimBytes = 4 << 10

var errTooManyClaims = refuse("the token's roles and the claims that this server uses take more than %d bytes", maxClaimBytes)

// claimAt returns the claim of a name, or nil. A dot may be part of a name, as in
// https://example.com/roles, or lead into an object, as in realm_access.roles.
func claimAt(claims map[string]any, name string) any {
	if value, ok := claims[name]; ok {
		return value
	}
	for dot := strings.LastIndex(name, "."); dot > 0; dot = strings.LastIndex(name[:dot], ".") {
		if inner, ok := claims[name[:dot]].(map[string]any); ok {
			if value := claimAt(inner, name[dot+1:]); value != nil {
				return value
			}
		}
	}
	return nil
}

// rolesIn returns the names in a claim. A string is one name, lest the group "former admins" make an admin.
// Only OAuth's scopes are known to be apart by spaces.
func rolesIn(claims map[string]any, name string) (roles []string) {
	if name == "" {
		return nil
	}
	switch value := claimAt(claims, name).(type) {
	case string:
		if name == "scope" || name == "scp" {
			return strings.Fields(value)
		}
		return []string{value}
	case []any:
		for _, item := range value {
			if role, ok := item.(string); ok {
				roles = append(roles, role)
			}
		}
	}
	return roles
}

// keepClaims gives an identity the claims that policies and views use, and as many of the others as fit, shortest first.
func (s *settings) keepClaims(proven *identity, claims map[string]any) error {
	proven.Claims = map[string]string{}
	room := maxClaimBytes - encodedSize(proven.Roles...)
	for _, name := range s.usedClaims {
		if value := claimAt(claims, name); value != nil {
			proven.Claims[name] = claimText(value)
			room -= encodedSize(name, proven.Claims[name])
		}
	}
	if room < 0 {
		return errTooManyClaims
	}
	others := map[string]string{}
	flatten(others, claims, "")
	maps.DeleteFunc(others, func(name, _ string) bool { return slices.Contains(s.usedClaims, name) })
	for _, name := range slices.SortedFunc(maps.Keys(others), func(a, b string) int { return cmp.Or(len(others[a])-len(others[b]), cmp.Compare(a, b)) }) {
		if room -= encodedSize(name, others[name]); room < 0 && slices.Contains(s.usedClaims, anyClaim) {
			return errTooManyClaims
		} else if room < 0 {
			proven.KeptFor = s.usedClaimsID()
			break
		}
		proven.Claims[name] = others[name]
	}
	return nil
}

// flatten adds each claim as text, and each member of an object under its path too. It agrees with [claimAt].
func flatten(into map[string]string, claims map[string]any, prefix string) {
	for _, name := range slices.Sorted(maps.Keys(claims)) { // Thus a name with a dot comes after the object that it could lead into.
		if claims[name] != nil {
			into[prefix+name] = claimText(claims[name])
		}
		if inner, ok := claims[name].(map[string]any); ok {
			flatten(into, inner, prefix+name+".")
		}
	}
}

// claimText returns a string as it is, and any other value as JSON.
func claimText(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return string(compactJSON(value))
}

// compactJSON encodes a value that is known to have an encoding.
func compactJSON(value any) []byte {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return []byte(strings.TrimSuffix(text.String(), "\n"))
}

func encodedSize(texts ...string) int { return len(compactJSON(texts)) }

// anyClaim stands for all claims, among those that some SQL asks for.
const anyClaim = ""

// claimCall matches a call in either dialect, and captures the claim's name if that is a constant.
var claimCall = regexp.MustCompile(`(?i)\bcurrent_claim\b(?:\s*\(\s*'((?:[^'\\]|'')+)'\s*\))?`)

// claimsIn returns the claims that some SQL asks for, sorted. If it computes a name, [anyClaim] is among them.
func claimsIn(texts ...string) (names []string) {
	for _, text := range texts {
		for _, call := range claimCall.FindAllStringSubmatch(text, -1) {
			names = append(names, strings.ReplaceAll(call[1], "''", "'"))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func sqlOf(policy catalog.Policy) []string {
	return slices.AppendSeq([]string{policy.Rows}, maps.Values(policy.Mask))
}

func (s *settings) findUsedClaims() []string {
	texts := slices.Collect(maps.Values(s.Views))
	for _, each := range s.everyRole() {
		for _, policy := range each.policies {
			texts = append(texts, sqlOf(policy.Policy)...)
		}
	}
	return claimsIn(texts...)
}

// everyRole returns the roles and the accounts' own rights, under titles such as "role analysts" and "user ann".
func (s *settings) everyRole() map[string]*role {
	all := map[string]*role{}
	for name, each := range s.roles {
		all["role "+name] = each
	}
	for name, account := range s.accounts {
		all["user "+name] = account.own
	}
	return all
}

func (s *settings) usedClaimsID() string {
	id := digestOf(s.usedClaims...)
	return hex.EncodeToString(id[:8])
}
