package cdc

import (
	"context"
	"errors"
	"iter"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/fault"
	"hudiflight/table"
)

// pollInterval leaves most of a second for reading a commit.
const pollInterval = 200 * time.Millisecond

// ErrSchemaChanged ends a follower whose images no longer fit the table's
// columns. Following again from its last position loses nothing.
var ErrSchemaChanged = errors.New("the table's columns have changed")

// A Feed is a table's live feed of changes. Any number of followers share its one poll of the
// timeline. It has no goroutine: the first follower that needs a newer timeline polls for all
// of them.
type Feed struct {
	table *table.Table

	lock     chan struct{} // a mutex that a context can interrupt
	polled   time.Time     // when the last poll began
	timeline *table.Timeline
}

// NewFeed returns the feed of a table. Keep one for each table.
func NewFeed(t *table.Table) *Feed { return &Feed{table: t, lock: make(chan struct{}, 1)} }

// next returns a timeline that was read after a moment, and when its reading began.
func (f *Feed) next(ctx context.Context, after time.Time) (*table.Timeline, time.Time, error) {
	select {
	case <-ctx.Done():
		return nil, after, ctx.Err()
	case f.lock <- struct{}{}:
		defer func() { <-f.lock }()
	}
	if !f.polled.After(after) {
		select {
		case <-ctx.Done():
			return nil, after, ctx.Err()
		case <-time.After(time.Until(f.polled.Add(pollInterval))):
		}
		began := time.Now()
		timeline, err := f.table.Timeline(ctx)
		if errors.Is(err, table.ErrNotFound) {
			return nil, after, fault.Gone("the table was removed, or is being recreated: %w", err)
		} else if err != nil {
			return nil, after, err
		}
		f.polled, f.timeline = began, timeline
	}
	return f.timeline, f.polled, nil
}

// An Event is what a follower reports. Exactly one field is set.
type Event struct {
	// Batch holds changes of one commit, and is valid until the next event unless retained.
	Batch arrow.RecordBatch
	// End is the position after a commit. It comes after the commit's last change, and also
	// for a commit with no changes. Save it to resume from there.
	End *Position
	// Waiting is the requested time of an unfinished write that holds back later
	// commits, as happens before table version 8, and while a commit's file is
	// being written. Each is reported once.
	Waiting string
}

// A Follower reads a table's changes from a start on, without end.
type Follower struct {
	feed    *Feed
	backlog *Changes
	opened  time.Time
}

// Follow returns a follower that begins after start, which is as for [NewRange]. It checks the
// start, and fixes the schema of the batches.
func (f *Feed) Follow(ctx context.Context, start string, options Options) (*Follower, error) {
	timeline, err := f.table.Timeline(ctx)
	if err != nil {
		return nil, err
	}
	follower := &Follower{feed: f, opened: time.Now()}
	r, err := parseRange(ctx, timeline, start, "")
	if err != nil {
		return nil, err
	}
	// A date before the table's first commit is a normal start. An exact checkpoint from
	// before it can only have come from another table.
	if checkpoint := strings.TrimSpace(start); checkpoint == r.start.Since && r.lastSeen < 0 {
		return nil, fault.Gone("the table has no commit at or before the checkpoint %s, so it was recreated, or the checkpoint is another table's; start from 'earliest' for all that it has", checkpoint)
	} else if follower.backlog, err = r.Changes(ctx, options); err != nil {
		return nil, err
	}
	return follower, nil
}

// Schema returns the schema of the batches.
func (f *Follower) Schema() *arrow.Schema { return f.backlog.schema }

// Start returns the position before the first event. A consumer that starts
// from [Latest] saves it, so that a restart does not begin at a later one.
func (f *Follower) Start() Position { return f.backlog.source.positionAfter(0) }

// Events yields what [Changes.Read] would for each commit as it completes, and
// marks where commits end. It ends only with an error, such as the context's.
// A restore or a recreation that removes a received commit gives [table.ErrGone].
func (f *Follower) Events(ctx context.Context) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		if err := f.run(ctx, func(event Event) bool { return yield(event, nil) }); !errors.Is(err, errStopped) {
			yield(Event{}, err)
		}
	}
}

func (f *Follower) run(ctx context.Context, yield func(Event) bool) (err error) {
	changes, seen, blocker := f.backlog, f.opened, ""
	for {
		r := changes.source
		if err := changes.events(ctx, yield); err != nil {
			return err
		} else if r.blocker != "" && r.blocker != blocker {
			if blocker = r.blocker; !yield(Event{Waiting: blocker}) {
				return errStopped
			}
		}
		timeline := r.timeline
		for timeline == r.timeline {
			if timeline, seen, err = f.feed.next(ctx, seen); err != nil {
				return err
			}
		}
		position := r.Position()
		if r, err = newRange(ctx, timeline, position, afterAll); err != nil {
			return err
		} else if changes, err = r.Changes(ctx, changes.options); err != nil {
			return err
		} else if !changes.schema.Equal(f.Schema()) {
			return fault.Gone("%w, and a stream cannot change its schema; follow again from the last position, at checkpoint %q", ErrSchemaChanged, position.Checkpoint)
		}
	}
}
