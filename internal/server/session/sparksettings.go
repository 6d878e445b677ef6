package session

import (
	"regexp"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/internal/spark"
)

const sparkTimeZone = "spark.sql.session.timeZone"

// tuningSetting matches those that change only how fast Spark finds an answer. Scripts begin with them, and here they have nothing to tune.
var tuningSetting = regexp.MustCompile(`^(?i:` + strings.Join(strings.Fields(`
	spark\.(executor|driver|dynamicAllocation|memory|shuffle|task|app)\..+ spark\.default\.parallelism
	spark\.sql\.(adaptive|cbo|codegen|join|optimizer\.dynamicPartitionPruning|optimizer\.runtime|execution\.arrow)\..+
	spark\.sql\.(shuffle\.partitions|autoBroadcastJoinThreshold|broadcastTimeout|parquet\.(enableVectorizedReader|filterPushdown))
	spark\.sql\.files\.(maxPartitionBytes|openCostInBytes|minPartitionNum|maxPartitionNum)
	hoodie\.(enable\.data\.skipping|metadata\.enable|metadata\.index\.column\.stats\.enable|metadata\.record\.index\.enable|file\.index\.enable)`), "|") + `)$`)

func fixedValue(name string) (string, bool) {
	for known, value := range spark.Settings {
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
