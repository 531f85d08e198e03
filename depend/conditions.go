package depend

import (
	"slices"

	"transcheck/depend/affine"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// This file derives the conditions under which a pair of accesses is harmless: that the ranges of two bases are apart,
// that the rows of a table are distinct, or a requirement on the loop's strides and bounds.

// A memoryRange is what a loop touches by way of one base that it does not change, or of the rows of one table.
type memoryRange struct {
	base     *affine.Symbol // nil for rows
	table    affine.Table
	distinct bool // its rows must be
}

// rangeOf returns the range in which an access lies, or nil if its base moves in some other way.
func (j *judgement) rangeOf(t *access) *memoryRange {
	key, ok := j.rangeKey(t)
	if !ok {
		return nil
	}
	for _, r := range j.ranges {
		if r.base == key.base && r.table == key.table {
			return r
		}
	}
	j.ranges = append(j.ranges, &key)
	return &key
}

func (j *judgement) rangeKey(t *access) (memoryRange, bool) {
	switch {
	case t.base == nil:
		return memoryRange{}, false
	case j.search.sharing.Shares(t.base):
		return memoryRange{base: t.base}, true
	}
	row, ok := j.values.RowOf(t.base, j.loop)
	return memoryRange{table: row.Table}, ok
}

// isFresh reports whether t lies in an object that its own iteration has made. Another iteration could only learn its
// address through a dependence.
func (j *judgement) isFresh(t *access) bool {
	switch base := t.base; {
	case base == nil:
		return false
	case base.Kind == affine.Allocation:
		return !j.search.sharing.Shares(base)
	case base.Kind != affine.Address || base.Var.Global != nil:
		return false
	case !j.in.isOwn(base.Var):
		return true
	}
	renews := func(n *ir.Node) bool { return effects.Renews(n.Stmt) && n.Dst.Var == t.base.Var }
	return slices.ContainsFunc(j.loop.Nodes, renews) && j.in.deadAt(t.base.Var, j.loop.Head)
}

// checkBases is checkPair for two accesses that may meet, and do not have one base that the loop leaves alone.
func (j *judgement) checkBases(write, other *access) bool {
	if j.isFresh(write) || j.isFresh(other) {
		return true
	}
	if !j.areRowsOfOneTable(write, other) {
		return j.keepApart(write, other) || j.blockedBy(j.carried(write, other, false))
	}
	d := j.carried(write, other, true)
	if d != nil && !j.separateByCondition(write, other) && !j.isReduction(write, other) {
		return j.blockedBy(d)
	}
	for _, t := range []*access{write, other} {
		if r := j.rangeOf(t); r.base == nil {
			r.distinct = true
		} else {
			j.alsoRows = append(j.alsoRows, t)
		}
	}
	return true
}

func (j *judgement) areRowsOfOneTable(s, t *access) bool {
	if s.base == nil || t.base == nil || j.search.sharing.Shares(s.base) && j.search.sharing.Shares(t.base) {
		return false
	}
	row, isRow := j.values.RowOf(s.base, j.loop)
	other, isOtherRow := j.values.RowOf(t.base, j.loop)
	return isRow && isOtherRow && row.Table == other.Table
}

// keepApart adds the condition that the ranges of two accesses are apart, and reports whether they have two ranges.
func (j *judgement) keepApart(s, t *access) bool {
	x, y := j.rangeOf(s), j.rangeOf(t)
	if x == nil || y == nil || x == y {
		return false
	}
	if !slices.Contains(j.apart, [2]*memoryRange{x, y}) && !slices.Contains(j.apart, [2]*memoryRange{y, x}) {
		j.apart = append(j.apart, [2]*memoryRange{x, y})
	}
	return true
}

// intervalOf returns the bytes of an access, counted from its base. They are invalid forms if they are not known.
func (a *Analysis) intervalOf(t *access) affine.Interval {
	switch {
	case t.length != nil:
		return affine.Interval{Start: a.values.Offset(ir.Deref(t.Ref), t.node), Size: a.values.Length(t.length, t.node), Node: t.node}
	case t.Form != effects.Place:
		return affine.Interval{Start: affine.SizeOf(nil), Size: affine.SizeOf(nil), Node: t.node}
	}
	return affine.Interval{Start: a.values.Offset(t.Ref, t.node), Size: affine.SizeOf(t.Ref.Type), Node: t.node}
}

// separateByCondition adds requirements under which two accesses at offsets from one base, or from rows that are
// the same or apart, never meet in different iterations. It reports whether it found any.
func (j *judgement) separateByCondition(s, t *access) bool {
	if s.medium == Scalar {
		return false
	}
	j.search.steps -= 20 * systemSteps
	required, ok := j.values.Separate(j.loop, j.in.intervalOf(s), j.in.intervalOf(t))
	j.required = append(j.required, required...)
	return ok
}

// stateConditions fills in the Conditions, and reports whether each can be put in the function's own terms.
func (j *judgement) stateConditions() bool {
	shown := map[*memoryRange]Range{}
	for _, r := range j.ranges {
		if r.distinct || slices.ContainsFunc(j.apart, func(pair [2]*memoryRange) bool { return pair[0] == r || pair[1] == r }) {
			made, ok := j.stateRange(r)
			if !ok {
				return j.fail("`%s` may overlap other memory, and has no name before the loop", made.Name)
			}
			shown[r] = made
		}
	}
	inRange, ok := j.values.SupposedInRange()
	if !ok {
		return j.fail("its unsigned arithmetic may wrap")
	}
	for _, r := range j.values.Strongest(append(j.required, inRange...), j.loop) {
		test := j.speller.Requirement(r)
		if test == nil {
			return j.fail("its subscripts depend on values that have no name before the loop")
		}
		j.Conditions = append(j.Conditions, Condition{Kind: Holds, Test: test, Text: j.in.spell(test)})
	}
	for _, r := range j.ranges {
		if r.distinct {
			text := "the rows " + shown[r].Name + " are distinct"
			j.Conditions = append(j.Conditions, Condition{Kind: Distinct, Ranges: []Range{shown[r]}, Text: text})
		}
	}
	for _, pair := range j.apart {
		x, y := shown[pair[0]], shown[pair[1]]
		j.Conditions = append(j.Conditions, Condition{Kind: Apart, Ranges: []Range{x, y}, Text: x.Name + " and " + y.Name + " do not overlap"})
	}
	for _, r := range j.Reductions {
		if r.Target.Type.IsFloat() {
			j.Conditions = append(j.Conditions, Condition{Kind: Rounding, Target: r.Target, Text: j.describeRounding(r)})
		}
	}
	return true
}

// stateRange returns a range with its bounds, and reports whether its base has a name.
func (j *judgement) stateRange(r *memoryRange) (made Range, ok bool) {
	var intervals []affine.Interval
	var first *access
	for _, t := range j.accesses {
		key, ok := j.rangeKey(t)
		isIn := ok && key.base == r.base && key.table == r.table
		if r.base == nil && slices.Contains(j.alsoRows, t) {
			row, _ := j.values.RowOf(t.base, j.loop)
			isIn = row.Table == r.table
		}
		if t.medium != Cell || !isIn {
			continue
		}
		if first == nil || j.search.sharing.Shares(first.base) {
			first = t
		}
		made.Written = made.Written || t.writes()
		intervals = append(intervals, j.in.intervalOf(t))
	}
	low, high := j.values.Extent(j.loop, intervals)
	made.Base, made.Rows = first.base.Source, r.base == nil
	made.Name = j.in.spell(made.Base)
	if !made.Rows {
		var moved affine.Form
		made.Base, moved = j.speller.Pointer(r.base)
		low, high = low.Minus(moved), high.Minus(moved)
		if made.Base == nil {
			return made, false
		}
		made.Name = j.nameOf(made.Base)
	}
	if made.Low, made.High = j.speller.Int(low), j.speller.Int(high); made.Low == nil || made.High == nil {
		made.Low, made.High = nil, nil
	}
	return made, true
}

// nameOf returns what messages call the memory that a pointer leads to.
func (j *judgement) nameOf(pointer *ir.Expr) string {
	if pointer.Op == ir.OpAddr && pointer.Args[0].Type.Kind != ir.Pointer {
		pointer = pointer.Args[0]
	}
	return j.in.spell(pointer)
}
