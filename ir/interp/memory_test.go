package interp_test

import (
	"fmt"
	"strings"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// declarations stand on the first lines of each program in this file.
const declarations = `struct FILE
struct point { x: float, tag: u8 }
struct node { value: int32, at: [2]point, next: *node }
define N: int32 = 8
const squares: [4]u8 = {0, 1, 4, 9}
global ring: [2]node = {7, at 40: &ring[1]}
global handler: *void = func twice
global huge: [20000][20000]float
extern global elsewhere: int32
extern global table: []int64
extern global stderr: *FILE
func malloc -> *void library
func calloc -> *void library
func realloc -> *void library
func free_ library
func memcpy -> *void library
func memset -> *void library
func strlen -> u64 library
func printf -> int32 library
func fprintf -> int32 library
func exit library
func outside -> int32 opaque "it is elsewhere"
func call -> int32 indirect
static func twice(x: int32) -> int32 unset { if x > 0 { return x + x } }
static func moved(p: point) -> point { p.x := p.x + 1.0; return p }
static func local() -> *int32 { var x: int32; return &x }
`

// printed returns what a run has printed, and then why it stopped.
func printed(result *interp.Result) string {
	var text strings.Builder
	for _, e := range result.Events {
		text.WriteString(e.Printed())
	}
	if result.Status != interp.OK {
		fmt.Fprintf(&text, "%s: %s", result.Status, result.Cause)
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func TestMemory(t *testing.T) {
	for body, want := range map[string]string{
		"write ring[0].value + ring[0].next.value + int32(squares[3]) + N":                                  "24",
		"huge[19999][19999] := 2.0; write huge[19999][19999] + huge[19999][19990]":                          "2.0",
		"var p: point; q := moved(p); q := moved(q); write p.x; write q.x":                                  "0.0 2.0",
		"k := call(handler, 4); write k":                                                                    "8",
		"var a: [4]int32; p := &a[4]; p[-1] := 5; write a[3]; write p - &a[1]; write p > &a[0]":             "5 3 true",
		"n := 3; var a: [2][n]int; p := &a[1]; p[-1][2] := 6; write a[0][2]; write (p - 1) == &a[0]":        "6 true",
		"var x: u32; x := 258; write (&x as *u8)[1]; (&x as *u8)[0] := 0; write x":                          "1 256",
		"p := malloc(4); *(p as *int32) := 7; *(p as *f32) := f32(2.5); write *(p as *f32)":                 "2.5",
		"var x: f32; x := 1; var k: u32; memcpy(&k, &x, 4); write k":                                        "1065353216",
		"var a: node unset; a.value := 1; b := a; write b.value":                                            "1",
		"p := calloc(2, 8); *(p as **int32) := &ring[0].value; q := realloc(p, 99); write **(q as **int32)": "7",
		"var p: *int32; write &p[0] == nil":                                                                 "true",
		"twice(0); write 1":                                                                                 "1",

		"var x: int32; x := 2147483647; write int64(x) + 1; write x + 1": "2147483648 fault: x + 1 does not fit in int32",
		"var x: int32; x := -2147483648; write x % -1":                   "fault: x % -1 does not fit in int32",
		"var x: int64; x := 9223372036854775807; write x * 2":            "fault: x * 2 does not fit in int64",
		"k := 2147483648; twice(k)":                                      "fault: k is 2147483648, which does not fit in int32",
		"x := 3e9; write int32(x)":                                       "fault: int32(x) does not fit in int32",
		"k := 32; write within(k, 0, 31)":                                "fault: k is 32, which is not between 0 and 31",
		"var s: int unset; s := s + 1":                                   "fault: s is read before it is set",
		"var a: [2]int unset; a[0] := 1; write a[0]; write a[1]":         "1 fault: a[1]: the value is read before it is set",
		"k := twice(0)":                                                "fault: twice ends without a result, and its result is used",
		"p := &ring[0]; write p.at[2].x":                               "fault: the subscript 2 of p.at is out of range: the extent is 2",
		"var a: [4]int; p := &a[1]; write p[3]":                        "fault: p[3]: the pointer is outside a: it is at 4 of 4",
		"var a: [4]int; p := &a[1]; p := &p[-2]":                       "fault: &p[-2]: the pointer is outside a: it is at -1 of 4",
		"var a: [4]int; p := &a[1]; write p[u64(0) - u64(1)]":          "fault: p[u64(0) - u64(1)]: the subscript 18446744073709551615 leads outside a",
		"n := -2; var a: [4]int; p := &a[0] as *[n]int; write p[1][0]": "fault: p[1][0]: the extent -2 is negative",
		"n := 2; var a: [3][n][n]u8 unset; a[2][1][1] := 5; write (&a[0] as *u8)[11]; write a[0][n][0]": "5 fault: the subscript 2 of a is out of range: the extent is 2",
		"var p: *node; write p.next == nil":                                       "fault: p.next: the pointer is nil",
		"p := &squares[0]; p[1] := 2":                                             "fault: p[1]: squares is a constant, and cannot be changed",
		"p := local(); write p[0]":                                                "fault: p[0]: the pointer's cell was freed, or belongs to a call that has returned",
		"var x: int unset; p := &x; var x: int unset; p[0] := 1":                  "fault: p[0]: the pointer's cell was freed, or belongs to a call that has returned",
		"var x: f32; p := &x as *int32; p[0] := 1":                                "fault: p[0]: the memory is declared as a 32-bit float, and is written as a 32-bit integer",
		"m := malloc(4); p := m as *int32; p[0] := 7; q := m as *f32; write q[0]": "fault: q[0]: the memory holds a 32-bit integer, and is read as a 32-bit float",
		"m := calloc(1, 9); p := &(m as *u8)[1] as *int32; write p[0]":            "fault: p[0]: the pointer is not aligned for int32: it is at byte 1 of its cells",
		"var x: int; var y: int; write &x < &y":                                   "fault: &x < &y: the pointers do not lead into the same object",
		"var a: [4]u8; memcpy(&a[1], &a[0], 3)":                                   "fault: memcpy: the bytes are copied onto a part of themselves",
		"var a: [4]u8; memset(&a[1], 0, 4)":                                       "fault: memset: 4 bytes from 1 on are outside a, of 4 bytes",
		"var a: [1]u8; a[0] := 1; n := strlen(&a[0])":                             "fault: strlen: the pointer is outside a: it is at 1 of 1",
		"free_(&ring[0])":                                                         "fault: free: free of a pointer that malloc did not give",
		"k := call(handler, 1.5)":                                                 "fault: twice is called through a pointer with float for x, not int32",
		`printf(&"%d"[0], 1.5)`:                                                   "fault: printf: 1.5 does not have the type that the format takes",
		`printf(&"a"[0]); write 1; exit(0); write 2`:                              "a1",

		"write elsewhere":                     "limit: elsewhere: the value of elsewhere is not known, since another file defines it",
		"write table[3]":                      "limit: table[3]: the size of table is not known",
		"m := malloc(1); write (m as *u8)[0]": "limit: (m as *u8)[0]: the byte is read before it is set",
		"m := malloc(8); memset(m, 1, 8); p := (m as **u8)[0]": "limit: (m as **u8)[0]: the pointer is made of bytes that were never a pointer",
		`printf(&"a"[0]); outside()`:                           "alimit: cannot run outside: it is elsewhere",
		`fprintf(&ring[0], &"a"[0])`:                           "limit: cannot run fprintf: its stream is neither stdout nor stderr",
	} {
		result := run(t, declarations+"func main() {"+body+"}", interp.Options{Cells: 1 << 12})
		if got := printed(result); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", body, got, want)
		}
	}
}

func TestAResultSaysWhatItRestsOn(t *testing.T) {
	const apart = "func apart(p: restrict *int, q: *int) { }\n"
	for body, want := range map[string]string{
		"var x: int; var y: int; apart(&x, &y); write sqrt(0.0)":  "0 false false",
		"var a: [2]int; write (u64(&a[1]) - u64(&a[0])) / 8 >= 1": "1 false false",
		"var x: int; write u64(&x) % 16 == 0":                     "2 false false",
		"var x: int; p := &x; write (&p as *u8)[0]":               "2 false false",
		"var a: [2]int; apart(&a[0], &a[1])":                      "0 true false",
		"write log(-1.0)":                                         "0 false true",
	} {
		result := run(t, apart+"func main() {"+body+"}", interp.Options{})
		if got := fmt.Sprint(result.Addresses, result.RestrictShared, result.MathError != 0); got != want {
			t.Errorf("%s\ngot %s, want %s", body, got, want)
		}
	}
}

// parting returns how the runs of two bodies of f part on an input: at an event, or else in the outcome.
func parting(t *testing.T, bodies [2]string, input string) string {
	t.Helper()
	var runs [2]*interp.Result
	var in *interp.Input
	for side, body := range bodies {
		prog := randprog.Parse(declarations + "func f(p: *node) -> *void {" + body + "}")
		if side == 0 {
			var err error
			if in, err = interp.ParseInput(&ir.Source{Text: []byte(input)}, prog); err != nil {
				t.Fatal(err)
			}
		}
		runs[side] = interp.Compile(prog).Run(t.Context(), in, interp.Options{})
		if runs[side].Status != interp.OK {
			t.Fatalf("%s: %s", body, runs[side].Cause)
		}
	}
	for i, e := range runs[0].Events {
		switch {
		case i >= len(runs[1].Events) || !e.MayBeSame(runs[1].Events[i]):
			return e.String()
		case !e.Same(runs[1].Events[i]):
			return "undecided"
		}
	}
	if what, was, is := interp.FirstChange(runs[0], runs[1]); what != "" {
		return what + ": " + was + " / " + is
	}
	return ""
}

func TestWhatTwoRunsShow(t *testing.T) {
	const input = `{"func": "f", "args": {"p": [{"value": 50, "next": {"global": "ring", "offset": 1}}]}, "stubs": true, "seed": 1}`
	for bodies, want := range map[[2]string]string{
		{"p.at[1].x := 1.0", "p.at[1].x := 2.0"}:                                         "p[0].at[1].x: 1.0 / 2.0",
		{"skip", "huge[900][1] := 1.0"}:                                                  "huge[900][1]: 0.0 / 1.0",
		{"ring[0].value := 7", "skip"}:                                                   "",
		{"p.next := &ring[0]", "skip"}:                                                   "p[0].next: a pointer to ring / a pointer to ring + 1",
		{"p.at[0].x := 0.0 / 0.0", "p.at[0].x := -(0.0 / 0.0)"}:                          "",
		{"m := malloc(8); return m", "malloc(1); m := calloc(1, 8); return m"}:           "",
		{"m := calloc(1, 8); return m", "m := malloc(8); return m"}:                      "cell 1: 0 / unset",
		{"free_(p)", "skip"}:                                                             "*p: it is gone / it is live, with 1 value",
		{"return handler", "return func twice"}:                                          "",
		{"exit(1)", "exit(2)"}:                                                           "the ending: it exits with status 1 / it exits with status 2",
		{"p.at[0].tag := 1", "var s: point unset; s.x := 0.0; s.tag := 1; p.at[0] := s"}: "",

		{"m := calloc(1, 16); outside(m)", "m := calloc(1, 16); var s: point unset; s.x := 0.0; s.tag := 0; *(m as *point) := s; outside(m)"}: "",
		{"write 12", `printf(&"%d"[0], 1); printf(&"2\n"[0])`}:                                                                                "",
		{`printf(&"a"[0])`, `fprintf(stderr, &"a"[0])`}:                                                                                       `print "a"`,
		{"p.value := 1; outside()", "outside(); p.value := 1"}:                                                                                "call outside()",
		{"ring[1].value := 1; outside(); ring[1].value := 2", "outside(); ring[1].value := 2"}:                                                "call outside()",
		{"var x: int; outside(&x); x := 100; outside()", "var x: int; outside(&x); outside()"}:                                                "call outside()",
		{"var x: int; x := 1; outside(); write *&x", "outside(); write 1"}:                                                                    "",
		{"var x: int; outside(&x)", "malloc(1); var y: [1]int; memset(&y[0], 0, 8); outside(&y[0])"}:                                          "",
		{"var x: int unset; outside(&x)", "var x: int; x := 1; outside(&x)"}:                                                                  "undecided",
		{"var x: int; outside(&x)", "var x: int unset; outside(&x)"}:                                                                          "call outside(&[0])",
		{"outside(&p.value); write p.value < 50", "k := p.value; outside(&p.value); write k < 50"}:                                            "write true",
	} {
		if got := parting(t, bodies, input); got != want {
			t.Errorf("%q\ngot  %s\nwant %s", bodies, got, want)
		}
	}
}

func TestInputsWithMemoryAreWrittenAsTheyAreRead(t *testing.T) {
	prog := randprog.Parse(declarations + "func f(s: point, p: *u8, g: *void, q: *[2]int32) { }")
	const want = `{"func": "f", "args": {"s": {"x": 1.5, "tag": 2}, "p": {"cell": 0, "type": "int32", "offset": 1, "byte": 2}, ` +
		`"g": {"func": "twice"}, "q": {"cell": 0}}, "cells": [[[1, 2], [3, 4]]], ` +
		`"globals": {"elsewhere": 3, "table": [5], "handler": {"global": "huge", "offset": 2}}, "read": [], "stubs": true, "seed": 9}`
	in, err := interp.ParseInput(&ir.Source{Text: []byte(want)}, prog)
	if err != nil || in.String() != want {
		t.Errorf("got %v, %v", in, err)
	}
}

func TestAPointerArgumentIsShownAsAnArray(t *testing.T) {
	const text = "func f(m: int32, a: *[m]float, s: *i8) { a[1][0] := float(s[1]) }"
	got, _ := run(t, text, interp.Options{}, "2", "[[1, 2], [3, 4]]", `"ab"`).MarshalJSON()
	if want := `"arrays": {"a": [[1.0, 2.0], [98.0, 4.0]], "s": [97, 98, 0]}`; !strings.Contains(string(got), want) {
		t.Errorf("got %s", got)
	}
}
