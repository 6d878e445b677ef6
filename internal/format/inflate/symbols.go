package inflate

import "encoding/binary"

// decodeSymbols decodes the literals and matches of a block, up to its end.
func (d *decoder) decodeSymbols(t *tables) error {
	if !d.decodeBulk(t) {
		return errMalformed
	}
	src, dst, bit, out := d.src, d.dst, d.bit, d.out
	defer func() { d.bit, d.out = bit, out }()
	for {
		// A length and a distance take 48 bits at most.
		var bits uint64
		if at := bit / 8; at+8 <= uint(len(src)) {
			bits = binary.LittleEndian.Uint64(src[at:at+8]) >> (bit % 8)
		} else if at < uint(len(src)) {
			bits = peek(src, bit)
		} else {
			return errTruncated
		}

		e := t.symbols[low(bits, symbolBits)]
		if e.is(kindLink) {
			e = t.symbols[e.value()+low(bits>>symbolBits, maxWordBits-symbolBits)]
		}
		bits, bit = bits>>e.bits(), bit+e.bits()
		length := e.length()
		switch {
		case e&special == 0:
			switch room := dst[out:]; {
			case len(room) >= 2:
				binary.LittleEndian.PutUint16(room, uint16(e.value()))
			case len(room) < e.literals():
				return errSize
			case len(room) == 1:
				room[0] = byte(e.value())
			}
			if out += e.literals(); e&noMatch != 0 {
				continue
			}
		case e&anyKind == 0:
			length = e.value() + low(bits, e.extra())
			bits, bit = bits>>e.extra(), bit+e.extra()
		case e.is(kindEnd):
			return nil
		default:
			return errMalformed
		}

		e = t.distances[low(bits, distanceBits)]
		if e.is(kindLink) {
			e = t.distances[e.value()+low(bits>>distanceBits, maxWordBits-distanceBits)]
		}
		bit += e.bits()
		from, end := out-e.distance(bits), out+length
		switch {
		case e&special != 0 || from < 0:
			return errMalformed
		case end > len(dst):
			return errSize
		case length <= 16 && from+length <= out && out+16 <= len(dst):
			// The bytes past the match are overwritten later.
			*(*[16]byte)(dst[out:]) = [16]byte(dst[from:])
		default:
			for out < end { // A match may repeat its own beginning.
				out += copy(dst[out:end], dst[from:out])
			}
		}
		out = end
	}
}
