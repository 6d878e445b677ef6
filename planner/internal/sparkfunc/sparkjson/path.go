package sparkjson

import (
	"regexp"
	"strconv"
	"strings"
)

// A Path leads into a value, as $.a[0].b does.
type Path []pathStep

// A pathStep is a member's name, or else an index.
type pathStep struct {
	name  string
	index int
}

const everyElement = -1

var stepForm = regexp.MustCompile(`^(?:\s*(\.\*|\['\*'\])|\.\s*([^.\[\s][^.\[]*)|\s*\['\s*([^'?\s][^'?]*)'\]|\[(?:\*|\s*(\d{1,18}))\])`)

// ParsePath returns false for a path that finds nothing in any value: a malformed one, or one with a wildcard for a name.
func ParsePath(text string) (Path, bool) {
	rest, ok := strings.CutPrefix(text, "$")
	var path Path
	for ok && strings.TrimLeft(rest, " \t\r\n") != "" {
		found := stepForm.FindStringSubmatch(rest)
		if found == nil || found[1] != "" {
			return nil, false
		}
		index, err := strconv.Atoi(found[4])
		if err != nil {
			index = everyElement
		}
		path, rest = append(path, pathStep{found[2] + found[3], index}), rest[len(found[0]):]
	}
	return path, ok
}

func (p Path) startsWithWildcard() bool { return len(p) > 0 && p[0] == pathStep{index: everyElement} }

// A style says how what a path finds is written.
type style int

const (
	bare      style = iota // a string without its quotes
	quoted                 // inside an array that a wildcard made
	flattened              // an array as its elements
)

// Get is get_json_object.
func (p Path) Get(text string) (result string, found bool, err error) {
	root, ok := first(text)
	if !ok {
		return "", false, nil
	}
	var r reader
	written, found := r.follow(root, p, bare)
	return strings.Join(written, " "), found, r.err
}

// follow returns the values that it writes, which may be empty arrays even if it finds nothing.
func (r *reader) follow(v value, path Path, how style) (written []string, found bool) {
	switch {
	case len(path) == 0 && v[0] == '[' && how == flattened:
		written, count := r.followEach(v, nil, how)
		return written, count > 0
	case len(path) == 0 && how == bare:
		return []string{r.plain(v)}, true
	case len(path) == 0:
		return []string{r.copy(v)}, true
	case v[0] == '{' && path[0].name != "":
		for name, member := range v.members() {
			if member != "null" && r.text(name) == path[0].name {
				more, found := r.follow(member, path[1:], how)
				if written = append(written, more...); found {
					return written, true
				}
			}
		}
	case v[0] == '[' && path.startsWithWildcard():
		return r.followWildcard(v, path[1:], how)
	case v[0] == '[' && path[0].name == "":
		if path[1:].startsWithWildcard() {
			how = quoted
		}
		index := 0
		for _, element := range v.members() {
			if index++; index > path[0].index {
				return r.follow(element, path[1:], how)
			}
		}
	}
	return written, false
}

func (r *reader) followWildcard(array value, rest Path, how style) (_ []string, found bool) {
	alwaysArray := how == quoted
	if rest.startsWithWildcard() {
		rest, how, alwaysArray = rest[1:], flattened, true
	} else if how == bare {
		how = quoted
	}
	outside := r.keepsPairs
	r.keepsPairs = outside || !alwaysArray
	written, count := r.followEach(array, rest, how)
	r.keepsPairs = outside
	switch elements := strings.Join(written, ","); {
	case alwaysArray || count > 1:
		return []string{"[" + elements + "]"}, count > 0
	case count == 1:
		return []string{elements}, true
	}
	return nil, false
}

// followEach also counts the elements in which it found something.
func (r *reader) followEach(array value, path Path, how style) (written []string, count int) {
	for _, element := range array.members() {
		more, found := r.follow(element, path, how)
		if written = append(written, more...); found {
			count++
		}
	}
	return written, count
}

// Member is a column of json_tuple. Unlike a path, it takes the last member of the name.
func Member(text, wanted string) (result string, found bool, err error) {
	var r reader
	if root, ok := first(text); ok && root[0] == '{' {
		for name, member := range root.members() {
			if member != "null" && r.text(name) == wanted {
				result, found = r.plain(member), true
			}
		}
	}
	return result, found, r.err
}

// Keys is json_object_keys, as a JSON array.
func Keys(text string) (keys string, isObject bool, err error) {
	root, ok := first(text)
	if !ok || root[0] != '{' {
		return "", false, nil
	}
	var r reader
	var names []string
	for name := range root.members() {
		names = append(names, r.text(name))
	}
	return Array(names), true, r.err
}

// Length is json_array_length.
func Length(text string) (length int, isArray bool) {
	root, ok := first(text)
	if !ok || root[0] != '[' {
		return 0, false
	}
	for range root.members() {
		length++
	}
	return length, true
}
