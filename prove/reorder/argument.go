package reorder

// This file writes a finished proof out for a reader.

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/solver"
)

// notes are what the obligations leave for the argument.
type notes struct {
	swaps         []swapped
	dead, kept    []string // the indices that nothing reads afterward, and those that end as they did
	keepsPrivates bool     // the condition's word on private variables was needed
}

// swapped says that two instances of the pattern change their order.
type swapped struct {
	source, sink point
	holds        *smt.Term
}

func (p *prover) argument() []string {
	r := p.rule
	lines := []string{"the old iterations:"}
	for _, b := range r.old.blocks() {
		lines = append(lines, "  "+signature(b, func(l *node) string { return l.index.Name })+where(b))
	}
	lines = append(lines, "each runs exactly once in the new loops, as:")
	for _, b := range r.new.blocks() {
		seen := func(l *node) string { return r.substituted(b, r.variable(l).Ref).String() }
		lines = append(lines, "  "+signature(r.origin[b], seen)+where(b))
	}
	lines = append(lines, p.aboutOrder()...)
	lines = append(lines, p.aboutStorage()...)
	if p.notes.keepsPrivates {
		lines = append(lines, "no private variable takes a value from one block to another")
	}
	if len(p.notes.kept) > 0 {
		lines = append(lines, "the last value of "+strings.Join(p.notes.kept, " and ")+" stays the same")
	}
	if len(p.notes.dead) > 0 {
		lines = append(lines, "nothing reads the last value of "+strings.Join(p.notes.dead, " or "))
	}
	return append(lines, "the new bounds cannot fault unless the old ones do")
}

// signature names an instance of a block of the pattern, as `body(i, j)`.
func signature(b *node, index func(*node) string) string {
	var indices []string
	for _, l := range b.loops() {
		indices = append(indices, index(l))
	}
	return b.stmt.Var.Name + "(" + strings.Join(indices, ", ") + ")"
}

// where lists the loops and guards around a block.
func where(b *node) string {
	join := func(list []*ir.Expr) string {
		if len(list) > 1 {
			return fmt.Sprint(list[0], " and ", list[1])
		}
		return list[0].String()
	}
	var items []string
	for n := b; n.parent != nil; n = n.parent {
		switch around := n.parent; {
		case around.kind == guard && n.inElse:
			items = append(items, fmt.Sprint("unless ", around.stmt.Stmt.Src))
		case around.kind == guard:
			items = append(items, fmt.Sprint("if ", around.stmt.Stmt.Src))
		case around.kind == copies && around.stmt.Of != nil:
			items = append(items, fmt.Sprintf("for %s in %s", around.index.Name, around.stmt.Of.Name))
		case around.repeats():
			direction := map[bool]string{false: "to", true: "downto"}[around.down]
			text := fmt.Sprintf("for %s = %s %s %s", around.index.Name, join(around.from), direction, join(around.to))
			if !around.step.Equal(one) {
				text += fmt.Sprint(" by ", around.step)
			}
			items = append(items, text)
		}
	}
	if len(items) == 0 {
		return ""
	}
	slices.Reverse(items)
	return " " + strings.Join(items, ", ")
}

// aboutOrder lists, for each two blocks whose instances may change their order, the conjuncts that allow it.
func (p *prover) aboutOrder() []string {
	var lines []string
	for _, s := range p.notes.swaps {
		if p.ask(s.holds).Status == solver.Unsat {
			continue
		}
		earlier := signature(s.source.at, func(l *node) string { return l.index.Name })
		later := signature(s.sink.at, func(l *node) string { return l.index.Name + "'" })
		line := fmt.Sprintf("  %s moves ahead of %s%s: %s", later, earlier, p.directions(s), strings.Join(p.allowedBy(s), ", or "))
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if lines == nil {
		return []string{"their order stays the same"}
	}
	return append([]string{"where their order changes, the condition rules out a dependence:"}, lines...)
}

// directions says how the indices of two instances that change their order are sure to compare.
func (p *prover) directions(s swapped) string {
	a := p.math
	var known []string
	for depth := range min(len(s.source.trips), len(s.sink.trips)) {
		t, u := s.source.trips[depth], s.sink.trips[depth]
		cases := []*smt.Term{a.Not(a.NotPast(u.value, t.value, t.span.step)), a.Not(a.NotPast(t.value, u.value, t.span.step))}
		for k, relation := range []string{"before", "after"} {
			if p.ask(a.And(s.holds, a.Not(cases[k]))).Status == solver.Unsat {
				known = append(known, fmt.Sprintf("%s comes %s %s'", t.loop.index.Name, relation, u.loop.index.Name))
				break
			}
		}
	}
	if known == nil {
		return ""
	}
	return " only if " + strings.Join(known, " and ")
}

// allowedBy returns one conjunct that covers a change of order, or else all that may cover some of it.
func (p *prover) allowedBy(s swapped) (texts []string) {
	m, a := p.machine, p.math
	if m.inPartOrder(s.source, s.sink) != a.False {
		texts = append(texts, "components")
	}
	for _, d := range m.axioms.independences {
		covers, text := m.covers(d, s.source, s.sink), fmt.Sprintf("not dep(%s)", d.Dep)
		switch {
		case covers == a.False:
		case len(m.axioms.independences) > 1 && p.ask(a.And(s.holds, a.Not(covers))).Status == solver.Unsat:
			return []string{text}
		default:
			texts = append(texts, text)
		}
	}
	return texts
}
