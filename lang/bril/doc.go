// Package bril reads, runs and writes Bril, the teaching language of Cornell's CS 6120
// (https://capra.cs.cornell.edu/bril/): its core and its memory, float and char extensions, as text and as JSON.
//
//	written, err := bril.ParseText(source)       // as it is written, to run or to convert
//	graphs := written.Lower()                    // for rules and analyses
//	rewritten, err := written.Emit(changed)      // from a rewritten copy of graphs
//	text, err := rewritten.Text()
//
// The emitter takes any graph. It splits expressions into instructions (flatten.go), guesses how often each runs
// (frequency.go), gives literals their variables (literals.go) and orders the blocks (layout.go). It removes and
// moves none of the program's statements: that is the work of rules.
//
// Bril's other extensions (SSA, speculation, import, struct, bit casts, the type any) are refused by name, and so is
// printing a pointer. Types nest at most [ir.MaxNesting] deep.
package bril
