package syntax

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hudiflight/internal/fault"
)

// An Assignment is a USE, a SET or a RESET.
type Assignment struct {
	// Verb is one of those three, or SHOW for a SET without a value.
	Verb string
	// Name is the setting as it was written. It is empty for a bare SET or RESET.
	Name, Value string
}

const (
	schemaSetting, zoneSetting = "schema", "timezone"

	useUsage = "USE database"

	maxAssignmentBytes = 64 << 10
)

var hoursAndMinutes = regexp.MustCompile(`^([+-]?)(\d\d?)(:\d\d)?$`)

// ReadAssignment returns nil for any other statement.
func ReadAssignment(sql string, spark bool) (*Assignment, error) {
	switch s := (&scanner{sql, spark}); {
	case len(sql) > maxAssignmentBytes && s.peek().is("USE", "SET", "RESET"):
		return nil, fault.Limit("the statement has %d bytes, and the limit for USE, SET and RESET is %d", len(sql), maxAssignmentBytes)
	case s.take("USE"):
		return s.use()
	case s.take("SET"):
		return s.set()
	case s.take("RESET"):
		return &Assignment{Verb: "RESET", Name: s.setting()}, s.end("RESET setting")
	}
	return nil, nil
}

// catalogNames are what flightd and Spark call the one catalog.
var catalogNames = []string{"hudi", "spark_catalog"}

func (s *scanner) use() (*Assignment, error) {
	s.takeBeforeName("DATABASE|SCHEMA|NAMESPACE")
	path := s.path()
	if path == nil {
		return nil, s.misuse(useUsage)
	} else if len(path) > 1 && slices.Contains(catalogNames, fold(path[0])) {
		path = path[1:]
	}
	return &Assignment{"USE", schemaSetting, strings.Join(path, ".")}, s.end(useUsage)
}

func (s *scanner) setting() string {
	if s.takeBeforeName("SESSION"); s.take("TIME ZONE") {
		return zoneSetting
	}
	return strings.Join(s.path(), ".")
}

func (s *scanner) set() (*Assignment, error) {
	a := &Assignment{Verb: "SET", Name: s.setting()}
	switch assigns := s.take("=|TO"); {
	case !assigns && s.atEnd():
		a.Verb = "SHOW"
	case !assigns && a.Name != zoneSetting && fold(a.Name) != schemaSetting, a.Name == "":
		return nil, fault.Forbidden("this form of SET is not allowed; write SET setting = value")
	case s.take("DEFAULT"), a.Name == zoneSetting && s.take("LOCAL"):
		a.Verb = "RESET"
	case a.Name == zoneSetting && s.take("INTERVAL"):
		part := hoursAndMinutes.FindStringSubmatch(s.value("HOUR", "HOURS"))
		if part == nil || !s.take("HOUR TO MINUTE") && !s.take("HOUR|HOURS") {
			return nil, fault.Invalid("this interval is not a time zone; write one such as INTERVAL '-8' HOUR or INTERVAL '5:30' HOUR TO MINUTE")
		}
		a.Value = fmt.Sprintf("%s%02s%s", cmp.Or(part[1], "+"), part[2], cmp.Or(part[3], ":00"))
	default:
		if a.Value = s.value(); strings.TrimSpace(a.Value) == "" {
			return nil, fault.Invalid("SET %s lacks its value; RESET %[1]s gives it the default", a.Name)
		}
	}
	return a, s.end("SET setting = value")
}
