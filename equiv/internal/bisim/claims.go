package bisim

import (
	"fmt"

	"transcheck/internal/smt"
	"transcheck/ir"
)

// claimsOver returns what may hold of expressions that can fault, of pointers, and of arrays but for one element.
func (g *product) claimsOver(atoms []*atom) (claims []claim) {
	if g.vocabulary < expressions {
		return nil
	}
	for i, a := range atoms {
		switch {
		case a.faults:
			claims = append(claims, g.faultClaims(atoms, i)...)
		case a.expr != nil && a.expr.Op == ir.OpVar && a.expr.Type.Kind == ir.Pointer:
			claims = append(claims, g.pointerClaims(atoms, i)...)
		}
		switch {
		case a.expr == nil:
		case a.expr.Op == ir.OpVar && a.side == old && g.SetFlag(a.expr.Var) != nil:
			claims = append(claims, g.unsetClaims(a.expr.Var)...)
		case g.vocabulary < conditional || !a.expr.Op.IsPlace():
		case g.HasObjects() && !g.IsPlain(a.expr):
			claims = append(claims, g.placeClaims(a)...)
		case a.faults && a.expr.Op == ir.OpIndex:
			claims = append(claims, g.elementClaims(a)...)
		case a.faults && a.expr.Op == ir.OpDeref:
			claims = append(claims, g.cellClaim(a))
		}
	}
	return claims
}

// unsetClaims is for a variable that the new version may give a value where the original has none.
func (g *product) unsetClaims(v *ir.Var) []claim {
	return []claim{{
		text: fmt.Sprintf("%s == %[1]s' unless %[1]s is unset", v.Name),
		term: func(at valuation) *smt.Term {
			was, wasSet := at.states[old].Eval(v.Ref)
			is, isSet := at.states[newer].Eval(v.Ref)
			return g.Implies(wasSet, g.And(isSet, g.Eq(was, is)))
		},
	}}
}

// placeClaims is for a place in an object that one version keeps in a variable.
func (g *product) placeClaims(a *atom) []claim {
	return []claim{
		{text: "memory is the same but for " + a.name, term: func(v valuation) *smt.Term {
			return v.states[a.side].SameBut(a.expr, v.states[1-a.side])
		}},
		{text: a.name + " may be changed", term: func(v valuation) *smt.Term { return v.states[a.side].MayAssign(a.expr) }},
	}
}

func (g *product) faultClaims(atoms []*atom, i int) []claim {
	claims := []claim{{
		text:  atoms[i].name + " does not fault",
		term:  func(v valuation) *smt.Term { return v.defined[i] },
		holds: func(p point) bool { return !p.unknown[i] },
	}}
	for j, other := range atoms {
		if other.simple && other.class == atoms[i].class {
			claims = append(claims, claim{
				text:  fmt.Sprintf("%s == %s unless that faults", other.name, atoms[i].name),
				term:  func(v valuation) *smt.Term { return g.Implies(v.defined[i], g.Eq(v.values[i], v.values[j])) },
				holds: func(p point) bool { return p.unknown[i] || p.values[i] == p.values[j] },
			})
		}
	}
	return claims
}

func (g *product) pointerClaims(atoms []*atom, i int) []claim {
	a := atoms[i]
	block := func(v valuation, at int) *smt.Term {
		block, _ := g.Split(v.values[at])
		return block
	}
	claims := []claim{
		{text: a.name + " points to no variable of this call", term: func(v valuation) *smt.Term {
			return g.Le(g.Int(0), block(v, i))
		}},
		{text: a.name + " points to no cell yet to be made", term: func(v valuation) *smt.Term {
			return g.Lt(block(v, i), v.states[a.side].Parts[smt.Next])
		}},
	}
	if g.start[a.side].LeadsToTarget(a.expr.Var) != nil {
		return []claim{{text: a.name + " is neither nil nor dangling", term: func(v valuation) *smt.Term {
			return v.states[a.side].LeadsToTarget(a.expr.Var)
		}}}
	}
	for j, other := range atoms[:i] {
		if other.side == a.side && other.expr != nil && !other.faults && other.expr.Type.Same(a.expr.Type) {
			claims = append(claims, claim{
				text: fmt.Sprintf("%s and %s point to separate cells", other.name, a.name),
				term: func(v valuation) *smt.Term { return g.Not(g.Eq(block(v, i), block(v, j))) },
			})
		}
	}
	return claims
}

// elementClaims is for an element that one version keeps in a variable.
func (g *product) elementClaims(a *atom) []claim {
	array := a.expr.Args[0].Var
	versions := [2]*ir.Var{g.Version(old, array), g.Version(newer, array)}
	if versions[old] == nil || versions[newer] == nil || g.Fixed[a.side][array] {
		return nil
	}
	return []claim{{
		text: fmt.Sprintf("%s == %[1]s' but for %s", array.Name, a.name),
		term: func(v valuation) *smt.Term {
			var subscripts []*smt.Term
			for _, e := range a.expr.Args[1:] {
				x, _ := v.states[a.side].Eval(e)
				subscripts = append(subscripts, x)
			}
			rest := func(side int) *smt.Term {
				return g.Store(v.states[side].Get(versions[side]), g.Index(subscripts...), g.Int(0))
			}
			return g.Eq(rest(old), rest(newer))
		},
	}}
}

// cellClaim is the same for a cell behind a pointer.
func (g *product) cellClaim(a *atom) claim {
	return claim{
		text: "memory is the same but for " + a.name,
		term: func(v valuation) *smt.Term {
			pointer, _ := v.states[a.side].Eval(a.expr.Args[0])
			block, offset := g.Split(pointer)
			rest := func(side int) *smt.Term {
				heap := g.outerHeap(v.states[side])
				return g.Store(heap, block, g.Store(g.Select(heap, block), offset, g.Int(0)))
			}
			return g.Eq(rest(old), rest(newer))
		},
	}
}
