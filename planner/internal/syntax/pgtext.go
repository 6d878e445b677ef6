package syntax

import (
	"regexp"
	"slices"
	"strconv"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltoken"
)

// LexPostgres is [Lex] for a statement that a client of PostgreSQL wrote. [Parse] then gives it PostgreSQL's meaning.
// isEmpty tells the names of the relations that never have rows.
func LexPostgres(sql string, limits Limits, isEmpty func(path []string) bool) (*Text, error) {
	text, err := lexWith(sql, limits, lexing{templateBytes: maxTemplateBytes, find: findConstants, postgres: true})
	if err == nil {
		text.isEmpty = isEmpty
	}
	return text, err
}

// NamesPostgresCatalog reports whether a statement has a name that is qualified with pg_catalog.
func NamesPostgresCatalog(sql string) bool {
	for s := (scanner{rest: sql, spark: true}); s.rest != ""; {
		if s.next().is("PG_CATALOG") && s.take(".") {
			return true
		}
	}
	return false
}

// jsonOperators travel through DuckDB's parser as OPERATOR(name.||). It lacks the first two, and binds
// the last as loosely as the arrow of a lambda.
var jsonOperators = []struct{ symbols, name string }{{"#>>", "text_at_path"}, {"#>", "json_at_path"}, {"->", "json_field"}}

// spellForDuckDB replaces the little of PostgreSQL's syntax that DuckDB's parser lacks, or misreads without a trace in the tree.
func spellForDuckDB(ts tokens) (spelled tokens, err error) {
	for i := 0; i < len(ts); i++ {
		t := ts[i]
		if name, length := ts.jsonOperatorAt(i); length > 0 {
			spelled, i = append(spelled, lex(t.gap+" OPERATOR("+name+".||)")...), i+length-1
			continue
		}
		switch {
		case t.is("U") && ts.at(i+1).is("&") && ts.at(i+1).gap+ts.at(i+2).gap == "" && slices.Contains([]sqltoken.Kind{plainString, quotedName}, ts.at(i+2).kind):
			return nil, fault.Unsupported("U&'...' is not supported; write the characters themselves, or use E'...'")
		case t.kind == fancyString && t.text[0] != '$':
			if t.text, err = withoutUnicodeEscapes(t.text); err != nil {
				return nil, err
			}
		case t.kind == plainString && dependsOnType(t.unquoted()):
			t.kind = fancyString // Its text decides its translation, so it must stay in the template.
		case t.is("TABLESAMPLE") && ts.at(i+1).is("SYSTEM", "BERNOULLI") && ts.at(i+2).is("("): // DuckDB would count rows.
			if end := ts.closing(i + 2); !ts[end-1].is("PERCENT", "%", "ROWS") {
				spelled, i = slices.Concat(spelled, ts[i:end], words("PERCENT")), end-1
				continue
			}
		}
		spelled = append(spelled, t)
	}
	return spelled, nil
}

var escapeSequence = regexp.MustCompile(`(?s)\\(?:u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|.)`)

// withoutUnicodeEscapes writes out each \u00e9 in an E'...' string. DuckDB would drop the backslash and keep the rest.
func withoutUnicodeEscapes(quoted string) (_ string, err error) {
	written := escapeSequence.ReplaceAllStringFunc(quoted, func(sequence string) string {
		if sequence[1] != 'u' && sequence[1] != 'U' {
			return sequence
		}
		character, _, _, invalid := strconv.UnquoteChar(sequence, 0)
		if invalid != nil || character == 0 {
			err = fault.Invalid(`%s is not a character; write one as \u00e9 or \U0001f695`, sequence)
		} else if character == '\'' || character == '\\' {
			return `\` + string(character)
		}
		return string(character)
	})
	return written, err
}

// jsonOperatorAt returns how many tokens the operator at i has, or 0.
func (ts tokens) jsonOperatorAt(i int) (name string, length int) {
	if !ts[i].is("#", "-") {
		return "", 0
	}
	symbols := ts[i].text
	for j := i + 1; ts.at(j).is(">") && ts[j].gap == ""; j++ {
		symbols += ">"
	}
	for _, operator := range jsonOperators {
		// Only a key or an index follows ->, so that a lambda of DuckDB's is left alone.
		if after := ts.at(i + len(symbols)); operator.symbols == symbols && (symbols != "->" || after.kind == parameter || !after.value().IsNull()) {
			return operator.name, len(symbols)
		}
	}
	return "", 0
}
