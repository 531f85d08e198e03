package syntax

import (
	"slices"

	"transcheck/ir"
)

// The methods of this file mirror the grammar. Only a pattern has `_` and `as`, and only a replacement has
// `each`, `and`, `like` and substitutions.
//
//	sequence = stmt { ";" stmt }
//	stmt     = simple | like | "if" expr | name [ "[" change { "," change } "]" ]
//	         | "for" var ":=" bound ( "to" | "downto" ) bound [ ( "step" | "by" ) expr ] [ "as" node ] body
//	         | "while" expr [ "as" node ] body | "if" expr [ "as" node ] body [ "else" ( body | stmt ) ]
//	         | "each" name ( ":=" expr "to" expr | "in" block ) body
//	change   = ( var | expr | node ) "->" expr
//	bound    = expr [ "and" expr ]
//	body     = "{" { stmt ( ";" | line end ) } "}"

func (p *parser) sequence() []*Stmt {
	list := []*Stmt{p.stmt()}
	for p.accept(";") {
		p.in.SkipLines()
		p.needBody(list[len(list)-1])
		list = append(list, p.stmt())
	}
	return list
}

// needBody refuses a bare condition where its two edges would have nowhere to go.
func (p *parser) needBody(s *Stmt) {
	if s.Form == Simple && s.Stmt.Kind == ir.Cond {
		must(s.Errorf("a condition without `{ … }` can only be the last statement of a pattern or a replacement"))
	}
}

func (p *parser) body() []*Stmt {
	open, list := p.pos(), []*Stmt{}
	p.expect("{")
	for {
		for p.accept(";") || p.accept("\n") {
		}
		if p.atItemEnd() || p.word() == "}" || p.word() == "=>" {
			p.close("}", open)
			return list
		}
		s := p.stmt()
		p.needBody(s)
		list = append(list, s)
		if !endsStmt(p.word()) {
			p.fail("expected `;`, `}` or the end of the line, found %s", p.found())
		}
	}
}

func (p *parser) stmt() *Stmt {
	defer p.nest()()
	start := p.pos()
	word := p.word()
	s := &Stmt{}
	switch kind := p.kindOf(word); {
	case p.accept("for"):
		p.forLoop(s)
	case p.accept("while"):
		s.Form, s.Stmt = While, ir.Stmt{Kind: ir.Cond, Src: p.expr()}
		s.Head, s.Body = p.head(), p.body()
	case p.accept("if"):
		p.branch(s)
	case word == "each" && kind == 0 && p.query == nil:
		p.copies(s)
	case p.atLike():
		p.like(s)
	case word == "goto" || word == "break" || word == "continue":
		p.fail("`%s` is an edge of the graph, not a statement; match it with `EX`, and change it with the edge actions", word)
	case kind == ir.MetaStmt || kind == ir.MetaBlock || p.isName() && endsStmt(p.peek()):
		p.named(s, kind)
	default:
		s.Stmt = p.simple()
	}
	s.Span = p.span(start)
	p.countSize(p.limitSpan(start), 1)
	return s
}

func endsStmt(word string) bool {
	return slices.Contains([]string{";", "\n", "}", ")", "=>", ""}, word)
}

func (p *parser) simple() ir.Stmt {
	start, s := p.pos(), viaProgramParser(p, p.in.Simple)
	if dst := p.value(s.Dst); dst != nil && dst.Op == ir.OpVar && dst.Var.Meta == ir.MetaConst && p.use == nil {
		p.failAt(start, "cannot assign to `%s`, which is a const", dst)
	}
	if s.Kind != ir.Call {
		p.value(s.Src)
		return s
	}
	if s.Src.Callee.Name == Wildcard.Name && !p.wildcards {
		p.failAt(s.Src.Pos, "`_` can stand only in a pattern, or as a whole argument")
	}
	for _, arg := range s.Src.Args {
		p.value(arg)
	}
	return s
}

func (p *parser) named(s *Stmt, kind ir.MetaKind) {
	if kind != ir.MetaBlock {
		kind = ir.MetaStmt
	}
	s.Form, s.Var = Named, p.meta(kind)
	open := p.pos()
	if !p.acceptIn(false, "[") {
		return
	}
	for more := true; more; more = p.accept(",") {
		replaced := ir.MetaVar
		if kind := p.kindOf(p.word()); kind == ir.MetaNode || kind == ir.MetaExpr {
			replaced = kind
		}
		v := p.meta(replaced)
		p.expect("->")
		s.Substitutions = append(s.Substitutions, Substitution{v, p.expr()})
	}
	p.close("]", open)
}

// acceptIn accepts a word that belongs only in a pattern, or only in a replacement, and fails if it is in the other.
func (p *parser) acceptIn(inPattern bool, word string) bool {
	if p.word() == word && p.wildcards != inPattern {
		p.fail("`%s` can stand here only in a %s", word, map[bool]string{true: "pattern", false: "replacement"}[inPattern])
	}
	return p.accept(word)
}

func (p *parser) head() *ir.Var {
	if p.acceptIn(true, "as") {
		return p.meta(ir.MetaNode)
	}
	return nil
}

func (p *parser) forLoop(s *Stmt) {
	s.Form, s.Var = For, p.meta(ir.MetaVar)
	p.expect(":=")
	s.From, s.AlsoFrom = p.bound()
	s.Down = p.accept("downto")
	if !s.Down {
		p.expect("to")
	}
	s.To, s.AlsoTo = p.bound()
	if s.Down && p.word() == "by" {
		p.fail("the sign of the step after `by` gives the direction; write `to … by`, or `downto … step`")
	}
	s.Signed = p.accept("by")
	if s.Signed || p.accept("step") {
		s.Step = p.expr()
	}
	s.Head, s.Body = p.head(), p.body()
}

func (p *parser) bound() (e, also *ir.Expr) {
	e = p.expr()
	if p.acceptIn(false, "and") {
		also = p.expr()
	}
	return e, also
}

func (p *parser) branch(s *Stmt) {
	s.Stmt = ir.Stmt{Kind: ir.Cond, Src: p.expr()}
	s.Head = p.head()
	if s.Head == nil && p.word() != "{" {
		return
	}
	s.Form, s.Body = If, p.body()
	if p.word() == "\n" && p.peek() == "else" {
		p.next()
	}
	switch {
	case !p.accept("else"):
	case p.word() == "if":
		s.Else = []*Stmt{p.stmt()}
		p.needBody(s.Else[0])
	default:
		s.Else = p.body()
	}
}

func (p *parser) copies(s *Stmt) {
	defer p.enter()()
	p.acceptIn(false, "each")
	pos := p.pos()
	name := p.newName("a metavariable")
	kind := ir.MetaConst
	if p.accept("in") {
		s.Of, kind = p.meta(ir.MetaBlock), ir.MetaBlock
	} else {
		p.expect(":=")
		s.From = p.expr()
		p.expect("to")
		s.To = p.expr()
	}
	s.Form, s.Var = Copies, p.declare(name, kind, pos)
	s.Body = p.body()
}
