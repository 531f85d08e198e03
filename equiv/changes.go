package equiv

import (
	"fmt"
	"slices"

	"transcheck/ir"
)

// Sides index whatever comes in pairs.
const (
	Old = 0
	New = 1
)

// A pair is the two versions of one function.
type pair struct {
	funcs    [2]*ir.Func
	changed  bool          // the graphs differ in what their entries reach
	affected bool          // it is changed, or calls a function that is affected
	edits    [2][]*ir.Node // if changed, the reachable nodes that have no like in the other version
}

// pairUp pairs the functions of the old program with their namesakes.
func pairUp(progs [2]*ir.Program) ([]*pair, error) {
	byName := make(map[string]*ir.Func, len(progs[New].Funcs))
	for _, f := range progs[New].Funcs {
		byName[f.Name] = f
	}
	pairs := make([]*pair, len(progs[Old].Funcs))
	for i, f := range progs[Old].Funcs {
		g := byName[f.Name]
		if g == nil {
			return nil, progs[Old].Source.Errorf(f.Entry.Pos, "%s has no function %s", progs[New].Source.Name, f.Name)
		}
		if err := sameSignature(f.Signature, g.Signature); err != nil {
			return nil, progs[New].Source.Errorf(g.Entry.Pos, "%s cannot be compared with its original: %v", g.Name, err)
		}
		pairs[i] = newPair(f, g)
	}
	markCallers(pairs)
	return pairs, nil
}

func newPair(f, g *ir.Func) *pair {
	p := &pair{funcs: [2]*ir.Func{f, g}}
	if !identical(f, g) {
		p.changed, p.affected, p.edits = true, true, edits(f, g)
	}
	return p
}

func sameSignature(a, b *ir.Signature) error {
	switch {
	case len(a.Params) != len(b.Params):
		return fmt.Errorf("it has %d parameters, not %d", len(b.Params), len(a.Params))
	case !a.Result.Same(b.Result):
		return fmt.Errorf("it returns %s, not %s", resultName(b), resultName(a))
	}
	for i, v := range a.Params {
		if w := b.Params[i]; !v.Type.Same(w.Type) {
			return fmt.Errorf("its parameter %s has the type %s, not %s", w.Name, w.Type, v.Type)
		}
	}
	return nil
}

func resultName(sig *ir.Signature) string {
	if sig.Result == nil {
		return "nothing"
	}
	return sig.Result.String()
}

func markCallers(pairs []*pair) {
	work := slices.DeleteFunc(slices.Clone(pairs), func(p *pair) bool { return !p.changed })
	if len(work) == 0 {
		return
	}
	callers := make([][]*pair, len(pairs))
	for _, p := range pairs {
		if !p.changed {
			eachCallee(p.funcs[Old], func(index int) { callers[index] = append(callers[index], p) })
		}
	}
	for i := 0; i < len(work); i++ {
		for _, caller := range callers[work[i].funcs[Old].Index] {
			if !caller.affected {
				caller.affected, work = true, append(work, caller)
			}
		}
	}
}

func eachCallee(f *ir.Func, visit func(index int)) {
	for n := range f.All() {
		if n.Kind == ir.Call && n.Src.Callee.Index >= 0 {
			visit(n.Src.Callee.Index)
		}
	}
}

// identical reports whether f and g do the same statements along the same edges from their entries.
func identical(f, g *ir.Func) bool {
	if f == g {
		return true
	}
	for i, v := range f.Params {
		if !sameExpr(v.Ref, g.Params[i].Ref) || !slices.EqualFunc(v.Type.Extents(), g.Params[i].Type.Extents(), sameExpr) {
			return false
		}
	}
	partner := make([]*ir.Node, len(f.Nodes))
	partner[f.Entry.ID] = g.Entry
	for work := []*ir.Node{f.Entry}; len(work) > 0; {
		n := work[len(work)-1]
		m := partner[n.ID]
		if work = work[:len(work)-1]; !sameStmt(n.Stmt, m.Stmt) {
			return false
		}
		for slot, to := range n.Succs() {
			if partner[to.ID] == nil {
				partner[to.ID], work = m.Succ[slot], append(work, to)
			} else if partner[to.ID] != m.Succ[slot] {
				return false
			}
		}
	}
	return true
}

func sameStmt(s, t ir.Stmt) bool {
	return s.Kind == t.Kind && sameExpr(s.Dst, t.Dst) && sameExpr(s.Src, t.Src)
}

// sameExpr compares expressions of two functions, so variables by name and type.
func sameExpr(e, f *ir.Expr) bool {
	switch {
	case e == f:
		return true
	case e == nil || f == nil:
		return false
	case e.Op == ir.OpVar && f.Op == ir.OpVar:
		return e.Var.Name == f.Var.Name && e.Type.Same(f.Type)
	case e.Op == ir.OpCall && f.Op == ir.OpCall && (e.Callee.Index < 0) != (f.Callee.Index < 0):
		return false
	}
	return e.SameHead(f) && slices.EqualFunc(e.Args, f.Args, sameExpr)
}

// edits finds the changed code. It guides the search and measures coverage; no proof rests on it.
func edits(f, g *ir.Func) (found [2][]*ir.Node) {
	nodes := [2][]*ir.Node{reachable(f), reachable(g)}
	like := align(f, g, nodes)
	for side := range nodes {
		for _, n := range nodes[side] {
			if like[side][n.ID] == nil || side == New && redirected(n, like) {
				found[side] = append(found[side], n)
			}
		}
	}
	if len(found[Old])+len(found[New]) == 0 { // the parameters have changed
		found[New] = []*ir.Node{g.Entry}
	}
	return found
}

// redirected reports whether an edge of a new node leads elsewhere, for a reason other than a node that came or went.
func redirected(n *ir.Node, like [2][]*ir.Node) bool {
	for slot, to := range n.Succs() {
		was := like[New][n.ID].Succ[slot]
		if is := like[New][to.ID]; is != nil && is != was && like[Old][was.ID] != nil {
			return true
		}
	}
	return false
}

// reachable returns, in source order, the nodes that the entry leads to.
func reachable(f *ir.Func) []*ir.Node {
	seen, nodes := f.Reachable(), make([]*ir.Node, 0, len(f.Nodes))
	for n := range f.All() {
		if seen[n.ID] {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// align gives each node, by ID, the node of the other version that has its statement and its place, if any.
func align(f, g *ir.Func, nodes [2][]*ir.Node) [2][]*ir.Node {
	like := [2][]*ir.Node{make([]*ir.Node, len(f.Nodes)), make([]*ir.Node, len(g.Nodes))}
	join := func(n, m *ir.Node) bool {
		same := sameStmt(n.Stmt, m.Stmt)
		if same {
			like[Old][n.ID], like[New][m.ID] = m, n
		}
		return same
	}
	if f.Signature == g.Signature { // g was rewritten from f, and has kept the IDs
		for _, m := range nodes[New] {
			if int(m.ID) < len(f.Nodes) && !f.Nodes[m.ID].Removed {
				join(f.Nodes[m.ID], m)
			}
		}
		return like
	}
	a, b := nodes[Old], nodes[New]
	for len(a) > 0 && len(b) > 0 {
		i, j := nextAlike(a, b)
		if i < len(a) && j < len(b) {
			join(a[i], b[j])
		}
		a, b = a[min(i+1, len(a)):], b[min(j+1, len(b)):]
	}
	return like
}

// nextAlike returns the nearest pair of equal statements, looking only a little way ahead so that align is linear.
func nextAlike(a, b []*ir.Node) (i, j int) {
	const reach = 48
	for sum := range reach {
		for i := max(0, sum-len(b)+1); i <= sum && i < len(a); i++ {
			if sameStmt(a[i].Stmt, b[sum-i].Stmt) {
				return i, sum - i
			}
		}
	}
	return reach / 2, reach / 2
}
