WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t JOIN u ON t.a = u.a;
--= names ["a", "b", "c", "a", "d"]
--= types ["int", "int", "string", "bigint", "string"]
--= row [1, 10, "x", 1, "one"]
--= row [1, 20, "y", 1, "one"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t LEFT OUTER JOIN u ON t.a <=> u.a AND b > 6;
--= names ["a", "b", "c", "a", "d"]
--= types ["int", "int", "string", "bigint", "string"]
--= row [1, 10, "x", 1, "one"]
--= row [1, 20, "y", 1, "one"]
--= row [2, 5, null, null, null]
--= row [null, 7, "x", null, "none"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT count(*) FROM t JOIN u;
--= names ["count(1)"]
--= types ["bigint"]
--= row [12]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT count(*) FROM t LEFT JOIN u;
--= names ["count(1)"]
--= types ["bigint"]
--= row [12]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t CROSS JOIN u ON t.a = u.a;
--= names ["a", "b", "c", "a", "d"]
--= types ["int", "int", "string", "bigint", "string"]
--= row [1, 10, "x", 1, "one"]
--= row [1, 20, "y", 1, "one"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t, u RIGHT JOIN range(3) ON t.a = id AND u.a = id;
--= names ["a", "b", "c", "a", "d", "id"]
--= types ["int", "int", "string", "bigint", "string", "bigint"]
--= row [null, null, null, null, null, 0]
--= row [1, 20, "y", 1, "one", 1]
--= row [1, 10, "x", 1, "one", 1]
--= row [null, null, null, null, null, 2]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM range(3) LEFT JOIN (t JOIN u ON t.a = u.a) ON b = id * 10;
--= names ["id", "a", "b", "c", "a", "d"]
--= types ["bigint", "int", "int", "string", "bigint", "string"]
--= row [0, null, null, null, null, null]
--= row [1, 1, 10, "x", 1, "one"]
--= row [2, 1, 20, "y", 1, "one"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT j.d FROM (t JOIN u ON t.a = u.a) j;
--= names ["d"]
--= types ["string"]
--= row ["one"]
--= row ["one"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t LEFT SEMI JOIN u ON t.a = u.a;
--= names ["a", "b", "c"]
--= types ["int", "int", "string"]
--= row [1, 10, "x"]
--= row [1, 20, "y"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t ANTI JOIN u ON t.a = u.a;
--= names ["a", "b", "c"]
--= types ["int", "int", "string"]
--= row [2, 5, null]
--= row [null, 7, "x"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t LEFT ANTI JOIN u ON t.a < u.a AND b > 6;
--= names ["a", "b", "c"]
--= types ["int", "int", "string"]
--= row [2, 5, null]
--= row [null, 7, "x"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t SEMI JOIN u;
--= names ["a", "b", "c"]
--= types ["int", "int", "string"]
--= row [1, 10, "x"]
--= row [1, 20, "y"]
--= row [2, 5, null]
--= row [null, 7, "x"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT d FROM t LEFT SEMI JOIN u ON t.a = u.a;
--= error [UNRESOLVED_COLUMN.WITH_SUGGESTION] A column or function parameter with name `d` cannot be resolved. Did you mean one of the following? [`a`, `b`, `c`].; line 2
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t JOIN u ON b;
--= error [JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE] The join condition "b" has the invalid type "INT", expected "BOOLEAN".; line 2 pos 16;

-- USING and NATURAL.
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM u JOIN t USING (A);
--= names ["a", "d", "b", "c"]
--= types ["bigint", "string", "int", "string"]
--= row [1, "one", 10, "x"]
--= row [1, "one", 20, "y"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT *, t.a, u.a, u.* FROM t LEFT JOIN u USING (a);
--= names ["a", "b", "c", "d", "a", "a", "a", "d"]
--= types ["int", "int", "string", "string", "int", "bigint", "bigint", "string"]
--= row [1, 10, "x", "one", 1, 1, 1, "one"]
--= row [1, 20, "y", "one", 1, 1, 1, "one"]
--= row [2, 5, null, null, 2, null, null, null]
--= row [null, 7, "x", null, null, null, null, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT *, t.*, u.a FROM t RIGHT JOIN u USING (a);
--= names ["a", "b", "c", "d", "a", "b", "c", "a"]
--= types ["bigint", "int", "string", "string", "int", "int", "string", "bigint"]
--= row [1, 20, "y", "one", 1, 20, "y", 1]
--= row [1, 10, "x", "one", 1, 10, "x", 1]
--= row [3, null, null, "three", null, null, null, 3]
--= row [null, null, null, "none", null, null, null, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT a, t.*, u.* FROM t FULL JOIN u USING (a) WHERE a IS NOT NULL;
--= names ["a", "a", "b", "c", "a", "d"]
--= types ["bigint", "int", "int", "string", "bigint", "string"]
--= row [1, 1, 20, "y", 1, "one"]
--= row [1, 1, 10, "x", 1, "one"]
--= row [2, 2, 5, null, null, null]
--= row [3, null, null, null, 3, "three"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t FULL JOIN u USING (a) FULL JOIN VALUES (3, 0), (4, 0) v(a, e) USING (a);
--= names ["a", "b", "c", "d", "e"]
--= types ["bigint", "int", "string", "string", "int"]
--= row [null, 7, "x", null, null]
--= row [null, null, null, "none", null]
--= row [1, 20, "y", "one", null]
--= row [1, 10, "x", "one", null]
--= row [2, 5, null, null, null]
--= row [3, null, null, "three", 0]
--= row [4, null, null, null, 0]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t JOIN t AS other USING (c, a);
--= names ["c", "a", "b", "b"]
--= types ["string", "int", "int", "int"]
--= row ["x", 1, 10, 10]
--= row ["y", 1, 20, 20]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t LEFT ANTI JOIN (SELECT 'x' AS c) USING (c);
--= names ["c", "a", "b"]
--= types ["string", "int", "int"]
--= row ["y", 1, 20]
--= row [null, 2, 5]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT a, count(*) FROM t FULL JOIN u USING (a) GROUP BY a;
--= names ["a", "count(1)"]
--= types ["bigint", "bigint"]
--= row [null, 2]
--= row [1, 2]
--= row [2, 1]
--= row [3, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM u NATURAL JOIN t;
--= names ["a", "d", "b", "c"]
--= types ["bigint", "string", "int", "string"]
--= row [1, "one", 10, "x"]
--= row [1, "one", 20, "y"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t NATURAL FULL JOIN u;
--= names ["a", "b", "c", "d"]
--= types ["bigint", "int", "string", "string"]
--= row [null, 7, "x", null]
--= row [null, null, null, "none"]
--= row [1, 20, "y", "one"]
--= row [1, 10, "x", "one"]
--= row [2, 5, null, null]
--= row [3, null, null, "three"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t NATURAL JOIN (SELECT 1 AS A);
--= names ["a", "b", "c", "A"]
--= types ["int", "int", "string", "int"]
--= row [1, 10, "x", 1]
--= row [1, 20, "y", 1]
--= row [2, 5, null, 1]
--= row [null, 7, "x", 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t JOIN u USING (b);
--= error [UNRESOLVED_USING_COLUMN_FOR_JOIN] USING column `b` cannot be resolved on the right side of the join. The right-side columns: [`a`, `d`].

-- Set operations.
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT a FROM t UNION SELECT a FROM u;
--= names ["a"]
--= types ["bigint"]
--= row [1]
--= row [2]
--= row [null]
--= row [3]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT a, b FROM t UNION ALL SELECT 1.5, 'text';
--= names ["a", "b"]
--= types ["decimal(11,1)", "string"]
--= row [1.0, "10"]
--= row [1.0, "20"]
--= row [2.0, "5"]
--= row [null, "7"]
--= row [1.5, "text"]
SELECT 1 AS x UNION ALL SELECT 2.5D UNION ALL SELECT 'z';
--= names ["x"]
--= types ["string"]
--= row ["1.0"]
--= row ["2.5"]
--= row ["z"]
SELECT NULL AS x, NULL AS y UNION SELECT DATE '2025-03-02', NULL UNION SELECT TIMESTAMP '2025-03-02 00:00:00', NULL;
--= names ["x", "y"]
--= types ["timestamp", "void"]
--= row [null, null]
--= row ["2025-03-02 00:00:00.000000", null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT a FROM t MINUS SELECT a FROM u;
--= names ["a"]
--= types ["bigint"]
--= row [2]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT a FROM t EXCEPT ALL SELECT a FROM u;
--= names ["a"]
--= types ["bigint"]
--= row [1]
--= row [2]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT a FROM t INTERSECT SELECT a FROM u;
--= names ["a"]
--= types ["bigint"]
--= row [1]
--= row [null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT a FROM t INTERSECT ALL SELECT a FROM t;
--= names ["a"]
--= types ["int"]
--= row [1]
--= row [1]
--= row [2]
--= row [null]
SELECT 1 AS x UNION SELECT 2 INTERSECT SELECT 3;
--= names ["x"]
--= types ["int"]
--= row [1]
SELECT 1 AS x UNION ALL SELECT 1 UNION SELECT 2 UNION ALL SELECT 2 EXCEPT ALL SELECT 2;
--= names ["x"]
--= types ["int"]
--= row [1]
--= row [2]
SELECT 1 AS x EXCEPT (SELECT 1 EXCEPT SELECT 1);
--= names ["x"]
--= types ["int"]
--= row [1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, a FROM t WHERE a = 2 UNION ALL SELECT 8, 9;
--= names ["a", "a"]
--= types ["int", "int"]
--= row [2, 2]
--= row [8, 9]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a FROM t UNION SELECT b FROM t ORDER BY -a LIMIT 3;
--= names ["a"]
--= types ["int"]
--= row [null]
--= row [20]
--= row [10]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
(SELECT b FROM t ORDER BY b LIMIT 1) UNION ALL (SELECT b FROM t ORDER BY b DESC LIMIT 1);
--= names ["b"]
--= types ["int"]
--= row [5]
--= row [20]
SELECT named_struct('a', 1) AS s UNION ALL SELECT named_struct('A', 2L);
--= names ["s"]
--= types ["struct<a:bigint>"]
--= row [{"a":1}]
--= row [{"a":2}]
SELECT 1 UNION SELECT true;
--= error [INCOMPATIBLE_COLUMN_TYPE] UNION can only be performed on tables with compatible column types. The first column of the second table is "BOOLEAN" type which is n
SELECT 1 UNION SELECT 1, 2;
--= error [NUM_COLUMNS_MISMATCH] UNION can only be performed on inputs with the same number of columns, but the first input has 1 columns and the second input has 2 colum
SELECT map(1, 2) UNION SELECT map(1, 2);
--= error [UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE] The feature is not supported: Cannot have MAP type columns in DataFrame which calls set operations (INTERSECT, E

-- Subqueries.
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT (SELECT 1), EXISTS (SELECT 1), (SELECT max(b) FROM t AS other WHERE other.a = t.a) FROM t;
--= names ["scalarsubquery()", "exists()", "scalarsubquery(a)"]
--= types ["int", "boolean", "int"]
--= row [1, true, 20]
--= row [1, true, 20]
--= row [1, true, 5]
--= row [1, true, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, (SELECT count(*) FROM t AS other WHERE other.a = t.a) AS n FROM t;
--= names ["a", "n"]
--= types ["int", "bigint"]
--= row [1, 2]
--= row [1, 2]
--= row [2, 1]
--= row [null, 0]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT (SELECT b FROM t WHERE false) AS nothing;
--= names ["nothing"]
--= types ["int"]
--= row [null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT (SELECT b FROM t);
--= error org.apache.spark.SparkException: [SCALAR_SUBQUERY_TOO_MANY_ROWS] More than one row returned by a subquery used as an expression.
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT (SELECT a, b FROM t LIMIT 1);
--= error [INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN] Invalid subquery: Scalar subquery must return only one column, but got 2.; line
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t WHERE NOT EXISTS (SELECT * FROM u WHERE u.a = t.a AND b > 10);
--= names ["a", "b", "c"]
--= types ["int", "int", "string"]
--= row [1, 10, "x"]
--= row [2, 5, null]
--= row [null, 7, "x"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t WHERE a IN (SELECT a FROM u) OR b = 7;
--= names ["a", "b", "c"]
--= types ["int", "int", "string"]
--= row [1, 10, "x"]
--= row [1, 20, "y"]
--= row [null, 7, "x"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t WHERE a NOT IN (SELECT a FROM u);
--= names ["a", "b", "c"]
--= types ["int", "int", "string"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t WHERE a NOT IN (SELECT a FROM u WHERE a > 1);
--= names ["a", "b", "c"]
--= types ["int", "int", "string"]
--= row [1, 10, "x"]
--= row [1, 20, "y"]
--= row [2, 5, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t WHERE NOT (a IN (SELECT a FROM u WHERE a > 1) OR b = 5);
--= names ["a", "b", "c"]
--= types ["int", "int", "string"]
--= row [1, 10, "x"]
--= row [1, 20, "y"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT a, a IN (SELECT a FROM u), a NOT IN (SELECT a FROM u), NOT (a IN (SELECT 5) OR false), (a IN (SELECT 5)) IS NULL FROM t;
--= names ["a", "(a IN (listquery()))", "(NOT (a IN (listquery())))", "(NOT ((a IN (listquery())) OR false))", "((a IN (listquery())) IS NULL)"]
--= types ["int", "boolean", "boolean", "boolean", "boolean"]
--= row [1, true, false, true, false]
--= row [1, true, false, true, false]
--= row [2, false, false, true, false]
--= row [null, false, false, false, false]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT a, a IN (SELECT a FROM u WHERE false) AS yes, a NOT IN (SELECT a FROM u WHERE false) AS no FROM t;
--= names ["a", "yes", "no"]
--= types ["int", "boolean", "boolean"]
--= row [1, false, true]
--= row [1, false, true]
--= row [2, false, true]
--= row [null, false, true]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT a, CASE WHEN a IN (SELECT a FROM u) THEN 'in' ELSE 'out' END AS side FROM t;
--= names ["a", "side"]
--= types ["int", "string"]
--= row [1, "in"]
--= row [1, "in"]
--= row [2, "out"]
--= row [null, "out"]
-- refused
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT (a IN (SELECT a FROM u)) = false AS absent FROM t;
--= names ["absent"]
--= types ["boolean"]
--= row [false]
--= row [false]
--= row [false]
--= row [false]
SELECT '1' IN (SELECT 1) AS a, '01' IN (SELECT 1) AS b, 1.0 IN (SELECT 1L) AS c;
--= names ["a", "b", "c"]
--= types ["boolean", "boolean", "boolean"]
--= row [true, false, true]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM t WHERE (a, c) IN (SELECT 1L, 'x');
--= names ["a", "b", "c"]
--= types ["int", "int", "string"]
--= row [1, 10, "x"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM t WHERE (a, c) NOT IN (SELECT 1, 'x');
--= names ["a", "b", "c"]
--= types ["int", "int", "string"]
--= row [1, 20, "y"]
--= row [2, 5, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM t WHERE (a, c) NOT IN (SELECT 2, CAST(NULL AS STRING));
--= names ["a", "b", "c"]
--= types ["int", "int", "string"]
--= row [1, 10, "x"]
--= row [1, 20, "y"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM t WHERE (a, c) IN ((1, 'x'), (2, 'y'));
--= names ["a", "b", "c"]
--= types ["int", "int", "string"]
--= row [1, 10, "x"]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT id FROM n WHERE s IN (SELECT s FROM n);
--= names ["id"]
--= types ["int"]
--= row [1]
--= row [3]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t, LATERAL (SELECT b + 1 AS next) l;
--= names ["a", "b", "c", "next"]
--= types ["int", "int", "string", "int"]
--= row [1, 10, "x", 11]
--= row [1, 20, "y", 21]
--= row [2, 5, null, 6]
--= row [null, 7, "x", 8]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t LEFT JOIN LATERAL (SELECT d FROM u WHERE u.a = t.a) l;
--= names ["a", "b", "c", "d"]
--= types ["int", "int", "string", "string"]
--= row [1, 10, "x", "one"]
--= row [1, 20, "y", "one"]
--= row [2, 5, null, null]
--= row [null, 7, "x", null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c)), u AS (SELECT * FROM VALUES (1L, 'one'), (3L, 'three'), (NULL, 'none') u(a, d))
SELECT * FROM t, (SELECT b + 1 AS next) l;
--= error [UNRESOLVED_COLUMN.WITHOUT_SUGGESTION] A column or function parameter with name `b` cannot be resolved. ; line 2 pos 25;
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM t WHERE EXISTS (SELECT count(*) FROM t u WHERE u.a = t.a + 1);
--= names ["b"]
--= types ["int"]
--= row [10]
--= row [20]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM t WHERE 0 IN (SELECT count(*) FROM t u WHERE u.a = t.a + 1);
--= names ["b"]
--= types ["int"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM t WHERE b NOT IN (SELECT max(b) FROM t u WHERE u.a = t.a);
--= names ["b"]
--= types ["int"]
--= row [10]
--= row [7]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM t WHERE NOT EXISTS (SELECT 1 FROM t u WHERE u.a = t.a HAVING count(*) < 2);
--= names ["b"]
--= types ["int"]
--= row [10]
--= row [20]
--= row [7]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM t WHERE EXISTS (SELECT 1 FROM (SELECT count(*) AS n FROM t WHERE false) WHERE n + 1 = a);
--= names ["b"]
--= types ["int"]
--= row [10]
--= row [20]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM t WHERE a NOT IN (SELECT a FROM t u WHERE u.b > t.b);
--= names ["b"]
--= types ["int"]
--= row [20]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, n FROM t, LATERAL (SELECT count(*) AS n FROM t u WHERE u.a = t.a);
--= names ["b", "n"]
--= types ["int", "bigint"]
--= row [20, 2]
--= row [10, 2]
--= row [5, 1]
--= row [7, 0]
-- refused
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, (SELECT max(n) FROM (SELECT count(*) AS n FROM t u WHERE u.a = t.a)) AS most FROM t;
--= names ["b", "most"]
--= types ["int", "bigint"]
--= row [10, 2]
--= row [20, 2]
--= row [5, 1]
--= row [7, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, (SELECT count(*) FROM t u WHERE u.a = t.a HAVING count(*) < 2) AS few FROM t;
--= names ["b", "few"]
--= types ["int", "bigint"]
--= row [10, null]
--= row [20, null]
--= row [5, 1]
--= row [7, 0]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, (SELECT count(*) FROM t u WHERE u.a = t.a GROUP BY u.a) AS n FROM t;
--= names ["b", "n"]
--= types ["int", "bigint"]
--= row [10, 2]
--= row [20, 2]
--= row [5, 1]
--= row [7, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, (SELECT n + 1 FROM (SELECT count(*) AS n FROM t u WHERE u.a = t.a) WHERE n < 2) AS few FROM t;
--= names ["b", "few"]
--= types ["int", "bigint"]
--= row [10, null]
--= row [20, null]
--= row [5, 2]
--= row [7, 1]
-- refused: Spark merges the column into the NOT, and so loses rows that it shows as false
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM (SELECT b, a IN (SELECT 1) AS known FROM t) WHERE NOT known;
--= names ["b", "known"]
--= types ["int", "boolean"]
--= row [5, false]
-- refused
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM (SELECT b, (a, c) IN (SELECT 1, 'x') AS known FROM t) WHERE NOT known;
--= names ["b", "known"]
--= types ["int", "boolean"]
--= row [20, false]
--= row [5, false]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM (SELECT b, IF(a IN (SELECT 1), true, false) AS known FROM t) WHERE NOT known;
--= names ["b", "known"]
--= types ["int", "boolean"]
--= row [5, false]
--= row [7, false]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, NOT one, NOT both FROM (SELECT b, b IN (SELECT 10) AS one, (b, a) NOT IN (SELECT 10, 1) AS both FROM t);
--= names ["b", "(NOT one)", "(NOT both)"]
--= types ["int", "boolean", "boolean"]
--= row [10, false, true]
--= row [20, true, false]
--= row [5, true, false]
--= row [7, true, false]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b, NULL IN (SELECT a FROM t) AS known FROM t;
--= names ["b", "known"]
--= types ["int", "boolean"]
--= row [10, null]
--= row [20, null]
--= row [5, null]
--= row [7, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM t WHERE NULL NOT IN (SELECT a FROM t WHERE false);
--= names ["b"]
--= types ["int"]
