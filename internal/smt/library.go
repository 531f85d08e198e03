package smt

import (
	"fmt"
	"strings"

	"transcheck/ir"
	"transcheck/ir/libc"
)

// callLibrary executes a call to the C library, given the values of its arguments. It returns a nil ok for a function
// that is to be taken for an unknown one.
func (s *State) callLibrary(call *ir.Expr, args []*Term) (result, ok *Term) {
	f := libc.Lookup(call.Callee.Name)
	size := func(i int) *Term { // an argument of the type size_t
		if call.Args[i].Type.IsUnsigned() {
			return args[i]
		}
		return s.wrap(ir.Basic(ir.U64), args[i])
	}
	switch {
	case len(args) < f.Arity() || len(args) > f.Arity() && !f.Variadic:
	case f.Name == "memset":
		return args[0], s.fill(s.target(call.Args[0], args[0]), args[1], size(2))
	case f.Name == "memcpy" || f.Name == "memmove":
		to, from := s.target(call.Args[0], args[0]), s.target(call.Args[1], args[1])
		return args[0], s.copyBytes(to, from, size(2), f.Name == "memcpy" && !s.AreSeparate(call.Args[0], call.Args[1]))
	case f.Name == "malloc":
		return s.allocateOrFail(size(0), s.unset()), s.True
	case f.Name == "calloc":
		return s.allocateOrFail(s.Mul(size(0), size(1)), s.zeros()), s.True
	case f.Name == "free":
		block, _ := s.Split(args[0])
		isNil, kept := s.Eq(s.Host(block), s.Int(0)), s.Clone()
		ok = s.free(args[0])
		s.Merge(isNil, kept)
		return nil, s.Or(isNil, ok)
	case TouchesOnlyArguments(call.Callee):
		return s.callOnArguments(f, call, args)
	}
	return nil, nil
}

// callOnArguments takes a call for an unknown function of its arguments and of the objects that they lead to.
func (s *State) callOnArguments(f *libc.Function, call *ir.Expr, args []*Term) (result, ok *Term) {
	inputs, targets := args, map[int]address{}
	for i, e := range call.Args {
		if use := f.Use(i); isPointer(e) && use != libc.Value && use != libc.Stream {
			targets[i] = s.target(e, args[i])
			inputs = append(inputs, s.cellsAt(targets[i]), s.objectSize(targets[i]))
		}
	}
	run := s.Fun(calleeName(call), Int, inputs...)
	for i := range call.Args {
		if use := f.Use(i); use == libc.Writes || use == libc.Updates {
			s.setCells(targets[i], s.Fun("object after call", Cells, run, s.Int(int64(i))))
		}
	}
	if f.SetsErrno {
		s.changeErrno(run)
	}
	if f.Output {
		s.Parts[Events] = s.Fun("output", Int, s.Parts[Events], run)
		run = s.Parts[Events]
	}
	switch {
	case call.Type == nil:
	case f.Result == libc.IntoFirst:
		found := s.pair(targets[0].block, s.Fun("offset of result", Int, run))
		result = s.Ite(s.Fun("result is null", Bool, run), s.Int(0), found)
	default:
		result = s.Free("result of call", call.Type, run)
	}
	if f.Math != nil {
		return result, s.True
	}
	return result, s.Fun("call is fine", Bool, run)
}

// changeErrno lets errno, if the programs have it, depend on some cause.
func (s *State) changeErrno(cause *Term) {
	if s.errno != nil {
		at := s.addressOf(s.errno)
		s.setCells(at, s.Fun("errno after call", Cells, cause, s.cellsAt(at)))
	}
}

// calleeName is the same for two calls only if they run the same code on the same values of their arguments.
func calleeName(call *ir.Expr) string {
	callee := call.Callee
	var name strings.Builder
	switch {
	case callee.Identity != "":
		fmt.Fprintf(&name, "unmodelled %q", callee.Identity)
	case callee.Indirect:
		name.WriteString("indirect call")
	case callee.Library:
		name.WriteString("library " + libc.Lookup(callee.Name).Name)
	case callee.Opaque != "":
		name.WriteString("outside " + callee.Name)
	default:
		name.WriteString("call " + callee.Name)
	}
	for i, arg := range call.Args {
		if callee.Opaque != "" || i >= len(callee.Params) {
			isExtra := callee.Variadic && !callee.Library || callee.Library && i >= libc.Lookup(callee.Name).Arity()
			name.WriteString(" " + passedAs(arg, isExtra))
		}
	}
	if callee.Opaque != "" && callee.Result != nil {
		name.WriteString(" -> " + layoutText(callee.Result))
	}
	return name.String()
}

// passedAs names the type of an argument as far as it matters. A parameter converts an int to its own width, so only
// the extra arguments of a variadic function keep theirs.
func passedAs(arg *ir.Expr, isExtra bool) string {
	switch {
	case isPointer(arg):
		return "pointer"
	case arg.Type == ir.Int64Type && isExtra:
		return arg.Type.String()
	}
	return layoutText(arg.Type.Element().Unbounded())
}

// mayUse says that the library may read or write some bytes.
func (s *State) mayUse(at address, length *Term, writes bool) *Term {
	none := s.And(s.Eq(length, s.Int(0)), s.uncertain("using no bytes", at.block, at.offset))
	return s.And(s.Or(s.holds(at, length), none), s.permits(at, length, writes), s.wholeOrUncertain(at, length, writes))
}

// wholeOrUncertain covers the bytes of a run that fill no granule, of which [State.permits] says too little.
func (s *State) wholeOrUncertain(at address, length *Term, writes bool) *Term {
	if isNumber(length, 0) || s.permits(at, s.Int(1), writes) == s.True {
		return s.True
	}
	return s.Or(s.wholeGranules(at.offset, length), s.uncertain("using parts of granules", at.block, at.offset, length, s.Bool(writes)))
}

func (f *Frame) wholeGranules(numbers ...*Term) *Term {
	whole := f.True
	for _, x := range numbers {
		whole = f.And(whole, f.multipleOf(x, f.granule))
	}
	return whole
}

// changeBytes makes a fill or a copy. Its effect is exact if it covers whole granules, and else an unknown function.
func (s *State) changeBytes(how string, to address, length, whole *Term, source ...*Term) {
	if isNumber(length, 0) {
		return
	}
	cells := s.cellsAt(to)
	partly := s.Fun("partly "+how, Cells, append([]*Term{cells, to.offset, length}, source...)...)
	s.setCells(to, s.Ite(whole, s.changeRun(how, cells, to.offset, length, source...), partly))
}

func (s *State) fill(to address, value, length *Term) (ok *Term) {
	character := ir.Basic(ir.I8)
	data := s.encode(character, s.wrap(character, value))[0] // for a larger granule, the byte repeated
	s.changeBytes(filledRun, to, length, s.wholeGranules(to.offset, length), s.makeCell(s.Int(0), data))
	return s.mayUse(to, length, true)
}

func (s *State) copyBytes(to, from address, length *Term, checksOverlap bool) (ok *Term) {
	ok = s.And(s.mayUse(from, length, false), s.mayUse(to, length, true))
	if checksOverlap {
		ontoItself := s.And(s.Eq(to.offset, from.offset), s.uncertain("copying onto itself", to.block, to.offset, length))
		ok = s.And(ok, s.Or(s.apart(to, from, length), ontoItself))
	}
	s.changeBytes(copiedRun, to, length, s.wholeGranules(to.offset, from.offset, length), s.cellsAt(from), from.offset)
	return ok
}

// allocateOrFail is malloc. Whether it fails depends on the allocations so far and on the size.
func (s *State) allocateOrFail(size, cells *Term) (pointer *Term) {
	attempt := s.Fun("allocation", Int, s.Parts[Next], size)
	fails := s.Fun("allocation fails", Bool, attempt)
	s.changeErrno(attempt)
	return s.Ite(fails, s.Int(0), s.newBlock(s.Ite(fails, s.Int(-1), size), cells))
}
