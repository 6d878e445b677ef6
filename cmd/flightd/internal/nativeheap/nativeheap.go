// Package nativeheap bounds the C++ heap, where DuckDB keeps what neither its own limit nor
// the engine's covers: plans, constants, and the scratch space of functions such as lpad and median.
// A large allocation past the limit is refused, and DuckDB fails the query that asked for it.
//
// It replaces the process's operator new, which is why only the command imports it. It works on Linux alone.
package nativeheap
