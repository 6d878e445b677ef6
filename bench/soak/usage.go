package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"runtime"
	"strconv"
	"time"

	"hudiflight/bench/internal/flightd"
)

const (
	allowedExcess = 1.1
	settleTime    = 30 * time.Second
	// keptMerges are the files in which the server keeps two merged states of the backlog.
	keptMerges = 2
)

// A usage is what a server holds, and its memory budget.
type usage struct{ goroutines, files, budget float64 }

func usageOf(s *flightd.Server) (_ usage, err error) {
	response, err := http.Get("http://" + s.Console + "/metrics")
	if err != nil {
		return usage{}, err
	}
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	figure := func(name string) float64 {
		match := regexp.MustCompile(`(?m)^` + name + `\s+(\S+)`).FindSubmatch(metrics)
		if match == nil {
			err = errors.Join(err, fmt.Errorf("the server does not report %s", name))
			return 0
		}
		value, parseErr := strconv.ParseFloat(string(match[1]), 64)
		err = errors.Join(err, parseErr)
		return value
	}
	u := usage{figure("go_goroutines"), figure("process_open_fds"), figure("flightd_memory_budget_bytes")}
	return u, err
}

// leaksSince reports whether more is held than a server keeps on purpose.
func (u usage) leaksSince(before usage) bool {
	// A worker thread of DuckDB's counts as a goroutine once it has called into Go. Two instances run queries.
	workers := 2 * float64(runtime.NumCPU())
	return u.goroutines > before.goroutines+workers || u.files > before.files+keptMerges
}

func checkUsage(s *flightd.Server, before usage) error {
	after, err := usageOf(s)
	for deadline := time.Now().Add(settleTime); err == nil && after.leaksSince(before) && time.Now().Before(deadline); {
		time.Sleep(time.Second)
		after, err = usageOf(s)
	}
	if err != nil {
		return err
	}
	peak, err := s.PeakResident()
	fmt.Printf("peak resident memory: %d MiB, %.2f times the budget\n", peak>>20, float64(peak)/after.budget)
	fmt.Printf("goroutines: %.0f before, %.0f after\nfile handles: %.0f before, %.0f after\n", before.goroutines, after.goroutines, before.files, after.files)
	if float64(peak) > allowedExcess*after.budget {
		err = errors.Join(err, errors.New("the server took too much memory"))
	}
	if after.leaksSince(before) {
		err = errors.Join(err, errors.New("goroutines or file handles are left over"))
	}
	return err
}
