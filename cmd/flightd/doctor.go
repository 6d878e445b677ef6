package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"hudiflight/catalog"
	"hudiflight/cmd/flightd/internal/client"
	"hudiflight/internal/health"
	"hudiflight/internal/render"
	"hudiflight/internal/sqltext"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor PATH-or-ADDRESS [TABLE...]",
		Short: "Check how well tables are kept up",
		Long: `Judge the files, merger, cleaning, compaction, retention and metadata of every
table, or of those named, and say what to change. The exit status is 1 if there is
a warning or a table cannot be read. hudi_health('TABLE') gives the same findings
in SQL.

` + connectHelp,
		Example: `  flightd doctor ./lake --deep
  flightd doctor s3://lake/raw sales.orders --streaming-hours 12`,
		Args: expectArgs(1, math.MaxInt, "a PATH or ADDRESS"),
	}
	hours := cmd.Flags().Float64("streaming-hours", 2, "for how many `HOURS` a streaming reader may be down")
	deep := cmd.Flags().Bool("deep", false, "also read the footer of every base file, and every log block")
	flags := declareConnectFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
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
		return checkTables(cmd.Context(), connection.Client, cmd.OutOrStdout(), names, options)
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

// checkTables prints the findings for each table, and continues past one that cannot be read.
func checkTables(ctx context.Context, server *client.Client, out io.Writer, tables []string, options string) error {
	var unhealthy []string
	for i, table := range tables {
		findings, err := server.Strings(ctx, "FROM hudi_health("+sqltext.Text(table)+options+")")
		if ctx.Err() != nil {
			return err
		} else if err != nil {
			findings = []map[string]string{{"status": "error", "rule": "readable", "found": err.Error()}}
		}
		if i > 0 {
			fmt.Fprintln(out)
		}
		if warned := printFindings(out, table, findings); warned || err != nil {
			unhealthy = append(unhealthy, table)
		}
	}
	if len(unhealthy) > 0 {
		return fmt.Errorf("attention is needed for %d of %d tables: %s", len(unhealthy), len(tables), strings.Join(unhealthy, ", "))
	}
	return nil
}

func printFindings(out io.Writer, table string, findings []map[string]string) (warned bool) {
	width := 0
	for _, finding := range findings {
		width = max(width, len(finding["rule"]))
	}
	line := func(status, rule, text string) {
		fmt.Fprintln(out, render.EscapeControls(fmt.Sprintf("  %-7s  %-*s  %s", status, width, rule, text)))
	}
	fmt.Fprintln(out, render.EscapeControls(table))
	for _, finding := range findings {
		if line(finding["status"], finding["rule"], finding["found"]); finding["advice"] != "" {
			line("", "", "→ "+finding["advice"])
		}
		warned = warned || finding["status"] == string(health.Warn)
	}
	return warned
}
