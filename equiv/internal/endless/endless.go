// Package endless shows that a run which was cut off would go on for ever. It needs no solver.
//
//	why, steps := endless.Show(ctx, endless.NeverEnds, prog, machine, in, options)
//	if why != "" { … }
//
// It watches a stretch of the run, and looks for one of two arguments:
//
//   - The variables that decide the path come back to values that they had before (recurrence.go). That covers
//     counters that wrap, cyclic lists, and loops that change nothing that they test.
//   - From the present state on, intervals rule out every way to the exit (intervals.go). That covers counters that
//     move away from their bounds, and recursion that has passed its base case.
//
// A run for which it finds neither may be endless or only long.
package endless

import (
	"context"

	"transcheck/ctl/graph"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
	"transcheck/ir/libc"
)

// A Claim is what is to be shown of a run.
type Claim uint8

// The claims.
const (
	// NeverEnds says that the run faults or goes on for ever, whatever further values it reads.
	NeverEnds Claim = iota
	// NeverGoesWrong says that some further input makes the run go on for ever, with no fault and no last event.
	NeverGoesWrong
)

// Show runs an input, and watches it from options.ObserveFrom up to options.Steps. It returns the argument for a claim,
// or "" if it has found none, and the work that this took, in steps.
func Show(ctx context.Context, claim Claim, prog *ir.Program, machine *interp.Machine, in *interp.Input, options interp.Options) (why string, steps int) {
	const watchedCost = 8
	w := &watcher{claim: claim, prog: prog, aliases: map[*ir.Func]*effects.Aliases{}}
	cycle := &recurrence{watcher: w}
	watched, due := 0, 1
	options.Event = func(interp.Event) bool { cycle.hasEvent = true; return true }
	options.Observe = func(state *interp.State) {
		watched++
		isDue := watched == due
		if isDue {
			due *= 4
		}
		switch {
		case cycle.closesAt(state):
			why = "it comes back to a state that it was in"
		case (isDue || cycle.isMarkedAt(state)) && w.isTrapped(state):
			why = "the values that it has rule out every way to its end"
		default:
			return
		}
		state.Stop()
	}
	result := machine.Run(ctx, in, options)
	return why, result.Steps + watchedCost*watched
}

// A watcher holds what both arguments need to know of the program.
type watcher struct {
	claim   Claim
	prog    *ir.Program
	aliases map[*ir.Func]*effects.Aliases
}

func (w *watcher) aliasesOf(f *ir.Func) *effects.Aliases {
	if w.aliases[f] == nil {
		w.aliases[f] = effects.AliasesIn(f)
	}
	return w.aliases[f]
}

// isPrivate reports whether e is a scalar variable that only its own function can change, and only by name.
func (w *watcher) isPrivate(f *ir.Func, e *ir.Expr) bool {
	return e != nil && e.Op == ir.OpVar && e.Type.IsScalar() && e.Var.Global == nil && !w.aliasesOf(f).Exposed(e.Var)
}

// mayEndProgram reports whether a call may lead to one of `exit` or `abort`.
func (w *watcher) mayEndProgram(call *ir.Node) (found bool) {
	callees := func(sig *ir.Signature) (list []*ir.Signature) {
		if sig.Index >= 0 {
			for n := range w.prog.Funcs[sig.Index].All() {
				if n.Kind == ir.Call {
					list = append(list, n.Src.Callee)
				}
			}
		}
		return list
	}
	seen := map[string]bool{}
	graph.Walk(callees, func(sig *ir.Signature) bool {
		isNew := !seen[sig.Name]
		seen[sig.Name] = true
		found = found || sig.Indirect || sig.Identity != "" || sig.Library && libc.Lookup(sig.Name).Result == libc.Never
		return isNew && !found
	}, call.Src.Callee)
	return found
}

// mayFault reports whether a statement faults in some state.
func mayFault(s ir.Stmt) bool {
	switch s.Kind {
	case ir.Call, ir.New, ir.Free, ir.Return:
		return true
	case ir.Declare:
		return !s.Dst.Type.IsScalar()
	case ir.Read:
		return false
	case ir.Assign:
		if s.Dst.Op != ir.OpVar || !effects.Fits(s.Src, s.Dst.Type) {
			return true
		}
	}
	return !effects.Safe(s.Src)
}
