package cobalt

import (
	"slices"

	"transcheck/ctl"
	"transcheck/trans/syntax"
)

// Each past gets a witness of its own, so `AY p and AY q` would prove nothing that needs p and q of one node. This
// file adds to a conjunction the single past that its operands imply.

// conjoined returns further conjuncts, each of which follows from some of these.
func conjoined(conjuncts []*syntax.Formula) (implied []*syntax.Formula) {
	for left := slices.Clone(conjuncts); len(left) > 0; {
		first, joint := left[0], left[0]
		left = slices.DeleteFunc(left[1:], func(f *syntax.Formula) bool {
			alike := joins(first, f)
			if alike {
				joint = join(joint, f)
			}
			return alike
		})
		if joint != first {
			implied = append(implied, joint)
		}
	}
	return implied
}

// joins reports whether two pasts are worth joining: they look along the same edges, or back to the same text.
func joins(f, g *syntax.Formula) bool {
	switch {
	case f.Op != g.Op:
		return false
	case f.Op == ctl.AY:
		return f.Edge == g.Edge
	case f.Op == ctl.AS:
		return f.Args[1].String() == g.Args[1].String()
	}
	return f.Op == ctl.FollowedBy && f.Args[0].String() == g.Args[0].String()
}

// join rests on A[q S p] and A[r S s] implying A[(q and r) S (p or s)], by the later of p and s. That holds whatever
// p and s are, so nothing depends on equal texts having equal meanings.
func join(f, g *syntax.Formula) *syntax.Formula {
	made := *f
	made.Args = make([]*syntax.Formula, len(f.Args))
	for i := range f.Args {
		op := ctl.And
		if f.Op == ctl.AS && i == 1 || f.Op == ctl.FollowedBy && i == 0 {
			op = ctl.Or
		}
		operands := []*syntax.Formula{f.Args[i]}
		if f.Args[i].Op == op {
			operands = slices.Clone(f.Args[i].Args)
		}
		made.Args[i] = &syntax.Formula{Span: f.Span, Op: op, Args: append(operands, g.Args[i])}
	}
	return &made
}
