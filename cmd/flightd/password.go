package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"hudiflight/internal/server/auth"
)

func hashPasswordCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hash-password",
		Short: "Hash a password for the configuration file",
		Long:  "Read a password from the terminal or standard input, and print its hash for users.NAME.password_hash.",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("type the password when asked, or pipe it in: an argument would show in the shell's history")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			password, err := readPassword(cmd)
			if err != nil {
				return err
			}
			hash, err := auth.HashPassword(password)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), hash)
			return err
		},
	}
}

func readPassword(cmd *cobra.Command) (string, error) {
	if file, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		// In raw mode Ctrl-C ends the line instead of the process, so the terminal gets its echo back.
		state, err := term.MakeRaw(int(file.Fd()))
		if err != nil {
			return "", err
		}
		password, err := term.NewTerminal(file, "").ReadPassword("Password: ")
		return password, errors.Join(err, term.Restore(int(file.Fd()), state))
	}
	lines := bufio.NewScanner(cmd.InOrStdin())
	lines.Scan()
	return lines.Text(), lines.Err()
}
