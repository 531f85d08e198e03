package bril

import (
	"cmp"
	"context"
	"slices"

	"transcheck/dataflow/analyses"
	"transcheck/ir"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
	"transcheck/lang"
)

// The work that Confirm may do.
const (
	confirmRuns   = 40      // of each function
	confirmSteps  = 20_000  // in one run of the old program
	confirmCells  = 1 << 14 // likewise
	confirmBudget = 2_000_000
)

// Confirm runs the file and a new version of it on generated inputs under Bril's own rules. Those forbid what a graph
// may do, so that comparing graphs cannot see it: leaving memory unfreed, and reading what was never set.
func (f *file) Confirm(ctx context.Context, version lang.File, options lang.ConfirmOptions) error {
	if other, isBril := version.(*file); isBril {
		return f.written.confirm(ctx, f.Of, other.written, options)
	}
	return nil
}

// confirm does the work of Confirm. graphs is what p.lower gave.
func (p *program) confirm(ctx context.Context, graphs *ir.Program, version *program, options lang.ConfirmOptions) error {
	before, after := newMachine(p), newMachine(version)
	sameType := func(a, b variable) bool { return a.typ.Same(b.typ) }
	for i, f := range p.funcs {
		j, kept := version.index[cmp.Or(options.NewFunc, f.name)]
		if options.Func != "" && options.Func != graphs.Funcs[i].Name {
			continue
		}
		if !kept || !slices.EqualFunc(f.params, version.funcs[j].params, sameType) {
			continue
		}
		generator, budget := inputs.New(options.Seed, graphs.Funcs[i]), confirmBudget/len(p.funcs)+1
		for runs := 0; runs < confirmRuns && budget > 0 && ctx.Err() == nil; runs++ {
			in, _ := generator.Next()
			want := observe(ctx, before, i, in, min(confirmSteps, budget))
			budget -= want.Steps
			if want.Status != interp.OK {
				continue
			}
			if cause := observe(ctx, after, j, in, 10*confirmSteps).differs(want); cause != "" {
				placed := p.source.Errorf(f.pos, "as Bril, the new @%s goes wrong on %s: %s", f.name, in, cause)
				return &lang.Mismatch{Input: in, Cause: cause, Err: placed}
			}
		}
	}
	return ctx.Err()
}

func (*file) Unchecked(ctx context.Context, f *ir.Func) string {
	const demanded = ", as Bril demands"
	if slices.ContainsFunc(f.Vars, func(v *ir.Var) bool { return v.Type.Kind == ir.Pointer }) {
		return "that it frees its memory and loads only what was stored" + demanded
	}
	if unset, err := analyses.ReadUnset(ctx, f); err != nil || len(unset) > 0 {
		return "that it sets each variable before reading it" + demanded
	}
	for n := range f.Preds(f.Exit) {
		if f.Result != nil && n.Kind != ir.Return {
			return "that it always returns a value" + demanded
		}
	}
	return ""
}

type observation struct {
	*ending
	lines [][]interp.Value
}

func observe(ctx context.Context, m *machine, fn int, in *interp.Input, steps int) (o observation) {
	o.ending = m.run(ctx, fn, in, runOptions{Steps: steps, Cells: confirmCells, Print: func(line []interp.Value) bool {
		o.lines = append(o.lines, slices.Clone(line))
		return true
	}})
	return o
}

// differs says how a run fails to match one that ended well, or returns "".
func (o observation) differs(want observation) string {
	sameLine := func(a, b []interp.Value) bool { return slices.EqualFunc(a, b, interp.Value.Same) }
	switch {
	case o.Status == interp.Limit:
	case o.Status == interp.Fault:
		return o.Cause
	case o.Unfreed > want.Unfreed:
		return "it leaves memory unfreed"
	case !slices.EqualFunc(o.lines, want.lines, sameLine):
		return "it prints something else"
	case want.Value.Type != nil && !o.Value.Same(want.Value):
		return "it returns " + o.Value.String() + ", not " + want.Value.String()
	}
	return ""
}
