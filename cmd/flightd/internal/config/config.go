// Package config declares flightd's settings and reads them from a YAML file, FLIGHTD_* variables and flags. Flags
// override variables, and variables override the file.
//
// A tagged field of [Config] is all it takes to declare a setting. The field with the key limits.query_time is also
// FLIGHTD_LIMITS_QUERY_TIME and --limits-query-time. Every [Secret] has a second key, such as key_file, that names a
// file to read it from. The tag reload marks what a running server can change.
package config

import (
	"log/slog"
	"time"

	"hudiflight/internal/server/admission"
	"hudiflight/table"
)

// Config is every setting.
type Config struct {
	Listen       string        `key:"listen" help:"serve Flight SQL at this HOST:PORT or unix:///PATH"`
	Console      string        `key:"console" help:"serve the web console, /metrics and /healthz at this HOST:PORT, such as 127.0.0.1:31338"`
	ConsoleHosts []string      `key:"console_hosts" help:"host names by which a console without authentication may be reached, besides localhost"`
	Postgres     string        `key:"postgres" help:"serve PostgreSQL's protocol at this HOST:PORT, such as 127.0.0.1:5432"`
	Insecure     bool          `key:"insecure" help:"allow an address other than loopback without authentication"`
	Memory       Size          `key:"memory" help:"the budget for queries and caches (default 3/4 of the machine's or container's memory)"`
	TempDir      Path          `key:"temp_dir" help:"where large queries spill (default the system's temporary directory)"`
	DrainTime    time.Duration `key:"drain_time" help:"how long running queries get to finish after SIGTERM"`
	Key          Secret        `key:"key" reload:"yes" help:"signs tickets and sessions; give replicas the same one (default random)"`
	SessionTime  time.Duration `key:"session_time" reload:"yes" help:"how long a sign-in lasts"`
	TicketTime   time.Duration `key:"ticket_time" help:"how long a ticket can be redeemed"`

	Databases []string `key:"databases" help:"serve only the databases that match these names or patterns, such as sales,ops_*"`
	Dialect   string   `key:"dialect" help:"the SQL that statements are in, unless they choose: duckdb or spark (default duckdb)" oneof:"duckdb spark"`

	BootstrapSources []Path `key:"bootstrap_sources" help:"directories or URLs, besides the PATHs, under which the source files of bootstrapped tables may be read"`

	DisabledShortcuts []string `key:"disabled_shortcuts" help:"ways of reading less that are not to be used: runtime_filters, metadata_answers, top_n" oneof:"runtime_filters metadata_answers top_n"`

	Log    Log    `key:"log"`
	TLS    TLS    `key:"tls" reload:"yes"`
	JWT    JWT    `key:"jwt" reload:"yes"`
	Limits Limits `key:"limits"`
	S3     S3     `key:"s3" reload:"yes"`
	GCS    GCS    `key:"gcs" reload:"yes"`
	Azure  Azure  `key:"azure" reload:"yes"`
	HDFS   HDFS   `key:"hdfs"`
	Store  Store  `key:"store"`

	Hive     Hive     `key:"hive"`
	Glue     Glue     `key:"glue"`
	Kerberos Kerberos `key:"kerberos"`

	Users  map[string]User  `key:"users" reload:"yes" help:"accounts by name, such as '{ann: {token_file: ann.txt, tables: [trips]}}'"`
	Roles  map[string]Role  `key:"roles" reload:"yes" help:"rights that users share, such as '{analysts: {tables: [sales.*]}}'"`
	Tables map[string]Table `key:"tables" reload:"yes" help:"what tables do not record, such as '{trips: {timezone: Asia/Tokyo}}'"`
	Views  map[string]View  `key:"views" reload:"yes" help:"queries with names, such as '{long_trips: SELECT * FROM trips WHERE miles > 50}'"`

	Buckets map[string]Bucket `key:"buckets" reload:"yes" help:"what differs for single buckets, such as '{finance: {s3: {profile: audit}}}'"`

	// Ignored lists the FLIGHTD_* variables that match no setting. They are not errors, because Kubernetes sets such
	// variables for a service called flightd.
	Ignored []string
}

// Log says what goes to standard error.
type Log struct {
	Level  slog.Level `key:"level" help:"debug, info, warn or error; info has a line for each query (default info)"`
	Format string     `key:"format" help:"text or json" oneof:"text json"`
}

// TLS applies to Flight SQL and the console alike.
type TLS struct {
	Cert     Path `key:"cert" help:"the server's certificate chain, in PEM; turns TLS on"`
	Key      Path `key:"key" help:"the certificate's private key, in PEM"`
	ClientCA Path `key:"client_ca" help:"require client certificates signed by these authorities, in PEM"`
}

// Limits are for all users together, except where they say otherwise.
type Limits struct {
	Running       int           `key:"running" help:"queries that work at once"`
	Queued        int           `key:"queued" help:"queries that wait for their turn"`
	Stalled       int           `key:"stalled" help:"queries that wait for their clients to read"`
	Feeds         int           `key:"feeds" help:"live feeds"`
	QueryTime     time.Duration `key:"query_time" help:"the longest that a query may take"`
	StatementSize Size          `key:"statement_size" help:"the length of a statement"`
	Nesting       int           `key:"nesting" help:"levels of nesting in a statement"`
	Prepared      int           `key:"prepared" help:"open prepared statements of each user"`
	Connections   int           `key:"connections" help:"clients of PostgreSQL's protocol"`
}

// A Table holds the settings of one table: facts that Hudi does not record in the table itself.
type Table struct {
	Path     Path            `key:"path"`
	Timezone Zone            `key:"timezone"`
	Listing  string          `key:"listing" oneof:"lazy eager"`
	Buckets  Buckets         `key:"buckets"`
	MergeAs  table.MergeMode `key:"merge_as" oneof:"commit_time event_time"`

	DisabledIndexes []string      `key:"disabled_indexes"`
	MaxStaleness    time.Duration `key:"max_staleness" zero:"allowed"`
}

// Buckets are the writer's settings of a bucket index.
type Buckets struct {
	Fields []string `key:"fields"`
	Count  int      `key:"count"`
}

// Default returns the default settings.
func Default() *Config {
	limits := admission.DefaultLimits
	return &Config{
		Listen:      "127.0.0.1:31337",
		DrainTime:   25 * time.Second,
		SessionTime: 24 * time.Hour,
		TicketTime:  time.Hour,
		Store:       Store{Timeout: 30 * time.Second, CacheSize: 10 << 30},
		Hive:        Hive{Timeout: 30 * time.Second},
		Log:         Log{Format: "text"},
		JWT:         JWT{UserClaim: "sub"},
		Limits: Limits{
			Running: limits.Running, Queued: limits.Queued, Stalled: limits.Stalled, Feeds: limits.Feeds, QueryTime: limits.Time,
			StatementSize: 1 << 20, Nesting: 500, Prepared: 4096, Connections: 1024,
		},
	}
}
