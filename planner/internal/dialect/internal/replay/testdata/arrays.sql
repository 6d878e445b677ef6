SELECT array(), array(NULL), array(1, 2.5, NULL), array(1, 'a'), array(array(1), array()), array_repeat('a', 2), array_repeat(NULL, 2), array_repeat(array(1), -1), array_repeat(1, NULL), size(NULL), array_size(NULL), size(array());
--= names ["array()", "array(NULL)", "array(1, 2.5, NULL)", "array(1, a)", "array(array(1), array())", "array_repeat(a, 2)", "array_repeat(NULL, 2)", "array_repeat(array(1), -1)", "array_repeat(1, NULL)", "size(NULL)", "array_size(NULL)", "size(array())"]
--= types ["array<void>", "array<void>", "array<decimal(11,1)>", "array<string>", "array<array<int>>", "array<string>", "array<void>", "array<array<int>>", "array<int>", "int", "int", "int"]
--= row [[], [null], [1.0,2.5,null], ["1","a"], [[1],[]], ["a","a"], [null,null], [], null, -1, null, 0]
SELECT size(a), cardinality(a), array_size(a), reverse(a), array_compact(a), array_distinct(a), sort_array(a), sort_array(a, false), array_sort(a), array_min(a), array_max(a), array_join(a, '-'), array_join(a, '-', '?'),
  array_contains(a, 2), array_position(a, 2), array_remove(a, 2), array_append(a, 2), array_prepend(a, NULL), concat(a, array(7L)), flatten(array(a, a))
  FROM VALUES (array(3, 2, NULL, 1, 2, NULL)), (array(1)), (array(NULL)), (array()), (NULL) t(a);
--= names ["size(a)", "cardinality(a)", "array_size(a)", "reverse(a)", "array_compact(a)", "array_distinct(a)", "sort_array(a, true)", "sort_array(a, false)", "array_sort(a, lambdafunction((IF(((namedlambdavariable() IS NULL) AND (namedlambdavariable() IS NULL)), 0, (IF((namedlambdavariable() IS NULL), 1, (IF((namedlambdavariable() IS NULL), -1, (IF((namedlambdavariable() < namedlambdavariable()), -1, (IF((namedlambdavariable() > namedlambdavariable()), 1, 0)))))))))), namedlambdavariable(), namedlambdavariable()))", "array_min(a)", "array_max(a)", "array_join(a, -)", "array_join(a, -, ?)", "array_contains(a, 2)", "array_position(a, 2)", "array_remove(a, 2)", "array_append(a, 2)", "array_prepend(a, NULL)", "concat(a, array(7))", "flatten(array(a, a))"]
--= types ["int", "int", "int", "array<int>", "array<int>", "array<int>", "array<int>", "array<int>", "array<int>", "int", "int", "string", "string", "boolean", "bigint", "array<int>", "array<int>", "array<int>", "array<bigint>", "array<int>"]
--= row [6, 6, 6, [null,2,1,null,2,3], [3,2,1,2], [3,2,null,1], [null,null,1,2,2,3], [3,2,2,1,null,null], [1,2,2,3,null,null], 1, 3, "3-2-1-2", "3-2-?-1-2-?", true, 2, [3,null,1,null], [3,2,null,1,2,null,2], [null,3,2,null,1,2,null], [3,2,null,1,2,null,7], [3,2,null,1,2,null,3,2,null,1,2,null]]
--= row [1, 1, 1, [1], [1], [1], [1], [1], [1], 1, 1, "1", "1", false, 0, [1], [1,2], [null,1], [1,7], [1,1]]
--= row [1, 1, 1, [null], [], [null], [null], [null], [null], null, null, "", "?", null, 0, [null], [null,2], [null,null], [null,7], [null,null]]
--= row [0, 0, 0, [], [], [], [], [], [], null, null, "", "", false, 0, [], [2], [null], [7], []]
--= row [-1, -1, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]
SELECT array_contains(a, x), array_position(a, x), array_remove(a, x), array_append(a, x), array_repeat(x, 2), array_join(a, x), array_join(a, '', x)
  FROM VALUES (array('é', 'b'), 'é'), (array('a', NULL), NULL), (array('a'), 'A'), (NULL, 'a') t(a, x);
--= names ["array_contains(a, x)", "array_position(a, x)", "array_remove(a, x)", "array_append(a, x)", "array_repeat(x, 2)", "array_join(a, x)", "array_join(a, , x)"]
--= types ["boolean", "bigint", "array<string>", "array<string>", "array<string>", "string", "string"]
--= row [true, 1, ["b"], ["é","b","é"], ["é","é"], "ééb", "éb"]
--= row [null, null, null, ["a",null,null], [null,null], null, null]
--= row [false, 0, ["a"], ["a","A"], ["A","A"], "a", "a"]
--= row [null, null, null, null, ["a","a"], null, null]
SELECT get(a, i), element_at(a, i), try_element_at(a, i), slice(a, i, 2), slice(a, i, 0), array_insert(a, i, 'x'), array_insert(a, i, NULL)
  FROM VALUES (array('a', NULL, 'c')), (array()), (NULL) x(a), VALUES (1), (3), (5), (-1), (-3), (-4), (-6), (NULL) y(i);
--= names ["get(a, i)", "element_at(a, i)", "try_element_at(a, i)", "slice(a, i, 2)", "slice(a, i, 0)", "array_insert(a, i, x)", "array_insert(a, i, NULL)"]
--= types ["string", "string", "string", "array<string>", "array<string>", "array<string>", "array<string>"]
--= row [null, "a", "a", ["a",null], [], ["x","a",null,"c"], [null,"a",null,"c"]]
--= row [null, null, null, [], [], ["x"], [null]]
--= row [null, null, null, null, null, null, null]
--= row [null, "c", "c", ["c"], [], ["a",null,"x","c"], ["a",null,null,"c"]]
--= row [null, null, null, [], [], [null,null,"x"], [null,null,null]]
--= row [null, null, null, null, null, null, null]
--= row [null, null, null, [], [], ["a",null,"c",null,"x"], ["a",null,"c",null,null]]
--= row [null, null, null, [], [], [null,null,null,null,"x"], [null,null,null,null,null]]
--= row [null, null, null, null, null, null, null]
--= row [null, "c", "c", ["c"], [], ["a",null,"c","x"], ["a",null,"c",null]]
--= row [null, null, null, [], [], ["x"], [null]]
--= row [null, null, null, null, null, null, null]
--= row [null, "a", "a", ["a",null], [], ["a","x",null,"c"], ["a",null,null,"c"]]
--= row [null, null, null, [], [], ["x",null,null], [null,null,null]]
--= row [null, null, null, null, null, null, null]
--= row [null, null, null, [], [], ["x","a",null,"c"], [null,"a",null,"c"]]
--= row [null, null, null, [], [], ["x",null,null,null], [null,null,null,null]]
--= row [null, null, null, null, null, null, null]
--= row [null, null, null, [], [], ["x",null,null,"a",null,"c"], [null,null,null,"a",null,"c"]]
--= row [null, null, null, [], [], ["x",null,null,null,null,null], [null,null,null,null,null,null]]
--= row [null, null, null, null, null, null, null]
--= row [null, null, null, null, null, null, null]
--= row [null, null, null, null, null, null, null]
--= row [null, null, null, null, null, null, null]
SELECT get(array(1), 0), get(array(1), 2147483647), element_at(array(1), -2147483647), slice(array(1, 2), 2, 2147483647), array_contains(array(1, 2), 2.0), array_position(array(1D), 1), array_insert(array(1), 1, 2L);
--= names ["get(array(1), 0)", "get(array(1), 2147483647)", "element_at(array(1), -2147483647)", "slice(array(1, 2), 2, 2147483647)", "array_contains(array(1, 2), 2.0)", "array_position(array(1.0), 1)", "array_insert(array(1), 1, 2)"]
--= types ["int", "int", "int", "array<int>", "boolean", "bigint", "array<bigint>"]
--= row [1, null, null, [2], true, 1, [2,1]]
SELECT array_remove(array(1, 2), (SELECT 1)) AS a, array_except(array(1, 2), (SELECT array(1))) AS b, array_join(array('a', NULL), ',', (SELECT 'x')) AS c,
  sequence(DATE '2024-01-01', (SELECT DATE '2024-01-02')) AS d, size(array_intersect(sequence(1, 20000), sequence(15000, 30000))) AS e;
--= names ["a", "b", "c", "d", "e"]
--= types ["array<int>", "array<int>", "string", "array<date>", "int"]
--= row [[2], [2], "a,x", ["2024-01-01","2024-01-02"], 5001]
SELECT element_at(array(1), 0);
--= error [INVALID_INDEX_OF_ZERO] The index 0 is invalid. An index shall be either < 0 or > 0 (the first element has index 1).
SELECT slice(array(1), 0, 1);
--= error Unexpected value for start in function slice: SQL array indices start at 1.
SELECT slice(array(1), 1, -1);
--= error Unexpected value for length in function slice: length must be greater than or equal to 0.
SELECT array_insert(array(1), 0, 1);
--= error [INVALID_INDEX_OF_ZERO] The index 0 is invalid. An index shall be either < 0 or > 0 (the first element has index 1).
SELECT array_contains(array(1), '1');
--= error [DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES] Cannot resolve "array_contains(array(1), 1)" due to data type mismatch: Input to `array_contains` should have been
SELECT array_union(a, b), array_intersect(a, b), array_except(a, b), arrays_overlap(a, b), arrays_zip(a, b), arrays_zip(b, array('x')) FROM VALUES
  (array(3, 1, 3, 2), array(2, 4, 3)), (array(1, NULL, 1), array(NULL, 2)), (array(1, NULL), array(2)), (array(1), array(2)), (array(NULL), array()), (array(), array()), (NULL, array(1)), (array(1), NULL) t(a, b);
--= names ["array_union(a, b)", "array_intersect(a, b)", "array_except(a, b)", "arrays_overlap(a, b)", "arrays_zip(a, b)", "arrays_zip(b, array(x))"]
--= types ["array<int>", "array<int>", "array<int>", "boolean", "array<struct<a:int,b:int>>", "array<struct<b:int,1:string>>"]
--= row [[3,1,2,4], [3,2], [1], true, [{"a":3,"b":2},{"a":1,"b":4},{"a":3,"b":3},{"a":2,"b":null}], [{"b":2,"1":"x"},{"b":4,"1":null},{"b":3,"1":null}]]
--= row [[1,null,2], [null], [1], null, [{"a":1,"b":null},{"a":null,"b":2},{"a":1,"b":null}], [{"b":null,"1":"x"},{"b":2,"1":null}]]
--= row [[1,null,2], [], [1,null], null, [{"a":1,"b":2},{"a":null,"b":null}], [{"b":2,"1":"x"}]]
--= row [[1,2], [], [1], false, [{"a":1,"b":2}], [{"b":2,"1":"x"}]]
--= row [[null], [], [null], false, [{"a":null,"b":null}], [{"b":null,"1":"x"}]]
--= row [[], [], [], false, [], [{"b":null,"1":"x"}]]
--= row [null, null, null, null, null, [{"b":1,"1":"x"}]]
--= row [null, null, null, null, null, null]
SELECT array_distinct(a), array_except(a, array(0D)), arrays_overlap(a, array(0D)), array_contains(a, double('nan')), array_position(a, 0D), array_min(a), array_max(a), sort_array(array_remove(a, 0D))
  FROM VALUES (array(double('nan'), -0.0D, 1D, double('nan'))), (array(0D, -0.0D, double('-inf'))) t(a);
--= names ["array_distinct(a)", "array_except(a, array(0.0))", "arrays_overlap(a, array(0.0))", "array_contains(a, nan)", "array_position(a, 0.0)", "array_min(a)", "array_max(a)", "sort_array(array_remove(a, 0.0), true)"]
--= types ["array<double>", "array<double>", "boolean", "boolean", "bigint", "double", "double", "array<double>"]
--= row [["NaN",-0.0,1.0], ["NaN",-0.0,1.0], false, true, 2, -0.0, "NaN", [1.0,"NaN","NaN"]]
--= row [[0.0,-0.0,"-Infinity"], [-0.0,"-Infinity"], true, false, 1, "-Infinity", 0.0, ["-Infinity"]]
SELECT sort_array(a), sort_array(a, false), array_sort(a), array_min(a), array_max(a), array_distinct(a), array_contains(a, array(1, NULL)), array_remove(a, array(1, NULL)), arrays_overlap(a, array(array(1, NULL))), flatten(a)
  FROM VALUES (array(array(1, 2), array(1, NULL), NULL, array(), array(1, NULL))), (array(array(2), array(NULL))) t(a);
--= names ["sort_array(a, true)", "sort_array(a, false)", "array_sort(a, lambdafunction((IF(((namedlambdavariable() IS NULL) AND (namedlambdavariable() IS NULL)), 0, (IF((namedlambdavariable() IS NULL), 1, (IF((namedlambdavariable() IS NULL), -1, (IF((namedlambdavariable() < namedlambdavariable()), -1, (IF((namedlambdavariable() > namedlambdavariable()), 1, 0)))))))))), namedlambdavariable(), namedlambdavariable()))", "array_min(a)", "array_max(a)", "array_distinct(a)", "array_contains(a, array(1, NULL))", "array_remove(a, array(1, NULL))", "arrays_overlap(a, array(array(1, NULL)))", "flatten(a)"]
--= types ["array<array<int>>", "array<array<int>>", "array<array<int>>", "array<int>", "array<int>", "array<array<int>>", "boolean", "array<array<int>>", "boolean", "array<int>"]
--= row [[null,[],[1,null],[1,null],[1,2]], [[1,2],[1,null],[1,null],[],null], [[],[1,null],[1,null],[1,2],null], [], [1,2], [[1,2],[1,null],null,[]], true, [[1,2],null,[]], true, null]
--= row [[[null],[2]], [[2],[null]], [[null],[2]], [null], [2], [[2],[null]], false, [[2],[null]], false, [2,null]]
SELECT sort_array(array(named_struct('a', 1, 'b', 'x'), named_struct('a', NULL, 'b', 'y'), named_struct('a', 1, 'b', NULL))), sort_array(array('b', 'É', 'a', 'B', '')), array_union(array(1), array(2L)), array_distinct(array());
--= names ["sort_array(array(named_struct(a, 1, b, x), named_struct(a, NULL, b, y), named_struct(a, 1, b, NULL)), true)", "sort_array(array(b, É, a, B, ), true)", "array_union(array(1), array(2))", "array_distinct(array())"]
--= types ["array<struct<a:int,b:string>>", "array<string>", "array<bigint>", "array<void>"]
--= row [[{"a":null,"b":"y"},{"a":1,"b":null},{"a":1,"b":"x"}], ["","B","a","b","É"], [1,2], []]
SELECT sort_array(array(map(1, 2)));
--= error [DATATYPE_MISMATCH.INVALID_ORDERING_TYPE] Cannot resolve "sort_array(array(map(1, 2)), true)" due to data type mismatch: The `sort_array` does not support order

SELECT sequence(a, b), sequence(a, b, (b - a) div 2) FROM VALUES (1, 6), (2, -2), (3, 3), (NULL, 1) t(a, b);
--= names ["sequence(a, b)", "sequence(a, b, ((b - a) div 2))"]
--= types ["array<int>", "array<bigint>"]
--= row [[1,2,3,4,5,6], [1,3,5]]
--= row [[2,1,0,-1,-2], [2,0,-2]]
--= row [[3], [3]]
--= row [null, null]
SELECT sequence(1Y, 3Y), sequence(2147483646, 2147483647), sequence(1, 2, 5), sequence(1, 2, int(NULL)), sequence(DATE '2024-02-27', DATE '2024-03-01'), sequence(DATE '2024-03-01', DATE '2024-02-28'),
  sequence(DATE '2024-01-31', DATE '2024-04-29', INTERVAL 1 MONTH), sequence(DATE '2024-03-31', DATE '2022-03-31', INTERVAL -1 YEAR), sequence(DATE '2024-01-01', DATE '2024-01-15', INTERVAL 7 DAYS),
  sequence(TIMESTAMP '2024-01-01 23:00:00', TIMESTAMP '2024-01-02 01:00:00', INTERVAL 50 MINUTES), sequence(TIMESTAMP_NTZ '2024-01-01 12:00:00', TIMESTAMP_NTZ '2024-01-03 11:00:00');
--= names ["sequence(1, 3)", "sequence(2147483646, 2147483647)", "sequence(1, 2, 5)", "sequence(1, 2, NULL)", "sequence(DATE '2024-02-27', DATE '2024-03-01')", "sequence(DATE '2024-03-01', DATE '2024-02-28')", "sequence(DATE '2024-01-31', DATE '2024-04-29', INTERVAL '1' MONTH)", "sequence(DATE '2024-03-31', DATE '2022-03-31', INTERVAL '-1' YEAR)", "sequence(DATE '2024-01-01', DATE '2024-01-15', INTERVAL '7' DAY)", "sequence(TIMESTAMP '2024-01-01 23:00:00', TIMESTAMP '2024-01-02 01:00:00', INTERVAL '50' MINUTE)", "sequence(TIMESTAMP_NTZ '2024-01-01 12:00:00', TIMESTAMP_NTZ '2024-01-03 11:00:00')"]
--= types ["array<tinyint>", "array<int>", "array<int>", "array<int>", "array<date>", "array<date>", "array<date>", "array<date>", "array<date>", "array<timestamp>", "array<timestamp_ntz>"]
--= row [[1,2,3], [2147483646,2147483647], [1], null, ["2024-02-27","2024-02-28","2024-02-29","2024-03-01"], ["2024-03-01","2024-02-29","2024-02-28"], ["2024-01-31","2024-02-29","2024-03-31"], ["2024-03-31","2023-03-31","2022-03-31"], ["2024-01-01","2024-01-08","2024-01-15"], ["2024-01-01 23:00:00.000000","2024-01-01 23:50:00.000000","2024-01-02 00:40:00.000000"], ["2024-01-01 12:00:00.000000","2024-01-02 12:00:00.000000"]]
SELECT sequence(1, 5, -1);
--= error requirement failed: Illegal sequence boundaries: 1 to 5 by -1
SELECT sequence(DATE '2024-01-02', DATE '2024-01-01', INTERVAL 1 MONTH);
--= error requirement failed: Illegal sequence boundaries: 1704153600000000 to 1704067200000000 by 1
-- refused
SELECT sequence(DATE '2024-01-01', DATE '2024-01-05', INTERVAL 36 HOURS);
--= names ["sequence(DATE '2024-01-01', DATE '2024-01-05', INTERVAL '36' HOUR)"]
--= types ["array<date>"]
--= row [["2024-01-01","2024-01-02","2024-01-04"]]

SELECT map(), map(1, 'a', 2.5, NULL), map('a', array(1)), map_from_arrays(array(1, 2), array('a', NULL)), map_from_entries(array(struct(1, 'a'))), map_from_entries(array(struct(1, 'a'), NULL)),
  map_concat(map(1, 2), map(3L, 4.5)), named_struct('a', 1, 'B c', named_struct('d', NULL)), struct(1, 'a'), map_keys(NULL);
--= names ["map()", "map(1, a, 2.5, NULL)", "map(a, array(1))", "map_from_arrays(array(1, 2), array(a, NULL))", "map_from_entries(array(struct(1, a)))", "map_from_entries(array(struct(1, a), NULL))", "map_concat(map(1, 2), map(3, 4.5))", "named_struct(a, 1, B c, named_struct(d, NULL))", "struct(1, a)", "map_keys(NULL)"]
--= types ["map<void,void>", "map<decimal(11,1),string>", "map<string,array<int>>", "map<int,string>", "map<int,string>", "map<int,string>", "map<bigint,decimal(11,1)>", "struct<a:int,B c:struct<d:void>>", "struct<col1:int,col2:string>", "array<void>"]
--= row [{}, {"1.0":"a","2.5":null}, {"a":[1]}, {"1":"a","2":null}, {"1":"a"}, null, {"1":2.0,"3":4.5}, {"a":1,"B c":{"d":null}}, {"col1":1,"col2":"a"}, null]
SELECT size(m), cardinality(m), map_keys(m), map_values(m), map_entries(m), map_contains_key(m, k), element_at(m, k), try_element_at(m, 'b'), map_concat(m, map('z', 0)), map_from_arrays(map_keys(m), map_values(m)), struct(k, size(m))
  FROM VALUES (map('b', 1, 'a', NULL), 'a'), (map('b', 1), 'B'), (map('b', 1), NULL), (map(), 'a'), (NULL, 'a') t(m, k);
--= names ["size(m)", "cardinality(m)", "map_keys(m)", "map_values(m)", "map_entries(m)", "map_contains_key(m, k)", "element_at(m, k)", "try_element_at(m, b)", "map_concat(m, map(z, 0))", "map_from_arrays(map_keys(m), map_values(m))", "struct(k, size(m))"]
--= types ["int", "int", "array<string>", "array<int>", "array<struct<key:string,value:int>>", "boolean", "int", "int", "map<string,int>", "map<string,int>", "struct<k:string,col2:int>"]
--= row [2, 2, ["b","a"], [1,null], [{"key":"b","value":1},{"key":"a","value":null}], true, null, 1, {"b":1,"a":null,"z":0}, {"b":1,"a":null}, {"k":"a","col2":2}]
--= row [1, 1, ["b"], [1], [{"key":"b","value":1}], false, null, 1, {"b":1,"z":0}, {"b":1}, {"k":"B","col2":1}]
--= row [1, 1, ["b"], [1], [{"key":"b","value":1}], null, null, 1, {"b":1,"z":0}, {"b":1}, {"k":null,"col2":1}]
--= row [0, 0, [], [], [], false, null, null, {"z":0}, {}, {"k":"a","col2":0}]
--= row [-1, -1, null, null, null, null, null, null, null, null, {"k":"a","col2":-1}]
SELECT element_at(map(1, 'a'), 1L), element_at(map(1, 'a'), 4294967297L), map_contains_key(map(1, 'a'), 1.5);
--= names ["element_at(map(1, a), 1)", "element_at(map(1, a), 4294967297)", "map_contains_key(map(1, a), 1.5)"]
--= types ["string", "string", "boolean"]
--= row ["a", null, false]
SELECT str_to_map(s), str_to_map(s, '[,;]', '=|:') FROM VALUES ('a:1:2,b,,c:'), ('a=1;b=2'), (''), (NULL) t(s);
--= names ["str_to_map(s, ,, :)", "str_to_map(s, [,;], =|:)"]
--= types ["map<string,string>", "map<string,string>"]
--= row [{"a":"1:2","b":null,"":null,"c":""}, {"a":"1:2","b":null,"":null,"c":""}]
--= row [{"a=1;b=2":null}, {"a":"1","b":"2"}]
--= row [{"":null}, {"":null}]
--= row [null, null]
SELECT map(1, 'a', 1, 'b');
--= error [DUPLICATED_MAP_KEY] Duplicate map key 1 was found, please check the input data. If you want to remove the duplicated keys, you can set "spark.sql.mapKeyDedupPo
SELECT map(NULL, 1);
--= error [NULL_MAP_KEY] Cannot use null as map key.
SELECT map(1);
--= error [WRONG_NUM_ARGS.WITHOUT_SUGGESTION] The `map` requires 2n (n > 0) parameters but the actual number is 1. Please, refer to 'https://spark.apache.org/docs/latest/
SELECT map_concat(map(1, 2), map(1, 3));
--= error org.apache.spark.SparkException: Job aborted due to stage failure: Task 0 in stage 589.0 failed 1 times, most recent failure: Lost task 0.0 in stage 589.0 (TID 
SELECT map_from_arrays(array(1), array());
--= error The key array and value array of MapData must have the same length.
SELECT str_to_map('a:1,a:2');
--= error [DUPLICATED_MAP_KEY] Duplicate map key a was found, please check the input data. If you want to remove the duplicated keys, you can set "spark.sql.mapKeyDedupPo
SELECT named_struct('a', 1, 'b');
--= error [WRONG_NUM_ARGS.WITHOUT_SUGGESTION] The `named_struct` requires 2n (n > 0) parameters but the actual number is 3. Please, refer to 'https://spark.apache.org/doc

SET TIME ZONE 'Europe/Oslo';
SELECT sequence(TIMESTAMP '2024-03-30 12:00:00', TIMESTAMP '2024-04-01 12:00:00'), sequence(TIMESTAMP '2024-03-31 00:00:00', TIMESTAMP '2024-03-31 05:00:00', INTERVAL 2 HOURS),
  sequence(TIMESTAMP '2024-01-31 00:30:00', TIMESTAMP '2024-05-01 00:00:00', INTERVAL 1 MONTH), sequence(DATE '2024-03-30', DATE '2024-04-01');
--= names ["sequence(TIMESTAMP '2024-03-30 12:00:00', TIMESTAMP '2024-04-01 12:00:00')", "sequence(TIMESTAMP '2024-03-31 00:00:00', TIMESTAMP '2024-03-31 05:00:00', INTERVAL '02' HOUR)", "sequence(TIMESTAMP '2024-01-31 00:30:00', TIMESTAMP '2024-05-01 00:00:00', INTERVAL '1' MONTH)", "sequence(DATE '2024-03-30', DATE '2024-04-01')"]
--= types ["array<timestamp>", "array<timestamp>", "array<timestamp>", "array<date>"]
--= row [["2024-03-30 11:00:00.000000","2024-03-31 10:00:00.000000","2024-04-01 10:00:00.000000"], ["2024-03-30 23:00:00.000000","2024-03-31 01:00:00.000000","2024-03-31 03:00:00.000000"], ["2024-01-30 23:30:00.000000","2024-02-28 23:30:00.000000","2024-03-30 23:30:00.000000","2024-04-29 22:30:00.000000"], ["2024-03-30","2024-03-31","2024-04-01"]]
