package analyses

import (
	"context"

	"transcheck/dataflow"
	"transcheck/ir"
)

// ReadUnset returns the locals that some path reads before it sets them, and so counts on to start as zero.
func ReadUnset(ctx context.Context, f *ir.Func) (vars []*ir.Var, err error) {
	live, err := Live(f).Solve(ctx, f, dataflow.Options[dataflow.Set]{})
	if err != nil {
		return nil, err
	}
	for id := range live.Out[f.Entry.ID].All() {
		if id >= len(f.Params) && f.Vars[id].Global == nil {
			vars = append(vars, f.Vars[id])
		}
	}
	return vars, nil
}
