//go:build !purego

package inflate

import (
	"slices"

	"golang.org/x/sys/cpu"
)

var useAssembly = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// The assembly loop checks its bounds once in each iteration, against these margins.
const (
	srcMargin = 16                 // it begins with two loads of 8 bytes
	dstMargin = 2 + maxLength + 32 // literals, a match, and the excess of its last copy
)

// noDistances takes the place of the distance table in a sequence without a
// match. It consumes nothing, and has the loop copy from 64 bytes ahead, where
// no recent store can stall the load.
var noDistances = [1 << distanceBits]entry(slices.Repeat([]entry{(1<<16 - 64) << distanceShift}, 1<<distanceBits))

// decodeBulk decodes as much of a block as the assembly can. It stops before the end-of-block
// symbol, and near the end of either buffer, leaving the rest to the portable loop. It reports
// false if it meets a bad distance.
func (d *decoder) decodeBulk(t *tables) bool {
	if !useAssembly || int(d.bit/8)+srcMargin > len(d.src) || d.out+dstMargin > len(d.dst) {
		return true
	}
	branchOn := entry(special)
	if t.mostlyLiterals {
		branchOn |= noMatch
	}
	return decodeAVX2(d, t, &noDistances, branchOn)
}

//go:noescape
func decodeAVX2(d *decoder, t *tables, none *[1 << distanceBits]entry, branchOn entry) (ok bool)
