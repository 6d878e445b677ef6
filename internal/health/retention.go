package health

import (
	"cmp"
	"math"
	"slices"
	"time"

	"hudiflight/table"
)

const (
	retainedSetting = "hoodie.clean.commits.retained (hoodie.cleaner.commits.retained before Hudi 1.0)"
	noRetention     = "no clean has recorded how many commits the writer retains"
	// intervalCommits is how many of the latest commits the usual interval between commits is
	// taken from.
	intervalCommits = 30
)

func (f *tableFacts) cleaning() Finding {
	if f.lastClean != "" {
		return ok("last cleaned at %s", f.lastClean)
	} else if f.oldFiles == 0 {
		return ok("no old versions to clean")
	}
	return ok("never cleaned in %s; old versions take %s in %s", count(len(f.writes), "commit"), size(f.oldBytes), count(f.oldFiles, "file")).
		warnIf(true, "set hoodie.clean.automatic=true on the writer, or schedule the cleaner; by default it begins after 10 commits")
}

func (f *tableFacts) cleaningDaily() Finding {
	// A cleaner that finds nothing to delete leaves no trace.
	if f.oldFiles == 0 || len(f.writes) == 0 {
		return ok("no old versions to clean")
	}
	sinceClean, known := f.between(cmp.Or(f.lastClean, f.writes[0].Requested), f.writes[len(f.writes)-1].Requested)
	if !known {
		return unknown("the table's instants are not times")
	} else if sinceClean <= 0 {
		return ok("cleaned since the last commit")
	}
	return ok("written to for %s without a clean", duration(sinceClean)).
		warnIf(sinceClean > 24*time.Hour, "run the cleaner at least daily: set hoodie.clean.automatic=true on the writer, or check the job that cleans")
}

func (f *tableFacts) between(from, to string) (time.Duration, bool) {
	start, startErr := f.timeline.Time(from)
	end, endErr := f.timeline.Time(to)
	return end.Sub(start), startErr == nil && endErr == nil
}

// retained returns how many commits the last clean left readable, or 0 if that is not known.
func (f *tableFacts) retained() (commits int) {
	// For an archived clean, only a bound on the oldest retained commit is known.
	if !slices.ContainsFunc(f.timeline.Instants(), func(i table.Instant) bool { return i.Action == "clean" && i.Requested == f.lastClean }) {
		return 0
	}
	for _, write := range f.writes {
		if f.earliestRetained != "" && f.earliestRetained <= write.Requested && write.Requested < f.lastClean {
			commits++
		}
	}
	return commits
}

func (f *tableFacts) compactionRetention() Finding {
	if !f.timeline.Config().MergeOnRead {
		return ok("copy-on-write tables are not compacted")
	}
	retained := f.retained()
	if retained == 0 {
		return unknown(noRetention)
	}
	// The delta commits before the last compaction and after it.
	var before, since int
	compacted := false
	for _, write := range f.writes {
		switch write.Action {
		case "commit", "compaction":
			before, since, compacted = since, 0, true
		case "deltacommit":
			since++
		}
	}
	gap := max(before, since)
	if !compacted && gap < retained {
		return unknown("no compaction has run yet")
	}
	return ok("retains %s, with %d between compactions", count(retained, "commit"), gap).
		warnIf(retained <= gap, "raise %s above %d, or lower hoodie.compact.inline.max.delta.commits", retainedSetting, gap)
}

func (f *tableFacts) streamingRetention() Finding {
	retained := f.retained()
	if retained == 0 {
		return unknown(noRetention)
	}
	var gaps []time.Duration
	for i := max(len(f.writes)-intervalCommits, 1); i < len(f.writes); i++ {
		if gap, known := f.between(f.writes[i-1].Requested, f.writes[i].Requested); known && gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return unknown("too few commits to tell their pace")
	}
	slices.Sort(gaps)
	interval := gaps[(len(gaps)-1)/2] // The median is not swayed by a pause.
	needed := math.Ceil(3600 * f.StreamingHours / interval.Seconds())
	return ok("retains %s, one every %s; %g hours take %.0f", count(retained, "commit"), duration(interval), f.StreamingHours, needed).
		warnIf(float64(retained) < needed, "if the table has streaming readers, raise %s to %.0f", retainedSetting, needed)
}

func (f *tableFacts) oldVersions() Finding {
	if f.timeline.Config().MergeOnRead {
		return ok("old versions take %s beside %s of current files", size(f.oldBytes), size(f.liveBytes))
	}
	return ok("old versions take %s beside %s of current files; retaining 1 commit would free %s", size(f.oldBytes), size(f.liveBytes), size(f.freeableBytes)).
		warnIf(f.freeableBytes > f.liveBytes, "lower %s, as far as 1 if nobody needs time travel or changes", retainedSetting)
}

func (f *tableFacts) historyReach() Finding {
	first := slices.IndexFunc(f.writes, func(write table.Instant) bool { return write.Requested >= f.earliestRetained })
	switch {
	case len(f.writes) == 0:
		return ok("no commits yet")
	case first == 0:
		return ok("time travel and changes reach back to the first commit, %s", f.writes[0].Requested)
	case first < 0: // A restore has undone the oldest commit that was retained.
		first = len(f.writes) - 1
	}
	oldest, kept := f.writes[first], len(f.writes)-first
	return ok("time travel reaches back to %s and changes to checkpoint %s: %d of %s", oldest.Requested, oldest.Checkpoint(), kept, count(len(f.writes), "commit")).
		warnIf(kept == 1, "only the latest state can be read; for time travel or changes, raise %s", retainedSetting)
}
