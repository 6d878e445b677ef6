package hfile

import (
	"cmp"
	"slices"
)

// Rows are meant to be in byte order, and HBase's writer enforces that. Hudi's own writer keeps the
// order that it is given, which is often that of Java strings, by UTF-16 unit. The two orders
// differ in one respect: in UTF-16, U+E000 to U+FFFF (lead bytes ee and ef) follow the characters
// above U+FFFF (lead bytes f0 to f4).

// ordersDisagree reports whether some row sorts before key in one order and
// after it in the other.
func ordersDisagree(key []byte) bool {
	return slices.ContainsFunc(key, func(b byte) bool { return b >= 0xee })
}

// compareUTF16 compares UTF-8 strings as Java would.
func compareUTF16(a, b []byte) int {
	rank := func(b byte) int {
		if b == 0xee || b == 0xef {
			return int(b) + 0x100
		}
		return int(b)
	}
	return slices.CompareFunc(a, b, func(x, y byte) int { return cmp.Compare(rank(x), rank(y)) })
}
