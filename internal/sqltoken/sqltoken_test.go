package sqltoken

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFirst(t *testing.T) {
	for _, c := range []struct {
		first       func(string) (Kind, int, bool)
		token, rest string
		kind        Kind
		closed      bool
	}{
		{First, "naïve$1", " b", Word, true},
		{First, "-- a", "\r\nb", Gap, true},
		{First, "/* a /* b */ */", "*/", Gap, true},
		{First, "/* a /* b */", "", Gap, false},
		{First, `'a''\'`, ";'", PlainString, true},
		{First, `'a''`, "", PlainString, false},
		{First, `E'a\';'`, ";", FancyString, true},
		{First, "$a$ $$; $a$", ";", FancyString, true},
		{First, "$a$ $$;", "", FancyString, false},
		{First, `"a""b"`, ".c", QuotedName, true},
		{First, "$12", "a", Parameter, true},
		{First, "$name", "+1", Parameter, true},
		{First, "r", `'a'`, Word, true},
		{First, "<", "=", Symbol, true},
		{FirstInSpark, `"a\";"`, ";", PlainString, true},
		{FirstInSpark, `'a\'`, "", PlainString, false},
		{FirstInSpark, `'it'`, `'s'`, PlainString, true},
		{FirstInSpark, `r'a\'`, ";", FancyString, true},
		{FirstInSpark, "`a\\`", ";", QuotedName, true},
	} {
		kind, length, closed := c.first(c.token + c.rest)
		assert.Equal(t, []any{c.kind, len(c.token), c.closed}, []any{kind, length, closed}, c.token)
	}
}
