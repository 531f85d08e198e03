package smt

import (
	"cmp"

	"transcheck/ir"
)

// Eval returns the value of an expression, and says that it does not fault. The value of one that does is arbitrary.
func (s *State) Eval(e *ir.Expr) (value, ok *Term) {
	if s.layout != nil && e.Op.IsPlace() && !s.IsPlain(e) && (e.Op != ir.OpVar || e.Var.Constant() == nil) {
		at, found := s.locate(e, false)
		value, ok = s.load(at, e.Type)
		return value, s.And(found, ok)
	}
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
		if flag := s.SetFlag(e.Var); flag != nil {
			return s.Get(e.Var), s.Get(flag)
		}
		return s.Get(e.Var), s.True
	case ir.OpFunc:
		return s.pair(s.static("function "+e.Callee.Name, nil).block, s.Int(0)), s.True
	case ir.OpWithin:
		value, ok = s.Eval(e.Args[0])
		return value, s.And(ok, s.within(e, value))
	case ir.OpAddr:
		if s.layout != nil {
			return s.addressValue(e.Args[0])
		}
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
	switch {
	case s.layout != nil && isPointer(e.Args[0]):
		value, ok = s.pointerOp(e, x, y)
	case (e.Op == ir.OpSub || e.Op.IsOrdering()) && isPointer(e.Args[1]):
		value, ok = s.relateCells(e, x, y)
	default:
		value, ok = s.operate(e, x, y)
	}
	return value, s.And(xOK, yOK, ok)
}

// relateCells subtracts or orders two pointers. Numbered cells say only that their distance is zero just if they are
// equal.
func (s *State) relateCells(e *ir.Expr, x, y *Term) (value, ok *Term) {
	op := e.Op
	if op == ir.OpGt || op == ir.OpGe {
		op, x, y = op.Mirrored(), y, x
	}
	zero, same := s.Int(0), s.Eq(x, y)
	distance := s.Free("distance of pointers", ir.IntType, x, y)
	ok = s.And(s.uncertain("comparing "+op.String(), x, y, s.Parts[Sizes]), s.Or(same, s.Not(s.Eq(distance, zero))))
	value = s.Ite(same, zero, distance)
	if op != ir.OpSub {
		value = s.compare(op, ir.IntType, value, zero)
	}
	return value, ok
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

// Assign stores a value in a place, and says that the place exists and that the value fits it.
func (s *State) Assign(place *ir.Expr, value *Term) (ok *Term) {
	return s.And(s.Fits(place.Type, value), s.put(place, value))
}

func (s *State) put(place *ir.Expr, value *Term) (ok *Term) {
	if s.layout != nil && !s.IsPlain(place) {
		at, ok := s.locate(place, false)
		return s.And(ok, s.store(at, place.Type, value))
	}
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
	if flag := s.SetFlag(place.Var); flag != nil {
		s.Set(flag, s.True)
	}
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
		apart := s.copiesApart(stmt)
		return Step{OK: s.And(step.OK, apart, s.Assign(stmt.Dst, step.Value))}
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
		step.OK = s.put(stmt.Dst, step.Value)
	case ir.Write:
		s.Parts[Events] = s.Fun("write "+stmt.Src.Type.Unbounded().String(), Int, s.Parts[Events], step.Value)
	case ir.Return:
		s.setResult(step.Value)
	case ir.Cond:
		step.Value = s.Truth(step.Value)
	}
	return step
}

// setResult takes the value of a `return`, or nil. Whether it fits the type of the result is for the caller to say.
func (s *State) setResult(value *Term) {
	s.Parts[Result] = s.Int(0)
	if value == nil {
		return
	}
	if value.Sort == Cells {
		s.Set(s.structResult, value)
	} else {
		s.Parts[Result] = s.cell(value)
	}
	if s.layout != nil {
		s.Set(s.resultIsSet, s.True)
	}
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
	s.SetExtents(stmt.Dst.Var, extents)
	s.reset(stmt.Dst.Var, stmt.Src.IsUnset(), s.layout != nil && s.renewing[stmt.Src])
	return ok
}

func (s *State) allocate(stmt ir.Stmt) (ok *Term) {
	extents, ok := s.extents(stmt.Src)
	size := s.Int(1)
	if s.layout != nil {
		size = s.bytesIn(stmt.Src.Type.Elem, nil)
	}
	for _, extent := range extents {
		size = s.Mul(size, extent)
	}
	return s.And(ok, s.put(stmt.Dst, s.newBlock(size, s.zeros())))
}

// newBlock returns the pointer to a block that may be freed.
func (s *State) newBlock(size, cells *Term) *Term {
	next := s.Parts[Next]
	fact := s.And(s.Lt(s.Int(0), next), s.Freeable(next))
	if s.layout != nil {
		fact = s.And(fact, s.Lt(s.Int(mostStatics), next), s.isOwn(next, nil))
	}
	block := s.Given(next, fact)
	s.Parts[Sizes] = s.Store(s.Parts[Sizes], block, size)
	s.Parts[Heap] = s.Store(s.Parts[Heap], block, cells)
	s.Parts[Next] = s.Add(next, s.Int(1))
	return s.pair(block, s.Int(0))
}

// Unused says that the block which `new` makes next does not exist yet. It holds until a run faults.
func (s *State) Unused() *Term { return s.Lt(s.Select(s.Parts[Sizes], s.Parts[Next]), s.Int(0)) }

// Freeable says that a block is, or will be, a result of `new`.
func (t *Terms) Freeable(block *Term) *Term { return t.Fun("freeable", Bool, block) }

func (s *State) free(p *Term) (ok *Term) {
	block, offset := s.Split(p)
	if s.layout != nil {
		s.Parts[Heap] = s.Store(s.Parts[Heap], block, s.unset())
		block = s.Host(block)
	}
	zero, sizes := s.Int(0), s.Parts[Sizes]
	s.Parts[Sizes] = s.Store(sizes, block, s.Int(-1))
	return s.And(s.Lt(zero, block), s.Freeable(block), s.Eq(offset, zero), s.Le(zero, s.Select(sizes, block)))
}

func (s *State) call(stmt ir.Stmt) (ok *Term) {
	args, ok := s.Arguments(stmt.Src)
	var result, fine *Term
	if stmt.Src.Callee.Library && s.layout != nil {
		result, fine = s.callLibrary(stmt.Src, args)
	}
	if fine != nil {
		if stmt.Dst != nil {
			fine = s.And(fine, s.Assign(stmt.Dst, result))
		}
		return s.And(ok, fine)
	}
	for _, contents := range s.restrictedContents() { // they are part of the outcome if the callee ends the program
		args = append(args, s.Get(contents))
	}
	run := s.Fun(calleeName(stmt.Src), Int, append(args, s.Parts[:Result]...)...)
	for part, old := range s.Parts[:Result] {
		s.Parts[part] = s.Fun("after call", old.Sort, run, s.Int(int64(part)))
	}
	for k, arg := range stmt.Src.Args {
		if arg.Type.Kind == ir.Array {
			s.Set(arg.Var, s.Fun("array after call", Cells, run, s.Int(int64(k))))
		}
	}
	return s.And(ok, s.finishCall(stmt, run))
}

// Arguments returns the values of the arguments of a call, and after them the extents of its arrays.
func (s *State) Arguments(call *ir.Expr) (args []*Term, ok *Term) {
	args, ok = s.evalAll(call.Args)
	for i, arg := range call.Args {
		if arg.Type.Kind == ir.Array {
			args = append(args, s.Extents(arg.Var)...)
		}
		if params := call.Callee.Params; i < len(params) && params[i].Type.IsBounded() && arg.Type.Kind == ir.Int {
			ok = s.And(ok, s.Fits(params[i].Type, args[i]))
		}
	}
	return args, ok
}

// CallPure executes a call as an unknown function of its arguments alone.
func (s *State) CallPure(stmt ir.Stmt) (ok *Term) {
	args, ok := s.Arguments(stmt.Src)
	return s.And(ok, s.finishCall(stmt, s.Fun(calleeName(stmt.Src), Int, args...)))
}

// finishCall takes the result of an unknown run of a callee, and says that the run does not go wrong.
func (s *State) finishCall(stmt ir.Stmt, run *Term) (ok *Term) {
	ok = s.Fun("call is fine", Bool, run)
	if stmt.Dst == nil {
		return ok
	}
	if stmt.Src.Callee.ResultUnset {
		ok = s.And(ok, s.Fun("call has a result", Bool, run))
	}
	return s.And(ok, s.Assign(stmt.Dst, s.Free("result of call", cmp.Or(stmt.Src.Type, stmt.Dst.Type), run)))
}
