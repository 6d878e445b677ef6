package hdfs

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"path"
	"slices"
	"strings"

	native "github.com/colinmarc/hdfs/v2"
)

// An exception is one that a node threw.
type exception interface {
	error
	native.Error
}

// isAnswer reports whether an error is the active name node's answer, rather than a failure to get one.
func isAnswer(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) && !errors.As(err, new(*net.OpError)) || errors.As(err, new(exception))
}

// isStandby goes by the text, since the library does not wrap the errors of a connection.
func isStandby(err error) bool { return strings.Contains(err.Error(), "StandbyException") }

// explain turns an error of the library into one of this package.
func (s *session) explain(err error) error {
	remote, isRemote := errors.AsType[exception](err)
	switch {
	case !isAnswer(err):
		return fmt.Errorf("%w: %s", ErrFailed, causeOf(err))
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w to the user %s, who needs the rights to list and to read", fs.ErrPermission, s.client.User())
	case !isRemote:
		return fs.ErrNotExist
	}
	message, _, _ := strings.Cut(remote.Message(), "\n") // A stack trace follows.
	switch class := strings.TrimPrefix(path.Ext(remote.Exception()), "."); class {
	case "FileNotFoundException", "ParentNotDirectoryException", "InvalidPathException":
		return fs.ErrNotExist
	case "AccessControlException":
		return fmt.Errorf("%w: %s", fs.ErrPermission, message)
	case "RetriableException", "SafeModeException":
		return fmt.Errorf("%w: %s", ErrNotReady, message)
	default:
		return fmt.Errorf("HDFS answered %s: %s", class, message)
	}
}

// causeOf returns the text of an error, less what the library puts before the cause.
func causeOf(err error) string {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return strings.TrimPrefix(err.Error(), "no available namenodes: ")
}

// diagnose says why a name node gave no answer, and what may be behind that.
func (s *session) diagnose(err error) string {
	text := causeOf(err)
	has := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
	}
	switch {
	case isStandby(err):
		return "it is a standby"
	case has("no such host"):
		return text + "; if that is a nameservice, " + configAdvice
	case has("S_PRINCIPAL_UNKNOWN"):
		return "the KDC does not know the name node's principal; check dfs.namenode.kerberos.principal, and the host's name: " + text
	case s.settings.KerberosClient == nil && has("unexpected sequence number", "broken pipe", "connection reset", "EOF"):
		return "it hung up (" + text + "); if the cluster uses Kerberos, " + configAdvice
	}
	return text
}
