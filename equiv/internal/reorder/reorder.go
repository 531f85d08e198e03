// Package reorder proves that a region of counted loops does what another does in a different order, as after
// reversal, interchange, tiling, skewing, fusion or distribution.
//
//	regions, trouble := reorder.Find(setting)
//
// It finds a bijection between the instances of the statements of the two, and shows that paired instances do the
// same and that any two whose order has changed commute. The new run is then the old one with neighbours swapped
// (the Permute rule of Zuck et al., "Translation and run-time validation of loop transformations", 2005).
//
// Loops must count an int or a pointer in constant steps up to a bound that they do not change, and have one way out. Anything
// without a loop may stand in them. The solver decides the questions, so nothing here rests on package depend,
// which is what let the rules fire.
package reorder

import (
	"slices"

	"transcheck/equiv/internal/symbolic"
	"transcheck/ir"
	"transcheck/ir/effects"
)

const (
	old   = symbolic.Old
	newer = symbolic.New
)

// A Region is a part of each version, proved to act alike.
type Region struct {
	*symbolic.Summary
	Pairings []Pairing
	Permutes bool // the order of some instances may have changed
}

// A Pairing says which instances of an old statement are which of a new one.
type Pairing struct {
	Nodes [2]*ir.Node
	Facts []string
}

// Find returns the regions that it can prove. If it cannot prove some loops that differ, it also says what
// it could not show.
func Find(setting *symbolic.Setting) (regions []*Region, unproved string) {
	f := &finder{Setting: setting}
	regions, _ = f.sequences([2][]*item{parse(setting.Funcs[old]), parse(setting.Funcs[newer])})
	return regions, f.unproved
}

type finder struct {
	*symbolic.Setting
	unproved string
}

func positions(items []*item, test func(*item) bool) (found []int) {
	for i, it := range items {
		if test(it) {
			found = append(found, i)
		}
	}
	return found
}

// sequences finds regions in two sequences, and reports whether they cover all the loops that differ.
// It splits them at the unstructured items, and searches inside those.
func (f *finder) sequences(items [2][]*item) (regions []*Region, all bool) {
	isUnstructured := func(it *item) bool { return it.unstructured }
	breaks := [2][]int{positions(items[old], isUnstructured), positions(items[newer], isUnstructured)}
	all = true
	add := func(more []*Region, covered bool) { regions, all = append(regions, more...), all && covered }
	var from [2]int
	for k := range min(len(breaks[old]), len(breaks[newer])) + 1 {
		var run [2][]*item
		for side, at := range breaks {
			end := len(items[side])
			if k < len(at) {
				end = at[k]
			}
			run[side], from[side] = items[side][from[side]:end], end+1
		}
		add(f.runs(run))
		if from[old] <= len(items[old]) && from[newer] <= len(items[newer]) {
			add(f.inside(items[old][from[old]-1], items[newer][from[newer]-1]))
		}
	}
	return regions, all
}

func (f *finder) inside(a, b *item) ([]*Region, bool) {
	if a.isLoop || b.isLoop {
		return f.sequences([2][]*item{a.arms[a.bodySlot], b.arms[b.bodySlot]})
	}
	first, firstAll := f.sequences([2][]*item{a.arms[0], b.arms[0]})
	second, secondAll := f.sequences([2][]*item{a.arms[1], b.arms[1]})
	return append(first, second...), firstAll && secondAll
}

// runs takes sequences without an unstructured item. It pairs their loops one by one if it can, and otherwise takes all
// that differ as one region.
func (f *finder) runs(items [2][]*item) (regions []*Region, all bool) {
	hasLoop := func(it *item) bool { return it.hasLoop }
	a, b := positions(items[old], hasLoop), positions(items[newer], hasLoop)
	text := func(side, at int) string { return textOf(items[side][initStart(items[side], at, at+1) : at+1]) }
	same := func(i, j int) bool { return text(old, i) == text(newer, j) }
	for len(a) > 0 && len(b) > 0 && same(a[0], b[0]) {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && same(a[len(a)-1], b[len(b)-1]) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	if len(a) == 0 || len(b) == 0 {
		return nil, len(a) == len(b)
	}
	all = len(a) == len(b)
	if all {
		for k := range a {
			if !same(a[k], b[k]) {
				more, covered := f.single(items, a[k], b[k])
				regions, all = append(regions, more...), all && covered
			}
		}
	}
	if !all && len(a)+len(b) > 2 {
		if r := f.around(items, [2]int{a[0], b[0]}, [2]int{a[len(a)-1] + 1, b[len(b)-1] + 1}); r != nil {
			return []*Region{r}, true
		}
	}
	return regions, all
}

func (f *finder) single(items [2][]*item, i, j int) ([]*Region, bool) {
	if r := f.around(items, [2]int{i, j}, [2]int{i + 1, j + 1}); r != nil {
		return []*Region{r}, true
	}
	if a, b := items[old][i], items[newer][j]; a.node.String() == b.node.String() {
		regions, all := f.inside(a, b)
		return regions, all && len(regions) > 0
	}
	return nil, false
}

// around proves a region that holds some loops: first with only what initialises their counters and gives them
// their final values, then with all that stands between them and the loops before and after.
func (f *finder) around(items [2][]*item, from, to [2]int) *Region {
	var tight, wide [2][]*item
	liveCounters := f.liveOut(items[old][from[old]:to[old]])
	for side, run := range items {
		first, last := initStart(run, from[side], to[side]), to[side]
		for last < len(run) && onlyAssigns(run[last], func(v *ir.Var) bool { return liveCounters[f.Version(old, v)] }) {
			last++
		}
		tight[side] = run[first:last]
		for first > 0 && !run[first-1].hasLoop {
			first--
		}
		for last < len(run) && !run[last].hasLoop {
			last++
		}
		if last < len(run) {
			last = max(initStart(run, last, last+1), to[side])
		}
		wide[side] = run[first:last]
	}
	region, unproved := prove(f.Setting, tight)
	if region == nil && len(wide[old])+len(wide[newer]) > len(tight[old])+len(tight[newer]) {
		region, _ = prove(f.Setting, wide)
	}
	if region == nil && unproved != "" {
		f.unproved = unproved
	}
	return region
}

// liveOut returns the integers that some items of the original change, and that are read after them.
func (f *finder) liveOut(items []*item) map[*ir.Var]bool {
	live := map[*ir.Var]bool{}
	each(items, func(it *item) {
		if v := effects.Def(it.node.Stmt); v != nil && v.Type.Kind == ir.Int && f.Live(old, v, items[len(items)-1].next) {
			live[v] = true
		}
	})
	return live
}

// onlyAssigns reports whether an item has no loop, can at most overflow, and does no more than set such variables.
func onlyAssigns(it *item, such func(*ir.Var) bool) bool {
	only := !it.hasLoop
	each([]*item{it}, func(part *item) {
		n := part.node
		v := effects.Def(n.Stmt)
		only = only && effects.SafeButForOverflow(n.Src) && (n.Kind == ir.Cond || n.Kind == ir.Assign && v != nil && such(v))
	})
	return only
}

// initStart returns where the assignments start that give the loops in items[from:to] their counters and bounds.
func initStart(items []*item, from, to int) int {
	needed := map[*ir.Var]bool{}
	need := func(it *item) { effects.EachUsed(it.node.Stmt, func(v *ir.Var) { needed[v] = true }) }
	isNeeded := func(v *ir.Var) bool { return needed[v] }
	each(items[from:to], func(it *item) {
		if it.isLoop {
			need(it)
		}
	})
	for _, it := range slices.Backward(flatten(items[from:to])) {
		if v := effects.Def(it.node.Stmt); v != nil && (needed[v] || isCounting(it.node.Stmt)) {
			need(it)
		}
	}
	for i := from - 1; i >= 0 && !items[i].hasLoop; i-- {
		changes := false
		each(items[i:i+1], func(it *item) {
			effects.EachChanged(it.node.Stmt, func(v *ir.Var) { changes = changes || needed[v] })
		})
		if changes && !onlyAssigns(items[i], isNeeded) {
			break
		}
		if changes {
			from = i
			each(items[i:i+1], need)
		}
	}
	return from
}

// isCounting reports whether s adds a constant to a variable.
func isCounting(s ir.Stmt) bool {
	_, by := s.Step()
	return by != nil && s.Dst.Type.Kind == ir.Int
}

func flatten(items []*item) (all []*item) {
	each(items, func(it *item) { all = append(all, it) })
	return all
}
