package catalog

// An Engine is a program that keeps views in a metastore, each in its own dialect of SQL.
type Engine string

// The engines. Athena and Presto write their views as Trino does.
const (
	Spark Engine = "Spark"
	Hive  Engine = "Hive"
	Trino Engine = "Trino"
	// DuckDB's is the dialect of a [DeclaredView], unless that is in Spark's.
	DuckDB Engine = "DuckDB"
)

// A View is a query that has a name.
type View struct {
	// SQL is in the dialect of Engine.
	SQL    string
	Engine Engine
	// Schema is where the query's unqualified names resolve.
	Schema string
	// Columns are as the view declares them. Without any, it has those of its query.
	Columns []ViewColumn
	// Outputs has, for each column, the name that the query gave it when the view was made. Spark picks the
	// columns by these names, so that SELECT * does not grow with its table. If it is empty, they go by position.
	Outputs []string
	// Settings are those of the session that made the view, such as spark.sql.session.timeZone.
	Settings map[string]string
}

// A DeclaredView is one that the catalog's options define. Its unqualified names are searched for in its own
// schema, and then in the default one.
type DeclaredView struct {
	// SQL is one query, in DuckDB's dialect unless InSpark is set.
	SQL     string
	InSpark bool
	Comment string
}

func (v DeclaredView) entry(name Name) Entry {
	name.Schema = SchemaOf(name.Schema)
	view := &View{SQL: v.SQL, Engine: DuckDB, Schema: name.Schema}
	if v.InSpark {
		view.Engine = Spark
	}
	return Entry{Name: name, View: view, Comments: &Comments{Table: v.Comment}}
}

// A ViewColumn is a column that a view declares.
type ViewColumn struct {
	Name string
	// Type is in Hive's spelling, such as decimal(10,2) or array<string>.
	Type    string
	Comment string
}
