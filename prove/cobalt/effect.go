package cobalt

import (
	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/prove/internal/typing"
)

// This file is package effects again, for statements in which a variable may be any other and a leaf may be any
// expression. What such a leaf reads, and whose address the function takes, is unknown but fixed.

func (w *typedProof) sameVar(x, y *ir.Var) *smt.Term {
	switch {
	case x == y:
		return w.True
	case w.fresh[x] != nil || w.fresh[y] != nil || len(x.Type.Extents()) != len(y.Type.Extents()):
		return w.False
	}
	return w.Eq(w.id(x), w.id(y))
}

func (w *typedProof) id(v *ir.Var) *smt.Term {
	if id := w.fresh[v]; id != nil {
		return id
	}
	id := w.Fun("id of "+w.label(v), smt.Int)
	rank := w.Int(int64(len(v.Type.Extents())))
	return w.Given(id, w.And(w.Lt(w.Int(0), id), w.Eq(w.Fun("rank", smt.Int, id), rank)))
}

// label names a leaf. One that a pattern binds anew has several types in one query, and is another at each.
func (w *typedProof) label(v *ir.Var) string {
	if w.shared[v] {
		return v.Name
	}
	return v.Name + " " + v.Type.String()
}

// about returns an unknown fact about a variable of the program.
func (w *typedProof) about(fact string, v *ir.Var) *smt.Term {
	if w.fresh[v] != nil {
		return w.False
	}
	return w.Fun(fact, smt.Bool, w.id(v))
}

func (w *typedProof) addressed(v *ir.Var) *smt.Term {
	if v.Type.Kind == ir.Array {
		return w.False
	}
	return w.about("addressed", v)
}

// exposed says that the address of v is taken before the rewrite or after it.
func (w *typedProof) exposed(v *ir.Var) *smt.Term {
	exposed := w.addressed(v)
	for _, taken := range w.newAddresses {
		exposed = w.Or(exposed, w.sameVar(taken, v))
	}
	return exposed
}

// anyRead says that test holds of something that s reads.
func (w *typedProof) anyRead(s ir.Stmt, test func(*ir.Expr) *smt.Term) *smt.Term {
	found := w.False
	effects.EachRead(s, func(e *ir.Expr) { found = w.Or(found, test(e)) })
	return found
}

func (w *typedProof) reads(s ir.Stmt, v *ir.Var) *smt.Term {
	return w.anyRead(s, func(e *ir.Expr) *smt.Term {
		switch {
		case typing.IsVariable(e):
			return w.sameVar(e.Var, v)
		case typing.IsOpaque(e):
			return w.about(w.label(e.Var)+" reads", v)
		}
		return w.False
	})
}

func (w *typedProof) loads(s ir.Stmt) *smt.Term {
	return w.anyRead(s, func(e *ir.Expr) *smt.Term {
		if typing.IsOpaque(e) {
			return w.Fun(w.label(e.Var)+" loads", smt.Bool)
		}
		return w.Bool(e.Op == ir.OpDeref)
	})
}

func (w *typedProof) takesAddress(s ir.Stmt, v *ir.Var) *smt.Term {
	if v.Type.Kind == ir.Array {
		return w.False
	}
	return w.anyRead(s, func(e *ir.Expr) *smt.Term {
		switch {
		case e.Op == ir.OpAddr:
			return w.sameVar(e.Args[0].Var, v)
		case typing.IsOpaque(e):
			return w.about(w.label(e.Var)+" takes the address", v)
		}
		return w.False
	})
}

func (w *typedProof) def(s ir.Stmt, v *ir.Var) *smt.Term {
	if target := effects.Def(s); target != nil {
		return w.sameVar(target, v)
	}
	return w.False
}

// written returns the variables that s names in order to change them.
func written(s ir.Stmt) []*ir.Var {
	var vars []*ir.Var
	for access := range effects.Accesses(s) {
		if access.Mode == effects.Write && access.Var != nil && typing.IsVariable(access.Var.Ref) {
			vars = append(vars, access.Var)
		}
	}
	return vars
}

func writesUnnamed(s ir.Stmt) bool { return s.Kind == ir.Call || effects.Stores(s) }

func (w *typedProof) mayDef(s ir.Stmt, v *ir.Var, addressed func(*ir.Var) *smt.Term) *smt.Term {
	may := w.And(w.Bool(writesUnnamed(s)), addressed(v))
	for _, target := range written(s) {
		may = w.Or(may, w.sameVar(target, v))
	}
	return may
}

func (w *typedProof) uses(s ir.Stmt, v *ir.Var) *smt.Term {
	if s.Kind == ir.Exit {
		return w.And(w.Bool(v.Type.Kind == ir.Array), w.about("parameter", v))
	}
	return w.Or(w.reads(s, v), w.And(w.addressed(v), w.Or(w.Bool(s.Kind == ir.Call), w.loads(s))))
}

func (w *typedProof) changesCells(s ir.Stmt, addressed func(*ir.Var) *smt.Term) *smt.Term {
	changes := w.Bool(writesUnnamed(s) || s.Kind == ir.Free)
	if def := effects.Def(s); def != nil {
		return w.Or(changes, addressed(def))
	}
	return changes
}

func (w *typedProof) transparent(s ir.Stmt, e *ir.Expr, addressed func(*ir.Var) *smt.Term) *smt.Term {
	changesCells := w.changesCells(s, addressed)
	return w.Not(w.anyRead(ir.Stmt{Src: e}, func(part *ir.Expr) *smt.Term {
		switch {
		case typing.IsVariable(part):
			return w.mayDef(s, part.Var, addressed)
		case part.Op == ir.OpDeref:
			return changesCells
		case !typing.IsOpaque(part):
			return w.False
		}
		meets := w.Fun(w.label(part.Var)+" loads what may change in "+s.String(), smt.Bool)
		if def := effects.Def(s); def != nil && s.Kind != ir.Call {
			meets = w.Fun(w.label(part.Var)+" may load", smt.Bool, w.id(def))
		}
		changed := w.And(changesCells, w.loads(ir.Stmt{Src: part}), meets)
		if writesUnnamed(s) {
			changed = w.Or(changed, w.Fun(w.label(part.Var)+" reads what may change in "+s.String(), smt.Bool))
		}
		for _, target := range written(s) {
			changed = w.Or(changed, w.reads(ir.Stmt{Src: part}, target))
		}
		return changed
	}))
}
