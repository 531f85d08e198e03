package ctl

import "slices"

// Most changes to a topic cannot affect what was concluded from it. For E[p U q]:
//
//   - a true answer stays true unless the node at which its path ends changes, or p turns false at some node;
//   - a false answer stays false unless q turns true at some node, or a node that barred the way to a true answer changes.
//
// Likewise, cached proposals stay complete unless a node has a new one. So such a conclusion rests on a guard: a cell
// that, when its topic changes at a node, tests that one node and goes stale only if the test fails.

// A guardKind is the test that a guard makes.
type guardKind uint8

const (
	staysTrue   guardKind = iota // its formula holds at the node
	staysFalse                   // its formula holds there under no binding of the open slots
	barsNothing                  // the false answers of its solution would stand if paths could pass the node
)

type guard struct {
	kind      guardKind
	testsLeft int32     // after so many it goes stale anyway
	f         *Formula  // reads labels alone
	values    []any     // of f.free
	solved    *instance // for barsNothing, in place of f
}

// A guardTable makes guards, and runs their tests.
type guardTable struct {
	track    *tracker
	rows     *rowPool
	graph    *topology
	eval     *evaluator
	proposer *proposer
	supports *supportFinder

	all   pagedList[guard]
	spare []any // the unused rest of a batch of guard.values
	env   Env   // for the tests
}

// add returns the cell of a new guard for a result of in. Its tests may cost about as much as computing in again.
// That limit keeps many guards on one topic from slowing every change, yet lets a costly result outlast many changes.
func (t *guardTable) add(g guard, in *instance) cellID {
	g.testsLeft = max(in.quota, 64)
	return t.track.newCell(ownedByGuard, t.all.add(g))
}

// onFormula is add for a guard on f. It returns noCell if f reads more than labels or nothing is tracked.
func (t *guardTable) onFormula(kind guardKind, f *Formula, env Env, in *instance) cellID {
	if !t.track.isTracking || !f.labelOnly {
		return noCell
	}
	if len(t.spare) < len(f.free) {
		t.spare = make([]any, len(f.free)+min(int(t.all.count), pageSize))
	}
	values := t.spare[:len(f.free)]
	t.spare = t.spare[len(values):]
	for i, v := range f.free {
		values[i] = env[v.Slot]
	}
	return t.add(guard{kind: kind, f: f, values: values}, in)
}

// onUntil makes the missing guards for the true and the false answers of a sparse solution (sparse.go), if the until's
// operands read only labels.
func (t *guardTable) onUntil(f *Formula, in *instance, env Env) {
	track := t.track
	if f.op == EG || !f.goal().labelOnly || !f.invariant().labelOnly || !track.isTracking {
		return
	}
	outer := track.current
	if !track.isValid(in.successes) {
		in.successes = t.onFormula(staysTrue, f.invariant(), env, in)
		track.current = in.successes
		t.supports.watch(f.goal(), env, func(Topic) {}) // not its lists, but whatever else its predicates watch
		t.supports.watch(f.invariant(), env, track.watchList)
		track.watchPaths(f)
	}
	if !track.isValid(in.failures) {
		barriers := t.add(guard{kind: barsNothing, solved: in}, in)
		track.current = barriers
		t.supports.watch(f.invariant(), env, track.watchList)
		in.failures = t.onFormula(staysFalse, f.goal(), env, in)
		track.current = in.failures
		track.watchCell(barriers)
		t.supports.watch(f.goal(), env, track.watchList)
		track.watchPaths(f)
	}
	track.current = outer
}

// review tests at n each guard that watches a topic. It keeps those that pass, and invalidates the others.
func (t *guardTable) review(topic Topic, n Node) {
	track, lists := t.track, &t.track.readers.guardsByTopic
	if int(topic) >= len(*lists) {
		return
	}
	outer, rest := track.current, (*lists)[topic]
	(*lists)[topic] = 0
	for rest != 0 {
		at, id := rest, track.link(rest).cell
		rest = track.link(at).next
		track.current = id // what the test reads counts for the guard
		switch {
		case track.IsStale(id):
		case t.passes(t.all.at(track.cell(id).subject), n):
			track.link(at).next = (*lists)[topic]
			(*lists)[topic] = at
		default:
			track.link(at).next = 0
			track.invalidate(&at)
		}
	}
	track.current = outer
}

func (t *guardTable) passes(g *guard, n Node) bool {
	g.testsLeft--
	if g.testsLeft < 0 {
		return false
	}
	if g.kind == barsNothing {
		return t.barsNothing(g.solved, n)
	}
	t.env = grown(t.env, MaxSlots)
	for i, v := range g.f.free {
		t.env[v.Slot] = g.values[i]
	}
	if g.kind == staysTrue {
		return t.eval.holds(g.f, n, t.env)
	}
	rows := t.rows.NewRows(g.f.free)
	defer t.rows.release(rows)
	t.proposer.propose(g.f, n, t.env, rows)
	return rows.count == 0
}

// barsNothing reports whether the solution is true at n, or false at all its neighbours. That is how deleting a dead
// assignment leaves its variable's liveness as it was.
func (t *guardTable) barsNothing(in *instance, n Node) bool {
	if in.tree == nil {
		return false
	}
	if v, _ := in.tree.lookup(in.solution, n); v != no {
		return v == yes
	}
	arcs := t.graph.pushRaw(n, in.tree.direction)
	defer t.graph.pop(arcs)
	return len(arcs) > 0 && !slices.ContainsFunc(arcs, func(arc Arc) bool {
		v, _ := in.tree.lookup(in.solution, arc.Node)
		return v != no
	})
}
