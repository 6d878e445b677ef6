package fileindex

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/table"
)

// maxKeys is the most keys that are worth looking up. Each costs about as much
// as opening a file, and many keys leave few files out.
const maxKeys = 1000

var errManyKeys = skipReason("the filter admits more than " + strconv.Itoa(maxKeys) + " keys")

// keyTexts returns the ways in which writers turn a value into text for a record key: a date may be
// "1970-01-08" or "7". It returns nil for values whose text depends on the engine and its settings.
func keyTexts(column arrow.DataType, value filter.Value) []string {
	switch v := value.Any().(type) {
	case string:
		if column.ID() == arrow.STRING && v != "" && !strings.Contains(v, "\x00") {
			return []string{v}
		}
	case bool:
		return []string{strconv.FormatBool(v)}
	case int64:
		if arrow.IsInteger(column.ID()) {
			return []string{strconv.FormatInt(v, 10)}
		} else if day := arrow.Date32(v).ToTime(); column.ID() == arrow.DATE32 && day.Year() > 1582 && day.Year() <= 9999 {
			return []string{day.Format(time.DateOnly), strconv.FormatInt(v, 10)}
		}
	}
	return nil
}

// keyTuples returns every combination of values, as text, that some columns can have in a row that
// satisfies e. For a IN (1, 2) AND b = 'x' these are [1 x] and [2 x]. It returns nil unless e
// limits every column to a few values.
func keyTuples(e filter.Expr, columns []arrow.Field) ([][]string, error) {
	product := [][]string{nil}
	for _, column := range columns {
		values, limited := filter.Keys(e, filter.Term{Column: column.Name})
		if !limited {
			return nil, nil
		} else if len(values)*len(product) > maxKeys {
			return nil, errManyKeys
		}
		longer := [][]string{}
		for _, value := range values {
			texts := keyTexts(column.Type, value)
			if texts == nil {
				return nil, skipReason("writers differ in how they spell such a value of " + column.Name)
			}
			for _, text := range texts {
				for _, tuple := range product {
					longer = append(longer, append(slices.Clip(tuple), text))
				}
			}
		}
		product = longer
	}
	return product, nil
}

// collectKeys returns keys such that every row that satisfies e has one of them, or nil if it finds
// no such set. direct does that for a condition taken as a whole. An OR needs keys for each of its
// parts. For an AND, the keys of the whole or of any one part are enough.
func collectKeys[T any](e filter.Expr, direct func(filter.Expr) ([]T, error)) ([]T, error) {
	switch parts := e.(type) {
	case filter.Or:
		all := []T{}
		for _, part := range parts {
			some, err := collectKeys(part, direct)
			if some == nil {
				return nil, err
			} else if all = append(all, some...); len(all) > 2*maxKeys { // A key can have two spellings.
				return nil, errManyKeys
			}
		}
		return all, nil
	case filter.And:
		found, err := direct(e)
		for _, part := range parts {
			switch part.(type) {
			case filter.And, filter.Or:
				if found == nil {
					found, _ = collectKeys(part, direct)
				}
			}
		}
		if found != nil {
			return found, nil
		}
		return nil, err
	}
	return direct(e)
}

// keyColumns returns the named fields of the record key. It fails if the key generator is unknown.
func (s *search) keyColumns(ctx context.Context, names []string) ([]arrow.Field, error) {
	if s.snapshot.Config().KeyGenerator() == "" {
		return nil, skipReason("the table's key generator is unknown")
	}
	columns := make([]arrow.Field, len(names))
	for i, name := range names {
		var err error
		if columns[i], err = s.column(ctx, name); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// keysOf returns the record keys that writers may have made of the texts of the key fields.
func keysOf(config *table.Config, texts []string) []string {
	pairs := make([]string, len(texts))
	for i, text := range texts {
		pairs[i] = config.KeyFields[i] + ":" + text
	}
	declared := config.Get("hoodie.table.keygenerator.type") != "" || config.Get("hoodie.table.keygenerator.class") != ""
	switch generator := config.KeyGenerator(); {
	case len(texts) > 1:
		return []string{strings.Join(pairs, ",")}
	case declared && (generator == "SIMPLE" || generator == "TIMESTAMP"):
		return texts
	}
	// Releases differ on whether a complex key of one field is "7" or "id:7".
	return []string{texts[0], pairs[0]}
}

// keysInFilter returns the record keys that e limits rows to, through _hoodie_record_key or the key
// fields. It returns nil if e sets no such limit.
func (s *search) keysInFilter(ctx context.Context, e filter.Expr) ([]string, error) {
	stored, err := keyTuples(e, []arrow.Field{{Name: table.RecordKeyColumn, Type: arrow.BinaryTypes.String}})
	config := s.snapshot.Config()
	if stored != nil {
		return append([]string{}, slices.Concat(stored...)...), nil
	} else if err != nil || !s.filtersOn(config.KeyFields) {
		return nil, err
	}
	columns, err := s.keyColumns(ctx, config.KeyFields)
	if err != nil {
		return nil, err
	}
	found, err := keyTuples(e, columns)
	if found == nil {
		return nil, err
	}
	keys := []string{}
	for _, texts := range found {
		keys = append(keys, keysOf(config, texts)...)
	}
	return keys, nil
}

// filtersOn reports whether the filter tests every one of the columns. It is false for no columns.
func (s *search) filtersOn(columns []string) bool {
	for _, column := range columns {
		if !slices.ContainsFunc(s.terms, func(t filter.Term) bool { return t.Call == "" && strings.EqualFold(t.Column, column) }) {
			return false
		}
	}
	return len(columns) > 0
}
