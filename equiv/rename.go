package equiv

import (
	"cmp"
	"slices"

	"transcheck/ir"
)

// The name of a static means nothing outside its file, but proofs pair functions and globals by name. So where statics
// seem to have been renamed, a proof is also tried of a copy of the new program that has the old names. The guess
// may be wrong, so nothing but a proof is taken from that copy.

// A renamer copies a program, and gives some of its functions and globals other names.
type renamer struct {
	funcNames, globalNames map[string]string

	sigs    map[*ir.Signature]*ir.Signature
	globals map[*ir.Global]*ir.Global
	vars    map[*ir.Var]*ir.Var
}

// withOldNames returns such a copy of the new program, or nil if no static seems to have been renamed. It pairs, in
// order, those that only the old program has with those that only the new one has and that look like them.
func (sc *scope) withOldNames() *ir.Program {
	onlyIn := func(side int) []*symbol {
		return sc.where(func(s *symbol) bool {
			isAskedFor := sc.root != nil && s.funcs[side] == sc.root.funcs[side]
			return s.isStatic(side) && s.funcs[1-side] == nil && s.globals[1-side] == nil && !isAskedFor
		})
	}
	r := &renamer{funcNames: map[string]string{}, globalNames: map[string]string{}}
	added := onlyIn(New)
	for _, gone := range onlyIn(Old) {
		at := slices.IndexFunc(added, func(s *symbol) bool { return sc.looksRenamed(gone, s) })
		if at < 0 {
			continue
		}
		names := r.globalNames
		if gone.isFunc() {
			names = r.funcNames
		}
		names[added[at].name] = gone.name
		added = slices.Delete(added, at, at+1)
	}
	if len(r.funcNames)+len(r.globalNames) == 0 {
		return nil
	}
	return r.program(sc.progs[New])
}

// isStatic reports whether one of the programs has the symbol as a function or a variable that only it can name.
func (s *symbol) isStatic(side int) bool {
	if g := s.globals[side]; g != nil {
		_, isString := g.Text()
		return g.Linkage == ir.Internal && !g.Named && !isString
	}
	return s.funcs[side] != nil && s.funcs[side].Internal
}

func (sc *scope) looksRenamed(gone, added *symbol) bool {
	if gone.isFunc() != added.isFunc() {
		return false
	}
	if gone.isFunc() {
		return sc.same.SameSignature(gone.funcs[Old].Signature, added.funcs[New].Signature) && !callsOutside(sc.progs[New], gone.name)
	}
	v, w := gone.globals[Old], added.globals[New]
	return v.Const == w.Const && len(v.Init) == len(w.Init) && sc.same.SameType(v.Var.Type, w.Var.Type) &&
		!slices.ContainsFunc(added.users, func(user *symbol) bool { return hasVariable(user.funcs[New], gone.name) })
}

// hasVariable reports whether a function, which may be nil, has a variable of that name.
func hasVariable(f *ir.Func, name string) bool {
	return f != nil && slices.ContainsFunc(f.Vars, func(v *ir.Var) bool { return v.Name == name })
}

// callsOutside reports whether a program has a function of that name without a body.
func callsOutside(prog *ir.Program, name string) bool {
	return slices.ContainsFunc(prog.Opaques, func(sig *ir.Signature) bool { return sig.Name == name })
}

func (r *renamer) program(prog *ir.Program) *ir.Program {
	r.sigs = map[*ir.Signature]*ir.Signature{}
	r.globals = map[*ir.Global]*ir.Global{}
	r.vars = map[*ir.Var]*ir.Var{}
	made := prog.Clone()
	made.Globals = nil
	for _, g := range prog.Globals {
		copied := *g
		r.globals[g] = &copied
		made.Globals = append(made.Globals, &copied)
	}
	for _, f := range made.Funcs {
		sig := *f.Signature
		sig.Name = cmp.Or(r.funcNames[sig.Name], sig.Name)
		sig.Params = each(sig.Params, r.variable)
		r.sigs[f.Signature] = &sig
		f.Signature = &sig
	}
	for _, g := range made.Globals {
		g.Var = r.variable(g.Var)
		g.Init = each(g.Init, func(init ir.Initial) ir.Initial { return ir.Initial{Offset: init.Offset, Value: r.expr(init.Value)} })
	}
	for _, f := range made.Funcs {
		f.Vars = each(f.Vars, r.variable)
		for _, n := range f.Nodes {
			n.Dst, n.Src = r.expr(n.Dst), r.expr(n.Src)
		}
	}
	return made
}

func each[T any](items []T, copyOf func(T) T) []T {
	made := make([]T, len(items))
	for i, item := range items {
		made[i] = copyOf(item)
	}
	return made
}

func (r *renamer) variable(v *ir.Var) *ir.Var {
	if r.vars[v] == nil {
		made := *v
		r.vars[v] = &made
		made.Type = r.typ(v.Type)
		made.Ref = &ir.Expr{Op: ir.OpVar, Type: made.Type, Var: &made}
		if v.Global != nil {
			made.Global = r.globals[v.Global]
			made.Name = cmp.Or(r.globalNames[v.Name], v.Name)
		}
	}
	return r.vars[v]
}

// typ copies a type as far as its extents may name variables.
func (r *renamer) typ(t *ir.Type) *ir.Type {
	if t == nil || t.Elem == nil {
		return t
	}
	made := *t
	made.Elem, made.Extent = r.typ(t.Elem), r.expr(t.Extent)
	return &made
}

func (r *renamer) expr(e *ir.Expr) *ir.Expr {
	switch {
	case e == nil || e.Op == ir.OpConst:
		return e
	case e.Op == ir.OpVar:
		return r.variable(e.Var).Ref
	}
	made := *e
	made.Type, made.Args = r.typ(e.Type), each(e.Args, r.expr)
	made.Callee = cmp.Or(r.sigs[e.Callee], e.Callee)
	return &made
}
