package endless

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
	"transcheck/ir/libc"
)

// The outermost call that is still taking steps is watched for a cycle, by Brent's method ("An improved Monte Carlo
// factorization algorithm", 1980): its state is marked after twice as many steps each time, and compared with the mark
// whenever the run is back at that node.
//
// Only a slice of the state has to recur. Let N be the nodes that the call has been seen to run. The slice holds what
// the conditions in N read and, for NeverGoesWrong, what decides whether a node of N faults. It is closed under the
// assignments in N. If the run gets from the mark back to it through N alone, and the slice is as it was, then it
// takes the same path again, and so on for ever.

// A recurrence is the search for such a cycle.
type recurrence struct {
	*watcher
	fn     *ir.Func
	depth  int
	nodes  []*ir.Node // N
	isSeen []bool     // by node ID
	steps  int        // of the watched call
	due    int        // when the next mark is made

	mark   *ir.Node // nil if there is none, or N has grown since
	marked int      // the step of the whole run at which it was made
	slice  *slice
	values []value // of slice.vars, at the mark
	// These say what has happened since the mark.
	hasEvent, hasInput, hasChangedMemory bool
}

// A value is what a variable holds.
type value struct {
	bits  uint64
	isSet bool
}

// closesAt takes the next state of the run, and reports whether it completes a cycle that bears out the claim.
func (r *recurrence) closesAt(state *interp.State) bool {
	if r.fn == nil || state.Depth < r.depth {
		*r = recurrence{watcher: r.watcher, fn: state.Func, depth: state.Depth, isSeen: make([]bool, len(state.Func.Nodes)), due: 4}
	}
	if state.Depth == r.depth {
		if state.Node == r.mark && r.isAsMarked(state) {
			return true
		}
		r.step(state)
	}
	if r.mark != nil {
		r.noteEffects(state)
	}
	return false
}

func (r *recurrence) isMarkedAt(state *interp.State) bool {
	return r.mark == state.Node && r.marked == state.Steps
}

func (r *recurrence) step(state *interp.State) {
	if n := state.Node; !r.isSeen[n.ID] {
		r.isSeen[n.ID] = true
		r.nodes = append(r.nodes, n)
		r.mark, r.slice = nil, nil
	}
	r.steps++
	if r.steps < r.due {
		return
	}
	r.due *= 2
	if r.slice == nil {
		r.slice = r.sliceOf(r.fn, r.nodes)
	}
	r.mark, r.marked = state.Node, state.Steps
	r.values = r.values[:0]
	for _, v := range r.slice.vars {
		r.values = append(r.values, valueOf(state, v.Ref))
	}
	r.hasEvent, r.hasInput, r.hasChangedMemory = false, false, false
}

func valueOf(state *interp.State, e *ir.Expr) value {
	v, ok := state.Eval(e)
	return value{v.Bits, ok}
}

// isAsMarked allows input in the cycle only where the claim may choose it: the same values can then come again.
func (r *recurrence) isAsMarked(state *interp.State) bool {
	switch {
	case r.claim == NeverEnds && r.hasInput, r.claim == NeverGoesWrong && !r.hasEvent:
		return false
	case r.slice.needsMemory && r.hasChangedMemory:
		return false
	}
	for i, v := range r.slice.vars {
		if valueOf(state, v.Ref) != r.values[i] {
			return false
		}
	}
	return true
}

// noteEffects looks at the node that is about to run, in any call.
func (r *recurrence) noteEffects(state *interp.State) {
	n := state.Node
	isOutside := n.Kind == ir.Call && n.Src.Callee.Index < 0 && !n.Src.Callee.Library
	r.hasInput = r.hasInput || n.Kind == ir.Read || isOutside
	switch {
	case r.hasChangedMemory:
	case n.Kind == ir.New || n.Kind == ir.Free, isOutside && state.Input().Seed != 0:
		r.hasChangedMemory = true
	case n.Kind == ir.Call && n.Src.Callee.Library && changesMemory(libc.Lookup(n.Src.Callee.Name)):
		r.hasChangedMemory = true
	case n.Dst == nil || r.isPrivate(state.Func, n.Dst):
	case n.Kind == ir.Assign && n.Dst.Type.IsScalar():
		was := valueOf(state, n.Dst)
		r.hasChangedMemory = !was.isSet || was != valueOf(state, n.Src)
	default:
		r.hasChangedMemory = true
	}
}

func changesMemory(f *libc.Function) bool {
	for i := range f.Arity() {
		if use := f.Use(i); use == libc.Writes || use == libc.Updates || use == libc.Frees {
			return true
		}
	}
	return f.Result == libc.NewObject || f.SetsErrno
}

// A slice is the part of a state that decides what some nodes do next.
type slice struct {
	vars []*ir.Var // private ones
	// needsMemory says that it also has some memory that the nodes may change.
	needsMemory bool
}

func (w *watcher) sliceOf(f *ir.Func, nodes []*ir.Node) *slice {
	s := &slice{}
	definitions := map[*ir.Var][]*ir.Node{}
	var work, writers []*ir.Node
	for _, n := range nodes {
		if w.isPrivate(f, n.Dst) {
			definitions[n.Dst.Var] = append(definitions[n.Dst.Var], n)
		}
		if n.Kind == ir.Call || n.Kind == ir.Free || n.Dst != nil && !w.isPrivate(f, n.Dst) {
			writers = append(writers, n)
		}
		if n.Kind == ir.Cond || w.claim == NeverGoesWrong && mayFault(n.Stmt) || n.Kind == ir.Call && w.mayEndProgram(n) {
			work = append(work, n)
		}
	}
	isIn := map[*ir.Var]bool{}
	add := func(e *ir.Expr) {
		if w.isPrivate(f, e) && !isIn[e.Var] {
			isIn[e.Var] = true
			s.vars = append(s.vars, e.Var)
			work = append(work, definitions[e.Var]...)
		}
	}
	for _, v := range f.Vars { // the extent of a row behind a pointer is read at each use
		if v.Type.Kind == ir.Pointer && v.Type.Elem != nil {
			for _, extent := range v.Type.Elem.Extents() {
				extent.Walk(add)
			}
		}
	}
	for ; len(work) > 0; work = work[1:] {
		n := work[0]
		n.Src.Walk(add)
		if !w.isPrivate(f, n.Dst) {
			n.Dst.Walk(add)
		}
		s.needsMemory = s.needsMemory || w.readsChangingMemory(f, n, writers)
	}
	return s
}

// readsChangingMemory reports whether what n does may depend on memory that one of the writers changes.
func (w *watcher) readsChangingMemory(f *ir.Func, n *ir.Node, writers []*ir.Node) bool {
	if n.Kind == ir.Call || n.Kind == ir.New || n.Kind == ir.Free || n.Kind == ir.Declare && !n.Dst.Type.IsScalar() {
		return true
	}
	for access := range effects.Accesses(n.Stmt) {
		disturbs := func(writer *ir.Node) bool { return w.aliasesOf(f).Disturbs(writer.Stmt, access) }
		if access.Mode != effects.Write && !w.isPrivate(f, access.Ref) && slices.ContainsFunc(writers, disturbs) {
			return true
		}
	}
	return false
}
