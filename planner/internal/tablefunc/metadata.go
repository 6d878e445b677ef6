package tablefunc

import (
	"context"

	"hudiflight/filter"
	"hudiflight/internal/fault"
	"hudiflight/mdt"
	"hudiflight/planner/internal/source"
)

func bindMetadata(ctx context.Context, call Call) (source.Source, error) {
	return call.report(ctx, mdt.RecordSchema(), func(ctx context.Context, t subject, out *source.ReportWriter) error {
		if !mdt.HasIndexes(t.Config()) {
			return fault.NotFound("it has no metadata table that flightd reads; one needs table version 5 to 9, and hoodie.metadata.enable in the writer")
		}
		metadata, err := mdt.Open(ctx, t.Timeline)
		if err != nil {
			return err
		}
		for row, err := range metadata.Records(ctx, func(recordType int) bool { return out.MayHave("type", filter.Int(int64(recordType))) }) {
			if err != nil {
				return err
			}
			out.Add(row...)
		}
		return nil
	})
}
