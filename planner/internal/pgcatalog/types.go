package pgcatalog

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/pgtype"
)

func writeTypes(_ context.Context, _ *Catalog, add func(row)) error {
	of := func(t pgtype.Type, routines string) row {
		return row{
			"oid": int(t.OID), "typname": t.Name, "typlen": int(t.Size), "typbyval": fitsInWord(t), "typstorage": storage(t),
			"typinput": routines + "in", "typoutput": routines + "out", "typreceive": routines + "recv", "typsend": routines + "send",
		}
	}
	for _, b := range pgtype.Builtins {
		add(with(of(b.Type(), b.Name), row{"typcategory": string(b.Category), "typarray": int(b.ArrayOID)}))
		add(with(of(b.Type().Array(), "array_"), row{"typcategory": "A", "typelem": int(b.OID)}))
	}
	return nil
}

func fitsInWord(t pgtype.Type) bool { return 0 < t.Size && t.Size <= 8 }

// storage is PostgreSQL's letter for plain or for extended.
func storage(t pgtype.Type) string {
	if t.Size < 0 {
		return "x"
	}
	return "p"
}

func attribute(_ table, position int, column arrow.Field) row {
	t := pgtype.Of(column.Type)
	values := row{
		"attname": column.Name, "attnum": position, "atttypid": int(t.OID), "atttypmod": int(t.Modifier),
		"attlen": int(t.Size), "attbyval": fitsInWord(t), "attstorage": storage(t),
	}
	if t.ElementOID != 0 {
		values["attndims"] = 1
	}
	return values
}

// precisions has what information_schema.columns says of the types that have no modifier.
var precisions = map[string]row{
	"int2": binary(16, 0), "int4": binary(32, 0), "int8": binary(64, 0), "float4": binary(24, nil), "float8": binary(53, nil),
	"date": {"datetime_precision": 0}, "time": {"datetime_precision": 6}, "interval": {"datetime_precision": 6},
	"timestamp": {"datetime_precision": 6}, "timestamptz": {"datetime_precision": 6}, "text": {"character_octet_length": 1 << 30},
}

func binary(digits int, scale any) row {
	return row{"numeric_precision": digits, "numeric_precision_radix": 2, "numeric_scale": scale}
}

func standardColumn(_ table, position int, column arrow.Field) row {
	t := pgtype.Of(column.Type)
	values := row{"column_name": column.Name, "ordinal_position": position, "data_type": t.Builtin().SQLName, "udt_name": t.Name}
	if t.ElementOID != 0 {
		return with(values, row{"data_type": "ARRAY"})
	} else if precision, scale, ok := t.Digits(); ok {
		return with(values, row{"numeric_precision": precision, "numeric_precision_radix": 10, "numeric_scale": scale})
	}
	return with(values, precisions[t.Name])
}
