package text

import (
	"slices"
	"strconv"

	"transcheck/ir"
)

// parallel reads the mark that may follow a loop's header, and returns it or nil:
//
//	mark   = "parallel" { clause }
//	clause = ( "private" | "first" | "last" ) "(" names ")" | "linear" "(" name ":" integer ")"
//	       | "reduce" "(" operator ":" names ")"
func (p *programParser) parallel() *ir.Parallel {
	if !p.Take("parallel") {
		return nil
	}
	mark := &ir.Parallel{}
	for p.Tok.Kind == TokName {
		role := slices.Index(ir.RoleNames[:], p.Tok.Text)
		if role < 0 {
			p.Fail(p.Tok.Pos, "expected `{` or a clause such as `private(t)`, found %s%s", p.Tok, ir.DidYouMean(p.Tok.Text, ir.RoleNames[:]))
		}
		p.Next()
		p.Need("(")
		p.clause(mark, ir.Role(role))
		p.Need(")")
	}
	return mark
}

// clause reads what stands between a clause's parentheses.
func (p *programParser) clause(mark *ir.Parallel, role ir.Role) {
	c := ir.Clause{Role: role}
	if role == ir.Reduce {
		at := slices.IndexFunc(ir.ReductionOps, func(op ir.Op) bool { return p.Is(op.String()) })
		if at < 0 {
			p.Expected("one of the operators +, *, min, max, bitand, bitor and bitxor")
		}
		c.Op = ir.ReductionOps[at]
		p.Next()
		p.Need(":")
	}
	for more := true; more; more = role != ir.Linear && p.Take(",") {
		pos := p.Tok.Pos
		c.Var = p.Parser.variable().Var
		isPair := role == ir.First && mark.Has(c.Var, ir.Last) || role == ir.Last && mark.Has(c.Var, ir.First)
		if mark.Has(c.Var, role) || mark.Names(c.Var) && !isPair {
			p.Fail(pos, "`%s` is already in a clause of this loop", c.Var.Name)
		}
		if role == ir.Linear {
			p.Need(":")
			c.Step = p.linearStep()
		}
		mark.Clauses = append(mark.Clauses, c)
	}
}

func (p *programParser) linearStep() int64 {
	sign := ""
	if p.Take("-") {
		sign = "-"
	}
	step, err := strconv.ParseInt(sign+p.Tok.Text, 10, 64)
	if err != nil {
		p.Expected("the step, an integer literal")
	}
	p.Next()
	return step
}
