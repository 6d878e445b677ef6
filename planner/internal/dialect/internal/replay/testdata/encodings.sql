SELECT md5(s), sha(s), sha1(s), sha2(s, 224), sha2(s, 256), sha2(s, 1), crc32(s), hex(s), base64(s), unbase64(base64(s)), url_encode(s), url_decode(url_encode(s))
  FROM VALUES ('a b*~+/é😀'), (''), (NULL) t(s);
--= names ["md5(s)", "sha(s)", "sha1(s)", "sha2(s, 224)", "sha2(s, 256)", "sha2(s, 1)", "crc32(s)", "hex(s)", "base64(s)", "unbase64(base64(s))", "url_encode(s)", "url_decode(url_encode(s))"]
--= types ["string", "string", "string", "string", "string", "string", "bigint", "string", "string", "binary", "string", "string"]
--= row ["0a9dfb4ab87db93e52a6df02029b8bbc", "dfa6db9aaab16292f0ee269d6da908ec4d6aea3f", "dfa6db9aaab16292f0ee269d6da908ec4d6aea3f", "e787000bf4ba42b33b9df4a53230753f479da6eb5ddcf880a882e2fc", "33ed3c8e33ebed6291be50b88df887de170c986372d616e26db1a4a0dae99027", null, 4281202390, "6120622A7E2B2FC3A9F09F9880", "YSBiKn4rL8Op8J+YgA==", "YSBiKn4rL8Op8J+YgA==", "a+b*%7E%2B%2F%C3%A9%F0%9F%98%80", "a b*~+/é😀"]
--= row ["d41d8cd98f00b204e9800998ecf8427e", "da39a3ee5e6b4b0d3255bfef95601890afd80709", "da39a3ee5e6b4b0d3255bfef95601890afd80709", "d14a028c2a3a2bc9476102bb288234c415a2b01f828ea62ac5b3e42f", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", null, 0, "", "", "", "", ""]
--= row [null, null, null, null, null, null, null, null, null, null, null, null]
SELECT sha2('a', 0), sha2(X'FF', 384), sha2('a', 512), sha2('a', NULL), md5(X'00FF'), base64(repeat('a', 57)), base64(repeat('a', 115)), hex(17), hex(-1), hex(0), hex(X'00FF'), hex(2.9), hex('17'), hex(NULL);
--= names ["sha2(a, 0)", "sha2(X'FF', 384)", "sha2(a, 512)", "sha2(a, NULL)", "md5(X'00FF')", "base64(repeat(a, 57))", "base64(repeat(a, 115))", "hex(17)", "hex(-1)", "hex(0)", "hex(X'00FF')", "hex(2.9)", "hex(17)", "hex(NULL)"]
--= types ["string", "string", "string", "string", "string", "string", "string", "string", "string", "string", "string", "string", "string", "string"]
--= row ["ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb", "43950796d9883503655e35b5190aee687a2dd99f265012625b95753978e4efff3e8414d178a6e2318480d8eb6ddee643", "1f40fc92da241694750979ee6cf582f2d5d7d28e18335de05abc54d0560e0f5302860c652bf08d560252aa5e74210546f369fbbbce8c12cfc7957b2652fe9a75", null, "d07d34efac6328007ad67c7e0a985e00", "YWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFh", "YWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFh\r\nYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFh\r\nYQ==", "11", "FFFFFFFFFFFFFFFF", "0", "00FF", "2", "3137", null]
SELECT unhex(s), try_to_binary(s), try_to_binary(s, 'BASE64'), try_to_binary(s, 'utf-8') FROM VALUES ('00fF'), ('abc'), ('Y Q=='), ('YQ='), ('Y'), ('é'), (''), (NULL) t(s);
--= names ["unhex(s)", "try_to_binary(s)", "try_to_binary(s, BASE64)", "try_to_binary(s, utf-8)"]
--= types ["binary", "binary", "binary", "binary"]
--= row ["AP8=", "AP8=", "00fF", "MDBmRg=="]
--= row ["Crw=", "Crw=", "abc=", "YWJj"]
--= row [null, null, "YQ==", "WSBRPT0="]
--= row [null, null, null, "WVE9"]
--= row [null, null, null, "WQ=="]
--= row [null, null, null, "w6k="]
--= row ["", "", "", ""]
--= row [null, null, null, null]
SELECT unbase64('Y Q*=='), unbase64('YWI'), to_binary('6162'), to_binary('YQ==', 'base64'), to_binary('é', 'utf8'), to_binary(NULL), url_decode('a+%FF%c3%A9');
--= names ["unbase64(Y Q*==)", "unbase64(YWI)", "to_binary(6162)", "to_binary(YQ==, base64)", "to_binary(é, utf8)", "to_binary(NULL)", "url_decode(a+%FF%c3%A9)"]
--= types ["binary", "binary", "binary", "binary", "binary", "binary", "string"]
--= row ["YQ==", "YWI=", "YWI=", "YQ==", "w6k=", null, "a �é"]
SELECT unbase64('YQ=');
--= error Input byte array has wrong 4-byte ending unit
SELECT to_binary('xyz');
--= error [CONVERSION_INVALID_INPUT] The value 'xyz' ('HEX') cannot be converted to "BINARY" because it is malformed. Correct the value as per the syntax, or change its f
SELECT url_decode('100%');
--= error [CANNOT_DECODE_URL] The provided URL cannot be decoded: 100%. Please ensure that the URL is properly formatted and try again.
SELECT encode('aé😀', c), decode(encode('aé😀', c), c), encode('', c) FROM VALUES ('utf-8'), ('US-ASCII'), ('ISO-8859-1'), ('UTF-16'), ('UTF-16BE'), ('utf-16le'), (NULL) t(c);
--= names ["encode(aé😀, c)", "decode(encode(aé😀, c), c)", "encode(, c)"]
--= types ["binary", "string", "binary"]
--= row ["YcOp8J+YgA==", "aé😀", ""]
--= row ["YT8/", "a??", ""]
--= row ["Yek/", "aé?", ""]
--= row ["/v8AYQDp2D3eAA==", "aé😀", ""]
--= row ["AGEA6dg93gA=", "aé😀", ""]
--= row ["YQDpAD3YAN4=", "aé😀", ""]
--= row [null, null, null]
SELECT decode(X'FF61C3E282', 'UTF-8'), decode(X'EDA080F09F98', 'UTF-8'), decode(X'FF61', 'US-ASCII'), decode(X'FFFE6100', 'UTF-16');
--= names ["decode(X'FF61C3E282', UTF-8)", "decode(X'EDA080F09F98', UTF-8)", "decode(X'FF61', US-ASCII)", "decode(X'FFFE6100', UTF-16)"]
--= types ["string", "string", "string", "string"]
--= row ["�a��", "��", "�a", "a"]
-- refused
SELECT encode('a', 'Shift_JIS');
--= names ["encode(a, Shift_JIS)"]
--= types ["binary"]
--= row ["YQ=="]
SELECT decode(n, 1, 'one', 2.0, 'two', NULL, 'none', 'many'), decode(n, 1, 10), decode(n, 1, 10, 0.5) FROM VALUES (1), (2), (3), (NULL) t(n);
--= names ["decode(n, 1, one, 2.0, two, NULL, none, many)", "decode(n, 1, 10)", "decode(n, 1, 10, 0.5)"]
--= types ["string", "string", "decimal(11,1)"]
--= row ["one", "10", 10.0]
--= row ["two", null, 0.5]
--= row ["many", null, 0.5]
--= row ["none", null, 0.5]

SELECT hash(s), xxhash64(s), hash(n, s), xxhash64(n, s), hash(bigint(n), tinyint(n), n > 0), xxhash64(bigint(n), smallint(n)), hash(array(s, NULL, s), named_struct('a', n, 'b', array(n))), xxhash64(array(array(n)), binary(s))
  FROM VALUES ('abcdé', 1), ('', -300), ('a longer text, of more than 32 bytes', 2147483647), (NULL, NULL) t(s, n);
--= names ["hash(s)", "xxhash64(s)", "hash(n, s)", "xxhash64(n, s)", "hash(n, n, (n > 0))", "xxhash64(n, n)", "hash(array(s, NULL, s), named_struct(a, n, b, array(n)))", "xxhash64(array(array(n)), s)"]
--= types ["int", "bigint", "int", "bigint", "int", "bigint", "int", "bigint"]
--= row [1633936390, 6842414003941456767, 1536460033, -3194096352466603362, -383080870, 5986642287525340116, 1031055837, -3194096352466603362]
--= row [142593372, -7444071767201028348, -298253431, 14897100030172464, -649667174, 6119664824643642136, 2018752393, 14897100030172464]
--= row [181751950, -5761949649203440530, -2038297860, 5698575021357502655, 1979923481, 2020788892388539562, 1207377166, 5698575021357502655]
--= row [42, 42, 42, 42, 42, 42, 42, 42]
SELECT hash(x), hash(float(x)), xxhash64(x, float(x)), hash(CAST(x AS DECIMAL(9, 2))), hash(CAST(x AS DECIMAL(30, 2))), xxhash64(CAST(x AS DECIMAL(30, 0)))
  FROM VALUES (1.28D), (-1.28D), (-129D), (0D), (-0.0D), (double('nan')), (NULL) t(x);
--= names ["hash(x)", "hash(x)", "xxhash64(x, x)", "hash(CAST(x AS DECIMAL(9,2)))", "hash(CAST(x AS DECIMAL(30,2)))", "xxhash64(CAST(x AS DECIMAL(30,0)))"]
--= types ["int", "int", "bigint", "int", "int", "bigint"]
--= row [397956399, -1883193852, -4315603558784712040, -1794377518, -544401882, 6668291691252061002]
--= row [-567160591, 2060875164, -8893838244290691443, 684229342, 775851899, -4006032525457443936]
--= row [-881377488, 976510051, 730577736903446555, 144720113, -1416504010, -6459515886037897956]
--= row [-1670924195, 933211791, 8050503502868583368, -1670924195, -783713497, -8959994473701255385]
--= row [-1670924195, 933211791, 8050503502868583368, -1670924195, -783713497, -8959994473701255385]
--= row [-1281358385, -349261430, -5643659355131923893, 42, 42, 42]
--= row [42, 42, 42, 42, 42, 42]
SELECT hash(NULL), hash(array()), hash(CAST(NULL AS ARRAY<INT>)), hash(DATE '1969-03-02', TIMESTAMP '2025-03-02 01:02:03.456', TIMESTAMP_NTZ '2025-03-02 01:02:03'), xxhash64(DATE '2025-03-02');
--= names ["hash(NULL)", "hash(array())", "hash(NULL)", "hash(DATE '1969-03-02', TIMESTAMP '2025-03-02 01:02:03.456', TIMESTAMP_NTZ '2025-03-02 01:02:03')", "xxhash64(DATE '2025-03-02')"]
--= types ["int", "int", "int", "int", "bigint"]
--= row [42, 42, 42, -1005118830, 4767017278198591633]
SELECT hash(map(1, 2));
--= error [DATATYPE_MISMATCH.HASH_MAP_TYPE] Cannot resolve "hash(map(1, 2))" due to data type mismatch: Input to the function `hash` cannot contain elements of the "MAP" 

SELECT parse_url(u, 'PROTOCOL'), parse_url(u, 'AUTHORITY'), parse_url(u, 'USERINFO'), parse_url(u, 'HOST'), parse_url(u, 'PATH'), parse_url(u, 'FILE'), parse_url(u, 'QUERY'), parse_url(u, 'REF'),
  parse_url(u, 'QUERY', 'k'), parse_url(u, 'HOST', 'k'), parse_url(u, 'host') FROM VALUES
  ('https://ann:pw@shop.example:8080/a/é%20b?kk=1&k=x+y&k=2#top'), ('http://a_b.example?k='), ('http://[2001:db8::1]/'), ('http://192.0.2.300/'), ('shop.example/a?b'), ('mailto:ann@shop.example?k=1'),
  ('file:///tmp'), ('http://shop.example/a b'), ('http://shop.example/?k=100%'), ('http://'), (''), (NULL) t(u);
--= names ["parse_url(u, PROTOCOL)", "parse_url(u, AUTHORITY)", "parse_url(u, USERINFO)", "parse_url(u, HOST)", "parse_url(u, PATH)", "parse_url(u, FILE)", "parse_url(u, QUERY)", "parse_url(u, REF)", "parse_url(u, QUERY, k)", "parse_url(u, HOST, k)", "parse_url(u, host)"]
--= types ["string", "string", "string", "string", "string", "string", "string", "string", "string", "string", "string"]
--= row ["https", "ann:pw@shop.example:8080", "ann:pw", "shop.example", "/a/é%20b", "/a/é%20b?kk=1&k=x+y&k=2", "kk=1&k=x+y&k=2", "top", "x+y", null, null]
--= row ["http", "a_b.example", null, null, "", "?k=", "k=", null, "", null, null]
--= row ["http", "[2001:db8::1]", null, "[2001:db8::1]", "/", "/", null, null, null, null, null]
--= row ["http", "192.0.2.300", null, null, "/", "/", null, null, null, null, null]
--= row [null, null, null, null, "shop.example/a", "shop.example/a?b", "b", null, null, null, null]
--= row ["mailto", null, null, null, null, null, null, null, null, null, null]
--= row ["file", null, null, null, "/tmp", "/tmp", null, null, null, null, null]
--= row [null, null, null, null, null, null, null, null, null, null, null]
--= row [null, null, null, null, null, null, null, null, null, null, null]
--= row [null, null, null, null, null, null, null, null, null, null, null]
--= row [null, null, null, null, "", "", null, null, null, null, null]
--= row [null, null, null, null, null, null, null, null, null, null, null]


SELECT try_aes_decrypt(d, k, 'gcm', 'NONE', 'tag'), try_aes_decrypt(d, k), try_aes_decrypt(d, k, 'ECB'), try_aes_decrypt(d, k, 'CBC', 'PKCS') FROM VALUES
  (X'9DC8EB3A261808935BDD837B4B090EFEED1DEE7393010CC253E8F5C09BBE'), (X'8CE2FC61C4E5399FB96BD392BF4EB438377222E061A924C591CD9C27EA163ED4'),
  (X'2F7D5B0F105E6657AD2317B807DFB1220B780A086BAC7AEBF1DDBA6DEBC8C82E'), (X''), (NULL) a(d), VALUES ('0123456789abcdef'), ('another 16 bytes'), ('short') b(k);
--= names ["try_aes_decrypt(d, k, gcm, NONE, tag)", "try_aes_decrypt(d, k, GCM, DEFAULT, )", "try_aes_decrypt(d, k, ECB, DEFAULT, )", "try_aes_decrypt(d, k, CBC, PKCS, )"]
--= types ["binary", "binary", "binary", "binary"]
--= row ["w6k=", null, null, null]
--= row [null, null, null, null]
--= row [null, null, null, null]
--= row [null, null, "c2l4dGVlbiBsZXR0ZXJzLg==", null]
--= row [null, null, null, null]
--= row [null, null, null, null]
--= row [null, null, null, ""]
--= row [null, null, null, null]
--= row [null, null, null, null]
--= row [null, null, "", null]
--= row [null, null, "", null]
--= row [null, null, null, null]
--= row [null, null, null, null]
--= row [null, null, null, null]
--= row [null, null, null, null]
SELECT aes_decrypt(X'8CE2FC61C4E5399FB96BD392BF4EB438377222E061A924C591CD9C27EA163ED4', '0123456789abcdef', 'ECB'), aes_decrypt(NULL, 'k');
--= names ["aes_decrypt(X'8CE2FC61C4E5399FB96BD392BF4EB438377222E061A924C591CD9C27EA163ED4', 0123456789abcdef, ECB, DEFAULT, )", "aes_decrypt(NULL, k, GCM, DEFAULT, )"]
--= types ["binary", "binary"]
--= row ["c2l4dGVlbiBsZXR0ZXJzLg==", null]
SELECT aes_decrypt(X'00', '0123456789abcdef');
--= error Invalid buffer arguments
