package motion

import (
	"maps"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
)

// A state is the values of the variables that the rule names, and one unknown for all the rest: other variables,
// memory, the result and the events so far. It is immutable.
type state struct {
	g      *graph
	values map[*ir.Var]*smt.Term
	rest   *smt.Term
}

// anyState returns a state of which nothing is known. States with one name are the same.
func (g *graph) anyState(name string) *state {
	s := &state{g: g, values: map[*ir.Var]*smt.Term{}, rest: g.Fun(name+" rest", smt.Int)}
	for _, x := range g.variables {
		s.values[x] = g.anyValue(name, x, g.id(x))
	}
	for _, t := range g.temporary {
		s.values[t] = g.anyValue(name+" "+t.Name, t)
	}
	return s
}

// anyValue returns an unknown that a variable may hold. Nothing looks into an array, so a number stands for one.
func (g *graph) anyValue(name string, x *ir.Var, args ...*smt.Term) *smt.Term {
	if x.Type.Kind == ir.Array {
		return g.Fun(name+" array", smt.Int, args...)
	}
	return g.Free(name, x.Type, args...)
}

func (s *state) clone() *state { return &state{s.g, maps.Clone(s.values), s.rest} }

// with returns s with a value in x, and so in each name that stands for the same variable.
func (s *state) with(x *ir.Var, value *smt.Term) *state {
	made := s.clone()
	for _, y := range slices.Concat(s.g.variables, s.g.temporary) {
		if same := s.g.sameVariable(x, y); same != s.g.False {
			made.values[y] = s.g.Ite(same, value, s.values[y])
		}
	}
	return made
}

// or returns other if a condition holds, and else s.
func (s *state) or(condition *smt.Term, other *state) *state {
	made := s.clone()
	made.rest = s.g.Ite(condition, other.rest, s.rest)
	for _, x := range slices.Concat(s.g.variables, s.g.temporary) {
		made.values[x] = s.g.Ite(condition, other.values[x], s.values[x])
	}
	return made
}

// assign returns s after an assignment to a variable, and says that it does not fault.
func (s *state) assign(assignment ir.Stmt) (after *state, ok *smt.Term) {
	value, ok := s.eval(assignment.Src)
	return s.with(assignment.Dst.Var, value), ok
}

func (s *state) evaluator() *smt.State {
	made := (&smt.Frame{Terms: s.g.Terms}).State("")
	made.Parts[smt.Sizes] = s.g.Fun("sizes", smt.Cells, s.rest) // whether two pointers can be ordered depends on what is freed
	made.Leaf = s.leaf
	return made
}

// eval returns the value of an expression, and says that it does not fault.
func (s *state) eval(e *ir.Expr) (value, ok *smt.Term) { return s.evaluator().Eval(e) }

// evaluates says that e does not fault.
func (s *state) evaluates(e *ir.Expr) *smt.Term {
	_, ok := s.eval(e)
	return ok
}

// comesOut says that a condition does not fault, and has a truth value.
func (s *state) comesOut(condition *ir.Expr, truth *smt.Term) *smt.Term {
	value, ok := s.eval(condition)
	return s.g.And(ok, s.g.Eq(s.g.Truth(value), truth))
}

// leaf evaluates a name. An unknown expression is an unknown function of the rest, and of the variables it depends on.
func (s *state) leaf(v *ir.Var) (value, ok *smt.Term) {
	g := s.g
	switch {
	case v.Meta == ir.MetaVar:
		return s.values[v], g.True
	case g.defined[v] != nil:
		return s.eval(g.defined[v])
	case v.Meta == ir.MetaConst:
		return g.Free("constant "+v.Name, v.Type), g.True
	}
	args := []*smt.Term{s.rest}
	for _, x := range g.variables {
		args = append(args, g.Ite(g.dependsOn(v.Ref, x), s.values[x], g.anyValue("unread", x)))
	}
	return g.Free("value of "+v.Name, v.Type, args...), g.Or(g.isSafe(v), g.Fun(v.Name+" has a value", smt.Bool, args...))
}

func (g *graph) isSafe(opaque *ir.Var) *smt.Term { return g.Fun(opaque.Name+" is safe", smt.Bool) }

// sameValue says that neither e in s nor f in t faults, and that they have one value.
func sameValue(s *state, e *ir.Expr, t *state, f *ir.Expr) *smt.Term {
	x, xOK := s.eval(e)
	y, yOK := t.eval(f)
	if x.Sort != y.Sort {
		return s.g.False
	}
	return s.g.And(xOK, yOK, s.g.Eq(x, y))
}
