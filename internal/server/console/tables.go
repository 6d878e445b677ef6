package console

import (
	"net/http"

	"hudiflight/internal/server/auth"
)

type listedTable struct {
	Schema string `json:"schema"`
	Table  string `json:"table"`
	// Location is empty for a view, and for a table that the user has a policy for.
	Location   string `json:"location"`
	Comment    string `json:"comment,omitempty"`
	View       bool   `json:"view,omitempty"`
	Restricted bool   `json:"restricted,omitempty"`
}

// tables gives only what the catalog knows. It opens no table, and unlike a query it has no limit on its rows.
func (c *console) tables(w http.ResponseWriter, r *http.Request, user auth.User) error {
	tables, err := c.Catalog.Tables(r.Context())
	if err != nil {
		return err
	}
	list := []listedTable{}
	for _, t := range tables {
		if !t.AllowedBy(user.Allowed) {
			continue
		}
		entry := listedTable{Schema: t.Name.Schema, Table: t.Name.Table, Comment: t.Comment(), View: t.View != nil}
		if entry.Restricted = user.Policies != nil && len(user.Policies(t)) > 0; !entry.Restricted {
			entry.Location = t.Location()
		}
		list = append(list, entry)
	}
	reply(w, http.StatusOK, list)
	return nil
}
