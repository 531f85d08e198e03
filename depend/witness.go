package depend

import (
	"maps"
	"slices"

	"transcheck/depend/affine"
	"transcheck/depend/omega"
	"transcheck/ir"
	"transcheck/loopnest"
)

// A Witness is two iterations, and inputs, with which a dependence occurs, if it is exact. Its numbers are small,
// and where that is possible its subscripts are within their extents.
type Witness struct {
	// Params has every integer parameter, and the flags and the values read outside all loops that play a part.
	Params []Value
	// From and To have the index of each loop around the source and the sink, outermost first.
	From, To []Value
}

// A Value is one number of a witness.
type Value struct {
	Var   *ir.Var  // nil for a loop without an index, whose iterations are counted from 0
	Loop  *ir.Node // the head, if it names an iteration
	Value int64    // of a u64, its bits
	// Matters is false for a parameter that only extents mention.
	Matters bool
}

// A Distance is the sink's index less the source's, negated for a downward loop.
type Distance struct {
	Value int64
	Fixed bool // it is always Value
}

// A pairSystem is a pair's constraints, with rows for all that a witness shows. It stays true after the function has
// been rewritten, so a witness can be worked out when it is first asked for.
type pairSystem struct {
	set       omega.Set
	vars      int
	inRange   omega.Set // the subscripts are within their extents
	distances []omega.Row
	outside   int // the loops outside those of distances
	params    []valueRow
	indices   [2][]valueRow
	twoTo63   omega.Row // nil unless a u64 plays a part
}

// A valueRow is a Value whose number is that of row at the solution.
type valueRow struct {
	Value
	row omega.Row
}

// evidence is what one dependence adds to its pair's pairSystem.
type evidence struct {
	*pairSystem
	chosen  omega.Set // the rows of its directions
	flipped bool      // side 1 is the source
}

func (r *refiner) evidenceFor(flipped bool) *evidence {
	if r.saved == nil {
		r.saved = r.newPairSystem()
	}
	return &evidence{pairSystem: r.saved, flipped: flipped, chosen: omega.Set{
		Zero: slices.Clone(r.set.Zero[len(r.base.Zero):]), NonNeg: slices.Clone(r.set.NonNeg[len(r.base.NonNeg):]),
	}}
}

func (p *pair) newPairSystem() *pairSystem {
	m := &pairSystem{outside: p.sharing.Depth}
	for _, l := range p.levels {
		m.distances = append(m.distances, l.distance)
	}
	for side, nest := range p.nests {
		first := max(0, p.sharing.Depth-maxLevels)
		for _, l := range nest[first:min(len(nest), p.sharing.Depth+maxLevels)] {
			m.indices[side] = append(m.indices[side], p.indexAt(l, side))
		}
	}
	matters := p.sys.Inputs()
	for side, t := range p.ends {
		if t.medium == Element && !t.whole {
			extents := p.extents(t)
			for _, dim := range slices.Sorted(maps.Keys(extents)) {
				if f := p.locate(t).Steps[dim].Index; affine.IsExact(f) {
					m.inRange.NonNeg = append(m.inRange.NonNeg,
						p.sys.Row(f, side), p.sys.Difference(extents[dim].PlusConst(-1), side, f, side))
				}
			}
		}
	}
	for _, param := range p.fn.Params {
		if param.Type.IsInteger() {
			p.sys.Row(p.values.Param(param), 0)
		}
	}
	for _, input := range p.sys.Inputs() {
		if t := input.Var.Type; t.IsInteger() || t == ir.BoolType {
			value := Value{Var: input.Var, Matters: slices.Contains(matters, input)}
			m.params = append(m.params, valueRow{value, p.sys.Row(input.Form(), 0)})
		}
	}
	m.twoTo63 = p.sys.TwoTo63()
	m.set, m.vars = p.sys.Set, p.sys.Vars
	return m
}

func (p *pair) indexAt(l *loopnest.Loop, side int) valueRow {
	trips := p.values.Trips(l)
	return valueRow{Value{Var: trips.Index, Loop: l.Head, Matters: true}, p.sys.Row(trips.Value, side)}
}

// Witness returns a small example of d, or nil if none was found.
func (d *Dependence) Witness() *Witness {
	d.findWitness(&omega.Solver{})
	return d.witness
}

// Distance returns an entry for each of d's directions.
func (d *Dependence) Distance() []Distance {
	d.findWitness(&omega.Solver{})
	return d.distance
}

// findWitness works out the witness and the distances, if that has not been done, and frees the evidence.
func (d *Dependence) findWitness(solver *omega.Solver) {
	e := d.evidence
	if e == nil {
		return
	}
	d.evidence = nil
	solver.Steps = solveSteps
	set := e.set.And(e.chosen)
	point, verdict := solver.Solve(e.vars, set)
	d.distance = make([]Distance, len(d.Direction))
	for k, dir := range d.Direction {
		if at := k - e.outside; dir == Equal {
			d.distance[k].Fixed = true
		} else if verdict == omega.Found && at < len(e.distances) {
			d.distance[k] = e.distanceAt(solver, set, point, e.distances[at])
		}
	}
	if verdict == omega.Found {
		solver.Steps = solveSteps
		d.witness = e.witness(solver, set, point)
	}
}

// distanceAt returns the distance that point has, if no other point of the set has a greater or a smaller one.
func (e *evidence) distanceAt(solver *omega.Solver, set omega.Set, point omega.Point, distance omega.Row) Distance {
	size, ok := distance.At(point)
	if !ok {
		return Distance{}
	}
	for _, other := range []omega.Row{distance.Scaled(1, -size).Scaled(1, -1), distance.Scaled(-1, size-1)} {
		if _, verdict := solver.Solve(e.vars, set.And(omega.Set{NonNeg: []omega.Row{other}})); verdict != omega.Empty {
			return Distance{}
		}
	}
	if e.flipped {
		size = -size
	}
	return Distance{Value: size, Fixed: true}
}

func (e *evidence) witness(solver *omega.Solver, set omega.Set, point omega.Point) *Witness {
	if within := set.And(e.inRange); within.Contains(point) {
		set = within
	} else if p, verdict := solver.Solve(e.vars, within); verdict == omega.Found {
		set, point = within, p
	}
	parts := [3][]valueRow{e.params, e.indices[0], e.indices[1]}
	if e.flipped {
		parts[1], parts[2] = parts[2], parts[1]
	}
	var forms []omega.Row
	for _, m := range slices.Concat(parts[:]...) {
		forms = append(forms, m.row)
	}
	point = solver.Shrink(set, point, forms)
	var values [3][]Value
	for k, part := range parts {
		for _, m := range part {
			var ok bool
			m.Value.Value, ok = m.row.At(point)
			if !ok {
				return nil
			}
			// The system has a smaller number for 2⁶³, so a value near the top of u64 is moved to the real top.
			if half, _ := e.twoTo63.At(point); m.Var != nil && m.Var.Type.Kind == ir.U64 && m.Value.Value >= half {
				m.Value.Value -= 2 * half
			}
			values[k] = append(values[k], m.Value)
		}
	}
	return &Witness{Params: values[0], From: values[1], To: values[2]}
}
