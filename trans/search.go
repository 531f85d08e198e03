package trans

import (
	"container/heap"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/trans/pattern"
	"transcheck/trans/syntax"
)

// A search is a worklist. Its first pass tries a rule at every node. Each try at a node where the first pattern fits
// is a job of the checker, which notes what the answer rests on. After a rewrite, two things queue a node again:
// the editor's log says that the node itself changed, or the checker says that its job is stale (onStale).
//
// Invariant: every node that has a match is queued, or is in the part of the log that has not been read.
//
// Outside a `repeat`, a rule seldom runs again, and jobs would be kept for nothing. So such a pass makes none, and the
// next one, if there is any, tries every node.

// A scope holds the metavariables that the enclosing `match` strategies have bound, and each rule's search under them.
type scope struct {
	fixed    Bindings
	searches map[*syntax.Rule]*search
}

// A search finds a rule's matches in one function.
type search struct {
	*executor
	rule    *rule
	owner   int32   // its place in executor.searches, with which it tags its jobs
	presets [][]any // for each case, the values that are fixed, by slot; nil if the case cannot match here
	narrow  bool    // a strategy has fixed some names, so that few nodes can match

	begun   bool // the queue and the log hold the invariant
	hasRun  bool
	hasJobs bool // the present pass makes them
	queue   nodeQueue
	cursor  int     // in the editor's log
	refused []int32 // the nodes that fitted but did not match on the first pass
}

// A pendingMatch is a match that awaits its turn.
type pendingMatch struct {
	*ruleCase
	node    *ir.Node
	values  []any
	was     ir.Stmt
	job     ctl.Job // or 0
	version int     // of the function when it was found
}

func (x *executor) search(in *scope, r *syntax.Rule) *search {
	x.atWork = r.Name
	if s := in.searches[r]; s != nil {
		return s
	}
	s := &search{executor: x, rule: x.compiler.rule(r), owner: int32(len(x.searches)), narrow: len(in.fixed.Metas) > 0}
	s.queue.fn = x.fn
	for _, c := range s.rule.cases {
		s.presets = append(s.presets, x.preset(x.fn, c.Metas, c.Defaults, in.fixed))
	}
	x.searches = append(x.searches, s)
	return remember(&in.searches, r, s)
}

// everyNode is the node of the job that chose the candidates of a narrow search. If that is stale, it starts again.
const everyNode = -1

// onStale hears from the checker that the answer of a search at n may have changed.
func (x *executor) onStale(owner int32, n ctl.Node) {
	switch s := x.searches[owner]; {
	case s == nil:
	case n == everyNode:
		s.begun = false
	default:
		s.queue.ids = append(s.queue.ids, n)
	}
}

// enqueue queues the nodes that are to be looked at. It reports whether they are all the function's, for the first time.
func (s *search) enqueue() (first bool) {
	q := &s.queue
	first = !s.hasRun && !s.narrow
	s.hasRun = true
	s.hasJobs = s.begun || s.repeats > 0
	if !s.begun {
		q.ids, q.ordered = q.ids[:0], 0
	}
	switch {
	case s.begun:
		q.ids = append(q.ids, s.editor.changed[s.cursor:]...)
	case s.narrow:
		s.beginJob(everyNode)
		for i, c := range s.rule.cases {
			if s.load(i) {
				s.queueCandidates(c)
			}
		}
		s.checker.End()
	default:
		q.ids = slices.Grow(q.ids, len(s.fn.Nodes))
		for n := range s.fn.All() {
			q.ids = append(q.ids, n.ID)
		}
	}
	s.begun, s.cursor = s.hasJobs, len(s.editor.changed)
	return first
}

// beginJob returns 0 in a pass that makes no jobs.
func (s *search) beginJob(n ctl.Node) ctl.Job {
	if !s.hasJobs {
		return 0
	}
	return s.checker.Begin(s.owner, n)
}

func (s *search) queueCandidates(c *ruleCase) {
	if n := s.nodeOf(c.first.Node, s.env); n != nil {
		s.queue.ids = append(s.queue.ids, n.ID)
		return
	}
	hint := c.hint
	if s.applying {
		hint = c.hintChosen
	}
	s.queue.ids = append(s.queue.ids, s.checker.Candidates(hint, s.env)...)
}

// load puts into env what is fixed for case i, and reports whether the case can match at all.
func (s *search) load(i int) bool {
	preset := s.presets[i]
	clear(s.env[len(preset):s.rule.cases[i].Slots])
	copy(s.env, preset)
	s.fresh.resolve(s.env[:len(preset)])
	return preset != nil
}

// anchor calls load, and then binds the node of the first action to n. It reports false if that cannot be.
func (s *search) anchor(i int, n *ir.Node) bool {
	c := s.rule.cases[i]
	if !s.load(i) || s.options.At != 0 && !s.isAt(c, n) {
		return false
	}
	if fixed := s.nodeOf(c.first.Node, s.env); fixed != nil {
		return fixed == n
	}
	s.env[c.first.Node.ID] = n
	return true
}

// isAt reports whether n is on the line that Options.At names. A loop is also on the line of its head.
func (s *search) isAt(c *ruleCase, n *ir.Node) bool {
	line := int32(s.options.At)
	if n.Line == line || !c.isLoopRule || n.Kind != ir.Assign {
		return n.Line == line && isStatement(n)
	}
	head := s.loopOf(n)
	return head != nil && head.Line == line
}

// examine calls visit for each match at n, in no order, with its binding in env.
func (s *search) examine(n *ir.Node, first bool, visit func(c *ruleCase, job ctl.Job)) {
	var job ctl.Job
	fitted, matched := false, false
	s.progress.looked++
	var lacking opSet
	if s.rule.needs != 0 {
		lacking = ^opsIn(n.Stmt)
	}
	for i, c := range s.rule.cases {
		if c.needs&lacking != 0 || !c.admits(n) || !s.anchor(i, n) {
			continue
		}
		s.eachFit(c, n, func() { // where nothing fits no job is needed, since a change to n will queue it again
			goal := c.rest
			if s.applying {
				goal = c.restChosen
				if job == 0 {
					job = s.beginJob(n.ID)
				}
			}
			s.checker.Solve(goal, c.vars, n.ID, s.env, func() {
				if s.planner.canRewrite(c, s.env[:len(c.Metas)]) {
					matched = true
					visit(c, job)
				}
			})
			if first && !matched && !fitted && s.options.Explain != 0 {
				fitted = c.direct != nil || s.isAttempt(c, n)
			}
		})
	}
	s.checker.End()
	if fitted && !matched {
		s.refused = append(s.refused, n.ID)
	}
}

// An opSet has a bit for each operator, and one for literals.
type opSet uint64

// opsIn returns the operators of a statement, or those that a pattern spells out.
func opsIn(s ir.Stmt) (ops opSet) {
	s.Walk(func(e *ir.Expr) { ops |= 1 << e.Op })
	return ops &^ (1<<ir.OpVar | 1<<ir.OpHole)
}

// eachFit calls visit under each binding of a first pattern that reads n alone. Any other is left to the checker.
func (s *search) eachFit(c *ruleCase, n *ir.Node, visit func()) {
	switch {
	case c.direct == nil:
		visit()
	case c.first.Kind == syntax.ReplaceIn:
		s.eachInstance(c.direct, c.first.OldExpr, n.Stmt, visit)
	case c.direct.holds(c.direct.ask(s.model, n.ID, s.env)):
		visit()
	}
}

// eachInstance calls visit once for each binding under which stmt reads an instance of the pattern of an `in` action.
func (s *search) eachInstance(a *atom, p *ir.Expr, stmt ir.Stmt, visit func()) {
	vars := a.traits.Vars
	open, seen := ctl.Open(vars, s.env), s.checker.NewRows(vars)
	effects.EachRead(stmt, func(e *ir.Expr) {
		if mayReplace(p, e) {
			if pattern.Expr(p, e, s.env) {
				seen.Add(s.env)
			}
			ctl.Unbind(s.env, open)
		}
	})
	s.checker.EachRow(seen, s.env, visit)
}

// matchesAt appends the matches at n, ordered by their bindings' text.
func (s *search) matchesAt(n *ir.Node, first bool, list []pendingMatch) []pendingMatch {
	start := len(list)
	s.examine(n, first, func(c *ruleCase, job ctl.Job) {
		list = append(list, pendingMatch{c, n, s.keep(s.env[:len(c.Metas)]), n.Stmt, job, s.version})
	})
	if here := list[start:]; len(here) > 1 {
		slices.SortStableFunc(here, func(a, b pendingMatch) int {
			return compareText(Bindings{Values: a.values}, Bindings{Values: b.values})
		})
	}
	return list
}

// take empties the queue, and returns the nodes that may have a match in source order. It also says whether they
// are all the function's, for the first time.
func (s *search) take() (ids []int32, first bool) {
	first = s.enqueue()
	ids = s.queue.ids
	s.queue.ids = nil
	s.queue.ordered = 0
	if !first {
		ids = s.inSourceOrder(ids)
	}
	s.progress.expect(len(ids))
	return ids, first
}

// inSourceOrder sorts node IDs, and drops those that are repeated or removed.
func (s *search) inSourceOrder(ids []int32) []int32 {
	if len(ids) < len(s.fn.Nodes)/16 {
		slices.SortFunc(ids, s.fn.Compare)
		return slices.DeleteFunc(slices.Compact(ids), func(id int32) bool { return !s.Has(id) })
	}
	listed := make([]bool, len(s.fn.Nodes))
	for _, id := range ids {
		listed[id] = true
	}
	ids = ids[:0]
	for n := range s.fn.All() {
		if listed[n.ID] {
			ids = append(ids, n.ID)
		}
	}
	return ids
}

// A search is crowded once it has found more than crowdedMatches, plus matchesPerNode for each node that it has looked at.
const (
	crowdedMatches = 1000
	matchesPerNode = 4
)

// find returns all the matches. Their nodes stay queued, in case they are not rewritten. If mayPutOff is set and the
// search is crowded, it returns the remaining nodes in place of their matches. Most matches are then rivals, as when each
// copy of an expression can use any earlier one, and to list them all would take quadratic time.
func (s *search) find(mayPutOff bool) (list []pendingMatch, putOff []int32) {
	ids, first := s.take()
	if first && !s.index.built && len(ids) >= splitNodes {
		s.prebuild()
	}
	for i, id := range ids {
		start := len(list)
		if mayPutOff && start > crowdedMatches+matchesPerNode*i {
			s.queue.ids = append(s.queue.ids, ids[i:]...)
			return list, ids[i:]
		}
		if start == cap(list) { // double it, where append would copy a long list many more times
			list = slices.Grow(list, start)
		}
		list = s.matchesAt(s.fn.Nodes[id], first, list)
		if len(list) > start {
			s.queue.ids = append(s.queue.ids, id)
		}
	}
	return list, nil
}

// findFirst returns the first match, if there is one, and leaves the nodes after it queued.
func (s *search) findFirst() []pendingMatch {
	first, q := s.enqueue(), &s.queue
	for rest := slices.Clone(q.ids[q.ordered:]); len(rest) > 0; rest = rest[1:] {
		q.ids = q.ids[:q.ordered]
		heap.Push(q, rest[0])
	}
	for last := int32(-1); q.Len() > 0; last = heap.Pop(q).(int32) {
		if n := s.fn.Nodes[q.ids[0]]; !n.Removed && n.ID != last {
			if list := s.matchesAt(n, first, nil); len(list) > 0 {
				return list[:1]
			}
		}
	}
	return nil
}

// stillHolds checks a match again if a later rewrite may have made it false.
func (s *search) stillHolds(f pendingMatch) bool {
	if f.version == s.version || f.job != 0 && !s.checker.IsStale(f.job) {
		return true
	}
	if hasRemovedNode(f.values) {
		return false
	}
	clear(s.env[:f.Slots])
	copy(s.env, f.values)
	s.fresh.resolve(s.env[:len(f.values)])
	return s.checker.Holds(f.chosen, f.node.ID, s.env)
}

func hasRemovedNode(values []any) bool {
	return slices.ContainsFunc(values, func(value any) bool {
		n, isNode := value.(*ir.Node)
		return isNode && n.Removed
	})
}

// A nodeQueue holds node IDs, some more than once. The first few are a heap in source order.
type nodeQueue struct {
	fn      *ir.Func
	ids     []int32
	ordered int
}

func (q *nodeQueue) Len() int           { return q.ordered }
func (q *nodeQueue) Less(i, j int) bool { return q.fn.Compare(q.ids[i], q.ids[j]) < 0 }
func (q *nodeQueue) Swap(i, j int)      { q.ids[i], q.ids[j] = q.ids[j], q.ids[i] }
func (q *nodeQueue) Push(id any)        { q.ids, q.ordered = append(q.ids, id.(int32)), q.ordered+1 }

func (q *nodeQueue) Pop() any {
	q.ordered--
	id := q.ids[q.ordered]
	q.ids = q.ids[:q.ordered]
	return id
}
