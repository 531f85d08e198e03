package smt

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"transcheck/ir"
	"transcheck/ir/effects"
)

// A Frame says where the variables of a function live.
type Frame struct {
	*Terms
	// ID numbers the variables from 1. A term that is no literal stands for a variable that may be any other.
	ID func(*ir.Var) *Term
	// Exposed says that a pointer may reach a scalar, which then lives in memory.
	Exposed func(*ir.Var) *Term

	*layout // nil unless it has objects
}

// NewFrame returns one frame for some versions of a function. Variables with one name and type are one variable,
// which is exposed if any version takes its address.
func NewFrame(t *Terms, funcs ...*ir.Func) *Frame {
	ids := map[*ir.Var]*Term{}
	exposed := map[*Term]bool{}
	named := map[string][]*ir.Var{}
	for _, fn := range funcs {
		addressed := effects.AliasesIn(fn)
		for _, v := range fn.Vars {
			id := t.Int(int64(len(ids) + 1))
			if i := slices.IndexFunc(named[v.Name], func(w *ir.Var) bool { return w.Type.Same(v.Type) }); i >= 0 {
				id = ids[named[v.Name][i]]
			}
			ids[v], named[v.Name] = id, append(named[v.Name], v)
			exposed[id] = exposed[id] || addressed.Exposed(v)
		}
	}
	return &Frame{
		Terms:   t,
		ID:      func(v *ir.Var) *Term { return ids[v] },
		Exposed: func(v *ir.Var) *Term { return t.Bool(exposed[ids[v]]) },
	}
}

// A Part is a piece of a state other than a numbered variable.
type Part uint8

// The parts. The last three serve only the variables whose ID is no literal.
const (
	Heap    Part = iota // a Memory: the cells of each block
	Sizes               // Cells: how many cells each block has; -1 before it is made and once it is freed
	Next                // the block that `new` makes next
	Events              // the events so far
	Result              // the cell that the function returns
	Scalars             // Cells, by ID
	Arrays              // a Memory: the elements, by ID
	Shapes              // a Memory: the extents, by ID
	Parts   = iota
)

// A State is the values at one point of a run.
type State struct {
	*Frame
	Parts [Parts]*Term
	// Leaf, if not nil, may give a name in an expression a value of its own, and say whether it has one.
	Leaf func(*ir.Var) (value, ok *Term)
	// Follow, if not nil, hears of each pointer that is followed, and whether computing it is free of faults.
	Follow func(pointer *ir.Expr, value, ok *Term)

	name string // of the unknown that a slot holds until it is set
	vars map[slot]*Term
}

// A slot is the value of a numbered variable, or one of its extents.
type slot struct {
	id     *Term
	of     *ir.Type // a basic type, or nil for the elements of an array
	extent int      // from 1; 0 for the value
}

// State returns a state of which nothing is known. States with one name are the same.
func (f *Frame) State(name string) *State {
	s := &State{Frame: f, name: name, vars: map[slot]*Term{}}
	names := [Parts]string{"heap", "sizes", "next", "world", "result", "scalars", "arrays", "shapes"}
	for part, sort := range [Parts]Sort{Memory, Cells, Int, Int, Int, Cells, Memory, Memory} {
		s.Parts[part] = f.Fun(name+"."+names[part], sort)
	}
	return s
}

// Clone returns a copy that can change on its own.
func (s *State) Clone() *State {
	made := *s
	made.vars = maps.Clone(s.vars)
	return &made
}

// Merge makes s into other where p holds. Both must descend from one [Frame.State].
func (s *State) Merge(p *Term, other *State) {
	for part, x := range other.Parts {
		s.Parts[part] = s.Ite(p, x, s.Parts[part])
	}
	slots := slices.AppendSeq(slices.Collect(maps.Keys(s.vars)), maps.Keys(other.vars))
	slices.SortFunc(slots, func(a, b slot) int { return cmp.Or(byID(a.id, b.id), a.extent-b.extent) })
	for _, at := range slices.Compact(slots) {
		s.vars[at] = s.Ite(p, other.at(at), s.at(at))
	}
}

func (s *State) at(at slot) *Term {
	if v := s.vars[at]; v != nil {
		return v
	}
	name := s.name + ".var" + at.id.op
	switch {
	case at.extent > 0:
		return s.Fun(name+".extent"+strconv.Itoa(at.extent), Int)
	case at.of == nil:
		return s.Fun(name, Cells)
	}
	return s.Free(name, at.of)
}

func valueSlot(id *Term, of *ir.Type) slot {
	switch of.Kind {
	case ir.Array, ir.Struct:
		of = nil
	case ir.Pointer:
		of = ir.IntType
	}
	return slot{id: id, of: of}
}

// Block returns the block of memory in which an exposed scalar lives.
func (f *Frame) Block(v *ir.Var) *Term { return f.neg(f.ID(v)) }

// Get returns the value of a scalar, or the elements of an array, for [Terms.Load].
func (s *State) Get(v *ir.Var) *Term {
	if value := v.Constant(); value != nil {
		return s.Const(v.Type, value.Bits)
	}
	if o := s.objectOf(v); o != nil && v.Type.Kind == ir.Array {
		return s.cellsAt(s.addressOf(o))
	} else if o != nil {
		value, _ := s.load(s.addressOf(o), v.Type)
		return value
	}
	id := s.ID(v)
	var own *Term
	switch {
	case id.form == literal:
		own = s.at(valueSlot(id, v.Type))
	case v.Type.Kind == ir.Array:
		own = s.Select(s.Parts[Arrays], id)
	default:
		own = s.Load(v.Type, s.Parts[Scalars], id)
	}
	if v.Type.Kind == ir.Array || s.Exposed(v) == s.False {
		return own
	}
	return s.Ite(s.Exposed(v), s.Load(v.Type, s.Select(s.Parts[Heap], s.Block(v)), s.Int(0)), own)
}

// Set changes what Get returns.
func (s *State) Set(v *ir.Var, value *Term) {
	if o := s.objectOf(v); o != nil {
		s.store(s.addressOf(o), v.Type, value)
		return
	}
	id, exposed := s.ID(v), s.False
	if v.Type.Kind != ir.Array {
		exposed = s.Exposed(v)
	}
	if exposed != s.False {
		s.Parts[Heap] = s.Ite(exposed, s.stored(s.Block(v), s.Int(0), value), s.Parts[Heap])
	}
	switch {
	case exposed == s.True:
	case id.form == literal:
		s.vars[valueSlot(id, v.Type)] = value
	case v.Type.Kind == ir.Array:
		s.Parts[Arrays] = s.Store(s.Parts[Arrays], id, value)
	default:
		s.Parts[Scalars] = s.Ite(exposed, s.Parts[Scalars], s.Store(s.Parts[Scalars], id, s.cell(value)))
	}
}

// stored returns the heap after a store.
func (s *State) stored(block, offset, value *Term) *Term {
	heap := s.Parts[Heap]
	return s.Store(heap, block, s.Store(s.Select(heap, block), offset, s.cell(value)))
}

// Extents returns the extents of an array, outermost first. The first is negative before its `var`, and nil for a
// global whose size another file decides.
func (s *State) Extents(v *ir.Var) []*Term {
	if v.Global != nil {
		extents, _ := s.extentsOf(v.Type)
		return extents
	}
	if s.layout != nil && s.shapes[s.ID(v)] != nil {
		return slices.Clone(s.shapes[s.ID(v)])
	}
	id, extents := s.ID(v), make([]*Term, len(v.Type.Extents()))
	for k := range extents {
		if id.form == literal {
			extents[k] = s.at(slot{id: id, extent: k + 1})
		} else {
			extents[k] = s.Select(s.Select(s.Parts[Shapes], id), s.Int(int64(k)))
		}
	}
	return extents
}

// SetExtents changes what Extents returns.
func (s *State) SetExtents(v *ir.Var, extents []*Term) {
	id := s.ID(v)
	for k, extent := range extents {
		if shapes := s.Parts[Shapes]; id.form == literal {
			s.vars[slot{id: id, extent: k + 1}] = extent
		} else {
			s.Parts[Shapes] = s.Store(shapes, id, s.Store(s.Select(shapes, id), s.Int(int64(k)), extent))
		}
	}
}

// Zero gives a variable the value that it has at the entry, if it is no parameter.
func (s *State) Zero(v *ir.Var) {
	if v.Global != nil {
		return
	}
	if o := s.objectOf(v); o != nil && o.renewals != nil {
		s.Set(o.renewals, s.Int(0))
	}
	s.SetExtents(v, slices.Repeat([]*Term{s.Int(-1)}, len(v.Type.Extents())))
	s.reset(v, false, false)
}

// reset makes a variable zero or unset. With dangles, the pointers to it are no longer valid.
func (s *State) reset(v *ir.Var, unset, dangles bool) {
	switch o := s.objectOf(v); {
	case o != nil && unset:
		s.renew(o, s.unset(), dangles)
	case o != nil:
		s.renew(o, s.zeros(), dangles)
	case v.Type.Kind == ir.Array:
		s.Set(v, s.zeros())
	default:
		s.Set(v, s.Const(v.Type, 0))
	}
	if flag := s.SetFlag(v); flag != nil {
		s.Set(flag, s.Bool(!unset))
	}
}
