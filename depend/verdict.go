package depend

import (
	"fmt"
	"slices"

	"transcheck/depend/affine"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/libc"
	"transcheck/loopnest"
)

// This file decides whether a loop is parallel, without running it. Its exits must depend on induction variables alone.
// Then each write is paired with each access that may be to the same memory, and each pair must be
//
//   - never in different iterations, by the dependence test;
//   - to an induction variable, or to a private one (private.go);
//   - two updates of one reduction (reduction.go); or
//   - kept apart by a condition (conditions.go).
//
// If that fails, a second attempt supposes that stores leave the loop's bounds and pointers alone, and that unsigned
// arithmetic does not wrap (see [affine.Values.Suppose]). It adds the conditions that make those suppositions true.

// Parallelism returns the verdict on the loop with that head. It runs nothing, so the verdict is never Serial: where
// [List] would find a witness, it is Unknown. The analysis must know the function's edges as they now are, and no
// other query may be under way.
func (a *Analysis) Parallelism(head *ir.Node) *Parallelism {
	if a.forest.Loop(head) == nil {
		return &Parallelism{Reason: fmt.Sprintf("line %d is not the head of a loop", head.Line)}
	}
	in := a.withCalleesInlined()
	loop := in.forest.Loop(in.fn.Nodes[head.ID])
	defer in.values.Suppose(nil)
	first := in.judge(loop, false)
	// A condition on how often a value wraps is better put as one that it does not.
	countsWraps := func(c Condition) bool { return c.Test.Any(func(e *ir.Expr) bool { return e.Op == ir.OpFloorDiv }) }
	if first.Verdict != Unknown && !slices.ContainsFunc(first.Conditions, countsWraps) || first.isHopeless {
		return &first.Parallelism
	}
	second := in.judge(loop, true)
	if second.Verdict == Unknown && first.Verdict != Unknown {
		return &first.Parallelism
	}
	if second.Verdict == Unknown {
		second.Inductions = first.Inductions
	}
	return &second.Parallelism
}

// A judgement is one attempt at a verdict.
type judgement struct {
	Parallelism

	in       *inlined
	values   *affine.Values
	loop     *loopnest.Loop
	search   *search
	speller  affine.Speller
	accesses []*access
	// isHopeless says that no supposition would remove the blocker.
	isHopeless bool

	separate map[*ir.Var]bool        // the variables of which each iteration has its own, and those known not to be such
	scratch  map[*affine.Symbol]bool // the same for the storage that some pointers lead to
	ranges   []*memoryRange
	apart    [][2]*memoryRange
	alsoRows []*access // those whose base the loop leaves alone, but is one of some rows that must be distinct
	required []affine.Requirement
}

func (in *inlined) judge(loop *loopnest.Loop, supposing bool) *judgement {
	in.values.Suppose(nil)
	if supposing {
		in.values.Suppose(loop)
	}
	j := &judgement{in: in, values: in.values, loop: loop, separate: map[*ir.Var]bool{}, scratch: map[*affine.Symbol]bool{}}
	j.speller = affine.Speller{Values: in.values, Loop: loop, Vars: in.vars}
	j.search, _ = in.newSearch(Query{Levels: []Level{{Loop: loop.Head, Dirs: Less}}, Reductions: true})
	j.findInductions()
	if !j.checkCalls() || !j.checkExits() || !j.checkRenewals() || !j.checkPairs() || !j.stateConditions() {
		j.Conditions, j.Private, j.Reductions, j.Scratch = nil, nil, nil, nil
		return j
	}
	j.Verdict = Parallel
	if len(j.Conditions) > 0 {
		j.Verdict = Conditional
	}
	j.Reason = j.describe()
	return j
}

// fail gives the reason why no verdict is reached. It returns false.
func (j *judgement) fail(format string, args ...any) bool {
	j.Reason = fmt.Sprintf(format, args...)
	return false
}

// where says where a node stands, by the lines of the function itself.
func (j *judgement) where(n *ir.Node) string { return whereIs(n, j.in.callOf(n)) }

func (j *judgement) findInductions() {
	seen := map[*ir.Var]bool{nil: true}
	candidates := []*ir.Var{j.values.Trips(j.loop).Index}
	for _, n := range j.loop.Nodes {
		candidates = append(candidates, effects.Def(n.Stmt))
	}
	for k, v := range candidates {
		if seen[v] || !j.in.isOwn(v) || !v.Type.IsInteger() && v.Type.Kind != ir.Pointer {
			continue
		}
		seen[v] = true
		by, steps := j.values.Increment(v, j.loop)
		if !steps || k > 0 && j.in.deadAt(v, j.loop.Head) {
			continue
		}
		if v.Type.Kind == ir.Pointer {
			by = j.values.InElements(by, v.Type.Elem, j.loop)
		}
		induction := Induction{Var: v, Last: j.isLiveAfter(v)}
		if by.IsConst() {
			induction.Step = by.Const
		} else {
			induction.By = j.speller.Int(by)
		}
		j.Inductions = append(j.Inductions, induction)
	}
}

func (j *judgement) isInduction(v *ir.Var) bool {
	return slices.ContainsFunc(j.Inductions, func(induction Induction) bool { return induction.Var == v })
}

// isLiveAfter reports whether the value that the loop leaves in v may be read.
func (j *judgement) isLiveAfter(v *ir.Var) bool {
	for _, exit := range j.values.Exits(j.loop) {
		for _, to := range exit.Succs() {
			if !j.loop.Contains(to) && !j.in.deadAt(v, to) {
				return true
			}
		}
	}
	return false
}

// checkExits reports whether the number of iterations follows from what is known when the loop starts.
func (j *judgement) checkExits() bool {
	if j.loop.Irreducible {
		return j.fail("its jumps make a cycle with two entries")
	}
	isCounted := false
	for _, exit := range j.values.Exits(j.loop) {
		predictable, counts := j.values.IsPredictable(exit, j.loop)
		if !predictable {
			return j.fail("`%s` %s may end it, and depends on more than its index", j.in.spell(exit.Src), j.where(exit))
		}
		isCounted = isCounted || counts
	}
	return isCounted || j.fail("no index decides when it ends")
}

// checkCalls gathers the accesses, and reports whether the loop has no input, output or call of unknown effect. It
// leaves out those that cannot be reached, and failed assertions that a condition rules out.
func (j *judgement) checkCalls() bool {
	left := map[*ir.Node]bool{}
	for _, n := range j.loop.Nodes {
		hasEvents := n.Kind == ir.Read || n.Kind == ir.Write || n.Kind == ir.Call && j.in.summaries.of(n.Src.Callee).events
		if !hasEvents {
			continue
		}
		if j.values.IsUnreachable(n) || j.avoidsStop(n) {
			left[n] = true
			continue
		}
		j.isHopeless = !endsProgram(n)
		return j.fail("%s", j.describeEvent(n))
	}
	j.accesses = j.in.accessesIn(j.loop.Nodes, func(n *ir.Node) bool { return !left[n] })
	return true
}

func endsProgram(n *ir.Node) bool {
	return n.Kind == ir.Call && effects.Library(n.Src) != nil && effects.Library(n.Src).Result == libc.Never
}

// avoidsStop reports whether n ends the program only if a test fails, and adds conditions under which that passes.
func (j *judgement) avoidsStop(n *ir.Node) bool {
	test := j.in.forest.Idom(n)
	if !endsProgram(n) || test.Kind != ir.Cond || test.Succ[0] == test.Succ[1] || !j.loop.Contains(test) {
		return false
	}
	if !j.in.isOnlyAfter(n, test) {
		return false
	}
	for _, part := range affine.Conjuncts(test.Src, test.Succ[0] != n) {
		required, ok := j.values.Ensure(j.loop, part, test)
		if !ok {
			return false
		}
		j.required = append(j.required, required...)
	}
	return true
}

// checkPairs reports whether each pair of accesses is harmless, perhaps under conditions.
func (j *judgement) checkPairs() bool {
	all := groups(j.accesses)
	// Scalars are cheap, and fail most often. Cells come last, when the private variables are known.
	slices.SortStableFunc(all, func(a, b []*access) int { return mediumOrder(a[0].medium) - mediumOrder(b[0].medium) })
	for _, group := range all {
		if !j.checkGroup(group) {
			return false
		}
	}
	return j.checkSuppositions()
}

func mediumOrder(m Medium) int { return slices.Index([]Medium{Scalar, Element, Cell}, m) }

func (j *judgement) checkGroup(group []*access) bool {
	first, s := group[0], j.search
	switch {
	case !slices.ContainsFunc(group, (*access).writes):
		return true
	case first.medium == Scalar && (j.isInduction(first.Var) || j.isPrivate(first.Var)):
		return true
	case first.medium == Element && s.separatedByIndex(group, group), first.medium == Cell && s.areAllCompared(group, group):
		return true
	}
	for k, write := range group {
		if !write.writes() {
			continue
		}
		for at, other := range group {
			if other.writes() && at < k {
				continue
			}
			s.steps -= pairSteps
			if s.steps <= 0 {
				return j.fail("%v", ErrBudget)
			}
			if !j.checkPair(write, other) {
				return false
			}
		}
	}
	return true
}

func (j *judgement) checkPair(write, other *access) bool {
	s := j.search
	if write.medium == Cell {
		if !s.mayMeet(write, other) && (!s.mayMeet(other, write) || j.cannotRetype(write, other)) {
			return true
		}
		if write.base == nil || write.base != other.base || !s.sharing.Shares(write.base) {
			return j.checkBases(write, other)
		}
	}
	object := write.object()
	if object != nil && j.separate[object] {
		return true
	}
	d := j.carried(write, other, false)
	switch {
	case d == nil, object != nil && j.isPrivate(object), object == nil && j.isScratch(write, other):
		return true
	case j.separateByCondition(write, other), j.isReduction(write, other):
		return true
	}
	return j.blockedBy(d)
}

// cannotRetype reports whether a store cannot reach what an earlier load of another type has read. C lets a store give
// allocated storage a new type, but the run would fault if the store's own statement first loads the place, or if the
// loop's test repeats the earlier load.
func (j *judgement) cannotRetype(write, read *access) bool {
	if effects.Computes(ir.Stmt{Src: write.node.Src}, write.Ref) {
		return true
	}
	exits, at := j.values.Exits(j.loop), j.in.intervalOf(read)
	return len(exits) == 1 && read.node == exits[0] && !read.Possible && read.base != nil &&
		j.search.sharing.Shares(read.base) && j.search.sharing.Fixed(at.Start) && j.in.forest.Dominates(exits[0], write.node)
}

// carried returns a dependence that the loop carries between two accesses, in either order, or nil. With asRows, their
// bases are rows of one table, and are taken to be the same only if their slots are.
func (j *judgement) carried(write, other *access, asRows bool) (found *Dependence) {
	j.search.yield = func(d *Dependence) bool {
		found = d
		return false
	}
	for _, ends := range [][2]*access{{write, other}, {other, write}} {
		p := pair{search: j.search, ends: ends, asRows: asRows, keepsAll: true}
		if !p.test(0) || write == other {
			break
		}
	}
	return found
}

// isReduction reports whether two accesses are updates by one operator, and notes the reduction if so.
func (j *judgement) isReduction(write, other *access) bool {
	target, op := j.in.updateAt(write.node)
	otherTarget, otherOp := j.in.updateAt(other.node)
	if op == 0 || op != otherOp || target.Type != otherTarget.Type || !target.Equal(write.Ref) || !otherTarget.Equal(other.Ref) {
		return false
	}
	for _, t := range []*access{write, other} {
		inCallee := j.in.callOf(t.node) != nil
		if at := slices.IndexFunc(j.Reductions, func(r Reduction) bool { return r.Op == op && r.Target.Equal(t.Ref) }); at >= 0 {
			j.Reductions[at].Indirect = j.Reductions[at].Indirect || inCallee
		} else {
			j.Reductions = append(j.Reductions, Reduction{Target: t.Ref, Op: op, Indirect: inCallee})
		}
	}
	return true
}

// checkSuppositions reports whether no store reaches a load that was supposed fixed. Pairs with different bases
// already have their conditions, so what is left is those with one base within one iteration.
func (j *judgement) checkSuppositions() bool {
	for _, read := range j.accesses {
		if read.writes() || read.medium != Cell || !j.values.SupposesFixed(read.Ref) {
			continue
		}
		for _, write := range j.accesses {
			if write.writes() && write.medium == Cell && j.values.Aliases().MayAlias(write.Access, read.Access) && !j.neverMeet(write, read) {
				return j.fail("`%s` %s may change `%s`", write.name(), j.where(write.node), read.name())
			}
		}
	}
	return true
}

// neverMeet reports whether two accesses are apart in every two iterations, the same or not, under the conditions.
func (j *judgement) neverMeet(write, read *access) bool {
	if write.base != read.base {
		return areOtherObjects(write.base, read.base) || j.keepApart(write, read)
	}
	s, _ := j.in.newSearch(Query{Levels: []Level{{Loop: j.loop.Head, Dirs: Any}}, Reductions: true})
	s.yield = func(*Dependence) bool { return false }
	p := pair{search: s, ends: [2]*access{write, read}, keepsAll: true}
	return p.test(0)
}
