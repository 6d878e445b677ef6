package reader

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/internal/format/kryo"
)

func TestOrderingValuesSurviveATemporaryFile(t *testing.T) {
	same := []any{
		nil, true, false, int32(0), int64(math.MinInt64), -0.1, "", "東京", kryo.Date(-3), kryo.Timestamp(5),
		kryo.Decimal{Unscaled: big.NewInt(-257), Scale: -2}, []any{int64(1), "b"},
	}
	got, rest := cutOrdering(appendOrdering(nil, append(same, float32(0.5), []byte{0xff})))
	require.Equal(t, append(same, 0.5, "\xff"), got)
	require.Empty(t, rest)
}
