// Package symbolic executes two versions of a function on unknown values, for both proofs of equivalence.
//
//	setting, err := symbolic.NewSetting(ctx, client, callees, funcs)
//	paths := setting.Executor(symbolic.Old, nil).Run(head, state, isCut)
//
// A run covers all the paths through an acyclic part of a graph at once, and merges them where they join.
// Statements mean what package smt says; this package adds inlined calls and summaries of loops.
package symbolic

import (
	"context"

	"transcheck/dataflow"
	"transcheck/dataflow/analyses"
	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// Sides index whatever comes in pairs.
const (
	Old = 0
	New = 1
)

// SideNames name the sides in messages.
var SideNames = [...]string{Old: "the original", New: "the new version"}

// A Setting is what the proofs about one function share. In its frame, the variables of the two versions that have
// one name and type are one variable; each version still has a state of its own.
type Setting struct {
	*smt.Frame
	*Oracle
	Ctx     context.Context
	Funcs   [2]*ir.Func
	Callees *Callees
	Fixed   [2]map[*ir.Var]bool // the parameters that never change

	live [2]*dataflow.Solution[dataflow.Set]
	vars [2]map[*smt.Term]*ir.Var // by ID in the frame
}

// NewSetting analyses the two versions.
func NewSetting(ctx context.Context, client *smt.Client, callees *Callees, funcs [2]*ir.Func) (*Setting, error) {
	frame, err := newFrame(callees, funcs)
	if err != nil {
		return nil, err
	}
	s := &Setting{Frame: frame, Ctx: ctx, Funcs: funcs, Callees: callees}
	s.Oracle = newOracle(ctx, client, s.Terms, len(funcs[Old].Nodes)+len(funcs[New].Nodes))
	for side, f := range funcs {
		if s.live[side], err = analyses.Live(f).Solve(ctx, f, dataflow.Options[dataflow.Set]{}); err != nil {
			return nil, err
		}
		s.vars[side] = map[*smt.Term]*ir.Var{}
		for _, v := range f.Vars {
			s.vars[side][s.ID(v)] = v
		}
		s.Fixed[side] = s.fixedIn(f)
	}
	return s, nil
}

func newFrame(callees *Callees, funcs [2]*ir.Func) (*smt.Frame, error) {
	if !callees.needObjects {
		return smt.NewFrame(smt.NewTerms(), funcs[:]...), nil
	}
	var versions [2]smt.Version
	for side, f := range funcs {
		versions[side] = smt.Version{Prog: callees.Progs[side], Func: f, Inlined: callees.inlinedIn(side, f)}
	}
	return smt.NewObjectFrame(smt.NewTerms(), versions)
}

func (s *Setting) fixedIn(f *ir.Func) map[*ir.Var]bool {
	fixed := map[*ir.Var]bool{}
	for _, v := range f.Params {
		fixed[v] = !s.InMemory(v)
	}
	for n := range f.All() {
		effects.EachChanged(n.Stmt, func(v *ir.Var) { delete(fixed, v) })
	}
	return fixed
}

// Version returns the variable of one side that is v, a variable of either; nil if that side has none.
func (s *Setting) Version(side int, v *ir.Var) *ir.Var { return s.vars[side][s.ID(v)] }

// Live reports whether one side may read v, a variable of either, from a node on before it overwrites it.
func (s *Setting) Live(side int, v *ir.Var, at *ir.Node) bool {
	v = s.Version(side, v)
	return v != nil && s.live[side].In[at.ID].Has(int(v.ID))
}

// SameParts says that two states agree on the events so far and on all memory that pointers reach.
func SameParts(a, b *smt.State) *smt.Term {
	same := a.True
	for part := range smt.Result {
		same = a.And(same, a.Eq(a.Parts[part], b.Parts[part]))
	}
	return same
}
