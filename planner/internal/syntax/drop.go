package syntax

// A Drop is a DROP TABLE.
type Drop struct {
	Path     []string
	IfExists bool
}

// ReadDrop returns nil for any other statement.
func ReadDrop(sql string, spark bool) (*Drop, error) {
	const usage = "DROP TABLE [IF EXISTS] table"
	s := &scanner{sql, spark}
	if len(sql) > maxAssignmentBytes || !s.take("DROP") || !s.take("TABLE") && !s.take("TEMP|TEMPORARY TABLE") {
		return nil, nil
	}
	drop := &Drop{IfExists: s.take("IF EXISTS")}
	if drop.Path = s.path(); drop.Path == nil {
		return nil, s.misuse(usage)
	}
	s.take("CASCADE|RESTRICT|PURGE") // Nothing can depend on a temporary table.
	return drop, s.end(usage)
}
