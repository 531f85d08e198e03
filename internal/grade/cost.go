package grade

import (
	"context"
	"fmt"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/lang"
)

// This file measures what a program costs. Every measure is a count, so it is the same on any machine.

// A Cost is what an optimisation is to reduce.
type Cost string

// The costs.
const (
	Operations Cost = "operations" // those executed, each with its weight; a copy is free
	Size       Cost = "size"       // the instructions of the program as three-address code
	Misses     Cost = "misses"     // in the simulated cache
	Steps      Cost = "steps"      // the statements executed, or the instructions of a language that has its own machine
)

// units names each cost after a number.
var units = map[Cost]string{
	Operations: "weighted operations", Size: "instructions", Misses: "cache misses", Steps: "steps",
}

// shareOf returns the part of the reference's saving that an answer makes, from 0 to 1. Where the reference saves
// nothing, an answer earns it all by costing no more.
func shareOf(original, reference, answer int64) float64 {
	if answer <= reference {
		return 1
	}
	if answer >= original {
		return 0
	}
	return float64(original-answer) / float64(original-reference)
}

// A run is an input on which the original program ends well, and the steps that it takes there.
type run struct {
	input *interp.Input
	steps int
}

// slack returns the steps that a new version of a program gets where the old took so many.
func slack(steps int) int { return 20*steps + 10_000 }

// A bill is what a program costs in some runs.
type bill struct {
	total int64
	// byNode holds the part of each node, by function and node ID. It is nil for cache misses, since a miss is due as
	// much to the accesses before it.
	byNode [][]int64
}

// measure returns what a program costs in all the runs together. It fails if one of them does not end well.
func (c Cost) measure(ctx context.Context, program candidate, runs []run) (bill, error) {
	if c == Size {
		return billOf(program.graphs, func(_ *ir.Func, n *ir.Node) int64 { return instructions(n) }), nil
	}
	machine := interp.Compile(program.graphs)
	var misses int64
	for _, r := range runs {
		options := interp.Options{Steps: slack(r.steps), Cells: 2 * maxCells}
		var simulated cache
		if c == Misses {
			options.Observe = simulated.observe
		}
		if result := machine.Run(ctx, r.input, options); result.Status != interp.OK {
			return bill{}, fmt.Errorf("a run does not end well: %s", result.Cause)
		}
		misses += simulated.misses
	}
	if c == Misses {
		return bill{total: misses}, nil
	}
	b := billOf(program.graphs, func(fn *ir.Func, n *ir.Node) int64 {
		return int64(machine.Count(fn, n)) * c.ofExecuting(n, program.native != nil)
	})
	nativeSteps, err := program.nativeSteps(ctx, runs)
	b.total += nativeSteps
	return b, err
}

func billOf(prog *ir.Program, costOf func(*ir.Func, *ir.Node) int64) bill {
	b := bill{byNode: make([][]int64, len(prog.Funcs))}
	for i, fn := range prog.Funcs {
		b.byNode[i] = make([]int64, len(fn.Nodes))
		for n := range fn.All() {
			if n != fn.Entry && n != fn.Exit {
				b.byNode[i][n.ID] = costOf(fn, n)
				b.total += b.byNode[i][n.ID]
			}
		}
	}
	return b
}

// ofExecuting returns what one execution of a node costs. On a language's own machine each instruction is counted
// anyway, copies and jumps too, so only the weight beyond that is left.
func (c Cost) ofExecuting(n *ir.Node, isNative bool) int64 {
	cost := int64(1)
	if c == Operations {
		cost = weightOf(n.Stmt)
	}
	if isNative {
		return max(cost-1, 0)
	}
	return cost
}

// nativeSteps returns the steps of some runs on the language's own machine, or 0 if it has none.
func (c candidate) nativeSteps(ctx context.Context, runs []run) (steps int64, err error) {
	if c.native == nil {
		return 0, nil
	}
	for _, r := range runs {
		result := c.native.Run(ctx, r.input, lang.RunOptions{Steps: 2 * slack(r.steps), Cells: maxCells})
		if result.Status != interp.OK {
			err = fmt.Errorf("a run does not end well: %s", result.Cause)
		}
		steps += int64(result.Steps)
	}
	return steps, err
}

// weights holds the operators that do not weigh 1. They are rough latencies in cycles.
var weights = map[ir.Op]int64{
	ir.OpConst: 0, ir.OpVar: 0, ir.OpFunc: 0, ir.OpShape: 0, ir.OpWithin: 0, ir.OpMember: 0, ir.OpAddr: 0,
	ir.OpIndex: 3, ir.OpDeref: 3, ir.OpMul: 3,
	ir.OpCall: 5,
	ir.OpDiv:  20, ir.OpRem: 20, ir.OpFloorDiv: 20, ir.OpSqrt: 20, ir.OpNew: 20,
	ir.OpExp: 40, ir.OpLog: 40, ir.OpPow: 40, ir.OpSin: 40, ir.OpCos: 40, ir.OpTan: 40,
}

func weightOfOperator(e *ir.Expr) int64 {
	if weight, listed := weights[e.Op]; listed {
		return weight
	}
	return 1
}

// weightOf returns the weighted operations of a statement. A branch is one, besides those of its condition.
func weightOf(s ir.Stmt) (weight int64) {
	if s.Kind == ir.Cond {
		weight = 1
	}
	s.Walk(func(e *ir.Expr) { weight += weightOfOperator(e) })
	return weight
}

// instructions returns the size of a node: an instruction for each operator, and one for what the statement does. An
// assignment needs that one only if it has no operator.
func instructions(n *ir.Node) (count int64) {
	n.Walk(func(e *ir.Expr) { count += min(weightOfOperator(e), 1) })
	if n.Kind == ir.Skip || n.Kind == ir.Assign && count > 0 {
		return count
	}
	return count + 1
}
