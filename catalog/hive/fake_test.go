package hive_test

import (
	"context"
	"maps"
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	hms "github.com/beltran/gohive/hive_metastore"
	"github.com/stretchr/testify/require"
)

// A fake is a metastore with the database sales. It has Hive's calls for tables before 2.3, or else only the newer ones.
type fake struct {
	tables  map[string]*hms.Table
	old     bool
	failure string // the message of every call's MetaException, if it is set

	listener net.Listener
	mu       sync.Mutex
	sockets  []net.Conn
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

// serve returns the fake's address.
func (f *fake) serve(t *testing.T, listener net.Listener) string {
	f.listener = listener
	t.Cleanup(f.stop)
	go func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			f.mu.Lock()
			f.sockets = append(f.sockets, socket)
			f.mu.Unlock()
			go func() {
				defer socket.Close()
				protocol := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportRW(socket), nil)
				for f.answer(context.Background(), protocol) == nil {
				}
			}()
		}
	}()
	return listener.Addr().String()
}

// hangUp returns how many connections there were.
func (f *fake) hangUp() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, socket := range f.sockets {
		socket.Close()
	}
	return len(f.sockets)
}

func (f *fake) stop() {
	f.listener.Close()
	f.hangUp()
}

// answer stands in for Thrift's processor, which would link all of the metastore's several hundred calls.
func (f *fake) answer(ctx context.Context, protocol thrift.TProtocol) error {
	method, _, sequence, err := protocol.ReadMessageBegin(ctx)
	if err != nil {
		return err
	}
	arguments, reply := f.method(method)
	if err := arguments.Read(ctx, protocol); err != nil {
		return err
	}
	kind, result := thrift.EXCEPTION, thrift.TStruct(thrift.NewTApplicationException(thrift.UNKNOWN_METHOD, "Invalid method name"))
	if reply != nil {
		kind, result = thrift.REPLY, reply()
	}
	_ = protocol.WriteMessageBegin(ctx, method, kind, sequence) // Flush fails if a write has.
	_ = result.Write(ctx, protocol)
	return protocol.Flush(ctx)
}

func (f *fake) method(name string) (arguments thrift.TStruct, reply func() thrift.TStruct) {
	var failure *hms.MetaException
	if f.failure != "" {
		failure = &hms.MetaException{Message: f.failure}
	}
	switch {
	case name == "get_all_databases":
		return &hms.ThriftHiveMetastoreGetAllDatabasesArgs{}, func() thrift.TStruct {
			return &hms.ThriftHiveMetastoreGetAllDatabasesResult{Success: []string{"default", "sales"}, O1: failure}
		}
	case name == "get_all_tables":
		return &hms.ThriftHiveMetastoreGetAllTablesArgs{}, func() thrift.TStruct {
			return &hms.ThriftHiveMetastoreGetAllTablesResult{Success: slices.Sorted(maps.Keys(f.tables)), O1: failure}
		}
	case name == "get_table" && f.old:
		asked := &hms.ThriftHiveMetastoreGetTableArgs{}
		return asked, func() thrift.TStruct {
			return &hms.ThriftHiveMetastoreGetTableResult{Success: f.tables[asked.TblName], O1: failure, O2: f.absence(asked.TblName)}
		}
	case name == "get_table_req" && !f.old:
		asked := &hms.ThriftHiveMetastoreGetTableReqArgs{}
		return asked, func() thrift.TStruct {
			if table := f.tables[asked.Req.TblName]; table != nil {
				return &hms.ThriftHiveMetastoreGetTableReqResult{Success: &hms.GetTableResult_{Table: table}}
			}
			return &hms.ThriftHiveMetastoreGetTableReqResult{O1: failure, O2: f.absence(asked.Req.TblName)}
		}
	case name == "get_table_objects_by_name" && f.old:
		asked := &hms.ThriftHiveMetastoreGetTableObjectsByNameArgs{}
		return asked, func() thrift.TStruct {
			return &hms.ThriftHiveMetastoreGetTableObjectsByNameResult{Success: f.batch(asked.TblNames)}
		}
	case name == "get_table_objects_by_name_req" && !f.old:
		asked := &hms.ThriftHiveMetastoreGetTableObjectsByNameReqArgs{}
		return asked, func() thrift.TStruct {
			return &hms.ThriftHiveMetastoreGetTableObjectsByNameReqResult{Success: &hms.GetTablesResult_{Tables: f.batch(asked.Req.TblNames)}}
		}
	}
	return &hms.ThriftHiveMetastoreGetAllDatabasesArgs{}, nil // These arguments skip every field.
}

func (f *fake) absence(name string) *hms.NoSuchObjectException {
	if f.tables[name] != nil {
		return nil
	}
	return &hms.NoSuchObjectException{Message: name + " table not found"}
}

// batch has Hive's own limit.
func (f *fake) batch(names []string) (tables []*hms.Table) {
	for _, name := range names[:min(len(names), 300)] {
		tables = append(tables, f.tables[name])
	}
	return tables
}
