package syntax

import "slices"

// namedStrategy reads:
//
//	item     = "strategy" name "=" strategy
//	strategy = choice { "then" choice }
//	choice   = operand { "or" operand }
//	operand  = [ "once" | "all" ] name | "repeat" operand | "(" strategy ")"
//	         | "match" [ "(" declarations ")" ] formula "in" strategy
func (p *parser) namedStrategy() *Strategy {
	p.next()
	p.next()
	p.expect("=")
	named := *p.strategy() // a copy, since it may be another item's tree
	p.expectEnd("`then`, `or` or the next item")
	named.Span = p.part.Span
	named.Name, named.Doc = p.item.name, p.part.doc()
	return &named
}

func (p *parser) strategy() *Strategy {
	return p.strategies(Then, "then", func() *Strategy { return p.strategies(Or, "or", p.strategyOperand) })
}

func (p *parser) strategies(op StrategyOp, word string, operand func() *Strategy) *Strategy {
	start := p.pos()
	args := []*Strategy{operand()}
	for p.accept(word) {
		args = append(args, operand())
	}
	if len(args) == 1 {
		return args[0]
	}
	return &Strategy{Span: p.span(start), Op: op, Args: args}
}

func (p *parser) strategyOperand() *Strategy {
	defer p.nest()()
	start, word := p.pos(), p.word()
	switch {
	case p.accept("("):
		s := p.strategy()
		p.close(")", start)
		return s
	case p.accept("repeat"):
		body := p.strategyOperand()
		return &Strategy{Span: p.span(start), Op: Repeat, Args: []*Strategy{body}}
	case p.accept("once") || p.accept("all"):
		at := p.pos()
		operand := p.strategyOperand()
		if operand.Op != Each {
			p.failAt(at, "`%s` takes the name of a rule, not a strategy", word)
		}
		return &Strategy{Span: p.span(start), Op: map[string]StrategyOp{"once": Once, "all": All}[word], Rule: operand.Rule}
	case word == "match":
		return p.matchIn()
	case !p.isName() || p.atItemEnd():
		p.fail("expected a rule or a strategy, found %s", p.found())
	}
	it := p.lookup(key{word, runnable})
	if it == nil {
		p.fail("%s", p.unknown(p.scope, key{word, runnable}, []string{"repeat", "once", "all", "match"}))
	}
	p.next()
	return p.build(it, new(p.span(start))).strategy
}

// matchIn reads a `match`. Its Metas begin with those of the matches around it.
func (p *parser) matchIn() *Strategy {
	defer p.enter()()
	start := p.pos()
	p.next()
	if p.startsDeclarations() {
		open := p.pos()
		p.next()
		p.declarations(false)
		p.close(")", open)
	}
	s := &Strategy{Op: MatchIn, Metas: slices.Clone(p.slots.live), Where: p.formula()}
	s.Slots = p.slots.most
	p.expect("in")
	s.Args = []*Strategy{p.strategy()}
	s.Span = p.span(start)
	p.item.matches = append(p.item.matches, s)
	return s
}

func (p *parser) startsDeclarations() bool {
	defer p.in.Rewind(p.in.Mark())
	return p.accept("(") && p.isName() && (p.peek() == "," || p.peek() == ":")
}
