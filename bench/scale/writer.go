package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"hudiflight/internal/format/logfile/logtest"
)

const (
	properties = `hoodie.table.name=t
hoodie.table.version=6
hoodie.table.type=MERGE_ON_READ
hoodie.timeline.layout.version=1
hoodie.table.recordkey.fields=id
hoodie.table.partition.fields=part
hoodie.table.precombine.field=version
hoodie.compaction.payload.class=org.apache.hudi.common.model.DefaultHoodieRecordPayload
`
	avroSchema = `{"type": "record", "name": "t", "fields": [{"name": "_hoodie_commit_time", "type": "string"},
{"name": "_hoodie_commit_seqno", "type": "string"}, {"name": "_hoodie_record_key", "type": "string"},
{"name": "_hoodie_partition_path", "type": "string"}, {"name": "_hoodie_file_name", "type": "string"},
{"name": "part", "type": "string"}, {"name": "payload", "type": "string"}, {"name": "id", "type": "long"}, {"name": "version", "type": "long"}]}`

	// maxLinks is below the number of hard links that file systems allow to one file.
	maxLinks = 30_000
)

var arrowSchema = func() *arrow.Schema {
	var fields []arrow.Field
	for _, name := range []string{"_hoodie_commit_time", "_hoodie_commit_seqno", "_hoodie_record_key", "_hoodie_partition_path", "_hoodie_file_name", "part", "payload"} {
		fields = append(fields, arrow.Field{Name: name, Type: arrow.BinaryTypes.String})
	}
	for _, name := range []string{"id", "version"} {
		fields = append(fields, arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int64})
	}
	return arrow.NewSchema(fields, nil)
}()

// A row is a version of a record. The version is the number of the commit that wrote it.
type row struct{ id, version int }

// rowsFrom returns count rows of one version, whose IDs start at first.
func rowsFrom(first, count, version int) []row {
	rows := make([]row, count)
	for i := range rows {
		rows[i] = row{first + i, version}
	}
	return rows
}

// values returns the row's columns.
func (r row) values() []any {
	key, written := strconv.Itoa(r.id), instant(r.version)
	return []any{written, written + "_0_" + key, key, "p0", "", "p0", "the payload of row " + key, int64(r.id), int64(r.version)}
}

var instants = map[int]string{}

func instant(commit int) string {
	if instants[commit] == "" {
		instants[commit] = time.Date(2025, 1, 1, 0, 0, commit, 0, time.UTC).Format("20060102150405") + "000"
	}
	return instants[commit]
}

// A writer writes a table of version 6, commit by commit. It keeps its first error.
type writer struct {
	dir     string
	commit  int                    // the number of the commit being written
	written map[string][]writeStat // by that commit, by partition
	err     error

	partitions map[string]bool
	linked     string // the file that the next hard link points to
	links      int
}

// A writeStat is a file's entry in a commit's metadata.
type writeStat struct {
	FileID string `json:"fileId"`
	Path   string `json:"path"`
	Bytes  int    `json:"totalWriteBytes"`
}

func newWriter(lake, table string) *writer {
	w := &writer{dir: filepath.Join(lake, table), written: map[string][]writeStat{}, partitions: map[string]bool{}}
	w.put(".hoodie/hoodie.properties", []byte(properties))
	return w
}

// base writes a base file of the first file group.
func (w *writer) base(content []byte) {
	w.put(w.add(0, 0, w.baseName(0), content), content)
}

// linkedBase is base for many files of the same content, which it stores once.
func (w *writer) linkedBase(partition, group int, content []byte) {
	name := w.add(partition, group, w.baseName(group), content)
	if w.links++; w.links%maxLinks == 1 {
		w.linked = name
		w.put(name, content)
	} else {
		w.fail(os.Link(filepath.Join(w.dir, w.linked), filepath.Join(w.dir, name)))
	}
}

func (w *writer) baseName(group int) string {
	return fmt.Sprintf("g%d-0_0-0-0_%s.parquet", group, instant(w.commit))
}

// log adds a log file to the slice that the first commit gave the first file group.
func (w *writer) log(rows []row) {
	records := make([][]byte, len(rows))
	for i, r := range rows {
		records[i] = logtest.Datum(r.values()...)
	}
	block := logtest.Block(logtest.Avro, logtest.Header{logtest.Instant: instant(w.commit), logtest.Schema: avroSchema}, logtest.Records(records...))
	w.put(w.add(0, 0, fmt.Sprintf(".g0-0_%s.log.%d_0-0-0", instant(0), w.commit), block), block)
}

// add makes a file part of the commit, and returns its path.
func (w *writer) add(partition, group int, name string, content []byte) string {
	dir := "p" + strconv.Itoa(partition)
	if !w.partitions[dir] {
		w.partitions[dir] = true
		w.put(dir+"/.hoodie_partition_metadata", []byte("commitTime="+instant(w.commit)+"\npartitionDepth=1\n"))
	}
	w.written[dir] = append(w.written[dir], writeStat{fmt.Sprintf("g%d-0", group), path.Join(dir, name), len(content)})
	return path.Join(dir, name)
}

// complete ends the commit, and begins the next.
func (w *writer) complete() {
	metadata, err := json.Marshal(map[string]any{
		"operationType": "UPSERT", "partitionToWriteStats": w.written, "extraMetadata": map[string]string{"schema": avroSchema},
	})
	w.fail(err)
	w.put(".hoodie/"+instant(w.commit)+".deltacommit", metadata)
	w.commit, w.written = w.commit+1, map[string][]writeStat{}
}

// parquet returns the content of a base file.
func (w *writer) parquet(rows []row) []byte {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrowSchema)
	defer builder.Release()
	for _, r := range rows {
		for i, value := range r.values() {
			switch value := value.(type) {
			case string:
				builder.Field(i).(*array.StringBuilder).Append(value)
			case int64:
				builder.Field(i).(*array.Int64Builder).Append(value)
			}
		}
	}
	batch := builder.NewRecordBatch()
	defer batch.Release()
	var content bytes.Buffer
	settings := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithDictionaryDefault(false))
	file, err := pqarrow.NewFileWriter(arrowSchema, &content, settings, pqarrow.DefaultWriterProps())
	if err == nil {
		err = errors.Join(file.Write(batch), file.Close())
	}
	w.fail(err)
	return content.Bytes()
}

func (w *writer) put(name string, content []byte) {
	target := filepath.Join(w.dir, name)
	w.fail(errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, content, 0o644)))
}

func (w *writer) fail(err error) { w.err = cmp.Or(w.err, err) }
