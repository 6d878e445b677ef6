// Package parallel overlaps small reads, to hide an object store's latency.
package parallel

import (
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"hudiflight/internal/fault"
)

const workers = 16

// Map calls fetch for each input, several at a time, and returns the results in order. If any call
// fails, it returns one of the errors.
func Map[In, Out any](inputs []In, fetch func(In) (Out, error)) ([]Out, error) {
	return MapWith(workers, inputs, fetch)
}

// Do makes some calls at the same time. If any fails, it returns one of the errors.
func Do(calls ...func() error) error {
	_, err := Map(calls, func(call func() error) (struct{}, error) { return struct{}{}, call() })
	return err
}

// MapWith is [Map] with up to the given number of calls at a time.
func MapWith[In, Out any](workers int, inputs []In, fetch func(In) (Out, error)) ([]Out, error) {
	outputs := make([]Out, len(inputs))
	var taken atomic.Int64
	work := func() (err error) {
		defer taken.Store(int64(len(inputs))) // After a failure, the others stop too.
		defer fault.Recover(&err)
		for i := taken.Add(1) - 1; i < int64(len(inputs)) && err == nil; i = taken.Add(1) - 1 {
			outputs[i], err = fetch(inputs[i])
		}
		return err
	}
	if min(len(inputs), workers) <= 1 {
		return outputs, work()
	}
	var group errgroup.Group
	for range min(len(inputs), workers) {
		group.Go(work)
	}
	return outputs, group.Wait()
}
