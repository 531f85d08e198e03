package trans

import (
	"go/token"
	"math"
	"slices"
	"strconv"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/pattern"
	"transcheck/trans/syntax"
)

// While a rule is being matched, `fresh(x)` binds x to a placeholder that no statement mentions. The rewrite puts
// a real variable in its place.

var freshPredicates = predicateTable{
	"fresh": {
		params: aVar, rigid: true, computes: 1,
		holds: func(q question) bool { return isPlaceholder(q.variable(0)) },
		bind:  func(q question) { q.offer(q.fresh.placeholder(q.atom.terms[0].Var).Ref) },
	},
}

const placeholderID = math.MaxInt32

func isPlaceholder(v *ir.Var) bool { return v.ID == placeholderID }

func placeholderIn(value any) *ir.Var {
	if e, ok := value.(*ir.Expr); ok && e.Op == ir.OpVar && isPlaceholder(e.Var) {
		return e.Var
	}
	return nil
}

// freshVars makes the placeholders and the new variables of one function.
type freshVars struct {
	fn    *ir.Func
	index *index
	// globals has the names of the program's globals, which would hide a new variable.
	globals func() map[string]bool

	placeholders map[*ir.Var]*ir.Var // by metavariable
	// shared has the placeholders that a `match` strategy fixed for several rewrites, each with the variable that
	// the first of them made, or nil.
	shared map[*ir.Var]*ir.Var
	taken  map[string]bool // the names of the function's variables
	suffix map[string]int  // by base name: no smaller number is free
}

func (f *freshVars) placeholder(meta *ir.Var) *ir.Var {
	if f.placeholders[meta] == nil {
		remember(&f.placeholders, meta, ir.NewVar(meta.Name, ir.IntType, placeholderID))
	}
	return f.placeholders[meta]
}

// share returns a placeholder that stands for one variable in all the rewrites that use it.
func (f *freshVars) share(like *ir.Var) *ir.Var {
	v := ir.NewVar(like.Name, like.Type, placeholderID)
	remember(&f.shared, v, nil)
	return v
}

// resolve puts into env the variables that shared placeholders have become.
func (f *freshVars) resolve(env ctl.Env) {
	if len(f.shared) == 0 {
		return
	}
	for slot, value := range env {
		if made := f.shared[placeholderIn(value)]; made != nil {
			env[slot] = made.Ref
		}
	}
}

// A newVar is a variable that a rewrite will add.
type newVar struct {
	placeholder, made *ir.Var
}

// makeFresh puts new variables in place of the placeholders of env, without adding them to the function yet.
// It reports false if an action uses one whose type nothing gives.
func (pl *planner) makeFresh(c *syntax.Case, env ctl.Env) (vars []newVar, ok bool) {
	isFresh := func(value any) bool { return placeholderIn(value) != nil }
	if !slices.ContainsFunc(env, isFresh) {
		return nil, true
	}
	add := func(p *ir.Expr, prefix string, t *ir.Type) {
		if old := placeholderIn(pl.valueOf(p.Var, env)); old != nil {
			made := ir.NewVar(pl.fresh.freeName(prefix+old.Name, vars), t, int32(len(pl.fn.Vars)+len(vars)))
			vars, env[p.Var.ID] = append(vars, newVar{old, made}), made.Ref
		}
	}
	give := func(p *ir.Expr, t *ir.Type) {
		if p != nil && p.Op == ir.OpVar && t != nil && t != ir.NilType {
			add(p, "", t.Unbounded())
		}
	}
	// Storage that stands for some of the program's has exactly its type, and is named after it.
	eachStandIn(c.Actions[0].New, func(storage *ir.Expr, extents []*ir.Expr, original *ir.Expr) {
		if e := pattern.Typed(original, env); e != nil && e.Type.IsScalar() && e.Type != ir.NilType {
			add(storage, prefixFor(e), syntax.ArrayOf(filled(extents, env), e.Type))
		}
	})
	for _, a := range c.Actions {
		pl.eachAssignment(a.New, env, give)
	}
	// One that is only read here is assigned by another rewrite, and has the type of what it stands in for.
	for _, a := range c.Actions {
		give(a.NewExpr, typeOf(a.OldExpr, env))
		for _, s := range a.New {
			give(s.Stmt.Src, typeOf(s.Stmt.Dst, env))
		}
	}
	ok = true
	for _, a := range c.Actions {
		eachMetaIn(a, func(meta *ir.Var) { ok = ok && placeholderIn(env[meta.ID]) == nil })
	}
	return vars, ok
}

func typeOf(p *ir.Expr, env ctl.Env) *ir.Type {
	if p != nil {
		if e := pattern.Typed(p, env); e != nil {
			return e.Type
		}
	}
	return nil
}

// eachAssignment visits the target of each assignment in a replacement, in order, with the type that it is given.
func (pl *planner) eachAssignment(list []*syntax.Stmt, env ctl.Env, visit func(target *ir.Expr, t *ir.Type)) {
	for _, s := range list {
		switch dst, src := s.Stmt.Dst, s.Stmt.Src; {
		case s.Form == syntax.For:
			visit(s.Var.Ref, ir.IntType)
		case s.Form != syntax.Simple || s.Like != nil:
		case s.Stmt.Kind == ir.Read:
			visit(dst, ir.IntType)
		case s.Stmt.Kind == ir.Assign:
			visit(dst, typeOf(src, env))
		case s.Stmt.Kind == ir.Call:
			if callee := pl.callee(src.Callee.Name); callee != nil {
				visit(dst, callee.Result)
			}
		case dst != nil:
			visit(dst, filledType(src, env))
		}
		pl.eachAssignment(s.Body, env, visit)
		pl.eachAssignment(s.Else, env, visit)
	}
}

// filledType returns the type of a `new` or a `var` in a replacement, with its extents filled in.
func filledType(src *ir.Expr, env ctl.Env) *ir.Type {
	if src.Op != ir.OpShape {
		return src.Type
	}
	return syntax.ArrayOf(filled(src.Args, env), src.Type.Element())
}

func filled(patterns []*ir.Expr, env ctl.Env) (list []*ir.Expr) {
	for _, p := range patterns {
		list = append(list, pattern.Fill(p, env))
	}
	return list
}

// eachStandIn visits each variable that a replacement declares `like` an expression, or substitutes for an `expr`.
func eachStandIn(list []*syntax.Stmt, visit func(storage *ir.Expr, extents []*ir.Expr, original *ir.Expr)) {
	eachStmt(list, func(s *syntax.Stmt) {
		if s.Like != nil {
			visit(s.Stmt.Dst, s.Stmt.Src.Args, s.Like)
		}
		for _, sub := range s.Substitutions {
			if sub.Var.Meta == ir.MetaExpr && sub.With.Op == ir.OpVar {
				visit(sub.With, nil, sub.Var.Ref)
			}
		}
	})
}

// prefixFor returns the start of a name for what stands for e: `sum_` for `sum`, and `c_` for `c[i][j]` or `p.c[i]`.
func prefixFor(e *ir.Expr) string {
	switch {
	case e.Op == ir.OpMember:
		return e.Field.Name + "_"
	case e.Op == ir.OpVar && token.IsIdentifier(e.Var.Name):
		return e.Var.Name + "_"
	case len(e.Args) > 0:
		return prefixFor(e.Args[0])
	}
	return ""
}

// freeName returns base, or base with a number, whichever no variable has.
func (f *freshVars) freeName(base string, pending []newVar) string {
	if f.taken == nil {
		f.taken, f.suffix = map[string]bool{}, map[string]int{}
		for _, v := range f.fn.Vars {
			f.taken[v.Name] = true
		}
	}
	for number := f.suffix[base]; ; number++ {
		name := base
		if number > 0 {
			name += strconv.Itoa(number)
		}
		isPending := slices.ContainsFunc(pending, func(v newVar) bool { return v.made.Name == name })
		if f.globals()[name] {
			f.taken[name] = true
		}
		switch {
		case !f.taken[name] && !isPending:
			return name
		case f.taken[name] && number == f.suffix[base]:
			f.suffix[base]++
		}
	}
}

// addVars adds to the function the variables that makeFresh made.
func (f *freshVars) addVars(vars []newVar) {
	for _, v := range vars {
		f.fn.Vars = append(f.fn.Vars, v.made)
		f.taken[v.made.Name] = true
		if f.index.built {
			f.index.byVar = append(f.index.byVar, make([][]ctl.Node, sides)...)
		}
		if _, isShared := f.shared[v.placeholder]; isShared {
			f.shared[v.placeholder] = v.made
		}
	}
}

// newLike adds a variable with the type of v and a name like it.
func (f *freshVars) newLike(v *ir.Var) *ir.Var {
	made := ir.NewVar(f.freeName(v.Name, nil), v.Type, int32(len(f.fn.Vars)))
	made.MayBeUnset = v.MayBeUnset
	f.addVars([]newVar{{made: made}})
	return made
}

// named returns the function's variable with a name, or nil.
func (f *freshVars) named(name string) *ir.Var {
	if at := slices.IndexFunc(f.fn.Vars, func(v *ir.Var) bool { return v.Name == name }); at >= 0 {
		return f.fn.Vars[at]
	}
	return nil
}

// forGlobal returns the function's variable for a global, which it adds if need be. No local may have its name.
func (f *freshVars) forGlobal(g *ir.Global) *ir.Var {
	if v := f.named(g.Var.Name); v != nil {
		return v
	}
	f.freeName(g.Var.Name, nil) // fills taken
	made := ir.NewVar(g.Var.Name, g.Var.Type, int32(len(f.fn.Vars)))
	made.Global = g
	f.addVars([]newVar{{made: made}})
	return made
}
