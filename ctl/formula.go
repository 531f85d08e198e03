package ctl

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
)

// maxNextDepth is how many next-step operators may nest before one caches its answers. Without that, the work would
// be exponential in their depth.
const maxNextDepth = 4

// A Formula is an immutable tree, made by a [Logic]. Checkers may share it.
type Formula struct {
	op        Op
	direction direction // of a temporal operator
	edge      Edge      // the kinds that a next-step operator follows
	args      []*Formula
	v         Var // of At, Exists and here
	pred      Predicate

	// core says the same with only EX, EY, EU, ES and EG for temporal operators; nil if f is such a form.
	core *Formula
	// endless, of a weak until, holds where the until holds without its goal ever coming.
	endless *Formula
	negated *Formula // nil until asked for

	free      []Var  // in order of first mention
	scope     []Var  // of an Exists: its own variable, then the free ones
	mask      uint64 // the slots of free
	computes  uint64 // see Traits.Computes
	slots     int    // the length of the Env that it needs
	shape     int32  // equal for formulas that differ only in their slots, which then share their results
	cost      Cost
	rigid     bool       // it has one value at all nodes
	readsNode bool       // it asks a predicate at its own node, outside any temporal operator
	labelOnly bool       // it reads nothing but the label of its node
	paths     directions // of the path operators within
	nextDepth int        // of next-step operators, modulo maxNextDepth: one at 0 caches its answers

	logic *Logic
	err   error // why it is malformed

	proposalCosts atomic.Pointer[[]costWhenOpen]
}

// Err says why f is malformed, if it or a part of it is. A question about such a formula ends [Engine.Run] with that.
func (f *Formula) Err() error { return f.err }

// Free returns the metavariables of f that no quantifier in it binds.
func (f *Formula) Free() []Var { return f.free }

// IsRigid reports whether f has one value at all nodes.
func (f *Formula) IsRigid() bool { return f.rigid }

// Predicate returns the predicate of an atom, and nil for any other formula.
func (f *Formula) Predicate() Predicate { return f.pred }

// open returns the slots of f that env leaves unbound.
func (f *Formula) open(env Env) uint64 { return Open(f.free, env) }

// invariant and goal are the p and the q of E[p U q]. EG has only an invariant.
func (f *Formula) invariant() *Formula { return f.args[0] }
func (f *Formula) goal() *Formula      { return f.args[1] }

// derive works out the properties of f that follow from its operator and its operands.
func (f *Formula) derive() {
	class := f.op.class()
	f.direction = ops[f.op].direction
	f.rigid = f.rigid || class == connective || f.op == Exists
	f.labelOnly = f.labelOnly || class == connective || class == leaf && f.op != Atom
	for _, arg := range f.args {
		f.inherit(arg)
	}
	for _, v := range f.free {
		f.mask |= 1 << v.Slot
		f.slots = max(f.slots, v.Slot+1)
	}
	f.computes &= f.mask
	switch {
	case f.op == At:
		f.rigid = true
	case f.op == somewhere:
		f.rigid = true
		f.cost = min(f.cost+Local, Costly) // no more than a step, since one answer serves all nodes
	case f.op == Exists:
		f.scope = append([]Var{f.v}, f.free...)
		f.slots = max(f.slots, f.v.Slot+1)
		f.cost = min(f.cost+Local, Costly)
		if f.core != nil {
			f.cost = f.core.cost
		}
	case class == nextStep:
		f.cost = min(f.cost+Local, Costly)
		f.nextDepth = (f.nextDepth + 1) % maxNextDepth
	case class == alongPath:
		f.cost = min(f.cost+Walk, Costly)
		f.nextDepth = 0
		f.paths |= 1 << f.direction
	}
}

func (f *Formula) inherit(arg *Formula) {
	for _, v := range arg.free {
		if !slices.Contains(f.free, v) && (f.op != Exists || v != f.v) {
			f.free = append(f.free, v)
		}
	}
	if f.op.class() == connective || f.op == At || f.op == Exists {
		f.readsNode = f.readsNode || arg.readsNode
	}
	f.computes |= arg.computes
	f.paths |= arg.paths
	f.slots = max(f.slots, arg.slots)
	f.cost = max(f.cost, arg.cost)
	f.nextDepth = max(f.nextDepth, arg.nextDepth)
	f.rigid = f.rigid && arg.rigid
	f.labelOnly = f.labelOnly && arg.labelOnly
}

// String prints a metavariable by its slot: $0.
func (v Var) String() string { return fmt.Sprint("$", v.Slot) }

// String prints f as it is checked, which can differ from how it was made: negations are pushed inward, cheap operands
// come first, and `implies`, `forall` and Cobalt's two patterns are expanded.
func (f *Formula) String() string {
	word := f.op.String()
	switch {
	case f.err != nil:
		return "<" + f.err.Error() + ">"
	case f.op == Atom && len(f.free) == 0:
		return f.pred.Describe().Text
	case f.op == Atom:
		return f.pred.Describe().Text + "(" + join(f.free, ", ", Var.String) + ")"
	case f.op == here:
		return fmt.Sprintf("node(%v)", f.v)
	case f.op == At:
		return fmt.Sprintf("%s @ %v", f.args[0].asOperand(), f.v)
	case f.op == Exists:
		return fmt.Sprintf("exists %v. %v", f.v, f.args[0])
	case f.op == And || f.op == Or:
		return join(f.args, " "+word+" ", (*Formula).asOperand)
	case f.op.IsUntil():
		return fmt.Sprintf("%c[%v %c %v]", word[0], f.args[0], word[1], f.args[1])
	case f.op.IsPrefix():
		return word + f.edge.suffix() + " " + f.args[0].asOperand()
	}
	return word
}

// asOperand is String, in parentheses where an operator outside f could seem to be inside.
func (f *Formula) asOperand() string {
	if f.op == And || f.op == Or || f.op.class() == binder {
		return "(" + f.String() + ")"
	}
	return f.String()
}

func join[T any](items []T, separator string, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, separator)
}

// suffix spells the kinds of edge after a next-step operator.
func (e Edge) suffix() string {
	return map[Edge]string{
		Seq: ".seq", Then: ".then", Else: ".else", Seq | Then: ".seq|then", Seq | Else: ".seq|else", Then | Else: ".then|else",
	}[e]
}
