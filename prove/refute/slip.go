package refute

import (
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// A Slip is one case of a rule with one mistake, in its condition or in its replacement, and no witness. Some slips are
// harmless, so the rule may still be sound.
type Slip struct {
	Rule *syntax.Rule
	Case int    // which case of the original it was
	What string // such as "without `safe(e)`"
}

// Slips returns the [Mutants] of a rule to that depth of macros, and then the rule with each direction turned and with
// each bound off by one.
func Slips(rule *syntax.Rule, depth int) []Slip {
	var slips []Slip
	for _, m := range Mutants(rule, depth) {
		slips = append(slips, Slip{m.Rule, m.Case, m.String()})
	}
	for i, c := range rule.Cases {
		add := func(changed syntax.Case, was, is fmt.Stringer) {
			changed.Witness = nil
			alone := &syntax.Rule{Name: rule.Name, Cases: []*syntax.Case{&changed}}
			slips = append(slips, Slip{alone, i, fmt.Sprintf("with `%s` for `%s`", is, was)})
		}
		conditionSlips(c.If, depth, func(condition *syntax.Formula, was, is fmt.Stringer) {
			changed := *c
			changed.If = condition
			add(changed, was, is)
		})
		for k, action := range c.Actions {
			replacementSlips(action.New, func(list []*syntax.Stmt, was, is fmt.Stringer) {
				changed, replaced := *c, *action
				replaced.New = list
				changed.Actions = withItem(c.Actions, k, &replaced)
				add(changed, was, is)
			})
		}
	}
	return slips
}

// A slipVisitor is given a changed copy of something, and the part of it that changed.
type slipVisitor[T any] func(changed T, was, is fmt.Stringer)

func withItem[T any](list []T, at int, item T) []T {
	list = slices.Clone(list)
	list[at] = item
	return list
}

// offByOne returns a pattern plus one and minus one.
func offByOne(e *ir.Expr) []*ir.Expr {
	switch {
	case e == nil || e.Op == ir.OpConst && e.Type != ir.IntType:
		return nil
	case e.Op == ir.OpConst:
		return []*ir.Expr{ir.IntConst(e.Int() + 1), ir.IntConst(e.Int() - 1)}
	}
	operands := []*ir.Expr{e, ir.IntConst(1)}
	return []*ir.Expr{{Op: ir.OpAdd, Args: operands}, {Op: ir.OpSub, Args: operands}}
}

// conditionSlips visits f with each `dep` changed, and with each literal that it compares off by one.
func conditionSlips(f *syntax.Formula, depth int, visit slipVisitor[*syntax.Formula]) {
	if f == nil {
		return
	}
	if f.Macro != nil && depth > 0 {
		conditionSlips(f.Body, depth-1, visit)
	}
	if f.Dep != nil {
		for _, dep := range depSlips(f.Dep) {
			changed := *f
			changed.Dep = dep
			visit(&changed, f, &changed)
		}
	}
	for i, term := range f.Terms {
		if f.Op != ctl.Atom || !f.IsComparison() || term.Op != ir.OpConst {
			continue
		}
		for _, other := range offByOne(term) {
			changed := *f
			changed.Terms = withItem(f.Terms, i, other)
			visit(&changed, f, &changed)
		}
	}
	for i, arg := range f.Args {
		conditionSlips(arg, depth, func(part *syntax.Formula, was, is fmt.Stringer) {
			changed := *f
			changed.Args = withItem(f.Args, i, part)
			visit(&changed, was, is)
		})
	}
}

// depSlips returns d with its ends swapped, and with each direction turned or limited to a shorter distance.
func depSlips(d *syntax.Dep) (slips []*syntax.Dep) {
	const someDistance = 2
	if d.From != nil || d.To != nil {
		slips = append(slips, &syntax.Dep{Levels: d.Levels, From: d.To, To: d.From})
	}
	for i, level := range d.Levels {
		turned, nearer := level, level
		turned.Less, turned.Greater = level.Greater, level.Less
		nearer.Within = ir.IntConst(someDistance)
		if shorter := offByOne(level.Within); shorter != nil {
			nearer.Within = shorter[1]
		}
		for _, other := range []syntax.DepLevel{turned, nearer} {
			if other != level && (level.Less || level.Greater) {
				slips = append(slips, &syntax.Dep{Levels: withItem(d.Levels, i, other), From: d.From, To: d.To})
			}
		}
	}
	return slips
}

// replacementSlips visits a replacement with each slip in each of its statements, at any depth.
func replacementSlips(list []*syntax.Stmt, visit slipVisitor[[]*syntax.Stmt]) {
	for i, s := range list {
		with := func(changed syntax.Stmt, was, is fmt.Stringer) { visit(withItem(list, i, &changed), was, is) }
		statementSlips(*s, with)
		replacementSlips(s.Body, func(body []*syntax.Stmt, was, is fmt.Stringer) {
			changed := *s
			changed.Body = body
			with(changed, was, is)
		})
		replacementSlips(s.Else, func(body []*syntax.Stmt, was, is fmt.Stringer) {
			changed := *s
			changed.Else = body
			with(changed, was, is)
		})
	}
}

// statementSlips visits s with each bound or substituted value off by one, and with each slip in what it computes.
func statementSlips(s syntax.Stmt, visit slipVisitor[syntax.Stmt]) {
	changed := s
	for _, bound := range []**ir.Expr{&changed.From, &changed.AlsoFrom, &changed.To, &changed.AlsoTo} {
		was := *bound
		for _, other := range offByOne(was) {
			*bound = other
			visit(changed, was, other)
		}
		*bound = was
	}
	for i, sub := range s.Substitutions {
		if sub.Var.Meta == ir.MetaNode {
			continue
		}
		for _, other := range offByOne(sub.With) {
			changed := s
			changed.Substitutions = withItem(s.Substitutions, i, syntax.Substitution{Var: sub.Var, With: other})
			visit(changed, sub, changed.Substitutions[i])
		}
	}
	for _, other := range valueSlips(s.Stmt.Src) {
		changed := s
		changed.Stmt.Src = other
		visit(changed, s.Stmt.Src, other)
	}
}

// nearOperators lists for an operator the one that turns it, and for a comparison also the one that is off by one.
var nearOperators = map[ir.Op][]ir.Op{
	ir.OpLt: {ir.OpGt, ir.OpLe}, ir.OpLe: {ir.OpGe, ir.OpLt}, ir.OpGt: {ir.OpLt, ir.OpGe}, ir.OpGe: {ir.OpLe, ir.OpGt},
	ir.OpAdd: {ir.OpSub}, ir.OpSub: {ir.OpAdd},
}

// valueSlips returns a literal off by one, or an expression with another operator at its top.
func valueSlips(e *ir.Expr) (slips []*ir.Expr) {
	if e == nil || e.Op == ir.OpConst {
		return offByOne(e)
	}
	for _, op := range nearOperators[e.Op] {
		changed := *e
		changed.Op = op
		slips = append(slips, &changed)
	}
	return slips
}
