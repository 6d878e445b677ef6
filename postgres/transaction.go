package postgres

import (
	"slices"

	"hudiflight/postgres/internal/command"
	"hudiflight/postgres/internal/settings"
	"hudiflight/postgres/internal/sqlstate"
)

const maxSavepoints = 10_000

// A transaction has nothing to write and pins no table. It decides only how long settings and portals last.
// Unless the client begins one, each exchange is one.
type transaction struct {
	// explicit is set from BEGIN on, and failed from an error after that.
	explicit, failed bool
	// settings are in effect, and lasting are those that a commit leaves, without what SET LOCAL did.
	settings, lasting settings.Settings
	began             mark
	savepoints        []mark
}

// A mark is a state that a rollback returns to.
type mark struct {
	name              string
	settings, lasting settings.Settings
	opened            int64
}

func (t *transaction) status() byte {
	switch {
	case t.failed:
		return 'E'
	case t.explicit:
		return 'T'
	}
	return 'I'
}

func (t *transaction) change(change settings.Change, local bool) {
	if t.settings = change(t.settings); !local {
		t.lasting = change(t.lasting)
	}
}

// admit refuses all but the commands that end a failure.
func (t *transaction) admit(cmd command.Command) error {
	switch cmd.(type) {
	case command.Finish, command.RollbackTo, command.Empty:
	default:
		if t.failed {
			return sqlstate.InFailedTransaction.Errorf("current transaction is aborted, commands ignored until end of transaction block; send ROLLBACK")
		}
	}
	return nil
}

func (c *connection) mark(name string) mark { return mark{name, c.settings, c.lasting, c.opened} }

func (c *connection) commit() {
	c.closePortals(func(p *portal) bool { return !p.hold })
	c.transaction = transaction{settings: c.lasting, lasting: c.lasting}
	c.began = c.mark("")
}

func (c *connection) rollBackTo(m mark) {
	c.closePortals(func(p *portal) bool { return p.number > m.opened })
	c.settings, c.lasting, c.failed = m.settings, m.lasting, false
}

// fail follows every error.
func (c *connection) fail() {
	if c.failed = true; !c.explicit {
		c.rollBackTo(c.began)
	}
}

func (c *connection) begin() {
	if c.explicit {
		c.warn(sqlstate.ActiveTransaction.Errorf("there is already a transaction in progress"))
	}
	c.explicit = true
}

// finish returns what was done, since a transaction that has failed cannot commit.
func (c *connection) finish(asked command.Finish) command.Finish {
	if !c.explicit {
		c.warn(sqlstate.NoActiveTransaction.Errorf("there is no transaction in progress"))
	}
	done := command.Finish{Commit: asked.Commit && !c.failed, Chain: asked.Chain && c.explicit}
	if !done.Commit {
		c.rollBackTo(c.began)
	}
	c.commit()
	c.explicit = done.Chain
	return done
}

func (c *connection) requireTransaction(what string) error {
	if !c.explicit {
		return sqlstate.NoActiveTransaction.Errorf("%s can only be used in a transaction; send BEGIN first", what)
	}
	return nil
}

func (c *connection) savepoint(name string) error {
	if err := c.requireTransaction("SAVEPOINT"); err != nil {
		return err
	} else if len(c.savepoints) >= maxSavepoints {
		return sqlstate.ProgramLimitExceeded.Errorf("a transaction may have %d savepoints; release some", maxSavepoints)
	}
	c.savepoints = append(c.savepoints, c.mark(name))
	return nil
}

// leaveSavepoint forgets the savepoints after the last of a name. Then it either returns to that one, or forgets it too.
func (c *connection) leaveSavepoint(name string, rollBack bool) error {
	for i, m := range slices.Backward(c.savepoints) {
		if m.name != name {
			continue
		} else if c.savepoints = c.savepoints[:i]; rollBack {
			c.savepoints = append(c.savepoints, m)
			c.rollBackTo(m)
		}
		return nil
	}
	if err := c.requireTransaction("a savepoint"); err != nil {
		return err
	}
	return sqlstate.InvalidSavepoint.Errorf("there is no savepoint %q", name)
}
