// Package replay tests the Spark dialect against answers that were recorded from Spark 3.5.
//
// A file in testdata has statements, each ended by a semicolon at the end of a line. record.py writes
// Spark's answer beneath each, in lines that start with "--=":
//
//	SELECT 7 div 2;
//	--= names ["(7 div 2)"]
//	--= types ["bigint"]
//	--= row [3]
//
// flightd must give the same names, types and rows, and in the same order if the statement ends in an ORDER BY.
// Floating-point numbers are compared to twelve digits, or six for a FLOAT; cast one to STRING to compare all.
// Where Spark fails, flightd must fail. After a line that starts with "-- refused", flightd must say that the
// statement is not supported. SET TIME ZONE 'name' holds for the rest of its file.
package replay
