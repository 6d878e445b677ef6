//go:build linux || darwin

package spill

import (
	"os"
	"syscall"
)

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

// freeBytes returns the room that is left in a directory.
func freeBytes(dir string) (free int64, known bool) {
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) != nil {
		return 0, false
	}
	return int64(disk.Bavail) * int64(disk.Bsize), true //nolint:unconvert // The types differ between systems.
}
