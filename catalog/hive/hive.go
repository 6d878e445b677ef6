// Package hive reads a Hive metastore over Thrift, for [hudiflight/catalog].
package hive

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	hms "github.com/beltran/gohive/hive_metastore"
	"github.com/jcmturner/gokrb5/v8/client"

	"hudiflight/catalog"
	"hudiflight/catalog/internal/hivetable"
	"hudiflight/internal/fault"
)

const (
	defaultTimeout = 30 * time.Second
	// batchSize is how many entries are fetched in one call. Hive's own client takes up to 300.
	batchSize = 100
)

// Options say how to reach a metastore. All are optional.
type Options struct {
	// TLS turns TLS on.
	TLS *tls.Config
	// Principal is the metastore's own, such as hive/_HOST@EXAMPLE.COM, in which _HOST stands for each host's name.
	// It turns Kerberos on, and needs Kerberos, which returns a client that is signed in.
	Principal string
	Kerberos  func() (*client.Client, error)
	// Timeout is how long a host has to answer one call. It defaults to 30 seconds.
	Timeout time.Duration
}

// A Metastore is a [catalog.Metastore]. It connects when it is first asked, and turns to another host when one fails.
type Metastore struct{ pool *pool }

// New returns the metastore at thrift://HOST:PORT, or at several hosts apart by commas. Close it after use.
func New(url string, options Options) (*Metastore, error) {
	hosts, err := parseHosts(url)
	if err != nil {
		return nil, err
	} else if options.Principal != "" && options.Kerberos == nil {
		return nil, fault.Invalid("a metastore with a principal needs a Kerberos client")
	}
	options.Timeout = cmp.Or(options.Timeout, defaultTimeout)
	return &Metastore{newPool(hosts, options)}, nil
}

// Location implements [catalog.Metastore].
func (m *Metastore) Location() string { return scheme + strings.Join(m.pool.hosts, ",") }

// Close ends the calls that are under way, and closes the connections.
func (m *Metastore) Close() error {
	m.pool.close()
	return nil
}

// Databases implements [catalog.Metastore].
func (m *Metastore) Databases(ctx context.Context) (names []string, err error) {
	err = m.pool.call(ctx, func(ctx context.Context, c *connection) (err error) {
		names, err = c.GetAllDatabases(ctx)
		return err
	})
	return names, classify(err)
}

// Tables implements [catalog.Metastore].
func (m *Metastore) Tables(ctx context.Context, database string) (entries []catalog.Entry, err error) {
	var names []string
	err = m.pool.call(ctx, func(ctx context.Context, c *connection) (err error) {
		names, err = c.GetAllTables(ctx, database)
		return err
	})
	for batch := range slices.Chunk(names, batchSize) {
		var tables []*hms.Table
		if err = m.pool.call(ctx, func(ctx context.Context, c *connection) (err error) {
			tables, err = c.tables(ctx, database, batch)
			return err
		}); err != nil {
			break
		}
		for _, table := range tables {
			entries = append(entries, entryOf(table))
		}
	}
	if isMissing(err) {
		return nil, nil
	}
	return entries, classify(err)
}

// plainName matches the names that every release of Hive takes.
var plainName = regexp.MustCompile(`^\w{1,128}$`)

// Table implements [catalog.Metastore].
func (m *Metastore) Table(ctx context.Context, database, name string) (*catalog.Entry, error) {
	var table *hms.Table
	err := m.pool.call(ctx, func(ctx context.Context, c *connection) (err error) {
		table, err = c.table(ctx, database, name)
		return err
	})
	// A name that no table can have may upset the metastore's own database. That is no outage.
	_, failed := errors.AsType[*hms.MetaException](err)
	if isMissing(err) || failed && (!plainName.MatchString(database) || !plainName.MatchString(name)) {
		return nil, nil
	} else if err != nil {
		return nil, classify(err)
	}
	return new(entryOf(table)), nil
}

// capabilities keeps Hive 3 from refusing to describe its insert-only tables, and every other table in their batch.
var capabilities = &hms.ClientCapabilities{Values: []hms.ClientCapability{hms.ClientCapability_INSERT_ONLY_TABLES}}

// table uses the call that Hive has had since 2.3, or else the one that it had until 4.0.
func (c *connection) table(ctx context.Context, database, name string) (*hms.Table, error) {
	request := hms.NewGetTableRequest()
	request.DbName, request.TblName, request.Capabilities = database, name, capabilities
	result, err := c.GetTableReq(ctx, request)
	if isUnknownCall(err) {
		return c.GetTable(ctx, database, name)
	} else if err != nil {
		return nil, err
	}
	return result.Table, nil
}

// tables chooses between two calls as [connection.table] does.
func (c *connection) tables(ctx context.Context, database string, names []string) ([]*hms.Table, error) {
	result, err := c.GetTableObjectsByNameReq(ctx, &hms.GetTablesRequest{DbName: database, TblNames: names, Capabilities: capabilities})
	if isUnknownCall(err) {
		return c.GetTableObjectsByName(ctx, database, names)
	} else if err != nil {
		return nil, err
	}
	return result.Tables, nil
}

func entryOf(table *hms.Table) catalog.Entry {
	stored := cmp.Or(table.Sd, &hms.StorageDescriptor{})
	t := hivetable.Table{
		Database: table.DbName, Name: table.TableName, Type: table.TableType, Location: stored.Location, InputFormat: stored.InputFormat,
		Parameters: table.Parameters, SerdeParameters: cmp.Or(stored.SerdeInfo, &hms.SerDeInfo{}).Parameters,
		ViewOriginalText: table.ViewOriginalText, ViewExpandedText: table.ViewExpandedText,
	}
	for _, column := range slices.Concat(stored.Cols, table.PartitionKeys) {
		t.Columns = append(t.Columns, catalog.ViewColumn{Name: column.Name, Type: column.Type, Comment: column.Comment})
	}
	return t.Entry()
}

func isUnknownCall(err error) bool {
	failure, ok := errors.AsType[thrift.TApplicationException](err)
	return ok && failure.TypeId() == thrift.UNKNOWN_METHOD
}

func isMissing(err error) bool {
	return errors.As(err, new(*hms.NoSuchObjectException)) || errors.As(err, new(*hms.UnknownDBException))
}

// denial matches how Hive's authorizers word a refusal, which has no exception of its own.
var denial = regexp.MustCompile(`(?i)permission denied|AccessControlException|AuthorizationException|does not have privileges`)

// classify gives one of Hive's exceptions its message in place of a dump of its fields.
func classify(err error) error {
	var exception interface {
		error
		GetMessage() string
	}
	if !errors.As(err, &exception) {
		return err
	}
	message, _, _ := strings.Cut(exception.GetMessage(), "\n") // A Java stack may follow.
	if denial.MatchString(message) {
		return fault.Forbidden("the metastore refuses: %s", message)
	}
	return errors.New("the metastore failed: " + message)
}
