package ir

import (
	"iter"
	"slices"
	"strconv"
)

// A Program is the functions of one file, in source order.
type Program struct {
	Source  *Source
	Funcs   []*Func
	Globals []*Global
	Bare    bool // the file is a bare list of statements, the body of main
	Limits  Limits
	// Linkage lists what the file asks of the linker that no graph shows, as "aligns buffer to 64 bytes". It is sorted.
	// Only programs with the same list can be equivalent.
	Linkage []string

	// ReordersFloats says that the user accepts the rounding of a parallel loop that combines floats in another order.
	// It is no part of the program's text.
	ReordersFloats bool

	// Opaques are the opaque functions that the text declares.
	Opaques []*Signature
	// DeclaresItself says that the layout holds the lines that declare structures, globals and opaque functions.
	DeclaresItself bool
}

// Limits says where the language that a program was written in allows less than the graph does. A program in the
// graph's own notation has the zero value.
type Limits struct {
	// Widens says that the language's writer picks types in which the arithmetic that a rewrite has moved or made
	// cannot overflow, so that a rule need not count overflow as a fault.
	// Such a writer also tests at run time what a rewrite assumes (see [Assumptions]).
	Widens bool
	// SetsErrno says that sqrt, log and the like report errors in errno, which other files may read. So to evaluate one
	// is an effect, even in a program without that global.
	SetsErrno bool
	// FloatFormat, if not empty, is the format of printf by which `write` prints a float.
	FloatFormat string
	// BoundsInt says that int stands for a signed type of 64 bits, so that adding in another order may overflow.
	BoundsInt bool
	// Retypes says that a store may give allocated storage a new type.
	Retypes bool
	// EndsScopes says that a variable's object ends with its scope. No pointer that is still good can then tell the
	// objects of two executions of a `var` apart.
	EndsScopes bool
	// Notation writes an expression as the language would, for a message.
	Notation Notation
	// NoInlining, if not empty, says why a call cannot be replaced by statements that set the callee's variables.
	NoInlining string
	// LargestPrivate, if not 0, limits the bytes of a variable of which each thread has a copy on its stack.
	LargestPrivate int64
	// NoParallel, if not empty, says why no loop can be marked as parallel.
	NoParallel string
	// IsCostly, if not nil, reports whether the language must compute a literal, having no way to write it down.
	IsCostly func(literal *Expr) bool
}

// A Notation turns an expression into text. Nil stands for the graph's own.
type Notation func(*Expr) string

// Spell returns e as messages show it.
func (n Notation) Spell(e *Expr) string {
	if n == nil {
		return e.Shown()
	}
	return n(e)
}

// Func returns the function with that name, or nil. It takes time linear in their number.
func (p *Program) Func(name string) *Func {
	for _, f := range p.Funcs {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Clone returns a copy that can be rewritten without changing p.
func (p *Program) Clone() *Program {
	made := *p
	made.Funcs = make([]*Func, len(p.Funcs))
	for i, f := range p.Funcs {
		made.Funcs[i] = f.Clone()
	}
	return &made
}

// InHeader is the [Signature.Fixed] of a function whose text is in a file that the program includes.
const InHeader = "it is defined in a header"

// A Signature is what a caller knows of a function. Clones share it.
type Signature struct {
	Name   string
	Params []*Var // the first of Func.Vars
	Result *Type  // or nil
	Index  int    // in Program.Funcs; -1 if Opaque
	// Shown, if not empty, is what messages call it: its name in the source text, or the text that has no model.
	Shown string
	// Opaque, if not empty, says why the function has no body that we can model. It may then read, write,
	// not return, and touch whatever its arguments or any pointer reach.
	Opaque string
	// Library, with Opaque, says that it is the function of C's library that package libc knows by this name.
	Library bool
	// Indirect, with Opaque, says that a call runs the function that its first argument points to.
	Indirect bool
	// Identity, with Opaque, says that it stands for a piece of a program that has no model. Two such pieces do the
	// same to the same arguments only if their identities are equal.
	Identity string
	// Pure, with Opaque, says that its declaration or its language's standard gives it no input, output or state.
	// With Identity, it says that the piece changes only what no modelled code reads.
	Pure bool
	// OfSystem, with Opaque, says that a header of the system declares it, so no file of the user's will define it.
	OfSystem bool

	Internal bool // only this file can name it
	Linked   bool // another file defines it, and its lines are that file's
	Variadic bool // a call may pass further arguments
	// ResultUnset says that ending without `return e` gives no result instead of zero. A call that takes it faults.
	ResultUnset bool
	// Untyped lifts the type rules of memory: a load may have any type, and so may a store to a variable.
	Untyped bool
	// Fixed, if not empty, says why no rule may rewrite the function.
	Fixed string
	// Caveats lists the places at which the graph is only one of the meanings that the source text may have.
	Caveats []string
	// Assumed lists bools over the parameters and the globals that the user promises to be true whenever it is called.
	// A call that breaks the promise is a fault. They are no part of the program's text.
	Assumed []*Expr
	// Footprint bounds the memory that a call touches. If it is nil, a call may touch all that it can reach.
	Footprint *Footprint

	hidden []string // the builtins whose names the program's own functions have
}

// IndirectReason is the Opaque of a signature that is Indirect.
const IndirectReason = "it calls through a pointer"

// A Func is a control-flow graph. Reading one may fill its caches, so it belongs to one goroutine at a time.
type Func struct {
	*Signature
	Vars        []*Var
	Nodes       []*Node // by ID, removed ones included; in source order until a node is inserted
	Entry, Exit *Node
	Layout      Layout

	preds  *predLists   // built on first use
	order  *sourceOrder // built on the first insertion
	edited bool         // an edge has changed since it was built
}

// An EdgeKind says how control leaves a node.
type EdgeKind uint8

// A condition has a Then and an Else edge, and every other node but the exit one Seq edge.
const (
	Seq EdgeKind = iota
	Then
	Else
)

func (k EdgeKind) String() string { return [...]string{"seq", "then", "else"}[k] }

// Slot returns the index of that edge in Node.Succ.
func (k EdgeKind) Slot() int { return [...]int{Seq: 0, Then: 0, Else: 1}[k] }

// A Form says how a node was written, or should be. It is a hint for names and for the printer, never meaning.
type Form uint8

// The forms. A `for` lies in source order as init, test, body, step.
const (
	Plain  Form = iota // a simple statement, or `if e { … }`
	IfGoto             // `if e goto l`
	While
	ForInit
	ForTest
	ForStep
)

// A Node is one simple statement or condition.
type Node struct {
	Stmt
	// Parallel, on the test of a loop, lets its iterations run at once. It is nil on all other nodes.
	Parallel *Parallel

	Succ    [2]*Node // seq or then, else. Change them with Func.SetSucc
	ID      int32    // the index in Func.Nodes; clones and rewrites keep it
	Origin  int32    // the ID of the node that this one is a copy of or was made for; its own ID if it was parsed
	Pos     Pos
	Line    int32
	Nth     int32 // 1 for the first statement that starts on Line, 2 for the next; an inserted node has 0
	Form    Form
	Removed bool // it is no longer in the graph, and keeps only its place in the source order
}

// Name returns `entry`, `exit`, or the line with what sets the node apart on it: `7`, `7.2`, `7.init`.
// An inserted node is named for the line that it was made for and its ID: `7+31`.
func (n *Node) Name() string {
	if n.Kind == Entry || n.Kind == Exit {
		return n.String()
	}
	b := strconv.AppendInt(nil, int64(n.Line), 10)
	switch {
	case n.Nth == 0:
		b = strconv.AppendInt(append(b, '+'), int64(n.ID), 10)
	case n.Nth > 1:
		b = strconv.AppendInt(append(b, '.'), int64(n.Nth), 10)
	}
	return string(b) + [...]string{ForInit: ".init", ForTest: ".test", ForStep: ".step"}[n.Form]
}

// Succs returns the successors of n: none for the exit, then and else for a condition.
func (n *Node) Succs() []*Node {
	switch {
	case n.Succ[0] == nil:
		return nil
	case n.Succ[1] == nil:
		return n.Succ[:1]
	}
	return n.Succ[:]
}

// EdgeKind returns the kind of the edge in a slot of Succ.
func (n *Node) EdgeKind(slot int) EdgeKind {
	if n.Kind != Cond {
		return Seq
	}
	return [...]EdgeKind{Then, Else}[slot]
}

// Edited reports whether an edge has changed since f was built.
func (f *Func) Edited() bool { return f.edited }

// AddVar adds a variable whose name f does not yet use.
func (f *Func) AddVar(name string, t *Type) *Var {
	v := NewVar(name, t, int32(len(f.Vars)))
	f.Vars = append(f.Vars, v)
	return v
}

// All returns the nodes of the graph in source order, from the entry to the exit.
func (f *Func) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for n := f.Entry; n != nil; n = f.After(n) {
			if !n.Removed && !yield(n) {
				return
			}
		}
	}
}

// Clone returns a copy of f with the same node IDs.
func (f *Func) Clone() *Func {
	made := *f
	made.Vars = slices.Clip(f.Vars)
	made.Nodes = make([]*Node, len(f.Nodes))
	made.preds, made.order = nil, f.order.clone()
	nodes := make([]Node, len(f.Nodes))
	for id, n := range f.Nodes {
		nodes[id] = *n
		for slot, to := range n.Succs() {
			nodes[id].Succ[slot] = &nodes[to.ID]
		}
		made.Nodes[id] = &nodes[id]
	}
	made.Entry, made.Exit = made.Nodes[f.Entry.ID], made.Nodes[f.Exit.ID]
	return &made
}
