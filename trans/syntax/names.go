package syntax

import (
	"slices"
	"strconv"

	"transcheck/ctl"
	"transcheck/ir"
)

// A binding is what a name stands for: a metavariable's Ref, or in a macro the argument.
type binding struct {
	name string
	term *ir.Expr
}

// slots are the metavariables that are in scope, those around the use of a macro included.
type slots struct {
	live []*ir.Var
	most int
}

// enter opens a scope, and returns the function that closes it.
func (p *parser) enter() func() {
	names, live := len(p.names), len(p.slots.live)
	return func() { p.names, p.slots.live = p.names[:names], p.slots.live[:live] }
}

func (p *parser) newSlot(name string, kind ir.MetaKind, pos ir.Pos) *ir.Var {
	if len(p.slots.live) == ctl.MaxSlots {
		must(p.limitSpan(pos).Errorf("more than %d metavariables are in scope here, those of macros included", ctl.MaxSlots))
	}
	// A macro's own variable must not read as one of its arguments.
	for base, n := name, 2; p.use != nil && name != Wildcard.Name && findVar(p.slots.live, name) != nil; n++ {
		name = base + strconv.Itoa(n)
	}
	v := newMeta(name, kind, len(p.slots.live))
	v.Pos = pos
	p.slots.live = append(p.slots.live, v)
	p.slots.most = max(p.slots.most, len(p.slots.live))
	return v
}

func (p *parser) declare(name string, kind ir.MetaKind, pos ir.Pos) *ir.Var {
	v := p.newSlot(name, kind, pos)
	p.names = append(p.names, binding{name, v.Ref})
	return v
}

// declarations reads `a, b: node, size: const = 32`, and puts the names in scope.
func (p *parser) declarations(withDefaults bool) (vars []*ir.Var, defaults []*ir.Expr) {
	outside := len(p.names)
	for more := true; more; more = p.accept(",") {
		group := len(vars)
		for more := true; more; more = p.accept(",") {
			pos, name := p.pos(), p.newName("a metavariable")
			if slices.ContainsFunc(p.names[outside:], func(b binding) bool { return b.name == name }) {
				p.failAt(pos, "`%s` is declared twice", name)
			}
			vars = append(vars, p.declare(name, 0, pos))
		}
		if !p.accept(":") {
			p.fail("expected `:` and the kind of `%s`, found %s", p.names[len(p.names)-1].name, p.found())
		}
		kind := p.kind()
		var value *ir.Expr
		if withDefaults && p.word() == "=" {
			value = p.defaultValue(kind)
		}
		for _, v := range vars[group:] {
			v.Meta, defaults = kind, append(defaults, value)
		}
	}
	return vars, defaults
}

func (p *parser) kind() ir.MetaKind {
	var names []string
	for kind := ir.MetaNode; kind <= ir.MetaOp; kind++ {
		if p.accept(kind.String()) {
			return kind
		}
		names = append(names, kind.String())
	}
	p.fail("expected a kind (node, var, const, expr, stmt, block or op), found %s%s",
		p.found(), ir.DidYouMean(p.word(), names))
	return 0
}

func (p *parser) defaultValue(kind ir.MetaKind) *ir.Expr {
	if kind != ir.MetaConst && kind != ir.MetaExpr {
		p.fail("only a const or an expr can have a default")
	}
	p.next()
	start := p.pos()
	value := p.expr()
	if value.Op != ir.OpConst {
		p.failAt(start, "a default must be a literal")
	}
	return value
}

// newName reads the name that a declaration gives to something.
func (p *parser) newName(what string) string {
	name := p.word()
	if !p.isName() || p.atItemEnd() {
		p.fail("expected the name of %s, found %s", what, p.found())
	}
	if _, isOp := opNamed(name); isOp || name == Wildcard.Name || p.atClauseEnd() {
		p.fail("`%s` is a word of the language, and cannot name %s", name, what)
	}
	p.next()
	return name
}

// term returns what a name stands for, or nil.
func (p *parser) term(name string) *ir.Expr {
	for _, b := range slices.Backward(p.names) {
		if b.name == name {
			return b.term
		}
	}
	return nil
}

// kindOf returns the kind of a name, or zero if it is not declared.
func (p *parser) kindOf(name string) ir.MetaKind {
	switch e := p.term(name); {
	case e == nil:
		return 0
	case e.Op == ir.OpVar:
		return e.Var.Meta
	}
	return ir.MetaExpr
}

// resolve returns what a name stands for. The kind is what its place calls for.
func (p *parser) resolve(name string, pos ir.Pos, kind ir.MetaKind) *ir.Expr {
	if name == Wildcard.Name {
		if !p.wildcards {
			p.failAt(pos, "`_` can stand only in a pattern, or as a whole argument")
		}
		return Wildcard.Ref
	}
	e := p.term(name)
	switch {
	case e != nil && (p.kindOf(name) == kind || kind == ir.MetaExpr && isValue(p.kindOf(name))):
		return e
	case e == nil && p.query != nil:
		return p.programName(name, pos, kind).Ref
	case e != nil:
		p.failAt(pos, "expected %s, but `%s` is %s", aKind(kind), name, aKind(p.kindOf(name)))
	}
	var declared []string
	for _, b := range p.names {
		declared = append(declared, b.name)
	}
	advice := ir.DidYouMean(name, declared)
	if advice == "" {
		advice = "; add it to the parameters with its kind, or bind it with `exists`"
	}
	p.failAt(pos, "`%s` is not declared%s", name, advice)
	return nil
}

// meta reads a metavariable of one kind.
func (p *parser) meta(kind ir.MetaKind) *ir.Var {
	if !p.isName() {
		p.fail("expected %s, found %s", aKind(kind), p.found())
	}
	defer p.next()
	return p.resolve(p.word(), p.pos(), kind).Var
}

func (p *parser) nodeTerm() *ir.Var {
	switch {
	case p.kindOf(p.word()) == ir.MetaNode:
	case p.accept("entry"):
		return EntryNode
	case p.accept("exit"):
		return ExitNode
	case p.query != nil && p.isNumber():
		pos := p.pos()
		return p.programName(p.nodeName(), pos, ir.MetaNode)
	}
	return p.meta(ir.MetaNode)
}

// lookup returns the item that the current name means, or nil.
func (p *parser) lookup(k key) *item {
	it, err := p.find(p.scope, k)
	if err != nil {
		p.fail("%v", err)
	}
	return it
}
