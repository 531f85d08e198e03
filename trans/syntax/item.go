package syntax

import (
	"cmp"
	"slices"

	"transcheck/ir"
	"transcheck/ir/text"
)

// The methods of this file mirror the grammar:
//
//	macro   = "let" name [ "(" declarations ")" ] "=" formula [ witness ]
//	rule    = "rule" name "(" declarations ")" action { action } { "if" formula | witness | "choose" formula }
//	witness = "witness" ( expr | "unaliased" "(" var ")" | "same" "except" var { "," var } )
//	action  = node ":" sequence "=>" sequence | "in" node ":" expr "=>" expr | "remove" node
//	        | ( "add_edge" | "remove_edge" ) "(" node "," node "," edge ")"
//	        | "split_edge" "(" node "," node "," edge "," sequence ")" | "before_loop" "(" node "," sequence ")"
//	        | ( "inline" | "restart" | "mark_parallel" ) "(" node ")"

// header reads a macro or a rule up to the end of its parameters.
func (p *parser) header() (params []*ir.Var, defaults []*ir.Expr) {
	p.next()
	p.newName("a " + map[string]string{"let": "macro", "rule": "rule"}[p.part.keyword])
	if open := p.pos(); p.accept("(") {
		if p.word() != ")" {
			params, defaults = p.declarations(p.part.keyword == "rule")
		}
		p.close(")", open)
	}
	return params, defaults
}

func (p *parser) macro() *Macro {
	m := &Macro{Span: p.part.Span, Name: p.item.name, Doc: p.part.doc(), Standard: p.scope.standard}
	m.Params, _ = p.header()
	m.Body, m.Witness = p.macroBody()
	m.Slots = p.slots.most
	return m
}

func (p *parser) macroBody() (body *Formula, witness *Witness) {
	p.expect("=")
	body = p.formula()
	if p.word() == "witness" {
		witness = p.witness()
	}
	p.expectEnd("an operator or the next item")
	return body, witness
}

func (p *parser) ruleCase() *Case {
	c := &Case{Span: p.part.Span, Doc: p.part.doc()}
	c.Metas, c.Defaults = p.header()
	if p.word() == ":" || p.word() == "{" {
		p.fail("a rule's actions follow its parameters without %s", p.found())
	}
	for c.Actions == nil || !p.atItemEnd() && p.word() != "if" && !p.atClauseEnd() {
		c.Actions = append(c.Actions, p.action())
	}
	if at := slices.IndexFunc(c.Actions, (*Action).IsNested); at >= 0 && len(c.Actions) > 1 {
		must(c.Actions[at].Errorf("an action that spans several statements must be its rule's only one"))
	}
	if at := slices.IndexFunc(c.Actions, func(a *Action) bool { return a.Kind == MarkParallel }); at >= 0 && len(c.Actions) > 1 {
		must(c.Actions[at].Errorf("`mark_parallel` must be its rule's only action"))
	}
	for seen := []string{}; p.word() == "if" || p.atClauseEnd(); {
		clause := p.word()
		if slices.Contains(seen, clause) {
			p.fail("the rule has a second `%s`; did you mean `and`?", clause)
		}
		seen = append(seen, clause)
		switch {
		case p.accept("if"):
			c.If = p.formula()
		case p.accept("choose"):
			c.Choose = p.formula()
		default:
			c.Witness = p.witness()
		}
	}
	if p.isName() && p.peek() == ":" {
		p.fail("an action must come before the rule's `if`, `witness` and `choose`")
	}
	p.expectEnd("an operator or the next item")
	c.Slots = p.slots.most
	return c
}

func (p *parser) witness() *Witness {
	p.next()
	start, w := p.pos(), &Witness{}
	switch {
	case p.word() == "unaliased" && p.peek() == "(":
		p.next()
		w.Unaliased = p.arguments(start, "unaliased", []ir.MetaKind{ir.MetaVar})[0].Var
	case p.word() == "same" && p.term("same") == nil:
		p.next()
		p.expect("except")
		for more := true; more; more = p.accept(",") {
			w.SameExcept = append(w.SameExcept, p.meta(ir.MetaVar))
		}
	default:
		w.State = p.expr()
	}
	w.Span = p.span(start)
	return w
}

func (p *parser) action() *Action {
	start := p.pos()
	word := p.word()
	a := &Action{}
	p.lines = true
	switch called := slices.Index(actionWords[:], word); {
	case p.isName() && p.peek() == ":":
		a.Node = p.meta(ir.MetaNode)
		p.next()
		p.in.SkipLines()
		a.Old = inPatternOf(p, p.sequence)
		p.arrow()
		a.New = p.sequence()
	case p.accept("in"):
		a.Kind, a.Node = ReplaceIn, p.meta(ir.MetaNode)
		p.expect(":")
		a.OldExpr = inPatternOf(p, p.expr)
		p.arrow()
		a.NewExpr = p.expr()
	case p.accept("remove"):
		a.Kind, a.Node = Remove, p.meta(ir.MetaNode)
	case called > 0:
		a.Kind = ActionKind(called)
		p.calledAction(a)
	default:
		p.fail("expected an action, such as `n: x := e => skip`, found %s%s", p.found(),
			cmp.Or(wordHint(word), ir.DidYouMean(word, append([]string{"remove", "witness", "choose", "if"}, actionWords[AddEdge:]...))))
	}
	a.Span = p.span(start)
	if !p.atItemEnd() && p.token().Kind != text.TokNewline {
		p.fail("expected the end of the line, found %s; each action and each clause starts a line", p.found())
	}
	p.lines = false
	return a
}

func (p *parser) arrow() {
	p.in.SkipLines()
	if p.word() == "->" {
		p.fail("expected `=>`, found `->`; did you mean `=>`?")
	}
	p.expect("=>")
}

func (p *parser) calledAction(a *Action) {
	p.next()
	open := p.pos()
	p.expect("(")
	a.Node = p.nodeTerm()
	if a.Kind == AddEdge || a.Kind == RemoveEdge || a.Kind == SplitEdge {
		p.expect(",")
		a.To = p.nodeTerm()
		p.expect(",")
		a.Edge = p.edgeKind()
	}
	if a.Kind == SplitEdge || a.Kind == BeforeLoop {
		p.expect(",")
		a.New = p.sequence()
		for _, s := range a.New {
			if s.isNested() {
				must(s.Errorf("`%s` inserts simple statements only", actionWords[a.Kind]))
			}
		}
	}
	p.close(")", open)
}

// inPatternOf runs parse where wildcards may stand, and the forms of a replacement may not.
func inPatternOf[T any](p *parser, parse func() T) T {
	p.wildcards = true
	defer func() { p.wildcards = false }()
	return parse()
}
