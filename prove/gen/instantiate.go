package gen

import (
	"cmp"
	"slices"

	"transcheck/ir"
	"transcheck/trans/syntax"
)

// An instantiator writes statements that fit the hints of an aim, with one value for each metavariable throughout.
type instantiator struct {
	*writer
	bound       map[*ir.Var]*ir.Expr
	stmts       map[*ir.Var][]line
	terminating bool        // constants are small and positive, and operators are < or <=, so that a loop ends
	last        [2]*ir.Expr // the ends of the last loop's range
	pending     int         // the branches that it has opened and not closed
}

func (w *writer) instantiator() *instantiator {
	return &instantiator{writer: w, bound: map[*ir.Var]*ir.Expr{}, stmts: map[*ir.Var][]line{}}
}

// instantiate adds the hints in their order, with other statements between them.
func (w *writer) instantiate() {
	p, hints := w.instantiator(), slices.Clone(w.aim.hints)
	if w.chance(30) {
		w.Shuffle(len(hints), func(i, j int) { hints[i], hints[j] = hints[j], hints[i] })
	}
	slices.SortStableFunc(hints, func(a, b hint) int { return int(a.when - b.when) })
	sparse := max(1, len(hints)/6)
	for i, c := range hints {
		if c.percent < 100 && !w.chance(c.percent/sparse) {
			continue
		}
		if i == 0 || c.when != here || hints[i-1].when != here || w.chance(20) {
			w.filler(w.IntN(3))
		}
		p.hint(c)
		if p.pending > 0 && w.chance(30) {
			p.closeBranch()
		}
	}
	for p.pending > 0 {
		p.closeBranch()
	}
}

func (p *instantiator) closeBranch() {
	p.filler(1)
	if p.chance(60) {
		p.mark(orElse)
		p.block()
	}
	p.mark(end)
	p.pending--
}

func (p *instantiator) hint(c hint) {
	if c.stmts != nil {
		p.sequence(c.stmts)
		return
	}
	term := func(i int, t *ir.Type) *ir.Expr { return p.instance(c.terms[i], cmp.Or(p.requiredType(c.terms[i]), t)) }
	switch c.predicate {
	case "in":
		p.evaluate(term(0, p.anyType(c.terms[0])))
	case "use", "computes":
		p.evaluate(term(0, p.mainType))
	case "def", "may_def":
		p.define(term(0, p.mainType))
	case "value":
		x := term(0, p.mainType)
		p.add(assign(x, term(1, x.Type)))
	case "takes_address":
		x := term(0, p.mainType)
		p.add(assign(p.variable(ir.PointerTo(x.Type)), addressOf(x)))
	case "may_point":
		x := term(1, p.mainType)
		p.add(assign(term(0, ir.PointerTo(x.Type)), addressOf(x)))
	case "calls_itself":
		p.recurse()
	case "call":
		p.add(p.call())
	case "loads":
		p.evaluate(unary(ir.OpDeref, p.mainType, p.variable(ir.PointerTo(p.mainType))))
	case "stores":
		p.define(unary(ir.OpDeref, p.mainType, p.variable(ir.PointerTo(p.mainType))))
	}
}

// define adds a statement that changes a place.
func (w *writer) define(place *ir.Expr) {
	if t := place.Type; t.Kind == ir.Array {
		place = w.elementOf(place)
	}
	w.add(assign(place, w.expr(place.Type, w.IntN(2))))
}

func (w *writer) elementOf(array *ir.Expr) *ir.Expr {
	e := &ir.Expr{Op: ir.OpIndex, Type: array.Type.Element(), Args: []*ir.Expr{array}}
	for k := range array.Type.Extents() {
		e.Args = append(e.Args, w.subscript(k, len(array.Type.Extents())))
	}
	return e
}

// evaluate adds a statement that reads e, and mostly lets its value show.
func (w *writer) evaluate(e *ir.Expr) {
	switch t := e.Type; {
	case t.Kind == ir.Array:
		e = w.elementOf(e)
	case t.Kind == ir.Pointer && w.chance(30):
		e = ir.Binary(ir.OpEq, e, w.variable(t))
	case t.Kind == ir.Pointer && t.Elem != nil && w.chance(60):
		e = unary(ir.OpDeref, t.Elem, e)
	case (t.IsInteger() || t.IsFloat()) && w.chance(20):
		e = ir.Binary(w.operator(t), w.expr(t, 0), e)
	case (t.IsInteger() || t.IsFloat()) && w.chance(12):
		e = ir.Binary(w.comparison(), e, w.expr(t, 0))
	}
	if e.Type == ir.BoolType && w.chance(30) {
		e = ir.Binary(pick(w, ir.OpAnd, ir.OpOr), w.condition(0), e)
	}
	switch isPointer := e.Type.Kind == ir.Pointer; {
	case isPointer && w.mainType.Wraps(): // nothing else shows where one points that has left its cells
		w.add(ir.Stmt{Kind: ir.Return, Src: e})
	case isPointer || w.chance(45):
		w.add(assign(w.place(e.Type), e))
	default:
		w.add(ir.Stmt{Kind: ir.Write, Src: e})
	}
}

func (p *instantiator) sequence(list []*syntax.Stmt) {
	for _, s := range list {
		switch s.Form {
		case syntax.Simple:
			p.simple(s.Stmt)
		case syntax.Named:
			p.region(s.Var, len(list) == 1)
		case syntax.For:
			p.loop(p.forHeader(s), func() { p.sequence(s.Body) })
		case syntax.While:
			p.while(s)
		case syntax.If:
			p.open(openIf, p.instance(s.Stmt.Src, ir.BoolType))
			p.sequence(s.Body)
			if s.Else != nil {
				p.mark(orElse)
				p.sequence(s.Else)
			}
			p.mark(end)
		}
	}
}

// region adds what a stmt or block metavariable stands for. Unless it is alone in its body, a block may be empty.
func (p *instantiator) region(v *ir.Var, alone bool) {
	if lines := p.stmts[v]; lines != nil && v.Meta != ir.MetaAny {
		p.lines = append(p.lines, lines...)
		return
	}
	switch start := len(p.lines); {
	case v.Meta == ir.MetaStmt:
		p.add(p.statement())
		p.stmts[v] = slices.Clone(p.lines[start:])
	case !alone && p.chance(40):
	case len(p.indices) == 1 && p.chance(15):
		p.nest()
	default:
		p.block()
	}
}

// end returns the value of a pattern that is one end of a loop's range.
func (p *instantiator) end(pattern *ir.Expr, upper bool) *ir.Expr {
	if pattern.Op == ir.OpVar && pattern.Var.Meta != ir.MetaVar && p.bound[pattern.Var] == nil {
		last := &p.last[0]
		if upper {
			last = &p.last[1]
		}
		if *last == nil || p.chance(20+50*len(p.indices)) { // neighbours mostly have one range
			*last = p.rangeEnd(upper)
		}
		if pattern.Var.Meta != ir.MetaConst || (*last).Op == ir.OpConst {
			return p.bind(pattern.Var, *last)
		}
	}
	return p.instance(pattern, ir.IntType)
}

func (p *instantiator) index(v *ir.Var) *ir.Expr {
	if p.bound[v] == nil {
		i := p.nextIndex()
		if len(p.indices) == 0 && p.chance(30) {
			i = p.counters()[1]
		}
		return p.bind(v, i.Ref)
	}
	return p.bound[v]
}

func (p *instantiator) forHeader(s *syntax.Stmt) line {
	by, down := ir.IntConst(1), s.Down
	if s.Step != nil {
		if s.Step.Op == ir.OpVar && p.bound[s.Step.Var] == nil {
			size := pick[int64](p.writer, 1, 1, 1, 1, 2, 3)
			if s.Signed && p.chance(25) {
				size = -size
			}
			p.bind(s.Step.Var, ir.IntConst(size))
		}
		by = cmp.Or(p.bound[s.Step.Var], p.instance(s.Step, ir.IntType))
	}
	if s.Signed && by.Op == ir.OpConst && by.Int() < 0 {
		by, down = ir.IntConst(-by.Int()), true
	}
	return counted(p.index(s.Var), p.end(s.From, down), p.end(s.To, !down), by, down)
}

func (p *instantiator) while(s *syntax.Stmt) {
	header := p.header()
	if cond := s.Stmt.Src; cond.Op == ir.OpVar && p.bound[cond.Var] == nil {
		p.bind(cond.Var, header.stmt.Src)
	} else {
		header.stmt = test(p.instance(cond, ir.BoolType))
	}
	p.loop(header, func() { p.sequence(s.Body) })
}

// countedHints adds the loops whose start, test and step are three patterns of the aim, one within the other, and
// reports whether there are any.
func (w *writer) countedHints() bool {
	var patterns []ir.Stmt
	for _, c := range w.aim.hints {
		if len(c.stmts) == 1 && c.stmts[0].Form == syntax.Simple && c.percent > 50 {
			patterns = append(patterns, c.stmts[0].Stmt)
		}
	}
	p, depth := w.instantiator(), 0
	p.terminating = w.chance(80)
	for _, step := range patterns {
		if header, ok := p.countedBy(step, patterns); ok {
			if depth == 0 && w.chance(25) { // `counted` allows this, and a rule that rewrites the start may forget it
				header.prelude = w.statement()
			}
			w.openCounted(header)
			depth++
		}
	}
	if depth > 0 {
		w.block()
		if s := pick(w, patterns...); s.Kind == ir.Assign && p.bound[s.Dst.Var] == nil && w.chance(70) {
			p.simple(s)
		}
	}
	for range depth {
		w.closeCounted()
	}
	return depth > 0
}

func (p *instantiator) countedBy(step ir.Stmt, patterns []ir.Stmt) (line, bool) {
	if step.Kind != ir.Assign || step.Dst.Op != ir.OpVar || !step.Src.Mentions(step.Dst.Var) || p.bound[step.Dst.Var] != nil {
		return line{}, false
	}
	i, down := step.Dst.Var, step.Src.Op == ir.OpSub
	at := slices.IndexFunc(patterns, func(s ir.Stmt) bool {
		return s.Kind == ir.Cond && len(s.Src.Args) == 2 && s.Src.Mentions(i)
	})
	if at < 0 {
		return line{}, false
	}
	index := p.index(i)
	from := p.rangeEnd(down)
	cond := patterns[at].Src
	for _, s := range patterns {
		if s.Kind == ir.Assign && s.Dst.Var == i && !s.Src.Mentions(i) {
			from = p.end(s.Src, down)
		}
	}
	for _, side := range cond.Args {
		p.end(side, !down)
	}
	return line{
		kind: openCounted, init: assign(index, from),
		stmt: test(p.instance(cond, ir.BoolType)), step: assign(index, p.instance(step.Src, ir.IntType)),
	}, true
}
