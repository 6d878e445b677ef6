// Soak holds a flightd server under mixed load while its table is written,
// compacted and cleaned. It fails on a wrong or stale answer, an unexpected
// error, a crash or a deadlock, on resident memory beyond 1.1 times the budget,
// and on goroutines or file handles that are left over. It needs Linux.
//
//	go build ./cmd/flightd && go run ./bench/soak
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"

	"hudiflight/bench/internal/flightd"
)

var (
	binary   = flag.String("flightd", "./flightd", "the server's binary")
	clients  = flag.Int("clients", 64, "how many clients ask at once")
	duration = flag.Duration("time", 15*time.Minute, "for how long")
	budget   = flag.String("memory", "1GiB", "the server's memory budget")
	logName  = flag.String("log", filepath.Join(os.TempDir(), "flightd-soak.log"), "where the server logs")
)

func main() {
	flag.Parse()
	if err := soak(); err != nil {
		fmt.Fprintf(os.Stderr, "FAILED; the server's log is %s\n%v\n", *logName, err)
		os.Exit(1)
	}
	fmt.Println("passed")
}

func soak() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	lake, err := os.MkdirTemp("", "flightd-soak-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(lake)
	tables, err := writeTables(lake)
	if err != nil {
		return err
	}
	log, err := os.Create(*logName)
	if err != nil {
		return err
	}
	defer log.Close()
	s, err := flightd.Start(*binary, lake, *budget, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Stop()) }()
	before, err := usageOf(s)
	if err != nil {
		return err
	}

	w, t := tables["ledger"].writer, &tally{counts: map[string][failed + 1]int{}}
	ctx, cancel := context.WithTimeout(ctx, *duration)
	defer cancel()
	load, ctx := errgroup.WithContext(ctx)
	load.Go(func() error { return w.run(ctx) })
	for i := range *clients {
		load.Go(func() error { return runClient(ctx, s, tables, rand.New(rand.NewPCG(1, uint64(i))), t) })
	}
	err = errors.Join(load.Wait(), t.report())
	fmt.Printf("\ncommits: %d\n", w.done.Load())
	return errors.Join(err, checkUsage(s, before))
}

func (t *tally) report() error {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(out, "\tright\tcancelled\tcleaned\tover budget\tfailed\t")
	errs := t.failures
	for _, k := range queryKinds {
		n := t.counts[k.name]
		fmt.Fprintf(out, "%s\t%d\t%d\t%d\t%d\t%d\t\n", k.name, n[right], n[cancelled], n[cleaned], n[limited], n[failed])
		// A server that refused every query would give no wrong answer, so nearly all must succeed.
		if !k.cancels && !k.careless && n[right] <= 10*n[limited] {
			errs = append(errs, fmt.Errorf("%s: too few were answered", k.name))
		}
	}
	return errors.Join(append(errs, out.Flush())...)
}
