package flight

import (
	"context"
	"time"
)

// A plan holds its tables' commits in memory, and its ticket may lie unread for an hour. So one that holds
// minShelvedBytes is shelved after a while: only its pins are kept, and it is planned again when it is read.
const (
	shelveAfter     = 2 * time.Second
	minShelvedBytes = 32 << 10
)

func (s *service) shelve(user, id string) {
	r, ok := s.results.get(user, id)
	if !ok || r.Size() < minShelvedBytes || !r.IsPinned() {
		return
	}
	pins, err := r.Pins()
	if err != nil {
		return // The plan is as good as before.
	}
	shelved := *r
	shelved.Result, shelved.pins = r.Shelved(), pins
	_ = s.results.replace(user, id, &shelved, r.bytes) // It needs no more room.
}

func (s *service) unshelve(ctx context.Context, r *result) (*result, error) {
	if r.pins == nil {
		return r, nil
	}
	planned, err := s.session(ctx).Unshelve(ctx, r.Result, r.pins)
	if err != nil {
		return nil, err
	}
	ready := *r
	ready.Result, ready.encodedSchema = planned, encodeResultSchema(forCaller(ctx, planned.Schema))
	return &ready, nil
}
