package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tfwheel/tfwheel/internal/text/term"
)

// longestShutdown is how long we go on after a signal, even if some work never looks up.
const longestShutdown = 30 * time.Second

// untilSignal returns a context that ends when the user asks us to stop. Losing the reader of our output is no such request.
func untilSignal() context.Context {
	// Caught, it only fails the write. If it were ignored, our children would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	requests := make(chan os.Signal, 1)
	signal.Notify(requests, os.Interrupt, syscall.SIGTERM)
	// To catch it would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(requests, syscall.SIGHUP)
	}
	terminalsAtStart := term.OpenTerminals()
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for request := range requests {
			isTerminalClosed := term.OpenTerminals() < terminalsAtStart
			if request != syscall.SIGHUP || !isTerminalClosed {
				break
			}
		}
		// A second Ctrl-C ends us at once.
		signal.Stop(requests)
		cancel()
		time.AfterFunc(longestShutdown, func() { os.Exit(exitInterrupted) })
	}()
	return ctx
}
