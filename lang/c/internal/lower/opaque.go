package lower

import (
	"fmt"
	"hash/fnv"
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// opaque reads e, which has no model, as one call. The result goes to target, a variable, unless that is void.
//
// The call is named for the first function that e calls and for a hash of e's form, so that two files agree on
// the name only where they agree on the expression.
func (r *reader) opaque(e *tree.Expr, target value, why unmodelled) {
	r.holdsOpaque = true
	var named, changed []*tree.Object
	stem, form := "", fnv.New32a()
	e.Walk(func(part *tree.Expr) {
		_, _ = fmt.Fprint(form, part.Kind, len(part.Kids), part.Op, part.Number, part.Bits,
			part.Words) // a hash takes all
		switch o := part.Object; {
		case part.Changes() || part.Kind == tree.Unary && part.Op == "&":
			changed = append(changed, part.Kids[0].Bare().Object)
		case o != nil:
			_, _ = fmt.Fprint(form, o.Name)
			if o.Storage == tree.Function && stem == "" {
				stem = o.Name
			}
			if r.VarOf[o] != nil && !slices.Contains(named, o) {
				named = append(named, o)
			}
		}
	})
	for _, o := range r.shared {
		if (o.Storage != tree.Local || o.Scope.Holds(r.at)) && !slices.Contains(named, o) {
			named = append(named, o)
		}
	}
	call := &ir.Expr{Op: ir.OpCall}
	for _, o := range named {
		call.Args = append(call.Args, r.passed(o, slices.Contains(changed, o)))
	}
	if target.number != 0 {
		call.Type = target.expr.Type
		_, _ = fmt.Fprint(form, target.number, call.Type)
	}
	if stem == "" {
		stem = "opaque"
	}
	call.Callee = r.unit.bodilessFunc(fmt.Sprintf("%s_%08x", stem, form.Sum32()), call.Type, string(why))
	r.do(ir.Stmt{Kind: ir.Call, Dst: target.expr, Src: call})
	r.known = append(r.known, &Spelling{Span: e.Span, Expr: call, Precedence: e.Precedence()})
}

// passed returns how an opaque call is given an object: by its address if the call may change it.
func (r *reader) passed(o *tree.Object, changed bool) *ir.Expr {
	v := r.VarOf[o]
	if v.Type.Kind != ir.Array && (changed || o.Escapes || o.Storage == tree.Static && !o.Const) {
		return &ir.Expr{Op: ir.OpAddr, Type: ir.PointerTo(v.Type), Args: []*ir.Expr{v.Ref}}
	}
	return v.Ref
}

func (u *unit) bodilessFunc(name string, result *ir.Type, why string) *ir.Signature {
	if u.bodiless[name] == nil {
		u.bodiless[name] = &ir.Signature{Name: u.funcName(name), Result: result, Index: -1, Opaque: why}
	}
	return u.bodiless[name]
}

// effect reads an expression statement.
func (r *reader) effect(e *tree.Expr) {
	why := r.try(func() { r.discard(e) })
	if why == "" {
		return
	}
	if a := e.Bare(); a.Kind == tree.Assign && a.Op == "" {
		o := a.Kids[0].Bare().Object
		if v := r.VarOf[o]; v != nil && v.Type.Kind != ir.Array {
			r.opaque(a.Kids[1], value{expr: v.Ref, number: o.Number}, why)
			return
		}
	}
	r.opaque(e, value{}, why)
}

// result reads a full expression whose value is wanted as a number of some type.
func (r *reader) result(e *tree.Expr, to csyntax.Number) (made *ir.Expr) {
	if why := r.try(func() { made = r.convert(r.value(e), to) }); why != "" {
		made = r.temporary(to)
		r.opaque(e, value{expr: made, number: to}, why)
	}
	return made
}
