package gen

import (
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// An Aim is what a rule or a formula looks for in a program. It only guides: whether a program fits is for the
// checker to say.
type Aim struct {
	hints      []hint
	numbers    []int64              // the integers that it names
	sizes      []int64              // the magnitudes of those that may be the length of a loop or the distance of a dependence
	steps      []int64              // the literal steps of its loops
	overlooked []reach              // the nearest dependences that its `within` leaves out
	depth      int                  // of the deepest nest that it asks about
	namedTypes []*ir.Type           // the basic types that it names
	types      map[*ir.Var]*ir.Type // what `type` asks of a metavariable
	defaults   map[*ir.Var]*ir.Expr // of the metavariables, or nil
	folded     map[*ir.Var]bool     // those that `is` evaluates
	features   Features             // those that it names
	loops      bool                 // it asks about loops
	scratch    bool                 // it asks about a local array that an iteration uses for itself

	// These come from a solver's model, or are nil.
	values map[*ir.Var]int64
	space  []span
}

// A reach is a number of iterations of the loop at some depth.
type reach struct {
	depth int
	apart int64
}

// A hint is something to put in a program: statements that fit a pattern, or one of which a predicate holds.
type hint struct {
	stmts     []*syntax.Stmt
	predicate string
	terms     []*ir.Expr
	when      placement
	percent   int // how often
}

// A placement is where a hint goes, as seen from the node of the rule.
type placement int8

const (
	earlier placement = iota - 1
	here
	later
)

func newAim() *Aim { return &Aim{types: map[*ir.Var]*ir.Type{}, folded: map[*ir.Var]bool{}} }

// AtRule returns an aim for each case of a rule.
func AtRule(rule *syntax.Rule) []*Aim {
	var aims []*Aim
	for _, c := range rule.Cases {
		aims = append(aims, atCase(c))
	}
	return aims
}

func atCase(c *syntax.Case) *Aim {
	a := newAim()
	a.defaults = map[*ir.Var]*ir.Expr{}
	for slot, e := range c.Defaults {
		a.defaults[c.Metas[slot]] = e
	}
	for _, action := range c.Actions {
		a.loops = a.loops || action.Kind == syntax.BeforeLoop || action.Kind == syntax.MarkParallel
		if action.OldExpr != nil {
			a.add(hint{predicate: "in", terms: []*ir.Expr{action.OldExpr}, percent: 100})
		} else if action.Old != nil {
			a.add(hint{stmts: action.Old, percent: 100})
		}
		a.noteNumbers(action.NewExpr)
		eachStmt(action.New, a.noteNumbersOf)
	}
	a.noteNumbers(c.Defaults...)
	if c.If != nil {
		a.read(c.If, here, false)
	}
	return a
}

// Numbers returns the integers that the aim names, in order.
func (a *Aim) Numbers() []int64 { return slices.Compact(slices.Sorted(slices.Values(a.numbers))) }

// AtFormula returns the aim of making each part of a formula hold in some places and fail in others.
func AtFormula(f *syntax.Formula) *Aim {
	a := newAim()
	a.read(f, here, false)
	for i := range a.hints {
		a.hints[i].percent = 60
	}
	return a
}

func (a *Aim) read(f *syntax.Formula, when placement, negated bool) {
	switch f.Op {
	case ctl.Atom:
		a.atom(f, when, negated)
	case ctl.Not:
		negated = !negated
	case ctl.EY, ctl.AY, ctl.ES, ctl.AS, ctl.EO, ctl.AO, ctl.EH, ctl.AH, ctl.FollowedBy:
		when = earlier
	case ctl.EX, ctl.AX, ctl.EU, ctl.AU, ctl.EW, ctl.AW, ctl.EF, ctl.AF, ctl.EG, ctl.AG, ctl.PrecededBy:
		when = later
	}
	for i, arg := range f.Args {
		a.read(arg, when, negated != (f.Op == ctl.Implies && i == 0))
	}
}

func (a *Aim) atom(f *syntax.Formula, when placement, negated bool) {
	c := hint{predicate: f.Name, terms: f.Terms, when: when, percent: 75}
	if negated {
		c.percent = 20
	}
	for _, term := range f.Terms {
		a.note(term)
	}
	if f.Dep != nil {
		a.depth = max(a.depth, len(f.Dep.Levels))
		for depth, level := range f.Dep.Levels {
			a.noteNumbers(level.Within)
			if most, ok := a.byDefault(level.Within); ok && 0 <= most && most < longestSpan {
				a.overlooked = append(a.overlooked, reach{min(depth, deepestNest-1), most + 1})
			}
		}
	}
	switch {
	case f.Macro != nil && f.Macro.Standard && slices.Contains(loopMacros, f.Name), f.Dep != nil:
		a.loops = true
	case f.Macro != nil:
		a.read(f.Body, when, negated)
	case f.Stmt != nil:
		c.stmts = []*syntax.Stmt{f.Stmt}
		a.add(c)
	case f.Type != nil && !negated:
		a.noteType(f.Type)
		if f.Terms[0].Op == ir.OpVar {
			a.types[f.Terms[0].Var] = f.Type
		}
	case f.Name == "scratch":
		a.scratch = true
		a.features |= Arrays
	case f.Name == "is":
		f.Terms[1].Walk(func(e *ir.Expr) { a.folded[e.Var] = true })
	case f.Name == "value" || f.Name == "may_point":
		c.when = earlier
		a.add(c)
	case slices.Contains(instantiable, f.Name):
		a.add(c)
	}
}

// instantiable are the predicates about a node's own statement that an instantiator can make true.
var instantiable = []string{"def", "may_def", "use", "computes", "takes_address", "call", "calls_itself", "loads", "stores"}

// loopMacros are the standard macros whose bodies say how a loop looks in a way that is of no help in making one.
var loopMacros = []string{"loop", "inside", "nested", "perfect", "induction", "invariant", "counted"}

func (a *Aim) add(c hint) {
	const mostHints = 200 // macros can make a condition huge
	if len(a.hints) == mostHints {
		return
	}
	a.hints = append(a.hints, c)
	for _, term := range c.terms {
		a.note(term)
	}
	eachStmt(c.stmts, func(s *syntax.Stmt) {
		a.note(s.Stmt.Dst)
		a.note(s.Stmt.Src)
		a.noteNumbers(s.From, s.To, s.Step)
		a.loops = a.loops || isLoop(s)
		a.features |= featuresOfStmt(ir.Stmt{Kind: s.Stmt.Kind})
		if s.Step != nil && s.Step.Op == ir.OpConst && s.Step.Int() != 0 && abs(s.Step.Int()) <= longestSpan {
			a.steps = append(a.steps, abs(s.Step.Int()))
		}
	})
	a.depth = max(a.depth, len(firstNest(c.stmts)))
	a.features |= map[string]Features{
		"takes_address": Pointers, "may_point": Pointers, "loads": Pointers, "stores": Pointers, "call": Calls,
		"calls_itself": Calls,
	}[c.predicate]
}

func (a *Aim) note(pattern *ir.Expr) {
	pattern.Walk(func(e *ir.Expr) {
		switch {
		case e.Op == ir.OpConst && e.Type == ir.IntType:
			a.noteNumber(e.Int())
		case e.Op == ir.OpConst && e.Type.Kind != ir.Bool, e.Op == ir.OpConvert:
			a.noteType(e.Type)
		case e.Op == ir.OpIndex:
			a.features |= Arrays
		case e.Op == ir.OpDeref || e.Op == ir.OpAddr:
			a.features |= Pointers
		}
	})
}

// noteNumbersOf notes the integers in a statement of a replacement.
func (a *Aim) noteNumbersOf(s *syntax.Stmt) {
	a.noteNumbers(s.Stmt.Dst, s.Stmt.Src, s.From, s.AlsoFrom, s.To, s.AlsoTo, s.Step)
	for _, substitution := range s.Substitutions {
		a.noteNumbers(substitution.With)
	}
}

func (a *Aim) noteNumbers(exprs ...*ir.Expr) {
	for _, e := range exprs {
		e.Walk(func(part *ir.Expr) {
			if v, ok := a.byDefault(part); ok {
				a.noteNumber(v)
			}
		})
	}
}

// byDefault returns the value of a pattern that is made of integers and of metavariables that have a default.
func (a *Aim) byDefault(e *ir.Expr) (value int64, ok bool) {
	switch {
	case e == nil:
		return 0, false
	case e.Op == ir.OpConst:
		return e.Int(), e.Type == ir.IntType
	case e.Op == ir.OpVar:
		return a.byDefault(a.defaults[e.Var])
	case e.Op != ir.OpAdd && e.Op != ir.OpSub && e.Op != ir.OpMul:
		return 0, false
	}
	x, hasX := a.byDefault(e.Args[0])
	y, hasY := a.byDefault(e.Args[1])
	return map[ir.Op]int64{ir.OpAdd: x + y, ir.OpSub: x - y, ir.OpMul: x * y}[e.Op], hasX && hasY
}

func (a *Aim) noteNumber(v int64) {
	if !slices.Contains(a.numbers, v) {
		a.numbers = append(a.numbers, v)
	}
	if size := abs(v); 2 <= size && size <= longestSpan && !slices.Contains(a.sizes, size) {
		a.sizes = append(a.sizes, size)
	}
}

func (a *Aim) noteType(t *ir.Type) {
	a.features |= featuresOfType(t)
	for t.Elem != nil {
		t = t.Elem
	}
	if isBasic(t) {
		a.namedTypes = append(a.namedTypes, t)
	}
}
