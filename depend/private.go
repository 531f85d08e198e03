package depend

import (
	"slices"

	"transcheck/depend/affine"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/liveness"
	"transcheck/loopnest"
)

// A variable that is dead at a loop's head is private: each iteration could have its own copy, so the loop carries no
// dependence through it.

// deadAt reports whether no value that v has at a loop's head is ever used.
func (a *Analysis) deadAt(v *ir.Var, head *ir.Node) bool {
	if v.Type.Kind != ir.Array && a.options.Live != nil {
		return !a.options.Live(v, head)
	}
	if v.Type.Kind == ir.Array && int(v.ID) < len(a.fn.Params) {
		return false // the caller's array, even if the function never returns
	}
	if a.liveness == nil {
		// A store to an element uses the array too: whether it faults depends on which `var` ran last.
		a.liveness = liveness.New(a.fn, func(store effects.Access) bool { return len(store.Subscripts()) > 0 })
	}
	return !a.liveness.Before(v, head)
}

// privateDepth returns the depth of the innermost loop named if v is private to its iterations, and otherwise 0.
// Of two siblings, each must have it dead at its head, or as its index.
func (s *search) privateDepth(v *ir.Var) int {
	for _, l := range s.inner {
		if l.Depth == 0 || s.indexOf(l.Head) != v && !s.deadAt(v, l.Head) {
			return 0
		}
	}
	return s.inner[0].Depth
}

// readsOldValue reports whether an iteration of l may read v, whose address is not taken, before it overwrites it.
func (a *Analysis) readsOldValue(l *loopnest.Loop, v *ir.Var) bool {
	return liveness.Search(l.Head, (*ir.Node).Succs, func(n *ir.Node) liveness.Effect {
		if !l.Contains(n) {
			return liveness.Kills
		}
		return liveness.EffectOf(a.values.Aliases(), n.Stmt, v)
	})
}

// isPrivate reports whether each iteration writes what it reads of v first, and notes v as private if so. Where the
// value is read after the loop, the last iteration must also write all that any other does.
func (j *judgement) isPrivate(v *ir.Var) bool {
	if is, known := j.separate[v]; known {
		return is
	}
	var own []*access
	for _, t := range j.accesses {
		if t.object() == v && (t.medium != Cell || t.variable == nil) {
			own = append(own, t)
		}
	}
	made := Private{Var: v, Last: j.isLiveAfter(v), Indirect: j.isReachedIndirectly(v, own)}
	is := j.in.deadAt(v, j.loop.Head) || j.isSetWholeFirst(v, own, made.Last) || !v.Type.IsScalar() && j.isCovered(own, made.Last)
	j.separate[v] = is
	if is && (j.in.isOwn(v) || v.Global != nil) {
		j.Private = append(j.Private, made)
	}
	return is
}

// isScratch reports whether two accesses lie in storage that a pointer from before the loop leads to, and of which each
// iteration sets the same part before it reads any. It notes the storage as scratch if so. The caller may read it
// afterwards. Storage that the loop only writes is a result, and no scratch.
func (j *judgement) isScratch(write, other *access) bool {
	base := write.base
	if base == nil || base != other.base || !j.search.sharing.Shares(base) {
		return false
	}
	if is, known := j.scratch[base]; known {
		return is
	}
	own := slices.DeleteFunc(slices.Clone(j.accesses), func(t *access) bool { return t.base != base || t.medium != Cell })
	pointer, _ := j.speller.Pointer(base)
	changes := func(n *ir.Node) bool { return j.values.Aliases().MayDef(n.Stmt, write.Pointer().Var) }
	if written := write.Pointer(); written != nil && written.Op == ir.OpVar && j.in.isOwn(written.Var) && !slices.ContainsFunc(j.loop.Nodes, changes) {
		pointer = written
	}
	is := pointer != nil && slices.ContainsFunc(own, func(t *access) bool { return !t.writes() }) && j.isCovered(own, true)
	j.scratch[base] = is
	if is {
		j.Scratch = append(j.Scratch, pointer)
	}
	return is
}

func (j *judgement) isReachedIndirectly(v *ir.Var, own []*access) bool {
	keepsAddress := func(n *ir.Node) bool {
		return n.Kind == ir.Assign && n.Src.Type.Kind == ir.Pointer && effects.TakesAddress(ir.Stmt{Src: n.Src}, v) &&
			(n.Dst.Op != ir.OpVar || j.isLiveAfter(n.Dst.Var))
	}
	if slices.ContainsFunc(j.loop.Nodes, keepsAddress) {
		return true
	}
	if v.Global != nil && slices.ContainsFunc(own, func(t *access) bool { return t.Var == nil || j.in.callOf(t.node) != nil }) {
		return true
	}
	return slices.ContainsFunc(own, func(t *access) bool { return t.Var == nil }) &&
		slices.ContainsFunc(j.in.forest.Root.Nodes, func(n *ir.Node) bool { return !j.loop.Contains(n) && effects.TakesAddress(n.Stmt, v) })
}

// isSetWholeFirst reports whether each path through an iteration overwrites all of v before it reads any of it; and if
// always is set, before it ends.
func (j *judgement) isSetWholeFirst(v *ir.Var, own []*access, always bool) bool {
	effect := map[*ir.Node]liveness.Effect{}
	for _, t := range own {
		setsAll := t.replacesVariable() || t.writes() && t.Form == effects.Place && !t.Possible && v.Type.IsScalar() && t.Ref.Type == v.Type
		if !t.writes() {
			effect[t.node] = liveness.Uses
		} else if setsAll && effect[t.node] == liveness.Keeps {
			effect[t.node] = liveness.Kills
		}
	}
	return !liveness.Search(j.loop.Head, (*ir.Node).Succs, func(n *ir.Node) liveness.Effect {
		switch {
		case !j.loop.Contains(n):
			return liveness.Kills
		case effect[n] == liveness.Keeps && always && slices.Contains(j.loop.Latches, n):
			return liveness.Uses
		}
		return effect[n]
	})
}

// maxCovered limits the accesses to an array that is to be shown private.
const maxCovered = 200

// isCovered reports whether each read of an array or a structure lies within what earlier stores of its iteration have
// surely set; and if always is set, whether each store lies within what every iteration sets.
func (j *judgement) isCovered(own []*access, always bool) bool {
	if len(own) > maxCovered {
		return false
	}
	places := map[*access]*affine.Location{}
	for _, t := range own {
		switch {
		case t.length != nil && t.writes() && effects.Library(t.call).TouchesAll() && t.Ref.Op == ir.OpAddr:
			places[t] = j.values.Locate(t.Ref.Args[0], t.node)
		case t.whole && t.isDeclaration():
			continue
		case t.whole:
			return false
		default:
			places[t] = j.in.locate(t)
		}
	}
	blocksAt := func(t *access, n *ir.Node) (blocks []affine.Block) {
		for _, store := range own {
			if place := places[store]; place != nil && store.writes() && (!store.Possible || store.length != nil) &&
				(store.Var != nil && t.Var != nil || j.search.sharing.SameShape(place, places[t])) {
				if block, ok := j.values.BlockOf(place, store.length, store.node, n, j.loop); ok {
					blocks = append(blocks, block)
				}
			}
		}
		return blocks
	}
	for _, t := range own {
		switch {
		case places[t] == nil:
		case !t.writes():
			if !j.values.Covers(blocksAt(t, t.node), places[t], t.node, j.loop) {
				return false
			}
		case always:
			blocks := slices.DeleteFunc(blocksAt(t, j.loop.Latches[0]), func(b affine.Block) bool { return !b.IsFixedIn(j.loop) })
			if len(j.loop.Latches) > 1 || t.length != nil || !j.values.Covers(blocks, places[t], t.node, j.loop) {
				return false
			}
		}
	}
	return true
}
