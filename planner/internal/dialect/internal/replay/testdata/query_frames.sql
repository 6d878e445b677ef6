WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, sum(b) OVER (), sum(b) OVER (PARTITION BY a, c ORDER BY b DESC), sum(b) OVER (ORDER BY a) FROM t;
--= names ["b", "sum(b) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)", "sum(b) OVER (PARTITION BY a, c ORDER BY b DESC NULLS LAST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "sum(b) OVER (ORDER BY a ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)"]
--= types ["int", "bigint", "bigint", "bigint"]
--= row [7, 42, 7, 7]
--= row [10, 42, 10, 37]
--= row [20, 42, 20, 37]
--= row [5, 42, 5, 42]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, row_number() OVER (ORDER BY a, b), row_number() OVER (ORDER BY a DESC, b) AS down, row_number() OVER (ORDER BY a NULLS LAST, b) AS up FROM t;
--= names ["b", "row_number() OVER (ORDER BY a ASC NULLS FIRST, b ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", "down", "up"]
--= types ["int", "int", "int", "int"]
--= row [10, 2, 2, 1]
--= row [20, 3, 3, 2]
--= row [5, 4, 1, 3]
--= row [7, 1, 4, 4]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, lag(b) OVER w, lead(b, 2, 0) OVER (w), count(*) OVER again FROM t WINDOW w AS (ORDER BY b), again AS (PARTITION BY a);
--= names ["b", "lag(b, 1, NULL) OVER (ORDER BY b ASC NULLS FIRST ROWS BETWEEN -1 FOLLOWING AND -1 FOLLOWING)", "lead(b, 2, 0) OVER (ORDER BY b ASC NULLS FIRST ROWS BETWEEN 2 FOLLOWING AND 2 FOLLOWING)", "count(1) OVER (PARTITION BY a ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"]
--= types ["int", "int", "int", "bigint"]
--= row [7, 5, 20, 1]
--= row [10, 7, 0, 2]
--= row [20, 10, 0, 2]
--= row [5, null, 10, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, sum(b) OVER w AS total FROM t ORDER BY b WINDOW w AS (DISTRIBUTE BY a SORT BY b);
--= names ["b", "total"]
--= types ["int", "bigint"]
--= row [5, 5]
--= row [7, 7]
--= row [10, 10]
--= row [20, 30]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, sum(b) OVER (ORDER BY b ROWS 2 PRECEDING), sum(b) OVER (ORDER BY b ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) FROM t;
--= names ["b", "sum(b) OVER (ORDER BY b ASC NULLS FIRST ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)", "sum(b) OVER (ORDER BY b ASC NULLS FIRST ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)"]
--= types ["int", "bigint", "bigint"]
--= row [5, 5, 37]
--= row [7, 12, 30]
--= row [10, 22, 20]
--= row [20, 37, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, sum(b) OVER (ORDER BY b ROWS BETWEEN -1 PRECEDING AND 1 FOLLOWING) AS next, sum(b) OVER (ORDER BY b ROWS BETWEEN 1 + 1 PRECEDING AND CURRENT ROW) AS three FROM t;
--= names ["b", "next", "three"]
--= types ["int", "bigint", "bigint"]
--= row [5, 7, 5]
--= row [7, 10, 12]
--= row [10, 20, 22]
--= row [20, null, 37]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, sum(b) OVER (ORDER BY b RANGE BETWEEN 2 PRECEDING AND 3 FOLLOWING), sum(b) OVER (ORDER BY a DESC RANGE 1 PRECEDING) FROM t;
--= names ["b", "sum(b) OVER (ORDER BY b ASC NULLS FIRST RANGE BETWEEN 2 PRECEDING AND 3 FOLLOWING)", "sum(b) OVER (ORDER BY a DESC NULLS LAST RANGE BETWEEN 1 PRECEDING AND CURRENT ROW)"]
--= types ["int", "bigint", "bigint"]
--= row [5, 12, 5]
--= row [10, 10, 35]
--= row [20, 20, 35]
--= row [7, 22, 7]
SELECT x, count(*) OVER (ORDER BY x RANGE BETWEEN 0.5 PRECEDING AND 1 FOLLOWING) AS n FROM VALUES (1.0), (1.5), (2.6), (NULL) t(x);
--= names ["x", "n"]
--= types ["decimal(2,1)", "bigint"]
--= row [null, 1]
--= row [1.0, 2]
--= row [1.5, 2]
--= row [2.6, 1]
SELECT d, count(*) OVER (ORDER BY d RANGE 1 PRECEDING) AS a, count(*) OVER (ORDER BY d RANGE BETWEEN INTERVAL 2 MONTHS PRECEDING AND CURRENT ROW) AS b FROM VALUES (DATE '2025-03-01'), (DATE '2025-03-02'), (DATE '2025-03-04') t(d);
--= names ["d", "a", "b"]
--= types ["date", "bigint", "bigint"]
--= row ["2025-03-01", 1, 1]
--= row ["2025-03-02", 2, 2]
--= row ["2025-03-04", 1, 3]
SELECT count(*) OVER (ORDER BY t RANGE BETWEEN CURRENT ROW AND INTERVAL 1 HOUR FOLLOWING) AS n FROM VALUES (TIMESTAMP '2025-03-01 00:00:00'), (TIMESTAMP '2025-03-01 01:00:00'), (TIMESTAMP '2025-03-01 02:00:01') v(t);
--= names ["n"]
--= types ["bigint"]
--= row [2]
--= row [1]
--= row [1]
-- refused
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT sum(b) OVER (ORDER BY b RANGE 2.9 PRECEDING) AS total FROM t;
--= names ["total"]
--= types ["bigint"]
--= row [5]
--= row [12]
--= row [10]
--= row [20]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, nth_value(c, 2) IGNORE NULLS OVER (ORDER BY b) AS a, first(c) IGNORE NULLS OVER (ORDER BY b) AS b2, last_value(c) RESPECT NULLS OVER (ORDER BY b DESC) AS c2 FROM t;
--= names ["b", "a", "b2", "c2"]
--= types ["int", "string", "string", "string"]
--= row [20, "x", "x", "y"]
--= row [10, "x", "x", "x"]
--= row [7, null, "x", "x"]
--= row [5, null, null, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, sum(b), rank() OVER (ORDER BY sum(b)) AS place, sum(sum(b)) OVER () AS total FROM t GROUP BY a HAVING sum(b) > 5;
--= names ["a", "sum(b)", "place", "total"]
--= types ["int", "bigint", "int", "bigint"]
--= row [null, 7, 1, 37]
--= row [1, 30, 2, 37]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT rank() OVER (ORDER BY count(*)) AS place FROM t;
--= names ["place"]
--= types ["int"]
--= row [1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, rank() OVER (PARTITION BY grouping(a) ORDER BY sum(b)) AS place FROM t GROUP BY ROLLUP(a);
--= names ["a", "place"]
--= types ["int", "int"]
--= row [2, 1]
--= row [null, 2]
--= row [1, 3]
--= row [null, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT count(*) OVER (PARTITION BY 1 ORDER BY 2) AS n, row_number() OVER (ORDER BY NULL) > 0 AS numbered FROM t;
--= names ["n", "numbered"]
--= types ["bigint", "boolean"]
--= row [4, true]
--= row [4, true]
--= row [4, true]
--= row [4, true]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT DISTINCT a, count(*) OVER (PARTITION BY a) AS n FROM t;
--= names ["a", "n"]
--= types ["int", "bigint"]
--= row [null, 1]
--= row [1, 2]
--= row [2, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM t ORDER BY row_number() OVER (ORDER BY b DESC);
--= error [UNSUPPORTED_EXPR_FOR_OPERATOR] A query operator contains one or more unsupported expressions. Consider to rewrite it to avoid window functions, aggregate funct
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT id, rank() OVER (ORDER BY s) AS place FROM n;
--= names ["id", "place"]
--= types ["int", "int"]
--= row [2, 1]
--= row [3, 2]
--= row [1, 3]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM t WHERE row_number() OVER (ORDER BY b) = 1;
--= error It is not allowed to use window functions inside WHERE clause.
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT sum(b) OVER missing FROM t;
--= error Window specification missing is not defined in the WINDOW clause.;
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, sum(IF(b - lag(b) OVER w > 2 OR lag(b) OVER w IS NULL, 1, 0)) OVER w AS visit, rank() OVER (ORDER BY sum(b) OVER (PARTITION BY a)) AS place
FROM t WHERE b < 20 WINDOW w AS (ORDER BY b) ORDER BY place, b;
--= names ["b", "visit", "place"]
--= types ["int", "bigint", "int"]
--= row [5, 1, 1]
--= row [7, 1, 2]
--= row [10, 2, 3]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT *, max(lag(sum(b) OVER (ORDER BY b)) OVER (ORDER BY b)) OVER (PARTITION BY a) FROM t;
--= names ["a", "b", "c", "max(lag(sum(b) OVER (ORDER BY b ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW), 1, NULL) OVER (ORDER BY b ASC NULLS FIRST ROWS BETWEEN -1 FOLLOWING AND -1 FOLLOWING)) OVER (PARTITION BY a ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"]
--= types ["int", "int", "string", "bigint"]
--= row [null, 7, "x", 5]
--= row [1, 10, "x", 22]
--= row [1, 20, "y", 22]
--= row [2, 5, null, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, max(sum(sum(b)) OVER (ORDER BY a)) OVER () AS most FROM t GROUP BY a;
--= names ["a", "most"]
--= types ["int", "bigint"]
--= row [null, 42]
--= row [1, 42]
--= row [2, 42]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT sum(row_number() OVER (ORDER BY b)) OVER () AS total, explode(array(a, b)) FROM t;
--= names ["total", "col"]
--= types ["bigint", "int"]
--= row [36, 2]
--= row [36, 5]
--= row [36, null]
--= row [36, 7]
--= row [36, 1]
--= row [36, 10]
--= row [36, 1]
--= row [36, 20]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, count(*) OVER (ORDER BY CAST(b AS BIGINT) RANGE 3 PRECEDING), count(*) OVER (ORDER BY b * 0.5 RANGE BETWEEN 1.5 PRECEDING AND 2 FOLLOWING) FROM t;
--= names ["b", "count(1) OVER (ORDER BY CAST(b AS BIGINT) ASC NULLS FIRST RANGE BETWEEN (- 3) FOLLOWING AND CURRENT ROW)", "count(1) OVER (ORDER BY (b * 0.5) ASC NULLS FIRST RANGE BETWEEN (- 1.5) FOLLOWING AND 2 FOLLOWING)"]
--= types ["int", "bigint", "bigint"]
--= row [5, 1, 2]
--= row [7, 2, 3]
--= row [10, 2, 2]
--= row [20, 1, 1]
