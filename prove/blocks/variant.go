package blocks

// This file splits the matches of a case into variants, which are proved one by one. A variant says which var
// metavariables stand for one variable, and which way each `for … by s` counts.

import (
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/trans/syntax"
)

// A variant is some of the matches of a case.
type variant struct {
	// classes partitions the var metavariables. Those that no statement of the rule changes may share a variable even
	// across classes, since nothing then depends on whether they do.
	classes    [][]*ir.Var
	directions []direction
}

// A direction says whether a step is positive.
type direction struct {
	step  *ir.Expr
	rises bool
}

const maxVariants = 256

func (v variant) falls(step *ir.Expr) bool {
	if step.Op == ir.OpConst {
		return step.Int() < 0
	}
	return slices.ContainsFunc(v.directions, func(d direction) bool { return d.step.Equal(step) && !d.rises })
}

// classOf returns the metavariables that stand for the same variable as x; of any other kind, x alone.
func (v variant) classOf(x *ir.Var) []*ir.Var {
	for _, class := range v.classes {
		if slices.Contains(class, x) {
			return class
		}
	}
	return []*ir.Var{x}
}

// String returns what sets the variant apart; it is empty for the only one.
func (v variant) String() string {
	var parts []string
	for _, d := range v.directions {
		if d.step.Op != ir.OpVar && slices.ContainsFunc(v.directions, func(e direction) bool { return d.step.Mentions(e.step.Var) }) {
			continue
		}
		parts = append(parts, d.step.String()+map[bool]string{true: " > 0", false: " < 0"}[d.rises])
	}
	for _, class := range v.classes {
		for _, x := range class[1:] {
			parts = append(parts, x.Name+" is "+class[0].Name)
		}
	}
	return strings.Join(parts, " and ")
}

// eachStatement visits the statements of a list, and those within them.
func eachStatement(list []*syntax.Stmt, visit func(*syntax.Stmt)) {
	for _, s := range list {
		visit(s)
		eachStatement(s.Body, visit)
		eachStatement(s.Else, visit)
	}
}

func (p *prover) statements() []*syntax.Stmt {
	return slices.Concat(p.rule.Actions[0].Old, p.rule.Actions[0].New)
}

// isAssigned reports whether a statement that the rule writes out assigns x.
func (p *prover) isAssigned(x *ir.Var) (found bool) {
	eachStatement(p.statements(), func(s *syntax.Stmt) {
		found = found || s.Form == syntax.For && s.Var == x || isVariable(s.Stmt.Dst) && s.Stmt.Dst.Var == x
	})
	return found
}

// isChanged reports whether a statement of the rule assigns or replaces x, or a substitution may make a block assign it.
func (p *prover) isChanged(x *ir.Var) bool {
	found := p.isAssigned(x)
	eachStatement(p.statements(), func(s *syntax.Stmt) {
		for _, sub := range s.Substitutions {
			found = found || sub.Var == x || isVariable(sub.With) && sub.With.Var == x
		}
	})
	return found
}

func (p *prover) variants() ([]variant, error) {
	partitions, err := p.partitions()
	if err != nil {
		return nil, err
	}
	var all []variant
	for _, classes := range partitions {
		all = append(all, variant{classes: classes})
	}
	var steps []*ir.Expr
	eachStatement(p.statements(), func(s *syntax.Stmt) {
		if s.Signed && s.Step.Op != ir.OpConst && !slices.ContainsFunc(steps, s.Step.Equal) {
			steps = append(steps, s.Step)
		}
	})
	for _, step := range steps {
		if len(all) > maxVariants {
			return nil, errTooLarge
		}
		var split []variant
		for _, v := range all {
			for _, rises := range [...]bool{true, false} {
				split = append(split, variant{v.classes, append(slices.Clip(v.directions), direction{step, rises})})
			}
		}
		all = split
	}
	return all, nil
}

// partitions returns each way in which the var metavariables may share variables, as far as it matters.
func (p *prover) partitions() ([][][]*ir.Var, error) {
	vars := slices.DeleteFunc(slices.Clone(p.rule.Metas), func(x *ir.Var) bool { return x.Meta != ir.MetaVar })
	matters := func(x *ir.Var) bool {
		return p.isChanged(x) || slices.ContainsFunc(vars, func(y *ir.Var) bool { return x != y && p.facts.Same(x, y) })
	}
	ordered := slices.Concat(filter(vars, matters), filter(vars, func(x *ir.Var) bool { return !matters(x) }))
	partitions := [][][]*ir.Var{nil}
	for _, x := range ordered {
		var longer [][][]*ir.Var
		for _, classes := range partitions {
			longer = append(longer, append(slices.Clip(classes), []*ir.Var{x}))
			for i, class := range classes {
				if matters(class[0]) && !slices.ContainsFunc(class, func(y *ir.Var) bool { return p.facts.Distinct(x, y) }) {
					joined := slices.Clone(classes)
					joined[i] = append(slices.Clip(class), x)
					longer = append(longer, joined)
				}
			}
		}
		partitions = slices.DeleteFunc(longer, p.separatesSame)
		if len(partitions) > maxVariants {
			return nil, errTooLarge
		}
	}
	return partitions, nil
}

// separatesSame reports whether a partition has two names for one variable in different classes.
func (p *prover) separatesSame(classes [][]*ir.Var) bool {
	for i, class := range classes {
		for _, x := range class {
			if slices.ContainsFunc(slices.Concat(classes[:i]...), func(y *ir.Var) bool { return p.facts.Same(x, y) }) {
				return true
			}
		}
	}
	return false
}

func filter[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}
