// Package ir holds programs as data: types, expressions, statements and control-flow graphs. docs/programs.md
// defines the language.
//
//	f := prog.Func("main")
//	for n := range f.All() { … }    // the nodes, in source order
//	f.Remove(n, n.Succ[0])          // edit the graph
//
// A function has an entry, an exit, and a node for each simple statement and each condition; jumps are edges:
//
//	for i := 1 to n {      entry  -> 1.init (i := 1) -> 1.test (if i <= n)
//	  write i              1.test -> 2 (write i) -> 1.step (i := i + 1) -> 1.test
//	}                      1.test -> exit
//
// Every front end makes its graphs with a [Builder], and types them with [CheckStmt] or [Program.InferTypes].
// Expressions and types are immutable and shared; only graphs are edited.
//
// The package does not parse or print whole programs (see ir/text), say what a node reads or writes (ir/effects),
// or run it (ir/interp).
package ir
