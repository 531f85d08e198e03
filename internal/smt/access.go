package smt

import (
	"slices"

	"transcheck/ir"
)

// This file loads from objects and stores to them.

// cellsAt returns the bytes of the object of an address.
func (s *State) cellsAt(at address) *Term {
	switch o := at.object; {
	case o.isConst():
		return s.tableOf(o)
	case o != nil && o.contents != nil:
		return s.Get(o.contents)
	}
	return s.Select(s.Parts[Heap], at.block)
}

func (s *State) setCells(at address, cells *Term) {
	switch o := at.object; {
	case o.isConst() || s.cellsAt(at) == cells:
	case o != nil && o.contents != nil:
		s.Set(o.contents, cells)
	default:
		s.Parts[Heap] = s.Store(s.Parts[Heap], at.block, cells)
	}
}

// tableOf returns the bytes of a const global. Those of a very large one stay unknown, as do those of a union.
func (s *State) tableOf(o *object) *Term {
	const mostValues = 1024
	g := o.variable.Global
	if o.table != nil {
		return o.table
	}
	o.table = s.Fun("table", Cells, o.block)
	if g.Linkage == ir.Imported || g.Var.Type.HoldsAnyClass() || len(g.Init) > mostValues {
		return o.table
	}
	table := s.zeros()
	for _, init := range g.Init {
		of := g.Var.Type.ScalarAt(init.Offset)
		size, _ := of.Size()
		if size < s.granule { // no access of either version can see it alone
			start := s.Int(init.Offset - init.Offset%s.granule)
			table = s.Store(table, start, s.Select(o.table, start))
			continue
		}
		value, _ := s.Eval(init.Value)
		table = s.withScalar(table, s.Int(init.Offset), of, value, ir.Bytes)
	}
	o.table = table
	return table
}

func (f *Frame) withScalar(cells, offset *Term, of *ir.Type, value *Term, class ir.Class) *Term {
	size, _ := of.Size()
	data := f.encode(of, value)
	for k, at := range f.granules(offset, size) {
		cells = f.Store(cells, at, f.makeCell(f.Int(int64(class)), data[k]))
	}
	return cells
}

// load returns the scalar or the structure at an address. A structure is its bytes, from offset 0.
func (s *State) load(at address, of *ir.Type) (value, ok *Term) {
	size, _ := of.Size()
	cells, ok := s.cellsAt(at), s.mayAccess(at, of, false)
	if of.Kind == ir.Struct {
		return s.changeRun(copiedRun, s.zeros(), s.Int(0), s.Int(size), cells, at.offset), ok
	}
	// A global starts with a value, and only a copy can give it unset bytes or those of another class.
	alwaysSet := at.object.isGlobal() && at.object.variable.Type.Element().IsScalar() && (at.object.isConst() || !s.copies)
	var data []*Term
	for _, offset := range s.granules(at.offset, size) {
		kind, piece := s.splitCell(s.Select(cells, offset))
		data = append(data, piece)
		switch {
		case alwaysSet:
		case of.Class() == ir.Bytes && !at.named: // C lets a character copy an unset byte of another type
			ok = s.And(ok, s.Or(s.maySee(at, kind, ir.Bytes), s.uncertain("reading an unset byte", at.block, offset)))
		default:
			ok = s.And(ok, s.maySee(at, kind, of.Class()))
		}
	}
	value, valid := s.decode(of, data)
	if alwaysSet && at.named && !s.seesBytes() {
		return value, ok
	}
	return value, s.And(ok, valid)
}

// maySee says that a load of a class may see a cell of some kind.
func (f *Frame) maySee(at address, kind *Term, class ir.Class) *Term {
	switch {
	case f.hasOneClass(at.object):
		return f.Eq(kind, f.Int(0))
	case class == ir.Bytes:
		return f.Le(f.Int(0), kind)
	}
	return f.readable(kind, f.Int(int64(class)))
}

// copiesApart says that an assignment of a structure is not onto a part of itself.
func (s *State) copiesApart(assignment ir.Stmt) *Term {
	if assignment.Src.Type.Kind != ir.Struct || assignment.Dst.Root() != nil && assignment.Src.Root() != nil {
		return s.True
	}
	if s.separateAt(s.holderOf(assignment.Dst)) != s.separateAt(s.holderOf(assignment.Src)) {
		return s.True
	}
	to, _ := s.locate(assignment.Dst, false)
	from, _ := s.locate(assignment.Src, false)
	size, _ := assignment.Src.Type.Size()
	return s.Or(s.apart(to, from, s.Int(size)), s.Eq(to.offset, from.offset))
}

// apart says that two runs of bytes with one length do not overlap.
func (t *Terms) apart(a, b address, length *Term) *Term {
	return t.Or(t.Not(t.Eq(a.block, b.block)), t.Le(length, t.abs(t.tidy(t.Sub(a.offset, b.offset)))))
}

func (s *State) store(at address, of *ir.Type, value *Term) (ok *Term) {
	size, _ := of.Size()
	switch cells := s.cellsAt(at); {
	case of.Kind == ir.Struct:
		s.setCells(at, s.changeRun(copiedRun, cells, at.offset, s.Int(size), value, s.Int(0)))
	case s.hasOneClass(at.object):
		s.setCells(at, s.withScalar(cells, at.offset, of, value, ir.Bytes))
	default:
		s.setCells(at, s.withScalar(cells, at.offset, of, value, of.Class()))
	}
	return s.mayAccess(at, of, true)
}

// mayAccess says that a value of a type may be read or written at an address, whatever the bytes there are.
func (s *State) mayAccess(at address, of *ir.Type, writes bool) *Term {
	size, _ := of.Size()
	ok := s.And(s.holds(at, s.Int(size)), s.permits(at, s.Int(size), writes))
	if at.named {
		return ok
	}
	return s.And(ok, s.multipleOf(at.offset, of.Align()), s.admits(at, of.Class()))
}

// admits says that a pointer of a class may lead to an address: its object is allocated, or has such a member there.
func (s *State) admits(at address, class ir.Class) *Term {
	if class == ir.Bytes {
		return s.True
	}
	host := s.Host(at.block)
	if at.object != nil && at.object.host != nil {
		host = at.object.host
	}
	there := s.Fun("member has class", Bool, host, at.offset, s.Int(int64(class)))
	if at.object == nil || at.object.variable == nil {
		facts := s.True
		for _, static := range s.statics {
			if static.isGlobal() && !static.isConst() && !holdsClass(static.variable.Type, class) {
				facts = s.And(facts, s.Not(s.blockAdmits(static.block, class)))
			}
		}
		return s.And(s.Given(s.blockAdmits(host, class), facts), s.Or(s.Fun("uniform", Bool, host), there))
	}
	of := at.object.variable.Type
	switch {
	case isUniform(of) || !holdsClass(of, class):
		return s.Bool(holdsClass(of, class))
	case at.offset.isInt64():
		member := of.ScalarAt(at.offset.number.Int64())
		return s.Or(s.Bool(member != nil && member.Class() == class), there)
	}
	return there
}

// isUniform reports whether an object admits the same classes at each offset; nil stands for allocated storage.
func isUniform(of *ir.Type) bool { return of == nil || of.Element().IsScalar() || of.HoldsAnyClass() }

func (t *Terms) blockAdmits(block *Term, class ir.Class) *Term {
	return t.Fun("admits", Bool, block, t.Int(int64(class)))
}

// holdsClass reports whether a declared object may be reached by pointers of a class; nil stands for allocated storage.
func holdsClass(of *ir.Type, class ir.Class) bool {
	if of == nil || of.HoldsAnyClass() {
		return true
	}
	of = of.Element()
	if of.IsScalar() {
		return of.Class() == class
	}
	isOpen := !of.IsComplete()
	return isOpen || slices.ContainsFunc(of.Fields, func(f *ir.Field) bool { return holdsClass(f.Type, class) })
}

// isOwn is true of a block that this call has made, for a variable of some type or else by allocating.
func (t *Terms) isOwn(block *Term, of *ir.Type) *Term {
	fact := t.Fun("own", Bool, block)
	if isUniform(of) {
		fact = t.And(fact, t.Fun("uniform", Bool, block))
	}
	for class := ir.Bools; class <= ir.Pointers; class++ {
		if holdsClass(of, class) {
			fact = t.And(fact, t.blockAdmits(block, class))
		}
	}
	return fact
}

// permits says that an access breaks no promise. Whether the caller's bytes may be changed is an unknown function of
// the block and the offset, so the new version may store only where the original is known to. That keeps it from const
// objects. If some parameter is restrict, the same holds of reading. The new version then reaches each byte only in
// ways in which the original does, and so keeps the promise if the original does.
func (s *State) permits(at address, length *Term, writes bool) *Term {
	o, restricts := at.object, len(s.restricted) > 0
	switch {
	case o.isConst():
		return s.Bool(!writes)
	case o.isLocal() || !restricts && (!writes || o.isGlobal()):
		return s.True
	}
	permitted := func(offset *Term) *Term {
		ok := s.True
		if restricts {
			ok = s.Fun("may read", Bool, at.block, offset)
		}
		if writes {
			ok = s.And(ok, s.Fun("may change", Bool, at.block, offset))
		}
		return ok
	}
	ok := s.True
	if s.isShort(length) {
		for _, offset := range s.granules(at.offset, length.number.Int64()) {
			ok = s.And(ok, permitted(offset))
		}
	} else {
		_, offset := s.witness()
		ok = s.Implies(s.below(s.Sub(offset, at.offset), length), permitted(offset))
	}
	if o == nil {
		return s.Or(ok, s.Fun("own", Bool, at.block))
	}
	return ok
}

// witness returns one arbitrary granule. What a proof shows of it holds of all.
func (f *Frame) witness() (block, offset *Term) {
	return f.Fun("some block", Int), f.Mul(f.Int(f.granule), f.Fun("some granule", Int))
}

// renew gives a local object new bytes. If pointers to the old ones may exist, it also gives it another block.
func (s *State) renew(o *object, cells *Term, dangles bool) {
	if dangles && o.renewals != nil {
		s.resize(o, s.Int(-1))
		s.setCells(s.addressOf(o), s.unset())
		s.Set(o.renewals, s.Add(s.Get(o.renewals), s.Int(1)))
	}
	s.resize(o, s.declaredSize(o))
	s.setCells(s.addressOf(o), cells)
}

func (s *State) resize(o *object, size *Term) {
	if block := s.blockOf(o); o.contents == nil && s.Select(s.Parts[Sizes], block) != size {
		s.Parts[Sizes] = s.Store(s.Parts[Sizes], block, size)
	}
}
