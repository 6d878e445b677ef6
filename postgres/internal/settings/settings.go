// Package settings has a connection's settings under PostgreSQL's names. Three of them are the session's: search_path,
// TimeZone and dialect. One that would change how values are written accepts only the way that flightd writes them.
package settings

import (
	"context"
	"iter"
	"maps"
	"strings"
	"time"

	"hudiflight/internal/server/session"
	"hudiflight/postgres/internal/sqlstate"
)

// Settings are a value, which no method changes, so a transaction can keep one to go back to. The zero value has the defaults.
type Settings struct {
	// What a client asked for as it connected is in asked and initial. It is what RESET restores.
	chosen, asked   session.State
	values, initial map[string]string
}

// A Change is what a SET or a RESET does, once it has been checked.
type Change func(Settings) Settings

// ResetAll restores every setting.
func ResetAll(s Settings) Settings { return Settings{asked: s.asked, initial: s.initial} }

// AsDefaults returns settings in which those that have been set are the defaults.
func (s Settings) AsDefaults() Settings { return Settings{asked: s.chosen, initial: s.values} }

// In returns a session with the settings.
func (s Settings) In(base session.Session) session.Session {
	base.Chosen, base.Asked = s.chosen, s.asked
	return base
}

// Choose returns the change from one of a session's states to another.
func Choose(before, after session.State) Change {
	return func(s Settings) Settings {
		for setting, value := range after.All() {
			if value != before[setting] {
				s.chosen[setting] = value
			}
		}
		return s
	}
}

const maxValueBytes = 1024

// Set checks the values for a setting. Without any, the change restores its default.
func Set(ctx context.Context, in session.Session, name string, values []string) (_ Change, err error) {
	name = strings.Clone(strings.ToLower(name)) // Savepoints keep both, and must not keep their statement.
	value := strings.Clone(strings.Join(values, ", "))
	if len(value) > maxValueBytes {
		return nil, sqlstate.ProgramLimitExceeded.Errorf("the value of %.64s has %d bytes, and the limit is %d", name, len(value), maxValueBytes)
	}
	if own, ok := sessionSettings[name]; ok {
		if in.Chosen[own.setting] = ""; values != nil {
			err = own.choose(ctx, &in, value)
		}
		return func(s Settings) Settings { s.chosen[own.setting] = in.Chosen[own.setting]; return s }, err
	}
	switch known, ok := definitions[name]; {
	case !ok:
		return nil, sqlstate.UndefinedObject.Errorf("there is no setting %.64q; SHOW ALL lists them", name)
	case values == nil:
	case known.check == nil:
		return nil, sqlstate.CannotChangeParameter.Errorf("the setting %s cannot be changed", known.name)
	default:
		if value, err = known.check(known, value); err != nil {
			return nil, err
		}
	}
	return func(s Settings) Settings {
		changed := map[string]string{}
		maps.Copy(changed, s.values)
		if changed[name] = value; values == nil {
			delete(changed, name)
		}
		s.values = changed
		return s
	}, nil
}

// Show returns a setting's usual spelling, and its value in a session from [Settings.In].
func (s Settings) Show(in session.Session, name string) (spelled, value string, ok bool) {
	known, ok := definitions[name]
	if own, isOwn := sessionSettings[name]; isOwn {
		return known.name, own.show(in.State()[own.setting]), true
	} else if name == "session_authorization" {
		return known.name, in.User.Name, true
	}
	return known.name, s.value(name), ok
}

func (s Settings) value(name string) string {
	for _, values := range []map[string]string{s.values, s.initial} {
		if value, ok := values[name]; ok {
			return value
		}
	}
	return definitions[name].value
}

// All yields each setting's name and value, in the order of their names.
func (s Settings) All(in session.Session) iter.Seq2[string, string] { return s.list(in, allNames) }

// Reported is [Settings.All] for the settings that clients are told of unasked.
func (s Settings) Reported(in session.Session) iter.Seq2[string, string] {
	return s.list(in, reportedNames)
}

func (s Settings) list(in session.Session, names []string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, name := range names {
			if spelled, value, _ := s.Show(in, name); !yield(spelled, value) {
				return
			}
		}
	}
}

// StatementTimeout is zero if there is none.
func (s Settings) StatementTimeout() time.Duration {
	timeout, _ := parseDuration(s.value("statement_timeout")) // It was checked when it was set.
	return timeout
}
