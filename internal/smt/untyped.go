package smt

import (
	"slices"
	"strconv"

	"transcheck/ir"
)

// EraseTypes says whether the terms made from now on leave every operator on numbers uninterpreted, and forget the
// range of each type. Types are then known only by the order in which they come up, so code that differs in nothing
// but its types gives the same terms. Terms from before and after a call must not meet in one formula.
func (t *Terms) EraseTypes(on bool) { t.erasesTypes, t.erased = on, nil }

func (t *Terms) erasedName(of *ir.Type) string {
	if !slices.Contains(t.erased, of) {
		t.erased = append(t.erased, of)
	}
	return " type " + strconv.Itoa(slices.Index(t.erased, of))
}

func (t *Terms) erasedOp(e *ir.Expr, x, y *Term) (value, ok *Term) {
	name, args := e.Op.String()+t.erasedName(e.Args[0].Type), []*Term{x, y}
	if e.Op == ir.OpConvert {
		name += t.erasedName(e.Type)
	}
	args = args[:len(e.Args)]
	return t.Fun(name, SortOf(e.Type), args...), t.Fun(name+" is defined", Bool, args...)
}
