package planner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
)

// A seal words the errors of a query through a sealed view.
type seal struct {
	view catalog.Name
	user string
	log  *slog.Logger
}

func (r resolver) sealOn(view catalog.Name) *seal {
	return &seal{view, r.session.User, r.planner.shared.Log}
}

// sealOf returns nil for a query without a sealed view.
func (r resolver) sealOf(q query) *seal {
	if sealed := q.sealedViews(); sealed != nil {
		return r.sealOn(sealed[0].served.Name)
	}
	return nil
}

// brokenView returns an error of opening a view as the user may see it. There is no telling which tables it would have read.
func (r resolver) brokenView(ctx context.Context, name catalog.Name, err error) error {
	if r.readsEverything() {
		return fmt.Errorf("view %s: %w", name, err)
	}
	return r.sealOn(name).withhold(ctx, "it cannot be read", err)
}

// engineError matches the kind of an error that DuckDB meets in a value.
var engineError = regexp.MustCompile(`^[A-Z][A-Za-z ]+ Error\b`)

// shown returns an error of reading a query's tables, or of computing its result, as the user may see it. An
// expression of the view may quote a hidden value, and DuckDB does not say whose failed. The seal may be nil.
func (s *seal) shown(ctx context.Context, err error) error {
	if s == nil {
		return err
	} else if kind := engineError.FindString(err.Error()); kind != "" {
		return s.withhold(ctx, "an expression in it or in the query failed ("+kind+"; TRY(...) gives null instead)", err)
	}
	return s.withhold(ctx, "the query failed", err)
}

// withhold logs an error, and returns one of the same class that has only a summary. A limit's message quotes nothing.
func (s *seal) withhold(ctx context.Context, summary string, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		if fault.ClassGivenBy(cause) == fault.ErrLimit { //nolint:errorlint // A class is never wrapped.
			return fmt.Errorf("view %s: %w", s.view, cause)
		}
	}
	s.log.Warn("an error is withheld from the reader of a view", "view", s.view.String(), "user", s.user, "error", err)
	return fault.Reworded(err, "view %s: %s. The details are withheld, since they may tell what the view hides; ask the operator to look in the server's log", s.view, summary)
}
