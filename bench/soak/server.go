package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

// A server is a flightd process.
type server struct {
	process          *exec.Cmd
	address, console string
}

func startServer(binary, lake, memory string, log io.Writer) (*server, error) {
	s := &server{process: exec.Command(binary, "serve", lake, "--listen=127.0.0.1:0", "--console=127.0.0.1:0", "--memory", memory)}
	s.process.Stderr = log
	out, err := s.process.StdoutPipe()
	if err != nil {
		return nil, err
	} else if err := s.process.Start(); err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(out)
	for _, address := range []*string{&s.address, &s.console} {
		if !lines.Scan() {
			return nil, errors.Join(errors.New("flightd did not start"), s.process.Wait())
		}
		_, *address, _ = strings.Cut(lines.Text(), "://")
	}
	return s, nil
}

// stop shuts the server down. It fails if the server had already died, or does not exit cleanly.
func (s *server) stop() error {
	if err := errors.Join(s.process.Process.Signal(syscall.SIGTERM), s.process.Wait()); err != nil {
		return fmt.Errorf("flightd: %w", err)
	}
	return nil
}

// resourceUsage is what a server process holds, and its memory budget.
type resourceUsage struct{ goroutines, files, budget, peakResident float64 }

func (s *server) resourceUsage() (v resourceUsage, err error) {
	response, err := http.Get("http://" + s.console + "/metrics")
	if err != nil {
		return v, err
	}
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	if err != nil {
		return v, err
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	figure := func(text []byte, name string) float64 {
		match := regexp.MustCompile(`(?m)^` + name + `\s+(\S+)`).FindSubmatch(text)
		if match == nil {
			err = errors.Join(err, fmt.Errorf("the server does not report %s", name))
			return 0
		}
		value, parseErr := strconv.ParseFloat(string(match[1]), 64)
		err = errors.Join(err, parseErr)
		return value
	}
	v = resourceUsage{
		figure(metrics, "go_goroutines"), figure(metrics, "process_open_fds"),
		figure(metrics, "flightd_memory_budget_bytes"), figure(status, "VmHWM:") * 1024,
	}
	return v, err
}
