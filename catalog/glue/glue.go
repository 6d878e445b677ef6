// Package glue reads the AWS Glue Data Catalog, for [hudiflight/catalog].
package glue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"
	"github.com/aws/smithy-go"

	"hudiflight/catalog"
	"hudiflight/catalog/internal/hivetable"
	"hudiflight/internal/fault"
)

// callTimeout bounds one call with all its attempts.
const callTimeout = time.Minute

// A Catalog is a [catalog.Metastore].
type Catalog struct {
	api atomic.Pointer[glue.Client]
	id  *string // nil for the caller's own account
}

var urlForm = regexp.MustCompile(`(?i)^glue://(\d{12}(?::[\w./-]*\w)?)?/*$`)

// New returns the catalog at glue://CATALOG_ID, or at glue:// that of the account which signs in. It makes no request.
func New(ctx context.Context, location string, options Options) (*Catalog, error) {
	parts := urlForm.FindStringSubmatch(location)
	if parts == nil {
		return nil, fault.Invalid("write Glue as glue://, or as glue://CATALOG_ID with an account's 12 digits; the setting databases chooses among its databases")
	}
	c := &Catalog{}
	if parts[1] != "" {
		c.id = &parts[1]
	}
	if err := c.Renew(ctx, options); err != nil {
		return nil, err
	}
	return c, nil
}

// Renew has later calls use new options, such as keys that have been rotated. If it fails, the old ones stay.
func (c *Catalog) Renew(ctx context.Context, options Options) error {
	api, err := newClient(ctx, options)
	if err == nil {
		c.api.Store(api)
	}
	return err
}

// Location implements [catalog.Metastore].
func (c *Catalog) Location() string { return "glue://" + aws.ToString(c.id) }

// Databases implements [catalog.Metastore].
func (c *Catalog) Databases(ctx context.Context) (names []string, _ error) {
	err := eachPage(ctx, func(ctx context.Context, token *string) (*string, error) {
		page, err := c.api.Load().GetDatabases(ctx, &glue.GetDatabasesInput{CatalogId: c.id, NextToken: token})
		if err != nil {
			return nil, err
		}
		for _, database := range page.DatabaseList {
			names = append(names, aws.ToString(database.Name))
		}
		return page.NextToken, nil
	})
	return names, explain(err)
}

// Tables implements [catalog.Metastore].
func (c *Catalog) Tables(ctx context.Context, database string) (entries []catalog.Entry, _ error) {
	err := eachPage(ctx, func(ctx context.Context, token *string) (*string, error) {
		page, err := c.api.Load().GetTables(ctx, &glue.GetTablesInput{CatalogId: c.id, DatabaseName: &database, NextToken: token})
		if err != nil {
			return nil, err
		}
		for _, table := range page.TableList {
			entries = append(entries, entryOf(database, table))
		}
		return page.NextToken, nil
	})
	if hasCode(err, "EntityNotFoundException") {
		return nil, nil
	}
	return entries, explain(err)
}

// Table implements [catalog.Metastore].
func (c *Catalog) Table(ctx context.Context, database, name string) (*catalog.Entry, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	found, err := c.api.Load().GetTable(ctx, &glue.GetTableInput{CatalogId: c.id, DatabaseName: &database, Name: &name})
	switch {
	case hasCode(err, "EntityNotFoundException", "InvalidInputException", "ValidationException"): // The last two are for names that no table can have.
		return nil, nil
	case err != nil:
		return nil, explain(err)
	case found.Table == nil:
		return nil, errors.New("the reply has no table; check glue.endpoint")
	}
	return new(entryOf(database, *found.Table)), nil
}

// eachPage follows the tokens that fetch returns. The SDK's paginators have no time limit for a page, and
// on a token that comes back they either stop without an error or never stop.
func eachPage(ctx context.Context, fetch func(ctx context.Context, token *string) (next *string, _ error)) error {
	seen := map[string]bool{}
	for token := (*string)(nil); ; seen[*token] = true {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		next, err := fetch(ctx, token)
		cancel()
		if token = next; err != nil || aws.ToString(token) == "" {
			return err
		} else if seen[*token] {
			return errors.New("it repeats a page of the listing")
		}
	}
}

func entryOf(database string, table types.Table) catalog.Entry {
	stored := cmp.Or(table.StorageDescriptor, &types.StorageDescriptor{})
	t := hivetable.Table{
		Database: database, Name: aws.ToString(table.Name), Type: aws.ToString(table.TableType), Description: aws.ToString(table.Description),
		Location: aws.ToString(stored.Location), InputFormat: aws.ToString(stored.InputFormat),
		Parameters: table.Parameters, SerdeParameters: cmp.Or(stored.SerdeInfo, &types.SerDeInfo{}).Parameters,
		ViewOriginalText: aws.ToString(table.ViewOriginalText), ViewExpandedText: aws.ToString(table.ViewExpandedText),
	}
	for _, column := range slices.Concat(stored.Columns, table.PartitionKeys) {
		t.Columns = append(t.Columns, catalog.ViewColumn{Name: aws.ToString(column.Name), Type: aws.ToString(column.Type), Comment: aws.ToString(column.Comment)})
	}
	return t.Entry()
}

// hasCode reports whether Glue itself answered with one of some codes. The search for credentials makes requests too.
func hasCode(err error, codes ...string) bool {
	call, ok := errors.AsType[*smithy.OperationError](err)
	answer, answered := errors.AsType[smithy.APIError](err)
	return ok && answered && !errors.As(call.Err, new(*smithy.OperationError)) && slices.Contains(codes, answer.ErrorCode())
}

// explain leaves out the SDK's account of its own layers, and never passes on the class of what it wraps.
func explain(err error) error {
	answer, _ := errors.AsType[smithy.APIError](err)
	unreached, _ := errors.AsType[*url.Error](err)
	switch {
	case err == nil:
		return nil
	case hasCode(err, "AccessDeniedException"):
		return fault.Forbidden("Glue refuses: %s; flightd needs glue:GetDatabases, glue:GetTables and glue:GetTable", answer.ErrorMessage())
	case answer != nil && hasCode(err, answer.ErrorCode()):
		return fmt.Errorf("%s: %s", answer.ErrorCode(), answer.ErrorMessage())
	case unreached != nil && !errors.As(errors.Unwrap(err), new(*smithy.OperationError)):
		return fmt.Errorf("%s cannot be reached: %s; check glue.region and glue.endpoint", unreached.URL, unreached.Err.Error())
	}
	return errors.New(err.Error())
}
