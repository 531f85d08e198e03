package motion

import (
	"slices"
	"strings"

	"transcheck/ctl"
)

// argument returns the proof in words, given the lines of its invariants and lemmas.
func (c *claim) argument(shown []string) []string {
	var names []string
	for _, v := range c.operands {
		if c.fresh[v] || slices.Contains(c.moved, v) {
			names = append(names, v.Name)
		}
	}
	opening := "at each node, the old and the new run have had the same events and are in the same state"
	if names != nil {
		opening += " but for " + strings.Join(names, " and ")
	}
	lines := append([]string{opening}, shown...)
	switch a := c.bypass; {
	case a == nil:
		return lines
	case a.landing != nil:
		return append(lines, "so the old run changes nothing at "+a.To.Name+" and goes on to "+a.landing.Name+", where the new edge leads")
	}
	return append(lines, "so the new test goes the way that the old run goes at "+c.bypass.target().Name)
}

// explain returns a line for each clause and each lemma of a certificate.
func (c *claim) explain(found *certificate, a alternative) (lines []string) {
	for _, one := range found.invariant {
		lines = append(lines, c.clauseText(one))
	}
	for _, l := range found.lemmas {
		where := "where " + c.textOf(l.guard) + ": "
		if l.x == nil {
			lines = append(lines, where+l.e.String()+" does not fault, unless the old run goes wrong anyway")
		} else if l.x != c.other {
			lines = append(lines, where+"if "+l.e.String()+" reads "+l.x.Name+", then "+c.textOf(l.live))
		}
	}
	if len(a.choices) == 0 {
		return lines
	}
	for i, line := range lines {
		lines[i] = "if " + strings.Join(a.choices, " and ") + ", " + line
	}
	return lines
}

// clauseText states a clause as an implication. Its conclusion is its fact, or else what it says of one guard.
func (c *claim) clauseText(one clause) string {
	var premises, denials []string
	for i, p := range c.predicates {
		switch {
		case one.ifTrue>>i&1 != 0:
			premises = slices.Insert(premises, 0, p.text)
			denials = slices.Insert(denials, 0, p.negated)
		case one.ifFalse>>i&1 != 0:
			premises = append(premises, p.negated)
			denials = append(denials, p.text)
		}
	}
	last := len(premises) - 1
	if last == 0 {
		return "everywhere: " + denials[0]
	}
	for i, premise := range premises[:last] {
		if last > 1 && strings.Contains(premise, " by ") {
			premises[i] = "(" + premise + ")"
		}
	}
	where := strings.Join(premises[:last], " and ")
	if c.bypass == nil || !strings.HasPrefix(where, c.predicates[0].text) {
		where = "where " + where
	}
	return where + ": " + denials[last]
}

// textOf returns a formula as the rule wrote it, or else as it could have.
func (c *claim) textOf(f *formula) string {
	operand := func(g *formula) string {
		if text := c.textOf(g); g.isMacro || g.op == atom || g.op == until || g.op == not && strings.HasPrefix(text, "not ") {
			return text
		}
		return "(" + c.textOf(g) + ")"
	}
	switch {
	case f.text != "":
		return f.text
	case f.op == not && f.args[0].op == neighbour && f.args[0].past && f.args[0].text == "":
		return "AY " + operand(c.not(f.args[0].args[0]))
	case f.op == not:
		return "not " + operand(f.args[0])
	case f.op == neighbour && c.not(f).text != "":
		return "not " + operand(c.not(f))
	case f.op == neighbour && f.past && f.edge == ctl.AnyEdge:
		return "EY " + operand(f.args[0])
	}
	return "…"
}
