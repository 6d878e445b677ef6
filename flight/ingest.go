package flight

import (
	"cmp"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	arrowflight "github.com/apache/arrow-go/v18/arrow/flight"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/server/upload"
	"hudiflight/planner"
)

var (
	errNotTemporary = fault.Forbidden("creating a lasting table is not allowed: flightd only reads; upload a temporary one, as with adbc_ingest(..., temporary=True)")
	errNoSession    = fault.Invalid("behind a proxy, temporary tables need cookies to tell one session from another; " +
		"connect with ADBC's database option adbc.flight.sql.rpc.with_cookie_middleware set to true")
)

// ingest puts the rows of a DoPut in a temporary table.
func (s *service) ingest(command *pb.CommandStatementIngest, first *pb.FlightData, stream pb.FlightService_DoPutServer) error {
	ctx := stream.Context()
	current := s.session(ctx)
	if !command.Temporary {
		return errNotTemporary
	} else if !sameName(new(cmp.Or(command.GetCatalog(), catalog.Database)), catalog.Database) ||
		!sameName(new(cmp.Or(command.GetSchema(), planner.TemporarySchema)), planner.TemporarySchema) {
		return fault.Invalid("a temporary table is in %s.%s; name no other catalog or schema", catalog.Database, planner.TemporarySchema)
	} else if current.Uploads == nil {
		return cmp.Or(offerCookie(ctx), errNoSession)
	}
	rows, err := newIngestStream(first, stream)
	if err != nil {
		return err
	}
	defer rows.reader.Release()
	endWithConnection(ctx, current.Uploads)
	count, err := current.Upload(ctx, command.Table, modeOf(command.TableDefinitionOptions), rows)
	if err != nil {
		return err
	}
	return stream.Send(updateResult(count))
}

// modeOf takes an option that is not specified for ADBC's default, which is to create.
func modeOf(options *pb.CommandStatementIngest_TableDefinitionOptions) upload.Mode {
	return upload.Mode{
		Create:  options.GetIfNotExist() != pb.CommandStatementIngest_TableDefinitionOptions_TABLE_NOT_EXIST_OPTION_FAIL,
		Append:  options.GetIfExists() == pb.CommandStatementIngest_TableDefinitionOptions_TABLE_EXISTS_OPTION_APPEND,
		Replace: options.GetIfExists() == pb.CommandStatementIngest_TableDefinitionOptions_TABLE_EXISTS_OPTION_REPLACE,
	}
}

// An ingestStream decodes the DoPut stream of an upload. Unlike a [parameterStream] it keeps no batch, so its limits are on each message.
type ingestStream struct {
	next    *pb.FlightData // received, but not yet decoded
	stream  arrowflight.DataStreamReader
	reader  *arrowflight.Reader
	checked headerCheck
	// dictionaries has the size of each, by its ID, and dictionaryBytes their sum. The decoder keeps them until they are replaced.
	dictionaries    map[int64]int
	dictionaryBytes int
	// err is why the stream ended, io.EOF if all went well.
	err error
}

func newIngestStream(first *pb.FlightData, stream arrowflight.DataStreamReader) (_ *ingestStream, err error) {
	in := &ingestStream{next: first, stream: stream, checked: headerCheck{views: map[batchKey]int{}}, dictionaries: map[int64]int{}}
	if in.reader, err = arrowflight.NewRecordReader(in, ipc.WithAllocator(memory.NewGoAllocator())); err != nil {
		return nil, in.cause(err)
	}
	return in, nil
}

// Recv returns the next message that has Arrow data and is safe to decode.
func (in *ingestStream) Recv() (*pb.FlightData, error) {
	for in.err == nil {
		data := in.next
		if in.next = nil; data == nil {
			data, in.err = in.stream.Recv()
		}
		if in.err == nil && len(data.DataHeader) > 0 {
			if in.err = in.check(data); in.err == nil {
				return data, nil
			}
		}
	}
	return nil, in.err
}

func (in *ingestStream) check(data *pb.FlightData) error {
	in.checked.cost = 0
	if err := in.checked.message(data.DataHeader); errors.Is(err, errLargeParameters) {
		return fault.Limit("the upload's schema is too large; send fewer columns, or less metadata")
	} else if err != nil || !in.checked.last.isDictionary {
		return err
	} else if in.checked.isDelta { // The decoder would join it to the others before anything is validated.
		return fault.Unsupported("an upload cannot have delta dictionaries; send each dictionary whole")
	}
	id, bytes := in.checked.last.dictionary, len(data.DataHeader)+len(data.DataBody)
	in.dictionaryBytes += bytes - in.dictionaries[id]
	if in.dictionaries[id] = bytes; in.dictionaryBytes > maxRequestBytes {
		return fault.Limit("the dictionaries of a batch may take up to %d MiB together; send such columns as plain values", maxRequestBytes>>20)
	}
	return nil
}

// Schema implements [upload.Rows].
func (in *ingestStream) Schema() *arrow.Schema { return in.reader.Schema() }

// Next implements [upload.Rows].
func (in *ingestStream) Next() (arrow.RecordBatch, error) {
	if !in.reader.Next() {
		if err := in.reader.Err(); err != nil {
			return nil, in.cause(err)
		}
		return nil, nil
	}
	batch := in.reader.RecordBatch()
	for _, column := range batch.Columns() {
		eachArray(column.Data(), mendNulls)
	}
	return batch, nil
}

// cause returns the stream's own error if it failed, and otherwise reports err as invalid data.
func (in *ingestStream) cause(err error) error {
	if in.err != nil && !errors.Is(in.err, io.EOF) {
		return in.err
	}
	return fault.Invalid("the upload is not valid Arrow data: %w", err)
}
