package facts

import "transcheck/trans/syntax"

// Commute reports whether running second and then first is correct for running them in their order. They are the parts of
// two block or stmt metavariables. The first must have no event, so that if it does not end, the old program goes wrong.
func (f *Facts) Commute(c *syntax.Case, first, second *Part) bool {
	never := f.never
	reachesCells := func(p *Part) bool { return !never(p, noLoad) || !never(p, noStore) || !never(p, noCall) }
	changesCells := func(p *Part) bool { return !never(p, noStore) || !never(p, noFree) || !never(p, noCall) }
	shareCells := !never(first, noStore) && reachesCells(second) || reachesCells(first) && changesCells(second)
	mayReturn := second.Kind == Single && second.after == nil && !never(second, noReturn)
	return f.IsQuiet(first) && !shareCells && !mayReturn &&
		f.Forbids(c, Flow{From: first, To: second}) && f.Forbids(c, Flow{From: second, To: first}) &&
		f.Forbids(c, Flow{From: first, To: second, Redefined: true})
}
