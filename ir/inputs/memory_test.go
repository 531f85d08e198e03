package inputs_test

import (
	"context"
	"fmt"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
)

const declarations = `struct node { value: int32, next: *node }
struct matrix { rows: int32, columns: int32, data: **float, done: *void }
global total: int32
global grid: [500][500]float
static global fixed: int32 = 5
extern global table: []int32
func strlen -> u64 library
func note -> int32 opaque "it is elsewhere"
func call indirect
`

// eachRun runs a function on generated inputs, and checks that each of them replays from its JSON.
func eachRun(t *testing.T, text string, count int, visit func(*interp.Input, *interp.Result)) {
	t.Helper()
	prog := randprog.Parse(declarations + text)
	machine, generator := interp.Compile(prog), inputs.New(1, prog.Funcs[0])
	for range count {
		in, supply := generator.Next()
		supply.Steps, supply.Cells = 5000, 1<<14
		result := machine.Run(t.Context(), in, supply)
		read, err := interp.ParseInput(&ir.Source{Text: []byte(in.String())}, prog)
		if err != nil {
			t.Fatalf("%v in %.500s", err, in)
		}
		again := machine.Run(t.Context(), read, interp.Options{Steps: supply.Steps})
		if result.Status == interp.OK && (again.Status != interp.OK || again.Steps != result.Steps || again.Value.Bits != result.Value.Bits) {
			t.Fatalf("%s\n%.500s does not replay: %s", text, in, again.Cause)
		}
		visit(in, result)
	}
}

func TestMostElasticInputsAreValid(t *testing.T) {
	for _, text := range []string{
		"func f(n: int32, u: *float, o: *float) { for k := 0 to n - 1 { o[k] := u[k - 1] + u[k + 1] } }",
		"func f(n: int32, m: int32, a: *[m]float) { for i := 1 to n - 1 { for j := 0 to m - 1 { a[i][j] := a[i - 1][j] + grid[i][j] } } }",
		"func f(p: *node) -> int64 { var s: int64; while p != nil { s := s + p.value; p := p.next }; return s }",
		"func f(m: matrix) { for i := 0 to m.rows - 1 { for j := 0 to m.columns - 1 { m.data[i][j] := 0.0 } }; call(m.done) }",
		"func f(p: *float, end: *float) { while p < end { *p := 0.0; p := &p[1] } }",
		"func f(s: *i8) -> u64 { n := strlen(s); return n }",
		"func f(p: *void) -> int32 { q := p as *node; note(q); return table[q.value % 2 + 1] }",
	} {
		valid := 0
		eachRun(t, text, 200, func(_ *interp.Input, result *interp.Result) {
			if result.Status == interp.OK {
				valid++
			}
		})
		if valid < 130 {
			t.Errorf("%s\nonly %d of 200 inputs are valid", text, valid)
		}
	}
}

func TestElasticInputsHoldTheHardCases(t *testing.T) {
	seen := map[int64]bool{}
	eachRun(t, `func f(k: int32, p: *int32, q: *int32, r: restrict *int32, x: *f32, first: *node) {
		if k == 2147483647 { write 0 }; if k == -2147483648 { write 1 }; if p == nil { write 2 }; if total != 0 { write 3 }
		if p == q { write 4 }; if p == q + 1 { write 5 }; if p + 1 == q { write 6 }; if p == &total { write 7 }
		if x as *int32 == p { write 8 }; if first.next != nil && first.next.next != nil { write 9 }
		if fixed != 5 || r != nil && (r == p || r == q || r == &total) { write -1 }
	}`, 600, func(_ *interp.Input, result *interp.Result) {
		for _, e := range result.Events {
			seen[e.Value.Int()] = true
		}
	})
	if len(seen) != 10 || seen[-1] {
		t.Errorf("these branches were taken: %v", seen)
	}
}

// An elastic input is just as large as the original needs.
func ExampleShrink_elastic() {
	old := randprog.Parse("func f(n: int32, u: *int32) { for k := 0 to n - 1 { u[k] := u[k - 1] } }")
	changed := randprog.Parse("func f(n: int32, u: *int32) { for k := 0 to n - 1 { u[k] := u[k - 1] + u[k + 1] * 0 } }")
	differs := func(in *interp.Input, supply interp.Options) bool {
		ctx := context.Background()
		return interp.Compile(old).Run(ctx, in, supply).Status == interp.OK &&
			interp.Compile(changed).Run(ctx, in, interp.Options{}).Status == interp.Fault
	}
	in, supply := inputs.New(1, old.Funcs[0]).Next()
	fmt.Println(differs(in, supply))
	fmt.Println(inputs.Shrink(in, 1000, func(in *interp.Input) bool { return differs(in, inputs.Refit(in)) }))
	// Output:
	// true
	// {"func": "f", "args": {"n": 1, "u": {"cell": 0, "offset": 1}}, "cells": [[0, 0]], "read": []}
}
