package spark

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
)

// Call returns the [filter.Term.Call] for a function in DuckDB's plan, whose arguments are a column
// of the given type and then constants. It returns false if the call may not mean the same in
// Spark, so that no expression index can serve it.
func Call(function string, column arrow.DataType, constants []filter.Value) (call string, ok bool) {
	signature, args := typeLetter(column), make([]string, len(constants))
	for i, constant := range constants {
		switch v := constant.Any().(type) {
		case string:
			signature, args[i] = signature+"s", v
		case int64:
			signature, args[i] = signature+"i", strconv.FormatInt(v, 10)
		default:
			return "", false
		}
	}
	function = strings.ToLower(function)
	if name, isAlias := aliases[function]; isAlias {
		function = name
	}
	if !slices.Contains(strings.Fields(signatures[function]), signature) {
		return "", false
	}
	switch function {
	case "from_unixtime", "unix_timestamp":
		if len(args) == 0 || signature[0] == 't' || signature[0] == 'd' {
			args = []string{defaultPattern}
		}
	case "substring": // DuckDB and Spark differ on position 0 and on negative arguments.
		if intOf(constants[0]) < 1 || intOf(constants[1]) < 0 || intOf(constants[0]) > 1<<30 || intOf(constants[1]) > 1<<30 {
			return "", false
		}
	case "trim", "ltrim", "rtrim": // Spark removes only spaces, unless it is told otherwise.
		if slices.Equal(args, []string{" "}) {
			args = nil
		}
	case "regexp_extract":
		if args = append(args, "0")[:2]; !Portable(args[0]) {
			return "", false
		}
	case "regexp_replace": // DuckDB replaces every match only when told to.
		if args[2] != "g" || !Portable(args[0]) || strings.ContainsAny(args[1], `$\`) || regexp.MustCompile(args[0]).MatchString("") {
			return "", false
		}
		args = args[:2]
	}
	return filter.Call(function, args...), true
}

// ReadsZone reports whether the value of a function of a column may depend on the session's time zone.
// An index serves such a call only in UTC.
func ReadsZone(function string, column arrow.DataType) bool {
	stamp, _ := column.(*arrow.TimestampType)
	return stamp != nil && stamp.TimeZone != "" ||
		slices.Contains([]string{"hour", "date_format", "from_unixtime", "unix_timestamp", "to_date", "to_timestamp"}, strings.TrimPrefix(strings.ToLower(function), "spark_"))
}

// aliases map other names of a function to Spark's. DuckDB's date_add is a macro for "+".
var aliases = map[string]string{
	"+": "date_add", "-": "date_sub", "dateadd": "date_add", "dayofmonth": "day", "lcase": "lower", "ucase": "upper", "substr": "substring",
	"len": "length", "char_length": "length", "character_length": "length", "spark_lower": "lower", "spark_upper": "upper",
	"spark_unix_timestamp": "unix_timestamp", "spark_to_date": "to_date", "spark_to_timestamp": "to_timestamp",
}

// signatures lists the argument types that each function accepts, with a letter for each argument:
// string, integer, date or timestamp. So "si di" is (string, integer) or (date, integer).
var signatures = map[string]string{
	"year": "s d t", "month": "s d t", "day": "s d t", "hour": "s t",
	"date_format": "ss ds ts", "from_unixtime": "i is", "unix_timestamp": "s d t ss ds ts",
	"to_date": "s d t ss", "to_timestamp": "s d t ss", "date_add": "si di ti", "date_sub": "si di ti",
	"lower": "s", "upper": "s", "length": "s", "substring": "sii", "trim": "s ss", "ltrim": "s ss", "rtrim": "s ss",
	"regexp_extract": "ss ssi", "regexp_replace": "ssss",
}

func typeLetter(column arrow.DataType) string {
	switch column.ID() {
	case arrow.STRING:
		return "s"
	case arrow.INT32, arrow.INT64:
		return "i"
	case arrow.DATE32:
		return "d"
	case arrow.TIMESTAMP:
		return "t"
	}
	return "?"
}

// commonSyntax matches the regular expressions that mean the same to Java and to RE2. It leaves out
// ".", "$" and "\s", which treat line ends differently, and repeated groups, which treat an empty
// repetition differently.
var commonSyntax = regexp.MustCompile(`^\^?(?:\(*(?:[^\\.$^?*+{}()[\]|]|\\[dDwW[:punct:]]|\[\^?(?:[^\\&[\]]|\\[dw[:punct:]])+\])(?:[?*+]\??|\{\d+(?:,\d*)?\})?\)*\|?)+$`)

// Portable reports whether a regular expression is written alike for Java and for RE2.
func Portable(pattern string) bool {
	_, err := regexp.Compile(pattern)
	return err == nil && commonSyntax.MatchString(pattern)
}
