package auth

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"hudiflight/catalog"
)

func reload(t *testing.T, a *Authenticator, options Options) {
	t.Helper()
	apply, err := a.Prepare(options)
	require.NoError(t, err)
	apply()
}

func TestACredentialTakesItsSessionsWithIt(t *testing.T) {
	hash := func(password string) string {
		hashed, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
		require.NoError(t, err)
		return string(hashed)
	}
	first := hash("first")
	options := func(hash, tokens, key string) Options {
		return Options{Accounts: map[string]Account{"ann": {PasswordHash: hash, Token: tokens}}, Key: []byte(key)}
	}
	a := mustNew(t, options(first, "old-token\r\n\r\nnew-token\n", ""))
	byPassword, err := a.Login(t.Context(), "ann", "first")
	require.NoError(t, err)
	users := []User{byPassword, signIn(t, a, "old-token"), signIn(t, a, "new-token")}
	sessions := []string{a.Session(users[0]), a.Session(users[1]), a.Session(users[2])}
	alive := func() (all []bool) {
		for i, user := range users {
			_, err := a.Refresh(user)
			assert.Equal(t, err == nil, who(t, a, "Bearer "+sessions[i], nil) == "ann")
			all = append(all, err == nil)
		}
		return all
	}
	reload(t, a, options(first, "new-token", ""))
	assert.Equal(t, []bool{true, false, true}, alive())
	reload(t, a, options(hash("second"), "new-token", ""))
	assert.Equal(t, []bool{false, false, true}, alive())
	assert.Contains(t, who(t, a, basic("ann", "first"), nil), "wrong user name")

	inSession := signIn(t, a, sessions[2])
	reload(t, a, options("", "new-token", "a new key"))
	_, err = a.Refresh(inSession)
	require.ErrorIs(t, err, ErrUnauthenticated)
	assert.Contains(t, who(t, a, "Bearer "+a.Session(inSession), nil), "sign in again")
	_, err = a.Refresh(users[2])
	assert.NoError(t, err, "a token does not rest on the key")
}

func TestAReloadMayCloseAServerButNotOpenIt(t *testing.T) {
	a := mustNew(t, Options{})
	anonymous, err := a.Authenticate(t.Context(), Caller{Address: "here"})
	require.NoError(t, err)
	anonymous, err = a.Refresh(anonymous)
	require.NoError(t, err)
	assert.Equal(t, "here", anonymous.Address)
	session := a.Session(anonymous)

	reload(t, a, Options{Accounts: map[string]Account{Anonymous.Name: {Token: annsToken}}})
	_, err = a.Refresh(anonymous)
	require.ErrorIs(t, err, ErrUnauthenticated)
	assert.Contains(t, who(t, a, "Bearer "+session, nil), "sign in again")
	_, err = a.Prepare(Options{})
	assert.ErrorContains(t, err, "anyone could read every table")
}

func TestAConnectionLosesItsCertificatesAuthority(t *testing.T) {
	authority := func(key string) *x509.Certificate { return &x509.Certificate{RawSubjectPublicKeyInfo: []byte(key)} }
	connection := &tls.ConnectionState{VerifiedChains: [][]*x509.Certificate{{{Subject: pkix.Name{CommonName: "ann"}}, authority("old")}}}
	a := mustNew(t, Options{Certificates: true, Authorities: []*x509.Certificate{authority("new"), authority("old")}})
	user, err := a.Authenticate(t.Context(), Caller{TLS: connection})
	require.NoError(t, err)
	reload(t, a, Options{Certificates: true, Authorities: []*x509.Certificate{authority("new")}})
	assert.Contains(t, who(t, a, "", connection), "no longer trusted")
	_, err = a.Refresh(user)
	assert.ErrorIs(t, err, ErrUnauthenticated)
}

func TestSigningOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := mustNew(t, Options{Accounts: map[string]Account{"ann": {Token: annsToken}, "bob": {Token: "bobs-token"}}})
		ann := signIn(t, a, annsToken)
		ended, other, bobs := a.Session(ann), a.Session(ann), a.Session(signIn(t, a, "bobs-token"))
		traded := a.Session(signIn(t, a, ended))
		for _, token := range []string{ended, annsToken, "", sessionPrefix} {
			a.SignOut(token)
		}
		assert.Contains(t, who(t, a, "Bearer "+traded, nil), "signed out")
		signIn(t, a, other)
		signIn(t, a, annsToken)

		for range maxSignOuts + 10 {
			time.Sleep(time.Millisecond)
			a.SignOut(a.Session(ann))
		}
		assert.Len(t, a.signedOut.byUser["ann"].began, maxSignOuts)
		assert.Contains(t, who(t, a, "Bearer "+ended, nil), "signed out", "forgetting a session does not revive it")
		signIn(t, a, a.Session(ann))
		signIn(t, a, bobs)

		time.Sleep(25 * time.Hour)
		a.SignOut(a.Session(signIn(t, a, "bobs-token")))
		assert.NotContains(t, a.signedOut.byUser, "ann")
	})
}

func TestWatchEndsWithTheRights(t *testing.T) {
	errDenied := errors.New("denied")
	for want, end := range map[string]func(t *testing.T, a *Authenticator, session string){
		"denied": func(t *testing.T, a *Authenticator, _ string) {
			reload(t, a, withAnn(Account{Tables: []string{"fees"}}, nil))
		},
		"signed out": func(_ *testing.T, a *Authenticator, session string) { a.SignOut(session) },
		"expired":    func(*testing.T, *Authenticator, string) { time.Sleep(24 * time.Hour) },
	} {
		synctest.Test(t, func(t *testing.T) {
			a := mustNew(t, withAnn(Account{Tables: []string{"trips", "fees"}}, nil))
			session, ended := a.Session(signIn(t, a, annsToken)), make(chan error, 1)
			user := signIn(t, a, session)
			go func() {
				ended <- user.Watch(t.Context(), func(now User) error {
					if !now.Allowed(catalog.ParseName("trips")) {
						return errDenied
					}
					return nil
				})
			}()
			reload(t, a, withAnn(Account{Tables: []string{"trips"}}, nil))
			synctest.Wait()
			require.Empty(t, ended)
			end(t, a, session)
			assert.ErrorContains(t, <-ended, want)
		})
	}
}

func TestSessionsOfTheFirstReleaseStillWork(t *testing.T) {
	// That release signed these with the key "shared", to expire in 2100: for an account with ann's token, and for a JWT.
	const anns = "flightd_igWHZdl6zrsGcvC7N-QFCBnzGLNXOlwOLr30UHFd0IwAAAAA9IZXAGFubg"
	const bobs = "flightd_ePmv2u3nWrOajZ3FwHvtW04hzlRVpw22T1-hqpVc0T0AAAAA9IZXAGJvYg"
	p := newProvider(t, nil)
	options := Options{Key: []byte("shared"), JWT: p.JWT, Accounts: map[string]Account{"ann": {Token: annsToken}, Others: {}}}
	a := mustNew(t, options)
	assert.Equal(t, "ann", signIn(t, a, a.Session(signIn(t, a, anns))).Name)
	assert.Equal(t, "bob", signIn(t, a, bobs).Name)

	options.JWT.RolesClaim = "groups"
	reload(t, a, options)
	assert.Contains(t, who(t, a, "Bearer "+bobs, nil), "sign in again", "it does not have the JWT's roles")
	a.SignOut(anns)
	assert.Contains(t, who(t, a, "Bearer "+anns, nil), "signed out")
}
