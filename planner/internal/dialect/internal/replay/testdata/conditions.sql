SELECT a, b, coalesce(a, b, 0.5), coalesce(a, 'x'), nvl(a, b), ifnull(a, 1L), nvl2(a, b, 'x'), if(a > 1, a, 1.5D), if(NULL, a, b), nullif(a, b), nullif(a, '1'), greatest(a, b, 1.5), least(a, b), isnull(a), isnotnull(a), equal_null(a, b)
  FROM VALUES (1, 1), (2, 3), (NULL, 1), (1, NULL), (NULL, NULL) t(a, b);
--= names ["a", "b", "coalesce(a, b, 0.5)", "coalesce(a, x)", "nvl(a, b)", "ifnull(a, 1)", "nvl2(a, b, x)", "(IF((a > 1), a, 1.5))", "(IF(NULL, a, b))", "nullif(a, b)", "nullif(a, 1)", "greatest(a, b, 1.5)", "least(a, b)", "(a IS NULL)", "(a IS NOT NULL)", "equal_null(a, b)"]
--= types ["int", "int", "decimal(11,1)", "string", "int", "bigint", "string", "double", "int", "int", "int", "decimal(11,1)", "int", "boolean", "boolean", "boolean"]
--= row [1, 1, 1.0, "1", 1, 1, "1", 1.5, 1, null, null, 1.5, 1, false, true, true]
--= row [2, 3, 2.0, "2", 2, 2, "3", 2.0, 3, 2, 2, 3.0, 2, false, true, false]
--= row [null, 1, 1.0, "x", 1, 1, "x", 1.5, 1, null, null, 1.5, 1, true, false, false]
--= row [1, null, 1.0, "1", 1, 1, null, 1.5, null, 1, null, 1.5, 1, false, true, false]
--= row [null, null, 0.5, "x", null, 1, "x", 1.5, null, null, null, 1.5, null, true, false, true]
SELECT x, isnan(x), nanvl(x, 1), nanvl(float(x), 2F) f, nanvl(x, NULL), greatest(x, 1), least(x, 1) FROM VALUES (0.5D), (double('NaN')), (NULL) t(x);
--= names ["x", "isnan(x)", "nanvl(x, 1)", "f", "nanvl(x, NULL)", "greatest(x, 1)", "least(x, 1)"]
--= types ["double", "boolean", "double", "float", "double", "double", "double"]
--= row [0.5, false, 0.5, 0.5, 0.5, 1.0, 0.5]
--= row ["NaN", true, 1.0, 2.0, null, "NaN", 1.0]
--= row [null, false, null, null, null, 1.0, 1.0]
SELECT coalesce(NULL), coalesce(NULL, NULL), nullif(NULL, 1), greatest(NULL, NULL), greatest('a', 'B'), least(DATE '2020-01-02', TIMESTAMP '2020-01-01'), coalesce(DATE '2020-01-01', 'x'), coalesce(1, DATE '2020-01-01', 'x'),
  if(true, 1e10, 'x'), coalesce(1.5F, 1.5), coalesce(CAST(1 AS DECIMAL(38,0)), CAST(1 AS DECIMAL(38,38))), isnan('NaN'), isnan(1);
--= names ["coalesce(NULL)", "coalesce(NULL, NULL)", "nullif(NULL, 1)", "greatest(NULL, NULL)", "greatest(a, B)", "least(DATE '2020-01-02', TIMESTAMP '2020-01-01 00:00:00')", "coalesce(DATE '2020-01-01', x)", "coalesce(1, DATE '2020-01-01', x)", "(IF(true, 1.0E10, x))", "coalesce(1.5, 1.5)", "coalesce(CAST(1 AS DECIMAL(38,0)), CAST(1 AS DECIMAL(38,38)))", "isnan(NaN)", "isnan(1)"]
--= types ["void", "void", "void", "void", "string", "timestamp", "string", "string", "string", "double", "decimal(38,38)", "boolean", "boolean"]
--= row [null, null, null, null, "a", "2020-01-01 00:00:00.000000", "2020-01-01", "1", "1.0E10", 1.5, null, true, false]
SELECT greatest(1, 'a');
--= error [DATATYPE_MISMATCH.DATA_DIFF_TYPES] Cannot resolve "greatest(1, a)" due to data type mismatch: Input to `greatest` should all be the same type, but it's ["INT",
SELECT coalesce(true, 'a');
--= error [DATATYPE_MISMATCH.DATA_DIFF_TYPES] Cannot resolve "coalesce(true, a)" due to data type mismatch: Input to `coalesce` should all be the same type, but it's ("BO
SELECT if(1, 2, 3);
--= error [DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE] Cannot resolve "(IF(1, 2, 3))" due to data type mismatch: Parameter 1 requires the "BOOLEAN" type, however "1" has the
SELECT current_database(), current_schema(), current_catalog(), current_timezone(), current_user() = user() u;
--= names ["current_database()", "current_database()", "current_catalog()", "current_timezone()", "u"]
--= types ["string", "string", "string", "string", "boolean"]
--= row ["default", "default", "spark_catalog", "UTC", true]
SELECT ok = 1, 0 = ok, ok <> 1, ok <=> 0, ok = 2 FROM VALUES (true), (false), (NULL) t(ok);
--= names ["ok", "(NOT ok)", "(NOT ok)", "((ok IS NOT NULL) AND (NOT ok))", "(ok = 2)"]
--= types ["boolean", "boolean", "boolean", "boolean", "boolean"]
--= row [true, false, false, false, false]
--= row [false, true, true, true, false]
--= row [null, null, null, false, null]
