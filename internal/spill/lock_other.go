//go:build !unix

package spill

import "os"

func tryLock(string) *os.File { return nil }
