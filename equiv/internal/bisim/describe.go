package bisim

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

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
	for i, f := range slices.Backward(facts) {
		if f.rank > rankVariables && !g.Spent() {
			rest := g.assumed
			for _, other := range slices.Concat(facts[:i], facts[i+1:]) {
				rest = g.And(rest, other.term)
			}
			if g.Impossible(g.And(rest, g.Not(f.term)), smt.Abstract) {
				facts[i].term = g.True
				continue
			}
		}
		texts = append(texts, f.text())
	}
	slices.Reverse(texts)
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
func (r *relation) equation(f form) string {
	name := func(c coordinate) string { return r.atoms[r.numeric[c]].operand(ir.OpAdd) }
	left, right := solved(f)
	var sum string
	for _, term := range slices.Backward(right.Terms) {
		sum = plus(sum, term.Coef, name(term.Atom))
	}
	return plus("", left.Coef, name(left.Atom)) + " == " + plus(sum, right.Const, "")
}

// plus appends a multiple of name to a sum; without a name, a constant.
func plus(sum string, factor int64, name string) string {
	size := strconv.FormatInt(max(factor, -factor), 10)
	switch {
	case factor == 0 && (sum != "" || name != ""):
		return sum
	case name != "" && size == "1":
		size = name
	case name != "":
		size += " * " + name
	}
	switch {
	case sum == "" && factor < 0:
		return "-" + size
	case sum == "":
		return size
	case factor < 0:
		return sum + " - " + size
	}
	return sum + " + " + size
}

func (r *relation) inequality(b [2]int, most int64) string {
	isConstant := func(at int) bool { return at < 0 || r.atoms[at].expr.Op == ir.OpConst }
	sum := func(at int, constant int64) string {
		switch {
		case at < 0:
			return plus("", constant, "")
		case isConstant(at):
			return plus("", constant+r.atoms[at].expr.Int(), "")
		}
		if e, name := r.atoms[at].expr, r.atoms[at].name; e.Type.Kind == ir.Int {
			if _, own := addend(e); own != 0 {
				return plus(name[:strings.LastIndex(name, " "+e.Op.String()+" ")], constant+own, "")
			}
		}
		return plus(r.atoms[at].name, constant, "")
	}
	if isConstant(b[0]) {
		return fmt.Sprintf("%s >= %s", sum(b[1], 0), sum(b[0], -most))
	}
	return fmt.Sprintf("%s <= %s", sum(b[0], 0), sum(b[1], most))
}
