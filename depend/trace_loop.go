package depend

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"transcheck/depend/affine"
	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
)

// This file has what the tracer keeps for each loop, and turns what it finds into a verdict.

// A tracedLoop is an undecided loop.
type tracedLoop struct {
	report     *LoopReport
	notation   ir.Notation
	inductions []*ir.Var
	exits      map[int32][]exitTest // by node
	traces     int
	nodes      []*ir.Node // of the function that the report is about
	// flaws are those of its witness, and leastFlaws those that any witness from the present run would have.
	flaws, leastFlaws flaws
	steps             int // in the present run, for which its accesses were traced
	runsSinceWitness  int

	execution
	// overwritten has the units whose last write replaced another iteration's value.
	overwritten map[uint64]overwrite
}

// flaws are what makes a witness less telling than another could be. A greater number is worse.
type flaws uint8

const (
	isCutOff     flaws = 1 << iota // the run was not followed to its end
	lacksBody                      // it rests on calls to a function that another file of the user's defines
	stopsProgram                   // it rests on the end of the program
)

// An execution is one time that a run goes through a loop.
type execution struct {
	number             int
	starts             []moment // of its iterations; none once it is over
	indices            []string // the index in each, as `i = 1`
	event, inputOutput moment   // the last event, and the last that is input or output
	// isLast says that the index allows no further iteration.
	isLast bool
	// leaving is the test on data that makes the last node leave the loop, if there is one.
	leaving *logged
}

// An exitTest is one of those that must all pass at some node for the loop to go on.
type exitTest struct {
	affine.Test
	onData bool     // it depends on what its iteration loads, or gets as input
	next   *ir.Expr // if it depends only on induction variables, the test as the next iteration will have it
}

// An overwrite is an output dependence that matters if the second value is used.
type overwrite struct {
	conflict Conflict
	reason   string
	isNamed  bool // it is to a variable, not through a pointer
	outlives bool // that variable is part of the outcome
	isOver   bool // the execution is
}

func (a *Analysis) newTracedLoop(report *LoopReport) *tracedLoop {
	l := &tracedLoop{report: report, nodes: a.fn.Nodes, notation: a.summaries.limits.Notation, exits: map[int32][]exitTest{}}
	for _, induction := range report.Inductions {
		l.inductions = append(l.inductions, induction.Var)
	}
	definitions := map[*ir.Var]int{}
	for _, n := range report.Nodes {
		definitions[effects.Def(n.Stmt)]++
	}
	if v := report.Stepped(); v != nil && definitions[v] == 1 { // an index that a store or a call might change
		if _, by := report.Latches[0].Step(); by != nil {
			l.inductions = append(l.inductions, v)
		}
	}
	onData := dataTest(report.Nodes, definitions)
	for _, exit := range a.values.Exits(report.Loop) {
		for _, test := range affine.Conjuncts(exit.Src, report.Contains(exit.Succ[0])) {
			made := exitTest{Test: test, onData: onData(test.Expr)}
			if !made.onData {
				made.next = a.inNextIteration(test.Expr, exit, report, definitions)
			}
			l.exits[exit.ID] = append(l.exits[exit.ID], made)
		}
	}
	return l
}

// dataTest returns a test for the expressions that depend on a load whose address some nodes change, on a call with
// such an argument, or on input.
func dataTest(nodes []*ir.Node, definitions map[*ir.Var]int) func(*ir.Expr) bool {
	isData := map[*ir.Var]bool{}
	varies := func(e *ir.Expr) bool { return e.Op == ir.OpVar && definitions[e.Var] > 0 }
	onData := func(e *ir.Expr) bool {
		return e.Any(func(part *ir.Expr) bool {
			if part.Op == ir.OpVar {
				return isData[part.Var]
			}
			takesPointer := part.Op == ir.OpCall && effects.Library(part) != nil && effects.Library(part).Math == nil
			return (part.Op == ir.OpIndex || part.Op == ir.OpDeref || takesPointer) && part.Any(varies)
		})
	}
	for grew := true; grew; {
		grew = false
		for _, n := range nodes {
			if v := effects.Def(n.Stmt); v != nil && !isData[v] && (isInputOrOutput(n) || callsOutside(n) || onData(n.Src)) {
				isData[v], grew = true, true
			}
		}
	}
	return onData
}

// inNextIteration returns e with each variable moved on by what an iteration adds to it, or nil if that is not known.
func (a *Analysis) inNextIteration(e *ir.Expr, n *ir.Node, report *LoopReport, definitions map[*ir.Var]int) *ir.Expr {
	moved, known := map[*ir.Var]*ir.Expr{}, true
	e.Walk(func(part *ir.Expr) {
		if part.Op != ir.OpVar || definitions[part.Var] == 0 {
			return
		}
		at := slices.IndexFunc(report.Inductions, func(induction Induction) bool { return induction.Var == part.Var })
		step, isLinear := a.values.Trips(report.Loop).Stride(a.values.Of(part, n))
		if at >= 0 {
			step = report.Inductions[at].Step
		}
		switch {
		case step == 0 || at < 0 && (!isLinear || !part.Type.IsInteger()):
			known = false
		case part.Type.Kind == ir.Pointer:
			moved[part.Var] = ir.Address(ir.Index(part, ir.IntConst(step)))
		default:
			moved[part.Var] = ir.Convert(part.Type, ir.Binary(ir.OpAdd, ir.Convert(ir.IntType, part), ir.IntConst(step)))
		}
	})
	if !known {
		return nil
	}
	return bounds.Substitute(e, moved)
}

// isSettled reports whether the loop has a witness that the present run cannot improve on.
func (l *tracedLoop) isSettled() bool { return !l.wants(0) }

// wants reports whether a witness from the present run, with some flaws, would be the best so far.
func (l *tracedLoop) wants(f flaws) bool {
	return l.report.Verdict != Serial || f|l.leastFlaws < l.flaws
}

func (l *tracedLoop) needsAccesses() bool {
	return l.steps < tracedSteps && !l.isSettled() && (len(l.starts) > 0 || len(l.overwritten) > 0)
}

// iterationAt returns the number of the iteration that was under way at a moment, or -1 if that was before them all.
func (l *tracedLoop) iterationAt(at moment) int {
	after, _ := slices.BinarySearch(l.starts, at+1)
	return after - 1
}

// follow notes that the traced function has come to a node.
func (t *tracer) follow(l *tracedLoop) {
	n := t.state.Node
	inside := l.contains(n)
	switch {
	case l.isSettled():
		return
	case n.ID == l.report.Head.ID:
		if len(l.starts) == 0 {
			l.execution = execution{number: l.number + 1}
		}
		t.log = append(t.log, logged{}) // so that each iteration has its own first moment
		l.starts = append(l.starts, t.now())
		l.indices = append(l.indices, t.indexText(l))
	case len(l.starts) > 0 && !inside:
		t.leave(l)
	}
	if n.Kind == ir.Exit {
		for _, unit := range slices.Sorted(maps.Keys(l.overwritten)) {
			if l.overwritten[unit].outlives || unit < noAddress && t.state.Outlives(unit) {
				t.confirm(l, unit)
			}
		}
	}
	if inside {
		t.testExits(l, n)
	}
}

// contains reports whether a node of the traced function is in the loop, which may be that of a copy.
func (l *tracedLoop) contains(n *ir.Node) bool { return l.report.Contains(l.nodes[n.ID]) }

func (t *tracer) indexText(l *tracedLoop) string {
	if v := l.report.Name(); v != nil && v.Type.IsInteger() {
		return v.ShownName() + " = " + string(t.state.Value(v).Append(nil))
	}
	return ""
}

// testExits works out why n is about to leave the loop, and whether the index would allow a next iteration.
func (t *tracer) testExits(l *tracedLoop, n *ir.Node) {
	l.leaving = nil
	passes := func(e *ir.Expr, holds bool) bool {
		if e == nil {
			return false
		}
		value, ok := t.state.Eval(e)
		return ok && (value.Bits != 0) == holds
	}
	for _, test := range l.exits[n.ID] {
		switch {
		case !test.onData:
			l.isLast = l.isLast || !passes(test.Expr, test.Holds) || test.next != nil && !passes(test.next, test.Holds)
		case l.leaving == nil && !l.isLast && !passes(test.Expr, test.Holds):
			l.leaving = &logged{node: n, ref: test.Expr}
		}
	}
}

// leave ends an execution.
func (t *tracer) leave(l *tracedLoop) {
	last := len(l.starts) - 1
	if l.leaving != nil && !l.isLast && last > 0 {
		reason := fmt.Sprintf("`%s` at line %d ends it %s, so the next iteration must not run",
			l.notation.Spell(l.leaving.ref), l.leaving.node.Line, l.when(last))
		t.settle(l, t.stop(l, l.leaving.node), reason, 0)
	}
	for unit, o := range l.overwritten {
		// The head of a `for` runs once more than its body.
		if !o.isOver && o.isNamed && o.conflict.Iterations[1] >= last-1 {
			delete(l.overwritten, unit)
		} else {
			o.isOver = true
			l.overwritten[unit] = o
		}
	}
	l.starts = nil
}

// stop returns the conflict of the present iteration, which stops at n, with the next.
func (t *tracer) stop(l *tracedLoop, n *ir.Node) Conflict {
	last := len(l.starts) - 1
	return Conflict{
		Execution: l.number, Iterations: [2]int{last, last + 1}, Kind: Control, Medium: Progress,
		Lines: [2]int32{n.Line, l.report.Head.Line},
	}
}

func (t *tracer) settle(l *tracedLoop, c Conflict, reason string, f flaws) {
	if !l.wants(f) {
		return
	}
	c.Input = t.input
	switch next := t.state.StubCalls() + 1; {
	case t.result.Status == interp.OK:
	case next <= t.result.LastExit: // an outside function need not return
		c.Input = t.input.Clone()
		c.Input.ExitAt = next
	case t.result.Status == interp.Limit:
		c.Steps = t.result.Steps
	default:
		return
	}
	l.report.Verdict, l.report.Conflict, l.report.Reason = Serial, &c, reason
	l.flaws = f | l.leastFlaws
}

// spans reports whether a moment lies in an earlier iteration of the present execution.
func (l *tracedLoop) spans(earlier moment) bool {
	return len(l.starts) > 1 && earlier >= l.starts[0] && earlier < l.starts[len(l.starts)-1] && !l.isSettled()
}

func (l *tracedLoop) isInduction(access logged) bool {
	return access.ref.Op == ir.OpVar && access.call == nil && slices.Contains(l.inductions, access.ref.Var)
}

// check settles the loop if two accesses, of which the second is the present one, are in different iterations.
func (t *tracer) check(l *tracedLoop, kind Kind, from, to moment) {
	if l.needsAccesses() && l.spans(from) && !l.isInduction(t.log[from]) && !l.isInduction(t.log[to]) {
		conflict, reason := t.conflict(l, kind, from, to)
		// An index that has come back to a value has wrapped, so a run that is cut off may be one that never ends.
		index := l.indices[conflict.Iterations[0]]
		if index == "" || index != l.indices[conflict.Iterations[1]] || t.result.Status == interp.OK || len(l.inductions) == 0 {
			t.settle(l, conflict, reason, 0)
		}
	}
}

// overwrite notes a write to a unit. matters says that it changes the value, other than as an update of a reduction.
func (t *tracer) overwrite(l *tracedLoop, unit uint64, from, to moment, matters bool) {
	const mostKept = 32
	if len(l.overwritten) > 0 {
		delete(l.overwritten, unit)
	}
	if access := t.log[to]; matters && l.needsAccesses() && l.spans(from) && !l.isInduction(access) && len(l.overwritten) < mostKept {
		root := access.ref.Root()
		o := overwrite{isNamed: root != nil, outlives: root != nil && access.call == nil && effects.ExitUses(t.fn, root)}
		o.conflict, o.reason = t.conflict(l, Output, from, to)
		l.overwritten[unit] = o
	}
}

// confirm notes that the value of a unit is used.
func (t *tracer) confirm(l *tracedLoop, unit uint64) {
	if len(l.overwritten) == 0 || !l.needsAccesses() {
		return
	}
	if o := l.overwritten[unit]; o.isOver {
		t.settle(l, o.conflict, o.reason, 0)
	}
}

// event notes an event, or the end of the program.
func (t *tracer) event(l *tracedLoop, now moment) {
	access := t.log[now]
	if endsProgram(access.node) {
		if last := len(l.starts) - 1; last >= 0 && !l.isLast {
			reason := fmt.Sprintf("the program ends %s %s, so the next iteration must not run", access.where(), l.when(last))
			t.settle(l, t.stop(l, access.ownNode()), reason, stopsProgram)
		}
		return
	}
	if !needsBody(access.node) {
		t.orderEvents(l, l.inputOutput, now)
		l.inputOutput = now
	}
	t.orderEvents(l, l.event, now)
	l.event = now
}

// needsBody reports whether n is an event only because the user's file that defines its callee was not read.
func needsBody(n *ir.Node) bool { return callsOutside(n) && !n.Src.Callee.OfSystem }

// orderEvents settles the loop if two events, of which the second is the present one, are in different iterations.
func (t *tracer) orderEvents(l *tracedLoop, from, to moment) {
	if !l.spans(from) {
		return
	}
	var f flaws
	var advice string
	for _, n := range [...]*ir.Node{t.log[to].node, t.log[from].node} {
		if needsBody(n) {
			f = lacksBody
			advice = fmt.Sprintf("; `%s` has no body here, so its calls are events (-p lets deps look into it)", calleeName(n.Src))
		}
	}
	if !l.wants(f) {
		return
	}
	conflict := t.between(l, Output, from, to)
	conflict.Medium = Events
	first, second := l.describeEvent(t.log[from]), l.describeEvent(t.log[to])
	if second == first {
		second = "again"
	}
	reason := fmt.Sprintf("it %s %s, and %s %s", first, l.when(conflict.Iterations[0]), second, l.when(conflict.Iterations[1]))
	t.settle(l, conflict, reason+advice, f)
}

func (l *tracedLoop) describeEvent(access logged) string {
	switch n := access.node; {
	case n.Kind == ir.Read:
		return "reads input " + access.where()
	case n.Kind == ir.Write:
		return "writes output " + access.where()
	case n.Src.Callee.Indirect:
		return "calls the caller's function `" + l.notation.Spell(n.Src.Args[0]) + "` " + access.where()
	}
	return "calls `" + calleeName(access.node.Src) + "` " + access.where()
}

func (t *tracer) between(l *tracedLoop, kind Kind, from, to moment) Conflict {
	return Conflict{
		Execution: l.number, Iterations: [2]int{l.iterationAt(from), l.iterationAt(to)}, Kind: kind,
		Lines: [2]int32{t.log[from].ownNode().Line, t.log[to].ownNode().Line},
	}
}

// conflict returns that of two accesses to one unit, and its reason.
func (t *tracer) conflict(l *tracedLoop, kind Kind, from, to moment) (Conflict, string) {
	c := t.between(l, kind, from, to)
	source, sink := t.log[from], t.log[to]
	switch {
	case sink.ref.Op == ir.OpVar && sink.ref.Type.Kind != ir.Pointer || sink.ref.Op == ir.OpVar && sink.node.Kind != ir.Call:
		c.Medium = Scalar
	case sink.ref.Op != ir.OpIndex:
		c.Medium = Cell
	}
	verbs := map[Kind][2]string{Flow: {"written", "read"}, Anti: {"read", "overwritten"}, Output: {"written", "overwritten"}}[kind]
	var text strings.Builder
	name, other := l.notation.Spell(source.ref), l.notation.Spell(sink.ref)
	fmt.Fprintf(&text, "`%s` is %s %s %s, and %s", name, verbs[0], source.where(), l.when(c.Iterations[0]), verbs[1])
	if other != name {
		fmt.Fprintf(&text, " as `%s`", other)
	}
	if sink.where() != source.where() {
		text.WriteString(" " + sink.where())
	}
	return c, text.String() + " " + l.when(c.Iterations[1])
}

// when names an iteration of the present execution.
func (l *tracedLoop) when(iteration int) string {
	if index := l.indices[iteration]; index != "" {
		return "when " + index
	}
	return fmt.Sprintf("in pass %d", iteration+1)
}

// ownNode returns the node of the traced function at which the access happens.
func (a logged) ownNode() *ir.Node {
	if a.call != nil {
		return a.call
	}
	return a.node
}

func (a logged) where() string { return whereIs(a.node, a.call) }
