package command

import (
	"strings"

	"hudiflight/postgres/internal/sqlstate"
)

type (
	// Set changes a setting, with Local only until the transaction ends. Without Values it restores the default, and
	// then without a Name that of every setting.
	Set struct {
		// Name is in lower case.
		Name   string
		Values []string
		Local  bool
		tag    string
	}
	// SetConfig is a Set that was written as SELECT set_config(...), and gives the new value.
	SetConfig struct{ Set }
	// Show lists a setting, or all if it has no name. If there is no such setting, its Text is a query, as SHOW TABLES is.
	Show struct {
		Name string
		Text
	}
)

// Tag implements [Command].
func (s Set) Tag() string { return s.tag }

// Tag implements [Command].
func (Show) Tag() string { return "SHOW" }

// setting reads the rest of a SET, RESET or SHOW. It returns nil for the forms that are the session's and not PostgreSQL's.
func (s *scanner) setting(verb string) (Command, error) {
	if verb == "SET" {
		return s.set()
	}
	whole, name := verb+s.rest, s.settingName()
	if name == "" || !s.atEnd() {
		return nil, nil
	} else if name == "all" {
		name = ""
	}
	if verb == "SHOW" {
		return Show{name, Text{SQL: whole}}, nil
	}
	return Set{Name: name, tag: verb}, nil
}

// spelledOut has the settings that SQL has a phrase for. SET takes their values without TO.
var spelledOut = []struct{ phrase, name string }{
	{"TIME ZONE", "timezone"},
	{"TRANSACTION ISOLATION LEVEL", "transaction_isolation"},
	{"SESSION AUTHORIZATION", "session_authorization"},
	{"SCHEMA", "search_path"},
	{"NAMES", "client_encoding"},
	{"ROLE", "role"},
}

// settingName returns "" for a dotted name, which is one of Spark's or Hudi's.
func (s *scanner) settingName() string {
	for _, setting := range spelledOut {
		if s.take(setting.phrase) {
			return setting.name
		}
	}
	if name := s.name(); !s.peek().is(".") {
		return strings.ToLower(name)
	}
	return ""
}

func (s *scanner) set() (Command, error) {
	const usage = "SET setting = value"
	set := Set{Local: s.take("LOCAL"), tag: "SET"}
	if ahead := *s; !ahead.take("SESSION AUTHORIZATION") {
		s.take("SESSION")
	}
	if s.take("TRANSACTION") || s.take("CHARACTERISTICS AS TRANSACTION") {
		if s.peek().is("SNAPSHOT") {
			return nil, sqlstate.FeatureNotSupported.Errorf("a transaction has no snapshot; read a table AT (VERSION => ...) instead")
		}
		return NoOp("SET"), s.transactionModes()
	}
	if set.Name = s.settingName(); set.Name == "" || s.atEnd() {
		return nil, nil
	}
	if s.take("TO|="); s.take("DEFAULT") || set.Name == "timezone" && s.take("LOCAL") {
		return set, s.end(usage)
	} else if set.Name == "timezone" && s.take("INTERVAL") {
		offset, ok := s.text()
		if _ = s.take("HOUR TO MINUTE") || s.take("HOUR|HOURS"); !ok {
			return nil, s.misuse("SET TIME ZONE INTERVAL '+05:30' HOUR TO MINUTE")
		}
		set.Values = []string{"interval " + offset}
		return set, s.end(usage)
	}
	for more := true; more; more = s.take(",") {
		value, ok := s.value()
		if !ok {
			return nil, s.misuse(usage)
		}
		set.Values = append(set.Values, value)
	}
	return set, s.end(usage)
}

// setConfig reads the rest of a SELECT that is one call of set_config with constants, as some drivers send in place of SET.
func (s *scanner) setConfig() (_ SetConfig, ok bool) {
	if s.take("PG_CATALOG ."); !s.take("SET_CONFIG (") {
		return SetConfig{}, false
	}
	name, hasName := s.text()
	s.take(",")
	value, hasValue := s.text()
	set := Set{Name: strings.ToLower(name), Values: []string{value}, Local: s.take(", TRUE )"), tag: "SELECT"}
	return SetConfig{set}, hasName && hasValue && name != "" && (set.Local || s.take(", FALSE )")) && s.atEnd()
}

// value takes a string, a quoted name, or something bare such as on, -3.5 or Europe/Oslo.
func (s *scanner) value() (_ string, ok bool) {
	if text, ok := s.text(); ok {
		return text, true
	} else if s.peek().kind == quotedName {
		return s.name(), true
	}
	var bare strings.Builder
	for afterWord := false; s.peek().is("-|+|.|/|:") || s.peek().kind == word && !afterWord; {
		t := s.next()
		bare.WriteString(t.text)
		afterWord = t.kind == word
	}
	return bare.String(), bare.Len() > 0
}
