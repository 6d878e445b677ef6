package inflate

// An entry is a slot of a decoding table: what the input's next bits mean. Its low byte holds how
// many bits it consumes, and two flags. The other bytes depend on the kind of entry.
//
//	bits           31-30     29-24     23-16      15-8
//	sequence       literals  length    literal 2  literal 1
//	distance       least distance, signed ......  bits before the extra ones
//	special        kind or extra bits  value ..............
//
// A sequence is up to two literals, then a match unless it is flagged noMatch.
// A special entry without a kind is a length that no sequence can hold: its
// value plus its extra bits.
type entry uint32

const (
	bitsMask = 63
	special  = 1 << 6
	noMatch  = 1 << 7

	valueShift    = 8
	distanceShift = 16
	lengthShift   = 24
	literalsShift = 30

	maxSequenceLength = 63

	kindLink    = 1 << 29 // the value is where a second-level table begins
	kindEnd     = 1 << 28 // of the block
	kindInvalid = 1 << 27
	anyKind     = kindLink | kindEnd | kindInvalid
)

func (e entry) bits() uint    { return uint(e & bitsMask) }
func (e entry) value() int    { return int(uint16(e >> valueShift)) }
func (e entry) length() int   { return int(e >> lengthShift & maxSequenceLength) }
func (e entry) extra() uint   { return uint(e >> lengthShift) }
func (e entry) literals() int { return int(e >> literalsShift) }

func (e entry) is(kind entry) bool { return e&(special|kind) == special|kind }

// distance decodes the bits that a distance entry consumes.
func (e entry) distance(bits uint64) int {
	return int(e>>distanceShift) + low(bits, e.bits())>>(e>>valueShift&bitsMask)
}

// The sizes of the alphabets. The last two symbols of each fixed code are unused.
const (
	endOfBlock    = 256
	usedSymbols   = 286
	allSymbols    = 288
	usedDistances = 30
	allDistances  = 32
	maxLength     = 258
)

// meanings holds the entry of each symbol, without the length of its code word, which differs by
// block.
var meanings = func() (m struct {
	header    [len(headerOrder)]entry
	symbols   [allSymbols]entry
	distances [allDistances]entry
},
) {
	for i := range m.header {
		m.header[i] = entry(i) << valueShift
	}
	for i := range entry(endOfBlock) {
		m.symbols[i] = 1<<literalsShift | i<<valueShift | noMatch
	}
	m.symbols[endOfBlock] = special | kindEnd
	for i, length := endOfBlock+1, entry(3); i < usedSymbols; i++ {
		extra := entry(max(i-261, 0) / 4)
		m.symbols[i] = extra<<lengthShift | length<<valueShift | special
		if extra == 0 {
			m.symbols[i] = length << lengthShift
		}
		length += 1 << extra
	}
	m.symbols[usedSymbols-1] = maxLength<<valueShift | special
	for i, distance := 0, entry(1); i < usedDistances; i++ {
		extra := entry(max(i-2, 0) / 2)
		m.distances[i] = distance<<distanceShift | extra
		distance += 1 << extra
	}
	for i := range 2 {
		m.symbols[usedSymbols+i], m.distances[usedDistances+i] = special|kindInvalid, special|kindInvalid
	}
	return m
}()
