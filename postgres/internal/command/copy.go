package command

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hudiflight/postgres/internal/sqlstate"
)

// A Format is how COPY writes rows.
type Format string

// The formats.
const (
	TextFormat Format = "text"
	CSV        Format = "csv"
	Binary     Format = "binary"
)

// Copy sends a query's rows as a file would have them.
type Copy struct {
	Text
	Format                   Format
	Header                   bool
	Null                     string
	Delimiter, Quote, Escape byte
	// ForceQuote names the columns whose values are always quoted, and has "*" for all.
	ForceQuote []string
}

// Tag implements [Command].
func (Copy) Tag() string { return "COPY" }

const copyUsage = "COPY (query) TO STDOUT [WITH (FORMAT csv, HEADER, ...)]"

func (s *scanner) copy() (Command, error) {
	options := copyOptions{}
	if s.take("BINARY") {
		options["format"] = []string{"binary"}
	}
	sql, ok := s.copySource()
	switch {
	case ok && s.take("FROM"):
		return nil, errReadOnly("COPY FROM")
	case !ok || !s.take("TO"):
		return nil, s.misuse(copyUsage)
	case !s.take("STDOUT"):
		return nil, sqlstate.InsufficientPrivilege.Errorf(`COPY to a file or a program of the server is not allowed; use TO STDOUT, or \copy in psql`)
	}
	read := s.bareCopyOptions
	if s.take("WITH"); s.take("(") {
		read = s.listedCopyOptions
	}
	if !read(options) || !s.atEnd() {
		return nil, s.misuse(copyUsage)
	}
	c, err := options.apply()
	if err == nil {
		c.Text, err = s.query(sql)
	}
	return c, err
}

// copySource returns the query whose rows are copied.
func (s *scanner) copySource() (sql string, ok bool) {
	if s.take("(") {
		return s.bracketed()
	}
	table, columns, ok := s.path(), "*", true
	if s.take("(") {
		columns, ok = s.bracketed()
	}
	return "SELECT " + columns + " FROM " + table, ok && table != ""
}

// copyOptions has the arguments of each option that was given.
type copyOptions map[string][]string

func (s *scanner) listedCopyOptions(options copyOptions) bool {
	for more := true; more; more = s.take(",") {
		name := s.name()
		if name == "" {
			return false
		} else if s.take("(") {
			if options[name] = s.columnNames(); !s.take(")") {
				return false
			}
		} else if s.take("*") {
			options[name] = []string{"*"}
		} else if value, ok := s.value(); ok {
			options[name] = []string{value}
		} else {
			options[name] = []string{"true"}
		}
	}
	return s.take(")")
}

// bareCopyOptions reads the syntax from before PostgreSQL 9, such as CSV HEADER, which is still the usual one.
func (s *scanner) bareCopyOptions(options copyOptions) bool {
	for !s.atEnd() {
		switch name := strings.ToLower(s.peek().text); {
		case s.take("CSV|BINARY"):
			options["format"] = []string{name}
		case s.take("HEADER"):
			options[name] = []string{"true"}
		case s.take("FORCE QUOTE *"):
			options["force_quote"] = []string{"*"}
		case s.take("FORCE QUOTE"):
			options["force_quote"] = s.columnNames()
		case s.take("DELIMITER|NULL|QUOTE|ESCAPE|ENCODING"):
			s.take("AS")
			value, ok := s.text()
			if options[name] = []string{value}; !ok {
				return false
			}
		default:
			return false
		}
	}
	return true
}

func (s *scanner) columnNames() (names []string) {
	for more := true; more; more = s.take(",") {
		names = append(names, s.name())
	}
	return names
}

func (o copyOptions) apply() (Copy, error) {
	c := Copy{Format: TextFormat, Delimiter: '\t', Null: `\N`}
	if format := o["format"]; format != nil {
		c.Format = Format(strings.ToLower(format[0]))
	}
	if c.Format == CSV {
		c.Delimiter, c.Null, c.Quote = ',', "", '"'
	} else if c.Format != TextFormat && c.Format != Binary {
		return c, sqlstate.InvalidParameterValue.Errorf("COPY has no format %q; choose text, csv or binary", c.Format)
	}
	for _, name := range slices.Sorted(maps.Keys(o)) {
		if err := c.set(name, o[name]); err != nil {
			return c, err
		}
	}
	c.Escape = cmp.Or(c.Escape, c.Quote)
	switch {
	case c.Format == TextFormat && strings.IndexByte(`\.abcdefghijklmnopqrstuvwxyz0123456789`, c.Delimiter) >= 0:
		return c, sqlstate.InvalidParameterValue.Errorf("the delimiter %q could be taken for part of an escape; choose another, or FORMAT csv", c.Delimiter)
	case c.Delimiter == c.Quote || strings.ContainsAny(c.Null, string([]byte{c.Delimiter, c.Quote, '\r', '\n'})):
		return c, sqlstate.InvalidParameterValue.Errorf("the delimiter and the quote must differ, and NULL must have neither of them, nor a line break")
	}
	return c, nil
}

func (c *Copy) set(name string, values []string) error {
	value, folded := values[0], strings.ToLower(values[0])
	character := map[string]*byte{"delimiter": &c.Delimiter, "quote": &c.Quote, "escape": &c.Escape}[name]
	switch {
	case name == "format", name == "encoding" && (folded == "utf8" || folded == "utf-8"):
	case c.Format == Binary, c.Format != CSV && (name == "quote" || name == "escape" || name == "force_quote"):
		return sqlstate.FeatureNotSupported.Errorf("COPY's format %s has no option %s; leave it out, or choose FORMAT csv", c.Format, name)
	case character != nil && len(value) == 1 && value != "\r" && value != "\n" && value != "\x00":
		*character = value[0]
	case name == "null":
		c.Null = value
	case name == "force_quote":
		c.ForceQuote = values
	case name == "header" && slices.Contains([]string{"true", "on", "1", "false", "off", "0"}, folded):
		c.Header = folded == "true" || folded == "on" || folded == "1"
	default:
		return sqlstate.InvalidParameterValue.Errorf("COPY cannot take %s %q; it has FORMAT, HEADER, NULL, FORCE_QUOTE, ENCODING 'UTF8', "+
			"and one ASCII character each for DELIMITER, QUOTE and ESCAPE", strings.ToUpper(name), value)
	}
	return nil
}
