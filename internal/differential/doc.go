// Package differential holds one test. It generates queries from a seed, sends them to flightd
// through Flight SQL, and compares each answer with plain DuckDB's on the same rows.
//
// go test runs a few dozen queries. make differential runs it for half an hour with a new seed.
package differential
