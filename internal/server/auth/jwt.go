package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// clockSkew is how far the issuer's clock may be from ours.
const clockSkew = 30 * time.Second

// publicKeyMethods leaves out HMAC, which would let anyone sign tokens with a published key as the secret.
var publicKeyMethods = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

// JWT says which JSON Web Tokens are accepted. A token must have an expiry.
type JWT struct {
	// Keys is the URL or the file of a JSON Web Key Set. Empty turns JWTs off.
	Keys string
	// Issuer and Audience are both required: an identity provider signs the
	// tokens of other tenants and other services with the same keys.
	Issuer, Audience string
	// UserClaim holds the user's name. It defaults to "sub".
	UserClaim string
}

type issuer struct {
	keys      *keySet
	parser    *jwt.Parser
	userClaim string
}

func newIssuer(ctx context.Context, options JWT, log *slog.Logger) (*issuer, error) {
	if options.Issuer == "" || options.Audience == "" {
		return nil, errors.New("jwt: give the issuer and the audience too, or tokens meant for other services would be accepted")
	}
	keys, err := loadKeys(ctx, options.Keys, log)
	if err != nil {
		return nil, fmt.Errorf("jwt: reading the key set: %w", err)
	}
	parser := jwt.NewParser(jwt.WithValidMethods(publicKeyMethods), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew),
		jwt.WithIssuer(options.Issuer), jwt.WithAudience(options.Audience))
	return &issuer{keys, parser, cmp.Or(options.UserClaim, "sub")}, nil
}

func (i *issuer) verify(token string) (name string, expires time.Time, err error) {
	claims := jwt.MapClaims{}
	_, err = i.parser.ParseWithClaims(token, claims, i.keys.find)
	if errors.Is(err, jwt.ErrTokenUnverifiable) {
		i.keys.refresh()
		_, err = i.parser.ParseWithClaims(token, claims, i.keys.find)
	}
	if err != nil {
		return "", expires, jwtError(err)
	}
	if name, _ = claims[i.userClaim].(string); name == "" {
		return "", expires, refuse("the token has no %s claim to name its user", i.userClaim)
	}
	expiry, err := claims.GetExpirationTime()
	if err != nil {
		return "", expires, jwtError(err)
	}
	return name, expiry.Add(clockSkew), nil
}

// jwtError says why a token was refused, without the library's details, which could quote the token.
func jwtError(err error) error {
	for _, known := range []error{
		jwt.ErrTokenExpired, jwt.ErrTokenNotValidYet, jwt.ErrTokenInvalidIssuer, jwt.ErrTokenInvalidAudience,
		jwt.ErrTokenRequiredClaimMissing, jwt.ErrTokenSignatureInvalid, jwt.ErrTokenUnverifiable,
	} {
		if errors.Is(err, known) {
			return refuse("%s", known)
		}
	}
	return errUnknownToken
}
