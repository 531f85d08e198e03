package analyses_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"transcheck/dataflow/analyses"
	"transcheck/ir"
	"transcheck/ir/text"
)

func ExampleRun() {
	prog, err := text.Parse(&ir.Source{Name: "sum.ir", Text: []byte("read a\nb := 2\nc := a + b\nwrite c\n")})
	if err != nil {
		panic(err)
	}
	report, err := analyses.Run(context.Background(), "live", prog.Func("main"), analyses.Options{})
	if err != nil {
		panic(err)
	}
	for _, row := range report.Rows {
		fmt.Println(row.In.Strings(), row.Node)
	}
	// Output:
	// [] entry
	// [] read a
	// [a] b := 2
	// [a b] c := a + b
	// [c] write c
	// [] exit
}

// TestFacts looks at what holds before the last function's `skip`.
func TestFacts(t *testing.T) {
	const swap = "func swap(a: **int, b: **int) { t := *a; *a := *b; *b := t }\n"
	for _, c := range []struct{ analysis, program, want string }{
		{"reaching", "read x; if x > 0 { x := 1 }; skip", "x@1, x@1.3"},
		{"reaching", "x := 1; p := &x; *p := 2; skip", "x@1, x@1.3, p@1.2"},
		{"live", "func f(a: [2]int, b: int) { b := 1; skip }", "a"},
		{"live", "x := 1; p := &x; skip; write *p", "x, p"},
		{"needed", "read n; a := 0; b := 0; while n > 0 { skip; a := b + 1; b := a; n := n - 1 }", "n"},
		{"needed", "read n; skip; a := 1 / n", "n"},
		{"available", "read a; p := new int; x := a + *p; free p; y := a > 0 && a < 9; skip", "a > 0 && a < 9, a > 0"},
		{"busy", "read a; skip; if a > 0 { write a + 1; write a * 2 } else { write a * 2 }", "a > 0, a * 2"},
		{"constants", "x := 1; if x > 0 { y := 2 } else { y := 3 }; skip", "x = 1, y = 2"},
		{"constants", "x := 1; read n; while n > 0 { if x != 1 { x := 2 }; n := n - 1 }; skip", "x = 1"},
		{"constants", "read x; if x == 3 { skip }", "x = 3"},
		{"constants", "func f(x: float) { if x == 0.0 { skip } }", ""},
		{"constants", "x := 1 / 0; y := 9223372036854775807 + 1; z := u8(255) + u8(1); skip", "z = u8(0)"},
		{"constants", "read x; b := x > 0 && false; skip", "b = false"},
		{"constants", "x := 1; y := 1; p := &x; *p := 2; skip", "y = 1"},
		{"constants", "if false { skip }", "unreachable"},
		{"points_to", "x := 0; y := 0; p := &x; q := &p; *q := &y; skip", "p -> y, q -> p"},
		{"points_to", "x := 0; q := new *int; *q := &x; skip", "q -> new@1.2, new@1.2 -> nil, new@1.2 -> x"},
		{"points_to", "func f(p: *int) { skip }", "p -> nil, p -> outside"},
		{
			"points_to", swap + "func f(x: int, y: int, z: int) { p := &x; q := &y; r := &z; swap(&p, &q); skip }",
			"outside -> x, outside -> y, outside -> p, outside -> q, p -> nil, p -> outside, p -> x, p -> y, " +
				"q -> nil, q -> outside, q -> x, q -> y, r -> z",
		},
	} {
		prog, err := text.Parse(&ir.Source{Name: "p.ir", Text: []byte(c.program)})
		if err != nil {
			t.Fatal(err)
		}
		report, err := analyses.Run(t.Context(), c.analysis, prog.Funcs[len(prog.Funcs)-1], analyses.Options{})
		if err != nil {
			t.Fatal(err)
		}
		got := "unreachable"
		for _, row := range report.Rows {
			if row.Node.Kind == ir.Skip && row.In != nil {
				if got = strings.Join(row.In.Strings(), ", "); row.In.Len() != len(row.In.Strings()) {
					t.Errorf("%s counts %d facts in %s", c.analysis, row.In.Len(), got)
				}
			}
		}
		if got != c.want {
			t.Errorf("%s of %s\ngot  %s\nwant %s", c.analysis, c.program, got, c.want)
		}
	}
}
