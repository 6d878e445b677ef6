// Scale checks that a flightd server's cost grows no faster than its job. It writes synthetic tables at a size and
// at ten times that size, and measures the server's CPU time and peak memory for the same requests on both. It
// fails on a wrong answer, and if the CPU time grows more than 15 times. It needs Linux.
//
//	go build ./cmd/flightd && go run ./bench/scale
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"hudiflight/bench/internal/flightd"
)

var (
	binary  = flag.String("flightd", "./flightd", "the server's binary")
	budget  = flag.String("memory", "256MiB", "the server's memory budget")
	pattern = flag.String("run", "", "a regular expression that selects rows by their first two columns, as in 'files: count'")
	shrink  = flag.Int("shrink", 1, "divide every size by this")
	keep    = flag.String("keep", "", "a directory that keeps the tables for the next run")
)

const (
	growth   = 10
	maxRatio = 15
	// A shorter time counts as noiseFloor, since one garbage collection can double it.
	noiseFloor = 20 * time.Millisecond
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintf(os.Stderr, "FAILED\n%v\n", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	selected, err := regexp.Compile(*pattern)
	if err != nil {
		return err
	}
	root := *keep
	if root == "" {
		if root, err = os.MkdirTemp("", "flightd-scale-"); err != nil {
			return err
		}
		defer os.RemoveAll(root)
	}
	fmt.Println("| N counts | Request | 10 N | Cold CPU, s | Ratio | Warm CPU, s | Ratio | Peak MiB |\n|---|---|--:|--:|--:|--:|--:|--:|")
	var errs []error
	for _, d := range dimensions {
		for _, r := range d.requests {
			if name := d.name + ": " + r.name; selected.MatchString(name) && ctx.Err() == nil {
				if err := compare(ctx, root, d, r); err != nil {
					errs = append(errs, fmt.Errorf("%s: %w", name, err))
				}
			}
		}
	}
	return errors.Join(errs...)
}

// compare measures a request at both sizes, and prints a row of the report.
func compare(ctx context.Context, root string, d dimension, r request) error {
	n := d.largest / growth / *shrink
	small, err := measure(ctx, root, d, r, n)
	if err != nil {
		return err
	}
	large, err := measure(ctx, root, d, r, growth*n)
	if err != nil {
		return err
	}
	cold, warm := ratio(small.cold, large.cold), ratio(small.warm, large.warm)
	fmt.Printf("| %s | %s | %d | %.2f, %.2f | %.1f | %.2f, %.2f | %.1f | %d, %d |\n", d.name, r.name, growth*n,
		small.cold.Seconds(), large.cold.Seconds(), cold, small.warm.Seconds(), large.warm.Seconds(), warm, small.peak>>20, large.peak>>20)
	if worst := max(cold, warm); worst > maxRatio {
		return fmt.Errorf("%d times the job takes %.1f times the CPU", growth, worst)
	}
	return nil
}

func ratio(small, large time.Duration) float64 {
	return float64(max(large, noiseFloor)) / float64(max(small, noiseFloor))
}

// A cost is what a new server takes to answer a request twice.
type cost struct {
	cold, warm time.Duration // of CPU
	peak       int64         // resident bytes
}

func measure(ctx context.Context, root string, d dimension, r request, n int) (c cost, err error) {
	lake := filepath.Join(root, fmt.Sprint(d.name, " ", n))
	if err := writeOnce(lake, d, n); err != nil {
		return c, err
	}
	var log bytes.Buffer
	s, err := flightd.Start(*binary, lake, *budget, &log)
	if err != nil {
		return c, fmt.Errorf("%w\n%s", err, &log)
	}
	defer func() {
		if stopErr := s.Stop(); stopErr != nil {
			err = errors.Join(err, fmt.Errorf("%w\n%s", stopErr, &log))
		}
	}()
	client, err := s.Connect()
	if err != nil {
		return c, err
	}
	defer client.Close()
	for _, spent := range []*time.Duration{&c.cold, &c.warm} {
		if *spent, err = s.CPUTimeOf(func() error { return r.check(ctx, client, n) }); err != nil {
			return c, err
		}
	}
	c.peak, err = s.PeakResident()
	return c, err
}

// writeOnce writes a lake unless it exists. An interrupted run leaves none under that name.
func writeOnce(lake string, d dimension, n int) error {
	if _, err := os.Stat(lake); err == nil {
		return nil
	}
	draft := lake + ".draft"
	if err := errors.Join(os.RemoveAll(draft), d.write(draft, n)); err != nil {
		return err
	}
	return os.Rename(draft, lake)
}
