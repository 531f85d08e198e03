package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"

	"transcheck/ir"
)

// A status is how the process exits. A command returns one as its error once it has said all that there is to
// say. Any other error is printed, and is bad input.
type status int

const (
	exitOK          status = 0   // done; holds; proved
	exitNo          status = 1   // nothing matched; different; refuted; the program faulted
	exitBadInput    status = 2   // or bad usage
	exitUndecided   status = 3   // a budget ran out; unknown
	exitInterrupted status = 130 // as a shell reports Ctrl-C
)

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// report prints what a command returned, and gives the status to exit with.
func (s *session) report(err error) status {
	code, isStatus := errors.AsType[status](err)
	switch {
	case err == nil || isStatus && code == exitOK:
		return exitOK
	case errors.Is(context.Cause(s.ctx), errMemory) && code != exitUndecided:
		if !errors.Is(err, errMemory) {
			err = context.Cause(s.ctx)
		}
		s.notef("%s %v", s.colour.bad("undecided:"), err)
		return exitUndecided
	case code == exitUndecided && errors.Is(context.Cause(s.ctx), errMemory):
		return code
	case errors.Is(err, context.Canceled) || s.ctx.Err() != nil:
		s.notef("transcheck: interrupted")
		return exitInterrupted
	case isStatus:
		return code
	}
	s.printError(err)
	return exitBadInput
}

// printError prints an error, or each of several; one that has a place gets its line and a caret.
func (s *session) printError(err error) {
	if several, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range several.Unwrap() {
			s.printError(each)
		}
		return
	}
	if placed, ok := errors.AsType[*ir.Error](err); ok {
		s.notef("%s", s.colour.bold(withHint(err)))
		if line, indent := excerpt(placed.Text, placed.Column); strings.TrimSpace(line) != "" {
			s.notef("  %s\n  %s%s", line, indent, s.colour.bad("^"))
		}
		return
	}
	message := withHint(err)
	if failed, ok := errors.AsType[*fs.PathError](err); ok { // the system call's name tells a user nothing
		message = strings.Replace(message, failed.Op+" "+failed.Path, failed.Path, 1)
	}
	s.notef("%s %s", s.colour.bad("transcheck:"), message)
}

// excerpt returns the part of a line around a column, safe for a terminal, and the blanks that lead up to the column.
func excerpt(text string, column int) (line, indent string) {
	const reach = 70
	runes := []rune(text)
	at := min(max(column-1, 0), len(runes))
	if at+reach < len(runes) {
		runes = append(runes[:at+reach], '…')
	}
	if at > reach {
		runes = runes[at-reach:]
		at = reach
		runes[0] = '…'
	}
	blanks := []rune(strings.Repeat(" ", at))
	for i, r := range runes {
		switch {
		case r == '\t' && i < at:
			blanks[i] = r
		case r != '\t' && !unicode.IsGraphic(r):
			runes[i] = unicode.ReplacementChar
		}
	}
	return string(runes), string(blanks)
}
