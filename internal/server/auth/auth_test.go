package auth

import (
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"hudiflight/catalog"
)

func basic(name, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(name+":"+password))
}

func mustNew(t *testing.T, options Options) *Authenticator {
	t.Helper()
	a, err := New(t.Context(), options)
	require.NoError(t, err)
	return a
}

// who returns the name of the caller, or the error's text.
func who(t *testing.T, a *Authenticator, authorization string, connection *tls.ConnectionState) string {
	t.Helper()
	user, err := a.Authenticate(t.Context(), Caller{Authorization: authorization, TLS: connection})
	if err != nil {
		require.ErrorIs(t, err, ErrUnauthenticated)
		return err.Error()
	}
	return user.Name
}

func TestEveryoneIsAnonymousWithoutConfiguration(t *testing.T) {
	a := mustNew(t, Options{})
	assert.False(t, a.Required())
	assert.Equal(t, "anonymous", who(t, a, "", nil))
	assert.Equal(t, "anonymous", who(t, a, basic("a tool", "insists"), nil))
}

func TestPasswordsAndTokens(t *testing.T) {
	const password = "pä:ss word"
	hash, err := HashPassword(password)
	require.NoError(t, err)
	a := mustNew(t, Options{Accounts: map[string]Account{"ann": {PasswordHash: hash}, "etl": {Token: "etl-token-1"}}})

	for authorization, want := range map[string]string{
		basic("ann", password):                         "ann",
		strings.TrimRight(basic("ann", password), "="): "ann",
		"Bearer etl-token-1":                           "etl",
		" bearer  etl-token-1 ":                        "etl",
		basic("ann", "etl-token-1"):                    "etl",
		basic("", "etl-token-1"):                       "etl",
	} {
		assert.Equal(t, want, who(t, a, authorization, nil), authorization)
	}
	// By now the right password has been remembered.
	for _, authorization := range []string{
		"", "Bearer", "Bearer hush", "Bearer " + password, "Basic hush", "hush", "Bearer flightd_hush",
		basic("ann", "hush"), basic("etl", ""), basic("bob", password), basic("ann", password+strings.Repeat("x", 80)),
	} {
		refusal := who(t, a, authorization, nil)
		assert.Contains(t, refusal, "not authenticated", authorization)
		assert.NotContains(t, refusal, "hush")
	}
}

func TestUnknownUsersCostAsMuchAsKnownOnes(t *testing.T) {
	assert.ErrorIs(t, bcrypt.CompareHashAndPassword([]byte(dummyHash), nil), bcrypt.ErrMismatchedHashAndPassword)
}

func TestBadAccountsAreRefused(t *testing.T) {
	for want, accounts := range map[string]map[string]Account{
		"hash-password":     {"ann": {PasswordHash: "hush-in-the-clear"}},
		"at least 8":        {"ann": {Token: "hush"}},
		"same token":        {"ann": {Token: "hush-hush"}, "bob": {Token: "hush-hush"}},
		"no way to sign in": {"ann": {}},
		"no password":       {Others: {Token: "hush-hush"}},
		"sales.[":           {"ann": {Token: "hush-hush", Tables: []string{"sales.["}}},
	} {
		_, err := New(t.Context(), Options{Accounts: accounts})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hush")
	}
}

func TestSessions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		replica := func(key, token string) *Authenticator {
			return mustNew(t, Options{Key: []byte(key), SessionTime: time.Hour, Accounts: map[string]Account{"ann": {Token: token, Tables: []string{"trips"}}}})
		}
		a := replica("shared", "first-token")
		user, err := a.Login(t.Context(), "", "first-token")
		require.NoError(t, err)
		session := "Bearer " + a.Session(user)

		time.Sleep(59 * time.Minute)
		user, err = replica("shared", "first-token").Authenticate(t.Context(), Caller{Authorization: session})
		require.NoError(t, err)
		assert.False(t, user.Allowed(catalog.ParseName("orders")))
		assert.Contains(t, who(t, replica("other", "first-token"), session, nil), "sign in again")
		assert.Contains(t, who(t, replica("shared", "second-token"), session, nil), "sign in again")
		assert.Contains(t, who(t, a, session[:len(session)-2], nil), "not authenticated")

		renewed := "Bearer " + a.Session(user)
		time.Sleep(2 * time.Minute)
		assert.Contains(t, who(t, a, session, nil), "expired")
		assert.Contains(t, who(t, a, renewed, nil), "expired", "a session cannot prolong itself")
	})
}

func TestCertificates(t *testing.T) {
	verified := func(name string) *tls.ConnectionState {
		return &tls.ConnectionState{VerifiedChains: [][]*x509.Certificate{{{Subject: pkix.Name{CommonName: name}}}}}
	}
	a := mustNew(t, Options{Certificates: true, Accounts: map[string]Account{"ann": {}, "etl": {Token: "etl-token-1"}}})
	assert.Equal(t, "ann", who(t, a, "", verified("ann")))
	assert.Equal(t, "etl", who(t, a, "Bearer etl-token-1", verified("gateway")))
	assert.Contains(t, who(t, a, "", verified("bob")), "not among")
	assert.Contains(t, who(t, a, "", verified("")), "names no user")
	assert.Contains(t, who(t, a, "Bearer etl-token-1", &tls.ConnectionState{}), "client certificate")

	open := mustNew(t, Options{Certificates: true, Accounts: map[string]Account{Others: {Tables: []string{"trips"}}}})
	bob, err := open.Authenticate(t.Context(), Caller{TLS: verified("bob")})
	require.NoError(t, err)
	assert.False(t, bob.Admin || bob.Allowed(catalog.ParseName("orders")))
}

func TestJWTs(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	_, stranger, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	keys := fmt.Appendf(nil, `{"keys": [{"kty": "OKP", "crv": "Ed25519", "kid": "one", "x": %q}]}`, base64.RawURLEncoding.EncodeToString(public))
	file := filepath.Join(t.TempDir(), "keys.json")
	require.NoError(t, os.WriteFile(file, keys, 0o600))
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(keys) }))
	defer provider.Close()

	sign := func(method jwt.SigningMethod, key any, changes jwt.MapClaims) string {
		claims := jwt.MapClaims{"iss": "provider", "aud": "flightd", "email": "ann", "exp": time.Now().Add(time.Minute).Unix()}
		maps.Copy(claims, changes)
		maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
		token := jwt.NewWithClaims(method, claims)
		token.Header["kid"] = "one"
		text, err := token.SignedString(key)
		require.NoError(t, err)
		return text
	}
	signed := func(changes jwt.MapClaims) string { return sign(jwt.SigningMethodEdDSA, private, changes) }
	for _, location := range []string{file, provider.URL} {
		a := mustNew(t, Options{JWT: JWT{Keys: location, Issuer: "provider", Audience: "flightd", UserClaim: "email"}})
		user, err := a.Login(t.Context(), "any", signed(nil))
		require.NoError(t, err)
		assert.Equal(t, "ann", user.Name)
		session, err := a.Login(t.Context(), "", a.Session(user))
		require.NoError(t, err)
		assert.WithinDuration(t, time.Now(), time.Unix(session.identity.Expires, 0), 2*time.Minute, "a session ends with its JWT")

		for token, want := range map[string]string{
			signed(jwt.MapClaims{"exp": time.Now().Add(-time.Hour).Unix()}):    "expired",
			signed(jwt.MapClaims{"exp": nil}):                                  "missing required claim",
			signed(jwt.MapClaims{"iss": "other"}):                              "invalid issuer",
			signed(jwt.MapClaims{"aud": "other"}):                              "invalid audience",
			signed(jwt.MapClaims{"email": 7}):                                  "no email claim",
			sign(jwt.SigningMethodEdDSA, stranger, nil):                        "signature is invalid",
			sign(jwt.SigningMethodHS256, []byte(public), nil):                  "signature is invalid",
			sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, nil): "signature is invalid",
			"a.b.c": "unknown token",
		} {
			assert.Contains(t, who(t, a, "Bearer "+token, nil), want)
		}
		assert.Contains(t, who(t, a, basic("ann", signed(jwt.MapClaims{"exp": 1})), nil), "expired")
		assert.Contains(t, who(t, a, basic("ann", "a.b.c"), nil), "wrong user name")
	}
	_, err = New(t.Context(), Options{JWT: JWT{Keys: file}})
	assert.ErrorContains(t, err, "audience")
}

func TestNewKeysAreFetchedWithinSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		public, private, err := ed25519.GenerateKey(nil)
		require.NoError(t, err)
		var published string
		fetches := 0
		keys := &keySet{log: slog.New(slog.DiscardHandler), fetch: func() ([]byte, error) {
			if fetches++; published == "" {
				return nil, errors.New("down")
			}
			return fmt.Appendf(nil, `{"keys": [{"kty": "future"}, {"kty": "OKP", "crv": "Ed25519", "kid": %q, "x": %q}]}`,
				published, base64.RawURLEncoding.EncodeToString(public)), nil
		}}
		accepts := func(kid string) bool {
			token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, jwt.MapClaims{"aud": "flightd", "exp": time.Now().Add(time.Minute).Unix()})
			token.Header["kid"] = kid
			text, err := token.SignedString(private)
			require.NoError(t, err)
			_, err = (&issuer{JWT{Audience: "flightd"}, keys, jwt.NewParser()}).verify(text)
			return err == nil
		}
		for _, kid := range []string{"one", "two"} {
			assert.False(t, accepts(kid) || accepts("made up"))
			published = kid
			time.Sleep(minFetchInterval)
			assert.True(t, accepts(kid))
		}
		assert.False(t, accepts("one"))
		assert.Equal(t, 3, fetches)

		published = ""
		time.Sleep(minFetchInterval)
		assert.False(t, accepts("made up"))
		assert.True(t, accepts("two"), "an outage revokes nothing")
	})
}

func TestBadKeySetsAreLoggedWithoutTheURLsSecrets(t *testing.T) {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/discovery":
			fmt.Fprint(w, `{"jwks_uri": "elsewhere"}`)
		case "/broken":
			panic(http.ErrAbortHandler)
		default:
			http.NotFound(w, r)
		}
	}))
	defer provider.Close()
	options := func(path string) JWT {
		return JWT{Keys: strings.Replace(provider.URL, "://", "://hush:hush@", 1) + path + "?key=hush", Issuer: "provider", Audience: "flightd"}
	}
	for path, want := range map[string]string{"/discovery": "jwks_uri", "/broken": "EOF", "/missing": "404"} {
		var log strings.Builder
		mustNew(t, Options{JWT: options(path), Log: slog.New(slog.NewTextHandler(&log, nil))})
		assert.Contains(t, log.String(), provider.URL+path)
		assert.Contains(t, log.String(), want)
		assert.NotContains(t, log.String(), "hush")
	}
	_, err := New(t.Context(), Options{JWT: options("/%zz")})
	require.ErrorContains(t, err, "well-formed")
	assert.NotContains(t, err.Error(), "hush")
}

func TestRefusalsAreCountedAndLogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		a := mustNew(t, Options{Accounts: map[string]Account{"etl": {Token: "etl-token-1"}}, Log: slog.New(slog.NewTextHandler(&log, nil))})
		for _, authorization := range []string{"", "Bearer etl-token-1", "Bearer hush", "Bearer hush"} {
			_, _ = a.Authenticate(t.Context(), Caller{Authorization: authorization, Address: "127.0.0.1:5"})
		}
		assert.EqualValues(t, 2, a.Refused())
		assert.Equal(t, 1, strings.Count(log.String(), `from=127.0.0.1:5 error="not authenticated: unknown token"`))
		assert.NotContains(t, log.String(), "hush")
	})
}
