// Package flightd starts a server for a benchmark, and measures its process. It needs Linux.
package flightd

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// A Server is a flightd process.
type Server struct {
	// Console is the HOST:PORT of the console and the metrics.
	Console string
	address string
	process *exec.Cmd
}

// Start serves a lake under a memory budget, with any further flags.
func Start(binary, lake, memory string, log io.Writer, flags ...string) (*Server, error) {
	s := &Server{process: exec.Command(binary, "serve", lake, "--listen=127.0.0.1:0", "--console=127.0.0.1:0", "--memory", memory)}
	s.process.Args, s.process.Stderr = append(s.process.Args, flags...), log
	out, err := s.process.StdoutPipe()
	if err != nil {
		return nil, err
	} else if err := s.process.Start(); err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(out)
	for _, address := range []*string{&s.address, &s.Console} {
		if !lines.Scan() {
			return nil, errors.Join(errors.New("flightd did not start"), s.process.Wait())
		}
		_, *address, _ = strings.Cut(lines.Text(), "://")
	}
	return s, nil
}

// Stop shuts the server down. It fails if the server had already died, or does not exit cleanly.
func (s *Server) Stop() error {
	if err := errors.Join(s.process.Process.Signal(syscall.SIGTERM), s.process.Wait()); err != nil {
		return fmt.Errorf("flightd: %w", err)
	}
	return nil
}

// Connect returns a client with a connection of its own.
func (s *Server) Connect() (*flightsql.Client, error) {
	return flightsql.NewClient(s.address, nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64<<20)))
}

// CPUTimeOf returns the CPU time that the server takes while work runs.
func (s *Server) CPUTimeOf(work func() error) (time.Duration, error) {
	// This is what clock_getcpuclockid returns. The times in /proc count only hundredths of a second.
	clock := int32(^s.process.Process.Pid<<3 | 2)
	var before, after unix.Timespec
	err := errors.Join(unix.ClockGettime(clock, &before), work(), unix.ClockGettime(clock, &after))
	return time.Duration(after.Nano() - before.Nano()), err
}

// PeakResident returns the most bytes that the server has had resident.
func (s *Server) PeakResident() (int64, error) {
	process, err := procfs.NewProc(s.process.Process.Pid)
	if err != nil {
		return 0, err
	}
	status, err := process.NewStatus()
	return int64(status.VmHWM), err
}
