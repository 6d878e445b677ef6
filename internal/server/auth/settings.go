package auth

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// settings are options that have been checked. A reload replaces them whole, so a call never sees a mixture.
type settings struct {
	Options
	accounts map[string]*account
	roles    map[string]*role
	byToken  map[digest]string
	issuer   *issuer // nil without JWTs
	// usedClaims are the claims that policies and views ask for, sorted.
	usedClaims []string
}

func (s *settings) required() bool { return len(s.accounts) > 0 || s.issuer != nil || s.Certificates }

// Prepare checks new options, and returns the function that puts them into effect. It refuses to
// open a server that requires authentication. The log stays as it is. Reloads must take turns.
func (a *Authenticator) Prepare(options Options) (apply func(), err error) {
	previous := a.settings.Load()
	next, err := a.compile(options, previous.issuer)
	if err != nil {
		return nil, err
	} else if previous.required() && !next.required() {
		return nil, errors.New("with no users, JWTs or client certificates anyone could read every table; restart the server if that is meant")
	}
	for name, account := range next.accounts {
		if old := previous.accounts[name]; old != nil && old.PasswordHash == account.PasswordHash {
			account.verifiedPassword.Store(old.verifiedPassword.Load())
		}
	}
	return func() {
		a.settings.Store(next)
		a.keepKeysFresh(next)
		a.announceChange()
	}, nil
}

// Pause identifies and refreshes nobody during a brief change, so that new rights and the tables that they are meant for appear together.
func (a *Authenticator) Pause(change func()) {
	a.paused.Lock()
	defer a.paused.Unlock()
	change()
}

// present returns the settings, after any pause.
func (a *Authenticator) present() *settings {
	a.paused.RLock()
	defer a.paused.RUnlock()
	return a.settings.Load()
}

func (a *Authenticator) compile(options Options, previous *issuer) (_ *settings, err error) {
	options.SessionTime = cmp.Or(options.SessionTime, 24*time.Hour)
	if len(options.Key) == 0 {
		options.Key = a.randomKey
	}
	s := &settings{Options: options, accounts: map[string]*account{}, roles: map[string]*role{}, byToken: map[digest]string{}}
	if len(options.Roles) > 0 && len(options.Accounts) == 0 && options.JWT.RolesClaim == "" {
		return nil, errors.New("roles: nobody can have one; add users, or set jwt.roles_claim")
	}
	for _, name := range slices.Sorted(maps.Keys(options.Roles)) {
		if err := s.addRole(name, options.Roles[name]); err != nil {
			return nil, fmt.Errorf("role %s: %w", name, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(options.Accounts)) {
		if err := s.addAccount(name, options.Accounts[name]); err != nil {
			return nil, fmt.Errorf("user %s: %w", name, err)
		}
	}
	s.usedClaims = s.findUsedClaims()
	if options.JWT.Keys != "" {
		s.issuer, err = newIssuer(a.life, options.JWT, previous, a.log)
	}
	return s, err
}

// checkChain refuses a connection's client certificate if its authority has been removed since the handshake.
// An authority is known by its name and key, so renewing its certificate ends no connection.
func (s *settings) checkChain(chain []*x509.Certificate) error {
	if s.Authorities == nil {
		return nil
	} else if len(chain) == 0 {
		return errNoCertificate
	}
	for _, link := range chain {
		if slices.ContainsFunc(s.Authorities, func(authority *x509.Certificate) bool {
			return bytes.Equal(link.RawSubject, authority.RawSubject) && bytes.Equal(link.RawSubjectPublicKeyInfo, authority.RawSubjectPublicKeyInfo)
		}) {
			return nil
		}
	}
	return refuse("the client certificate's authority is no longer trusted; connect again, with a new certificate")
}

// A digest stands for a list of strings.
type digest [sha256.Size]byte

func digestOf(parts ...string) digest { return sha256.Sum256(join(parts)) }

// sign returns the HMAC of a list of strings.
func (s *settings) sign(parts ...string) []byte {
	mac := hmac.New(sha256.New, s.Key)
	mac.Write(join(parts))
	return mac.Sum(nil)
}

// join prefixes each part with its length, so that ("ab", "c") and ("a", "bc") differ.
func join(parts []string) (message []byte) {
	for _, part := range parts {
		message = append(binary.AppendUvarint(message, uint64(len(part))), part...)
	}
	return message
}
