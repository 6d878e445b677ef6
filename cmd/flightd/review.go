package main

import (
	"context"

	"hudiflight/internal/server/auth"
)

// review logs what the settings say that does not fit the tables. A warning is of a setting that has no effect,
// or less than it seems to, and an error of one that makes queries fail.
func (s *server) review(ctx context.Context, l *lake) {
	for _, problem := range l.planner.CheckViews(ctx) {
		s.log.Error("a view cannot be read", "error", problem)
	}
	if !s.auth.NamesTables() {
		return // This spares a metastore the listing.
	}
	tables, err := l.catalog.Tables(ctx)
	if err != nil {
		return // Only ctx can end it.
	}
	warnings, placed := auth.Review(s.auth, tables)
	for _, warning := range warnings {
		s.log.Warn("a right has no effect", "problem", warning)
	}
	for _, t := range tables {
		if beneath := l.planner.TablesUnder(ctx, t); beneath != nil {
			for _, warning := range s.auth.ReviewView(t, beneath) {
				s.log.Warn("a view gets around a restriction", "problem", warning)
			}
		}
	}
	for _, each := range placed {
		if err := l.planner.CheckPolicy(ctx, each.Table, each.Policy); ctx.Err() != nil {
			return
		} else if err != nil {
			s.log.Error("a policy closes its table", "of", each.Owner, "error", err)
		}
	}
}
