package columnar

import "errors"

// ErrOverBudget ends the decoding of a batch that has outgrown its [Budget]. The caller tries
// again with fewer rows.
var ErrOverBudget = errors.New("the batch is too large")

// A Budget bounds the bytes of one batch. Decoders spend from it before they allocate, since
// only they learn what a dictionary or a compressed page expands to. A nil Budget has no limit.
//
// The batch's largest value is free, so that a lone huge value needs no batch of its own.
type Budget struct {
	Limit int

	spent, largest int
	rowBytes       int
}

// Spend accounts for values of so many bytes in all, of which one has largest bytes. It reports
// whether the batch still fits.
func (b *Budget) Spend(bytes, largest int) bool {
	if b == nil {
		return true
	}
	b.spent, b.largest = b.spent+bytes, max(b.largest, largest)
	return b.Spent() <= b.Limit
}

// Spent returns the bytes that count against the limit.
func (b *Budget) Spent() int { return b.spent - b.largest }

// Exceeded notes how many rows the decoder had reached when Spend failed, and returns
// [ErrOverBudget].
func (b *Budget) Exceeded(rows int) error {
	b.rowBytes = b.Spent() / max(rows, 1)
	return ErrOverBudget
}

// RowBytes estimates the size of a row, once the budget is exceeded.
func (b *Budget) RowBytes() int { return b.rowBytes }
