// Flightd serves Apache Hudi tables over Arrow Flight SQL.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	_ "time/tzdata" // Tables name their writers' zones, which a container may not know.

	"github.com/spf13/cobra"
)

// version is set by the linker in a release.
var version string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks a command to finish, and a second one ends the process.
	context.AfterFunc(ctx, stop)
	if err := rootCommand(os.Args[1:]).ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "flightd:", err)
		if exit, ok := errors.AsType[exitError](err); ok {
			os.Exit(exit.status)
		}
		os.Exit(1)
	}
}

func rootCommand(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:           "flightd",
		Short:         "Serve Apache Hudi tables over Arrow Flight SQL",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetArgs(protectComments(args))
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		demoCommand(),
		serveCommand(),
		checkConfigCommand(),
		sqlCommand(),
		tailCommand(),
		doctorCommand(),
		hashPasswordCommand(),
	)
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
