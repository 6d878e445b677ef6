// Package command reads the statements that a PostgreSQL connection carries out itself: those about its settings,
// transactions and cursors, and COPY. Of a query it finds only the end and the placeholders.
package command

import (
	"strings"

	"hudiflight/postgres/internal/sqlstate"
)

// A Command is one of the types of this package.
type Command interface {
	// Tag is what the client is told once the command has been carried out, less any count of rows.
	Tag() string
}

type (
	// Empty is a text without a statement.
	Empty struct{}
	// A Query is any statement that the session understands, such as SELECT, SHOW TABLES or USE.
	Query struct{ Text }
	// Deallocate forgets a prepared statement, or all if it has no name.
	Deallocate struct{ Name string }
	// DiscardAll makes the connection as new.
	DiscardAll struct{}
	// A NoOp undoes something that no connection can have done, as pools do before they lend one again.
	NoOp string
)

// Tag implements [Command].
func (Empty) Tag() string { return "" }

// Tag implements [Command].
func (Query) Tag() string { return "SELECT" }

// Tag implements [Command].
func (DiscardAll) Tag() string { return "DISCARD ALL" }

// Tag implements [Command].
func (n NoOp) Tag() string { return string(n) }

// Tag implements [Command].
func (d Deallocate) Tag() string {
	if d.Name == "" {
		return "DEALLOCATE ALL"
	}
	return "DEALLOCATE"
}

// Cut returns the first statement of a text that is not empty, without its semicolon, and what follows it.
// Both are empty if there is none. spark says that the text is in Spark's dialect.
func Cut(text string, spark bool) (statement, rest string) {
	s := scanner{text, spark}
	for s.peek().is(";") {
		s.next()
	}
	if s.atEnd() {
		return "", ""
	}
	for start := s.rest; ; {
		if t := s.next(); t.kind == endOfText {
			return strings.TrimSpace(start), ""
		} else if t.text == ";" {
			return strings.TrimSpace(start[:len(start)-len(s.rest)-1]), s.rest
		}
	}
}

const writes = "INSERT|UPDATE|DELETE|MERGE|TRUNCATE|CREATE|ALTER|DROP|COMMENT|GRANT|REVOKE|VACUUM|ANALYZE|REINDEX|CLUSTER|REFRESH|IMPORT|LOCK"

// Parse reads a statement from [Cut].
func Parse(statement string, spark bool) (Command, error) {
	s := &scanner{statement, spark}
	first := s.next()
	switch verb := strings.ToUpper(first.text); verb {
	case "":
		return Empty{}, nil
	case "BEGIN", "START":
		return s.begin(verb)
	case "COMMIT", "END", "ROLLBACK", "ABORT":
		return s.finish(verb == "COMMIT" || verb == "END")
	case "SAVEPOINT", "RELEASE":
		return s.savepoint(verb)
	case "SET", "RESET", "SHOW":
		if command, err := s.setting(verb); command != nil || err != nil {
			return command, err
		}
	case "DECLARE":
		return s.declare()
	case "FETCH", "MOVE":
		return s.fetch(verb)
	case "CLOSE":
		name, err := s.nameOrAll("CLOSE cursor")
		return Close{name}, err
	case "COPY":
		return s.copy()
	case "DEALLOCATE":
		s.take("PREPARE")
		name, err := s.nameOrAll("DEALLOCATE statement")
		return Deallocate{name}, err
	case "DISCARD":
		return s.discard()
	case "UNLISTEN":
		return NoOp(verb), nil
	case "PREPARE", "EXECUTE":
		return nil, sqlstate.FeatureNotSupported.Errorf("%s is not supported as SQL; prepare statements through the driver", verb)
	case "LISTEN", "NOTIFY":
		return nil, sqlstate.FeatureNotSupported.Errorf("%s is not supported; hudi_changes('table', start, follow => true) streams a table's changes", verb)
	case "SELECT":
		if command, ok := s.setConfig(); ok {
			return command, nil
		}
	case "WITH":
		if err := s.refuseWriteAfterWith(); err != nil {
			return nil, err
		}
	default:
		if first.is(writes) {
			return nil, errReadOnly(verb)
		}
	}
	text, err := newText(statement, spark)
	return Query{text}, err
}

func errReadOnly(what string) error {
	return sqlstate.ReadOnlyTransaction.Errorf("%s is not allowed, since flightd is read-only; write to a table with Spark or Flink", what)
}

// refuseWriteAfterWith finds a write that follows a CTE, or is one.
func (s *scanner) refuseWriteAfterWith() error {
	for t := s.next(); t.kind != endOfText; t = s.next() {
		if t.kind != symbol || !t.is("(|)") {
			continue
		}
		ahead, verb := *s, strings.ToUpper(s.peek().text)
		if ahead.take("INSERT|MERGE INTO") || ahead.take("DELETE FROM") ||
			ahead.take("UPDATE") && ahead.path() != "" && ahead.take("SET") {
			return errReadOnly(verb)
		}
	}
	return nil
}

// path takes a dotted name, and returns it as it was written.
func (s *scanner) path() string {
	start := s.rest
	for s.name() != "" && s.take(".") {
	}
	return strings.TrimSpace(start[:len(start)-len(s.rest)])
}

// nameOrAll takes the end of a statement, and returns "" for ALL.
func (s *scanner) nameOrAll(usage string) (name string, _ error) {
	if !s.take("ALL") {
		if name = s.name(); name == "" {
			return "", s.misuse(usage)
		}
	}
	return name, s.end(usage)
}

func (s *scanner) discard() (Command, error) {
	const usage = "DISCARD ALL"
	if what := strings.ToUpper(s.peek().text); s.take("PLANS|SEQUENCES|TEMP|TEMPORARY") {
		return NoOp("DISCARD " + what), s.end(usage)
	} else if !s.take("ALL") {
		return nil, s.misuse(usage)
	}
	return DiscardAll{}, s.end(usage)
}
