package reorder

import (
	"slices"

	"transcheck/equiv/internal/symbolic"
	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// summary returns what the proof has shown. Its outputs are the data that is not private, and the control variables
// that can be shown to end up equal.
func (p *proof) summary() *symbolic.Summary {
	s := &symbolic.Summary{Memory: p.HasObjects(), Inputs: slices.Clone(p.ghosts), Outputs: slices.Clone(p.ghosts)}
	inputs := map[*smt.Term]bool{}
	input := func(v *ir.Var) {
		s.Memory = s.Memory || p.InMemory(v)
		if id := p.ID(v); !inputs[id] && !p.InMemory(v) && (v.Type.Kind == ir.Array || p.Live(old, v, s.First[old])) {
			inputs[id] = true
			s.Inputs = append(s.Inputs, v)
		}
	}
	for side, items := range p.items {
		s.First[side], s.Next[side] = items[0].node, p.next(side)
		for _, it := range flatten(items) {
			n := it.node
			s.Memory = s.Memory || effects.Indirect(n.Stmt) || n.Kind == ir.Read || n.Kind == ir.Write || n.Kind == ir.New
			smt.EachVar(n.Stmt, func(v *ir.Var) {
				if side == old || p.InMemory(v) {
					input(v)
				}
			})
		}
	}
	for _, v := range p.vars {
		switch {
		case p.InMemory(v):
		case p.endsEqual(v):
			input(v)
			s.Outputs = append(s.Outputs, v)
		default:
			s.Others = append(s.Others, v)
		}
	}
	return s
}

func (p *proof) endsEqual(v *ir.Var) bool {
	if p.data[p.ID(v)] {
		return v.Type.Kind == ir.Array || p.liveAfter(v)
	}
	return p.liveAfter(v) && p.holds(p.True, p.Eq(p.nests[old].final.Get(v), p.nests[newer].final.Get(v)))
}
