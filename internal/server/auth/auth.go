// Package auth decides who a caller is and what they may see. An [Authenticator] turns a [Caller] into a [User] in
// two steps. A password, a static token, a JWT, a client certificate or a session token proves an identity, and the
// settings give that identity its rights. [Authenticator.Refresh] repeats the second step, since settings can be
// reloaded. No error quotes a credential.
package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hudiflight/catalog"
)

// ErrUnauthenticated is the class of every refused credential.
var ErrUnauthenticated = errors.New("not authenticated")

func refuse(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrUnauthenticated, fmt.Sprintf(format, args...))
}

var (
	errUnknownToken  = refuse("unknown token")
	errNoCredentials = refuse("send a user name and password (Basic) or a token (Bearer)")
	errNoCertificate = refuse("this server needs a client certificate")
	errExpired       = refuse("the session or token has expired; sign in again")
)

// A User is an authenticated caller.
type User struct {
	Name string
	// Allowed limits the tables that exist for the user. Nil allows all.
	Allowed func(catalog.Name) bool
	// Policies returns the policy of each role that grants a table, or none if the user sees all of it. It is nil
	// if that holds for every table.
	Policies func(*catalog.Table) []catalog.Policy
	// Claims are facts about the user that policies may ask for. Do not modify them.
	Claims map[string]string
	Limits UserLimits
	// Address is the client's, for the log.
	Address string
	// Admin may see and cancel the queries of others.
	Admin bool
	// Dialect is that of the user's account, or empty.
	Dialect string

	// These are zero unless an authenticator made the user.
	from     *Authenticator
	settings *settings
	identity identity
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
	// Accounts are keyed by user name. If there are any accounts or roles, a user named by a JWT or a certificate needs
	// an account, either their own or [Others], or else a role from the JWT.
	Accounts map[string]Account
	Roles    map[string]Role
	// Views has the SQL of the views that run with their author's rights, since it may ask for a user's claims.
	Views map[catalog.Name]string
	JWT   JWT
	// Certificates requires a verified client certificate of every caller. Its
	// common name is the user, unless the caller also sends credentials.
	Certificates bool
	// Authorities, if set, are checked at each call, because a connection may be older than they are.
	Authorities []*x509.Certificate
	// Key signs session tokens, which are valid at every server with the same key. The default is random.
	Key []byte
	// SessionTime is the life of a session token. It defaults to a day.
	SessionTime time.Duration
	Log         *slog.Logger
}

// An Authenticator checks credentials. It is safe for concurrent use.
type Authenticator struct {
	settings atomic.Pointer[settings]
	// paused is held by [Authenticator.Pause].
	paused sync.RWMutex
	// life bounds the work in the background.
	life      context.Context
	log       *slog.Logger
	randomKey []byte
	signedOut signOuts
	// refreshingKeys starts the goroutine that does so.
	refreshingKeys sync.Once

	// changed is closed and replaced whenever a user may have lost rights.
	changed  chan struct{}
	changing sync.Mutex

	refused atomic.Int64
	// lastLogged is the Unix second of the last refusal in the log.
	lastLogged atomic.Int64
}

// New validates the options and returns an authenticator. It refreshes the JWT keys in the background until ctx ends.
func New(ctx context.Context, options Options) (*Authenticator, error) {
	a := &Authenticator{life: ctx, log: cmp.Or(options.Log, slog.Default()), randomKey: []byte(rand.Text()), changed: make(chan struct{})}
	a.signedOut.byUser = map[string]*userSignOuts{}
	first, err := a.compile(options, nil)
	if err != nil {
		return nil, err
	}
	a.settings.Store(first)
	a.keepKeysFresh(first)
	return a, nil
}

// Required reports whether callers have to prove who they are.
func (a *Authenticator) Required() bool { return a.settings.Load().required() }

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
func (a *Authenticator) Authenticate(ctx context.Context, caller Caller) (user User, err error) {
	s := a.present()
	proven, err := s.identify(ctx, caller)
	if err == nil {
		user, err = a.userOf(s, proven)
	}
	presented := caller.Authorization != "" || caller.TLS != nil && len(caller.TLS.VerifiedChains) > 0
	if presented && errors.Is(err, ErrUnauthenticated) {
		a.refused.Add(1)
		if now := time.Now().Unix(); a.lastLogged.Swap(now) != now {
			a.log.Warn("refused credentials", "from", caller.Address, "error", err)
		}
	}
	user.Address = caller.Address
	return user, err
}

// Refused returns the number of calls whose credentials were refused.
func (a *Authenticator) Refused() int64 { return a.refused.Load() }

// Login identifies a caller by name and password. Some clients can send nothing else, so a token is also accepted as
// the password, with any name.
func (a *Authenticator) Login(ctx context.Context, name, password string) (User, error) {
	s := a.present()
	proven, err := s.login(ctx, name, password)
	if err != nil {
		return User{}, err
	}
	return a.userOf(s, proven)
}

func (s *settings) identify(ctx context.Context, caller Caller) (proven identity, err error) {
	if !s.required() {
		return identity{}, nil
	}
	var chain []*x509.Certificate
	if s.Certificates {
		if caller.TLS == nil || len(caller.TLS.VerifiedChains) == 0 {
			return identity{}, errNoCertificate
		}
		chain = caller.TLS.VerifiedChains[0]
	}
	scheme, credential, _ := strings.Cut(strings.TrimSpace(caller.Authorization), " ")
	credential = strings.TrimSpace(credential)
	switch {
	case strings.EqualFold(scheme, "Bearer"):
		proven, err = s.bearer(credential)
	case strings.EqualFold(scheme, "Basic"):
		// Go's Flight client leaves out the padding.
		pair, decodeErr := base64.RawStdEncoding.DecodeString(strings.TrimRight(credential, "="))
		name, password, ok := strings.Cut(string(pair), ":")
		if decodeErr != nil || !ok {
			return identity{}, refuse("Basic credentials must be user:password in Base64")
		}
		proven, err = s.login(ctx, name, password)
	case scheme == "" && s.Certificates:
		proven = identity{Name: chain[0].Subject.CommonName, Proof: byCertificate}
	default:
		err = errNoCredentials
	}
	proven.chain = chain
	return proven, err
}

func (s *settings) login(ctx context.Context, name, password string) (identity, error) {
	if !s.required() {
		return identity{}, nil
	}
	proven, tokenErr := s.bearer(password)
	if tokenErr == nil {
		return proven, nil
	}
	if ok, err := s.checkPassword(ctx, name, password); err != nil {
		return identity{}, err
	} else if ok {
		return identity{Name: name, Proof: byPassword, secret: digestOf(s.accounts[name].PasswordHash)}, nil
	} else if !errors.Is(tokenErr, errUnknownToken) {
		return identity{}, tokenErr // It is a token of ours or a JWT, and the caller should know what is wrong with it.
	}
	return identity{}, refuse("wrong user name, password or token")
}

func (s *settings) bearer(token string) (identity, error) {
	// Looking up a digest reveals nothing about the tokens through timing.
	secret := digestOf(token)
	if name, ok := s.byToken[secret]; ok {
		return identity{Name: name, Proof: byToken, secret: secret}, nil
	}
	if strings.HasPrefix(token, sessionPrefix) {
		return s.resumeSession(token)
	}
	if s.issuer == nil || strings.Count(token, ".") != 2 {
		return identity{}, errUnknownToken
	}
	return s.identifyJWT(token)
}
