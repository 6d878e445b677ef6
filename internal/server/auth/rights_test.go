package auth

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/storage"
)

const annsToken = "anns-token"

type policies = map[string]catalog.Policy

// sampleCatalog has a warehouse's directory, whose tables have two names each.
func sampleCatalog(t *testing.T) *catalog.Catalog {
	dir := t.TempDir()
	for _, table := range []string{"trips", "fees", "sales.db/orders", "sales.db/salaries", "hr/staff"} {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, table, ".hoodie"), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, table, ".hoodie", "hoodie.properties"), nil, 0o600))
	}
	root, err := storage.Local(dir)
	require.NoError(t, err)
	tables, err := catalog.New(t.Context(), catalog.Options{Roots: []storage.Store{root}, Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	return tables
}

func withAnn(ann Account, roles map[string]Role) Options {
	ann.Token = annsToken
	return Options{Accounts: map[string]Account{"ann": ann}, Roles: roles}
}

func signIn(t *testing.T, a *Authenticator, token string) User {
	t.Helper()
	user, err := a.Authenticate(t.Context(), Caller{Authorization: "Bearer " + token})
	require.NoError(t, err)
	return user
}

// visible returns the tables that a user may read, and checks that their other names agree.
func visible(t *testing.T, tables *catalog.Catalog, user User) string {
	var names []string
	for _, table := range tables.Known() {
		allowed := table.AllowedBy(user.Allowed)
		if allowed {
			names = append(names, table.Name.Table)
		}
		for _, other := range []catalog.Name{
			{Schema: table.Name.Schema, Table: table.Name.Table + "_ro"}, {Schema: table.Name.Schema, Table: table.Name.Table + "_RT"},
			{Schema: strings.Replace(table.Name.Schema, "sales", "sales.db", 1), Table: table.Name.Table},
		} {
			assert.Equal(t, allowed, tables.LookUp(other).AllowedBy(user.Allowed), other)
		}
	}
	return strings.Join(names, " ")
}

func TestWhichTablesAreVisible(t *testing.T) {
	const all, notSalaries = "staff fees trips orders salaries", "staff fees trips orders"
	tables, roles := sampleCatalog(t), map[string]Role{
		"analysts": {Tables: []string{"sales.*", "!sales.salaries"}}, "payroll": {Tables: []string{"sales.salaries"}}, "slow": {Limits: UserLimits{Running: 1}},
	}
	for _, c := range []struct {
		tables, roles []string
		want          string
	}{
		{nil, nil, all},
		{[]string{}, nil, ""},
		{nil, []string{}, ""},
		{[]string{"Trips", "*.sta*"}, nil, "staff trips"},
		{[]string{"default.*"}, nil, "fees trips"},
		{[]string{`"sales.db".orders`}, nil, "orders"},
		{[]string{"trips_ro"}, nil, ""},
		{[]string{"!trips"}, nil, ""},
		{[]string{"*", "!*"}, nil, ""},
		{[]string{"!sales.salaries", "*"}, nil, notSalaries},
		{[]string{"*", `!"sales.db".salaries`}, nil, notSalaries},
		{[]string{"*", "!sales.db.salaries"}, nil, notSalaries},
		{[]string{"*", "! hudi.SALES.Salaries_rt"}, nil, notSalaries},
		{[]string{"*", "!*.sal*"}, nil, notSalaries},
		{[]string{`"sales.db".*`, "!sales.salaries"}, nil, "orders"},
		{[]string{"*", "!default.fees", "!MAIN.trips"}, nil, "staff orders salaries"},
		{nil, []string{"analysts"}, "orders"},
		{nil, []string{"slow"}, ""},
		{nil, []string{"analysts", "payroll"}, "orders salaries"},
		{[]string{"trips"}, []string{"analysts"}, "trips orders"},
		{[]string{"!sales.salaries"}, []string{"analysts", "payroll"}, "orders"},
	} {
		user := signIn(t, mustNew(t, withAnn(Account{Tables: c.tables, Roles: c.roles}, roles)), annsToken)
		assert.Equal(t, c.want, visible(t, tables, user), "%v", c)
		assert.Equal(t, c.want == all, user.Allowed == nil)
	}
}

func TestAPolicyFindsItsTableUnderAnyName(t *testing.T) {
	tables, policy := sampleCatalog(t), catalog.Policy{Rows: "mine"}
	for table, keys := range map[string][]string{
		"trips":        {"trips", "TRIPS", "main.trips", "default.Trips", "hudi.main.trips", "trips_rt", "tr*", "*", "`trips`"},
		"sales.orders": {"sales.orders", `"sales.db".orders`, "sales.db.orders", "Sales.*", "*.orders", "*db.orders"},
	} {
		for _, key := range keys {
			user := signIn(t, mustNew(t, withAnn(Account{Policies: policies{key: policy}}, nil)), annsToken)
			for _, name := range []string{table, table + "_ro"} {
				assert.Equal(t, []catalog.Policy{policy}, user.Policies(tables.LookUp(catalog.ParseName(name))), key)
			}
			assert.Equal(t, key != "*", user.Policies(tables.LookUp(catalog.ParseName("hr.staff"))) == nil, key)
		}
	}
}

func TestPoliciesCombine(t *testing.T) {
	orders := sampleCatalog(t).LookUp(catalog.ParseName("sales.orders"))
	emea, apac := catalog.Policy{Rows: "emea", Mask: map[string]string{"Card": "1", "email": "2"}}, catalog.Policy{Rows: "apac"}
	roles := map[string]Role{
		"emea":      {Tables: []string{"sales.*"}, Policies: policies{"sales.orders": emea}},
		"apac":      {Tables: []string{`"sales.db".*`}, Policies: policies{"sales.orders": apac}},
		"open":      {Tables: []string{"sales.*"}},
		"elsewhere": {Tables: []string{"*", "!sales.orders"}},
		"layered": {Tables: []string{"*"}, Policies: policies{
			"sales.orders": {Mask: map[string]string{"a": "near"}}, "sales.ord*ers*": {Rows: "far", Mask: map[string]string{"A": "far"}},
		}},
	}
	of := func(own policies, names ...string) []catalog.Policy {
		return signIn(t, mustNew(t, withAnn(Account{Roles: names, Policies: own}, roles)), annsToken).Policies(orders)
	}
	assert.Equal(t, []catalog.Policy{apac, emea}, of(nil, "emea", "apac", "emea"))
	assert.Empty(t, of(nil, "emea", "open"))
	assert.Equal(t, []catalog.Policy{emea}, of(nil, "emea", "elsewhere"), "a role that does not grant the table shows none of it")
	assert.Equal(t, []catalog.Policy{{Rows: "far", Mask: map[string]string{"a": "near"}}}, of(nil, "layered"))

	own := catalog.Policy{Rows: "own", Hide: []string{"card"}}
	both := catalog.Policy{Rows: "(emea\n) AND (own\n)", Hide: []string{"card"}, Mask: map[string]string{"email": "2"}}
	assert.Equal(t, []catalog.Policy{both, own}, of(policies{"sales.*": own}, "emea", "open"))
	assert.Equal(t, []catalog.Policy{{Rows: "false"}}, of(policies{"trips": own}, "elsewhere"))
}

func TestLimitsCombine(t *testing.T) {
	roles := map[string]Role{"a": {Limits: UserLimits{Running: 2, Memory: 5, Time: time.Hour}}, "b": {Limits: UserLimits{Running: 4}}, "c": {}}
	ann := Account{Roles: []string{"a", "b", "c"}, Limits: UserLimits{Time: time.Minute}}
	assert.Equal(t, UserLimits{Running: 4, Memory: 5, Time: time.Minute}, signIn(t, mustNew(t, withAnn(ann, roles)), annsToken).Limits)
}

func TestBadRightsAreRefused(t *testing.T) {
	for want, options := range map[string]Options{
		"user ann: there is no role Ops; the roles are ops": withAnn(Account{Roles: []string{"Ops"}}, map[string]Role{"ops": {}}),
		"define it under roles":                             withAnn(Account{Roles: []string{"ops"}}, nil),
		"role ops: its policies limit only":                 withAnn(Account{}, map[string]Role{"ops": {Policies: policies{"trips": {Rows: "false"}}}}),
		"a name is missing":                                 withAnn(Account{Tables: []string{"*", "!"}}, nil),
		`policies: "[": syntax error`:                       withAnn(Account{Policies: policies{"[": {}}}, nil),
		"a denial belongs under tables":                     withAnn(Account{Policies: policies{"!trips": {}}}, nil),
		"nobody can have one":                               {Roles: map[string]Role{"ops": {}}},
	} {
		_, err := New(t.Context(), options)
		assert.ErrorContains(t, err, want)
	}
}

func TestReviewFindsWhatHasNoEffect(t *testing.T) {
	a := mustNew(t, withAnn(Account{Roles: []string{"good"}, Tables: []string{"!fees"}, Policies: policies{"trips": {Rows: "own"}}}, map[string]Role{
		"good":   {Tables: []string{"*", "!sales.salaries"}, Policies: policies{"sales.*": {Rows: "good"}}},
		"typos":  {Tables: []string{"trips", "trps", "!sale.*"}, Policies: policies{"fees": {Rows: "x"}, "oders": {Rows: "x"}}},
		"denies": {Tables: []string{"!fees"}},
	}))
	require.True(t, a.NamesTables())
	warnings, placed := Review(a, sampleCatalog(t).Known())
	assert.Equal(t, []string{
		`role denies: tables: it has only denials, and so grants nothing; add "*" to grant the rest`,
		`role typos: tables: "trps" matches no table`,
		`role typos: tables: "!sale.*" matches no table, and so denies none`,
		`role typos: policies: "fees" has no effect, since it matches no table that is granted there`,
		`role typos: policies: "oders" matches no table, and so protects none`,
	}, warnings)
	var places []string
	for _, p := range placed {
		places = append(places, p.Owner+" "+p.Table.Name.String()+" "+p.Policy.Rows)
	}
	assert.Equal(t, []string{"role good sales.orders good", "user ann trips own"}, places)
	assert.False(t, mustNew(t, withAnn(Account{Tables: []string{"*"}}, nil)).NamesTables())
}

func TestSightChangesOnlyWithWhatIsSeen(t *testing.T) {
	outer := catalog.ParseName("outer")
	sight := func(change func(*Account)) string {
		ann := Account{Policies: policies{"outer": {Rows: "a = CURRENT_CLAIM('a')"}}, Claims: map[string]string{"a": "1", "b": "1", "c": "1"}}
		views := map[catalog.Name]string{outer: "FROM Inner", catalog.ParseName("inner"): "SELECT current_claim('b')", catalog.ParseName("inn"): "SELECT current_claim('c')"}
		change(&ann)
		options := withAnn(ann, nil)
		options.Views = views
		return signIn(t, mustNew(t, options), annsToken).Sight(&catalog.Table{Name: outer, Primary: outer})
	}
	first := sight(func(*Account) {})
	assert.Equal(t, first, sight(func(ann *Account) { ann.Tables, ann.Claims["c"] = []string{"outer"}, "2" }))
	for i, change := range []func(*Account){
		func(ann *Account) { ann.Tables = []string{"inner"} },
		func(ann *Account) { ann.Policies["*"] = catalog.Policy{Hide: []string{"x"}} },
		func(ann *Account) { ann.Claims["a"] = "2" },
		func(ann *Account) { delete(ann.Claims, "b") },
	} {
		assert.NotEqual(t, first, sight(change), i)
	}
}
