package cobalt

import (
	"errors"
	"slices"
	"time"

	"transcheck/internal/smt"
	"transcheck/solver"
)

// A Name is a kind of obligation.
type Name string

// The obligations.
const (
	Establish  Name = "establish"  // the enabling statement makes the witness true
	Preserve   Name = "preserve"   // each innocuous statement keeps it true
	Ignore     Name = "ignore"     // no statement on the way lets the difference between the two states show
	Anticipate Name = "anticipate" // what the rewrite computes early, the original was sure to compute
	Rewrite    Name = "rewrite"    // under the witness, the old and the new statement act alike
	Conclude   Name = "conclude"   // the witness of an analysis holds wherever the analysis does
)

// An Obligation is one question to the solver, whose answer must be unsat.
type Obligation struct {
	Name  Name
	Types string // of the metavariables
	Query smt.Query
}

// A Failure is an obligation that could not be shown.
type Failure struct {
	Name      Name
	Types     string
	Statement string // for which it fails; ‹var› and ‹expr› are any
	Witness   string // the part of the witness that it is about, if any
	Undecided string // why the solver could not tell; empty if it found that the obligation is false
}

func (f *Failure) Error() string {
	text := "the obligation `" + string(f.Name) + "` fails"
	if f.Undecided != "" {
		text = "the obligation `" + string(f.Name) + "` is open (" + f.Undecided + ")"
	}
	if f.Statement != "" {
		text += ": " + map[Name]string{
			Establish: "`" + f.Witness + "` need not hold after `" + f.Statement + "`",
			Preserve:  "`" + f.Statement + "` may break `" + f.Witness + "`",
			Ignore:    "`" + f.Statement + "` may break `" + f.Witness + "`",
			Rewrite:   "the old and the new code may act differently",
			Conclude:  "the witness need not hold",
		}[f.Name]
	}
	if f.Types != "" {
		text += ", with " + f.Types
	}
	return text
}

// An obligation holds if none of its violations can.
type obligation struct {
	name       Name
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

// These are short because z3 4.8 may ignore its resource limit in nonlinear arithmetic, and in setting up floats.
const (
	hastyDeadline     = 500 * time.Millisecond
	nonlinearDeadline = 2 * time.Second
)

// ask returns the solver's answer. Many types give the very same query.
func (w *typedProof) ask(q smt.Query) smt.Answer {
	const queryCost = 1000
	key := question{q.Formula, q.Precision}
	answer, asked := w.answers[key]
	if asked && (answer.Status != solver.Sat || slices.Equal(w.asked[key], q.Values)) {
		return answer
	}
	if q.Formula == w.False {
		return smt.Answer{Status: solver.Unsat}
	}
	if !w.spend(queryCost) {
		return smt.Answer{Reason: w.err.Error()}
	}
	facts, nonlinear := w.Algebra(q.Formula)
	q.Formula = w.And(q.Formula, facts)
	switch {
	case w.Hasty && q.Precision != smt.Abstract:
		q.Effort, q.Deadline = smt.DefaultEffort/10, hastyDeadline
	case nonlinear && q.Precision != smt.Abstract:
		q.Deadline = nonlinearDeadline
	}
	answer = w.client.Check(w.ctx, q)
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
		w.held = append(w.held, Obligation{o.name, w.types, q})
		return nil
	}
	w.rough = w.rough || answer.Rough
	if answer.Status == solver.Unknown && w.err == nil { // or each candidate would cost as much again
		w.err = &Failure{Name: o.name, Types: w.types, Undecided: answer.Reason}
	}
	for i, b := range o.violations {
		if answer.Status == solver.Sat && answer.Values[i].Bits != 0 {
			failed = append(failed, b.witness)
			w.failures = append(w.failures, &Failure{o.name, w.types, b.site.String(), b.witness, ""})
		}
	}
	if failed == nil {
		w.failures = append(w.failures, &Failure{Name: o.name, Types: w.types})
		for _, b := range o.violations {
			failed = append(failed, b.witness)
		}
	}
	q.Values, w.open = nil, &Obligation{o.name, w.types, q}
	return failed
}
