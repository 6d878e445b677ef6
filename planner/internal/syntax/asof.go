package syntax

import (
	"slices"
	"strings"

	"hudiflight/internal/sqltoken"
)

// afterTable are the keywords that can follow a table or a select list, and so are not an alias there.
var afterTable = strings.Fields(`SELECT FROM INTO WHERE GROUP HAVING WINDOW QUALIFY ORDER LIMIT OFFSET FETCH FOR UNION EXCEPT INTERSECT
	JOIN INNER LEFT RIGHT FULL CROSS NATURAL ASOF POSITIONAL SEMI ANTI ON USING AT TABLESAMPLE PIVOT UNPIVOT`)

// timeTravel is the token that starts a clause written by [expandAsOf].
var timeTravel = token{word, "AT", " /* AS OF */ "}

// expandAsOf turns Spark's "t [FOR] TIMESTAMP|VERSION AS OF value [alias]", which DuckDB
// does not parse, into "t [alias] AT (TIMESTAMP => value)". Both units mean the same to flightd.
func expandAsOf(ts tokens) tokens {
	expanded := make(tokens, 0, len(ts))
	for i := 0; i < len(ts); {
		first, end := ts.asOfValue(i)
		if first == end {
			expanded, i = append(expanded, ts[i]), i+1
			continue
		}
		i = ts.aliasEnd(end)
		expanded = append(append(expanded, ts[end:i]...), timeTravel)
		expanded = append(expanded, slices.Concat(words("(TIMESTAMP =>"), expandAsOf(ts[first:end]), words(")"))...)
	}
	return expanded
}

// asOfValue returns the range of the value in the clause that starts at i. It is empty if none does,
// as in "SELECT version AS of FROM (...)" and "FROM version AS of(a, b)", where "of" is an alias.
func (ts tokens) asOfValue(i int) (first, end int) {
	before, unit := ts.at(i-1), i
	if ts[i].is("FOR") {
		unit++
	}
	if !ts.at(unit).is("TIMESTAMP", "VERSION", "SYSTEM_TIME", "SYSTEM_VERSION") || !ts.at(unit+1).is("AS") || !ts.at(unit+2).is("OF") {
		return 0, 0
	}
	first = unit + 3
	followsTable := before.isName() && !before.is(afterTable...) || before.is(")") || ts.at(i-2).is(".")
	last := ts.valueEnd(first)
	if !followsTable || last < 0 || ts[first].is(afterTable...) && !ts[first].is("LEFT", "RIGHT") {
		return 0, 0
	}
	for ts.at(last+1).is("+", "-") && ts.valueEnd(last+2) >= 0 {
		last = ts.valueEnd(last + 2)
	}
	return first, last + 1
}

// aliasEnd returns the index that follows "[AS] name [(columns)]" at i, or i if there is no alias.
func (ts tokens) aliasEnd(i int) int {
	if ts.at(i).is("AS") && i+1 < len(ts) {
		i++
	} else if !ts.at(i).isName() || ts.at(i).is(afterTable...) {
		return i
	}
	if ts.at(i + 1).is("(") {
		i = ts.closing(i + 1)
	}
	return i + 1
}

var intervalUnits = []string{"MILLISECOND", "SECOND", "MINUTE", "HOUR", "DAY", "WEEK", "MONTH", "YEAR"}

// valueEnd returns the index of the last token of a constant, a parameter, a call
// or something in brackets, with its casts. It returns -1 if none starts at first.
func (ts tokens) valueEnd(first int) int {
	last := first
	switch value := ts.at(first); {
	case value.is("INTERVAL"):
		if last = ts.closing(first + 1); slices.Contains(intervalUnits, strings.TrimSuffix(strings.ToUpper(ts.at(last+1).text), "S")) {
			last++
		}
	case value.kind == word && ts.typeEnd(first) > first && ts.at(ts.typeEnd(first)+1).kind == plainString:
		last = ts.typeEnd(first) + 1
	case value.kind == word && (ts.at(first+1).kind == plainString || ts.at(first+1).is("(")):
		last = ts.closing(first + 1)
	case value.is("("):
		last = ts.closing(first)
	case value.is("CURRENT_TIMESTAMP", "CURRENT_DATE", "LOCALTIMESTAMP"):
	case value.kind == endOfText || value.kind == symbol || value.kind == word && sqltoken.Digits(value.text) == 0:
		return -1
	}
	for ts.at(last+1).is(":") && ts.at(last+2).is(":") && ts.at(last+3).isName() {
		last = ts.typeEnd(last + 3)
	}
	return last
}

// typeEnd returns the index of the last word of a type's name.
func (ts tokens) typeEnd(first int) int {
	if ts.at(first+1).is("WITH", "WITHOUT") && ts.at(first+2).is("TIME") && ts.at(first+3).is("ZONE") {
		return first + 3
	}
	return first
}
