package bucket

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
)

// These tests need no cluster. interop/hdfs reads from real ones.

// hadoopConfig returns a directory with properties, given as names and values.
func hadoopConfig(t *testing.T, properties ...string) string {
	dir, text := t.TempDir(), "<configuration>\r\n"
	for pair := range slices.Chunk(properties, 2) {
		text += fmt.Sprintf("<property><name>%s</name><value>\r\n  %s\r\n</value></property>", pair[0], pair[1])
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "core-site.xml"), []byte(text+"</configuration>"), 0o600))
	return dir
}

// listen serves each connection, and returns the address.
func listen(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			serve(conn)
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

func drain(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) } // It ends when the client leaves.

func TestNamesOfACluster(t *testing.T) {
	t.Setenv("HADOOP_CONF_DIR", hadoopConfig(t,
		"fs.defaultFS", "hdfs://${main}", "main", "Prod", "dfs.nameservices", "old, Prod",
		"dfs.ha.namenodes.Prod", "a, b", "dfs.namenode.rpc-address.Prod.a", "127.0.0.1:1", "dfs.namenode.rpc-address.Prod.b", "localhost"))
	options := Options{HDFS: HDFSOptions{User: "reader"}}
	for _, location := range []string{"hdfs://Prod/lake", "hdfs://prod:8020/lake/", "hdfs:///lake", "hdfs:/lake"} {
		opened, err := Open(t.Context(), location, options)
		require.NoError(t, err)
		require.Equal(t, "hdfs://Prod/lake/f", opened.Location("f"))
		require.Equal(t, "hdfs Prod 127.0.0.1:1 localhost:8020", opened.(*store).client().origin())
	}
	for want, dir := range map[string]string{
		"no dfs.namenode.rpc-address for the nameservice old": hadoopConfig(t, "fs.defaultFS", "hdfs://old", "dfs.nameservices", "old"),
		"fs.defaultFS is not an hdfs:// URL":                  hadoopConfig(t, "fs.defaultFS", "s3a://lake"),
		"no dfs.namenode.kerberos.principal":                  hadoopConfig(t, "fs.defaultFS", "hdfs://old", "hadoop.security.authentication", "KERBEROS"),
		"has neither core-site.xml":                           t.TempDir(),
	} {
		options.HDFS.ConfigDir = dir
		_, err := Open(t.Context(), "hdfs:///lake", options)
		require.ErrorIs(t, err, fault.ErrInvalid)
		require.ErrorContains(t, err, want)
	}
}

func TestHDFSFailuresNameTheCause(t *testing.T) {
	plain := HDFSOptions{ConfigDir: hadoopConfig(t), User: "reader"}
	secure := HDFSOptions{
		ConfigDir: hadoopConfig(t, "hadoop.security.authentication", "kerberos", "dfs.namenode.kerberos.principal", "nn/_HOST@TEST.LOCAL"),
		Kerberos:  KerberosOptions{Config: os.DevNull, Keytab: filepath.Join(t.TempDir(), "missing")},
	}
	web := listen(t, func(conn net.Conn) {
		fmt.Fprint(conn, "HTTP/1.1 400 Bad Request\r\n\r\n")
		drain(conn)
	})
	for want, test := range map[string]struct {
		namenode string
		options  HDFSOptions
	}{
		"not a name node's RPC port":   {web, plain},
		"if the cluster uses Kerberos": {listen(t, func(net.Conn) {}), plain},
		"reading the keytab":           {web, secure},
	} {
		store, err := Open(t.Context(), "hdfs://"+test.namenode+"/lake", Options{HDFS: test.options, Attempts: 1})
		require.NoError(t, err)
		_, err = store.List(t.Context(), "")
		require.ErrorContains(t, err, want)
		require.NotErrorIs(t, err, fs.ErrNotExist)
	}
}

func TestARequestToHDFSCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	left := make(chan struct{})
	silent := listen(t, func(conn net.Conn) {
		cancel()
		drain(conn)
		close(left)
	})
	store, err := Open(ctx, "hdfs://"+silent, Options{HDFS: HDFSOptions{ConfigDir: hadoopConfig(t), User: "reader"}})
	require.NoError(t, err)
	_, err = store.Open(ctx, "f")
	require.ErrorIs(t, err, context.Canceled)
	<-left
}
