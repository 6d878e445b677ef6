package config

import (
	"bytes"
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"hudiflight/internal/textfile"
)

// fileSuffix turns the key of a secret into the key of the file that holds it.
const fileSuffix = "_file"

// A field is a struct field or map entry that receives the value of a key.
type field struct {
	key    string
	tag    reflect.StructTag
	value  reflect.Value
	inFile bool
}

func fieldsOf(section reflect.Value) []field {
	var fields []field
	for i := range section.NumField() {
		tag, value := section.Type().Field(i).Tag, section.Field(i)
		if key := tag.Get("key"); key != "" {
			fields = append(fields, field{key, tag, value, false})
			if value.Type() == reflect.TypeFor[Secret]() {
				fields = append(fields, field{key + fileSuffix, tag, value, true})
			}
		}
	}
	return fields
}

func isSection(value reflect.Value) bool {
	_, isText := value.Addr().Interface().(encoding.TextUnmarshaler)
	return value.Kind() == reflect.Struct && !isText
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// hasTag reports whether YAML took a leading ! and the word after it for the name of a type.
func hasTag(node *yaml.Node) bool {
	return strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!")
}

// A source is where settings come from: a file, a variable or a flag. It decodes YAML nodes itself, because the
// library's errors name Go types instead of keys, and quote values that may be secret.
type source struct {
	name   string
	dir    string // of a file
	inputs *inputs
}

func (s source) errorf(node *yaml.Node, key, format string, args ...any) error {
	where := s.name
	if s.dir != "" {
		where += ":" + strconv.Itoa(node.Line)
	}
	if key != "" {
		where += ": " + key
	}
	return fmt.Errorf("%s: %w", where, fmt.Errorf(format, args...))
}

// decode stores a node in a field. Whatever the node does not mention keeps its current value.
func (s source) decode(node *yaml.Node, f field, key string) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch {
	case f.value.Kind() == reflect.Slice:
		return s.decodeList(node, f, key)
	case hasTag(node) && node.Value == "" && node.Kind == yaml.ScalarNode:
		return s.errorf(node, key, "a value that begins with ! needs quotes")
	case f.value.Type() == reflect.TypeFor[Expression]() && node.Kind == yaml.ScalarNode:
		return s.decodeExpression(node, f, key)
	case isNull(node):
		return nil
	case f.value.Type() == reflect.TypeFor[View]():
		return s.decodeView(node, f, key)
	case isSection(f.value), f.value.Kind() == reflect.Map:
		return s.decodeMapping(node, f.value, key)
	case node.Kind != yaml.ScalarNode:
		return s.errorf(node, key, "takes a single value")
	}
	if err := s.decodeScalar(strings.TrimSpace(node.Value), f); err != nil {
		return s.errorf(node, key, "%w", err)
	}
	return nil
}

func (s source) decodeMapping(node *yaml.Node, into reflect.Value, key string) error {
	if node.Kind != yaml.MappingNode {
		return s.errorf(node, key, "expected lines of the form `key: value`")
	}
	pairs, err := s.pairs(node, key, 0)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, pair := range pairs {
		name := strings.TrimSpace(pair[0].Value)
		inner := strings.TrimPrefix(key+"."+name, ".")
		var f field
		if into.Kind() == reflect.Map {
			if node.Style&yaml.FlowStyle != 0 && isBare(pair) && strings.ContainsAny(name, " :=") {
				return s.errorf(pair[0], key, "%s needs a colon and a space after it", firstWord.FindString(name))
			}
			f = field{key: name, value: reflect.New(into.Type().Elem()).Elem()}
			if old := into.MapIndex(reflect.ValueOf(name)); old.IsValid() {
				f.value.Set(old)
			}
		} else if f = findField(into, name); f.key == "" {
			return s.unknownKey(pair, into, key)
		}
		same := strings.ToLower(f.key)
		if f.inFile {
			same = strings.TrimSuffix(same, fileSuffix)
		}
		if seen[same] {
			return s.errorf(pair[0], inner, "is given twice")
		}
		seen[same] = true
		if err := s.decode(pair[1], f, inner); err != nil {
			return err
		}
		if into.Kind() == reflect.Map {
			if into.IsNil() {
				into.Set(reflect.MakeMap(into.Type()))
			}
			into.SetMapIndex(reflect.ValueOf(name), f.value)
		}
	}
	return nil
}

// maxMergeDepth stops the recursion of a mapping that merges itself.
const maxMergeDepth = 16

// pairs returns a mapping's keys and values, followed by those that << merges in. The mapping's own keys take
// precedence.
func (s source) pairs(node *yaml.Node, key string, depth int) ([][]*yaml.Node, error) {
	var pairs [][]*yaml.Node
	var merged []*yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		switch {
		case pair[0].ShortTag() != "!!merge":
			pairs = append(pairs, pair)
		case pair[1].Kind == yaml.SequenceNode:
			merged = append(merged, pair[1].Content...)
		default:
			merged = append(merged, pair[1])
		}
	}
	for _, from := range merged {
		mapping := cmp.Or(from.Alias, from)
		if mapping.Kind != yaml.MappingNode || depth == maxMergeDepth {
			return nil, s.errorf(from, key, "<< takes other mappings, as in `<<: *defaults`")
		}
		offered, err := s.pairs(mapping, key, depth+1)
		if err != nil {
			return nil, err
		}
		for _, pair := range offered {
			if !slices.ContainsFunc(pairs, func(own []*yaml.Node) bool { return normalize(own[0].Value) == normalize(pair[0].Value) }) {
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs, nil
}

// firstWord matches the part of a key that errors may quote. With a missing colon, as in "token s3cret", YAML makes the
// value part of the key.
var firstWord = regexp.MustCompile(`^[\w.-]*`)

// isBare reports whether a key has no value. YAML parses any stray text within braces as such a key.
func isBare(pair []*yaml.Node) bool { return isNull(pair[1]) && pair[1].Value == "" }

func (s source) unknownKey(pair []*yaml.Node, section reflect.Value, key string) error {
	name := strings.TrimSpace(pair[0].Value)
	word := firstWord.FindString(name)
	outer, inner, _ := strings.Cut(word, ".")
	switch f := findField(section, outer); {
	case f.key != "" && inner == "":
		return s.errorf(pair[0], key, "%s needs a colon, and a space after the colon", f.key)
	case f.key != "" && (isSection(f.value) || f.value.Kind() == reflect.Map):
		return s.errorf(pair[0], key, "keys nest, so write %s as `%s: {%s: ...}`", word, outer, inner)
	case isBare(pair):
		return s.errorf(pair[0], key, "an unknown key without a value, at column %d; the keys here are %s", pair[0].Column, keysOf(section))
	}
	return s.errorf(pair[0], "", "unknown key %s; the keys here are %s", strings.TrimPrefix(key+"."+word, "."), keysOf(section))
}

// normalize makes Merge-As the same as merge_as.
func normalize(word string) string { return strings.ReplaceAll(strings.ToLower(word), "-", "_") }

func findField(section reflect.Value, key string) field {
	for _, f := range fieldsOf(section) {
		if f.key == normalize(key) {
			return f
		}
	}
	return field{}
}

func keysOf(section reflect.Value) string {
	var keys []string
	for _, f := range fieldsOf(section) {
		keys = append(keys, f.key)
	}
	return strings.Join(keys, ", ")
}

// decodeList also takes "a, b", as Hudi spells lists. A key without a value is an
// empty list, so that commenting out a user's last table does not allow them all.
func (s source) decodeList(node *yaml.Node, f field, key string) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	list, isPaths := reflect.MakeSlice(f.value.Type(), 0, 0), f.value.Type() == reflect.TypeFor[[]Path]()
	for _, item := range items {
		if item.Kind != yaml.ScalarNode {
			return s.errorf(item, key, "takes a list of names, such as [a, b]")
		}
		text := item.Value
		if hasTag(item) { // It is a denial without quotes.
			text = item.Tag + " " + text
		}
		for name := range strings.SplitSeq(text, ",") {
			if name = strings.TrimSpace(name); name == "" || isNull(item) {
				continue
			}
			name, err := f.choose(name)
			if err != nil {
				return s.errorf(item, key, "%v", err)
			} else if isPaths {
				name = s.resolve(name)
			}
			list = reflect.Append(list, reflect.ValueOf(name).Convert(list.Type().Elem()))
		}
	}
	f.value.Set(list)
	return nil
}

// decodeExpression keeps NULL as SQL's, and refuses what would leave a filter or a mask out.
func (s source) decodeExpression(node *yaml.Node, f field, key string) error {
	text := strings.TrimSpace(node.Value)
	if hasTag(node) {
		return s.errorf(node, key, "a value that begins with ! needs quotes")
	} else if text == "" {
		return s.errorf(node, key, "needs an SQL expression; within braces, one that has a comma needs quotes")
	}
	f.value.SetString(text)
	return nil
}

func (s source) decodeScalar(text string, f field) (err error) {
	switch into := f.value.Addr().Interface().(type) {
	case *slog.Level:
		if into.UnmarshalText([]byte(text)) != nil {
			return fmt.Errorf("%q is not debug, info, warn or error", text)
		}
	case encoding.TextUnmarshaler:
		return into.UnmarshalText([]byte(text))
	case *Path:
		*into = Path(s.resolve(text))
	case *Secret:
		if f.inFile {
			text, err = s.readSecret(s.resolve(text))
		}
		*into = Secret(text)
	case *time.Duration:
		*into, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
		if err != nil || *into < 0 || *into == 0 && f.tag.Get("zero") != "allowed" {
			return fmt.Errorf("%q is not a length of time such as 30s, 5m or 2h", text)
		}
	case *int:
		if *into, err = strconv.Atoi(text); err != nil || *into <= 0 || *into > 1e9 {
			return fmt.Errorf("%q is not a whole number from 1 to a billion", text)
		}
	case *bool:
		*into = slices.Contains([]string{"true", "yes", "on", "1"}, normalize(text))
		if !*into && !slices.Contains([]string{"false", "no", "off", "0"}, normalize(text)) {
			return fmt.Errorf("%q is neither true nor false", text)
		}
	default:
		text, err = f.choose(text)
		f.value.SetString(text)
	}
	return err
}

// choose returns the choice that a text names, if the field has choices, and otherwise the text.
func (f field) choose(text string) (string, error) {
	choices := strings.Fields(f.tag.Get("oneof"))
	if len(choices) == 0 {
		return text, nil
	} else if !slices.Contains(choices, normalize(text)) {
		return "", fmt.Errorf("%q is not %s", text, strings.Join(choices, " or "))
	}
	return normalize(text), nil
}

func (s source) resolve(path string) string {
	if s.dir == "" || path == "" || filepath.IsAbs(path) || strings.Contains(path, ":/") {
		return path
	}
	return filepath.Join(s.dir, path)
}

// readSecret leaves the file's name out of errors, in case the secret was put in its place.
func (s source) readSecret(name string) (string, error) {
	data, err := s.inputs.read(name)
	if err == nil {
		data, err = io.ReadAll(textfile.NewReader(bytes.NewReader(data)))
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the file: %w", errors.Unwrap(err))
	}
	secret := strings.TrimSpace(string(data))
	if secret == "" {
		return "", errors.New("the file is empty")
	}
	return secret, nil
}
