package postgres

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"hudiflight/internal/fault"
	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/auth"
	"hudiflight/postgres/internal/sqlstate"
)

// codeOfClass maps error classes to SQLSTATEs. The first class that matches wins.
var codeOfClass = []struct {
	class error
	code  sqlstate.Code
}{
	{auth.ErrUnauthenticated, sqlstate.InvalidPassword},
	{admission.ErrDraining, sqlstate.AdminShutdown},
	{fault.ErrUnavailable, sqlstate.SystemError},
	{context.DeadlineExceeded, sqlstate.QueryCanceled},
	{context.Canceled, sqlstate.QueryCanceled},
	{fault.ErrForbidden, sqlstate.InsufficientPrivilege},
	{fault.ErrNoMemory, sqlstate.OutOfMemory},
	{fault.ErrLimit, sqlstate.ConfigurationLimit},
	{fault.ErrCorrupt, sqlstate.DataCorrupted},
	{fault.ErrGone, sqlstate.SnapshotTooOld},
	{fault.ErrUnsupported, sqlstate.FeatureNotSupported},
	{fault.ErrNotFound, sqlstate.UndefinedTable},
}

// codeOfPhrase tells invalid requests apart by DuckDB's words, since it has no codes. The first phrase that is found wins.
var codeOfPhrase = []struct {
	phrase string
	code   sqlstate.Code
}{
	{"syntax error", sqlstate.SyntaxError},
	{"unterminated", sqlstate.SyntaxError},
	{"Parser Error", sqlstate.SyntaxError},
	{"Referenced column", sqlstate.UndefinedColumn},
	{"does not have a column", sqlstate.UndefinedColumn},
	{"Referenced table", sqlstate.UndefinedTable},
	{"Ambiguous reference", sqlstate.AmbiguousColumn},
	{"GROUP BY clause", sqlstate.GroupingError},
	{"Function with name", sqlstate.UndefinedFunction},
	{"No function matches", sqlstate.UndefinedFunction},
	{"Could not choose a best candidate", sqlstate.AmbiguousFunction},
	{"Type with name", sqlstate.UndefinedObject},
	{"ivision by zero", sqlstate.DivisionByZero},
	{"Out of Range Error", sqlstate.NumericValueOutOfRange},
	{"out of range for", sqlstate.NumericValueOutOfRange},
	{"Conversion Error", sqlstate.InvalidTextRepresentation},
	{"Invalid Input Error", sqlstate.DataException},
}

func codeOf(err error) sqlstate.Code {
	if coded, ok := errors.AsType[*sqlstate.Error](err); ok {
		return coded.Code
	}
	for _, known := range codeOfClass {
		if errors.Is(err, known.class) {
			return known.code
		}
	}
	if !errors.Is(err, fault.ErrInvalid) {
		return sqlstate.InternalError
	}
	for _, known := range codeOfPhrase {
		if strings.Contains(err.Error(), known.phrase) {
			return known.code
		}
	}
	return sqlstate.SyntaxOrAccessRule
}

// isFatal reports whether a statement's error ends its connection too.
func isFatal(err error) bool {
	return errors.Is(err, errHungUp) || errors.Is(err, admission.ErrDraining) || errors.Is(err, auth.ErrUnauthenticated)
}

// maxErrorBytes keeps a message that quotes a long value below what libpq takes for a broken connection while it signs in.
const maxErrorBytes = 16 << 10

func errorResponse(severity string, err error) *pgproto3.ErrorResponse {
	message := err.Error()
	if len(message) > maxErrorBytes {
		// Cut the middle, since a message starts with the cause and ends with the remedy.
		message = message[:maxErrorBytes*3/4] + " ... " + message[len(message)-maxErrorBytes/4:]
	}
	response := &pgproto3.ErrorResponse{Severity: severity, SeverityUnlocalized: severity, Code: string(codeOf(err)), Message: asString(message)}
	if errors.Is(err, errResultChanged) {
		response.Routine = "RevalidateCachedQuery" // By this JDBC and asyncpg know to prepare the statement again.
	}
	return response
}

// asString returns text as a message can hold it, where a NUL ends it.
func asString(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}

func (c *connection) warn(err error) {
	c.out.send((*pgproto3.NoticeResponse)(errorResponse("WARNING", err)))
}
