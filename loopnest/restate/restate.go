// Package restate writes a counted loop of any form as the `for` loop that it means, so that `for` patterns fit it:
//
//	while n != u32(0) {            for k := 0 to int(n) - 1 {
//	  *p := 0                        p[k] := 0
//	  p := &p[1]           =>      }
//	  n := n - u32(1)              n := u32(0)
//	}
//
// This is induction-variable substitution (Allen and Kennedy, "Optimizing Compilers for Modern Architectures", 4.5).
// The new loop runs the same statements in the same order. Its index is an int that only its header changes and that is
// dead afterwards. Each loop goes through these steps:
//
//  1. trip.go runs one trip on symbols, and finds the induction variables: those to which it adds an invariant stride.
//  2. start.go finds their first values, and what the conditions before the loop say.
//  3. count.go reads the test as a number of trips. That number may need conditions, as that nothing wraps.
//  4. plan.go chooses the index, and writes each variable's value in the body and after the loop in terms of it.
//  5. edit.go changes the graph. The conditions that are not known to hold become a guard, with the old loop as its
//     other branch.
//
// Inner loops come first, and their guards and last values move out of a perfect nest, so that it stays one.
//
// As everywhere, nothing is asked of a run on which the old loop faults, or goes on for ever without an event.
package restate

import (
	"strconv"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/liveness"
	"transcheck/loopnest"
)

// Options say which loops to restate, and for what language.
type Options struct {
	Limits ir.Limits
	// Wanted reports whether to restate the loop that a condition ends.
	Wanted func(test *ir.Node) bool
	// IsGlobal reports whether a global has the name.
	IsGlobal func(name string) bool
}

// A Result is a function with some of its loops restated.
type Result struct {
	Func  *ir.Func
	Tests []int32 // the Origin of each such loop's test, old and new
	// Fallback has the IDs of the nodes that run only where a guard fails.
	Fallback map[int32]bool
}

// Loops restates the wanted loops of a function that are counted, and are not yet as described above. It works on a
// copy, unless there are none.
func Loops(fn *ir.Func, options Options) Result {
	e := &editor{Result: Result{Func: fn}, lastValues: map[*ir.Node]bool{}, guards: map[*ir.Node]*ir.Node{}}
	f := analyse(fn, loopnest.New(fn), options, e.lastValues)
	for _, heads := range headsByHeight(f.forest) {
		plans := f.plans(heads)
		if len(plans) == 0 {
			continue
		}
		if e.Func == fn {
			e.Func, e.Fallback = fn.Clone(), map[int32]bool{}
			f = analyse(e.Func, loopnest.New(e.Func), options, e.lastValues)
			plans = f.plans(heads)
		}
		for _, p := range plans {
			e.carryOut(p)
		}
		f = analyse(e.Func, loopnest.New(e.Func), options, e.lastValues)
	}
	return e.Result
}

// headsByHeight returns the IDs of the heads of the innermost loops, then of those that hold only such, and so on.
func headsByHeight(forest *loopnest.Forest) (heads [][]int32) {
	heights := make([]int, len(forest.Loops))
	for at := len(heights) - 1; at >= 0; at-- {
		if parent := forest.Loops[at].Parent; parent != nil {
			heights[parent.Index] = max(heights[parent.Index], heights[at]+1)
		}
	}
	for at, height := range heights {
		for len(heads) <= height {
			heads = append(heads, nil)
		}
		heads[height] = append(heads[height], forest.Loops[at].Head.ID)
	}
	return heads
}

// A function is what is known of a graph between two rounds of edits.
type function struct {
	Options
	fn         *ir.Func
	forest     *loopnest.Forest
	aliases    *effects.Aliases
	lastValues map[*ir.Node]bool // the assignments that earlier rounds have put after loops

	// These are made on first use.
	liveness    *liveness.Analysis
	assignments map[*ir.Var][]*ir.Node
	names       map[string]bool
	suffixes    map[string]int // the last number that was tried after each name
}

func analyse(fn *ir.Func, forest *loopnest.Forest, options Options, lastValues map[*ir.Node]bool) *function {
	f := &function{Options: options, fn: fn, forest: forest, lastValues: lastValues}
	if len(forest.Loops) > 0 {
		f.aliases = effects.AliasesIn(fn)
	}
	return f
}

func (f *function) plans(heads []int32) (plans []*plan) {
	for _, id := range heads {
		if loop := f.forest.Loop(f.fn.Nodes[id]); loop != nil {
			if p := f.plan(loop); p != nil {
				plans = append(plans, p)
			}
		}
	}
	return plans
}

func (f *function) recogniser() loopnest.Recogniser {
	return loopnest.Recogniser{Func: f.fn, Forest: f.forest, Addressed: f.aliases}
}

func (f *function) isLive(v *ir.Var, at *ir.Node) bool {
	if f.liveness == nil {
		f.liveness = liveness.New(f.fn, nil)
	}
	return f.liveness.Before(v, at)
}

// constant returns the literal that a local of a wrapping type always holds at a node, or nil. Bril has no other way to
// write a constant operand.
func (f *function) constant(v *ir.Var, at *ir.Node) *ir.Expr {
	if f.Limits.Widens || !v.Type.Wraps() || f.aliases.Exposed(v) {
		return nil
	}
	if f.assignments == nil {
		f.assignments = map[*ir.Var][]*ir.Node{}
		for n := range f.fn.All() {
			effects.EachChanged(n.Stmt, func(changed *ir.Var) { f.assignments[changed] = append(f.assignments[changed], n) })
		}
	}
	var value *ir.Expr
	isSet := false
	for _, n := range f.assignments[v] {
		if n.Kind != ir.Assign || n.Src.Op != ir.OpConst || value != nil && !value.Equal(n.Src) {
			return nil
		}
		value = n.Src
		isSet = isSet || n != at && f.forest.Dominates(n, at)
	}
	if !isSet {
		return nil
	}
	return value
}

// declare adds a variable that a plan has made to the function, under a name like its own that is free.
func (f *function) declare(v *ir.Var) {
	if f.names == nil {
		f.names, f.suffixes = map[string]bool{}, map[string]int{}
		for _, old := range f.fn.Vars {
			f.names[old.Name] = true
		}
	}
	for wanted := v.Name; f.names[v.Name] || f.IsGlobal(v.Name); {
		f.suffixes[wanted]++
		v.Name = wanted + "_" + strconv.Itoa(f.suffixes[wanted]+1)
	}
	f.names[v.Name] = true
	v.ID = int32(len(f.fn.Vars))
	f.fn.Vars = append(f.fn.Vars, v)
}
