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

	"github.com/klauspost/compress/gzip"
	"github.com/spf13/cobra"

	"hudiflight/cmd/flightd/internal/client"
	"hudiflight/cmd/flightd/internal/shell"
	"hudiflight/internal/render"
	"hudiflight/planner"
)

func sqlCommand() *cobra.Command {
	var format render.Format
	var file string
	var verbatim, all bool
	var with []string
	var parameters client.Parameters
	cmd := &cobra.Command{
		Use:   `sql PATH-or-ADDRESS ["SELECT ..."]`,
		Short: "Run a query, or open a SQL shell",
		Long: `Run a query and print or save its result. Without one, run the statements on
standard input: at a terminal that is a shell, with history and completion.

` + connectHelp,
		Example: `  flightd sql ./lake "SELECT city, count(*) FROM trips GROUP BY city"
  flightd sql s3://lake/raw "FROM sales.orders" -o orders.parquet
  flightd sql ./lake 'FROM trips WHERE city = $city' --param city=lima -o lima.csv.gz
  flightd sql ./lake "FROM trips JOIN vip USING (rider)" --with vip=riders.csv
  flightd sql grpc://127.0.0.1:31337 --format csv < report.sql
  flightd sql ./lake --dialect spark`,
		Args: expectArgs(1, 2, "a PATH or ADDRESS, and at most one statement, in quotes"),
	}
	cmd.Flags().VarP(&format, "format", "f", "table, csv, json (an object a line), parquet or arrow (default by the extension of -o, else table)")
	cmd.Flags().StringVarP(&file, "output", "o", "", "write to this `FILE`, which appears only once it is whole; compressed if it ends in .gz")
	cmd.Flags().BoolVar(&all, "all", false, "at a terminal, show all rows of a table, and not just a screenful")
	cmd.Flags().Var(&parameters, "param", "the value of $NAME, or with a number for NAME, of that ?; may be repeated")
	cmd.Flags().StringArrayVar(&with, "with", nil, "`NAME=FILE` makes a temporary table of a CSV or Parquet file; may be repeated")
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
		localTables, err := parseLocalTables(with)
		if err != nil {
			return err
		}
		connection, err := connectInDialect(cmd, flags, args[0])
		if err != nil {
			return err
		}
		defer connection.Close()
		if err := uploadLocalTables(cmd.Context(), connection.Client, localTables); err != nil {
			return err
		}
		p := &printer{
			client: connection.Client, out: cmd.OutOrStdout(), notes: cmd.ErrOrStderr(), format: format, verbatim: verbatim,
			parameters: parameters, all: all, advice: "--all shows them all",
		}
		if interactive {
			return runShell(cmd.Context(), p)
		}
		gzipped := toFile && strings.EqualFold(filepath.Ext(file), ".gz")
		run := func(out io.Writer) error {
			p.showsProgress = isTerminal(p.notes) && (gzipped || isRegularFile(out))
			if p.out = out; len(args) == 2 {
				err = p.print(cmd.Context(), args[1], false)
			} else {
				err = p.printScript(cmd.Context(), cmd.InOrStdin())
			}
			if err == nil && toFile && p.results == 0 {
				return errors.New("no statement has a result to save")
			}
			return err
		}
		if gzipped {
			return replaceFile(file, compressed(run))
		} else if toFile {
			return replaceFile(file, run)
		}
		return run(p.out)
	}
	return cmd
}

// compressed returns a function that writes what another does, with gzip.
func compressed(write func(io.Writer) error) func(io.Writer) error {
	return func(file io.Writer) error {
		packer := gzip.NewWriter(file)
		if err := write(packer); err != nil {
			return err
		}
		return packer.Close()
	}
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
	p.showsProgress = isTerminal(p.notes) && isRegularFile(p.out)
	p.advice = `\all shows them all`
	s := shell.Shell{Run: p.print, Names: p.client, Spark: p.inSpark(ctx)}
	if dir, err := os.UserCacheDir(); err == nil {
		s.History = filepath.Join(dir, "flightd", "history")
	}
	return s.Interact(ctx)
}
