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
	ErrUnreachable = errors.New("HDFS cannot be reached")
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
func (c *Cluster) find(ctx context.Context, name string) (*session, *native.FileReader, error) {
	var failures []string
	standbys := 0
	for s := range c.candidates() {
		reused := s.client != nil
		if !reused && c.settings.KerberosClient != nil {
			var err error
			if s.settings.KerberosClient, err = kerberos.Client(c.options.Kerberos); err != nil {
				return nil, nil, err
			}
		}
		opened, err := s.open(ctx, name)
		if isAnswer(err) || err == nil {
			c.setActive(s.namenode)
			if err == nil {
				return s, opened, nil
			}
			c.release(s, err)
			return nil, nil, s.explain(err)
		}
		if c.release(s, err); ctx.Err() != nil {
			return nil, nil, ctx.Err()
		} else if reused {
			continue // Its name node may only have been restarted.
		} else if isStandby(err) {
			standbys++
		}
		failures = append(failures, c.namenodes[s.namenode]+": "+s.describe(err))
	}
	switch {
	case standbys == 0:
		return nil, nil, fmt.Errorf("%w: %s", ErrUnreachable, strings.Join(failures, "; "))
	case len(c.namenodes) == 1:
		return nil, nil, fmt.Errorf("the name node %s is a standby; name its nameservice instead, with HADOOP_CONF_DIR set", c.name)
	}
	return nil, nil, fmt.Errorf("%w: no name node is active: %s", ErrNotReady, strings.Join(failures, "; "))
}
