package table

import (
	"path"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/internal/format/logfile"
	"hudiflight/storage"
)

// From table version 10, a log is "native": a whole file in the base files' format, which holds one
// block. A slice can have both these and the older logs. Their names are not hidden:
//
//	<fileID>_<writeToken>_<instant>_<version>.<kind>.<format>

// The kinds of native log.
const (
	nativeRecords = "log"
	nativeDeletes = "deletes"
	nativeChanges = "cdc" // no part of a snapshot
)

// cutNativeKind returns the kind of a native log's name and what precedes it, or "" for any other name.
func cutNativeKind(name string) (stem, kind string) {
	stem, rest, _ := strings.Cut(name, ".")
	kind, format, _ := strings.Cut(rest, ".")
	if stem == "" || format == "" || strings.Contains(format, ".") || kind != nativeRecords && kind != nativeDeletes && kind != nativeChanges {
		return "", ""
	}
	return stem, kind
}

func nativeKind(name string) string {
	_, kind := cutNativeKind(name)
	return kind
}

// parseNativeLog is [parseFile] for the stem of a native log's name. It leaves the path to the caller.
func parseNativeLog(stem, kind string) (fileID string, file File) {
	rest, version := cutLast(stem, "_")
	number, err := strconv.ParseUint(version, 10, 30)
	if err != nil || kind == nativeChanges {
		return "", File{}
	}
	file.version, file.deletes = int(number)+1, kind == nativeDeletes
	rest, file.Instant = cutLast(rest, "_")
	fileID, file.writeToken = cutLast(rest, "_")
	return fileID, file
}

// isLogName tells logs from base files, given the name of either.
func isLogName(name string) bool { return strings.HasPrefix(name, ".") || nativeKind(name) != "" }

// compareKinds puts the records of one flush before its deletes, as Hudi's HoodieLogFile does.
func compareKinds(a, b File) int {
	switch {
	case a.deletes == b.deletes:
		return 0
	case a.deletes:
		return 1
	}
	return -1
}

// scanNativeLog ignores the recorded size, which may include that of the flush's deletes. The footer shows that the file is whole.
func scanNativeLog(log File, file storage.File) (*logfile.Index, error) {
	if format := path.Ext(log.Path)[1:]; format != "parquet" {
		return nil, fault.Unsupported("native logs in %s are not supported, only in Parquet; compact the table, or read its base files with hudi_query(..., 'read_optimized')", format)
	}
	return logfile.ScanNative(log.Path, file, file.Size(), log.Instant, log.deletes)
}

// flushMetadata is the part of a commit that lists all the logs of each write. It is decoded only
// from table version 10 on, since earlier lists repeat every log of the slice.
type flushMetadata struct {
	Writes map[string][]struct {
		Logs []string `json:"logFiles" avro:"logFiles"`
	} `json:"partitionToWriteStats" avro:"partitionToWriteStats"`
}

// addDeleteLogs adds a write for each log of deletes that was flushed with one of records. Hudi gives
// it none, and its loss would bring the deleted rows back unnoticed.
func (m *commitMetadata) addDeleteLogs(flushes flushMetadata, requested string) {
	for partition, listed := range flushes.Writes {
		named := map[string]bool{}
		for _, write := range m.Writes[partition] {
			named[write.Path] = true
		}
		for i, flush := range listed {
			records := m.Writes[partition][i]
			for _, name := range flush.Logs {
				if _, file := parseFile(path.Dir(records.Path), name); file.deletes && file.Instant == requested && !named[file.Path] {
					const unknownSize = 1 // A write of no bytes would count as no file.
					deletes := Write{FileID: records.FileID, Path: file.Path, PreviousCommit: records.PreviousCommit, Bytes: unknownSize}
					m.Writes[partition], named[file.Path] = append(m.Writes[partition], deletes), true
				}
			}
		}
	}
}

const layoutKey = "hoodie.table.storage.layout"

// checkLayout fails unless logs can be merged. A table in the LSM layout has the same files, but Hudi merges them by other rules.
func (c *Config) checkLayout() error {
	if layout := c.Get(layoutKey); layout != "" && !strings.EqualFold(layout, "default") {
		return fault.Unsupported("logs cannot be merged in the %s %s; compact the table, or read its base files with hudi_query(..., 'read_optimized')", layoutKey, layout)
	}
	return nil
}
