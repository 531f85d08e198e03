package ir

import (
	"slices"
	"strings"

	"transcheck/ir/internal/fault"
)

// An inference finds the types that a text gives its variables. The parser runs it to type a function, and the
// printer to learn which variables need a `var`.
//
// A variable has the type of its first assignment, without bounds. Where that reads variables whose types are not yet known, it
// waits for them. Where it can never give a type, as with `p := nil` or `x := x`, the next assignment decides. Where
// variables wait for each other and only an integer literal hints at a type, as in `n := n + 1`, they are `int`.
type inference struct {
	types      []*Type // by ID
	unresolved map[int32]*unresolved
	order      []*unresolved
	waiters    map[int32][]*unresolved // by the ID of the variable waited for
}

// An unresolved is a variable whose type depends on variables that have none yet.
type unresolved struct {
	id            int32
	sources       []*Expr // the right sides of its assignments
	defaultsToInt bool    // the first holds an integer literal
}

// anInt stands for the value that a `read` gives.
var anInt = &Expr{Op: OpConvert, Type: IntType}

// see takes in the next statement of the text. Declared variables must have their types already.
func (in *inference) see(s Stmt) {
	if s.Dst == nil || s.Dst.Op != OpVar || in.types[s.Dst.Var.ID] != nil {
		return
	}
	id, src := s.Dst.Var.ID, s.Src
	switch {
	case s.Kind == Read:
		src = anInt
	case src.Op == OpConst && src.Type.Kind == Pointer:
		return
	}
	if d := in.unresolved[id]; d != nil {
		d.sources = append(d.sources, src)
		return
	}
	if t, sure := in.typeOf(src); sure {
		in.types[id] = t
	} else {
		if in.unresolved == nil {
			in.unresolved, in.waiters = map[int32]*unresolved{}, map[int32][]*unresolved{}
		}
		in.unresolved[id] = &unresolved{id: id, sources: []*Expr{src}, defaultsToInt: t != nil}
		in.order = append(in.order, in.unresolved[id])
	}
}

// typeOf returns the type of e and true; or, if that rests on unknown types, false with nil or a literal's int.
func (in *inference) typeOf(e *Expr) (t *Type, sure bool) {
	t, literal, unknown := in.leaves(e)
	if t == nil && literal {
		return IntType, !unknown
	}
	return t.Unbounded(), t != nil
}

// leaves looks at the operands that have e's own type. It returns that of the first to have one, integer literals
// aside, and else whether there is such a literal, and whether there is an unknown.
func (in *inference) leaves(e *Expr) (t *Type, literal, unknown bool) {
	switch e.Op {
	case OpConst:
		if e.Type == IntType || e.Type.Kind == Pointer {
			return nil, e.Type == IntType, false
		}
		t = e.Type
	case OpVar:
		t = in.types[e.Var.ID]
	case OpIndex, OpMember, OpDeref:
		t, _, _ = in.leaves(e.Args[0])
		t = partType(e, t)
	case OpAddr:
		t, _, _ = in.leaves(e.Args[0])
		if t != nil {
			t = PointerTo(t)
		}
	case OpFunc:
		t = VoidPointer
	case OpCall:
		t = e.Callee.Result
	case OpConvert, OpNew:
		t = e.Type
	case OpNot, OpOr, OpAnd, OpEq, OpNe, OpLt, OpLe, OpGt, OpGe:
		t = BoolType
	default:
		return in.operands(e)
	}
	return t, false, t == nil
}

// partType returns the type of an element, a member or `*p`, given that of its base, which may be nil. Where e is
// ill-typed, any type will do, since the checker then says what is wrong.
func partType(e *Expr, base *Type) *Type {
	switch {
	case base == nil:
		return nil
	case e.Op == OpMember:
		if base.Elem != nil {
			base = base.Elem
		}
		if field := base.Field(e.Field.Name); field != nil {
			return field.Type
		}
		return IntType
	}
	for range max(len(e.Args)-1, 1) {
		if base.Elem != nil {
			base = base.Elem
		}
	}
	return base
}

func (in *inference) operands(e *Expr) (t *Type, literal, unknown bool) {
	for i, arg := range e.Args {
		t, l, u := in.leaves(arg)
		if t != nil && t.Kind == Pointer && e.Op == OpSub && i == 0 {
			if other, _, _ := in.leaves(e.Args[1]); other != nil && other.Kind == Pointer {
				return IntType, false, false
			}
		}
		if t != nil && t.Kind == Int && i == 1 && unknown && (e.Op == OpAdd || e.Op == OpSub) {
			return nil, true, true // the left side may yet be a pointer
		}
		if t != nil {
			return t, false, false
		}
		literal, unknown = literal || l, unknown || u
	}
	if e.Op.TakesFloats() && !unknown {
		return FloatType, false, false
	}
	return nil, literal, unknown
}

// settle types the unresolved variables, as far as that can be done.
func (in *inference) settle() {
	for _, d := range in.order {
		in.await(d, d.sources[0])
	}
	for _, d := range in.order {
		in.retry(d)
	}
	for _, d := range in.order {
		for len(d.sources) > 1 && !d.defaultsToInt && in.types[d.id] == nil {
			d.sources = d.sources[1:]
			in.await(d, d.sources[0])
			in.retry(d)
		}
	}
	for _, d := range in.order {
		if d.defaultsToInt && in.types[d.id] == nil {
			in.types[d.id] = IntType
			in.retry(in.waiters[d.id]...)
		}
	}
}

func (in *inference) await(d *unresolved, src *Expr) {
	src.Walk(func(e *Expr) {
		if e.Op == OpVar && in.types[e.Var.ID] == nil {
			if list := in.waiters[e.Var.ID]; len(list) == 0 || list[len(list)-1] != d {
				in.waiters[e.Var.ID] = append(list, d)
			}
		}
	})
}

// retry types those variables that now can be, and then those that waited for them.
func (in *inference) retry(vars ...*unresolved) {
	for queue := append([]*unresolved(nil), vars...); len(queue) > 0; queue = queue[1:] {
		if d := queue[0]; in.types[d.id] == nil {
			t, sure := in.typeOf(d.sources[0])
			d.defaultsToInt = t != nil
			if sure {
				in.types[d.id], queue = t, append(queue, in.waiters[d.id]...)
			}
		}
	}
}

// InferTypes types a program whose variables and operators have no types yet, as a parser makes it, in place.
// Its error is an *Error.
func (p *Program) InferTypes() error {
	var hidden []string
	signatures := slices.Clone(p.Opaques)
	for _, f := range p.Funcs {
		signatures = append(signatures, f.Signature)
	}
	for _, sig := range signatures {
		if IsBuiltinName(sig.Name) {
			hidden = append(hidden, sig.Name)
		}
	}
	for _, g := range p.Globals {
		if caught := fault.Catch(func() { new(checker).initialValues(g) }); caught != nil {
			return p.Source.Errorf(Pos(caught.Pos), "%s", caught.Cause)
		}
	}
	for _, f := range p.Funcs {
		f.hidden = hidden
		if caught := fault.Catch(func() { typeFunc(f) }); caught != nil {
			return p.Source.Errorf(Pos(caught.Pos), "%s", caught.Cause)
		}
	}
	return nil
}

func typeFunc(f *Func) {
	in := inference{types: make([]*Type, len(f.Vars))}
	for _, v := range f.Vars {
		in.types[v.ID] = v.Type // only parameters and globals have one yet
	}
	for _, n := range f.Nodes {
		if n.Kind == Declare && in.types[n.Dst.Var.ID] == nil {
			in.types[n.Dst.Var.ID] = n.Src.Type
		}
	}
	for _, n := range f.Nodes {
		if n.Kind == Call && n.Src.Op != OpCall && n.Dst != nil {
			n.Kind = Assign // the callee turned out to be a builtin
		}
		in.see(n.Stmt)
	}
	in.settle()
	for _, v := range f.Vars {
		v.SetType(in.types[v.ID])
	}
	c := checker{sig: f.Signature, fn: f}
	for _, v := range f.Vars {
		if v.Type == nil {
			c.failUntyped()
		}
	}
	c.parameters()
	for _, n := range f.Nodes {
		c.pos = n.Pos
		n.Stmt = c.stmt(n.Stmt)
	}
}

// failUntyped says why a variable has no type, choosing a cause over its consequences.
func (c *checker) failUntyped() {
	assigned := make([]bool, len(c.fn.Vars))
	for _, n := range c.fn.Nodes {
		if n.Dst != nil && n.Dst.Op == OpVar {
			assigned[n.Dst.Var.ID] = true
		}
		if n.Kind == Call && n.Dst != nil && n.Src.Callee.Result == nil {
			failNoResult(n.Src)
		}
	}
	var names []string
	var first *Var
	for _, v := range c.fn.Vars {
		if v.Type != nil {
			names = append(names, v.Name)
		} else if first == nil || assigned[first.ID] && !assigned[v.ID] {
			first = v
		}
	}
	name := fault.Quote(first.Name)
	if assigned[first.ID] {
		fault.Raise(first.Pos, "no assignment shows the type of %s; declare it, as in `var %s: *int`", name, first.Name)
	}
	hint := DidYouMean(first.Name, append(names, "true", "false", "nil"))
	if hint == "" {
		hint = "; did you mean to declare it, as in `var " + first.Name + ": " + c.likelyType(first) + "`?"
	}
	fault.Raise(first.Pos, "%s is never declared or assigned%s", name, hint)
}

// likelyType returns an example of a type that suits how v is used.
func (c *checker) likelyType(v *Var) string {
	text := "int"
	for _, n := range c.fn.Nodes {
		n.Walk(func(e *Expr) {
			if e.Op == OpIndex && e.Args[0].Var == v {
				text = strings.Repeat("[10]", len(e.Args)-1) + "int"
			} else if e.Op == OpDeref && e.Args[0].Var == v {
				text = "*int"
			}
		})
	}
	return text
}
