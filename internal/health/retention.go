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
	// paceCommits is how many of the latest commits set the table's pace.
	paceCommits = 30
)

func (s *survey) cleaning() Finding {
	if s.lastClean != "" {
		return ok("last cleaned at %s", s.lastClean)
	} else if s.oldFiles == 0 {
		return ok("no old versions to clean")
	}
	return ok("never cleaned in %s; old versions take %s in %s", count(len(s.writes), "commit"), size(s.oldBytes), count(s.oldFiles, "file")).
		warnIf(true, "set hoodie.clean.automatic=true on the writer, or schedule the cleaner; by default it begins after 10 commits")
}

func (s *survey) cleaningDaily() Finding {
	// A cleaner that finds nothing to delete leaves no trace.
	if s.oldFiles == 0 || len(s.writes) == 0 {
		return ok("no old versions to clean")
	}
	unclean, known := s.between(cmp.Or(s.lastClean, s.writes[0].Requested), s.writes[len(s.writes)-1].Requested)
	if !known {
		return unknown("the table's instants are not times")
	} else if unclean <= 0 {
		return ok("cleaned since the last commit")
	}
	return ok("written to for %s without a clean", span(unclean)).
		warnIf(unclean > 24*time.Hour, "run the cleaner at least daily: set hoodie.clean.automatic=true on the writer, or check the job that cleans")
}

func (s *survey) between(from, to string) (time.Duration, bool) {
	start, startErr := s.timeline.Time(from)
	end, endErr := s.timeline.Time(to)
	return end.Sub(start), startErr == nil && endErr == nil
}

// retained returns how many commits the last clean left readable, or 0 if that is not known.
func (s *survey) retained() (commits int) {
	// An archived clean gives only a bound.
	if !slices.ContainsFunc(s.timeline.Instants(), func(i table.Instant) bool { return i.Action == "clean" && i.Requested == s.lastClean }) {
		return 0
	}
	for _, write := range s.writes {
		if s.floor != "" && s.floor <= write.Requested && write.Requested < s.lastClean {
			commits++
		}
	}
	return commits
}

func (s *survey) compactionRetention() Finding {
	if !s.timeline.Config().MergeOnRead {
		return ok("copy-on-write tables are not compacted")
	}
	retained := s.retained()
	if retained == 0 {
		return unknown(noRetention)
	}
	// The delta commits before the last compaction and after it.
	var before, since int
	compacted := false
	for _, write := range s.writes {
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

func (s *survey) streamingRetention() Finding {
	retained := s.retained()
	if retained == 0 {
		return unknown(noRetention)
	}
	var gaps []time.Duration
	for i := max(len(s.writes)-paceCommits, 1); i < len(s.writes); i++ {
		if gap, known := s.between(s.writes[i-1].Requested, s.writes[i].Requested); known && gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return unknown("too few commits to tell their pace")
	}
	slices.Sort(gaps)
	pace := gaps[(len(gaps)-1)/2] // The median is not swayed by a pause.
	needed := math.Ceil(3600 * s.StreamingHours / pace.Seconds())
	return ok("retains %s, one every %s; %g hours take %.0f", count(retained, "commit"), span(pace), s.StreamingHours, needed).
		warnIf(float64(retained) < needed, "if the table has streaming readers, raise %s to %.0f", retainedSetting, needed)
}

func (s *survey) oldVersions() Finding {
	if s.timeline.Config().MergeOnRead {
		return ok("old versions take %s beside %s of current files", size(s.oldBytes), size(s.liveBytes))
	}
	return ok("old versions take %s beside %s of current files; retaining 1 commit would free %s", size(s.oldBytes), size(s.liveBytes), size(s.freeableBytes)).
		warnIf(s.freeableBytes > s.liveBytes, "lower %s, as far as 1 if nobody needs time travel or changes", retainedSetting)
}

func (s *survey) historyReach() Finding {
	first := slices.IndexFunc(s.writes, func(write table.Instant) bool { return write.Requested >= s.floor })
	switch {
	case len(s.writes) == 0:
		return ok("no commits yet")
	case first == 0:
		return ok("time travel and changes reach back to the first commit, %s", s.writes[0].Requested)
	case first < 0: // A restore has undone the oldest commit that was retained.
		first = len(s.writes) - 1
	}
	oldest, kept := s.writes[first], len(s.writes)-first
	return ok("time travel reaches back to %s and changes to checkpoint %s: %d of %s", oldest.Requested, oldest.Checkpoint(), kept, count(len(s.writes), "commit")).
		warnIf(kept == 1, "only the latest state can be read; for time travel or changes, raise %s", retainedSetting)
}
