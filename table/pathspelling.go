package table

import (
	"net/url"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

const (
	// nullPartition stands for null and for the empty string.
	nullPartition = "__HIVE_DEFAULT_PARTITION__"
	// maxSegments and maxSlashes bound the work on a path, and on one value, with very many slashes.
	maxSegments, maxSlashes = 16, 6
)

// mayBeNull also knows the names that older releases of Spark's and Flink's writers used.
func mayBeNull(text string) bool {
	return text == nullPartition || text == "default" || text == "__DEFAULT_PARTITION__"
}

// split visits each way to deal a path's segments out to the fields, until visit
// returns false. With below set, later fields may get none, and the last text
// may be open: the start of a value that goes on in a subdirectory.
func (p *partitioning) split(path string, below bool, visit func(texts []string, open bool) bool) bool {
	var deal func(texts, rest []string) bool
	deal = func(texts, rest []string) bool {
		at := len(texts)
		if len(rest) == 0 {
			whole := at < len(p.fields) && !below || visit(texts, false)
			return whole && (!below || !p.mayGoOn(&p.fields[at-1], texts[at-1]) || visit(texts, true))
		}
		if at == len(p.fields) || p.hive && !strings.HasPrefix(rest[0], p.fields[at].name+"=") {
			return true
		}
		most := len(rest)
		if !below {
			most -= len(p.fields) - at - 1 // Each later field needs a segment.
		}
		for n := 1; n <= most; n++ {
			text := strings.Join(rest[:n], "/")
			if !deal(append(slices.Clip(texts), text), rest[n:]) {
				return false
			} else if n < most && !p.mayGoOn(&p.fields[at], text) {
				break
			}
		}
		return true
	}
	segments := strings.Split(path, "/")
	return path != "" && len(segments) <= maxSegments && deal(nil, segments)
}

// mayGoOn reports whether a field's text can continue after a slash. A date
// can after "2024" and "2024/01", but not once it is whole.
func (p *partitioning) mayGoOn(field *partitionField, text string) bool {
	if field.opaque || field.clock != nil || arrow.IsBaseBinary(field.column.Type.ID()) {
		return true
	}
	const numeric = digits + "/.E" // 1.0E-5 has a dash too.
	return strings.Trim(strings.TrimPrefix(text, field.name+"="), numeric) == "" && p.ranges(field, text, false) == nil
}

// spellings returns the values that a field's part of a path may stand for, the
// likeliest first. Writers have been known to ignore
// the properties, or not to record them. all is false if there are too many to list.
func (p *partitioning) spellings(field *partitionField, text string) (texts []string, all bool) {
	texts = []string{text}
	consider := func(likely bool, change func(string) string) {
		for _, text := range slices.Backward(slices.Clone(texts)) {
			if changed := change(text); changed != text && likely {
				texts = slices.Insert(texts, 0, changed)
			} else if changed != text {
				texts = append(texts, changed)
			}
		}
	}
	if p.hive {
		texts[0] = strings.TrimPrefix(text, field.name+"=")
	} else {
		consider(true, func(text string) string { return strings.TrimPrefix(text, field.name+"=") })
	}
	// Slash-separated dates turn every dash of any value into a slash: a/b/c may also be a-b/c, a/b-c or a-b-c.
	slashes := strings.Count(text, "/")
	if all = true; slashes > 0 && maySlashDashes(field, text) {
		consider(p.slashedDates || p.encoded, func(text string) string { return strings.ReplaceAll(text, "/", "-") })
		if all = slashes <= maxSlashes; all {
			texts = withEachSlashOrDash(texts)
		}
	}
	consider(p.encoded, func(text string) string {
		if decoded, err := url.PathUnescape(text); err == nil {
			return decoded
		}
		return text
	})
	return texts, all
}

// maySlashDashes reports whether a text may be that of a writer that turns dashes into slashes.
func maySlashDashes(field *partitionField, text string) bool {
	return field.clock == nil && !strings.Contains(text, "-")
}

// withEachSlashOrDash appends what the texts become when some of their slashes are dashes.
func withEachSlashOrDash(texts []string) []string {
	for i := 0; i < len(texts); i++ {
		for at, letter := range texts[i] {
			if letter != '/' {
				continue
			} else if changed := texts[i][:at] + "-" + texts[i][at+1:]; !slices.Contains(texts, changed) {
				texts = append(texts, changed)
			}
		}
	}
	return texts
}
