// Package kryo decodes the delete blocks of Hudi releases before 0.14, which
// are Java arrays serialized by Kryo 4. It knows only the classes that those
// blocks can hold.
//
// An object is written as a class tag, a reference tag and a body:
//
//	class tag      0 null, and nothing follows
//	               1 a name id, followed on first use by the name
//	               n the class registered as number n-2
//	reference tag  0 null
//	               1 a new object, which takes the next object id; a body follows
//	               n the earlier object with id n-2
//
// A field of a final class has no class tag, and a boxed primitive no reference
// tag. Unless its class has a serializer of its own, a body is the object's
// fields in the order of their names.
package kryo

import (
	"errors"
	"math/big"
	"strings"

	"hudiflight/internal/fault"
)

// Delete is one entry of a delete block.
type Delete struct {
	Key, Partition string

	// Ordering is nil, bool, int32, int64, float32, float64, string, []byte,
	// Decimal, Date or Timestamp. Entries may share its memory.
	Ordering any
}

// Decimal is the number Unscaled × 10^-Scale. Scale can be negative.
type Decimal struct {
	Unscaled *big.Int
	Scale    int32
}

// Date counts days since 1970-01-01.
type Date int32

// Timestamp counts microseconds since the Unix epoch.
type Timestamp int64

// Deletes decodes a delete block of content version 1 (HoodieKey[]), whose
// entries have no ordering value, or 2 (DeleteRecord[]). The result does not
// alias data.
func Deletes(data []byte) ([]Delete, error) {
	// The data does not say which layout of Avro's Utf8 it has, so each is tried; see utf8Layout.
	var failures []error
	for layout := range utf8Layouts {
		d := decoder{input: input{data: data}, layout: layout}
		deletes := d.deletes()
		switch {
		case d.err == nil:
			return deletes, nil
		case !d.usedLayout || errors.Is(d.err, fault.ErrUnsupported):
			return nil, d.err
		}
		failures = append(failures, d.err)
	}
	return nil, failures[0]
}

const (
	keyClass    = "org.apache.hudi.common.model.HoodieKey"
	recordClass = "org.apache.hudi.common.model.DeleteRecord"

	// registeredUtf8 is Avro's Utf8 under Hudi's serializer, from release 0.12.1.
	registeredUtf8 = "registered Utf8"
)

// registered names the classes that are written by number: Kryo's own up to 8,
// then Hudi's.
var registered = map[int]string{
	0: "int", 1: "java.lang.String", 2: "float", 3: "boolean", 4: "byte", 5: "char", 6: "short", 7: "long", 8: "double",
	10: registeredUtf8,                              // 0.12
	27: registeredUtf8,                              // 0.13
	28: "org.apache.avro.generic.GenericData$Fixed", // 0.13.1
}

// decoder reads one object graph.
type decoder struct {
	input
	names   []string // of classes, by name id
	objects []any    // by object id; nil until complete

	layout     utf8Layout
	usedLayout bool
}

func (d *decoder) deletes() []Delete {
	var element func() Delete
	switch class := d.class(); class {
	case "[L" + keyClass + ";":
		element = d.key
	case "[L" + recordClass + ";":
		element = d.record
	default:
		d.corrupt("found %q in place of an array of deletes", class)
	}
	deletes := object(d, func() []Delete {
		const minElementSize = 3 // class tag, name id, reference tag
		n := d.uvarint() - 1
		if !d.has(n * minElementSize) {
			return nil
		}
		deletes := make([]Delete, n)
		for i := 0; i < n && d.err == nil; i++ {
			deletes[i] = element()
		}
		return deletes
	})
	if d.remaining() > 0 {
		d.corrupt("%d bytes follow the array", d.remaining())
	}
	return deletes
}

// record reads a DeleteRecord: hoodieKey, orderingVal.
func (d *decoder) record() Delete {
	d.expect(recordClass)
	return object(d, func() Delete {
		record := d.key()
		record.Ordering = d.ordering()
		return record
	})
}

// key reads a HoodieKey: partitionPath, recordKey.
func (d *decoder) key() Delete {
	type hoodieKey struct{ partition, key string }
	d.expect(keyClass)
	k := object(d, func() hoodieKey {
		partition, _ := objectOrNull(d, d.string)
		return hoodieKey{partition, object(d, d.string)}
	})
	return Delete{Key: k.key, Partition: k.partition}
}

// class reads a class tag and returns the class's name, or "" for null.
func (d *decoder) class() string {
	tag := d.uvarint()
	if tag == 0 {
		return ""
	}
	if tag > 1 {
		name, ok := registered[tag-2]
		if !ok {
			d.corrupt("no class is registered as number %d", tag-2)
		}
		return name
	}
	id := d.uvarint()
	if id == len(d.names) {
		// Some of Hudi's bundles relocate Avro.
		d.names = append(d.names, strings.Replace(d.string(), "org.apache.hudi.org.apache.", "org.apache.", 1))
	}
	if id >= len(d.names) || d.names[id] == "" {
		d.corrupt("class %d has no name", id)
		return ""
	}
	return d.names[id]
}

func (d *decoder) expect(class string) {
	if found := d.class(); found != class {
		d.corrupt("found %q in place of %s", found, class)
	}
}

// objectOrNull reads a reference tag and, if the object is new, its body.
func objectOrNull[T any](d *decoder, body func() T) (value T, ok bool) {
	switch tag := d.uvarint(); tag {
	case 0:
	case 1:
		id := len(d.objects)
		d.objects = append(d.objects, nil)
		value, ok = body(), true
		d.objects[id] = value
	default:
		if id := tag - 2; id < len(d.objects) {
			value, ok = d.objects[id].(T)
		}
		if !ok {
			d.corrupt("object %d is missing or of another class", tag-2)
		}
	}
	return value, ok
}

// object is objectOrNull for a place where null cannot occur.
func object[T any](d *decoder, body func() T) T {
	value, ok := objectOrNull(d, body)
	if !ok {
		d.corrupt("unexpected null")
	}
	return value
}
