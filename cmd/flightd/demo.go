package main

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"hudiflight/cmd/flightd/internal/config"
	"hudiflight/cmd/flightd/internal/demo"
	"hudiflight/planner"
)

const demoConsole = "127.0.0.1:31338"

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show a few queries on sample tables",
		Long: `Unpack two small Hudi tables into a temporary directory, and show a join, time
travel, changes and pruning on them. With --serve, go on to serve them until
Ctrl-C, with the web console at ` + demoConsole + ` unless --console says otherwise.`,
		Args: expectArgs(0, 0, "no argument, since the demo brings its own tables"),
	}
	keepServing := cmd.Flags().Bool("serve", false, "keep serving the tables afterwards")
	config.Declare(cmd.Flags(), "listen", "console", "postgres", "insecure", "dialect")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		settings, err := config.LoadReloadable(cmd.Flags(), os.Environ())
		if err != nil {
			return err
		}
		dir, err := os.MkdirTemp("", "flightd-demo-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		if tour, err := demo.Unpack(dir); err != nil {
			return err
		} else if err := showTour(cmd, tour, dir, settings.Config); err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		if !*keepServing {
			fmt.Fprintln(out, "To ask your own questions, run `flightd demo --serve`, or `flightd sql PATH` on your own tables.")
			return nil
		}
		fmt.Fprintf(out, "Serving %s until Ctrl-C. Open the console, or pass the Flight SQL address to `flightd sql`.\n", dir)
		// As a flag, the address outlasts a reload.
		if err := cmd.Flags().Set("console", cmp.Or(settings.Console, demoConsole)); err != nil {
			return err
		} else if settings, err = settings.Reload(); err != nil {
			return err
		}
		return serve(cmd.Context(), []string{dir}, settings, out, quietLog(cmd, settings.Config))
	}
	return cmd
}

func showTour(cmd *cobra.Command, tour []demo.Step, dir string, settings *config.Config) error {
	connection, err := serveInProcess(cmd, dir, settings, planner.DuckDB.String())
	if err != nil {
		return err
	}
	defer connection.Close()
	p := &printer{client: connection.Client, out: cmd.OutOrStdout(), notes: io.Discard}
	for _, step := range tour {
		fmt.Fprintf(p.out, "-- %s\n%s;\n\n", step.About, step.SQL)
		if err := p.print(cmd.Context(), step.SQL, true); err != nil {
			return err
		}
		fmt.Fprintln(p.out)
	}
	return nil
}
