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
	numbers    []int64              // the literals that it names
	far        int64                // the least distance that its `dep(… within c)` overlooks, or 0
	namedTypes []*ir.Type           // the basic types that it names
	types      map[*ir.Var]*ir.Type // what `type` asks of a metavariable
	folded     map[*ir.Var]bool     // those that `is` evaluates
	features   Features             // those that it names
	loops      bool                 // it asks about loops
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
		a := newAim()
		for _, action := range c.Actions {
			a.loops = a.loops || action.Kind == syntax.BeforeLoop
			if action.OldExpr != nil {
				a.add(hint{predicate: "in", terms: []*ir.Expr{action.OldExpr}, percent: 100})
			} else if action.Old != nil {
				a.add(hint{stmts: action.Old, percent: 100})
			}
		}
		if c.If != nil {
			a.read(c.If, here, false)
		}
		aims = append(aims, a)
	}
	return aims
}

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
		for _, level := range f.Dep.Levels {
			if c := level.Within; c != nil && c.Op == ir.OpConst {
				a.far = max(a.far, c.Int()+1)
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
	var note func(list []*syntax.Stmt)
	note = func(list []*syntax.Stmt) {
		for _, s := range list {
			a.note(s.Stmt.Dst)
			a.note(s.Stmt.Src)
			a.loops = a.loops || s.Form == syntax.For || s.Form == syntax.While
			a.features |= featuresOfStmt(ir.Stmt{Kind: s.Stmt.Kind})
			note(s.Body)
			note(s.Else)
		}
	}
	note(c.stmts)
	a.features |= map[string]Features{
		"takes_address": Pointers, "may_point": Pointers, "loads": Pointers, "stores": Pointers, "call": Calls,
		"calls_itself": Calls,
	}[c.predicate]
}

func (a *Aim) note(pattern *ir.Expr) {
	pattern.Walk(func(e *ir.Expr) {
		switch {
		case e.Op == ir.OpConst && e.Type == ir.IntType:
			a.numbers = append(a.numbers, e.Int())
		case e.Op == ir.OpConst && e.Type.Kind != ir.Bool, e.Op == ir.OpConvert:
			a.noteType(e.Type)
		case e.Op == ir.OpIndex:
			a.features |= Arrays
		case e.Op == ir.OpDeref || e.Op == ir.OpAddr:
			a.features |= Pointers
		}
	})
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
