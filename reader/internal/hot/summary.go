package hot

import (
	"slices"
	"unique"

	"hudiflight/internal/packed"
)

// A table sums up every block that has been kept of some files with one [FileKey.Table], evicted
// ones too. It leaves the store with the last of those files.
type table struct {
	summaries []*packed.Summary // by column
	files     int
}

func (t *table) size() (bytes int64) {
	for _, summary := range t.summaries {
		if summary != nil {
			bytes += packed.SummaryBytes
		}
	}
	return bytes
}

// A Survey tells what the store knows of the values in some of a table's files.
type Survey struct {
	store *Store
	table *table // or nil
	// complete says by column whether the table's summary covers all files that were added.
	complete []bool
}

// Survey starts with no files.
func (s *Store) Survey(key unique.Handle[any]) *Survey {
	s.mu.RLock()
	defer s.mu.RUnlock()
	survey := &Survey{store: s, table: s.tables[key]}
	if survey.table != nil {
		for _, summary := range survey.table.summaries {
			survey.complete = append(survey.complete, summary != nil)
		}
	}
	return survey
}

// Add takes in a file.
func (v *Survey) Add(key FileKey) {
	v.store.mu.RLock()
	defer v.store.mu.RUnlock()
	f := v.store.files[key]
	if f == nil || f.table != v.table {
		v.AddUnknown()
		return
	}
	for column := range v.complete {
		v.complete[column] = v.complete[column] && f.HasAll(column)
	}
}

// AddUnknown takes in rows of which nothing is known.
func (v *Survey) AddUnknown() { clear(v.complete) }

// AnyComplete reports whether some column's summary covers all that was added.
func (v *Survey) AnyComplete() bool { return slices.Contains(v.complete, true) }

// Column returns a column's summary, or nil, and whether it covers all that was added. It may cover other rows too.
func (v *Survey) Column(column int) (_ *packed.Summary, complete bool) {
	if v.table == nil {
		return nil, false
	}
	v.store.mu.RLock()
	defer v.store.mu.RUnlock()
	return v.table.summaries[column], v.complete[column]
}
