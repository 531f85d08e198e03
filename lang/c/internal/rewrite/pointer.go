package rewrite

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// This file prints variables, places and pointers that have no spelling. A graph does not tell `const char *` from
// `char *`, nor `long *` from `long long *`, so a pointer that comes to stand for another is cast to that one's type.

func (p *printer) variable(v *ir.Var) csyntax.Expr {
	if !p.isNew(v) && p.inC(v).Name == "" && !p.movable(v) {
		p.refuseAt(p.node, "the rewrite needs a name for a value that has none in C")
	}
	made := csyntax.Primary(p.name(v), p.number(v))
	if isNamedConstant(v) {
		made.Precedence = p.precedenceOf(v)
	}
	return made
}

// precedenceOf returns how tightly the text of a named constant binds, which its spellings show.
func (f *function) precedenceOf(constant *ir.Var) csyntax.Precedence {
	for _, site := range f.old.Sites {
		for _, s := range site.Known {
			if s.Expr == constant.Ref && len(s.Kids) == 0 {
				return s.Precedence
			}
		}
	}
	return csyntax.PrecComma
}

// memory returns a place, a pointer, or an operation on pointers.
func (p *printer) memory(e *ir.Expr) csyntax.Expr {
	switch {
	case e.Op == ir.OpFunc:
		return csyntax.Primary(p.calleeName(e.Callee), 0)
	case e.Op == ir.OpMember:
		return p.member(e)
	case e.Op == ir.OpDeref && e.Args[0].Op == ir.OpAdd:
		return p.memory(ir.Index(e.Args[0].Args[0], e.Args[0].Args[1]))
	case e.Op == ir.OpConvert && e.Type.Kind == ir.Pointer:
		return p.cast(p.plain(e.Args[0]), p.typeOf(e))
	case e.Type.Kind == ir.Pointer && e.Op.IsArithmetic():
		p.refuseAt(p.node, "`%s` may point outside its object, which C leaves undefined; write it as `&p[k]`", e)
	}
	return csyntax.Print(e, func(arg *ir.Expr) csyntax.Expr {
		if arg.Type.IsInteger() {
			return p.fitted(arg, nil, csyntax.Long).Expr
		}
		if arg.Op == ir.OpConst && !e.Op.IsComparison() { // a null pointer that is followed, in code that never runs
			return p.cast(csyntax.Integer(0), p.typeOf(arg))
		}
		return p.plain(arg)
	})
}

// member skips the anonymous structures on the way to a member.
func (p *printer) member(e *ir.Expr) csyntax.Expr {
	name, within := p.unit.Members[e.Field], e
	for within.Args[0].Op == ir.OpMember && p.unit.Members[within.Args[0].Field] == "" {
		within = within.Args[0]
	}
	if name == "" {
		p.refuseAt(p.node, "the rewrite needs a name for a member that has none in C")
	}
	made := csyntax.Member(within, name, p.plain)
	made.Number = csyntax.NumberOf(e.Type)
	return made
}

// null returns the null pointer.
func (f *function) null() csyntax.Expr {
	if f.file.IsMacro("NULL") {
		return csyntax.Primary("NULL", 0)
	}
	return csyntax.Integer(0).Cast("void *")
}

func (p *printer) cast(e csyntax.Expr, to *tree.Type) csyntax.Expr {
	if to == nil || to.Unqualified().Declare("") == "" {
		p.refuseAt(p.node, "the rewrite needs a cast to a type that has no name here")
	}
	return e.Cast(to.Unqualified().Declare(""))
}

// pointerAs returns a pointer that is to stand where one of a C type did. If like is not nil, it is what stood there.
func (p *printer) pointerAs(e *ir.Expr, like *lower.Spelling, want *tree.Type) csyntax.Expr {
	if like != nil && like.Whole {
		if t, ok := p.editSpelling(e, like); ok {
			return t.Expr
		}
	}
	if want == nil || e.Op != ir.OpConst && standsIn(p.typeOf(e), want) {
		return p.plain(e)
	}
	return p.cast(p.plain(e), want)
}

// assignable is like pointerAs, where C converts as if by assignment.
func (p *printer) assignable(e *ir.Expr, like *lower.Spelling, want *tree.Type) csyntax.Expr {
	isVoid := func(t *ir.Type) bool { return t.Kind == ir.Pointer && (t.Elem == nil || t.Elem.Kind == ir.Void) }
	switch {
	case like != nil:
	case e.Op == ir.OpConst || e.Op == ir.OpFunc:
		return p.plain(e)
	case e.Op == ir.OpConvert && e.Args[0].Type.Kind == ir.Pointer && (isVoid(e.Type) || isVoid(e.Args[0].Type)):
		if have := p.typeOf(e.Args[0]); have != nil && want != nil && (!have.Decayed().Elem.Const || want.Elem.Const) {
			return p.plain(e.Args[0])
		}
	}
	if e.Op == ir.OpConst && (like == nil || like.Expr.Op != ir.OpConst) {
		return p.null()
	}
	return p.pointerAs(e, like, want)
}

// standsIn reports whether a pointer of one C type, which may be nil, does all that one of another does.
func standsIn(have, want *tree.Type) bool {
	if have == nil {
		return false
	}
	have, want = have.Decayed(), want.Decayed()
	if have.Kind != tree.PointerType || want.Kind != tree.PointerType ||
		have.Elem.Element().Const && !want.Elem.Element().Const {
		return false
	}
	outermost := true
	for have, want = have.Elem, want.Elem; have != want; have, want = have.Elem, want.Elem {
		if have.Kind != want.Kind || have.Number != want.Number || have.Record != want.Record || have.Why != want.Why ||
			!outermost && have.Const != want.Const {
			return false
		}
		if have.Kind == tree.FuncType || have.Number.Size() == 8 && !have.Number.IsFloat() { // it may be a `long long`
			return have.Unqualified().Declare("") == want.Unqualified().Declare("")
		}
		outermost = outermost && have.Kind == tree.ArrayType
	}
	return true
}

// typeOf returns the C type of a place, a pointer or a structure as it is printed, or nil if that is not known.
func (f *function) typeOf(e *ir.Expr) *tree.Type {
	if e.Op == ir.OpVar {
		return f.typeOfVariable(e.Var)
	}
	if s := f.spellingInFunction(e); s != nil && s.Type != nil && !e.Op.IsPlace() {
		return s.Type
	}
	if !e.Op.IsPlace() && e.Op != ir.OpAddr {
		return f.typeLike(e.Type)
	}
	switch t := f.typeOf(e.Args[0]); {
	case t == nil:
		return nil
	case e.Op == ir.OpAddr:
		return &tree.Type{Kind: tree.PointerType, Elem: t}
	case e.Op == ir.OpMember:
		return f.typeOfMember(t, e.Field)
	default:
		for i := 0; t != nil && i < max(len(e.Args)-1, 1); i++ {
			t = t.Elem
		}
		return t
	}
}

// hasConstMember reports whether t, which may be nil, is a structure that can be initialised but not assigned to.
func hasConstMember(t *tree.Type) bool {
	return t != nil && t.Record != nil && t.Unqualified().HoldsConst()
}

func (f *function) typeOfMember(structure *tree.Type, field *ir.Field) *tree.Type {
	if structure.Record == nil {
		return nil
	}
	for _, m := range structure.Record.Members {
		if m.Offset != field.Offset || m.Name != f.unit.Members[field] {
			continue
		}
		if structure.Const {
			return m.Type.AsConst()
		}
		return m.Type
	}
	return nil
}

// typeOfVariable gives a new variable the type of the first value that is assigned to it.
func (f *function) typeOfVariable(v *ir.Var) *tree.Type {
	if !f.isNew(v) {
		return f.inC(v).Type
	}
	if t, known := f.types[v]; known {
		return t
	}
	f.types[v] = nil // its values may be computed from itself
	if v.Type.Kind == ir.Array {
		f.types[v] = f.typeOfBuffer(v)
		return f.types[v]
	}
	for _, n := range f.definitions[v] {
		if f.types[v] == nil && n.Kind == ir.Assign && n.Src.Op != ir.OpConst {
			if t := f.typeOf(n.Src); t != nil {
				f.types[v] = t.Decayed().Unqualified()
			}
		}
	}
	if f.types[v] == nil {
		f.types[v] = f.typeLike(v.Type)
	}
	return f.types[v]
}

// typeLike returns a C type that t models: that of one of the function's variables, if it can be.
func (f *function) typeLike(t *ir.Type) *tree.Type {
	if i := slices.IndexFunc(f.old.Graph.Vars, func(v *ir.Var) bool {
		return v.Type.Kind == ir.Pointer && v.Type.Identical(t) && f.inC(v).Type != nil &&
			!f.inC(v).Type.Elem.Element().Const
	}); i >= 0 {
		return f.old.Vars[i].Type
	}
	switch {
	case t == nil || t.Kind == ir.Void:
		return &tree.Type{}
	case t.Kind == ir.Struct:
		return f.unit.Types[t]
	case t.Kind == ir.Array:
		return nil
	case t.Kind != ir.Pointer:
		return tree.TypeOf(csyntax.NumberOf(t))
	}
	if elem := f.typeLike(t.Elem); elem != nil {
		return &tree.Type{Kind: tree.PointerType, Elem: elem}
	}
	return nil
}
