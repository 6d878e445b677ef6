package auth

import (
	"cmp"
	"context"
	"crypto/x509"
	"maps"
	"slices"
	"time"
)

// A proof is a kind of credential.
type proof string

const (
	byPassword    proof = "password"
	byToken       proof = "token"
	byJWT         proof = "jwt"
	byCertificate proof = "certificate"
	// byOldSession is a session token in the first format, which does not say what it was traded for.
	byOldSession proof = "old"
)

// An identity is what a caller has proved. It is zero if nothing was asked of them. A session token carries its exported fields.
type identity struct {
	Name  string `json:"user"`
	Proof proof  `json:"by"`
	// Expires is in Unix seconds, or zero for never.
	Expires int64 `json:"exp,omitempty"`

	// Roles and Claims are a JWT's.
	Roles  []string          `json:"roles,omitempty"`
	Claims map[string]string `json:"claims,omitempty"`
	// KeptFor is set if some claims were left out. It stands for those that were in use then, and so were kept.
	KeptFor string `json:"kept,omitempty"`

	// Session and Began, in Unix microseconds, are set if the proof came by way of a session token.
	Session string `json:"id,omitempty"`
	Began   int64  `json:"began,omitempty"`

	// secret stands for the setting that the proof rests on, such as the password's hash. key stands for a session's key.
	secret, key digest
	// chain is the connection's client certificate, if the server asks for one.
	chain []*x509.Certificate
}

// secrets returns the values that the secret of an identity may have under these settings.
func (s *settings) secrets(proven identity) []digest {
	account := s.accounts[proven.Name]
	switch {
	case proven.Proof == byPassword && account != nil:
		return []digest{digestOf(account.PasswordHash)}
	case proven.Proof == byToken && account != nil:
		return account.tokens
	case proven.Proof == byJWT && s.issuer != nil:
		return []digest{s.issuer.secret()}
	case proven.Proof == byCertificate && s.Certificates:
		return []digest{{}}
	case proven.Proof == byOldSession && s.acceptsOldSession(proven.Name):
		return []digest{digestOf(s.Accounts[proven.Name].PasswordHash, s.Accounts[proven.Name].Token)}
	}
	return nil
}

// check refuses an identity that has expired, or whose proof no longer holds.
func (a *Authenticator) check(s *settings, proven identity) error {
	switch {
	case proven.Proof == "":
		return errNoCredentials
	case proven.Name == "":
		return refuse("the credential names no user")
	case proven.Expires != 0 && time.Now().Unix() >= proven.Expires:
		return errExpired
	case !slices.Contains(s.secrets(proven), proven.secret), proven.Session != "" && proven.key != digestOf(string(s.Key)):
		return refuse("the credential has been changed or removed; sign in again")
	case proven.KeptFor != "" && proven.KeptFor != s.usedClaimsID():
		return refuse("the session lacks claims that the server may now need; sign in again")
	case proven.Session != "" && a.signedOut.has(proven):
		return refuse("the session was signed out; sign in again")
	}
	return s.checkChain(proven.chain)
}

// userOf gives an identity its rights.
func (a *Authenticator) userOf(s *settings, proven identity) (User, error) {
	if !s.required() {
		user := Anonymous
		user.from, user.settings = a, s
		return user, nil
	} else if err := a.check(s, proven); err != nil {
		return User{}, err
	}
	account := cmp.Or(s.accounts[proven.Name], s.accounts[Others])
	rights := s.rightsOf(proven, account)
	user := User{
		Name: proven.Name, Allowed: rights.allowed(), Policies: rights.policies(), Claims: proven.Claims, Limits: rights.limits(),
		from: a, settings: s, identity: proven,
	}
	switch {
	case account != nil:
		user.Admin, user.Dialect, user.Claims = account.Admin, account.Dialect, overlay(proven.Claims, account.Claims)
	case len(rights.roles) > 0:
	case proven.Proof == byJWT && s.JWT.RolesClaim != "":
		return User{}, refuse("%q is not among this server's users, and the token's %s claim names none of its roles", proven.Name, s.JWT.RolesClaim)
	default:
		return User{}, refuse("%q is not among this server's users", proven.Name)
	}
	return user, nil
}

func overlay(under, over map[string]string) map[string]string {
	if len(under) == 0 {
		return over
	}
	both := maps.Clone(under)
	maps.Copy(both, over)
	return both
}

// Refresh returns a user with the rights that the present settings give. It fails with [ErrUnauthenticated] if the
// account or the credential is gone, revoked or expired. A long-lived connection calls it before each statement.
func (a *Authenticator) Refresh(user User) (User, error) {
	fresh, err := a.userOf(a.present(), user.identity)
	fresh.Address = user.Address
	return fresh, err
}

// Refreshed is [Authenticator.Refresh] by the authenticator that made the user, if one did.
func (u User) Refreshed() (User, error) {
	if u.from == nil {
		return u, nil
	}
	return u.from.Refresh(u)
}

// Watch calls check with the refreshed user now, and whenever their rights may have changed.
// It returns the first error of check or of [Authenticator.Refresh], or nil once ctx ends.
func (u User) Watch(ctx context.Context, check func(User) error) error {
	if u.from == nil {
		return nil // Nothing can change a user whom no authenticator made.
	}
	var expired <-chan time.Time
	if u.identity.Expires != 0 {
		expired = time.After(time.Until(time.Unix(u.identity.Expires, 0)))
	}
	for {
		changed := u.from.nextChange()
		if fresh, err := u.from.Refresh(u); err != nil {
			return err
		} else if err := check(fresh); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-expired:
			return errExpired
		case <-ctx.Done():
			return nil
		}
	}
}

func (a *Authenticator) nextChange() <-chan struct{} {
	a.changing.Lock()
	defer a.changing.Unlock()
	return a.changed
}

// announceChange has each [User.Watch] check again.
func (a *Authenticator) announceChange() {
	a.changing.Lock()
	defer a.changing.Unlock()
	close(a.changed)
	a.changed = make(chan struct{})
}
