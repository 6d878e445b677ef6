package pgfunc

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"hudiflight/internal/pgtype"
	"hudiflight/internal/sqltext"
)

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// QuoteName is quote_ident.
func QuoteName(name string) string {
	if plainName.MatchString(name) {
		return sqltext.Path(name) // It quotes a keyword.
	}
	return sqltext.Name(name)
}

var namePart = regexp.MustCompile(`^\s*(?:"((?:""|[^"])+)"|([\pL_][\pL\pN_$]*))\s*(\.|$)`)

// splitName reads a dotted name, and returns nil if it is not one.
func splitName(text string) (parts []string) {
	for {
		found := namePart.FindStringSubmatch(text)
		if found == nil {
			return nil
		}
		parts, text = append(parts, strings.ReplaceAll(found[1], `""`, `"`)+strings.ToLower(found[2])), text[len(found[0]):]
		if found[3] == "" {
			return parts
		}
	}
}

func nameParts(text string) (string, error) {
	parts := splitName(text)
	if parts == nil {
		return "", fmt.Errorf("%q is not a name", text)
	}
	encoded, err := json.Marshal(parts)
	return string(encoded), err
}

// RelationKey returns one spelling for all the ways to write a relation's name or its OID.
func RelationKey(text string) string {
	parts := splitName(text)
	if parts == nil {
		return text
	}
	return strings.ToLower(sqltext.Path(parts[max(len(parts)-2, 0):]...))
}

// typeName is format_type.
func typeName(oid, modifier int64) string {
	for _, b := range pgtype.Builtins {
		t := b.Type()
		if t.Modifier = int32(modifier); int64(b.OID) == oid {
			return t.String()
		} else if int64(b.ArrayOID) == oid {
			return t.Array().String()
		}
	}
	if oid == 0 {
		return "-"
	}
	return "???"
}

// otherTypeNames has those that only SQL knows, and DuckDB's.
var otherTypeNames = map[string]string{
	"int": "int4", "decimal": "numeric", "float": "float8", "double": "float8", "tinyint": "int2", "hugeint": "numeric", "blob": "bytea",
}

var typeModifier = regexp.MustCompile(`\s*\([\d, ]*\)`)

// typeOID is to_regtype, which takes an OID too.
func typeOID(text string) any {
	if oid, err := strconv.ParseInt(text, 10, 64); err == nil {
		return oid
	}
	name := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(typeModifier.ReplaceAllString(text, ""))), "pg_catalog.")
	name, hasBrackets := strings.CutSuffix(name, "[]")
	name, hasPrefix := strings.CutPrefix(strings.Trim(name, `"`), "_")
	for _, b := range pgtype.Builtins {
		if b.Name != name && b.SQLName != name && b.Name != otherTypeNames[name] {
			continue
		} else if hasBrackets || hasPrefix {
			return int64(b.ArrayOID)
		}
		return int64(b.OID)
	}
	return nil
}
