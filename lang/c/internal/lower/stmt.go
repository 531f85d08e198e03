package lower

import (
	"cmp"
	"slices"

	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// flow is the state of building the graph.
type flow struct {
	b          *ir.Builder
	part       *Part
	host       *Part // while a statement expression is read, the statement that holds it
	block      *block
	named      map[string]ir.Label
	cases      map[*tree.Stmt]ir.Label
	results    map[*tree.Stmt]value // where the last statement of a statement expression puts its value
	out, next  exit                 // of break and continue
	labelled   bool                 // a label has been placed since the last node
	labelNames *namer
	err        error
}

// An exit is where break or continue leads.
type exit struct {
	label ir.Label
	block *block
}

func (r *reader) newExit() exit { return exit{r.b.NewLabel(""), r.block} }

// define reads the body.
func (r *reader) define() error {
	r.flow = flow{
		b: ir.NewBuilder(r.sig), labelNames: newNamer(nil),
		named: map[string]ir.Label{}, cases: map[*tree.Stmt]ir.Label{}, results: map[*tree.Stmt]value{},
	}
	r.Sites = []Site{{}}
	if r.Tree.Whole != nil {
		r.Body = r.stmt(&tree.Stmt{Span: r.Tree.Body.Span, Kind: tree.Return, Expr: r.Tree.Whole})
	} else {
		r.Body = r.stmt(r.Tree.Body)
	}
	r.Graph = r.b.Finish()
	r.Graph.Vars, r.Sites = r.vars, append(r.Sites, Site{})
	r.Graph.Entry.Pos, r.Graph.Entry.Line = ir.Pos(r.Body.Start+1), r.unit.line(r.Body.Start)
	for _, p := range Flatten(r.Body) {
		if label := r.labels[p.Name]; p.Kind == tree.Goto && label != nil {
			label.Jumps = append(label.Jumps, p)
		}
	}
	return r.err
}

func (r *reader) count() int32 { return int32(len(r.Sites)) }

func (r *reader) moveTo(offset int) { r.b.At(ir.Pos(offset+1), r.unit.line(offset)) }

// site returns that of a node with some operands, in the statement that is being read.
func (r *reader) site(known []*Spelling) Site {
	return Site{Part: cmp.Or(r.host, r.part), Known: known}
}

// made records the site of the node that was just added.
func (r *reader) made(own *Spelling) {
	site := r.site(r.known)
	if r.host == nil {
		site.Own = own
	}
	r.Sites, r.labelled = append(r.Sites, site), false
}

// own returns the spelling of a node that is all that a stretch of text does.
func (r *reader) own(text tree.Span) *Spelling {
	return &Spelling{Span: text, Kids: inOrder(r.outermost)}
}

// flush adds the steps of a full expression. A step that is alone but for implicit ones is spelled as text.
func (r *reader) flush(text tree.Span) {
	written := 0
	for _, s := range r.steps {
		if !s.implicit {
			written++
		}
	}
	for _, s := range r.steps {
		switch {
		case s.isElse:
			r.b.Else()
		case s.isEnd:
			r.b.End()
		case s.block != nil:
			r.nested(s.block)
		case s.Kind == ir.Cond:
			r.b.If(s.Src)
			r.made(nil)
		case written == 1 && text.End > 0 && !s.implicit:
			r.b.Stmt(s.Stmt)
			r.made(r.own(text))
		default:
			r.b.Stmt(s.Stmt)
			r.made(nil)
			r.Sites[len(r.Sites)-1].Implicit = s.implicit
		}
	}
	r.steps = nil
}

// nested adds the block of a statement expression. Its statements are no part of the function's Body.
func (r *reader) nested(block *tree.Stmt) {
	pending, part, host := r.pending, r.part, r.host
	r.host, r.part = cmp.Or(host, part), nil
	r.stmt(block)
	r.pending, r.part, r.host = pending, part, host
	r.moveTo(part.Start)
}

// condition adds the steps of a condition, and returns it with its spelling if there were none.
func (r *reader) condition(e *tree.Expr) (*ir.Expr, *Spelling) {
	r.pending = pending{}
	if e == nil {
		return ir.BoolConst(true), nil
	}
	c := truth(r.value(e))
	if len(r.steps) == 0 {
		return c, r.own(e.Span)
	}
	r.flush(tree.Span{})
	return c, nil
}

// enter starts the part for a statement.
func (r *reader) enter(s *tree.Stmt) *Part {
	p := &Part{Stmt: s, Parent: r.part, First: r.count()}
	if p.Parent != nil {
		p.Index, p.Parent.Kids = len(p.Parent.Kids), append(p.Parent.Kids, p)
	}
	r.part, r.pending = p, pending{}
	r.moveTo(s.Start)
	return p
}

func (r *reader) leave(p *Part) { r.part, p.End = p.Parent, r.count() }

func (r *reader) stmt(s *tree.Stmt) *Part {
	p := r.enter(s)
	switch s.Kind {
	case tree.Eval, tree.Declarator:
		r.simple(s)
	case tree.Block:
		r.blockStmt(s)
	case tree.If:
		r.branch(p)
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
	r.leave(p)
	return p
}

func (r *reader) blockStmt(s *tree.Stmt) {
	outer := r.block
	r.block = r.scopes.blocks[s]
	if s == r.Tree.Body {
		r.prologue()
	}
	r.startLives(r.block)
	for _, kid := range s.Body {
		r.stmt(kid)
	}
	r.moveTo(max(s.End-1, s.Start))
	if last := len(s.Body) - 1; last < 0 || !isJump(s.Body[last]) {
		r.endLives(outer)
	}
	r.block = outer
}

func isJump(s *tree.Stmt) bool {
	return s.Kind == tree.Goto || s.Kind == tree.Break || s.Kind == tree.Continue || s.Kind == tree.Return
}

func (r *reader) simple(s *tree.Stmt) {
	switch target, isResult := r.results[s]; {
	case s.Kind == tree.Declarator:
		r.declarator(s)
		r.flush(s.Span)
	case isResult:
		r.store(target, r.value(s.Expr))
		r.flush(tree.Span{})
	case s.Expr != nil:
		r.discard(s.Expr)
		r.flush(s.Expr.Span)
	}
}

// branch reads an `if`, and in a loop each `if` that is the else branch of the one before.
func (r *reader) branch(first *Part) {
	c, own := r.condition(first.Expr)
	r.b.If(c)
	open := 1
	for p := first; ; {
		r.made(own)
		r.stmt(p.Body[0])
		if len(p.Body) == 1 {
			break
		}
		if p.Body[1].Kind != tree.If {
			r.b.Else()
			r.stmt(p.Body[1])
			break
		}
		p = r.enter(p.Body[1])
		c, own = truth(r.value(p.Expr)), nil
		if len(r.steps) == 0 {
			own = r.own(p.Expr.Span)
			r.b.ElseIf(c)
			continue
		}
		r.b.Else()
		r.flush(tree.Span{})
		r.b.If(c)
		open++
	}
	for range open {
		r.b.End()
	}
	for r.part != first {
		r.leave(r.part)
	}
}

func (r *reader) returnStmt(s *tree.Stmt) {
	var result *ir.Expr
	var text tree.Span
	switch {
	case s.Expr != nil && r.sig.Result != nil:
		result, text = r.stored(r.value(s.Expr), r.Tree.Type.Elem, r.sig.Result), s.Expr.Span
	case s.Expr != nil:
		r.discard(s.Expr)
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
		to = exit{r.label(s.Name), r.scopes.labels[s.Name].block}
	}
	if to.label == ir.NoLabel || to.block == nil {
		r.fail(s, "this lies outside any loop")
		return
	}
	r.endLives(to.block)
	r.startLives(r.block.entered(to.block)...)
	// A cycle of nothing but jumps needs a node, and the builder's own would have no site.
	if s.Kind == tree.Goto && r.b.Placed(to.label) && r.jumpsOnly() {
		r.b.Stmt(ir.Stmt{Kind: ir.Skip})
		r.made(nil)
	}
	r.b.Goto(to.label)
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
	v := r.value(s.Expr)
	if v.expr.Op != ir.OpVar {
		v = r.keep(v)
	}
	r.flush(tree.Span{})
	cases := casesIn(s.Body[0], nil)
	var entered []*block
	for _, c := range cases {
		for _, b := range r.block.entered(r.scopes.blocks[c]) {
			if len(b.early) > 0 && !slices.Contains(entered, b) {
				entered = append(entered, b)
			}
		}
	}
	r.startLives(entered...)
	outer := r.out
	r.out = r.newExit()
	otherwise := r.out.label
	for _, c := range cases {
		r.cases[c] = r.b.NewLabel("")
		if c.Expr == nil {
			otherwise = r.cases[c]
			continue
		}
		r.b.IfGoto(r.matches(v, c), r.cases[c], ir.NoLabel)
		r.made(nil)
	}
	if r.count() == r.part.First { // so that control has a node at which to enter the statement
		r.b.Stmt(ir.Stmt{Kind: ir.Skip})
		r.made(nil)
	}
	r.b.Goto(otherwise)
	r.stmt(s.Body[0])
	r.b.Place(r.out.label)
	r.out = outer
}

// matches returns whether v is the value of a case, or lies in its range.
func (r *reader) matches(v value, c *tree.Stmt) *ir.Expr {
	compare := func(op ir.Op, limit *tree.Expr) *ir.Expr {
		return r.operate(op, v, r.convertTo(r.form(limit), v.typ.Promoted())).expr
	}
	if c.Step == nil {
		return compare(ir.OpEq, c.Expr)
	}
	return ir.Binary(ir.OpAnd, compare(ir.OpGe, c.Expr), compare(ir.OpLe, c.Step))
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
