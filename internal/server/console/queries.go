package console

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/auth"
)

// The page asks for the queries every second, so their texts and their number are bounded.
const (
	maxListedBytes = 2000
	maxRecent      = 100
)

type listedQuery struct {
	ID           int64     `json:"id"`
	User         string    `json:"user"`
	SQL          string    `json:"sql"`
	State        string    `json:"state"`
	Started      time.Time `json:"started"`
	Milliseconds int64     `json:"ms"`
	Rows         int64     `json:"rows"`
	Bytes        int64     `json:"bytes"`
	Outcome      string    `json:"outcome,omitempty"`
	Error        string    `json:"error,omitempty"`
}

func listed(queries []admission.Info) []listedQuery {
	list := make([]listedQuery, len(queries))
	for i, q := range queries {
		list[i] = listedQuery{
			ID: q.ID, User: q.User, SQL: shorten(q.SQL, maxListedBytes), State: string(q.State), Started: q.Started,
			Milliseconds: cmp.Or(q.Ended, time.Now()).Sub(q.Started).Milliseconds(), Rows: q.Rows, Bytes: q.Bytes,
			Outcome: q.Outcome, Error: shorten(q.Error, maxListedBytes),
		}
	}
	return list
}

func (c *console) running(w http.ResponseWriter, _ *http.Request, user auth.User) error {
	reply(w, http.StatusOK, listed(c.Queries.List(user)))
	return nil
}

// history lists the queries that ended last, the latest first. With ?without=PREFIX it leaves out those that start so.
func (c *console) history(w http.ResponseWriter, r *http.Request, user auth.User) error {
	prefix := r.URL.Query().Get("without")
	ended := slices.DeleteFunc(c.Queries.History(user), func(q admission.Info) bool {
		return q.Ended.IsZero() || prefix != "" && strings.HasPrefix(q.SQL, prefix)
	})
	slices.SortFunc(ended, func(a, b admission.Info) int { return b.Ended.Compare(a.Ended) })
	reply(w, http.StatusOK, listed(ended[:min(len(ended), maxRecent)]))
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
