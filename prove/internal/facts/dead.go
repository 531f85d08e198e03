package facts

// This file has what is known of the variables that are dead within the pattern or after it.

import (
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// DeadAfter reports whether the old program never reads the value that x has when a statement of the pattern has
// ended. The place is right after that statement, which may be within the pattern.
func (f *Facts) DeadAfter(s *syntax.Stmt, x *ir.Var) bool {
	isX := func(v *ir.Var) bool { return f.Same(v, x) }
	if s.Form == syntax.Simple || s.Form == syntax.Named {
		return slices.ContainsFunc(f.deadPast[f.First(s)], isX)
	}
	if slices.ContainsFunc(f.deadPast[f.Part(s, Test)], isX) {
		return true
	}
	// The else edge of a `for` may lead into its body, but there an index that only the step changes is live.
	step := f.Part(s, Step)
	return step != nil && isX(s.Var) && slices.ContainsFunc(f.deadPast[step], isX) &&
		!slices.ContainsFunc(f.Inside(s), func(p *Part) bool { return p != step && !f.NeverDefines(p, s.Var) })
}

// DeadAtHead reports whether the condition of a case says `not live(x) @ h` of the head of one of its loops.
func (f *Facts) DeadAtHead(c *syntax.Case, loop *syntax.Stmt, x *ir.Var) bool {
	return slices.ContainsFunc(conjuncts(c.If), func(l Literal) bool {
		if l.Op != ctl.At || f.Loop(l.Var) != loop {
			return false
		}
		inner := Literal{l.Args[0], l.Negated}.bare()
		return inner.Negated && liveOf(inner.Formula) == x
	})
}

// DeadVariables returns the var metavariables of which [Facts.DeadAfter] holds.
func (f *Facts) DeadVariables(s *syntax.Stmt) []*ir.Var {
	return slices.DeleteFunc(slices.Clone(f.metas), func(x *ir.Var) bool { return x.Meta != ir.MetaVar || !f.DeadAfter(s, x) })
}

// followDead takes in that no node uses a dead variable until one may define it. It stops at a block, which may have no
// way through.
func (f *Facts) followDead() {
	for _, start := range f.Parts {
		if f.First(start.Stmt) != start {
			continue
		}
		for _, x := range f.DeadVariables(start.Stmt) {
			reached := []*Part{start.after}
			for i := 0; i < len(reached); i++ {
				p := reached[i]
				if p == nil || p.Kind == Block || slices.Contains(reached[:i], p) {
					continue
				}
				unread := fact{property: unused, of: x}
				f.atParts[unread] = append(f.atParts[unread], p)
				if f.NeverDefines(p, x) {
					reached = append(reached, p.surely...)
				}
			}
		}
	}
}
