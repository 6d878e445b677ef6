SELECT g, count(*), count(1), count(x), count(NULL), count(DISTINCT x), count(g, x), count(DISTINCT g, x), count(DISTINCT 1), count_if(x > 1), sum(x), sum(DISTINCT x), sum(x) FILTER (WHERE x > 1), try_sum(x), avg(x), mean(DISTINCT x), try_avg(x), min(x), max(x),
  first(x), first_value(x, true), last(x), last_value(x) IGNORE NULLS, any_value(x), collect_list(x), array_agg(x) FILTER (WHERE x < 5), array_sort(collect_set(x)) s, mode(x), max_by(g, x), min_by(x, -x),
  bool_and(x > 1), every(x > 0), bool_or(x > 5), any(x > 50), some(x < 0), bit_and(x), bit_or(x), bit_xor(x)
  FROM VALUES (1, 1), (1, 2), (1, 2), (1, 10), (1, NULL), (2, -5), (3, NULL) t(g, x) GROUP BY g;
--= names ["g", "count(1)", "count(1)", "count(x)", "count(NULL)", "count(DISTINCT x)", "count(g, x)", "count(DISTINCT g, x)", "count(DISTINCT 1)", "count_if((x > 1))", "sum(x)", "sum(DISTINCT x)", "sum(x) FILTER (WHERE (x > 1))", "try_sum(x)", "avg(x)", "mean(DISTINCT x)", "try_avg(x)", "min(x)", "max(x)", "first(x)", "first_value(x)", "last(x)", "last(x)", "any_value(x)", "collect_list(x)", "collect_list(x) FILTER (WHERE (x < 5))", "s", "mode(x)", "max_by(g, x)", "min_by(x, (- x))", "bool_and((x > 1))", "every((x > 0))", "bool_or((x > 5))", "any((x > 50))", "some((x < 0))", "bit_and(x)", "bit_or(x)", "bit_xor(x)"]
--= types ["int", "bigint", "bigint", "bigint", "bigint", "bigint", "bigint", "bigint", "bigint", "bigint", "bigint", "bigint", "bigint", "bigint", "double", "double", "double", "int", "int", "int", "int", "int", "int", "int", "array<int>", "array<int>", "array<int>", "int", "int", "int", "boolean", "boolean", "boolean", "boolean", "boolean", "int", "int", "int"]
--= row [1, 5, 5, 4, 0, 3, 4, 3, 1, 3, 15, 13, 14, 15, 3.75, 4.333333333333333, 3.75, 1, 10, 1, 1, null, 10, 1, [1,2,2,10], [1,2,2], [1,2,10], 2, 1, 10, false, true, true, false, false, 0, 11, 11]
--= row [2, 1, 1, 1, 0, 1, 1, 1, 1, 0, -5, -5, null, -5, -5.0, -5.0, -5.0, -5, -5, -5, -5, -5, -5, -5, [-5], [-5], [-5], -5, 2, -5, false, false, false, false, true, -5, -5, -5]
--= row [3, 1, 1, 0, 0, 0, 0, 0, 1, 0, null, null, null, null, null, null, null, null, null, null, null, null, null, null, [], [], [], null, null, null, null, null, null, null, null, null, null, null]
SELECT count(*), count(x), count_if(x > 0), sum(x), avg(x), avg(x * 1.0), min(x), first(x), collect_list(x), collect_set(x), stddev(x), skewness(x), corr(x, x), regr_count(x, x), percentile(x, array(0.5)), percentile_approx(x, array(0.5)), mode(x)
  FROM VALUES (1) t(x) WHERE x > 1;
--= names ["count(1)", "count(x)", "count_if((x > 0))", "sum(x)", "avg(x)", "avg((x * 1.0))", "min(x)", "first(x)", "collect_list(x)", "collect_set(x)", "stddev(x)", "skewness(x)", "corr(x, x)", "regr_count(x, x)", "percentile(x, array(0.5), 1)", "percentile_approx(x, array(0.5), 10000)", "mode(x)"]
--= types ["bigint", "bigint", "bigint", "bigint", "double", "decimal(17,5)", "int", "int", "array<int>", "array<int>", "double", "double", "double", "bigint", "array<double>", "array<int>", "int"]
--= row [0, 0, 0, null, null, null, null, null, [], [], null, null, null, 0, null, null, null]
SELECT sum(s), avg(s), min(s), max(s), sum(float(s)) f, sum(tinyint(s)) t, stddev(s), sum(NULL), avg(NULL), max(NULL), max(s = '1') b FROM VALUES ('1'), ('2.5'), ('x'), ('10'), (NULL) t(s);
--= names ["sum(s)", "avg(s)", "min(s)", "max(s)", "f", "t", "stddev(s)", "sum(NULL)", "avg(NULL)", "max(NULL)", "b"]
--= types ["double", "double", "string", "string", "double", "bigint", "double", "double", "double", "void", "boolean"]
--= row [13.5, 4.5, "1", "x", 13.5, 13, 4.8218253804964775, null, null, null, true]
SELECT min(x), max(x), sum(x), avg(x), count(DISTINCT x), stddev(x), median(x), max_by(y, x), min_by(y, x) FROM VALUES (0D, 'a'), (-0D, 'b'), (double('NaN'), NULL), (-1, 'd'), (NULL, 'e') t(x, y);
--= names ["min(x)", "max(x)", "sum(x)", "avg(x)", "count(DISTINCT x)", "stddev(x)", "median(x)", "max_by(y, x)", "min_by(y, x)"]
--= types ["double", "double", "double", "double", "bigint", "double", "double", "string", "string"]
--= row [-1.0, "NaN", "NaN", "NaN", 3, "NaN", -0.0, null, "d"]
SELECT min(a), max(a), max_by(n, a), min(struct(n, a)) s FROM VALUES (array(1, NULL), 1), (array(1, 2), 2), (array(NULL), NULL), (NULL, 4) t(a, n);
--= names ["min(a)", "max(a)", "max_by(n, a)", "s"]
--= types ["array<int>", "array<int>", "int", "struct<n:int,a:array<int>>"]
--= row [[null], [1,2], 2, {"n":null,"a":[null]}]
SELECT g, sum(x), avg(x), avg(DISTINCT x), avg(CAST(x AS DECIMAL(17,2))) l, sum(CAST(x AS DECIMAL(38,18))) s, avg(CAST(x AS DECIMAL(38,18))) w, avg(CAST(x / 100000 AS DECIMAL(38,37))) n, sum(x) / sum(g), sum(x) * 100 / sum(sum(x)) OVER () p
  FROM VALUES (1, 0.01), (1, 0.02), (1, 0.02), (2, -99999.99), (2, -99999.98), (3, NULL) t(g, x) GROUP BY g;
--= names ["g", "sum(x)", "avg(x)", "avg(DISTINCT x)", "l", "s", "w", "n", "(sum(x) / sum(g))", "p"]
--= types ["int", "decimal(17,2)", "decimal(11,6)", "decimal(11,6)", "decimal(21,6)", "decimal(38,18)", "decimal(38,22)", "decimal(38,38)", "decimal(38,23)", "decimal(38,17)"]
--= row [1, 0.05, 0.016667, 0.015000, 0.016667, 0.050000000000000000, 0.0166666666666666666667, 1.6666666666666666666666666666667E-7, 0.01666666666666666666667, -0.00002500001000000]
--= row [2, -199999.97, -99999.985000, -99999.985000, -99999.985000, -199999.970000000000000000, -99999.9850000000000000000000, -0.99999985000000000000000000000000000000, -49999.99250000000000000000000, 100.00002500001000000]
--= row [3, null, null, null, null, null, null, null, null, null]
SELECT n, avg(x), avg(CAST(x AS DECIMAL(20,2))) l FROM (SELECT n, if(id = 0, n * 0.01, 0.00) x FROM range(32), VALUES (1), (3), (-7), (23), (57), (113), (1001) t(n)) GROUP BY n;
--= names ["n", "avg(x)", "l"]
--= types ["int", "decimal(17,6)", "decimal(24,6)"]
--= row [1, 0.000313, 0.000313]
--= row [3, 0.000938, 0.000938]
--= row [-7, -0.002188, -0.002188]
--= row [23, 0.007188, 0.007188]
--= row [57, 0.017813, 0.017813]
--= row [113, 0.035313, 0.035313]
--= row [1001, 0.312813, 0.312813]
-- refused: Spark gives NULL
SELECT sum(x), try_sum(x), avg(x) FROM VALUES (99999999999999999999999999999999999999), (1) t(x);
--= names ["sum(x)", "try_sum(x)", "avg(x)"]
--= types ["decimal(38,0)", "decimal(38,0)", "decimal(38,4)"]
--= row [null, null, null]
SELECT try_sum(x), avg(x) FROM VALUES (9223372036854775807), (1) t(x);
--= names ["try_sum(x)", "avg(x)"]
--= types ["bigint", "double"]
--= row [null, 4.6116860184273879E18]
-- refused: Spark wraps around
SELECT sum(x) FROM VALUES (9223372036854775807), (1) t(x);
--= names ["sum(x)"]
--= types ["bigint"]
--= row [-9223372036854775808]
SELECT sum(m), avg(m), try_sum(m), try_avg(d), sum(d), avg(d), min(d), median(m), percentile(d, array(0.2, 0.5)), percentile_approx(m, 0.5), mode(m)
  FROM VALUES (INTERVAL 1 MONTH, INTERVAL 1 DAY), (INTERVAL 1 MONTH, INTERVAL 2 DAYS), (INTERVAL 6 MONTHS, NULL), (INTERVAL 2 MONTHS, INTERVAL 2 DAYS) t(m, d);
--= names ["sum(m)", "avg(m)", "try_sum(m)", "try_avg(d)", "sum(d)", "avg(d)", "min(d)", "median(m)", "percentile(d, array(0.2, 0.5), 1)", "percentile_approx(m, 0.5, 10000)", "mode(m)"]
--= types ["interval month", "interval year to month", "interval month", "interval day to second", "interval day", "interval day to second", "interval day", "interval year to month", "array<interval day to second>", "interval month", "interval month"]
--= row ["INTERVAL '10' MONTH", "INTERVAL '0-3' YEAR TO MONTH", "INTERVAL '10' MONTH", "INTERVAL '1 16:00:00' DAY TO SECOND", "INTERVAL '5' DAY", "INTERVAL '1 16:00:00' DAY TO SECOND", "INTERVAL '1' DAY", "INTERVAL '0-1' YEAR TO MONTH", ["INTERVAL '1 09:36:00' DAY TO SECOND","INTERVAL '2 00:00:00' DAY TO SECOND"], "INTERVAL '1' MONTH", "INTERVAL '1' MONTH"]
SELECT try_sum(m), try_avg(m) FROM VALUES (INTERVAL 2147483647 MONTHS), (INTERVAL 1 MONTH) t(m);
--= names ["try_sum(m)", "try_avg(m)"]
--= types ["interval month", "interval year to month"]
--= row [null, null]
SELECT sum(sum(x)) FROM VALUES (1) t(x);
--= error [NESTED_AGGREGATE_FUNCTION] It is not allowed to use an aggregate function in the argument of another aggregate function. Please use the inner aggregate functio
SELECT sum(true);
--= error [DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE] Cannot resolve "sum(true)" due to data type mismatch: Parameter 1 requires the "NUMERIC" or "ANSI INTERVAL" type, howe
SELECT sum(t), avg(t) FROM VALUES (TIMESTAMP '2020-01-01 00:00:00.5'), (TIMESTAMP '2021-01-01'), (NULL) v(t);
--= names ["sum(t)", "avg(t)"]
--= types ["double", "double"]
--= row [3.1872960005E9, 1.59364800025E9]

SELECT g, stddev(x), std(x), stddev_samp(x), stddev_pop(x), variance(x), var_samp(DISTINCT x), var_pop(x), skewness(x), kurtosis(x), round(skewness(x + 1e9), 5) far, median(x), percentile(x, 0.9), percentile(x, array(0, 0.25, 1)), percentile_approx(x, 0.5),
  approx_percentile(x * 1.5, array(0, 0.3, 0.76, 1), 100), percentile_cont(0.3) WITHIN GROUP (ORDER BY x DESC), percentile_disc(0.75) WITHIN GROUP (ORDER BY x), percentile_disc(0.25) WITHIN GROUP (ORDER BY x DESC)
  FROM VALUES (1, 1), (1, 2), (1, 2), (1, 10), (1, NULL), (2, -5), (3, NULL), (4, 3), (4, 3) t(g, x) GROUP BY g;
--= names ["g", "stddev(x)", "std(x)", "stddev_samp(x)", "stddev_pop(x)", "variance(x)", "var_samp(DISTINCT x)", "var_pop(x)", "skewness(x)", "kurtosis(x)", "far", "median(x)", "percentile(x, 0.9, 1)", "percentile(x, array(0, 0.25, 1), 1)", "percentile_approx(x, 0.5, 10000)", "approx_percentile((x * 1.5), array(0, 0.3, 0.76, 1), 100)", "percentile_cont(0.3) WITHIN GROUP (ORDER BY x DESC)", "percentile_disc(0.75) WITHIN GROUP (ORDER BY x)", "percentile_disc(0.25) WITHIN GROUP (ORDER BY x DESC)"]
--= types ["int", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "array<double>", "int", "array<decimal(13,1)>", "double", "double", "double"]
--= row [1, 4.193248541803042, 4.193248541803042, 4.193248541803042, 3.631459761583488, 17.583333333333336, 24.333333333333332, 13.187500000000002, 1.1099684291823655, -0.6973338424563686, 1.10997, 2.0, 7.600000000000001, [1.0,1.75,10.0], 2, [1.5,3.0,15.0,15.0], 2.8000000000000007, 2.0, 10.0]
--= row [2, null, null, null, 0.0, null, null, 0.0, null, null, null, -5.0, -5.0, [-5.0,-5.0,-5.0], -5, [-7.5,-7.5,-7.5,-7.5], -5.0, -5.0, -5.0]
--= row [3, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]
--= row [4, 0.0, 0.0, 0.0, 0.0, 0.0, null, 0.0, null, null, null, 3.0, 3.0, [3.0,3.0,3.0], 3, [4.5,4.5,4.5,4.5], 3.0, 3.0, 3.0]
SELECT percentile_disc(0.07) WITHIN GROUP (ORDER BY id), percentile_approx(id, 0.07), percentile_approx(DATE '2020-01-01' + int(id), 0.5) d FROM range(100);
--= names ["percentile_disc(0.07) WITHIN GROUP (ORDER BY id)", "percentile_approx(id, 0.07, 10000)", "d"]
--= types ["double", "bigint", "date"]
--= row [7.0, 7, "2020-02-19"]
SELECT percentile(x, 1.5) FROM VALUES (1) t(x);
--= error [DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE] Cannot resolve "percentile(x, 1.5, 1)" due to data type mismatch: The percentage must be between [0.0, 1.0] (current valu
-- refused
SELECT percentile(x, 0.5, x) FROM VALUES (1) t(x);
--= names ["percentile(x, 0.5, x)"]
--= types ["double"]
--= row [1.0]
-- refused
SELECT approx_count_distinct(x, 0.01) FROM VALUES (1) t(x);
--= names ["approx_count_distinct(x)"]
--= types ["bigint"]
--= row [1]
SELECT g, corr(y, x), covar_pop(y, x), covar_samp(y, x), regr_count(y, x), regr_avgx(y, x), regr_avgy(y * 1.0, x), regr_sxx(y, x), regr_syy(y, x), regr_sxy(y, x), regr_slope(y, x), regr_intercept(y, x), regr_r2(y, x)
  FROM VALUES (1, 1, 2), (1, 2, 2), (1, 5, 7), (1, NULL, 9), (1, 9, NULL), (2, 1, 1), (3, 1, 1), (3, 1, 2), (4, 1, 1), (4, 2, 1), (5, NULL, 1) t(g, y, x) GROUP BY g;
--= names ["g", "corr(y, x)", "covar_pop(y, x)", "covar_samp(y, x)", "regr_count(y, x)", "regr_avgx(y, x)", "regr_avgy((y * 1.0), x)", "regr_sxx(y, x)", "regr_syy(y, x)", "regr_sxy(y, x)", "regr_slope(y, x)", "regr_intercept(y, x)", "regr_r2(y, x)"]
--= types ["int", "double", "double", "double", "bigint", "double", "decimal(17,5)", "double", "double", "double", "double", "double", "double"]
--= row [1, 0.9707253433941511, 3.888888888888889, 5.833333333333333, 3, 3.6666666666666665, 2.66667, 16.666666666666664, 8.666666666666666, 11.666666666666666, 0.7, 0.10000000000000009, 0.9423076923076925]
--= row [2, null, 0.0, null, 1, 1.0, 1.00000, 0.0, 0.0, 0.0, null, null, null]
--= row [3, null, 0.0, 0.0, 2, 1.5, 1.00000, 0.5, 0.0, 0.0, 0.0, 1.0, 1.0]
--= row [4, null, 0.0, 0.0, 2, 1.0, 1.50000, 0.0, 0.5, 0.0, null, null, null]
--= row [5, null, null, null, 0, null, null, null, null, null, null, null, null]

-- Over windows.
SELECT i, row_number() OVER (ORDER BY i), rank() OVER w, dense_rank(x) OVER w, percent_rank() OVER w, cume_dist() OVER w, ntile(3) OVER (ORDER BY i), sum(x) OVER w, count(*) OVER w, avg(x * 1.0) OVER w, max(x) OVER (), stddev(x) OVER w, median(x) OVER (), percentile_approx(x, 0.75) OVER w
  FROM VALUES (1, 5), (2, NULL), (3, 5), (4, 7), (5, NULL) t(i, x) WINDOW w AS (ORDER BY x);
--= names ["i", "row_number() OVER (ORDER BY i ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "RANK() OVER (ORDER BY x ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "DENSE_RANK() OVER (ORDER BY x ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "PERCENT_RANK() OVER (ORDER BY x ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "cume_dist() OVER (ORDER BY x ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "ntile(3) OVER (ORDER BY i ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "sum(x) OVER (ORDER BY x ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "count(1) OVER (ORDER BY x ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "avg((x * 1.0)) OVER (ORDER BY x ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "max(x) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)", "stddev(x) OVER (ORDER BY x ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "median(x) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)", "percentile_approx(x, 0.75, 10000) OVER (ORDER BY x ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)"]
--= types ["int", "int", "int", "int", "double", "double", "int", "bigint", "bigint", "decimal(17,5)", "int", "double", "double", "int"]
--= row [2, 2, 1, 1, 0.0, 0.4, 1, null, 2, null, 7, null, 5.0, null]
--= row [5, 5, 1, 1, 0.0, 0.4, 3, null, 2, null, 7, null, 5.0, null]
--= row [3, 3, 3, 2, 0.5, 0.8, 2, 10, 4, 5.00000, 7, 0.0, 5.0, 5]
--= row [1, 1, 3, 2, 0.5, 0.8, 1, 10, 4, 5.00000, 7, 0.0, 5.0, 5]
--= row [4, 4, 5, 3, 1.0, 1.0, 2, 17, 5, 5.66667, 7, 1.1547005383792517, 5.0, 7]
SELECT i, lag(x) OVER w, lead(x, 2, '3') OVER w, lag(x, -1, i) OVER w, lag(x, 0) OVER w, lag(x) IGNORE NULLS OVER w, lead(x, 2, -1) IGNORE NULLS OVER w, lag(x, 0) IGNORE NULLS OVER w z, nth_value(x, 2) OVER w, nth_value(x, 2) IGNORE NULLS OVER w,
  first(x) OVER w, first(x, true) OVER w f, last(x) OVER w, last_value(x) IGNORE NULLS OVER w, any_value(x, true) OVER w, collect_list(x) OVER w, count_if(x > 5) OVER w, max_by(i, x) OVER w
  FROM VALUES (1, NULL), (2, 5), (3, NULL), (4, 7), (5, 9) t(i, x) WINDOW w AS (ORDER BY i);
--= names ["i", "lag(x, 1, NULL) OVER (ORDER BY i ASC NULLS FIRST ROWS BETWEEN -1 FOLLOWING AND -1 FOLLOWING)", "lead(x, 2, 3) OVER (ORDER BY i ASC NULLS FIRST ROWS BETWEEN 2 FOLLOWING AND 2 FOLLOWING)", "lag(x, -1, i) OVER (ORDER BY i ASC NULLS FIRST ROWS BETWEEN 1 FOLLOWING AND 1 FOLLOWING)", "lag(x, 0, NULL) OVER (ORDER BY i ASC NULLS FIRST ROWS BETWEEN 0 FOLLOWING AND 0 FOLLOWING)", "lag(x, 1, NULL) OVER (ORDER BY i ASC NULLS FIRST ROWS BETWEEN -1 FOLLOWING AND -1 FOLLOWING)", "lead(x, 2, -1) OVER (ORDER BY i ASC NULLS FIRST ROWS BETWEEN 2 FOLLOWING AND 2 FOLLOWING)", "z", "nth_value(x, 2) OVER (ORDER BY i ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "nth_value(x, 2) ignore nulls OVER (ORDER BY i ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "first(x) OVER (ORDER BY i ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "f", "last(x) OVER (ORDER BY i ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "last(x) OVER (ORDER BY i ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "any_value(x) OVER (ORDER BY i ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "collect_list(x) OVER (ORDER BY i ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "count_if((x > 5)) OVER (ORDER BY i ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "max_by(i, x) OVER (ORDER BY i ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)"]
--= types ["int", "int", "int", "int", "int", "int", "int", "int", "int", "int", "int", "int", "int", "int", "int", "array<int>", "bigint", "int"]
--= row [1, null, null, 5, null, null, 7, null, null, null, null, null, null, null, null, [], 0, null]
--= row [2, null, 7, null, 5, null, 9, 5, 5, null, null, 5, 5, 5, 5, [5], 0, 2]
--= row [3, 5, 9, 7, null, 5, 9, null, 5, null, null, 5, null, 5, 5, [5], 0, 2]
--= row [4, null, 3, 9, 7, 5, -1, 7, 5, 7, null, 5, 7, 7, 5, [5,7], 1, 4]
--= row [5, 7, 3, 5, 9, 7, -1, 9, 5, 7, null, 5, 9, 9, 5, [5,7,9], 2, 5]
SELECT rank() OVER () FROM VALUES (1) t(x);
--= error Window function rank() requires window to be ordered, please add ORDER BY clause. For example SELECT rank()(value_expr) OVER (PARTITION BY window_partition ORDE
SELECT count(DISTINCT x) OVER () FROM VALUES (1) t(x);
--= error [DISTINCT_WINDOW_FUNCTION_UNSUPPORTED] Distinct window functions are not supported: "count(DISTINCT x) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLL
SELECT ntile(0) OVER (ORDER BY x) FROM VALUES (1) t(x);
--= error [DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE] Cannot resolve "ntile(0)" due to data type mismatch: The buckets must be between (0, 2147483647] (current value = 0).; li
SELECT approx_count_distinct(s), approx_count_distinct(x, 0.05), approx_count_distinct(DISTINCT d), approx_count_distinct(struct(s, d)), approx_count_distinct(NULL),
approx_count_distinct(s) FILTER (WHERE x > 0) FROM VALUES ('a', 0D, 1.5), ('', -0.0D, 1.5), (NULL, 2D, NULL), ('a', NULL, -1.0) t(s, x, d);
--= names ["approx_count_distinct(s)", "approx_count_distinct(x)", "approx_count_distinct(DISTINCT d)", "approx_count_distinct(struct(s, d))", "approx_count_distinct(NULL)", "approx_count_distinct(s) FILTER (WHERE (x > 0))"]
--= types ["bigint", "bigint", "bigint", "bigint", "bigint", "bigint"]
--= row [2, 2, 2, 4, 0, 0]
SELECT id, approx_count_distinct(id % 3) OVER (ORDER BY id) FROM range(4);
--= names ["id", "approx_count_distinct((id % 3)) OVER (ORDER BY id ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)"]
--= types ["bigint", "bigint"]
--= row [0, 1]
--= row [1, 2]
--= row [2, 3]
--= row [3, 3]
SELECT k, approx_count_distinct(id), approx_count_distinct(string(id)) FROM (SELECT id, int(sqrt(id / 150)) AS k FROM range(21600)) GROUP BY k;
--= names ["k", "approx_count_distinct(id)", "approx_count_distinct(id)"]
--= types ["int", "bigint", "bigint"]
--= row [0, 151, 154]
--= row [1, 447, 451]
--= row [2, 702, 743]
--= row [3, 1073, 1142]
--= row [4, 1315, 1299]
--= row [5, 1668, 1578]
--= row [6, 1887, 1889]
--= row [7, 2479, 2358]
--= row [8, 2518, 2517]
--= row [9, 2903, 2877]
--= row [10, 3147, 2962]
--= row [11, 3494, 3261]
SELECT percentile_approx(n, array(0.1, 0.8)), percentile_approx(d, 0.5) FROM VALUES (9007199254740993L, 0.123456789012345678), (-1L, NULL) t(n, d);
--= names ["percentile_approx(n, array(0.1, 0.8), 10000)", "percentile_approx(d, 0.5, 10000)"]
--= types ["array<bigint>", "decimal(18,18)"]
--= row [[-1,9007199254740992], 0.12345678901234568]
