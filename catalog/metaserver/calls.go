package metaserver

import (
	"context"
	"errors"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
)

// These are the three calls of the service ThriftHoodieMetaserver that only read. The numbers
// are the field IDs in Hudi's hudi-metaserver.thrift.

var errNoSuchTable = fault.NotFound("it no longer has the table")

// getTable returns a table's name as the server spells it, and its location.
func (c *client) getTable(ctx context.Context, asked catalog.Name) (name catalog.Name, location string, err error) {
	err = c.ask(ctx, "getTable", fields{1: &asked.Schema, 2: &asked.Table}, fields{1: &name.Table, 2: &name.Schema, 5: &location})
	return name, location, err
}

// listInstants returns up to limit completed instants and all pending ones. Their order depends on the server's release.
func (c *client) listInstants(ctx context.Context, table catalog.Name, limit int32) (instants []instant, err error) {
	err = c.ask(ctx, "listInstants", fields{1: &table.Schema, 2: &table.Table, 3: &limit}, &instants)
	return instants, err
}

// getInstantMetadata returns no bytes for an instant that the server does not know.
func (c *client) getInstantMetadata(ctx context.Context, table catalog.Name, of instant) (data []byte, err error) {
	err = c.ask(ctx, "getInstantMetadata", fields{1: &table.Schema, 2: &table.Table, 3: of.fields()}, &data)
	return data, err
}

func (i *instant) fields() fields { return fields{1: &i.time, 2: &i.action, 3: &i.state} }

// ask makes a call. Its reply has one field: the result, or one of the two exceptions that all these calls declare.
func (c *client) ask(ctx context.Context, method string, arguments fields, result any) error {
	const success, storageException, noSuchObjectException = 0, 1, 2
	var message string
	reply := &union{fields: fields{success: result, storageException: fields{1: &message}, noSuchObjectException: fields{}}}
	switch err := c.call(ctx, method, arguments, reply); {
	case err != nil:
		return err
	case reply.sent == nil:
		return errors.New("its reply has no result; check that it is a Hudi metaserver")
	case *reply.sent == storageException:
		return fault.Unavailable("its database failed: %s", message)
	case *reply.sent == noSuchObjectException:
		return errNoSuchTable
	}
	return nil
}
