package spill

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

const prefix = "flightd-temp-"

// A Dir is a directory for files that need names, as DuckDB's do. The process keeps it locked,
// so a directory that can be locked was left by a process that was killed.
type Dir struct {
	Path string
	lock *os.File
}

// OpenDir makes a new directory under parent, and removes the abandoned ones there. An empty
// parent means the system's temporary directory.
func OpenDir(parent string) (Dir, error) {
	parent = cmp.Or(parent, os.TempDir())
	others, _ := os.ReadDir(parent) // If it cannot be listed, it may still be written.
	for _, other := range others {
		if !other.IsDir() || !strings.HasPrefix(other.Name(), prefix) {
			continue
		}
		other := Dir{Path: filepath.Join(parent, other.Name())}
		if other.lock = tryLock(other.Path); other.lock != nil {
			_ = other.Remove() // It may be another user's.
		}
	}
	// It gets its name once it is locked, so that another process that starts now leaves it alone.
	draft, err := os.MkdirTemp(parent, "."+prefix)
	if err != nil {
		return Dir{}, err
	}
	dir := Dir{filepath.Join(parent, filepath.Base(draft)[1:]), tryLock(draft)}
	return dir, os.Rename(draft, dir.Path)
}

// Remove removes the directory and all that is in it.
func (d Dir) Remove() error {
	defer d.lock.Close()
	return os.RemoveAll(d.Path)
}
