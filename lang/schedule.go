package lang

import (
	"context"

	"transcheck/depend"
	"transcheck/internal/schedule"
	"transcheck/ir/interp"
)

// runScheduled runs an input with the program's parallel loops as its schedule says.
func (g Graphs) runScheduled(ctx context.Context, in *interp.Input, options interp.Options) *interp.Result {
	if in.Schedule == interp.Backwards || in.Schedule == interp.OddFirst {
		return interp.Compile(schedule.Program(g.Of, in.Schedule, g.Of.ReordersFloats)).Run(ctx, in, options)
	}
	if in.Schedule == interp.AtOnce {
		if result, raced := depend.NewRaceFinder(g.Of).Run(ctx, in, options.Steps); raced {
			return result
		}
	}
	return interp.Compile(g.Of).Run(ctx, in, options)
}
