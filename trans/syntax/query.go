package syntax

import (
	"strings"

	"transcheck/ir"
)

// DeclarationsName stands in place of a file's name in an error about the declarations of a query.
const DeclarationsName = "declarations"

// Query reads a formula on its own. The declarations, such as `x: var, n: node`, may be empty; every other name
// is the program's. If within is not nil, the formula sees that file's macros.
func (l *Library) Query(src *ir.Source, declarations string, within *File) (*Query, error) {
	q := &Query{}
	it := &item{scope: newScope()}
	options := Options{}
	if within != nil {
		l = within.lib
		it.scope = within.scope
		options = within.options
	}
	err := l.run(options, func(ld *loader) {
		// The program's names take the slots below the quantifiers', so a first reading finds them.
		for range 2 {
			header := ld.parser(it, wholeOf(&ir.Source{Name: DeclarationsName, Text: []byte(declarations)}))
			if strings.TrimSpace(declarations) != "" {
				q.Declared, _ = header.declarations(false)
				header.expectEnd("`,`")
			}
			p := ld.parser(it, wholeOf(src))
			p.query = q
			p.names = header.names
			p.slots = header.slots
			for i, v := range q.Names {
				q.Names[i] = p.newSlot(v.Name, v.Meta, v.Pos)
			}
			q.Formula = p.formula()
			p.expectEnd("an operator")
			q.Slots = p.slots.most
		}
	})
	if err != nil {
		return nil, err
	}
	return q, nil
}

// programName returns the metavariable that stands for one of the program's variables or nodes.
func (p *parser) programName(name string, pos ir.Pos, kind ir.MetaKind) *ir.Var {
	if kind == ir.MetaExpr {
		kind = ir.MetaVar
	}
	if kind != ir.MetaVar && kind != ir.MetaNode {
		must(p.part.Source.Errorf(pos, "`%s` is not declared; declare it", name).MendedBy(ir.OptionDeclare, name+": "+kind.String()))
	}
	for _, v := range p.query.Names {
		if v.Name == name && v.Meta == kind {
			return v
		}
	}
	v := newMeta(name, kind, len(p.query.Names))
	v.Pos = pos
	p.query.Names = append(p.query.Names, v)
	return v
}

// nodeName reads a name such as `7`, `7.2` or `7.2.init`, whichever tokens it is cut into.
func (p *parser) nodeName() string {
	start := p.pos()
	for p.next(); p.pos() == p.in.End && (p.isName() || p.isNumber() || p.word() == "."); {
		p.next()
	}
	return p.span(start).Text()
}
