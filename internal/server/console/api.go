package console

import (
	"net/http"
	"strconv"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/internal/server/auth"
)

// maxListedBytes bounds the text of each running query, since the page asks for them every second.
const maxListedBytes = 2000

// signIn trades credentials for a token, so that the page need not keep a password.
func (c *console) signIn(w http.ResponseWriter, r *http.Request, user auth.User) error {
	about := byName(c.sessionOf(r, user).State())
	about["version"], about["flight"] = c.Version, c.FlightURL
	if c.Auth.Required() {
		about["user"], about["token"] = user.Name, c.Auth.Session(user)
	}
	reply(w, http.StatusOK, about)
	return nil
}

func (c *console) tables(w http.ResponseWriter, r *http.Request, user auth.User) error {
	tables, err := c.Catalog.Tables(r.Context())
	if err != nil {
		return err
	}
	list := []map[string]string{}
	for _, t := range tables {
		if t.AllowedBy(user.Allowed) {
			list = append(list, map[string]string{"schema": t.Name.Schema, "table": t.Name.Table, "location": t.Location()})
		}
	}
	reply(w, http.StatusOK, list)
	return nil
}

func (c *console) running(w http.ResponseWriter, _ *http.Request, user auth.User) error {
	list := []map[string]any{}
	for _, q := range c.Queries.List(user) {
		list = append(list, map[string]any{
			"id": q.ID, "user": q.User, "state": q.State, "sql": shorten(q.SQL, maxListedBytes),
			"ms": time.Since(q.Started).Milliseconds(), "rows": q.Rows, "bytes": q.Bytes,
		})
	}
	reply(w, http.StatusOK, list)
	return nil
}

func (c *console) cancel(w http.ResponseWriter, r *http.Request, user auth.User) error {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return fault.Invalid("%q is not the number of a query", r.PathValue("id"))
	}
	if err := c.Queries.Cancel(user, id); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
