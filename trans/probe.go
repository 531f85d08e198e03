package trans

import (
	"context"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// A Probe answers questions about the parts of a condition under one binding, for pictures and for feedback.
// It belongs to one goroutine.
type Probe struct {
	m     *model
	metas []*ir.Var
	err   error
}

// Probe returns a probe of the program's function with the same name as the match's. Bound nodes are found by their
// IDs, so the match may come from a copy. It may also be a refusal's, or hold nothing but a Func.
func (r *Rules) Probe(ctx context.Context, prog *ir.Program, at Match) *Probe {
	return newProbe(ctx, &r.compiler, prog, at)
}

// Probe is [Rules.Probe] for a formula.
func (q *Query) Probe(ctx context.Context, prog *ir.Program, at Match) *Probe {
	p := newProbe(ctx, &q.compiler, prog, at)
	q.bindNames(p.m.fn, p.m.env)
	return p
}

func newProbe(ctx context.Context, c *compiler, prog *ir.Program, at Match) *Probe {
	r, _ := newRun(ctx, c, prog, Options{}, nil)
	m := r.newModel(prog.Func(at.Func.Name))
	for slot, value := range at.Values {
		switch v := value.(type) {
		case *ir.Node:
			if int(v.ID) < m.size {
				m.env[slot] = m.fn.Nodes[v.ID]
			}
		case *ir.Expr:
			isNew := func(e *ir.Expr) bool { return e.Var != nil && int(e.Var.ID) >= len(m.fn.Vars) && !isPlaceholder(e.Var) }
			if !v.Any(isNew) {
				m.env[slot] = v
			}
		default:
			m.env[slot] = value
		}
	}
	return &Probe{m: m, metas: at.Metas}
}

// ask runs a question about f, unless f has a metavariable that is not bound or the budget has run out.
func (p *Probe) ask(f *syntax.Formula, question func(*ctl.Formula)) bool {
	lowered := p.m.compiler.formula(f)
	if p.err != nil || ctl.Open(lowered.Free(), p.m.env) != 0 {
		return false
	}
	p.err = p.m.check(func() { question(lowered) })
	return p.err == nil
}

// Holds reports whether f holds at n. That is not known if f has a metavariable that the binding lacks.
func (p *Probe) Holds(f *syntax.Formula, n *ir.Node) (holds, known bool) {
	known = p.ask(f, func(f *ctl.Formula) { holds = p.m.checker.Holds(f, n.ID, p.m.env) })
	return holds, known
}

// Why explains why f holds or fails at n, if that is known.
func (p *Probe) Why(f *syntax.Formula, n *ir.Node) (why Explanation) {
	p.ask(f, func(*ctl.Formula) { why = explainFormula(p.m, f, p.m.fn.Nodes[n.ID], p.metas, p.m.env) })
	return why
}
