package duckdb

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const spillPrefix = "flightd-temp-"

// A spillDir is where one process's queries put what does not fit in memory. The process
// keeps it locked, so a directory that can be locked was left by a process that was killed.
type spillDir struct {
	path string
	lock *os.File
}

// openSpillDir makes a new directory under parent, and removes the abandoned ones there.
func openSpillDir(parent string) (spillDir, error) {
	parent = cmp.Or(parent, os.TempDir())
	others, _ := os.ReadDir(parent) // If it cannot be listed, it may still be written.
	for _, other := range others {
		if !other.IsDir() || !strings.HasPrefix(other.Name(), spillPrefix) {
			continue
		}
		other := spillDir{path: filepath.Join(parent, other.Name())}
		if other.lock = tryLock(other.path); other.lock != nil {
			_ = other.remove() // It may be another user's.
		}
	}
	// It gets its name once it is locked, so that another process that starts now leaves it alone.
	draft, err := os.MkdirTemp(parent, "."+spillPrefix)
	if err != nil {
		return spillDir{}, err
	}
	dir := spillDir{filepath.Join(parent, filepath.Base(draft)[1:]), tryLock(draft)}
	return dir, os.Rename(draft, dir.path)
}

// tryLock returns nil if another process has the lock. On a file system without locks it
// always does, so that a directory there is never taken for abandoned.
func tryLock(path string) *os.File {
	file, err := os.Open(path)
	if err != nil {
		return nil
	} else if syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		file.Close()
		return nil
	}
	return file
}

func (d spillDir) remove() error {
	defer d.lock.Close()
	return os.RemoveAll(d.path)
}
