package auth

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// A session token is this prefix and then, in URL-safe Base64:
//
//	signature (32 bytes) | an identity, in JSON
//
// The signature also covers the identity's secret, which the token does not hold. Tokens of the first format are
// still read. Their expiry begins with a zero byte, which JSON never does:
//
//	signature (32 bytes) | expiry (8 bytes, big-endian Unix seconds) | user name
const (
	sessionPrefix = "flightd_"
	expiryBytes   = 8
)

var errForeignSession = refuse("the session is from another server, or from before a restart or a change of credentials; sign in again")

// Session returns a bearer token for an authenticated user. The token expires no later than the user's credential, and
// stops working if that credential is changed. A user who came with a session token gets the same session.
func (a *Authenticator) Session(user User) string {
	s, proven := a.settings.Load(), user.identity
	if proven.Session == "" {
		now := time.Now()
		proven.Session, proven.Began = rand.Text(), now.UnixMicro()
		if last := now.Add(s.SessionTime).Unix(); proven.Expires == 0 || last < proven.Expires {
			proven.Expires = last
		}
	} else {
		s = user.settings // A new key must not prolong a session of the old one.
	}
	body := compactJSON(proven)
	return sessionPrefix + base64.RawURLEncoding.EncodeToString(slices.Concat(s.signSession(body, proven.secret), body))
}

func (s *settings) signSession(body []byte, secret digest) []byte {
	return s.sign("identity", string(body), string(secret[:]))
}

// resumeSession returns the identity in a genuine token, which may have expired or been signed out.
func (s *settings) resumeSession(token string) (proven identity, _ error) {
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(token, sessionPrefix))
	if err != nil || len(data) < sha256.Size+expiryBytes {
		return identity{}, errUnknownToken
	}
	signature, body := data[:sha256.Size], data[sha256.Size:]
	signatureWith := func(secret digest) []byte { return s.signSession(body, secret) }
	if body[0] == 0 {
		expiry, name := body[:expiryBytes], string(body[expiryBytes:])
		proven = identity{Name: name, Proof: byOldSession, Expires: int64(binary.BigEndian.Uint64(expiry)), Session: hex.EncodeToString(signature)}
		signatureWith = func(digest) []byte {
			return s.sign("session", name, string(expiry), s.Accounts[name].PasswordHash, s.Accounts[name].Token)
		}
	} else if json.Unmarshal(body, &proven) != nil {
		return identity{}, errUnknownToken
	}
	for _, secret := range s.secrets(proven) {
		if hmac.Equal(signature, signatureWith(secret)) {
			proven.secret, proven.key = secret, digestOf(string(s.Key))
			return proven, nil
		}
	}
	return identity{}, errForeignSession
}

// acceptsOldSession reports whether a token of the first format says enough. It may stand for a JWT, without its roles and claims.
func (s *settings) acceptsOldSession(name string) bool {
	return s.issuer == nil || s.JWT.RolesClaim == "" && len(s.usedClaims) == 0 || s.Accounts[name].hasCredentials()
}
