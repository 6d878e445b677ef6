package flight

import (
	"context"

	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/auth"
)

// The types of [Options.Auth]. They are aliases because the console shares them.
type (
	// An Authenticator decides who a caller is, and which tables they may read.
	Authenticator = auth.Authenticator
	// AuthOptions say which credentials are good: Accounts by user name, Roles, JWT and client Certificates.
	AuthOptions = auth.Options
	// An Account is a user's PasswordHash or Token, their Roles, the Tables that they may read, their Dialect, and whether they are an Admin.
	Account = auth.Account
	// A Role is the Tables, Policies and Limits that several accounts share.
	Role = auth.Role
	// UserLimits bound one user's queries: how many are Running, their Memory, and the Time that each may take.
	UserLimits = auth.UserLimits
	// JWT has the Keys, Issuer and Audience of the JSON Web Tokens to accept.
	JWT = auth.JWT
	// A Caller is the credentials of a call, before they are checked.
	Caller = auth.Caller
	// A User is an authenticated caller.
	User = auth.User
)

// NewAuthenticator checks the options. The keys of JWTs are kept fresh until ctx ends.
func NewAuthenticator(ctx context.Context, options AuthOptions) (*Authenticator, error) {
	return auth.New(ctx, options)
}

// HashPassword returns a salted bcrypt hash, for an [Account].
func HashPassword(password string) (string, error) { return auth.HashPassword(password) }

// The types of [Options.Queries], which the console shares too.
type (
	// A Runner runs queries within limits. It also lists them, cancels them and waits for them.
	Runner = admission.Runner
	// RunnerOptions are a runner's Limits, its Log, and the registry of its Metrics.
	RunnerOptions = admission.Options
	// Limits bound the queries of all users together: how many are Running, Queued,
	// Stalled or live Feeds, and the Time that each may take. Zero means the default.
	Limits = admission.Limits
	// A QueryPlan is what a runner runs. A planner's plan is one.
	QueryPlan = admission.Plan
	// QueryInfo describes a running or recent query.
	QueryInfo = admission.Info
	// A QueryState is "queued", "running", "stalled", "following" or "ended".
	QueryState = admission.State
)

// NewRunner returns a runner with no queries. Servers that share it share its limits.
func NewRunner(options RunnerOptions) *Runner { return admission.New(options) }
