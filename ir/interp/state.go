package interp

import "transcheck/ir"

// A State is a run that is about to execute a node. It is valid only during the call of Options.Observe.
type State struct {
	Func  *ir.Func
	Node  *ir.Node
	Depth int // the number of calls that are under way below this one
	Steps int // the nodes executed so far

	evaluator evaluator
	machine   *Machine
	isStopped bool
}

// Stop ends the run before the node, as a limit does. At an exit it has no effect.
func (s *State) Stop() { s.isStopped = true }

// look reports whether a function that evaluates something has met no fault or limit. The run is none the wiser.
func (s *State) look(evaluate func(*evaluator) uint64) (uint64, bool) {
	m := s.evaluator.memory
	addresses := m.addresses
	bits := evaluate(&s.evaluator)
	failed := m.stopped()
	m.stop = stop{}
	m.addresses = addresses
	if failed {
		return 0, false
	}
	return bits, true
}

// Eval returns the value of an expression over the variables of s.Func, or false if it faults or overflows.
func (s *State) Eval(e *ir.Expr) (Value, bool) {
	bits, ok := s.look(func(ev *evaluator) uint64 { return ev.value(e) })
	return Value{e.Type, bits}, ok
}

// Locate returns the address of a place. It reports false if finding that faults, and for a local to which no
// pointer can lead. Two places overlap just if their bytes from those addresses on do.
func (s *State) Locate(place *ir.Expr) (uint64, bool) {
	return s.look(func(ev *evaluator) uint64 {
		p, _ := ev.locate(place, 0)
		return p
	})
}

// Peek returns the byte at an address, and whether it is set.
func (s *State) Peek(address uint64) (value byte, isSet bool) {
	o := s.evaluator.objectOf(address)
	if o == nil {
		return 0, false
	}
	bits, tag := o.peek(offsetOf(address), 1)
	return byte(bits), tag&tagUnset == 0
}

// Outlives reports whether an address lies in a global or in a cell of the input, which the caller will see.
func (s *State) Outlives(address uint64) bool {
	o := s.evaluator.objectOf(address)
	return o != nil && (o.global != nil || o.cell >= 0)
}

// InInput returns where in the input an address lies: the number of a structure's parameter, or that of a cell plus the
// number of parameters; and the offset in bytes.
func (s *State) InInput(address uint64) (list int, offset int64, found bool) {
	o, first := s.evaluator.objectOf(address), &s.machine.frames[0]
	if o != nil && o.cell >= 0 {
		return len(first.fn.Params) + o.cell, offsetOf(address), true
	}
	for i, v := range first.fn.Params {
		if v.Type.Kind == ir.Struct && sameObject(first.regs[first.fn.reg[v.ID]], address) {
			return i, offsetOf(address), true
		}
	}
	return 0, 0, false
}

// StartOf returns the address of the object in which an address lies.
func StartOf(address uint64) uint64 { return originOf(address) }

// SameObject reports whether two addresses lie in one object.
func SameObject(p, q uint64) bool { return sameObject(p, q) }

// Value returns what a scalar variable of s.Func holds; zero if it is unset. Pointers compare by their Bits within
// one run.
func (s *State) Value(v *ir.Var) Value {
	if f := s.evaluator.frame; f.fn.homes[v.ID] == inRegister {
		return Value{v.Type, f.regs[f.fn.reg[v.ID]]}
	}
	value, _ := s.Eval(v.Ref)
	return value
}

// Elements returns the scalars of an array or a structure, row by row; none before its declaration.
// Of a large one in memory, it may leave out those at the end that the run has not come to.
func (s *State) Elements(v *ir.Var) []uint64 {
	ev := &s.evaluator
	if ev.home(v) == plainArray {
		return ev.arrays[ev.register(v, 0)]
	}
	return s.valuesAt(ev.register(v, 0))
}

func (s *State) valuesAt(p uint64) []uint64 {
	o := s.evaluator.objectOf(p)
	if o == nil {
		return nil
	}
	values, _ := s.evaluator.valuesOf(o, o.elem)
	return values
}

// Extent returns one extent of an array variable, counted from the outermost; zero if it is not known.
func (s *State) Extent(v *ir.Var, dimension int) int {
	if v.Global == nil {
		return int(s.evaluator.register(v, 1+dimension))
	}
	if extent := v.Type.Extents()[dimension]; extent != nil {
		return int(extent.Int())
	}
	return 0
}

// Result returns what the function returns, once it has come to its exit.
func (s *State) Result() Value {
	f := s.evaluator.frame
	return Value{s.Func.Result, f.regs[f.fn.result]}
}

// Input returns the input of the run.
func (s *State) Input() *Input { return s.evaluator.input }

// Cell returns what cell k of the input now holds; nothing once it is freed.
func (s *State) Cell(k int) []uint64 { return s.valuesAt(s.evaluator.cells[k]) }
