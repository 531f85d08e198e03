package cobalt

import (
	"slices"
	"strconv"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/internal/typing"
	"transcheck/trans/syntax"
)

// A run is a state, reached from an arbitrary one by a few statements.
type run struct {
	*smt.State
	w       *typedProof
	history []executed
	ok      *smt.Term    // none of them faulted
	known   *[]*smt.Term // what holds of every real run, as far as it has come up; shared with its forks
}

type executed struct {
	ir.Stmt
	by string // the fork that did it
}

func (w *typedProof) start() *run {
	r := &run{State: w.frame.State("before"), w: w, ok: w.True, known: new([]*smt.Term)}
	return r.fork()
}

func (r *run) fork() *run {
	made := *r
	made.State, made.history = r.Clone(), slices.Clip(r.history)
	made.Leaf, made.Follow = made.leaf, made.follow
	return &made
}

// leaf evaluates an arbitrary expression. Nothing is known of it but what `trans` promises: its value, and whether
// it faults, stay the same across a statement that is transparent to it.
func (r *run) leaf(v *ir.Var) (value, ok *smt.Term) {
	name := r.w.label(v)
	switch v.Meta {
	case ir.MetaVar:
		return nil, nil
	case ir.MetaConst:
		if e := r.w.defined[v]; e != nil {
			value, _ = r.Eval(e)
			return value, r.True
		}
		return r.Free(name, v.Type), r.True
	}
	version := r.Int(0)
	for i, s := range r.history {
		version = r.Ite(r.w.transparent(s.Stmt, v.Ref, r.w.exposed), version, r.Fun(s.by+strconv.Itoa(i), smt.Int))
	}
	return r.Free(name, v.Type, version), r.Or(r.w.isSafe(v), r.Fun(name+" has a value", smt.Bool, version))
}

func (w *typedProof) isSafe(opaque *ir.Var) *smt.Term {
	return w.Fun(w.label(opaque)+" is safe", smt.Bool)
}

// escaped says that this call of the function has executed a statement that takes the address of v. Until then
// no pointer holds it.
func (r *run) escaped(v *ir.Var) *smt.Term {
	escaped := r.And(r.w.addressed(v), r.w.about("leaked", v))
	for _, s := range r.history {
		escaped = r.And(r.Bool(s.Kind != ir.Entry), r.Or(escaped, r.w.takesAddress(s.Stmt, v)))
	}
	return escaped
}

func (r *run) follow(pointer *ir.Expr, value, ok *smt.Term) {
	block, _ := r.Split(value)
	if typing.IsVariable(pointer) { // its type keeps it from pointing to itself
		*r.known = append(*r.known, r.Implies(r.ok, r.Not(r.Eq(block, r.Block(pointer.Var)))))
	}
	for _, v := range r.w.vars {
		if r.w.tracksEscapes && v.Type.Kind != ir.Array {
			reachable := r.Or(r.escaped(v), r.w.takesAddress(ir.Stmt{Src: pointer}, v))
			*r.known = append(*r.known, r.Implies(r.And(r.ok, ok, r.Eq(block, r.Block(v))), reachable))
		}
	}
}

// exec executes a statement. The name tells this fork from the others.
func (r *run) exec(s ir.Stmt, by string) smt.Step {
	if s.Kind == ir.New {
		*r.known = append(*r.known, r.Implies(r.ok, r.Unused()))
	}
	if s.Kind == ir.Assign && typing.IsVariable(s.Dst) && s.Src.Op == ir.OpDeref && typing.IsVariable(s.Src.Args[0]) {
		*r.known = append(*r.known, r.Not(r.w.sameVar(s.Dst.Var, s.Src.Args[0].Var))) // no type points to itself
	}
	before := r.Clone()
	step := smt.Step{OK: r.True}
	if s.Kind == ir.Declare && s.Src.IsUnset() { // a read may then fault, which is no worse than its giving any value
		r.Set(s.Dst.Var, r.unsetValue(s.Dst.Var))
	} else {
		step = r.Exec(s)
	}
	r.history = append(r.history, executed{s, by})
	for _, v := range r.w.vars {
		if r.w.tracksEscapes && s.Kind == ir.Call && v.Type.Kind != ir.Array {
			kept := r.Eq(r.Get(v), before.Get(v))
			*r.known = append(*r.known, r.Or(kept, r.escaped(v), r.w.def(s, v)))
		}
	}
	r.ok = r.And(r.ok, step.OK)
	return step
}

// unsetValue returns what a proof takes v to hold after `var v unset`. It may keep its value if the action is an `in`
// whose new expression reads only `var` metavariables. The old program faults if it reads v, and the engine makes no
// rewrite that would read it.
func (r *run) unsetValue(v *ir.Var) *smt.Term {
	readsMore := func(e *ir.Expr) bool { return typing.IsOpaque(e) || e.Op != ir.OpVar && e.Op.IsPlace() }
	if a := r.w.action; a != nil && a.Kind == syntax.ReplaceIn && !a.NewExpr.Any(readsMore) {
		return r.Get(v)
	}
	return r.Free("unset value", v.Type)
}

// same says that two runs are in one state.
func (r *run) same(other *run) *smt.Term {
	same := r.True
	for part, x := range r.Parts {
		same = r.And(same, r.Eq(x, other.Parts[part]))
	}
	return same
}

// sameValue says that neither expression faults, and that they have one value.
func (r *run) sameValue(e, f *ir.Expr) *smt.Term {
	x, xOK := r.Eval(e)
	y, yOK := r.Eval(f)
	return r.And(xOK, yOK, r.Eq(x, y))
}

// says returns the meaning of a typed witness.
func (r *run) says(e *ir.Expr) *smt.Term {
	switch e.Op {
	case ir.OpAnd:
		return r.And(r.says(e.Args[0]), r.says(e.Args[1]))
	case ir.OpOr:
		return r.Or(r.says(e.Args[0]), r.says(e.Args[1]))
	case ir.OpEq:
		return r.sameValue(e.Args[0], e.Args[1])
	}
	value, ok := r.Eval(e)
	return r.And(ok, r.Truth(value))
}
