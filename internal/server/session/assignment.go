package session

import (
	"context"
	"strings"

	"hudiflight/internal/sqltext"
	"hudiflight/planner"
)

// IsAssignment reports whether a statement is a USE, a SET or a RESET, well formed or not.
func (s Statement) IsAssignment() bool {
	assignment, err := planner.ParseAssignment(s.SQL, s.Dialect)
	return assignment != nil || err != nil
}

// carryOut returns the query whose rows answer a statement, which is the statement itself unless it is an assignment.
// The query has no text if the answer has no columns. For an assignment that sets something, chosen is the state after it.
func (s Session) carryOut(ctx context.Context, statement Statement) (answer Statement, chosen *State, _ error) {
	a, err := planner.ParseAssignment(statement.SQL, statement.Dialect)
	if a == nil {
		return statement, nil, err
	} else if a.Verb == "SHOW" {
		answer, err := s.show(a.Name)
		return answer, nil, err
	} else if err := s.assign(ctx, *a); err != nil {
		return Statement{}, nil, err
	}
	if a.Verb == "SET" && statement.Dialect == planner.Spark { // Spark repeats what was set.
		if a.Name == TimeZone.String() {
			a.Name = sparkTimeZone
		}
		answer = s.listPairs(a.Name, a.Value)
	}
	return answer, &s.Chosen, nil
}

func (s *Session) assign(ctx context.Context, a planner.Assignment) error {
	switch setting, known := SettingNamed(a.Name); {
	case known:
		return s.Choose(ctx, setting, a.Value)
	case a.Name == "": // A script for Spark must not lose its dialect, and there RESET keeps the database.
		s.Chosen[TimeZone] = ""
	case a.Verb == "RESET" && strings.EqualFold(a.Name, "ALL"):
		s.Chosen = State{}
	default:
		return checkForeignSetting(a.Name, a.Value)
	}
	return nil
}

// show returns the query that lists a setting, or all of them if the name is empty.
func (s Session) show(name string) (Statement, error) {
	if setting, known := SettingNamed(name); known {
		return s.listPairs(name, s.State()[setting]), nil
	} else if value, fixed := fixedValue(name); fixed {
		return s.listPairs(name, value), nil
	} else if name != "" {
		return Statement{}, errNoSuchSetting(name)
	}
	var pairs []string
	for setting, value := range s.State().All() {
		pairs = append(pairs, setting.String(), value)
	}
	return s.listPairs(pairs...), nil
}

// listPairs returns a query of some keys and values, which are given in turn.
func (s Session) listPairs(pairs ...string) Statement {
	var rows []string
	for ; len(pairs) > 0; pairs = pairs[2:] {
		rows = append(rows, "("+sqltext.Text(pairs[0])+", "+sqltext.Text(pairs[1])+")")
	}
	return s.Compose(`FROM (VALUES ` + strings.Join(rows, ", ") + `) AS settings("key", "value")`)
}
