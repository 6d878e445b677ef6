package table

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
)

// ParseFileName returns the file group and the instant that the name of a base
// or log file carries. ok is false for any other file, CDC logs included.
func ParseFileName(name string) (fileID, instant string, ok bool) {
	fileID, file := parseFile("", name)
	return fileID, file.Instant, fileID != ""
}

// parseFile parses the name of a base file or a log file. fileID is "" for any other name.
//
//	<fileID>_<writeToken>_<instant>.<format>
//	.<fileID>_<instant>.log.<version>[_<writeToken>]
//	<fileID>_<writeToken>_<instant>_<version>.<log or deletes>.<format>
//
// It also takes the names of external files: see [externalSuffix]. It runs for every file of a
// table, where a regular expression would dominate the cost of a listing.
func parseFile(partition, name string) (fileID string, file File) {
	var rest string
	if marked, external := strings.CutSuffix(name, externalSuffix); external {
		return parseExternalFile(partition, marked)
	} else if log, hidden := strings.CutPrefix(name, "."); hidden {
		var version string
		rest, version = cutLast(log, ".log.")
		version, file.writeToken, _ = strings.Cut(version, "_")
		number, err := strconv.ParseUint(version, 10, 30)
		if err != nil || strings.Trim(file.writeToken, digits+"-") != "" {
			return "", File{}
		}
		file.version = int(number) + 1
		fileID, file.Instant = cutLast(rest, "_")
	} else if stem, kind := cutNativeKind(name); kind != "" {
		fileID, file = parseNativeLog(stem, kind)
	} else if stem, format := cutLast(name, "."); slices.Contains([]string{"parquet", "orc", "hfile", "lance"}, format) {
		rest, file.Instant = cutLast(stem, "_")
		fileID, file.writeToken = cutLast(rest, "_")
	}
	if fileID == "" || fileID[0] == '.' || !isInstant(file.Instant) {
		return "", File{}
	}
	file.Path = path.Join(partition, name)
	return fileID, file
}

const digits = "0123456789"

func isInstant(text string) bool { return text != "" && strings.Trim(text, digits) == "" }

// cutLast splits text around the last separator. Without one, both parts are empty.
func cutLast(text, separator string) (before, after string) {
	if at := strings.LastIndex(text, separator); at >= 0 {
		return text[:at], text[at+len(separator):]
	}
	return "", ""
}

// CheckFileName fails unless a file's name has a known form. Call it for files that a commit
// or the metadata table says are part of the table: skipping one of those would lose its rows.
func CheckFileName(partition, name string) error {
	if isKnownName(name) {
		return nil
	}
	return fault.Unsupported("%s is recorded as part of the table, but is named like no base file or log file that flightd supports; rewrite the table with Hudi 0.10 to 1.2",
		path.Join(partition, name))
}

// isKnownName accepts base files and log files, and also CDC logs and partition markers, which
// hold none of a snapshot's rows.
func isKnownName(name string) bool {
	_, _, ok := ParseFileName(name)
	return ok || strings.HasSuffix(name, ".cdc") || nativeKind(name) == nativeChanges || strings.HasPrefix(name, ".hoodie_partition_metadata")
}

// firstUnknownFile returns the alphabetically first path whose name has an unknown form, or
// "".
func firstUnknownFile(byPartition map[string][]Write) (first string) {
	for _, writes := range byPartition {
		for _, write := range writes {
			named := write.Path != "" && write.Path != "null" // A task that wrote nothing names no file.
			if named && !isKnownName(path.Base(write.Path)) && (first == "" || write.Path < first) {
				first = write.Path
			}
		}
	}
	return first
}
