package spill

// A Handle is a [Space] as the public API shows it: to be passed on and measured, but not used.
type Handle struct{ space *Space }

// NewHandle returns the handle of a space.
func NewHandle(space *Space) *Handle { return &Handle{space} }

// SpaceOf returns the space behind a handle.
func SpaceOf(h *Handle) *Space { return h.space }

// DiskBytes returns the size of all temporary files that are open.
func (h *Handle) DiskBytes() int64 { return h.space.DiskBytes() }
