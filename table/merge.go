package table

import (
	"cmp"
	"strings"

	"hudiflight/internal/fault"
)

// A MergeMode says which of two versions of a row wins.
type MergeMode string

// The modes that [Options.MergeAs] accepts.
const (
	CommitTime MergeMode = "commit_time" // the later write
	EventTime  MergeMode = "event_time"  // the larger ordering value, or on a tie the later write
)

// MergeRules say how a table's logs merge. First the log records of each key are merged with
// each other, and then the result is merged with the base row. With deletes, another order
// could give another result.
type MergeRules struct {
	// AmongLogs compares two log records. AgainstBase compares their result with the base row.
	AmongLogs, AgainstBase Contest
	// Fill says which values of the winning version are replaced by those of the losing one,
	// in a comparison whose Fills is set.
	Fill Fill
	// Unavailable is the marker that [FillUnavailable] looks for.
	Unavailable string
	// A record whose DeleteField equals DeleteMarker is a delete.
	DeleteField, DeleteMarker string
	// Payload is set if the rules come from a payload class that has no equivalent merge mode.
	// The delete marker then ignores case. And when a log record loses to the base row but
	// fills in some of its values, the row gets that record's meta columns.
	Payload bool
	// Legacy selects Hudi 0.x's handling of delete blocks, which ignores ordering values in
	// two cases: a delete block always beats the base row, and any later record beats a delete
	// block.
	Legacy bool
	// MarkedDeletesWin makes a record that is marked as deleted beat the base row, whatever
	// their ordering values.
	MarkedDeletesWin bool
	// Custom names a merger that is not built in. The other fields are then unset.
	Custom string
}

// A Contest is a rule for comparing two versions of a row. It says which one wins, and whether
// the other still contributes values.
type Contest struct {
	// Ordering holds the fields whose larger values win, compared left to right.
	// Without any, or on a tie, the later version wins.
	Ordering []string
	// BinlogOrder compares values as MySQL's "file.position", and gives ties to the earlier version.
	BinlogOrder bool
	// Fills makes the winner take some values from the loser: see [MergeRules.Fill].
	Fills bool
}

// A Fill is a kind of value that means "unchanged" in a partial update.
type Fill uint8

// The kinds.
const (
	FillNothing Fill = iota
	FillNulls
	FillDefaults    // a field's declared default, which is usually null
	FillUnavailable // the marker that Debezium sends for a TOASTed value
)

const (
	payloadPackage     = "org.apache.hudi.common.model."
	eventTimeStrategy  = "eeb8d96f-b1e4-49fd-bbf8-28ac514178e5"
	commitTimeStrategy = "ce9acb64-bde0-424c-9b91-f6ebba25356d"
	payloadStrategy    = "00000000-0000-0000-0000-000000000000"
)

// MergeRules returns the rules of the Hudi release that writes the table's
// version, since those are what compaction will make permanent.
func (s *Snapshot) MergeRules() (MergeRules, error) {
	c := s.Config()
	if err := c.checkLayout(); err != nil {
		return MergeRules{}, err
	}
	ordering := c.List("hoodie.table.ordering.fields")
	if len(ordering) == 0 {
		ordering = c.List("hoodie.table.precombine.field")
	}
	payload := c.Get("hoodie.compaction.payload.class")
	strategy := cmp.Or(c.Get("hoodie.record.merge.strategy.id"), c.Get("hoodie.compaction.record.merger.strategy"))
	builtIn := strategy == "" || strategy == payloadStrategy || strategy == eventTimeStrategy || strategy == commitTimeStrategy

	rules, known := MergeRules{}, false
	switch mode := strings.ToUpper(c.Get("hoodie.record.merge.mode")); {
	case !c.hasCompletionTimes():
		if builtIn {
			rules, known = payloadRules(cmp.Or(payload, payloadPackage+"OverwriteWithLatestAvroPayload"), ordering)
			rules.Legacy, rules.AmongLogs.Ordering = true, ordering
		}
	case mode == "COMMIT_TIME_ORDERING", mode == "" && strategy == commitTimeStrategy:
		return modeRules(c, nil)
	case mode == "EVENT_TIME_ORDERING", mode == "" && (strategy == eventTimeStrategy || strategy == "" && payload == ""):
		return modeRules(c, ordering)
	case builtIn:
		rules, known = payloadRules(payload, ordering)
		rules.AmongLogs = rules.AgainstBase
	}
	switch {
	case known:
		if rules.DeleteField == "" {
			rules.DeleteField, rules.DeleteMarker = deleteMarker(c)
		}
		return rules, nil
	case s.Table().options.MergeAs == CommitTime:
		return modeRules(c, nil)
	case s.Table().options.MergeAs == EventTime:
		return modeRules(c, ordering)
	case builtIn && payload != "":
		return MergeRules{Custom: payload}, nil
	}
	return MergeRules{Custom: cmp.Or(strategy, c.Get("hoodie.record.merge.mode"))}, nil
}

func mergeProperty(c *Config, key string) string {
	return cmp.Or(c.Get("hoodie.record.merge.property."+key), c.Get(key))
}

func deleteMarker(c *Config) (field, marker string) {
	return mergeProperty(c, "hoodie.payload.delete.field"), mergeProperty(c, "hoodie.payload.delete.marker")
}

// modeRules returns the rules of a built-in merge mode: event time ordering by the given
// fields, or commit time ordering if there are none.
func modeRules(c *Config, ordering []string) (MergeRules, error) {
	rules := MergeRules{Unavailable: mergeProperty(c, "hoodie.write.partial.update.unavailable.value")}
	rules.DeleteField, rules.DeleteMarker = deleteMarker(c)
	switch mode := strings.ToUpper(c.Get("hoodie.table.partial.update.mode")); mode {
	case "", "NONE", "KEEP_VALUES":
	case "IGNORE_DEFAULTS":
		rules.Fill = FillDefaults
	case "FILL_UNAVAILABLE", "IGNORE_MARKERS":
		rules.Fill = FillUnavailable
	default:
		return rules, fault.Unsupported("the partial update mode %s is not supported; a read-optimized query still works", mode)
	}
	rules.AmongLogs = Contest{Ordering: ordering, Fills: rules.Fill != FillNothing}
	rules.AgainstBase = rules.AmongLogs
	return rules, nil
}

// payloadRules returns the rules of one of Hudi's payload classes, or false for any other
// class. The caller completes AmongLogs, which depends on the table version.
func payloadRules(class string, ordering []string) (MergeRules, bool) {
	rules := MergeRules{Payload: true}
	switch strings.TrimPrefix(class, payloadPackage) {
	case "OverwriteWithLatestAvroPayload":
	case "DefaultHoodieRecordPayload":
		rules.Payload, rules.AgainstBase.Ordering = false, ordering
	case "EventTimeAvroPayload":
		rules.AgainstBase.Ordering, rules.MarkedDeletesWin = ordering, true
	case "OverwriteNonDefaultsWithLatestAvroPayload":
		rules.Fill, rules.AgainstBase.Fills = FillDefaults, true
	case "PartialUpdateAvroPayload":
		rules.Fill, rules.AgainstBase, rules.MarkedDeletesWin = FillNulls, Contest{Ordering: ordering, Fills: true}, true
		rules.AmongLogs.Fills = true
	case "AWSDmsAvroPayload", "org.apache.hudi.payload.AWSDmsAvroPayload":
		rules.DeleteField, rules.DeleteMarker = "Op", "D"
	case "debezium.PostgresDebeziumAvroPayload":
		rules.DeleteField, rules.DeleteMarker = "_change_operation_type", "d"
		rules.Fill, rules.Unavailable = FillUnavailable, "__debezium_unavailable_value"
		rules.AgainstBase = Contest{Ordering: []string{"_event_lsn"}, Fills: true}
	case "debezium.MySqlDebeziumAvroPayload":
		rules.DeleteField, rules.DeleteMarker = "_change_operation_type", "d"
		rules.AgainstBase = Contest{Ordering: []string{"_event_seq"}, BinlogOrder: true}
	default:
		return MergeRules{}, false
	}
	return rules, true
}
