SELECT id, explode(a) FROM VALUES (1, array('a', NULL)), (2, array()), (3, NULL) t(id, a);
--= names ["id", "col"]
--= types ["int", "string"]
--= row [1, "a"]
--= row [1, null]
SELECT id, explode_outer(a) FROM VALUES (1, array('a', NULL)), (2, array()), (3, NULL) t(id, a);
--= names ["id", "col"]
--= types ["int", "string"]
--= row [1, "a"]
--= row [1, null]
--= row [2, null]
--= row [3, null]
SELECT id, posexplode(a) FROM VALUES (1, array(array(1), NULL)), (2, array()), (3, NULL) t(id, a);
--= names ["id", "pos", "col"]
--= types ["int", "int", "array<int>"]
--= row [1, 0, [1]]
--= row [1, 1, null]
SELECT id, posexplode_outer(a) FROM VALUES (1, array(named_struct('x', 1), NULL)), (2, array()), (3, NULL) t(id, a);
--= names ["id", "pos", "col"]
--= types ["int", "int", "struct<x:int>"]
--= row [1, 0, {"x":1}]
--= row [1, 1, null]
--= row [2, null, null]
--= row [3, null, null]
SELECT id, explode(m) FROM VALUES (1, map('a', 1, 'b', NULL)), (2, map()), (3, NULL) t(id, m);
--= names ["id", "key", "value"]
--= types ["int", "string", "int"]
--= row [1, "a", 1]
--= row [1, "b", null]
SELECT id, posexplode_outer(m) FROM VALUES (1, map('a', 1, 'b', NULL)), (2, map()), (3, NULL) t(id, m);
--= names ["id", "pos", "key", "value"]
--= types ["int", "int", "string", "int"]
--= row [1, 0, "a", 1]
--= row [1, 1, "b", null]
--= row [2, null, null, null]
--= row [3, null, null, null]
SELECT id, inline(a) FROM VALUES (1, array(named_struct('x', 1, 'y', 'a'), NULL)), (2, array()), (3, NULL) t(id, a);
--= names ["id", "x", "y"]
--= types ["int", "int", "string"]
--= row [1, 1, "a"]
--= row [1, null, null]
SELECT id, inline_outer(a) FROM VALUES (1, array(named_struct('x', 1, 'y', 'a'), NULL)), (2, array()), (3, NULL) t(id, a);
--= names ["id", "x", "y"]
--= types ["int", "int", "string"]
--= row [1, 1, "a"]
--= row [1, null, null]
--= row [2, null, null]
--= row [3, null, null]
SELECT explode(array());
--= names ["col"]
--= types ["void"]
SELECT inline(array(1));
--= error [DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE] Cannot resolve "inline(array(1))" due to data type mismatch: Parameter 1 requires the "ARRAY<STRUCT>" type, however "a
SELECT stack(3, 'a', n, 'b', NULL, 'c') FROM VALUES (1), (NULL) t(n);
--= names ["col0", "col1"]
--= types ["string", "int"]
--= row ["a", 1]
--= row ["b", null]
--= row ["c", null]
--= row ["a", null]
--= row ["b", null]
--= row ["c", null]
SELECT stack(3, 1);
--= names ["col0"]
--= types ["int"]
--= row [1]
--= row [null]
--= row [null]
SELECT stack(0, 1);
--= error [DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE] Cannot resolve "stack(0, 1)" due to data type mismatch: The `n` must be between (0, 2147483647] (current value = 0).; lin
SELECT json_tuple(j, 'a', 'b', k) FROM VALUES ('{"a": "x", "b": [1.50, {"c": null}], "c.d": true}', 'c.d'), ('{"a": 1, "a": 2, "b": null}', 'A'), ('{"a": 1', 'a'), ('[1]', NULL), (NULL, 'a') t(j, k);
--= names ["c0", "c1", "c2"]
--= types ["string", "string", "string"]
--= row ["x", "[1.5,{\"c\":null}]", "true"]
--= row ["2", null, null]
--= row [null, null, null]
--= row [null, null, null]
--= row [null, null, null]
SELECT id, word FROM VALUES (1, 'a b'), (2, NULL) t(id, s) LATERAL VIEW OUTER explode(split(s, ' ')) v AS word;
--= names ["id", "word"]
--= types ["int", "string"]
--= row [1, "a"]
--= row [1, "b"]
--= row [2, null]
