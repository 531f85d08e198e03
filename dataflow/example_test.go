package dataflow_test

import (
	"context"
	"fmt"

	"transcheck/dataflow"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/text"
)

// A user's own analysis: which variables are always even, or always odd?
func Example() {
	prog, err := text.Parse(&ir.Source{Name: "parity.ir", Text: []byte(`
		read n
		odd := 1
		while odd < n {
		  odd := odd + 2
		  even := odd + odd
		  n := n - odd
		}`)})
	if err != nil {
		panic(err)
	}
	f := prog.Func("main")

	type parities = dataflow.Map[dataflow.Value[int64]]
	flat := dataflow.Flat[int64]{}
	states := dataflow.NewMaps(len(f.Vars), flat)
	zeroed := states.Bottom()
	for id := range f.Vars {
		zeroed = zeroed.With(id, dataflow.Exactly(int64(0)))
	}

	var parity func(e *ir.Expr, in parities) dataflow.Value[int64]
	parity = func(e *ir.Expr, in parities) dataflow.Value[int64] {
		switch {
		case e == nil: // a read
		case e.Op == ir.OpConst:
			return dataflow.Exactly(e.Int() & 1)
		case e.Op == ir.OpVar:
			return in.Get(int(e.Var.ID))
		case e.Op == ir.OpAdd || e.Op == ir.OpSub:
			left, right := parity(e.Args[0], in), parity(e.Args[1], in)
			if left == flat.Bottom() || right == flat.Bottom() {
				return flat.Bottom()
			}
			if a, ok := left.Get(); ok {
				if b, ok := right.Get(); ok {
					return dataflow.Exactly(a ^ b)
				}
			}
		}
		return flat.Top()
	}

	analysis := dataflow.Analysis[parities]{
		Lattice: states, Direction: dataflow.Forward, Paths: dataflow.May, Boundary: zeroed,
		Transfer: func(n *ir.Node, in parities) parities {
			if x := effects.Def(n.Stmt); x != nil {
				return in.With(int(x.ID), parity(n.Src, in))
			}
			return in
		},
	}
	solution, err := analysis.Solve(context.Background(), f, dataflow.Options[parities]{})
	if err != nil {
		panic(err)
	}
	for id, v := range solution.In[f.Exit.ID].All() {
		if remainder, known := v.Get(); known {
			fmt.Println(f.Vars[id].Name, "% 2 is", remainder)
		}
	}
	// Output:
	// odd % 2 is 1
	// even % 2 is 0
}
