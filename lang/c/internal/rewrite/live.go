package rewrite

import (
	"transcheck/ir"
	"transcheck/ir/effects"
)

// liveness answers for one variable at a time, at a cost that follows its live range. It counts only the mentions
// that the text shows, so it is for variables whose address is not taken.
type liveness struct {
	f     *ir.Func
	reads map[*ir.Var][]*ir.Node
	at    map[*ir.Var]map[*ir.Node]bool
}

func newLiveness(f *ir.Func) *liveness {
	l := &liveness{f: f, reads: map[*ir.Var][]*ir.Node{}, at: map[*ir.Var]map[*ir.Node]bool{}}
	for n := range f.All() {
		n.Walk(func(e *ir.Expr) {
			if v := e.Var; v != nil && (effects.Reads(n.Stmt, v) || effects.TakesAddress(n.Stmt, v)) {
				l.reads[v] = append(l.reads[v], n)
			}
		})
	}
	return l
}

// before reports whether v may be read from n on, before it is assigned.
func (l *liveness) before(v *ir.Var, n *ir.Node) bool {
	if l.at[v] == nil {
		l.at[v] = flood(l.f, l.reads[v], func(from *ir.Node) bool { return effects.Def(from.Stmt) != v })
	}
	return l.at[v][n]
}

// after reports whether v is live on some edge that leaves some nodes.
func (l *liveness) after(v *ir.Var, nodes []*ir.Node) bool {
	inside := setOf(nodes)
	for _, n := range nodes {
		for _, to := range n.Succs() {
			if !inside[to] && l.before(v, to) {
				return true
			}
		}
	}
	return false
}

// unassignedAt reports whether v is still zero whenever control comes to n.
func (l *liveness) unassignedAt(v *ir.Var, n *ir.Node) bool {
	unassigned := true
	flood(l.f, []*ir.Node{n}, func(from *ir.Node) bool {
		unassigned = unassigned && effects.Def(from.Stmt) != v && !effects.TakesAddress(from.Stmt, v)
		return unassigned
	})
	return unassigned
}

// flood returns some nodes and all that lead to them through nodes that pass.
func flood(f *ir.Func, from []*ir.Node, pass func(*ir.Node) bool) map[*ir.Node]bool {
	seen, todo := setOf(from), append([]*ir.Node(nil), from...)
	for ; len(todo) > 0; todo = todo[1:] {
		for pred := range f.Preds(todo[0]) {
			if pass(pred) && !seen[pred] {
				seen[pred], todo = true, append(todo, pred)
			}
		}
	}
	return seen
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
				seen[e.Var], vars = true, append(vars, e.Var)
			}
		})
	}
	return vars
}

func mentions(s ir.Stmt, v *ir.Var) bool { return s.Dst.Mentions(v) || s.Src.Mentions(v) }
