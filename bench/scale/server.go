package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// A server is a flightd process, and a client of it.
type server struct {
	process *exec.Cmd
	log     bytes.Buffer
	client  *flightsql.Client
}

func startServer(ctx context.Context, binary, lake, memory string) (*server, error) {
	s := &server{process: exec.CommandContext(ctx, binary, "serve", lake, "--listen=127.0.0.1:0", "--memory", memory)}
	s.process.Stderr = &s.log
	out, err := s.process.StdoutPipe()
	if err != nil {
		return nil, err
	} else if err := s.process.Start(); err != nil {
		return nil, err
	}
	line, err := bufio.NewReader(out).ReadString('\n')
	if err == nil {
		_, address, _ := strings.Cut(strings.TrimSpace(line), "://")
		s.client, err = flightsql.NewClient(address, nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()),
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(1<<30)))
	}
	if err != nil {
		return nil, errors.Join(errors.New("flightd did not start"), err, s.stop())
	}
	return s, nil
}

// stop shuts the server down. It fails if the server had already died, or does not exit cleanly.
func (s *server) stop() error {
	if s.client != nil {
		s.client.Close()
	}
	if err := errors.Join(s.process.Process.Signal(syscall.SIGTERM), s.process.Wait()); err != nil {
		return fmt.Errorf("flightd: %w\n%s", err, &s.log)
	}
	return nil
}

// cpuTimeOf returns the CPU time that the server takes while work runs.
func (s *server) cpuTimeOf(work func() error) (time.Duration, error) {
	// This is what clock_getcpuclockid returns. The times in /proc count only hundredths of a second.
	clock := int32(^s.process.Process.Pid<<3 | 2)
	var before, after unix.Timespec
	err := errors.Join(unix.ClockGettime(clock, &before), work(), unix.ClockGettime(clock, &after))
	return time.Duration(after.Nano() - before.Nano()), err
}

func (s *server) peakResident() (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	if err != nil {
		return 0, err
	}
	var kibibytes int64
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(figure, &kibibytes)
	return kibibytes << 10, err
}
