package bucket

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/internal/kerberos"
	"hudiflight/storage"
	"hudiflight/storage/internal/hdfs"
)

// maxHDFSRequests is lower than a bucket's limit, as each request has a connection to the name node.
const maxHDFSRequests = 32

// An hdfsClient presents a cluster as a bucket, whose keys are its paths.
type hdfsClient struct{ cluster *hdfs.Cluster }

// newHDFSClient also returns the cluster's full name, which a location may leave out.
func newHDFSClient(name string, o HDFSOptions, timeout time.Duration) (client, string, error) {
	// A silent node is given up early enough to try another within the request's timeout.
	cluster, err := hdfs.New(name, hdfs.Options{ConfigDir: o.ConfigDir, User: o.User, Kerberos: kerberos.Options(o.Kerberos), Timeout: timeout / 2})
	if err != nil {
		return nil, "", err
	}
	return hdfsClient{cluster}, cluster.Name(), nil
}

func (c hdfsClient) origin() string { return "hdfs " + c.cluster.Identity() }

func (c hdfsClient) list(ctx context.Context, prefix, _ string) (page []object, _ string, _ error) {
	entries, err := c.cluster.List(ctx, "/"+prefix)
	if err == nil {
		err = c.measureArchive(ctx, "/"+prefix, entries)
	}
	if err != nil {
		return nil, "", err
	}
	page = append(page, object{Entry: storage.Entry{Name: prefix}}) // It marks the directory, which may be empty.
	for _, entry := range entries {
		o := object{entry.Entry, strconv.FormatUint(entry.ID, 10)}
		if o.Name = prefix + o.Name; o.IsDir {
			o.Name += "/"
		}
		page = append(page, o)
	}
	return page, "", nil
}

// measureArchive corrects the size of the newest log of archived commits, if there is one. Hudi
// removes commits from the timeline before it closes that log, and the listing is the archive's cache key.
func (c hdfsClient) measureArchive(ctx context.Context, dir string, entries []hdfs.Entry) error {
	var newest *hdfs.Entry
	for i, entry := range entries {
		if strings.HasPrefix(entry.Name, ".commits_.archive.") && (newest == nil || !entry.Modified.Before(newest.Modified)) {
			newest = &entries[i]
		}
	}
	if newest == nil {
		return nil
	}
	file, err := c.cluster.Open(ctx, dir+newest.Name, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return errCutShort // It was merged away, so the listing has to be repeated.
	} else if err != nil {
		return err
	}
	newest.Size = file.Size
	return file.Close()
}

func (c hdfsClient) get(ctx context.Context, key string, offset, _ int64) (reply, error) {
	file, err := c.cluster.Open(ctx, "/"+key, offset)
	if err != nil {
		return reply{}, err
	} else if offset >= file.Size {
		file.Close()
		return reply{}, errPastEnd
	}
	return reply{hdfsBody{file}, offset, file.Size, strconv.FormatUint(file.ID, 10)}, nil
}

// An hdfsBody says why a read failed. That is where an unreachable data node shows.
type hdfsBody struct{ *hdfs.File }

func (b hdfsBody) Read(p []byte) (int, error) {
	n, err := b.File.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, hdfsClient{}.failure(err)
	}
	return n, err
}

func (hdfsClient) failure(err error) *failure {
	f := &failure{text: err.Error()}
	for _, class := range []error{fs.ErrNotExist, fs.ErrPermission, fault.ErrUnsupported, errPastEnd} {
		if errors.Is(err, class) {
			f.class = class
		}
	}
	if errors.Is(err, hdfs.ErrNotReady) {
		f.outlook = busy
	} else if errors.Is(err, hdfs.ErrFailed) {
		f.outlook = passing
	}
	return f
}
