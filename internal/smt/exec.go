package smt

import "transcheck/ir"

// Eval returns the value of an expression, and says that it does not fault. The value of one that does is arbitrary.
func (s *State) Eval(e *ir.Expr) (value, ok *Term) {
	switch e.Op {
	case ir.OpConst:
		return s.Const(e.Type, e.Bits), s.True
	case ir.OpVar:
		if s.Leaf != nil {
			value, ok = s.Leaf(e.Var)
			if value != nil {
				return value, ok
			}
		}
		return s.Get(e.Var), s.True
	case ir.OpAddr:
		return s.pair(s.Block(e.Args[0].Var), s.Int(0)), s.True
	case ir.OpIndex:
		index, ok := s.element(e)
		return s.Load(e.Type, s.Get(e.Args[0].Var), index), ok
	case ir.OpDeref:
		block, offset, ok := s.follow(e.Args[0])
		return s.Load(e.Type, s.Select(s.Parts[Heap], block), offset), ok
	}
	x, xOK := s.Eval(e.Args[0])
	y, yOK := (*Term)(nil), s.True
	if len(e.Args) > 1 {
		y, yOK = s.Eval(e.Args[1])
	}
	switch e.Op {
	case ir.OpAnd:
		return s.And(s.Truth(x), s.Truth(y)), s.And(xOK, s.Implies(s.Truth(x), yOK))
	case ir.OpOr:
		return s.Or(s.Truth(x), s.Truth(y)), s.And(xOK, s.Or(s.Truth(x), yOK))
	}
	value, ok = s.operate(e, x, y)
	return value, s.And(xOK, yOK, ok)
}

func (s *State) evalAll(es []*ir.Expr) (values []*Term, ok *Term) {
	ok = s.True
	for _, e := range es {
		value, fine := s.Eval(e)
		values, ok = append(values, value), s.And(ok, fine)
	}
	return values, ok
}

func (s *State) element(e *ir.Expr) (index, ok *Term) {
	subscripts, ok := s.evalAll(e.Args[1:])
	for k, extent := range s.Extents(e.Args[0].Var) {
		ok = s.And(ok, s.below(subscripts[k], extent))
	}
	return s.Index(subscripts...), ok
}

func (s *State) follow(pointer *ir.Expr) (block, offset, ok *Term) {
	p, ok := s.Eval(pointer)
	if s.Follow != nil {
		s.Follow(pointer, p, ok)
	}
	block, offset = s.Split(p)
	zero := s.Int(0)
	inside := s.Ite(s.Lt(block, zero), s.Eq(offset, zero), s.below(offset, s.Select(s.Parts[Sizes], block)))
	return block, offset, s.And(ok, s.Not(s.Eq(block, zero)), inside)
}

// Assign stores a value in a place, and says that the place exists.
func (s *State) Assign(place *ir.Expr, value *Term) (ok *Term) {
	switch place.Op {
	case ir.OpIndex:
		array := place.Args[0].Var
		index, ok := s.element(place)
		s.Set(array, s.Store(s.Get(array), index, s.cell(value)))
		return ok
	case ir.OpDeref:
		block, offset, ok := s.follow(place.Args[0])
		s.Parts[Heap] = s.stored(block, offset, value)
		return ok
	}
	s.Set(place.Var, value)
	return s.True
}

// A Step is what a statement did besides changing the state.
type Step struct {
	OK    *Term // it did not fault. A call may also never return, with or without events: that is for the caller
	Value *Term // what it read, wrote or returned; for a condition, whether it takes the then edge; else nil
}

// Exec changes s as a statement does. The state after a fault is arbitrary. A call is an unknown function of the
// callee's name, its arguments, the heap and the events so far.
func (s *State) Exec(stmt ir.Stmt) Step {
	step := Step{OK: s.True}
	if stmt.Src != nil && stmt.Src.Op.IsValue() {
		step.Value, step.OK = s.Eval(stmt.Src)
	}
	switch stmt.Kind {
	case ir.Assign:
		return Step{OK: s.And(step.OK, s.Assign(stmt.Dst, step.Value))}
	case ir.Call:
		step.OK = s.call(stmt)
	case ir.New:
		step.OK = s.allocate(stmt)
	case ir.Declare:
		step.OK = s.declare(stmt)
	case ir.Free:
		return Step{OK: s.And(step.OK, s.free(step.Value))}
	case ir.Read: // the type is part of the event, since a value that suits one may be a fault for another
		step.Value = s.Free("input", stmt.Dst.Type, s.Parts[Events])
		s.Parts[Events] = s.Fun("read "+stmt.Dst.Type.String(), Int, s.Parts[Events])
		s.Set(stmt.Dst.Var, step.Value)
	case ir.Write:
		s.Parts[Events] = s.Fun("write "+stmt.Src.Type.String(), Int, s.Parts[Events], step.Value)
	case ir.Return:
		s.Parts[Result] = s.Int(0)
		if step.Value != nil {
			s.Parts[Result] = s.cell(step.Value)
		}
	case ir.Cond:
		step.Value = s.Truth(step.Value)
	}
	return step
}

func (s *State) extents(shape *ir.Expr) (extents []*Term, ok *Term) {
	extents, ok = s.evalAll(shape.Args)
	for _, extent := range extents {
		ok = s.And(ok, s.Le(s.Int(0), extent))
	}
	return extents, ok
}

func (s *State) declare(stmt ir.Stmt) (ok *Term) {
	extents, ok := s.extents(stmt.Src)
	s.Zero(stmt.Dst.Var)
	s.SetExtents(stmt.Dst.Var, extents)
	return ok
}

func (s *State) allocate(stmt ir.Stmt) (ok *Term) {
	extents, ok := s.extents(stmt.Src)
	size, next := s.Int(1), s.Parts[Next]
	for _, extent := range extents {
		size = s.Mul(size, extent)
	}
	block := s.Given(next, s.And(s.Lt(s.Int(0), next), s.Freeable(next)))
	s.Parts[Sizes] = s.Store(s.Parts[Sizes], block, size)
	s.Parts[Heap] = s.Store(s.Parts[Heap], block, s.zeros())
	s.Parts[Next] = s.Add(next, s.Int(1))
	s.Set(stmt.Dst.Var, s.pair(block, s.Int(0)))
	return ok
}

// Unused says that the block which `new` makes next does not exist yet. It holds until a run faults.
func (s *State) Unused() *Term { return s.Lt(s.Select(s.Parts[Sizes], s.Parts[Next]), s.Int(0)) }

// Freeable says that a block is, or will be, a result of `new`.
func (t *Terms) Freeable(block *Term) *Term { return t.Fun("freeable", Bool, block) }

func (s *State) free(p *Term) (ok *Term) {
	block, offset := s.Split(p)
	zero, sizes := s.Int(0), s.Parts[Sizes]
	s.Parts[Sizes] = s.Store(sizes, block, s.Int(-1))
	return s.And(s.Lt(zero, block), s.Freeable(block), s.Eq(offset, zero), s.Le(zero, s.Select(sizes, block)))
}

func (s *State) call(stmt ir.Stmt) (ok *Term) {
	args, ok := s.evalAll(stmt.Src.Args)
	for _, arg := range stmt.Src.Args {
		if arg.Type.Kind == ir.Array {
			args = append(args, s.Extents(arg.Var)...)
		}
	}
	run := s.Fun("call "+stmt.Src.Callee.Name, Int, append(args, s.Parts[:Result]...)...)
	for part, old := range s.Parts[:Result] {
		s.Parts[part] = s.Fun("after call", old.Sort, run, s.Int(int64(part)))
	}
	for k, arg := range stmt.Src.Args {
		if arg.Type.Kind == ir.Array {
			s.Set(arg.Var, s.Fun("array after call", Cells, run, s.Int(int64(k))))
		}
	}
	if stmt.Dst != nil {
		s.Set(stmt.Dst.Var, s.Free("result of call", stmt.Dst.Type, run))
	}
	return s.And(ok, s.Fun("call is fine", Bool, run))
}
