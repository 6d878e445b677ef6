package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"

	"hudiflight/cdc"
	"hudiflight/cmd/flightd/internal/client"
	"hudiflight/internal/render"
	"hudiflight/internal/sqltext"
	"hudiflight/internal/textfile"
)

const reconnectDelay = time.Second

func tailCommand() *cobra.Command {
	var t tail
	cmd := &cobra.Command{
		Use:   "tail PATH-or-ADDRESS TABLE",
		Short: "Print a table's changes as they are committed",
		Long: `Print each insert, update and delete as a line of JSON, in commit order, and
wait for more. With --checkpoint the same command resumes after a stop or a
crash: it loses nothing, and repeats at most the commit that it was printing.

` + connectHelp,
		Example: `  flightd tail ./lake trips
  flightd tail grpc://127.0.0.1:31337 sales.orders --from earliest --checkpoint orders.pos >> orders.jsonl`,
		Args: expectArgs(2, 2, "a PATH or ADDRESS, and a table's name"),
	}
	cmd.Flags().StringVar(&t.position, "from", cdc.Latest, "begin after this `START`: earliest, latest, a checkpoint, or a date and time")
	cmd.Flags().StringVar(&t.checkpoint, "checkpoint", "", "save the position in this `FILE` after each commit; a saved one overrides --from")
	flags := declareConnectFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := t.loadPosition(); err != nil {
			return err
		}
		connection, err := flags.connect(cmd, args[0])
		if err != nil {
			return err
		}
		defer connection.Close()
		t.client, t.table, t.out, t.notes = connection.Client, args[1], cmd.OutOrStdout(), cmd.ErrOrStderr()
		endPartialLine(t.out)
		return t.run(cmd.Context())
	}
	return cmd
}

// A tail prints a table's live feed.
type tail struct {
	client     *client.Client
	table      string
	out, notes io.Writer
	checkpoint string // the file's name, if any
	position   string // the start of the changes not yet printed
}

func (t *tail) loadPosition() error {
	saved, err := textfile.Read(t.checkpoint)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("--checkpoint: %w", err)
	}
	t.position = cmp.Or(strings.TrimSpace(string(saved)), t.position)
	return nil
}

// endPartialLine finishes a partial line that a killed tail left in the output file, which would otherwise corrupt the
// next line. The shell opened the file for writing only, so this works only where it can be reopened through /dev/fd.
func endPartialLine(out io.Writer) {
	if !isRegularFile(out) {
		return
	}
	file, err := os.Open(fmt.Sprintf("/dev/fd/%d", out.(*os.File).Fd()))
	if err != nil {
		return
	}
	defer file.Close()
	if _, err := file.Seek(-1, io.SeekEnd); err == nil {
		if last, _ := io.ReadAll(file); len(last) == 1 && last[0] != '\n' {
			fmt.Fprintln(out)
		}
	}
}

// run follows the table until ctx ends. It reconnects after a change of the table's columns, and after losing a server
// that it has reached before.
func (t *tail) run(ctx context.Context) error {
	for reached := false; ; {
		followed, err := t.follow(ctx)
		reached = reached || followed
		switch {
		case ctx.Err() != nil:
			return nil
		case strings.Contains(err.Error(), cdc.ErrSchemaChanged.Error()):
			fmt.Fprintln(t.notes, "The table's columns have changed.")
		case reached && client.Code(err) == codes.Unavailable:
			if followed {
				fmt.Fprintln(t.notes, "Trying again, because", render.EscapeControls(err.Error()))
			}
			select {
			case <-ctx.Done():
			case <-time.After(reconnectDelay):
			}
		default:
			return err
		}
	}
}

// follow reads one stream, and reports whether any of it arrived. It always ends with an error.
func (t *tail) follow(ctx context.Context) (followed bool, _ error) {
	result, err := t.client.Query(ctx, fmt.Sprintf("FROM hudi_changes(%s, %s, follow => true)", sqltext.Text(t.table), sqltext.Text(t.position)))
	if err != nil {
		return false, err
	}
	lines, err := render.New(t.out, result.Schema, render.Options{Format: render.JSON})
	if err != nil {
		return false, err
	}
	for batch, err := range result.Batches(ctx) {
		if err == nil {
			err = lines.Write(batch.Rows)
		}
		if err == nil && len(batch.Mark) > 0 {
			err = t.handleMark(batch.Mark)
		}
		if err != nil {
			return followed, err
		} else if !followed {
			fmt.Fprintf(t.notes, "Following %s.\n", t.table)
		}
		followed = true
	}
	return followed, errors.New("the server ended the feed")
}

// handleMark acts on a live feed's mark, which is either a position to save or the name of an unfinished write that
// delays the feed.
func (t *tail) handleMark(mark []byte) error {
	var held struct{ Waiting string }
	if err := json.Unmarshal(mark, &held); err == nil && held.Waiting != "" {
		fmt.Fprintf(t.notes, "Later commits wait behind the unfinished write %s.\n", render.EscapeControls(held.Waiting))
		return nil
	}
	position, err := cdc.ParsePosition(string(mark))
	if err != nil {
		return err
	} else if t.position = position.String(); t.checkpoint == "" {
		return nil
	}
	// Sync the lines first, so that the saved position is never ahead of them, even after a power cut.
	if isRegularFile(t.out) {
		if err := t.out.(*os.File).Sync(); err != nil {
			return err
		}
	}
	return replaceFile(t.checkpoint, func(file io.Writer) error {
		_, err := fmt.Fprintln(file, t.position)
		return err
	})
}
