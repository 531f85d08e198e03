package lower

import (
	"cmp"
	"math"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// variable returns that of an object.
func (r *reader) variable(o *tree.Object) *ir.Var {
	if o.Storage == tree.Static {
		return r.global(r.unit.globals[o])
	}
	return r.local(o)
}

// local returns the variable of a local object, which it makes on first use. An unsigned or narrow index is an int,
// so that a loop in which it does not wrap is a counted one.
func (r *reader) local(o *tree.Object) *ir.Var {
	if v := r.VarOf[o]; v != nil {
		return v
	}
	t := cmp.Or(r.typeOf(o.Type), ir.Basic(ir.U8))
	if r.findings.indices[o] {
		t = ir.IntType
	}
	if v := r.lastOf[o.Name]; v != nil && v.Type == t && r.mayShare(o) {
		inC := &r.Vars[v.ID]
		if last := inC.Objects[len(inC.Objects)-1]; r.mayShare(last) && last.Number == o.Number &&
			last.Scope.End <= o.Scope.Start {
			inC.Objects, r.VarOf[o] = append(inC.Objects, o), v
			return v
		}
	}
	v := r.addVar(cmp.Or(o.Name, "literal"), t, variableOf(o))
	v.Pos = ir.Pos(o.Scope.Start + 1)
	v.Restrict = r.unit.noAlias && t.Kind == ir.Pointer
	r.VarOf[o], r.lastOf[o.Name] = v, v
	return v
}

// mayShare reports whether o can have one variable with others of its name whose scopes lie apart from its own.
func (r *reader) mayShare(o *tree.Object) bool {
	return o.Type.Kind == tree.NumberType && !o.Escapes && !r.scopes.early[o] && r.Tree.Fixed == "" && r.host == nil &&
		o.Name != ""
}

// declarator reads the declaration of one name.
func (r *reader) declarator(s *tree.Stmt) {
	r.evaluateExtents(s.Extents, true)
	if o := s.Object; o != nil && o.Storage == tree.Local {
		r.create(o)
	}
}

// evaluateExtents finds the counts of some arrays. Each is saved unless it keeps its value as long as the type is in use.
// With checked, one that is not positive is a fault.
func (r *reader) evaluateExtents(extents []*tree.Expr, checked bool) {
	for _, e := range extents {
		v := r.value(e)
		if !v.typ.IsInteger() { // the parser lets that pass
			v = r.convertTo(v, tree.TypeOf(csyntax.Long))
		}
		if !r.isStable(v.expr) {
			v = r.keep(v)
			r.steps[len(r.steps)-1].implicit = true
		}
		extent := mathematical(v.expr)
		r.extents[e] = extent
		if positive := r.within(extent, ir.IntConst(1), ir.IntConst(math.MaxInt64)); checked && positive != extent {
			r.evaluate(value{positive, v.typ})
			r.steps[len(r.steps)-1].implicit = true
		}
	}
}

// isStable reports whether e is made of constants and of variables that are never changed.
func (r *reader) isStable(e *ir.Expr) bool {
	return !e.Any(func(part *ir.Expr) bool {
		if part.Var == nil || part.Var.Constant() != nil {
			return readsMemory(part)
		}
		objects := r.Vars[part.Var.ID].Objects
		return part.Var.Global != nil || len(objects) == 0 || objects[len(objects)-1].Assigned
	})
}

// create reads the declaration of a local object, or a compound literal.
func (r *reader) create(o *tree.Object) {
	target := value{r.local(o).Ref, o.Type}
	exists := r.scopes.early[o] && o.Escapes // and pointers to it stay valid
	if o.Type.Restrict {
		r.caveat("the pointer " + o.Name + " is restricted within its block")
	}
	if o.Initializer == nil || isLeftUnset(o) {
		if !exists {
			r.unset(o, false)
		}
		return
	}
	modelled := o.Initializer.Why == "" && o.Why == ""
	whole := modelled && len(o.Init) == 1 && len(o.Init[0].Path) == 0
	switch {
	case whole && !exists && usesItself(o):
		r.unset(o, true)
	case whole:
	case exists:
		r.clear(target)
	default:
		r.do(ir.Declaration(target.expr.Var, false))
	}
	if !modelled {
		r.unmodelled(o.Initializer, cmp.Or(o.Initializer.Why, o.Name+" "+o.Why), false, ir.Address(target.expr))
		return
	}
	r.orderMatters(o.Initializer, o.Initializer.Kids...)
	for _, element := range o.Init {
		r.assign(r.partAt(target, element.Path), element.Value)
	}
}

// isLeftUnset reports whether o is declared as in `int x = x`, which to gcc only silences a warning.
func isLeftUnset(o *tree.Object) bool {
	return len(o.Init) == 1 && o.Type.IsScalar() && o.Init[0].Value.Bare().Object == o
}

// usesItself reports whether an object is named in its own initializer.
func usesItself(o *tree.Object) (found bool) {
	o.Initializer.Walk(func(e *tree.Expr) { found = found || e.Object == o })
	return found
}

// clear sets the bytes of an object to zero.
func (r *reader) clear(object value) {
	size, _ := object.expr.Type.Size()
	args := []*ir.Expr{ir.Address(object.expr), ir.IntConst(0), as(ir.Basic(ir.U64), ir.IntConst(size))}
	callee := r.unit.library("memset", ir.VoidPointer)
	r.do(ir.Stmt{Kind: ir.Call, Src: &ir.Expr{Op: ir.OpCall, Type: callee.Result, Callee: callee, Args: args}})
}

// partAt returns the element or the member of a place that a path leads to.
func (r *reader) partAt(place value, path []int64) value {
	for _, i := range path {
		if place.typ.Kind == tree.ArrayType {
			place = value{ir.Index(place.expr, ir.IntConst(i)), place.typ.Elem}
		} else {
			m := place.typ.Record.Members[i]
			place = value{ir.Member(place.expr, r.unit.fields[m]), m.Type}
		}
	}
	return place
}
