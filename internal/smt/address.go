package smt

import (
	"slices"
	"strconv"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/linear"
)

// This file finds where the places and pointers of C lead. A pointer is a block and an offset in bytes.

// An address is a place in an object.
type address struct {
	block, offset *Term
	object        *object // if it is known. A pointer to it may still be null or dangle
	named         bool    // no pointer was followed
	inside        bool    // no pointer was followed, and each subscript was checked against an extent
}

// uncertain stands for whether an operation faults where C's compilers and the standard disagree. The original may
// rest on it, and the new version only where the original does the same.
func (t *Terms) uncertain(what string, args ...*Term) *Term {
	return t.Fun(what+" is fine", Bool, args...)
}

// pointerArgument returns where an argument really leads: nowhere, or into a block that was made before the call.
func (f *Frame) pointerArgument(i int) (block, offset *Term) {
	block, offset = f.Fun("block "+strconv.Itoa(i), Int), f.Fun("offset "+strconv.Itoa(i), Int)
	zero, next := f.Int(0), f.State(Start).Parts[Next]
	isNil := f.And(f.Eq(block, zero), f.Eq(offset, zero), f.Eq(f.Fun("pair", Int, zero, zero), zero))
	fact := f.Or(isNil, f.And(f.Lt(zero, block), f.Lt(block, next)))
	return f.Given(block, fact), f.Given(offset, fact)
}

// Start names the state whose memory a call starts with.
const Start = "start"

// Argument returns an unknown value for a parameter of the original.
func (f *Frame) Argument(i int, of *ir.Type) *Term {
	if f.layout == nil || of.Kind != ir.Pointer {
		return f.Free("argument "+strconv.Itoa(i), of)
	}
	block, offset := f.pointerArgument(i)
	if i < len(f.restricted) && f.restricted[i] != nil {
		block = f.restricted[i].block
	}
	return f.pair(block, offset)
}

// Host returns the block that a block really is: another only for that of a restrict parameter.
func (f *Frame) Host(block *Term) *Term {
	host := block
	if f.layout != nil {
		for _, o := range f.restricted {
			if o != nil {
				host = f.Ite(f.Eq(block, o.block), o.host, host)
			}
		}
	}
	return host
}

// blockOf returns the block that an object has now.
func (s *State) blockOf(o *object) *Term {
	if o.renewals == nil {
		return o.block
	}
	return s.Add(o.block, s.Mul(s.Int(-int64(len(s.locals))), s.Get(o.renewals)))
}

func (s *State) addressOf(o *object) address {
	return address{block: s.blockOf(o), offset: s.Int(0), object: o, named: true, inside: true}
}

// target returns where a pointer, the value of an expression, leads.
func (f *Frame) target(e *ir.Expr, pointer *Term) address {
	at := f.heapAddress(pointer)
	if o := f.separateAt(f.targetOf(e)); o != nil {
		at.object = o
	}
	return at
}

func (f *Frame) heapAddress(pointer *Term) (at address) {
	at.block, at.offset = f.Split(pointer)
	if block := at.block.bare(); block.isInt64() && block.number.Sign() > 0 && block.number.Int64() <= int64(len(f.statics)) {
		at.object = f.statics[block.number.Int64()-1]
	}
	return at
}

// locate returns the address of a place, and says that finding it does not fault. It does not compare the address
// with the size of the object. With pastEnd, the last subscript may equal its extent.
func (s *State) locate(place *ir.Expr, pastEnd bool) (at address, ok *Term) {
	switch place.Op {
	case ir.OpVar:
		ok = s.True
		if extents := s.Extents(place.Var); len(extents) > 0 && place.Var.Global == nil {
			ok = s.Le(s.Int(0), extents[0]) // it has been declared
		}
		return s.addressOf(s.objectOf(place.Var)), ok
	case ir.OpMember:
		at, ok = s.locate(place.Args[0], false)
		at.offset = s.Add(at.offset, s.Int(place.Field.Offset))
		return at, ok
	case ir.OpDeref:
		pointer, ok := s.Eval(place.Args[0])
		return s.target(place.Args[0], pointer), ok
	}
	return s.locateElement(place, pastEnd)
}

func (s *State) locateElement(place *ir.Expr, pastEnd bool) (at address, ok *Term) {
	base := place.Args[0]
	var extents []*Term // nil where a subscript is not checked
	extentsOK := s.True
	switch {
	case isPointer(base):
		at, ok = s.locate(ir.Deref(base), false)
		extents, extentsOK = s.extentsOf(base.Type.Elem)
		extents = slices.Insert(extents, 0, nil)
	case base.Op == ir.OpVar:
		at, ok = s.locate(base, false)
		extents = s.Extents(base.Var)
	default:
		at, ok = s.locate(base, false)
		extents, extentsOK = s.extentsOf(base.Type)
	}
	subscripts, subscriptsOK := s.evalAll(place.Args[1:])
	ok = s.And(ok, extentsOK, subscriptsOK)
	index := s.Int(0)
	for k, extent := range extents {
		if extent != nil {
			index = s.Mul(index, extent)
		}
		switch {
		case k >= len(subscripts):
			continue
		case extent == nil:
			var fine *Term
			subscripts[k], fine = s.displacement(place.Args[1+k].Type, subscripts[k])
			ok, at.inside = s.And(ok, fine), false
		case pastEnd && k == len(subscripts)-1:
			ok = s.And(ok, s.below(subscripts[k], s.Add(extent, s.Int(1))))
		default:
			ok = s.And(ok, s.below(subscripts[k], extent))
		}
		index = s.Add(index, subscripts[k])
	}
	size, _ := place.Type.Element().Size()
	at.offset = s.tidy(s.Add(at.offset, s.Mul(s.Int(size), index)))
	return at, ok
}

// displacement returns how many elements a subscript moves a pointer. A huge u64 moves it back, if it is allowed.
func (t *Terms) displacement(of *ir.Type, subscript *Term) (by, ok *Term) {
	if of.Kind != ir.U64 {
		return subscript, t.True
	}
	by = t.signed(of, subscript)
	return by, t.Or(t.Le(t.Int(0), by), t.uncertain("a subscript that wraps", subscript))
}

// extentsOf evaluates the extents of a type. One that is not known is nil.
func (s *State) extentsOf(of *ir.Type) (extents []*Term, ok *Term) {
	extents, ok = make([]*Term, len(of.Extents())), s.True
	for k, e := range of.Extents() {
		if e != nil {
			var fine *Term
			extents[k], fine = s.Eval(e)
			ok = s.And(ok, fine)
		}
	}
	return extents, ok
}

// bytesIn returns the size of a type that has some extents.
func (t *Terms) bytesIn(of *ir.Type, extents []*Term) *Term {
	each, _ := of.Element().Size()
	count := t.Int(1)
	for _, extent := range extents {
		if extent != nil {
			count = t.Mul(count, extent)
		}
	}
	return t.Mul(t.Int(each), count)
}

// declaredSize returns the size that the declaration of an object gives it, or nil if another file decides that.
func (s *State) declaredSize(o *object) *Term {
	if o == nil || o.variable == nil {
		return nil
	}
	of, extents := o.variable.Type, s.Extents(o.variable)
	isOpen := !of.Element().IsComplete() || slices.Contains(extents, nil)
	if fields := of.Fields; len(fields) > 0 && o.isGlobal() {
		_, known := fields[len(fields)-1].Type.Size()
		isOpen = !known
	}
	if isOpen {
		return nil
	}
	return s.bytesIn(of, extents)
}

// objectSize returns the size of the object of an address: -1 if the pointer is null or dangles.
func (s *State) objectSize(at address) *Term {
	none, o := s.Int(-1), at.object
	if size := s.declaredSize(o); size != nil {
		return s.Ite(s.Eq(at.block, s.blockOf(o)), size, none)
	}
	if o != nil && o.host != nil {
		return s.Ite(s.And(s.Eq(at.block, o.block), s.Lt(s.Int(0), o.host)), s.Select(s.Parts[Sizes], o.host), none)
	}
	host := s.Host(at.block)
	size := s.Select(s.Parts[Sizes], host)
	for _, static := range s.statics {
		if own := s.declaredSize(static); static.addressed && !static.isConst() && own != nil {
			size = s.Ite(s.Eq(host, static.block), own, size)
		}
	}
	return s.Ite(s.Eq(host, s.Int(0)), none, size)
}

// holds says that the object of an address has so many bytes from there on.
func (s *State) holds(at address, length *Term) *Term {
	if at.inside {
		return s.True
	}
	return s.And(s.Le(s.Int(0), at.offset), s.Le(s.Add(at.offset, length), s.objectSize(at)))
}

// multipleOf says that x is a multiple of a positive number.
func (t *Terms) multipleOf(x *Term, size int64) *Term {
	sum := x.Sum()
	sum.Const %= size
	sum.Terms = slices.DeleteFunc(slices.Clone(sum.Terms), func(part linear.Term[*Term]) bool { return part.Coef%size == 0 })
	return t.Eq(t.euclid("mod", t.Total(sum), t.Int(size)), t.Int(0))
}

// addressValue returns &place.
func (s *State) addressValue(place *ir.Expr) (pointer, ok *Term) {
	at, ok := s.locate(place, true)
	if at.named {
		if at.object.isLocal() && at.object.contents == nil {
			at.block = s.Given(at.block, s.isOwn(at.block, at.object.variable.Type))
		}
		return s.pair(at.block, at.offset), s.And(ok, s.holds(at, s.Int(0)))
	}
	from, _ := s.Eval(effects.Access{Ref: place}.Pointer())
	block, offset := s.Split(from)
	pointer = s.pair(block, at.offset)
	stays := s.And(s.Eq(at.offset, offset), s.uncertain("adding zero", from))
	return pointer, s.And(ok, s.Or(s.holds(at, s.Int(0)), stays))
}

// pointerOp returns the value of an operator whose first operand is a pointer.
func (s *State) pointerOp(e *ir.Expr, x, y *Term) (value, ok *Term) {
	first := s.target(e.Args[0], x)
	switch {
	case e.Op == ir.OpConvert && isPointer(e):
		return x, s.True
	case e.Op == ir.OpConvert:
		host := s.Host(first.block)
		base := s.Ite(s.Eq(host, s.Int(0)), host, s.Free("address", e.Type, host))
		return s.wrap(e.Type, s.Add(base, first.offset)), s.True
	case !isPointer(e.Args[1]):
		return s.movedPointer(e, first, y)
	}
	second := s.target(e.Args[1], y)
	sameObject := s.Eq(s.Host(first.block), s.Host(second.block))
	if e.Op == ir.OpEq || e.Op == ir.OpNe {
		return s.Eq(s.And(sameObject, s.Eq(first.offset, second.offset)), s.Bool(e.Op == ir.OpEq)), s.True
	}
	defined := s.Le(s.Int(0), s.objectSize(first))
	if e.Op == ir.OpSub {
		extents, fine := s.extentsOf(e.Args[0].Type.Elem)
		distance, size := s.tidy(s.Sub(first.offset, second.offset)), s.bytesIn(e.Args[0].Type.Elem, extents)
		value = s.divide(ir.OpDiv, distance, size)
		sameObject = s.And(sameObject, fine)
		defined = s.And(defined, s.Lt(s.Int(0), size), s.Eq(s.euclid("mod", distance, size), s.Int(0)))
		value = s.Ite(s.inRange(e.Type, value), value, s.Int(0)) // no object is that large
	} else {
		value = s.compare(e.Op, ir.IntType, first.offset, second.offset)
	}
	return value, s.And(sameObject, s.Or(defined, s.uncertain("comparing "+e.Op.String(), x, y)))
}

// movedPointer returns p + k or p - k, which are not checked. A null pointer stays null.
func (s *State) movedPointer(e *ir.Expr, from address, count *Term) (value, ok *Term) {
	extents, ok := s.extentsOf(e.Type.Elem)
	count, _ = s.displacement(e.Args[1].Type, count)
	by := s.Mul(count, s.bytesIn(e.Type.Elem, extents))
	if e.Op == ir.OpSub {
		by = s.neg(by)
	}
	isNil := s.Eq(s.Host(from.block), s.Int(0))
	return s.pair(from.block, s.Ite(isNil, from.offset, s.tidy(s.Add(from.offset, by)))), ok
}
