package table

import (
	"context"
	"path"
	"strings"

	"hudiflight/internal/format/avro"
	"hudiflight/internal/format/logfile"
	"hudiflight/storage"
)

// archiveEntry is HoodieArchivedMetaEntry.
type archiveEntry struct {
	Requested string          `avro:"commitTime"`
	Action    string          `avro:"actionType"`
	State     string          `avro:"actionState"`
	Commit    *commitMetadata `avro:"hoodieCommitMetadata"`
	Replace   *commitMetadata `avro:"hoodieReplaceCommitMetadata"`
}

// readLogArchive adds to old the instants of an archive from before table version 8.
func (t *Timeline) readLogArchive(ctx context.Context, files []storage.Entry, old *archive) error {
	for _, file := range files {
		if name := path.Join(t.config.historyDir(), file.Name); strings.HasPrefix(file.Name, ".commits_.archive.") {
			if err := t.readArchiveLog(ctx, name, old); err != nil {
				return FileError(name, err)
			}
		}
	}
	return nil
}

func (t *Timeline) readArchiveLog(ctx context.Context, name string, old *archive) error {
	file, err := t.table.store.Open(ctx, name)
	if err != nil {
		return err
	}
	defer file.Close()
	index, err := logfile.Scan(name, file, file.Size())
	if err != nil {
		return err
	}
	for _, block := range index.Blocks {
		schema, err := avro.ParseCached(ctx, t.table.options.Cache, block.Schema)
		if err != nil {
			return err
		}
		datums, err := block.Datums(file)
		if err != nil {
			return err
		}
		for _, datum := range datums {
			var entry archiveEntry
			if err := schema.Unmarshal(datum, &entry); err != nil {
				return err
			} else if entry.State != "COMPLETED" && entry.State != "" {
				continue
			}
			instant, metadata := Instant{Requested: entry.Requested, Action: entry.Action, State: Completed}, &commitMetadata{}
			for _, recorded := range []*commitMetadata{entry.Commit, entry.Replace} {
				if recorded != nil {
					metadata = recorded
				}
			}
			old.add(archivedInstant{Instant: instant, commit: metadata.commit(instant)})
		}
	}
	return nil
}
