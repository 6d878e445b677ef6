package tablefunc

import (
	"context"

	"hudiflight/fileindex"
	"hudiflight/planner/internal/source"
)

var explainColumns = reportColumns("scan count, table_name, step, partitions count, slices count, detail")

// bindExplain locates a query's files. It reads only what a shortcut needs in order to leave some out.
func bindExplain(ctx context.Context, call Call) (source.Source, error) {
	scans, err := call.ScansOf(ctx, call.Arguments["sql"])
	if err != nil {
		return nil, err
	}
	return source.Report(explainColumns, func(ctx context.Context, out *source.ReportWriter) error {
		number := 0
		for _, scan := range scans {
			files, ok := scan.(source.Explainer)
			if !ok {
				continue
			}
			name, steps, err := files.Explain(ctx)
			if err != nil {
				return err
			}
			number++
			for _, step := range steps {
				out.Add(number, name.String(), step.Name, countOrNull(step.Partitions), countOrNull(step.Slices), orNull(step.Detail))
			}
		}
		return nil
	}), nil
}

func countOrNull(count int) any {
	if count == fileindex.Unknown {
		return nil
	}
	return count
}
