package packed

import (
	"math"
	"math/bits"
)

// A sketch is a HyperLogLog. Its estimates are within 7% or so. The low bits of a hash choose a
// register, which keeps the most leading zeros that it has seen, plus one.
type sketch [256]uint8

func (s *sketch) add(hash uint64) {
	s[uint8(hash)] = max(s[uint8(hash)], uint8(bits.LeadingZeros64(hash|0xff))+1)
}

func (s *sketch) merge(other *sketch) {
	for i := range s {
		s[i] = max(s[i], other[i])
	}
}

func (s *sketch) estimate() int64 {
	const registers, bias = float64(len(s)), 0.718
	var sum, empty float64
	for _, register := range s {
		sum, empty = sum+1/float64(uint64(1)<<register), empty+float64(count(register == 0))
	}
	estimate := bias * registers * registers / sum
	if estimate < 2.5*registers && empty > 0 { // With few values, the empty registers tell more.
		estimate = registers * math.Log(registers/empty)
	}
	return int64(math.Round(estimate))
}

// mix is the finalizer of SplitMix64.
func mix(n uint64) uint64 {
	n = (n ^ n>>30) * 0xbf58476d1ce4e5b9
	n = (n ^ n>>27) * 0x94d049bb133111eb
	return n ^ n>>31
}
