package trans

import (
	"errors"
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/region"
)

// A model is one function as the checker sees it, with all that is kept about it between questions.
type model struct {
	*run
	fn        *ir.Func
	engine    *ctl.Engine
	checker   *ctl.Checker // for use within check
	env       ctl.Env
	values    valueTable
	index     *index     // nil until needed
	nests     *loopFacts // nil until needed, and after the graph changes shape
	facts     map[any]any
	filled    filledTerm
	scratch   plan
	partition partition
	chunk     []any             // see keep
	hasShared bool              // some variable overlaps another
	sameOrder map[orderKey]bool // the answers of keepsOrder
	view      *region.Graph     // nil until needed
	freshVars
	progress

	searches []*search // by the owner of their jobs; nil for one that is over
	top      scope
	touched  []int32 // a log of the nodes that rewrites changed
	rewrites []Match // or matches, since the run last collected them
	count    int     // the matches that were only counted
	version  int     // counts the rewrites
	digest   uint64  // changes with the graph, and comes back when the graph does
	deepest  int     // the most loops around any statements that were rearranged
	size     int     // the nodes that the function had at first
}

func (r *run) newModel(fn *ir.Func) *model {
	m := &model{run: r, fn: fn, env: make(ctl.Env, ctl.MaxSlots), size: len(fn.Nodes)}
	m.hasShared = slices.ContainsFunc(fn.Vars, func(v *ir.Var) bool { return len(v.Overlaps) > 0 })
	left := r.options.Budget
	if left == 0 {
		left = baseBudget + budgetPerNode*int64(m.size)
	}
	budget := left
	m.engine = ctl.NewEngine(m, func(work int64) error {
		if left -= work; left < 0 {
			return undecided{fmt.Errorf("gave up on function %s after %d steps of checking", fn.Name, budget)}
		}
		m.report()
		return r.ctx.Err()
	})
	return m
}

// Attach implements [ctl.Attacher].
func (m *model) Attach(c *ctl.Checker) { m.checker = c }

// check does some work that uses the checker, and returns the error that stopped it.
func (m *model) check(work func()) error { return m.engine.Run(func(*ctl.Checker) { work() }) }

// The default budget of a function.
const (
	baseBudget    = 1 << 30
	budgetPerNode = 5000
)

// cached returns a fact about the whole function, which is computed again after any change.
func cached[T any](m *model, key any, compute func() T) T {
	m.checker.Watch(topicAnything)
	if fact, ok := m.facts[key]; ok {
		return fact.(T)
	}
	fact := compute()
	if m.checker.Spend(len(m.fn.Nodes)); m.facts == nil {
		m.facts = map[any]any{}
	}
	m.facts[key] = fact
	return fact
}

func (m *model) Len() int                  { return len(m.fn.Nodes) }
func (m *model) Has(n ctl.Node) bool       { return !m.fn.Nodes[n].Removed }
func (m *model) Entry() ctl.Node           { return m.fn.Entry.ID }
func (m *model) NodeValue(n ctl.Node) any  { return m.fn.Nodes[n] }
func (m *model) NodeOf(value any) ctl.Node { return value.(*ir.Node).ID }
func (m *model) Key(value any) int32       { return m.values.key(value) }

func (m *model) Succs(id ctl.Node, buf []ctl.Arc) []ctl.Arc {
	switch succ := &m.fn.Nodes[id].Succ; {
	case succ[1] != nil:
		return append(buf, ctl.Arc{Node: succ[0].ID, Edge: ctl.Then}, ctl.Arc{Node: succ[1].ID, Edge: ctl.Else})
	case succ[0] != nil:
		return append(buf, ctl.Arc{Node: succ[0].ID, Edge: ctl.Seq})
	}
	return buf
}

func (m *model) Preds(id ctl.Node, buf []ctl.Arc) []ctl.Arc {
	for from, slot := range m.fn.Preds(m.fn.Nodes[id]) {
		buf = append(buf, ctl.Arc{Node: from.ID, Edge: edgeOf(from.EdgeKind(slot))})
	}
	return buf
}

func edgeOf(kind ir.EdgeKind) ctl.Edge { return 1 << kind }

// Domain returns what the function contains of one kind, in source order.
func (m *model) Domain(sort int) []any {
	if ir.MetaKind(sort) == ir.MetaBlock {
		m.checker.Stop(errors.New("a block metavariable must be bound by a pattern: the blocks of a function cannot be listed"))
	}
	return cached(m, ir.MetaKind(sort), func() []any { return m.values.domain(m.fn, ir.MetaKind(sort)) })
}
