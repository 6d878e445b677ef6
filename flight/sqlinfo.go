package flight

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"hudiflight/internal/server/session"
	"hudiflight/planner"
)

// Drivers cast each SqlInfo value to the union member that they expect, so these constructors make the member explicit.
func infoText(value string) unionValue  { return unionValue{0, value} }
func infoFlag(value bool) unionValue    { return unionValue{1, value} }
func infoLong(value int64) unionValue   { return unionValue{2, value} }
func infoWords(words string) unionValue { return unionValue{4, strings.Fields(words)} }

func infoCode[T ~int32](value T) unionValue { return unionValue{3, int32(value)} }

func infoMask[T ~int32](members ...T) unionValue {
	var mask int32
	for _, member := range members {
		mask |= 1 << member
	}
	return infoCode(mask)
}

// noLimit also stands for a limit that is not fixed.
var noLimit = infoLong(0)

// sqlInfo holds every SqlInfo key, because the JDBC driver fails on a missing one. Only the server's version is added
// later.
var sqlInfo = map[pb.SqlInfo]unionValue{
	pb.SqlInfo_FLIGHT_SQL_SERVER_NAME:                          infoText("flightd"),
	pb.SqlInfo_FLIGHT_SQL_SERVER_ARROW_VERSION:                 infoText(arrow.PkgVersion),
	pb.SqlInfo_FLIGHT_SQL_SERVER_READ_ONLY:                     infoFlag(true),
	pb.SqlInfo_FLIGHT_SQL_SERVER_SQL:                           infoFlag(true),
	pb.SqlInfo_FLIGHT_SQL_SERVER_SUBSTRAIT:                     infoFlag(true),
	pb.SqlInfo_FLIGHT_SQL_SERVER_SUBSTRAIT_MIN_VERSION:         infoText("0.1.0"), // A plan is accepted for the features it uses, whatever its version.
	pb.SqlInfo_FLIGHT_SQL_SERVER_SUBSTRAIT_MAX_VERSION:         infoText("0.999.0"),
	pb.SqlInfo_FLIGHT_SQL_SERVER_TRANSACTION:                   infoCode(pb.SqlSupportedTransaction_SQL_SUPPORTED_TRANSACTION_TRANSACTION),
	pb.SqlInfo_FLIGHT_SQL_SERVER_CANCEL:                        infoFlag(true),
	pb.SqlInfo_FLIGHT_SQL_SERVER_BULK_INGESTION:                infoFlag(true), // Of temporary tables.
	pb.SqlInfo_FLIGHT_SQL_SERVER_INGEST_TRANSACTIONS_SUPPORTED: infoFlag(false),
	pb.SqlInfo_FLIGHT_SQL_SERVER_STATEMENT_TIMEOUT:             infoCode(int32(statementLifetime.Milliseconds())),
	pb.SqlInfo_FLIGHT_SQL_SERVER_TRANSACTION_TIMEOUT:           infoCode(int32(0)),

	// Names.
	pb.SqlInfo_SQL_IDENTIFIER_CASE:            infoCode(pb.SqlSupportedCaseSensitivity_SQL_CASE_SENSITIVITY_CASE_INSENSITIVE),
	pb.SqlInfo_SQL_QUOTED_IDENTIFIER_CASE:     infoCode(pb.SqlSupportedCaseSensitivity_SQL_CASE_SENSITIVITY_CASE_INSENSITIVE),
	pb.SqlInfo_SQL_IDENTIFIER_QUOTE_CHAR:      infoText(`"`),
	pb.SqlInfo_SQL_SEARCH_STRING_ESCAPE:       infoText(`\`),
	pb.SqlInfo_SQL_EXTRA_NAME_CHARACTERS:      infoText(""),
	pb.SqlInfo_SQL_CATALOG_TERM:               infoText("catalog"),
	pb.SqlInfo_SQL_SCHEMA_TERM:                infoText("schema"),
	pb.SqlInfo_SQL_PROCEDURE_TERM:             infoText("procedure"),
	pb.SqlInfo_SQL_CATALOG_AT_START:           infoFlag(true),
	pb.SqlInfo_SQL_ALL_TABLES_ARE_SELECTABLE:  infoFlag(true),
	pb.SqlInfo_SQL_SCHEMAS_SUPPORTED_ACTIONS:  infoMask[int32](),
	pb.SqlInfo_SQL_CATALOGS_SUPPORTED_ACTIONS: infoMask[int32](),

	// The dialect. Keywords are those beyond SQL:2003.
	pb.SqlInfo_SQL_KEYWORDS: infoWords(`ANALYZE ANTI ASOF EXCLUDE EXPLAIN GLOB ILIKE ISNULL LAMBDA LIMIT NOTNULL OFFSET PIVOT
		POSITIONAL QUALIFY REPLACE RETURNING SAMPLE SEMI SHOW SUMMARIZE TRY_CAST UNPIVOT VARIADIC`),
	pb.SqlInfo_SQL_NUMERIC_FUNCTIONS: infoWords(`ABS ACOS ASIN ATAN ATAN2 CEILING COS COT DEGREES EXP FLOOR LN LOG LOG10 MOD PI
		POWER RADIANS ROUND SIGN SIN SQRT TAN TRUNC`),
	pb.SqlInfo_SQL_STRING_FUNCTIONS: infoWords(`ASCII CHR CONCAT LCASE LEFT LENGTH LOWER LPAD LTRIM POSITION REPEAT REPLACE
		REVERSE RIGHT RPAD RTRIM SUBSTRING TRIM UCASE UPPER`),
	pb.SqlInfo_SQL_SYSTEM_FUNCTIONS: infoWords(`COALESCE IFNULL NULLIF TYPEOF`),
	pb.SqlInfo_SQL_DATETIME_FUNCTIONS: infoWords(`DATE_DIFF DATE_PART DATE_TRUNC DAYNAME DAYOFMONTH DAYOFWEEK DAYOFYEAR HOUR MINUTE
		MONTH MONTHNAME NOW QUARTER SECOND STRFTIME STRPTIME WEEK YEAR`),
	pb.SqlInfo_SQL_SUPPORTS_CONVERT:       {5, conversions()},
	pb.SqlInfo_SQL_NULL_ORDERING:          infoCode(pb.SqlNullOrdering_SQL_NULLS_SORTED_AT_END),
	pb.SqlInfo_SQL_SUPPORTED_GRAMMAR:      infoMask(pb.SupportedSqlGrammar_SQL_MINIMUM_GRAMMAR, pb.SupportedSqlGrammar_SQL_CORE_GRAMMAR),
	pb.SqlInfo_SQL_ANSI92_SUPPORTED_LEVEL: infoMask(pb.SupportedAnsi92SqlGrammarLevel_ANSI92_ENTRY_SQL),
	pb.SqlInfo_SQL_SUPPORTED_UNIONS:       infoMask(pb.SqlSupportedUnions_SQL_UNION, pb.SqlSupportedUnions_SQL_UNION_ALL),
	pb.SqlInfo_SQL_SUPPORTED_GROUP_BY:     infoMask(pb.SqlSupportedGroupBy_SQL_GROUP_BY_UNRELATED, pb.SqlSupportedGroupBy_SQL_GROUP_BY_BEYOND_SELECT),
	pb.SqlInfo_SQL_OUTER_JOINS_SUPPORT_LEVEL: infoMask(
		pb.SqlOuterJoinsSupportLevel_SQL_LIMITED_OUTER_JOINS, pb.SqlOuterJoinsSupportLevel_SQL_FULL_OUTER_JOINS),
	pb.SqlInfo_SQL_SUPPORTED_SUBQUERIES: infoMask(
		pb.SqlSupportedSubqueries_SQL_SUBQUERIES_IN_COMPARISONS, pb.SqlSupportedSubqueries_SQL_SUBQUERIES_IN_EXISTS,
		pb.SqlSupportedSubqueries_SQL_SUBQUERIES_IN_INS, pb.SqlSupportedSubqueries_SQL_SUBQUERIES_IN_QUANTIFIEDS),
	pb.SqlInfo_SQL_CORRELATED_SUBQUERIES_SUPPORTED:            infoFlag(true),
	pb.SqlInfo_SQL_NULL_PLUS_NULL_IS_NULL:                     infoFlag(true),
	pb.SqlInfo_SQL_SUPPORTS_COLUMN_ALIASING:                   infoFlag(true),
	pb.SqlInfo_SQL_SUPPORTS_TABLE_CORRELATION_NAMES:           infoFlag(true),
	pb.SqlInfo_SQL_SUPPORTS_DIFFERENT_TABLE_CORRELATION_NAMES: infoFlag(false), // True would mean that an alias must differ from the table's name.
	pb.SqlInfo_SQL_SUPPORTS_EXPRESSIONS_IN_ORDER_BY:           infoFlag(true),
	pb.SqlInfo_SQL_SUPPORTS_ORDER_BY_UNRELATED:                infoFlag(true),
	pb.SqlInfo_SQL_SUPPORTS_LIKE_ESCAPE_CLAUSE:                infoFlag(true),
	pb.SqlInfo_SQL_NAMED_PARAMETERS_SUPPORTED:                 infoFlag(false), // This is about the parameters of stored procedures.

	// Nothing writes.
	pb.SqlInfo_SQL_DDL_CATALOG:                                  infoFlag(false),
	pb.SqlInfo_SQL_DDL_SCHEMA:                                   infoFlag(false),
	pb.SqlInfo_SQL_DDL_TABLE:                                    infoFlag(false),
	pb.SqlInfo_SQL_SUPPORTS_NON_NULLABLE_COLUMNS:                infoFlag(false),
	pb.SqlInfo_SQL_SUPPORTS_INTEGRITY_ENHANCEMENT_FACILITY:      infoFlag(false),
	pb.SqlInfo_SQL_SUPPORTED_POSITIONED_COMMANDS:                infoMask[int32](),
	pb.SqlInfo_SQL_SELECT_FOR_UPDATE_SUPPORTED:                  infoFlag(false),
	pb.SqlInfo_SQL_STORED_PROCEDURES_SUPPORTED:                  infoFlag(false),
	pb.SqlInfo_SQL_STORED_FUNCTIONS_USING_CALL_SYNTAX_SUPPORTED: infoFlag(false),
	pb.SqlInfo_SQL_BATCH_UPDATES_SUPPORTED:                      infoFlag(false),
	pb.SqlInfo_SQL_LOCATORS_UPDATE_COPY:                         infoFlag(false),

	// Transactions and cursors. JDBC wants the default isolation as a long, unlike the specification.
	pb.SqlInfo_SQL_TRANSACTIONS_SUPPORTED:                    infoFlag(true),
	pb.SqlInfo_SQL_SAVEPOINTS_SUPPORTED:                      infoFlag(false),
	pb.SqlInfo_SQL_DEFAULT_TRANSACTION_ISOLATION:             infoLong(int64(pb.SqlTransactionIsolationLevel_SQL_TRANSACTION_READ_COMMITTED)),
	pb.SqlInfo_SQL_SUPPORTED_TRANSACTIONS_ISOLATION_LEVELS:   infoMask(pb.SqlTransactionIsolationLevel_SQL_TRANSACTION_READ_COMMITTED),
	pb.SqlInfo_SQL_DATA_DEFINITION_CAUSES_TRANSACTION_COMMIT: infoFlag(false),
	pb.SqlInfo_SQL_DATA_DEFINITIONS_IN_TRANSACTIONS_IGNORED:  infoFlag(false),
	pb.SqlInfo_SQL_SUPPORTED_RESULT_SET_TYPES:                infoMask(pb.SqlSupportedResultSetType_SQL_RESULT_SET_TYPE_FORWARD_ONLY),
	pb.SqlInfo_SQL_SUPPORTED_CONCURRENCIES_FOR_RESULT_SET_FORWARD_ONLY: infoMask(
		pb.SqlSupportedResultSetConcurrency_SQL_RESULT_SET_CONCURRENCY_READ_ONLY),
	pb.SqlInfo_SQL_SUPPORTED_CONCURRENCIES_FOR_RESULT_SET_UNSPECIFIED:        infoMask[int32](),
	pb.SqlInfo_SQL_SUPPORTED_CONCURRENCIES_FOR_RESULT_SET_SCROLL_SENSITIVE:   infoMask[int32](),
	pb.SqlInfo_SQL_SUPPORTED_CONCURRENCIES_FOR_RESULT_SET_SCROLL_INSENSITIVE: infoMask[int32](),

	// Limits.
	pb.SqlInfo_SQL_MAX_BINARY_LITERAL_LENGTH:   noLimit,
	pb.SqlInfo_SQL_MAX_CHAR_LITERAL_LENGTH:     noLimit,
	pb.SqlInfo_SQL_MAX_COLUMN_NAME_LENGTH:      noLimit,
	pb.SqlInfo_SQL_MAX_COLUMNS_IN_GROUP_BY:     noLimit,
	pb.SqlInfo_SQL_MAX_COLUMNS_IN_INDEX:        noLimit,
	pb.SqlInfo_SQL_MAX_COLUMNS_IN_ORDER_BY:     noLimit,
	pb.SqlInfo_SQL_MAX_COLUMNS_IN_SELECT:       noLimit,
	pb.SqlInfo_SQL_MAX_COLUMNS_IN_TABLE:        noLimit,
	pb.SqlInfo_SQL_MAX_CONNECTIONS:             noLimit,
	pb.SqlInfo_SQL_MAX_CURSOR_NAME_LENGTH:      noLimit,
	pb.SqlInfo_SQL_MAX_INDEX_LENGTH:            noLimit,
	pb.SqlInfo_SQL_DB_SCHEMA_NAME_LENGTH:       noLimit,
	pb.SqlInfo_SQL_MAX_PROCEDURE_NAME_LENGTH:   noLimit,
	pb.SqlInfo_SQL_MAX_CATALOG_NAME_LENGTH:     noLimit,
	pb.SqlInfo_SQL_MAX_ROW_SIZE:                noLimit,
	pb.SqlInfo_SQL_MAX_ROW_SIZE_INCLUDES_BLOBS: infoFlag(true),
	pb.SqlInfo_SQL_MAX_STATEMENT_LENGTH:        noLimit,
	pb.SqlInfo_SQL_MAX_STATEMENTS:              noLimit,
	pb.SqlInfo_SQL_MAX_TABLE_NAME_LENGTH:       noLimit,
	pb.SqlInfo_SQL_MAX_TABLES_IN_SELECT:        noLimit,
	pb.SqlInfo_SQL_MAX_USERNAME_LENGTH:         noLimit,
}

// conversions returns the types that each type can be cast to: those of its family, and text both ways.
func conversions() map[int32][]int32 {
	const text = int32(pb.SqlSupportsConvert_SQL_CONVERT_VARCHAR)
	casts := map[int32][]int32{text: {text}}
	for _, family := range [][]pb.SqlSupportsConvert{
		{
			pb.SqlSupportsConvert_SQL_CONVERT_BIT, pb.SqlSupportsConvert_SQL_CONVERT_TINYINT, pb.SqlSupportsConvert_SQL_CONVERT_SMALLINT,
			pb.SqlSupportsConvert_SQL_CONVERT_INTEGER, pb.SqlSupportsConvert_SQL_CONVERT_BIGINT, pb.SqlSupportsConvert_SQL_CONVERT_REAL,
			pb.SqlSupportsConvert_SQL_CONVERT_FLOAT, pb.SqlSupportsConvert_SQL_CONVERT_DECIMAL, pb.SqlSupportsConvert_SQL_CONVERT_NUMERIC,
		},
		{pb.SqlSupportsConvert_SQL_CONVERT_DATE, pb.SqlSupportsConvert_SQL_CONVERT_TIMESTAMP},
		{pb.SqlSupportsConvert_SQL_CONVERT_TIME},
		{pb.SqlSupportsConvert_SQL_CONVERT_VARBINARY},
	} {
		targets := []int32{text}
		for _, member := range family {
			targets = append(targets, int32(member))
		}
		for _, member := range targets[1:] {
			casts[member], casts[text] = targets, append(casts[text], member)
		}
	}
	return casts
}

// infoRows returns the keys that are asked for, or all. It leaves out unknown ones, which newer drivers ask for.
func (s *service) infoRows(ctx context.Context, command *pb.CommandGetSqlInfo) []row {
	values := maps.Clone(sqlInfo)
	values[pb.SqlInfo_FLIGHT_SQL_SERVER_VERSION] = infoText(s.options.Version)
	// A tool that wrote a name in double quotes would get a string from Spark's dialect.
	if dialect, _ := planner.ParseDialect(s.session(ctx).State()[session.Dialect]); dialect == planner.Spark {
		values[pb.SqlInfo_SQL_IDENTIFIER_QUOTE_CHAR] = infoText("`")
		values[pb.SqlInfo_SQL_NULL_ORDERING] = infoCode(pb.SqlNullOrdering_SQL_NULLS_SORTED_LOW)
	}
	var rows []row
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if len(command.Info) == 0 || slices.Contains(command.Info, uint32(key)) {
			rows = append(rows, row{uint32(key), values[key]})
		}
	}
	return rows
}
