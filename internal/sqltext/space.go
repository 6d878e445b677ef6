package sqltext

import "unicode"

// IsSpace reports whether a character separates tokens, as the invisible ones in pasted text do too.
func IsSpace(r rune) bool {
	return unicode.IsSpace(r) || r == '\ufeff' || r == '\u2060' || '\u200b' <= r && r <= '\u200f'
}
