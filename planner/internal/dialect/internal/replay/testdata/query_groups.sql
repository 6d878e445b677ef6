WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, count(*), sum(b) / count(b) AS mean FROM t GROUP BY a;
--= names ["a", "count(1)", "mean"]
--= types ["int", "bigint", "double"]
--= row [1, 2, 15.0]
--= row [2, 1, 5.0]
--= row [null, 1, 7.0]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a + 1, count(*) FROM t GROUP BY t.A + 1;
--= names ["(a + 1)", "count(1)"]
--= types ["int", "bigint"]
--= row [2, 2]
--= row [3, 1]
--= row [null, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT (a + 1) * 2, count(*) FROM t GROUP BY a + 1;
--= names ["((a + 1) * 2)", "count(1)"]
--= types ["int", "bigint"]
--= row [4, 2]
--= row [6, 1]
--= row [null, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a + 1 AS k, count(*) FROM t GROUP BY k;
--= names ["k", "count(1)"]
--= types ["int", "bigint"]
--= row [2, 2]
--= row [3, 1]
--= row [null, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a AS k, count(*) FROM t GROUP BY k + 1, a;
--= names ["k", "count(1)"]
--= types ["int", "bigint"]
--= row [1, 2]
--= row [2, 1]
--= row [null, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a % 2 AS a, count(*) FROM t GROUP BY a;
--= names ["a", "count(1)"]
--= types ["int", "bigint"]
--= row [1, 2]
--= row [0, 1]
--= row [null, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT c, a + 1, count(*) FROM t GROUP BY 2, 1;
--= names ["c", "(a + 1)", "count(1)"]
--= types ["string", "int", "bigint"]
--= row ["x", 2, 1]
--= row ["y", 2, 1]
--= row [null, 3, 1]
--= row ["x", null, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT 5, 'k' AS k, count(*) FROM t GROUP BY 1, k, 7L;
--= names ["5", "k", "count(1)"]
--= types ["int", "string", "bigint"]
--= row [5, "k", 4]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT *, count(*) FROM t GROUP BY a, b, c;
--= names ["a", "b", "c", "count(1)"]
--= types ["int", "int", "string", "bigint"]
--= row [1, 10, "x", 1]
--= row [1, 20, "y", 1]
--= row [2, 5, null, 1]
--= row [null, 7, "x", 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT c, upper(c) AS u, count(*) FROM t GROUP BY ALL;
--= names ["c", "u", "count(1)"]
--= types ["string", "string", "bigint"]
--= row ["x", "X", 2]
--= row ["y", "Y", 1]
--= row [null, null, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT 1 AS one, count(*) FROM t WHERE false GROUP BY ALL;
--= names ["one", "count(1)"]
--= types ["int", "bigint"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT count(*) FROM t GROUP BY ALL;
--= names ["count(1)"]
--= types ["bigint"]
--= row [4]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT (SELECT max(b) FROM t) AS top, count(*) FROM t GROUP BY 1;
--= names ["top", "count(1)"]
--= types ["int", "bigint"]
--= row [20, 4]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT s.x, count(*) FROM n GROUP BY s.x;
--= names ["x", "count(1)"]
--= types ["int", "bigint"]
--= row [1, 1]
--= row [null, 2]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT s.x, count(*) FROM n GROUP BY x;
--= names ["x", "count(1)"]
--= types ["int", "bigint"]
--= row [1, 1]
--= row [null, 2]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT s.y, count(*) FROM n GROUP BY s;
--= names ["y", "count(1)"]
--= types ["string", "bigint"]
--= row ["p", 1]
--= row [null, 1]
--= row ["q", 1]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT transform(list, x -> x + 1) AS next, count(*) FROM n GROUP BY transform(list, x -> x + 1);
--= names ["next", "count(1)"]
--= types ["array<int>", "bigint"]
--= row [[5,null,6], 1]
--= row [[], 1]
--= row [null, 1]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT m, count(*) FROM n GROUP BY m;
--= error [GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE] The expression "m" cannot be used as a grouping expression because its data type "MAP<STRING, INT>" is not an orderable
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT b FROM t GROUP BY a;
--= error [MISSING_AGGREGATION] The non-aggregating expression "b" is based on columns which are not participating in the GROUP BY clause.
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, count(*) FROM t;
--= error [MISSING_GROUP_BY] The query does not include a GROUP BY clause. Add GROUP BY or turn it into the window functions using OVER clauses.; line 2 pos 0;
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT count(*) FROM t GROUP BY 1;
--= error [GROUP_BY_POS_AGGREGATE] GROUP BY 1 refers to an expression count(1) AS `count(1)` that contains an aggregate function. Aggregate functions are not allowed in G
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a FROM t GROUP BY 2;
--= error [GROUP_BY_POS_OUT_OF_RANGE] GROUP BY position 2 is not in select list (valid range is [1, 1]).; line 2 pos 25
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a FROM t WHERE count(*) > 1;
--= error [INVALID_WHERE_CONDITION] The WHERE condition "(count(1) > 1)" contains invalid expressions: count(1).
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT sum(count(*)) FROM t;
--= error [NESTED_AGGREGATE_FUNCTION] It is not allowed to use an aggregate function in the argument of another aggregate function. Please use the inner aggregate functio
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT count(*), sum(b), max(c) FROM t WHERE false;
--= names ["count(1)", "sum(b)", "max(c)"]
--= types ["bigint", "bigint", "string"]
--= row [0, null, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT count(*) FILTER (WHERE b > 6), sum(DISTINCT a), count(DISTINCT a, c) FROM t;
--= names ["count(1) FILTER (WHERE (b > 6))", "sum(DISTINCT a)", "count(DISTINCT a, c)"]
--= types ["bigint", "bigint", "bigint"]
--= row [3, 3, 2]

-- HAVING prefers the input, and ORDER BY the outputs.
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, sum(b) AS b FROM t GROUP BY a HAVING b > 6;
--= names ["a", "b"]
--= types ["int", "bigint"]
--= row [1, 30]
--= row [null, 7]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, sum(b) AS b FROM t GROUP BY a HAVING max(b) < 20;
--= names ["a", "b"]
--= types ["int", "bigint"]
--= row [2, 5]
--= row [null, 7]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT -a AS a, sum(b) FROM t GROUP BY a HAVING a > 1;
--= names ["a", "sum(b)"]
--= types ["int", "bigint"]
--= row [-2, 5]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a + 1 AS a, sum(b) FROM t GROUP BY a + 1 HAVING a + 1 = 3;
--= names ["a", "sum(b)"]
--= types ["int", "bigint"]
--= row [3, 5]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a + 1 AS a, sum(b) FROM t GROUP BY a + 1 HAVING a = 3;
--= names ["a", "sum(b)"]
--= types ["int", "bigint"]
--= row [3, 5]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT count(*) FROM t GROUP BY a HAVING a IS NULL;
--= names ["count(1)"]
--= types ["bigint"]
--= row [1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT -a AS a FROM t GROUP BY a HAVING EXISTS (SELECT 1 FROM range(3) WHERE id = -a);
--= names ["a"]
--= types ["int"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a FROM t GROUP BY a HAVING sum(b) > (SELECT avg(b) FROM t);
--= names ["a"]
--= types ["int"]
--= row [1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT 1 FROM t HAVING true;
--= names ["1"]
--= types ["int"]
--= row [1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a FROM t HAVING a > 1;
--= error [MISSING_GROUP_BY] The query does not include a GROUP BY clause. Add GROUP BY or turn it into the window functions using OVER clauses.; line 2 pos 0;
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT -a AS a, sum(b) FROM t GROUP BY -a ORDER BY -a;
--= names ["a", "sum(b)"]
--= types ["int", "bigint"]
--= row [null, 7]
--= row [-1, 30]
--= row [-2, 5]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT -a AS a FROM t GROUP BY a ORDER BY a;
--= names ["a"]
--= types ["int"]
--= row [null]
--= row [-2]
--= row [-1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a FROM t GROUP BY a ORDER BY sum(b) DESC;
--= names ["a"]
--= types ["int"]
--= row [1]
--= row [null]
--= row [2]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT sum(b) FROM t GROUP BY a + 1 ORDER BY a + 1;
--= names ["sum(b)"]
--= types ["bigint"]
--= row [7]
--= row [30]
--= row [5]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, sum(b) AS total FROM t GROUP BY a HAVING total > 1 ORDER BY -total;
--= names ["a", "total"]
--= types ["int", "bigint"]
--= row [1, 30]
--= row [null, 7]
--= row [2, 5]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT DISTINCT count(*) FROM t GROUP BY a ORDER BY 1;
--= names ["count(1)"]
--= types ["bigint"]
--= row [1]
--= row [2]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT DISTINCT count(*) FROM t GROUP BY a ORDER BY a;
--= error [UNRESOLVED_COLUMN.WITH_SUGGESTION] A column or function parameter with name `a` cannot be resolved. Did you mean one of the following? [`count(1)`].; line 2 po

-- Grouping sets.
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, c, count(*), sum(a) FROM t GROUP BY a, c WITH ROLLUP;
--= names ["a", "c", "count(1)", "sum(a)"]
--= types ["int", "string", "bigint", "bigint"]
--= row [1, "x", 1, 1]
--= row [1, null, 2, 2]
--= row [null, null, 4, 4]
--= row [1, "y", 1, 1]
--= row [2, null, 1, 2]
--= row [2, null, 1, 2]
--= row [null, "x", 1, null]
--= row [null, null, 1, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, c, grouping(a), grouping_id(), grouping_id(a, c), grouping__id FROM t GROUP BY a, c WITH CUBE;
--= names ["a", "c", "grouping(a)", "grouping_id()", "grouping_id(a, c)", "grouping__id"]
--= types ["int", "string", "tinyint", "bigint", "bigint", "bigint"]
--= row [1, "x", 0, 0, 0, 0]
--= row [1, null, 0, 1, 1, 1]
--= row [null, "x", 1, 2, 2, 2]
--= row [null, null, 1, 3, 3, 3]
--= row [1, "y", 0, 0, 0, 0]
--= row [null, "y", 1, 2, 2, 2]
--= row [2, null, 0, 0, 0, 0]
--= row [2, null, 0, 1, 1, 1]
--= row [null, null, 1, 2, 2, 2]
--= row [null, "x", 0, 0, 0, 0]
--= row [null, null, 0, 1, 1, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, c, b, count(*) FROM t GROUP BY ROLLUP((a, c), b);
--= names ["a", "c", "b", "count(1)"]
--= types ["int", "string", "int", "bigint"]
--= row [1, "x", 10, 1]
--= row [1, "x", null, 1]
--= row [null, null, null, 4]
--= row [1, "y", 20, 1]
--= row [1, "y", null, 1]
--= row [2, null, 5, 1]
--= row [2, null, null, 1]
--= row [null, "x", 7, 1]
--= row [null, "x", null, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, c, count(*) FROM t GROUP BY a, CUBE(a, c);
--= names ["a", "c", "count(1)"]
--= types ["int", "string", "bigint"]
--= row [1, "x", 1]
--= row [1, null, 2]
--= row [1, "x", 1]
--= row [1, null, 2]
--= row [1, "y", 1]
--= row [1, "y", 1]
--= row [2, null, 1]
--= row [2, null, 1]
--= row [2, null, 1]
--= row [2, null, 1]
--= row [null, "x", 1]
--= row [null, null, 1]
--= row [null, "x", 1]
--= row [null, null, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, c, count(*), grouping_id() FROM t GROUP BY GROUPING SETS (c, (a), (a), (), ROLLUP(a, c));
--= names ["a", "c", "count(1)", "grouping_id()"]
--= types ["int", "string", "bigint", "bigint"]
--= row [null, "x", 2, 1]
--= row [1, null, 2, 2]
--= row [1, null, 2, 2]
--= row [null, null, 4, 3]
--= row [1, "x", 1, 0]
--= row [1, null, 2, 2]
--= row [null, null, 4, 3]
--= row [null, "y", 1, 1]
--= row [1, "y", 1, 0]
--= row [null, null, 1, 1]
--= row [2, null, 1, 2]
--= row [2, null, 1, 2]
--= row [2, null, 1, 0]
--= row [2, null, 1, 2]
--= row [null, null, 1, 2]
--= row [null, null, 1, 2]
--= row [null, "x", 1, 0]
--= row [null, null, 1, 2]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, c, b, grouping_id(), grouping(b) FROM t GROUP BY c, b, a GROUPING SETS ((a), (a, c));
--= names ["a", "c", "b", "grouping_id()", "grouping(b)"]
--= types ["int", "string", "int", "bigint", "tinyint"]
--= row [1, null, null, 6, 1]
--= row [1, "x", null, 2, 1]
--= row [1, "y", null, 2, 1]
--= row [2, null, null, 6, 1]
--= row [2, null, null, 2, 1]
--= row [null, null, null, 6, 1]
--= row [null, "x", null, 2, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, c, grouping_id() FROM t GROUP BY GROUPING SETS ((c), (a, c));
--= names ["a", "c", "grouping_id()"]
--= types ["int", "string", "bigint"]
--= row [null, "x", 1]
--= row [1, "x", 0]
--= row [null, "y", 1]
--= row [1, "y", 0]
--= row [null, null, 1]
--= row [2, null, 0]
--= row [null, "x", 0]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a + 1, (a + 1) * 2, count(*) FROM t GROUP BY ROLLUP((a + 1) * 2, a + 1);
--= names ["(a + 1)", "((a + 1) * 2)", "count(1)"]
--= types ["int", "int", "bigint"]
--= row [2, 4, 2]
--= row [null, 4, 2]
--= row [null, null, 4]
--= row [3, 6, 1]
--= row [null, 6, 1]
--= row [null, null, 1]
--= row [null, null, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, a + 1, count(*) FROM t GROUP BY ROLLUP(a, a + 1);
--= names ["a", "(a + 1)", "count(1)"]
--= types ["int", "int", "bigint"]
--= row [1, 2, 2]
--= row [1, null, 2]
--= row [null, null, 4]
--= row [2, 3, 1]
--= row [2, null, 1]
--= row [null, null, 1]
--= row [null, null, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT 'k' AS k, 'other' AS o, count(*) FROM t GROUP BY ROLLUP('k');
--= names ["k", "o", "count(1)"]
--= types ["string", "string", "bigint"]
--= row ["k", "other", 4]
--= row [null, "other", 4]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT 'all' AS k, 'all' AS again, a FROM t GROUP BY ROLLUP(k, a);
--= names ["k", "again", "a"]
--= types ["string", "string", "int"]
--= row ["all", "all", 1]
--= row ["all", "all", null]
--= row [null, "all", null]
--= row ["all", "all", 2]
--= row ["all", "all", null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a AS k, a AS again, count(*) FROM t GROUP BY ROLLUP(k);
--= error [MISSING_AGGREGATION] The non-aggregating expression "a" is based on columns which are not participating in the GROUP BY clause.
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a AS k, a, count(*) FROM t GROUP BY ROLLUP(1);
--= error [MISSING_AGGREGATION] The non-aggregating expression "a" is based on columns which are not participating in the GROUP BY clause.
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, a AS k, count(*) FROM t GROUP BY ROLLUP(a);
--= names ["a", "k", "count(1)"]
--= types ["int", "int", "bigint"]
--= row [1, 1, 2]
--= row [null, null, 4]
--= row [2, 2, 1]
--= row [null, null, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a + 1 AS k, a + 1 AS again, a FROM t GROUP BY ROLLUP(a, k);
--= names ["k", "again", "a"]
--= types ["int", "int", "int"]
--= row [2, 2, 1]
--= row [null, 2, 1]
--= row [null, null, null]
--= row [3, 3, 2]
--= row [null, 3, 2]
--= row [null, null, null]
--= row [null, null, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT upper(c) AS u, count(*) FROM t GROUP BY u WITH ROLLUP;
--= names ["u", "count(1)"]
--= types ["string", "bigint"]
--= row ["X", 2]
--= row [null, 4]
--= row ["Y", 1]
--= row [null, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, c, count(*) FROM t GROUP BY ROLLUP(1, 2);
--= names ["a", "c", "count(1)"]
--= types ["int", "string", "bigint"]
--= row [1, "x", 1]
--= row [1, null, 2]
--= row [null, null, 4]
--= row [1, "y", 1]
--= row [2, null, 1]
--= row [2, null, 1]
--= row [null, "x", 1]
--= row [null, null, 1]
-- refused
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, a AS k, count(*) FROM t GROUP BY ROLLUP(a, k);
--= names ["a", "k", "count(1)"]
--= types ["int", "int", "bigint"]
--= row [1, 1, 2]
--= row [1, null, 2]
--= row [null, null, 4]
--= row [2, 2, 1]
--= row [2, null, 1]
--= row [null, null, 1]
--= row [null, null, 1]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, count(*) FROM t WHERE false GROUP BY ROLLUP(a);
--= names ["a", "count(1)"]
--= types ["int", "bigint"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT count(*) FROM t WHERE false GROUP BY GROUPING SETS (());
--= names ["count(1)"]
--= types ["bigint"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, sum(b) FROM t GROUP BY ROLLUP(a) HAVING grouping(a) = 1;
--= names ["a", "sum(b)"]
--= types ["int", "bigint"]
--= row [null, 42]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT a, sum(b) FROM t GROUP BY ROLLUP(a) ORDER BY grouping(a), a;
--= names ["a", "sum(b)"]
--= types ["int", "bigint"]
--= row [null, 7]
--= row [1, 30]
--= row [2, 5]
--= row [null, 42]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT grouping(a) FROM t GROUP BY a;
--= error [UNSUPPORTED_GROUPING_EXPRESSION] grouping()/grouping_id() can only be used with GroupingSets/Cube/Rollup.; line 2 pos 7;
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT grouping_id(c, a) FROM t GROUP BY CUBE(a, c);
--= error [GROUPING_ID_COLUMN_MISMATCH] Columns of grouping_id (c#3746,a#3744) does not match grouping columns (a#3744,c#3746).

-- PIVOT and UNPIVOT.
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM t PIVOT (count(*) FOR c IN ('x', 'y' AS why, NULL));
--= names ["a", "b", "x", "why", "null"]
--= types ["int", "int", "bigint", "bigint", "bigint"]
--= row [1, 10, 1, null, null]
--= row [1, 20, null, 1, null]
--= row [2, 5, null, null, 1]
--= row [null, 7, 1, null, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM t PIVOT (sum(b) AS total, max(b) + 1 FOR a IN (1, 2.0, '3'));
--= names ["c", "1_total", "1_(max(b) + 1)", "2.0_total", "2.0_(max(b) + 1)", "3_total", "3_(max(b) + 1)"]
--= types ["string", "bigint", "int", "bigint", "int", "bigint", "int"]
--= row ["x", 10, 11, null, null, null, null]
--= row ["y", 20, 21, null, null, null, null]
--= row [null, null, null, 5, 6, null, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM t PIVOT (count(b), collect_list(b) l FOR c IN ('x', 'z'));
--= names ["a", "x_count(b)", "x_l", "z_count(b)", "z_l"]
--= types ["int", "bigint", "array<int>", "bigint", "array<int>"]
--= row [1, 1, [10], 0, []]
--= row [2, 0, [], 0, []]
--= row [null, 1, [7], 0, []]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM (SELECT a, c FROM t WHERE b > 10 OR a = 2) PIVOT (first(c) FOR a IN (1, 2));
--= names ["1", "2"]
--= types ["string", "string"]
--= row ["y", null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM t PIVOT (sum(b) FOR (a, c) IN ((1, 'x'), (2, NULL) AS two));
--= names ["{1, x}", "two"]
--= types ["bigint", "bigint"]
--= row [10, 5]
SELECT * FROM VALUES (DATE '2025-03-02', 1) t(d, n) PIVOT (sum(n) FOR d IN (DATE '2025-03-02', '2025-03-03'));
--= names ["2025-03-02", "2025-03-03"]
--= types ["bigint", "bigint"]
--= row [1, null]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM t PIVOT (b FOR c IN ('x'));
--= error Aggregate expression required for pivot, but 't.b' did not appear in any aggregate function.
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM t UNPIVOT (v FOR n IN (A, b AS bee));
--= names ["c", "n", "v"]
--= types ["string", "string", "int"]
--= row ["x", "A", 1]
--= row ["x", "bee", 10]
--= row ["y", "A", 1]
--= row ["y", "bee", 20]
--= row [null, "A", 2]
--= row [null, "bee", 5]
--= row ["x", "bee", 7]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT p.* FROM t UNPIVOT INCLUDE NULLS (v FOR n IN (a, b)) AS p;
--= names ["c", "n", "v"]
--= types ["string", "string", "int"]
--= row ["x", "a", 1]
--= row ["x", "b", 10]
--= row ["y", "a", 1]
--= row ["y", "b", 20]
--= row [null, "a", 2]
--= row [null, "b", 5]
--= row ["x", "a", null]
--= row ["x", "b", 7]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM (SELECT *, 2.5 AS d, 'z' AS e FROM t) UNPIVOT ((v, w) FOR n IN ((a, c), (d, e) AS other));
--= names ["b", "n", "v", "w"]
--= types ["int", "string", "decimal(11,1)", "string"]
--= row [10, "a_c", 1.0, "x"]
--= row [10, "other", 2.5, "z"]
--= row [20, "a_c", 1.0, "y"]
--= row [20, "other", 2.5, "z"]
--= row [5, "a_c", 2.0, null]
--= row [5, "other", 2.5, "z"]
--= row [7, "a_c", null, "x"]
--= row [7, "other", 2.5, "z"]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT * FROM t UNPIVOT (v FOR n IN (a, c));
--= error [UNPIVOT_VALUE_DATA_TYPE_MISMATCH] Unpivot value columns must share a least common type, some types do not: ["INT" (`a`), "STRING" (`c`)].;
SELECT x, y, count(*) FROM (SELECT a, a FROM VALUES (1) t(a)) u(x, y) GROUP BY ROLLUP(x, y);
--= names ["x", "y", "count(1)"]
--= types ["int", "int", "bigint"]
--= row [1, 1, 1]
--= row [1, null, 1]
--= row [null, null, 1]
WITH t AS (SELECT * FROM VALUES (-0.0D, -0.0F), (1.5D, NULL) t(x, f))
SELECT string(x), string(f), grouping(x) FROM t GROUP BY ROLLUP(x, f);
--= names ["x", "f", "grouping(x)"]
--= types ["string", "string", "tinyint"]
--= row ["0.0", "0.0", 0]
--= row ["0.0", null, 0]
--= row [null, null, 1]
--= row ["1.5", null, 0]
--= row ["1.5", null, 0]
WITH t AS (SELECT * FROM VALUES (-0.0D, -0.0F), (1.5D, NULL) t(x, f))
SELECT string(x), string(f) FROM (SELECT DISTINCT x, f FROM t ORDER BY -x);
--= names ["x", "f"]
--= types ["string", "string"]
--= row ["1.5", null]
--= row ["0.0", "0.0"]
WITH t AS (SELECT * FROM VALUES (-0.0D, -0.0F), (1.5D, NULL) t(x, f))
SELECT string(x) FROM (SELECT x FROM t UNION ALL SELECT 1D UNION SELECT 2D UNION SELECT 3D);
--= names ["x"]
--= types ["string"]
--= row ["0.0"]
--= row ["1.5"]
--= row ["1.0"]
--= row ["2.0"]
--= row ["3.0"]
