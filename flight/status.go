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

// The first class that an error belongs to gives its code.
var codeOfClass = []struct {
	class error
	code  codes.Code
}{
	{auth.ErrUnauthenticated, codes.Unauthenticated},
	{admission.ErrDraining, codes.Unavailable},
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

// statusOf returns an error, which may be nil, as a client gets it.
func statusOf(err error) error {
	// Only the transport's own errors have a code already. One wrapped in ours is another server's.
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
		// The cause is at the start, and the way out at the end.
		message = message[:maxErrorBytes*3/4] + " ... " + message[len(message)-maxErrorBytes/4:]
	}
	return status.Error(code, strings.ToValidUTF8(message, "?"))
}
