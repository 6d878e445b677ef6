SELECT d, year(d), quarter(d), month(d), day(d), dayofmonth(d), dayofyear(d), dayofweek(d), weekday(d), weekofyear(d), extract(yearofweek FROM d), extract(DOW_ISO FROM d), hour(d), year(timestamp(d)) y, day(timestamp(d)) t,
  last_day(d), unix_date(d), to_date(d), date_add(d, 1), dateadd(d, -366), date_sub(d, 1Y), add_months(d, 12), add_months(d, -1), datediff(d, '2020-01-01'), date_diff('2020-01-01', d), next_day(d, 'sun'),
  trunc(d, 'YY'), trunc(d, 'quarter'), trunc(d, 'mon'), trunc(d, 'WEEK'), trunc(d, 'day')
  FROM VALUES (DATE '2020-02-29'), (DATE '2021-01-03'), (DATE '2024-12-31'), (DATE '1969-12-31'), (DATE '1582-10-10'), (DATE '0001-01-01'), (DATE '-0044-03-15'), (NULL) t(d);
--= names ["d", "year(d)", "quarter(d)", "month(d)", "day(d)", "dayofmonth(d)", "dayofyear(d)", "dayofweek(d)", "weekday(d)", "weekofyear(d)", "extract(yearofweek FROM d)", "extract(DOW_ISO FROM d)", "hour(d)", "y", "t", "last_day(d)", "unix_date(d)", "to_date(d)", "date_add(d, 1)", "date_add(d, -366)", "date_sub(d, 1)", "add_months(d, 12)", "add_months(d, -1)", "datediff(d, 2020-01-01)", "date_diff(2020-01-01, d)", "next_day(d, sun)", "trunc(d, YY)", "trunc(d, quarter)", "trunc(d, mon)", "trunc(d, WEEK)", "trunc(d, day)"]
--= types ["date", "int", "int", "int", "int", "int", "int", "int", "int", "int", "int", "int", "int", "int", "int", "date", "int", "date", "date", "date", "date", "date", "date", "int", "int", "date", "date", "date", "date", "date", "date"]
--= row ["2020-02-29", 2020, 1, 2, 29, 29, 60, 7, 5, 9, 2020, 6, 0, 2020, 29, "2020-02-29", 18321, "2020-02-29", "2020-03-01", "2019-02-28", "2020-02-28", "2021-02-28", "2020-01-29", 59, -59, "2020-03-01", "2020-01-01", "2020-01-01", "2020-02-01", "2020-02-24", null]
--= row ["2021-01-03", 2021, 1, 1, 3, 3, 3, 1, 6, 53, 2020, 7, 0, 2021, 3, "2021-01-31", 18630, "2021-01-03", "2021-01-04", "2020-01-03", "2021-01-02", "2022-01-03", "2020-12-03", 368, -368, "2021-01-10", "2021-01-01", "2021-01-01", "2021-01-01", "2020-12-28", null]
--= row ["2024-12-31", 2024, 4, 12, 31, 31, 366, 3, 1, 1, 2025, 2, 0, 2024, 31, "2024-12-31", 20088, "2024-12-31", "2025-01-01", "2023-12-31", "2024-12-30", "2025-12-31", "2024-11-30", 1826, -1826, "2025-01-05", "2024-01-01", "2024-10-01", "2024-12-01", "2024-12-30", null]
--= row ["1969-12-31", 1969, 4, 12, 31, 31, 365, 4, 2, 1, 1970, 3, 0, 1969, 31, "1969-12-31", -1, "1969-12-31", "1970-01-01", "1968-12-30", "1969-12-30", "1970-12-31", "1969-11-30", -18263, 18263, "1970-01-04", "1969-01-01", "1969-10-01", "1969-12-01", "1969-12-29", null]
--= row ["1582-10-10", 1582, 4, 10, 10, 10, 283, 1, 6, 40, 1582, 7, 0, 1582, 10, "1582-10-31", -141432, "1582-10-10", "1582-10-11", "1581-10-09", "1582-10-09", "1583-10-10", "1582-09-10", -159694, 159694, "1582-10-17", "1582-01-01", "1582-10-01", "1582-10-01", "1582-10-04", null]
--= row ["0001-01-01", 1, 1, 1, 1, 1, 1, 2, 0, 1, 1, 1, 0, 1, 1, "0001-01-31", -719162, "0001-01-01", "0001-01-02", "0000-01-01", "0000-12-31", "0002-01-01", "0000-12-01", -737424, 737424, "0001-01-07", "0001-01-01", "0001-01-01", "0001-01-01", "0001-01-01", null]
--= row ["-0044-03-15", -44, 1, 3, 15, 15, 75, 5, 3, 11, -44, 4, 0, -44, 15, "-0044-03-31", -735525, "-0044-03-15", "-0044-03-16", "-0045-03-15", "-0044-03-14", "-0043-03-15", "-0044-02-15", -753787, 753787, "-0044-03-18", "-0044-01-01", "-0044-01-01", "-0044-03-01", "-0044-03-12", null]
--= row [null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]
SELECT s, year(s), month(s), day(s), quarter(s), hour(s), minute(s), second(s), to_date(s), date_add(s, 1), date_sub(s, '1'), last_day(s), to_timestamp(s), try_to_timestamp(s), to_timestamp_ltz(s), to_timestamp_ntz(s),
  unix_timestamp(s), to_unix_timestamp(s), date_format(s, 'yyyy/MM/dd HH'), date_trunc('hour', s), date_part('doy', s)
  FROM VALUES ('2020-02-29 23:58:59'), ('2020-2-3'), ('2020-02-29 23:58:59.5-08:00'), ('nonsense'), (''), (NULL) t(s) WHERE s IS NULL OR length(s) < 20;
--= names ["s", "year(s)", "month(s)", "day(s)", "quarter(s)", "hour(s)", "minute(s)", "second(s)", "to_date(s)", "date_add(s, 1)", "date_sub(s, 1)", "last_day(s)", "to_timestamp(s)", "try_to_timestamp(s)", "to_timestamp_ltz(s)", "to_timestamp_ntz(s)", "unix_timestamp(s, yyyy-MM-dd HH:mm:ss)", "to_unix_timestamp(s, yyyy-MM-dd HH:mm:ss)", "date_format(s, yyyy/MM/dd HH)", "date_trunc(hour, s)", "date_part(doy, s)"]
--= types ["string", "int", "int", "int", "int", "int", "int", "int", "date", "date", "date", "date", "timestamp", "timestamp", "timestamp", "timestamp_ntz", "bigint", "bigint", "string", "timestamp", "int"]
--= row ["2020-02-29 23:58:59", 2020, 2, 29, 1, 23, 58, 59, "2020-02-29", "2020-03-01", "2020-02-28", "2020-02-29", "2020-02-29 23:58:59.000000", "2020-02-29 23:58:59.000000", "2020-02-29 23:58:59.000000", "2020-02-29 23:58:59.000000", 1583020739, 1583020739, "2020/02/29 23", "2020-02-29 23:00:00.000000", 60]
--= row ["2020-2-3", 2020, 2, 3, 1, 0, 0, 0, "2020-02-03", "2020-02-04", "2020-02-02", "2020-02-29", "2020-02-03 00:00:00.000000", "2020-02-03 00:00:00.000000", "2020-02-03 00:00:00.000000", "2020-02-03 00:00:00.000000", null, null, "2020/02/03 00", "2020-02-03 00:00:00.000000", 34]
--= row ["nonsense", null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]
--= row ["", null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]
--= row [null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]
SELECT year('2020-02-29'), year(NULL), hour('2020-02-29 23:58:59-08:00'), date_add('2020-02-29', NULL), date_add(TIMESTAMP '2020-02-29 23:00:00', 1), date_from_unix_date(-1), to_date(NULL), to_date(20200229, 'yyyyMMdd'), to_date(2020),
  to_date(TIMESTAMP '2020-01-01 10:00:00', 'y'), to_timestamp(1.5), to_timestamp(DATE '2020-01-01', 'y'), date_format(DATE '2020-01-01', NULL), unix_timestamp(DATE '2020-01-01'), date_part(NULL, DATE '2020-01-01');
--= names ["year(2020-02-29)", "year(NULL)", "hour(2020-02-29 23:58:59-08:00)", "date_add(2020-02-29, NULL)", "date_add(TIMESTAMP '2020-02-29 23:00:00', 1)", "date_from_unix_date(-1)", "to_date(NULL)", "to_date(20200229, yyyyMMdd)", "to_date(2020)", "to_date(TIMESTAMP '2020-01-01 10:00:00', y)", "to_timestamp(1.5)", "to_timestamp(DATE '2020-01-01', y)", "date_format(DATE '2020-01-01', NULL)", "unix_timestamp(DATE '2020-01-01', yyyy-MM-dd HH:mm:ss)", "date_part(NULL, DATE '2020-01-01')"]
--= types ["int", "int", "int", "date", "date", "date", "date", "date", "date", "date", "timestamp", "timestamp", "string", "bigint", "double"]
--= row [2020, null, 7, null, "2020-03-01", "1969-12-31", null, "2020-02-29", "2020-01-01", "2020-01-01", "1970-01-01 00:00:01.500000", "2020-01-01 00:00:00.000000", null, 1577836800, null]
SELECT date_add(DATE '2020-01-01', 1L);
--= error [DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE] Cannot resolve "date_add(DATE '2020-01-01', 1)" due to data type mismatch: Parameter 2 requires the ("INT" or "SMALLIN
SELECT date_add(DATE '2020-01-01', 'x');
--= error [SECOND_FUNCTION_ARGUMENT_NOT_INTEGER] The second argument of date_add function needs to be an integer.
SELECT year(2020);
--= error [DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE] Cannot resolve "year(2020)" due to data type mismatch: Parameter 1 requires the "DATE" type, however "2020" has the ty
SELECT extract(epoch FROM DATE '2020-01-01');
--= error [INVALID_EXTRACT_FIELD] Cannot extract `epoch` from "DATE '2020-01-01'".; line 1 pos 7
SELECT current_date() = curdate() a, now() = current_timestamp() b, localtimestamp() = now() c, abs(unix_timestamp() - bigint(now())) < 5 d;
--= names ["a", "b", "c", "d"]
--= types ["boolean", "boolean", "boolean", "boolean"]
--= row [true, true, true, true]
SELECT u, trunc(DATE '2020-05-06', u), date_trunc(u, TIMESTAMP '1960-05-06 07:08:09.123456'), next_day(DATE '2020-05-06', u)
  FROM VALUES ('YEAR'), ('yyyy'), ('Quarter'), ('MM'), ('week'), ('DD'), ('hour'), ('minute'), ('second'), ('millisecond'), ('microsecond'), ('WE'), ('thursday'), ('Tues'), (''), (NULL) t(u);
--= names ["u", "trunc(DATE '2020-05-06', u)", "date_trunc(u, TIMESTAMP '1960-05-06 07:08:09.123456')", "next_day(DATE '2020-05-06', u)"]
--= types ["string", "date", "timestamp", "date"]
--= row ["YEAR", "2020-01-01", "1960-01-01 00:00:00.000000", null]
--= row ["yyyy", "2020-01-01", "1960-01-01 00:00:00.000000", null]
--= row ["Quarter", "2020-04-01", "1960-04-01 00:00:00.000000", null]
--= row ["MM", "2020-05-01", "1960-05-01 00:00:00.000000", null]
--= row ["week", "2020-05-04", "1960-05-02 00:00:00.000000", null]
--= row ["DD", null, "1960-05-06 00:00:00.000000", null]
--= row ["hour", null, "1960-05-06 07:00:00.000000", null]
--= row ["minute", null, "1960-05-06 07:08:00.000000", null]
--= row ["second", null, "1960-05-06 07:08:09.000000", null]
--= row ["millisecond", null, "1960-05-06 07:08:09.123000", null]
--= row ["microsecond", null, "1960-05-06 07:08:09.123456", null]
--= row ["WE", null, null, "2020-05-13"]
--= row ["thursday", null, null, "2020-05-07"]
--= row ["Tues", null, null, null]
--= row ["", null, null, null]
--= row [null, null, null, null]
SELECT y, m, d, make_date(y, m, d), make_timestamp(y, m, d, 1, 2, 3.5) FROM VALUES (2020, 2, 29), (2021, 2, 29), (2020, 13, 1), (2020, 1, 0), (0, 1, 1), (-44, 3, 15), (NULL, 1, 1) t(y, m, d);
--= names ["y", "m", "d", "make_date(y, m, d)", "make_timestamp(y, m, d, 1, 2, 3.5)"]
--= types ["int", "int", "int", "date", "timestamp"]
--= row [2020, 2, 29, "2020-02-29", "2020-02-29 01:02:03.500000"]
--= row [2021, 2, 29, null, null]
--= row [2020, 13, 1, null, null]
--= row [2020, 1, 0, null, null]
--= row [0, 1, 1, "0000-01-01", "0000-01-01 01:02:03.500000"]
--= row [-44, 3, 15, "-0044-03-15", "-0044-03-15 01:02:03.500000"]
--= row [null, 1, 1, null, null]
SELECT h, m, s, make_timestamp(2019, 12, 31, h, m, s), make_timestamp_ltz(2019, 12, 31, h, m, s, 'CET'), make_timestamp_ntz(2019, 12, 31, h, m, s)
  FROM VALUES (23, 59, 60.0), (23, 59, 60.5), (24, 0, 0), (0, 60, 0), (0, 0, -0.5), (1, 2, 3.1234567), (1, 2, NULL) t(h, m, s);
--= names ["h", "m", "s", "make_timestamp(2019, 12, 31, h, m, s)", "make_timestamp_ltz(2019, 12, 31, h, m, s, CET)", "make_timestamp_ntz(2019, 12, 31, h, m, s)"]
--= types ["int", "int", "decimal(17,7)", "timestamp", "timestamp", "timestamp_ntz"]
--= row [23, 59, 60.0000000, "2020-01-01 00:00:00.000000", "2019-12-31 23:00:00.000000", "2020-01-01 00:00:00.000000"]
--= row [23, 59, 60.5000000, null, null, null]
--= row [24, 0, 0E-7, null, null, null]
--= row [0, 60, 0E-7, null, null, null]
--= row [0, 0, -0.5000000, null, null, null]
--= row [1, 2, 3.1234567, "2019-12-31 01:02:03.123457", "2019-12-31 00:02:03.123457", "2019-12-31 01:02:03.123457"]
--= row [1, 2, null, null, null, null]
SELECT t, hour(t), minute(t), second(t), extract(SECOND FROM t), datepart('min', t), date_part('W', t), unix_seconds(t), unix_millis(t), unix_micros(t), unix_timestamp(t), to_date(t), date_add(t, 1), from_utc_timestamp(t, 'America/New_York'), to_utc_timestamp(t, '+05:30'),
  convert_timezone('Asia/Tokyo', 'PST', t), convert_timezone('Europe/London', t), date_trunc('week', t), date_trunc('nonsense', t)
  FROM VALUES (TIMESTAMP '2020-07-01 23:58:59.123456'), (TIMESTAMP '1969-12-31 23:59:58.5'), (TIMESTAMP '1500-03-01 01:02:03'), (NULL) v(t);
--= names ["t", "hour(t)", "minute(t)", "second(t)", "extract(SECOND FROM t)", "datepart(min FROM t)", "date_part(W, t)", "unix_seconds(t)", "unix_millis(t)", "unix_micros(t)", "unix_timestamp(t, yyyy-MM-dd HH:mm:ss)", "to_date(t)", "date_add(t, 1)", "from_utc_timestamp(t, America/New_York)", "to_utc_timestamp(t, +05:30)", "convert_timezone(Asia/Tokyo, PST, t)", "convert_timezone(current_timezone(), Europe/London, t)", "date_trunc(week, t)", "date_trunc(nonsense, t)"]
--= types ["timestamp", "int", "int", "int", "decimal(8,6)", "int", "int", "bigint", "bigint", "bigint", "bigint", "date", "date", "timestamp", "timestamp", "timestamp_ntz", "timestamp_ntz", "timestamp", "timestamp"]
--= row ["2020-07-01 23:58:59.123456", 23, 58, 59, 59.123456, 58, 27, 1593647939, 1593647939123, 1593647939123456, 1593647939, "2020-07-01", "2020-07-02", "2020-07-01 19:58:59.123456", "2020-07-01 18:28:59.123456", "2020-07-01 07:58:59.123456", "2020-07-02 00:58:59.123456", "2020-06-29 00:00:00.000000", null]
--= row ["1969-12-31 23:59:58.500000", 23, 59, 58, 58.500000, 59, 1, -2, -1500, -1500000, -1, "1969-12-31", "1970-01-01", "1969-12-31 18:59:58.500000", "1969-12-31 18:29:58.500000", "1969-12-31 06:59:58.500000", "1970-01-01 00:59:58.500000", "1969-12-29 00:00:00.000000", null]
--= row ["1500-03-01 01:02:03.000000", 1, 2, 3, 3.000000, 2, 9, -14826668277, -14826668277000, -14826668277000000, -14826668277, "1500-03-01", "1500-03-02", "1500-02-28 20:06:01.000000", "1500-02-28 19:32:03.000000", "1500-02-28 07:50:06.000000", "1500-03-01 01:00:48.000000", "1500-02-26 00:00:00.000000", null]
--= row [null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]
SELECT from_utc_timestamp(TIMESTAMP '2020-01-01', 'Mars');
--= error Unknown time-zone ID: Mars
SELECT n, timestamp_seconds(n), timestamp_seconds(n / 4), timestamp_seconds(n * 0.001), timestamp_millis(n), timestamp_micros(n), from_unixtime(n), from_unixtime(n / 2, 'yy-D')
  FROM VALUES (0L), (-1), (1740874681), (253402300800), (NULL) t(n);
--= names ["n", "timestamp_seconds(n)", "timestamp_seconds((n / 4))", "timestamp_seconds((n * 0.001))", "timestamp_millis(n)", "timestamp_micros(n)", "from_unixtime(n, yyyy-MM-dd HH:mm:ss)", "from_unixtime((n / 2), yy-D)"]
--= types ["bigint", "timestamp", "timestamp", "timestamp", "timestamp", "timestamp", "string", "string"]
--= row [0, "1970-01-01 00:00:00.000000", "1970-01-01 00:00:00.000000", "1970-01-01 00:00:00.000000", "1970-01-01 00:00:00.000000", "1970-01-01 00:00:00.000000", "1970-01-01 00:00:00", "70-1"]
--= row [-1, "1969-12-31 23:59:59.000000", "1969-12-31 23:59:59.750000", "1969-12-31 23:59:59.999000", "1969-12-31 23:59:59.999000", "1969-12-31 23:59:59.999999", "1969-12-31 23:59:59", "70-1"]
--= row [1740874681, "2025-03-02 00:18:01.000000", "1983-10-17 06:04:30.250000", "1970-01-21 03:34:34.681000", "1970-01-21 03:34:34.681000", "1970-01-01 00:29:00.874681", "2025-03-02 00:18:01", "97-213"]
--= row [253402300800, "+10000-01-01 00:00:00.000000", "3977-07-02 06:00:00.000000", "1978-01-11 21:31:40.800000", "1978-01-11 21:31:40.800000", "1970-01-03 22:23:22.300800", "+10000-01-01 00:00:00", "84-366"]
--= row [null, null, null, null, null, null, null, null]
SELECT a, b, months_between(a, b), months_between(b, a, false), timestampdiff(MONTH, a, b), timestampdiff(MONTH, b, a), timestampdiff(YEAR, a, b), timestampdiff(QUARTER, a, b), timestampdiff(WEEK, a, b), datediff(DAY, a, b), timestampdiff(HOUR, b, a), timestampdiff(MILLISECOND, a, b)
  FROM VALUES ('2020-01-31 10:00:00', '2020-02-29 09:00:00'), ('2020-01-31 10:00:00', '2020-03-01 00:00:00'), ('2020-01-15 10:00:00', '2021-01-15 09:59:59.9'), ('2020-01-15 10:00:00', '2021-01-15 10:00:00'),
  ('1960-03-01 01:00:00.9', '2020-02-01 12:30:00'), ('2020-01-01', 'x'), (NULL, '2020') t(a, b);
--= names ["a", "b", "months_between(a, b, true)", "months_between(b, a, false)", "timestampdiff(MONTH, a, b)", "timestampdiff(MONTH, b, a)", "timestampdiff(YEAR, a, b)", "timestampdiff(QUARTER, a, b)", "timestampdiff(WEEK, a, b)", "timestampdiff(DAY, a, b)", "timestampdiff(HOUR, b, a)", "timestampdiff(MILLISECOND, a, b)"]
--= types ["string", "string", "double", "double", "bigint", "bigint", "bigint", "bigint", "bigint", "bigint", "bigint", "bigint"]
--= row ["2020-01-31 10:00:00", "2020-02-29 09:00:00", -1.0, 1.0, 0, 0, 0, 0, 4, 28, -695, 2502000000]
--= row ["2020-01-31 10:00:00", "2020-03-01 00:00:00", -1.0188172, 1.0188172043010753, 0, -1, 0, 0, 4, 29, -710, 2556000000]
--= row ["2020-01-15 10:00:00", "2021-01-15 09:59:59.9", -12.0, 12.0, 11, -11, 0, 3, 52, 365, -8783, 31622399900]
--= row ["2020-01-15 10:00:00", "2021-01-15 10:00:00", -12.0, 12.0, 12, -12, 1, 4, 52, 366, -8784, 31622400000]
--= row ["1960-03-01 01:00:00.9", "2020-02-01 12:30:00", -719.0, 719.0, 719, -719, 59, 239, 3126, 21886, -525275, 1890991799100]
--= row ["2020-01-01", "x", null, null, null, null, null, null, null, null, null, null]
--= row [null, "2020", null, null, null, null, null, null, null, null, null, null]
SELECT n, timestampadd(YEAR, n, t), timestampadd(QUARTER, n, t), dateadd(MONTH, n, t), timestampadd(WEEK, n, t), timestampadd(DAYOFYEAR, n, date(t)) d, timestampadd(HOUR, n, string(t)) s, timestampadd(MICROSECOND, n, to_timestamp_ntz(t)) m
  FROM VALUES (1, TIMESTAMP '2020-02-29 01:00:00'), (-25, TIMESTAMP '2020-03-31'), (NULL, TIMESTAMP '2020-01-01') v(n, t);
--= names ["n", "timestampadd(YEAR, n, t)", "timestampadd(QUARTER, n, t)", "timestampadd(MONTH, n, t)", "timestampadd(WEEK, n, t)", "d", "s", "m"]
--= types ["int", "timestamp", "timestamp", "timestamp", "timestamp", "timestamp", "timestamp", "timestamp_ntz"]
--= row [1, "2021-02-28 01:00:00.000000", "2020-05-29 01:00:00.000000", "2020-03-29 01:00:00.000000", "2020-03-07 01:00:00.000000", "2020-03-01 00:00:00.000000", "2020-02-29 02:00:00.000000", "2020-02-29 01:00:00.000001"]
--= row [-25, "1995-03-31 00:00:00.000000", "2013-12-31 00:00:00.000000", "2018-02-28 00:00:00.000000", "2019-10-08 00:00:00.000000", "2020-03-06 00:00:00.000000", "2020-03-29 23:00:00.000000", "2020-03-30 23:59:59.999975"]
--= row [null, null, null, null, null, null, null, null]
SELECT make_ym_interval(), make_ym_interval(-1, 1), make_dt_interval(), make_dt_interval(1, -30, 2, 3.5), make_dt_interval(1, NULL), make_interval(), make_interval(1, 2, 3, 4, 5, 6, 100.000001), make_interval(2147483647), make_interval(NULL);
--= names ["make_ym_interval(0, 0)", "make_ym_interval(-1, 1)", "make_dt_interval(0, 0, 0, 0.000000)", "make_dt_interval(1, -30, 2, 3.5)", "make_dt_interval(1, NULL, 0, 0.000000)", "make_interval(0, 0, 0, 0, 0, 0, 0.000000)", "make_interval(1, 2, 3, 4, 5, 6, 100.000001)", "make_interval(2147483647, 0, 0, 0, 0, 0, 0.000000)", "make_interval(NULL, 0, 0, 0, 0, 0, 0.000000)"]
--= types ["interval year to month", "interval year to month", "interval day to second", "interval day to second", "interval day to second", "interval", "interval", "interval", "interval"]
--= row ["INTERVAL '0-0' YEAR TO MONTH", "INTERVAL '-0-11' YEAR TO MONTH", "INTERVAL '0 00:00:00' DAY TO SECOND", "INTERVAL '-0 05:57:56.5' DAY TO SECOND", null, "0 seconds", "1 years 2 months 25 days 5 hours 7 minutes 40.000001 seconds", null, null]
SELECT extract(DAY FROM i), extract(HOUR FROM i), extract(MINUTE FROM i), extract(SECOND FROM i), extract(YEAR FROM m), extract(MONTH FROM m), extract(DAY FROM c), extract(HOUR FROM c), extract(MONTH FROM c), extract(SECOND FROM c)
  FROM VALUES (INTERVAL '123 23:55:59.002001' DAY TO SECOND, INTERVAL '21-11' YEAR TO MONTH, make_interval(1, 14, 0, 2, 50, 1, 61.5)), (-INTERVAL '1 2:3:4.5' DAY TO SECOND, -INTERVAL '1-2' YEAR TO MONTH, make_interval(0, -14, 0, -2, -50)), (NULL, NULL, NULL) t(i, m, c);
--= names ["extract(DAY FROM i)", "extract(HOUR FROM i)", "extract(MINUTE FROM i)", "extract(SECOND FROM i)", "extract(YEAR FROM m)", "extract(MONTH FROM m)", "extract(DAY FROM c)", "extract(HOUR FROM c)", "extract(MONTH FROM c)", "extract(SECOND FROM c)"]
--= types ["int", "tinyint", "tinyint", "decimal(8,6)", "int", "tinyint", "int", "tinyint", "tinyint", "decimal(8,6)"]
--= row [123, 23, 55, 59.002001, 21, 11, 4, 2, 2, 1.500000]
--= row [-1, -2, -3, -4.500000, -1, -2, -4, -2, -2, 0.000000]
--= row [null, null, null, null, null, null, null, null, null, null]
SELECT extract(DAY FROM INTERVAL 30 HOURS);
--= error [INVALID_EXTRACT_FIELD] Cannot extract `DAY` from "INTERVAL '30' HOUR".; line 1 pos 7

-- Patterns.
SELECT p, date_format(TIMESTAMP '2021-01-03 00:04:05.0678', p), date_format(TIMESTAMP '0987-11-30 13:14:15', p) FROM VALUES ('y yy yyy yyyy yyyyy'), ('M MM MMM MMMM L LLL'), ('d dd D DD DDD F'), ('E EEE EEEE'), ('Q QQ QQQ QQQQ q'),
  ('H HH h hh k K a'), ('m mm s ss S SSS SSSSSSSSS'), ('G GGGG'), ('X XXX x xx Z ZZZZ O z zzzz VV'), ("yyyy-MM-dd'T'HH:mm"), ("'o''clock' ''"), ('[yyyy][-MM]'), ('yyyy年'), ('') t(p);
--= names ["p", "date_format(TIMESTAMP '2021-01-03 00:04:05.0678', p)", "date_format(TIMESTAMP '0987-11-30 13:14:15', p)"]
--= types ["string", "string", "string"]
--= row ["y yy yyy yyyy yyyyy", "2021 21 2021 2021 02021", "987 87 987 0987 00987"]
--= row ["M MM MMM MMMM L LLL", "1 01 Jan January 1 Jan", "11 11 Nov November 11 Nov"]
--= row ["d dd D DD DDD F", "3 03 3 03 003 3", "30 30 334 334 334 2"]
--= row ["E EEE EEEE", "Sun Sun Sunday", "Fri Fri Friday"]
--= row ["Q QQ QQQ QQQQ q", "1 01 Q1 1st quarter 1", "4 04 Q4 4th quarter 4"]
--= row ["H HH h hh k K a", "0 00 12 12 24 0 AM", "13 13 1 01 13 1 PM"]
--= row ["m mm s ss S SSS SSSSSSSSS", "4 04 5 05 0 067 067800000", "14 14 15 15 0 000 000000000"]
--= row ["G GGGG", "AD Anno Domini", "AD Anno Domini"]
--= row ["X XXX x xx Z ZZZZ O z zzzz VV", "Z Z +00 +0000 +0000 GMT GMT UTC Coordinated Universal Time UTC", "Z Z +00 +0000 +0000 GMT GMT UTC Coordinated Universal Time UTC"]
--= row ["yyyy-MM-dd'T'HH:mm", "2021-01-03T00:04", "0987-11-30T13:14"]
--= row ["'o''clock' ''", "o'clock '", "o'clock '"]
--= row ["[yyyy][-MM]", "2021-01", "0987-11"]
--= row ["yyyy年", "2021年", "0987年"]
--= row ["", "", ""]
SELECT date_format(DATE '2020-01-01', 'YYYY-ww');
--= error [INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION] You may get a different result due to the upgrading to Spark >= 3.0:
SELECT s, p, to_timestamp(s, p), to_date(s, p), unix_timestamp(s, p), to_timestamp_ntz(s, p), try_to_timestamp(s, p) FROM VALUES ('2020-02-29', 'yyyy-MM-dd'), ('2021-02-29', 'yyyy-MM-dd'), ('20200229235958', 'yyyyMMddHHmmss'), ('3/4/21', 'M/d/yy'),
  ('03 mar 2020', 'dd MMM yyyy'), ('March 2020', 'MMMM y'), ('12:30 AM', 'hh:mm a'), ('1:30 pm', 'h:mm a'), ('12:30', 'hh:mm'), ('2020-060', 'yyyy-DDD'), ('05.12', 'ss.SSS'), ('05.123456789', 'ss.SSSSSSSSS'), ('2020', 'yyyy[-MM]'),
  ('2020-01-01T23:00:00-08:00', "yyyy-MM-dd'T'HH:mm:ssXXX"), ('2020-01-01 01 +0530', 'yyyy-MM-dd HH Z'), ('2020-01-01 Asia/Tokyo', 'yyyy-MM-dd VV'), ('x', 'yyyy'), ('', 'yyyy'), (NULL, 'yyyy'), ('2020', NULL) t(s, p);
--= names ["s", "p", "to_timestamp(s, p)", "to_date(s, p)", "unix_timestamp(s, p)", "to_timestamp_ntz(s, p)", "try_to_timestamp(s, p)"]
--= types ["string", "string", "timestamp", "date", "bigint", "timestamp_ntz", "timestamp"]
--= row ["2020-02-29", "yyyy-MM-dd", "2020-02-29 00:00:00.000000", "2020-02-29", 1582934400, "2020-02-29 00:00:00.000000", "2020-02-29 00:00:00.000000"]
--= row ["2021-02-29", "yyyy-MM-dd", null, null, null, null, null]
--= row ["20200229235958", "yyyyMMddHHmmss", "2020-02-29 23:59:58.000000", "2020-02-29", 1583020798, "2020-02-29 23:59:58.000000", "2020-02-29 23:59:58.000000"]
--= row ["3/4/21", "M/d/yy", "2021-03-04 00:00:00.000000", "2021-03-04", 1614816000, "2021-03-04 00:00:00.000000", "2021-03-04 00:00:00.000000"]
--= row ["03 mar 2020", "dd MMM yyyy", "2020-03-03 00:00:00.000000", "2020-03-03", 1583193600, "2020-03-03 00:00:00.000000", "2020-03-03 00:00:00.000000"]
--= row ["March 2020", "MMMM y", "2020-03-01 00:00:00.000000", "2020-03-01", 1583020800, "2020-03-01 00:00:00.000000", "2020-03-01 00:00:00.000000"]
--= row ["12:30 AM", "hh:mm a", "1970-01-01 00:30:00.000000", "1970-01-01", 1800, "1970-01-01 00:30:00.000000", "1970-01-01 00:30:00.000000"]
--= row ["1:30 pm", "h:mm a", "1970-01-01 13:30:00.000000", "1970-01-01", 48600, "1970-01-01 13:30:00.000000", "1970-01-01 13:30:00.000000"]
--= row ["12:30", "hh:mm", "1970-01-01 00:30:00.000000", "1970-01-01", 1800, "1970-01-01 00:30:00.000000", "1970-01-01 00:30:00.000000"]
--= row ["2020-060", "yyyy-DDD", "2020-02-29 00:00:00.000000", "2020-02-29", 1582934400, "2020-02-29 00:00:00.000000", "2020-02-29 00:00:00.000000"]
--= row ["05.12", "ss.SSS", "1970-01-01 00:00:05.120000", "1970-01-01", 5, "1970-01-01 00:00:05.120000", "1970-01-01 00:00:05.120000"]
--= row ["05.123456789", "ss.SSSSSSSSS", "1970-01-01 00:00:05.123456", "1970-01-01", 5, "1970-01-01 00:00:05.123456", "1970-01-01 00:00:05.123456"]
--= row ["2020", "yyyy[-MM]", "2020-01-01 00:00:00.000000", "2020-01-01", 1577836800, "2020-01-01 00:00:00.000000", "2020-01-01 00:00:00.000000"]
--= row ["2020-01-01T23:00:00-08:00", "yyyy-MM-dd'T'HH:mm:ssXXX", "2020-01-02 07:00:00.000000", "2020-01-02", 1577948400, "2020-01-01 23:00:00.000000", "2020-01-02 07:00:00.000000"]
--= row ["2020-01-01 01 +0530", "yyyy-MM-dd HH Z", "2019-12-31 19:30:00.000000", "2019-12-31", 1577820600, "2020-01-01 01:00:00.000000", "2019-12-31 19:30:00.000000"]
--= row ["2020-01-01 Asia/Tokyo", "yyyy-MM-dd VV", "2019-12-31 15:00:00.000000", "2019-12-31", 1577804400, "2020-01-01 00:00:00.000000", "2019-12-31 15:00:00.000000"]
--= row ["x", "yyyy", null, null, null, null, null]
--= row ["", "yyyy", null, null, null, null, null]
--= row [null, "yyyy", null, null, null, null, null]
--= row ["2020", null, null, null, null, null, null]
SELECT s, p, to_timestamp(s, p) FROM VALUES
  ('2020-01-01 13 AM', 'yyyy-MM-dd HH a'), ('01 PM', 'HH a'), ('13 PM', 'HH a'), ('00 AM', 'hh a'), ('PM', 'a'),
  ('24', 'kk'), ('24:00', 'HH:mm'), ('11 PM', 'KK a'), ('2020-02-01 100', 'yyyy-MM-dd DDD'), ('2020-02-01 032', 'yyyy-MM-dd DDD'),
  ('-0044', 'yyyy'), ('+12345', 'yyyy'), ('12345', 'y'), ('-44', 'y'), ('+2020', 'y'),
  ('02-29', 'MM-dd'), ('366', 'DDD'), ('2021 366', 'yyyy DDD'), ('30', 'mm'), ('10 30', 'HH ss'),
  ('123', 'SSS'), ('10:00 +01', 'HH:mm X'), ('10:00 +0130', 'HH:mm X'), ('10:00 +01', 'HH:mm XXX'), ('10:00 +0130', 'HH:mm XXX'),
  ('10:00 +01:30', 'HH:mm Z'), ('10:00 Z', 'HH:mm Z'), ('10:00 Z', 'HH:mm xxx'), ('10:00 z', 'HH:mm XXX'), ('10:00 PST', 'HH:mm VV'),
  ('10:00 +01:00', 'HH:mm VV'), ('001', 'd'), ('99', 'yy'), ('2020t10', "yyyy'T'HH"), ('100000123', 'HHmmssSSS'),
  ('10:00:00.', 'HH:mm:ss.SSS'), ('10:00:00', 'HH:mm:ss[.SSS]'), ('', ''), ('0000', 'yyyy'), ('10 3', 'HH h'),
  ('2020-01-01 10:00:60', 'yyyy-MM-dd HH:mm:ss'), ('020', 'yyy') t(s, p);
--= names ["s", "p", "to_timestamp(s, p)"]
--= types ["string", "string", "timestamp"]
--= row ["2020-01-01 13 AM", "yyyy-MM-dd HH a", null]
--= row ["01 PM", "HH a", null]
--= row ["13 PM", "HH a", "1970-01-01 13:00:00.000000"]
--= row ["00 AM", "hh a", null]
--= row ["PM", "a", "1970-01-01 12:00:00.000000"]
--= row ["24", "kk", "1970-01-01 00:00:00.000000"]
--= row ["24:00", "HH:mm", null]
--= row ["11 PM", "KK a", "1970-01-01 23:00:00.000000"]
--= row ["2020-02-01 100", "yyyy-MM-dd DDD", null]
--= row ["2020-02-01 032", "yyyy-MM-dd DDD", "2020-02-01 00:00:00.000000"]
--= row ["-0044", "yyyy", "-0044-01-01 00:00:00.000000"]
--= row ["+12345", "yyyy", "+12345-01-01 00:00:00.000000"]
--= row ["12345", "y", "+12345-01-01 00:00:00.000000"]
--= row ["-44", "y", "-0044-01-01 00:00:00.000000"]
--= row ["+2020", "y", null]
--= row ["02-29", "MM-dd", null]
--= row ["366", "DDD", null]
--= row ["2021 366", "yyyy DDD", null]
--= row ["30", "mm", "1970-01-01 00:30:00.000000"]
--= row ["10 30", "HH ss", "1970-01-01 10:00:30.000000"]
--= row ["123", "SSS", "1970-01-01 00:00:00.123000"]
--= row ["10:00 +01", "HH:mm X", "1970-01-01 09:00:00.000000"]
--= row ["10:00 +0130", "HH:mm X", "1970-01-01 08:30:00.000000"]
--= row ["10:00 +01", "HH:mm XXX", null]
--= row ["10:00 +0130", "HH:mm XXX", null]
--= row ["10:00 +01:30", "HH:mm Z", null]
--= row ["10:00 Z", "HH:mm Z", null]
--= row ["10:00 Z", "HH:mm xxx", null]
--= row ["10:00 z", "HH:mm XXX", "1970-01-01 10:00:00.000000"]
--= row ["10:00 PST", "HH:mm VV", null]
--= row ["10:00 +01:00", "HH:mm VV", "1970-01-01 09:00:00.000000"]
--= row ["001", "d", "1970-01-01 00:00:00.000000"]
--= row ["99", "yy", "2099-01-01 00:00:00.000000"]
--= row ["2020t10", "yyyy'T'HH", "2020-01-01 10:00:00.000000"]
--= row ["100000123", "HHmmssSSS", "1970-01-01 10:00:00.123000"]
--= row ["10:00:00.", "HH:mm:ss.SSS", null]
--= row ["10:00:00", "HH:mm:ss[.SSS]", "1970-01-01 10:00:00.000000"]
--= row ["", "", "1970-01-01 00:00:00.000000"]
--= row ["0000", "yyyy", "0000-01-01 00:00:00.000000"]
--= row ["10 3", "HH h", null]
--= row ["2020-01-01 10:00:60", "yyyy-MM-dd HH:mm:ss", null]
--= row ["020", "yyy", "0020-01-01 00:00:00.000000"]
SELECT date_format(DATE '-0044-01-01', 'yyyy G'), date_format(DATE '-0044-01-01', 'y yy'), date_format(DATE '12345-01-01', 'y yyyy'), date_format(DATE '2020-01-01', "''''");
--= names ["date_format(DATE '-0044-01-01', yyyy G)", "date_format(DATE '-0044-01-01', y yy)", "date_format(DATE '+12345-01-01', y yyyy)", "date_format(DATE '2020-01-01', '''')"]
--= types ["string", "string", "string", "string"]
--= row ["0045 BC", "-44 44", "12345 +12345", "'"]
-- refused
SELECT to_timestamp('10:00 PST', 'HH:mm z');
--= names ["to_timestamp(10:00 PST, HH:mm z)"]
--= types ["timestamp"]
--= row ["1970-01-01 18:00:00.000000"]
-- Spark fails on text that only its older parser reads.
SELECT to_date('2020-01-01 10:00:00', 'yyyy-MM-dd');
--= error [INCONSISTENT_BEHAVIOR_CROSS_VERSION.PARSE_DATETIME_BY_NEW_PARSER] You may get a different result due to the upgrading to Spark >= 3.0:
SELECT to_timestamp('2020-1-1', 'yyyy-MM-dd');
--= error [INCONSISTENT_BEHAVIOR_CROSS_VERSION.PARSE_DATETIME_BY_NEW_PARSER] You may get a different result due to the upgrading to Spark >= 3.0:
SELECT unix_timestamp('2020-01-01 10:00:00.5');
--= error [INCONSISTENT_BEHAVIOR_CROSS_VERSION.PARSE_DATETIME_BY_NEW_PARSER] You may get a different result due to the upgrading to Spark >= 3.0:
SELECT try_to_timestamp('1 January 20', 'd MMM yyyy');
--= error [INCONSISTENT_BEHAVIOR_CROSS_VERSION.PARSE_DATETIME_BY_NEW_PARSER] You may get a different result due to the upgrading to Spark >= 3.0:
SELECT to_timestamp_ntz('202001011', 'yyyyMMdd');
--= error [INCONSISTENT_BEHAVIOR_CROSS_VERSION.PARSE_DATETIME_BY_NEW_PARSER] You may get a different result due to the upgrading to Spark >= 3.0:
