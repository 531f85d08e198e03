package equiv

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/diff"
)

// A buffer of 64 elements, a `short` counter or a tile is right on every small input. So the sizes that a function
// names are collected, and it is run on inputs just past each, the smallest first. Those that only the new version
// names come before the others.

// The sizes that are tried. Ordinary inputs go past the smaller ones.
const leastSize, greatestSize = 8, 1 << 21

// testSizes gives each changed function a share of an effort's steps for sizes.
func (s *search) testSizes(targets []*target, e effort) {
	const mostSizes = 12
	sizes := map[*target][]int64{}
	for _, t := range targets {
		if t.Changed == 0 || !s.takesSizes(t) {
			continue
		}
		old, version := sizesIn(t.Funcs[Old], true), sizesIn(t.Funcs[New], false)
		list := slices.DeleteFunc(slices.Clone(version), func(size int64) bool { return slices.Contains(old, size) })
		if e.steers {
			for _, size := range slices.Concat(version, sizesIn(t.Funcs[Old], false)) {
				if !slices.Contains(list, size) {
					list = append(list, size)
				}
			}
		}
		if len(list) > 0 {
			sizes[t] = list[:min(len(list), mostSizes)]
		}
	}
	s.cells = reserveCells
	defer func() { s.cells = 0 }()
	for _, t := range targets {
		end := s.spent + e.sizes/max(len(sizes), 1)
		for i, size := range sizes[t] {
			s.testSize(t, size, (end-s.spent)/min(len(sizes[t])-i, 2))
		}
	}
}

// takesSizes reports whether a function has an input at all.
func (s *search) takesSizes(t *target) bool {
	return len(t.Funcs[Old].Params) > 0 || s.memory.anyVaries && !t.isMain() ||
		slices.ContainsFunc(t.Funcs[Old].Nodes, func(n *ir.Node) bool { return n.Kind == ir.Read })
}

// testSize tries each way to make an input that large. One that makes a nest too long leaves steps for the others.
func (s *search) testSize(t *target, size int64, budget int) {
	const past = 2 // a loop may stop one short of its bound, or start at 1
	end := s.spent + budget
	for _, way := range t.generator.WaysToEnlarge() {
		if s.spent >= end || s.over() || s.unconfirmed != nil {
			return
		}
		in, supply := t.generator.Large(way, size+past)
		wasCutShort, stop := t.wasCutShort, t.lastInconclusive
		s.try(t, in, supply, (end-s.spent)/3+1)
		t.wasCutShort = wasCutShort
		if stop != nil {
			t.lastInconclusive = stop
		}
	}
}

// sizesIn returns in order the constant extents of a function's arrays, the limits of its narrow counters, and the
// constants in its tests, steps and subscripts. With all, it returns every other constant too.
func sizesIn(f *ir.Func, all bool) (sizes []int64) {
	note := func(size int64) {
		if leastSize <= size && size <= greatestSize {
			sizes = append(sizes, size)
		}
	}
	noteConstants := func(e *ir.Expr) {
		e.Walk(func(part *ir.Expr) {
			if part.Op == ir.OpConst || part.Op == ir.OpVar {
				value, _ := constantIn(part)
				note(value)
			}
		})
	}
	for _, v := range f.Vars {
		for _, extent := range v.Type.Extents() {
			noteConstants(extent)
		}
	}
	for _, n := range diff.Reachable(f) {
		if _, by := n.Step(); all || by != nil || n.Kind == ir.Cond || n.Kind == ir.New || n.Kind == ir.Call && n.Src.Callee.Library {
			noteConstants(n.Dst)
			noteConstants(n.Src)
		}
		n.Walk(func(e *ir.Expr) {
			switch t := e.Type; {
			case t == nil:
			case e.Op == ir.OpIndex || e.Op == ir.OpMin:
				noteConstants(e)
			case !t.Wraps() || t.Width() > 16 || e.Op != ir.OpConvert && e.Op != ir.OpAdd:
			case t.IsUnsigned():
				note(1 << t.Width())
			default:
				note(1 << (t.Width() - 1))
			}
		})
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}
