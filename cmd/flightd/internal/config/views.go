package config

import (
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"hudiflight/catalog"
)

// A View is a query with a name. Its SQL alone may stand for it.
type View struct {
	SQL     string `key:"sql"`
	Dialect string `key:"dialect" oneof:"duckdb spark"`
	Comment string `key:"comment"`
}

// decodeView takes either form of a view.
func (s source) decodeView(node *yaml.Node, f field, key string) error {
	if node.Kind == yaml.ScalarNode {
		return s.decode(node, findField(f.value, "sql"), key)
	}
	return s.decodeMapping(node, f.value, key)
}

// DeclaredViews returns the views as a catalog takes them. The setting dialect is that of statements, and has no
// bearing on them: a view must not change its meaning with it.
func (c *Config) DeclaredViews() map[catalog.Name]catalog.DeclaredView {
	views := map[catalog.Name]catalog.DeclaredView{}
	for name, view := range c.Views {
		views[catalog.ParseName(name)] = catalog.DeclaredView{SQL: view.SQL, InSpark: view.Dialect == "spark", Comment: view.Comment}
	}
	return views
}

// checkViews finds the names that [Config.DeclaredViews] would merge, and a view without a query. The catalog checks the rest.
func (c *Config) checkViews() error {
	spellings := map[catalog.Name]string{}
	for _, name := range slices.Sorted(maps.Keys(c.Views)) {
		if other, taken := spellings[catalog.ParseName(name)]; taken {
			return fmt.Errorf("views: %s and %s are the same view; keep one", other, name)
		} else if c.Views[name].SQL == "" {
			return fmt.Errorf("views.%s: give its query, as in `%[1]s: SELECT ...`", name)
		}
		spellings[catalog.ParseName(name)] = name
	}
	return nil
}
