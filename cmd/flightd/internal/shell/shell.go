// Package shell reads SQL statements: from a script, or from a person at a
// terminal, with history and completion.
package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"

	"hudiflight/internal/render"
	"hudiflight/internal/textfile"
)

// Statements yields the statements of a script, each as soon as it is complete. The last needs no semicolon.
// spark tells whether the next statement is in Spark's dialect, where a backslash escapes a quote.
func Statements(script io.Reader, spark func() bool) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		input := splitter{spark: spark}
		lines := bufio.NewScanner(textfile.NewReader(script))
		lines.Buffer(nil, maxLineBytes)
		for lines.Scan() {
			for statement := range input.add(lines.Text()) {
				if !yield(statement, nil) {
					return
				}
			}
		}
		if err := lines.Err(); err != nil {
			yield("", fmt.Errorf("reading statements, in lines of up to %d MiB: %w", maxLineBytes>>20, err))
		} else if input.depth > 0 {
			yield("", errors.New("the statements end inside a comment; close it with */"))
		} else if rest := input.rest(); rest != "" {
			yield(rest, nil)
		}
	}
}

const maxLineBytes = 64 << 20

// A Shell is an interactive SQL prompt on the process's terminal.
type Shell struct {
	// Run runs a statement and shows its result: all of it, or a screenful. Ctrl-C ends its context.
	Run   func(ctx context.Context, statement string, all bool) error
	Names Names
	// Spark is as for [Statements].
	Spark func() bool
	// History is the file that keeps statements between runs, if any.
	History string
}

// Interact runs statements until the user leaves or ctx ends. If one fails, it prints the error and continues. It takes
// over the process's handling of Ctrl-C.
func (s Shell) Interact(ctx context.Context) error {
	signal.Reset(os.Interrupt)
	editor := liner.NewLiner()
	defer editor.Close()
	input := splitter{spark: s.Spark}
	editor.SetCtrlCAborts(true)
	editor.SetMultiLineMode(true)
	editor.SetTabCompletionStyle(liner.TabCircular) // A list would first cut the word to the choices' common prefix, which is empty if they differ in quoting or case.
	editor.SetWordCompleter(func(line string, at int) (string, []string, string) {
		head, tail := string([]rune(line)[:at]), string([]rune(line)[at:])
		word := lastWord(head)
		head = strings.TrimSuffix(head, word)
		return head, complete(ctx, s.Names, input.pending.String()+line, head, word), tail
	})
	if file, err := os.Open(s.History); err == nil {
		_, _ = editor.ReadHistory(file) // What precedes a damaged line is still of use.
		file.Close()
	}

	fmt.Println(greeting)
	var last string
	for ctx.Err() == nil {
		line, err := readLine(ctx, editor, input.open())
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
			input.rest()
			continue
		case errors.Is(err, io.EOF):
			fmt.Println()
			return nil
		case err != nil:
			return err
		}
		if c, ok := readCommand(line, input.open()); ok && !input.inQuote() {
			if c.quit {
				return nil
			}
			s.remember(editor, strings.TrimSpace(line))
			s.obey(ctx, c, last)
			continue
		}
		for statement := range input.add(line) {
			if entry, ok := oneLine(statement, s.Spark); ok {
				s.remember(editor, entry)
			}
			if last = statement; !s.run(ctx, statement, false) {
				break
			}
		}
	}
	return ctx.Err()
}

// obey carries out a command. last is the statement that ran before it, if any.
func (s Shell) obey(ctx context.Context, c command, last string) {
	switch {
	case c.help:
		fmt.Println(help)
	case c.sql != "":
		s.run(ctx, c.sql, true)
	case c.err != nil:
		printError(c.err)
	case last == "":
		printError(errors.New("no query has run yet"))
	case c.repeatAll:
		s.run(ctx, last, true)
	}
}

// readLine returns when ctx ends. The editor cannot be interrupted, so its goroutine then remains until the process
// exits.
func readLine(ctx context.Context, editor *liner.State, continued bool) (string, error) {
	prompt := "hudi> "
	if continued {
		prompt = "  ... "
	}
	var line string
	read := make(chan error, 1)
	go func() {
		var err error
		line, err = editor.Prompt(prompt)
		read <- err
	}()
	select {
	case err := <-read:
		return line, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// run reports whether the statement succeeded.
func (s Shell) run(ctx context.Context, statement string, all bool) bool {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	err := s.Run(ctx, statement, all)
	if err != nil {
		printError(err)
	}
	return err == nil
}

func printError(err error) {
	fmt.Fprintln(os.Stderr, "Error:", render.EscapeControlsInLines(err.Error()))
}

// remember adds a line to the history.
func (s *Shell) remember(editor *liner.State, entry string) {
	if len(entry) > maxEntryBytes {
		return
	}
	editor.AppendHistory(entry)
	if err := s.saveHistory(editor); err != nil {
		fmt.Fprintln(os.Stderr, "The history will not be kept:", err)
		s.History = ""
	}
}

func (s Shell) saveHistory(editor *liner.State) error {
	if s.History == "" {
		return nil
	} else if err := os.MkdirAll(filepath.Dir(s.History), 0o700); err != nil {
		return err
	}
	var history strings.Builder
	_, _ = editor.WriteHistory(&history) // A Builder cannot fail.
	return os.WriteFile(s.History, []byte(history.String()), 0o600)
}

// maxEntryBytes is the longest line that the editor reads back from a history.
const maxEntryBytes = 4000

// oneLine joins a statement into one line for the history. It returns false if that would change its meaning, as with a
// line break inside a string.
func oneLine(statement string, spark func() bool) (string, bool) {
	s := splitter{spark: spark}
	var entry strings.Builder
	for line := range strings.Lines(statement + "\n") {
		for at := 0; at < len(line); {
			quoted := s.closer != ""
			length, _ := s.scan(line[:at], line[at:])
			if token := line[at : at+length]; !strings.HasSuffix(token, "\n") {
				entry.WriteString(token)
			} else if quoted {
				return "", false
			} else {
				entry.WriteByte(' ') // For the line's ending, or the comment that runs to it.
			}
			at += length
		}
	}
	return strings.TrimSpace(entry.String()) + ";", true
}
