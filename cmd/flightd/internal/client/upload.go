package client

import (
	"context"
	"errors"
	"io"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"hudiflight/internal/columnar"
)

// messageBytes keeps a batch well within what a server takes at once.
const messageBytes = 4 << 20

// Upload creates a temporary table of some batches, of which there must be at least one. It lasts until the client is closed.
func (c *Client) Upload(ctx context.Context, table string, batches iter.Seq2[arrow.RecordBatch, error]) error {
	// The answer to this call brings the session's cookie.
	if _, err := c.sql.GetSqlInfo(ctx, []flightsql.SqlInfo{flightsql.SqlInfoFlightSqlServerBulkIngestion}); err != nil {
		return newError(err)
	}
	descriptor, err := ingestDescriptor(table)
	if err != nil {
		return err
	}
	ctx, abandon := context.WithCancel(ctx) // The server keeps nothing of a stream that does not end well.
	defer abandon()
	stream, err := c.sql.Client.DoPut(ctx)
	if err != nil {
		return newError(err)
	}
	c.uploaded.Store(true)
	// A stream that the server has ended gives io.EOF, and the reason comes with its reply.
	if err := send(stream, descriptor, batches); err != nil && !errors.Is(err, io.EOF) {
		return err
	} else if err := stream.CloseSend(); err != nil {
		return newError(err)
	} else if _, err := stream.Recv(); err != nil {
		return newError(err)
	}
	return nil
}

func ingestDescriptor(table string) (*flight.FlightDescriptor, error) {
	packed, err := anypb.New(&pb.CommandStatementIngest{Table: table, Temporary: true, TableDefinitionOptions: &flightsql.TableDefinitionOptions{
		IfNotExist: flightsql.TableDefinitionOptionsTableNotExistOptionCreate, IfExists: flightsql.TableDefinitionOptionsTableExistsOptionFail,
	}})
	if err != nil {
		return nil, err
	}
	command, err := proto.Marshal(packed)
	return &flight.FlightDescriptor{Type: flight.DescriptorCMD, Cmd: command}, err
}

func send(stream flight.DataStreamWriter, descriptor *flight.FlightDescriptor, batches iter.Seq2[arrow.RecordBatch, error]) error {
	var writer *flight.Writer
	for batch, err := range batches {
		if err != nil {
			return err
		} else if writer == nil {
			writer = flight.NewRecordWriter(stream, ipc.WithSchema(batch.Schema()))
			writer.SetFlightDescriptor(descriptor)
		}
		if err := writeRows(writer, batch, 0, int(batch.NumRows())); err != nil {
			return err
		}
	}
	return writer.Close()
}

// writeRows writes the rows [from, to), in halves if they are too large for one message.
func writeRows(writer *flight.Writer, batch arrow.RecordBatch, from, to int) error {
	if to-from > 1 && columnar.ValueBytes(batch.Columns(), from, to) > messageBytes {
		if err := writeRows(writer, batch, from, (from+to)/2); err != nil {
			return err
		}
		return writeRows(writer, batch, (from+to)/2, to)
	}
	rows := batch.NewSlice(int64(from), int64(to))
	defer rows.Release()
	return writer.Write(rows)
}
