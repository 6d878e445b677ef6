package table

import (
	"slices"
	"strings"

	"hudiflight/internal/fault"
)

// metaFieldsModes has, for each value of hoodie.meta.fields.mode, the meta columns that writers fill.
var metaFieldsModes = map[string][]string{
	"ALL":                       metaColumns,
	"NONE":                      nil,
	"COMMIT_TIME_ONLY":          {CommitTimeColumn},
	"FILE_NAME_ONLY":            {FileNameColumn},
	"COMMIT_TIME_AND_FILE_NAME": {CommitTimeColumn, FileNameColumn},
}

// readMetaFields works out which meta columns the rows have. The mode, which came with table
// version 10, overrides the older property.
func (c *Config) readMetaFields() error {
	mode := strings.ToUpper(c.Get("hoodie.meta.fields.mode"))
	if mode == "" && strings.EqualFold(c.Get("hoodie.populate.meta.fields"), "false") {
		mode = "NONE"
	} else if mode == "" {
		mode = "ALL"
	}
	columns, known := metaFieldsModes[mode]
	if !known {
		return fault.Unsupported("the hoodie.meta.fields.mode %s is not supported; rewrite the table with ALL", mode)
	} else if c.MergeOnRead && mode != "ALL" && mode != "NONE" {
		return fault.Unsupported("the hoodie.meta.fields.mode %s is supported only for copy-on-write tables; rewrite the table with ALL", mode)
	}
	c.metaColumns, c.MetaFields = columns, mode == "ALL"
	return nil
}

// HasCommitTimes reports whether rows carry [CommitTimeColumn], as they may without [Config.MetaFields].
func (c *Config) HasCommitTimes() bool { return slices.Contains(c.metaColumns, CommitTimeColumn) }
