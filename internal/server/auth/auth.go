// Package auth decides who a caller is and which tables they may see. An [Authenticator] turns a [Caller] into a
// [User], from a password, a static token, a JWT, a client certificate or one of its own session tokens. No error
// quotes a credential.
package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"hudiflight/catalog"
)

// ErrUnauthenticated is the class of every refused credential.
var ErrUnauthenticated = errors.New("not authenticated")

func refuse(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrUnauthenticated, fmt.Sprintf(format, args...))
}

var errUnknownToken = refuse("unknown token")

// A User is an authenticated caller.
type User struct {
	Name string
	// Allowed limits the tables that exist for the user. Nil allows all.
	Allowed func(catalog.Name) bool
	// Policies returns the policy of each role that grants a table, or none if the user sees all of it. It is nil
	// if that holds for every table.
	Policies func(*catalog.Table) []catalog.Policy
	// Claims are facts about the user that policies may ask for.
	Claims map[string]string
	Limits UserLimits
	// Address is the client's, for the log.
	Address string
	// Admin may see and cancel the queries of others.
	Admin bool
	// Dialect is that of the user's account, or empty.
	Dialect string

	// expires is when the user's credential expires, or zero if it never does.
	expires time.Time
}

// UserLimits bound the queries of one user, within the server's own limits. Zero is no bound.
type UserLimits struct {
	// Running is how many of them run at once.
	Running int
	// Memory is how many bytes they may use together.
	Memory int64
	// Time is how long one may take.
	Time time.Duration
}

// Anonymous is every caller of a server without authentication.
var Anonymous = User{Name: "anonymous", Admin: true}

// Options say which credentials are accepted. With the zero value every caller is [Anonymous].
type Options struct {
	// Accounts are keyed by user name. If there are any, a user named by a JWT or a certificate needs an account too:
	// either their own or [Others].
	Accounts map[string]Account
	JWT      JWT
	// Certificates requires a verified client certificate of every caller. Its
	// common name is the user, unless the caller also sends credentials.
	Certificates bool
	// Key signs session tokens, which are valid at every server with the same key. The default is random.
	Key []byte
	// SessionTime is the life of a session token. It defaults to a day.
	SessionTime time.Duration
	Log         *slog.Logger
}

// An Authenticator checks credentials. It is safe for concurrent use.
type Authenticator struct {
	options  Options
	accounts map[string]*account
	byToken  map[[sha256.Size]byte]string
	issuer   *issuer // nil without JWTs

	refused atomic.Int64
	// lastLogged is the Unix second of the last refusal in the log.
	lastLogged atomic.Int64
}

// New validates the options and returns an authenticator. It refreshes the JWT keys in the background until ctx ends.
func New(ctx context.Context, options Options) (*Authenticator, error) {
	options.SessionTime = cmp.Or(options.SessionTime, 24*time.Hour)
	options.Log = cmp.Or(options.Log, slog.Default())
	if len(options.Key) == 0 {
		options.Key = []byte(rand.Text())
	}
	a := &Authenticator{options: options, accounts: map[string]*account{}, byToken: map[[sha256.Size]byte]string{}}
	for name, settings := range options.Accounts {
		if err := a.add(name, settings); err != nil {
			return nil, fmt.Errorf("user %s: %w", name, err)
		}
	}
	var err error
	if options.JWT.Keys != "" {
		a.issuer, err = newIssuer(ctx, options.JWT, options.Log)
	}
	return a, err
}

// Required reports whether callers have to prove who they are.
func (a *Authenticator) Required() bool {
	return len(a.accounts) > 0 || a.issuer != nil || a.options.Certificates
}

// A Caller is what is known of a call before it is authenticated. Any part may be missing.
type Caller struct {
	// Authorization is the value of that header.
	Authorization string
	TLS           *tls.ConnectionState
	// Address is for the log.
	Address string
}

// Authenticate identifies a caller. Credentials that it refuses are counted, and
// logged at most once a second, since anyone can send them.
func (a *Authenticator) Authenticate(ctx context.Context, caller Caller) (User, error) {
	if !a.Required() {
		return Anonymous, nil
	}
	user, err := a.identify(ctx, caller.Authorization, caller.TLS)
	presented := caller.Authorization != "" || caller.TLS != nil && len(caller.TLS.VerifiedChains) > 0
	if presented && errors.Is(err, ErrUnauthenticated) {
		a.refused.Add(1)
		if now := time.Now().Unix(); a.lastLogged.Swap(now) != now {
			a.options.Log.Warn("refused credentials", "from", caller.Address, "error", err)
		}
	}
	return user, err
}

// Refused returns the number of calls whose credentials were refused.
func (a *Authenticator) Refused() int64 { return a.refused.Load() }

func (a *Authenticator) identify(ctx context.Context, authorization string, connection *tls.ConnectionState) (User, error) {
	if a.options.Certificates && (connection == nil || len(connection.VerifiedChains) == 0) {
		return User{}, refuse("this server needs a client certificate")
	}
	scheme, credential, _ := strings.Cut(strings.TrimSpace(authorization), " ")
	credential = strings.TrimSpace(credential)
	switch {
	case strings.EqualFold(scheme, "Bearer"):
		return a.bearer(credential)
	case strings.EqualFold(scheme, "Basic"):
		// Go's Flight client leaves out the padding.
		pair, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(credential, "="))
		name, password, ok := strings.Cut(string(pair), ":")
		if err != nil || !ok {
			return User{}, refuse("Basic credentials must be user:password in Base64")
		}
		return a.Login(ctx, name, password)
	case scheme == "" && a.options.Certificates:
		return a.user(connection.VerifiedChains[0][0].Subject.CommonName, time.Time{})
	}
	return User{}, refuse("send a user name and password (Basic) or a token (Bearer)")
}

// Login identifies a caller by name and password. Some clients can send nothing else, so a token is also accepted as
// the password, with any name.
func (a *Authenticator) Login(ctx context.Context, name, password string) (User, error) {
	if !a.Required() {
		return Anonymous, nil
	}
	user, tokenErr := a.bearer(password)
	if tokenErr == nil {
		return user, nil
	}
	if ok, err := a.checkPassword(ctx, name, password); err != nil {
		return User{}, err
	} else if ok {
		return a.user(name, time.Time{})
	} else if !errors.Is(tokenErr, errUnknownToken) {
		return User{}, tokenErr // It is a token of ours or a JWT, and the caller should know what is wrong with it.
	}
	return User{}, refuse("wrong user name, password or token")
}

func (a *Authenticator) bearer(token string) (User, error) {
	// Looking up a digest reveals nothing about the tokens through timing.
	if name, ok := a.byToken[sha256.Sum256([]byte(token))]; ok {
		return a.user(name, time.Time{})
	}
	if strings.HasPrefix(token, sessionPrefix) {
		return a.resumeSession(token)
	}
	if a.issuer == nil || strings.Count(token, ".") != 2 {
		return User{}, errUnknownToken
	}
	name, expires, err := a.issuer.verify(token)
	if err != nil {
		return User{}, err
	}
	return a.user(name, expires)
}

// user returns the user of an authenticated name, with the rights of their account.
func (a *Authenticator) user(name string, expires time.Time) (User, error) {
	if name == "" {
		return User{}, refuse("the credential names no user")
	}
	user := User{Name: name, expires: expires}
	if account := cmp.Or(a.accounts[name], a.accounts[Others]); account != nil {
		user.Allowed, user.Admin, user.Dialect = account.allowed, account.Admin, account.Dialect
	} else if len(a.accounts) > 0 {
		return User{}, refuse("%q is not among this server's users", name)
	}
	return user, nil
}
