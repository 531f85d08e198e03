// Package dataflow solves monotone dataflow problems over a function's graph (Kam and Ullman, "Monotone data flow
// analysis frameworks", 1977).
//
// An [Analysis] is a [Lattice], a direction, a way to merge paths and a transfer function. This one finds the
// variables that every path has assigned:
//
//	vars := dataflow.NewPowerset(len(f.Vars))
//	assigned := dataflow.Analysis[dataflow.Set]{
//		Lattice: vars, Paths: dataflow.Must, Boundary: vars.Bottom(),
//		Transfer: func(n *ir.Node, in dataflow.Set) dataflow.Set {
//			if x := effects.Def(n.Stmt); x != nil {
//				return in.With(int(x.ID))
//			}
//			return in
//		},
//	}
//	solution, err := assigned.Solve(ctx, f, dataflow.Options[dataflow.Set]{})
//
// Sets and maps are immutable and share their structure, so the facts at a node take memory only where they differ
// from its neighbours'. Each belongs to the lattice that made it, and a lattice to one goroutine at a time.
//
// There is no widening, so a lattice must have finite height, and nothing is carried across calls.
package dataflow
