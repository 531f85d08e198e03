package trans

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
)

// A rule asks about each part of an expression in turn. If each answer walked that part, or its whole statement, a sum of
// many terms would take quadratic time. So what is found out about a large expression is kept, and built from what is known
// of its operands. Expressions never change, so nothing here goes stale.

// A largeTrees holds what is known about large expressions. The valueTable knows which they are, once it has hashed them.
type largeTrees struct {
	standIns map[*ir.Expr]*standIn
	computed map[ir.Stmt]map[uint64][]*ir.Expr // the parts that a statement computes, by their hashes
}

// A standIn is a small expression that reads the same places as a large one.
type standIn struct {
	places []*ir.Expr // distinct
	expr   *ir.Expr   // their sum, whatever their types; nil if there are none
}

// mostPlaces is how many places a stand-in may have.
const mostPlaces = 64

func (m *model) isLarge(e *ir.Expr) bool {
	if len(e.Args) == 0 {
		return false
	}
	_, size := m.values.hashAndSize(e)
	return size >= largeTree
}

// accessesOf returns an expression that accesses what e does: e itself, or a smaller one.
func (m *model) accessesOf(e *ir.Expr) *ir.Expr {
	if !hasDeepChain(e) || !m.isLarge(e) {
		return e
	}
	if small := m.standInFor(e); small != nil && small.expr != nil {
		return small.expr
	}
	return e
}

// hasDeepChain is a quick test that spares the usual expression any further work.
func hasDeepChain(e *ir.Expr) bool {
	for range 8 {
		if e == nil || len(e.Args) == 0 {
			return false
		}
		e = e.Args[0]
	}
	return true
}

// standInFor returns nil if e reads too many places.
func (m *model) standInFor(e *ir.Expr) *standIn {
	switch {
	case e.Op == ir.OpConst:
		return &standIn{}
	case !e.Op.IsBinary():
		return &standIn{[]*ir.Expr{e}, e}
	}
	made, known := m.large.standIns[e]
	if known {
		return made
	}
	made, right := m.standInFor(e.Args[0]), m.standInFor(e.Args[1])
	if right == nil {
		made = nil
	}
	for i := 0; made != nil && i < len(right.places); i++ {
		made = made.with(right.places[i])
	}
	return remember(&m.large.standIns, e, made)
}

func (s *standIn) with(place *ir.Expr) *standIn {
	switch {
	case slices.ContainsFunc(s.places, place.Equal):
		return s
	case len(s.places) == mostPlaces:
		return nil
	case s.expr == nil:
		return &standIn{[]*ir.Expr{place}, place}
	}
	sum := &ir.Expr{Op: ir.OpAdd, Type: ir.IntType, Args: []*ir.Expr{s.expr, place}}
	return &standIn{append(slices.Clip(s.places), place), sum}
}

// computesInLarge reports whether s always evaluates e. It does not know unless s is large.
func (m *model) computesInLarge(s ir.Stmt, e *ir.Expr) (computes, known bool) {
	if !hasDeepChain(s.Src) || !m.isLarge(s.Src) {
		return false, false
	}
	parts := m.large.computed[s]
	if parts == nil {
		parts = remember(&m.large.computed, s, map[uint64][]*ir.Expr{})
		effects.EachComputed(s, func(part *ir.Expr) {
			m.checker.Spend(1)
			if hash := m.values.hash(part); !slices.ContainsFunc(parts[hash], part.Equal) {
				parts[hash] = append(parts[hash], part)
			}
		})
	}
	return slices.ContainsFunc(parts[m.values.hash(e)], e.Equal), true
}
