// Package hdfs lists and reads the files of a Hadoop cluster.
//
// github.com/colinmarc/hdfs speaks the protocols. This package adds what a server needs around it:
// cancellation, requests in parallel, failover without a pause, Kerberos tickets that stay valid,
// and the true size of a file that is being appended to.
package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"

	native "github.com/colinmarc/hdfs/v2"

	"hudiflight/internal/kerberos"
	"hudiflight/storage"
)

// These errors may pass, so that it pays to try again. Others last.
var (
	ErrFailed = errors.New("HDFS failed")
	// ErrNotReady lasts as long as a failover or a name node's start.
	ErrNotReady = errors.New("HDFS is not ready")
)

// Options say how to reach a cluster.
type Options struct {
	ConfigDir string // The default is where Hadoop looks.
	User      string // without Kerberos
	Kerberos  kerberos.Options
	// Timeout is how long a node may be silent before another is tried.
	Timeout time.Duration
}

// A Cluster is one namespace, with one name node or several of which one is active.
// It is safe for concurrent use. Its connections close when they have been idle for a while.
type Cluster struct {
	name      string
	namenodes []string
	settings  native.ClientOptions
	options   Options

	mu     sync.Mutex
	active int // the index of the name node that answered last
	idle   []*session
}

// Name returns the nameservice, or the name node's HOST:PORT.
func (c *Cluster) Name() string { return c.name }

// Identity tells the cluster from others of the same name.
func (c *Cluster) Identity() string { return c.name + " " + strings.Join(c.namenodes, " ") }

// An Entry is a file or a directory. Its size leaves out what a writer that is still open has appended.
type Entry struct {
	storage.Entry
	// ID stays the same when a file is appended to, and changes when it is replaced.
	ID uint64
}

// List returns what is directly inside a directory.
func (c *Cluster) List(ctx context.Context, dir string) ([]Entry, error) {
	s, opened, err := c.find(ctx, dir)
	if err != nil {
		return nil, err
	} else if !opened.Stat().IsDir() {
		c.release(s, nil)
		return nil, fs.ErrNotExist
	}
	children, err := opened.Readdir(0)
	if c.release(s, err); err != nil {
		return nil, s.explain(err)
	}
	entries := make([]Entry, len(children))
	for i, child := range children {
		entries[i] = Entry{storage.Entry{Name: child.Name(), IsDir: child.IsDir(), Size: child.Size(), Modified: child.ModTime()}, statusOf(child).GetFileId()}
	}
	return entries, nil
}

func statusOf(info fs.FileInfo) *native.FileStatus { return info.Sys().(*native.FileStatus) }

// find looks a path up at whichever name node is active. The caller must release the session.
func (c *Cluster) find(ctx context.Context, name string) (_ *session, _ *native.FileReader, err error) {
	var failures []string
	var sawStandby bool
	for s := range c.candidates() {
		isNew := s.client == nil
		if isNew && c.settings.KerberosClient != nil {
			if s.settings.KerberosClient, err = kerberos.Client(c.options.Kerberos); err != nil {
				return nil, nil, err
			}
		}
		opened, err := s.open(ctx, name)
		if err == nil {
			c.setActive(s.namenode)
			return s, opened, nil
		}
		switch c.release(s, err); {
		case isAnswer(err):
			c.setActive(s.namenode)
			return nil, nil, s.explain(err)
		case ctx.Err() != nil:
			return nil, nil, ctx.Err()
		case isNew: // An old session's failure says little, as its name node may only have been restarted.
			failures, sawStandby = append(failures, c.namenodes[s.namenode]+": "+s.diagnose(err)), sawStandby || isStandby(err)
		}
	}
	switch {
	case !sawStandby:
		return nil, nil, fmt.Errorf("%w: no name node can be reached: %s", ErrFailed, strings.Join(failures, "; "))
	case len(c.namenodes) == 1:
		return nil, nil, fmt.Errorf("the name node %s is a standby; give its nameservice instead, and %s", c.name, configAdvice)
	}
	return nil, nil, fmt.Errorf("%w: no name node is active: %s", ErrNotReady, strings.Join(failures, "; "))
}
