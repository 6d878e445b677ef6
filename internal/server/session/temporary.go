package session

import (
	"context"
	"strings"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/server/upload"
	"hudiflight/planner"
)

// Upload puts rows in a temporary table, and returns how many. The session must have [Session.Uploads].
//
// The name cannot be that of a served table. Queries would silently read that one once the session had ended.
func (s Session) Upload(ctx context.Context, name string, mode upload.Mode, rows upload.Rows) (int64, error) {
	if planner.FindTemporary(s.Uploads.Tables(), []string{name}) == nil {
		for _, path := range [][]string{{name}, {planner.TemporarySchema, name}} {
			// A metastore that is down must not stop an upload, so it is taken to lack the name.
			if served, _ := s.findServed(ctx, path, s.State()[Schema]); served != nil {
				return 0, fault.Invalid("a temporary table cannot be called %s, since that would hide the served table %s; choose another name", name, served.Name)
			}
		}
	}
	return s.Uploads.Load(ctx, name, mode, rows)
}

// findServed returns nil unless a path names a table that the user may read.
func (s Session) findServed(ctx context.Context, path []string, schema string) (*catalog.Table, error) {
	for _, name := range catalog.Readings(path, catalog.SchemaOf(schema)) {
		if served, err := s.Tables.Find(ctx, name); err != nil {
			return nil, err
		} else if served != nil && served.AllowedBy(s.User.Allowed) {
			return served, nil
		}
	}
	return nil, nil
}

// IsDrop reports whether a statement is a DROP TABLE, well formed or not.
func (s Statement) IsDrop() bool {
	drop, err := planner.ParseDrop(s.SQL, s.Dialect)
	return drop != nil || err != nil
}

// drop carries out a DROP TABLE.
func (s Session) drop(ctx context.Context, statement Statement) error {
	drop, err := planner.ParseDrop(statement.SQL, statement.Dialect)
	if err != nil {
		return err
	} else if table := planner.FindTemporary(s.Uploads.Tables(), drop.Path); table != nil {
		s.Uploads.Drop(table.Name)
		return nil
	}
	served, err := s.findServed(ctx, drop.Path, statement.Schema)
	if err == nil && (served != nil || !drop.IfExists) {
		err = fault.Forbidden("dropping %s is not allowed: flightd only reads, and this session has no temporary table of that name", strings.Join(drop.Path, "."))
	}
	return err
}
