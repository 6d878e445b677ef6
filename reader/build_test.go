package reader_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing/fstest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/format/logfile/logtest"
	"hudiflight/storage"
	"hudiflight/table"
)

// A column is a nullable field, with its Avro type and its type in Parquet files.
type column struct {
	name, avro string
	parquet    arrow.DataType
}

func text(name string) column { return column{name, `"string"`, arrow.BinaryTypes.String} }
func long(name string) column { return column{name, `"long"`, arrow.PrimitiveTypes.Int64} }

const key = table.RecordKeyColumn

// A row holds values by column; a missing one is null.
type row map[string]any

// A builder writes an unpartitioned merge-on-read table of one file group, in
// memory. Files belong to the commit that follows them.
type builder struct {
	t       tester
	files   fstest.MapFS
	version int
	columns []column
	fileID  string

	clock       int
	baseInstant string
	written     []table.Write

	open, bytesRead atomic.Int64
}

func newBuilder(t tester, version int, columns []column, properties ...string) *builder {
	b := &builder{t: t, files: fstest.MapFS{}, version: version, fileID: "group-0", clock: 1}
	b.columns, b.baseInstant = append([]column{text(key)}, columns...), b.instant()
	b.append(".hoodie_partition_metadata", nil)
	properties = append([]string{"hoodie.table.name=built", "hoodie.table.type=MERGE_ON_READ", fmt.Sprint("hoodie.table.version=", version)}, properties...)
	b.append(".hoodie/hoodie.properties", []byte(strings.Join(properties, "\n")))
	return b
}

func (b *builder) instant() string { return fmt.Sprintf("20250101000000%03d", b.clock) }

func (b *builder) append(name string, data []byte) {
	if old := b.files[name]; old != nil {
		data = slices.Concat(old.Data, data)
	}
	b.files[name] = &fstest.MapFile{Data: data}
}

func (b *builder) write(name string, data []byte) {
	b.append(name, data)
	b.written = append(b.written, table.Write{FileID: b.fileID, Path: name, Bytes: int64(len(data))})
}

func (b *builder) base(content []byte) {
	b.baseInstant = b.instant()
	b.write(fmt.Sprintf("%s_0-1-0_%s.parquet", b.fileID, b.instant()), content)
}

// log adds a block, which is of this commit unless its header names another.
func (b *builder) log(kind int, header logtest.Header, content []byte) {
	if header[logtest.Instant] == "" {
		header[logtest.Instant] = b.instant()
	}
	named := b.instant()
	if b.version < 8 {
		named = b.baseInstant
	}
	name, block := fmt.Sprintf(".%s_%s.log.1_0-1-0", b.fileID, named), logtest.Block(kind, header, content)
	if header[logtest.Instant] == b.instant() {
		b.write(name, block)
	} else {
		b.append(name, block)
	}
}

func (b *builder) update(rows ...row) {
	b.log(logtest.Avro, logtest.Header{logtest.Schema: avroSchema(b.columns)}, avroRecords(b.columns, rows))
}

func (b *builder) delete(all ...logtest.Deletion) {
	b.log(logtest.Delete, logtest.Header{}, logtest.Deletions(all...))
}

func (b *builder) commit() {
	metadata, err := json.Marshal(map[string]any{
		"partitionToWriteStats": map[string]any{"": b.written},
		"extraMetadata":         map[string]any{"schema": avroSchema(b.columns)},
	})
	require.NoError(b.t, err)
	if b.version < 8 {
		b.finish(".deltacommit", metadata)
	} else {
		b.finish("_"+b.instant()+".deltacommit", metadata)
	}
}

// crash leaves the write unfinished.
func (b *builder) crash() { b.finish(".deltacommit.inflight", nil) }

func (b *builder) finish(suffix string, metadata []byte) {
	dir := ".hoodie/timeline/"
	if b.version < 8 {
		dir = ".hoodie/"
	}
	b.append(dir+b.instant()+suffix, metadata)
	b.clock, b.written = b.clock+1, nil
}

func avroSchema(columns []column) string {
	var fields []string
	for _, c := range columns {
		fields = append(fields, fmt.Sprintf(`{"name":%q,"type":["null",%s],"default":null}`, c.name, c.avro))
	}
	return `{"type":"record","name":"built","fields":[` + strings.Join(fields, ",") + `]}`
}

func avroRecords(columns []column, rows []row) []byte {
	datums := make([][]byte, len(rows))
	for i, r := range rows {
		for _, c := range columns {
			if r[c.name] == nil {
				datums[i] = append(datums[i], logtest.Datum(0)...)
			} else {
				datums[i] = append(datums[i], logtest.Datum(1, r[c.name])...)
			}
		}
	}
	return logtest.Records(datums...)
}

// parquetFile takes values as Arrow's JSON does.
func parquetFile(t tester, columns []column, rows []row, options ...parquet.WriterProperty) []byte {
	return parquetFileWithKeys(t, nil, columns, rows, options...)
}

func parquetFileWithKeys(t tester, keys map[string]string, columns []column, rows []row, options ...parquet.WriterProperty) []byte {
	var fields []arrow.Field
	for _, c := range columns {
		fields = append(fields, arrow.Field{Name: c.name, Type: c.parquet, Nullable: true})
	}
	encoded, err := json.Marshal(append([]row{}, rows...))
	require.NoError(t, err)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), bytes.NewReader(encoded))
	require.NoError(t, err)
	var file bytes.Buffer
	writer, err := pqarrow.NewFileWriter(batch.Schema(), &file, parquet.NewWriterProperties(options...),
		pqarrow.NewArrowWriterProperties(pqarrow.WithDeprecatedInt96Timestamps(slices.ContainsFunc(columns, isInt96))))
	require.NoError(t, err)
	for key, value := range keys {
		require.NoError(t, writer.AppendKeyValueMetadata(key, value))
	}
	require.NoError(t, writer.Write(batch))
	require.NoError(t, writer.Close())
	return file.Bytes()
}

func isInt96(c column) bool { return arrow.TypeEqual(c.parquet, arrow.FixedWidthTypes.Timestamp_ns) }

// A builder is also the store of its table.

func (b *builder) Location(name string) string { return name }

func (b *builder) List(_ context.Context, dir string) (entries []storage.Entry, _ error) {
	listed, err := b.files.ReadDir(path.Clean(dir))
	for _, entry := range listed {
		info, _ := entry.Info()
		entries = append(entries, storage.Entry{Name: entry.Name(), IsDir: entry.IsDir(), Size: info.Size()})
	}
	return entries, err
}

func (b *builder) Open(_ context.Context, name string) (storage.File, error) {
	if b.files[name] == nil {
		return nil, fs.ErrNotExist
	}
	b.open.Add(1)
	return builtFile{bytes.NewReader(b.files[name].Data), b}, nil
}

type builtFile struct {
	*bytes.Reader
	store *builder
}

func (f builtFile) ReadAt(p []byte, offset int64) (int, error) {
	f.store.bytesRead.Add(int64(len(p)))
	return f.Reader.ReadAt(p, offset)
}

func (f builtFile) Close() error {
	f.store.open.Add(-1)
	return nil
}
