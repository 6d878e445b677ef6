WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT A, t.B + 1, T.c, CAST(b AS STRING), a AS X, a AS x FROM t;
--= names ["A", "(B + 1)", "c", "b", "X", "x"]
--= types ["int", "int", "string", "string", "int", "int"]
--= row [1, 11, "x", "10", 1, 1]
--= row [1, 21, "y", "20", 1, 1]
--= row [2, 6, null, "5", 2, 2]
--= row [null, 8, "x", "7", null, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, a FROM t ORDER BY a;
--= names ["a", "a"]
--= types ["int", "int"]
--= row [null, null]
--= row [1, 1]
--= row [1, 1]
--= row [2, 2]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a FROM (SELECT a, a FROM t);
--= names ["a"]
--= types ["int"]
--= row [1]
--= row [1]
--= row [2]
--= row [null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT x FROM (SELECT a AS x, b AS X FROM t);
--= error [AMBIGUOUS_REFERENCE] Reference `x` is ambiguous, could be: [`x`, `x`].; line 2 pos 7
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM (SELECT a AS x, b AS X FROM t);
--= names ["x", "X"]
--= types ["int", "int"]
--= row [1, 10]
--= row [1, 20]
--= row [2, 5]
--= row [null, 7]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a FROM t, t AS other;
--= error [AMBIGUOUS_REFERENCE] Reference `a` is ambiguous, could be: [`other`.`a`, `t`.`a`].; line 2 pos 7
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT missing FROM t;
--= error [UNRESOLVED_COLUMN.WITH_SUGGESTION] A column or function parameter with name `missing` cannot be resolved. Did you mean one of the following? [`a`, `b`, `c`].; 
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT t.a FROM t AS other;
--= error [UNRESOLVED_COLUMN.WITH_SUGGESTION] A column or function parameter with name `t`.`a` cannot be resolved. Did you mean one of the following? [`other`.`a`, `other
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT `(a + 1)` FROM (SELECT a + 1 FROM t);
--= names ["(a + 1)"]
--= types ["int"]
--= row [2]
--= row [2]
--= row [3]
--= row [null]
SELECT c2, c1, t1, g1 FROM VALUES (1, 2, 3, 4) t1(c1, c2, t1, g1) ORDER BY c1;
--= names ["c2", "c1", "t1", "g1"]
--= types ["int", "int", "int", "int"]
--= row [2, 1, 3, 4]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT s.X, s.x + 1, n.s.y, (s).y, list[0], m['k'], m.l FROM n;
--= names ["X", "(s.x + 1)", "y", "y", "list[0]", "m[k]", "l"]
--= types ["int", "int", "string", "string", "int", "int", "int"]
--= row [1, 2, "p", "p", 4, 1, 2]
--= row [null, null, null, null, null, null, null]
--= row [null, null, "q", "q", null, null, null]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT s.*, n.s.* FROM n;
--= names ["x", "y", "x", "y"]
--= types ["int", "string", "int", "string"]
--= row [1, "p", 1, "p"]
--= row [null, null, null, null]
--= row [null, "q", null, "q"]
SELECT s.x FROM VALUES (1, named_struct('x', 2)) s(x, s);
--= names ["x"]
--= types ["int"]
--= row [1]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT id.* FROM n;
--= error Can only star expand struct data types. Attribute: `ArrayBuffer(id)`.; line 2 pos 7
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT count(DISTINCT *), count(a, c) FROM t;
--= names ["count(DISTINCT a, b, c)", "count(a, c)"]
--= types ["bigint", "bigint"]
--= row [2, 2]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT count(t.*) FROM t;
--= error count(t.*) is not allowed. Please use count(*) or expand the columns manually, e.g. count(col1, col2).
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT array(*) FROM (SELECT a, b FROM t);
--= names ["array(a, b)"]
--= types ["array<int>"]
--= row [[1,10]]
--= row [[1,20]]
--= row [[2,5]]
--= row [[null,7]]

-- An earlier alias comes after a column, and before an outer one.
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT 5 AS a, a + 1, b AS z, Z + 1, z AS again FROM t;
--= names ["a", "(a + 1)", "z", "(lateralAliasReference(Z) + 1)", "again"]
--= types ["int", "int", "int", "int", "int"]
--= row [5, 2, 10, 11, 10]
--= row [5, 2, 20, 21, 20]
--= row [5, 3, 5, 6, 5]
--= row [5, null, 7, 8, 7]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, (SELECT z FROM (SELECT 7 AS a, a + 1 AS z)) AS v FROM t;
--= names ["a", "v"]
--= types ["int", "int"]
--= row [1, 8]
--= row [1, 8]
--= row [2, 8]
--= row [null, 8]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a + 1 AS k, sum(b) AS total, total * k AS product FROM t GROUP BY a;
--= names ["k", "total", "product"]
--= types ["int", "bigint", "bigint"]
--= row [2, 30, 60]
--= row [3, 5, 15]
--= row [null, 7, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT row_number() OVER (ORDER BY b) AS n, n + 1 AS m FROM t;
--= names ["n", "m"]
--= types ["int", "int"]
--= row [1, 2]
--= row [2, 3]
--= row [3, 4]
--= row [4, 5]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b AS z FROM t WHERE z > 1;
--= error [UNRESOLVED_COLUMN.WITH_SUGGESTION] A column or function parameter with name `z` cannot be resolved. Did you mean one of the following? [`a`, `b`, `c`].; line 2
-- refused
SELECT r = again AS same FROM (SELECT rand() AS r, r AS again);
--= names ["same"]
--= types ["boolean"]
--= row [true]

-- ORDER BY prefers outputs.
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT -b AS b FROM t ORDER BY b;
--= names ["b"]
--= types ["int"]
--= row [-20]
--= row [-10]
--= row [-7]
--= row [-5]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT -b AS b FROM t ORDER BY t.b;
--= names ["b"]
--= types ["int"]
--= row [-5]
--= row [-7]
--= row [-10]
--= row [-20]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT -b AS b FROM t ORDER BY b + 0;
--= names ["b"]
--= types ["int"]
--= row [-20]
--= row [-10]
--= row [-7]
--= row [-5]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a FROM t ORDER BY b DESC;
--= names ["a"]
--= types ["int"]
--= row [1]
--= row [1]
--= row [null]
--= row [2]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
(SELECT a FROM t) ORDER BY b;
--= names ["a"]
--= types ["int"]
--= row [2]
--= row [null]
--= row [1]
--= row [1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, b FROM t ORDER BY 1 DESC, 2;
--= names ["a", "b"]
--= types ["int", "int"]
--= row [2, 5]
--= row [1, 10]
--= row [1, 20]
--= row [null, 7]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, b FROM t ORDER BY a NULLS LAST, b DESC NULLS FIRST;
--= names ["a", "b"]
--= types ["int", "int"]
--= row [1, 20]
--= row [1, 10]
--= row [2, 5]
--= row [null, 7]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, b FROM t ORDER BY 1 + 0, 2L, 'x', 2;
--= names ["a", "b"]
--= types ["int", "int"]
--= row [2, 5]
--= row [null, 7]
--= row [1, 10]
--= row [1, 20]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, b FROM t ORDER BY ALL DESC;
--= names ["a", "b"]
--= types ["int", "int"]
--= row [2, 5]
--= row [1, 20]
--= row [1, 10]
--= row [null, 7]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a FROM t ORDER BY 2;
--= error [ORDER_BY_POS_OUT_OF_RANGE] ORDER BY position 2 is not in select list (valid range is [1, 1]).; line 2 pos 25
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT DISTINCT a FROM t ORDER BY -t.a;
--= names ["a"]
--= types ["int"]
--= row [null]
--= row [2]
--= row [1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT DISTINCT a FROM t ORDER BY b;
--= error [UNRESOLVED_COLUMN.WITH_SUGGESTION] A column or function parameter with name `b` cannot be resolved. Did you mean one of the following? [`a`].; line 2 pos 34;
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a AS x, b AS x FROM t ORDER BY x;
--= error [UNRESOLVED_COLUMN.WITH_SUGGESTION] A column or function parameter with name `x` cannot be resolved. Did you mean one of the following? [`x`, `x`].; line 2 pos 
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT id FROM n ORDER BY list DESC;
--= names ["id"]
--= types ["int"]
--= row [1]
--= row [2]
--= row [3]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT id FROM n ORDER BY s;
--= names ["id"]
--= types ["int"]
--= row [2]
--= row [3]
--= row [1]
SELECT x FROM VALUES (array(1, 2)), (array(1, NULL)), (array(1)), (array(NULL)) t(x) ORDER BY x;
--= names ["x"]
--= types ["array<int>"]
--= row [[null]]
--= row [[1]]
--= row [[1,null]]
--= row [[1,2]]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT id FROM n ORDER BY m;
--= error [DATATYPE_MISMATCH.INVALID_ORDERING_TYPE] Cannot resolve "m ASC NULLS FIRST" due to data type mismatch: The `sortorder` does not support ordering on type "MAP<S
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM t ORDER BY b LIMIT 1 + 1 OFFSET 1;
--= names ["b"]
--= types ["int"]
--= row [7]
--= row [10]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM t ORDER BY b LIMIT ALL OFFSET 3;
--= names ["b"]
--= types ["int"]
--= row [20]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM (SELECT b FROM t ORDER BY b LIMIT 3) ORDER BY b DESC;
--= names ["b"]
--= types ["int"]
--= row [10]
--= row [7]
--= row [5]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
(SELECT b FROM t ORDER BY b LIMIT 3) ORDER BY b DESC LIMIT 1;
--= names ["b"]
--= types ["int"]
--= row [10]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM t LIMIT -1;
--= error [INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE] The limit like expression "-1" is invalid. The limit expression must be equal to or greater than 0, but got -1.; lin
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM t LIMIT NULL;
--= error [INVALID_LIMIT_LIKE_EXPRESSION.DATA_TYPE] The limit like expression "NULL" is invalid. The limit expression must be integer type, but got "VOID".; line 2 pos 22
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM t DISTRIBUTE BY a SORT BY b;
--= names ["b"]
--= types ["int"]
--= row [5]
--= row [7]
--= row [10]
--= row [20]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM t CLUSTER BY b;
--= names ["b"]
--= types ["int"]
--= row [5]
--= row [7]
--= row [10]
--= row [20]

-- CTEs.
WITH a AS (SELECT 1 x), b(y) AS (SELECT x + 1 FROM A) SELECT * FROM b, a, a AS again;
--= names ["y", "x", "x"]
--= types ["int", "int", "int"]
--= row [2, 1, 1]
SELECT * FROM (WITH a AS (SELECT 1 x) SELECT * FROM a), (WITH a AS (SELECT 2 y) SELECT * FROM a);
--= names ["x", "y"]
--= types ["int", "int"]
--= row [1, 2]
WITH a AS (SELECT 1 x) (WITH b AS (SELECT x + 1 AS y FROM a) SELECT * FROM b);
--= names ["y"]
--= types ["int"]
--= row [2]
WITH a(x, y) AS (SELECT 1) SELECT * FROM a;
--= error Number of column aliases does not match number of columns. Number of column aliases: 2; number of columns: 1.; line 1 pos 5
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT CAST(b AS STRING) FROM t ORDER BY b;
--= names ["b"]
--= types ["string"]
--= row ["10"]
--= row ["20"]
--= row ["5"]
--= row ["7"]
SELECT timestampdiff(month, d, d), dateadd(Day, 1, d) FROM VALUES (DATE '2024-01-31') t(d);
--= names ["timestampdiff(month, d, d)", "timestampadd(Day, 1, d)"]
--= types ["bigint", "timestamp"]
--= row [0, "2024-02-01 00:00:00.000000"]
