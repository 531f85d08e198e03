package gen

// A pattern with blocks is planted as it is written, in three steps. The tests of its `while` loops are bound first, so
// that the loops mostly end. A rehearsal then binds the other metavariables. Last come the blocks, which can now read and
// change the places that the rest of the pattern holds.

import (
	"cmp"
	"slices"

	"transcheck/ir"
	"transcheck/trans/syntax"
)

// anyStmt reports whether test is true of a statement of a pattern, at any depth.
func anyStmt(list []*syntax.Stmt, test func(*syntax.Stmt) bool) bool {
	return slices.ContainsFunc(list, func(s *syntax.Stmt) bool { return test(s) || anyStmt(s.Body, test) || anyStmt(s.Else, test) })
}

// eachStmt visits the statements of a pattern, each before those within it.
func eachStmt(list []*syntax.Stmt, visit func(*syntax.Stmt)) {
	anyStmt(list, func(s *syntax.Stmt) bool {
		visit(s)
		return false
	})
}

func isLoop(s *syntax.Stmt) bool { return s.Form == syntax.For || s.Form == syntax.While }

func isRegion(s *syntax.Stmt) bool { return s.Form == syntax.Named }

// plant adds statements that fit a pattern.
func (p *instantiator) plant(pattern []*syntax.Stmt) {
	if anyStmt(pattern, isRegion) {
		length, pending := len(p.lines), p.pending
		p.rehearsing = true
		p.sequence(pattern)
		p.rehearsing = false
		p.lines = p.lines[:length]
		p.pending = pending
	}
	p.sequence(pattern)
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

// A progress is how a `while` loop comes to its end.
type progress struct {
	counter *ir.Expr // the variable that its test reads
	by      int64    // what the blocks of its body add to that; 0 if the pattern has a step of its own
}

// bindTest binds the metavariables in the test of a `while` pattern, such that counting makes it false.
func (p *instantiator) bindTest(s *syntax.Stmt) {
	cond, counter := s.Stmt.Src, p.counters()[len(p.progress)%deepestNest].Ref
	if cond.Op == ir.OpVar && cond.Var.Meta == ir.MetaExpr && p.bound[cond.Var] == nil {
		p.bind(cond.Var, ir.Binary(ir.OpLt, counter, p.limit(counter)))
		p.progress[s] = progress{counter, 1}
		if p.hazard != nil || p.chance(30) {
			p.presets = append(p.presets, assign(counter, p.rangeEnd(false)))
		}
		return
	}
	var index *ir.Var
	cond.Walk(func(e *ir.Expr) {
		if e.Op == ir.OpVar && e.Var.Meta == ir.MetaVar && (index == nil || assigns(s.Body, e.Var) && !assigns(s.Body, index)) {
			index = e.Var
		}
	})
	if index == nil || len(cond.Args) != 2 || cond.Any(func(e *ir.Expr) bool { return e.Op.IsPlace() && e.Op != ir.OpVar }) {
		return
	}
	if p.bound[index] == nil {
		p.bindVariable(index, counter)
	}
	cond.Walk(func(e *ir.Expr) { p.bindLimit(e, p.bound[index]) })
	how := progress{counter: p.bound[index]}
	switch isLess := cond.Op == ir.OpLt || cond.Op == ir.OpLe; {
	case assigns(s.Body, index):
	case isLess == cond.Args[0].Mentions(index):
		how.by = 1
	default:
		how.by = -1
	}
	p.progress[s] = how
}

func assigns(list []*syntax.Stmt, v *ir.Var) bool {
	return anyStmt(list, func(s *syntax.Stmt) bool { return s.Stmt.Dst != nil && s.Stmt.Dst.Var == v })
}

// bindLimit binds e, if it is a free metavariable, to something that a counter may be compared with.
func (p *instantiator) bindLimit(e, counter *ir.Expr) {
	switch _, isGiven := p.aim.values[e.Var]; {
	case e.Op != ir.OpVar || p.bound[e.Var] != nil:
	case e.Var.Meta == ir.MetaVar:
		p.bindVariable(e.Var, p.size())
	case e.Var.Meta == ir.MetaExpr && !isGiven:
		p.bind(e.Var, p.limit(counter))
	}
}

// limit returns the end of a count. Now and then it may fault, or moves with the counter.
func (p *instantiator) limit(counter *ir.Expr) *ir.Expr {
	switch {
	case p.hazard != nil:
		return p.hazardous(ir.IntType)
	case p.features.has(Division) && p.chance(20):
		return ir.Binary(ir.OpDiv, p.size(), pick(p.writer, p.variable(ir.IntType), counter))
	case p.features.has(Arrays) && p.chance(15):
		return ir.Index(p.variable(arrayType(ir.IntType, 1)), counter)
	case p.chance(12):
		return ir.Binary(ir.OpSub, p.size(), counter)
	}
	return p.rangeEnd(true)
}

func (p *instantiator) while(s *syntax.Stmt) {
	p.open(openWhile, p.instance(s.Stmt.Src, ir.BoolType))
	indices, around := p.indices, p.innermost
	p.innermost = p.progress[s]
	if counter := p.innermost.counter; counter != nil && counter.Type == ir.IntType {
		p.indices = append(slices.Clip(indices), counter.Var)
	}
	p.sequence(s.Body)
	p.indices = indices
	p.innermost = around
	p.mark(end)
}

// region adds what a stmt or block metavariable stands for. Unless it is alone in its body, a block may be empty.
func (p *instantiator) region(v *ir.Var, alone bool) {
	if p.rehearsing {
		return
	}
	if lines, isBound := p.stmts[v]; isBound && v.Meta != ir.MetaAny {
		p.lines = append(p.lines, lines...)
		return
	}
	start := len(p.lines)
	switch {
	case v.Meta == ir.MetaStmt:
		p.add(p.statement())
	case p.hazard != nil && p.chance(85-25*p.aim.depth):
		p.hazardBlock()
	case p.aim.scratch && p.features.has(Arrays) && p.chance(60):
		p.scratchElement()
	case !alone && p.chance(p.emptyPercent):
	case p.space != nil && len(p.indices) > 0 && p.features.has(Arrays) && p.chance(45):
		p.add(p.recurrence())
	case len(p.indices) > 0 && p.chance(18):
		p.temporary()
	case len(p.indices) == 1 && p.chance(12):
		p.nest()
	case p.features.has(Loops) && p.chance(5-2*len(p.indices)):
		p.endlessLoop()
	case len(p.places) > 0 && p.chance(45-12*len(p.indices)):
		p.touch(pick(p.writer, p.places...))
		p.filler(1)
	default:
		p.block()
	}
	if how := p.innermost; how.by != 0 && v.Meta != ir.MetaStmt && p.hazard == nil && p.chance(70) {
		p.add(assign(how.counter, plus(how.counter, how.by)))
	}
	p.stmts[v] = slices.Clone(p.lines[start:])
}

// temporary adds an assignment to a variable, which may be the index of another loop, and mostly a use of it.
func (p *instantiator) temporary() {
	t := p.variable(p.mainType)
	if p.chance(50) {
		t = p.nextIndex().Ref
	}
	p.add(assign(t, p.expr(t.Type, p.IntN(2))))
	p.places = append(p.places, t, t)
	switch {
	case p.chance(25):
	case p.features.has(Arrays) && t.Type == p.mainType:
		p.add(assign(p.element(t.Type), t))
	default:
		p.evaluate(t)
	}
}

// scratchElement adds a store to an element of a local array, and then a use of that element or of another.
func (p *instantiator) scratchElement() {
	array := p.declare("scratch", "uv", arrayType(p.mainType, 1))[0].Ref
	element := p.elementOf(array)
	p.presets = append(p.presets, declaration(array))
	p.define(element)
	p.filler(1)
	p.evaluate(pick(p.writer, element, element, element, p.elementOf(array)))
}

// touch adds a statement that reads or changes a place, by its name or through a pointer.
func (p *instantiator) touch(place *ir.Expr) {
	if p.features.has(Pointers) && place.Op == ir.OpVar && isBasic(place.Type) && p.chance(50) {
		pointer := p.variable(ir.PointerTo(place.Type))
		p.presets = append(p.presets, assign(pointer, addressOf(place)))
		place = unary(ir.OpDeref, place.Type, pointer)
	}
	switch {
	case place.Type == ir.IntType && p.chance(25):
		p.add(assign(place, plus(place, pick[int64](p.writer, 1, -1))))
	case p.chance(45):
		p.define(place)
	default:
		p.evaluate(place)
	}
}

// end returns the value of a pattern that is one end of a loop's range.
func (p *instantiator) end(pattern *ir.Expr, upper bool) *ir.Expr {
	if pattern.Op == ir.OpVar && pattern.Var.Meta != ir.MetaVar && p.bound[pattern.Var] == nil {
		last := &p.last[0]
		if upper {
			last = &p.last[1]
		}
		if *last == nil || p.space != nil || p.chance(20+50*len(p.indices)) { // neighbours mostly have one range
			*last = p.rangeEnd(upper)
		}
		switch {
		case p.hazard != nil && upper && len(p.indices) == 0 && p.chance(50): // the loop does not reach the fault
			*last = ir.IntConst(-1)
		case p.hazard != nil && p.chance(20+30*len(p.indices)):
			*last = p.hazardous(ir.IntType)
		case upper && p.chance(3): // the bound moves with an index
			*last = ir.Binary(ir.OpSub, *last, p.nextIndex().Ref)
		}
		_, isGiven := p.aim.values[pattern.Var]
		if (pattern.Var.Meta != ir.MetaConst || (*last).Op == ir.OpConst) && (!isGiven || p.space != nil) {
			return p.bind(pattern.Var, *last)
		}
	}
	return p.instance(pattern, ir.IntType)
}

func (p *instantiator) index(v *ir.Var) *ir.Expr {
	if p.bound[v] == nil {
		i := p.nextIndex()
		if len(p.indices) == 0 && p.chance(40) {
			i = p.counters()[1]
		}
		return p.bind(v, i.Ref)
	}
	return p.bound[v]
}

// stepOf returns a value for the metavariable that is the step of a `for` pattern.
func (p *instantiator) stepOf(s *syntax.Stmt) int64 {
	if given := p.aim.values[s.Step.Var]; given != 0 && p.chance(followPercent) {
		return given
	}
	size := pick[int64](p.writer, 1, 1, 1, 1, 2, 3)
	if p.space != nil {
		size = p.spanHere().step
	}
	if len(p.aim.sizes) > 0 && p.chance(8) {
		size = pick(p.writer, p.aim.sizes...) + pick[int64](p.writer, -1, 0, 1)
	}
	if s.Signed && p.chance(25) {
		return -size
	}
	return size
}

func (p *instantiator) forHeader(s *syntax.Stmt) line {
	by, down := ir.IntConst(1), s.Down
	if s.Step != nil {
		if s.Step.Op == ir.OpVar && p.bound[s.Step.Var] == nil {
			if p.lastStep == nil || len(p.indices) > 0 || !s.Signed || p.chance(25) { // neighbours mostly have one step
				p.lastStep = ir.IntConst(p.stepOf(s))
			}
			p.bind(s.Step.Var, p.lastStep)
		}
		by = cmp.Or(p.bound[s.Step.Var], p.instance(s.Step, ir.IntType))
	}
	if s.Signed && by.Op == ir.OpConst && by.Int() < 0 {
		by, down = ir.IntConst(-by.Int()), true
	}
	return counted(p.index(s.Var), p.end(s.From, down), p.end(s.To, !down), by, down)
}
