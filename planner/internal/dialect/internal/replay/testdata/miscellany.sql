SELECT typeof(1), typeof(NULL), typeof(array(1.5)), typeof(map('a', named_struct('b', 1L))), typeof(count(*)), assert_true(1 < 2), assert_true(true, 'no'), length(uuid()), uuid() = uuid();
--= names ["typeof(1)", "typeof(NULL)", "typeof(array(1.5))", "typeof(map(a, named_struct(b, 1)))", "typeof(count(1))", "assert_true((1 < 2), '(1 < 2)' is not true!)", "assert_true(true, no)", "length(uuid())", "(uuid() = uuid())"]
--= types ["string", "string", "string", "string", "string", "void", "void", "int", "boolean"]
--= row ["int", "void", "array<decimal(2,1)>", "map<string,struct<b:bigint>>", "bigint", null, null, 36, false]
SELECT CASE WHEN n > 5 THEN raise_error('too large') ELSE n END AS checked FROM VALUES (1), (NULL) t(n);
--= names ["checked"]
--= types ["int"]
--= row [1]
--= row [null]
SELECT raise_error('no');
--= error org.apache.spark.SparkException: Job aborted due to stage failure: Task 0 in stage 528.0 failed 1 times, most recent failure: Lost task 0.0 in stage 528.0 (TID 
SELECT assert_true(n > 0, 'no') FROM VALUES (1), (NULL) t(n);
--= error java.lang.RuntimeException: no
SELECT bitmap_bucket_number(n), bitmap_bit_position(n), bitmap_count(unhex(hex(n))), bitmap_count(X'') FROM VALUES (1), (32768), (32769), (0), (-5), (-32768), (NULL) t(n);
--= names ["bitmap_bucket_number(n)", "bitmap_bit_position(n)", "bitmap_count(unhex(hex(n)))", "bitmap_count(X'')"]
--= types ["bigint", "bigint", "bigint", "bigint"]
--= row [1, 0, 1, 0]
--= row [1, 32767, 1, 0]
--= row [2, 0, 2, 0]
--= row [0, 0, 0, 0]
--= row [0, 5, 63, 0]
--= row [-1, 0, 49, 0]
--= row [null, null, null, 0]
SELECT sort_array(shuffle(a)), size(shuffle(a)) FROM VALUES (array(3, NULL, 1, 3)), (array()), (NULL) t(a);
--= names ["sort_array(shuffle(a), true)", "size(shuffle(a))"]
--= types ["array<int>", "int"]
--= row [[null,1,3,3], 4]
--= row [[], 0]
--= row [null, -1]
SELECT struct(1, n, n + 1 AS m), (n, 'a'), zip_with(array(n), array('a'), (x, y) -> (y, x)), transform(array(n), x -> struct(x)), transform(array(array(n)), x -> arrays_zip(x)) FROM VALUES (1) t(n);
--= names ["struct(1, n, (n + 1) AS m)", "named_struct(n, n, col2, a)", "zip_with(array(n), array(a), lambdafunction(named_struct(y, namedlambdavariable(), x, namedlambdavariable()), namedlambdavariable(), namedlambdavariable()))", "transform(array(n), lambdafunction(struct(namedlambdavariable()), namedlambdavariable()))", "transform(array(array(n)), lambdafunction(arrays_zip(namedlambdavariable()), namedlambdavariable()))"]
--= types ["struct<col1:int,n:int,m:int>", "struct<n:int,col2:string>", "array<struct<y:string,x:int>>", "array<struct<x:int>>", "array<array<struct<x:int>>>"]
--= row [{"col1":1,"n":1,"m":2}, {"n":1,"col2":"a"}, [{"y":"a","x":1}], [{"x":1}], [[{"x":1}]]]
