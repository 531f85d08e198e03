package region

import (
	"fmt"
	"math"

	"transcheck/ir"
	"transcheck/ir/bounds"
)

// A Header is a loop seen as a `for`, whatever its spelling. It says nothing of what the body does to the index
// or to the bound.
type Header struct {
	bounds.Range
	Init, Test, Next *ir.Node
	Body, Exit       *ir.Node   // where the test leads
	Prelude          []*ir.Node // the statements between Init and Test, which might as well come before Init
}

// Header returns the view of the loop with that head. The head must be reached only from an assignment to an
// int and from a constant step of it, and must compare it with a bound that the step approaches.
// `i < n` has the last value n - 1.
func (g *Graph) Header(test *ir.Node) (Header, bool) {
	h, flaw := g.header(test)
	return h, flaw == ""
}

// header also says what keeps a loop from being a `for`.
func (g *Graph) header(test *ir.Node) (h Header, flaw string) {
	if test.Kind != ir.Cond || g.Forest.Loop(test) == nil {
		return h, "it does not start with a test"
	}
	h.Test = test
	for from := range g.Func.Preds(test) {
		end, rule := &h.Init, oneStart
		if g.Forest.Inside(test, from) {
			end, rule = &h.Next, oneStep
		} else if !g.Forest.Reached(from) {
			continue
		}
		if *end != nil {
			return h, rule
		}
		*end = from
	}
	if h.Next.Kind != ir.Assign || h.Next.Dst.Op != ir.OpVar || !test.Src.Mentions(h.Next.Dst.Var) {
		return h, oneStep
	}
	if h.Init, h.Prelude = g.start(h.Init, test); h.Init.Kind != ir.Assign || h.Init.Dst.Var != h.Next.Dst.Var {
		return h, oneStart
	}
	h.Body, h.Exit = g.ways(test)
	h.Index, h.First = h.Init.Dst.Var, h.Init.Src
	h.Step = stepOf(h.Index, h.Next.Src)
	switch obstacle := g.obstacle(h); {
	case obstacle != nil:
		return h, fmt.Sprintf("line %d, `%s`, stands between it and `%s`", obstacle.Line, obstacle, h.Init)
	case h.Index.Type != ir.IntType:
		return h, "its index is not an int"
	case h.Body == nil:
		return h, "its first test does not lead out of it"
	case h.Step == 0 || h.Step == math.MinInt64:
		return h, oneStep
	}
	if h.Last = h.lastOf(test.Src, h.Body == test.Succ[0]); h.Last == nil {
		return h, "its test must compare the index, by <, <=, > or >=, with a bound that the step approaches"
	}
	return h, ""
}

const (
	oneStart = "one assignment to its index must lead straight into it"
	oneStep  = "every way round it must end in one step of its index by a constant"
)

var one = ir.IntConst(1)

// literal shares the usual step among all loops.
func literal(step int64) *ir.Expr {
	if step == 1 {
		return one
	}
	return ir.IntConst(step)
}

// ways returns where the head of a loop leads, within it and out of it; nils unless it does both.
func (g *Graph) ways(head *ir.Node) (body, exit *ir.Node) {
	body, exit = head.Succ[0], head.Succ[1]
	switch stays := g.Forest.Inside(head, body); {
	case stays == g.Forest.Inside(head, exit):
		return nil, nil
	case !stays:
		return exit, body
	}
	return body, exit
}

// stepOf returns the constant that e adds to i, or zero.
func stepOf(i *ir.Var, e *ir.Expr) int64 {
	if e.Op != ir.OpAdd && e.Op != ir.OpSub {
		return 0
	}
	x, by := e.Args[0], e.Args[1]
	if e.Op == ir.OpAdd && x.Op == ir.OpConst {
		x, by = by, x
	}
	switch {
	case x.Var != i || by.Op != ir.OpConst:
		return 0
	case e.Op == ir.OpSub:
		return -by.Int()
	}
	return by.Int()
}

// lastOf returns the furthest value of the index at which the condition has the value that stays, or nil.
func (h Header) lastOf(cond *ir.Expr, stays bool) *ir.Expr {
	for cond.Op == ir.OpNot {
		cond, stays = cond.Args[0], !stays
	}
	if cond.Op < ir.OpLt || cond.Op > ir.OpGe {
		return nil
	}
	op, index, bound := cond.Op, cond.Args[0], cond.Args[1]
	if index.Var != h.Index {
		op, index, bound = bounds.Mirror(op), bound, index
	}
	if !stays {
		op = ir.OpLt + ir.OpGe - op
	}
	switch up := op <= ir.OpLe; {
	case index.Var != h.Index || up != (h.Step > 0):
		return nil
	case op == ir.OpLt:
		return bounds.Facts{}.Simplify(ir.Binary(ir.OpSub, bound, one))
	case op == ir.OpGt:
		return bounds.Facts{}.Simplify(ir.Binary(ir.OpAdd, bound, one))
	}
	return bound
}
