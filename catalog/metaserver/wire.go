package metaserver

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"
)

// fields is a Thrift struct, in place of generated code. It has, by ID, the variables that hold the
// fields: each a *string, *[]byte, *int32, *[]instant, or fields again.
type fields map[int16]any

func typeOf(variable any) thrift.TType {
	switch variable.(type) {
	case *string, *[]byte:
		return thrift.STRING
	case *int32:
		return thrift.I32
	case *[]instant:
		return thrift.LIST
	}
	return thrift.STRUCT
}

// Write implements [thrift.TStruct] for the binary protocol, which marks only the starts of fields and the last one's end.
func (f fields) Write(ctx context.Context, p thrift.TProtocol) error {
	for _, id := range slices.Sorted(maps.Keys(f)) {
		err := p.WriteFieldBegin(ctx, "", typeOf(f[id]), id)
		if err != nil {
			return err
		}
		switch variable := f[id].(type) {
		case *string:
			err = p.WriteString(ctx, *variable)
		case *int32:
			err = p.WriteI32(ctx, *variable)
		case fields:
			err = variable.Write(ctx, p)
		}
		if err != nil {
			return err
		}
	}
	return p.WriteFieldStop(ctx)
}

// Read implements [thrift.TStruct]. It skips the fields that have no variable.
func (f fields) Read(ctx context.Context, p thrift.TProtocol) error {
	return f.read(ctx, p, func(int16) {})
}

func (f fields) read(ctx context.Context, p thrift.TProtocol, found func(id int16)) error {
	for {
		_, stored, id, err := p.ReadFieldBegin(ctx)
		switch variable, wanted := f[id]; {
		case err != nil || stored == thrift.STOP:
			return err
		case !wanted:
			err = p.Skip(ctx, stored)
		case stored != typeOf(variable):
			err = fmt.Errorf("field %d is a %s", id, stored)
		default:
			found(id)
			err = readInto(ctx, p, variable)
		}
		if err != nil {
			return err
		}
	}
}

func readInto(ctx context.Context, p thrift.TProtocol, variable any) (err error) {
	switch variable := variable.(type) {
	case *string:
		*variable, err = p.ReadString(ctx)
	case *[]byte:
		*variable, err = p.ReadBinary(ctx)
	case *int32:
		*variable, err = p.ReadI32(ctx)
	case *[]instant:
		*variable, err = readInstants(ctx, p)
	case fields:
		err = variable.Read(ctx, p)
	}
	return err
}

func readInstants(ctx context.Context, p thrift.TProtocol) (instants []instant, _ error) {
	_, count, err := p.ReadListBegin(ctx)
	for ; count > 0 && err == nil; count-- {
		var next instant
		err = next.fields().Read(ctx, p)
		instants = append(instants, next)
	}
	return instants, err
}

// A union is a struct of which it matters which field was sent.
type union struct {
	fields
	sent *int16 // nil if none was
}

func (u *union) Read(ctx context.Context, p thrift.TProtocol) error {
	return u.read(ctx, p, func(id int16) { u.sent = &id })
}
