package duckdb

import (
	"errors"
	"strings"

	capi "github.com/duckdb/duckdb-go-bindings"

	"hudiflight/internal/fault"
)

func resultError(result *capi.Result) error {
	if message := capi.ResultError(result); message != "" {
		return classify(message)
	}
	return nil
}

// classify goes by a message's first words, as not every call reports a type.
func classify(message string) error {
	// The quoted line is of the rewritten statement, which the user never saw.
	message, _, _ = strings.Cut(message, "\n\nLINE ")
	message, _, _ = strings.Cut(message, ` Use "SET `) // No user can.
	kind, detail, _ := strings.Cut(message, " Error: ")
	if strings.HasSuffix(message, "std::bad_alloc") {
		return outOfMemory("a value is too large")
	}
	if kind == "IO" && strings.Contains(detail, "Could not write") || strings.HasPrefix(detail, "failed to offload") {
		summary, _, _ := strings.Cut(detail, "\n")
		return fault.Limit("the query does not fit in memory, and temp_dir is full: %s; make room there, set temp_dir to a larger disk, or raise memory", summary)
	}
	switch kind {
	case "Out of Memory":
		summary, _, _ := strings.Cut(detail, "\n")
		return outOfMemory(summary)
	case "Permission":
		return fault.Forbidden("not allowed: %s", message)
	case "Not implemented":
		return fault.Unsupported("%s", message)
	case "INTERNAL", "FATAL", "IO":
		summary, _, _ := strings.Cut(message, "\n")
		return errors.New(summary)
	}
	return fault.Invalid("%s", message)
}

func outOfMemory(cause string) error {
	return fault.Limit("%w: %s; ask for less at once, or raise the server's memory budget", fault.ErrNoMemory, cause)
}
