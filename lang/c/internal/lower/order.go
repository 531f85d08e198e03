package lower

import (
	"cmp"
	"slices"

	"transcheck/ir"
	"transcheck/ir/libc"
	"transcheck/lang/c/internal/tree"
)

// This file finds the operands whose order of evaluation C leaves open and may matter (C11 6.5, paragraphs 2 and 3).
// The graph has one order, so a function with such operands gets a caveat.

// An objectSet holds objects by their numbers, modulo its size. So it may hold too many, and never too few.
type objectSet [4]uint64

func (s *objectSet) add(number int) { s[number/64%len(s)] |= 1 << (number % 64) }

func (s *objectSet) addAll(t objectSet) {
	for i := range s {
		s[i] |= t[i]
	}
}

func (s objectSet) meets(t objectSet) bool { return s[0]&t[0]|s[1]&t[1]|s[2]&t[2]|s[3]&t[3] != 0 }

// output is the number that stands for the program's output.
const output = 0

// locations is what something reads, or what it writes.
type locations struct {
	statics, locals objectSet
	// A pointer may lead to one of the statics, or to one of the locals.
	staticEscapes, localEscapes bool
	throughPointer              bool
}

func (l *locations) addAll(m locations) {
	l.statics.addAll(m.statics)
	l.locals.addAll(m.locals)
	l.staticEscapes = l.staticEscapes || m.staticEscapes
	l.localEscapes = l.localEscapes || m.localEscapes
	l.throughPointer = l.throughPointer || m.throughPointer
}

func (l locations) meets(m locations) bool {
	return l.statics.meets(m.statics) || l.locals.meets(m.locals) ||
		l.throughPointer && (m.throughPointer || m.staticEscapes || m.localEscapes) ||
		m.throughPointer && (l.staticEscapes || l.localEscapes)
}

// A summary is the effects of an expression or a function.
type summary struct{ reads, writes locations }

func (s *summary) addAll(t summary) {
	s.reads.addAll(t.reads)
	s.writes.addAll(t.writes)
}

func (s summary) conflicts(t summary) bool {
	return s.writes.meets(t.writes) || s.writes.meets(t.reads) || t.writes.meets(s.reads)
}

// anything is what an outside function may touch.
var anything = locations{statics: objectSet{1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1}, throughPointer: true}

// summaries finds the effects of expressions.
type summaries struct {
	unit    *unit
	numbers map[*tree.Object]int
	funcs   map[*tree.Func]summary
	exprs   map[*tree.Expr]summary
	calls   func(*tree.Func) // is told of each call, while funcs is being found
}

// summarise finds the effects of each function, with those of its callees.
func summarise(u *unit) *summaries {
	s := &summaries{unit: u, numbers: map[*tree.Object]int{}, funcs: map[*tree.Func]summary{}}
	callers := map[*tree.Func][]*tree.Func{}
	for _, fn := range u.File.Funcs {
		s.calls = func(callee *tree.Func) { callers[callee] = append(callers[callee], fn) }
		all := summary{anything, anything}
		if fn.Whole == nil {
			all = summary{}
			s.addStmt(&all, fn.Body)
		}
		for _, l := range []*locations{&all.reads, &all.writes} {
			l.locals, l.localEscapes = objectSet{}, false
		}
		s.funcs[fn] = all
	}
	for todo := slices.Clone(u.File.Funcs); len(todo) > 0; todo = todo[1:] {
		for _, caller := range callers[todo[0]] {
			grown := s.funcs[caller]
			grown.addAll(s.funcs[todo[0]])
			if grown != s.funcs[caller] {
				s.funcs[caller], todo = grown, append(todo, caller)
			}
		}
	}
	s.calls, s.exprs = func(*tree.Func) {}, map[*tree.Expr]summary{}
	return s
}

func (s *summaries) addStmt(all *summary, body *tree.Stmt) {
	body.Walk(func(stmt *tree.Stmt) { stmt.Exprs(func(e *tree.Expr) { s.addValue(all, e) }) })
}

// of returns the effects of evaluating e.
func (s *summaries) of(e *tree.Expr) (all summary) {
	s.addValue(&all, e)
	return all
}

func (s *summaries) addValue(all *summary, e *tree.Expr) {
	if !e.HasEffects || s.exprs == nil {
		s.addForm(all, e)
		return
	}
	own, known := s.exprs[e]
	if !known {
		s.addForm(&own, e)
		s.exprs[e] = own
	}
	all.addAll(own)
}

func (s *summaries) addForm(all *summary, e *tree.Expr) {
	switch {
	case e.Constant:
	case e.Kind != tree.Paren && e.Unmodelled() != "" && e.HasEffects:
		all.addAll(summary{anything, anything})
		for _, m := range mentions(e) {
			s.addObject(&all.reads, m.object)
		}
	case e.Changes():
		s.addPath(all, e.Kids[0])
		s.addPlace(&all.writes, e.Kids[0])
		s.addValues(all, e.Kids[1:])
	case e.Kind == tree.Unary && e.Op == "&":
		s.addPath(all, e.Kids[0])
	case e.IsPlace():
		s.addPath(all, e)
		if e.Type.Kind != tree.ArrayType && e.Type.Kind != tree.FuncType {
			s.addPlace(&all.reads, e)
		}
	default:
		if e.Kind == tree.Call {
			s.addCall(all, e)
		}
		s.addValues(all, e.Kids)
		s.addValues(all, e.Extents)
		s.addStmt(all, e.Body)
	}
}

func (s *summaries) addValues(all *summary, exprs []*tree.Expr) {
	for _, e := range exprs {
		s.addValue(all, e)
	}
}

// addPath adds the effects of finding where a place lies.
func (s *summaries) addPath(all *summary, e *tree.Expr) {
	switch e = e.Bare(); {
	case !e.IsPlace():
		s.addValue(all, e)
	case e.Holder() != nil:
		s.addPath(all, e.Holder())
		s.addValues(all, e.Kids[1:])
	default:
		s.addValues(all, e.Kids)
	}
}

func (s *summaries) addPlace(l *locations, e *tree.Expr) {
	if root := e.Root(); root != nil {
		s.addObject(l, root)
	} else {
		l.throughPointer = true
	}
}

func (s *summaries) addObject(l *locations, o *tree.Object) {
	if s.numbers[o] == 0 {
		s.numbers[o] = len(s.numbers) + 1
	}
	switch {
	case o.Storage == tree.Local || o.Storage == tree.Param:
		l.locals.add(s.numbers[o])
		l.localEscapes = l.localEscapes || o.Escapes
	case o.Storage == tree.Static && !s.unit.globals[o].Const:
		l.statics.add(s.numbers[o])
		l.staticEscapes = l.staticEscapes || o.Escapes || o.External
	}
}

func (s *summaries) addCall(all *summary, e *tree.Expr) {
	o, library := e.Callee(), libraryFunction(e)
	switch {
	case library != nil:
		for i, arg := range e.Kids[1:] {
			if use := library.Use(i); arg.Type.Decayed().Kind == tree.PointerType && arg.Bare().Kind != tree.String {
				all.reads.throughPointer = true
				all.writes.throughPointer = all.writes.throughPointer || use != libc.Reads && use != libc.Stream
			}
		}
		if library.Output {
			all.writes.statics.add(output)
		}
		if library.SetsErrno && s.unit.File.Errno != nil {
			s.addObject(&all.writes, s.unit.File.Errno)
		}
	case o != nil && o.Func != nil:
		s.calls(o.Func)
		all.addAll(s.funcs[o.Func])
	case builtinOf(e) == "":
		all.addAll(summary{anything, anything})
	}
}

// orderMatters reports whether that of some operands of e may, and if so gives the function a caveat.
func (r *reader) orderMatters(e *tree.Expr, operands ...*tree.Expr) bool {
	if len(operands) < 2 || r.folds || !slices.ContainsFunc(operands, func(e *tree.Expr) bool { return e.HasEffects }) {
		return false
	}
	var before summary
	for _, operand := range operands {
		own := r.unit.summaries.of(operand)
		if own.conflicts(before) {
			r.orderCaveat(e)
			return true
		}
		before.addAll(own)
	}
	return false
}

func (r *reader) orderCaveat(e *tree.Expr) {
	text := "C leaves open the order in which `" + e.Words() + "` evaluates its operands"
	r.caveat(text)
	if part := cmp.Or(r.host, r.part); part != nil {
		part.OpenOrder = text
	}
}

// checkAssignment gives the function a caveat if finding the target of an assignment and evaluating its right side
// may affect each other, or if either changes the target.
func (r *reader) checkAssignment(e *tree.Expr) {
	target, source := e.Kids[0], e.Kids[1]
	if r.folds || !target.HasEffects && !source.HasEffects {
		return
	}
	s := r.unit.summaries
	var path summary
	var stored locations
	s.addPath(&path, target)
	s.addPlace(&stored, target)
	twice := false
	visitUnsequenced(source, func(change *tree.Expr) {
		var changed locations
		s.addPlace(&changed, change.Kids[0])
		twice = twice || changed.meets(stored) && r.mayBeSamePlace(change.Kids[0], target) && !storesAlike(e, change)
	})
	visitUnsequenced(target, func(change *tree.Expr) { // as in `a[a[0]++] = 1`
		x, y := change.Kids[0].Bare(), target.Bare()
		twice = twice || x.Kind == tree.Index && y.Kind == tree.Index && x.Kids[0].Words() == y.Kids[0].Words()
	})
	if twice || path.conflicts(s.of(source)) {
		r.orderCaveat(e)
	}
}

// mayBeSamePlace reports false if two places have other types of numbers, or lie in other members of one structure.
func (r *reader) mayBeSamePlace(x, y *tree.Expr) bool {
	if r.unit.File.Dialect.Untyped {
		return true
	}
	if s, t := x.Type, y.Type; s.Kind == tree.NumberType && t.Kind == tree.NumberType {
		c, d := numberType(s.Number).Class(), numberType(t.Number).Class()
		if c != d && c != ir.Bytes && d != ir.Bytes {
			return false
		}
	}
	m, n := innermostMember(x), innermostMember(y)
	return m == nil || n == nil || m == n || m.Record != n.Record
}

func innermostMember(place *tree.Expr) *tree.Member {
	for ; place != nil; place = place.Holder() {
		if place = place.Bare(); place.Kind == tree.Select {
			return place.Member
		}
	}
	return nil
}

// storesAlike reports whether two assignments are links of a chain such as `a[i] = a[j] = 0`, whose places are
// written differently. Should those be the same, the order of the stores makes no difference.
func storesAlike(outer, inner *tree.Expr) bool {
	if outer.Kids[0].Words() == inner.Kids[0].Words() {
		return false
	}
	for e := outer; e.Kind == tree.Assign && e.Op == ""; e = e.Kids[1].Bare() {
		if e.Kids[1].Bare() == inner {
			return inner.Kind != tree.Postfix
		}
	}
	return false
}

// visitUnsequenced visits the assignments in e that may not be done when its value is known.
func visitUnsequenced(e *tree.Expr, visit func(*tree.Expr)) {
	if !e.HasEffects || e.Kind == tree.Call {
		return
	}
	if e.Changes() {
		visit(e)
	}
	for i, kid := range e.Kids {
		if i > 0 || e.Kind != tree.Choice && e.Op != "," && e.Op != "&&" && e.Op != "||" {
			visitUnsequenced(kid, visit)
		}
	}
}

// settled returns v in a form that later steps cannot change.
func (r *reader) settled(v value) value {
	if v.expr.Op == ir.OpConst || v.expr.Type.Kind == ir.Pointer && initialValue(v.expr) != nil ||
		v.expr.Var != nil && v.expr.Var.Constant() != nil {
		return v
	}
	return r.keep(v)
}
