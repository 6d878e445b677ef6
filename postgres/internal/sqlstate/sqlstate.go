// Package sqlstate has the codes by which PostgreSQL's clients tell errors apart, and an error that carries one.
package sqlstate

import "fmt"

// A Code is an SQLSTATE.
type Code string

// The codes, under the names that PostgreSQL's manual gives them.
const (
	ProtocolViolation         Code = "08P01"
	FeatureNotSupported       Code = "0A000"
	DataException             Code = "22000"
	NumericValueOutOfRange    Code = "22003"
	DatetimeFieldOverflow     Code = "22008"
	DivisionByZero            Code = "22012"
	CharacterNotInRepertoire  Code = "22021"
	InvalidParameterValue     Code = "22023"
	InvalidTextRepresentation Code = "22P02"
	InvalidBinary             Code = "22P03"
	ActiveTransaction         Code = "25001"
	ReadOnlyTransaction       Code = "25006"
	NoActiveTransaction       Code = "25P01"
	InFailedTransaction       Code = "25P02"
	InvalidStatementName      Code = "26000"
	InvalidAuthorization      Code = "28000"
	InvalidPassword           Code = "28P01"
	InvalidCursorName         Code = "34000"
	InvalidSavepoint          Code = "3B001"
	InvalidCatalogName        Code = "3D000"
	InvalidSchemaName         Code = "3F000"
	SyntaxOrAccessRule        Code = "42000"
	InsufficientPrivilege     Code = "42501"
	SyntaxError               Code = "42601"
	AmbiguousColumn           Code = "42702"
	UndefinedColumn           Code = "42703"
	UndefinedObject           Code = "42704"
	AmbiguousFunction         Code = "42725"
	GroupingError             Code = "42803"
	UndefinedFunction         Code = "42883"
	UndefinedTable            Code = "42P01"
	UndefinedParameter        Code = "42P02"
	DuplicateCursor           Code = "42P03"
	DuplicateStatement        Code = "42P05"
	OutOfMemory               Code = "53200"
	TooManyConnections        Code = "53300"
	ConfigurationLimit        Code = "53400"
	ProgramLimitExceeded      Code = "54000"
	NotInPrerequisiteState    Code = "55000"
	CannotChangeParameter     Code = "55P02"
	QueryCanceled             Code = "57014"
	AdminShutdown             Code = "57P01"
	SnapshotTooOld            Code = "72000"
	SystemError               Code = "58000"
	InternalError             Code = "XX000"
	DataCorrupted             Code = "XX001"
)

// An Error is one whose code is known where it arises.
type Error struct {
	Code  Code
	cause error
}

// Errorf is [fmt.Errorf] for an error that has the code.
func (c Code) Errorf(format string, args ...any) error { return &Error{c, fmt.Errorf(format, args...)} }

func (e *Error) Error() string { return e.cause.Error() }
func (e *Error) Unwrap() error { return e.cause }
