WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT id, x FROM n LATERAL VIEW explode(list) v AS x;
--= names ["id", "x"]
--= types ["int", "int"]
--= row [1, 4]
--= row [1, null]
--= row [1, 5]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT id, v.* FROM n LATERAL VIEW OUTER explode(list) v;
--= names ["id", "col"]
--= types ["int", "int"]
--= row [1, 4]
--= row [1, null]
--= row [1, 5]
--= row [2, null]
--= row [3, null]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT id, p, x FROM n LATERAL VIEW OUTER posexplode(list) v AS p, x;
--= names ["id", "p", "x"]
--= types ["int", "int", "int"]
--= row [1, 0, 4]
--= row [1, 1, null]
--= row [1, 2, 5]
--= row [2, null, null]
--= row [3, null, null]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT n.id, k, v.w, x FROM n LATERAL VIEW explode(m) v k, w LATERAL VIEW explode(array(w, id)) more AS x WHERE x > 1;
--= names ["id", "k", "w", "x"]
--= types ["int", "string", "int", "int"]
--= row [1, "l", 2, 2]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT id, x FROM n LATERAL VIEW explode(list) AS x;
--= names ["id", "x"]
--= types ["int", "int"]
--= row [1, 4]
--= row [1, null]
--= row [1, 5]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT * FROM n JOIN range(2) r ON n.id = r.id LATERAL VIEW inline(array(s)) v;
--= names ["id", "list", "m", "s", "id", "x", "y"]
--= types ["int", "array<int>", "map<string,int>", "struct<x:int,y:string>", "bigint", "int", "string"]
--= row [1, [4,null,5], {"k":1,"l":2}, {"x":1,"y":"p"}, 1, 1, "p"]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT x, count(*) FROM n LATERAL VIEW explode(list) v AS x GROUP BY x;
--= names ["x", "count(1)"]
--= types ["int", "bigint"]
--= row [4, 1]
--= row [null, 1]
--= row [5, 1]
SELECT x LATERAL VIEW explode(array(1, 2)) v AS x;
--= names ["x"]
--= types ["int"]
--= row [1]
--= row [2]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT id FROM n LATERAL VIEW explode(m) v AS k;
--= error [UDTF_ALIAS_NUMBER_MISMATCH] The number of aliases supplied in the AS clause does not match the number of columns output by the UDTF. Expected 2 aliases, but go
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT id, explode(list) FROM n;
--= names ["id", "col"]
--= types ["int", "int"]
--= row [1, 4]
--= row [1, null]
--= row [1, 5]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT *, explode_outer(list) AS x FROM n WHERE id > 1;
--= names ["id", "list", "m", "s", "x"]
--= types ["int", "array<int>", "map<string,int>", "struct<x:int,y:string>", "int"]
--= row [2, [], {}, null, null]
--= row [3, null, null, {"x":null,"y":"q"}, null]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT posexplode(m) AS (p, k, v), id FROM n;
--= names ["p", "k", "v", "id"]
--= types ["int", "string", "int", "int"]
--= row [0, "k", 1, 1]
--= row [1, "l", 2, 1]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT explode(list) AS x, x + 1 AS next FROM n ORDER BY -x;
--= names ["x", "next"]
--= types ["int", "int"]
--= row [null, null]
--= row [5, 6]
--= row [4, 5]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT explode(list) AS x FROM n ORDER BY id, x;
--= names ["x"]
--= types ["int"]
--= row [null]
--= row [4]
--= row [5]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT DISTINCT explode(array(1, 1, id)) AS x FROM n;
--= names ["x"]
--= types ["int"]
--= row [1]
--= row [2]
--= row [3]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT explode(list) AS x, count(*) OVER () AS total FROM n;
--= names ["x", "total"]
--= types ["int", "bigint"]
--= row [4, 3]
--= row [null, 3]
--= row [5, 3]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT count(*) AS total, explode(collect_list(id)) AS x FROM n;
--= names ["total", "x"]
--= types ["bigint", "int"]
--= row [3, 1]
--= row [3, 2]
--= row [3, 3]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT id, explode(array(count(*), 7)) AS x FROM n GROUP BY id;
--= names ["id", "x"]
--= types ["int", "bigint"]
--= row [1, 1]
--= row [1, 7]
--= row [2, 1]
--= row [2, 7]
--= row [3, 1]
--= row [3, 7]
SELECT explode(array(1, 2)) AS x, explode(array('a', 'b')) AS y;
--= names ["x", "y"]
--= types ["int", "string"]
--= row [1, "a"]
--= row [1, "b"]
--= row [2, "a"]
--= row [2, "b"]
SELECT stack(2, 1, 'a', 2, 'b') AS (n, s);
--= names ["n", "s"]
--= types ["int", "string"]
--= row [1, "a"]
--= row [2, "b"]
SELECT explode(array(1)) + 1;
--= error [UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS] The generator is not supported: nested in expressions "(explode(array(1)) + 1)".
SELECT * FROM explode(array(1, 2));
--= names ["col"]
--= types ["int"]
--= row [1]
--= row [2]
SELECT t.x FROM posexplode(array('a')) t(p, x);
--= names ["x"]
--= types ["string"]
--= row ["a"]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT id, x FROM n, LATERAL explode(list) v(x);
--= names ["id", "x"]
--= types ["int", "int"]
--= row [1, 4]
--= row [1, null]
--= row [1, 5]
-- refused
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT id, x FROM n LEFT JOIN LATERAL explode(list) v(x);
--= names ["id", "x"]
--= types ["int", "int"]
--= row [1, 4]
--= row [1, null]
--= row [1, 5]
WITH n AS (SELECT * FROM VALUES (1, array(4, NULL, 5), map('k', 1, 'l', 2), named_struct('x', 1, 'y', 'p')), (2, array(), map(), NULL), (3, NULL, NULL, named_struct('x', NULL, 'y', 'q')) n(id, list, m, s))
SELECT id, x FROM n LEFT JOIN LATERAL explode(list) v(x) ON true;
--= names ["id", "x"]
--= types ["int", "int"]
--= row [1, 5]
--= row [1, null]
--= row [1, 4]
--= row [2, null]
--= row [3, null]
