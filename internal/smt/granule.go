package smt

import (
	"errors"
	"math/bits"
	"slices"
	"strconv"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/libc"
)

// The bytes of an object are Cells, indexed by offset. A cell stands for one granule: as many bytes as the smallest
// access of either version covers. So a function that only has floats stores one cell at a time, and one that also
// has characters stores eight.
//
// A cell is a kind and data. The data is a number for the bytes, of which the solver knows only that the pieces of a
// value can be joined again. The kind says which loads may see them:
//
//	0         any: the bytes have no class
//	1 to 7    those of that ir.Class, and characters
//	above 7   the bytes have several classes
//	-1        none: the bytes are unset
//	below -1  none: some of them are
//
// The cell 0 is zero bytes of no class, and the cell -1 is unset.

const (
	unsetKind = -1
	lastClass = int64(ir.Pointers)
)

// A classSet has a bit for each ir.Class.
type classSet uint16

func (f *Frame) findGranule(funcs []*ir.Func) {
	f.granule = 8
	note := func(place *ir.Expr) {
		root := place.Root()
		if root != nil && (f.objectOf(root) == nil || root.Constant() != nil) {
			return
		}
		f.granule = min(f.granule, place.Type.Align())
		f.copies = f.copies || place.Type.Kind == ir.Struct
		if root == nil || !f.objectOf(root).isConst() {
			f.classes[f.separateAt(f.holderOf(place))] |= 1 << place.Type.Class()
		}
	}
	for _, fn := range funcs {
		for _, v := range fn.Params {
			note(v.Ref)
		}
		for n := range fn.All() {
			for a := range effects.Accesses(n.Stmt) {
				isDeclared := n.Kind == ir.Declare && a.Mode == effects.Write
				if a.Form == effects.Place && a.Mode != effects.Address && !isDeclared {
					note(a.Ref)
				}
				f.copies = f.copies || a.Form == effects.Block && a.Mode == effects.Write
			}
		}
	}
}

// hasOneClass reports whether all accesses to the memory that holds o have one class. The type rules then decide
// nothing, so kind 0 stands for all the kinds that such a load may see, and a store gives that kind. Storing what a
// place already holds is then no change at all, which a relation between loops can say.
func (f *Frame) hasOneClass(o *object) bool {
	if o != nil && o.contents == nil {
		o = nil
	}
	return !f.copies && bits.OnesCount16(uint16(f.classes[o])) == 1
}

// checkUntyped refuses an untyped function unless all its memory has one class. The encoding has the type rules, and
// would take a run that breaks them for a fault.
func (f *Frame) checkUntyped(funcs []*ir.Func) error {
	if !slices.ContainsFunc(funcs, func(fn *ir.Func) bool { return fn.Untyped }) {
		return nil
	}
	var all classSet
	for _, classes := range f.classes {
		all |= classes
	}
	for _, o := range slices.Concat(f.statics, f.locals) {
		for class := ir.Bytes; class <= ir.Pointers; class++ {
			if o.variable != nil && holdsClass(o.variable.Type, class) {
				all |= 1 << class
			}
		}
	}
	if bits.OnesCount16(uint16(all)) > 1 {
		return errors.New("memory of several types may overlap, since the type rules are lifted")
	}
	return nil
}

// granules returns the offsets of the cells that hold some bytes.
func (f *Frame) granules(offset *Term, size int64) (offsets []*Term) {
	for at := int64(0); at < size; at += f.granule {
		offsets = append(offsets, f.Add(offset, f.Int(at)))
	}
	return offsets
}

func (t *Terms) makeCell(kind, data *Term) *Term {
	if isNumber(kind, 0) && isNumber(data, 0) {
		return kind
	}
	cell := t.Fun("cell", Int, kind, data)
	return t.Given(cell, t.And(t.Eq(t.Fun("kind", Int, cell), kind), t.Eq(t.Fun("data", Int, cell), data), t.cellFacts()))
}

func (t *Terms) cellFacts() *Term {
	zero, unset := t.Int(0), t.Int(unsetKind)
	return t.And(t.Eq(t.Fun("kind", Int, zero), zero), t.Eq(t.Fun("data", Int, zero), zero),
		t.Eq(t.Fun("cell", Int, zero, zero), zero), t.Eq(t.Fun("kind", Int, unset), unset))
}

func (t *Terms) splitCell(cell *Term) (kind, data *Term) {
	switch made := cell.bare(); {
	case isNumber(made, 0):
		return made, made
	case made.applies("cell"):
		return made.args[0], made.args[1]
	}
	kind, data = t.Fun("kind", Int, cell), t.Fun("data", Int, cell)
	fact := t.And(t.Eq(t.Fun("cell", Int, kind, data), cell), t.cellFacts())
	return t.Given(kind, fact), t.Given(data, fact)
}

// readable says that a load of a class other than characters may see a cell of some kind.
func (t *Terms) readable(kind, class *Term) *Term {
	mixed := t.And(t.Lt(t.Int(lastClass), kind), t.Fun("mixture is readable", Bool, kind, class))
	return t.Or(t.Eq(kind, t.Int(0)), t.Eq(kind, class), mixed)
}

// withoutClass returns a cell as a copy of bytes leaves it.
func (t *Terms) withoutClass(cell *Term) *Term {
	kind, data := t.splitCell(cell)
	if choices := kind.Choices(); choices != nil && isNumber(choices[0], 0) { // it is a copy already
		return cell
	}
	return t.makeCell(t.Ite(t.Le(t.Int(0), kind), t.Int(0), kind), data)
}

// refines says that whatever may load the cell old may load the cell newer, and finds the same.
func (t *Terms) refines(old, newer *Term) *Term {
	oldKind, oldData := t.splitCell(old)
	newKind, newData := t.splitCell(newer)
	hasClass := t.And(t.Lt(t.Int(0), oldKind), t.Le(oldKind, t.Int(lastClass)))
	return t.Or(t.Eq(old, newer), t.Eq(oldKind, t.Int(unsetKind)),
		t.And(t.Eq(oldData, newData), hasClass, t.readable(newKind, oldKind)))
}

// storedAs returns the type whose values stand for the bytes of a scalar. Integers of one size share the signed one.
func storedAs(of *ir.Type) *ir.Type {
	if of.Wraps() || of.IsBounded() {
		size, _ := of.Size()
		return ir.Basic([...]ir.Kind{1: ir.I8, 2: ir.I16, 4: ir.I32, 8: ir.I64}[size])
	}
	if of.Kind == ir.Pointer {
		return ir.VoidPointer
	}
	return of
}

// signed returns the signed integer that has the bits of an unsigned one.
func (t *Terms) signed(of *ir.Type, v *Term) *Term {
	if choices := v.Choices(); choices != nil && v == t.unsigned(of, choices[0]) {
		return choices[0]
	}
	width := uint(of.Width())
	return t.Ite(t.Lt(v, t.power(width-1)), v, t.Sub(v, t.power(width)))
}

func (t *Terms) unsigned(of *ir.Type, v *Term) *Term {
	return t.Ite(t.Le(t.Int(0), v), v, t.Add(v, t.power(uint(of.Width()))))
}

func pieceName(as *ir.Type, k int) string { return "piece " + strconv.Itoa(k) + " of " + as.String() }

func (f *Frame) pieces(as *ir.Type, v *Term) (pieces []*Term) {
	size, _ := as.Size()
	for k := range f.granules(f.Int(0), size) {
		pieces = append(pieces, f.Fun(pieceName(as, k), Int, v))
	}
	return pieces
}

func (f *Frame) joined(as *ir.Type, pieces []*Term) *Term {
	return f.Free("joined "+as.String(), as, pieces...)
}

// zeroPieces says that the zero of a type is zero bytes.
func (f *Frame) zeroPieces(as *ir.Type) *Term {
	zero := f.Const(as, 0)
	pieces, fact := f.pieces(as, zero), f.True
	for k, piece := range pieces {
		fact = f.And(fact, f.Eq(piece, f.Int(0)))
		pieces[k] = f.Int(0)
	}
	return f.And(fact, f.Eq(f.joined(as, pieces), zero))
}

// encode returns the data of each granule of a scalar.
func (f *Frame) encode(of *ir.Type, v *Term) []*Term {
	as := storedAs(of)
	if of.IsUnsigned() {
		v = f.signed(of, v)
	}
	pieces := f.pieces(as, v)
	fact := f.And(f.Implies(f.inRange(as, v), f.Eq(f.joined(as, pieces), v)), f.zeroPieces(as))
	for k, piece := range pieces {
		pieces[k] = f.Given(piece, fact)
		if v == f.Const(as, 0) {
			pieces[k] = f.Int(0)
		}
	}
	return pieces
}

// decode returns the scalar whose granules have some data, and says that there is one.
func (f *Frame) decode(of *ir.Type, data []*Term) (value, ok *Term) {
	as := storedAs(of)
	value, ok = f.encoded(as, data), f.True
	if value == nil {
		value = f.joined(as, data)
		splits := f.True
		for k, piece := range f.pieces(as, value) {
			splits = f.And(splits, f.Eq(piece, data[k]))
		}
		switch size, _ := as.Size(); {
		case size < f.granule: // no statement loads it, and its cell holds other bytes too
			splits = f.True
		case as.Kind == ir.Bool: // not every byte is a bool
			ok, splits = splits, f.True
		case as.IsFloat() && f.seesBytes(): // the solver has one NaN, and memory has many
			splits = f.True
		}
		value = f.Given(value, f.And(splits, f.zeroPieces(as)))
	}
	if of.IsUnsigned() {
		value = f.unsigned(of, value)
	}
	return value, ok
}

// seesBytes reports whether the versions can look at the bytes of a value of another type.
func (f *Frame) seesBytes() bool {
	for _, classes := range f.classes {
		if classes&(1<<ir.Bytes) != 0 && classes != 1<<ir.Bytes {
			return true
		}
	}
	return f.copies
}

// encoded returns the value of which the data are plainly the pieces, or nil.
func (f *Frame) encoded(as *ir.Type, data []*Term) (value *Term) {
	for k, piece := range data {
		whole := f.Const(as, 0)
		if made := piece.bare(); made.applies(pieceName(as, k)) {
			whole = made.args[0]
		} else if !isNumber(made, 0) {
			return nil
		}
		if k > 0 && whole != value {
			return nil
		}
		value = whole
	}
	return value
}

// TouchesOnlyArguments reports whether a callee is of the library, returns, and neither makes nor ends an object.
func TouchesOnlyArguments(callee *ir.Signature) bool {
	if !callee.Library {
		return false
	}
	f := libc.Lookup(callee.Name)
	return (f.Result == libc.Number || f.Result == libc.IntoFirst) && f.Name != "free" && f.Name != "posix_memalign"
}
