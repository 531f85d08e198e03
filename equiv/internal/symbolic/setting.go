// Package symbolic executes two versions of a function on unknown values, for both proofs of equivalence.
//
//	setting, err := symbolic.NewSetting(ctx, client, callees, funcs)
//	paths := setting.Executor(symbolic.Old, nil).Run(head, state, isCut)
//
// A run covers all the paths through an acyclic part of a graph at once, and merges them where they join.
// Statements mean what package smt says; this package adds calls, overlapping variables and summaries of loops.
package symbolic

import (
	"context"
	"errors"

	"transcheck/dataflow"
	"transcheck/dataflow/analyses"
	"transcheck/internal/smt"
	"transcheck/ir"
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

	live [2]*dataflow.Solution[dataflow.Set]
	vars [2]map[*smt.Term]*ir.Var // by ID in the frame
}

// NewSetting analyses the two versions.
func NewSetting(ctx context.Context, client *smt.Client, callees *Callees, funcs [2]*ir.Func) (*Setting, error) {
	if smt.NeedsObjects(callees.Progs[Old]) || smt.NeedsObjects(callees.Progs[New]) {
		return nil, errors.New("C's memory and bounded integers are not encoded for the solver")
	}
	s := &Setting{Frame: smt.NewFrame(smt.NewTerms(), funcs[:]...), Ctx: ctx, Funcs: funcs, Callees: callees}
	s.Oracle = newOracle(ctx, client, s.Terms, len(funcs[Old].Nodes)+len(funcs[New].Nodes))
	for side, f := range funcs {
		var err error
		if s.live[side], err = analyses.Live(f).Solve(ctx, f, dataflow.Options[dataflow.Set]{}); err != nil {
			return nil, err
		}
		s.vars[side] = map[*smt.Term]*ir.Var{}
		for _, v := range f.Vars {
			s.vars[side][s.ID(v)] = v
		}
	}
	return s, nil
}

// Version returns the variable of one side that is v, a variable of either; nil if that side has none.
func (s *Setting) Version(side int, v *ir.Var) *ir.Var { return s.vars[side][s.ID(v)] }

// Live reports whether one side may read v, a variable of either, from a node on before it overwrites it.
func (s *Setting) Live(side int, v *ir.Var, at *ir.Node) bool {
	v = s.Version(side, v)
	return v != nil && s.live[side].In[at.ID].Has(int(v.ID))
}

// InMemory reports whether v is a scalar that a pointer may reach, which is then part of the heap.
func (s *Setting) InMemory(v *ir.Var) bool { return v.Type.Kind != ir.Array && s.Exposed(v) != s.False }

// SameParts says that two states agree on the events so far and on all memory that pointers reach.
func SameParts(a, b *smt.State) *smt.Term {
	same := a.True
	for part := range smt.Result {
		same = a.And(same, a.Eq(a.Parts[part], b.Parts[part]))
	}
	return same
}
