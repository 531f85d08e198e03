package lower

import (
	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// flow is the state of building the graph.
type flow struct {
	b          *ir.Builder
	part       *Part
	at         int // the offset of what is being read
	named      map[string]ir.Label
	cases      map[*tree.Stmt]ir.Label
	out, next  ir.Label // where break and continue lead
	labelled   bool     // a label has been placed since the last node
	labelNames namer
	err        error
}

// define reads the body.
func (r *reader) define() error {
	r.pending = pending{}
	r.flow = flow{b: ir.NewBuilder(r.sig), named: map[string]ir.Label{}, cases: map[*tree.Stmt]ir.Label{}}
	r.labelNames = namer{}
	r.Sites = []Site{{}}
	r.Body = r.stmt(r.Tree.Body)
	r.Graph = r.b.Finish()
	r.Graph.Vars, r.Sites = r.vars, append(r.Sites, Site{})
	r.Graph.Entry.Pos, r.Graph.Entry.Line = ir.Pos(r.Body.Start+1), r.unit.line(r.Body.Start)
	for _, p := range Flatten(r.Body) {
		if label := r.Target(p); p.Kind == tree.Goto {
			label.Jumps = append(label.Jumps, p)
		}
	}
	r.noteOverlaps()
	return r.err
}

func (r *reader) count() int32 { return int32(len(r.Sites)) }

func (r *reader) moveTo(offset int) {
	r.at = offset
	r.b.At(ir.Pos(offset+1), r.unit.line(offset))
}

// made records the site of the node that was just added.
func (r *reader) made(own *Spelling) {
	r.Sites, r.labelled = append(r.Sites, Site{Part: r.part, Own: own, Known: r.known}), false
}

// own returns the spelling of a node that is all that a stretch of text does.
func (r *reader) own(text tree.Span) *Spelling {
	return &Spelling{Span: text, Kids: outermost(r.known)}
}

// flush adds the steps of a full expression. A lone step is spelled as text.
func (r *reader) flush(text tree.Span) {
	for _, s := range r.steps {
		switch {
		case s.isElse:
			r.b.Else()
		case s.isEnd:
			r.b.End()
		case s.Kind == ir.Cond:
			r.b.If(s.Src)
			r.made(nil)
		case len(r.steps) == 1 && text.End > 0:
			r.b.Stmt(s.Stmt)
			r.made(r.own(text))
		default:
			r.b.Stmt(s.Stmt)
			r.made(nil)
		}
	}
	r.steps = nil
}

// condition adds the steps of a condition, and returns it with its spelling if there were none.
func (r *reader) condition(e *tree.Expr) (*ir.Expr, *Spelling) {
	r.pending = pending{}
	if e == nil {
		return ir.BoolConst(true), nil
	}
	c := r.result(e, csyntax.Bool)
	if len(r.steps) == 0 {
		return c, r.own(e.Span)
	}
	r.flush(tree.Span{})
	return c, nil
}

func (r *reader) stmt(s *tree.Stmt) *Part {
	p := &Part{Stmt: s, Parent: r.part, First: r.count()}
	if p.Parent != nil {
		p.Index, p.Parent.Kids = len(p.Parent.Kids), append(p.Parent.Kids, p)
	}
	r.part, r.pending = p, pending{}
	r.moveTo(s.Start)
	switch s.Kind {
	case tree.Eval, tree.Declarator:
		r.simple(s)
	case tree.If:
		r.branch(s)
	case tree.For, tree.While, tree.Do:
		r.loop(p)
	case tree.Switch:
		r.switchStmt(s)
	case tree.Return:
		r.returnStmt(s)
	case tree.Goto, tree.Break, tree.Continue:
		r.jump(s)
	default:
		r.mark(p)
		for _, kid := range s.Body {
			r.stmt(kid)
		}
	}
	r.part, p.End = p.Parent, r.count()
	return p
}

func (r *reader) simple(s *tree.Stmt) {
	if s.Kind == tree.Declarator {
		r.declarator(s)
		r.flush(s.Span)
	} else if s.Expr != nil {
		r.effect(s.Expr)
		r.flush(s.Expr.Span)
	}
}

func (r *reader) branch(s *tree.Stmt) {
	c, own := r.condition(s.Expr)
	r.b.If(c)
	r.made(own)
	r.stmt(s.Body[0])
	if len(s.Body) > 1 {
		r.b.Else()
		r.stmt(s.Body[1])
	}
	r.b.End()
}

func (r *reader) returnStmt(s *tree.Stmt) {
	var result *ir.Expr
	var text tree.Span
	switch {
	case s.Expr != nil && r.Tree.Number != 0:
		result, text = as(r.sig.Result, r.result(s.Expr, r.Tree.Number)), s.Expr.Span
	case s.Expr != nil && r.Tree.Void:
		r.effect(s.Expr)
	case s.Expr != nil:
		r.opaque(s.Expr, value{}, "its result is no number")
	case r.sig.Result != nil:
		result = as(r.sig.Result, ir.IntConst(0))
	}
	r.do(ir.Stmt{Kind: ir.Return, Src: result})
	r.flush(text)
}

func (r *reader) label(name string) ir.Label {
	if r.named[name] == ir.NoLabel {
		r.named[name] = r.b.NewLabel(r.labelNames.name(name))
	}
	return r.named[name]
}

// mark places a label or a case.
func (r *reader) mark(p *Part) {
	switch {
	case p.Kind == tree.Label && r.labels[p.Name] != nil:
		r.fail(p.Stmt, "the label "+p.Name+" is defined twice")
	case p.Kind == tree.Label:
		r.b.Place(r.label(p.Name))
		r.labels[p.Name], r.labelled = p, true
	case p.Kind == tree.Case && r.cases[p.Stmt] == ir.NoLabel:
		r.fail(p.Stmt, "a case lies outside any switch")
	case p.Kind == tree.Case:
		r.b.Place(r.cases[p.Stmt])
	}
}

func (r *reader) fail(s *tree.Stmt, cause string) {
	if r.err == nil {
		r.err = r.unit.File.Source.Errorf(ir.Pos(s.Start+1), "%s", cause)
	}
}

func (r *reader) jump(s *tree.Stmt) {
	to := r.out
	switch s.Kind {
	case tree.Continue:
		to = r.next
	case tree.Goto:
		// A cycle of nothing but jumps needs a node, and the builder's own would have no site.
		to = r.label(s.Name)
		if r.b.Placed(to) && r.jumpsOnly() {
			r.b.Stmt(ir.Stmt{Kind: ir.Skip})
			r.made(nil)
		}
	}
	if to == ir.NoLabel {
		r.fail(s, "this lies outside any loop")
		return
	}
	r.b.Goto(to)
}

// jumpsOnly reports whether control may have come here from a label without passing a node.
func (r *reader) jumpsOnly() bool {
	for p := r.part; p.Parent != nil && !r.labelled; p = p.Parent {
		if p.Index > 0 {
			last := p.Parent.Kids[p.Index-1]
			return last.First == last.End || last.Kind != tree.Eval
		}
		if p.Parent.Kind == tree.If {
			return false
		}
	}
	return true
}

// switchStmt reads a switch as one test for each case.
func (r *reader) switchStmt(s *tree.Stmt) {
	var v value
	if why := r.try(func() { v = r.number(s.Expr) }); why != "" {
		v = value{expr: r.result(s.Expr, csyntax.Long), number: csyntax.Long}
	} else if v.expr.Op != ir.OpVar {
		v = r.keep(v)
	}
	r.flush(tree.Span{})
	outer, number := r.out, v.number.Promoted()
	r.out = r.b.NewLabel("")
	otherwise := r.out
	for _, c := range casesIn(s.Body[0], nil) {
		r.cases[c] = r.b.NewLabel("")
		if c.Expr == nil {
			otherwise = r.cases[c]
			continue
		}
		is := r.operate(ir.OpEq, v, value{expr: r.convert(r.form(c.Expr), number), number: number})
		r.b.IfGoto(is.expr, r.cases[c], ir.NoLabel)
		r.made(nil)
	}
	if r.count() == r.part.First { // so that control has a node at which to enter the statement
		r.b.Stmt(ir.Stmt{Kind: ir.Skip})
		r.made(nil)
	}
	r.b.Goto(otherwise)
	r.stmt(s.Body[0])
	r.b.Place(r.out)
	r.out = outer
}

// casesIn appends the cases in s that belong to no switch in s.
func casesIn(s *tree.Stmt, cases []*tree.Stmt) []*tree.Stmt {
	if s.Kind == tree.Case {
		cases = append(cases, s)
	}
	for _, kid := range s.Body {
		if s.Kind != tree.Switch {
			cases = casesIn(kid, cases)
		}
	}
	return cases
}
