package functions

var mathematics = []function{
	{names: "sqrt", args: "double", result: "double", sql: "sqrt($1)", shown: "SQRT"},
}
