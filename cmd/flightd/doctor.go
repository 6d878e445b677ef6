package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"hudiflight/catalog"
	"hudiflight/cmd/flightd/internal/client"
	"hudiflight/internal/render"
	"hudiflight/internal/sqltext"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor PATH-or-ADDRESS [TABLE...]",
		Short: "Check how well tables are kept up",
		Long: `Judge the files, merger, cleaning, compaction, retention and metadata of every
table, or of those named, and say what to change. A summary follows on standard
error. The exit status is 1 if there is a warning or a table cannot be read.
hudi_health('TABLE') gives the same findings in SQL.

` + connectHelp,
		Example: `  flightd doctor ./lake --deep
  flightd doctor ./lake --warnings-only --format json
  flightd doctor s3://lake/raw sales.orders --streaming-hours 12`,
		Args: expectArgs(1, math.MaxInt, "a PATH or ADDRESS"),
	}
	hours := cmd.Flags().Float64("streaming-hours", 2, "for how many `HOURS` a streaming reader may be down")
	deep := cmd.Flags().Bool("deep", false, "also read the footer of every base file, and every log block")
	report := &checkup{format: render.Table}
	cmd.Flags().VarP(&report.format, "format", "f", "table, or json (an object for each finding, one a line)")
	cmd.Flags().BoolVarP(&report.warningsOnly, "warnings-only", "w", false, "print only warnings, and tables that cannot be read")
	flags := declareConnectFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if report.format != render.Table && report.format != render.JSON {
			return errors.New("--format is table or json here; for another, query hudi_health('TABLE') with flightd sql")
		}
		report.out, report.notes = cmd.OutOrStdout(), cmd.ErrOrStderr()
		connection, err := flags.connect(cmd, args[0])
		if err != nil {
			return err
		}
		defer connection.Close()
		names, err := namesToCheck(cmd.Context(), connection.Client, args[1:])
		if err != nil {
			return err
		} else if len(names) == 0 && strings.HasPrefix(strings.ToLower(args[0]), "metaserver://") {
			return errors.New("a metaserver cannot list its tables; name those to check, such as sales.orders")
		} else if len(names) == 0 {
			return fmt.Errorf("%s has no Hudi table; a table is a directory that holds .hoodie", args[0])
		}
		var options string
		if cmd.Flags().Changed("streaming-hours") {
			options = ", streaming_hours => " + sqltext.Double(*hours)
		}
		if *deep {
			options += ", deep => true"
		}
		return checkTables(cmd.Context(), connection.Client, report, names, options)
	}
	return cmd
}

// namesToCheck returns the given names, or else those of all tables. Either way, it fails if the server does not answer.
func namesToCheck(ctx context.Context, server *client.Client, names []string) ([]string, error) {
	if len(names) > 0 {
		return names, server.Ping(ctx)
	}
	tables, err := server.Strings(ctx, "SELECT table_schema, table_name FROM information_schema.tables WHERE table_type <> 'VIEW' ORDER BY 1, 2")
	for _, table := range tables {
		names = append(names, catalog.Name{Schema: table["table_schema"], Table: table["table_name"]}.SQL())
	}
	return names, err
}

// checkTables reports the findings for each table, and continues past one that cannot be read.
func checkTables(ctx context.Context, server *client.Client, report *checkup, tables []string, options string) error {
	for _, table := range tables {
		rows, err := server.Strings(ctx, "FROM hudi_health("+sqltext.Text(table)+options+")")
		var findings []finding
		for _, row := range rows {
			findings = append(findings, finding{table, row["rule"], row["status"], row["found"], row["advice"]})
		}
		if ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		} else if err != nil {
			findings = []finding{{Table: table, Rule: "readable", Status: unreadable, Found: err.Error()}}
		}
		if err := report.add(table, findings); err != nil {
			return err
		}
	}
	return report.conclude()
}
