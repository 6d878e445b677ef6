package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

const (
	properties = `hoodie.table.name=ledger
hoodie.table.version=6
hoodie.table.type=MERGE_ON_READ
hoodie.timeline.layout.version=1
hoodie.table.recordkey.fields=id
hoodie.table.partition.fields=part
hoodie.table.precombine.field=version
hoodie.populate.meta.fields=false
hoodie.compaction.payload.class=org.apache.hudi.common.model.OverwriteWithLatestAvroPayload
`
	avroSchema = `{"type": "record", "name": "ledger", "fields": [{"name": "id", "type": "long"}, {"name": "version", "type": "long"},
{"name": "payload", "type": "string"}, {"name": "part", "type": "string"}]}`
	cleanSchema = `{"type": "record", "name": "HoodieCleanMetadata", "fields": [{"name": "earliestCommitToRetain", "type": "string"}]}`

	// A group is compacted after every so many logs.
	maxLogs = 3
	// The cleaner keeps the files of this many commits: enough for a large sort to wait its turn, but not always for time travel.
	retained = 120
)

var arrowSchema = arrow.NewSchema([]arrow.Field{
	{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: "version", Type: arrow.PrimitiveTypes.Int64},
	{Name: "payload", Type: arrow.BinaryTypes.String}, {Name: "part", Type: arrow.BinaryTypes.String},
}, nil)

// A writer maintains a merge-on-read table of version 6 as Hudi would: it commits log files, compacts them, and cleans
// the superseded slices.
type writer struct {
	dir    string
	copies func(id int64) int
	// begun and done are the last commits started and completed. The newest commit that a query can see lies between
	// them.
	begun, done atomic.Int64
	instants    sync.Map // by commit
	removed     sync.Map // the names of the files cleaned

	clock   time.Time
	slices  [groups]slice
	retired []slice
}

type slice struct {
	instant   string
	files     []string // the base file, then the logs
	retiredBy int64
}

// A writeStat is a file's entry in a commit's metadata.
type writeStat struct {
	FileID   string `json:"fileId"`
	Path     string `json:"path"`
	Previous string `json:"prevCommit"`
	Bytes    int    `json:"totalWriteBytes"`
}

func partition(group int64) string { return "p" + strconv.FormatInt(group, 10) }

func newWriter(dir string) *writer { return &writer{dir: dir, copies: once} }

// create makes the first commit, with a file group for each span.
func (w *writer) create(spans ...span) error {
	instant := w.nextInstant()
	errs := []error{w.put(".hoodie/hoodie.properties", []byte(properties))}
	var files []writeStat
	for i, rows := range spans {
		group := int64(i)
		file, err := w.writeBase(group, rows, 0, instant)
		files = append(files, file)
		errs = append(errs, err, w.put(partition(group)+"/.hoodie_partition_metadata", []byte("commitTime="+instant+"\npartitionDepth=1\n")))
	}
	w.instants.Store(int64(0), instant)
	return errors.Join(append(errs, w.complete(instant+".deltacommit", "INSERT", files...))...)
}

// pastCommit returns one of the last few commits, and its instant.
func (w *writer) pastCommit(random *rand.Rand) (commit int64, instant string) {
	var known []int64
	for commit := w.done.Load(); commit >= 0 && len(known) < retained; commit-- {
		if _, ok := w.instants.Load(commit); ok {
			known = append(known, commit)
		}
	}
	commit = known[random.IntN(len(known))]
	stored, _ := w.instants.Load(commit)
	return commit, stored.(string)
}

// run commits once a second until ctx ends.
func (w *writer) run(ctx context.Context) error {
	for tick, commit := time.Tick(time.Second), int64(1); ; commit++ {
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
		if err := errors.Join(w.update(commit), w.compact(commit), w.clean(commit)); err != nil {
			return err
		}
	}
}

func (w *writer) update(commit int64) error {
	group, _ := touchedBy(commit)
	instant, s := w.nextInstant(), &w.slices[group]
	block := logBlock(commit, instant, partition(group))
	name := fmt.Sprintf("%s/.g%d-0_%s.log.%d_0-0-0", partition(group), group, s.instant, len(s.files))
	s.files = append(s.files, name)
	if err := errors.Join(w.put(".hoodie/"+instant+".deltacommit.inflight", nil), w.put(name, block)); err != nil {
		return err
	}
	w.instants.Store(commit, instant)
	w.begun.Store(commit)
	defer w.done.Store(commit)
	return w.complete(instant+".deltacommit", "UPSERT", writeStat{fmt.Sprintf("g%d-0", group), name, s.instant, len(block)})
}

func (w *writer) compact(commit int64) error {
	group, _ := touchedBy(commit)
	old := w.slices[group]
	// The groups take turns, so that compactions are spread over time.
	if (commit/groups+group)%maxLogs != 0 {
		return nil
	}
	old.retiredBy = commit
	w.retired = append(w.retired, old)
	instant := w.nextInstant()
	file, err := w.writeBase(group, groupSpan(group), commit, instant)
	if file.Previous = old.instant; err != nil {
		return err
	}
	return w.complete(instant+".commit", "COMPACT", file)
}

func (w *writer) clean(commit int64) error {
	if len(w.retired) == 0 || w.retired[0].retiredBy >= commit-retained {
		return nil
	}
	earliest, _ := w.instants.Load(commit - retained)
	var metadata bytes.Buffer
	container, err := ocf.NewWriter(&metadata, avro.MustParse(cleanSchema))
	if err != nil {
		return err
	}
	errs := []error{container.Encode(map[string]any{"earliestCommitToRetain": earliest}), container.Close()}
	errs = append(errs, w.put(".hoodie/"+w.nextInstant()+".clean", metadata.Bytes()))
	for _, name := range w.retired[0].files {
		w.removed.Store(name, true)
		errs = append(errs, os.Remove(filepath.Join(w.dir, name)))
	}
	w.retired = w.retired[1:]
	return errors.Join(errs...)
}

// removedFileIn reports whether a message names a file that has been cleaned.
func (w *writer) removedFileIn(message string) bool {
	for name := range w.removed.Range {
		if strings.Contains(message, name.(string)) {
			return true
		}
	}
	return false
}

// writeBase begins a new slice with a group's rows at a commit.
func (w *writer) writeBase(group int64, ids span, commit int64, instant string) (writeStat, error) {
	rows := array.NewRecordBuilder(memory.DefaultAllocator, arrowSchema)
	defer rows.Release()
	var payload []byte
	for id, part := ids.from, partition(group); id < ids.to; id++ {
		version := versionAt(id, commit)
		payload = appendPayload(payload[:0], id, version)
		rows.Field(0).(*array.Int64Builder).Append(id)
		rows.Field(1).(*array.Int64Builder).Append(version)
		rows.Field(2).(*array.StringBuilder).BinaryBuilder.Append(bytes.Repeat(payload, w.copies(id)))
		rows.Field(3).(*array.StringBuilder).Append(part)
	}
	batch := rows.NewRecordBatch()
	defer batch.Release()
	var data bytes.Buffer
	settings := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithDictionaryDefault(false),
		parquet.WithDictionaryFor("part", true), parquet.WithMaxRowGroupLength(groupRows/4), parquet.WithBatchSize(4), parquet.WithStatsFor("payload", false))
	file, err := pqarrow.NewFileWriter(arrowSchema, &data, settings, pqarrow.DefaultWriterProps())
	if err != nil {
		return writeStat{}, err
	}
	name := fmt.Sprintf("%s/g%d-0_0-0-0_%s.parquet", partition(group), group, instant)
	w.slices[group] = slice{instant: instant, files: []string{name}}
	err = errors.Join(file.Write(batch), file.Close(), w.put(name, data.Bytes()))
	return writeStat{fmt.Sprintf("g%d-0", group), name, "null", data.Len()}, err
}

func (w *writer) complete(name, operation string, files ...writeStat) error {
	byPartition := map[string][]writeStat{}
	for _, file := range files {
		byPartition[filepath.Dir(file.Path)] = []writeStat{file}
	}
	metadata, err := json.Marshal(map[string]any{
		"operationType": operation, "partitionToWriteStats": byPartition, "extraMetadata": map[string]string{"schema": avroSchema},
	})
	if err != nil {
		return err
	}
	return w.put(".hoodie/"+name, metadata)
}

func (w *writer) nextInstant() string {
	time.Sleep(time.Until(w.clock.Add(2 * time.Millisecond)))
	w.clock = time.Now()
	return strings.Replace(w.clock.UTC().Format("20060102150405.000"), ".", "", 1)
}

// put writes a file atomically.
func (w *writer) put(name string, data []byte) error {
	target, temporary := filepath.Join(w.dir, name), w.dir+".draft"
	return errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(temporary, data, 0o644), os.Rename(temporary, target))
}
