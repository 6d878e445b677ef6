package syntax

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hudiflight/internal/pgtype"
	"hudiflight/planner/internal/pgfunc"
)

// A constant in quotes takes the type of what it meets, in DuckDB as in PostgreSQL, but the two read some texts otherwise.
// The tree has no types, so an expression with such a text is written twice, and DuckDB drops one of the two while it plans.

var quotedFraction = regexp.MustCompile(`^\s*\+?(-?(?:\d*\.\d+|\d+\.?\d*[eE][+-]?\d+))\s*$`)

func hasBackslash(text string) bool    { return strings.Contains(text, `\`) }
func isAmbiguousTime(text string) bool { return pgtype.CheckTime(text) != nil }

// dependsOnType reports whether [translator.readQuoted] may have to read a text.
func dependsOnType(text string) bool {
	return hasBackslash(text) || quotedFraction.MatchString(text) || isAmbiguousTime(text)
}

// readQuoted translates the quoted constants among the operands of a comparison, or of a choice such as coalesce.
func (t *translator) readQuoted(n node, isComparison bool) {
	var texts []string
	var subject node
	for _, operand := range n.peers() {
		if text, ok := operand.stringValue(); ok {
			texts = append(texts, text)
		} else if subject == nil && !operand.isValue() {
			subject = operand
		}
	}
	if subject == nil || !slices.ContainsFunc(texts, dependsOnType) || hasStar(n) {
		return
	}
	var types string
	other, subject := t.copyOf(n), t.copyOf(subject)
	if at := slices.IndexFunc(texts, isAmbiguousTime); at >= 0 {
		types, other = "^(DATE|TIMESTAMP)", t.template("error($1)", stringNode(pgtype.CheckTime(texts[at]).Error()))
	} else if slices.ContainsFunc(texts, hasBackslash) {
		types = "^BLOB$"
		for _, operand := range other.peers() {
			t.readBytes(operand)
		}
	} else if isComparison { // DuckDB would round a fraction to the other side's scale. A choice must keep one type.
		types = "^(DECIMAL|U?[A-Z]*INT(EGER)?$)"
		for _, operand := range other.peers() {
			t.readFraction(operand)
		}
	} else {
		return
	}
	t.wrap(n, "CASE WHEN regexp_matches(typeof($2), $3) THEN $4 ELSE $1 END", subject, stringNode(types), other)
}

// peers returns the operands of a node that gives them all one type.
func (n node) peers() []node {
	switch n.text("class") {
	case "COMPARISON":
		return []node{n.child("left"), n.child("right")}
	case "BETWEEN":
		return []node{n.child("input"), n.child("lower"), n.child("upper")}
	case "FUNCTION":
		return n.operands()
	}
	return n.children("children")
}

// readBytes spells a quoted bytea as DuckDB does a blob, which has \x before each byte. Other nodes stay as they are.
func (t *translator) readBytes(n node) {
	text, isString := n.stringValue()
	if !isString {
		return
	}
	data, ok := pgtype.ParseBytes(text)
	if !ok {
		n.replaceBy(t.template("error($1)", stringNode(fmt.Sprintf(`%.60q is not a bytea, such as '\x00ff'`, text))))
		return
	}
	var spelled strings.Builder
	for _, b := range data {
		fmt.Fprintf(&spelled, `\x%02X`, b)
	}
	n.replaceBy(stringNode(spelled.String()))
}

// readFraction takes the quotes off a fraction. An operand that is text becomes a number, only so that DuckDB accepts the branch.
func (t *translator) readFraction(n node) {
	if text, isString := n.stringValue(); !isString {
		t.wrap(n, pgfunc.TextAsDouble)
	} else if number := quotedFraction.FindStringSubmatch(text); number != nil {
		n.replaceBy(constantNode("NUMERIC", number[1]))
	}
}
