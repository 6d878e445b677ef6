//go:build !linux && !darwin

package spill

import "os"

func tryLock(string) *os.File { return nil }

func freeBytes(string) (free int64, known bool) { return 0, false }
