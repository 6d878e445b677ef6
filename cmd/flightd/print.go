package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"hudiflight/cmd/flightd/internal/client"
	"hudiflight/cmd/flightd/internal/shell"
	"hudiflight/internal/render"
	"hudiflight/planner"
)

// promptLines are left free under a table, for the next prompt and for the statement above it.
const promptLines = 2

// A printer runs statements and writes out their results.
type printer struct {
	client                  *client.Client
	out, notes              io.Writer
	format                  render.Format
	verbatim, showsProgress bool
	parameters              client.Parameters
	// Unless all is set, a table at a terminal is cut to a screenful, and ends with advice on how to see the rest.
	all    bool
	advice string
	// results counts those that have been begun.
	results int
}

// inSpark returns a function that tells whether the session's dialect is Spark's now.
func (p *printer) inSpark(ctx context.Context) func() bool {
	return func() bool {
		dialect, _ := p.client.Dialect(ctx) // The next statement reports a server that has gone.
		return dialect == planner.Spark.String()
	}
}

// printScript stops at the first failure.
func (p *printer) printScript(ctx context.Context, script io.Reader) error {
	count := 0
	for statement, err := range shell.Statements(script, p.inSpark(ctx)) {
		if count++; err != nil {
			return err
		} else if err := p.print(ctx, statement, false); err != nil {
			return fmt.Errorf("statement %d: %w", count, err)
		}
	}
	if count == 0 {
		return errors.New("there is no statement, neither as an argument nor on standard input")
	}
	return nil
}

func (p *printer) print(ctx context.Context, statement string, all bool) error {
	began := time.Now()
	result, err := p.client.QueryWith(ctx, statement, p.parameters)
	if err != nil || result.Assigned {
		return err
	} else if p.results++; p.results > 1 && p.format.Binary() {
		return fmt.Errorf("%s holds one result; run the queries one at a time", p.format)
	}
	width, height := terminalSize(p.out)
	options, formulas := render.Options{Format: p.format, Width: width, Advice: p.advice}, 0
	if height > 0 && !all && !p.all {
		options.Height = max(height-promptLines, 1)
	}
	if !p.verbatim {
		options.OnFormula = func() { formulas++ }
	}
	written, stop := &progress{out: p.out, began: began}, func() {}
	if p.showsProgress {
		stop = written.show(p.notes)
	}
	err = writeResult(ctx, result, written, options)
	if stop(); err != nil {
		return err
	}
	if p.showsProgress {
		fmt.Fprintln(p.notes, "Wrote", written)
	}
	if formulas > 0 {
		fmt.Fprintf(p.notes, "Cells that a spreadsheet would run as formulas got a leading apostrophe (%d); --verbatim leaves them alone.\n", formulas)
	}
	return nil
}

func writeResult(ctx context.Context, result *client.Result, to *progress, options render.Options) error {
	writer, err := render.New(to, result.Schema, options)
	if err != nil {
		return err
	}
	for batch, err := range result.Batches(ctx) {
		if err == nil {
			err = writer.Write(batch.Rows)
		}
		if err == nil && len(batch.Mark) > 0 { // A live feed may now be silent for long.
			err = writer.Flush()
		}
		if errors.Is(err, render.ErrEnough) {
			break
		} else if err != nil {
			return err
		}
		to.rows.Add(batch.Rows.NumRows())
	}
	return writer.Close()
}
