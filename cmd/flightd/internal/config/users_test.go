package config

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/server/auth"
	"hudiflight/table"
)

func TestRolesReachTheAuthenticator(t *testing.T) {
	c, err := load(t, `
roles:
  analysts:
    tables:
      - sales.*
      - "!sales.salaries"
      - !sales.bonuses
      - ! sales.loans
    policies:
      sales.orders:
        rows: region = current_claim('region')   # a comment
        hide: card_number, cvv
        mask: {email: md5(email), phone: NULL}
    limits: {running: 4, memory: 1KiB, query_time: 5m}
users:
  ann: {token: anns-token, roles: analysts, claims: {region: emea, level: 07}, tables: [trips, !fees, hr.*], limits: {running: 1}}
jwt: {jwks: /keys.json, roles_claim: cognito:groups}
`, nil)
	require.NoError(t, err)
	options := c.AuthOptions(nil)
	assert.Equal(t, auth.Role{
		Tables: []string{"sales.*", "!sales.salaries", "!sales.bonuses", "! sales.loans"},
		Policies: map[string]catalog.Policy{"sales.orders": {
			Rows: "region = current_claim('region')", Hide: []string{"card_number", "cvv"}, Mask: map[string]string{"email": "md5(email)", "phone": "NULL"},
		}},
		Limits: auth.UserLimits{Running: 4, Memory: 1024, Time: 5 * time.Minute},
	}, options.Roles["analysts"])
	assert.Equal(t, auth.Account{
		Token: "anns-token", Roles: []string{"analysts"}, Claims: map[string]string{"region": "emea", "level": "07"},
		Tables: []string{"trips", "!fees", "hr.*"}, Policies: map[string]catalog.Policy{}, Limits: auth.UserLimits{Running: 1},
	}, options.Accounts["ann"])
	assert.Equal(t, "cognito:groups", options.JWT.RolesClaim)
}

func TestNoRestrictionIsLostToYAML(t *testing.T) {
	for text, want := range map[string]string{
		"tables: [trips, !fees]":                           `needs quotes, as in "!name"`,
		"policies: {t: {rows: !deleted }}":                 "begins with ! needs quotes",
		"policies: {t: {rows: !a OR b}}":                   "begins with ! needs quotes",
		"policies: {t: {rows: ! deleted}}":                 "begins with ! needs quotes",
		"policies: {t: {rows: }}":                          "rows: needs an SQL expression",
		"policies: {t: {rows: a IN (1, 2)}}":               "an unknown key without a value",
		"policies: {t: {mask: {a: left(a,1)}}}":            "one that has a comma needs quotes",
		"policies: {t: {mask: [a]}}":                       "expected lines of the form",
		"policies: {t: {hide: a}, T: {hide: b}}":           "is given twice",
		"policies: {t: {mask: {a: '1', A: '2'}}}":          "is given twice",
		"policies: {t: {filter: a = 1}}":                   "the keys here are rows, hide, mask",
		"policies: {t: a = 1}":                             "expected lines of the form",
		"policies: {t: {rows: [a = 1, current_user = b]}}": "takes a single value",
	} {
		_, err := load(t, "roles:\n  r:\n    "+text, nil)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestAConfigurationOfTheFirstReleaseMeansTheSame(t *testing.T) {
	text, err := os.ReadFile("testdata/first_release.yaml")
	require.NoError(t, err)
	c, err := load(t, string(text), nil)
	require.NoError(t, err)
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	require.NoError(t, err)

	want := Default()
	want.Listen, want.Console, want.ConsoleHosts, want.Insecure = ":31337", "127.0.0.1:31338", []string{"console.example"}, true
	want.Memory, want.TempDir, want.Key = 8<<30, "/spill", "0123456789abcdef"
	want.DrainTime, want.SessionTime, want.TicketTime = 10*time.Second, 2*time.Hour, 5*time.Minute
	want.Log, want.TLS = Log{Level: slog.LevelWarn, Format: "json"}, TLS{Cert: "/tls/cert.pem", Key: "/tls/key.pem", ClientCA: "/tls/ca.pem"}
	want.JWT = JWT{JWKS: "/keys.json", Issuer: "provider", Audience: "flightd", UserClaim: "email"}
	limits := &want.Limits
	limits.Running, limits.Queued, limits.Stalled, limits.Feeds = 1, 2, 3, 4
	limits.QueryTime, limits.StatementSize, limits.Nesting, limits.Prepared = 5*time.Minute, 6<<10, 7, 8
	want.S3 = S3{
		Endpoint: "http://store.example", VirtualHosted: true, Region: "eu-north-1", Profile: "lake",
		AccessKeyID: "id", SecretAccessKey: "secret", SessionToken: "temporary", Anonymous: true,
	}
	want.GCS = GCS{Endpoint: "http://gcs.example", CredentialsFile: "/gcs.json", Anonymous: true}
	want.Azure = Azure{Account: "lake", Endpoint: "http://azure.example", Key: "a", SASToken: "b", ConnectionString: "c", Anonymous: true}
	want.Store = Store{Attempts: 2, Timeout: 3 * time.Second, CacheDir: "/cache", CacheSize: 4 << 30}
	want.Users = map[string]User{
		"analyst": {PasswordHash: Secret("$2a$04$" + strings.Repeat(".", 53)), Tables: []string{"trips", "Sales.*"}},
		"monitor": {Token: "monitor-token", Admin: true, Tables: []string{}}, "etl": {Token: "etl-token"},
		"everything": {Tables: []string{"trips", "*"}}, "former": {Tables: []string{}}, "*": {Tables: []string{"*.public_*"}},
	}
	want.Tables = map[string]Table{"sales.orders": {
		Path: "s3://lake/raw/orders_v2", Timezone: Zone{tokyo}, Listing: "eager", Buckets: Buckets{[]string{"id"}, 64}, MergeAs: table.EventTime,
	}}
	assert.Equal(t, want, c)

	c.JWT = JWT{} // Its file does not exist.
	users, err := auth.New(t.Context(), c.AuthOptions(nil))
	require.NoError(t, err)
	all := []string{"trips", "fees", "sales.orders", "hr.public_days"}
	for name, tables := range map[string][]string{
		"analyst": {"trips", "sales.orders"}, "monitor": {}, "etl": all, "everything": all, "former": {}, "stranger": {"hr.public_days"},
	} {
		connection := &tls.ConnectionState{VerifiedChains: [][]*x509.Certificate{{{Subject: pkix.Name{CommonName: name}}}}}
		user, err := users.Authenticate(t.Context(), auth.Caller{TLS: connection})
		require.NoError(t, err)
		denied := func(table string) bool { return user.Allowed != nil && !user.Allowed(catalog.ParseName(table)) }
		assert.Equal(t, tables, slices.DeleteFunc(slices.Clone(all), denied), name)
		assert.Equal(t, name == "monitor", user.Admin)
		assert.Nil(t, user.Policies)
		assert.Zero(t, user.Limits)
	}
}
