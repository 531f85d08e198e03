package view

import (
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

const (
	maxParts     = 60
	smallFormula = 8 // the size up to which a standard macro is opened
)

// A part is a subformula. The parts of a scene are its formula's tree, in preorder.
type part struct {
	Depth int    `json:"depth"`
	Text  string `json:"text"`
	Open  bool   `json:"open,omitempty"` // it has a metavariable that the scene does not bind
	// Holds lists the nodes where it does. If it is a fixed point, Rounds lists those of each approximation.
	Holds  []string          `json:"holds"`
	Rounds [][]string        `json:"rounds,omitempty"`
	Why    map[string]reason `json:"why,omitempty"`

	formula *syntax.Formula
}

// addParts notes where in a graph each part of some formulas holds, and why.
func (s *scene) addParts(g *flowGraph, probe *trans.Probe, formulas ...*syntax.Formula) {
	if s.Parts == nil {
		for _, f := range formulas {
			s.Parts = appendParts(s.Parts, f, 0)
		}
	}
	for _, p := range s.Parts {
		var holding []*ir.Node
		holding, p.Open = where(probe, p.formula, g.shown)
		if p.Open {
			continue
		}
		for _, n := range g.shown {
			why := probe.Why(p.formula, n)
			p.Why[g.idOf(n)] = reason{Lines: why.Details, Path: g.along(why.Path)}
		}
		p.Holds = append(p.Holds, g.idsOf(holding)...)
		if len(s.Panels) == 1 {
			p.Rounds = rounds(g, probe, p.formula, holding)
		} else {
			p.Rounds = nil
		}
	}
}

func appendParts(parts []*part, f *syntax.Formula, depth int) []*part {
	if f == nil || len(parts) >= maxParts {
		return parts
	}
	text := shorten(f.String(), 2*captionWidth)
	parts = append(parts, &part{Depth: depth, Text: text, Holds: []string{}, Why: map[string]reason{}, formula: f})
	operands := f.Args
	switch {
	case f.Op == ctl.Exists || f.Op == ctl.Forall: // no state belongs to the body alone
		operands = nil
	case f.Macro != nil && (!f.Macro.Standard || size(f.Body) <= smallFormula):
		operands = []*syntax.Formula{f.Body}
	}
	for _, operand := range operands {
		parts = appendParts(parts, operand, depth+1)
	}
	return parts
}

func size(f *syntax.Formula) int {
	total := 1
	for _, operand := range f.Args {
		total += size(operand)
	}
	return total
}

// where returns those of some nodes at which f holds, unless that is not known.
func where(probe *trans.Probe, f *syntax.Formula, nodes []*ir.Node) (holding []*ir.Node, unknown bool) {
	for _, n := range nodes {
		holds, known := probe.Holds(f, n)
		if !known {
			return nil, true
		}
		if holds {
			holding = append(holding, n)
		}
	}
	return holding, false
}

// rounds returns the states of each approximation of a temporal operator, up to the first that agrees with its
// value. The checker judges each one, as a formula with only next-step operators.
func rounds(g *flowGraph, probe *trans.Probe, f *syntax.Formula, final []*ir.Node) (all [][]string) {
	approximation, step := unfolding(f)
	for step != nil && len(all) <= maxNodes+1 {
		holding, unknown := where(probe, approximation, g.shown)
		if unknown {
			break
		}
		all = append(all, g.idsOf(holding))
		if slices.Equal(holding, final) {
			return all
		}
		approximation = step(approximation)
	}
	return nil
}

// unfolding returns the start and the step of the iteration that defines f, or no step if f is no fixed point.
// Each operator is Z = q or (p and next Z), from false for the least solution and from true for the greatest
// (Clarke, Emerson and Sistla, "Automatic verification of finite-state concurrent systems", 1986).
func unfolding(f *syntax.Formula) (start *syntax.Formula, step func(*syntax.Formula) *syntax.Formula) {
	of := func(op ctl.Op, args ...*syntax.Formula) *syntax.Formula {
		return &syntax.Formula{Span: f.Span, Op: op, Args: args, Edge: ctl.AnyEdge}
	}
	next, isFixedPoint := nextStepOf[f.Op]
	if !isFixedPoint {
		return nil, nil
	}
	reached, hasPast := of(ctl.EO, of(ctl.True)), of(ctl.EY, of(ctl.True))
	p, q := of(ctl.True), f.Args[len(f.Args)-1]
	switch f.Op {
	case ctl.EG, ctl.AG:
		p, q = q, of(ctl.False)
	case ctl.EH, ctl.AH:
		p, q = q, of(ctl.And, q, of(ctl.Not, hasPast))
	case ctl.EU, ctl.AU, ctl.EW, ctl.AW, ctl.ES, ctl.AS:
		p = f.Args[0]
	}
	switch next { // the past starts at the entry, and a node that it does not reach has none
	case ctl.EY:
		p, q = of(ctl.And, reached, p), of(ctl.And, reached, q)
	case ctl.AY:
		p, q = of(ctl.And, hasPast, p), of(ctl.Or, of(ctl.Not, reached), q)
	}
	start = of(ctl.False)
	if next == ctl.AY || slices.Contains([]ctl.Op{ctl.EW, ctl.AW, ctl.EG, ctl.AG}, f.Op) {
		start = of(ctl.True)
	}
	return start, func(z *syntax.Formula) *syntax.Formula { return of(ctl.Or, q, of(ctl.And, p, of(next, z))) }
}

// nextStepOf gives each fixed point the operator that its unfolding steps by.
var nextStepOf = map[ctl.Op]ctl.Op{
	ctl.EU: ctl.EX, ctl.EW: ctl.EX, ctl.EF: ctl.EX, ctl.EG: ctl.EX,
	ctl.AU: ctl.AX, ctl.AW: ctl.AX, ctl.AF: ctl.AX, ctl.AG: ctl.AX,
	ctl.ES: ctl.EY, ctl.EO: ctl.EY, ctl.EH: ctl.EY,
	ctl.AS: ctl.AY, ctl.AO: ctl.AY, ctl.AH: ctl.AY,
}
