package planner

import "hudiflight/planner/internal/syntax"

// An Assignment is a USE, a SET or a RESET. A planner keeps no session and refuses them,
// so it is for the caller to carry one out in the requests that follow.
type Assignment struct {
	// Verb is one of those three, or SHOW for a SET without a value.
	Verb string
	// Name is the setting as it was written: "schema" for USE, "timezone" for TIME ZONE,
	// and empty for a bare SET or RESET. Neither it nor Value has been checked.
	Name, Value string
}

// ParseAssignment returns nil for any other statement.
func ParseAssignment(sql string, dialect Dialect) (*Assignment, error) {
	assignment, err := syntax.ReadAssignment(sql, dialect == Spark)
	if err != nil {
		return nil, err
	}
	return (*Assignment)(assignment), nil
}
