package hivetable

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	"hudiflight/catalog"
)

// trinoViewComment is how Trino, Presto and Athena mark their views, in the place of a comment.
const trinoViewComment = "Presto View"

// view returns nil for a view that has no readable text.
func (t Table) view() *catalog.View {
	if encoded, ok := strings.CutPrefix(t.ViewOriginalText, "/* "+trinoViewComment+":"); ok {
		return t.trinoView(strings.TrimSpace(strings.TrimSuffix(encoded, "*/")))
	}
	view := &catalog.View{SQL: cmp.Or(t.ViewExpandedText, t.ViewOriginalText), Engine: catalog.Hive, Schema: catalog.SchemaOf(t.Database), Columns: t.Columns}
	if view.SQL == "" || t.Parameters["presto_view"] == "true" {
		return nil
	} else if t.Parameters["spark.sql.create.version"] != "" || t.Parameters["view.query.out.numCols"] != "" {
		t.addSparkFacts(view)
	}
	return view
}

func (t Table) addSparkFacts(view *catalog.View) {
	view.Engine, view.Outputs, view.Settings = catalog.Spark, t.numbered("view.query.out.col."), map[string]string{}
	// The second key is Spark 2's.
	view.Schema = catalog.SchemaOf(cmp.Or(t.Parameters["view.catalogAndNamespace.part.1"], t.Parameters["view.default.database"], t.Database))
	for key, value := range t.Parameters {
		if setting, ok := strings.CutPrefix(key, "view.sqlConfig."); ok {
			view.Settings[setting] = value
		}
	}
	if declared := t.sparkColumns(); declared != nil {
		// Spark gives Hive no columns if one of them has a type that Hive lacks.
		for i, column := range t.Columns {
			if i < len(declared) && strings.EqualFold(declared[i].Name, column.Name) {
				declared[i].Type = column.Type
			}
		}
		view.Columns = declared
	}
}

// trinoView decodes a definition, which is JSON in base64.
func (t Table) trinoView(encoded string) *catalog.View {
	var definition struct{ OriginalSQL, Schema string }
	if text, err := base64.StdEncoding.DecodeString(encoded); err != nil || json.Unmarshal(text, &definition) != nil {
		return nil
	}
	return &catalog.View{SQL: definition.OriginalSQL, Engine: catalog.Trino, Schema: catalog.SchemaOf(cmp.Or(definition.Schema, t.Database)), Columns: t.Columns}
}
