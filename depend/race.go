package depend

import (
	"context"
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
	"transcheck/loopnest"
)

// This file finds data races in loops that are marked as parallel. It watches a run in which the iterations come in
// order, and keeps for each unit of memory the first iteration that wrote it and the first that read it. There is a race
// if a later iteration writes such a unit, or reads one that was written. The index, the variables of the mark's clauses
// and errno do not count, since each thread has its own. Unlike the tracer, it makes no exception for a write that
// changes no value, or for an update of a reduction that no clause names.

// watchedSteps is how many steps within parallel loops a RaceFinder looks at in one run.
const watchedSteps = 20_000

// A RaceFinder watches the runs of one program.
type RaceFinder struct {
	machine  *interp.Machine
	loops    map[*ir.Node]*loopnest.Loop // the marked ones, by their heads
	notation ir.Notation

	locator
	active []*parallelRun // outermost first
	steps  int
	race   string
}

// A parallelRun is one time that a run goes through a marked loop.
type parallelRun struct {
	*loopnest.Loop
	depth     int // of its call
	iteration int
	own       []uint64 // the addresses of the variables of its clauses
	first     map[unitUse]raceAccess
}

type unitUse struct {
	unit   uint64
	writes bool
}

type raceAccess struct {
	iteration int
	line      int32
}

// NewRaceFinder returns a finder for the marked loops of a program.
func NewRaceFinder(prog *ir.Program) *RaceFinder {
	r := &RaceFinder{machine: interp.Compile(prog), loops: map[*ir.Node]*loopnest.Loop{}, notation: prog.Limits.Notation}
	for _, f := range prog.Funcs {
		if f.HasParallel() {
			for _, loop := range loopnest.New(f).Loops {
				if loop.Head.Parallel != nil {
					r.loops[loop.Head] = loop
				}
			}
		}
	}
	return r
}

// Run runs an input for at most that many steps, or until it has seen enough. At a race, the run ends as a fault.
func (r *RaceFinder) Run(ctx context.Context, in *interp.Input, steps int) (result *interp.Result, raced bool) {
	*r = RaceFinder{machine: r.machine, loops: r.loops, notation: r.notation, locator: newLocator()}
	result = r.machine.Run(ctx, in.Clone(), interp.Options{Steps: steps, Observe: r.observe, Event: func(interp.Event) bool { return true }})
	if r.race != "" {
		result.Status, result.Bound, result.Cause = interp.Fault, 0, r.race
	}
	return result, r.race != ""
}

func (r *RaceFinder) observe(s *interp.State) {
	r.state = s
	r.follow()
	if len(r.active) == 0 {
		return
	}
	if run := r.active[len(r.active)-1]; s.Depth == run.depth {
		r.locateOwn(run)
	}
	n := s.Node
	for a := range effects.GuardedAccesses(n.Stmt) {
		if a.Mode != effects.Address && a.Form != effects.Errno && r.happens(a.Guard) {
			for _, run := range r.active {
				r.note(run, a)
			}
		}
	}
	r.steps++
	if r.race != "" || r.steps > watchedSteps || n.Kind == ir.Call && n.Src.Callee.Identity != "" {
		s.Stop()
	}
}

// follow notes that the run leaves marked loops, or starts one or its next iteration.
func (r *RaceFinder) follow() {
	s := r.state
	r.active = slices.DeleteFunc(r.active, func(run *parallelRun) bool {
		return s.Depth < run.depth || s.Depth == run.depth && !run.Contains(s.Node)
	})
	if s.Node.Parallel == nil || r.loops[s.Node] == nil {
		return
	}
	if last := len(r.active) - 1; last >= 0 && r.active[last].Head == s.Node && r.active[last].depth == s.Depth {
		r.active[last].iteration++
		return
	}
	r.active = append(r.active, &parallelRun{Loop: r.loops[s.Node], depth: s.Depth, first: map[unitUse]raceAccess{}})
}

func (r *RaceFinder) note(run *parallelRun, a effects.Access) {
	s := r.state
	isOwnCall := s.Depth == run.depth
	if isOwnCall && a.Var != nil && (a.Var == run.Stepped() || run.Head.Parallel.Names(a.Var)) {
		return
	}
	place, known := r.spanOf(a, s.Node, run.depth)
	if !known || place.elements != nil && !isOwnCall { // a callee's array may be its own, or one of the clauses
		return
	}
	if slices.ContainsFunc(run.own, func(start uint64) bool { return interp.SameObject(start, place.start) }) {
		return
	}
	now := raceAccess{run.iteration, s.Node.Line}
	for unit := place.start; unit < place.start+uint64(place.size); unit++ {
		for _, writes := range [...]bool{true, false} {
			if earlier, ok := run.first[unitUse{unit, writes}]; ok && earlier.iteration < now.iteration && (writes || a.Changes()) {
				r.race = fmt.Sprintf("the parallel loop at line %d has a data race on `%s`: pass %d %s it at line %d, and pass %d %s it at line %d",
					run.Head.Line, r.notation.Spell(a.Ref), earlier.iteration+1, verbOf(writes), earlier.line, now.iteration+1, verbOf(a.Changes()), now.line)
				return
			}
		}
		if _, ok := run.first[unitUse{unit, a.Changes()}]; !ok {
			run.first[unitUse{unit, a.Changes()}] = now
		}
	}
}

// locateOwn finds the variables of a loop's clauses that pointers can reach. A declaration may move one.
func (r *RaceFinder) locateOwn(run *parallelRun) {
	run.own = run.own[:0]
	for _, c := range run.Head.Parallel.Clauses {
		if start, ok := r.state.Locate(c.Var.Ref); ok {
			run.own = append(run.own, start)
		}
	}
}

func verbOf(writes bool) string {
	if writes {
		return "writes"
	}
	return "reads"
}
