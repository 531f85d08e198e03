package syntax

import (
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
)

// IsNested reports whether the action's pattern or replacement spans more than one node: a pattern of
// several statements, a statement with a body, a block, a substitution, or a `like`.
func (a *Action) IsNested() bool {
	return len(a.Old) > 1 || slices.ContainsFunc(a.Old, (*Stmt).isNested) || slices.ContainsFunc(a.New, (*Stmt).isNested)
}

func (s *Stmt) isNested() bool {
	if s.Form == Named {
		return s.Var.Meta == ir.MetaBlock || s.Substitutions != nil
	}
	return s.Form != Simple || s.Like != nil
}

// EachMeta visits each occurrence in s of a metavariable that has a slot, but for those that its `each` forms bind.
func (s *Stmt) EachMeta(visit func(*ir.Var)) {
	if s.Form == Copies {
		outer := visit
		visit = func(v *ir.Var) {
			if v != s.Var {
				outer(v)
			}
		}
	}
	visitVars(visit, s.Var, s.Head, s.Of)
	visitExprs(visit, s.Stmt.Dst, s.Stmt.Src, s.From, s.AlsoFrom, s.To, s.AlsoTo, s.Step, s.Like)
	for _, sub := range s.Substitutions {
		visitExprs(visit, sub.Var.Ref, sub.With)
	}
	visitStmts(visit, s.Body)
	visitStmts(visit, s.Else)
}

func visitStmts(visit func(*ir.Var), list []*Stmt) {
	for _, s := range list {
		s.EachMeta(visit)
	}
}

func visitVars(visit func(*ir.Var), vars ...*ir.Var) {
	for _, v := range vars {
		if v != nil && v.ID >= 0 {
			visit(v)
		}
	}
}

func visitExprs(visit func(*ir.Var), exprs ...*ir.Expr) {
	for _, e := range exprs {
		e.Walk(func(part *ir.Expr) { visitVars(visit, part.Var) })
	}
}

// eachMeta visits each occurrence of a metavariable in f as it is written, and says whether an odd number of
// `not`s lies above it.
func (f *Formula) eachMeta(negated bool, visit func(v *ir.Var, negated bool)) {
	if f == nil {
		return
	}
	here := func(v *ir.Var) { visit(v, negated) }
	visitVars(here, f.Var)
	visitExprs(here, f.Terms...)
	if f.Stmt != nil {
		f.Stmt.EachMeta(here)
	}
	if f.Dep != nil {
		for _, level := range f.Dep.Levels {
			visitVars(here, level.Loop, level.Sibling)
			visitExprs(here, level.Within)
		}
		f.Dep.From.eachMeta(negated, visit)
		f.Dep.To.eachMeta(negated, visit)
	}
	for _, arg := range f.Args {
		arg.eachMeta(negated != (f.Op == ctl.Not), visit)
	}
}

// Walk visits s and, where visit returns true, its parts. A named strategy that is used twice is entered once.
func (s *Strategy) Walk(visit func(*Strategy) bool) {
	entered := map[*Strategy]bool{}
	var walk func(*Strategy)
	walk = func(s *Strategy) {
		if !entered[s] && visit(s) {
			entered[s] = true
			for _, arg := range s.Args {
				walk(arg)
			}
		}
	}
	walk(s)
}

// Rules lists the rules that s may run, each once.
func (s *Strategy) Rules() (rules []*Rule) {
	seen := map[*Rule]bool{}
	s.Walk(func(s *Strategy) bool {
		if s.Rule != nil && !seen[s.Rule] {
			seen[s.Rule] = true
			rules = append(rules, s.Rule)
		}
		return true
	})
	return rules
}

// RunsAtOnce reports whether s may run a rule under `all`.
func (s *Strategy) RunsAtOnce(rule *Rule) (found bool) {
	s.Walk(func(part *Strategy) bool {
		found = found || part.Op == All && part.Rule == rule
		return !found
	})
	return found
}
