package dialect

import (
	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/planner/internal/dialect/internal/types"
)

// TypeName returns a type as Spark's DESCRIBE shows it, such as map<string,int>.
func TypeName(t arrow.DataType) string { return types.FromArrow(t).String() }

// TypeSQL returns a type as Spark's CREATE TABLE has it, such as MAP<STRING, INT>.
func TypeSQL(t arrow.DataType) string { return types.FromArrow(t).Spark() }
