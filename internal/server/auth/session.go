package auth

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"
	"time"
)

// A session token is this prefix and then, in URL-safe Base64:
//
//	signature (32 bytes) | expiry (8 bytes, big-endian Unix seconds) | user name
const (
	sessionPrefix = "flightd_"
	expiryBytes   = 8
)

// Session returns a bearer token for an authenticated user. The token expires no later than the user's credential, and
// stops working if their password or token changes.
func (a *Authenticator) Session(user User) string {
	expires := time.Now().Add(a.options.SessionTime)
	if !user.expires.IsZero() && user.expires.Before(expires) {
		expires = user.expires
	}
	expiry := binary.BigEndian.AppendUint64(nil, uint64(expires.Unix()))
	return sessionPrefix + base64.RawURLEncoding.EncodeToString(slices.Concat(a.signSession(user.Name, expiry), expiry, []byte(user.Name)))
}

func (a *Authenticator) resumeSession(token string) (User, error) {
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(token, sessionPrefix))
	if err != nil || len(data) < sha256.Size+expiryBytes {
		return User{}, errUnknownToken
	}
	signature, expiry, name := data[:sha256.Size], data[sha256.Size:][:expiryBytes], string(data[sha256.Size+expiryBytes:])
	if !hmac.Equal(signature, a.signSession(name, expiry)) {
		return User{}, refuse("the session is from another server, or from before a restart; sign in again")
	}
	expires := time.Unix(int64(binary.BigEndian.Uint64(expiry)), 0)
	if time.Now().After(expires) {
		return User{}, refuse("the session has expired; sign in again")
	}
	return a.user(name, expires)
}

func (a *Authenticator) signSession(name string, expiry []byte) []byte {
	account := a.options.Accounts[name]
	return a.sign("session", name, string(expiry), account.PasswordHash, account.Token)
}

// sign returns the HMAC of a list of strings. Each is prefixed with its length, so that ("ab", "c") and ("a", "bc")
// differ.
func (a *Authenticator) sign(parts ...string) []byte {
	var message []byte
	for _, part := range parts {
		message = append(binary.AppendUvarint(message, uint64(len(part))), part...)
	}
	mac := hmac.New(sha256.New, a.options.Key)
	mac.Write(message)
	return mac.Sum(nil)
}
