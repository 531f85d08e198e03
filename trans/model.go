package trans

import (
	"context"
	"errors"
	"fmt"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/region"
	"transcheck/trans/syntax"
)

// A model is one function as the checker sees it ([ctl.Model]), with the caches that predicates read. It never
// changes the function: an editor does, and keeps the caches true.
type model struct {
	*run
	fn      *ir.Func
	size    int    // the nodes that it had at first
	version int    // counts the rewrites
	atWork  string // the rule that is being searched for or applied, if any
	engine  *ctl.Engine
	checker *ctl.Checker // for use within check
	env     ctl.Env

	values   valueTable
	large    largeTrees
	index    index
	loops    loopCache
	fresh    freshVars
	progress progress

	facts     map[any]any // see cached
	filled    filledTerm
	partition partition
	view      *region.Graph // see regions
}

func (r *run) newModel(fn *ir.Func) *model {
	m := &model{run: r, fn: fn, env: make(ctl.Env, ctl.MaxSlots), size: len(fn.Nodes)}
	left := r.options.Budget
	if left == 0 {
		left = baseBudget + budgetPerNode*int64(m.size)
	}
	budget := left
	m.engine = ctl.NewEngine(m, func(work int64) error {
		left -= work
		if left < 0 {
			return undecided{fmt.Errorf("gave up on function %s after %d steps of checking%s", fn.Name, budget, m.inRule())}
		}
		m.progress.report()
		if r.ctx.Err() != nil && !errors.Is(context.Cause(r.ctx), r.ctx.Err()) { // the caller has given a reason
			return fmt.Errorf("gave up on function %s%s: %w", fn.Name, m.inRule(), context.Cause(r.ctx))
		}
		return r.ctx.Err()
	})
	m.index = index{fn: fn, checker: m.checker, values: &m.values}
	m.loops = loopCache{fn: fn, checker: m.checker, summaries: r.summaries, isLive: m.isLive}
	m.fresh = freshVars{fn: fn, index: &m.index, globals: r.globals}
	m.progress = progress{run: r}
	return m
}

// inRule names the rule at work, for a message.
func (m *model) inRule() string {
	if m.atWork == "" {
		return ""
	}
	return ", in rule " + m.atWork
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
	m.checker.Spend(len(m.fn.Nodes))
	remember(&m.facts, key, any(fact))
	return fact
}

// graphChanged drops what rests on the whole function, after a rewrite.
func (m *model) graphChanged() {
	m.version++
	m.facts = nil
	m.checker.TopicChanged(topicAnything)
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
		buf = append(buf, ctl.Arc{Node: from.ID, Edge: syntax.EdgeOf(from.EdgeKind(slot))})
	}
	return buf
}

// Domain returns what the function contains of one kind, in source order.
func (m *model) Domain(sort int) []any {
	if ir.MetaKind(sort) == ir.MetaBlock {
		m.checker.Stop(errors.New("a block metavariable must be bound by a pattern: the blocks of a function cannot be listed"))
	}
	return cached(m, ir.MetaKind(sort), func() []any { return m.values.domain(m.fn, ir.MetaKind(sort)) })
}
