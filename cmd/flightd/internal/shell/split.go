package shell

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
)

var dollarQuote = regexp.MustCompile(`^\$([\pL_][\pL\d_]*)?\$`)

// A splitter cuts lines of SQL into statements, at the semicolons that lie
// outside strings, quoted names and comments. It drops the comments that
// precede a statement, and statements that hold nothing else.
type splitter struct {
	// spark tells whether the statement is in Spark's dialect. It is asked only at a backslash in a string.
	spark func() bool

	pending strings.Builder
	closer  string // what ends the quote that is open
	escapes bool   // whether a backslash escapes in it, as in E'\''
	unsure  bool   // whether that depends on the dialect, which has not been asked for yet
	depth   int    // of nested comments
}

// add takes a line, without its ending, and yields the statements that it completes. It reads
// no further until each has been handled, since one may change the dialect of the next.
func (s *splitter) add(line string) iter.Seq[string] {
	line += "\n"
	return func(yield func(string) bool) {
		for at := 0; at < len(line); {
			length, code := s.scan(line[:at], line[at:])
			switch token := line[at : at+length]; {
			case code && token == ";":
				if statement := s.rest(); statement != "" && !yield(statement) {
					return
				}
			case s.pending.Len() > 0 || code && strings.TrimSpace(token) != "" || s.closer != "":
				s.pending.WriteString(token)
			}
			at += length
		}
	}
}

// scan returns the length of the next token, and whether it is outside quotes and comments.
func (s *splitter) scan(before, rest string) (length int, code bool) {
	switch {
	case s.closer != "":
		if s.unsure && rest[0] == '\\' {
			s.escapes, s.unsure = s.spark(), false
		}
		if s.escapes && (rest[0] == '\\' || strings.HasPrefix(rest, "''")) {
			return 2, false
		} else if strings.HasPrefix(rest, s.closer) {
			length, s.closer = len(s.closer), ""
		}
		return max(length, 1), false
	case strings.HasPrefix(rest, "/*"):
		s.depth++
		return 2, false
	case s.depth > 0 && strings.HasPrefix(rest, "*/"):
		s.depth--
		return 2, false
	case s.depth > 0:
		return 1, false
	case strings.HasPrefix(rest, "--"):
		return strings.IndexAny(rest, "\r\n") + 1, false
	case rest[0] == '\'' || rest[0] == '"' || rest[0] == '`':
		s.closer, s.escapes = rest[:1], rest[0] == '\'' && strings.EqualFold(lastWord(before), "e")
		s.unsure = rest[0] != '`' && !s.escapes && !strings.EqualFold(lastWord(before), "r") // r'...' is Spark's raw string.
	case rest[0] == '$' && lastWord(before) == "":
		s.closer, s.escapes, s.unsure = dollarQuote.FindString(rest), false, false
	}
	return max(len(s.closer), 1), s.closer == ""
}

// open reports whether a statement or a comment awaits more lines.
func (s *splitter) open() bool { return s.pending.Len() > 0 || s.depth > 0 }

// inQuote reports whether the next line continues a string, a quoted name or a comment.
func (s *splitter) inQuote() bool { return s.closer != "" || s.depth > 0 }

// rest returns the statement that no semicolon has ended yet, if any, and forgets it.
func (s *splitter) rest() string {
	rest := strings.TrimSpace(s.pending.String())
	*s = splitter{spark: s.spark}
	return rest
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func lastWord(text string) string { return text[len(strings.TrimRightFunc(text, inWord)):] }
