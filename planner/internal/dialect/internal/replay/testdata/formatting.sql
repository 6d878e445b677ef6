SELECT format_string('%s|%5s|%-5s|%.2s|%S|%b|%%|%1$s%n', s, s, s, s, s, s) FROM VALUES ('abc'), ('é😀ß'), (''), (NULL) t(s);
--= names ["format_string(%s|%5s|%-5s|%.2s|%S|%b|%%|%1$s%n, s, s, s, s, s, s)"]
--= types ["string"]
--= row ["abc|  abc|abc  |ab|ABC|true|%|abc\n"]
--= row ["é😀ß| é😀ß|é😀ß |é?|É😀SS|true|%|é😀ß\n"]
--= row ["|     |     |||true|%|\n"]
--= row ["null| null|null |nu|NULL|false|%|null\n"]
SELECT printf('%d|%05d|%,d|%+d|% d|%(d|%-6d|%x|%08X|%o', n, n, n, n, n, n, n, n, n, n), printf('%x %x %s', bigint(n), tinyint(n), n) FROM VALUES (0), (42), (-1234567), (NULL) t(n);
--= names ["printf(%d|%05d|%,d|%+d|% d|%(d|%-6d|%x|%08X|%o, n, n, n, n, n, n, n, n, n, n)", "printf(%x %x %s, n, n, n)"]
--= types ["string", "string"]
--= row ["0|00000|0|+0| 0|0|0     |0|00000000|0", "0 0 0"]
--= row ["42|00042|42|+42| 42|42|42    |2a|0000002A|52", "2a 2a 42"]
--= row ["-1234567|-1234567|-1,234,567|-1234567|-1234567|(1234567)|-1234567|ffed2979|FFED2979|37773224571", "ffffffffffed2979 79 -1234567"]
--= row ["null| null|null|null|null|null|null  |null|    NULL|null", "null null null"]
SELECT format_string('%f|%.2f|%,.1f|%010.3f|%(.0f|%e|%.2E|%s|%.8f', x, x, x, x, x, x, x, x, float(x))
  FROM VALUES (1.005D), (-1234.5D), (0D), (-0.0D), (9.999D), (1e23), (double('nan')), (double('-inf')), (NULL) t(x);
--= names ["format_string(%f|%.2f|%,.1f|%010.3f|%(.0f|%e|%.2E|%s|%.8f, x, x, x, x, x, x, x, x, x)"]
--= types ["string"]
--= row ["1.005000|1.01|1.0|000001.005|1|1.005000e+00|1.01E+00|1.005|1.00500000"]
--= row ["-1234.500000|-1234.50|-1,234.5|-01234.500|(1235)|-1.234500e+03|-1.23E+03|-1234.5|-1234.50000000"]
--= row ["0.000000|0.00|0.0|000000.000|0|0.000000e+00|0.00E+00|0.0|0.00000000"]
--= row ["-0.000000|-0.00|-0.0|-00000.000|(0)|-0.000000e+00|-0.00E+00|-0.0|-0.00000000"]
--= row ["9.999000|10.00|10.0|000009.999|10|9.999000e+00|1.00E+01|9.999|9.99899960"]
--= row ["99999999999999990000000.000000|99999999999999990000000.00|99,999,999,999,999,990,000,000.0|99999999999999990000000.000|99999999999999990000000|1.000000e+23|1.00E+23|9.999999999999999E22|99999997781963080000000.00000000"]
--= row ["NaN|NaN|NaN|       NaN|NaN|NaN|NAN|NaN|NaN"]
--= row ["-Infinity|-Infinity|-Infinity| -Infinity|(Infinity)|-Infinity|-INFINITY|-Infinity|-Infinity"]
--= row ["null|nu|n|       nul||null|NU|null|null"]
SELECT format_string('plain'), format_string(''), format_string(NULL, 1), format_string('%2$s %s %s', 'a', 1.50), format_string('%b %B %d', false, true, NULL), format_string('%s', 'a', 'unused');
--= names ["format_string(plain)", "format_string()", "format_string(NULL, 1)", "format_string(%2$s %s %s, a, 1.50)", "format_string(%b %B %d, false, true, NULL)", "format_string(%s, a, unused)"]
--= types ["string", "string", "string", "string", "string", "string"]
--= row ["plain", "", null, "1.50 a 1.50", "false TRUE null", "a"]
SELECT format_string('%s %s', 'a');
--= error Format specifier '%s'
SELECT format_string('%d', 'a');
--= error d != org.apache.spark.unsafe.types.UTF8String
SELECT format_string('%.2f', 1.5);
--= error f != org.apache.spark.sql.types.Decimal
-- refused
SELECT format_string('%s', DATE '2025-03-02');
--= names ["format_string(%s, DATE '2025-03-02')"]
--= types ["string"]
--= row ["20149"]
-- refused
SELECT format_string('%g', 1.5D);
--= names ["format_string(%g, 1.5)"]
--= types ["string"]
--= row ["1.50000"]

SELECT format_number(x, 2), format_number(x, 0), format_number(x, 3), format_number(float(x), 9), format_number(x, '#.##'), format_number(x, '$#,##0.0#'), format_number(x, '000.0%'), format_number(x, '#.00')
  FROM VALUES (1234567.891D), (0.125D), (2.5D), (-0.001D), (0.0005D), (1.005D), (0D), (1e23), (double('nan')), (double('-inf')), (NULL) t(x);
--= names ["format_number(x, 2)", "format_number(x, 0)", "format_number(x, 3)", "format_number(x, 9)", "format_number(x, #.##)", "format_number(x, $#,##0.0#)", "format_number(x, 000.0%)", "format_number(x, #.00)"]
--= types ["string", "string", "string", "string", "string", "string", "string", "string"]
--= row ["1,234,567.89", "1,234,568", "1,234,567.891", "1,234,567.875000000", "1234567.89", "$1,234,567.89", "123456789.1%", "1234567.89"]
--= row ["0.12", "0", "0.125", "0.125000000", "0.12", "$0.12", "012.5%", ".12"]
--= row ["2.50", "2", "2.500", "2.500000000", "2.5", "$2.5", "250.0%", "2.50"]
--= row ["-0.00", "-0", "-0.001", "-0.001000000", "-0", "-$0.0", "-000.1%", "-.00"]
--= row ["0.00", "0", "0.000", "0.000500000", "0", "$0.0", "000.1%", ".00"]
--= row ["1.00", "1", "1.005", "1.004999995", "1", "$1.0", "100.5%", "1.00"]
--= row ["0.00", "0", "0.000", "0.000000000", "0", "$0.0", "000.0%", ".00"]
--= row ["99,999,999,999,999,990,000,000.00", "99,999,999,999,999,990,000,000", "99,999,999,999,999,990,000,000.000", "99,999,997,781,963,080,000,000.000000000", "99999999999999990000000", "$99,999,999,999,999,990,000,000.0", "9999999999999999000000000.0%", "99999999999999990000000.00"]
--= row ["NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN"]
--= row ["-∞", "-∞", "-∞", "-∞", "-∞", "-$∞", "-∞%", "-∞"]
--= row [null, null, null, null, null, null, null, null]
SELECT format_number(x, d), format_number(bigint(x), d), format_number(x, ''), format_number(x, '0.0 %') FROM VALUES (1234.565, 2), (1234.575, 2), (-0.5, 0), (0.001, 5), (1.5, -1), (1.5, NULL), (NULL, 1) t(x, d);
--= names ["format_number(x, d)", "format_number(x, d)", "format_number(x, )", "format_number(x, 0.0 %)"]
--= types ["string", "string", "string", "string"]
--= row ["1,234.56", "1,234.00", "1,235", "123456.5 %"]
--= row ["1,234.58", "1,234.00", "1,235", "123457.5 %"]
--= row ["-0", "0", "-0", "-50.0 %"]
--= row ["0.00100", "0.00000", "0", "0.1 %"]
--= row [null, null, "2", "150.0 %"]
--= row [null, null, "2", "150.0 %"]
--= row [null, null, null, null]
SELECT format_number(CAST(0.25 AS DECIMAL(2, 2)), 1), format_number(9223372036854775807L, 1), format_number(int(NULL), 1);
--= names ["format_number(CAST(0.25 AS DECIMAL(2,2)), 1)", "format_number(9223372036854775807, 1)", "format_number(NULL, 1)"]
--= types ["string", "string", "string"]
--= row ["0.2", "9,223,372,036,854,775,807.0", null]
-- refused
SELECT format_number(1234, '0.0E0');
--= names ["format_number(1234, 0.0E0)"]
--= types ["string"]
--= row ["1.2E3"]

SELECT to_char(x, '9999'), to_char(x, '0,000.00'), to_varchar(x, '9G999D9S'), to_char(x, 'S9,999.9'), to_char(x, 'mi$9999.99'), to_char(x, '9,099MI')
  FROM VALUES (0), (7), (-12), (0.5), (-1234.5), (12.25), (123456), (NULL) t(x);
--= names ["to_char(x, 9999)", "to_char(x, 0,000.00)", "to_char(x, 9G999D9S)", "to_char(x, S9,999.9)", "to_char(x, mi$9999.99)", "to_char(x, 9,099MI)"]
--= types ["string", "string", "string", "string", "string", "string"]
--= row ["    ", "0,000.00", "    0.0+", "     +.0", " $   0.00", "  000 "]
--= row ["   7", "0,007.00", "    7.0+", "    +7.0", " $   7.00", "  007 "]
--= row ["  12", "0,012.00", "   12.0-", "   -12.0", "-$  12.00", "  012-"]
--= row ["####", "0,000.50", "    0.5+", "     +.5", " $   0.50", "# ### "]
--= row ["####", "1,234.50", "1,234.5-", "-1,234.5", "-$1234.50", "# ###-"]
--= row ["####", "0,012.25", "# ###.#+", "+# ###.#", " $  12.25", "# ### "]
--= row ["####", "# ###.##", "# ###.#+", "+# ###.#", " $####.##", "# ### "]
--= row [null, null, null, null, null, null]
SELECT to_char(12, '999'), to_char(1.5D, '9.9'), to_char(0.25, '9.99'), to_char('3', '9');
--= names ["to_char(12, 999)", "to_char(1.5, 9.9)", "to_char(0.25, 9.99)", "to_char(3, 9)"]
--= types ["string", "string", "string", "string"]
--= row [" 12", "1.5", "0.25", "3"]
SELECT try_to_number(s, '9,999.99'), try_to_number(s, '000'), try_to_number(s, 'S$999.9'), try_to_number(s, '999MI')
  FROM VALUES ('1,234.5'), ('1234'), ('123'), ('12'), (' 1 2'), ('-$12.5'), ('+$1'), ('12-'), ('1.234'), ('x'), (NULL) t(s);
--= names ["try_to_number(s, 9,999.99)", "try_to_number(s, 000)", "try_to_number(s, S$999.9)", "try_to_number(s, 999MI)"]
--= types ["decimal(6,2)", "decimal(3,0)", "decimal(4,1)", "decimal(3,0)"]
--= row [1234.50, null, null, null]
--= row [null, null, null, null]
--= row [123.00, 123, null, 123]
--= row [12.00, null, null, 12]
--= row [12.00, null, null, 12]
--= row [null, null, -12.5, null]
--= row [null, null, 1.0, null]
--= row [null, null, null, -12]
--= row [null, null, null, null]
--= row [null, null, null, null]
--= row [null, null, null, null]
SELECT to_number('$1,234.50', '$9,999.99'), to_number(NULL, '9'), to_number('-5', 'S9');
--= names ["to_number($1,234.50, $9,999.99)", "to_number(NULL, 9)", "to_number(-5, S9)"]
--= types ["decimal(6,2)", "decimal(1,0)", "decimal(1,0)"]
--= row [1234.50, null, -5]
SELECT to_number('12345', '999');
--= error [INVALID_FORMAT.MISMATCH_INPUT] The format is invalid: 999. The input "STRING" 12345 does not match the format.
-- refused
SELECT to_char(-1, '9PR');
--= names ["to_char(-1, 9PR)"]
--= types ["string"]
--= row ["<1>"]
