package trans

import (
	"slices"

	"transcheck/ctl"
	"transcheck/depend"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// Some loops carry no dependence provided that a condition holds, as `ld >= m` does for c[i * ld + j]. Where the
// language's writer makes guards, a rule's `not dep(h: <, …)` holds of such a loop, and its rewrite takes the conditions
// along (Match.Conditions). The guard goes around the statements that are rewritten, so h must be among them.

// guardedDeps returns the uses of `dep` in a case's condition that ask only about what a loop of its pattern carries.
func guardedDeps(c *syntax.Case) (found []*syntax.Dep) {
	var heads []*ir.Var
	eachStmt(c.Actions[0].Old, func(s *syntax.Stmt) { heads = append(heads, s.Head) })
	var visit func(f *syntax.Formula, negated bool)
	visit = func(f *syntax.Formula, negated bool) {
		if f == nil {
			return
		}
		for i, arg := range f.Args {
			visit(arg, negated != (f.Op == ctl.Not || f.Op == ctl.Implies && i == 0))
		}
		visit(f.Body, negated)
		if d := f.Dep; d != nil && negated && len(d.Levels) > 0 {
			isOutside := func(l syntax.DepLevel) bool {
				isQuantified := func(e *ir.Expr) bool { return e.Op == ir.OpVar && int(e.Var.ID) >= len(c.Metas) }
				return l.Sibling != nil || !slices.Contains(heads, l.Loop) || l.Within.Any(isQuantified)
			}
			if !d.Levels[0].Equal && !slices.ContainsFunc(d.Levels, isOutside) {
				found = append(found, d)
			}
		}
	}
	visit(c.If, false)
	return found
}

// conditionsAgainst returns conditions under which the first loop that d names carries no dependence, or nil.
func (m *model) conditionsAgainst(d *syntax.Dep, env ctl.Env) []depend.Condition {
	if !m.program.Limits.Widens {
		return nil
	}
	var heads []*ir.Node
	for _, level := range d.Levels {
		heads = append(heads, m.nodeOf(level.Loop, env))
	}
	return m.loops.dependences(heads...).Unless(heads, m.program)
}

// conditionsOf returns what must be tested before the statements that a plan rewrites.
func (m *model) conditionsOf(p *plan) (conditions []depend.Condition) {
	if p.OnlyMarks() {
		head := p.actions[0].node
		_, conditions, _ = m.loops.dependences(head).Mark(head, m.program)
	}
	for _, d := range p.guarded {
		// The ends of d are left out, which can only add conditions.
		if m.program.Limits.Widens && (question{model: m, env: p.env}).findDependence(d, [2]*ctl.Formula{}) != nil {
			conditions = append(conditions, m.conditionsAgainst(d, p.env)...)
		}
	}
	return conditions
}
