package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"hudiflight/internal/textfile"
)

const (
	variablePrefix = "FLIGHTD_"
	fileFlag       = "config"
	fileVariable   = variablePrefix + "CONFIG"
)

// A setting is a value that a flag or a variable can give.
type setting struct {
	path  []string
	help  string
	value reflect.Value
}

func (s setting) flag() string { return strings.ReplaceAll(strings.Join(s.path, "-"), "_", "-") }
func (s setting) variable() string {
	return variablePrefix + strings.ToUpper(strings.Join(s.path, "_"))
}

// settings flattens a struct of settings.
func settings(section reflect.Value, path ...string) []setting {
	var all []setting
	for _, f := range fieldsOf(section) {
		path := append(slices.Clone(path), f.key)
		switch {
		case isSection(f.value):
			all = append(all, settings(f.value, path...)...)
		case f.inFile:
			all = append(all, setting{path, "read " + strings.TrimSuffix(strings.Join(path, "."), fileSuffix) + " from this file", reflect.ValueOf(Path(""))})
		default:
			all = append(all, setting{path, f.tag.Get("help"), f.value})
		}
	}
	return all
}

// flagValue keeps a flag's text until [Load] decodes it like any other source.
type flagValue struct{ text, kind string }

func (v *flagValue) Set(text string) error { v.text = text; return nil }
func (v *flagValue) String() string        { return v.text }
func (v *flagValue) Type() string          { return v.kind }

// Declare adds --config and a flag for each setting. If keys are given, only
// those settings and sections get flags; the file and the variables still reach all.
func Declare(flags *pflag.FlagSet, keys ...string) {
	flags.String(fileFlag, "", "read settings from this YAML `file`")
	for _, s := range settings(reflect.ValueOf(Default()).Elem()) {
		if len(keys) > 0 && !slices.Contains(keys, s.path[0]) {
			continue
		}
		if s.value.Kind() == reflect.Bool {
			flags.Bool(s.flag(), false, s.help)
			continue
		}
		value := &flagValue{kind: kindOf(s.value)}
		if !s.value.IsZero() {
			value.text = fmt.Sprint(s.value.Interface())
		}
		flags.Var(value, s.flag(), s.help)
	}
}

func kindOf(value reflect.Value) string {
	switch value.Interface().(type) {
	case Size:
		return "size"
	case Path:
		return "path"
	case time.Duration:
		return "duration"
	case int:
		return "number"
	case []string, []Path:
		return "list"
	}
	if value.Kind() == reflect.Map {
		return "yaml"
	}
	return "text"
}

// Load reads the file, the variables (as from [os.Environ]) and the flags that [Declare] added.
func Load(flags *pflag.FlagSet, environment []string) (*Config, error) {
	return (&inputs{flags: flags, environment: environment}).load()
}

func (in *inputs) load() (*Config, error) {
	variables := map[string]string{}
	for _, entry := range in.environment {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, variablePrefix) && value != "" {
			variables[name] = value
		}
	}
	c := Default()
	in.contents = map[string][]byte{}
	root := reflect.ValueOf(c).Elem()
	file, _ := in.flags.GetString(fileFlag)
	if in.file = cmp.Or(file, variables[fileVariable]); in.file != "" {
		if err := readFile(root, in); err != nil {
			return nil, err
		}
	}
	delete(variables, fileVariable)
	all := settings(root)
	for _, s := range all {
		if text, ok := variables[s.variable()]; ok {
			delete(variables, s.variable())
			if err := s.read(root, source{name: s.variable(), inputs: in}, text); err != nil {
				return nil, err
			}
		}
	}
	for _, s := range all {
		if flag := in.flags.Lookup(s.flag()); flag != nil && flag.Changed {
			if err := s.read(root, source{name: "--" + flag.Name, inputs: in}, flag.Value.String()); err != nil {
				return nil, err
			}
		}
	}
	for name := range variables {
		c.Ignored = append(c.Ignored, name)
	}
	slices.Sort(c.Ignored)
	return c, c.check()
}

// read decodes the text of a flag or a variable as if it stood under the setting's key in a file.
func (s setting) read(root reflect.Value, origin source, text string) (err error) {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if s.value.Kind() == reflect.Map {
		if node, err = parse([]byte(text)); err != nil {
			return fmt.Errorf("%s: %w", origin.name, err)
		}
	}
	for _, key := range slices.Backward(s.path) {
		node = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: key}, node}}
	}
	return origin.decode(node, field{value: root}, "")
}

func readFile(root reflect.Value, in *inputs) error {
	name := in.file
	text, err := in.read(name)
	if err != nil {
		return fmt.Errorf("reading the configuration: %w", err)
	}
	node, err := parse(text)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return source{name: name, dir: filepath.Dir(name), inputs: in}.decode(node, field{value: root}, "")
}

var unquotedDenial = regexp.MustCompile(`[\[,]\s*![\w*]`)

// parse returns the single YAML document in a text. A second one is an error, since its settings would be silently
// ignored.
func parse(text []byte) (*yaml.Node, error) {
	only := &yaml.Node{Kind: yaml.MappingNode}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			decoded, err := io.ReadAll(textfile.NewReader(bytes.NewReader(text)))
			restoreLoneTags(only, strings.Split(string(decoded), "\n"))
			return only, err
		case err != nil && strings.Contains(err.Error(), "unknown anchor"): // It quotes what may be a secret.
			return nil, errors.New("a value that begins with * needs quotes")
		case err != nil && bytes.ContainsAny(text, "\t\u00a0"):
			return nil, fmt.Errorf("%w; the text has a tab or a no-break space, where YAML wants plain spaces", err)
		case err != nil && unquotedDenial.Match(text):
			return nil, fmt.Errorf(`%w; a name that begins with ! needs quotes, as in "!name"`, err)
		case err != nil:
			return nil, err
		case isNull(document.Content[0]):
		case len(only.Content) > 0:
			return nil, fmt.Errorf("line %d: a second YAML document; remove the ---", document.Line)
		default:
			only = document.Content[0]
		}
	}
}

// restoreLoneTags marks the values that are written as "! name". The library drops
// the ! without a trace, which would turn a denial into a grant.
func restoreLoneTags(node *yaml.Node, lines []string) {
	if node.Kind == yaml.ScalarNode && node.Style&yaml.TaggedStyle == 0 && node.Line <= len(lines) && strings.Contains(lines[node.Line-1], "!") {
		if line := []rune(lines[node.Line-1]); node.Column <= len(line) && line[node.Column-1] == '!' {
			node.Tag = "!"
		}
	}
	for _, inner := range node.Content {
		restoreLoneTags(inner, lines)
	}
}
