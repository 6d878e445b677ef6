package console

import (
	"bufio"
	"io"
	"net/http"

	"hudiflight/internal/fault"
	"hudiflight/internal/render"
	"hudiflight/internal/server/auth"
	"hudiflight/internal/server/session"
)

// csvBufferBytes of a CSV are buffered before the response begins, so that an early failure can still be sent as an
// error message.
const csvBufferBytes = 256 << 10

// csv streams a whole result.
func (c *console) csv(w http.ResponseWriter, r *http.Request, user auth.User) error {
	planned, err := c.plan(w, r, user)
	if err != nil {
		return err
	} else if planned.Chosen != nil {
		return fault.Invalid("USE, SET and RESET have no rows to download; run the statement")
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	body := &trackingWriter{Writer: w}
	if err = c.writeCSV(bufio.NewWriterSize(body, csvBufferBytes), r, user, planned); err != nil && body.written {
		panic(http.ErrAbortHandler) // The status has been sent, so only a broken connection can tell the client that the file is incomplete.
	}
	return err
}

func (c *console) writeCSV(out *bufio.Writer, r *http.Request, user auth.User, planned session.Result) error {
	rows, err := render.New(out, planned.Schema, render.Options{Format: render.CSV, OnFormula: func() {}})
	if err != nil {
		return err
	}
	for batch, err := range c.sessionOf(r, user).Run(r.Context(), planned) {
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

type trackingWriter struct {
	io.Writer
	written bool
}

func (w *trackingWriter) Write(data []byte) (int, error) {
	w.written = true
	return w.Writer.Write(data)
}
