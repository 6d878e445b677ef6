SELECT transform(a, x -> x + n), transform(a, (x, i) -> x * i), transform(a, x -> NULL), filter(a, x -> x > n), filter(a, (x, i) -> i <> 1), exists(a, x -> x > 2), forall(a, x -> x > 0),
  transform(a, x -> filter(a, y -> y < x)), zip_with(a, array('p', 'q'), (x, y) -> concat(y, x)), zip_with(a, a, (x, y) -> x IS NULL)
  FROM VALUES (array(3, 1, 2), 1), (array(1, NULL), 0), (array(0, NULL, 5), NULL), (array(), 1), (NULL, 1) t(a, n);
--= names ["transform(a, lambdafunction((namedlambdavariable() + n), namedlambdavariable()))", "transform(a, lambdafunction((namedlambdavariable() * namedlambdavariable()), namedlambdavariable(), namedlambdavariable()))", "transform(a, lambdafunction(NULL, namedlambdavariable()))", "filter(a, lambdafunction((namedlambdavariable() > n), namedlambdavariable()))", "filter(a, lambdafunction((NOT (namedlambdavariable() = 1)), namedlambdavariable(), namedlambdavariable()))", "exists(a, lambdafunction((namedlambdavariable() > 2), namedlambdavariable()))", "forall(a, lambdafunction((namedlambdavariable() > 0), namedlambdavariable()))", "transform(a, lambdafunction(filter(a, lambdafunction((namedlambdavariable() < namedlambdavariable()), namedlambdavariable())), namedlambdavariable()))", "zip_with(a, array(p, q), lambdafunction(concat(namedlambdavariable(), namedlambdavariable()), namedlambdavariable(), namedlambdavariable()))", "zip_with(a, a, lambdafunction((namedlambdavariable() IS NULL), namedlambdavariable(), namedlambdavariable()))"]
--= types ["array<int>", "array<int>", "array<void>", "array<int>", "array<int>", "boolean", "boolean", "array<array<int>>", "array<string>", "array<boolean>"]
--= row [[4,2,3], [0,1,4], [null,null,null], [3,2], [3,2], true, true, [[1,2],[],[1]], ["p3","q1",null], [false,false,false]]
--= row [[1,null], [0,null], [null,null], [1], [1], null, null, [[],[]], ["p1",null], [false,true]]
--= row [[null,null,null], [0,null,10], [null,null,null], [], [0,5], true, false, [[],[],[0]], ["p0",null,null], [false,true,false]]
--= row [[], [], [], [], [], false, true, [], [null,null], []]
--= row [null, null, null, null, null, null, null, null, null, null]
SELECT aggregate(a, 0, (s, x) -> s + x), reduce(a, n, (s, x) -> coalesce(s, 100) - x * n, s -> s / 2), aggregate(a, '', (s, x) -> concat(s, x), s -> s IS NULL), aggregate(a, 0.5D, (s, x) -> s + x),
  aggregate(a, named_struct('total', 0, 'count', 0), (s, x) -> named_struct('total', s.total + x, 'count', s.count + 1), s -> s.total / s.count), aggregate(a, array(0), (s, x) -> concat(array(x), s))
  FROM VALUES (array(3, 1, 2), 1), (array(), 2), (array(4), 3), (NULL, 4), (array(1, NULL), 5), (array(7, 8, 9, 10), 6), (array(1), NULL) t(a, n);
--= names ["aggregate(a, 0, lambdafunction((namedlambdavariable() + namedlambdavariable()), namedlambdavariable(), namedlambdavariable()), lambdafunction(namedlambdavariable(), namedlambdavariable()))", "reduce(a, n, lambdafunction((coalesce(namedlambdavariable(), 100) - (namedlambdavariable() * n)), namedlambdavariable(), namedlambdavariable()), lambdafunction((namedlambdavariable() / 2), namedlambdavariable()))", "aggregate(a, , lambdafunction(concat(namedlambdavariable(), namedlambdavariable()), namedlambdavariable(), namedlambdavariable()), lambdafunction((namedlambdavariable() IS NULL), namedlambdavariable()))", "aggregate(a, 0.5, lambdafunction((namedlambdavariable() + namedlambdavariable()), namedlambdavariable(), namedlambdavariable()), lambdafunction(namedlambdavariable(), namedlambdavariable()))", "aggregate(a, named_struct(total, 0, count, 0), lambdafunction(named_struct(total, (namedlambdavariable().total + namedlambdavariable()), count, (namedlambdavariable().count + 1)), namedlambdavariable(), namedlambdavariable()), lambdafunction((namedlambdavariable().total / namedlambdavariable().count), namedlambdavariable()))", "aggregate(a, array(0), lambdafunction(concat(array(namedlambdavariable()), namedlambdavariable()), namedlambdavariable(), namedlambdavariable()), lambdafunction(namedlambdavariable(), namedlambdavariable()))"]
--= types ["int", "double", "boolean", "double", "double", "array<int>"]
--= row [6, -2.5, false, 6.5, 2.0, [2,1,3,0]]
--= row [0, 1.0, false, 0.5, null, [0]]
--= row [4, -4.5, false, 4.5, 4.0, [4,0]]
--= row [null, null, null, null, null, null]
--= row [null, null, true, null, null, [null,1,0]]
--= row [34, -99.0, false, 34.5, 8.5, [10,9,8,7,0]]
--= row [1, null, false, 1.5, 1.0, [1,0]]
SELECT aggregate(array(1.5D), 0, (s, x) -> s + x);
--= error [DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE] Cannot resolve "aggregate(array(1.5), 0, lambdafunction((namedlambdavariable() + namedlambdavariable()), namedlambdava
SELECT filter(array(1), x -> x);
--= error [DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE] Cannot resolve "filter(array(1), lambdafunction(namedlambdavariable(), namedlambdavariable()))" due to data type misma
SELECT transform(array(1), (x, i, j) -> x);
--= error [INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH] Invalid lambda function call. A higher order function expects 3 arguments, but got 1.; line 1 pos 27
SELECT array_sort(a, (l, r) -> length(l) - length(r)), array_sort(a, (l, r) -> if(l > r, -1, 1)) FROM VALUES (array('ccc', 'b', 'dd', 'a', 'cc', 'b')), (array('a')), (array()), (NULL) t(a);
--= names ["array_sort(a, lambdafunction((length(namedlambdavariable()) - length(namedlambdavariable())), namedlambdavariable(), namedlambdavariable()))", "array_sort(a, lambdafunction((IF((namedlambdavariable() > namedlambdavariable()), -1, 1)), namedlambdavariable(), namedlambdavariable()))"]
--= types ["array<string>", "array<string>"]
--= row [["b","a","b","dd","cc","ccc"], ["dd","ccc","cc","b","b","a"]]
--= row [["a"], ["a"]]
--= row [[], []]
--= row [null, null]
SELECT array_sort(array(1, NULL), (l, r) -> l - r);
--= error org.apache.spark.SparkException: Job aborted due to stage failure: Task 0 in stage 63.0 failed 1 times, most recent failure: Lost task 0.0 in stage 63.0 (TID 62
-- refused
SELECT array_sort(array(0, 1, 2), (l, r) -> if(l - r = 2, -1, 1));
--= names ["array_sort(array(0, 1, 2), lambdafunction((IF(((namedlambdavariable() - namedlambdavariable()) = 2), -1, 1)), namedlambdavariable(), namedlambdavariable()))"]
--= types ["array<int>"]
--= row [[0,1,2]]
SELECT map_filter(m, (k, v) -> v > 1), transform_keys(m, (k, v) -> upper(k)), transform_values(m, (k, v) -> concat(k, v)), map_zip_with(m, map('c', 1.5, 'a', 2.5), (k, x, y) -> coalesce(x, 0) + y)
  FROM VALUES (map('b', 2, 'a', 1, 'n', NULL)), (map()), (NULL) t(m);
--= names ["map_filter(m, lambdafunction((namedlambdavariable() > 1), namedlambdavariable(), namedlambdavariable()))", "transform_keys(m, lambdafunction(upper(namedlambdavariable()), namedlambdavariable(), namedlambdavariable()))", "transform_values(m, lambdafunction(concat(namedlambdavariable(), namedlambdavariable()), namedlambdavariable(), namedlambdavariable()))", "map_zip_with(m, map(c, 1.5, a, 2.5), lambdafunction((coalesce(namedlambdavariable(), 0) + namedlambdavariable()), namedlambdavariable(), namedlambdavariable(), namedlambdavariable()))"]
--= types ["map<string,int>", "map<string,int>", "map<string,string>", "map<string,decimal(12,1)>"]
--= row [{"b":2}, {"B":2,"A":1,"N":null}, {"b":"b2","a":"a1","n":null}, {"b":null,"a":3.5,"n":null,"c":1.5}]
--= row [{}, {}, {}, {"c":1.5,"a":2.5}]
--= row [null, null, null, null]
SELECT transform_keys(map(1, 1, 2, 2), (k, v) -> 0);
--= error org.apache.spark.SparkException: Job aborted due to stage failure: Task 0 in stage 65.0 failed 1 times, most recent failure: Lost task 0.0 in stage 65.0 (TID 64
SELECT k, transform(sort_array(collect_list(n)), x -> x * max(n)) AS scaled, array_distinct(sort_array(collect_list(n))) AS kinds FROM VALUES ('a', 1), ('a', 2), ('a', 1), ('b', NULL) t(k, n) GROUP BY k;
--= names ["k", "scaled", "kinds"]
--= types ["string", "array<int>", "array<int>"]
--= row ["a", [2,2,4], [1,2]]
--= row ["b", [], []]
SELECT filter(a, x -> x > 1) AS large, count(*) FROM VALUES (array(1, 2)), (array(2)), (array(3)) t(a) GROUP BY filter(a, x -> x > 1);
--= names ["large", "count(1)"]
--= types ["array<int>", "bigint"]
--= row [[2], 2]
--= row [[3], 1]
