package symbolic

import (
	"fmt"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/libc"
)

// A Summary stands for a region of each version. The two are known to act alike: from states that agree on Inputs,
// if the old one does not go wrong then neither does the new, and they agree on Outputs.
type Summary struct {
	First, Next [2]*ir.Node
	Inputs      []*ir.Var // all that the old region may read before it writes it
	Outputs     []*ir.Var // they change these alike
	Others      []*ir.Var // and may change these as they will
	Memory      bool      // the events and the heap are among both Inputs and Outputs
}

// An Executor runs the code of one side.
type Executor struct {
	*Setting
	// Unknowns counts the values that summaries have left unknown. It may be reset between unrelated formulas.
	Unknowns int

	side      int
	running   *ir.Func // the side's function, or a callee that is being inlined
	summaries map[*ir.Node]*Summary
}

// Executor returns an executor that goes past each of the summaries in one step.
func (s *Setting) Executor(side int, summaries []*Summary) *Executor {
	x := &Executor{Setting: s, side: side, running: s.Funcs[side], summaries: map[*ir.Node]*Summary{}}
	for _, summary := range summaries {
		x.summaries[summary.First[side]] = summary
	}
	return x
}

// Succs returns where control goes from n, or from the summary that starts there. A call that ends the program
// leads to the exit.
func (x *Executor) Succs(n *ir.Node) []*ir.Node {
	if summary := x.summaries[n]; summary != nil {
		return summary.Next[x.side : x.side+1]
	}
	if n.Kind == ir.Call && endsProgram(n.Src.Callee) {
		return []*ir.Node{x.running.Exit}
	}
	return n.Succs()
}

// An End is where some paths stop, when they are taken, and the state that they leave.
type End struct {
	Node  *ir.Node
	Guard *smt.Term
	State *smt.State
}

// Join adds to e the paths of another, which exclude its own. It may change the other's state, and keep it.
func (e *End) Join(other End) {
	if e.State == nil {
		*e = other
		return
	}
	e.State.Merge(other.Guard, other.State)
	e.Guard = e.State.Or(e.Guard, other.Guard)
}

// A Read is a value that is read if its guard holds.
type Read struct {
	Guard, Value *smt.Term
	Type         *ir.Type
}

// Paths are all the ways on from one state. The guards of the ends exclude each other, and one of them holds.
type Paths struct {
	Ends  []End
	OK    *smt.Term // the path that is taken does not go wrong
	Reads []Read
}

// Run executes start and what follows it, up to the nodes where stop holds, which must cut every cycle and hold at
// the exit. It does not change the state.
func (x *Executor) Run(start *ir.Node, state *smt.State, stop func(*ir.Node) bool) Paths {
	paths, arrivals := Paths{OK: x.True}, map[*ir.Node]*End{}
	order, ends := x.Order(start, stop)
	arrive := func(to *ir.Node, guard *smt.Term, state *smt.State) {
		if guard != x.False {
			if arrivals[to] == nil {
				arrivals[to] = &End{}
			}
			arrivals[to].Join(End{to, guard, state})
		}
	}
	arrive(start, x.True, state.Clone())
	for _, n := range order {
		at := arrivals[n]
		delete(arrivals, n)
		if at == nil {
			continue
		}
		step := x.step(n, at, &paths)
		paths.OK = x.And(paths.OK, x.Implies(at.Guard, step.OK))
		if succs := x.Succs(n); len(succs) == 1 {
			arrive(succs[0], at.Guard, at.State)
		} else {
			other := at.State.Clone()
			arrive(succs[0], x.And(at.Guard, step.Value), at.State)
			arrive(succs[1], x.And(at.Guard, x.Not(step.Value)), other)
		}
	}
	for _, n := range ends {
		if end := arrivals[n]; end != nil {
			paths.Ends = append(paths.Ends, *end)
		}
	}
	if len(paths.Ends) == 1 {
		paths.Ends[0].Guard = x.True
	}
	return paths
}

// Order returns the nodes that Run executes, each before its successors, and those where it may stop.
func (x *Executor) Order(start *ir.Node, stop func(*ir.Node) bool) (order, ends []*ir.Node) {
	type visit struct {
		node *ir.Node
		next int
	}
	seen := map[*ir.Node]bool{}
	for stack := []visit{{start, 0}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		succs := x.Succs(top.node)
		if top.next == len(succs) {
			order = append(order, top.node)
			stack = stack[:len(stack)-1]
			continue
		}
		to := succs[top.next]
		top.next++
		switch {
		case seen[to]:
		case stop(to):
			ends = append(ends, to)
		default:
			stack = append(stack, visit{to, 0})
		}
		seen[to] = true
	}
	slices.Reverse(order)
	return order, ends
}

func (x *Executor) step(n *ir.Node, at *End, paths *Paths) (step smt.Step) {
	state := at.State
	if x.summaries[n] == nil && x.Callees.hidesErrno {
		x.noteMathErrors(n, state)
	}
	switch summary := x.summaries[n]; {
	case summary != nil:
		return smt.Step{OK: x.summarise(summary, state)}
	case n.Kind != ir.Call:
		step = state.Exec(n.Stmt)
	case x.Callees.Treatment(n.Src.Callee) == Inlined:
		step.OK = x.inline(n.Stmt, at, paths)
	case x.Callees.Treatment(n.Src.Callee) == Pure:
		step.OK = state.CallPure(n.Stmt)
	default:
		step = state.Exec(n.Stmt)
	}
	if n.Kind == ir.Read {
		paths.Reads = append(paths.Reads, Read{at.Guard, step.Value, n.Dst.Type})
	}
	if n.Kind == ir.Return && n.Src != nil {
		step.OK = x.And(step.OK, x.Fits(x.running.Result, step.Value))
	}
	return step
}

func (x *Executor) noteMathErrors(n *ir.Node, state *smt.State) {
	state.NoteMathErrors(n.Dst)
	state.NoteMathErrors(n.Src)
	if n.Kind == ir.Call && x.Callees.Treatment(n.Src.Callee) == Pure && x.Callees.traitsOf(n.Src.Callee).setsErrno {
		state.NoteErrorsOfCall(n.Src)
	}
	if n.Kind == ir.Call && n.Src.Callee.Library && libc.Lookup(n.Src.Callee.Name).Result == libc.NewObject && x.Callees.usesMath() {
		state.NoteErrorOfAllocator()
	}
}

// values returns the terms that make up a variable.
func values(state *smt.State, v *ir.Var) []*smt.Term { return append(state.Extents(v), state.Get(v)) }

func (x *Executor) summarise(summary *Summary, state *smt.State) (ok *smt.Term) {
	var inputs []*smt.Term
	for _, v := range summary.Inputs {
		inputs = append(inputs, values(state, v)...)
	}
	if summary.Memory {
		inputs = append(inputs, state.Parts[:smt.Result]...)
	}
	run := x.Fun(fmt.Sprint("region ", summary.First[Old].ID, " to ", summary.Next[Old].ID), smt.Int, inputs...)
	if summary.Memory {
		for part, old := range state.Parts[:smt.Result] {
			state.Parts[part] = x.Fun("after region", old.Sort, run, x.Int(int64(part)))
		}
	}
	for _, v := range summary.Outputs {
		state.Set(v, x.Free("after region", v.Type, run, x.ID(v)))
	}
	for _, v := range summary.Others {
		x.Unknowns++
		state.Set(v, x.Free(fmt.Sprint("unknown ", x.side, ".", x.Unknowns), v.Type))
	}
	return x.Fun("region is fine", smt.Bool, run)
}
