package table

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
)

// A partitioning is how column values become a partition path.
type partitioning struct {
	fields        []partitionField
	hive, encoded bool
	slashedDates  bool // the table says that dashes are written as slashes
	pathOnly      bool // the files do not hold the fields
	defaultIsNull bool // the writer names the partition of nulls "default"
	// external is set if another table format made the paths. escaped is set if they are known to
	// have Hive's escapes, whatever the table says.
	external, escaped bool
	// updatesKeepPartition is set if an update is known to leave a row in its partition even
	// when it changes the partition columns. That is the default under the record index.
	updatesKeepPartition bool
	zone                 *time.Location // the writer's
}

type partitionField struct {
	name   string           // as it appears in a Hive-style path
	column arrow.Field      // zero if the field is nested or no longer in the schema
	opaque bool             // an unknown key generator made the path
	keyGen *timestampKeyGen // set if a timestamp key generator made it
	// pathOverrides is set if the value in the path, where it has one, overrides the values in
	// the files.
	pathOverrides bool
}

func (c *Config) partitionFields() []string { return c.List("hoodie.table.partition.fields") }

func (c *Config) pathOnlyPartitions() bool {
	return c.enabled("hoodie.datasource.write.drop.partition.columns")
}

// KeyGenerator returns the kind of key generator in Hudi's own terms: SIMPLE,
// COMPLEX, TIMESTAMP, CUSTOM, NON_PARTITION or GLOBAL_DELETE. It returns "" for
// any other, whose keys and paths follow no known rule.
func (c *Config) KeyGenerator() string {
	kind := strings.TrimSuffix(strings.ToUpper(c.Get("hoodie.table.keygenerator.type")), "_AVRO")
	if class := c.Get("hoodie.table.keygenerator.class"); class != "" {
		name := strings.TrimSuffix(strings.TrimSuffix(class, "KeyGenerator"), "Avro")
		kind = map[string]string{
			"Simple": "SIMPLE", "Complex": "COMPLEX", "TimestampBased": "TIMESTAMP", "Custom": "CUSTOM",
			"Nonpartitioned": "NON_PARTITION", "GlobalDelete": "GLOBAL_DELETE", "GlobalAvroDelete": "GLOBAL_DELETE",
		}[strings.TrimPrefix(name, "org.apache.hudi.keygen.")]
	} else if kind == "" && !c.isEarly() {
		kind = "SIMPLE"
	}
	if !slices.Contains([]string{"SIMPLE", "COMPLEX", "TIMESTAMP", "CUSTOM", "NON_PARTITION", "GLOBAL_DELETE"}, kind) {
		return ""
	}
	return kind
}

func newPartitioning(c *Config, schema *arrow.Schema, options Options, external bool) partitioning {
	p := partitioning{
		external: external,
		escaped:  external,
		hive:     external || c.enabled("hoodie.datasource.write.hive_style_partitioning"),
		encoded:  c.enabled("hoodie.datasource.write.partitionpath.urlencode"),
		// Spark's DataFrame writer records only the extractor that the setting implies.
		slashedDates: c.enabled("hoodie.datasource.write.slash.separated.date.partitioning") ||
			strings.HasSuffix(c.Get("hoodie.table.partition_extractor_class"), ".SlashEncodedDayPartitionValueExtractor"),
		pathOnly:             c.pathOnlyPartitions(),
		defaultIsNull:        c.isEarly(),
		updatesKeepPartition: slices.Contains(c.BuiltIndexes(), "record_index"),
		zone:                 cmp.Or(options.Zone, time.UTC),
	}
	columns := schema.Fields()
	for _, declared := range c.partitionFields() {
		name, kind, typed := strings.Cut(declared, ":")
		if !typed {
			kind = c.KeyGenerator()
		}
		field := partitionField{name: name}
		if at := columnar.Find(columns, name); at >= 0 {
			field.column = columns[at]
		}
		switch kind = strings.ToUpper(kind); {
		case field.column.Type == nil:
			field.opaque = true
		case p.pathOnly: // The path's text is all that is left of the value.
			field.pathOverrides = true
		case options.OpaquePaths || !slices.Contains([]string{"SIMPLE", "COMPLEX", "TIMESTAMP"}, kind):
			field.opaque = true
		case external: // Its writers never leave a row in the wrong partition, nor record the format of a time.
			field.opaque = kind == "TIMESTAMP"
		case kind == "TIMESTAMP":
			field.keyGen = newTimestampKeyGen(c)
		default:
			// The path overrides neither a timestamp, which it may round, nor an ordering
			// field, which a merge needs as it was written.
			field.pathOverrides = field.column.Type.ID() != arrow.TIMESTAMP && !c.ordersLogsBy(name)
		}
		p.fields = append(p.fields, field)
	}
	return p
}

func (c *Config) ordersLogsBy(field string) bool {
	ordering := append(c.List("hoodie.table.ordering.fields"), c.List("hoodie.table.precombine.field")...)
	return c.MergeOnRead && slices.ContainsFunc(ordering, func(name string) bool { return strings.EqualFold(name, field) })
}

// find returns the index of a column among the fields, or -1.
func (p *partitioning) find(column string) int {
	return slices.IndexFunc(p.fields, func(f partitionField) bool { return f.column.Type != nil && f.column.Name == column })
}

// PartitionColumns returns the columns that partition paths are made from, in order.
func (s *Snapshot) PartitionColumns() []string {
	names := make([]string, len(s.partitioning.fields))
	for i, field := range s.partitioning.fields {
		names[i] = field.column.Name
	}
	return names
}

// PathDecides reports whether a column's values come from partition paths. The files may then
// hold other values or none, so their statistics and indexes prove nothing about the column.
func (s *Snapshot) PathDecides(column string) bool {
	at := s.partitioning.find(column)
	return column == PartitionPathColumn || at >= 0 && s.partitioning.fields[at].pathOverrides
}
