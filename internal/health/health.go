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

// Options say what a table is held to. All are optional.
type Options struct {
	// Now defaults to the present.
	Now time.Time
	// StreamingHours is for how long a streaming reader may be down. The default is 2.
	StreamingHours float64
	// Deep reads every live footer and log block, those of the metadata table too.
	Deep bool
}

var rules = []struct {
	name  string
	judge func(*survey) Finding
}{
	{"cleaning", (*survey).cleaning},
	{"cleaning_daily", (*survey).cleaningDaily},
	{"compaction_retention", (*survey).compactionRetention},
	{"streaming_retention", (*survey).streamingRetention},
	{"old_versions", (*survey).oldVersions},
	{"history_reach", (*survey).historyReach},
	{"log_backlog", (*survey).logBacklog},
	{"stuck_instants", (*survey).stuckInstants},
	{"small_files", (*survey).smallFiles},
	{"metadata_table", (*survey).metadataTable},
	{"merger", (*survey).merger},
	{"data_files", (*survey).dataFiles},
}

// Check judges a table's latest snapshot, with a finding for every rule. It
// lists every partition, and unless it is deep opens only the data files that look damaged.
func Check(ctx context.Context, index *fileindex.Index, snapshot *table.Snapshot, options Options) ([]Finding, error) {
	options.Now, options.StreamingHours = cmp.Or(options.Now, time.Now()), cmp.Or(options.StreamingHours, 2)
	if hours := options.StreamingHours; !(hours > 0) || math.IsInf(hours, 0) {
		return nil, fault.Invalid("the hours that streaming readers want must be a positive number, not %v", hours)
	}
	s, err := takeSurvey(ctx, index, snapshot, options)
	if err != nil {
		return nil, err
	}
	findings := make([]Finding, len(rules))
	for i, rule := range rules {
		findings[i] = rule.judge(s)
		findings[i].Rule = rule.name
	}
	return findings, nil
}

func ok(format string, args ...any) Finding {
	return Finding{Status: OK, Found: fmt.Sprintf(format, args...)}
}

func unknown(found string) Finding { return Finding{Status: Unknown, Found: found} }

// warnIf turns the finding into a warning with advice, if it is bad.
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

func span(d time.Duration) string {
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
