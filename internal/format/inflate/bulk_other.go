//go:build !amd64 || purego

package inflate

var useAssembly = false

// decodeBulk leaves the whole block to the portable loop.
func (*decoder) decodeBulk(*tables) bool { return true }
