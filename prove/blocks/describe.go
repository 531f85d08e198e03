package blocks

// This file puts a proof into words.

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/internal/invariant"
	"transcheck/ir"
)

// argument returns the relation of the first variant, and names the others.
func argument(proofs []*product) []string {
	g := proofs[0]
	lines := []string{"both sides run the same blocks in the same order, and give them the same values"}
	if when := g.variant.String(); when != "" && len(proofs) > 1 {
		lines[0] += "; if " + when + ":"
	}
	for _, swap := range g.graphs[old].swaps {
		const text = "`%s` has no input or output and `%s` shares no variable with it that either writes, so they commute; then"
		lines = slices.Insert(lines, len(lines)-1, fmt.Sprintf(text, swap[0].Name, swap[1].Name))
	}
	for _, at := range g.inOrder() {
		lines = append(lines, fmt.Sprintf("  at %s: %s", placeOf(at.nodes), at.describe()))
	}
	lines = append(lines, "  at the end: the states are equal")
	if dead := g.deadVariables(); len(dead) > 0 {
		lines = append(lines, "where "+strings.Join(dead, " or ")+" is dead in the pattern, it may as well have the replacement's value")
	}
	lines = append(lines, legend(strings.Join(lines, "\n"))...)
	for _, measure := range g.measured {
		lines = append(lines, fmt.Sprintf("where the replacement loops alone, %s falls towards 0", g.list[0].text(newer, measure)))
	}
	var others []string
	for _, other := range proofs[1:] {
		others = append(others, other.variant.String())
	}
	if len(others) > 0 {
		lines = append(lines, "likewise if "+strings.Join(others, "; if "))
	}
	return lines
}

// legend explains the notation that some text uses.
func legend(text string) (lines []string) {
	if strings.Contains(text, "'") {
		lines = append(lines, "x' is x in the replacement; a variable that has no prime in a line is the same on both sides")
	}
	if strings.Contains(text, "trips(") {
		lines = append(lines, "trips(x) counts the finished trips of the loop over x")
	}
	return lines
}

// inOrder returns the pairs between the start and the end, in the order of the text.
func (g *product) inOrder() []*pair {
	pairs := g.reached()[1:]
	place := func(at *pair) []int {
		return []int{slices.Index(g.graphs[newer].nodes, at.nodes[newer]), slices.Index(g.graphs[old].nodes, at.nodes[old])}
	}
	slices.SortStableFunc(pairs, func(a, b *pair) int { return slices.Compare(place(a), place(b)) })
	return pairs
}

func placeOf(nodes [2]*node) string {
	if nodes[old].name == nodes[newer].name {
		return nodes[old].name
	}
	return nodes[old].name + " and " + nodes[newer].name
}

func (g *product) about(v *move) string { return "from " + placeOf(v.from) + " to " + placeOf(v.to()) }

func (g *product) deadVariables() (dead []string) {
	for _, n := range g.graphs[old].nodes {
		if n.kind == kill && g.known(n.target, g.isChanged) && !slices.Contains(dead, n.target.Name) {
			dead = append(dead, n.target.Name)
		}
	}
	return dead
}

// describe returns the relation, without the facts that follow from the rest and the condition.
func (at *pair) describe() string {
	t, states := at.terms, at.anyStates()
	follows := func(f fact, others []fact) bool {
		premise := t.And(at.assumed(states[old]), at.assumed(states[newer]))
		for _, other := range others {
			premise = t.And(premise, other.holds)
		}
		return at.follows(premise, f.holds)
	}
	var texts, safe, differing []string
	for _, f := range invariant.Independent(at.conjuncts(states), follows) {
		if f.safe {
			safe = append(safe, f.text())
		} else {
			texts = append(texts, f.text())
		}
	}
	for _, x := range at.variables {
		if at.isOwn(x) && at.differs[x] && !strings.Contains(strings.Join(texts, ""), x.Name+"'") {
			differing = append(differing, x.Name+"' may differ")
		}
	}
	texts = append(texts, differing...)
	if len(safe) > 0 {
		texts = append(texts, "no fault in "+strings.Join(safe, " or "))
	}
	if len(texts) == 0 {
		return "the states are equal"
	}
	return strings.Join(texts, ", ")
}

// primed returns an expression of a side, with a prime on what may have another value in the pattern.
func (at *pair) primed(side int, e *ir.Expr) *ir.Expr {
	if e.Op != ir.OpVar {
		return e.MapArgs(func(arg *ir.Expr) *ir.Expr { return at.primed(side, arg) })
	}
	differs := func(x *ir.Var) bool { return at.isOwn(x) && at.differs[at.variant.classOf(x)[0]] }
	switch {
	case side == old:
	case e.Var.Meta == 0:
		return ir.NewVar(strings.TrimSuffix(e.Var.Name, ")")+"')", nil, 0).Ref
	case differs(e.Var), e.Var.Meta == ir.MetaExpr && slices.ContainsFunc(at.readBy(e.Var), differs):
		return ir.NewVar(e.Var.Name+"'", nil, 0).Ref
	}
	return e
}

func (at *pair) text(side int, e *ir.Expr) string { return at.primed(side, e).String() }

// operand returns the text of an expression as it can stand beside an operator.
func (at *pair) operand(side int, e *ir.Expr, beside ir.Op) string {
	if e.Op.IsBinary() && e.Op.Precedence() <= beside.Precedence() {
		return "(" + at.text(side, e) + ")"
	}
	return at.text(side, e)
}

func (at *pair) equation(f invariant.Form) string {
	for _, d := range at.differences {
		if a := at.atoms[f.Terms[0].Atom]; len(f.Terms) == 1 && f.Const == 0 && d.left == a.expr && d.right == nil && !d.ofFault {
			return d.text(1, 0) // it is a condition
		}
	}
	return invariant.Equation(f, func(c invariant.Coordinate) string {
		return at.operand(at.atoms[c].side, at.atoms[c].expr, ir.OpAdd)
	})
}

// text returns the words for sign * d <= most.
func (d difference) text(sign, most int64) string {
	left := d.at.text(d.side, d.left)
	switch {
	case d.ofFault && sign > 0:
		return left + " faults"
	case d.right == nil && sign < 0:
		return left
	case d.right == nil:
		return "!" + d.at.operand(d.side, d.left, ir.OpMul)
	}
	op := ir.OpLe
	if most < 0 {
		op, most = ir.OpLt, most+1
	}
	if sign < 0 {
		op = op.Mirrored()
	}
	return d.at.text(d.side, binary(op, d.left, plus(d.right, sign*most)))
}
