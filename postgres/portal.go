package postgres

import (
	"context"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/jackc/pgx/v5/pgproto3"

	"hudiflight/postgres/internal/command"
	"hudiflight/postgres/internal/encode"
	"hudiflight/postgres/internal/settings"
	"hudiflight/postgres/internal/sqlstate"
)

// maxPortals bounds those of one connection, cursors included. Each pins its tables' listings.
const maxPortals = 256

// A portal is one run of a statement. A cursor is a portal too, which DECLARE has named.
type portal struct {
	statement *statement
	command   command.Command
	// columns is nil unless executing the portal sends DataRow messages. described is set once the client has been told of them.
	columns   []encode.Column
	described bool
	// rows is nil unless the command has some of its own. A FETCH takes those of its cursor, and counts them in fetched.
	rows    *rows
	fetched int64
	// change is what a USE does, or a SET that only the session knows.
	change settings.Change
	// number tells whether the portal is older than a savepoint. With hold, it outlives its transaction.
	number int64
	hold   bool
	// bytes is the size of its SQL and parameters, which count against the user's limit until release is called.
	bytes   int
	release func()
}

// open binds a statement. If it holds a query, that is planned now, which pins its tables.
func (c *connection) open(ctx context.Context, s *statement, m *pgproto3.Bind, simple bool) (_ *portal, err error) {
	if m.DestinationPortal == "" {
		c.closePortal("")
	}
	if err := c.admit(s.command); err != nil {
		return nil, err
	} else if simple && len(s.types) > 0 {
		return nil, sqlstate.UndefinedParameter.Errorf("there is no parameter $%d, as a simple query has no values", len(s.types))
	} else if len(m.Parameters) != len(s.types) {
		return nil, sqlstate.ProtocolViolation.Errorf("the statement has %d parameters, and %d values are bound", len(s.types), len(m.Parameters))
	}
	p := &portal{statement: s, command: s.command, bytes: len(s.text.SQL)}
	if err := c.fill(ctx, p, m); err != nil {
		return nil, err
	}
	if _, isFetch := p.command.(command.Fetch); !isFetch || !simple { // There a cursor has the format that it was declared with.
		isBinary, err := formatsOf(m.ResultFormatCodes, len(p.columns))
		if err != nil && p.columns != nil {
			return nil, err
		}
		for i := range p.columns {
			p.columns[i].Binary = isBinary[i]
		}
	}
	for _, value := range m.Parameters {
		p.bytes += len(value)
	}
	return p, c.addPortal(m.DestinationPortal, p)
}

// fill gives a new portal its rows and columns.
func (c *connection) fill(ctx context.Context, p *portal, m *pgproto3.Bind) (err error) {
	s, in := p.statement, c.session()
	if p.rows = c.show(p.command); p.rows != nil {
		p.columns = columnsIn(p.rows.schema)
		return nil
	} else if s.text.SQL == "" {
		if p.columns, err = c.commandColumns(p.command); err == nil {
			p.columns, err = s.conform(p.columns, s.promised)
		}
		return err
	}
	bound, err := s.bind(ctx, in, c.parameters, m)
	if err != nil {
		return err
	}
	result, err := in.Plan(ctx, bound)
	if err != nil {
		return err
	} else if result.Chosen != nil {
		p.change = settings.Choose(in.Chosen, *result.Chosen)
	}
	p.rows = rowsOf(in, result)
	p.columns, err = s.columnsFor(result.Schema)
	return err
}

// columnsFor returns the columns of a statement whose query has some schema. COPY and DECLARE have none of their own.
func (s *statement) columnsFor(result *arrow.Schema) ([]encode.Column, error) {
	if result.NumFields() > math.MaxInt16 {
		return nil, sqlstate.ProgramLimitExceeded.Errorf("the result has %d columns, and the protocol allows %d; select fewer", result.NumFields(), math.MaxInt16)
	}
	switch s.command.(type) {
	case command.Query, command.Show:
		return s.conform(columnsIn(result), s.promised)
	}
	return nil, nil
}

// columnsOf returns what a statement's portals will have, in the text format.
func (c *connection) columnsOf(ctx context.Context, s *statement) ([]encode.Column, error) {
	if shown := c.show(s.command); shown != nil {
		return columnsIn(shown.schema), nil
	} else if s.text.SQL == "" {
		return c.commandColumns(s.command)
	}
	result, err := s.describe(ctx, c.session())
	if err != nil {
		return nil, err
	}
	return s.columnsFor(result)
}

// commandColumns returns those of a command without a query. Most have none.
func (c *connection) commandColumns(cmd command.Command) ([]encode.Column, error) {
	if _, ok := cmd.(command.SetConfig); ok {
		return columnsIn(setConfigRows("").schema), nil
	} else if fetch, ok := cmd.(command.Fetch); ok && !fetch.Move {
		cursor, err := c.portalNamed(fetch.Name)
		if err != nil {
			return nil, err
		}
		return slices.Clone(cursor.columns), nil
	}
	return nil, nil
}

// show returns the rows of a SHOW of settings, and nil for any other command.
func (c *connection) show(cmd command.Command) *rows {
	show, ok := cmd.(command.Show)
	if !ok {
		return nil
	} else if name, value, ok := c.settings.Show(c.session(), show.Name); ok {
		return textRows([]string{name}, []string{value})
	} else if show.Name != "" {
		return nil
	}
	var cells []string
	for name, value := range c.settings.All(c.session()) {
		cells = append(cells, name, value, "")
	}
	return textRows([]string{"name", "setting", "description"}, cells)
}

func (c *connection) addPortal(name string, p *portal) (err error) {
	if c.portals[name] != nil {
		return sqlstate.DuplicateCursor.Errorf("there is already a cursor %q", name)
	} else if name != "" && len(c.portals) >= maxPortals {
		return sqlstate.ProgramLimitExceeded.Errorf("a connection may have %d cursors and portals; close some", maxPortals)
	} else if p.release, err = c.server.hold(c.user.Name, len(name)+p.bytes); err != nil {
		return err
	}
	c.opened++
	p.number, c.portals[name] = c.opened, p
	return nil
}

func (c *connection) portalNamed(name string) (*portal, error) {
	p := c.portals[name]
	if p == nil {
		return nil, sqlstate.InvalidCursorName.Errorf("cursor %q does not exist; one lasts until its transaction ends, unless it is declared WITH HOLD", name)
	}
	return p, c.admit(p.command)
}

func (c *connection) closePortal(name string) {
	if p := c.portals[name]; p != nil {
		if p.release(); p.rows != nil {
			p.rows.close()
		}
		delete(c.portals, name)
	}
}

func (c *connection) closePortals(chosen func(*portal) bool) {
	for name, p := range c.portals {
		if chosen(p) {
			c.closePortal(name)
		}
	}
}

// hasUnreadRows reports whether a shutdown should wait for the client to fetch more.
func (c *connection) hasUnreadRows() bool {
	for _, p := range c.portals {
		if p.rows != nil && p.rows.err == nil && !p.rows.result.Follows() {
			return true
		}
	}
	return false
}
