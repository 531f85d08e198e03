package motion

import (
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/internal/typing"
)

// A side is one of the two runs.
type side bool

const (
	oldRun side = false
	newRun side = true
)

func (s side) of(at point) *state {
	if s == newRun {
		return at.new
	}
	return at.old
}

// facts returns what the rule's own statements suggest may be true of the two states, the likeliest first.
func (c *claim) facts() (list []*predicate) {
	for _, x := range c.moved {
		list = append(list, c.equation(newRun, x.Ref, oldRun, x.Ref))
	}
	for _, a := range c.actions {
		if a.from != nil {
			list = append(list, c.equation(newRun, a.to, oldRun, a.from))
		}
	}
	patterns := slices.DeleteFunc(c.patterns(), func(s *statement) bool { return s.source == nil || !c.isClosed(s.metas()) })
	for _, s := range slices.Concat(c.replacements(), patterns) {
		list = append(list, c.leftBy(s)...)
	}
	for _, s := range c.replacements() {
		list = append(list, c.hasValue(s.source))
		for _, update := range patterns {
			if s.assigns() && !s.source.Mentions(s.target) && update.assigns() && s.source.Mentions(update.target) {
				list = append(list, c.restoredBy(s, update))
			}
		}
	}
	var texts []string
	return slices.DeleteFunc(list, func(p *predicate) bool {
		if p == nil || slices.Contains(texts, p.text) {
			return true
		}
		texts = append(texts, p.text)
		return false
	})
}

// asWritten returns a pattern with its literals in it again.
func (c *claim) asWritten(e *ir.Expr) *ir.Expr {
	if literal := c.literals[e.Var]; literal != nil {
		return literal
	}
	return e.MapArgs(c.asWritten)
}

// leftBy returns what is true just after a statement, in either run or across the two.
func (c *claim) leftBy(s *statement) (list []*predicate) {
	source := c.asWritten(s.source)
	switch {
	case s.kind == ir.Cond && !c.readsFresh(source):
		return []*predicate{c.outcome(source, true), c.outcome(source, false)}
	case !s.assigns() || source.Mentions(s.target):
		return nil
	}
	for _, sides := range [][2]side{{newRun, oldRun}, {oldRun, newRun}, {oldRun, oldRun}, {newRun, newRun}} {
		if sides[0] == newRun || !c.fresh[s.target] {
			list = append(list, c.equation(sides[0], s.target.Ref, sides[1], source))
		}
	}
	return list
}

func (c *claim) readsFresh(e *ir.Expr) bool {
	return e.Any(func(part *ir.Expr) bool { return c.fresh[part.Var] })
}

// mayDiffer reports whether the program's variables may give e another value in the new run.
func (c *claim) mayDiffer(e *ir.Expr) bool {
	return len(c.moved) > 0 && !typing.IsConstant(e)
}

// in returns the text of e as one run evaluates it.
func (c *claim) in(s side, e *ir.Expr) string {
	text := c.asWritten(e).String()
	switch {
	case !c.mayDiffer(e) || e.Op == ir.OpVar && c.fresh[e.Var]:
		return text
	case s == newRun:
		return "new(" + text + ")"
	}
	return "old(" + text + ")"
}

// fact returns a fact about some patterns. It is false where one of them has no type.
func fact(text string, patterns []*ir.Expr, holds func(w *step, at point, typed []*ir.Expr) *smt.Term) *predicate {
	return &predicate{text: text, isFact: true, holds: func(w *step, at point) *smt.Term {
		var typed []*ir.Expr
		for _, p := range patterns {
			typed = append(typed, w.whole.operands.Expr(p))
		}
		if slices.Contains(typed, nil) {
			return w.False
		}
		return holds(w, at, typed)
	}}
}

func equality(x, y *ir.Expr) *ir.Expr { return &ir.Expr{Op: ir.OpEq, Args: []*ir.Expr{x, y}} }

// equation says that x in one run and y in one have the same value.
func (c *claim) equation(xSide side, x *ir.Expr, ySide side, y *ir.Expr) *predicate {
	if c.readsFresh(y) {
		ySide = newRun
	}
	return fact(c.in(xSide, x)+" == "+c.in(ySide, y), []*ir.Expr{x, y}, func(w *step, at point, typed []*ir.Expr) *smt.Term {
		if e := w.whole.operands.Expr(equality(x, y)); e != nil { // a literal has taken its type
			typed = e.Args
		}
		return sameValue(xSide.of(at), typed[0], ySide.of(at), typed[1])
	})
}

// outcome says which way a condition would go in the old run.
func (c *claim) outcome(e *ir.Expr, truth bool) *predicate {
	text := c.in(oldRun, e) + " is false"
	if truth {
		text = c.in(oldRun, e) + " is true"
	}
	return fact(text, []*ir.Expr{e}, func(w *step, at point, typed []*ir.Expr) *smt.Term {
		if t := typed[0].Type; t != ir.BoolType && !t.IsInteger() {
			return w.False
		}
		return at.old.comesOut(typed[0], w.Bool(truth))
	})
}

// hasValue says that e would not fault in the old run. It returns nil if it never could.
func (c *claim) hasValue(e *ir.Expr) *predicate {
	if !mayFault(e) {
		return nil
	}
	return fact(c.in(oldRun, e)+" does not fault", []*ir.Expr{e}, func(_ *step, at point, typed []*ir.Expr) *smt.Term {
		return at.old.evaluates(typed[0])
	})
}

func mayFault(e *ir.Expr) bool {
	return e.Any(func(part *ir.Expr) bool {
		isTotal := part.Op == ir.OpConst || part.Op == ir.OpAdd || part.Op == ir.OpSub || part.Op == ir.OpMul
		return typing.IsOpaque(part) || part.Op != ir.OpVar && !isTotal
	})
}

// restoredBy says that the equation which an assignment sets up will hold once an update has been made.
func (c *claim) restoredBy(s, update *statement) *predicate {
	patterns := []*ir.Expr{equality(s.target.Ref, s.source), equality(update.target.Ref, c.asWritten(update.source))}
	made := fact("after `"+update.written.String()+"`, "+patterns[0].String(), patterns, func(w *step, at point, typed []*ir.Expr) *smt.Term {
		updated, ok := at.new.assign(ir.Stmt{Dst: typed[1].Args[0], Src: typed[1].Args[1]})
		return w.And(ok, sameValue(updated, typed[0].Args[0], updated, typed[0].Args[1]))
	})
	made.isRare = true
	return made
}
