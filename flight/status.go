package flight

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"hudiflight/internal/fault"
	"hudiflight/internal/server/admission"
	"hudiflight/internal/server/auth"
)

var (
	errCancelled = fmt.Errorf("a client cancelled the query: %w", context.Canceled)
	errReadOnly  = fault.Forbidden("updates are not allowed: flightd only reads; run a SELECT as a query")
)

// codeOfClass maps error classes to gRPC codes. The first class that matches wins.
var codeOfClass = []struct {
	class error
	code  codes.Code
}{
	{auth.ErrUnauthenticated, codes.Unauthenticated},
	{admission.ErrDraining, codes.Unavailable},
	{fault.ErrUnavailable, codes.Unavailable},
	{context.DeadlineExceeded, codes.DeadlineExceeded},
	{context.Canceled, codes.Canceled},
	{fault.ErrForbidden, codes.PermissionDenied},
	{fault.ErrLimit, codes.ResourceExhausted},
	{fault.ErrCorrupt, codes.DataLoss},
	{fault.ErrGone, codes.FailedPrecondition},
	{fault.ErrUnsupported, codes.Unimplemented},
	{fault.ErrNotFound, codes.NotFound},
	{fault.ErrInvalid, codes.InvalidArgument},
}

// maxErrorBytes keeps a message, escaped, within the 8 KiB that clients allow for trailers.
const maxErrorBytes = 2000

// statusOf converts an error, which may be nil, to the gRPC status that the client receives.
func statusOf(err error) error {
	// An error that is itself a status comes from our transport, and is passed on. A status wrapped inside one of our
	// errors comes from another server, such as an object store, so its code is not used.
	if _, ok := err.(interface{ GRPCStatus() *status.Status }); ok || err == nil {
		return err
	}
	code := codes.Internal
	for _, known := range codeOfClass {
		if errors.Is(err, known.class) {
			code = known.code
			break
		}
	}
	message := err.Error()
	if len(message) > maxErrorBytes {
		// Cut the middle, since a message starts with the cause and ends with the remedy.
		message = message[:maxErrorBytes*3/4] + " ... " + message[len(message)-maxErrorBytes/4:]
	}
	return status.Error(code, strings.ToValidUTF8(message, "?"))
}
