package equiv_test

import (
	"fmt"
	"strings"
	"testing"

	"transcheck/equiv"
	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/solver"
)

// An edit is a program, a change to its text, and the start of the report on the two.
type edit struct{ name, text, from, to, want string }

type comparison func(t *testing.T, before, after *ir.Program) (*equiv.Result, error)

func byTests(options equiv.Options) comparison {
	return func(t *testing.T, before, after *ir.Program) (*equiv.Result, error) {
		return equiv.Test(t.Context(), before, after, options)
	}
}

func checkEdits(t *testing.T, compare comparison, edits ...edit) {
	t.Helper()
	for _, e := range edits {
		t.Run(e.name, func(t *testing.T) {
			if !strings.Contains(e.text, e.from) {
				t.Fatalf("the program has no %q", e.from)
			}
			result, err := compare(t, parse("a.ir", e.text), parse("b.ir", strings.ReplaceAll(e.text, e.from, e.to)))
			got := fmt.Sprint(err)
			if err == nil {
				got = strings.Join(result.Lines(), "\n")
			}
			start, rest, _ := strings.Cut(e.want, "…")
			if !strings.HasPrefix(got, start) || !strings.Contains(got, rest) {
				t.Errorf("got  %s\nwant %s", got, e.want)
			}
		})
	}
}

func TestUnchangedMeansAllThatIsNamed(t *testing.T) {
	const (
		sum     = "func f(x: int32, y: int32) -> int64 { return int64(x) + y }"
		chain   = "static global v: int32 = 1\nstatic global p: *int32 = &v\nfunc f() -> int32 { return *p }"
		list    = "struct leaf { x: int32 }\nstruct node { to: *leaf }\nfunc f(n: *node) -> int { return n.to.x }"
		table   = "static const t: *void = func g\nfunc call -> int indirect\nstatic func g() -> int { return 1 }\nfunc f() -> int { r := call(t); return r }"
		piece   = "func piece -> int opaque \"it is volatile\" text \"*port\"\nfunc f() -> int { r := piece(); return r }"
		pointer = "func f(p: *int32, q: *int32) { *p := *q }"
	)
	checkEdits(t, byTests(equiv.Options{Thorough: true, Budget: 200_000}),
		edit{"names of variables", sum, "x", "z", "proved"},
		edit{"the order of parameters", "func f(x: int, y: int) -> int { return x - y }", "x: int, y: int", "y: int, x: int", "different…\"shared\": true"},
		edit{"bounds", sum, "int64(x)", "x", "different…faults"},
		edit{"int for long", sum, "y: int32", "y: int64", "b.ir:1:6: f cannot be compared with its original: its parameter y has the type int64, not int32"},
		edit{"what an initial value leads to", chain, "= 1", "= 2", "different"},
		edit{"a structure behind a pointer", list, "x: int32", "x: int64", "b.ir:3:6: f cannot be compared…other members"},
		edit{"a function in a table", table, "return 1", "return 2", "different"},
		edit{"the name of a piece without a model", piece, "piece", "piece_2", "proved"},
		edit{"its text", piece, "*port", "port[1]", "unknown…has no model"},
		edit{"a new restrict", pointer, "p: *", "p: restrict *", "unknown: only the new f declares p restrict"},
		edit{"a new caveat", pointer, ") {", ") caveat \"g() + h()\" {", "unknown: the new f may mean more than its graph does: g() + h()"},
		edit{"an unset result", "func f() -> int { }", "int {", "int unset {", "different…unset"},
		edit{"a global that nothing names", "global g: int = 1\n" + sum, "= 1", "= 2", "unknown: g, which other files can see, starts with other values"},
		edit{"a global that has gone", "global g: int\n" + sum, "global g: int\n", "", "a.ir:1:8: b.ir defines no global g"},
		edit{"a function that has become static", sum, "func", "static func", "b.ir:1:13: f cannot be compared…no longer call it"},
		edit{"no function in common", "static " + sum, "f(", "g(", "unknown: the programs have no function in common"},
	)
}

func TestStatics(t *testing.T) {
	const (
		counter = "static global n: u32\nfunc bump() { n := n + u32(1) }\n"
		getter  = "func get() -> u32 { return n }\n"
		flag    = "static global on: int\nfunc set(v: int) { on := 1 }\nfunc f() -> int { return on * on }"
		helper  = "static func h(x: int) -> int { return x + 1 }\nfunc f(x: int) -> int { r := h(x); return r }"
	)
	checkEdits(t, byTests(equiv.Options{}),
		edit{"a final value that a later call shows", counter + getter, "u32(1)", "u32(2)", "different: bump…in the last of these calls"},
		edit{"one that none shows", counter, "u32(1)", "u32(2)", "unknown…no later call was found to show that"},
		edit{"a state that no call brings about", flag, "on * on", "on", "unknown…no series of calls was found to bring about"},
		edit{"one that a call does", strings.Replace(flag, "on := 1", "on := v", 1), "on * on", "on", "different: f…{\"func\": \"set\""},
		edit{"a renamed variable", strings.ReplaceAll(counter+getter, " n", " count"), "count", "total", "tested"},
		edit{"a renamed function", helper, "h(", "k(", "tested"},
		edit{"a function that has other types", helper, "h(x: int) -> int { return x + 1", "h(x: int64) -> int { return x + 2", "different: f"},
	)
}

func TestRenamedStaticsAreProved(t *testing.T) {
	options := equiv.Options{Solver: solver.Program(testenv.Tool(t, "z3"))}
	const text = "static global my_n: int\nstatic func my_h(x: int) { for i := 1 to x { my_n := my_n + i } }\n" +
		"func f(x: int) -> int { my_h(x); return my_n }"
	prove := func(t *testing.T, before, after *ir.Program) (*equiv.Result, error) {
		return equiv.Prove(t.Context(), before, after, options)
	}
	checkEdits(t, prove, edit{"both", text, "my_", "our_", "proved"})
}

func TestOneFunction(t *testing.T) {
	const text = "func out opaque \"it is elsewhere\"\nfunc half(x: int) -> int { return x / 2 }\n" +
		"func f() -> int { r := half(4); return r }\nfunc g() { out() }\nfunc other() { write 1 }"
	checkEdits(t, byTests(equiv.Options{Func: "f"}),
		edit{"another function differs", text, "write 1", "write 2", "proved"},
		edit{"another has gone", text, "func other() { write 1 }", "", "proved"},
		edit{"a callee differs", text, "x / 2", "x / 3", "different: f"},
		edit{"but not as it is called", text, "x / 2", "floordiv(x, 2)", "unknown: the versions of half differ, but no run of f"},
		edit{"it has gone", text, "func f(", "func k(", "b.ir has no function f"},
	)
	checkEdits(t, byTests(equiv.Options{Func: "g"}), edit{"a callback differs", text, "write 1", "write 2", "tested"})
	checkEdits(t, byTests(equiv.Options{Func: "f", NewFunc: "k"}), edit{"another name", text, "func f(", "func k(", "proved"})
}

func TestADifferenceRestsOnNoGuess(t *testing.T) {
	const (
		restricted = "func g(p: restrict *int32, q: *int32) -> int { *p := 1; *q := 2; return *p }\nfunc f(p: *int32) -> int { r := g(p, p); return r }"
		outside    = "func out opaque \"it is elsewhere\"\nfunc f(x: int32) { var t: int32; t := x; out(&t) }"
	)
	checkEdits(t, byTests(equiv.Options{Func: "f"}),
		edit{"the last bit", "func f(n: u8) -> float { x := float(n) / 7.0; return pow(x, 3.0) }", "pow(x, 3.0)", "x * x * x", "unknown…the last bit"},
		edit{"more than that", "func f(x: float) -> float { return sin(x) }", "sin", "cos", "different"},
		edit{"an address", "func f() -> u64 { var a: int32; var b: int32; p := &a; q := &b; return u64(p) }", "u64(p)", "u64(q)", "unknown…addresses as numbers"},
		edit{"a broken restrict", restricted, "return *p", "return 1", "unknown…may be undefined"},
		edit{"what an outside function sees", outside, "t := x", "t := 1", "different…call out(&[1])"},
	)
}

func TestAWholeProgramGetsTheStepsThatItNeeds(t *testing.T) {
	checkEdits(t, byTests(equiv.Options{}), edit{"a million rounds", "s := 0; for i := 1 to 1000000 { s := s + i }; write s", "write s", "write s + 1", "different"})
}
