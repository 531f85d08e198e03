package transcheck_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"transcheck"
	"transcheck/depend"
	"transcheck/equiv"
	"transcheck/ir"
	"transcheck/lang"
	"transcheck/solver"
	"transcheck/trans"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// parse reads a text in the language that its name says.
func parse(name, text string) *transcheck.File {
	return must(transcheck.Parse(&ir.Source{Name: name, Text: []byte(text)}, transcheck.LoadOptions{}))
}

// What `transcheck apply` does: load, rewrite, verify, write.
func Example() {
	rules := must(trans.Load("examples/reverse.trans"))
	file := must(transcheck.Load("examples/prog.ir", transcheck.LoadOptions{}))
	outcome := must(transcheck.Apply(context.Background(), rules, file, transcheck.ApplyOptions{}))
	if err := outcome.Err(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(outcome.Count, "rewrite,", outcome.Verdict.Verdict)
	// Output: 1 rewrite, tested
}

// One rule serves every language, and each file comes back in its own.
func ExampleApply() {
	rules := must(trans.Load("dead_code"))
	for _, file := range []*transcheck.File{
		parse("p.ir", "a := 1\na := 2\nwrite a\n"),
		parse("p.c", "int f(int a) {\n  a = 1;\n  a = 2; /* kept */\n  return a;\n}\n"),
		parse("p.bril", "@main { a: int = const 1; a: int = const 2; print a; }"),
	} {
		outcome := must(transcheck.Apply(context.Background(), rules, file, transcheck.ApplyOptions{}))
		fmt.Printf("%s", outcome.Text)
	}
	// Output:
	// skip
	// a := 2
	// write a
	// int f(int a) {
	//   a = 2; /* kept */
	//   return a;
	// }
	// @main {
	//   a: int = const 2;
	//   print a;
	// }
}

// The graphs of these two programs do the same, but Bril demands that memory be freed.
func ExampleCompare() {
	const allocate = "@main { n: int = const 1; p: ptr<int> = alloc n; "
	old, version := parse("old.bril", allocate+"free p; }"), parse("new.bril", allocate+"}")
	result := must(transcheck.Compare(context.Background(), old, version, equiv.Options{Solver: solver.None}))
	fmt.Printf("%s: %s\n", result.Verdict, result.Difference.Cause)
	// Output: different: @main ends with allocations that were never freed (1)
}

// A file runs, and counts its steps, as its language does.
func ExampleFile() {
	file := parse("twice.bril", "@main(a: int) { jmp .go; .go: b: int = add a a; print b; }")
	run := file.Run(context.Background(), must(file.Input("main", []string{"21"})), lang.RunOptions{Record: true})
	fmt.Printf("%s\n", must(json.Marshal(run.JSON)))
	// Output: {"status":"ok","output":[42],"result":null,"arrays":{},"steps":3}
}

func ExampleWriteCheckJSON() {
	query := must(trans.ParseQuery("def(x) and not EX live(x)", "x: var", nil))
	result := must(query.Check(context.Background(), parse("p.ir", "a := 1\nwrite 2\n").Program(), trans.Options{}))
	if err := transcheck.WriteCheckJSON(os.Stdout, result); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"count":1,
	// "matches":[
	// {"func":"main","node":"1","bindings":{"x":"a"}}]}
}

func ExampleNewDeps() {
	program := parse("shift.c", "void shift(int n, int a[n]) { for (int i = 2; i < n; i++) a[i] = a[i - 2]; }").Program()
	deps := transcheck.NewDeps(must(depend.List(context.Background(), program, program.Funcs, depend.ListOptions{})))
	blocker := deps.Loops[0].Blocker
	fmt.Println(deps.Loops[0].Parallel, blocker.Kind, blocker.FromRef, blocker.ToRef, *blocker.Distance[0])
	// Output: false flow a[i] a[i - 2] 2
}
