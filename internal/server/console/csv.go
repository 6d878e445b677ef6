package console

import (
	"bufio"
	"io"
	"net/http"

	"hudiflight/internal/render"
	"hudiflight/internal/server/auth"
	"hudiflight/internal/server/session"
)

// heldBytes of a CSV are held back, so that an early failure can still be told in words.
const heldBytes = 256 << 10

// csv streams a whole result.
func (c *console) csv(w http.ResponseWriter, r *http.Request, user auth.User) error {
	planned, err := c.plan(w, r, user)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	body := &watchedWriter{Writer: w}
	if err = c.writeCSV(bufio.NewWriterSize(body, heldBytes), r, user, planned); err != nil && body.begun {
		panic(http.ErrAbortHandler) // Only a broken connection tells the client that the file is short.
	}
	return err
}

func (c *console) writeCSV(out *bufio.Writer, r *http.Request, user auth.User, planned session.Result) error {
	rows, err := render.New(out, planned.Schema, render.Options{Format: render.CSV, Defused: func() {}})
	if err != nil {
		return err
	}
	for batch, err := range c.sessionOf(user).Run(r.Context(), planned) {
		if err != nil {
			return err
		} else if err := rows.Write(batch.Rows); err != nil {
			return err
		}
	}
	if err := rows.Close(); err != nil {
		return err
	}
	return out.Flush()
}

type watchedWriter struct {
	io.Writer
	begun bool
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	w.begun = true
	return w.Writer.Write(data)
}
