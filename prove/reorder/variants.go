package reorder

// This file splits a case until it is known which of its var metavariables are the same: first by the disjunctions of
// its condition, and then by supposing two variables the same or not.

import (
	"slices"

	"transcheck/ir"
	"transcheck/prove/internal/facts"
	"transcheck/trans/syntax"
)

// A variant is a case under some further assumptions. Each match of the case is one of some variant.
type variant struct {
	rule    *rule
	assumed []string
}

// maxDisjunctions is how many are split. The others are ignored, which is sound.
const maxDisjunctions = 3

// variants stops once it has more than maxVariants.
func variants(c *syntax.Case) (all []variant) {
	disjunctions := slices.DeleteFunc(facts.Disjunctions(c), func(operands []facts.Literal) bool { return len(operands) > 3 })
	disjunctions = disjunctions[:min(len(disjunctions), maxDisjunctions)]
	var split func(c *syntax.Case, open [][]facts.Literal, assumed []string)
	split = func(c *syntax.Case, open [][]facts.Literal, assumed []string) {
		r := readRule(c)
		if len(all) > maxVariants || r.isContradictory() {
			return
		}
		if len(open) == 0 {
			equality := r.openEquality()
			if equality == nil {
				all = append(all, variant{r, assumed})
				return
			}
			open = [][]facts.Literal{{{Formula: equality}, {Formula: equality, Negated: true}}}
		}
		for _, l := range open[0] {
			split(facts.Assuming(c, l), open[1:], append(slices.Clip(assumed), describe(l)))
		}
	}
	split(c, disjunctions, nil)
	return all
}

func describe(l facts.Literal) string {
	const longest = 60
	text := l.String()
	switch {
	case len(text) > longest:
		return "the other alternative holds"
	case l.Negated:
		return "not (" + text + ")"
	}
	return text
}

// variables returns the var metavariables that the nests name.
func (r *rule) variables() (list []*ir.Var) {
	note := func(v *ir.Var) {
		if v != nil && v.Meta == ir.MetaVar && !slices.Contains(list, v) {
			list = append(list, v)
		}
	}
	for _, n := range r.nodes() {
		note(n.index)
		for _, e := range n.expressions() {
			e.Walk(func(part *ir.Expr) { note(part.Var) })
		}
	}
	return list
}

// openEquality returns `x == y` for an index x and a variable y that may or may not be the same, or nil.
func (r *rule) openEquality() *syntax.Formula {
	for _, x := range r.variables() {
		for _, y := range r.variables() {
			if r.indexOf(x) != nil && !r.facts.Same(x, y) && !r.facts.Distinct(x, y) {
				return facts.Equality(x, y)
			}
		}
	}
	return nil
}

// isContradictory reports whether two variables are said to differ, and to be the same as a third.
func (r *rule) isContradictory() bool {
	list := r.variables()
	for _, x := range list {
		for _, y := range list {
			links := func(z *ir.Var) bool { return r.facts.Same(x, z) && r.facts.Same(z, y) }
			if r.facts.Distinct(x, y) && slices.ContainsFunc(list, links) {
				return true
			}
		}
	}
	return false
}
