package console

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/fault"
	"hudiflight/internal/render"
	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/auth"
	"hudiflight/internal/server/session"
	"hudiflight/internal/sqltext"
)

// A page shows this much of a result. The CSV has all of it.
const (
	maxRows        = 1000
	maxCellBytes   = 4000
	maxResultBytes = 8 << 20
	// With ?values=long a value may have this many bytes, until the result has half of its own.
	maxLongCellBytes = 1 << 20
)

// sessionOf takes each setting from the URL, as in ?dialect=spark, or else from a header such as Flightd-Dialect.
// The server keeps nothing: a client that runs USE or SET sends back the state that it was answered with.
func (c *console) sessionOf(r *http.Request, user auth.User) session.Session {
	return session.Session{
		Planner: c.Planner, Tables: c.Catalog, Queries: c.Queries, User: user, Dialect: c.Dialect,
		Chosen: session.StateOf(func(setting session.Setting) string { return r.URL.Query().Get(setting.String()) }),
		Asked:  session.StateOf(func(setting session.Setting) string { return r.Header.Get("flightd-" + setting.String()) }),
	}
}

func byName(state session.State) map[string]string {
	values := map[string]string{}
	for setting, value := range state.All() {
		values[setting.String()] = value
	}
	return values
}

// plan plans the SQL that is the request's body.
func (c *console) plan(w http.ResponseWriter, r *http.Request, user auth.User) (none session.Result, _ error) {
	if c.draining() {
		return none, admission.ErrDraining
	}
	sql, err := io.ReadAll(http.MaxBytesReader(w, r.Body, c.MaxStatementBytes))
	if tooLong := new(http.MaxBytesError); errors.As(err, &tooLong) {
		return none, fault.Limit("the statement is longer than %d bytes; shorten it, or raise limits.statement_size", tooLong.Limit)
	} else if err != nil {
		return none, err
	}
	current := c.sessionOf(r, user)
	statement, err := current.Statement(string(sql))
	if err != nil {
		return none, err
	}
	planned, err := current.Plan(r.Context(), statement)
	if planned.Follows() {
		return none, fault.Unsupported("the console cannot show a live feed, which never ends; use `flightd tail` or a Flight client")
	}
	return planned, err
}

type column struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Numeric bool   `json:"numeric"`
}

// A result has its values as text, since JavaScript would round large numbers.
type result struct {
	Columns []column    `json:"columns"`
	Rows    [][]*string `json:"rows"`
	// Cut has the row and the column of each value that was shortened.
	Cut [][2]int `json:"cut,omitempty"`
	// More says that there are rows beyond these.
	More         bool    `json:"more"`
	Milliseconds float64 `json:"ms"`
	// Session is the state after a USE, SET or RESET.
	Session map[string]string `json:"session,omitempty"`

	bytes      int
	longValues bool
}

func (c *console) query(w http.ResponseWriter, r *http.Request, user auth.User) error {
	started := time.Now()
	planned, err := c.plan(w, r, user)
	if err != nil {
		return err
	}
	shown := result{Columns: []column{}, Rows: [][]*string{}, longValues: r.URL.Query().Get("values") == "long"}
	if planned.Chosen != nil {
		after := c.sessionOf(r, user)
		after.Chosen = *planned.Chosen
		shown.Session = byName(after.State())
	}
	for _, field := range planned.Schema.Fields() {
		shown.Columns = append(shown.Columns, column{field.Name, sqltext.Type(field.Type), isNumber(field.Type)})
	}
	for batch, err := range c.sessionOf(r, user).Run(r.Context(), planned) {
		if err != nil {
			return err
		}
		if shown.add(batch.Rows); shown.More {
			break
		}
	}
	shown.Milliseconds = time.Since(started).Seconds() * 1000
	reply(w, http.StatusOK, shown)
	return nil
}

func (r *result) add(batch arrow.RecordBatch) {
	for i := range int(batch.NumRows()) {
		if r.More = len(r.Rows) == maxRows || r.bytes > maxResultBytes; r.More {
			return
		}
		row := make([]*string, batch.NumCols())
		for j, values := range batch.Columns() {
			if values.DataType().ID() != arrow.NULL && values.IsValid(i) {
				row[j] = r.keep(render.Text(values, i), j)
			}
		}
		r.Rows = append(r.Rows, row)
	}
}

// keep returns what is sent of a value in the next row.
func (r *result) keep(text string, column int) *string {
	limit := maxCellBytes
	if r.longValues && r.bytes < maxResultBytes/2 {
		limit = maxLongCellBytes
	}
	if len(text) > limit {
		r.Cut = append(r.Cut, [2]int{len(r.Rows), column})
	}
	text = strings.Clone(shorten(text, limit)) // It may point into a batch, whose memory is recycled.
	r.bytes += len(text)
	return &text
}

func isNumber(t arrow.DataType) bool {
	return arrow.IsInteger(t.ID()) || arrow.IsFloating(t.ID()) || arrow.IsDecimal(t.ID())
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
