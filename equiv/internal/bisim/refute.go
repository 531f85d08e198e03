package bisim

import (
	"iter"

	"transcheck/equiv/internal/symbolic"
	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/solver"
)

// Suspects yields inputs on which the versions may differ, for runs to confirm. They come from the models of failed
// obligations, which give the arguments that never change however deep in a loop the fault lies, and then from
// unrolling both versions a few times. An input is to be completed with inputs.Refit.
func (p *Prover) Suspects(failures []*Failure) iter.Seq[*interp.Input] {
	return func(yield func(*interp.Input) bool) {
		const queries = 300
		p.Allow(queries)
		for _, failure := range failures {
			if failure.formula != nil {
				if in := p.modelInput(failure.formula, failure.reads); in != nil && !yield(in) {
					return
				}
			}
		}
		g := newProduct(p, plan{}, nil)
		for segments := 1; segments <= 16 && !p.Spent(); segments *= 2 {
			formula, reads := g.differWithin(segments)
			if in := p.modelInput(formula, reads); in != nil && !yield(in) {
				return
			}
			if len(g.graphs[old].cuts)+len(g.graphs[newer].cuts) == 4 { // there is no loop to unroll
				return
			}
		}
	}
}

// differWithin says that the original ends within some segments, and the new version faults or ends otherwise.
func (g *product) differWithin(segments int) (*smt.Term, []symbolic.Read) {
	var runs [2]walkResult
	for side, graph := range g.graphs {
		start := symbolic.End{Node: graph.fn.Entry, State: g.start[side]}
		runs[side] = graph.executeWalk(start, walk{graph.fn.Exit, 1}, 1+segments+side, true)
	}
	a, b := runs[old], runs[newer]
	differ := g.And(b.arrived, g.Not(g.sameOutcome([2]*smt.State{a.state, b.state})))
	return g.And(g.assumed, a.arrived, a.ok, g.Or(g.Not(g.entered[newer]), g.Not(b.ok), differ)), a.reads
}

// A probe is a term to read from a model, and what to do with its value.
type probe struct {
	term *smt.Term
	use  func(bits uint64)
}

// modelInput returns the input of some model of a formula, with small arrays if it can.
func (p *Prover) modelInput(formula *smt.Term, reads []symbolic.Read) *interp.Input {
	in := &interp.Input{Func: p.Funcs[old].Signature, Args: make([]interp.Arg, len(p.Funcs[old].Params))}
	probes, small := p.probeArguments(in)
	for _, read := range reads {
		var happens bool
		probes = append(probes, probe{read.Guard, func(bits uint64) { happens = bits != 0 }}, probe{read.Value, func(bits uint64) {
			if happens {
				in.Read = append(in.Read, interp.Value{Type: read.Type, Bits: bits})
			}
		}})
	}
	var terms []*smt.Term
	for _, each := range probes {
		terms = append(terms, each.term)
	}
	for _, restriction := range [...]*smt.Term{small, p.True} {
		answer := p.Ask(p.And(formula, restriction), smt.Abstract, terms...)
		if answer.Status == solver.Sat && answer.Rough { // if it cannot be refined, its integers may still lead the way
			if exact := p.Ask(p.And(formula, restriction), smt.Exact, terms...); exact.Status != solver.Unknown {
				answer = exact
			}
		}
		if answer.Status == solver.Sat {
			for i, each := range probes {
				each.use(answer.Values[i].Bits)
			}
			return in
		}
	}
	return nil
}

// probeArguments returns the probes that fill in an input, and says that they cover all of its arrays.
func (p *Prover) probeArguments(in *interp.Input) (probes []probe, small *smt.Term) {
	const largestScalar = 1 << 20
	start, cells := p.start[old], map[uint64]int{}
	small = p.True
	if p.HasObjects() {
		in.Elastic = true
		probes = p.probeGlobals(in, cells)
	}
	for i, v := range in.Func.Params {
		arg, value := &in.Args[i], start.Get(v)
		switch t := v.Type; t.Kind {
		case ir.Array:
			side := [...]int{1: 16, 2: 4, 3: 2, 4: 1}[min(len(t.Extents()), 4)]
			for _, extent := range start.Extents(v) {
				arg.Extents, small = append(arg.Extents, side), p.And(small, p.Le(extent, p.Int(int64(side))))
			}
			probes = append(probes, p.probeElements(t.Element(), value, arg.Extents, nil, func(bits uint64) {
				arg.Elements = append(arg.Elements, bits)
			})...)
		case ir.Struct:
			probes = append(probes, p.probeScalars(ir.Address(v.Ref), t, 1, func(bits uint64) {
				arg.Elements = append(arg.Elements, bits)
			})...)
		case ir.Pointer:
			if p.HasObjects() {
				more, near := p.probeObject(in, i, cells)
				probes, small = append(probes, more...), p.And(small, near)
			} else {
				probes = append(probes, p.probePointer(in, arg, t.Elem, value, cells)...)
			}
		default:
			probes = append(probes, probe{value, func(bits uint64) { arg.Bits = bits }})
			if t.Kind == ir.Int {
				small = p.And(small, p.Le(p.Int(-largestScalar), value), p.Le(value, p.Int(largestScalar)))
			}
		}
	}
	return probes, small
}

// probeElements reads a corner of an array, row by row. Pointers among its elements are left nil.
func (p *Prover) probeElements(
	t *ir.Type, cells *smt.Term, extents []int, at []*smt.Term, use func(uint64),
) (probes []probe) {
	switch {
	case len(extents) == 0 && t.Kind == ir.Pointer:
		return []probe{{p.Int(0), use}}
	case len(extents) == 0:
		return []probe{{p.Load(t, cells, p.Index(at...)), use}}
	}
	for i := range extents[0] {
		probes = append(probes, p.probeElements(t, cells, extents[1:], append(at, p.Int(int64(i))), use)...)
	}
	return probes
}

// probePointer gives pointers into one block one cell.
func (p *Prover) probePointer(
	in *interp.Input, arg *interp.Arg, elem *ir.Type, pointer *smt.Term, cells map[uint64]int,
) []probe {
	const values = 8
	block, offset := p.Split(pointer)
	fresh := false
	probes := []probe{{block, func(bits uint64) {
		k, known := cells[bits]
		fresh = bits != 0 && (!known || !in.Cells[k].Type.Same(elem))
		if fresh {
			k, cells[bits] = len(in.Cells), len(in.Cells)
			in.Cells = append(in.Cells, interp.Cell{Type: elem, Heap: true})
		}
		if bits != 0 {
			arg.Bits = interp.PointerTo(k)
		}
	}}, {offset, func(bits uint64) {
		if arg.Bits != 0 && bits < values {
			size, _ := elem.Size()
			arg.Bits += bits * uint64(size)
		}
	}}}
	heap := p.Select(p.State(smt.Start).Parts[smt.Heap], block)
	return append(probes, p.probeElements(elem, heap, []int{values}, nil, func(bits uint64) {
		if fresh {
			cell := &in.Cells[len(in.Cells)-1]
			cell.Values = append(cell.Values, bits)
		}
	})...)
}
