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
	lastStep    *ir.Expr    // and its step
	pending     int         // the branches that it has opened and not closed

	places       []*ir.Expr                // those in the values of the metavariables
	presets      []ir.Stmt                 // the assignments that are to go before all that it adds
	progress     map[*syntax.Stmt]progress // of each `while` pattern that is meant to end
	innermost    progress                  // of the one around the place where it writes
	hazard       *ir.Expr                  // or nil
	emptyPercent int                       // of the blocks that are not alone in a body
	rehearsing   bool                      // it binds metavariables, and leaves out blocks
}

func (w *writer) instantiator() *instantiator {
	return &instantiator{
		writer: w, bound: map[*ir.Var]*ir.Expr{}, stmts: map[*ir.Var][]line{}, progress: map[*syntax.Stmt]progress{},
		emptyPercent: pick(w, 10, 30, 80),
	}
}

// instantiate adds the hints in their order, with other statements between them.
func (w *writer) instantiate() {
	p, hints := w.instantiator(), slices.Clone(w.aim.hints)
	if w.chance(30) {
		w.Shuffle(len(hints), func(i, j int) { hints[i], hints[j] = hints[j], hints[i] })
	}
	slices.SortStableFunc(hints, func(a, b hint) int { return int(a.when - b.when) })
	if slices.ContainsFunc(hints, func(c hint) bool { return anyStmt(c.stmts, isRegion) }) {
		p.chooseHazard(30 - 20*min(w.aim.depth, 1))
	} else {
		p.chooseHazard(8)
	}
	for _, c := range hints {
		eachStmt(c.stmts, func(s *syntax.Stmt) {
			if s.Form == syntax.While && w.chance(90) {
				p.bindTest(s)
			}
		})
	}
	start := len(w.lines)
	sparse := max(1, len(hints)/6)
	for i, c := range hints {
		if c.percent < 100 && !w.chance(c.percent/sparse) {
			continue
		}
		if i == 0 || c.when != here || hints[i-1].when != here || w.chance(20) {
			w.filler(w.IntN(3))
			if p.hazard != nil && i > 0 && w.chance(50) {
				p.hazardBlock()
			}
		}
		p.hint(c)
		if p.pending > 0 && w.chance(30) {
			p.closeBranch()
		}
	}
	for p.pending > 0 {
		p.closeBranch()
	}
	w.insert(start, func() {
		for _, s := range p.presets {
			w.add(s)
		}
	})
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
		p.plant(c.stmts)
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
