package auth

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/crypto/bcrypt"

	"hudiflight/catalog"
)

// Others names the account of users who have none of their own.
const Others = "*"

// minTokenLength keeps out tokens that could be guessed.
const minTokenLength = 8

// An Account is a user's credentials and rights. All are optional.
type Account struct {
	// PasswordHash is from [HashPassword].
	PasswordHash string
	// Token may have several lines, each a token, so that clients can move from one to the next.
	Token string
	// Tables are as in a [Role], and add to those of the roles, but a denial here holds whatever they grant.
	// If Tables and Roles are both nil, all tables are allowed.
	Tables []string
	// Roles are keys of [Options.Roles].
	Roles []string
	// Policies are as in a [Role]. They apply on top of every role's.
	Policies map[string]catalog.Policy
	// Claims take the place of a JWT's that have the same names.
	Claims map[string]string
	// Limits take the place of the roles', where they are not zero.
	Limits UserLimits
	Admin  bool
	// Dialect is "duckdb" or "spark". It takes the place of the server's.
	Dialect string
}

type account struct {
	Account
	own    *role
	tokens []digest
	// verifiedPassword is an HMAC of the password, once a caller has given the right one. It is much quicker to check
	// than bcrypt.
	verifiedPassword atomic.Pointer[[]byte]
}

func (a Account) hasCredentials() bool { return a.PasswordHash != "" || a.Token != "" }

func (s *settings) addAccount(name string, given Account) (err error) {
	if name == Others && given.hasCredentials() {
		return errors.New("stands for the users of JWTs and certificates, so it takes no password or token")
	}
	if !given.hasCredentials() && s.JWT.Keys == "" && !s.Certificates {
		return errors.New("has no way to sign in; give a password_hash or a token, or set up JWTs or client certificates")
	}
	if _, err := bcrypt.Cost([]byte(given.PasswordHash)); err != nil && given.PasswordHash != "" {
		return errors.New("password_hash is not a bcrypt hash; make one with `flightd hash-password`")
	}
	for _, role := range given.Roles {
		if len(s.roles) == 0 {
			return fmt.Errorf("there is no role %s; define it under roles", role)
		} else if s.roles[role] == nil {
			return fmt.Errorf("there is no role %s; the roles are %s", role, strings.Join(slices.Sorted(maps.Keys(s.roles)), ", "))
		}
	}
	added := &account{Account: given}
	s.accounts[name] = added
	if added.tokens, err = s.addTokens(name, given.Token); err != nil {
		return err
	}
	if added.own, err = compileRole(Role{Tables: given.Tables, Policies: given.Policies, Limits: given.Limits}); err != nil {
		return err
	}
	added.own.inherits = len(given.Roles) > 0 || s.JWT.RolesClaim != ""
	return nil
}

func (s *settings) addTokens(user, lines string) (tokens []digest, _ error) {
	for token := range strings.Lines(lines) {
		if token = strings.TrimSpace(token); token == "" {
			continue
		}
		secret := digestOf(token)
		if len(token) < minTokenLength {
			return nil, fmt.Errorf("a token needs at least %d characters", minTokenLength)
		} else if other, taken := s.byToken[secret]; taken && other != user {
			return nil, fmt.Errorf("has the same token as user %s", other)
		}
		s.byToken[secret], tokens = user, append(tokens, secret)
	}
	return tokens, nil
}
