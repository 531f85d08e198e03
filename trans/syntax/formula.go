package syntax

import (
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
)

// The methods of this file mirror the grammar:
//
//	formula  = implies | at ( "followed" | "preceded" ) "by" at
//	implies  = or [ "implies" implies ]
//	or       = and { "or" and }
//	and      = at { "and" at }
//	at       = prefixed { "@" node }
//	prefixed = ( "not" | "EX" [ "." edge ] | … ) prefixed | ( "exists" | "forall" ) declarations "." formula
//	         | ( "E" | "A" ) "[" formula ( "U" | "W" | "S" ) formula "]" | "(" formula ")" | atom
//
// The papers write round brackets in place of the square ones, and the reverse, so both are read.

// connective returns the current token as the word of a formula. The lexer reads ¬ ∧ ∨ → as ! && || ->.
func (p *parser) connective() string {
	switch p.word() {
	case "!", "~":
		return "not"
	case "&&", "&":
		return "and"
	case "||":
		return "or"
	case "->":
		return "implies"
	}
	return p.word()
}

func opNamed(word string) (ctl.Op, bool) {
	at := slices.Index(opWords, word)
	return ctl.Op(at), at >= 0 && word != ""
}

func (p *parser) node(start ir.Pos, op ctl.Op, args ...*Formula) *Formula {
	f := &Formula{Span: p.span(start), Op: op, Args: args}
	p.countSize(p.limitSpan(start), 1)
	return f
}

func (p *parser) formula() *Formula {
	start := p.pos()
	first := p.at()
	op, isPattern := opNamed(p.word() + " by")
	if isPattern {
		p.next()
		p.expect("by")
		first = p.node(start, op, first, p.at())
	}
	f := p.implies(start, first)
	if _, again := opNamed(p.word() + " by"); again || isPattern && f != first {
		p.failAt(start, "`followed by` and `preceded by` need parentheses to mix with `and`, `or`, `implies`"+
			" or each other: write `(p and q) followed by r`, or `p and (q followed by r)`")
	}
	return f
}

// implies, or and and each go on from a first operand that has been read.
func (p *parser) implies(start ir.Pos, first *Formula) *Formula {
	f := p.or(start, first)
	if p.connective() != "implies" {
		return f
	}
	defer p.nest()()
	p.next()
	right := p.pos()
	return p.node(start, ctl.Implies, f, p.implies(right, p.at()))
}

func (p *parser) or(start ir.Pos, first *Formula) *Formula {
	return p.chain(start, ctl.Or, p.and(start, first), func() *Formula {
		right := p.pos()
		return p.and(right, p.at())
	})
}

func (p *parser) and(start ir.Pos, first *Formula) *Formula {
	return p.chain(start, ctl.And, first, p.at)
}

func (p *parser) chain(start ir.Pos, op ctl.Op, first *Formula, operand func() *Formula) *Formula {
	args := []*Formula{first}
	for p.connective() == opWords[op] {
		p.next()
		args = append(args, operand())
	}
	if len(args) == 1 {
		return first
	}
	return p.node(start, op, args...)
}

func (p *parser) at() *Formula {
	start := p.pos()
	return p.atNodes(start, p.prefixed())
}

func (p *parser) atNodes(start ir.Pos, f *Formula) *Formula {
	if !p.accept("@") {
		return f
	}
	defer p.nest()()
	node := p.nodeTerm()
	f = p.node(start, ctl.At, f)
	f.Var = node
	return p.atNodes(start, f)
}

func (p *parser) prefixed() *Formula {
	defer p.nest()()
	start, word := p.pos(), p.connective()
	op, isOp := opNamed(word)
	switch {
	case isOp && op.IsPrefix():
		p.next()
		var edge ctl.Edge
		if op.IsNext() {
			edge = ctl.AnyEdge
			if p.accept(".") {
				edge = EdgeOf(p.edgeKind())
			}
		}
		f := p.node(start, op, p.prefixed())
		f.Edge = edge
		return f
	case isOp && (op == ctl.Exists || op == ctl.Forall):
		p.next()
		return p.quantified(start, op)
	case word == "E" || word == "A":
		if after := p.peek(); after == "[" || after == "(" && p.lookup(key{word, macros}) == nil {
			return p.until()
		}
		if op, isOp := opNamed(word + p.peek()); isOp && op.IsPrefix() {
			p.fail("write `%s` as one word", opWords[op])
		}
	}
	switch {
	case p.startsComparison():
		return p.comparison()
	case isOp && (op == ctl.True || op == ctl.False):
		p.next()
		return p.node(start, op)
	case isOp && op.IsUntil():
		p.fail("write `%s[p %s q]`", word[:1], word[1:])
	case p.accept("("):
		f := p.formula()
		p.close(")", start)
		return f
	case p.accept("["):
		f := p.formula()
		p.close("]", start)
		return f
	case isOp || !p.isName() || p.atClauseEnd():
		p.fail("expected a formula, found %s", p.found())
	}
	return p.atom()
}

func (p *parser) edgeKind() ir.EdgeKind {
	for _, kind := range []ir.EdgeKind{ir.Seq, ir.Then, ir.Else} {
		if p.accept(kind.String()) {
			return kind
		}
	}
	p.fail("expected the kind of an edge (`seq`, `then` or `else`), found %s", p.found())
	return 0
}

func (p *parser) quantified(start ir.Pos, op ctl.Op) *Formula {
	defer p.enter()()
	vars, _ := p.declarations(false)
	p.expect(".")
	return p.quantify(start, op, vars, p.formula())
}

func (p *parser) quantify(start ir.Pos, op ctl.Op, vars []*ir.Var, f *Formula) *Formula {
	for _, v := range slices.Backward(vars) {
		f = p.node(start, op, f)
		f.Var = v
	}
	return f
}

func (p *parser) until() *Formula {
	start, path := p.pos(), p.word()
	p.next()
	open, closing := p.pos(), map[string]string{"[": "]", "(": ")"}[p.word()]
	p.next()
	left := p.formula()
	op, isOp := opNamed(path + p.word())
	if !isOp || !op.IsUntil() {
		p.fail("expected `U`, `W` or `S`, found %s", p.found())
	}
	p.next()
	right := p.formula()
	p.close(closing, open)
	return p.node(start, op, left, right)
}
