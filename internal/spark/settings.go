package spark

// Settings are those of Spark and Hudi that change answers. Each has the value that flightd's answers are for.
var Settings = map[string]string{
	"spark.sql.ansi.enabled":                                "false",
	"spark.sql.ansi.doubleQuotedIdentifiers":                "false",
	"spark.sql.caseSensitive":                               "false",
	"spark.sql.crossJoin.enabled":                           "true",
	"spark.sql.decimalOperations.allowPrecisionLoss":        "true",
	"spark.sql.groupByAliases":                              "true",
	"spark.sql.groupByOrdinal":                              "true",
	"spark.sql.jsonGenerator.ignoreNullFields":              "true",
	"spark.sql.lateralColumnAlias.enableImplicitResolution": "true",
	"spark.sql.legacy.ctePrecedencePolicy":                  "EXCEPTION",
	"spark.sql.legacy.sizeOfNull":                           "true",
	"spark.sql.legacy.timeParserPolicy":                     "EXCEPTION",
	"spark.sql.mapKeyDedupPolicy":                           "EXCEPTION",
	"spark.sql.orderByOrdinal":                              "true",
	"spark.sql.parser.escapedStringLiterals":                "false",
	"spark.sql.parser.quotedRegexColumnNames":               "false",
	"spark.sql.timestampType":                               "TIMESTAMP_LTZ",
	"hoodie.datasource.query.type":                          "snapshot",
	"hoodie.schema.on.read.enable":                          "true",
}
