package sparkjson

import (
	"encoding/json"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
)

// A Schema is the type that from_json reads.
type Schema struct {
	// Kind is Spark's name of the type without its parameters, such as int, decimal or struct.
	Kind string
	// Name is that of a struct's field.
	Name             string `json:",omitempty"`
	Precision, Scale int    `json:",omitempty"`
	// Parts are a struct's fields, or the one type of an array's elements or a map's values.
	Parts []Schema `json:",omitempty"`
}

const null = "null"

func (t Schema) isTime() bool { return t.Kind == "date" || strings.HasPrefix(t.Kind, "timestamp") }

// ParseSchema reads a schema that was written as JSON.
func ParseSchema(text string) (schema Schema, _ error) {
	if json.Unmarshal([]byte(text), &schema) != nil || !schema.isValid() {
		return Schema{}, fault.Invalid("%.80q is not a schema", text)
	}
	return schema, nil
}

func (t Schema) isValid() bool {
	return (len(t.Parts) == 1 || t.Kind != "array" && t.Kind != "map") && t.Scale >= 0 && t.Scale <= maxDigits &&
		!slices.ContainsFunc(t.Parts, func(part Schema) bool { return !part.isValid() })
}

// Read is from_json. It returns JSON of the schema's shape, in which a struct's fields are named by their
// positions, a map is an array of keys and values (as fields 0 and 1), and a date or a time is left as it was.
func (t Schema) Read(text string) (string, error) {
	s := scanner{text: text, allowNonFinite: true}
	if s.peek(); s.at == len(text) {
		return null, nil
	}
	var r reader
	root, ok := s.root()
	if ok && t.Kind == "array" && t.Parts[0].Kind == "struct" && root[0] == '{' {
		root = "[" + root + "]"
	}
	var result string
	if ok = ok && root != null; ok {
		result, ok = r.convert(root, t, false)
	} else if s.at < len(text) && (s.depth > 1 || s.depth == 1 && s.inString) {
		// Spark goes on from wherever its parser stopped, and keeps some of the fields.
		return "", fault.Unsupported("from_json of a text that is malformed inside a field's value is not supported: %.80q", text)
	}
	switch {
	case ok:
		return result, r.err
	case t.Kind == "struct":
		return "{}", r.err
	}
	return null, r.err
}

// convert returns false for a value of another type. The nearest struct around it then has NULL for that field.
func (r *reader) convert(v value, t Schema, inStruct bool) (string, bool) {
	switch {
	case v == null:
		return null, true
	case t.Kind == "struct" && v[0] == '{':
		return r.convertStruct(v, t), true
	case t.Kind == "array" && v[0] == '[', t.Kind == "map" && v[0] == '{':
		return r.convertEach(v, t, inStruct)
	case t.Kind == "string":
		return quote(r.plain(v)), true
	case t.Kind == "boolean":
		return string(v), v == "true" || v == "false"
	case t.Kind == "float" || t.Kind == "double":
		return r.convertFloat(v, t)
	case t.Kind == "decimal":
		return r.convertDecimal(v, t)
	case t.isTime():
		return r.convertTime(v, t)
	}
	limits, isInteger := integerLimits[t.Kind]
	n, err := strconv.ParseInt(string(v), 10, 64)
	fits := isInteger && err == nil && n >= limits[0] && n <= limits[1]
	if t.Kind == "tinyint" {
		n = int64(int8(n))
	}
	return strconv.FormatInt(n, 10), fits
}

// integerLimits allow a byte to be written without its sign.
var integerLimits = map[string][2]int64{
	"tinyint": {math.MinInt8, math.MaxUint8}, "smallint": {math.MinInt16, math.MaxInt16},
	"int": {math.MinInt32, math.MaxInt32}, "bigint": {math.MinInt64, math.MaxInt64},
}

func (r *reader) convertStruct(v value, t Schema) string {
	fields := make([]string, len(t.Parts))
	for quotedName, member := range v.members() {
		name := r.text(quotedName)
		if i := slices.IndexFunc(t.Parts, func(field Schema) bool { return field.Name == name }); i >= 0 {
			if fields[i] != "" && t.Parts[i].isTime() { // Which one counts depends on which of them can be read.
				r.err = fault.Unsupported("from_json of an object that has the time %s twice is not supported", name)
			}
			if converted, ok := r.convert(member, t.Parts[i], true); ok {
				fields[i] = `"` + strconv.Itoa(i) + `":` + converted
			}
		}
	}
	return "{" + strings.Join(slices.DeleteFunc(fields, func(field string) bool { return field == "" }), ",") + "}"
}

func (r *reader) convertEach(v value, t Schema, inStruct bool) (string, bool) {
	var all []string
	fits := true
	for name, member := range v.members() {
		converted, ok := r.convert(member, t.Parts[0], inStruct)
		if t.Kind == "map" {
			converted = `{"0":` + quote(r.text(name)) + `,"1":` + converted + "}"
		}
		all, fits = append(all, converted), fits && ok
	}
	// Spark leaves an array at the element that does not fit, and takes the end of any later object for the end of the struct.
	if !fits && inStruct && (strings.Contains(string(v[1:]), "{") || t.Kind == "map") {
		r.err = fault.Unsupported("from_json of a field whose elements are not of the type %s is not supported: %.80q", t.Parts[0].Kind, v)
	}
	return "[" + strings.Join(all, ",") + "]", fits
}

func (r *reader) convertFloat(v value, t Schema) (string, bool) {
	if v.isString() {
		if v = value(r.text(v)); !slices.Contains(nonFinite, string(v)) {
			return "", false
		}
	} else if v == "-0" {
		v = "0"
	}
	bits := 64
	if t.Kind == "float" {
		bits = 32
	}
	return quote(strconv.FormatFloat(v.float(bits), 'g', -1, bits)), v.isNumber()
}

var decimalForm = regexp.MustCompile(`^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?$`)

func (r *reader) convertDecimal(v value, t Schema) (string, bool) {
	text := string(v)
	if v.isString() {
		text = strings.ReplaceAll(r.text(v), ",", "")
	}
	if len(text) > maxDigits || !decimalForm.MatchString(text) {
		return "", false
	}
	exact, _ := new(big.Rat).SetString(text)
	rounded := exact.FloatString(t.Scale)
	whole, _, _ := strings.Cut(strings.TrimLeft(rounded, "-0"), ".")
	return quote(rounded), len(whole) <= t.Precision-t.Scale
}

// convertTime marks a number of seconds with an @.
func (r *reader) convertTime(v value, t Schema) (string, bool) {
	if v.isString() {
		return quote(r.text(v)), r.text(v) != "" && r.text(v)[0] != '@'
	}
	_, err := strconv.ParseInt(string(v), 10, 64)
	return quote("@" + string(v)), err == nil && t.Kind == "timestamp"
}
