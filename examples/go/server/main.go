// Serves a lake over Flight SQL from a program of your own, to the user ann:
//
//	PASSWORD=... go run ./examples/go/server LAKE [CERTIFICATE KEY]
package main

import (
	"context"
	"crypto/tls"
	"errors"
	"log"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"time"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/prometheus/client_golang/prometheus"

	hudi "hudiflight"
	"hudiflight/flight"
	"hudiflight/planner"
)

func main() {
	if len(os.Args) != 2 && len(os.Args) != 4 || os.Getenv("PASSWORD") == "" {
		log.Fatal("usage: PASSWORD=... server LAKE [CERTIFICATE KEY]")
	}
	if err := serve(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func serve(location string, keyPair []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	lake, err := hudi.OpenLake(ctx, location, hudi.LakeOptions{})
	if err != nil {
		return err
	}
	plans, err := planner.New(lake.Catalog(), planner.Options{
		Memory: 1 << 30, TempDir: os.TempDir(), MaxStatementBytes: 64 << 10, MaxNesting: 100,
		Allocator: memory.NewGoAllocator(), Log: slog.Default(),
	})
	if err != nil {
		return err
	}
	defer plans.Close()

	options, err := serverOptions(ctx, keyPair)
	if err != nil {
		return err
	}
	defer options.Queries.Wait() // The planner must outlive every query.
	listener, err := net.Listen("tcp", "127.0.0.1:31337")
	if err != nil {
		return err
	}
	server := flight.NewServer(plans, lake.Catalog(), options)
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener); stop() }()

	<-ctx.Done()
	deadline, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	return errors.Join(server.Shutdown(deadline), <-served)
}

// serverOptions shows every option. None is required.
func serverOptions(ctx context.Context, keyPair []string) (flight.Options, error) {
	options := flight.Options{
		Queries: flight.NewRunner(flight.RunnerOptions{
			Limits:  flight.Limits{Running: 8, Time: 5 * time.Minute},
			Metrics: prometheus.DefaultRegisterer,
		}),
		TicketKey:      []byte(os.Getenv("TICKET_KEY")),
		TicketLifetime: 10 * time.Minute,
		MaxPrepared:    100,
		Version:        "example",
		Log:            slog.Default(),
	}
	if len(keyPair) == 2 {
		certificate, err := tls.LoadX509KeyPair(keyPair[0], keyPair[1])
		if err != nil {
			return options, err
		}
		options.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	hash, err := flight.HashPassword(os.Getenv("PASSWORD"))
	if err != nil {
		return options, err
	}
	options.Auth, err = flight.NewAuthenticator(ctx, flight.AuthOptions{
		Accounts: map[string]flight.Account{"ann": {PasswordHash: hash, Tables: []string{"trips", "sales.*"}}},
	})
	return options, err
}
