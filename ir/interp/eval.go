package interp

import "transcheck/ir"

// Fold evaluates an expression made of constants, and returns the literal. It reports false if the expression
// mentions a variable, faults or overflows, or needs a function such as exp whose last bit depends on the library.
func Fold(e *ir.Expr) (*ir.Expr, bool) {
	if e.Op == ir.OpConst {
		return e, true
	}
	if e.Any(func(part *ir.Expr) bool {
		return part.Op == ir.OpVar || !part.Op.IsValue() || part.Op == ir.OpHole || part.Op.IsTranscendental()
	}) {
		return nil, false
	}
	v, ok := (*State)(nil).Eval(e)
	if !ok {
		return nil, false
	}
	return &ir.Expr{Op: ir.OpConst, Type: e.Type, Bits: v.Bits}, true
}

// A State is a run that is about to execute a node. It is valid only during the call of Options.Observe.
type State struct {
	Func  *ir.Func
	Node  *ir.Node
	Depth int // the number of calls that are under way below this one
	Steps int // the nodes executed so far

	machine *Machine
	frame   *frame
}

// Value returns what a scalar variable of s.Func holds. Pointers compare by their Bits within one run.
func (s *State) Value(v *ir.Var) Value { return Value{v.Type, s.frame.regs[s.frame.fn.reg[v.ID]]} }

// Elements returns the elements of an array variable, row by row; none before its declaration.
func (s *State) Elements(v *ir.Var) []uint64 { return s.machine.blocks[s.Value(v).Bits].cells }

// Extent returns one extent of an array variable, counted from the outermost.
func (s *State) Extent(v *ir.Var, dimension int) int {
	return int(s.frame.regs[int(s.frame.fn.reg[v.ID])+1+dimension])
}

// Result returns what the function returns, once it has come to its exit.
func (s *State) Result() Value { return Value{s.Func.Result, s.frame.regs[s.frame.fn.result]} }

// Input returns the input of the run.
func (s *State) Input() *Input { return s.machine.input }

// Cell returns what cell k of the input now holds; nothing once it is freed.
func (s *State) Cell(k int) []uint64 {
	if b := s.machine.liveBlock(PointerTo(k)); b != nil {
		return b.cells
	}
	return nil
}

// Eval returns the value of an expression over the variables of s.Func, or false if it faults or overflows.
func (s *State) Eval(e *ir.Expr) (Value, bool) {
	v, ok := s.eval(e)
	return Value{e.Type, v}, ok
}

func (s *State) eval(e *ir.Expr) (uint64, bool) {
	switch e.Op {
	case ir.OpConst:
		return e.Bits, true
	case ir.OpVar:
		return s.Value(e.Var).Bits, true
	case ir.OpIndex:
		return s.element(e)
	case ir.OpAddr:
		return s.machine.address(s.frame, s.frame.fn.reg[e.Args[0].Var.ID])
	}
	x, ok := s.eval(e.Args[0])
	switch {
	case !ok:
		return 0, false
	case e.Op == ir.OpDeref:
		return s.load(x)
	case e.Op == ir.OpAnd && x == 0, e.Op == ir.OpOr && x != 0:
		return x, true
	case e.Op == ir.OpAnd, e.Op == ir.OpOr:
		return s.eval(e.Args[1])
	}
	var y uint64
	if len(e.Args) > 1 {
		y, ok = s.eval(e.Args[1])
		if !ok {
			return 0, false
		}
	}
	v, trapped := operate(e.Op, e.Args[0].Type, e.Type, x, y)
	return v, trapped == noTrap
}

func (s *State) load(p uint64) (uint64, bool) {
	if s != nil { // Fold has no memory, and its only pointer is nil
		if cell := cellAt(s.machine.blocks, p); cell != nil {
			return *cell, true
		}
	}
	return 0, false
}

func (s *State) element(e *ir.Expr) (uint64, bool) {
	array := e.Args[0].Var
	extents := s.frame.regs[s.frame.fn.reg[array.ID]+1:]
	var offset uint64
	for d, subscript := range e.Args[1:] {
		index, ok := s.eval(subscript)
		if !ok || index >= extents[d] {
			return 0, false
		}
		offset = offset*extents[d] + index
	}
	return s.Elements(array)[offset], true
}
