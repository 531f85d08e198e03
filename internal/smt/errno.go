package smt

import (
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/libc"
)

// In C, sqrt and log set errno, which another file may read. The remainder of the events by errnoValues records what
// they have last stored there. To store one value twice is to store it once, so a proof may still share such operations,
// and reorder those that fail in one way only. It cannot add or drop one, or move it past a call.

// The remainders.
const (
	domainError = iota + 1
	rangeError
	memoryError
	errnoValues
)

// NoteMathErrors records the errors that evaluating e, which may be nil, reports in errno.
func (s *State) NoteMathErrors(e *ir.Expr) { s.noteMathErrors(e, s.True) }

func (s *State) noteMathErrors(e *ir.Expr, isEvaluated *Term) {
	if e == nil {
		return
	}
	for i, arg := range e.Args {
		inArgument := isEvaluated
		if i == 1 && (e.Op == ir.OpAnd || e.Op == ir.OpOr) && arg.Any(interp.MaySetErrno) {
			first, _ := s.Eval(e.Args[0])
			inArgument = s.And(isEvaluated, s.Eq(s.Truth(first), s.Bool(e.Op == ir.OpAnd)))
		}
		s.noteMathErrors(arg, inArgument)
	}
	if !interp.MaySetErrno(e) {
		return
	}
	args, _ := s.evalAll(e.Args)
	if interp.MaySetErrno(withLiterals(e, args)) {
		s.noteError(e, args, isEvaluated)
	}
}

// withLiterals returns e with each operand whose value is a float literal replaced by that.
func withLiterals(e *ir.Expr, values []*Term) *ir.Expr {
	made := *e
	made.Args = nil
	for i, arg := range e.Args {
		if values[i].form == literal && arg.Type.IsFloat() {
			arg = &ir.Expr{Op: ir.OpConst, Type: arg.Type, Bits: values[i].number.Uint64()}
		}
		made.Args = append(made.Args, arg)
	}
	return &made
}

// NoteErrorsOfCall records those of a callee whose run depends on its arguments alone.
func (s *State) NoteErrorsOfCall(call *ir.Expr) {
	args, _ := s.Arguments(call)
	s.noteError(call, args, s.True)
}

// noteError lets an operation or a call fail, depending on its arguments alone.
func (s *State) noteError(e *ir.Expr, args []*Term, isEvaluated *Term) {
	var name string
	if e.Op == ir.OpCall {
		name = calleeName(e)
	} else {
		name = e.Op.String() + " " + e.Type.String()
	}
	var isDomainError *Term
	switch interp.MathErrors(e) {
	case libc.DomainError:
		isDomainError = s.True
	case libc.RangeError:
		isDomainError = s.False
	default:
		isDomainError = s.Fun("domain error in "+name, Bool, args...)
	}
	fails := s.And(isEvaluated, s.Fun("error in "+name, Bool, args...))
	s.storeError(fails, s.Ite(isDomainError, s.Int(domainError), s.Int(rangeError)))
}

// NoteErrorOfAllocator records that a call may fail for want of memory, which replaces an earlier error.
func (s *State) NoteErrorOfAllocator() {
	s.storeError(s.Fun("error in an allocation", Bool, s.Parts[Next]), s.Int(memoryError))
}

func (s *State) storeError(fails, remainder *Term) {
	events := s.Parts[Events]
	cleared := s.Mul(s.Int(errnoValues), s.FloorDiv(events, errnoValues))
	s.Parts[Events] = s.Ite(fails, s.Add(cleared, remainder), events)
}
