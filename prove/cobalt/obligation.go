package cobalt

import (
	"errors"
	"slices"

	"transcheck/internal/smt"
	"transcheck/prove/proof"
	"transcheck/solver"
)

// The obligations.
const (
	Establish  proof.Name = "establish"  // the enabling statement makes the witness true
	Preserve   proof.Name = "preserve"   // each innocuous statement keeps it true
	Ignore     proof.Name = "ignore"     // no statement on the way lets the difference between the two states show
	Anticipate proof.Name = "anticipate" // what the rewrite computes early, the original was sure to compute
	Rewrite    proof.Name = "rewrite"    // under the witness, the old and the new statement act alike
	Conclude   proof.Name = "conclude"   // the witness of an analysis holds wherever the analysis does
)

// A failure is a statement at which an obligation could not be shown.
type failure struct {
	name      proof.Name
	types     string
	statement string // ‹var› and ‹expr› are any
	witness   string // the part of the witness that it is about, if any
}

func (f *failure) described() *proof.Failure {
	made := &proof.Failure{Name: f.name, Types: f.types}
	if f.statement != "" {
		made.Reason = map[proof.Name]string{
			Establish: "`" + f.witness + "` need not hold after `" + f.statement + "`",
			Preserve:  "`" + f.statement + "` may break `" + f.witness + "`",
			Ignore:    "`" + f.statement + "` may break `" + f.witness + "`",
			Rewrite:   "the old and the new code may act differently",
			Conclude:  "the witness need not hold",
		}[f.name]
	}
	return made
}

// An obligation holds if none of its violations can.
type obligation struct {
	name       proof.Name
	violations []violation
}

type violation struct {
	holds   *smt.Term
	site    *site
	witness string
}

func (o *obligation) add(holds *smt.Term, s *site, witness string) {
	o.violations = append(o.violations, violation{holds, s, witness})
}

var errBudget = errors.New("the rule has too many cases for a proof to try them all")

// ask returns the solver's answer. Many types give the very same query.
func (w *typedProof) ask(q smt.Query) smt.Answer {
	key := question{q.Formula, q.Precision}
	answer, asked := w.answers[key]
	if asked && (answer.Status != solver.Sat || slices.Equal(w.asked[key], q.Values)) {
		return answer
	}
	if q.Formula == w.False {
		return smt.Answer{Status: solver.Unsat}
	}
	if !w.spend(proof.QueryCost) {
		return smt.Answer{Reason: w.err.Error()}
	}
	answer = w.Ask(w.ctx, w.Terms, q)
	w.answers[key], w.asked[key] = answer, q.Values
	return answer
}

// discharge asks the solver about an obligation. Unless it holds, it returns some witnesses that may not: at least one.
func (w *typedProof) discharge(o *obligation) (failed []string) {
	q := smt.Query{Precision: w.precision}
	for _, b := range o.violations {
		q.Values = append(q.Values, b.holds)
	}
	q.Formula = w.Or(q.Values...)
	answer := w.ask(q)
	if answer.Status == solver.Unsat {
		q.Values = nil
		w.held = append(w.held, proof.Obligation{Name: o.name, About: w.types, Query: q})
		return nil
	}
	w.rough = w.rough || answer.Rough
	if answer.Status == solver.Unknown && w.err == nil { // or each candidate would cost as much again
		w.err = &proof.Failure{Name: o.name, Types: w.types, Undecided: answer.Reason}
	}
	for i, b := range o.violations {
		if answer.Status == solver.Sat && answer.Values[i].Bits != 0 {
			failed = append(failed, b.witness)
			w.failures = append(w.failures, &failure{o.name, w.types, b.site.String(), b.witness})
		}
	}
	if failed == nil {
		w.failures = append(w.failures, &failure{name: o.name, types: w.types})
		for _, b := range o.violations {
			failed = append(failed, b.witness)
		}
	}
	q.Values, w.open = nil, &proof.Obligation{Name: o.name, About: w.types, Query: q}
	return failed
}
