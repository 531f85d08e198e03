// Command transcheck model-checks compiler optimisations that are written as rules, applies them, and verifies
// the result:
//
//	transcheck apply examples/reverse.trans examples/prog.ir
//
// This package holds flags and printing only. Each command is one file and a row of the table in command.go. It
// talks to the outside through a session (session.go). docs/cli.md is the reference.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"transcheck/internal/safefile"
)

func main() { os.Exit(int(run(os.Args[1:]))) }

func run(args []string) status {
	limit, err := memoryLimit()
	deferCollection(limit)
	s := &session{
		ctx:    interruptible(limit),
		stdin:  os.Stdin,
		out:    bufio.NewWriterSize(os.Stdout, 64<<10),
		stderr: os.Stderr,
		colour: paletteFor(os.Stderr),
	}
	if err == nil {
		err = dispatch(s, args)
	}
	if flushErr := s.out.Flush(); flushErr != nil && (err == nil || errors.As(err, new(status))) {
		err = flushErr
	}
	return s.report(err)
}

// interruptible returns a context that Ctrl-C cancels, and so does running out of memory. Work that does not watch
// it, such as waiting for standard input, is cut short a moment later, though never in the middle of writing a file.
func interruptible(memory int64) context.Context {
	const grace = 500 * time.Millisecond
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancelCause(ctx)
	watchMemory(memory, cancel)
	context.AfterFunc(ctx, func() {
		time.Sleep(grace)
		safefile.Close()
		stop()
		if cause := context.Cause(ctx); errors.Is(cause, errMemory) {
			fmt.Fprintln(os.Stderr, "undecided:", cause)
			os.Exit(int(exitUndecided))
		}
		os.Exit(int(exitInterrupted))
	})
	return ctx
}
