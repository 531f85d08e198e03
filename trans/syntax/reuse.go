package syntax

import (
	"slices"

	"transcheck/ir"
)

// A rule may be another under a new name, with other defaults and another `choose`:
//
//	reuse = "rule" name "=" name [ "(" name "=" literal { "," name "=" literal } ")" ] [ "choose" formula ]
//
// Its cases share their metavariables, actions and condition with the original's, so it is legal where that is.

// ruleCases reads a `rule` item, which is one case or the reuse of all those of another rule.
func (p *parser) ruleCases() []*Case {
	if !p.isReuse() {
		return []*Case{p.ruleCase()}
	}
	var cases []*Case
	for at := range p.reusedRule().Cases {
		own := p.parser(p.item, p.part) // the item is read once for each case, with that one's names
		original := own.reusedRule()
		cases = append(cases, own.reusedCase(original, original.Cases[at]))
	}
	return cases
}

func (p *parser) isReuse() bool {
	defer p.in.Rewind(p.in.Mark())
	p.next()
	return p.peek() == "="
}

// reusedRule reads the item as far as the original's name.
func (p *parser) reusedRule() *Rule {
	p.next()
	p.newName("a rule")
	p.expect("=")
	start, name := p.pos(), p.word()
	if !p.isName() {
		p.fail("expected the name of the rule to reuse, found %s", p.found())
	}
	it := p.lookup(key{name, runnable})
	switch {
	case it == nil:
		p.fail("%s", p.unknown(p.scope, key{name, runnable}, nil))
	case it.keyword != "rule":
		p.fail("`%s` is a strategy, and only a rule can be reused", name)
	case slices.Contains(p.building, it):
		p.fail("rule `%s` would be made from itself; give the new rule a name of its own", name)
	}
	p.next()
	return p.build(it, new(p.span(start))).strategy.Rule
}

func (p *parser) reusedCase(original *Rule, from *Case) *Case {
	c := *from
	c.Doc = p.part.doc()
	c.Reused = true
	c.Defaults = slices.Clone(from.Defaults)
	for _, v := range c.Metas {
		p.names = append(p.names, binding{v.Name, v.Ref})
	}
	p.slots = &slots{live: slices.Clone(c.Metas), most: c.Slots}
	if open := p.pos(); p.accept("(") {
		for more := true; more; more = p.accept(",") {
			p.newDefault(original, &c)
		}
		p.close(")", open)
	}
	if p.accept("choose") {
		c.Choose = p.formula()
	}
	if p.word() == "if" || p.word() == "witness" {
		p.fail("a reused rule keeps the `%s` of `%s`; `choose` narrows where it applies", p.word(), original.Name)
	}
	p.expectEnd("`choose`, an operator or the next item")
	c.Slots = p.slots.most
	return &c
}

// newDefault reads `size = 8`. Some case of the original must have that name.
func (p *parser) newDefault(original *Rule, c *Case) {
	var declared []*ir.Var
	for _, other := range original.Cases {
		declared = append(declared, other.Metas...)
	}
	pos, name := p.pos(), p.newName("a metavariable")
	v := findVar(slices.Concat(c.Metas, declared), name)
	if v == nil {
		var names []string
		for _, known := range declared {
			names = append(names, known.Name)
		}
		p.failAt(pos, "rule `%s` has no `%s`%s", original.Name, name, ir.DidYouMean(name, names))
	}
	if p.word() != "=" {
		p.fail("expected `=` and the new default of `%s`, found %s", name, p.found())
	}
	value := p.defaultValue(v.Meta)
	if slices.Contains(c.Metas, v) {
		c.Defaults[v.ID] = value
	}
}
