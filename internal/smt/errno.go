package smt

import (
	"transcheck/ir"
	"transcheck/ir/interp"
)

// In C, sqrt and log set errno, which another file may read. The sign of the events records whether one has done so
// since the last event. To set it is idempotent and commutes with itself, so a proof may still share such operations
// and reorder them, but cannot add or drop one, or move it past a call.

// NoteMathErrors records the errors that evaluating e, which may be nil, reports in errno.
func (s *State) NoteMathErrors(e *ir.Expr) { s.noteError(s.mathError(e)) }

// NoteErrorsOfCall records those of a callee whose run depends on its arguments alone.
func (s *State) NoteErrorsOfCall(call *ir.Expr) {
	args, _ := s.Arguments(call)
	s.noteError(s.Fun("error in "+calleeName(call), Bool, args...))
}

func (s *State) noteError(happens *Term) {
	if happens == s.False {
		return
	}
	events := s.Parts[Events]
	s.Parts[Events] = s.Ite(s.And(happens, s.Lt(events, s.Int(0))), s.neg(events), events)
}

// mathError says that evaluating e sets errno.
func (s *State) mathError(e *ir.Expr) *Term {
	happens := s.False
	if e == nil {
		return happens
	}
	for i, arg := range e.Args {
		inArgument := s.mathError(arg)
		if i == 1 && inArgument != s.False && (e.Op == ir.OpAnd || e.Op == ir.OpOr) {
			first, _ := s.Eval(e.Args[0])
			inArgument = s.And(inArgument, s.Eq(s.Truth(first), s.Bool(e.Op == ir.OpAnd)))
		}
		happens = s.Or(happens, inArgument)
	}
	if !interp.MaySetErrno(e) {
		return happens
	}
	args, _ := s.evalAll(e.Args)
	known := *e
	known.Args = make([]*ir.Expr, len(args))
	for i, arg := range args {
		known.Args[i] = e.Args[i]
		if of := e.Args[i].Type; arg.form == literal && of.IsFloat() {
			known.Args[i] = &ir.Expr{Op: ir.OpConst, Type: of, Bits: arg.number.Uint64()}
		}
	}
	if !interp.MaySetErrno(&known) {
		return happens
	}
	name := e.Op.String() + " " + e.Args[0].Type.String()
	if e.Op == ir.OpCall {
		name = calleeName(e)
	}
	return s.Or(happens, s.Fun("error in "+name, Bool, args...))
}
