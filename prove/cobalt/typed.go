package cobalt

import (
	"slices"
	"strings"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/internal/typing"
	"transcheck/prove/proof"
	"transcheck/solver"
)

// A typedProof is a proof under one choice of types.
type typedProof struct {
	*claimProof
	binding typing.Binding
	types   string
	frame   *smt.Frame

	vars         []*ir.Var             // the variables that the binding holds, fresh ones aside
	shared       map[*ir.Var]bool      // all its leaves
	fresh        map[*ir.Var]*smt.Term // the IDs of new variables. They are literals, so no other part of a state sees them
	defined      map[*ir.Var]*ir.Expr  // constants that are computed from others
	newAddresses []*ir.Var
	siteCache    map[*cond][]*site

	forward       bool // else the proof is backward
	tracksEscapes bool
	precision     smt.Precision
	facts         map[*cond][]fact     // the witness of each past
	dead          map[*cond][]*ir.Expr // of each next, among places
	anticipated   map[*cond][]*ir.Expr // of each next, among early
	places, early []*ir.Expr
	ignoring      bool    // the obligation is that a site ignores a dead place
	differing     *ir.Var // the variable in which two runs differ, while an obligation is about one

	held     []proof.Obligation
	open     *proof.Obligation // the last that did not hold
	failures []*failure
	rough    bool // one of them may be due to abstraction
}

func (p *claimProof) newTypedProof(b typing.Binding) *typedProof {
	w := &typedProof{
		claimProof: p, binding: b, types: b.Describe(p.metas),
		shared: map[*ir.Var]bool{}, fresh: map[*ir.Var]*smt.Term{}, siteCache: map[*cond][]*site{},
		defined: map[*ir.Var]*ir.Expr{},
	}
	w.frame = &smt.Frame{Terms: p.Terms, ID: w.id, Exposed: w.exposed}
	for i, meta := range p.metas {
		b[meta].Walk(func(e *ir.Expr) {
			w.shared[e.Var] = true
			switch {
			case p.isFresh(meta):
				w.fresh[e.Var] = p.Int(int64(i + 1))
			case typing.IsVariable(e):
				w.vars = append(w.vars, e.Var)
			}
		})
	}
	for _, a := range p.staticAtoms {
		w.define(a)
	}
	for _, s := range p.replacements() {
		s.Walk(func(e *ir.Expr) {
			if e.Op == ir.OpAddr && typing.IsVariable(b[e.Args[0].Var]) {
				w.newAddresses = append(w.newAddresses, b[e.Args[0].Var].Var)
			}
		})
	}
	return w
}

// define puts e in the place of c, given that `c is e`, or that `c == e` for a literal other than zero.
// Solvers make little of an equation inside a product.
func (w *typedProof) define(a *cond) {
	if a.name != "is" && a.name != "==" || a.negated {
		return
	}
	equation := w.binding.Expr(&ir.Expr{Op: ir.OpEq, Args: a.terms})
	if equation == nil || !typing.IsConstant(equation) {
		return
	}
	c, e := equation.Args[0], equation.Args[1]
	if c.Op == ir.OpVar && (a.name == "is" || e.Op == ir.OpConst && e.Bits<<1 != 0) &&
		!e.Any(func(part *ir.Expr) bool { return part == c || w.defined[part.Var] != nil }) {
		w.defined[c.Var] = e
	}
}

// attempt infers the witnesses in one direction, and reports whether they justify the claim.
func (w *typedProof) attempt(forward bool, precision smt.Precision, keep func(*cond, string) bool) bool {
	w.forward, w.precision = forward, precision
	w.tracksEscapes = forward && w.mentionsEscapes()
	w.facts = map[*cond][]fact{}
	w.dead = map[*cond][]*ir.Expr{}
	w.anticipated = map[*cond][]*ir.Expr{}
	w.held = nil
	w.failures = nil
	w.rough = false
	if forward {
		w.inferFacts(keep)
	} else {
		w.inferDead()
		w.inferAnticipated()
	}
	o, reached := w.justifies()
	w.precision = smt.Refined
	if len(w.discharge(o)) > 0 || w.err != nil {
		return false
	}
	if !w.result.Reached {
		w.result.Reached = w.ask(smt.Query{Formula: reached, Precision: smt.Abstract}).Status != solver.Unsat
		w.result.Witness = w.witnessText()
	}
	return true
}

func (w *typedProof) mentionsEscapes() bool {
	return slices.ContainsFunc(w.atoms, func(a *cond) bool { return a.name == "takes_address" }) ||
		w.witness != nil && w.witness.Unaliased != nil
}

// prove tries the cheap ways first. Most rules that look along paths need no arithmetic at all.
func (w *typedProof) prove(forward bool) bool {
	if len(w.temporals[past])+len(w.temporals[next]) > 0 && !w.needsArithmetic {
		w.EraseTypes(true)
		proved := w.infer(forward, false)
		w.EraseTypes(false)
		if proved {
			return true
		}
	}
	proved := w.infer(forward, true)
	w.needsArithmetic = w.needsArithmetic || proved
	return proved
}

// infer starts from the witnesses that were proved for other types, and from abstract arithmetic.
func (w *typedProof) infer(forward, mayRefine bool) bool {
	anything := func(*cond, string) bool { return true }
	reusable := func(c *cond, text string) bool { return slices.Contains(w.reusable[c], text) }
	if forward && len(w.reusable) > 0 && w.attempt(true, smt.Abstract, reusable) {
		return true
	}
	if !w.attempt(forward, smt.Abstract, anything) && (!w.rough || !mayRefine || !w.attempt(forward, smt.Refined, anything)) {
		return false
	}
	for c, facts := range w.facts {
		for _, f := range facts {
			if !slices.Contains(w.reusable[c], f.text) && f.text != w.never().text {
				w.reusable[c] = append(w.reusable[c], f.text)
			}
		}
	}
	return true
}

// likelyCause returns the failure that best explains a failed attempt: where a part of the stated witness was lost, else
// where the likeliest candidate was, else the last.
func (w *typedProof) likelyCause() *failure {
	wanted := w.stated(w.witness)
	if w.witness == nil {
		wanted = w.wanted()
	}
	for _, f := range w.failures {
		isWanted := slices.ContainsFunc(wanted, func(g fact) bool { return g.text == f.witness })
		isLost := !slices.ContainsFunc(w.temporals[next], func(c *cond) bool { return len(w.dead[c]) > 0 })
		if f.name == Ignore && isLost || isWanted && f.witness != w.never().text {
			return f
		}
	}
	return w.failures[len(w.failures)-1]
}

// witnessText returns what has been inferred.
func (w *typedProof) witnessText() string {
	var parts []string
	for _, c := range w.temporals[past] {
		hasMajor := slices.ContainsFunc(w.facts[c], func(f fact) bool { return !f.minor })
		for _, f := range w.facts[c] {
			if (!f.minor || !hasMajor) && f.text != w.never().text && !slices.Contains(parts, f.text) {
				parts = append(parts, f.text)
			}
		}
	}
	var names []string
	for _, c := range w.temporals[next] {
		for _, place := range w.dead[c] {
			if !slices.Contains(names, place.String()) {
				names = append(names, place.String())
			}
		}
	}
	if names != nil {
		return "same except " + strings.Join(names, ", ")
	}
	return strings.Join(parts, " && ")
}
