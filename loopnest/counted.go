package loopnest

// This file is the one recogniser of counted loops. It looks at edges and statements, not at how they were written:
//
//	Init:     i := First
//	Prelude:  …                   statements that Init can be moved past
//	Test:     if i <= Last        or any other test that ir.Expr.Limit reads as a bound on i
//	Body:     …
//	Next:     i := i + Step       the only way back to Test
//	Exit:     …
//
// Package restate brings counted loops of other forms to this one. The recogniser works in three stages:
//
//   - [Recogniser.Header] finds the three nodes (start.go) and reads the test (ir.Expr.Limit).
//   - [Recogniser.Counted] also reads the step (stepOf).
//   - [Recogniser.IsInduction] and [Recogniser.SideExit] look at the body, of which the first two say nothing.
//
// The `counted` macro of trans/std says the same as a formula, and a property test there holds the two equal.

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/ir/effects"
)

// A Recogniser finds the counted loops of a function. It keeps no state.
type Recogniser struct {
	Func      *ir.Func
	Forest    View
	Addressed *effects.Aliases
}

// A View answers as a [Forest] of the function does. It is asked only about the nodes in and near one loop, so it
// may be out of date elsewhere.
type View interface {
	Loop(head *ir.Node) *Loop
	Inside(head, n *ir.Node) bool
	Reached(n *ir.Node) bool
}

// A Header is the part of a loop that starts, tests and changes its index.
type Header struct {
	Init, Test, Next *ir.Node
	Body, Exit       *ir.Node   // where Test leads
	Prelude          []*ir.Node // the statements between Init and Test, which might as well come before Init

	Index       *ir.Var
	First, Last *ir.Expr // the test `i < n` has the last value n - 1
	Down        bool     // Last is a lower bound
}

// A Counted loop has a header whose Next moves the index toward Last by a constant.
type Counted struct {
	Header
	Step int64 // negative going down
}

// Range returns the values that the index takes, if the body changes neither it nor the bound.
func (c Counted) Range() bounds.Range {
	return bounds.Range{Index: c.Index, First: c.First, Last: c.Last, Step: c.Step}
}

// Why a loop is not counted, in words for the user.
var (
	errNoTest = errors.New("it does not start with a test")
	errStart  = errors.New("one assignment to its index must lead straight into it")
	errStep   = errors.New("each trip must move its index by the same step")
	errNotInt = errors.New("its index must move by a fixed step towards a bound that the loop leaves alone")
	errNoExit = errors.New("its first test does not lead out of it")
	errBound  = errors.New("its test must compare the index with a bound that the loop leaves alone and the step approaches")
)

// Counted returns the loop with that head as a counted loop, or says why it is none.
func (r Recogniser) Counted(head *ir.Node) (Counted, error) {
	h, err := r.Header(head)
	if err != nil {
		return Counted{}, err
	}
	step := stepOf(h.Next.Stmt)
	switch {
	case step == 0:
		return Counted{}, errStep
	case h.Down != (step < 0):
		return Counted{}, errBound
	}
	return Counted{h, step}, nil
}

// stepOf returns the constant that an assignment adds to its target, or 0.
func stepOf(s ir.Stmt) int64 {
	if sum := s.Src; sum.Op == ir.OpAdd && sum.Args[0].Op == ir.OpConst {
		s.Src = ir.Binary(ir.OpAdd, sum.Args[1], sum.Args[0])
	}
	switch op, by := s.Step(); {
	case by == nil || by.Int() == math.MinInt64:
		return 0
	case op == ir.OpSub:
		return -by.Int()
	default:
		return by.Int()
	}
}

// Header returns the header of the loop with that head, whatever Next assigns to the index, or says why it has none.
func (r Recogniser) Header(head *ir.Node) (h Header, err error) {
	if head.Kind != ir.Cond {
		return h, errNoTest
	}
	loop := r.Forest.Loop(head)
	if loop == nil {
		return h, errNoTest
	}
	entry := r.OnlyPred(head, loop)
	if entry == nil {
		return h, errStart
	}
	h = Header{Test: head, Next: loop.Latches[0], Index: loop.Stepped()}
	if h.Index == nil || h.Next.Kind != ir.Assign || !head.Src.Mentions(h.Index) {
		return h, errStep
	}
	h.Init, h.Prelude = r.start(entry, h.Index)
	if !assigns(h.Init, h.Index) {
		return h, errStart
	}
	h.First = h.Init.Src
	h.Body, h.Exit = r.Branches(head)
	switch n := r.obstacle(h); {
	case n != nil:
		return h, fmt.Errorf("line %d, `%s`, stands between it and `%s`", n.Line, n, h.Init)
	case h.Index.Type.Kind != ir.Int:
		return h, errNotInt
	case h.Body == nil:
		return h, errNoExit
	}
	limit, ok := head.Src.Limit(h.Index, h.Body == head.Succ[0])
	if !ok {
		return h, errBound
	}
	h.Last, h.Down = limit.Bound, limit.Op == ir.OpGe
	if limit.Offset != 0 {
		h.Last = bounds.Facts{}.Simplify(ir.Binary(ir.OpAdd, limit.Bound, ir.IntConst(limit.Offset)))
	}
	return h, nil
}

// Branches returns where the condition at the head of a loop leads, within the loop and out of it; nils unless it
// does both.
func (r Recogniser) Branches(head *ir.Node) (body, exit *ir.Node) {
	then, otherwise := head.Succ[0], head.Succ[1]
	switch thenStays := r.Forest.Inside(head, then); {
	case thenStays == r.Forest.Inside(head, otherwise):
		return nil, nil
	case thenStays:
		return then, otherwise
	}
	return otherwise, then
}

// IsInduction reports whether the index is an induction variable: no node of the loop but Next may change it.
func (r Recogniser) IsInduction(h Header) bool {
	return !slices.ContainsFunc(r.Forest.Loop(h.Test).Nodes, func(n *ir.Node) bool {
		return n != h.Next && r.Addressed.MayDef(n.Stmt, h.Index)
	})
}

// SideExit returns the first node, other than its head, that leads out of a loop; or nil.
func (r Recogniser) SideExit(head *ir.Node) *ir.Node {
	for _, n := range r.Forest.Loop(head).Nodes[1:] {
		for _, to := range n.Succs() {
			if !r.Forest.Inside(head, to) {
				return n
			}
		}
	}
	return nil
}

// Stepped returns the variable that is overwritten on the loop's only way back to its head, or nil.
func (l *Loop) Stepped() *ir.Var {
	if len(l.Latches) != 1 {
		return nil
	}
	return effects.Def(l.Latches[0].Stmt)
}
