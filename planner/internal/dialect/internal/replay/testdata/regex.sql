-- A constant pattern goes to RE2 if it can, and one in a column never does.
SELECT s RLIKE '^a.c$', regexp(s, '\\bc'), regexp_like(s, '(?i)É|B'), s RLIKE '\\s', s RLIKE '(?s)a.c\\z', s RLIKE '(?m)^c$', s NOT RLIKE '', s RLIKE '^\\p{L}+$', s RLIKE '^[\\w&&[^b]]+\\Z'
  FROM VALUES ('abc'), ('abc\n'), ('abc\r\n'), ('abc\n\n'), ('a\rc'), ('a\u2028c'), ('a\u000bc'), ('aéc'), ('a😀c'), ('a-c'), (''), (NULL) t(s);
--= names ["RLIKE(s, ^a.c$)", "REGEXP(s, \\bc)", "REGEXP_LIKE(s, (?i)É|B)", "RLIKE(s, \\s)", "RLIKE(s, (?s)a.c\\z)", "RLIKE(s, (?m)^c$)", "(NOT RLIKE(s, ))", "RLIKE(s, ^\\p{L}+$)", "RLIKE(s, ^[\\w&&[^b]]+\\Z)"]
--= types ["boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean"]
--= row [true, false, true, false, true, false, false, true, false]
--= row [true, false, true, true, false, false, false, true, false]
--= row [true, false, true, true, false, false, false, true, false]
--= row [false, false, true, true, false, false, false, false, false]
--= row [false, true, false, true, true, true, false, false, false]
--= row [false, true, false, false, true, true, false, false, false]
--= row [true, true, false, true, true, false, false, false, false]
--= row [true, false, false, false, true, false, false, true, false]
--= row [true, true, false, false, true, false, false, false, false]
--= row [true, true, false, false, true, false, false, false, false]
--= row [false, false, false, false, false, false, false, false, false]
--= row [null, null, null, null, null, null, null, null, null]
SELECT regexp_replace(s, '\\d', 'x'), regexp_replace(s, '(\\w+)-(\\d+)?', '$2\\$\\\\$1$0'), regexp_replace(s, 'b*', '-'), regexp_replace(s, '^\\s+|\\s+$', ''), regexp_replace(s, '$', '!'),
  regexp_replace(s, '\\d(?=\\d{2})', '*'), regexp_replace(s, '(?<=[a-z])(?=\\d)', ' '), regexp_replace(s, '(.)\\1+', '$1'), regexp_replace(s, '[^\\p{Alnum}]', ''), regexp_replace(s, '^.', '_', 3), regexp_replace(s, '(\\d)', '$10')
  FROM VALUES ('ab-1234 c-'), (' abbc1 \n'), ('é-é'), ('ab'), (''), (NULL) t(s);
--= names ["regexp_replace(s, \\d, x, 1)", "regexp_replace(s, (\\w+)-(\\d+)?, $2\\$\\\\$1$0, 1)", "regexp_replace(s, b*, -, 1)", "regexp_replace(s, ^\\s+|\\s+$, , 1)", "regexp_replace(s, $, !, 1)", "regexp_replace(s, \\d(?=\\d{2}), *, 1)", "regexp_replace(s, (?<=[a-z])(?=\\d),  , 1)", "regexp_replace(s, (.)\\1+, $1, 1)", "regexp_replace(s, [^\\p{Alnum}], , 1)", "regexp_replace(s, ^., _, 3)", "regexp_replace(s, (\\d), $10, 1)"]
--= types ["string", "string", "string", "string", "string", "string", "string", "string", "string", "string", "string"]
--= row ["ab-xxxx c-", "1234$\\abab-1234 $\\cc-", "-a----1-2-3-4- -c---", "ab-1234 c-", "ab-1234 c-!", "ab-**34 c-", "ab-1234 c-", "ab-1234 c-", "ab1234c", "ab_1234 c-", "ab-10203040 c-"]
--= row [" abbcx \n", " abbc1 \n", "- -a--c-1- -\n-", "abbc1", " abbc1 !\n!", " abbc1 \n", " abbc 1 \n", " abc1 \n", "abbc1", " a_bc1 \n", " abbc10 \n"]
--= row ["é-é", "é-é", "-é---é-", "é-é", "é-é!", "é-é", "é-é", "é-é", "", "é-_", "é-é"]
--= row ["ab", "ab", "-a--", "ab", "ab!", "ab", "ab", "ab", "ab", "ab", "ab"]
--= row ["", "", "-", "", "!", "", "", "", "", "", ""]
--= row [null, null, null, null, null, null, null, null, null, null, null]
SELECT regexp_extract(s, '(\\d+)-(x)?'), regexp_extract(s, '(\\d+)-(x)?', 2), regexp_extract(s, '\\d*', 0), regexp_extract(s, '([^-]+)$'), regexp_extract(s, '(?<n>a|ab)(c|bcd)*+', 0), regexp_extract(s, '(\\d)+?-'),
  regexp_extract_all(s, '(\\d+)-(x)?', 2), regexp_extract_all(s, '(\\d*)'), regexp_extract_all(s, '\\b\\w', 0), regexp_count(s, '\\d'), regexp_count(s, 'x*'), regexp_substr(s, '\\d+'), regexp_substr(s, 'x*'), regexp_instr(s, '\\d')
  FROM VALUES ('12-x 345-'), ('abcd-é1\n'), ('none'), (''), (NULL) t(s);
--= names ["regexp_extract(s, (\\d+)-(x)?, 1)", "regexp_extract(s, (\\d+)-(x)?, 2)", "regexp_extract(s, \\d*, 0)", "regexp_extract(s, ([^-]+)$, 1)", "regexp_extract(s, (?<n>a|ab)(c|bcd)*+, 0)", "regexp_extract(s, (\\d)+?-, 1)", "regexp_extract_all(s, (\\d+)-(x)?, 2)", "regexp_extract_all(s, (\\d*), 1)", "regexp_extract_all(s, \\b\\w, 0)", "regexp_count(s, \\d)", "regexp_count(s, x*)", "regexp_substr(s, \\d+)", "regexp_substr(s, x*)", "regexp_instr(s, \\d, 0)"]
--= types ["string", "string", "string", "string", "string", "string", "array<string>", "array<string>", "array<string>", "int", "int", "string", "string", "int"]
--= row ["12", "x", "12", "", "", "2", ["x",""], ["12","","","","345","",""], ["1","x","3"], 5, 10, "12", null, 1]
--= row ["", "", "", "é1\n", "abcd", "", [], ["","","","","","","1","",""], ["a"], 1, 9, "1", null, 7]
--= row ["", "", "", "none", "", "", [], ["","","","",""], ["n"], 0, 5, null, null, 0]
--= row ["", "", "", "", "", "", [], [""], [], 0, 1, null, null, 0]
--= row [null, null, null, null, null, null, null, null, null, null, null, null, null, null]
SELECT s RLIKE p, regexp_extract(s, p, 0), regexp_extract_all(s, p, 0), regexp_replace(s, p, r), regexp_instr(s, p), split(s, p), split(s, p, 2) FROM VALUES
  ('a.b|c', '\\Q.\\E|[|]', '<$0>'), ('😀a1', '\\d', ''), ('aXbxc', '(?i:x)', '\\$'), ('abab', '(?:ab){2}|a', '-'), ('a]b-', '[]\\w-a&&[^b]]', '_'), ('a\tb\u00a0c', '\\h', ' '), ('AB', '\\x41\\u0042|\\0101', 'y'),
  ('aaab', '(?>a+)b|(?<!a)a', 'z'), ('a\r\nb\n', '(?m)$', ';'), ('abc', '', '-'), ('日本a', '\\p{IsHan}', '?'), ('a', NULL, 'x'), ('a', 'a', NULL) t(s, p, r);
--= names ["RLIKE(s, p)", "regexp_extract(s, p, 0)", "regexp_extract_all(s, p, 0)", "regexp_replace(s, p, r, 1)", "regexp_instr(s, p, 0)", "split(s, p, -1)", "split(s, p, 2)"]
--= types ["boolean", "string", "array<string>", "string", "int", "array<string>", "array<string>"]
--= row [true, ".", [".","|"], "a<.>b<|>c", 2, ["a","b","c"], ["a","b|c"]]
--= row [true, "1", ["1"], "😀a", 4, ["😀a",""], ["😀a",""]]
--= row [true, "X", ["X","x"], "a$b$c", 2, ["a","b","c"], ["a","bxc"]]
--= row [true, "abab", ["abab"], "-", 1, ["",""], ["",""]]
--= row [true, "a", ["a","]","-"], "__b_", 1, ["","","b",""], ["","]b-"]]
--= row [true, "\t", ["\t"," "], "a b c", 2, ["a","b","c"], ["a","b c"]]
--= row [true, "AB", ["AB"], "y", 1, ["",""], ["",""]]
--= row [true, "aaab", ["aaab"], "z", 1, ["",""], ["",""]]
--= row [true, "", ["","",""], "a;\r\nb;\n;", 2, ["a","\r\nb","\n",""], ["a","\r\nb\n"]]
--= row [true, "", ["","","",""], "-a-b-c-", 1, ["a","b","c"], ["a","b"]]
--= row [true, "日", ["日","本"], "??a", 1, ["","","a"], ["","本a"]]
--= row [null, null, null, null, null, null, null]
--= row [true, "a", ["a"], null, 1, ["",""], ["",""]]
SELECT split(s, ','), split(s, '\\|'), split(s, '\\s*[,|]\\s*'), split(s, ',', 2), split(s, ',', 0), split(s, ''), split(s, '', 2), split(s, '.'), split(s, ',')[1]
  FROM VALUES ('a,b , é|😀'), (',a,,'), (''), (NULL) t(s);
--= names ["split(s, ,, -1)", "split(s, \\|, -1)", "split(s, \\s*[,|]\\s*, -1)", "split(s, ,, 2)", "split(s, ,, 0)", "split(s, , -1)", "split(s, , 2)", "split(s, ., -1)", "split(s, ,, -1)[1]"]
--= types ["array<string>", "array<string>", "array<string>", "array<string>", "array<string>", "array<string>", "array<string>", "array<string>", "string"]
--= row [["a","b "," é|😀"], ["a,b , é","😀"], ["a","b","é","😀"], ["a","b , é|😀"], ["a","b "," é|😀"], ["a",",","b"," ",","," ","é","|","😀"], ["a",","], ["","","","","","","","","",""], "b "]
--= row [["","a","",""], [",a,,"], ["","a","",""], ["","a,,"], ["","a","",""], [",","a",",",","], [",","a"], ["","","","",""], "a"]
--= row [[""], [""], [""], [""], [""], [""], [""], [""], null]
--= row [null, null, null, null, null, null, null, null, null]
SELECT split('aBcD', '(?=[A-Z])'), split('abc', 'b*'), split('a1', '|'), split(123, 2), split('a', NULL), split('a', 'a', NULL), regexp_extract('a', '(a)', NULL), regexp_replace(1.50, 0, 1),
  regexp_replace('ab', '(?<first>a)', concat('$', '{first}!')), regexp_replace('😀 a', '^', '>'), regexp_instr('ab', '(a)(b)', 2);
--= names ["split(aBcD, (?=[A-Z]), -1)", "split(abc, b*, -1)", "split(a1, |, -1)", "split(123, 2, -1)", "split(a, NULL, -1)", "split(a, a, NULL)", "regexp_extract(a, (a), NULL)", "regexp_replace(1.50, 0, 1, 1)", "regexp_replace(ab, (?<first>a), concat($, {first}!), 1)", "regexp_replace(😀 a, ^, >, 1)", "regexp_instr(ab, (a)(b), 2)"]
--= types ["array<string>", "array<string>", "array<string>", "array<string>", "array<string>", "array<string>", "string", "string", "string", "string", "int"]
--= row [["a","Bc","D"], ["a","","c",""], ["a","1",""], ["1","3"], null, null, null, "1.51", "a!b", ">😀 a", 1]
SELECT regexp_replace('1234567.89', '(\\d)(?=(\\d{3})+\\.)', '$1,'), split('a,"b,c",d', ',(?=(?:[^"]*"[^"]*")*[^"]*$)'), '😀' RLIKE '^(?!.*x).*$', regexp_extract('10.0.0.1', '(\\d+\\.){3}\\d+', 1),
  regexp_replace('abcdefghijk', '(a)(b)(c)(d)(e)(f)(g)(h)(i)(j)(k)', '$11$12'), regexp_replace('a', 'a{1001}|a', 'x'), ':' RLIKE '[[:alpha:]]', '\u212a' RLIKE '(?i)k';
--= names ["regexp_replace(1234567.89, (\\d)(?=(\\d{3})+\\.), $1,, 1)", "split(a,\"b,c\",d, ,(?=(?:[^\"]*\"[^\"]*\")*[^\"]*$), -1)", "RLIKE(😀, ^(?!.*x).*$)", "regexp_extract(10.0.0.1, (\\d+\\.){3}\\d+, 1)", "regexp_replace(abcdefghijk, (a)(b)(c)(d)(e)(f)(g)(h)(i)(j)(k), $11$12, 1)", "regexp_replace(a, a{1001}|a, x, 1)", "RLIKE(:, [[:alpha:]])", "RLIKE(K, (?i)k)"]
--= types ["string", "array<string>", "boolean", "string", "string", "string", "boolean", "boolean"]
--= row ["1,234,567.89", ["a","\"b,c\"","d"], true, "0.", "ka2", "x", true, false]
SELECT like(s, 'a\\_%'), ilike(s, 'É_') FROM VALUES ('a_b'), ('ab'), ('éa'), (NULL) t(s);
--= names ["s LIKE a\\_%", "ilike(s, É_)"]
--= types ["boolean", "boolean"]
--= row [true, false]
--= row [false, false]
--= row [false, true]
--= row [null, null]
SELECT 'a' RLIKE '(';
--= error [INVALID_PARAMETER_VALUE.PATTERN] The value of parameter(s) `regexp` in `rlike` is invalid: '('.
SELECT 'a' RLIKE '[a';
--= error [INVALID_PARAMETER_VALUE.PATTERN] The value of parameter(s) `regexp` in `rlike` is invalid: '[a'.
SELECT 'a' RLIKE '*a';
--= error [INVALID_PARAMETER_VALUE.PATTERN] The value of parameter(s) `regexp` in `rlike` is invalid: '*a'.
SELECT regexp_extract('a', 'a');
--= error [INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX] The value of parameter(s) `idx` in `regexp_extract` is invalid: Expects group index between 0 and 0, but got 1.
SELECT regexp_replace('a', 'a', '$');
--= error Illegal group reference: group index is missing
SELECT regexp_replace('a', 'a', '$1');
--= error java.lang.IndexOutOfBoundsException: No group 1
SELECT regexp_replace('a', 'a', 'b', 0);
--= error [DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE] Cannot resolve "regexp_replace(a, a, b, 0)" due to data type mismatch: The position must be between (0, 2147483647] (curr
-- refused
SELECT 'a' RLIKE '(?x) a';
--= names ["RLIKE(a, (?x) a)"]
--= types ["boolean"]
--= row [true]
-- refused
SELECT 'a' RLIKE '(a*)*';
--= names ["RLIKE(a, (a*)*)"]
--= types ["boolean"]
--= row [true]
-- refused
SELECT 'a' RLIKE '\\R';
--= names ["RLIKE(a, \\R)"]
--= types ["boolean"]
--= row [false]
-- refused
SELECT regexp_extract('a-b-', '(?:(\\w)-)+', 1);
--= names ["regexp_extract(a-b-, (?:(\\w)-)+, 1)"]
--= types ["string"]
--= row ["b"]
-- refused
SELECT regexp_replace('😀', 'x*', '-');
--= names ["regexp_replace(😀, x*, -, 1)"]
--= types ["string"]
--= row ["-?-?-"]
