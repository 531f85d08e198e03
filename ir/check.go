package ir

import (
	"fmt"
	"slices"

	"transcheck/internal/words"
	"transcheck/ir/internal/fault"
)

// CheckStmt types a statement of a function with that signature, as [CheckExpr] does an expression.
func CheckStmt(sig *Signature, s Stmt) (typed Stmt, err error) {
	if f := fault.Catch(func() { typed = (&checker{sig: sig}).stmt(s) }); f != nil {
		return Stmt{}, f
	}
	return typed, nil
}

// A checker types statements and expressions. It changes them in place only while their function is loading.
type checker struct {
	sig *Signature
	fn  *Func // the function that is loading, or nil
	pos Pos   // of the statement, for what has no position of its own
}

func (c *checker) fail(at *Expr, format string, args ...any) {
	if at != nil && at.Pos != 0 {
		fault.Raise(at.Pos, format, args...)
	}
	fault.Raise(c.pos, format, args...)
}

// describe names an expression and its type for a message.
func describe(e *Expr) string {
	if e.Op == OpConst && e.Type.Kind == Pointer {
		return "`nil`"
	}
	return fmt.Sprintf("%s (%s)", fault.Quote(e.String()), e.Type)
}

func (c *checker) parameters() {
	for _, v := range c.sig.Params {
		c.pos = v.Pos
		c.pointeeExtents(v.Type)
		for t := v.Type; t.Kind == Array; t = t.Elem {
			if t.Extent.Any(readsMemory) {
				c.fail(t.Extent, "a parameter's extent cannot read an array or follow a pointer")
			}
			t.Extent = c.integer(t.Extent, "an extent")
		}
	}
}

var nouns = map[Kind]string{Pointer: "pointer", Struct: "structure"}

func (c *checker) stmt(s Stmt) Stmt {
	switch s.Kind {
	case Assign:
		s.Dst = c.place(s.Dst)
		s.Src = c.assigned(s.Dst, c.value(s.Src))
	case Call:
		s.Src = c.call(s.Src)
		if s.Dst != nil {
			if s.Src.Type == nil {
				failNoResult(s.Src)
			}
			c.assigned(c.target(s.Dst), s.Src)
		}
	case New:
		s.Src = c.assigned(c.target(s.Dst), c.extents(s.Src))
	case Declare:
		s.Src = c.declaration(s)
	case Read:
		if t := c.target(s.Dst).Type; t.Kind == Pointer || t.Kind == Struct {
			c.fail(nil, "cannot read the %s %s", nouns[t.Kind], describe(s.Dst))
		}
	case Write:
		if v := s.Src.Var; v != nil && v.Global != nil && v.Name[0] == '"' {
			c.fail(nil, "`write` takes a number or a bool, not a string")
		}
		s.Src = c.value(s.Src)
		if t := s.Src.Type; t.Kind == Pointer || t.Kind == Struct {
			c.fail(s.Src, "cannot write the %s %s", nouns[t.Kind], describe(s.Src))
		}
	case Free:
		s.Src = c.value(s.Src)
		if s.Src.Type.Kind != Pointer {
			c.fail(s.Src, "`free` takes a pointer, not %s", describe(s.Src))
		}
	case Return:
		s.Src = c.result(s.Src)
	case Cond:
		s.Src = c.condition(s.Src)
	}
	if c.sig != nil && c.sig.hidden != nil {
		s.Walk(c.refuseHidden)
	}
	return s
}

// refuseHidden refuses a builtin or a sized literal whose text would read as a call of the program's own function.
func (c *checker) refuseHidden(e *Expr) {
	name := e.Op.String()
	if e.Op == OpConst || e.Op == OpConvert {
		name = e.Type.String()
	}
	if slices.Contains(c.sig.hidden, name) {
		c.fail(e, "%s needs the builtin `%s`, which a function of the program hides", fault.Quote(e.String()), name)
	}
}

func failNoResult(call *Expr) {
	fault.Raise(call.Pos, "%s returns no value", fault.Quote(call.Callee.Name))
}

// target checks the variable that a statement other than an assignment sets.
func (c *checker) target(dst *Expr) *Expr {
	if dst.Op != OpVar {
		c.fail(dst, "%s is not a variable", fault.Quote(dst.String()))
	}
	return c.place(dst)
}

func (c *checker) place(dst *Expr) *Expr {
	switch {
	case dst.Op == OpVar && dst.Type.Kind == Array:
		c.fail(nil, "the array %s cannot be assigned whole", fault.Quote(dst.Var.Name))
	case dst.Op == OpVar && dst.Var.Global != nil && dst.Var.Global.Const:
		c.fail(nil, "%s is a constant", fault.Quote(dst.Var.Name))
	case !dst.Op.IsPlace():
		c.fail(dst, "cannot assign to %s", fault.Quote(dst.String()))
	}
	return c.value(dst)
}

func (c *checker) assigned(dst, src *Expr) *Expr {
	fit := coerce(src, dst.Type)
	if fit == nil {
		c.fail(src, "cannot assign %s to %s%s", describe(src), describe(dst), c.advice(dst, src))
	}
	return fit
}

// advice says how two numbers of different types might be brought together.
func (c *checker) advice(x, y *Expr) string {
	if !isNumber(x.Type) || !isNumber(y.Type) || c.fn == nil {
		return ""
	}
	for _, n := range c.fn.Nodes {
		if n.Dst != x || x.Op != OpVar || int(x.Var.ID) < len(c.sig.Params) {
			continue
		}
		if n.Kind == Assign && n.Src.Op == OpConst && n.Src.Type == IntType && y.Type == FloatType {
			return fmt.Sprintf("; line %d made `%s` an int: did you mean `%s.0` there?", n.Line, x, n)
		}
		break
	}
	return "; convert one with `" + x.Type.String() + "(…)` or `" + y.Type.String() + "(…)`"
}

func (c *checker) declaration(s Stmt) *Expr {
	if s.Dst.Op != OpVar || s.Src.Op != OpShape {
		c.fail(nil, "`var` takes a variable and a type")
	}
	v := s.Dst.Var
	if v.Global != nil {
		c.fail(nil, "%s is a global, and cannot be declared anew", fault.Quote(v.Name))
	}
	c.pointeeExtents(s.Src.Type)
	if !v.Type.sameStorage(s.Src.Type, false) {
		c.fail(s.Src, "%s is already declared as %s", fault.Quote(v.Name), v.Type)
	}
	if v.Type.Kind == Array && c.isParameter(v) {
		c.fail(nil, "the array %s is a parameter, and cannot be declared anew", fault.Quote(v.Name))
	}
	shape := c.extents(s.Src)
	if c.fn != nil {
		v.MayBeUnset = v.MayBeUnset || shape.IsUnset()
		for i, t := 0, shape.Type; t.Kind == Array; i, t = i+1, t.Elem {
			t.Extent = shape.Args[i]
		}
	}
	return shape
}

func (c *checker) extents(e *Expr) *Expr {
	made := e
	for i, arg := range e.Args {
		made = c.setArg(made, e, i, c.integer(arg, "an extent"))
	}
	return made
}

func (c *checker) result(e *Expr) *Expr {
	if e == nil {
		return nil
	}
	e = c.value(e)
	if c.sig.Result == nil {
		c.fail(e, "%s has no result type; did you mean `func %s(…) -> %s`?", fault.Quote(c.sig.Name), c.sig.Name, e.Type)
	}
	fit := coerce(e, c.sig.Result)
	if fit == nil {
		c.fail(e, "%s returns %s, not %s", fault.Quote(c.sig.Name), c.sig.Result, describe(e))
	}
	return fit
}

// passed is like coerce, but a pointer to an array takes the extents of its parameter.
func passed(arg *Expr, param *Type) *Expr {
	if t := arg.Type; t.Kind == Pointer && param.Kind == Pointer && t.Elem != nil && t.Elem.sameStorage(param.Elem, false) {
		return arg
	}
	return coerce(arg, param)
}

func (c *checker) call(e *Expr) *Expr {
	if e.Op != OpCall {
		c.fail(e, "the value of %s is not used", fault.Quote(e.String()))
	}
	sig, made := e.Callee, e
	if sig.Opaque == "" && (len(e.Args) < len(sig.Params) || len(e.Args) > len(sig.Params) && !sig.Variadic) {
		c.fail(e, "%s takes %s, not %d", fault.Quote(sig.Name), words.Count(len(sig.Params), "argument"), len(e.Args))
	}
	var arrays map[*Var]bool
	for i, arg := range e.Args {
		if arg.Op != OpVar {
			arg = c.value(arg)
		} else if arg.Type.Kind == Array && sig.Opaque == "" {
			if arg.Var.Global != nil || arg.Var.MayBeUnset {
				c.fail(e, "%s is no plain array; pass a pointer into it", fault.Quote(arg.Var.Name))
			}
			if arrays[arg.Var] {
				c.fail(e, "the array %s is passed twice; two array parameters never overlap", fault.Quote(arg.Var.Name))
			}
			if arrays == nil {
				arrays = map[*Var]bool{}
			}
			arrays[arg.Var] = true
		}
		if i < len(sig.Params) {
			param, given := sig.Params[i], arg
			arg = passed(given, param.Type)
			if arg == nil {
				c.fail(e, "%s takes %s for `%s`, not %s", fault.Quote(sig.Name), param.Type, param.Name, describe(given))
			}
		}
		made = c.setArg(made, e, i, arg)
	}
	return c.setType(made, e, sig.Result)
}
