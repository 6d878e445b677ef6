SELECT x, abs(x), negative(x), positive(x), sign(x), signum(x), sqrt(x), cbrt(x), exp(x), expm1(x), ln(x), log(x), log2(x), log10(x), log1p(x), log(2, x), log(x, 8), pow(x, 2), power(x, 0.5), pow(1, x), pow(2, x), hypot(x, 3), rint(x), ceil(x), ceiling(x), floor(x)
  FROM VALUES (0D), (1), (-1), (2.5), (-3.5), (1e-10), (1e300), (double('inf')), (double('-inf')), (double('NaN')), (NULL) t(x);
--= names ["x", "abs(x)", "negative(x)", "(+ x)", "sign(x)", "SIGNUM(x)", "SQRT(x)", "CBRT(x)", "EXP(x)", "EXPM1(x)", "ln(x)", "LOG(E(), x)", "LOG2(x)", "LOG10(x)", "LOG1P(x)", "LOG(2, x)", "LOG(x, 8)", "pow(x, 2)", "POWER(x, 0.5)", "pow(1, x)", "pow(2, x)", "HYPOT(x, 3)", "rint(x)", "CEIL(x)", "ceiling(x)", "FLOOR(x)"]
--= types ["double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "bigint", "bigint", "bigint"]
--= row [0.0, 0.0, -0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, null, null, null, null, 0.0, null, null, 0.0, 0.0, 1.0, 1.0, 3.0, 0.0, 0, 0, 0]
--= row [1.0, 1.0, -1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 2.7182818284590455, 1.718281828459045, 0.0, 0.0, 0.0, 0.0, 0.6931471805599453, 0.0, "Infinity", 1.0, 1.0, 1.0, 2.0, 3.1622776601683795, 1.0, 1, 1, 1]
--= row [-1.0, 1.0, 1.0, -1.0, -1.0, -1.0, "NaN", -1.0, 0.36787944117144233, -0.6321205588285577, null, null, null, null, null, null, null, 1.0, "NaN", 1.0, 0.5, 3.1622776601683795, -1.0, -1, -1, -1]
--= row [2.5, 2.5, -2.5, 2.5, 1.0, 1.0, 1.5811388300841898, 1.3572088082974532, 12.182493960703473, 11.182493960703473, 0.9162907318741551, 0.9162907318741551, 1.3219280948873624, 0.3979400086720376, 1.252762968495368, 1.3219280948873624, 2.26941239209809, 6.25, 1.5811388300841898, 1.0, 5.65685424949238, 3.905124837953327, 2.0, 3, 3, 2]
--= row [-3.5, 3.5, 3.5, -3.5, -1.0, -1.0, "NaN", -1.5182944859378313, 0.0301973834223185, -0.9698026165776815, null, null, null, null, null, null, null, 12.25, "NaN", 1.0, 0.08838834764831843, 4.6097722286464435, -4.0, -3, -3, -4]
--= row [1.0E-10, 1.0E-10, -1.0E-10, 1.0E-10, 1.0, 1.0, 1.0E-5, 4.641588833612779E-4, 1.0000000001, 1.00000000005E-10, -23.025850929940457, -23.025850929940457, -33.219280948873624, -10.0, 9.999999999500001E-11, -33.219280948873624, -0.09030899869919434, 1.0000000000000001E-20, 1.0E-5, 1.0, 1.0000000000693148, 3.0, 0.0, 1, 1, 0]
--= row [1.0E300, 1.0E300, -1.0E300, 1.0E300, 1.0, 1.0, 1.0E150, 1.0E100, "Infinity", "Infinity", 690.7755278982137, 690.7755278982137, 996.5784284662087, 300.0, 690.7755278982137, 996.5784284662087, 0.0030102999566398118, "Infinity", 1.0E150, 1.0, "Infinity", 1.0E300, 1.0E300, 9223372036854775807, 9223372036854775807, 9223372036854775807]
--= row ["Infinity", "Infinity", "-Infinity", "Infinity", 1.0, 1.0, "Infinity", "Infinity", "Infinity", "Infinity", "Infinity", "Infinity", "Infinity", "Infinity", "Infinity", "Infinity", 0.0, "Infinity", "Infinity", "NaN", "Infinity", "Infinity", "Infinity", 9223372036854775807, 9223372036854775807, 9223372036854775807]
--= row ["-Infinity", "Infinity", "Infinity", "-Infinity", -1.0, -1.0, "NaN", "-Infinity", 0.0, -1.0, null, null, null, null, null, null, null, "Infinity", "Infinity", "NaN", 0.0, "Infinity", "-Infinity", -9223372036854775808, -9223372036854775808, -9223372036854775808]
--= row ["NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", 0, 0, 0]
--= row [null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]
SELECT x, sin(x), cos(x), tan(x), cot(x), sec(x), csc(x), asin(x), acos(x), atan(x), atan2(x, -1), atan2(-0D, x), sinh(x), cosh(x), tanh(x), asinh(x), acosh(x), atanh(x), degrees(x), radians(x)
  FROM VALUES (0D), (1), (-1), (0.5), (-2.5), (1e-10), (1e200), (double('inf')), (double('-inf')), (double('NaN')), (NULL) t(x);
--= names ["x", "SIN(x)", "COS(x)", "TAN(x)", "COT(x)", "SEC(x)", "CSC(x)", "ASIN(x)", "ACOS(x)", "ATAN(x)", "ATAN2(x, -1)", "ATAN2(-0.0, x)", "SINH(x)", "COSH(x)", "TANH(x)", "ASINH(x)", "ACOSH(x)", "ATANH(x)", "DEGREES(x)", "RADIANS(x)"]
--= types ["double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double", "double"]
--= row [0.0, 0.0, 1.0, 0.0, "Infinity", 1.0, "Infinity", 0.0, 1.5707963267948966, 0.0, 3.141592653589793, 0.0, 0.0, 1.0, 0.0, 0.0, "NaN", 0.0, 0.0, 0.0]
--= row [1.0, 0.8414709848078965, 0.5403023058681398, 1.5574077246549023, 0.6420926159343306, 1.8508157176809255, 1.1883951057781212, 1.5707963267948966, 0.0, 0.7853981633974483, 2.356194490192345, 0.0, 1.1752011936438014, 1.543080634815244, 0.7615941559557649, 0.8813735870195429, 0.0, "Infinity", 57.29577951308232, 0.017453292519943295]
--= row [-1.0, -0.8414709848078965, 0.5403023058681398, -1.5574077246549023, -0.6420926159343306, 1.8508157176809255, -1.1883951057781212, -1.5707963267948966, 3.141592653589793, -0.7853981633974483, -2.356194490192345, 3.141592653589793, -1.1752011936438014, 1.543080634815244, -0.7615941559557649, -0.8813735870195428, "NaN", "-Infinity", -57.29577951308232, -0.017453292519943295]
--= row [0.5, 0.479425538604203, 0.8775825618903728, 0.5463024898437905, 1.830487721712452, 1.139493927324549, 2.085829642933488, 0.5235987755982989, 1.0471975511965979, 0.4636476090008061, 2.677945044588987, 0.0, 0.5210953054937474, 1.1276259652063807, 0.46211715726000974, 0.48121182505960347, "NaN", 0.5493061443340548, 28.64788975654116, 0.008726646259971648]
--= row [-2.5, -0.5984721441039564, -0.8011436155469337, 0.7470222972386603, 1.3386481283041514, -1.2482156514688179, -1.67092154555868, "NaN", "NaN", -1.1902899496825317, -1.9513027039072617, 3.141592653589793, -6.0502044810397875, 6.132289479663686, -0.9866142981514303, -1.6472311463710965, "NaN", "NaN", -143.2394487827058, -0.04363323129985824]
--= row [1.0E-10, 1.0E-10, 1.0, 1.0E-10, 1.0E10, 1.0, 1.0E10, 1.0E-10, 1.5707963266948965, 1.0E-10, 3.141592653489793, 0.0, 1.0E-10, 1.0, 1.0E-10, 1.000000082690371E-10, "NaN", 1.0E-10, 5.729577951308233E-9, 1.7453292519943296E-12]
--= row [1.0E200, -0.6439687185395058, 0.7650518214752429, -0.8417321552123704, -1.1880263737194385, 1.3071009988208493, -1.5528704597141898, "NaN", "NaN", 1.5707963267948966, 1.5707963267948968, 0.0, "Infinity", "Infinity", 1.0, 461.2101657793691, 461.2101657793691, "NaN", 5.729577951308232E201, 1.7453292519943296E198]
--= row ["Infinity", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", 1.5707963267948966, 1.5707963267948966, 0.0, "Infinity", "Infinity", 1.0, "Infinity", "Infinity", "NaN", "Infinity", "Infinity"]
--= row ["-Infinity", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", -1.5707963267948966, -1.5707963267948966, 3.141592653589793, "-Infinity", "Infinity", -1.0, "-Infinity", "NaN", "NaN", "-Infinity", "-Infinity"]
--= row ["NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN"]
--= row [null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]
SELECT e(), pi(), sqrt('4'), sqrt('x'), sqrt(NULL), abs(-1.5), abs('-1'), abs(-1Y), abs(-1.5F), ceil('1.5'), ceil(1.5F), floor(5), floor(5L), pmod(-7Y, 120Y), rand() BETWEEN 0 AND 1 r, random() < 1 s, abs(randn()) < 10 n;
--= names ["E()", "PI()", "SQRT(4)", "SQRT(x)", "SQRT(NULL)", "abs(-1.5)", "abs(-1)", "abs(-1)", "abs(-1.5)", "CEIL(1.5)", "CEIL(1.5)", "FLOOR(5)", "FLOOR(5)", "pmod(-7, 120)", "r", "s", "n"]
--= types ["double", "double", "double", "double", "double", "decimal(2,1)", "double", "tinyint", "float", "bigint", "bigint", "bigint", "bigint", "tinyint", "boolean", "boolean", "boolean"]
--= row [2.718281828459045, 3.141592653589793, 2.0, null, null, 1.5, 1.0, 1, 1.5, 2, 2, 5, 5, 113, true, true, true]
SELECT sqrt(true);
--= error [DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE] Cannot resolve "SQRT(true)" due to data type mismatch: Parameter 1 requires the "DOUBLE" type, however "true" has the 
-- refused: the numbers depend on how Spark divides the rows
SELECT rand(1);
--= names ["rand(1)"]
--= types ["double"]
--= row [0.6363787615254752]
-- refused: Spark wraps around
SELECT abs(x) FROM VALUES (-2147483648) t(x);
--= names ["abs(x)"]
--= types ["int"]
--= row [-2147483648]
SELECT x, round(x), round(x, 1), round(x, 5), round(x, -1), round(x, -5), bround(x), bround(x, 1), bround(x, -1), ceil(x), floor(x), ceil(x, 1), floor(x, 1), ceiling(x, -1), floor(x, -2), ceil(x, 5), round(x, NULL)
  FROM VALUES (2.50), (-2.50), (3.45), (-3.55), (25.00), (35.00), (999.99), (-0.01), (0.00), (NULL) t(x);
--= names ["x", "round(x, 0)", "round(x, 1)", "round(x, 5)", "round(x, -1)", "round(x, -5)", "bround(x, 0)", "bround(x, 1)", "bround(x, -1)", "CEIL(x)", "FLOOR(x)", "ceil(x, 1)", "floor(x, 1)", "ceiling(x, -1)", "floor(x, -2)", "ceil(x, 5)", "round(x, NULL)"]
--= types ["decimal(5,2)", "decimal(4,0)", "decimal(5,1)", "decimal(6,2)", "decimal(4,0)", "decimal(6,0)", "decimal(4,0)", "decimal(5,1)", "decimal(4,0)", "decimal(4,0)", "decimal(4,0)", "decimal(5,1)", "decimal(5,1)", "decimal(4,0)", "decimal(4,0)", "decimal(6,2)", "decimal(4,0)"]
--= row [2.50, 3, 2.5, 2.50, 0, 0, 2, 2.5, 0, 3, 2, 2.5, 2.5, 10, 0, 2.50, null]
--= row [-2.50, -3, -2.5, -2.50, 0, 0, -2, -2.5, 0, -2, -3, -2.5, -2.5, 0, -100, -2.50, null]
--= row [3.45, 3, 3.5, 3.45, 0, 0, 3, 3.4, 0, 4, 3, 3.5, 3.4, 10, 0, 3.45, null]
--= row [-3.55, -4, -3.6, -3.55, 0, 0, -4, -3.6, 0, -3, -4, -3.5, -3.6, 0, -100, -3.55, null]
--= row [25.00, 25, 25.0, 25.00, 30, 0, 25, 25.0, 20, 25, 25, 25.0, 25.0, 30, 0, 25.00, null]
--= row [35.00, 35, 35.0, 35.00, 40, 0, 35, 35.0, 40, 35, 35, 35.0, 35.0, 40, 0, 35.00, null]
--= row [999.99, 1000, 1000.0, 999.99, 1000, 0, 1000, 1000.0, 1000, 1000, 999, 1000.0, 999.9, 1000, 900, 999.99, null]
--= row [-0.01, 0, 0.0, -0.01, 0, 0, 0, 0.0, 0, 0, -1, 0.0, -0.1, 0, -100, -0.01, null]
--= row [0.00, 0, 0.0, 0.00, 0, 0, 0, 0.0, 0, 0, 0, 0.0, 0.0, 0, 0, 0.00, null]
--= row [null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null]
SELECT x, round(x), string(round(x, 2)) s, round(x, -1), round(x, 30), round(x, -400), bround(x), bround(x, 2), round(float(x), 2) f, ceil(x, 1)
  FROM VALUES (2.5D), (-2.5), (1.005), (2.675), (0.125), (-0.001), (25), (0.49999999999999994), (123456789012.345), (1e300), (double('NaN')), (double('inf')), (NULL) t(x);
--= names ["x", "round(x, 0)", "s", "round(x, -1)", "round(x, 30)", "round(x, -400)", "bround(x, 0)", "bround(x, 2)", "f", "ceil(x, 1)"]
--= types ["double", "double", "string", "double", "double", "double", "double", "double", "float", "decimal(17,1)"]
--= row [2.5, 3.0, "2.5", 0.0, 2.5, 0.0, 2.0, 2.5, 2.5, 2.5]
--= row [-2.5, -3.0, "-2.5", 0.0, -2.5, 0.0, -2.0, -2.5, -2.5, -2.5]
--= row [1.005, 1.0, "1.01", 0.0, 1.005, 0.0, 1.0, 1.0, 1.0, 1.1]
--= row [2.675, 3.0, "2.68", 0.0, 2.675, 0.0, 3.0, 2.68, 2.67, 2.7]
--= row [0.125, 0.0, "0.13", 0.0, 0.125, 0.0, 0.0, 0.12, 0.13, 0.2]
--= row [-0.001, 0.0, "0.0", 0.0, -0.001, 0.0, 0.0, 0.0, 0.0, 0.0]
--= row [25.0, 25.0, "25.0", 30.0, 25.0, 0.0, 25.0, 25.0, 25.0, 25.0]
--= row [0.49999999999999994, 0.0, "0.5", 0.0, 0.49999999999999994, 0.0, 0.0, 0.5, 0.5, 0.5]
--= row [1.23456789012345E11, 1.23456789012E11, "1.2345678901235E11", 1.2345678901E11, 1.23456789012345E11, 0.0, 1.23456789012E11, 1.2345678901234E11, 1.23456791E11, 123456789012.4]
--= row [1.0E300, 1.0E300, "1.0E300", 1.0E300, 1.0E300, 0.0, 1.0E300, 1.0E300, "Infinity", null]
--= row ["NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", "NaN", null]
--= row ["Infinity", "Infinity", "Infinity", "Infinity", "Infinity", "Infinity", "Infinity", "Infinity", "Infinity", null]
--= row [null, null, null, null, null, null, null, null, null, null]
SELECT x, round(x), round(x, 1), round(x, -1), bround(x, -1), round(x, -12), round(tinyint(x), -1) t, ceil(x, -1), floor(bigint(x), -1) l FROM VALUES (25), (-25), (35), (125), (2147483647), (NULL) t(x);
--= names ["x", "round(x, 0)", "round(x, 1)", "round(x, -1)", "bround(x, -1)", "round(x, -12)", "t", "ceil(x, -1)", "l"]
--= types ["int", "int", "int", "int", "int", "int", "tinyint", "decimal(11,0)", "decimal(21,0)"]
--= row [25, 25, 25, 30, 20, 0, 30, 30, 20]
--= row [-25, -25, -25, -30, -20, 0, -30, -20, -30]
--= row [35, 35, 35, 40, 40, 0, 40, 40, 30]
--= row [125, 125, 125, 130, 120, 0, -126, 130, 120]
--= row [2147483647, 2147483647, 2147483647, -2147483646, -2147483646, 0, 0, 2147483650, 2147483640]
--= row [null, null, null, null, null, null, null, null, null]
SELECT round('2.5'), round(NULL), ceil(0.5), floor(-0.5), ceil(CAST(5 AS DECIMAL(5,0))), round(89999999999999999999999999999999999999, -1), round(1.25, '1');
--= names ["round(2.5, 0)", "round(NULL, 0)", "CEIL(0.5)", "FLOOR(-0.5)", "CEIL(CAST(5 AS DECIMAL(5,0)))", "round(89999999999999999999999999999999999999, -1)", "round(1.25, 1)"]
--= types ["double", "double", "decimal(1,0)", "decimal(1,0)", "decimal(5,0)", "decimal(38,0)", "decimal(3,1)"]
--= row [3.0, null, 1, -1, 5, 90000000000000000000000000000000000000, 1.3]
SELECT round(1.5, x) FROM VALUES (1) t(x);
--= error [DATATYPE_MISMATCH.NON_FOLDABLE_INPUT] Cannot resolve "round(1.5, x)" due to data type mismatch: the input scale should be a foldable "INT" expression; however,
SELECT x, factorial(x), bin(x), bit_count(x), bit_count(tinyint(x)) t, bit_count(x > 0) b, bit_get(x, 0), getbit(x, 31) FROM VALUES (0), (5), (20), (21), (-1), (NULL) t(x);
--= names ["x", "factorial(x)", "bin(x)", "bit_count(x)", "t", "b", "bit_get(x, 0)", "getbit(x, 31)"]
--= types ["int", "bigint", "string", "int", "int", "int", "tinyint", "tinyint"]
--= row [0, 1, "0", 0, 0, 0, 0, 0]
--= row [5, 120, "101", 2, 2, 1, 1, 0]
--= row [20, 2432902008176640000, "10100", 2, 2, 1, 0, 0]
--= row [21, null, "10101", 3, 3, 1, 1, 0]
--= row [-1, null, "1111111111111111111111111111111111111111111111111111111111111111", 64, 64, 0, 1, 1]
--= row [null, null, null, null, null, null, null, null]
SELECT getbit(1, 32);
--= error Invalid bit position: 32 exceeds the bit upper limit
SELECT x, n, shiftleft(x, n), shiftright(x, n), shiftrightunsigned(x, n), shiftleft(bigint(x), n) l, shiftright(bigint(x), n) r, shiftrightunsigned(bigint(x), n) u, shiftleft(tinyint(x), n) t
  FROM VALUES (1, 31), (1, 32), (1, 63), (-8, 1), (-8, 0), (-1, -1), (2147483647, 40), (NULL, 1), (1, NULL) t(x, n);
--= names ["x", "n", "shiftleft(x, n)", "shiftright(x, n)", "shiftrightunsigned(x, n)", "l", "r", "u", "t"]
--= types ["int", "int", "int", "int", "int", "bigint", "bigint", "bigint", "int"]
--= row [1, 31, -2147483648, 0, 0, 2147483648, 0, 0, -2147483648]
--= row [1, 32, 1, 1, 1, 4294967296, 0, 0, 1]
--= row [1, 63, -2147483648, 0, 0, -9223372036854775808, 0, 0, -2147483648]
--= row [-8, 1, -16, -4, 2147483644, -16, -4, 9223372036854775804, -16]
--= row [-8, 0, -8, -8, -8, -8, -8, -8, -8]
--= row [-1, -1, -2147483648, -1, 1, -9223372036854775808, -1, 1, -2147483648]
--= row [2147483647, 40, -256, 8388607, 8388607, -1099511627776, 0, 0, -256]
--= row [null, 1, null, null, null, null, null, null, null]
--= row [1, null, null, null, null, null, null, null, null]
SELECT s, conv(s, 16, 10), conv(s, 10, -16), conv(s, 2, 36), conv(s, 1, 10), conv(s, 10, 37), conv(s, -10, 2)
  FROM VALUES ('100'), ('-10'), (' ff '), ('12z3'), ('z'), (''), ('-'), ('-0'), ('FFFFFFFFFFFFFFFFF'), ('18446744073709551615'), ('-9223372036854775809'), (NULL) t(s);
--= names ["s", "conv(s, 16, 10)", "conv(s, 10, -16)", "conv(s, 2, 36)", "conv(s, 1, 10)", "conv(s, 10, 37)", "conv(s, -10, 2)"]
--= types ["string", "string", "string", "string", "string", "string", "string"]
--= row ["100", "256", "64", "4", null, null, null]
--= row ["-10", "18446744073709551600", "-A", "3W5E11264SGSE", null, null, null]
--= row [" ff ", "255", "0", "0", null, null, null]
--= row ["12z3", "18", "C", "1", null, null, null]
--= row ["z", "0", "0", "0", null, null, null]
--= row ["", null, null, null, null, null, null]
--= row ["-", "0", "-0", "0", null, null, null]
--= row ["-0", "0", "-0", "0", null, null, null]
--= row ["FFFFFFFFFFFFFFFFF", "18446744073709551615", "0", "0", null, null, null]
--= row ["18446744073709551615", "18446744073709551615", "-1", "1", null, null, null]
--= row ["-9223372036854775809", "18446744073709551615", "-7FFFFFFFFFFFFFFF", "0", null, null, null]
--= row [null, null, null, null, null, null, null]
SELECT x, width_bucket(x, 0, 10, 5), width_bucket(x, 10, 0, 3), width_bucket(x, 1, 1, 5), width_bucket(x, 0, 10, 0), width_bucket(x, NULL, 10, 5), width_bucket(5, 0, x, 4)
  FROM VALUES (-1D), (0), (5.3), (10), (11), (double('NaN')), (double('inf')), (NULL) t(x);
--= names ["x", "width_bucket(x, 0, 10, 5)", "width_bucket(x, 10, 0, 3)", "width_bucket(x, 1, 1, 5)", "width_bucket(x, 0, 10, 0)", "width_bucket(x, NULL, 10, 5)", "width_bucket(5, 0, x, 4)"]
--= types ["double", "bigint", "bigint", "bigint", "bigint", "bigint", "bigint"]
--= row [-1.0, 0, 4, null, null, null, 0]
--= row [0.0, 1, 4, null, null, null, null]
--= row [5.3, 3, 2, null, null, null, 4]
--= row [10.0, 6, 1, null, null, null, 3]
--= row [11.0, 6, 0, null, null, null, 2]
--= row ["NaN", null, null, null, null, null, null]
--= row ["Infinity", 6, 0, null, null, null, null]
--= row [null, null, null, null, null, null, null]
SELECT width_bucket(INTERVAL 1 YEAR, INTERVAL 0 YEARS, INTERVAL 10 YEARS, 10), width_bucket(INTERVAL 36 HOURS, INTERVAL 0 DAYS, INTERVAL 10 DAYS, 10);
--= names ["width_bucket(INTERVAL '1' YEAR, INTERVAL '0' YEAR, INTERVAL '10' YEAR, 10)", "width_bucket(INTERVAL '36' HOUR, INTERVAL '0' DAY, INTERVAL '10' DAY, 10)"]
--= types ["bigint", "bigint"]
--= row [2, 2]
