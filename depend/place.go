package depend

import (
	"slices"

	"transcheck/depend/affine"
	"transcheck/ir"
)

// This file says when two places with one base overlap. If they divide its memory alike, as a[i][j] and a[k][l] or
// z[i].re and z[k].im do, they are compared step by step. Any others are compared as ranges of bytes.

// precise reports whether both ends are places with one base, and are not simply all of a scalar.
func (p *pair) precise() bool {
	source, sink := p.ends[0], p.ends[1]
	if source.medium > Cell || source.medium == Scalar && source.Var.Type.IsScalar() {
		return false
	}
	hasRange := func(t *access) bool { return !t.whole || t.length != nil }
	return hasRange(source) && hasRange(sink) && !p.unrelated
}

// sameShape reports whether two places with one base can be compared step by step.
func (s *search) sameShape(t, u *access) bool {
	if t.whole || u.whole {
		return false
	}
	if t.Var != nil && u.Var != nil && t.Var.Type.Element().IsScalar() {
		return true
	}
	return (t.base == nil || s.sharing.Shares(t.base)) && s.sharing.SameShape(s.locate(t), s.locate(u))
}

func (p *pair) haveOneShape() bool {
	t, u := p.ends[0], p.ends[1]
	if p.asRows {
		return !t.whole && !u.whole && p.sharing.SameShape(p.locate(t), p.locate(u))
	}
	return p.sameShape(t, u)
}

// equateSlots states that the ends lie in one row.
func (p *pair) equateSlots() {
	row, _ := p.values.RowOf(p.ends[0].base, p.inner[0])
	other, _ := p.values.RowOf(p.ends[1].base, p.inner[0])
	for k := range row.Slot {
		p.equate(row.Slot[k], other.Slot[k])
	}
}

// differByConstant is the ZIV test: the ends lie in different members, or some subscripts differ by a constant and
// no loop changes them.
func (p *pair) differByConstant() bool {
	if !p.precise() || !p.haveOneShape() {
		return false
	}
	steps, others := p.locate(p.ends[0]).Steps, p.locate(p.ends[1]).Steps
	for k := range min(len(steps), len(others)) {
		f, g := steps[k].Index, others[k].Index
		if steps[k].Field != others[k].Field || f.Const != g.Const && slices.Equal(f.Terms, g.Terms) && p.sharing.Fixed(f) {
			return true
		}
	}
	return false
}

// overlap states that the two ends have a byte in common.
func (p *pair) overlap() {
	if !p.haveOneShape() {
		p.overlapInBytes()
		return
	}
	steps, others := p.locate(p.ends[0]).Steps, p.locate(p.ends[1]).Steps
	for k := range min(len(steps), len(others)) {
		if steps[k].Field != others[k].Field { // only if no budget was left for differByConstant
			return
		}
		if steps[k].Field == nil {
			p.equate(steps[k].Index, others[k].Index)
		}
	}
}

func (p *pair) overlapInBytes() {
	var starts, sizes [2]affine.Form
	for side, t := range p.ends {
		starts[side], sizes[side] = p.bytesOf(t)
		if !sizes[side].Valid() {
			p.inexact = t.expr()
			return
		}
	}
	size := sizes[0].Const
	isAligned := func(f affine.Form) bool { return f.Valid() && f.Const%size == 0 && f.Divisor(size) == size }
	if sizes[0].IsConst() && sizes[0].Equal(sizes[1]) && size > 0 && isAligned(starts[0]) && isAligned(starts[1]) {
		p.equate(starts[0].Divide(size), starts[1].Divide(size))
		return
	}
	for side := range p.ends {
		other := 1 - side
		r := p.sys.Difference(starts[side].Plus(1, sizes[side]).PlusConst(-1), side, starts[other], other)
		p.sys.Set.NonNeg = append(p.sys.Set.NonNeg, r)
	}
}

// bytesOf returns where an access starts, and its size, which may be invalid. A base that is the same for both ends
// is left out.
func (p *pair) bytesOf(t *access) (start, size affine.Form) {
	bytes := p.intervalOf(t)
	if t.base != nil && !p.sharing.Shares(t.base) && !p.asRows {
		return bytes.Start.Plus(1, t.base.Form()), bytes.Size
	}
	return bytes.Start, bytes.Size
}

// equate makes two subscripts equal, as rows and columns if both are those of a flattened array.
func (p *pair) equate(f, g affine.Form) {
	for _, stride := range affine.Strides(f, g) {
		if !p.sharing.Fixed(stride) {
			continue
		}
		p.steps -= 4 * systemSteps
		if row, column, ok := p.values.Delinearize(f, stride, p.ends[0].node); ok {
			if otherRow, otherColumn, ok := p.values.Delinearize(g, stride, p.ends[1].node); ok {
				p.equate(row, otherRow)
				p.equate(column, otherColumn)
				return
			}
		}
	}
	r := p.sys.Difference(f, 0, g, 1)
	p.sys.Set.Zero = append(p.sys.Set.Zero, r)
}

// extents returns those of the arrays in which t selects an element, by step, as far as a witness should keep to them.
func (a *Analysis) extents(t *access) map[int]affine.Form {
	if t.Var != nil && t.Var.Type.Kind == ir.Array && t.Var.Global == nil {
		return a.values.Extents(t.Var)
	}
	known := map[int]affine.Form{}
	for k, step := range a.locate(t).Steps {
		if step.Extent == nil {
			continue
		}
		if f := a.values.Of(step.Extent, t.node); affine.IsExact(f) {
			known[k] = f
		}
	}
	return known
}
