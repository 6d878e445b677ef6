package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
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
	// RolesClaim, if set, holds the name of a role or a list of them. It may be a path, such as realm_access.roles.
	RolesClaim string
}

type issuer struct {
	JWT
	keys   *keySet
	parser *jwt.Parser
}

// newIssuer keeps the keys of the previous issuer if they come from the same URL, whose provider may be down now.
func newIssuer(ctx context.Context, options JWT, previous *issuer, log *slog.Logger) (_ *issuer, err error) {
	if options.Issuer == "" || options.Audience == "" {
		return nil, errors.New("jwt: give the issuer and the audience too, or tokens meant for other services would be accepted")
	}
	options.UserClaim = cmp.Or(options.UserClaim, "sub")
	i := &issuer{JWT: options, parser: jwt.NewParser(jwt.WithValidMethods(publicKeyMethods), jwt.WithExpirationRequired(),
		jwt.WithLeeway(clockSkew), jwt.WithIssuer(options.Issuer), jwt.WithJSONNumber())}
	if previous != nil && previous.Keys == options.Keys && previous.keys.fetch != nil {
		i.keys = previous.keys
	} else if i.keys, err = loadKeys(ctx, options.Keys, log); err != nil {
		return nil, fmt.Errorf("jwt: reading the key set: %w", err)
	} else if previous != nil && i.keys.current.Load() == nil {
		return nil, errors.New("jwt: the new URL of the key set gives no keys")
	}
	return i, nil
}

// secret changes with the settings that decide what a JWT proves.
func (i *issuer) secret() digest { return digestOf(i.Issuer, i.Audience, i.UserClaim, i.RolesClaim) }

func (i *issuer) verify(text string) (jwt.MapClaims, error) {
	claims := jwt.MapClaims{}
	token, err := i.parser.ParseWithClaims(text, claims, i.keys.find)
	if errors.Is(err, jwt.ErrTokenUnverifiable) {
		i.keys.refresh()
		token, err = i.parser.ParseWithClaims(text, claims, i.keys.find)
	}
	if err != nil {
		return nil, jwtError(err)
	}
	// RFC 7515, section 4.1.11: a token is invalid unless its critical extensions are understood, and none is here.
	if _, critical := token.Header["crit"]; critical {
		return nil, refuse("the token's crit header asks for an extension that flightd does not know")
	}
	if !i.isAudienceOf(claims) {
		return nil, jwtError(jwt.ErrTokenInvalidAudience)
	}
	return claims, nil
}

func (i *issuer) isAudienceOf(claims jwt.MapClaims) bool {
	if _, given := claims["aud"]; !given {
		// Amazon Cognito's access tokens name their application in this way alone.
		return claims["token_use"] == "access" && claims["client_id"] == i.Audience
	}
	audience, err := claims.GetAudience()
	return err == nil && slices.Contains(audience, i.Audience)
}

func (s *settings) identifyJWT(token string) (identity, error) {
	claims, err := s.issuer.verify(token)
	if err != nil {
		return identity{}, err
	}
	name, _ := claimAt(claims, s.issuer.UserClaim).(string)
	if name == "" {
		return identity{}, refuse("the token has no %s claim to name its user", s.issuer.UserClaim)
	}
	expiry, err := claims.GetExpirationTime()
	if err != nil {
		return identity{}, jwtError(err)
	}
	proven := identity{Name: name, Proof: byJWT, Expires: expiry.Add(clockSkew).Unix(), secret: s.issuer.secret()}
	proven.Roles = slices.DeleteFunc(rolesIn(claims, s.issuer.RolesClaim), func(role string) bool { return s.roles[role] == nil })
	return proven, s.keepClaims(&proven, claims)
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
