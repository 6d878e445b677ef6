package catalog

// An Engine is a program that keeps views in a metastore, each in its own dialect of SQL.
type Engine string

// The engines. Athena and Presto write their views as Trino does.
const (
	Spark Engine = "Spark"
	Hive  Engine = "Hive"
	Trino Engine = "Trino"
)

// A View is a query that a metastore keeps under a name.
type View struct {
	// SQL is in the dialect of Engine.
	SQL    string
	Engine Engine
	// Schema is where the query's unqualified names resolve.
	Schema string
	// Columns are as the view declares them.
	Columns []ViewColumn
	// Outputs has, for each column, the name that the query gave it when the view was made. Spark picks the
	// columns by these names, so that SELECT * does not grow with its table. If it is empty, they go by position.
	Outputs []string
	// Settings are those of the session that made the view, such as spark.sql.session.timeZone.
	Settings map[string]string
}

// A ViewColumn is a column that a view declares.
type ViewColumn struct {
	Name string
	// Type is in Hive's spelling, such as decimal(10,2) or array<string>.
	Type    string
	Comment string
}
