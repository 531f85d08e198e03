package bisim

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/internal/invariant"
	"transcheck/internal/smt"
	"transcheck/ir"
)

// describe returns the facts of a pair, without those that follow from the rest.
func (g *product) describe(at *pair) (texts []string) {
	switch at.nodes {
	case g.entries():
		return []string{"the same input"}
	case g.exits():
		return []string{"the same outcome"}
	}
	facts := at.facts(at.valuation(g.unknownStates(at.nodes)))
	facts = slices.DeleteFunc(facts, func(f fact) bool { return f.term == g.True })
	slices.SortStableFunc(facts, func(a, b fact) int { return a.rank - b.rank })
	follows := func(f fact, others []fact) bool {
		if f.rank <= rankVariables || g.Spent() {
			return false
		}
		rest := g.assumed
		for _, other := range others {
			rest = g.And(rest, other.term)
		}
		return g.Impossible(g.And(rest, g.Not(f.term)), smt.Abstract)
	}
	for _, f := range invariant.Independent(facts, follows) {
		texts = append(texts, f.text())
	}
	return g.withoutBookkeeping(texts)
}

// withoutBookkeeping says of memory only that it is the same, and not even that if the function has no pointer.
func (g *product) withoutBookkeeping(texts []string) []string {
	pointers := g.mentions(func(e *ir.Expr) bool {
		return e.Type != nil && e.Type.Element().Kind == ir.Pointer || e.Op == ir.OpVar && g.InMemory(e.Var)
	})
	whole := slices.Contains(texts, "all memory == all memory'")
	return slices.DeleteFunc(texts, func(text string) bool {
		switch name, _, _ := strings.Cut(text, " == "); name {
		case memoryNames[smt.Sizes], memoryNames[smt.Next]:
			return true
		case memoryNames[smt.Heap]:
			return !pointers
		case outerMemory:
			return !pointers || whole
		}
		return false
	})
}

// operand returns the name of an atom as it can stand beside an operator of that precedence.
func (a *atom) operand(beside ir.Op) string {
	if a.expr != nil && a.expr.Op.IsBinary() && a.expr.Op.Precedence() <= beside.Precedence() {
		return "(" + a.name + ")"
	}
	return a.name
}

func (r *relation) equality(i, j int) string {
	switch a, b := r.atoms[i], r.atoms[j]; a.name {
	case "true":
		return b.name
	case "false":
		return "!" + b.operand(ir.OpMul)
	default:
		return a.operand(ir.OpEq) + " == " + b.operand(ir.OpEq)
	}
}

// equation returns the text of f == 0, solved for its last variable.
func (r *relation) equation(f invariant.Form) string {
	return invariant.Equation(f, func(c invariant.Coordinate) string { return r.atoms[r.numeric[c]].operand(ir.OpAdd) })
}

func (r *relation) inequality(b [2]int, most int64) string {
	isConstant := func(at int) bool { return at < 0 || r.atoms[at].expr.Op == ir.OpConst }
	sum := func(at int, constant int64) string {
		switch {
		case at < 0:
			return invariant.Plus("", constant, "")
		case isConstant(at):
			return invariant.Plus("", constant+r.atoms[at].expr.Int(), "")
		}
		if e, name := r.atoms[at].expr, r.atoms[at].name; e.Type.Kind == ir.Int {
			if _, own := addend(e); own != 0 {
				return invariant.Plus(name[:strings.LastIndex(name, " "+e.Op.String()+" ")], constant+own, "")
			}
		}
		return invariant.Plus(r.atoms[at].name, constant, "")
	}
	if isConstant(b[0]) {
		return fmt.Sprintf("%s >= %s", sum(b[1], 0), sum(b[0], -most))
	}
	return fmt.Sprintf("%s <= %s", sum(b[0], 0), sum(b[1], most))
}
