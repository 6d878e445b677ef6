package client

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"
)

// Parameters are values as a person types them, by lower-case name or by position from "1". A *Parameters is a command-line flag.
type Parameters map[string]string

// Set adds a NAME=VALUE.
func (p *Parameters) Set(pair string) error {
	name, value, found := strings.Cut(pair, "=")
	name = strings.ToLower(strings.TrimPrefix(strings.TrimSpace(name), "$"))
	if _, repeated := (*p)[name]; repeated {
		return fmt.Errorf("$%s has a value already", name)
	} else if !found || name == "" {
		return errors.New("write NAME=VALUE for $NAME, or 1=VALUE for the first question mark")
	} else if *p == nil {
		*p = Parameters{}
	}
	(*p)[name] = value
	return nil
}

func (Parameters) String() string { return "" }

// Type names the flag's value in help.
func (Parameters) Type() string { return "NAME=VALUE" }

// QueryWith is [Client.Query] for a statement that may use some of the parameters.
func (c *Client) QueryWith(ctx context.Context, statement string, parameters Parameters) (*Result, error) {
	if len(parameters) == 0 {
		return c.Query(ctx, statement)
	}
	prepared, err := c.sql.Prepare(ctx, statement)
	if err != nil {
		return nil, newError(err)
	}
	defer prepared.Close(ctx) // Its ticket outlasts it.
	if wanted := prepared.ParameterSchema(); wanted != nil && wanted.NumFields() > 0 {
		row, err := parameters.row(wanted.Fields())
		if err != nil {
			return nil, err
		}
		prepared.SetParameters(row)
	}
	return c.result(prepared.Execute(ctx))
}

// row returns the values of a statement's parameters. It needs no release.
func (p Parameters) row(fields []arrow.Field) (arrow.RecordBatch, error) {
	columns := make([]arrow.Array, len(fields))
	for i, field := range fields {
		name := strings.ToLower(strings.TrimPrefix(field.Name, "$"))
		text, given := p[name]
		if !given {
			return nil, fmt.Errorf("the parameter $%s has no value; pass --param %[1]s=VALUE", name)
		}
		value, ok := valueFor(field.Type, text)
		if !ok {
			return nil, fmt.Errorf("the parameter $%s must be a number, not %q", name, text)
		}
		var err error
		if columns[i], err = scalar.MakeArrayFromScalar(value, 1, memory.NewGoAllocator()); err != nil {
			return nil, err
		}
		fields[i].Type = value.DataType()
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, 1), nil
}

const maxDigits = 38

var plainNumber = regexp.MustCompile(`^[+-]?(\d*)\.?(\d*)$`)

// valueFor returns text, which SQL casts to the type that it needs. But where that is a number, it returns
// what a constant would be: cast to an integer, the 2.5 in id > $least would be rounded.
func valueFor(wanted arrow.DataType, text string) (_ scalar.Scalar, ok bool) {
	if id := wanted.ID(); !arrow.IsInteger(id) && !arrow.IsFloating(id) && !arrow.IsDecimal(id) {
		return scalar.NewStringScalar(text), true
	}
	text = strings.TrimSpace(text)
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return scalar.NewInt64Scalar(n), true
	}
	f, err := strconv.ParseFloat(text, 64)
	if parts := plainNumber.FindStringSubmatch(text); err == nil && parts != nil && len(parts[1])+len(parts[2]) <= maxDigits {
		digits, err := decimal128.FromString(strings.Replace(text, ".", "", 1), maxDigits, 0)
		return scalar.NewDecimal128Scalar(digits, &arrow.Decimal128Type{Precision: int32(len(parts[1]) + len(parts[2])), Scale: int32(len(parts[2]))}), err == nil
	}
	return scalar.NewFloat64Scalar(f), err == nil
}
