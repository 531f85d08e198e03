package lower

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/libc"
	"transcheck/lang/c/internal/tree"
)

// call reads a call. If its result is needed, that goes to the variable into if it can, and else to a temporary.
// into may be nil.
func (r *reader) call(e *tree.Expr, into *ir.Expr, needed bool) value {
	if name := builtinOf(e); name != "" {
		return r.builtin(name, e)
	}
	if f := libraryFunction(e); f != nil {
		return r.libraryCall(f, e, into, needed)
	}
	start, o := r.begin(), e.Callee()
	if o == nil {
		r.orderMatters(e, e.Kids...)
		pointer := r.value(e.Kids[0]).expr
		args := append([]*ir.Expr{pointer}, r.passedToUnknown(r.arguments(e), e.Kids[0].Called())...)
		return r.finishCall(e, start, r.unit.indirect(r.unit.typeOf(e.Type, nil)), args, into, needed)
	}
	args := r.arguments(e)
	if o.Func == nil {
		return r.finishCall(e, start, r.unit.outside(o), r.passedToUnknown(args, e.Kids[0].Called()), into, needed)
	}
	callee := r.unit.defined[o.Func]
	passed := r.passedToUnknown(args, e.Kids[0].Called())
	for i, param := range o.Func.Params {
		passed[i] = r.parameterValue(args[i], param.Type, callee.Params[i].Type)
	}
	return r.finishCall(e, start, callee, passed, into, needed)
}

// arguments reads those of a call. Where their order may matter, it is gcc's: from the last to the first.
func (r *reader) arguments(e *tree.Expr) []value {
	exprs := e.Kids[1:]
	args := make([]value, len(exprs))
	if r.orderMatters(e, exprs...) {
		for i, arg := range slices.Backward(exprs) {
			args[i] = r.settled(r.value(arg))
		}
		return args
	}
	for i, arg := range exprs {
		args[i] = r.value(arg)
	}
	return args
}

// passed converts arguments, in place, as a function's type says, and returns them. A pointer keeps its own type.
func (r *reader) passed(args []value, called *tree.Type) []*ir.Expr {
	exprs := make([]*ir.Expr, len(args))
	for i, arg := range args {
		to := arg.typ.Promoted()
		if i < len(called.Params) && (called.Params[i].Kind != tree.PointerType || to.Kind != tree.PointerType) {
			to = called.Params[i]
		}
		if to.Kind == tree.NumberType || to.Kind != arg.typ.Kind {
			args[i] = value{r.stored(arg, to, r.unit.typeOf(to, nil)), to}
		}
		exprs[i] = args[i].expr
	}
	return exprs
}

// passedToUnknown is like passed, for a callee that is not the library's. A long that has no parameter goes as its 64
// bits, since the graph's ints have no width by which to tell `-1L` from `-1`.
func (r *reader) passedToUnknown(args []value, called *tree.Type) []*ir.Expr {
	exprs := r.passed(args, called)
	for i := len(called.Params); i < len(args); i++ {
		if t := args[i].typ; t.Kind == tree.NumberType && t.Number == csyntax.Long {
			exprs[i] = as(ir.Basic(ir.U64), exprs[i])
		}
	}
	return exprs
}

// parameterValue converts an argument for a parameter, which has the type t in the graph. A pointer to an array takes
// the callee's extents as it is passed.
func (r *reader) parameterValue(arg value, param *tree.Type, t *ir.Type) *ir.Expr {
	if !param.Varies() || t == ir.VoidPointer {
		return r.stored(arg, param, t)
	}
	if given := arg.expr.Type; given.Kind == ir.Pointer && given.Elem.Kind == ir.Array && given.Elem.Same(t.Elem) {
		return arg.expr
	}
	return pointerOrNull(r.unit.typeOf(param, nil), arg)
}

// finishCall adds the call for e, which began at a mark, and records its spelling.
func (r *reader) finishCall(e *tree.Expr, start mark, callee *ir.Signature, args []*ir.Expr, into *ir.Expr, needed bool) value {
	call := &ir.Expr{Op: ir.OpCall, Type: callee.Result, Callee: callee, Args: args}
	r.record(start, &Spelling{Span: e.Span, Expr: call, Type: e.Type, Precedence: e.Precedence()})
	if !needed || callee.Result == nil {
		r.do(ir.Stmt{Kind: ir.Call, Src: call})
		return value{}
	}
	t := e.Type.Decayed()
	if into == nil || !into.Type.Identical(callee.Result) {
		into = r.addVar("t", callee.Result, Variable{Type: t, Number: t.Number}).Ref
	}
	r.do(ir.Stmt{Kind: ir.Call, Dst: into, Src: call})
	if t.Varies() {
		return r.convertTo(value{into, t}, t)
	}
	return value{into, t}
}

// bodilessFunc returns the signature with a key, which it first makes if there is none.
func (u *unit) bodilessFunc(key string, create func() *ir.Signature) *ir.Signature {
	if u.bodiless[key] == nil {
		u.bodiless[key] = create()
		u.bodiless[key].Index = -1
	}
	return u.bodiless[key]
}

// bodilessName returns the name of a function that is defined elsewhere. It ends in `_` if it is taken or reserved.
func (u *unit) bodilessName(name string) string {
	if !u.funcNames.isFree(name) {
		name += "_"
	}
	return u.funcNames.name(name)
}

// signature returns what a pointer to a function leads to.
func (u *unit) signature(o *tree.Object) *ir.Signature {
	if o.Func != nil {
		return u.defined[o.Func]
	}
	name, _ := o.Standard()
	if f := libc.Lookup(name); f != nil && !f.Variadic && !usesStream(f) {
		return u.library(name, u.typeOf(o.Type.Elem, nil))
	}
	return u.outside(o)
}

func (u *unit) outside(o *tree.Object) *ir.Signature {
	return u.bodilessFunc("outside "+o.Name, func() *ir.Signature {
		name := o.Name
		if standard, _ := o.Standard(); libc.Lookup(standard) != nil {
			name += "_outside"
		}
		sig := &ir.Signature{
			Name: u.bodilessName(name), Shown: o.Name, Result: u.typeOf(o.Type.Elem, nil),
			Opaque: o.Name + " is not defined in this file",
			Pure:   o.Pure || libc.IsPure(o.Name), OfSystem: o.OfSystem,
		}
		if name != o.Name {
			sig.Opaque = "this use of " + o.Name + " is not one that is known"
		}
		u.Callees[sig] = o.Name
		return sig
	})
}

func (u *unit) library(name string, result *ir.Type) *ir.Signature {
	return u.bodilessFunc("library "+name, func() *ir.Signature {
		sig := &ir.Signature{Name: u.bodilessName(name), Shown: name, Result: result, Opaque: libc.Reason, Library: true}
		u.Callees[sig] = name
		return sig
	})
}

// indirect returns the signature of the calls through a pointer that have some result, which may be nil.
func (u *unit) indirect(result *ir.Type) *ir.Signature {
	name, key := "call", "indirect"
	if result != nil {
		key += " " + result.String()
		name += "_" + nameFor(result.String())
		if result.Kind == ir.Pointer {
			name += "_pointer"
		}
	}
	return u.bodilessFunc(key, func() *ir.Signature {
		return &ir.Signature{Name: u.funcNames.name(name), Result: result, Opaque: ir.IndirectReason, Indirect: true}
	})
}
