package smt_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/solver"
)

var objectRuns = flag.Int("object-runs", 150, "how many programs with objects to hold against the interpreter")

const objectHeader = `struct pair { x: int32, y: f32, v: [2]int32 }
const table: [3]int32 = {3, -1, 2147483647}
global g: int32 = 5
global cells: [4]int32 = {1, 2, 3, 4}
func memset -> *void library
func memcpy -> *void library
func memmove -> *void library
func malloc -> *void library
func calloc -> *void library
func free_ library
func main() {
  var i: int32; var j: int32; var w: int64; var x: f32; var a: [4]int32; var rows: [2][2]int32; var s: pair; var t: pair
  var p: *int32; var q: *int32; var raw: *void
  i := 2
  raw := calloc(u64(4), u64(4))
  p := $pointer
  q := $pointer
`

// objectGrammar makes statements of which many can fault, each in its own way.
var objectGrammar = map[string]string{
	"statement": `$place := $number | $place := $number | write $number | write $place | i := $number | p := $pointer |
		q := $pointer | q := &p[$small] | write p == q | write p < q | write p - q | s := t | t := s | s.y := f32(1.5) |
		var j: int32 unset | var a: [4]int32 unset | var t: pair unset | var a: [4]int32 | write j |
		w := int64($number) * $number; write w | write within($number, 0, 3) | write (p as *u32)[$small] |
		(q as *u32)[0] := u32(4000000000) | *(p as *f32) := x | x := *(q as *f32) | (p as *u8)[$small] := u8(0) |
		write (q as *u8)[$small] | *(raw as *pair) := s | t := *(raw as *pair) | p := &(p as *u8)[$small] as *int32 |
		memset(p, $small, u64($length)) | memset(p, 0, u64(i) * u64(4)) | memcpy(p, q, u64($length)) |
		memmove(q, p, u64(i) * u64(4)) | free_(raw) | free_(p) | raw := malloc(u64($length)); p := raw as *int32 |
		if $number < $number { $place := $number }`,
	"pointer": `&a[0] | &a[1] | &a[1] | &cells[$small] | &g | &s.x | &t.v[0] | &rows[$small][1] | &table[0] |
		raw as *int32 | raw as *int32 | &i`,
	"place":  `*p | *q | p[$small] | q[$small] | a[$small] | a[i] | cells[i] | g | s.x | t.v[$small] | rows[1][$small] | j`,
	"number": `$place | $place | $small | i | table[$small] | $place + $place | $place - 2147483647 | i / $place | $place % -1`,
	"small":  `0 | 0 | 0 | 1 | 1 | 1 | 2 | -1`,
	"length": `4 | 4 | 8 | 8 | 6 | 16`,
}

func expandGrammar(rng *rand.Rand, text string) string {
	return regexp.MustCompile(`\$\w+`).ReplaceAllStringFunc(text, func(symbol string) string {
		choices := strings.Split(objectGrammar[symbol[1:]], "|")
		return expandGrammar(rng, strings.TrimSpace(choices[rng.IntN(len(choices))]))
	})
}

// An objectRun is the encoding of one run of the interpreter.
type objectRun struct {
	fine   *smt.Term // no step faults, before the last of a run that faults, and each branch goes the same way
	writes *smt.Term // the same values are written
	last   *smt.Term // the last step does not fault
}

func encodeRun(t *testing.T, prog *ir.Program, path []*ir.Node, events []interp.Event, faults bool) (*smt.Terms, objectRun) {
	t.Helper()
	version := smt.Version{Prog: prog, Func: prog.Funcs[0]}
	terms := smt.NewTerms()
	frame, err := smt.NewObjectFrame(terms, [2]smt.Version{version, version})
	if err != nil {
		t.Fatal(err)
	}
	state := frame.State("run")
	state.Begin(version.Func)
	run := objectRun{fine: terms.True, writes: terms.True, last: terms.True}
	for _, v := range version.Func.Vars {
		if v.Global == nil {
			state.Zero(v)
		} else if !v.Global.Const {
			for k, init := range v.Global.Init {
				place := v.Ref
				if v.Type.Kind == ir.Array {
					place = ir.Index(place, ir.IntConst(int64(k)))
				}
				state.Assign(place, terms.Int(init.Value.Int()))
			}
		}
	}
	for i, n := range path {
		step := state.Exec(n.Stmt)
		if faults && i == len(path)-1 {
			run.last = step.OK
			break
		}
		run.fine = terms.And(run.fine, step.OK)
		switch {
		case n.Kind == ir.Write:
			run.writes = terms.And(run.writes, terms.Eq(step.Value, terms.Const(n.Src.Type, events[0].Value.Bits)))
			events = events[1:]
		case n.Kind == ir.Cond:
			run.fine = terms.And(run.fine, terms.Eq(step.Value, terms.Bool(path[i+1] == n.Succ[0])))
		case n.Kind == ir.Call && n.Dst != nil: // the interpreter's allocations succeed
			run.fine = terms.And(run.fine, terms.Not(terms.Eq(state.Get(n.Dst.Var), terms.Int(0))))
			block, _ := terms.Split(state.Get(n.Dst.Var))
			run.fine = terms.And(run.fine, terms.Lt(terms.Int(0), block))
		}
	}
	return terms, run
}

// The encoding must allow each real run, faults and values alike: else the original's not faulting would say too
// much, or the new version's too little. For most runs it must allow nothing else.
func TestObjectsAgreeWithTheInterpreter(t *testing.T) {
	client, rng := solverNamed(t, "z3"), rand.New(rand.NewPCG(1, 0))
	var runs, exact [2]int // by whether the run faults
	causes := map[string]bool{}
	for runs[0]+runs[1] < *objectRuns {
		source := expandGrammar(rng, objectHeader+strings.Repeat("  $statement\n", 2+rng.IntN(6))+"  write $place\n}")
		prog := randprog.Parse(source)
		var path []*ir.Node
		result := interp.Compile(prog).Run(t.Context(), &interp.Input{Func: prog.Funcs[0].Signature}, interp.Options{
			Observe: func(s *interp.State) { path = append(path, s.Node) },
		})
		faults := 0
		if result.Status == interp.Fault {
			faults = 1
			causes[regexp.MustCompile(`-?\d+`).ReplaceAllString(result.Cause, "")] = true
		}
		if result.Status == interp.Limit || runs[faults] > runs[1-faults]+10 {
			continue
		}
		runs[faults]++
		terms, run := encodeRun(t, prog, path, result.Events, faults == 1)
		ask := func(p *smt.Term) solver.Status {
			facts, _ := terms.Algebra(p)
			return client.Check(t.Context(), smt.Query{Formula: terms.And(p, facts, terms.Runs(p)), Precision: smt.Integers, Effort: 300_000}).Status
		}
		real := terms.And(run.writes, terms.Eq(run.last, terms.Bool(faults == 0)))
		if ask(terms.And(run.fine, real)) == solver.Unsat {
			t.Errorf("the encoding forbids this run (%s):\n%s", fmt.Sprint(result.Events, result.Cause), source)
		}
		if ask(terms.And(run.fine, terms.Not(real))) == solver.Unsat {
			exact[faults]++
		}
	}
	t.Logf("exact in %d of %d runs that end, and in %d of %d that fault, in %d ways", exact[0], runs[0], exact[1], runs[1], len(causes))
	if 2*exact[0] < runs[0] || 2*exact[1] < runs[1] || len(causes) < 15 {
		t.Error("that is too few")
	}
}
