package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hudiflight/cmd/flightd/internal/client"
	"hudiflight/cmd/flightd/internal/shell"
	"hudiflight/internal/render"
	"hudiflight/planner"
)

func sqlCommand() *cobra.Command {
	var format render.Format
	var file string
	var verbatim bool
	cmd := &cobra.Command{
		Use:   `sql PATH-or-ADDRESS ["SELECT ..."]`,
		Short: "Run a query, or open a SQL shell",
		Long: `Run a query and print or save its result. Without one, run the statements on
standard input: at a terminal that is a shell, with history and completion.

` + connectHelp,
		Example: `  flightd sql ./lake "SELECT city, count(*) FROM trips GROUP BY city"
  flightd sql s3://lake/raw "FROM sales.orders" -o orders.parquet
  flightd sql grpc://127.0.0.1:31337 --format csv < report.sql
  flightd sql ./lake --dialect spark`,
		Args: expectArgs(1, 2, "a PATH or ADDRESS, and at most one statement, in quotes"),
	}
	cmd.Flags().VarP(&format, "format", "f", "table, csv, json (an object a line), parquet or arrow (default by the extension of -o, else table)")
	cmd.Flags().StringVarP(&file, "output", "o", "", "write to this `FILE`, which appears only once it is whole")
	cmd.Flags().BoolVar(&verbatim, "verbatim", false, "in CSV, put no apostrophe before text that a spreadsheet would run as a formula")
	flags := declareConnectFlags(cmd)
	cmd.Flags().StringVar(&flags.dialect, "dialect", "", "the `SQL` that the statements are in: duckdb or spark (default the server's, else duckdb)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		toFile, interactive := file != "" && file != "-", len(args) == 1 && isTerminal(cmd.InOrStdin())
		switch format = cmp.Or(format, render.FormatOf(file)); {
		case toFile && format == "":
			return fmt.Errorf("the name %s does not tell the format; pass --format, or end it in .csv, .json, .parquet, .arrow or .txt", file)
		case interactive && (toFile || format.Binary()):
			return errors.New("give the statement whose result is to be saved")
		case format.Binary() && !toFile && isTerminal(cmd.OutOrStdout()):
			return fmt.Errorf("%s is not for a terminal; pass -o FILE", format)
		}
		connection, err := connectInDialect(cmd, flags, args[0])
		if err != nil {
			return err
		}
		defer connection.Close()
		p := &printer{client: connection.Client, out: cmd.OutOrStdout(), notes: cmd.ErrOrStderr(), format: format, verbatim: verbatim}
		if interactive {
			return runShell(cmd.Context(), p)
		}
		run := func(out io.Writer) error {
			if p.out = out; len(args) == 2 {
				err = p.print(cmd.Context(), args[1])
			} else {
				err = p.printScript(cmd.Context(), cmd.InOrStdin())
			}
			if err == nil && toFile && p.results == 0 {
				return errors.New("no statement has a result to save")
			}
			return err
		}
		if toFile {
			return replaceFile(file, run)
		}
		return run(p.out)
	}
	return cmd
}

// connectInDialect makes sure of a dialect that the flag or its variable names, since an older server would ignore it.
func connectInDialect(cmd *cobra.Command, flags *connectFlags, where string) (connection, error) {
	if flags.dialect = cmp.Or(flags.dialect, os.Getenv("FLIGHTD_DIALECT")); flags.dialect == "" {
		return flags.connect(cmd, where)
	}
	wanted, err := planner.ParseDialect(flags.dialect)
	if err != nil {
		return connection{}, fmt.Errorf("--dialect: %w", err)
	}
	flags.dialect = wanted.String()
	c, err := flags.connect(cmd, where)
	if err != nil {
		return c, err
	}
	if got, err := c.Dialect(cmd.Context()); got != flags.dialect {
		c.Close()
		return connection{}, cmp.Or(err, fmt.Errorf("the server lacks the dialect %s; upgrade it", wanted))
	}
	return c, nil
}

// leadingComment matches an argument that starts with -- but cannot be a flag, because the name before any = is empty
// or contains a space.
var leadingComment = regexp.MustCompile(`^--[^=\s]*\s|^--=`)

// protectComments puts a space before a statement that begins with a SQL comment, so that it is not parsed as a flag.
func protectComments(args []string) []string {
	protected := make([]string, len(args))
	for i, arg := range args {
		if protected[i] = arg; leadingComment.MatchString(arg) && strings.Contains(arg, "\n") {
			protected[i] = " " + arg
		}
	}
	return protected
}

// expectArgs checks the number of arguments. Unlike cobra's own checks, its error says which arguments are expected.
func expectArgs(least, most int, wanted string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("expected %s; see `%s --help`", wanted, cmd.CommandPath())
		}
		return nil
	}
}

func runShell(ctx context.Context, p *printer) error {
	// A wrong address or password should show before a statement has been typed.
	if err := p.client.Ping(ctx); err != nil {
		return err
	}
	s := shell.Shell{Run: p.print, Names: p.client, Spark: p.inSpark(ctx)}
	if dir, err := os.UserCacheDir(); err == nil {
		s.History = filepath.Join(dir, "flightd", "history")
	}
	return s.Interact(ctx)
}

// A printer runs statements and writes out their results.
type printer struct {
	client     *client.Client
	out, notes io.Writer
	format     render.Format
	verbatim   bool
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
		} else if err := p.print(ctx, statement); err != nil {
			return fmt.Errorf("statement %d: %w", count, err)
		}
	}
	if count == 0 {
		return errors.New("there is no statement, neither as an argument nor on standard input")
	}
	return nil
}

func (p *printer) print(ctx context.Context, statement string) error {
	began := time.Now()
	result, err := p.client.Query(ctx, statement)
	if err != nil || result.Assigned {
		return err
	} else if p.results++; p.results > 1 && p.format.Binary() {
		return fmt.Errorf("%s holds one result; run the queries one at a time", p.format)
	}
	options, formulas := render.Options{Format: p.format, Width: terminalWidth(p.out)}, 0
	if !p.verbatim {
		options.OnFormula = func() { formulas++ }
	}
	written, stop := &progress{out: p.out, began: began}, func() {}
	if isTerminal(p.notes) && isRegularFile(p.out) {
		stop = written.show(p.notes)
	}
	err = writeResult(ctx, result, written, options)
	if stop(); err != nil {
		return err
	}
	if isTerminal(p.notes) && isRegularFile(p.out) {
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
		if err != nil {
			return err
		}
		to.rows.Add(batch.Rows.NumRows())
	}
	return writer.Close()
}
