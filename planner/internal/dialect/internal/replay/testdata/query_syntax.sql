-- Strings.
SELECT "city", 'it\'s', 'it''s', 'a' "b" 'c', "say \"hi\"", r'\d\', R"a'b";
--= names ["city", "it's", "its", "abc", "say \"hi\"", "\\d\\", "a'b"]
--= types ["string", "string", "string", "string", "string", "string", "string"]
--= row ["city", "it's", "its", "abc", "say \"hi\"", "\\d\\", "a'b"]
SELECT 'a\tb\nc', '\\', '\q', '\%\_', '\u00e9', '\uD83D\uDE00', '\U0001F600', '\101\177', '\8', '\u12', '\uD83Dx';
--= names ["a\tb\nc", "\\", "q", "\\%\\_", "é", "😀", "😀", "A", "8", "u12", "?x"]
--= types ["string", "string", "string", "string", "string", "string", "string", "string", "string", "string", "string"]
--= row ["a\tb\nc", "\\", "q", "\\%\\_", "é", "😀", "😀", "A", "8", "u12", "?x"]
SELECT length('\0'), length('\Z'), length('\b'), length('\200');
--= names ["length(\u0000)", "length(\u001a)", "length(\b)", "length(200)"]
--= types ["int", "int", "int", "int"]
--= row [1, 1, 1, 3]
SELECT '--not a comment', '/* nor this */', ';', '$1 ?', ':a';
--= names ["--not a comment", "/* nor this */", ";", "$1 ?", ":a"]
--= types ["string", "string", "string", "string", "string"]
--= row ["--not a comment", "/* nor this */", ";", "$1 ?", ":a"]
-- refused
SELECT '${unset}';
--= names [""]
--= types ["string"]
--= row [""]
SELECT 'unclosed;
--= error [PARSE_SYNTAX_ERROR] Syntax error at or near '''.(line 1, pos 7)

-- Numbers, and names that start with digits.
SELECT 1, -1, - 1, -2147483648, 2147483648, 10L, 10s, 10Y, 1.5, .5, 1., 1e3, 1.5E-1, 2D, 2F, 2BD, 1 -1, 1 - -1, -(1), +1, ~1;
--= names ["1", "-1", "-1", "-2147483648", "2147483648", "10", "10", "10", "1.5", "0.5", "1", "1000.0", "0.15", "2.0", "2.0", "2", "(1 - 1)", "(1 - -1)", "(- 1)", "(+ 1)", "~1"]
--= types ["int", "int", "int", "int", "bigint", "bigint", "smallint", "tinyint", "decimal(2,1)", "decimal(1,1)", "decimal(1,0)", "double", "double", "double", "float", "decimal(1,0)", "int", "int", "int", "int", "int"]
--= row [1, -1, -1, -2147483648, 2147483648, 10, 10, 10, 1.5, 0.5, 1, 1000.0, 0.15, 2.0, 2.0, 2, 0, 2, -1, 1, -2]
SELECT 30days, 1a, 1_0 FROM VALUES (1, 2, 3) t(30days, 1a, 1_0);
--= names ["30days", "1a", "1_0"]
--= types ["int", "int", "int"]
--= row [1, 2, 3]
SELECT DATE '2025-03-02', date"2025-03-02", TIMESTAMP '2025-03-02 01:02:03', TIMESTAMP_NTZ '2025-03-02 01:02:03', X'41';
--= names ["DATE '2025-03-02'", "DATE '2025-03-02'", "TIMESTAMP '2025-03-02 01:02:03'", "TIMESTAMP_NTZ '2025-03-02 01:02:03'", "X'41'"]
--= types ["date", "date", "timestamp", "timestamp_ntz", "binary"]
--= row ["2025-03-02", "2025-03-02", "2025-03-02 01:02:03.000000", "2025-03-02 01:02:03.000000", "QQ=="]
SELECT DATE '2025-03-02' + INTERVAL 1 MONTH, DATE '2025-03-02' - INTERVAL '2' DAY, DATE '2025-03-02' + INTERVAL -'-2' DAYS;
--= names ["DATE '2025-03-02' + INTERVAL '1' MONTH", "date_add(DATE '2025-03-02', (- extractansiintervaldays(INTERVAL '2' DAY)))", "date_add(DATE '2025-03-02', extractansiintervaldays(INTERVAL '2' DAY))"]
--= types ["date", "date", "date"]
--= row ["2025-04-02", "2025-02-28", "2025-03-04"]
SELECT TIMESTAMP '2025-03-02' + INTERVAL 1 DAY 2 HOURS AS a, TIMESTAMP '2025-03-02' + INTERVAL -'1 02' DAY TO HOUR AS b, TIMESTAMP '2025-03-02' + INTERVAL '3 hours' AS c;
--= names ["a", "b", "c"]
--= types ["timestamp", "timestamp", "timestamp"]
--= row ["2025-03-03 02:00:00.000000", "2025-02-28 22:00:00.000000", "2025-03-02 03:00:00.000000"]

-- Names, aliases and keywords as names.
SELECT 1 `a b`, 2 AS `a``b`, 3 AS `select`, 4 order, 5 AS from, 6 limit, 7 end, 8 `"`;
--= names ["a b", "a`b", "select", "order", "from", "limit", "end", "\""]
--= types ["int", "int", "int", "int", "int", "int", "int", "int"]
--= row [1, 2, 3, 4, 5, 6, 7, 8]
SELECT date, timestamp, interval, day, first, values, user, all, left, `a.b` FROM VALUES (1, 2, 3, 4, 5, 6, 7, 8, 9, 10) t(date, timestamp, interval, day, first, values, user, all, left, `a.b`);
--= names ["date", "timestamp", "interval", "day", "first", "values", "user", "all", "left", "a.b"]
--= types ["int", "int", "int", "int", "int", "int", "int", "int", "int", "int"]
--= row [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
select /*+ BROADCAST(t), REPARTITION(3) */ a /* one /* two */ */ from values (1) as t(a) -- the end
;
--= names ["a"]
--= types ["int"]
--= row [1]
SELECT 1 AS 'a';
--= error [PARSE_SYNTAX_ERROR] Syntax error at or near ''a'': extra input ''a''.(line 1, pos 12)

-- Precedence.
SELECT 1 + 2 * 3, 2 * 3 % 4, 7 div 2 * 2, 1 | 2 & 3, 1 ^ 3 & 2, 1 | 2 ^ 3, 1 + 2 || 3, 1 < 2 = true, 1 + 1 & 3;
--= names ["(1 + (2 * 3))", "((2 * 3) % 4)", "((7 div 2) * 2)", "(1 | (2 & 3))", "(1 ^ (3 & 2))", "(1 | (2 ^ 3))", "concat((1 + 2), 3)", "((1 < 2) = true)", "((1 + 1) & 3)"]
--= types ["int", "int", "bigint", "int", "int", "int", "string", "boolean", "int"]
--= row [7, 2, 6, 3, 3, 1, "33", true, 2]
SELECT NOT 1 = 2, ! true OR true, true OR true AND false, NOT NULL IS NULL, 1 BETWEEN 0 AND 2 AND false, 1 = 1 IS NULL;
--= names ["(NOT (1 = 2))", "((NOT true) OR true)", "(true OR (true AND false))", "(NOT (NULL IS NULL))", "(((1 >= 0) AND (1 <= 2)) AND false)", "((1 = 1) IS NULL)"]
--= types ["boolean", "boolean", "boolean", "boolean", "boolean", "boolean"]
--= row [true, true, true, false, false, false]
SELECT true AND true AND false AND true AND false, 1 == 1, 1 <> 1, 1 != 2, 1 !< 2, 1 !> 2, NULL <=> NULL;
--= names ["(((true AND true) AND false) AND (true AND false))", "(1 = 1)", "(NOT (1 = 1))", "(NOT (1 = 2))", "(1 >= 2)", "(1 <= 2)", "(NULL <=> NULL)"]
--= types ["boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean"]
--= row [false, true, false, true, false, true, true]
SELECT 1 IS DISTINCT FROM NULL, 1 IS NOT DISTINCT FROM 1, NULL IS TRUE, NULL IS NOT FALSE, NULL IS UNKNOWN, 1 IS NOT NULL;
--= names ["(NOT (1 <=> NULL))", "(1 <=> 1)", "(NULL <=> true)", "(NOT (NULL <=> false))", "(NULL IS NULL)", "(1 IS NOT NULL)"]
--= types ["boolean", "boolean", "boolean", "boolean", "boolean", "boolean"]
--= row [true, true, false, true, true, true]
SELECT 1 NOT BETWEEN 2 AND 3, 1 NOT IN (2, NULL), 'a' NOT LIKE 'b', 'a' NOT RLIKE 'b', 'a' REGEXP 'a', 'A' ILIKE 'a', '%' LIKE '!%' ESCAPE '!';
--= names ["(NOT ((1 >= 2) AND (1 <= 3)))", "(NOT (1 IN (2, NULL)))", "(NOT a LIKE b)", "(NOT RLIKE(a, b))", "RLIKE(a, a)", "ilike(A, a)", "% LIKE !%"]
--= types ["boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean"]
--= row [true, null, true, true, true, true, true]
SELECT 'ab' LIKE ANY ('x%', 'a%') AS a, 'ab' LIKE ALL ('%b', 'x%') AS b, 'ab' NOT LIKE ALL ('x', 'y') AS c, 'ab' NOT LIKE SOME ('ab', NULL) AS d, 'Ab' ILIKE ANY ('a_') AS e;
--= names ["a", "b", "c", "d", "e"]
--= types ["boolean", "boolean", "boolean", "boolean", "boolean"]
--= row [true, false, true, null, true]
SELECT CASE 1 WHEN 2 THEN 'a' WHEN 1 THEN 'b' END, CASE WHEN 1 = NULL THEN 1 ELSE 2.5 END;
--= names ["CASE WHEN (1 = 2) THEN a WHEN (1 = 1) THEN b END", "CASE WHEN (1 = NULL) THEN 1 ELSE 2.5 END"]
--= types ["string", "decimal(11,1)"]
--= row ["b", 2.5]

-- Calls with keywords.
SELECT position('a' IN 'ba') AS a, substring('hello' FROM 2 FOR 3) AS b, substr('hello' FROM -2) AS c, overlay('hello' PLACING 'X' FROM 2 FOR 3) AS d;
--= names ["a", "b", "c", "d"]
--= types ["int", "string", "string", "string"]
--= row [2, "ell", "lo", "hXo"]
SELECT trim(LEADING 'x' FROM 'xax') AS a, trim(TRAILING 'x' FROM 'xax') AS b, trim(BOTH FROM ' a ') AS c, trim('x' FROM 'xax') AS d;
--= names ["a", "b", "c", "d"]
--= types ["string", "string", "string", "string"]
--= row ["ax", "xa", "a", "a"]
SELECT extract(year FROM DATE '2025-03-02'), timestampadd(DAY, 1, TIMESTAMP '2025-03-02') AS a, datediff(HOUR, TIMESTAMP '2025-03-02', TIMESTAMP '2025-03-03') AS b;
--= names ["extract(year FROM DATE '2025-03-02')", "a", "b"]
--= types ["int", "timestamp", "bigint"]
--= row [2025, "2025-03-03 00:00:00.000000", 24]
SELECT date_add(day, 1) FROM VALUES (DATE '2025-03-02') t(day);
--= names ["date_add(day, 1)"]
--= types ["date"]
--= row ["2025-03-03"]
SELECT CAST(array(1) AS ARRAY < BIGINT >), CAST(1.25 AS decimal(3, 1)), try_cast('x' AS int), CAST(struct(1) AS STRUCT<`a b`: STRING>);
--= names ["array(1)", "CAST(1.25 AS DECIMAL(3,1))", "TRY_CAST(x AS INT)", "struct(1)"]
--= types ["array<bigint>", "decimal(3,1)", "int", "struct<a b:string>"]
--= row [[1], 1.3, null, {"a b":"1"}]
SELECT (a, b + 1, s.x, CAST(a AS BIGINT)) AS r, struct(a AS z, s['x']) AS q, struct(*) AS everything FROM VALUES (1, 2, named_struct('x', 3)) t(a, b, s);
--= names ["r", "q", "everything"]
--= types ["struct<a:int,col2:int,x:int,col4:bigint>", "struct<z:int,x:int>", "struct<a:int,b:int,s:struct<x:int>>"]
--= row [{"a":1,"col2":3,"x":3,"col4":1}, {"z":1,"x":3}, {"a":1,"b":2,"s":{"x":3}}]
SELECT transform(array(1, 2), x -> transform(array(10), (y, i) -> x + y + i + a)) AS v, transform(array(5), a -> a) AS w FROM VALUES (100) t(a);
--= names ["v", "w"]
--= types ["array<array<int>>", "array<int>"]
--= row [[[111],[112]], [5]]

-- Forms of a query.
VALUES (1, 'a'), (2.5, NULL);
--= names ["col1", "col2"]
--= types ["decimal(11,1)", "string"]
--= row [1.0, "a"]
--= row [2.5, null]
VALUES 1, 2 AS t(x);
--= names ["x"]
--= types ["int"]
--= row [1]
--= row [2]
SELECT * FROM (VALUES (1), (2)) AS t(x);
--= names ["x"]
--= types ["int"]
--= row [1]
--= row [2]
SELECT * FROM VALUES (1), ('a');
--= error [INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE] Invalid inline table. Found incompatible types in the column `col1` for inline table.; line 1 pos 14
SELECT * FROM VALUES (1, 2), (3);
--= error [INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH] Invalid inline table. Inline table expected 2 columns but found 1 columns in row 1.; line 1 pos 14
FROM VALUES (1, 2) t(a, b) SELECT b WHERE a = 1;
--= names ["b"]
--= types ["int"]
--= row [2]
WITH t(x) AS (SELECT 1) TABLE t;
--= names ["x"]
--= types ["int"]
--= row [1]
((SELECT 1) UNION ALL (SELECT 2)) ORDER BY 1;
--= names ["1"]
--= types ["int"]
--= row [1]
--= row [2]
SELECT ((SELECT 1) + 2) AS a, 1 IN ((SELECT 1), 2) AS b, 2 IN ((SELECT 1) UNION (SELECT 2)) AS c;
--= names ["a", "b", "c"]
--= types ["int", "boolean", "boolean"]
--= row [3, true, true]
SELECT * FROM ((SELECT 1 a) t JOIN (SELECT 2 b) u);
--= names ["a", "b"]
--= types ["int", "int"]
--= row [1, 2]
SELECT * FROM range(3);
--= names ["id"]
--= types ["bigint"]
--= row [0]
--= row [1]
--= row [2]
SELECT * FROM range(7, 1, -2, 4) r(x);
--= names ["x"]
--= types ["bigint"]
--= row [7]
--= row [5]
--= row [3]
-- refused
SELECT * FROM (SELECT * FROM range(10)) TABLESAMPLE (50 PERCENT) REPEATABLE (1);
--= names ["id"]
--= types ["bigint"]
--= row [2]
--= row [3]
--= row [6]
--= row [7]
--= row [8]
SELECT 1 FROM range(1) QUALIFY true;
--= error [PARSE_SYNTAX_ERROR] Syntax error at or near 'true': extra input 'true'.(line 1, pos 31)
WITH t AS (SELECT * FROM range(10)) SELECT count(t.id) FROM t TABLESAMPLE (3 ROWS);
--= names ["count(id)"]
--= types ["bigint"]
--= row [3]
WITH t AS (SELECT * FROM VALUES (1, 10, 'x'), (1, 20, 'y'), (2, 5, NULL), (NULL, 7, 'x') t(a, b, c))
SELECT c LIKE ANY ('x'), c NOT ILIKE ALL ('X', 'z') FROM t;
--= names ["likeany(c)", "notlikeall(lower(c))"]
--= types ["boolean", "boolean"]
--= row [true, false]
--= row [false, true]
--= row [null, null]
--= row [true, false]
