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

// mayBeNull reports whether a path segment may stand for null. Older releases of Spark's and
// Flink's writers used other names than nullPartition.
func mayBeNull(text string) bool {
	return text == nullPartition || text == "default" || text == "__DEFAULT_PARTITION__"
}

// split calls visit with each way to divide a path's segments among the partition fields. It
// returns false if visit does, which stops it, or if the path is empty or too long.
//
// With below set, the path may be only the start of a partition's. Later fields may then get
// no text, and open tells visit that the last text continues in a subdirectory.
func (p *partitioning) split(path string, below bool, visit func(texts []string, open bool) bool) bool {
	if p.external {
		return visit(p.namedSegments(path), false)
	}
	var assign func(texts, rest []string) bool
	assign = func(texts, rest []string) bool {
		at := len(texts)
		if len(rest) == 0 {
			whole := at < len(p.fields) && !below || visit(texts, false)
			return whole && (!below || !p.mayContinue(&p.fields[at-1], texts[at-1]) || visit(texts, true))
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
			if !assign(append(slices.Clip(texts), text), rest[n:]) {
				return false
			} else if n < most && !p.mayContinue(&p.fields[at], text) {
				break
			}
		}
		return true
	}
	segments := strings.Split(path, "/")
	return path != "" && len(segments) <= maxSegments && assign(nil, segments)
}

// mayContinue reports whether a field's text can continue after a slash. A date can continue
// after "2024" and "2024/01", but not after "2024/01/31".
func (p *partitioning) mayContinue(field *partitionField, text string) bool {
	if field.opaque || field.keyGen != nil || arrow.IsBaseBinary(field.column.Type.ID()) {
		return true
	}
	const numeric = digits + "/.E" // 1.0E-5 has a dash too.
	return strings.Trim(strings.TrimPrefix(text, field.name+"="), numeric) == "" && p.ranges(field, text, false) == nil
}

// decodings returns the texts that a field's part of a path may have been encoded from, the
// likeliest first. It undoes Hive-style prefixes, slash-separated dates and URL encoding even
// where the table's properties do not ask for them, because some writers ignore those
// properties or do not record them. all is false if there are too many texts to list.
func (p *partitioning) decodings(field *partitionField, text string) (texts []string, all bool) {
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
	if all = true; slashes > 0 && dashesMayBeSlashes(field, text) {
		consider(p.slashedDates || p.encoded, func(text string) string { return strings.ReplaceAll(text, "/", "-") })
		if all = slashes <= maxSlashes; all {
			texts = withEachSlashOrDash(texts)
		}
	}
	if p.external { // Iceberg spells a space and null in its own way.
		consider(false, func(text string) string { return strings.ReplaceAll(text, "+", " ") })
		if texts[0] == "null" {
			texts = append(texts, nullPartition)
		}
	}
	consider(p.encoded || p.escaped, func(text string) string {
		if decoded, err := url.PathUnescape(text); err == nil {
			return decoded
		}
		return text
	})
	return texts, all
}

// dashesMayBeSlashes reports whether a text may come from a writer that turns dashes into
// slashes.
func dashesMayBeSlashes(field *partitionField, text string) bool {
	return field.keyGen == nil && !strings.Contains(text, "-")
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
