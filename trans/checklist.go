package trans

import (
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// A checklist is a conjunction in the order in which a person reads it. The planner may test conjuncts in any order,
// but a refusal blames the first that cannot hold together with all before it.
type checklist struct {
	clauses  []clause
	alone    []*ctl.Formula // each clause
	upTo     []*ctl.Formula // the conjunction of the clauses up to each
	patterns int            // the last clause that is a pattern
}

// A clause is a conjunct, or the pattern of an action.
type clause struct {
	source   *syntax.Formula
	action   *syntax.Action
	isChoice bool
}

func (l *checklist) add(c *compiler, r clause, f *ctl.Formula) {
	l.alone = append(l.alone, f)
	if len(l.upTo) > 0 {
		f = c.logic.Make(ctl.And, l.upTo[len(l.upTo)-1], f)
	}
	if r.action != nil {
		l.patterns = len(l.clauses)
	}
	l.clauses, l.upTo = append(l.clauses, r), append(l.upTo, f)
}

func conjuncts(f *syntax.Formula) (parts []*syntax.Formula) {
	if f == nil {
		return nil
	}
	if f.Op != ctl.And {
		return []*syntax.Formula{f}
	}
	for _, arg := range f.Args {
		parts = append(parts, conjuncts(arg)...)
	}
	return parts
}

func (c *compiler) formulaChecklist(f *syntax.Formula) *checklist {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.checklists[f] == nil {
		l := remember(&c.checklists, any(f), &checklist{})
		for _, part := range conjuncts(f) {
			l.add(c, clause{source: part}, c.lower(part))
		}
	}
	return c.checklists[f]
}

// caseChecklist puts each later action's pattern just after the conjunct that first names its node.
func (c *compiler) caseChecklist(one *ruleCase) *checklist {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l := c.checklists[one]; l != nil {
		return l
	}
	l := remember(&c.checklists, any(one), &checklist{})
	l.add(c, clause{action: one.first}, one.fit)
	added := make([]bool, len(one.Actions))
	addPatterns := func(all bool) {
		for i, a := range one.Actions[1:] {
			named := a.Node.ID < 0 || a.Node == one.first.Node || slices.Contains(l.upTo[len(l.upTo)-1].Free(), varOf(a.Node))
			if !added[i] && (all || named) {
				added[i] = true
				l.add(c, clause{action: a}, c.laterAction(one.Case, i+1))
			}
		}
	}
	for _, part := range conjuncts(one.If) {
		addPatterns(false)
		l.add(c, clause{source: part}, c.lower(part))
	}
	addPatterns(true)
	for _, part := range conjuncts(one.Choose) {
		l.add(c, clause{source: part, isChoice: true}, c.lower(part))
	}
	return l
}

// firstFailure returns the first clause that cannot hold at n, and binds env so that those before it do. If there is none
// it returns their number.
func (l *checklist) firstFailure(checker *ctl.Checker, withChoices bool, n *ir.Node, env ctl.Env) int {
	start, try := slices.Clone(env), slices.Clone(env)
	for i, f := range l.upTo {
		if l.clauses[i].isChoice && !withChoices {
			break
		}
		// The binding so far will mostly do; if not, another may.
		if checker.Example(l.alone[i], n.ID, env) {
			continue
		}
		copy(try, start)
		if i == 0 || !checker.Example(f, n.ID, try) {
			return i
		}
		copy(env, try)
	}
	return len(l.clauses)
}

// score ranks an attempt that stopped at a clause: first by the patterns that fitted, then by how far it got.
func (l *checklist) score(stop int) int {
	score := stop
	for _, r := range l.clauses[:stop] {
		if r.action != nil {
			score += 1 << 10
		}
	}
	if stop > l.patterns {
		score += 1 << 20
	}
	if stop == len(l.clauses) {
		score += 1 << 21
	}
	return score
}
