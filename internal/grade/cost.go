package grade

import (
	"context"
	"fmt"
	"maps"
	"slices"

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

// checkCost refuses a task's cost unless it is one of those above, or of some others.
func (t *Task) checkCost(others ...Cost) error {
	known := append(slices.Sorted(maps.Keys(units)), others...)
	if t.Cost == "" || slices.Contains(known, t.Cost) {
		return nil
	}
	return fmt.Errorf("this task's `cost` is one of %q", known)
}

// closeEnough is the share of the reference's saving that earns full marks. Right answers differ in small ways, such as
// how they break ties.
const closeEnough = 0.97

// enoughFor returns the greatest cost that earns full marks.
func enoughFor(original, reference int64) int64 {
	return reference + int64((1-closeEnough)*float64(max(original-reference, 0)))
}

// shareOf returns the part of the reference's saving that an answer makes, from 0 to 1. Where the reference saves
// nothing, an answer earns it all by costing no more.
func shareOf(original, reference, answer int64) float64 {
	if answer <= enoughFor(original, reference) {
		return 1
	}
	if answer >= original {
		return 0
	}
	return float64(original-answer) / float64(original-reference)
}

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

// byOrigin is like byNode, but charges each node to the node of the original that it stems from.
func (b bill) byOrigin(prog *ir.Program) (all [][]int64) {
	for i, costs := range b.byNode {
		sums := make([]int64, len(costs))
		for n := range prog.Funcs[i].All() {
			sums[n.Origin] += costs[n.ID]
		}
		all = append(all, sums)
	}
	return all
}
