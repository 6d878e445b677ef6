package javaregex

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
)

// The dialect's recorded statements compare matches with Java's. These tests hold the two engines to each other, and to their limits.

func randomPattern(random *rand.Rand, depth int) string {
	pick := func(options string) string {
		all := strings.Split(options, " ")
		return all[random.IntN(len(all))]
	}
	var pattern string
	for range 1 + random.IntN(3) {
		atom := pick(`a a b A é . ^ $ \b \B \s \W \n \z [ab] [^a] [\w&&[^b]] \p{Lu} \Q.\E`)
		if depth > 0 && random.IntN(3) == 0 {
			atom = pick("( ( (?: (?i: (?s:") + randomPattern(random, depth-1) + ")"
		}
		pattern += atom + pick("      * + ? *? +? ?? {2} {1,2} |")
	}
	return pattern
}

func TestRE2FindsTheSameMatches(t *testing.T) {
	random, letters, compared := rand.New(rand.NewPCG(1, 2)), []rune("aaabbAé .\n\r"), 0
	for range 3000 {
		source := randomPattern(random, 2)
		p, err := Compile(source)
		if err != nil {
			require.ErrorIs(t, err, fault.ErrUnsupported, source)
			continue
		}
		spelled, except, ok := p.RE2()
		require.True(t, ok, source)
		re2 := regexp.MustCompile(spelled)
		for range 5 {
			var text string
			for range random.IntN(8) {
				text += string(letters[random.IntN(len(letters))])
			}
			if except != "" && regexp.MustCompile(except).MatchString(text) {
				continue
			}
			var got [][]int
			require.NoError(t, p.Find(text, func(m Match) bool {
				start, end := m.Bounds()
				got = append(got, []int{start, end})
				return !p.MatchesEmpty()
			}))
			want := re2.FindAllStringIndex(text, -1)
			if p.MatchesEmpty() {
				want = re2.FindAllStringIndex(text, 1)
			}
			require.Equal(t, want, got, "%s in %q", source, text)
			compared += len(got)
		}
	}
	require.Greater(t, compared, 3000)
}

func TestLimits(t *testing.T) {
	for source, text := range map[string]string{
		`(a+)+b`: strings.Repeat("a", 50), `(?:a|b)+c`: strings.Repeat("a", 1<<20), "(?:" + strings.Repeat("()", 10_000) + "a)+b": strings.Repeat("a", 1<<20),
	} {
		p, err := Compile(source)
		require.NoError(t, err)
		require.ErrorContains(t, p.Find(text, func(Match) bool { return true }), "backtracks too much", source[:6])
	}
	for _, source := range []string{strings.Repeat("(", 10_000), strings.Repeat("[", 10_000), strings.Repeat("a", maxPatternBytes+1), strings.Repeat(`\p{L}`, 10_000)} {
		_, err := Compile(source)
		require.Error(t, err, source[:10])
	}
}

func FuzzNoPatternPanics(f *testing.F) {
	for _, source := range []string{`(?<n>a)\k<n>\1`, `[a-`, `[a&&`, `\`, `\p{`, `(?<=a{2})(?!b)`, `(?`, `a{2,1}`, `\x{110000}`, "\xff"} {
		f.Add(source, "aab\xff")
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		p, err := Compile(source)
		if err != nil {
			return
		}
		last := 0
		_ = p.Find(text, func(m Match) bool {
			start, end := m.Bounds()
			require.True(t, last <= start && start <= end && end <= len(text))
			last = end
			return true
		})
	})
}
