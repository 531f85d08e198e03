package interp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
)

func Example() {
	prog := randprog.Parse(`func double(n: int, a: [n]float) { for i := 0 to n - 1 { a[i] := 2 * a[i] } }`)
	in, _ := interp.ParseArgs(prog, "double", []string{"2", "[1.5, 4]"})
	result := interp.Compile(prog).Run(context.Background(), in, interp.Options{Steps: 1000})
	text, _ := result.MarshalJSON()
	fmt.Println(string(text))
	// Output: {"status": "ok", "output": [], "result": null, "arrays": {"a": [3.0, 8.0]}, "steps": 8}
}

func outcomeOf(in *interp.Input, result *interp.Result) outcome {
	out := outcome{Status: result.Status, Steps: result.Steps}
	for _, e := range result.Events {
		if e.Node.Kind == ir.Write {
			out.Output = append(out.Output, e.Value.String())
		}
	}
	if result.Status != interp.OK {
		return out
	}
	add := func(t *ir.Type, values ...uint64) {
		for _, bits := range values {
			out.Final = append(out.Final, interp.Value{Type: t, Bits: bits}.String())
		}
	}
	if result.Value.Type != nil {
		add(result.Value.Type, result.Value.Bits)
	}
	for i, array := range result.Arrays {
		add(in.Func.Params[i].Type.Element(), array.Elements...)
	}
	for _, cell := range result.Cells[:len(in.Cells)] {
		add(cell.Type, cell.Values...)
	}
	return out
}

// holdAgainstNaive also sends each input through JSON, and returns how many runs ended in each way.
func holdAgainstNaive(t *testing.T, text string, runs int) (statuses [3]int) {
	t.Helper()
	const steps = 1500
	prog := randprog.Parse(text)
	machine, reference := interp.Compile(prog), &naive{prog: prog, budget: steps}
	for _, f := range prog.Funcs {
		generator := inputs.New(1, f)
		for range runs {
			in, options := generator.Next()
			options.Steps, options.Cells = steps, 1<<14
			machine.ResetCounts()
			result := machine.Run(t.Context(), in, options)
			if result.Bound == interp.OutOfMemory || result.Bound == interp.Overflow && len(in.Cells) > 0 {
				continue // the naive interpreter has no bound on memory or on offsets
			}
			read, err := interp.ParseInput(&ir.Source{Text: []byte(in.String())}, prog)
			if err != nil {
				t.Fatalf("%v in %s", err, in)
			}
			reference.counts = map[*ir.Node]uint64{}
			if diff := cmp.Diff(reference.run(in), outcomeOf(in, result)); diff != "" {
				t.Fatalf("%s\non %s (-naive +fast):\n%s", text, in, diff)
			}
			for n, want := range reference.counts {
				if int(n.ID) < len(f.Nodes) && f.Nodes[n.ID] == n && machine.Count(f, n) != want {
					t.Fatalf("%s\non %s: node %s ran %d times, not %d", text, in, n.Name(), machine.Count(f, n), want)
				}
			}
			again := machine.Run(t.Context(), read, interp.Options{Steps: steps, Observe: func(*interp.State) {}})
			if again.Status != result.Status || again.Steps != result.Steps {
				t.Fatalf("%s\n%s does not replay", text, in)
			}
			statuses[result.Status]++
		}
	}
	return statuses
}

func TestRandomProgramsRunAsTheNaiveInterpreterHasThem(t *testing.T) {
	for seed := range uint64(120) {
		holdAgainstNaive(t, randprog.Structured(25, seed), 10)
		holdAgainstNaive(t, randprog.Tangle(12, seed), 3)
	}
}

func TestKernelsRunAsTheNaiveInterpreterHasThem(t *testing.T) {
	paths, _ := filepath.Glob("../../testdata/loops/*.ir")
	for _, path := range append(paths, "testdata/memory.ir") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		runs := map[bool]int{false: 4, true: 300}[path == "testdata/memory.ir"]
		if statuses := holdAgainstNaive(t, string(text), runs); runs > 4 && min(statuses[interp.OK], statuses[interp.Fault]) < 100 {
			t.Errorf("%s: too one-sided a test: %v", path, statuses)
		}
	}
}

var numberTypes = strings.Fields("int int32 int64 i8 i16 i32 i64 u8 u16 u32 u64 float f32")

func randomExpr(rng *rand.Rand, t string, depth int) string {
	choose := func(words string) string { list := strings.Fields(words); return list[rng.IntN(len(list))] }
	if depth == 0 {
		return "v" + t + choose("a b")
	}
	x, y, other := randomExpr(rng, t, depth-1), randomExpr(rng, t, rng.IntN(depth)), numberTypes[rng.IntN(len(numberTypes))]
	operators, unary, binary := "+ - * / %", "- abs", "min max floordiv bitand bitor bitxor shl shr"
	if t[0] == 'f' {
		operators, unary, binary = "+ - * /", "- abs sqrt floor ceil", "min max"
	}
	switch rng.IntN(6) {
	case 0:
		return fmt.Sprintf("%s(%s)", choose(unary), x)
	case 1:
		return fmt.Sprintf("%s(%s, %s)", choose(binary), x, y)
	case 2:
		return fmt.Sprintf("%s(%s)", t, randomExpr(rng, other, depth-1))
	case 3:
		return fmt.Sprintf("%s(int(%s %s %s %s !(%s < %[2]s)))", t, x, choose("== != < <= > >="), y, choose("&& ||"), y)
	}
	return fmt.Sprintf("(%s %s %s)", x, choose(operators), y)
}

func TestEveryOperatorOnEveryType(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var params []string
	for _, name := range numberTypes {
		params = append(params, fmt.Sprintf("v%sa: %[1]s, v%[1]sb: %[1]s", name))
	}
	for i := range 900 {
		name := numberTypes[i%len(numberTypes)]
		x, y := randomExpr(rng, name, 1+i%3), randomExpr(rng, name, 1)
		holdAgainstNaive(t, fmt.Sprintf("func f(%s) {\n write %s\n if %[2]s %s %s { write 1 }\n}",
			strings.Join(params, ", "), x, []string{"<", "<=", "==", "!=", ">", ">="}[i%6], y), 24)
	}
}

func run(t *testing.T, text string, options interp.Options, args ...string) *interp.Result {
	t.Helper()
	prog := randprog.Parse(text)
	in, err := interp.ParseArgs(prog, "", args)
	if err != nil {
		t.Fatal(err)
	}
	return interp.Compile(prog).Run(t.Context(), in, options)
}

func TestARunSaysWhereAndWhyItStopped(t *testing.T) {
	for text, want := range map[string]string{
		"skip\nwrite 3 / 0":                              "fault 2: division by zero",
		"var a: [2][3]int\nwrite a[1][3]":                "fault 2: the subscript 3 of a is out of range: the extent is 3",
		"var a: [2][3][4]int\na[1][-1][0] := 1":          "fault 2: the subscript -1 of a is out of range: the extent is 3",
		"write a[0]\nvar a: [2]int":                      "fault 1: the array a is used before its `var`",
		"var a: [-2]int":                                 "fault 1: the extent -2 is negative",
		"var p: *int\nwrite *(p + 1)":                    "fault 2: the pointer is nil",
		"p := new [2]int\nwrite *(p - 1)":                "fault 2: the pointer is outside its cells: it is at -1 of 2",
		"p := new int\nfree p\nfree p":                   "fault 3: free of a pointer whose cells are already gone",
		"x := 1\nfree &x":                                "fault 2: free of a pointer that `new` did not give",
		"write int(1.0 / 0.0)":                           "fault 1: a NaN or an infinity has no integer value",
		"write shl(1, 64)":                               "fault 1: a shift count is not between 0 and 63",
		"read x":                                         "fault 1: read past the end of the input",
		"x := -9223372036854775808\nwrite x / -1":        "limit 2: a value does not fit in 64 bits",
		"write int(1e19)":                                "limit 1: a value does not fit in 64 bits",
		"while true { skip }":                            "limit 1: the run is out of steps",
		"var a: [4000000000][4000000000][4000000000]int": "limit 1: the run needs more memory than it may have",
		"while true { p := new [1000]int }":              "limit 1: the run needs more memory than it may have",
		"func main() {\n main()\n}":                      "limit 2: more than 1048576 calls are under way",
	} {
		result := run(t, text, interp.Options{Steps: 2_000_000, Cells: 1 << 22})
		if got := fmt.Sprintf("%s %d: %s", result.Status, result.Node.Line, result.Cause); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestAProductIsRoundedBeforeItIsAdded(t *testing.T) {
	result := run(t, "func f(x: float) -> float { return x * x - 1.0 }", interp.Options{}, "1.0000000009313226")
	if got := result.Value.Float(); got != 0x1p-29 {
		t.Errorf("got %x; a fused operation would add 0x1p-60", got)
	}
}

func TestADanglingPointerStaysDeadWhenItsSlotIsReused(t *testing.T) {
	result := run(t, `first := new int; free first
		for i := 1 to 5000 { p := new int; if p == first { write i }; free p }
		p := new int
		write *first`, interp.Options{})
	if result.Status != interp.Fault || len(result.Events) > 0 {
		t.Errorf("got %v after %v", result.Status, result.Events)
	}
}

func TestCellsAreNumberedByHowTheyAreReached(t *testing.T) {
	const want = `{"status":"ok","output":[],"result":{"cell":0},"arrays":{},"cells":[[{"cell":1,"offset":1}],[0,5]],"steps":6}`
	for _, first := range []string{"a := new *int; b := new [2]int; c := new int", "c := new int; b := new [2]int; a := new *int"} {
		got, _ := json.Marshal(run(t, "func f() -> **int {"+first+"; *a := b + 1; **a := 5; return a }", interp.Options{}))
		if string(got) != want {
			t.Errorf("got %s", got)
		}
	}
}

func TestEdgeCountsAndStates(t *testing.T) {
	prog := randprog.Parse("s := 0\nfor i := 1 to 10 {\n if i % 3 == 0 && i > 3 { s := s + i }\n}")
	f, machine := prog.Funcs[0], interp.Compile(prog)
	branch := f.Nodes[4]
	var seen []string
	machine.Run(t.Context(), &interp.Input{Func: f.Signature}, interp.Options{Observe: func(s *interp.State) {
		if holds, _ := s.Eval(branch.Src); s.Node == branch && holds.Bits != 0 || s.Node == f.Exit {
			seen = append(seen, fmt.Sprint(s.Node.Name(), " ", s.Value(f.Vars[0])))
		}
	}})
	got := fmt.Sprint(machine.EdgeCount(f, branch, 0), machine.EdgeCount(f, branch, 1), seen)
	if want := "2 8 [3 0 3 6 exit 15]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFold(t *testing.T) {
	for text, want := range map[string]string{
		"-7 / 2 + -7 % 2": "-4", "1.0 / 0.0 > 2": "true", "false && 1 / 0 == 1": "false", "u8(200) + u8(100)": "u8(44)",
		"1 / 0": "", "9223372036854775807 + 1": "", "x + 1": "", "false && x == 1": "", "exp(1.0)": "",
	} {
		got := ""
		if folded, ok := interp.Fold(randprog.Parse("write " + text + "\nread x").Funcs[0].Nodes[1].Src); ok {
			got = folded.String()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

const takesAll = "func f(n: int, a: [n][2]float, p: *u8) { read x }"

func TestBadInputIsPlaced(t *testing.T) {
	for text, want := range map[string]string{
		``:                                       "1:1: the JSON ends too soon",
		`[]`:                                     "1:1: an input must be an object",
		`{"arg": {}}`:                            "1:2: an input has no \"arg\"; did you mean `args`?",
		`{"func": "g"}`:                          `1:10: the program has no function "g"`,
		`{"args": {"n": 1}}`:                     "1:10: there is no argument for a",
		`{"args": {"n": 1.5}}`:                   "1:16: 1.5 is not a value of type int",
		`{"args": {}, "args": {}}`:               `1:14: "args" is given twice`,
		"{\"args\":\n {n: 1}}":                   "2:3: not JSON: invalid character 'n'",
		`{} {}`:                                  "1:4: there is more text after the JSON",
		`{"args": {"n": 2, "a": [[1, 2], [3]]}}`: "1:33: this row has the length 1, and the first has 2",
		`{"args": {"n": 0, "a": [], "p": {"cell": 0}}}`:                 `1:42: "cells" has no item 0`,
		`{"args": {"n": 0, "a": [], "p": {"cell": 0}}, "cells": [256]}`: "1:57: 256 is not a value of type u8",
		strings.Repeat("[", 5000):                                       "1:1002: nested more than 1000 levels deep",
	} {
		_, err := interp.ParseInput(&ir.Source{Name: "in.json", Text: []byte(text)}, randprog.Parse(takesAll))
		if err == nil || !strings.HasPrefix(err.Error(), "in.json:"+want) {
			t.Errorf("%.60s\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func FuzzParseInput(f *testing.F) {
	f.Add(`{"func": "f", "args": {"n": 1, "a": [[1, "NaN"]], "p": {"cell": 0, "offset": 1}}, "cells": [[1, 2]], "read": [3]}`)
	f.Add(`{"func": "g", "args": {"s": {"at": [{"x": 1}], "next": {"global": "ring", "offset": 1}}, "p": {"cell": 0, "type": "*node", "byte": 1}},
		"cells": [[null, [{}]]], "globals": {"table": [1], "handler": {"func": "twice"}, "huge": [0.5]}, "stubs": true, "seed": 3}`)
	f.Add(`{"func": "g", "args": {"s": {}, "p": "text", "elsewhere": 1}}`)
	prog := randprog.Parse(declarations + takesAll + `
		func g(s: node, p: *u8) -> node { outside(p, s); n := strlen(p); call(handler, n); return *s.next }`)
	f.Fuzz(func(t *testing.T, text string) {
		if in, err := interp.ParseInput(&ir.Source{Text: []byte(text)}, prog); err == nil {
			_ = in.String()
			if _, err := json.Marshal(interp.Compile(prog).Run(t.Context(), in, interp.Options{Cells: 1 << 16})); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func BenchmarkRun(b *testing.B) {
	for name, text := range map[string]string{
		"matmul": `n := 100; var a: [n][n]float; var c: [n][n]float
			for i := 0 to n - 1 { for j := 0 to n - 1 { for k := 0 to n - 1 { c[i][j] := c[i][j] + a[i][k] * a[k][j] } } }`,
		"collatz": `for i := 1 to 10000 { x := i; while x != 1 { if x % 2 == 0 { x := x / 2 } else { x := 3 * x + 1 } } }`,
		"calls": `func fib(n: int) -> int { if n < 2 { return n }; a := fib(n - 1); b := fib(n - 2); return a + b }
			func main() { fib(25) }`,
		"pointers": `func mm(n: int32, a: *[n]float, c: *[n]float) {
				for i := 0 to n - 1 { for j := 0 to n - 1 { for k := 0 to n - 1 { c[i][j] := c[i][j] + a[i][k] * a[k][j] } } } }
			func main() { var a: [100][100]float; var c: [100][100]float; mm(100, &a[0], &c[0]) }`,
		"tiny": "x := 1; x := x + 1",
	} {
		b.Run(name, func(b *testing.B) {
			prog, steps := randprog.Parse(text), 0
			machine, in := interp.Compile(prog), &interp.Input{Func: prog.Func("main").Signature}
			for b.Loop() {
				steps += machine.Run(b.Context(), in, interp.Options{}).Steps
			}
			b.ReportMetric(float64(steps)/b.Elapsed().Seconds()/1e6, "Mnodes/s")
		})
	}
}
