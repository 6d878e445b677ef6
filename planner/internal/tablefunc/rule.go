package tablefunc

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/policy"
	"hudiflight/table"
)

// A rule says what a function does for a user who has a policy for its table. docs/policies.md lists them.
// A function without one is refused to every user who has policies.
type rule int

const (
	// open is for a function that tells nothing of a table's rows or columns.
	open rule = iota + 1
	// filtered is for one that takes its rows from a [Pinner] or a query, or that heeds [Call.Guard].
	filtered
	// byPartition is for one that lists partitions or files. It is filtered if the policy shows or hides each partition as a whole, and else refused.
	byPartition
	refused
)

// checkRule refuses a call that the user's policies forbid.
func (f Function) checkRule(ctx context.Context, call Call) error {
	switch {
	case f.rule == 0 && call.HasPolicies:
		return fault.Forbidden("%s is not allowed to a user with policies, since it has no rule for them", f.name)
	case f.rule == refused && call.Guard != nil:
		return call.Table.Error(fault.Forbidden("%s is not allowed, since it would tell what your policy hides; query the table itself", f.name))
	case f.rule != byPartition || !call.Guard.HidesFiles():
		return nil
	}
	timeline, err := call.Pinner.Timeline(ctx, call.Table)
	if err != nil {
		return err
	}
	latest, err := timeline.Latest(ctx)
	if err != nil {
		return call.readError(err)
	} else if !call.Guard.DecidesPartitions(latest) {
		return call.Table.Error(fault.Forbidden("its partitions and files are not listed for you, since they would tell what your policy hides; query the table itself"))
	}
	return nil
}

// readError names the call's table in an error of reading it, and withholds what the user must not see.
func (call Call) readError(err error) error {
	if call.Guard == nil {
		return call.Table.Error(err)
	}
	return policy.Withhold(call.Log, call.Table, err)
}

// keepVisible drops the items that lie in partitions which the user does not see.
func keepVisible[T any](ctx context.Context, guard *policy.Guard, snapshot *table.Snapshot, items []T, partitionOf func(T) string) ([]T, error) {
	if !guard.HidesRows() {
		return items, nil
	}
	partitions := make([]string, len(items))
	for i, item := range items {
		partitions[i] = partitionOf(item)
	}
	visible, err := guard.VisiblePartitions(ctx, snapshot, slices.Compact(partitions))
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !visible[partitionOf(item)] }), err
}

// namesHidden returns a test of whether a text, such as a property that holds a schema, names a hidden column.
func namesHidden(guard *policy.Guard) func(text string) bool {
	hidden := guard.Hidden()
	if len(hidden) == 0 {
		return func(string) bool { return false }
	}
	for i, name := range hidden {
		hidden[i] = regexp.QuoteMeta(strings.ToValidUTF8(name, "\uFFFD"))
	}
	// An underscore ends a name too, since an index is often named after its column, as in by_rider.
	return regexp.MustCompile(`(?i)(^|[^\pL\pN])(` + strings.Join(hidden, "|") + `)([^\pL\pN]|$)`).MatchString
}

// visibleProperties returns a copy without those that name a hidden column.
func visibleProperties(guard *policy.Guard, config *table.Config) map[string]string {
	visible, isHidden := map[string]string{}, namesHidden(guard)
	for key, value := range config.All() {
		if !isHidden(value) {
			visible[key] = value
		}
	}
	return visible
}

// withheld takes the place of a text that may name hidden partitions or values.
const withheld = "withheld under your policy"
