// Package demo holds two small tables that Hudi wrote, and a tour of queries on
// them. testdata/generate/demo.py writes the tables.
package demo

import (
	"archive/zip"
	_ "embed"
	"io/fs"
	"os"
	"path"
	"strings"
)

//go:embed lake.zip
var lake string

// A Step is one query of the tour, and its explanation.
type Step struct{ About, SQL string }

// Unpack writes the tables trips and drivers into an empty directory, and returns the tour.
func Unpack(dir string) ([]Step, error) {
	files, err := zip.NewReader(strings.NewReader(lake), int64(len(lake)))
	if err != nil {
		return nil, err
	}
	commits, err := fs.Glob(files, "trips/.hoodie/timeline/*_*.deltacommit")
	if err != nil {
		return nil, err
	}
	// The third commit is the last before the updates and deletes.
	requested, completed, _ := strings.Cut(strings.TrimSuffix(path.Base(commits[2]), ".deltacommit"), "_")
	return tour(requested, completed), os.CopyFS(dir, files)
}

func tour(instant, checkpoint string) []Step {
	return []Step{{
		"trips is merge-on-read: three commits of inserts, one of tips, one of deletes.",
		`SELECT requested, completed, operation FROM hudi_timeline('trips')
WHERE action = 'deltacommit' ORDER BY requested`,
	}, {
		"Queries see base files and logs merged, and have all of DuckDB's SQL.",
		`SELECT name, city, count(*) AS trips, sum(fare) AS fares
FROM trips JOIN drivers USING (driver_id)
GROUP BY ALL ORDER BY fares DESC LIMIT 4`,
	}, {
		"Time travel: the table before the tips and the deletes, and now.",
		`SELECT 'then' AS state, count(*) AS trips, sum(tip) AS tips
FROM trips AT (VERSION => '` + instant + `')
UNION ALL SELECT 'now', count(*), sum(tip) FROM trips ORDER BY trips DESC`,
	}, {
		"What changed in between, although the writer kept no CDC log.",
		`SELECT op, before.trip_id, before.city, before.tip AS was, after.tip AS now
FROM hudi_changes('trips', '` + checkpoint + `') ORDER BY instant, before.trip_id`,
	}, {
		"Hudi's indexes narrow a look-up to 2 of the table's 12 file slices.",
		`SELECT step, partitions, slices
FROM hudi_explain($$ FROM trips WHERE rider = 'rider-043' $$) LIMIT 3`,
	}}
}
