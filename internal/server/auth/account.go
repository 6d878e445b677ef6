package auth

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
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
	Token        string
	// Tables are names or patterns such as trips, sales.* and *. Nil allows all, and empty none.
	Tables []string
	Admin  bool
	// Dialect is "duckdb" or "spark". It takes the place of the server's.
	Dialect string
}

type account struct {
	Account
	allowed func(catalog.Name) bool
	// verifiedPassword is an HMAC of the password, once a caller has given the right one. It is much quicker to check
	// than bcrypt.
	verifiedPassword atomic.Pointer[[]byte]
}

func (a *Authenticator) add(name string, settings Account) error {
	hasCredentials := settings.PasswordHash != "" || settings.Token != ""
	if name == Others && hasCredentials {
		return errors.New("stands for the users of JWTs and certificates, so it takes no password or token")
	}
	if !hasCredentials && a.options.JWT.Keys == "" && !a.options.Certificates {
		return errors.New("has no way to sign in; give a password_hash or a token, or set up JWTs or client certificates")
	}
	if _, err := bcrypt.Cost([]byte(settings.PasswordHash)); err != nil && settings.PasswordHash != "" {
		return errors.New("password_hash is not a bcrypt hash; make one with `flightd hash-password`")
	}
	if settings.Token != "" {
		digest := sha256.Sum256([]byte(settings.Token))
		if len(settings.Token) < minTokenLength {
			return fmt.Errorf("a token needs at least %d characters", minTokenLength)
		} else if other, taken := a.byToken[digest]; taken {
			return fmt.Errorf("has the same token as user %s", other)
		}
		a.byToken[digest] = name
	}
	allowed, err := allowList(settings.Tables)
	a.accounts[name] = &account{Account: settings, allowed: allowed}
	return err
}

// allowList compiles table patterns into a predicate, which is nil if all tables are allowed. Like SQL, it ignores
// letter case.
func allowList(tables []string) (func(catalog.Name) bool, error) {
	if tables == nil || slices.Contains(tables, "*") {
		return nil, nil
	}
	patterns := make([]catalog.Name, len(tables))
	for i, text := range tables {
		if _, err := path.Match(text, ""); err != nil {
			return nil, fmt.Errorf("tables: %q: %w", text, err)
		}
		patterns[i] = catalog.ParseName(strings.ToLower(text))
	}
	matches := func(pattern, name string) bool {
		ok, _ := path.Match(pattern, strings.ToLower(name))
		return ok
	}
	return func(name catalog.Name) bool {
		return slices.ContainsFunc(patterns, func(p catalog.Name) bool {
			inSchema := matches(p.Schema, name.Schema) || p.Schema == catalog.DefaultDatabase && name.Schema == catalog.DefaultSchema
			return inSchema && matches(p.Table, name.Table)
		})
	}, nil
}
