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

// dummyHash is a well-formed hash that matches no password. Checking it makes refusing an unknown user as slow as
// refusing a wrong password, so timing does not reveal which users exist.
var dummyHash = "$2a$10$" + strings.Repeat(".", 53)

// hashSlots limits concurrent bcrypt checks, so that a flood of logins leaves most processors to queries.
var hashSlots = semaphore.NewWeighted(int64(max(1, runtime.GOMAXPROCS(0)/4)))

// HashPassword returns a salted bcrypt hash.
func HashPassword(password string) (string, error) {
	if password == "" || len(password) > maxPasswordBytes {
		return "", errors.New("a password has between 1 and 72 bytes")
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	return string(hash), err
}

// checkPassword verifies a password with bcrypt. It remembers a correct one, because some clients send their password
// with every call and bcrypt is slow.
func (s *settings) checkPassword(ctx context.Context, name, password string) (bool, error) {
	if len(password) > maxPasswordBytes {
		return false, nil
	}
	known := s.accounts[name]
	if known == nil || known.PasswordHash == "" {
		known = &account{Account: Account{PasswordHash: dummyHash}}
	}
	signature := s.sign("password", name, password)
	if verifiedPassword := known.verifiedPassword.Load(); verifiedPassword != nil && hmac.Equal(*verifiedPassword, signature) {
		return true, nil
	}
	if err := hashSlots.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer hashSlots.Release(1)
	right := bcrypt.CompareHashAndPassword([]byte(known.PasswordHash), []byte(password)) == nil
	if right {
		known.verifiedPassword.Store(&signature)
	}
	return right, nil
}
