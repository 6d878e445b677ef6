package config

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/storage/bucket"
	"hudiflight/table"
)

// load reads a file with the given text, which lies beside secret.txt.
func load(t *testing.T, text string, environment []string, arguments ...string) (*Config, error) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "flightd.yaml"), []byte(text), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "secret.txt"), []byte("\ufeffhush-hush-hush-hush\r\n"), 0o600))
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	Declare(flags)
	require.NoError(t, flags.Parse(append(arguments, "--config", filepath.Join(dir, "flightd.yaml"))))
	return Load(flags, environment)
}

func TestNothingSaidGivesTheDefaults(t *testing.T) {
	for _, text := range []string{"", "# nothing\n", "---\n", "limits:\ntables:\n"} {
		c, err := load(t, text, []string{"HOME=/", "FLIGHTD_LISTEN="})
		require.NoError(t, err)
		assert.Equal(t, Default(), c)
	}
}

func TestFlagsBeatVariablesWhichBeatTheFile(t *testing.T) {
	c, err := load(t, "limits: {running: 1, queued: 1, feeds: 1}\ninsecure: yes\ntables: {trips: {listing: eager}}",
		[]string{"FLIGHTD_LIMITS_QUEUED=2", "FLIGHTD_LIMITS_FEEDS=2", "FLIGHTD_TABLES={trips: {merge_as: commit_time}}", "FLIGHTD_SERVICE_HOST=x"},
		"--limits-feeds=3", "--insecure=false", "--console-hosts", "a, b")
	require.NoError(t, err)
	assert.Equal(t, []int{1, 2, 3}, []int{c.Limits.Running, c.Limits.Queued, c.Limits.Feeds})
	assert.False(t, c.Insecure)
	assert.Equal(t, Table{Listing: "eager", MergeAs: table.CommitTime}, c.Tables["trips"])
	assert.Equal(t, []string{"a", "b"}, c.ConsoleHosts)
	assert.Equal(t, []string{"FLIGHTD_SERVICE_HOST"}, c.Ignored)
}

func TestAListOfPathsIsRelativeToTheFile(t *testing.T) {
	c, err := load(t, "bootstrap_sources: [raw, 's3://lake/old']\ntemp_dir: raw", nil)
	require.NoError(t, err)
	assert.Equal(t, []Path{c.TempDir, "s3://lake/old"}, c.BootstrapSources)
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	c, err := load(t, "\ufeff"+strings.ReplaceAll(`Memory: 1.5 gib
drain-time: 1M 30S
disabled_shortcuts: Top-N, runtime_filters
log: {level: WARN, format: JSON}
tables:
  sales.orders: &orders
    path: s3://lake/raw/orders_v2
    timezone: Asia/Tokyo
    buckets: {fields: "id, city", count: 64}
    merge_as: EVENT_TIME
    max_staleness: 5s
    disabled_indexes: Record_Index, secondary_index_by_email
  copy: *orders
  2024: {path: old, max_staleness: 0, timezone: "+05:30"}
users:
  ann:
    tables:
    # - trips
  bob: {tables: "*"}
  eve: {}
`, "\n", "\r\n"), nil)
	require.NoError(t, err)
	assert.Equal(t, Size(1536<<20), c.Memory)
	assert.Equal(t, 90*time.Second, c.DrainTime)
	assert.Equal(t, []string{"top_n", "runtime_filters"}, c.DisabledShortcuts)
	assert.Equal(t, Log{slog.LevelWarn, "json"}, c.Log)
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	require.NoError(t, err)
	orders := Table{Path: "s3://lake/raw/orders_v2", Timezone: Zone{tokyo}, Buckets: Buckets{[]string{"id", "city"}, 64}, MergeAs: table.EventTime}
	orders.MaxStaleness = 5 * time.Second
	orders.DisabledIndexes = []string{"Record_Index", "secondary_index_by_email"}
	assert.Equal(t, orders, c.Tables["sales.orders"])
	assert.Equal(t, orders, c.Tables["copy"])
	assert.FileExists(t, filepath.Join(string(c.Tables["2024"].Path), "..", "flightd.yaml"))
	assert.Equal(t, "05:30", time.Unix(0, 0).In(c.Tables["2024"].Timezone.Location).Format("15:04"))
	assert.Equal(t, map[string]User{"ann": {Tables: []string{}}, "bob": {Tables: []string{"*"}}, "eve": {}}, c.Users)
}

func TestMappingsMerge(t *testing.T) {
	c, err := load(t, `tables:
  a: &a {listing: eager, merge_as: event_time}
  b: &b {listing: lazy, <<: *a}
  c: {<<: [*b, *a], merge_as: commit_time}
`, nil)
	require.NoError(t, err)
	assert.Equal(t, Table{Listing: "lazy", MergeAs: table.EventTime}, c.Tables["b"])
	assert.Equal(t, Table{Listing: "lazy", MergeAs: table.CommitTime}, c.Tables["c"])
}

func TestSecretsComeFromFilesAndNeverPrint(t *testing.T) {
	c, err := load(t, "key_file: secret.txt\nusers: {ann: {token_file: secret.txt}}\nazure: {sas_token_file: secret.txt}", nil)
	require.NoError(t, err)
	const secret = "hush-hush-hush-hush"
	assert.Equal(t, []string{secret, secret, secret}, []string{string(c.Key), string(c.Users["ann"].Token), c.Stores().Azure.SASToken})
	encoded, err := json.Marshal(c)
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprintf("%+v %s", c, encoded), "hush")
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"listen: a\nlisen: b":                        "flightd.yaml:2: unknown key lisen; the keys here are listen, ",
		"tables:\n  trips:\n    zone: UTC":           "flightd.yaml:3: unknown key tables.trips.zone; the keys here are path, timezone",
		"tables: {t: {timezone: Mars/Olympus}}":      `tables.t.timezone: "Mars/Olympus" is not a time zone`,
		"tables: {t: {disabled_indexes: [records]}}": `tables.t.disabled_indexes: "records" is not an index; the names are partition_path, bucket_index, record_index`,
		"tables: {t: {listing: soon}}":               `"soon" is not lazy or eager`,
		"tables: {t: {buckets: {fields: id}}}":       "tables.t.buckets: give the count",
		"tables: {t: {}, T: {}}":                     "tables.T: is given twice",
		"tables: {t: {}, main.t: {}}":                "are the same table",
		"tables: [trips]":                            "tables: expected lines",
		"memory: 1,5GB":                              "is not a size",
		"disabled_shortcuts: [top_n, joins]":         `disabled_shortcuts: "joins" is not runtime_filters or`,
		"memory: 2048":                               "is too little",
		"drain_time: 30":                             "such as 30s",
		"limits: {running: 0}":                       "limits.running: ",
		"insecure: maybe":                            "neither true nor false",
		"listen: a\n---\nlisten: b":                  "second YAML document",
		"limits:\n\trunning: 1":                      "a tab",
		"tls: {cert: a.pem}":                         "go together",
		"tls: {client_ca: a.pem}":                    "needs tls.cert",
		"jwt: {issuer: x}":                           "need jwt.jwks",
		"key: hush":                                  "at least 16",
		"key: [hush]":                                "key: takes a single value",
		"key: *hush":                                 "quotes",
		"key: hush\nkey_file: secret.txt":            "key_file: is given twice",
		"key_file: hush":                             "key_file: cannot read the file: no such file",
		"users: {ann: hush}":                         "users.ann: expected lines",
		"users: {ann: {token:hush}}":                 "a space after the colon",
		"users: {ann: {token hush}}":                 "users.ann: token needs a colon",
		"users: {ann: {token=hush}}":                 "users.ann: token needs a colon",
		"users: {ann: {tokn=hush: 1}}":               "unknown key users.ann.tokn;",
		"users: {ann: {token: a,hush}}":              "without a value, at column 24",
		"users: {ann token=hush}":                    "users: ann needs a colon",
		"limits.query_time: 10m":                     "`limits: {query_time: ...}`",
		"log: {level: warning}":                      "is not debug, info, warn or error",
		"limits: {<<: hush}":                         "<< takes other mappings",
		"limits: &a {<<: *a}":                        "<< takes other mappings",
	} {
		_, err := load(t, text, nil)
		require.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), "hush")
	}
	_, err := load(t, "", []string{"FLIGHTD_MEMORY=lots"})
	require.ErrorContains(t, err, "FLIGHTD_MEMORY: ")
	_, err = load(t, "", nil, "--limits-query-time=soon")
	require.ErrorContains(t, err, "--limits-query-time: ")
}

func TestTheManualHasEverySetting(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/configuration.md")
	require.NoError(t, err)
	for _, section := range []any{Default(), &User{}, &Table{}} {
		for _, s := range settings(reflect.ValueOf(section).Elem()) {
			key := strings.Join(s.path, ".")
			if strings.HasPrefix(s.help, "read ") && strings.HasSuffix(key, fileSuffix) {
				continue
			}
			assert.True(t, strings.Contains(string(manual), "`"+key+"`"), key)
		}
	}
}

func TestBucketsAreKnownByTheirNames(t *testing.T) {
	c, err := load(t, "", nil, `--buckets={"S3A://my.lake/": {s3: {role_arn: reader}}, "abfss://c@account.dfs.core.windows.net": {azure: {key: k}}}`)
	require.NoError(t, err)
	require.Equal(t, map[string]bucket.Overrides{
		"my.lake": {S3: bucket.S3Options{RoleARN: "reader"}}, "c@account": {Azure: bucket.AzureOptions{Key: "k"}},
	}, c.Stores().Buckets)
	require.Zero(t, c.Stores().Attempts, "only then is throttling ridden out")

	_, err = load(t, "", nil, `--buckets={"s3://lake/sales": {s3: {region: r}}}`)
	require.ErrorContains(t, err, "without a prefix")
	_, err = load(t, "", nil, `--buckets={"s3://lake": {s3: {region: r}}, lake: {s3: {profile: p}}}`)
	require.ErrorContains(t, err, "the same name")
}
