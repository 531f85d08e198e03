package lower

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/lang/c/internal/tree"
	"transcheck/loopnest"
)

// This file reads `#pragma omp parallel for` as the mark of a parallel loop. Beside the pragma's own clauses, the mark
// makes private what the loop declares, and the temporaries that it assigns.

// ClauseNames has OpenMP's word for each role, and ReductionNames that for each operator.
var (
	ClauseNames = [...]string{
		ir.Private: "private", ir.First: "firstprivate", ir.Last: "lastprivate", ir.Linear: "linear", ir.Reduce: "reduction",
	}
	ReductionNames = map[ir.Op]string{
		ir.OpAdd: "+", ir.OpMul: "*", ir.OpMin: "min", ir.OpMax: "max", ir.OpBitAnd: "&", ir.OpBitOr: "|", ir.OpBitXor: "^",
	}
)

// SharedOut returns the first few loops of the perfect nest that starts with p, or nil if it has fewer `for` loops.
func SharedOut(p *Part, count int) (loops []*Part) {
	for p.Kind == tree.For {
		loops = append(loops, p)
		if len(loops) == count {
			return loops
		}
		for p = p.Kids[0]; p.Kind == tree.Block && len(p.Kids) == 1; {
			p = p.Kids[0]
		}
	}
	return nil
}

// markParallel marks the loops that a pragma shares out, and reports whether marks can say all that it does.
func (r *reader) markParallel(pragma *tree.ParallelFor, target *tree.Stmt) bool {
	parts := Flatten(r.Body)
	at := slices.IndexFunc(parts, func(p *Part) bool { return p.Stmt == target })
	if at < 0 {
		return false
	}
	loops := SharedOut(parts[at], pragma.Loops)
	clauses, ok := r.listedClauses(pragma, parts[at])
	isLinear := func(c ir.Clause) bool { return c.Role == ir.Linear }
	if loops == nil || !ok || len(loops) > 1 && slices.ContainsFunc(clauses, isLinear) {
		return false
	}
	recogniser := loopnest.Recogniser{Func: r.Graph, Forest: loopnest.New(r.Graph), Addressed: effects.AliasesIn(r.Graph)}
	var indices []*ir.Var
	for _, loop := range loops {
		c, err := recogniser.Counted(r.Graph.Nodes[loop.Test])
		if err != nil || recogniser.SideExit(c.Test) != nil {
			return false
		}
		indices = append(indices, c.Index)
	}
	for level, loop := range loops {
		mark := &ir.Parallel{NeedsIteration: true}
		mark.Clauses = slices.DeleteFunc(slices.Clone(clauses), func(c ir.Clause) bool { return slices.Contains(indices[:level], c.Var) })
		for _, v := range slices.Concat(indices[level+1:], r.ownVariables(loop)) {
			if !mark.Names(v) && v != indices[level] {
				mark.Clauses = append(mark.Clauses, ir.Clause{Var: v, Role: ir.Private})
			}
		}
		r.Graph.Nodes[loop.Test].Parallel = mark
	}
	return true
}

// listedClauses returns the clauses for the variables that a pragma lists.
func (r *reader) listedClauses(pragma *tree.ParallelFor, loop *Part) (clauses []ir.Clause, ok bool) {
	named := map[string]*ir.Var{}
	for _, n := range r.Graph.Nodes[loop.First:loop.End] {
		n.Walk(func(e *ir.Expr) {
			if e.Op == ir.OpVar && e.Var.ID >= 0 && !r.isDeclaredIn(e.Var, loop) {
				named[r.Vars[e.Var.ID].Name] = e.Var
			}
		})
	}
	for _, list := range pragma.Lists {
		role := slices.Index(ClauseNames[:], list.Kind)
		if role < 0 {
			continue
		}
		c := ir.Clause{Role: ir.Role(role), Step: list.Step}
		for op, name := range ReductionNames {
			if name == list.Operator {
				c.Op = op
			}
		}
		for _, name := range list.Names {
			c.Var = named[name]
			if c.Var == nil || c.Role == ir.Reduce && !c.CanReduce() {
				return nil, false
			}
			clauses = append(clauses, c)
		}
	}
	// A mark gives no array a copy of its own unless the array is plainly private, or is copied both in and out.
	mark := ir.Parallel{Clauses: clauses}
	return clauses, !slices.ContainsFunc(clauses, func(c ir.Clause) bool {
		return !c.Var.Type.IsScalar() && mark.Has(c.Var, ir.First) != mark.Has(c.Var, ir.Last)
	})
}

// ownVariables returns those that a loop declares, and the temporaries that it assigns.
func (r *reader) ownVariables(loop *Part) (own []*ir.Var) {
	for _, n := range r.Graph.Nodes[loop.Test:loop.End] {
		if n.Dst == nil {
			continue
		}
		v := n.Dst.Root()
		if v != nil && v.Global == nil && (r.Vars[v.ID].Name == "" || r.isDeclaredIn(v, loop)) && !slices.Contains(own, v) {
			own = append(own, v)
		}
	}
	return own
}

func (r *reader) isDeclaredIn(v *ir.Var, loop *Part) bool {
	return slices.ContainsFunc(r.Vars[v.ID].Objects, func(o *tree.Object) bool { return o.Within != nil && loop.Holds(o.Scope.Start) })
}
