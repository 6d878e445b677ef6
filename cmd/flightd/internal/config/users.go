package config

import (
	"log/slog"
	"time"

	"hudiflight/catalog"
	"hudiflight/internal/server/auth"
)

// JWT says whose JSON Web Tokens are accepted.
type JWT struct {
	JWKS       Path   `key:"jwks" help:"the URL or file of the keys that sign JWTs; turns JWTs on"`
	Issuer     string `key:"issuer" help:"the iss claim that a JWT must have"`
	Audience   string `key:"audience" help:"the aud claim that a JWT must have"`
	UserClaim  string `key:"user_claim" help:"the claim that names the user"`
	RolesClaim string `key:"roles_claim" help:"the claim that names the user's roles, such as groups or realm_access.roles"`
}

// A User is an account.
type User struct {
	PasswordHash Secret            `key:"password_hash"`
	Token        Secret            `key:"token"`
	Roles        []string          `key:"roles"`
	Claims       map[string]string `key:"claims"`
	Tables       []string          `key:"tables"`
	Policies     map[string]Policy `key:"policies"`
	Limits       UserLimits        `key:"limits"`
	Admin        bool              `key:"admin"`
	Dialect      string            `key:"dialect" oneof:"duckdb spark"`
}

// A Role is rights that users share.
type Role struct {
	Tables   []string          `key:"tables"`
	Policies map[string]Policy `key:"policies"`
	Limits   UserLimits        `key:"limits"`
}

// A Policy limits what is seen of a table.
type Policy struct {
	Rows Expression            `key:"rows"`
	Hide []string              `key:"hide"`
	Mask map[string]Expression `key:"mask"`
}

// An Expression is SQL. It is never empty if it was given.
type Expression string

// UserLimits are for each user alone.
type UserLimits struct {
	Running   int           `key:"running"`
	Memory    Size          `key:"memory"`
	QueryTime time.Duration `key:"query_time"`
}

// AuthOptions returns the settings as [auth.New] takes them.
func (c *Config) AuthOptions(log *slog.Logger) auth.Options {
	options := auth.Options{
		Accounts: map[string]auth.Account{}, Roles: map[string]auth.Role{}, Views: map[catalog.Name]string{},
		JWT: auth.JWT{
			Keys: string(c.JWT.JWKS), Issuer: c.JWT.Issuer, Audience: c.JWT.Audience, UserClaim: c.JWT.UserClaim, RolesClaim: c.JWT.RolesClaim,
		},
		Certificates: c.TLS.ClientCA != "", Key: []byte(c.Key), SessionTime: c.SessionTime, Log: log,
	}
	for name, user := range c.Users {
		options.Accounts[name] = auth.Account{
			PasswordHash: string(user.PasswordHash), Token: string(user.Token), Roles: user.Roles, Claims: user.Claims,
			Tables: user.Tables, Policies: policies(user.Policies), Limits: user.Limits.options(), Admin: user.Admin, Dialect: user.Dialect,
		}
	}
	for name, role := range c.Roles {
		options.Roles[name] = auth.Role{Tables: role.Tables, Policies: policies(role.Policies), Limits: role.Limits.options()}
	}
	for name, view := range c.DeclaredViews() {
		options.Views[name] = view.SQL
	}
	return options
}

func (l UserLimits) options() auth.UserLimits {
	return auth.UserLimits{Running: l.Running, Memory: int64(l.Memory), Time: l.QueryTime}
}

func policies(given map[string]Policy) map[string]catalog.Policy {
	all := map[string]catalog.Policy{}
	for name, policy := range given {
		masks := map[string]string{}
		for column, mask := range policy.Mask {
			masks[column] = string(mask)
		}
		all[name] = catalog.Policy{Rows: string(policy.Rows), Hide: policy.Hide, Mask: masks}
	}
	return all
}
