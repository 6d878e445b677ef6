package command

import (
	"strings"

	"hudiflight/postgres/internal/sqlstate"
)

type (
	// Begin starts a transaction.
	Begin struct{ tag string }
	// Finish ends one. With Chain, another starts at once.
	Finish struct{ Commit, Chain bool }
	// Savepoint marks a state of a transaction.
	Savepoint struct{ Name string }
	// Release forgets a savepoint, and those after it.
	Release struct{ Name string }
	// RollbackTo returns to a savepoint.
	RollbackTo struct{ Name string }
)

// Tag implements [Command].
func (b Begin) Tag() string { return b.tag }

// Tag implements [Command].
func (f Finish) Tag() string {
	if f.Commit {
		return "COMMIT"
	}
	return "ROLLBACK"
}

// Tag implements [Command].
func (Savepoint) Tag() string { return "SAVEPOINT" }

// Tag implements [Command].
func (Release) Tag() string { return "RELEASE" }

// Tag implements [Command].
func (RollbackTo) Tag() string { return "ROLLBACK" }

func (s *scanner) begin(verb string) (Command, error) {
	if verb == "BEGIN" {
		s.take("WORK|TRANSACTION")
		return Begin{verb}, s.transactionModes()
	} else if !s.take("TRANSACTION") {
		return nil, s.misuse("START TRANSACTION")
	}
	return Begin{"START TRANSACTION"}, s.transactionModes()
}

// transactionModes takes the rest of a statement. Every transaction only reads, and reads what is committed.
func (s *scanner) transactionModes() error {
	for {
		switch s.take(","); {
		case s.take("READ ONLY|WRITE"), s.take("DEFERRABLE"), s.take("NOT DEFERRABLE"), s.take("ISOLATION LEVEL READ COMMITTED|UNCOMMITTED"):
		case s.take("ISOLATION LEVEL REPEATABLE READ"):
			return CheckIsolation("repeatable read")
		case s.take("ISOLATION LEVEL SERIALIZABLE"):
			return CheckIsolation("serializable")
		default:
			return s.end("ISOLATION LEVEL READ COMMITTED, READ ONLY, or neither")
		}
	}
}

// CheckIsolation refuses a level that flightd does not keep.
func CheckIsolation(level string) error {
	if strings.EqualFold(level, "read committed") || strings.EqualFold(level, "read uncommitted") {
		return nil
	}
	return sqlstate.FeatureNotSupported.Errorf("the isolation level %s is not supported: each statement sees the commits that are complete when it begins; "+
		"use READ COMMITTED, and AT (VERSION => ...) to read one state of a table twice", strings.ToUpper(level))
}

func (s *scanner) finish(commit bool) (Command, error) {
	if s.take("WORK|TRANSACTION"); !commit && s.take("TO") {
		name, err := s.savepointName("ROLLBACK TO SAVEPOINT name")
		return RollbackTo{name}, err
	}
	s.take("AND NO CHAIN")
	finish := Finish{Commit: commit, Chain: s.take("AND CHAIN")}
	return finish, s.end(finish.Tag())
}

func (s *scanner) savepoint(verb string) (Command, error) {
	name, err := s.savepointName(verb + " name")
	if verb == "RELEASE" {
		return Release{name}, err
	}
	return Savepoint{name}, err
}

// maxNameBytes is where PostgreSQL cuts a name. A transaction keeps many of savepoints.
const maxNameBytes = 63

func (s *scanner) savepointName(usage string) (string, error) {
	name := s.name()
	if name == "savepoint" && !s.atEnd() {
		name = s.name()
	}
	if name == "" {
		return "", s.misuse(usage)
	}
	return strings.Clone(name[:min(len(name), maxNameBytes)]), s.end(usage)
}
