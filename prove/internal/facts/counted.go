package facts

// A rule may rewrite the start, the test and the step of a loop as three nodes, and say with `counted` that they are
// those of one loop. This file reads such a rule, or one on a perfect nest, as if it had a `for` pattern:
//
//	init: i := lo    => i := hi
//	test: if i <= hi => if i >= lo         init: for i := lo to hi as test { body }
//	next: i := i + 1 => i := i - 1         => for i := hi downto lo { body }
//
// The two differ in one way. A `for` pattern moves the statements between the start and the test before the loop, and
// node actions leave them after the start. `counted` says that those statements commute with any start of the nest and
// leave all its bounds alone, so the new start may be made of the old headers' parts, and of nothing else.

import (
	"slices"
	"sync"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// A template is a formula with parameters, which may use the standard macros.
type template = func() *syntax.Query

func newTemplate(parameters, text string) template {
	return sync.OnceValue(func() *syntax.Query {
		query, err := trans.Library().Query(&ir.Source{Name: "template", Text: []byte(text)}, parameters, nil)
		if err != nil {
			panic(err)
		}
		return query
	})
}

var countedTemplate = newTemplate("init, test, next: node, i: var", "counted(init, test, next, i)")

const nestParameters = "outer, next, init, inner: node"

// nestTemplates say of two counted loops that one is the other's whole body.
var nestTemplates = []template{
	newTemplate(nestParameters, "perfect(outer, inner)"),
	newTemplate(nestParameters, "AX.then node(init) @ outer and AX node(inner) @ init and AX.else node(next) @ inner"),
	newTemplate(nestParameters, "EX.then node(init) @ outer and AX node(inner) @ init and EX.else node(next) @ inner"),
}

func says(given []Literal, t template, arguments ...*ir.Var) bool {
	r := renaming{}
	for k, parameter := range t().Declared {
		r[parameter] = arguments[k]
	}
	return r.says(given, t().Formula)
}

// ForLoop returns the `for` without a body that a start, a condition and a step amount to, or nil. Nothing says that
// its index is an int, nor that its step is positive.
func ForLoop(start ir.Stmt, test *ir.Expr, step ir.Stmt) *syntax.Stmt {
	if start.Kind != ir.Assign || step.Kind != ir.Assign || start.Dst.Op != ir.OpVar || start.Dst.Var.Meta != ir.MetaVar ||
		step.Dst.Var != start.Dst.Var || !test.Op.IsOrdering() || step.Src.Op != ir.OpAdd && step.Src.Op != ir.OpSub {
		return nil
	}
	index, op, bound, by := start.Dst.Var, test.Op, test.Args[1], step.Src.Args[1]
	if test.Args[0].Var != index {
		op, bound = op.Mirrored(), test.Args[0]
	}
	isDown := step.Src.Op == ir.OpSub
	if !slices.Contains(test.Args, index.Ref) || step.Src.Args[0] != index.Ref || op.IsLess() == isDown {
		return nil
	}
	switch op {
	case ir.OpLt:
		bound = &ir.Expr{Op: ir.OpSub, Args: []*ir.Expr{bound, ir.IntConst(1)}}
	case ir.OpGt:
		bound = &ir.Expr{Op: ir.OpAdd, Args: []*ir.Expr{bound, ir.IntConst(1)}}
	}
	return &syntax.Stmt{Form: syntax.For, Var: index, From: start.Src, To: bound, Step: by, Down: isDown}
}

// A header is the three actions on one loop, as that loop before and after.
type header struct {
	init, test, next *ir.Var
	old, new         *syntax.Stmt
}

// headers returns the loops that a case's actions rewrite, or nil unless each action belongs to exactly one.
func headers(c *syntax.Case, given []Literal) (found []header) {
	var tests, assignments []*syntax.Action
	for _, a := range c.Actions {
		switch {
		case a.Kind != syntax.Replace || a.IsNested() || len(a.New) != 1 || a.Old[0].Form != syntax.Simple ||
			a.New[0].Form != syntax.Simple || a.Old[0].Stmt.Kind != a.New[0].Stmt.Kind:
			return nil
		case a.Old[0].Stmt.Kind == ir.Cond:
			tests = append(tests, a)
		default:
			assignments = append(assignments, a)
		}
	}
	used := map[*ir.Var]bool{}
	for _, test := range tests {
		for _, init := range assignments {
			for _, next := range assignments {
				h := header{init: init.Node, test: test.Node, next: next.Node}
				h.old = ForLoop(init.Old[0].Stmt, test.Old[0].Stmt.Src, next.Old[0].Stmt)
				h.new = ForLoop(init.New[0].Stmt, test.New[0].Stmt.Src, next.New[0].Stmt)
				if h.old != nil && h.new != nil && says(given, countedTemplate, h.init, h.test, h.next, h.old.Var) {
					h.old.Head = h.test
					used[h.init], used[h.test], used[h.next] = true, true, true
					found = append(found, h)
				}
			}
		}
	}
	if len(used) != len(c.Actions) || len(used) != 3*len(found) {
		return nil
	}
	return found
}

// perfectNest returns the loops from the outermost in, or nil unless each but the first is the body of the one before.
func perfectNest(loops []header, given []Literal) []header {
	holds := func(outer, inner header) bool {
		return slices.ContainsFunc(nestTemplates, func(t template) bool {
			return says(given, t, outer.test, outer.next, inner.init, inner.test)
		})
	}
	for _, outermost := range loops {
		nest := []header{outermost}
		for len(nest) < len(loops) {
			at := slices.IndexFunc(loops, func(h header) bool { return holds(nest[len(nest)-1], h) && !slices.Contains(nest, h) })
			if at < 0 {
				break
			}
			nest = append(nest, loops[at])
		}
		if len(nest) == len(loops) {
			return nest
		}
	}
	return nil
}

// keepsToHeaders reports whether the new loops have old indices, and bounds made of constants and the old bounds' parts.
func keepsToHeaders(nest []header) bool {
	isIndex := func(v *ir.Var) bool { return slices.ContainsFunc(nest, func(h header) bool { return h.old.Var == v }) }
	isInBounds := func(v *ir.Var) bool {
		return slices.ContainsFunc(nest, func(h header) bool { return h.old.From.Mentions(v) || h.old.To.Mentions(v) })
	}
	return !slices.ContainsFunc(nest, func(h header) bool {
		return !isIndex(h.new.Var) || !allOperands(h.new.From, isInBounds) || !allOperands(h.new.To, isInBounds)
	})
}

// OfCounted is like Of, for a case whose actions rewrite the headers of a perfect nest of counted loops. It also returns
// the one action that they amount to, to whose loops the caveats of ForLoop apply. For any other case it returns nils.
func OfCounted(c *syntax.Case) (*Facts, *syntax.Action) {
	given := conjuncts(c.If)
	nest := perfectNest(headers(c, given), given)
	if nest == nil || !keepsToHeaders(nest) {
		return nil, nil
	}
	body := ir.NewVar("body", nil, int32(c.Slots))
	body.Meta = ir.MetaBlock
	inside := []*syntax.Stmt{{Form: syntax.Named, Var: body}}
	action := &syntax.Action{Span: c.Span, Kind: syntax.Replace, Node: nest[0].init, Old: inside, New: inside}
	for _, h := range slices.Backward(nest) {
		h.old.Body, h.new.Body = action.Old, action.New
		action.Old, action.New = []*syntax.Stmt{h.old}, []*syntax.Stmt{h.new}
	}
	nested := *c
	nested.Actions = []*syntax.Action{action}
	nested.If = &syntax.Formula{Span: c.If.Span, Op: ctl.At, Var: c.Actions[0].Node, Args: []*syntax.Formula{c.If}}
	f := Of(&nested)
	for _, h := range nest {
		f.takeAsCounted(h.old)
	}
	return f, action
}

// takeAsCounted records that only its step changes a loop's index, and that the else edge of its test leaves it.
func (f *Facts) takeAsCounted(loop *syntax.Stmt) {
	test, step := f.Part(loop, Test), f.Part(loop, Step)
	for _, p := range f.Inside(loop) {
		if p != step {
			reader{facts: f, at: position{part: p}}.ofNode(unchanged, loop.Var)
		}
	}
	f.deadPast[test] = append(f.deadPast[test], f.deadPast[step]...)
}
