package postgres

import (
	"context"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"

	"hudiflight/internal/fault"
	"hudiflight/internal/server/session"
	"hudiflight/planner"
	"hudiflight/postgres/internal/command"
	"hudiflight/postgres/internal/sqlstate"
)

// query carries out the statements of a simple query, up to the first that fails. Each is prepared, bound
// and executed as if by an extended query, since one may change the dialect of the next.
func (c *connection) query(ctx context.Context, text string) error {
	for first := true; ; first = false {
		s, rest, err := c.prepare(text, nil)
		if err != nil {
			return err
		} else if _, empty := s.command.(command.Empty); empty && !first {
			return nil
		}
		err = c.asStatement(ctx, func(ctx context.Context) error {
			p, err := c.open(ctx, s, &pgproto3.Bind{}, true)
			if err != nil {
				return err
			} else if p.columns != nil {
				c.describeColumns(p.columns)
			}
			defer c.closePortal("")
			return c.execute(ctx, p, math.MaxInt64)
		})
		if text = rest; err != nil {
			return err
		} else if err := c.out.flushIfFull(); err != nil {
			return err
		}
	}
}

// prepare reads the first statement of a text, and returns what follows it. It plans nothing, since the values are needed for that.
func (c *connection) prepare(text string, declared []uint32) (_ *statement, rest string, err error) {
	s, in := &statement{}, c.session()
	if s.origin, err = in.Statement(""); err != nil {
		return nil, "", err
	}
	sql, rest := command.Cut(text, s.origin.Dialect == planner.Spark)
	sql = strings.Clone(sql) // What outlives the statement must not keep the whole text.
	if limit := c.server.options.MaxStatementBytes; len(sql) > limit {
		return nil, "", fault.Limit("the statement has %d bytes, and the limit is %d; shorten it, or raise limits.statement_size", len(sql), limit)
	} else if !utf8.ValidString(sql) {
		return nil, "", sqlstate.CharacterNotInRepertoire.Errorf("the statement is not UTF-8")
	} else if s.command, err = command.Parse(sql, s.origin.Dialect == planner.Spark); err != nil {
		return nil, "", err
	}
	s.setParameters(declared)
	if s.origin.Dialect == planner.Spark && in.Chosen[session.Dialect]+in.Asked[session.Dialect] == "" && s.text.MayQuoteColumns() {
		return nil, "", errAmbiguousQuotes
	}
	return s, rest, c.admit(s.command)
}

// errAmbiguousQuotes keeps a tool that knows nothing of dialects from showing a column's name in place of its values.
var errAmbiguousQuotes = fault.Invalid(`your default dialect is Spark's, in which "x" is a string and not a column; ` +
	"say which you mean with SET dialect = duckdb or spark, or with the connection's option -c dialect=duckdb")

func (c *connection) parse(m *pgproto3.Parse) error {
	if m.Name == "" {
		c.deallocate("")
	} else if c.statements[m.Name] != nil {
		return sqlstate.DuplicateStatement.Errorf("there is already a prepared statement %q", m.Name)
	} else if len(c.statements) >= c.server.options.MaxPrepared {
		return sqlstate.ConfigurationLimit.Errorf("a connection may have %d prepared statements; close some, or raise limits.prepared", c.server.options.MaxPrepared)
	}
	s, rest, err := c.prepare(m.Query, m.ParameterOIDs)
	if err != nil {
		return err
	} else if second, _ := command.Cut(rest, false); second != "" {
		return sqlstate.SyntaxError.Errorf("a second statement is not allowed in a prepared one; send one at a time")
	} else if s.release, err = c.server.hold(c.user.Name, len(m.Name)+len(m.Query)+s.overheadBytes()); err != nil {
		return err
	}
	c.statements[m.Name] = s
	c.out.send(&pgproto3.ParseComplete{})
	return nil
}

func (c *connection) statementNamed(name string) (*statement, error) {
	s := c.statements[name]
	if s == nil {
		return nil, sqlstate.InvalidStatementName.Errorf("prepared statement %q does not exist", name)
	}
	return s, nil
}

func (c *connection) deallocate(name string) {
	if s := c.statements[name]; s != nil {
		s.release()
		delete(c.statements, name)
	}
}

func (c *connection) deallocateAll() {
	for name := range c.statements {
		c.deallocate(name)
	}
}

func (c *connection) bind(ctx context.Context, m *pgproto3.Bind) error {
	s, err := c.statementNamed(m.PreparedStatement)
	if err != nil {
		return err
	} else if _, err = c.open(ctx, s, m, false); err != nil {
		return err
	}
	c.out.send(&pgproto3.BindComplete{})
	return nil
}

func (c *connection) describe(ctx context.Context, m *pgproto3.Describe) error {
	if m.ObjectType == 'P' {
		p, err := c.portalNamed(m.Name)
		if err == nil {
			p.described, p.statement.lastShown = true, p.columns
			c.describeColumns(p.columns)
		}
		return err
	}
	s, err := c.statementNamed(m.Name)
	if err != nil {
		return err
	} else if err := c.admit(s.command); err != nil {
		return err
	}
	columns, err := c.columnsOf(ctx, s)
	if err != nil {
		return err
	}
	s.promised, s.lastShown = columns, nil
	c.out.send(&pgproto3.ParameterDescription{ParameterOIDs: s.types})
	c.describeColumns(columns)
	return nil
}

func (c *connection) executeNamed(ctx context.Context, m *pgproto3.Execute) error {
	p, err := c.portalNamed(m.Portal)
	if err != nil {
		return err
	} else if !p.described { // JDBC describes only a statement's first portal.
		if p.columns, err = p.statement.conform(p.columns, p.statement.lastShown); err != nil {
			return err
		}
	}
	if limit := int32(m.MaxRows); limit > 0 {
		return c.execute(ctx, p, int64(limit))
	}
	return c.execute(ctx, p, math.MaxInt64)
}

// close succeeds even if there is nothing of the name.
func (c *connection) close(m *pgproto3.Close) error {
	if m.ObjectType == 'P' {
		c.closePortal(m.Name)
	} else {
		c.deallocate(m.Name)
	}
	c.out.send(&pgproto3.CloseComplete{})
	return nil
}
