package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func isRegularFile(out io.Writer) bool {
	file, ok := out.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// terminalSize returns zeros for what is not a terminal.
func terminalSize(out io.Writer) (width, height int) {
	if !isTerminal(out) {
		return 0, 0
	}
	width, height, _ = term.GetSize(int(out.(*os.File).Fd()))
	return cmp.Or(max(width, 0), 80), cmp.Or(max(height, 0), 24)
}

const (
	progressDelay    = time.Second // A quicker export shows none.
	progressInterval = 200 * time.Millisecond
)

// A progress counts the rows and bytes written, for display.
type progress struct {
	out         io.Writer
	began       time.Time
	rows, bytes atomic.Int64
}

func (p *progress) Write(data []byte) (int, error) {
	p.bytes.Add(int64(len(data)))
	return p.out.Write(data)
}

func (p *progress) String() string {
	return fmt.Sprintf("%d rows, %.1f MB, %.1f s", p.rows.Load(), float64(p.bytes.Load())/1e6, time.Since(p.began).Seconds())
}

// show keeps a progress line on a terminal up to date, until stop is called and clears it.
func (p *progress) show(terminal io.Writer) (stop func()) {
	const clearLine = "\r\x1b[K"
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for wait := progressDelay; ; wait = progressInterval {
			select {
			case <-time.After(wait):
				fmt.Fprint(terminal, clearLine, p)
			case <-stopped:
				fmt.Fprint(terminal, clearLine)
				return
			}
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
	}
}
