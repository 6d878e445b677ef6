package table

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"hudiflight/storage"
)

// An Instant is one action on a timeline. Times are strings of digits,
// yyyyMMddHHmmssSSS in the writer's zone, and compare as strings.
type Instant struct {
	// Requested identifies the instant in file names, log blocks and rows.
	Requested string
	// Completed is empty while the action is pending, and before table version 8.
	Completed string
	Action    string // commit, deltacommit, replacecommit, compaction, clean...
	State     State

	file storage.Entry // the timeline file of its latest state; zero once archived
}

// instantBytes is about what an [Instant] takes in memory, with its strings.
const instantBytes = 200

// A State is how far an action has come.
type State uint8

// The states, in order.
const (
	Requested State = iota
	Inflight
	Completed
)

func (s State) String() string { return [...]string{"requested", "inflight", "completed"}[s] }

// IsWrite reports whether the action adds or replaces data files.
func (i Instant) IsWrite() bool {
	switch i.Action {
	case "commit", "deltacommit", "replacecommit", "compaction", "logcompaction", "clustering":
		return true
	}
	return false
}

// Checkpoint returns the time that places a completed instant in a range of changes: its
// completion time from table version 8 on, and its requested time before.
//
// It is never earlier than the requested time. An upgrade to version 8 takes completion times
// from the files' modification times, which another time zone or a coarse clock can put before
// the request.
func (i Instant) Checkpoint() string { return max(i.Completed, i.Requested) }

var instantName = regexp.MustCompile(`^(\d+)(?:_(\d+))?\.([a-z]+)(?:\.(requested|inflight))?$`)

func isInstantFile(file storage.Entry) bool { return !file.IsDir && instantName.MatchString(file.Name) }

// parseInstants returns the instants that a timeline's files record, each in its latest state,
// ordered by requested time.
func parseInstants(files []storage.Entry) []Instant {
	type identity struct{ requested, action string }
	latest := map[identity]Instant{}
	for _, file := range files {
		name := instantName.FindStringSubmatch(file.Name)
		if name == nil || file.IsDir {
			continue
		}
		instant := Instant{Requested: name[1], Completed: name[2], Action: name[3], State: Completed, file: file}
		switch {
		case name[3] == "inflight":
			instant.Action, instant.State = "commit", Inflight
		case name[4] == "inflight":
			instant.State = Inflight
		case name[4] == "requested":
			instant.State = Requested
		}
		// A write is identified by its time alone, because its action can change as it
		// completes: a compaction becomes a commit. Other actions need their name too, because
		// a savepoint has the same time as the write that it saves.
		id := identity{instant.Requested, instant.Action}
		if instant.IsWrite() {
			id.action = ""
		}
		if earlier, ok := latest[id]; !ok || earlier.State < instant.State {
			latest[id] = instant
		}
	}
	instants := make([]Instant, 0, len(latest))
	for _, instant := range latest {
		instants = append(instants, instant)
	}
	slices.SortFunc(instants, func(a, b Instant) int {
		return cmp.Or(strings.Compare(a.Requested, b.Requested), strings.Compare(a.Action, b.Action))
	})
	return instants
}

// Archived reports whether the instant has left the active timeline.
func (i Instant) Archived() bool { return i.file.Name == "" }

// Modified returns when the instant's file was last written, or the zero time if it is archived.
func (i Instant) Modified() time.Time { return i.file.Modified }
