package table

import (
	"context"
	"fmt"
	"slices"

	"hudiflight/internal/fault"
)

// A Pin lists the commits of a latest snapshot, so that another process can read the same
// state after newer commits have appeared.
type Pin struct {
	// The pinned commits are all those requested before Before, plus those whose requested
	// times are in Writes, which is sorted.
	Before string   `json:"before"`
	Writes []string `json:"writes"`
}

// Pin returns the pin of the snapshot that [Timeline.Latest] returns.
func (t *Timeline) Pin() Pin {
	pin := Pin{Before: t.archivedBefore}
	for _, commit := range t.commits {
		pin.Writes = append(pin.Writes, commit.Requested)
	}
	slices.Sort(pin.Writes)
	return pin
}

// Pinned returns the snapshot that a pin describes. It fails with [ErrGone] if one of its
// commits has been undone, or its files have been cleaned.
func (t *Timeline) Pinned(ctx context.Context, pin Pin) (*Snapshot, error) {
	if now := t.Pin(); now.Before == pin.Before && slices.Equal(now.Writes, pin.Writes) {
		return t.Latest(ctx)
	}
	for _, requested := range pin.Writes {
		if t.writes[requested].State == Completed {
			continue
		} else if old, err := t.readArchive(ctx); err != nil {
			return nil, err
		} else if _, archived := old.writes[requested]; !archived {
			return nil, fault.Gone("the commit %s has been undone since the query began; run it again", requested)
		}
	}
	includes := func(requested string) bool {
		_, listed := slices.BinarySearch(pin.Writes, requested)
		return listed || requested < pin.Before
	}
	if earliestRetained, err := t.CleanedBefore(ctx); err != nil {
		return nil, err
	} else if earliestRetained != "" && !includes(earliestRetained) {
		return nil, fault.Gone("the cleaner has removed files since the query began; run it again")
	}
	return t.snapshot(ctx, &Snapshot{id: fmt.Sprint("pinned ", pin), includes: includes, past: true})
}
