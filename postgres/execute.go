package postgres

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"

	"hudiflight/postgres/internal/command"
	"hudiflight/postgres/internal/encode"
	"hudiflight/postgres/internal/settings"
	"hudiflight/postgres/internal/sqlstate"
)

// execute carries out a portal's command. If that has rows, it sends up to limit of them, and may be called again for more.
func (c *connection) execute(ctx context.Context, p *portal, limit int64) (err error) {
	tag := p.command.Tag()
	switch cmd := p.command.(type) {
	case command.Empty:
		c.out.send(&pgproto3.EmptyQueryResponse{})
		return nil
	case command.Query, command.Show:
		return c.executeQuery(ctx, p, limit)
	case command.SetConfig:
		return c.setConfig(ctx, p, cmd, limit)
	case command.Fetch:
		return c.fetch(ctx, p, cmd, limit)
	case command.Copy:
		return c.copyOut(ctx, p.rows, cmd)
	case command.Declare:
		err = c.declare(p, cmd)
	case command.Close:
		err = c.closeCursor(cmd.Name)
	case command.Set:
		err = c.set(ctx, cmd)
	case command.Begin:
		c.begin()
	case command.Finish:
		tag = c.finish(cmd).Tag()
	case command.Savepoint:
		err = c.savepoint(cmd.Name)
	case command.Release:
		err = c.leaveSavepoint(cmd.Name, false)
	case command.RollbackTo:
		err = c.leaveSavepoint(cmd.Name, true)
	case command.Deallocate:
		err = c.deallocateNamed(cmd.Name)
	case command.DiscardAll:
		err = c.discardAll()
	}
	if err == nil {
		c.complete(tag)
	}
	return err
}

func (c *connection) complete(tag string) {
	c.out.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
}

func (c *connection) completeWithCount(cmd command.Command, rows int64) {
	c.complete(cmd.Tag() + " " + strconv.FormatInt(rows, 10))
}

func (c *connection) executeQuery(ctx context.Context, p *portal, limit int64) error {
	if p.change != nil {
		c.change(p.change, false)
	}
	if p.columns == nil {
		c.complete("SET")
		return nil
	}
	sent, err := c.sendRows(ctx, p.rows, encode.New(p.columns, p.rows.zone), limit)
	if _, isShow := p.command.(command.Show); err != nil {
		return err
	} else if sent == limit {
		c.out.send(&pgproto3.PortalSuspended{})
	} else if isShow {
		c.complete(p.command.Tag())
	} else {
		c.completeWithCount(p.command, sent)
	}
	return nil
}

// declare hands the rows of a portal to a new one, with the cursor's name.
func (c *connection) declare(p *portal, cmd command.Declare) error {
	if err := c.requireTransaction("DECLARE without WITH HOLD"); err != nil && !cmd.Hold {
		return err
	} else if p.rows == nil {
		return sqlstate.NotInPrerequisiteState.Errorf("the portal has been executed already; bind the statement again")
	}
	cursor := &portal{statement: &statement{}, command: command.Query{}, columns: columnsIn(p.rows.schema), rows: p.rows, hold: cmd.Hold, bytes: p.bytes}
	for i := range cursor.columns {
		cursor.columns[i].Binary = cmd.Binary
	}
	p.rows = nil
	return c.addPortal(cmd.Name, cursor)
}

func (c *connection) fetch(ctx context.Context, p *portal, cmd command.Fetch, limit int64) error {
	cursor, err := c.portalNamed(cmd.Name)
	if err != nil {
		return err
	} else if cursor.rows == nil || cursor.columns == nil {
		return sqlstate.NotInPrerequisiteState.Errorf("the portal %q has no rows to fetch", cmd.Name)
	}
	var encoder *encode.Encoder
	if !cmd.Move {
		// The cursor may have been declared again since the FETCH was bound.
		if !slices.EqualFunc(p.columns, cursor.columns, func(a, b encode.Column) bool { return a.Type == b.Type }) {
			return errResultChanged
		}
		encoder = encode.New(p.columns, cursor.rows.zone)
	} else {
		limit = math.MaxInt64
	}
	sent, err := c.sendRows(ctx, cursor.rows, encoder, min(limit, cmd.Count-p.fetched))
	if p.fetched += sent; err != nil {
		return err
	} else if sent == limit {
		c.out.send(&pgproto3.PortalSuspended{})
	} else {
		c.completeWithCount(cmd, sent)
	}
	return nil
}

func (c *connection) closeCursor(name string) error {
	if name == "" {
		c.closePortals(func(*portal) bool { return true })
		return nil
	}
	_, err := c.portalNamed(name)
	c.closePortal(name)
	return err
}

func (c *connection) copyOut(ctx context.Context, from *rows, cmd command.Copy) error {
	columns, isBinary := columnsIn(from.schema), cmd.Format == command.Binary
	response := pgproto3.CopyOutResponse{ColumnFormatCodes: make([]uint16, len(columns))}
	for i := 0; i < len(columns) && isBinary; i++ {
		columns[i].Binary, response.OverallFormat, response.ColumnFormatCodes[i] = true, pgproto3.BinaryFormat, pgproto3.BinaryFormat
	}
	encoder, err := encode.NewCopy(columns, from.zone, cmd)
	if err != nil {
		return err
	}
	if c.out.send(&response); cmd.Header {
		c.out.send(&pgproto3.CopyData{Data: encoder.HeaderLine()})
	}
	sent, err := c.sendRows(ctx, from, encoder, math.MaxInt64)
	if err != nil {
		return err
	} else if isBinary {
		c.out.send(&pgproto3.CopyData{Data: encoder.BinaryTrailer()})
	}
	c.out.send(&pgproto3.CopyDone{})
	c.completeWithCount(cmd, sent)
	return nil
}

func (c *connection) set(ctx context.Context, cmd command.Set) (err error) {
	change := settings.ResetAll
	if cmd.Name != "" {
		if change, err = settings.Set(ctx, c.session(), cmd.Name, cmd.Values); err != nil {
			return err
		}
	}
	c.change(change, cmd.Local)
	return nil
}

func (c *connection) setConfig(ctx context.Context, p *portal, cmd command.SetConfig, limit int64) error {
	if p.rows == nil {
		if err := c.set(ctx, cmd.Set); err != nil {
			return err
		}
		_, value, _ := c.settings.Show(c.session(), cmd.Name)
		p.rows = setConfigRows(value)
	}
	return c.executeQuery(ctx, p, limit)
}

func setConfigRows(value string) *rows { return textRows([]string{"set_config"}, []string{value}) }

func (c *connection) deallocateNamed(name string) error {
	if name == "" {
		c.deallocateAll()
		return nil
	}
	_, err := c.statementNamed(name)
	c.deallocate(name)
	return err
}

func (c *connection) discardAll() error {
	if c.explicit {
		return sqlstate.ActiveTransaction.Errorf("DISCARD ALL cannot run inside a transaction; end that first")
	}
	c.closePortals(func(*portal) bool { return true })
	c.deallocateAll()
	c.change(settings.ResetAll, false)
	return nil
}
