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

func bytesOf(files []table.File) (bytes int64) {
	for _, file := range files {
		bytes += file.Size
	}
	return bytes
}

func (s *survey) logBacklog() Finding {
	// Before table version 8, many commits can append to one log.
	appends := map[string]int{}
	for _, commit := range s.timeline.Commits() {
		for partition, writes := range commit.Writes {
			for _, write := range writes {
				appends[path.Join(partition, path.Base(write.Path))]++
			}
		}
	}
	var groups, piled, most int
	var total int64
	for _, slice := range s.slices {
		if len(slice.Logs) == 0 {
			continue
		}
		writes, bytes := 0, bytesOf(slice.Logs)
		for _, log := range slice.Logs {
			writes += max(appends[log.Path], 1)
		}
		if writes > maxLogWrites || bytes > max(maxLogBytes, bytesOf(slice.Files())-bytes) {
			piled++
		}
		groups, most, total = groups+1, max(most, writes), total+bytes
	}
	if groups == 0 {
		return ok("no logs await compaction")
	}
	return ok("%s of logs in %s, with up to %s in one", size(total), count(groups, "file group"), count(most, "write")).
		warnIf(piled > 0, "logs pile up in %s: set hoodie.compact.inline=true on the writer, or check the job that compacts", count(piled, "file group"))
}

func (s *survey) stuckInstants() Finding {
	var oldest table.Instant
	var pending int
	var age time.Duration
	for _, instant := range s.timeline.Instants() {
		if instant.State == table.Completed {
			continue
		}
		if pending++; pending == 1 || s.timeline.Age(instant, s.Now) > age {
			oldest, age = instant, s.timeline.Age(instant, s.Now)
		}
	}
	if pending == 0 {
		return ok("nothing is pending")
	}
	return ok("%s pending; the %s at %s has been %s for at least %s", count(pending, "instant"), oldest.Action, oldest.Requested, oldest.State, span(age)).
		warnIf(age > maxPending, "if its job has died, run a table service again or roll a write back; until then it holds back archiving and cleaning")
}

func (s *survey) smallFiles() Finding {
	small, total, worst := map[string]int{}, 0, ""
	for _, slice := range s.slices {
		if bytesOf(slice.Files()) >= smallBytes {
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
	return ok("%d of %s below %s, %d of them in %s", total, count(len(s.slices), "file group"), size(smallBytes), small[worst], cmp.Or(worst, "the table's root")).
		warnIf(small[worst] > maxSmallFiles, "cluster the table (hoodie.clustering.inline=true), or with a bucket index use fewer buckets")
}
