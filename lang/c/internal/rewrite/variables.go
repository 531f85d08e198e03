package rewrite

import (
	"slices"

	"transcheck/ctl/graph"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// takesAddress makes `&x` count as a use of x for liveness.
func takesAddress(a effects.Access) bool { return a.Mode == effects.Address }

// A nodeList identifies a slice of nodes that no longer changes.
type nodeList struct {
	first  **ir.Node
	length int
}

// liveAfter reports whether v is live on some edge that leaves a set of new nodes.
func (f *function) liveAfter(v *ir.Var, nodes []*ir.Node) bool {
	if len(nodes) == 0 {
		return false
	}
	key := nodeList{&nodes[0], len(nodes)}
	targets, known := f.leaving[key]
	if !known {
		inside := setOf(nodes)
		for _, n := range nodes {
			for _, to := range n.Succs() {
				if !inside[to] {
					targets = append(targets, to)
				}
			}
		}
		f.leaving[key] = targets
	}
	return slices.ContainsFunc(targets, func(to *ir.Node) bool { return f.live.Before(v, to) })
}

// unassignedAt reports whether no path to n sets v, so that v still has its first value, zero.
func (f *function) unassignedAt(v *ir.Var, n *ir.Node) bool {
	var preds []*ir.Node
	assigned, seen := false, map[*ir.Node]bool{}
	graph.Walk(func(to *ir.Node) []*ir.Node {
		preds = preds[:0]
		for from := range f.now.Preds(to) {
			assigned = assigned || effects.Def(from.Stmt) == v || effects.TakesAddress(from.Stmt, v)
			preds = append(preds, from)
		}
		return preds
	}, func(n *ir.Node) bool {
		isNew := !seen[n]
		seen[n] = true
		return isNew && !assigned
	}, n)
	return !assigned
}

// changes reports whether one of the nodes may change v.
func changes(nodes []*ir.Node, v *ir.Var) bool {
	for _, n := range nodes {
		for a := range effects.Accesses(n.Stmt) {
			if a.Var == v && a.Mode != effects.Read {
				return true
			}
		}
	}
	return false
}

func setOf(nodes []*ir.Node) map[*ir.Node]bool {
	set := make(map[*ir.Node]bool, len(nodes))
	for _, n := range nodes {
		set[n] = true
	}
	return set
}

// variables returns the variables that some nodes mention, in order of first mention.
func variables(nodes ...*ir.Node) []*ir.Var {
	var vars []*ir.Var
	seen := map[*ir.Var]bool{}
	for _, n := range nodes {
		n.Walk(func(e *ir.Expr) {
			if e.Var != nil && !seen[e.Var] {
				seen[e.Var] = true
				vars = append(vars, e.Var)
			}
		})
	}
	return vars
}

func mentions(s ir.Stmt, v *ir.Var) bool { return s.Dst.Mentions(v) || s.Src.Mentions(v) }

func anyMentions(nodes []*ir.Node, v *ir.Var) bool {
	return slices.ContainsFunc(nodes, func(n *ir.Node) bool { return mentions(n.Stmt, v) })
}

// sameStmts reports whether two lists of nodes have the same statements.
func sameStmts(a, b []*ir.Node) bool {
	return slices.EqualFunc(a, b, func(m, n *ir.Node) bool { return m.Equal(n.Stmt) })
}
