SELECT 1, -1, 2147483648, -2147483648, -9223372036854775808, 9223372036854775808, 1L, 1y, -128Y, 1S, 1.50, .5, 1., 0.00, 00.10, 0.000000000,
  1e3, 1.5E-2, 1.5F, 1.5D, 1e-7BD, 1e2BD, 12BD, true, NULL, X'1a', x'', X'123', 'it\'s';
--= names ["1", "-1", "2147483648", "-2147483648", "-9223372036854775808", "9223372036854775808", "1", "1", "-128", "1", "1.50", "0.5", "1", "0.00", "0.10", "0E-9", "1000.0", "0.015", "1.5", "1.5", "1E-7", "100", "12", "true", "NULL", "X'1A'", "X''", "X'0123'", "it's"]
--= types ["int", "int", "bigint", "int", "bigint", "decimal(19,0)", "bigint", "tinyint", "tinyint", "smallint", "decimal(3,2)", "decimal(1,1)", "decimal(1,0)", "decimal(2,2)", "decimal(2,2)", "decimal(9,9)", "double", "double", "float", "double", "decimal(7,7)", "decimal(3,0)", "decimal(2,0)", "boolean", "void", "binary", "binary", "binary", "string"]
--= row [1, -1, 2147483648, -2147483648, -9223372036854775808, 9223372036854775808, 1, 1, -128, 1, 1.50, 0.5, 1, 0.00, 0.10, 0E-9, 1000.0, 0.015, 1.5, 1.5, 1E-7, 100, 12, true, null, "Gg==", "", "ASM=", "it's"]
SELECT 128Y;
--= error [INVALID_NUMERIC_LITERAL_RANGE] Numeric literal 128 is outside the valid range for tinyint with minimum value of -128 and maximum value of 127. Please adjust th
SELECT 1e400;
--= error [INVALID_NUMERIC_LITERAL_RANGE] Numeric literal 1e400 is outside the valid range for double with minimum value of -1.7976931348623157E+308 and maximum value of 
SELECT 123456789012345678901234567890123456789;
--= error [DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION] Decimal precision 39 exceeds max precision 38.
SELECT DATE '2020-1-1', DATE '2020', DATE '0001-01-01', DATE '-0044-03-15', DATE '12345-01-01', TIMESTAMP '2020-1-1 1:2:3.40', TIMESTAMP '2020-01-01 01:00:00+02:00',
  TIMESTAMP_NTZ '2020-1-1', TIMESTAMP_LTZ '1500-02-28T23:59:59.999999';
--= names ["DATE '2020-01-01'", "DATE '2020-01-01'", "DATE '0001-01-01'", "DATE '-0044-03-15'", "DATE '+12345-01-01'", "TIMESTAMP '2020-01-01 01:02:03.4'", "TIMESTAMP '2019-12-31 23:00:00'", "TIMESTAMP_NTZ '2020-01-01 00:00:00'", "TIMESTAMP '1500-02-28 23:59:59.999999'"]
--= types ["date", "date", "date", "date", "date", "timestamp", "timestamp", "timestamp_ntz", "timestamp"]
--= row ["2020-01-01", "2020-01-01", "0001-01-01", "-0044-03-15", "+12345-01-01", "2020-01-01 01:02:03.400000", "2019-12-31 23:00:00.000000", "2020-01-01 00:00:00.000000", "1500-02-28 23:59:59.999999"]
SELECT DATE 'today' = current_date AS a, DATE 'Yesterday' + 2 = DATE 'tomorrow' AS b, DATE 'epoch' AS c, abs(TIMESTAMP 'now' - now()) < INTERVAL 1 HOUR AS d, TIMESTAMP 'epoch' AS e,
  CAST(' today ' AS TIMESTAMP) = date_trunc('day', now()) AS f, CAST(if(true, 'epoch', '') AS DATE) AS g, CAST(TIMESTAMP '12:30' AS DATE) = current_date AS h;
--= names ["a", "b", "c", "d", "e", "f", "g", "h"]
--= types ["boolean", "boolean", "date", "boolean", "timestamp", "boolean", "date", "boolean"]
--= row [true, true, "1970-01-01", true, "1970-01-01 00:00:00.000000", true, "1970-01-01", true]
SELECT DATE '2020-02-30';
--= error [INVALID_TYPED_LITERAL] The value of the typed literal "DATE" is invalid: '2020-02-30'.(line 1, pos 7)
SELECT TIMESTAMP 'soon';
--= error [INVALID_TYPED_LITERAL] The value of the typed literal "TIMESTAMP" is invalid: 'soon'.(line 1, pos 7)
SELECT X'zz';
--= error [INVALID_TYPED_LITERAL] The value of the typed literal "X" is invalid: 'zz'.(line 1, pos 7)
SELECT INTERVAL 1 DAY 2 HOURS, INTERVAL '1 week 3 milliseconds', INTERVAL -'1-2' YEAR TO MONTH, INTERVAL '1.5' SECOND, INTERVAL '1:2' MINUTE TO SECOND,
  INTERVAL 2 YEARS, INTERVAL 14 MONTHS, INTERVAL 1 YEAR -1 MONTH, INTERVAL '-1 2:3:4.000005' DAY TO SECOND, INTERVAL '100:59' HOUR TO MINUTE,
  INTERVAL '1 23' DAY TO HOUR, INTERVAL '3' DAY, INTERVAL -0.0000015 SECONDS, INTERVAL 90 MINUTES, INTERVAL 'interval - 1 Day', INTERVAL 2 WEEKS;
--= names ["INTERVAL '1 02' DAY TO HOUR", "INTERVAL '7 00:00:00.003' DAY TO SECOND", "INTERVAL '-1-2' YEAR TO MONTH", "INTERVAL '01.5' SECOND", "INTERVAL '01:02' MINUTE TO SECOND", "INTERVAL '2' YEAR", "INTERVAL '14' MONTH", "INTERVAL '0-11' YEAR TO MONTH", "INTERVAL '-1 02:03:04.000005' DAY TO SECOND", "INTERVAL '100:59' HOUR TO MINUTE", "INTERVAL '1 23' DAY TO HOUR", "INTERVAL '3' DAY", "INTERVAL '-00.000001' SECOND", "INTERVAL '90' MINUTE", "INTERVAL '-1' DAY", "INTERVAL '14' DAY"]
--= types ["interval day to hour", "interval day to second", "interval year to month", "interval second", "interval minute to second", "interval year", "interval month", "interval year to month", "interval day to second", "interval hour to minute", "interval day to hour", "interval day", "interval second", "interval minute", "interval day", "interval day"]
--= row ["INTERVAL '1 02' DAY TO HOUR", "INTERVAL '7 00:00:00.003' DAY TO SECOND", "INTERVAL '-1-2' YEAR TO MONTH", "INTERVAL '01.5' SECOND", "INTERVAL '01:02' MINUTE TO SECOND", "INTERVAL '2' YEAR", "INTERVAL '14' MONTH", "INTERVAL '0-11' YEAR TO MONTH", "INTERVAL '-1 02:03:04.000005' DAY TO SECOND", "INTERVAL '100:59' HOUR TO MINUTE", "INTERVAL '1 23' DAY TO HOUR", "INTERVAL '3' DAY", "INTERVAL '-00.000001' SECOND", "INTERVAL '90' MINUTE", "INTERVAL '-1' DAY", "INTERVAL '14' DAY"]
SELECT INTERVAL 1 MONTH 1 DAY;
--= error Cannot mix year-month and day-time fields: INTERVAL 1 MONTH 1 DAY.(line 1, pos 7)
SELECT INTERVAL 1.5 DAYS;
--= error Error parsing ' 1.5 DAYS' to interval, 'days' cannot have fractional part.(line 1, pos 16)
SELECT INTERVAL '1-12' YEAR TO MONTH;
--= error Error parsing interval year-month string: requirement failed: month 12 outside range [0, 11].(line 1, pos 16)
SELECT INTERVAL '1 24' DAY TO HOUR;
--= error requirement failed: hour 24 outside range [0, 23].(line 1, pos 16)
SELECT INTERVAL 2147483648 MONTHS;
--= error Error parsing ' 2147483648 MONTHS' to interval, integer overflow.(line 1, pos 16)
