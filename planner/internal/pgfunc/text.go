package pgfunc

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// scalarText turns DuckDB's text of a float or an interval into PostgreSQL's.
func scalarText(duckType, text string) string {
	if duckType == "INTERVAL" {
		return strings.Replace(text, "month", "mon", 1)
	}
	bits, plainBelow := 64, 1e15
	if duckType == "FLOAT" {
		bits, plainBelow = 32, 1e6
	}
	value, _ := strconv.ParseFloat(text, bits)
	switch size := math.Abs(value); {
	case math.IsNaN(value) || strings.HasSuffix(text, "nan"):
		return "NaN"
	case math.IsInf(value, 0):
		return strings.Replace(text, "inf", "Infinity", 1)
	case size != 0 && size < 1e-4 || size >= plainBelow:
		return strconv.FormatFloat(value, 'e', -1, bits)
	}
	return strconv.FormatFloat(value, 'f', -1, bits)
}

var arrayEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// arrayText writes a list of texts as {a,"b c",NULL}.
func arrayText(encoded string) (string, error) {
	var elements []*string
	err := json.Unmarshal([]byte(encoded), &elements)
	texts := make([]string, len(elements))
	for i, element := range elements {
		switch {
		case element == nil:
			texts[i] = "NULL"
		case *element == "" || strings.EqualFold(*element, "NULL") || strings.ContainsAny(*element, "{},\"\\ \t\n\r\v\f"):
			texts[i] = `"` + arrayEscaper.Replace(*element) + `"`
		default:
			texts[i] = *element
		}
	}
	return "{" + strings.Join(texts, ",") + "}", err
}

var arrayElement = regexp.MustCompile(`(?s)^\s*(?:"((?:\\.|[^"\\])*)"|((?:\\.|[^"\\{},])+?))\s*(?:,|$)`)

// ParseArray reads an array of one dimension, such as {a,"b c",NULL}. A null element is nil.
func ParseArray(text string) (elements []*string, ok bool) {
	body, opens := strings.CutPrefix(strings.TrimSpace(text), "{")
	body, closes := strings.CutSuffix(body, "}")
	for body = strings.TrimSpace(body); body != ""; {
		found := arrayElement.FindStringSubmatch(body)
		if found == nil {
			return nil, false
		} else if body = body[len(found[0]):]; strings.EqualFold(found[2], "NULL") {
			elements = append(elements, nil)
		} else {
			elements = append(elements, new(escaped.ReplaceAllString(found[1]+found[2], "$1")))
		}
	}
	return elements, opens && closes
}

var formatSpecifier = regexp.MustCompile(`%(?:([1-9]\d*)\$)?(.?)`)

// format is PostgreSQL's, without widths.
func format(pattern, encoded string) (string, error) {
	var values []*string
	err, next := json.Unmarshal([]byte(encoded), &values), 0
	text := formatSpecifier.ReplaceAllStringFunc(pattern, func(specifier string) string {
		if specifier == "%%" {
			return "%"
		}
		parts := formatSpecifier.FindStringSubmatch(specifier)
		if next++; parts[1] != "" {
			next, _ = strconv.Atoi(parts[1])
		}
		if next > len(values) {
			err = errors.New("there are too few arguments")
			return ""
		}
		switch value := values[next-1]; {
		case parts[2] == "s" && value == nil:
		case parts[2] == "s":
			return *value
		case parts[2] == "L" && value == nil:
			return "NULL"
		case parts[2] == "L":
			return quoteText(*value)
		case parts[2] == "I" && value != nil:
			return QuoteName(*value)
		default:
			err = fmt.Errorf("cannot write argument %d as %s; there are %%s, %%L and, for a name, %%I", next, specifier)
		}
		return ""
	})
	return text, err
}

func initcap(text string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		wasInWord := inWord
		if inWord = unicode.IsLetter(r) || unicode.IsDigit(r); wasInWord {
			return unicode.ToLower(r)
		}
		return unicode.ToUpper(r)
	}, text)
}

func quoteText(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}
