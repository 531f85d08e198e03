package refute

import (
	"slices"

	"transcheck/ctl"
	"transcheck/trans/syntax"
)

// A Mutant is one case of a rule, with one mistake in its condition and no witness.
type Mutant struct {
	Rule *syntax.Rule
	Case int // which case of the original it was
	Mutation
}

// A Mutation is a part of a condition that was dropped, or whose path quantifier was swapped.
type Mutation struct {
	Part    *syntax.Formula
	Dropped bool
}

func (s Mutation) String() string {
	if s.Dropped {
		return "without `" + s.Part.String() + "`"
	}
	return "with A and E swapped in `" + s.Part.String() + "`"
}

// Mutants returns the rule with each conjunct of a condition dropped, and with each E put for an A or the reverse, but
// for those that could only make it hold less often. It looks that many macros deep.
func Mutants(rule *syntax.Rule, depth int) []Mutant {
	var mutants []Mutant
	for i, c := range rule.Cases {
		if c.If == nil {
			continue
		}
		add := func(condition *syntax.Formula, mutation Mutation) {
			changed := *c
			changed.If, changed.Witness = condition, nil
			mutants = append(mutants, Mutant{&syntax.Rule{Name: rule.Name, Cases: []*syntax.Case{&changed}}, i, mutation})
		}
		if c.If.Op != ctl.And {
			add(&syntax.Formula{Span: c.If.Span, Op: ctl.True}, Mutation{c.If, true})
		}
		mutations(c.If, false, depth, add)
	}
	return mutants
}

// pathQuantifiers pairs each operator about some path with that about all.
var pathQuantifiers = [][2]ctl.Op{
	{ctl.EX, ctl.AX}, {ctl.EY, ctl.AY}, {ctl.EU, ctl.AU}, {ctl.EW, ctl.AW}, {ctl.ES, ctl.AS},
	{ctl.EF, ctl.AF}, {ctl.EG, ctl.AG}, {ctl.EO, ctl.AO}, {ctl.EH, ctl.AH},
}

// mutations visits the formulas that one mutation makes of f, and that are weaker than f; or if it is negated, stronger.
func mutations(f *syntax.Formula, negated bool, depth int, visit func(*syntax.Formula, Mutation)) {
	with := func(op ctl.Op, args ...*syntax.Formula) *syntax.Formula {
		made := *f
		made.Op, made.Args = op, args
		return &made
	}
	for _, pair := range pathQuantifiers {
		if negated && f.Op == pair[0] {
			visit(with(pair[1], f.Args...), Mutation{Part: f})
		} else if !negated && f.Op == pair[1] {
			visit(with(pair[0], f.Args...), Mutation{Part: f})
		}
	}
	if !negated && (f.Op == ctl.FollowedBy || f.Op == ctl.PrecededBy) {
		step, paths := ctl.EY, ctl.ES
		if f.Op == ctl.PrecededBy {
			step, paths = ctl.EX, ctl.EW
		}
		some := with(step, with(paths, f.Args[1], f.Args[0]))
		some.Edge = ctl.AnyEdge
		visit(some, Mutation{Part: f})
	}
	if f.Macro != nil && depth > 0 {
		mutations(f.Body, negated, depth-1, visit)
	}
	for i, arg := range f.Args {
		if f.Op == ctl.And && !negated || f.Op == ctl.Or && negated {
			rest := with(f.Op, slices.Delete(slices.Clone(f.Args), i, i+1)...)
			if len(rest.Args) == 1 {
				rest = rest.Args[0]
			}
			visit(rest, Mutation{arg, true})
		}
		flips := f.Op == ctl.Not || f.Op == ctl.Implies && i == 0
		mutations(arg, negated != flips, depth, func(made *syntax.Formula, mutation Mutation) {
			args := slices.Clone(f.Args)
			args[i] = made
			visit(with(f.Op, args...), mutation)
		})
	}
}
