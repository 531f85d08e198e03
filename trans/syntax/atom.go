package syntax

import (
	"bytes"
	"slices"
	"strings"

	"transcheck/ctl"
	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/ir/text"
)

var comparisons = [...]string{"==", "!=", "<", "<=", ">", ">=", "is"}

// startsComparison looks past one operand, for an operator that only an expression can be followed by.
func (p *parser) startsComparison() bool {
	if word := p.word(); word == "-" || word == "*" || word == "&" || p.isNumber() {
		return true
	}
	defer p.in.Rewind(p.in.Mark())
	if p.token().IsWord() {
		p.next()
	} else if p.word() != "(" {
		return false
	}
	for depth := 0; p.word() != "" && (depth > 0 || p.word() == "("); {
		switch p.word() {
		case "(":
			depth++
		case ")":
			depth--
		}
		p.next()
		if depth == 0 || depth > ir.MaxNesting {
			break
		}
	}
	word := p.word()
	if rest := p.part.Source.Text[p.pos()-1:]; bytes.HasPrefix(rest, []byte("<->")) || bytes.HasPrefix(rest, []byte("<=>")) {
		p.fail("unexpected `%s`; %s", rest[:3], text.NoEquivalence)
	}
	return slices.Contains(comparisons[:], word) || p.kindOf(word) == ir.MetaOp ||
		slices.Contains([]string{"+", "-", "*", "/", "%", "[", "="}, word)
}

func (p *parser) comparison() *Formula {
	start := p.pos()
	left, name := p.side(), p.word()
	if name == "=" {
		p.fail("expected a comparison, found `=`; did you mean `==`?")
	} else if !slices.Contains(comparisons[:], name) {
		p.fail("expected a comparison or `is` after `%s`, found %s", left, p.found())
	}
	p.next()
	right := p.side()
	switch a, b := termKind(left), termKind(right); {
	case a != b:
		p.failAt(start, "cannot compare `%s`, %s, with `%s`, %s", left, aKind(a), right, aKind(b))
	case a != ir.MetaExpr && name != "==" && name != "!=":
		p.failAt(start, "`%s` needs values, and `%s` is %s; only `==` and `!=` compare those", name, left, aKind(a))
	case name == "is" && left.Op == ir.OpVar && left.Var.Meta == ir.MetaVar:
		p.failAt(start, "`is` binds a const, and `%s` is a var; did you mean `==`?", left)
	}
	f := p.node(start, ctl.Atom)
	f.Name, f.Terms = name, []*ir.Expr{left, right}
	return f
}

// side reads an operand of a comparison: arithmetic, or a metavariable of any kind.
func (p *parser) side() *ir.Expr {
	switch kind := p.kindOf(p.word()); {
	case kind == ir.MetaNode || kind == 0 && (p.word() == "entry" || p.word() == "exit"):
		return p.nodeTerm().Ref
	case kind == ir.MetaStmt || kind == ir.MetaBlock || kind == ir.MetaOp:
		return p.meta(kind).Ref
	}
	return p.arithmetic()
}

// termKind returns the kind of a term, with var and const counted as expr.
func termKind(e *ir.Expr) ir.MetaKind {
	if e.Op == ir.OpVar && !isValue(e.Var.Meta) {
		return e.Var.Meta
	}
	return ir.MetaExpr
}

func isValue(k ir.MetaKind) bool { return k == ir.MetaVar || k == ir.MetaConst || k == ir.MetaExpr }

// atom reads a predicate or the use of a macro. Each `_` among its arguments is a variable of its own, under `exists`.
func (p *parser) atom() *Formula {
	defer p.enter()()
	start := p.pos()
	name := p.word()
	outside := len(p.slots.live)
	it := p.lookup(key{name, macros})
	if it == nil && !slices.Contains(p.lib.predicateNames(), name) {
		if kind := p.kindOf(name); kind != 0 {
			p.fail("`%s` is %s, not a formula%s", name, aKind(kind), asFormula(name, kind))
		}
		p.fail("%s", p.unknown(p.scope, key{name, macros}, opWords))
	}
	p.next()
	f := &Formula{Op: ctl.Atom, Name: name}
	switch {
	case it != nil:
		use := p.span(start)
		f.Macro = p.build(it, &use).macro
		f.Terms = p.arguments(start, name, kindsOf(f.Macro.Params))
		f.Body, f.Why = p.expand(it, f.Terms, start)
	case name == "stmt" || name == "type" || name == "dep":
		p.specialArguments(f)
	case name == "entry" || name == "exit":
		p.arguments(start, name, nil)
	default:
		f.Predicate = p.lib.predicates[name]
		f.Terms = p.arguments(start, name, f.Predicate.Params())
	}
	f.Span = p.span(start)
	p.countSize(p.limitSpan(start), 1)
	return p.quantify(start, ctl.Exists, p.slots.live[outside:], f)
}

func asFormula(name string, kind ir.MetaKind) string {
	switch kind {
	case ir.MetaNode:
		return "; did you mean `node(" + name + ")`?"
	case ir.MetaStmt:
		return "; did you mean `stmt(" + name + ")`?"
	case ir.MetaConst:
		return "; did you mean `" + name + " == true`?"
	}
	return ""
}

func kindsOf(vars []*ir.Var) []ir.MetaKind {
	kinds := make([]ir.MetaKind, len(vars))
	for i, v := range vars {
		kinds[i] = v.Meta
	}
	return kinds
}

func (p *parser) arguments(start ir.Pos, name string, kinds []ir.MetaKind) []*ir.Expr {
	wrongCount := func() {
		if len(kinds) == 0 {
			p.failAt(start, "`%s` takes no arguments", name)
		}
		p.failAt(start, "`%s` takes %s: %s(%s)", name, words.Count(len(kinds), "argument"), name,
			join(kinds, ", ", ir.MetaKind.String))
	}
	open := p.pos()
	if !p.accept("(") {
		if len(kinds) > 0 {
			wrongCount()
		}
		return nil
	}
	var terms []*ir.Expr
	for more := p.word() != ")"; more; more = p.accept(",") {
		if len(terms) == len(kinds) {
			wrongCount()
		}
		terms = append(terms, p.argument(kinds[len(terms)]))
	}
	p.close(")", open)
	if len(terms) < len(kinds) {
		wrongCount()
	}
	return terms
}

func (p *parser) argument(kind ir.MetaKind) *ir.Expr {
	start := p.pos()
	switch after := p.peek(); {
	case p.word() == Wildcard.Name && (after == "," || after == ")"):
		p.next()
		return p.newSlot(Wildcard.Name, kind, start).Ref
	case kind == ir.MetaNode:
		return p.nodeTerm().Ref
	case !isValue(kind) || kind == ir.MetaVar && (after == "," || after == ")"):
		return p.meta(kind).Ref
	}
	e := p.expr()
	if kind == ir.MetaVar && (e.Op != ir.OpVar || e.Var.Meta != kind) {
		p.failAt(start, "expected a var, found the expression `%s`", e)
	}
	return e
}

// expand reads a macro's text again, with its parameters standing for the terms.
func (p *parser) expand(it *item, terms []*ir.Expr, start ir.Pos) (*Formula, *Witness) {
	inner := p.parser(it, it.parts[0])
	inner.header()
	inner.slots = p.slots
	inner.names = nil
	inner.use = new(p.limitSpan(start))
	for i, param := range it.macro.Params {
		inner.names = append(inner.names, binding{param.Name, terms[i]})
	}
	return inner.macroBody()
}

// specialArguments reads what follows `stmt`, `type` or `dep`.
func (p *parser) specialArguments(f *Formula) {
	open := p.pos()
	p.expect("(")
	switch f.Name {
	case "stmt":
		f.Stmt = inPatternOf(p, p.stmt)
		if f.Stmt.isNested() {
			must(f.Stmt.Errorf("`stmt` takes the pattern of one node; a condition is `if e`"))
		}
	case "type":
		f.Terms = []*ir.Expr{p.argument(ir.MetaExpr)}
		p.expect(",")
		f.Type = viaProgramParser(p, p.in.Type)
	default:
		f.Dep = p.dep()
	}
	p.close(")", open)
}

// dep reads: level { "," level } [ "," "from" ":" formula ] [ "," "to" ":" formula ]. With both ends, the levels may go.
func (p *parser) dep() *Dep {
	d, start := &Dep{}, p.pos()
	for more := true; more; more = p.accept(",") {
		end := map[string]**Formula{"from": &d.From, "to": &d.To}[p.word()]
		if end == nil || p.kindOf(p.word()) == ir.MetaNode {
			d.Levels = append(d.Levels, p.depLevel(d))
			continue
		}
		if *end != nil {
			p.fail("`%s` is given twice", p.word())
		}
		p.next()
		p.expect(":")
		*end = p.formula()
	}
	if d.Levels == nil && (d.From == nil || d.To == nil) {
		p.failAt(start, "`dep` needs a loop and a direction, as in `dep(h: <)`, or else both `from` and `to`")
	}
	return d
}

func (p *parser) depLevel(d *Dep) DepLevel {
	start := p.pos()
	if _, isDirection := directions[p.word()]; isDirection {
		p.fail("each direction needs the head of its loop, as in `dep(h: <)` or `dep(outer: <, inner: >)`")
	}
	if p.kindOf(p.word()) == ir.MetaVar {
		p.fail("`%s` is a var, and `dep` names a loop by its head, as in `dep(h: <)`; "+
			"the pattern `for %[1]s := lo to hi as h` binds h, which is a node", p.word())
	}
	level := DepLevel{Loop: p.nodeTerm()}
	if p.use == nil && slices.ContainsFunc(d.Levels, func(l DepLevel) bool { return l.Loop == level.Loop }) {
		p.failAt(start, "loop `%s` is named twice", level.Loop.Name)
	}
	if p.accept("~") {
		level.Sibling = p.nodeTerm()
	}
	if p.word() != ":=" { // `h:=` is one token
		p.expect(":")
	}
	direction, ok := directions[strings.TrimPrefix(p.word(), ":")]
	if !ok {
		p.fail("expected a direction (< = > <= >= != *), found %s", p.found())
	}
	p.next()
	level.Less = direction.less
	level.Equal = direction.equal
	level.Greater = direction.greater
	if p.accept("within") {
		level.Within = p.expr()
	}
	return level
}
