package catalog

// A Policy limits what one role sees of a table. The zero value shows all of it.
// Its SQL is in DuckDB's dialect, and may call current_user and current_claim.
type Policy struct {
	// Rows is a condition on the table's columns. The rows for which it is true are visible. Empty shows every row.
	Rows string
	// Hide names the columns that do not exist for the role.
	Hide []string
	// Mask has, by column, the expression that is shown in its place.
	Mask map[string]string
}
