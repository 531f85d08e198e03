package main

import (
	"errors"
	"strings"

	"transcheck/equiv"
	"transcheck/internal/grade"
	"transcheck/ir"
	"transcheck/solver"
)

// The library's messages name no flag. This file adds the flag that mends each.

// remedyHints end the messages that have a remedy. VALUE stands for the remedy's value.
var remedyHints = [...]string{
	ir.OptionDeclare:    ": --for 'VALUE'",
	ir.OptionSet:        ", which --set can change",
	ir.OptionInput:      "; give it with --input",
	ir.OptionLanguage:   "; give `--lang VALUE`",
	ir.OptionNoAlias:    " or pass --assume-no-alias",
	ir.OptionInclude:    "; name its directory with -I",
	ir.OptionPrototypes: "; give one with --proto or --header",
}

const solverHint = ", or name one with --solver"

// withHint returns an error's message, and after it the flag that mends the error, if one does.
func withHint(err error) string {
	message := err.Error()
	if placed, ok := errors.AsType[*ir.Error](err); ok {
		return message + strings.Replace(remedyHints[placed.Remedy.Option], "VALUE", placed.Remedy.Value, 1)
	}
	switch {
	case errors.Is(err, solver.ErrNone):
		return message + solverHint
	case errors.Is(err, grade.ErrNotStatic):
		return message + "\nand name it with --binary"
	case errors.Is(err, grade.ErrNotIR):
		return message + "; `transcheck fmt --to ir` converts C and Bril"
	}
	return message
}

// addHints puts into a verdict the flags that could lead to a proof.
func addHints(verdict *equiv.Result) {
	if verdict == nil {
		return
	}
	if verdict.NoSolver != "" {
		verdict.NoSolver += solverHint
	}
	for _, f := range verdict.Funcs {
		if strings.HasSuffix(f.Unproved, equiv.MayOverlap) {
			f.Unproved += ", unless --assume-no-alias is given"
		}
	}
}
