// Package proc starts every child process, so that cancellation, logging and redaction are written once.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/tfwheel/tfwheel/internal/text/redact"
)

const (
	tailLines = 25
	// grace is how long a child has to end by itself once it is asked to.
	grace = 10 * time.Second
)

// Cmd is a program to run. It has no terminal, and its children end with it.
type Cmd struct {
	Args []string
	Dir  string
	// Env is the whole environment. Nil stands for [BaseEnv].
	Env   Env
	Stdin io.Reader
	// Stdout, if set, takes standard output as it is, and Line sees standard error alone.
	Stdout io.Writer
	// Line sees each line of output, with credentials hidden.
	Line func(string)
	// Printed is called after each piece of what Line sees, also one that ends no line.
	Printed func()
}

// Error is a program that failed, with the last lines that it printed.
type Error struct {
	Program string
	Cause   error
	Tail    []string
}

func (e *Error) Error() string {
	return strings.Join(append([]string{fmt.Sprintf("%s: %v", e.Program, e.Cause)}, e.Tail...), "\n")
}

func (e *Error) Unwrap() error { return e.Cause }

// Run runs the program to its end. Once ctx is done, it returns the reason for that.
func (c Cmd) Run(ctx context.Context) error {
	var tail []string
	lines := &redact.Lines{Each: func(line string) {
		if strings.TrimSpace(line) != "" {
			tail = append(tail[max(0, len(tail)-tailLines+1):], line)
		}
		if c.Line != nil {
			c.Line(line)
		}
	}}
	if c.Env == nil {
		c.Env = BaseEnv()
	}
	cmd := exec.CommandContext(ctx, c.Env.program(c.Args[0]), c.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = c.Dir, c.Env.List(), c.Stdin
	var output io.Writer = lines
	if c.Printed != nil {
		output = io.MultiWriter(lines, signalWriter(c.Printed))
	}
	cmd.Stdout, cmd.Stderr = output, output
	if c.Stdout != nil {
		cmd.Stdout = c.Stdout
	}
	cmd.WaitDelay = grace

	// Linux sends the parent-death signal when the starting thread ends, not the process.
	runtime.LockOSThread()
	err := runInGroup(cmd)
	runtime.UnlockOSThread()
	_ = lines.Close()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	}
	return &Error{Program: filepath.Base(c.Args[0]), Cause: err, Tail: tail}
}

type signalWriter func()

func (signal signalWriter) Write(p []byte) (int, error) {
	signal()
	return len(p), nil
}

// Text runs the program and returns its standard output, trimmed.
func (c Cmd) Text(ctx context.Context) (string, error) {
	var out bytes.Buffer
	c.Stdout = &out
	err := c.Run(ctx)
	return strings.TrimSpace(out.String()), err
}

// Ask runs a program that answers at once, such as one that prints its version.
func Ask(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return Cmd{Args: args}.Text(ctx)
}
