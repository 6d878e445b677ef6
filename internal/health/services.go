package health

import (
	"cmp"
	"path"
	"time"

	"hudiflight/table"
)

const (
	// Hudi's defaults are to compact after 5 commits, and to fill files to 120 MiB.
	maxLogWrites  = 10
	maxLogBytes   = 120 << 20
	smallBytes    = 12 << 20
	maxSmallFiles = 10

	maxPending = time.Hour
)

func (f *tableFacts) logBacklog() Finding {
	// Before table version 8, many commits can append to one log.
	appends := map[string]int{}
	for _, commit := range f.timeline.Commits() {
		for partition, writes := range commit.Writes {
			for _, write := range writes {
				appends[path.Join(partition, path.Base(write.Path))]++
			}
		}
	}
	var groups, backlogged, most int
	var total int64
	for _, slice := range f.slices {
		if len(slice.Logs) == 0 {
			continue
		}
		writes, bytes := 0, int64(0)
		for _, log := range slice.Logs {
			writes, bytes = writes+max(appends[log.Path], 1), bytes+log.Size
		}
		if writes > maxLogWrites || bytes > max(maxLogBytes, slice.Bytes()-bytes) {
			backlogged++
		}
		groups, most, total = groups+1, max(most, writes), total+bytes
	}
	if groups == 0 {
		return ok("no logs await compaction")
	}
	return ok("%s of logs in %s, with up to %s in one", size(total), count(groups, "file group"), count(most, "write")).
		warnIf(backlogged > 0, "logs pile up in %s: set hoodie.compact.inline=true on the writer, or check the job that compacts", count(backlogged, "file group"))
}

func (f *tableFacts) stuckInstants() Finding {
	var oldest table.Instant
	var pending int
	var age time.Duration
	for _, instant := range f.timeline.Instants() {
		if instant.State == table.Completed {
			continue
		}
		if pending++; pending == 1 || f.timeline.Age(instant, f.Now) > age {
			oldest, age = instant, f.timeline.Age(instant, f.Now)
		}
	}
	if pending == 0 {
		return ok("nothing is pending")
	}
	return ok("%s pending; the %s at %s has been %s for at least %s", count(pending, "instant"), oldest.Action, oldest.Requested, oldest.State, duration(age)).
		warnIf(age > maxPending, "if its job has died, run a table service again or roll a write back; until then it holds back archiving and cleaning")
}

func (f *tableFacts) smallFiles() Finding {
	small, total, worst := map[string]int{}, 0, ""
	for _, slice := range f.slices {
		if slice.Bytes() >= smallBytes || slice.Base.MayBeSkeleton() { // A skeleton is small whatever its rows take.
			continue
		}
		total++
		if small[slice.Partition]++; small[slice.Partition] > small[worst] {
			worst = slice.Partition
		}
	}
	if total == 0 {
		return ok("no file group is below %s", size(smallBytes))
	}
	return ok("%d of %s below %s, %d of them in %s", total, count(len(f.slices), "file group"), size(smallBytes), small[worst], cmp.Or(worst, "the table's root")).
		warnIf(small[worst] > maxSmallFiles, "cluster the table (hoodie.clustering.inline=true), or with a bucket index use fewer buckets")
}
