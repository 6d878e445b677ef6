package auth

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
)

type object = map[string]any

// A provider signs JWTs with one key, which it publishes in a file.
type provider struct {
	JWT
	t   *testing.T
	key ed25519.PrivateKey
}

// newProvider publishes its key with some more members.
func newProvider(t *testing.T, members object) provider {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	key := object{"kty": "OKP", "crv": "Ed25519", "kid": "one", "x": base64.RawURLEncoding.EncodeToString(public)}
	maps.Copy(key, members)
	other := object{"kty": "OKP", "crv": "Ed25519", "kid": "other", "x": base64.RawURLEncoding.EncodeToString(make([]byte, ed25519.PublicKeySize))}
	document, err := json.Marshal(object{"keys": []object{key, other}})
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "keys.json")
	require.NoError(t, os.WriteFile(file, document, 0o600))
	return provider{JWT{Keys: file, Issuer: "provider", Audience: "flightd"}, t, private}
}

// sign returns a token for ann. A nil value removes a claim.
func (p provider) sign(changes object, headers ...object) string {
	claims := jwt.MapClaims{"iss": "provider", "aud": "flightd", "sub": "ann", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims)
	token.Header["kid"] = "one"
	for _, header := range headers {
		maps.Copy(token.Header, header)
	}
	text, err := token.SignedString(p.key)
	require.NoError(p.t, err)
	return text
}

func TestWhichKeysVerify(t *testing.T) {
	for _, c := range []struct {
		members object
		dropped string
	}{
		{object{"use": "sig", "key_ops": []string{"verify"}, "alg": "EdDSA"}, ""},
		{object{"x5u": "http://keys.example/chain.pem"}, ""},
		// Auth0 encodes the thumbprint's hexadecimal digits rather than its bytes.
		{object{"x5c": []string{"MIIB"}, "x5t": base64.RawURLEncoding.EncodeToString([]byte(strings.Repeat("A1", 20)))}, ""},
		{object{"use": "enc"}, "does not verify signatures"},
		{object{"key_ops": []string{"encrypt", "sign"}}, "does not verify signatures"},
		{object{"key_ops": []string{}}, "does not verify signatures"},
		{object{"alg": "ECDH-ES"}, "its alg is"},
		{object{"kty": "oct", "k": "aHVzaA"}, "shared secret"},
		{object{"x": "short"}, "reason="},
		{object{"use": 1}, "not a JSON Web Key"},
	} {
		var log strings.Builder
		p := newProvider(t, c.members)
		a := mustNew(t, Options{JWT: p.JWT, Log: slog.New(slog.NewTextHandler(&log, nil))})
		assert.Equal(t, c.dropped != "", strings.Contains(log.String(), `is not used" kid=one`), c)
		assert.Contains(t, log.String(), c.dropped)
		assert.Equal(t, c.dropped == "", who(t, a, "Bearer "+p.sign(nil), nil) == "ann", c)
	}
}

func TestCriticalHeadersAndAudiences(t *testing.T) {
	p := newProvider(t, nil)
	a := mustNew(t, Options{JWT: p.JWT})
	const wrong = "not authenticated: token has invalid audience"
	for token, want := range map[string]string{
		p.sign(object{"aud": []string{"other", "flightd"}}):                           "ann",
		p.sign(object{"aud": nil, "client_id": "flightd", "token_use": "access"}):     "ann",
		p.sign(object{"aud": nil, "client_id": "other", "token_use": "access"}):       wrong,
		p.sign(object{"aud": nil, "client_id": "flightd", "token_use": "id"}):         wrong,
		p.sign(object{"aud": nil, "client_id": "flightd"}):                            wrong,
		p.sign(object{"aud": nil, "client_id": object{}, "token_use": []string{}}):    wrong,
		p.sign(object{"aud": "other", "client_id": "flightd", "token_use": "access"}): wrong,
		p.sign(object{"aud": []string{}}):                                             wrong,
		p.sign(object{"aud": nil}):                                                    wrong,
	} {
		assert.Equal(t, want, who(t, a, "Bearer "+token, nil))
	}
	for _, critical := range []any{[]string{"b64"}, []string{}, "exp"} {
		assert.Contains(t, who(t, a, "Bearer "+p.sign(nil, object{"crit": critical}), nil), "crit header")
	}
}

var tripsAndFees = map[string]Role{"drivers": {Tables: []string{"trips"}}, "billing": {Tables: []string{"fees"}}}

func TestRolesComeFromAClaim(t *testing.T) {
	p, tables := newProvider(t, nil), sampleCatalog(t)
	both := []any{"drivers", 7, "unknown", "billing"}
	for claim, claims := range map[string]object{
		"groups":                        {"groups": both},
		"cognito:groups":                {"cognito:groups": both},
		"https://example.com/roles":     {"https://example.com/roles": both},
		"realm_access.roles":            {"realm_access": object{"roles": both}},
		"resource_access.my.app.roles":  {"resource_access": object{"my.app": object{"roles": both}}},
		"https://example.com/app.roles": {"https://example.com/app": object{"roles": both}},
		"scope":                         {"scope": "openid drivers billing"},
	} {
		p.RolesClaim = claim
		assert.Equal(t, "fees trips", visible(t, tables, signIn(t, mustNew(t, Options{JWT: p.JWT, Roles: tripsAndFees}), p.sign(claims))), claim)
	}

	p.RolesClaim = "groups"
	a := mustNew(t, Options{JWT: p.JWT, Roles: tripsAndFees})
	assert.Equal(t, "trips", visible(t, tables, signIn(t, a, p.sign(object{"groups": "drivers"}))))
	for _, none := range []any{nil, "former drivers", "Drivers", []any{}, object{"drivers": true}} {
		assert.Contains(t, who(t, a, "Bearer "+p.sign(object{"groups": none}), nil), "groups claim names none of its roles")
	}

	a = mustNew(t, Options{JWT: p.JWT, Roles: tripsAndFees, Accounts: map[string]Account{Others: {}, "bob": {Roles: []string{"billing"}}}})
	assert.Empty(t, visible(t, tables, signIn(t, a, p.sign(nil))), "an account without tables does not open them to a JWT without roles")
	assert.Equal(t, "fees trips", visible(t, tables, signIn(t, a, p.sign(object{"sub": "bob", "groups": "drivers"}))))
}

func TestASessionKeepsRolesAndClaimsAtEveryReplica(t *testing.T) {
	p, tables := newProvider(t, nil), sampleCatalog(t)
	p.RolesClaim = "groups"
	replica := func(usedClaim string) *Authenticator {
		return mustNew(t, Options{
			JWT: p.JWT, Roles: tripsAndFees, Key: []byte("shared"), Accounts: map[string]Account{"ann": {Claims: map[string]string{"site": "hq"}}},
			Views: map[catalog.Name]string{{Table: "v"}: "SELECT current_claim('" + usedClaim + "')"},
		})
	}
	groups, long := []string{"drivers"}, strings.Repeat("<", 3000)
	for i := range 500 {
		groups = append(groups, fmt.Sprintf("%036d", i))
	}
	token := p.sign(object{
		"groups": groups, "site": "home", "id": int64(1)<<60 + 1, "address": object{"country": "no"}, "tags": []any{"a", true}, "long": long, "shorter": long[:2000],
	})
	a := replica("long")
	direct := signIn(t, a, token)
	session := a.Session(direct)
	assert.Less(t, len(session), 6<<10)
	resumed := signIn(t, replica("long"), session)
	assert.Equal(t, "trips", visible(t, tables, resumed))
	assert.Equal(t, direct.Claims, resumed.Claims)
	assert.Subset(t, resumed.Claims, map[string]string{"site": "hq", "id": "1152921504606846977", "address.country": "no", "tags": `["a",true]`, "long": long})

	assert.Contains(t, who(t, replica("shorter"), "Bearer "+session, nil), "lacks claims")
	assert.Contains(t, who(t, replica("groups"), "Bearer "+token, nil), "take more than 4096 bytes")
	assert.Contains(t, who(t, replica("gr' || 'oups"), "Bearer "+token, nil), "take more than 4096 bytes", "a computed name may be any")
}

func TestAReloadKeepsTheKeysOfAProviderThatIsDown(t *testing.T) {
	p := newProvider(t, nil)
	keys := p.Keys
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, keys) }))
	defer web.Close()
	p.Keys = web.URL
	a := mustNew(t, Options{JWT: p.JWT, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, os.Remove(keys))
	reload(t, a, Options{JWT: p.JWT})
	signIn(t, a, p.sign(nil))

	p.Keys += "/moved"
	_, err := a.Prepare(Options{JWT: p.JWT})
	assert.ErrorContains(t, err, "gives no keys")
}
