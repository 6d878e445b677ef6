package cdc

import (
	"encoding/json"
	"math/big"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestQuotedTextReadsBack(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		want := rapid.StringMatching(`[a-zé東]{0,20}["\\\x00-\x1f]?[ -~é]{0,20}`).Draw(r, "text")
		var got string
		require.NoError(r, json.Unmarshal(appendQuoted(nil, want), &got))
		require.Equal(r, want, got)
	})
}

func TestDecimalsKeepEveryDigit(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		n, scale := rapid.Int64().Draw(r, "unscaled"), rapid.Int32Range(0, 38).Draw(r, "scale")
		builder := array.NewDecimal128Builder(memory.DefaultAllocator, &arrow.Decimal128Type{Precision: 38, Scale: scale})
		builder.Append(decimal128.FromI64(n))
		want := new(big.Rat).SetFrac(big.NewInt(n), decimal128.GetScaleMultiplier(int(scale)).BigInt()).FloatString(int(scale))
		require.Equal(r, "x"+want, string(newEncoder(builder.NewArray())([]byte("x"), 0)))
	})
}

func TestMapKeysBecomeText(t *testing.T) {
	column, _, err := array.FromJSON(memory.DefaultAllocator, arrow.MapOf(arrow.PrimitiveTypes.Int32, arrow.FixedWidthTypes.Boolean),
		strings.NewReader(`[[], [{"key": 1, "value": true}, {"key": -2, "value": null}]]`))
	require.NoError(t, err)
	require.Equal(t, `{"1":true,"-2":null}`, string(newEncoder(array.NewSlice(column, 1, 2))(nil, 0)))
}
