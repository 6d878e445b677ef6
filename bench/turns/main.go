// Turns times one user's key look-ups on the benchmark's lake: first on a quiet server, and then while
// another user keeps many heavy queries waiting. It fails if a query does, or if the 99th percentile
// under that load misses the target. It needs Linux.
//
//	go build ./cmd/flightd && go run ./bench/turns DIR/lake
package main

import (
	"context"
	"crypto/md5"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"log"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/metadata"

	"hudiflight/bench/internal/flightd"
)

var (
	binary   = flag.String("flightd", "./flightd", "the server's binary")
	budget   = flag.String("memory", "8GiB", "the server's memory budget")
	heavy    = flag.Int("heavy", 64, "how many heavy queries are kept waiting")
	duration = flag.Duration("time", time.Minute, "for how long")
	target   = flag.Duration("target", 250*time.Millisecond, "the most that the 99th percentile may be under load")
	logName  = flag.String("log", filepath.Join(os.TempDir(), "flightd-turns.log"), "where the server logs")
)

const (
	eventRows = 1_000_000
	// A look-up is sent at each interval, whether or not the last has been answered, so that a slow spell counts in full.
	interval = 50 * time.Millisecond
)

var heavyQueries = []string{
	"SELECT l_orderkey, l_comment FROM lineitem ORDER BY l_comment",
	"SELECT o_orderpriority, sum(l_extendedprice), max(l_comment) FROM orders JOIN lineitem ON l_orderkey = o_orderkey GROUP BY ALL",
	"SELECT count(*), max(total) FROM (SELECT sum(l_quantity) AS total FROM lineitem_mor GROUP BY l_partkey, l_suppkey)",
	"FROM lineitem",
}

func main() {
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: turns [flags] LAKE")
	} else if err := measure(context.Background(), flag.Arg(0)); err != nil {
		log.Fatalf("FAILED; the server's log is %s\n%v", *logName, err)
	}
	fmt.Println("passed")
}

func measure(ctx context.Context, lake string) (err error) {
	heavyToken, lightToken := rand.Text(), rand.Text()
	s, err := start(lake, fmt.Sprintf("users: {heavy: {token: %s}, light: {token: %s}}", heavyToken, lightToken))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Stop()) }()
	light, err := connect(s, lightToken)
	if err != nil {
		return err
	}
	defer light.Close()
	if _, err := light.lookUps(ctx, "warm-up", *duration/6); err != nil {
		return err
	} else if _, err := light.lookUps(ctx, "quiet", *duration/6); err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	load, ctx := errgroup.WithContext(ctx)
	var answered atomic.Int64
	for i := range *heavy {
		load.Go(func() error { return keepBusy(ctx, s, heavyToken, i, &answered) })
	}
	// Each query works freely at first, so the moment at which they all arrive is timed apart.
	p99, err := light.lookUps(ctx, "onset", *duration/12)
	if err == nil {
		p99, err = light.lookUps(ctx, "loaded", *duration)
	}
	stop()
	if err := errors.Join(load.Wait(), err); err != nil {
		return err
	}
	fmt.Printf("%d heavy queries were answered meanwhile\n", answered.Load())
	if answered.Load() == 0 {
		return errors.New("the heavy queries made no progress")
	} else if p99 > *target {
		return fmt.Errorf("the 99th percentile is above %s", *target)
	}
	return nil
}

func start(lake, config string) (*flightd.Server, error) {
	dir, err := os.MkdirTemp("", "flightd-turns-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "flightd.yaml")
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		return nil, err
	}
	log, err := os.Create(*logName)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	return flightd.Start(*binary, lake, *budget, log, "--config", path)
}

// keepBusy sends one heavy query after another until ctx ends.
func keepBusy(ctx context.Context, s *flightd.Server, token string, first int, answered *atomic.Int64) error {
	c, err := connect(s, token)
	if err != nil {
		return err
	}
	defer c.Close()
	for i := first; ; i++ {
		sql := heavyQueries[i%len(heavyQueries)]
		if _, err := c.count(ctx, sql); ctx.Err() != nil {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", sql, err)
		}
		answered.Add(1)
	}
}

// A client is one user's connection.
type client struct {
	*flightsql.Client
	token string
}

func connect(s *flightd.Server, token string) (client, error) {
	c, err := s.Connect()
	return client{c, token}, err
}

// lookUps asks for random keys, prints the latencies and returns their 99th percentile.
func (c client) lookUps(ctx context.Context, name string, length time.Duration) (time.Duration, error) {
	latencies, began := make([]time.Duration, length/interval+1), time.Now()
	asking, ctx := errgroup.WithContext(ctx)
	for i := 0; i < len(latencies) && ctx.Err() == nil; i++ {
		due := began.Add(time.Duration(i) * interval)
		time.Sleep(time.Until(due))
		asking.Go(func() error {
			sql := fmt.Sprintf("SELECT amount FROM events WHERE id = '%x'", md5.Sum([]byte(strconv.Itoa(mathrand.IntN(eventRows)))))
			rows, err := c.count(ctx, sql)
			if latencies[i] = time.Since(due); err == nil && rows != 1 {
				err = fmt.Errorf("%s gave %d rows", sql, rows)
			}
			return err
		})
	}
	if err := asking.Wait(); err != nil {
		return 0, err
	}
	slices.Sort(latencies)
	percentile := func(p int) time.Duration { return latencies[(len(latencies)-1)*p/100].Round(100 * time.Microsecond) }
	fmt.Printf("%-8s %5d look-ups: p50 %s, p99 %s, max %s\n", name, len(latencies), percentile(50), percentile(99), percentile(100))
	return percentile(99), nil
}

// count runs a query, and returns the number of its rows.
func (c client) count(ctx context.Context, sql string) (rows int64, _ error) {
	ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+c.token)
	info, err := c.Execute(ctx, sql)
	if err != nil {
		return 0, err
	}
	stream, err := c.DoGet(ctx, info.Endpoint[0].Ticket)
	if err != nil {
		return 0, err
	}
	defer stream.Release()
	for stream.Next() {
		rows += stream.RecordBatch().NumRows()
	}
	return rows, stream.Err()
}
