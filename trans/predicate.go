package trans

import (
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/pattern"
	"transcheck/trans/syntax"
)

// A predicate is an atomic formula that Go answers. Only holds is needed; the rest makes it faster or explains it.
//
// The checker keeps an answer until the node changes, or a topic (index.go) that the answer watches. So a predicate
// must watch whatever else it reads. [cached], index.aliases and the loop cache's queries do that for it.
type predicate struct {
	params    []ir.MetaKind
	labelOnly bool     // it reads the node's statement and its arguments, and at most which variables are addressed
	rigid     bool     // it does not look at the node
	cost      ctl.Cost // of holds, if more than a look at the node
	holds     func(q question) bool

	// What it means for variables that overlap (assumes.go).
	assumes ir.Assumptions
	overlap overlapPolicy

	// support, if set, appends lists of nodes. At every node outside them the predicate has the value usual.
	// Its arguments may be open, that is, not yet bound.
	support supportFunc
	usual   bool

	// bind, if set, offers values for the open arguments: all those with which it holds, and perhaps more.
	// bindCost says what that costs for a set of open arguments, or ctl.Never; nil means that it is always cheap.
	bind     func(q question)
	bindCost func(open argSet) ctl.Cost
	computes argSet // the arguments that it may bind to what the function does not contain

	// explain, if set, says why it has its value, in place of the usual words. Its arguments may be open.
	explain func(q question) Explanation
}

// An argSet has a bit for each argument, the first lowest.
type argSet uint

// Params implements [syntax.Predicate].
func (p *predicate) Params() []ir.MetaKind { return p.params }

// A predicateTable holds predicates under the names that formulas use.
type predicateTable map[string]*predicate

// builtinPredicates lists the table of each file that has one. A new predicate goes into one of them.
var builtinPredicates = []predicateTable{
	syntaxPredicates, operatorPredicates, effectPredicates, latticePredicates, nestPredicates, machinePredicates,
	callPredicates, freshPredicates, storagePredicates, parallelPredicates,
}

// onlyOpen is the bindCost of a predicate that finds the given arguments from the others.
func onlyOpen(args argSet) func(argSet) ctl.Cost {
	return func(open argSet) ctl.Cost {
		if open&^args != 0 {
			return ctl.Never
		}
		return ctl.Local
	}
}

// An atom is a predicate with its arguments.
type atom struct {
	*predicate
	terms  []*ir.Expr
	slots  []uint64 // of each term
	all    uint64
	traits ctl.Traits
}

func newAtom(name string, p *predicate, terms []*ir.Expr) *atom {
	a := &atom{predicate: p, terms: terms}
	shape := keyWriter{text: []byte(name)}
	for i, term := range terms {
		slots := shape.expr(term)
		a.slots, a.all = append(a.slots, slots), a.all|slots
		if p.computes>>i&1 != 0 {
			a.traits.Computes |= slots
		}
	}
	a.traits.Vars = shape.vars
	a.traits.Key = string(shape.text)
	a.traits.Rigid = p.rigid
	a.traits.Cost = p.cost
	a.traits.LabelOnly, a.traits.Text = p.labelOnly, name
	return a
}

func (a *atom) Describe() ctl.Traits { return a.traits }

func (a *atom) ask(m ctl.Model, n ctl.Node, env ctl.Env) question {
	model := m.(*model)
	return question{model: model, atom: a, at: model.fn.Nodes[n], env: env}
}

func (a *atom) Holds(m ctl.Model, n ctl.Node, env ctl.Env) bool { return a.holds(a.ask(m, n, env)) }

func (a *atom) Support(m ctl.Model, env ctl.Env, buf []ctl.List) (lists []ctl.List, usual, ok bool) {
	if a.support != nil {
		lists, ok = a.support(a.ask(m, m.Entry(), env), buf)
	}
	return lists, a.usual, ok
}

func (a *atom) BindCost(open uint64) ctl.Cost {
	switch {
	case a.bind == nil:
		return ctl.Never
	case a.bindCost == nil:
		return ctl.Local
	}
	var args argSet
	for i, slots := range a.slots {
		if slots&open != 0 {
			args |= 1 << i
		}
	}
	return a.bindCost(args)
}

func (a *atom) Bind(m ctl.Model, n ctl.Node, env ctl.Env, out *ctl.Rows) {
	q := a.ask(m, n, env)
	q.out = out
	a.bind(q)
}

// A question is an atom at a node, under a binding.
type question struct {
	*model
	atom *atom
	at   *ir.Node
	env  ctl.Env
	out  *ctl.Rows // while binding
}

// open returns the slots of the atom that are not bound.
func (q question) open() uint64 { return ctl.Open(q.atom.traits.Vars, q.env) }

// value returns argument i as a binding holds it; nil if it is open or ill-typed.
func (q question) value(i int) any {
	if term := q.atom.terms[i]; term.Op == ir.OpVar {
		return q.valueOf(term.Var, q.env)
	}
	if e := q.expr(i); e != nil {
		return e
	}
	return nil
}

func (m *model) valueOf(meta *ir.Var, env ctl.Env) any {
	switch {
	case meta.ID >= 0:
		return env[meta.ID]
	case meta == syntax.EntryNode:
		return m.fn.Entry
	case meta == syntax.ExitNode:
		return m.fn.Exit
	}
	return nil
}

// nodeOf returns the node that a metavariable stands for; nil if it is open.
func (m *model) nodeOf(meta *ir.Var, env ctl.Env) *ir.Node {
	n, _ := m.valueOf(meta, env).(*ir.Node)
	return n
}

// node returns argument i, a node; nil if it is open.
func (q question) node(i int) *ir.Node { return q.nodeOf(q.atom.terms[i].Var, q.env) }

// variable returns argument i, a variable; nil if it is open.
func (q question) variable(i int) *ir.Var {
	if e := q.expr(i); e != nil {
		return e.Var
	}
	return nil
}

// A filledTerm is the last compound argument that was typed: a walk asks for the same one at every node.
type filledTerm struct {
	term   *ir.Expr
	values []any
	typed  *ir.Expr
}

// expr returns argument i, an expression; nil if it is open or ill-typed.
func (q question) expr(i int) *ir.Expr {
	term := q.atom.terms[i]
	if term.Op == ir.OpVar {
		e, _ := q.valueOf(term.Var, q.env).(*ir.Expr)
		return e
	}
	if term.Op == ir.OpConst {
		return term
	}
	last, vars := &q.filled, q.atom.traits.Vars
	same := last.term == term && len(last.values) == len(vars)
	for j := 0; same && j < len(vars); j++ {
		same = last.values[j] == q.env[vars[j].Slot]
	}
	if !same {
		*last = filledTerm{term: term, values: last.values[:0], typed: pattern.Typed(term, q.env)}
		for _, v := range vars {
			last.values = append(last.values, q.env[v.Slot])
		}
	}
	return last.typed
}

// fits reports whether e fits argument i.
func (q question) fits(i int, e *ir.Expr) bool { return pattern.Expr(q.atom.terms[i], e, q.env) }

// offer proposes a value for each argument, or nil for one that is to stay as it is.
func (q question) offer(values ...any) {
	open, fits := q.open(), true
	for i, value := range values {
		term := q.atom.terms[i]
		switch e, isExpr := value.(*ir.Expr); {
		case value == nil || q.atom.slots[i]&open == 0:
		case isExpr:
			fits = fits && pattern.Expr(term, e, q.env)
		default:
			fits = fits && pattern.Bind(term.Var, value, q.env)
		}
	}
	if fits {
		q.out.Add(q.env)
	}
	ctl.Unbind(q.env, open)
}

// A keyWriter lists the metavariables of some patterns, and spells the patterns with each as its place in that
// list. Atoms that are spelled alike mean the same.
type keyWriter struct {
	vars []ctl.Var
	text []byte
}

func varOf(meta *ir.Var) ctl.Var { return ctl.Var{Slot: int(meta.ID), Sort: int(meta.Meta)} }

func varsOf(metas []*ir.Var) []ctl.Var {
	vars := make([]ctl.Var, len(metas))
	for i, meta := range metas {
		vars[i] = varOf(meta)
	}
	return vars
}

func (w *keyWriter) meta(meta *ir.Var) (slots uint64) {
	if meta.ID < 0 {
		w.text = fmt.Appendf(w.text, " _%d", meta.ID)
		return 0
	}
	at := slices.Index(w.vars, varOf(meta))
	if at < 0 {
		at, w.vars = len(w.vars), append(w.vars, varOf(meta))
	}
	w.text = append(w.text, ' ', '$', byte(at), byte(meta.Meta))
	return 1 << meta.ID
}

func (w *keyWriter) expr(e *ir.Expr) (slots uint64) {
	if e == nil {
		w.text = append(w.text, " nil"...)
		return 0
	}
	w.text = append(w.text, '(', byte(e.Op))
	switch {
	case e.Var != nil:
		slots = w.meta(e.Var)
	case e.Callee != nil:
		w.text = append(w.text, e.Callee.Name...)
	case e.Field != nil:
		w.text = append(w.text, e.Field.Name...)
	case e.Type != nil:
		w.text = fmt.Appendf(w.text, "%s %d", e.Type, e.Bits)
	}
	for _, arg := range e.Args {
		slots |= w.expr(arg)
	}
	w.text = append(w.text, ')')
	return slots
}
