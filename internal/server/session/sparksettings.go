package session

import (
	"regexp"
	"strings"

	"hudiflight/internal/fault"
)

const sparkTimeZone = "spark.sql.session.timeZone"

// fixedSettings are those of Spark and Hudi that change answers, with the value that flightd's answers are for.
var fixedSettings = map[string]string{
	"spark.sql.ansi.enabled":                         "false",
	"spark.sql.ansi.doubleQuotedIdentifiers":         "false",
	"spark.sql.caseSensitive":                        "false",
	"spark.sql.crossJoin.enabled":                    "true",
	"spark.sql.groupByAliases":                       "true",
	"spark.sql.groupByOrdinal":                       "true",
	"spark.sql.legacy.sizeOfNull":                    "true",
	"spark.sql.legacy.timeParserPolicy":              "EXCEPTION",
	"spark.sql.mapKeyDedupPolicy":                    "EXCEPTION",
	"spark.sql.orderByOrdinal":                       "true",
	"spark.sql.parser.escapedStringLiterals":         "false",
	"spark.sql.parser.quotedRegexColumnNames":        "false",
	"spark.sql.timestampType":                        "TIMESTAMP_LTZ",
	"hoodie.datasource.query.type":                   "snapshot",
	"hoodie.schema.on.read.enable":                   "true",
	"spark.sql.decimalOperations.allowPrecisionLoss": "true",
}

// tuningSetting matches those that change only how fast Spark finds an answer. Scripts begin with them, and here they have nothing to tune.
var tuningSetting = regexp.MustCompile(`^(?i:` + strings.Join(strings.Fields(`
	spark\.(executor|driver|dynamicAllocation|memory|shuffle|task|app)\..+ spark\.default\.parallelism
	spark\.sql\.(adaptive|cbo|codegen|join|optimizer\.dynamicPartitionPruning|optimizer\.runtime|execution\.arrow)\..+
	spark\.sql\.(shuffle\.partitions|autoBroadcastJoinThreshold|broadcastTimeout|parquet\.(enableVectorizedReader|filterPushdown))
	spark\.sql\.files\.(maxPartitionBytes|openCostInBytes|minPartitionNum|maxPartitionNum)
	hoodie\.(enable\.data\.skipping|metadata\.enable|metadata\.index\.column\.stats\.enable|metadata\.record\.index\.enable|file\.index\.enable)`), "|") + `)$`)

func fixedValue(name string) (string, bool) {
	for known, value := range fixedSettings {
		if strings.EqualFold(name, known) {
			return value, true
		}
	}
	return "", false
}

// checkForeignSetting accepts what would change no answer of Spark's. The value is empty for a RESET.
func checkForeignSetting(name, value string) error {
	switch only, fixed := fixedValue(name); {
	case fixed && value != "" && !strings.EqualFold(value, only):
		return fault.Unsupported("%s = %s is not supported: it would change answers, and flightd gives those for %s", name, value, only)
	case !fixed && !tuningSetting.MatchString(name):
		return errNoSuchSetting(name)
	}
	return nil
}

func errNoSuchSetting(name string) error {
	return fault.Forbidden("the setting %s is not allowed; a session has %s", name, strings.Join(settingNames[:], ", "))
}
