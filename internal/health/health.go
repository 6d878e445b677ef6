// Package health reports on a table's condition, from its timeline and its files.
//
// [Check] applies a list of rules, such as whether cleaning and compaction keep up and whether
// the files can be read, and returns a [Finding] for each. [Freshness] tells how recent each
// partition's data is.
package health

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"hudiflight/fileindex"
	"hudiflight/internal/fault"
	"hudiflight/table"
)

// A Status is the verdict of a rule.
type Status string

// The verdicts.
const (
	OK      Status = "ok"
	Warn    Status = "warn"
	Unknown Status = "unknown" // the table does not record what the rule needs
)

// A Finding is the outcome of one rule.
type Finding struct {
	Rule   string
	Status Status
	Found  string
	Advice string // what to change; empty unless the status is [Warn]
}

// Options configure [Check]. All are optional.
type Options struct {
	// Now defaults to the present.
	Now time.Time
	// StreamingHours is how long a streaming reader may be down and still find the commits
	// that it missed. The default is 2.
	StreamingHours float64
	// Deep reads every live footer and log block, those of the metadata table too.
	Deep bool
}

var rules = []struct {
	name  string
	check func(*tableFacts) Finding
}{
	{"cleaning", (*tableFacts).cleaning},
	{"cleaning_daily", (*tableFacts).cleaningDaily},
	{"compaction_retention", (*tableFacts).compactionRetention},
	{"streaming_retention", (*tableFacts).streamingRetention},
	{"old_versions", (*tableFacts).oldVersions},
	{"history_reach", (*tableFacts).historyReach},
	{"log_backlog", (*tableFacts).logBacklog},
	{"stuck_instants", (*tableFacts).stuckInstants},
	{"small_files", (*tableFacts).smallFiles},
	{"metadata_table", (*tableFacts).metadataTable},
	{"merger", (*tableFacts).merger},
	{"data_files", (*tableFacts).dataFiles},
}

// Check applies every rule to a table's latest snapshot. It lists every partition. Without
// [Options.Deep], it opens only the data files that look damaged in that listing.
func Check(ctx context.Context, index *fileindex.Index, snapshot *table.Snapshot, options Options) ([]Finding, error) {
	options.Now, options.StreamingHours = cmp.Or(options.Now, time.Now()), cmp.Or(options.StreamingHours, 2)
	if hours := options.StreamingHours; !(hours > 0) || math.IsInf(hours, 0) {
		return nil, fault.Invalid("the hours that streaming readers want must be a positive number, not %v", hours)
	}
	facts, err := gatherFacts(ctx, index, snapshot, options)
	if err != nil {
		return nil, err
	}
	findings := make([]Finding, len(rules))
	for i, rule := range rules {
		findings[i] = rule.check(facts)
		findings[i].Rule = rule.name
	}
	return findings, nil
}

func ok(format string, args ...any) Finding {
	return Finding{Status: OK, Found: fmt.Sprintf(format, args...)}
}

func unknown(found string) Finding { return Finding{Status: Unknown, Found: found} }

// warnIf turns the finding into a warning with the formatted advice, if bad is true.
func (f Finding) warnIf(bad bool, format string, args ...any) Finding {
	if bad {
		f.Status, f.Advice = Warn, fmt.Sprintf(format, args...)
	}
	return f
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func duration(d time.Duration) string {
	switch {
	case d < 2*time.Minute:
		return fmt.Sprintf("%.1f seconds", d.Seconds())
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f minutes", d.Minutes())
	case d < 72*time.Hour:
		return fmt.Sprintf("%.0f hours", d.Hours())
	}
	return fmt.Sprintf("%.0f days", d.Hours()/24)
}
