package pgfunc

import (
	"regexp"
	"strings"
	"sync/atomic"
)

// escapes are those that RE2 spells otherwise. It refuses the rest of those that it lacks, such as back references.
var escapes = strings.NewReplacer(`\\`, `\\`, `\y`, `\b`, `\Y`, `\B`, `\b`, `\x08`, `\B`, `\\`, `\Z`, `\z`)

// Regex writes a regular expression of PostgreSQL's, in which a dot matches a line break too, for RE2.
func Regex(pattern string) string { return "(?s)" + escapes.Replace(pattern) }

var similarPart = regexp.MustCompile(`(?s)\\.|\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|[%_.^$]`)

// similar writes a pattern of SIMILAR TO as a regular expression.
func similar(pattern string) string {
	return Regex(similarPart.ReplaceAllStringFunc(pattern, func(part string) string {
		switch part {
		case "%":
			return ".*"
		case "_":
			return "."
		case ".", "^", "$":
			return `\` + part
		}
		return part
	}))
}

var (
	reluctant = regexp.MustCompile(`[*+?}]\?`)
	// lastRegex spares compiling the same pattern for each row.
	lastRegex atomic.Pointer[regexp.Regexp]
)

// firstMatch is substring(text FROM pattern): the first group of the longest match, or all of it if there is no group.
func firstMatch(text, pattern string) (any, error) {
	pattern = Regex(pattern)
	compiled := lastRegex.Load()
	if compiled == nil || compiled.String() != pattern {
		var err error
		if compiled, err = regexp.Compile(pattern); err != nil {
			return nil, err
		} else if !reluctant.MatchString(pattern) {
			compiled.Longest()
		}
		lastRegex.Store(compiled)
	}
	at := compiled.FindStringSubmatchIndex(text)
	if len(at) > 2 {
		at = at[2:]
	}
	if at == nil || at[0] < 0 {
		return nil, nil
	}
	return text[at[0]:at[1]], nil
}
