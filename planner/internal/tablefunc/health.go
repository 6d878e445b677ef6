package tablefunc

import (
	"context"
	"strconv"

	"hudiflight/internal/fault"
	"hudiflight/internal/health"
	"hudiflight/planner/internal/source"
)

var healthColumns = reportColumns("rule, status, found, advice")

func bindHealth(ctx context.Context, call Call) (_ source.Source, err error) {
	options := health.Options{Now: call.Now}
	if options.Deep, err = call.flag("hudi_health", "deep"); err != nil {
		return nil, err
	}
	if text := call.Arguments["streaming_hours"]; text != "" {
		if options.StreamingHours, err = strconv.ParseFloat(text, 64); err != nil || !(options.StreamingHours > 0) {
			return nil, fault.Invalid("hudi_health: streaming_hours is a number above 0, not %q", text)
		}
	}
	return call.report(ctx, healthColumns, func(ctx context.Context, t subject, out *source.ReportWriter) error {
		snapshot, err := t.Latest(ctx)
		if err != nil {
			return err
		}
		findings, err := health.Check(ctx, t.index, snapshot, options)
		for _, finding := range findings {
			if t.guard != nil {
				finding.Found, finding.Advice = withheld, ""
			}
			out.Add(finding.Rule, string(finding.Status), finding.Found, orNull(finding.Advice))
		}
		return err
	})
}
