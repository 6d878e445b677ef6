SELECT get_json_object(j, '$'), get_json_object(j, '$.a'), get_json_object(j, '$.a.b'), get_json_object(j, '$.a[1]'), get_json_object(j, '$[0]'), json_array_length(j), json_object_keys(j) FROM VALUES
  ('{"a": {"b": "é\\n\\u00e9\\/"}, "c": "😀\\u0001"}'), ('{"a": [1, 1.10, 1e2, -0, 1e999, 2e23, 12345678901234567890]}'), ('{"a": null, "a": true, "a": 2}'), ('{\'a\': \'x\ty\'} and more'), ('{"a": "null"}'),
  ('[null, [1]]'), ('[]'), ('{}'), ('"text"'), ('12'), ('12x'), ('null'), ('{"a": 1,}'), ('{"a": 1, "b": 01}'), ('{"a": NaN}'), ('{a: 1}'), ('{"a": 1'), (''), (NULL) t(j);
--= names ["get_json_object(j, $)", "get_json_object(j, $.a)", "get_json_object(j, $.a.b)", "get_json_object(j, $.a[1])", "get_json_object(j, $[0])", "json_array_length(j)", "json_object_keys(j)"]
--= types ["string", "string", "string", "string", "string", "int", "array<string>"]
--= row ["{\"a\":{\"b\":\"é\\né/\"},\"c\":\"\\uD83D\\uDE00\\u0001\"}", "{\"b\":\"é\\né/\"}", "é\né/", null, null, null, ["a","c"]]
--= row ["{\"a\":[1,1.1,100.0,0,\"Infinity\",1.9999999999999998E23,12345678901234567890]}", "[1,1.1,100.0,0,\"Infinity\",1.9999999999999998E23,12345678901234567890]", null, "1.1", null, null, ["a"]]
--= row ["{\"a\":null,\"a\":true,\"a\":2}", "true", null, null, null, null, ["a","a","a"]]
--= row ["{\"a\":\"x\\ty\"}", "x\ty", null, null, null, null, ["a"]]
--= row ["{\"a\":\"null\"}", "null", null, null, null, null, ["a"]]
--= row ["[null,[1]]", null, null, null, "null", 2, null]
--= row ["[]", null, null, null, null, 0, null]
--= row ["{}", null, null, null, null, null, []]
--= row ["text", null, null, null, null, null, null]
--= row ["12", null, null, null, null, null, null]
--= row [null, null, null, null, null, null, null]
--= row ["null", null, null, null, null, null, null]
--= row [null, null, null, null, null, null, null]
--= row [null, null, null, null, null, null, null]
--= row [null, null, null, null, null, null, null]
--= row [null, null, null, null, null, null, null]
--= row [null, null, null, null, null, null, null]
--= row [null, null, null, null, null, null, null]
--= row [null, null, null, null, null, null, null]
SELECT p, get_json_object('{"a": [{"b": "😀", "c": [1, 2]}, {"b": "y", "c": [[3]]}, {"d": "z"}], "k.l": 1, "m n": 2}', p) FROM VALUES
  ('$.a[*].b'), ('$.a[*].d'), ('$.a[*].x'), ('$.a[*].c[*]'), ('$.a[0].c[*]'), ('$.a[1].c[*][*]'), ('$.a[1].c[0][*]'), ('$.a.b'), ('$.a[9]'), ('$.a[-1]'), ('$[\'k.l\']'), ('$["k.l"]'), ('$.m n'), ('$.A'), ('$.*'), ('$..b'), ('a'), (''), (NULL) t(p);
--= names ["p", "get_json_object({\"a\": [{\"b\": \"😀\", \"c\": [1, 2]}, {\"b\": \"y\", \"c\": [[3]]}, {\"d\": \"z\"}], \"k.l\": 1, \"m n\": 2}, p)"]
--= types ["string", "string"]
--= row ["$.a[*].b", "[\"😀\",\"y\"]"]
--= row ["$.a[*].d", "\"z\""]
--= row ["$.a[*].x", null]
--= row ["$.a[*].c[*]", "[[1,2],[[3]]]"]
--= row ["$.a[0].c[*]", "[1,2]"]
--= row ["$.a[1].c[*][*]", "[3]"]
--= row ["$.a[1].c[0][*]", "[3]"]
--= row ["$.a.b", null]
--= row ["$.a[9]", null]
--= row ["$.a[-1]", null]
--= row ["$['k.l']", "1"]
--= row ["$[\"k.l\"]", null]
--= row ["$.m n", "2"]
--= row ["$.A", null]
--= row ["$.*", null]
--= row ["$..b", null]
--= row ["a", null]
--= row ["", null]
--= row [null, null]
-- refused
SELECT get_json_object('["\\ud83d", 1]', '$');
--= names ["get_json_object([\"\\ud83d\", 1], $)"]
--= types ["string"]
--= row ["[\"\\uD83D\",1]"]

SELECT from_json(j, 'n INT, s STRING, x DOUBLE, d DECIMAL(4, 1), b BOOLEAN, t TINYINT') FROM VALUES
  ('{"n": 1, "s": "é", "x": 1, "d": 1.25, "b": true, "t": 200, "other": []}'), ('{"n": "1", "s": {"a": [1.50, null]}, "x": "NaN", "d": "1,2.5", "b": 1}'), ('{"n": 1.0, "s": 1e2, "x": "1", "d": 1000, "N": 2}'),
  ('{"n": 3000000000, "x": -Infinity, "s": null, "d": -0.04}'), ('{\'n\': 1, "n": "x"} more'), ('{"n": 1, "s": "cut'), ('{"n": 1,}'), ('[{"n": 1}]'), ('null'), ('nonsense'), (' '), (NULL) t(j);
--= names ["from_json(j)"]
--= types ["struct<n:int,s:string,x:double,d:decimal(4,1),b:boolean,t:tinyint>"]
--= row [{"n":1,"s":"é","x":1.0,"d":1.3,"b":true,"t":-56}]
--= row [{"n":null,"s":"{\"a\":[1.5,null]}","x":"NaN","d":12.5,"b":null,"t":null}]
--= row [{"n":null,"s":"100.0","x":null,"d":null,"b":null,"t":null}]
--= row [{"n":null,"s":null,"x":"-Infinity","d":0.0,"b":null,"t":null}]
--= row [{"n":1,"s":null,"x":null,"d":null,"b":null,"t":null}]
--= row [{"n":null,"s":null,"x":null,"d":null,"b":null,"t":null}]
--= row [{"n":null,"s":null,"x":null,"d":null,"b":null,"t":null}]
--= row [{"n":null,"s":null,"x":null,"d":null,"b":null,"t":null}]
--= row [{"n":null,"s":null,"x":null,"d":null,"b":null,"t":null}]
--= row [{"n":null,"s":null,"x":null,"d":null,"b":null,"t":null}]
--= row [null]
--= row [null]
SELECT from_json(j, 'STRUCT<a: ARRAY<BIGINT>, m: MAP<STRING, ARRAY<FLOAT>>, `s t`: STRUCT<x: INT, y: INT>>') FROM VALUES
  ('{"a": [1, null], "m": {"k": [1.1], "l": null}, "s t": {"x": "no", "y": 2}}'), ('{"a": [1, "x"], "m": {}, "s t": {}}'), ('{"a": 1, "m": [], "s t": null}'), ('{"a": [1') t(j);
--= names ["from_json(j)"]
--= types ["struct<a:array<bigint>,m:map<string,array<float>>,s t:struct<x:int,y:int>>"]
--= row [{"a":[1,null],"m":{"k":[1.1],"l":null},"s t":{"x":null,"y":2}}]
--= row [{"a":null,"m":{},"s t":{"x":null,"y":null}}]
--= row [{"a":null,"m":null,"s t":null}]
--= row [{"a":null,"m":null,"s t":null}]
SELECT from_json(j, 'ARRAY<STRUCT<a: INT>>'), from_json(j, 'MAP<STRING, STRING>'), from_json(j, 'array<string>') FROM VALUES ('[{"a": 1}, null, {"a": "x"}]'), ('{"a": 1}'), ('[1]'), ('[]'), ('[{'), ('null'), (NULL) t(j);
--= names ["from_json(j)", "entries", "from_json(j)"]
--= types ["array<struct<a:int>>", "map<string,string>", "array<string>"]
--= row [[{"a":1},null,{"a":null}], null, ["{\"a\":1}",null,"{\"a\":\"x\"}"]]
--= row [[{"a":1}], {"a":"1"}, null]
--= row [null, null, ["1"]]
--= row [[], null, []]
--= row [null, null, null]
--= row [null, null, null]
--= row [null, null, null]
SELECT from_json(j, 'd DATE, t TIMESTAMP') FROM VALUES ('{"d": "2025-03-02", "t": "2025-03-02T01:02:03.456789+01:00"}'), ('{"d": "2025-03-02 01:02:03", "t": "2025-03-02"}'), ('{"d": 3, "t": 1700000000}'),
  ('{"d": "", "t": "soon"}'), ('{"d": "@1", "t": "@1"}'), ('{"d": "today", "t": 1.5}') t(j);
--= names ["from_json(j)"]
--= types ["struct<d:date,t:timestamp>"]
--= row [{"d":"2025-03-02","t":"2025-03-02 00:02:03.456789"}]
--= row [{"d":"2025-03-02","t":"2025-03-02 00:00:00.000000"}]
--= row [{"d":null,"t":"2023-11-14 22:13:20.000000"}]
--= row [{"d":null,"t":null}]
--= row [{"d":null,"t":null}]
--= row [{"d":null,"t":null}]
SELECT from_json('{"d": "02.03.2025", "t": "02/03/2025 14"}', 'd DATE, t TIMESTAMP', map('dateFormat', 'dd.MM.yyyy', 'timestampFormat', 'dd/MM/yyyy HH')), from_json('{"t": "epoch"}', 't TIMESTAMP'),
  from_json('{"a": [1]}', schema_of_json('{"a": [2]}')).a[0];
--= names ["from_json({\"d\": \"02.03.2025\", \"t\": \"02/03/2025 14\"})", "from_json({\"t\": \"epoch\"})", "from_json({\"a\": [1]}).a[0]"]
--= types ["struct<d:date,t:timestamp>", "struct<t:timestamp>", "bigint"]
--= row [{"d":"2025-03-02","t":"2025-03-02 14:00:00.000000"}, {"t":null}, 1]
-- refused
SELECT from_json('{"a": 1, "b": {"c": 1,}}', 'a INT, b STRUCT<c: INT>');
--= names ["from_json({\"a\": 1, \"b\": {\"c\": 1,}})"]
--= types ["struct<a:int,b:struct<c:int>>"]
--= row [{"a":1,"b":null}]
-- refused
SELECT from_json('{"m": {"k": "x"}, "a": 1}', 'a INT, m MAP<STRING, INT>');
--= names ["from_json({\"m\": {\"k\": \"x\"}, \"a\": 1})"]
--= types ["struct<a:int,m:map<string,int>>"]
--= row [{"a":1,"m":null}]
-- refused
SELECT from_json('{}', 'a INT', map('mode', 'FAILFAST'));
--= names ["from_json({})"]
--= types ["struct<a:int>"]
--= row [{"a":null}]
-- refused
SELECT from_json('{"d": "20250302"}', 'd DATE');
--= names ["from_json({\"d\": \"20250302\"})"]
--= types ["struct<d:date>"]
--= row [{"d":"+57413-06-12"}]
SELECT from_json('{}', 'a INTEGRAL');
--= error [PARSE_SYNTAX_ERROR] Syntax error at or near 'INTEGRAL': extra input 'INTEGRAL'.; line 1 pos 7
SELECT schema_of_json('{"b": 1, "a": [1, 2.5], "c": null, "d": {"x y": "s", "1": true}, "e": [], "f": [1, "a"], "g": [{"x": 1}, {"y": "", "x": 1.5}]}'), schema_of_json('[[1]]'), schema_of_json('1');
--= names ["schema_of_json({\"b\": 1, \"a\": [1, 2.5], \"c\": null, \"d\": {\"x y\": \"s\", \"1\": true}, \"e\": [], \"f\": [1, \"a\"], \"g\": [{\"x\": 1}, {\"y\": \"\", \"x\": 1.5}]})", "schema_of_json([[1]])", "schema_of_json(1)"]
--= types ["string", "string", "string"]
--= row ["STRUCT<a: ARRAY<DOUBLE>, b: BIGINT, c: STRING, d: STRUCT<`1`: BOOLEAN, `x y`: STRING>, e: ARRAY<STRING>, f: ARRAY<STRING>, g: ARRAY<STRUCT<x: DOUBLE, y: STRING>>>", "ARRAY<ARRAY<BIGINT>>", "BIGINT"]

SELECT to_json(named_struct('s', s, 'n', n, 'a', array(s, NULL), 'm', map('k"', n), 'inner', if(n > 0, named_struct('x', s), NULL))), to_json(array(n)), to_json(struct(s, n), map('ignoreNullFields', 'false'))
  FROM VALUES ('é"\\/\n\u0001\u001f😀', 1), ('', -1), (NULL, NULL) t(s, n);
--= names ["to_json(named_struct(s, s, n, n, a, array(s, NULL), m, map(k\", n), inner, (IF((n > 0), named_struct(x, s), NULL))))", "to_json(array(n))", "to_json(struct(s, n))"]
--= types ["string", "string", "string"]
--= row ["{\"s\":\"é\\\"\\\\/\\n\\u0001\\u001F😀\",\"n\":1,\"a\":[\"é\\\"\\\\/\\n\\u0001\\u001F😀\",null],\"m\":{\"k\\\"\":1},\"inner\":{\"x\":\"é\\\"\\\\/\\n\\u0001\\u001F😀\"}}", "[1]", "{\"s\":\"é\\\"\\\\/\\n\\u0001\\u001F😀\",\"n\":1}"]
--= row ["{\"s\":\"\",\"n\":-1,\"a\":[\"\",null],\"m\":{\"k\\\"\":-1}}", "[-1]", "{\"s\":\"\",\"n\":-1}"]
--= row ["{\"a\":[null,null],\"m\":{\"k\\\"\":null}}", "[null]", "{\"s\":null,\"n\":null}"]
SELECT to_json(array(1e10, 1.5D, double('nan'), double('-inf'))), to_json(array(1.1F)), to_json(array(1.10, 0.5)), to_json(array(0.00000001)), to_json(array(X'6162')), to_json(array(true)), to_json(array()), to_json(map()),
  to_json(map(1.5, NULL)), to_json(CAST(NULL AS ARRAY<INT>)), to_json(named_struct('a', NULL)),
  to_json(struct(DATE '2025-03-02', TIMESTAMP '2025-03-02 01:02:03.456789', TIMESTAMP_NTZ '2025-03-02 01:02:03')), to_json(array(TIMESTAMP '2025-03-02 01:02:03'), map('timestampFormat', 'dd/MM/yyyy'));
--= names ["to_json(array(1.0E10, 1.5, nan, -inf))", "to_json(array(1.1))", "to_json(array(1.10, 0.5))", "to_json(array(1E-8))", "to_json(array(X'6162'))", "to_json(array(true))", "to_json(array())", "to_json(map())", "to_json(map(1.5, NULL))", "to_json(NULL)", "to_json(named_struct(a, NULL))", "to_json(struct(DATE '2025-03-02', TIMESTAMP '2025-03-02 01:02:03.456789', TIMESTAMP_NTZ '2025-03-02 01:02:03'))", "to_json(array(TIMESTAMP '2025-03-02 01:02:03'))"]
--= types ["string", "string", "string", "string", "string", "string", "string", "string", "string", "string", "string", "string", "string"]
--= row ["[1.0E10,1.5,\"NaN\",\"-Infinity\"]", "[1.1]", "[1.10,0.50]", "[1E-8]", "[\"YWI=\"]", "[true]", "[]", "{}", "{\"1.5\":null}", null, "{}", "{\"col1\":\"2025-03-02\",\"col2\":\"2025-03-02T01:02:03.456Z\",\"col3\":\"2025-03-02T01:02:03.000\"}", "[\"02/03/2025\"]"]
SELECT to_json(1);
--= error [DATATYPE_MISMATCH.INVALID_JSON_SCHEMA] Cannot resolve "to_json(1)" due to data type mismatch: Input schema "INT" must be a struct, an array or a map.; line 1 p
-- refused
SELECT to_json(map(DATE '2025-03-02', 1));
--= names ["to_json(map(DATE '2025-03-02', 1))"]
--= types ["string"]
--= row ["{\"20149\":1}"]

SET TIME ZONE 'Asia/Kolkata';
SELECT to_json(array(TIMESTAMP '2025-03-02 01:02:03')), from_json('{"t": "2025-03-02 01:02:03"}', 't TIMESTAMP');
--= names ["to_json(array(TIMESTAMP '2025-03-02 01:02:03'))", "from_json({\"t\": \"2025-03-02 01:02:03\"})"]
--= types ["string", "struct<t:timestamp>"]
--= row ["[\"2025-03-02T01:02:03.000+05:30\"]", {"t":"2025-03-01 19:32:03.000000"}]
