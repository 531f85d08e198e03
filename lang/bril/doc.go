// Package bril reads, runs and writes Bril, the teaching language of Cornell's CS 6120
// (https://capra.cs.cornell.edu/bril/): its core and its memory, float and char extensions, as text and as JSON.
//
//	file, err := bril.Language.Read(source, lang.Options{})   // or bril.JSONLanguage
//	text, err := file.Write(changed, nil)                     // from a rewritten copy of file.Program()
//
// A file is held twice: as it is written (syntax.go), to run and to convert, and as graphs (lower.go), for rules.
//
// The emitter takes any graph. It splits expressions into instructions (flatten.go), guesses how often each runs
// (frequency.go), gives literals their variables (literals.go, placement.go) and orders the blocks (layout.go). It
// removes and moves none of the program's statements: that is the work of rules.
//
// Bril's other extensions (SSA, speculation, import, struct, bit casts, the type any) are refused by name, and so is
// printing a pointer. Types nest at most [ir.MaxNesting] deep.
package bril
