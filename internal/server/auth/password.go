package auth

import (
	"context"
	"crypto/hmac"
	"errors"
	"runtime"
	"strings"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/sync/semaphore"
)

// maxPasswordBytes is where bcrypt stops reading.
const maxPasswordBytes = 72

// decoy is a well-formed hash that no password has. Checking it makes an
// unknown user as slow to refuse as a wrong password.
var decoy = "$2a$10$" + strings.Repeat(".", 53)

// hashing leaves most of the processors to queries during a flood of logins.
var hashing = semaphore.NewWeighted(int64(max(1, runtime.GOMAXPROCS(0)/4)))

// HashPassword returns a salted bcrypt hash.
func HashPassword(password string) (string, error) {
	if password == "" || len(password) > maxPasswordBytes {
		return "", errors.New("a password has between 1 and 72 bytes")
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	return string(hash), err
}

// checkPassword is slow until the password has been right once, and quick for it
// from then on, because some clients send it with every call.
func (a *Authenticator) checkPassword(ctx context.Context, name, password string) (bool, error) {
	if len(password) > maxPasswordBytes {
		return false, nil
	}
	known := a.accounts[name]
	if known == nil || known.PasswordHash == "" {
		known = &account{Account: Account{PasswordHash: decoy}}
	}
	signature := a.sign("password", name, password)
	if proven := known.proven.Load(); proven != nil && hmac.Equal(*proven, signature) {
		return true, nil
	}
	if err := hashing.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer hashing.Release(1)
	right := bcrypt.CompareHashAndPassword([]byte(known.PasswordHash), []byte(password)) == nil
	if right {
		known.proven.Store(&signature)
	}
	return right, nil
}
