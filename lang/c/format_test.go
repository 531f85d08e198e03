package c_test

import (
	"strings"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
	"transcheck/lang"
	"transcheck/lang/c"
)

// goodRuns returns up to want runs of each function that end well.
func goodRuns(t *testing.T, p *ir.Program, want int) []c.Run {
	var runs []c.Run
	machine := interp.Compile(p)
	for _, f := range p.Funcs {
		generator := inputs.New(1, f)
		for try, found := 0, 0; try < 20*want && found < want; try++ {
			in, options := generator.Next()
			options.Steps = 20000
			if result := machine.Run(t.Context(), in, options); result.Status == interp.OK {
				runs = append(runs, c.Run{Input: in, Result: result})
				found++
			}
		}
	}
	return runs
}

func TestEmittedProgramsAgreeWithTheInterpreter(t *testing.T) {
	for seed := range uint64(3) {
		for _, text := range []string{randprog.Mixed(60, seed), randprog.Tangle(40, seed), randprog.AffineNest(3,
			false, seed)} {
			p := randprog.Parse(text)
			made, err := c.SelfChecking(p, goodRuns(t, p, 4))
			if err != nil {
				t.Fatal(err)
			}
			if out := compileAndRun(t, string(made)); out != "ok\n" {
				t.Errorf("%s\n%s", out, made)
			}
		}
	}
}

const withMemory = `
struct FILE
struct point { x: float, y: float }
struct node { value: int32, at: [2]point, next: *node }
define N: int32 = 3
const squares: [4]u8 = {0, 1, 4, 9}
global ring: [2]node = {7, at 40: &ring[1], 8}
global handler: *void = func twice
global calls: int64
extern global stderr: *FILE
func printf -> int32 library
func fprintf -> int32 library
func calloc -> *void library
func free_ library
func call -> int32 indirect

static func twice(x: int32) -> int32 {
  calls := calls + 1
  return x + x
}

func middle(a: point, b: *point) -> point {
  a.x := (a.x + b.x) / 2.0
  b.y := a.y
  return a
}

func main() {
  var m: int32
  m := N - 1
  block := calloc(u64(6), u64(8))
  rows := block as *[m]float
  rows[2][1] := 1.5
  var local: [m][m]int32
  cell := &local[1][0]
  cell[1] := int32(squares[N])
  p := &ring[0]
  while p != nil {
    p.at[1].y := rows[2][1] + float(local[1][1])
    k := call(handler, p.value)
    printf(&"%d %ld %.1f ??/\n"[0], k, 5, p.at[1].y)
    p := p.next
  }
  fprintf(stderr, &"%d\n"[0], int32(&ring[2] - &ring[0]))
  write calls
  free_(block)
}
`

func TestMemoryIsWrittenAsC(t *testing.T) {
	p := randprog.Parse(withMemory)
	made, err := c.Format(p)
	if err != nil {
		t.Fatal(err)
	}
	if out := compileAndRun(t, string(made)); out != "2\n14 5 10.5 ??/\n16 5 10.5 ??/\n2\n" {
		t.Errorf("%s\n%s", out, made)
	}
	runs := goodRuns(t, p, 3)
	if made, err = c.SelfChecking(p, runs); err != nil || len(runs) != 3*len(p.Funcs) {
		t.Fatalf("%d runs: %v", len(runs), err)
	}
	if out := compileAndRun(t, string(made)); out != "ok\n" {
		t.Errorf("%s\n%s", out, made)
	}
}

func TestCIsNotFormatted(t *testing.T) {
	_, err := read(t, "int f(short x) { return x; } // kept\n", lang.Options{}).Convert(c.Language)
	if want := "test.c:1:1: C cannot be formatted"; err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
