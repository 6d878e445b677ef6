-- Integers and floating-point numbers.
SELECT a, b, a + b, a - b, a * b, a / b, a % b, a div b, pmod(a, b), mod(a, b), -a, +a, ~a, a & b, a | b, a ^ b, a + 1L, a * 1.5F, a + '1', tinyint(a) + tinyint(b) t
  FROM VALUES (7, 2), (-7, 2), (7, -2), (-7, -2), (7, 0), (0, 0), (NULL, 1), (1, NULL) t(a, b);
--= names ["a", "b", "(a + b)", "(a - b)", "(a * b)", "(a / b)", "(a % b)", "(a div b)", "pmod(a, b)", "mod(a, b)", "(- a)", "(+ a)", "~a", "(a & b)", "(a | b)", "(a ^ b)", "(a + 1)", "(a * 1.5)", "(a + 1)", "t"]
--= types ["int", "int", "int", "int", "int", "double", "int", "bigint", "int", "int", "int", "int", "int", "int", "int", "int", "bigint", "float", "double", "tinyint"]
--= row [7, 2, 9, 5, 14, 3.5, 1, 3, 1, 1, -7, 7, -8, 2, 7, 5, 8, 10.5, 8.0, 9]
--= row [-7, 2, -5, -9, -14, -3.5, -1, -3, 1, -1, 7, -7, 6, 0, -5, -5, -6, -10.5, -6.0, -5]
--= row [7, -2, 5, 9, -14, -3.5, 1, -3, 1, 1, -7, 7, -8, 6, -1, -7, 8, 10.5, 8.0, 5]
--= row [-7, -2, -9, -5, 14, 3.5, -1, 3, -1, -1, 7, -7, 6, -8, -1, 7, -6, -10.5, -6.0, -9]
--= row [7, 0, 7, 7, 0, null, null, null, null, null, -7, 7, -8, 0, 7, 7, 8, 10.5, 8.0, 7]
--= row [0, 0, 0, 0, 0, null, null, null, null, null, 0, 0, -1, 0, 0, 0, 1, 0.0, 1.0, 0]
--= row [null, 1, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]
--= row [1, null, null, null, null, null, null, null, null, null, -1, 1, -2, null, null, null, 2, 1.5, 2.0, null]
SELECT a, b, a + b, a * b, a / b, a % b, pmod(a, b), -a, float(a) / float(b) f, float(a) % float(b) g
  FROM VALUES (7.5D, 2D), (-7.5, 2), (1, 0), (1, -0D), (1e308, 1e308), (double('inf'), 2), (2, double('inf')), (double('NaN'), 0), (1, double('NaN')), (NULL, 1) t(a, b);
--= names ["a", "b", "(a + b)", "(a * b)", "(a / b)", "(a % b)", "pmod(a, b)", "(- a)", "f", "g"]
--= types ["double", "double", "double", "double", "double", "double", "double", "double", "double", "float"]
--= row [7.5, 2.0, 9.5, 15.0, 3.75, 1.5, 1.5, -7.5, 3.75, 1.5]
--= row [-7.5, 2.0, -5.5, -15.0, -3.75, -1.5, 0.5, 7.5, -3.75, -1.5]
--= row [1.0, 0.0, 1.0, 0.0, null, null, null, -1.0, null, null]
--= row [1.0, -0.0, 1.0, -0.0, null, null, null, -1.0, null, null]
--= row [1.0E308, 1.0E308, "Infinity", "Infinity", 1.0, 0.0, 0.0, -1.0E308, "NaN", "NaN"]
--= row ["Infinity", 2.0, "Infinity", "Infinity", "Infinity", "NaN", "NaN", "-Infinity", "Infinity", "NaN"]
--= row [2.0, "Infinity", "Infinity", "Infinity", 0.0, 2.0, 2.0, -2.0, 0.0, 2.0]
--= row ["NaN", 0.0, "NaN", "NaN", null, null, null, "NaN", null, null]
--= row [1.0, "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", -1.0, "NaN", "NaN"]
--= row [null, 1.0, null, null, null, null, null, null, null, null]
SELECT 2147483647 + 1, -2147483648 - 1, 9223372036854775807 * 2, 127Y + 1Y, -(-2147483648), 1 / 0, 1 % 0, 1 div 0, 1.5D / 0, -2147483648 div -1, '3' * '4', 'x' + 1, -'2', '1' + 1.5;
--= names ["(2147483647 + 1)", "(-2147483648 - 1)", "(9223372036854775807 * 2)", "(127 + 1)", "(- -2147483648)", "(1 / 0)", "(1 % 0)", "(1 div 0)", "(1.5 / 0)", "(-2147483648 div -1)", "(3 * 4)", "(x + 1)", "(- 2)", "(1 + 1.5)"]
--= types ["int", "int", "bigint", "tinyint", "int", "double", "int", "bigint", "double", "bigint", "double", "double", "double", "double"]
--= row [-2147483648, 2147483647, -2, -128, -2147483648, null, null, null, null, 2147483648, 12.0, null, -2.0, 2.5]
SELECT NULL + NULL, NULL / NULL, -NULL, 1 + NULL, 1.5 * NULL, 1.5 / NULL, NULL div NULL, 1 & NULL, ~NULL, NULL = NULL, NULL <=> NULL;
--= names ["(NULL + NULL)", "(NULL / NULL)", "(- NULL)", "(1 + NULL)", "(1.5 * NULL)", "(1.5 / NULL)", "(NULL div NULL)", "(1 & NULL)", "~NULL", "(NULL = NULL)", "(NULL <=> NULL)"]
--= types ["double", "double", "double", "int", "decimal(5,2)", "decimal(8,6)", "bigint", "int", "int", "boolean", "boolean"]
--= row [null, null, null, null, null, null, null, null, null, null, true]
-- refused: Spark wraps around
SELECT x + 1 FROM VALUES (2147483647) t(x);
--= names ["(x + 1)"]
--= types ["int"]
--= row [-2147483648]
-- refused: also where an optimizer could move the constant
SELECT x + 1 > 0 FROM VALUES (2147483647) t(x);
--= names ["((x + 1) > 0)"]
--= types ["boolean"]
--= row [false]
SELECT x, x + 1 > 3, 2 * x = 4, x - 1 <=> 1, x - 1 <=> NULL, x + 1 BETWEEN 0 AND 2, x * 3 <> 7 FROM VALUES (1), (2), (3), (NULL) t(x);
--= names ["x", "((x + 1) > 3)", "((2 * x) = 4)", "((x - 1) <=> 1)", "((x - 1) <=> NULL)", "(((x + 1) >= 0) AND ((x + 1) <= 2))", "(NOT ((x * 3) = 7))"]
--= types ["int", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean"]
--= row [1, false, false, false, false, true, true]
--= row [2, false, true, true, false, false, true]
--= row [3, true, false, false, false, false, true]
--= row [null, null, null, false, true, null, null]
-- refused
SELECT x FROM VALUES (2147483647) t(x) WHERE x + 1 < 0;
--= names ["x"]
--= types ["int"]
--= row [2147483647]
-- refused
SELECT x * 2 = -2 FROM VALUES (2147483647) t(x);
--= names ["((x * 2) = -2)"]
--= types ["boolean"]
--= row [true]
-- refused
SELECT sum(x + 1) FROM VALUES (2147483647) t(x);
--= names ["sum((x + 1))"]
--= types ["bigint"]
--= row [-2147483648]
-- refused
SELECT -x < 0 FROM VALUES (-2147483648) t(x);
--= names ["((- x) < 0)"]
--= types ["boolean"]
--= row [true]
SELECT 1.5D div 2;
--= error [DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES] Cannot resolve "(1.5 div 2)" due to data type mismatch: the left and right operands of the binary operator have incompa
SELECT 1.5 & 1;
--= error [DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES] Cannot resolve "(1.5 & 1)" due to data type mismatch: the left and right operands of the binary operator have incompati
SELECT true + 1;
--= error [DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES] Cannot resolve "(true + 1)" due to data type mismatch: the left and right operands of the binary operator have incompat
SELECT a, b, try_add(a, b), try_subtract(a, b), try_multiply(a, b), try_divide(a, b), try_add(a, 1.5), try_multiply(bigint(a), 9223372036854775807) l
  FROM VALUES (2147483647, 1), (-2147483648, 1), (65536, 65536), (1, 0), (NULL, 1) t(a, b);
--= names ["a", "b", "try_add(a, b)", "try_subtract(a, b)", "try_multiply(a, b)", "try_divide(a, b)", "try_add(a, 1.5)", "l"]
--= types ["int", "int", "int", "int", "int", "double", "decimal(12,1)", "bigint"]
--= row [2147483647, 1, null, 2147483646, 2147483647, 2.147483647E9, 2147483648.5, null]
--= row [-2147483648, 1, -2147483647, null, -2147483648, -2.147483648E9, -2147483646.5, null]
--= row [65536, 65536, 131072, 0, null, 1.0, 65537.5, null]
--= row [1, 0, 1, 1, 0, null, 2.5, 9223372036854775807]
--= row [null, 1, null, null, null, null, null, null]
SELECT try_add(2147483647, 1), try_add(1, 2), try_add('1', 2), try_divide(1.0, 0), try_add(DATE '2021-01-31', INTERVAL 1 MONTH), try_subtract(DATE '2021-01-01', 1),
  try_divide(INTERVAL 3 MONTHS, 2), try_divide(INTERVAL 2 MONTHS, 0), try_multiply(INTERVAL 2147483647 MONTHS, 2), try_add(INTERVAL 2147483647 MONTHS, INTERVAL 1 MONTH);
--= names ["try_add(2147483647, 1)", "try_add(1, 2)", "try_add(1, 2)", "try_divide(1.0, 0)", "try_add(DATE '2021-01-31', INTERVAL '1' MONTH)", "try_subtract(DATE '2021-01-01', 1)", "try_divide(INTERVAL '3' MONTH, 2)", "try_divide(INTERVAL '2' MONTH, 0)", "try_multiply(INTERVAL '2147483647' MONTH, 2)", "try_add(INTERVAL '2147483647' MONTH, INTERVAL '1' MONTH)"]
--= types ["int", "int", "double", "decimal(7,6)", "date", "date", "interval year to month", "interval year to month", "interval year to month", "interval month"]
--= row [null, 3, 3.0, null, "2021-02-28", "2020-12-31", "INTERVAL '0-2' YEAR TO MONTH", null, null, null]

-- Decimals.
SELECT a, b, a + b, a - b, a * b, a / b, a % b, a div b, pmod(a, b), -a, a * 100, a / 3, 100 / a, a + int(b) i, a * bigint(b) l, a * 2Y, a * (1 + 1), a + 1D
  FROM VALUES (12345.67, 0.003), (-1.00, 128.000), (0.01, -0.007), (99999.99, 999.999), (0.00, 0.000), (NULL, 1), (1, NULL) t(a, b);
--= names ["a", "b", "(a + b)", "(a - b)", "(a * b)", "(a / b)", "(a % b)", "(a div b)", "pmod(a, b)", "(- a)", "(a * 100)", "(a / 3)", "(100 / a)", "i", "l", "(a * 2)", "(a * (1 + 1))", "(a + 1.0)"]
--= types ["decimal(12,2)", "decimal(13,3)", "decimal(14,3)", "decimal(14,3)", "decimal(26,5)", "decimal(29,16)", "decimal(13,3)", "bigint", "decimal(13,3)", "decimal(12,2)", "decimal(16,2)", "decimal(16,6)", "decimal(18,13)", "decimal(13,2)", "decimal(33,2)", "decimal(16,2)", "decimal(23,2)", "double"]
--= row [12345.67, 0.003, 12345.673, 12345.667, 37.03701, 4115223.3333333333333333, 0.001, 4115223, 0.001, -12345.67, 1234567.00, 4115.223333, 0.0081000059130, 12345.67, 0.00, 24691.34, 24691.34, 12346.67]
--= row [-1.00, 128.000, 127.000, -129.000, -128.00000, -0.0078125000000000, -1.000, 0, 127.000, 1.00, -100.00, -0.333333, -100.0000000000000, 127.00, -128.00, -2.00, -2.00, 0.0]
--= row [0.01, -0.007, 0.003, 0.017, -0.00007, -1.4285714285714286, 0.003, -1, 0.003, -0.01, 1.00, 0.003333, 10000.0000000000000, 0.01, 0.00, 0.02, 0.02, 1.01]
--= row [99999.99, 999.999, 100999.989, 98999.991, 99999890.00001, 100.0000900000900001, 0.090, 100, 0.090, -99999.99, 9999999.00, 33333.330000, 0.0010000001000, 100998.99, 99899990.01, 199999.98, 199999.98, 100000.99]
--= row [0.00, 0.000, 0.000, 0.000, 0.00000, null, null, null, null, 0.00, 0.00, 0.000000, null, 0.00, 0.00, 0.00, 0.00, 1.0]
--= row [null, 1.000, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]
--= row [1.00, null, null, null, null, null, null, null, null, -1.00, 100.00, 0.333333, 100.0000000000000, null, null, 2.00, 2.00, 2.0]
SELECT a, b, a + b, a - b, a * b, a / b, a % b, a div b, b div a, pmod(a, b), pmod(a, -b), a * 2, a / 7, a * a / b FROM (SELECT CAST(a AS DECIMAL(38,10)) a, CAST(b AS DECIMAL(38,2)) b FROM VALUES
  ('1.0000005', '1'), ('-2', '3'), ('9999999999999999999999999999.9999999999', '0.01'), ('1234567890123456.1234567891', '1234567890123456.78'), ('1', '999999999999999999999999999999999999.99'), ('5', '0'), (NULL, '1') t(a, b));
--= names ["a", "b", "(a + b)", "(a - b)", "(a * b)", "(a / b)", "(a % b)", "(a div b)", "(b div a)", "pmod(a, b)", "pmod(a, (- b))", "(a * 2)", "(a / 7)", "((a * a) / b)"]
--= types ["decimal(38,10)", "decimal(38,2)", "decimal(38,6)", "decimal(38,6)", "decimal(38,6)", "decimal(38,8)", "decimal(38,10)", "bigint", "bigint", "decimal(38,10)", "decimal(38,10)", "decimal(38,8)", "decimal(38,10)", "decimal(38,6)"]
--= row [1.0000005000, 1.00, 2.000001, 0.000001, 1.000001, 1.00000050, 5.000E-7, 1, 0, 5.000E-7, 5.000E-7, 2.00000100, 0.1428572143, 1.000001]
--= row [-2.0000000000, 3.00, 1.000000, -5.000000, -6.000000, -0.66666667, -2.0000000000, 0, -1, 1.0000000000, -2.0000000000, -4.00000000, -0.2857142857, 1.333333]
--= row [9999999999999999999999999999.9999999999, 0.01, 10000000000000000000000000000.010000, 9999999999999999999999999999.990000, 100000000000000000000000000.000000, 999999999999999999999999999999.99999999, 0.0099999999, 5076944270305263615, 0, 0.0099999999, 0.0099999999, 20000000000000000000000000000.00000000, 1428571428571428571428571428.5714285714, null]
--= row [1234567890123456.1234567891, 1234567890123456.78, 2469135780246912.903457, -0.656543, 1524157875323882842249663320835.256651, 1.00000000, 1234567890123456.1234567891, 0, 1, 1234567890123456.1234567891, 1234567890123456.1234567891, 2469135780246912.24691358, 176366841446208.0176366842, 1234567890123455.466914]
--= row [1.0000000000, 999999999999999999999999999999999999.99, null, null, null, 0E-8, 1.0000000000, 0, -5527149226598858753, 1.0000000000, 1.0000000000, 2.00000000, 0.1428571429, 0.000000]
--= row [5.0000000000, 0.00, 5.000000, 5.000000, 0.000000, null, null, null, 0, null, null, 10.00000000, 0.7142857143, null]
--= row [null, 1.00, null, null, null, null, null, null, null, null, null, null, null, null]
SELECT a, a * a, a / a, a + a, 1 / a, a * 1.5, a % 0.7 FROM (SELECT CAST(a AS DECIMAL(38,37)) a FROM VALUES ('9.9999999999999999999999999999999999999'), ('-0.3333333333333333333333333333333333333'), ('0') t(a));
--= names ["a", "(a * a)", "(a / a)", "(a + a)", "(1 / a)", "(a * 1.5)", "(a % 0.7)"]
--= types ["decimal(38,37)", "decimal(38,35)", "decimal(38,6)", "decimal(38,36)", "decimal(38,6)", "decimal(38,35)", "decimal(37,37)"]
--= row [9.9999999999999999999999999999999999999, 100.00000000000000000000000000000000000, 1.000000, 20.000000000000000000000000000000000000, 0.100000, 15.00000000000000000000000000000000000, 0.1999999999999999999999999999999999999]
--= row [-0.3333333333333333333333333333333333333, 0.11111111111111111111111111111111111, 1.000000, -0.666666666666666666666666666666666667, -3.000000, -0.50000000000000000000000000000000000, -0.3333333333333333333333333333333333333]
--= row [0E-37, 0E-35, null, 0E-36, null, 0E-35, 0E-37]
SELECT a * b, a / b, a + b, a * 100 / b FROM (SELECT CAST(a AS DECIMAL(17,2)) a, CAST(b AS DECIMAL(18,0)) b FROM VALUES ('999999999999999.99', '999999999999999999'), ('-1', '3'), ('999999999999999.99', '1') t(a, b));
--= names ["(a * b)", "(a / b)", "(a + b)", "((a * 100) / b)"]
--= types ["decimal(36,2)", "decimal(36,21)", "decimal(21,2)", "decimal(38,19)"]
--= row [999999999999999989000000000000000.01, 0.000999999999999999991, 1000999999999999998.99, 0.0999999999999999991]
--= row [-3.00, -0.333333333333333333333, 2.00, -33.3333333333333333333]
--= row [999999999999999.99, 999999999999999.990000000000000000000, 1000000000000000.99, 99999999999999999.0000000000000000000]
SELECT a / b, CAST(a AS DECIMAL(38,0)) / CAST(b AS DECIMAL(38,0)) wide, CAST(a AS DECIMAL(38,30)) / b long FROM VALUES (1BD, 2000000BD), (-1, 2000000), (5, -2000000), (1, 2000001), (1, 4096), (0, 5) t(a, b);
--= names ["(a / b)", "wide", "long"]
--= types ["decimal(21,11)", "decimal(38,6)", "decimal(38,30)"]
--= row [5.0000E-7, 0.000001, 5.00000000000000000000000E-7]
--= row [-5.0000E-7, -0.000001, -5.00000000000000000000000E-7]
--= row [-0.00000250000, -0.000003, -0.000002500000000000000000000000]
--= row [5.0000E-7, 0.000000, 4.99999750000124999937500E-7]
--= row [0.00024414063, 0.000244, 0.000244140625000000000000000000]
--= row [0E-11, 0.000000, 0E-30]
SELECT 1.0 / 3.0, 2 / 3.0, 1 / 128.0, -1.0 / 128, 0.1 + 0.2, 1.5 * 1.5, 0.5 % 0.2, 7.5 div 2, 99999999999999999999999999999999999999 + 1, 1.0 / 0.0, 10000000000 * 0.5;
--= names ["(1.0 / 3.0)", "(2 / 3.0)", "(1 / 128.0)", "(-1.0 / 128)", "(0.1 + 0.2)", "(1.5 * 1.5)", "(0.5 % 0.2)", "(7.5 div 2)", "(99999999999999999999999999999999999999 + 1)", "(1.0 / 0.0)", "(10000000000 * 0.5)"]
--= types ["decimal(8,6)", "decimal(8,6)", "decimal(8,6)", "decimal(7,6)", "decimal(2,1)", "decimal(5,2)", "decimal(1,1)", "bigint", "decimal(38,0)", "decimal(8,6)", "decimal(13,1)"]
--= row [0.333333, 0.666667, 0.007813, -0.007813, 0.3, 2.25, 0.1, 3, null, null, 5000000000.0]

-- Comparisons.
SELECT a, b, a = b, a == b, a <> b, a != b, a < b, a <= b, a > b, a >= b, a <=> b, a IS DISTINCT FROM b, a BETWEEN b AND 2, a IN (b, 2), a NOT IN (b)
  FROM VALUES (1D, 2D), (0, -0D), (double('NaN'), double('NaN')), (double('NaN'), double('inf')), (NULL, 1), (NULL, NULL), (2, NULL) t(a, b);
--= names ["a", "b", "(a = b)", "(a = b)", "(NOT (a = b))", "(NOT (a = b))", "(a < b)", "(a <= b)", "(a > b)", "(a >= b)", "(a <=> b)", "(NOT (a <=> b))", "((a >= b) AND (a <= 2))", "(a IN (b, 2))", "(NOT (a IN (b)))"]
--= types ["double", "double", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean"]
--= row [1.0, 2.0, false, false, true, true, true, true, false, false, false, true, false, false, true]
--= row [0.0, -0.0, true, true, false, false, false, true, false, true, true, false, true, true, false]
--= row ["NaN", "NaN", true, true, false, false, false, true, false, true, true, false, false, true, false]
--= row ["NaN", "Infinity", false, false, true, true, false, false, true, true, false, true, false, false, true]
--= row [null, 1.0, null, null, null, null, null, null, null, null, false, true, null, null, null]
--= row [null, null, null, null, null, null, null, null, null, null, true, false, null, null, null]
--= row [2.0, null, null, null, null, null, null, null, null, null, false, true, null, true, null]
SELECT s, s = 1, s > 1, s = 1.0, s = 1D, s = true, s < DATE '2020-01-02', s = TIMESTAMP '2020-01-01', s IN (1, 2), s BETWEEN 1 AND 1.5, s < 'é', s = X'31'
  FROM VALUES ('1'), ('1.5'), (' 1 '), ('01'), ('x'), (''), ('2020-1-1'), ('2020-01-01 00:00:01'), ('3000000000'), (NULL) t(s);
--= names ["s", "(s = 1)", "(s > 1)", "(s = 1.0)", "(s = 1.0)", "(s = true)", "(s < DATE '2020-01-02')", "(s = TIMESTAMP '2020-01-01 00:00:00')", "(s IN (1, 2))", "((s >= 1) AND (s <= 1.5))", "(s < é)", "(s = X'31')"]
--= types ["string", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean"]
--= row ["1", true, false, true, true, true, null, null, true, true, true, true]
--= row ["1.5", true, false, false, false, null, null, null, false, true, true, false]
--= row [" 1 ", true, false, true, true, true, null, null, false, true, true, false]
--= row ["01", true, false, true, true, null, null, null, false, true, true, false]
--= row ["x", null, null, null, null, null, null, null, false, null, true, false]
--= row ["", null, null, null, null, null, null, null, false, null, true, false]
--= row ["2020-1-1", null, null, null, null, null, true, true, false, null, true, false]
--= row ["2020-01-01 00:00:01", null, null, null, null, null, true, false, false, null, true, false]
--= row ["3000000000", null, null, false, false, null, null, null, false, false, true, false]
--= row [null, null, null, null, null, null, null, null, null, null, null, null]
SELECT i, i = '1.5', i = 'x', i < 1.5, 1.5 <= i, i > -0.5, i = true, i IN ('1', '2'), i IN ('01'), i IN (1.0, 2L), i NOT IN (2, NULL), i = 16777216F, i BETWEEN '1' AND 2.5, i < 3000000000, tinyint(i) = 1000 t
  FROM VALUES (1), (2), (0), (16777217), (NULL) t(i);
--= names ["i", "(i = 1.5)", "(i = x)", "(i < 2)", "(2 <= i)", "(i > -1)", "(i = true)", "(i IN (1, 2))", "(i IN (01))", "(i IN (1.0, 2))", "(NOT (i IN (2, NULL)))", "(i = 1.6777216E7)", "((i >= 1) AND (i <= 2))", "(i < 3000000000)", "t"]
--= types ["int", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean"]
--= row [1, true, null, true, false, true, true, true, false, true, null, false, true, true, false]
--= row [2, false, null, false, true, true, false, true, false, true, false, false, true, true, false]
--= row [0, false, null, true, false, true, false, false, false, false, null, false, false, true, false]
--= row [16777217, false, null, false, true, true, false, false, false, false, null, true, false, true, false]
--= row [null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]
SELECT d, d = '2020-1-1 10:00', d > 'x', d IN ('2020-01-01'), d IN ('2020-1-1'), d < TIMESTAMP '2020-01-01 00:00:01', d = TIMESTAMP_NTZ '2020-01-01', d BETWEEN '2020' AND '2020-01-01'
  FROM VALUES (DATE '2020-01-01'), (DATE '2020-01-02'), (NULL) t(d);
--= names ["d", "(d = 2020-1-1 10:00)", "(d > x)", "(d IN (2020-01-01))", "(d IN (2020-1-1))", "(d < TIMESTAMP '2020-01-01 00:00:01')", "(d = TIMESTAMP_NTZ '2020-01-01 00:00:00')", "((d >= 2020) AND (d <= 2020-01-01))"]
--= types ["date", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean"]
--= row ["2020-01-01", true, null, true, false, true, true, true]
--= row ["2020-01-02", false, null, false, false, false, false, false]
--= row [null, null, null, null, null, null, null, null]
SELECT 0.1F = 0.1, 0.1D = 0.1, 9007199254740993 = 9007199254740992D, 1.10 = 1.1, CAST(0.1 AS DECIMAL(38,18)) = 0.1D, INTERVAL 1 DAY = INTERVAL 24 HOURS, INTERVAL 1 YEAR > INTERVAL 11 MONTHS, false < true, 'a' < 'B';
--= names ["(0.1 = 0.1)", "(0.1 = 0.1)", "(9007199254740993 = 9.007199254740992E15)", "(1.10 = 1.1)", "(CAST(0.1 AS DECIMAL(38,18)) = 0.1)", "(INTERVAL '1' DAY = INTERVAL '24' HOUR)", "(INTERVAL '1' YEAR > INTERVAL '11' MONTH)", "(false < true)", "(a < B)"]
--= types ["boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean"]
--= row [false, true, true, true, true, true, true, true, false]
SELECT a, b, a = b, a < b, a >= b, a <=> b, a IN (b), greatest(a, b), least(a, b)
  FROM VALUES (array(1, NULL), array(1, 2)), (array(1, NULL), array(1, NULL)), (array(), array(NULL)), (array(2), array(1, 5)), (NULL, array(1)) t(a, b);
--= names ["a", "b", "(a = b)", "(a < b)", "(a >= b)", "(a <=> b)", "(a IN (b))", "greatest(a, b)", "least(a, b)"]
--= types ["array<int>", "array<int>", "boolean", "boolean", "boolean", "boolean", "boolean", "array<int>", "array<int>"]
--= row [[1,null], [1,2], false, true, false, false, false, [1,2], [1,null]]
--= row [[1,null], [1,null], true, false, true, true, true, [1,null], [1,null]]
--= row [[], [null], false, true, false, false, false, [null], []]
--= row [[2], [1,5], false, false, true, false, false, [2], [1,5]]
--= row [null, [1], null, null, null, false, null, [1], [1]]
SELECT a, b, struct(a, b) < named_struct('a', 1, 'b', 'x') l, struct(a, b) = named_struct('a', 1, 'b', string(NULL)) e, (a, b) IN ((1, 'x'), (2, 'y')) i FROM VALUES (1, 'x'), (1, NULL), (NULL, 'z'), (2, 'a') t(a, b);
--= names ["a", "b", "l", "e", "i"]
--= types ["int", "string", "boolean", "boolean", "boolean"]
--= row [1, "x", false, false, true]
--= row [1, null, true, true, false]
--= row [null, "z", true, false, false]
--= row [2, "a", false, false, false]
SELECT DATE '2020-01-01' = 1;
--= error [DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES] Cannot resolve "(DATE '2020-01-01' = 1)" due to data type mismatch: the left and right operands of the binary operator 
SELECT map(1, 1) = map(1, 1);
--= error [DATATYPE_MISMATCH.INVALID_ORDERING_TYPE] Cannot resolve "(map(1, 1) = map(1, 1))" due to data type mismatch: The `=` does not support ordering on type "MAP<INT
SELECT true IN (1);
--= error [DATATYPE_MISMATCH.DATA_DIFF_TYPES] Cannot resolve "(true IN (1))" due to data type mismatch: Input to `in` should all be the same type, but it's ["BOOLEAN", "I

-- Logic.
SELECT a, b, a AND b, a OR b, NOT a, !a, a AND b AND a OR b OR a, a IS NULL, a IS NOT NULL, a IS TRUE, a IS NOT FALSE, a IS UNKNOWN, a IS NOT UNKNOWN FROM VALUES (true, NULL), (false, NULL), (NULL, NULL), (true, false) t(a, b);
--= names ["a", "b", "(a AND b)", "(a OR b)", "(NOT a)", "(NOT a)", "((((a AND b) AND a) OR b) OR a)", "(a IS NULL)", "(a IS NOT NULL)", "(a <=> true)", "(NOT (a <=> false))", "(a IS NULL)", "(a IS NOT NULL)"]
--= types ["boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean"]
--= row [true, null, null, true, false, false, true, false, true, true, true, false, true]
--= row [false, null, false, null, true, true, null, false, true, false, false, false, true]
--= row [null, null, null, null, null, null, null, true, false, false, true, true, false]
--= row [true, false, false, true, false, false, true, false, true, true, true, false, true]
SELECT 1 AND true;
--= error [DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES] Cannot resolve "(1 AND true)" due to data type mismatch: the left and right operands of the binary operator have incomp
SELECT x, CASE WHEN x > 1 THEN 1.5 WHEN x > 0 THEN 10 END, CASE x WHEN 1 THEN 'one' WHEN '2' THEN 2 WHEN NULL THEN 'null' ELSE 1.0 END,
  CASE x + int(rand()) WHEN 1 THEN 'a' WHEN 2 THEN 'b' ELSE 'c' END once FROM VALUES (0), (1), (2), (NULL) t(x);
--= names ["x", "CASE WHEN (x > 1) THEN 1.5 WHEN (x > 0) THEN 10 END", "CASE WHEN (x = 1) THEN one WHEN (x = 2) THEN 2 WHEN (x = NULL) THEN null ELSE 1.0 END", "once"]
--= types ["int", "decimal(11,1)", "string", "string"]
--= row [0, null, "1.0", "c"]
--= row [1, 10.0, "one", "a"]
--= row [2, 1.5, "2", "b"]
--= row [null, null, "1.0", "c"]
SELECT CASE WHEN true THEN 1 ELSE DATE '2020-01-01' END;
--= error [DATATYPE_MISMATCH.DATA_DIFF_TYPES] Cannot resolve "CASE WHEN true THEN 1 ELSE DATE '2020-01-01' END" due to data type mismatch: Input to `casewhen` should all 
SELECT s, s LIKE 'a%', s LIKE 'a_b', s LIKE 'a\_b', s LIKE '%\\\\%', s LIKE 'a/%b' ESCAPE '/', s NOT LIKE '', s LIKE NULL, rlike(s, 'b'), 'a_b' LIKE s, like(s, '_'), 12 LIKE '1%', s LIKE 'a\\b' ESCAPE '/' e
  FROM VALUES ('a_b'), ('aéb'), ('a%b'), ('a\nb'), ('a\\_b'), ('A'), (''), (NULL) t(s);
--= names ["s", "s LIKE a%", "s LIKE a_b", "s LIKE a\\_b", "s LIKE %\\\\%", "s LIKE a/%b", "(NOT s LIKE )", "s LIKE NULL", "RLIKE(s, b)", "a_b LIKE s", "s LIKE _", "12 LIKE 1%", "e"]
--= types ["string", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean", "boolean"]
--= row ["a_b", true, true, true, false, false, true, null, true, true, false, true, false]
--= row ["aéb", true, true, false, false, false, true, null, true, false, false, true, false]
--= row ["a%b", true, true, false, false, true, true, null, true, true, false, true, false]
--= row ["a\nb", true, true, false, false, false, true, null, true, false, false, true, false]
--= row ["a\\_b", true, false, false, true, false, true, null, true, true, false, true, false]
--= row ["A", false, false, false, false, false, true, null, false, false, true, true, false]
--= row ["", false, false, false, false, false, false, null, false, false, false, true, false]
--= row [null, null, null, null, null, null, null, null, null, null, null, true, null]
SELECT s, s ILIKE 'a%', s ILIKE 'É_', s ILIKE '%οδος', s ILIKE 'i', ilike(s, 'A\_B') FROM VALUES ('A_b'), ('éx'), ('ΟΔΟΣ'), ('İ'), (NULL) t(s);
--= names ["s", "ilike(s, a%)", "ilike(s, É_)", "ilike(s, %οδος)", "ilike(s, i)", "ilike(s, A\\_B)"]
--= types ["string", "boolean", "boolean", "boolean", "boolean", "boolean"]
--= row ["A_b", true, false, false, false, true]
--= row ["éx", false, true, false, false, false]
--= row ["ΟΔΟΣ", false, false, true, false, false]
--= row ["İ", false, false, false, false, false]
--= row [null, null, null, null, null, null]
SELECT 'a' LIKE 'a\\';
--= error [INVALID_FORMAT.ESC_AT_THE_END] The format is invalid: 'a\\'. The escape character is not allowed to end with.

-- Fields and elements.
SELECT s.a, s.A + 1, s['a'], CAST(s.a AS STRING), l[0].a, l.a, l[1], l[-1], l[NULL], l[i], m.k, m['x'], m[NULL], n[1L], n['1']
  FROM VALUES (named_struct('a', 1), array(named_struct('a', 2), NULL), map('k', 3), map(1, 4), 0), (NULL, NULL, NULL, NULL, NULL) t(s, l, m, n, i);
--= names ["a", "(s.A + 1)", "s.a", "CAST(s.a AS STRING)", "l[0].a", "a", "l[1]", "l[-1]", "l[NULL]", "l[i]", "k", "m[x]", "m[NULL]", "n[1]", "n[1]"]
--= types ["int", "int", "int", "string", "int", "array<int>", "struct<a:int>", "struct<a:int>", "struct<a:int>", "struct<a:int>", "int", "int", "int", "int", "int"]
--= row [1, 2, 1, "1", 2, [2,null], null, null, null, {"a":2}, 3, null, null, 4, 4]
--= row [null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]
SELECT named_struct('a', 1).b;
--= error [FIELD_NOT_FOUND] No such struct field `b` in `a`.

-- Times and intervals.
SELECT d + INTERVAL 1 DAY, d - INTERVAL 1 DAY, INTERVAL 2 DAYS + d, d + INTERVAL 1 HOUR, d - INTERVAL 1 HOUR, d + INTERVAL 1 MONTH, d - INTERVAL 11 MONTHS, d + 1, 1Y + d, d - 1, d - DATE '2019-01-01',
  '2020-01-01' - d, d + NULL, d - NULL, d + make_interval(1, 1, 0, 1), d + (d - DATE '2020-01-01') FROM VALUES (DATE '2020-01-31'), (DATE '1500-02-28'), (NULL) v(d) WHERE d IS NULL OR d > '1900';
--= names ["date_add(d, extractansiintervaldays(INTERVAL '1' DAY))", "date_add(d, (- extractansiintervaldays(INTERVAL '1' DAY)))", "date_add(d, extractansiintervaldays(INTERVAL '2' DAY))", "d + INTERVAL '01' HOUR", "d - INTERVAL '01' HOUR", "d + INTERVAL '1' MONTH", "d - INTERVAL '11' MONTH", "date_add(d, 1)", "date_add(d, 1)", "date_sub(d, 1)", "(d - DATE '2019-01-01')", "(2020-01-01 - d)", "date_add(d, NULL)", "date_sub(d, NULL)", "d + make_interval(1, 1, 0, 1, 0, 0, 0.000000)", "date_add(d, extractansiintervaldays((d - DATE '2020-01-01')))"]
--= types ["date", "date", "date", "timestamp", "timestamp", "date", "date", "date", "date", "date", "interval day", "interval day", "date", "date", "date", "date"]
--= row ["2020-02-01", "2020-01-30", "2020-02-02", "2020-01-31 01:00:00.000000", "2020-01-30 23:00:00.000000", "2020-02-29", "2019-02-28", "2020-02-01", "2020-02-01", "2020-01-30", "INTERVAL '395' DAY", "INTERVAL '-30' DAY", null, null, "2021-03-01", "2020-03-01"]
--= row [null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]
SELECT INTERVAL 1 MONTH + t, t - INTERVAL 1 DAY, t + INTERVAL '100000 01:00:00.5' DAY TO SECOND, t - DATE '2020-01-01', t - TIMESTAMP_NTZ '2021-01-01', t - make_interval(1, 0, 0, 1, 1), string(t) + INTERVAL 1 DAY s,
  CAST(t AS TIMESTAMP_NTZ) + INTERVAL 1 MONTH n FROM VALUES (TIMESTAMP '2020-01-31 01:00:00.25'), (NULL) v(t);
--= names ["t + INTERVAL '1' MONTH", "t - INTERVAL '1' DAY", "t + INTERVAL '100000 01:00:00.5' DAY TO SECOND", "(t - DATE '2020-01-01')", "(t - TIMESTAMP_NTZ '2021-01-01 00:00:00')", "t - make_interval(1, 0, 0, 1, 1, 0, 0.000000)", "s", "n"]
--= types ["timestamp", "timestamp", "timestamp", "interval day to second", "interval day to second", "timestamp", "string", "timestamp_ntz"]
--= row ["2020-02-29 01:00:00.250000", "2020-01-30 01:00:00.250000", "2293-11-15 02:00:00.750000", "INTERVAL '30 01:00:00.25' DAY TO SECOND", "INTERVAL '-335 22:59:59.75' DAY TO SECOND", "2019-01-30 00:00:00.250000", "2020-02-01 01:00:00.25", "2020-02-29 01:00:00.250000"]
--= row [null, null, null, null, null, null, null, null]
SELECT i * n, n * i, i / n, i * int(n + 2) a, i / int(n + 2) b, i * double(n) c, i / double(n) d, i + INTERVAL 1 YEAR, -i, i div INTERVAL 2 MONTHS, abs(i), sign(i), signum(i)
  FROM VALUES (INTERVAL 5 MONTHS, 0.5), (INTERVAL -5 MONTHS, 2.0), (NULL, 1), (INTERVAL 1 MONTH, NULL) t(i, n);
--= names ["(i * n)", "(i * n)", "(i / n)", "a", "b", "c", "d", "(i + INTERVAL '1' YEAR)", "(- i)", "(i div INTERVAL '2' MONTH)", "abs(i)", "sign(i)", "SIGNUM(i)"]
--= types ["interval year to month", "interval year to month", "interval year to month", "interval year to month", "interval year to month", "interval year to month", "interval year to month", "interval year to month", "interval month", "bigint", "interval month", "double", "double"]
--= row ["INTERVAL '0-3' YEAR TO MONTH", "INTERVAL '0-3' YEAR TO MONTH", "INTERVAL '0-10' YEAR TO MONTH", "INTERVAL '0-10' YEAR TO MONTH", "INTERVAL '0-3' YEAR TO MONTH", "INTERVAL '0-3' YEAR TO MONTH", "INTERVAL '0-10' YEAR TO MONTH", "INTERVAL '1-5' YEAR TO MONTH", "INTERVAL '-5' MONTH", 2, "INTERVAL '5' MONTH", 1.0, 1.0]
--= row ["INTERVAL '-0-10' YEAR TO MONTH", "INTERVAL '-0-10' YEAR TO MONTH", "INTERVAL '-0-3' YEAR TO MONTH", "INTERVAL '-1-8' YEAR TO MONTH", "INTERVAL '-0-1' YEAR TO MONTH", "INTERVAL '-0-10' YEAR TO MONTH", "INTERVAL '-0-3' YEAR TO MONTH", "INTERVAL '0-7' YEAR TO MONTH", "INTERVAL '5' MONTH", -2, "INTERVAL '5' MONTH", -1.0, -1.0]
--= row [null, null, null, null, null, null, null, null, null, null, null, null, null]
--= row [null, null, null, null, null, null, null, "INTERVAL '1-1' YEAR TO MONTH", "INTERVAL '-1' MONTH", 0, "INTERVAL '1' MONTH", 1.0, 1.0]
SELECT INTERVAL 1 DAY * 2.5, INTERVAL 1 SECOND / 3, INTERVAL 1 DAY - INTERVAL 1 MINUTE, INTERVAL 1 DAY div INTERVAL 5 HOURS, INTERVAL 1 DAY * '2', INTERVAL 1 DAY + NULL, make_interval(1) - make_interval(0, 1, 1);
--= names ["(INTERVAL '1' DAY * 2.5)", "(INTERVAL '01' SECOND / 3)", "(INTERVAL '1' DAY - INTERVAL '01' MINUTE)", "(INTERVAL '1' DAY div INTERVAL '05' HOUR)", "(INTERVAL '1' DAY * 2)", "(INTERVAL '1' DAY + NULL)", "(make_interval(1, 0, 0, 0, 0, 0, 0.000000) - make_interval(0, 1, 1, 0, 0, 0, 0.000000))"]
--= types ["interval day to second", "interval day to second", "interval day to minute", "bigint", "interval day to second", "interval day", "interval"]
--= row ["INTERVAL '2 12:00:00' DAY TO SECOND", "INTERVAL '0 00:00:00.333333' DAY TO SECOND", "INTERVAL '0 23:59' DAY TO MINUTE", 4, "INTERVAL '2 00:00:00' DAY TO SECOND", null, "11 months -7 days"]
SELECT INTERVAL 1 DAY / 0;
--= error [INTERVAL_DIVIDED_BY_ZERO] Division by zero. Use `try_divide` to tolerate divisor being 0 and return NULL instead.
SELECT INTERVAL 1 DAY + INTERVAL 1 MONTH;
--= error [DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE] Cannot resolve "INTERVAL '1' MONTH + INTERVAL '1' DAY" due to data type mismatch: Parameter 1 requires the "(TIMESTAMP
SELECT DATE '2020-01-01' + 1L;
--= error [DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE] Cannot resolve "date_add(DATE '2020-01-01', 1)" due to data type mismatch: Parameter 2 requires the ("INT" or "SMALLIN
SELECT DATE '2020-01-01' - DATE '1500-01-01', TIMESTAMP '1500-01-01 01:00:00' - TIMESTAMP '2020-01-01', extract(HOUR FROM INTERVAL 1 DAY - INTERVAL 1 MINUTE);
--= names ["(DATE '2020-01-01' - DATE '1500-01-01')", "(TIMESTAMP '1500-01-01 01:00:00' - TIMESTAMP '2020-01-01 00:00:00')", "extract(HOUR FROM (INTERVAL '1' DAY - INTERVAL '01' MINUTE))"]
--= types ["interval day", "interval day to second", "tinyint"]
--= row ["INTERVAL '189926' DAY", "INTERVAL '-189925 23:00:00' DAY TO SECOND", 23]
-- refused: Arrow counts the time in nanoseconds, which overflow after 292 years
SELECT make_interval(0, 0, 0, 0, 3000000);
--= names ["make_interval(0, 0, 0, 0, 3000000, 0, 0.000000)"]
--= types ["interval"]
--= row ["3000000 hours"]
