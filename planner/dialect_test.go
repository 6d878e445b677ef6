package planner_test

import (
	"errors"
	"testing"

	"hudiflight/internal/fault"
	"hudiflight/planner"
)

func TestParseDialect(t *testing.T) {
	for name, want := range map[string]planner.Dialect{"duckdb": planner.DuckDB, "DuckDB": planner.DuckDB, "spark": planner.Spark, "SPARK\r\n": planner.Spark} {
		if got, err := planner.ParseDialect(name); got != want || err != nil {
			t.Errorf("ParseDialect(%q) = %v, %v; want %v", name, got, err, want)
		}
	}
	for _, name := range []string{"", "trino"} {
		if _, err := planner.ParseDialect(name); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("ParseDialect(%q) failed with %v", name, err)
		}
	}
}
