// Package proof holds what the provers of rules share: the session in which a solver is asked, and the result of an
// attempt.
//
//	result := &proof.Result{Reached: true}
//	answer := session.Discharge(ctx, terms, result, proof.Obligation{Name: "commute", Query: query})
//	if answer.Status != solver.Unsat {
//		result.Err = &proof.Failure{Name: "commute", Reason: "…", Undecided: answer.Reason}
//	}
//
// A prover takes one case of a rule. Package prove has the table of them.
package proof

import (
	"cmp"
	"errors"
	"slices"

	"transcheck/internal/smt"
	"transcheck/trans/syntax"
)

// A Name is a kind of obligation: one lower-case word, which the JSON and the names of saved files show.
type Name string

// An Obligation is one question to the solver, whose answer must be unsat.
type Obligation struct {
	Name  Name
	About string // what tells it from others of its name, such as the types of the metavariables
	Query smt.Query
}

// A Result is a proof, or the reason why there is none.
type Result struct {
	// Err is nil if the rule is proved. It is a *Failure if an obligation is to blame.
	Err error
	// Method completes "proved, …", as "by a bisimulation" does. Witness is the invariant of a proof in Cobalt's style,
	// given or inferred. Of several cases, both are those of the first that has one.
	Method, Witness string
	Argument        []string // the proof in lines that a student can follow
	// Reached is false if the proof may hold only because no run can come to a place where the rule matches.
	Reached     bool
	Trusts      []string        // the predicates whose answers the proof assumes to be right
	Analyses    []*syntax.Macro // the pure analyses that the rule consults. The proof assumes nothing of them
	Obligations []Obligation    // each once; if a Failure ended the proof, the last is the one that failed

	// AllTypes says that the proof also holds where integers wrap or overflow is a fault, and where pointers overlap,
	// as in C and Bril. Without it the proof is for `int`, the mathematical integers, and for arrays without aliases.
	AllTypes bool

	// Together says that the proof also covers making several matches of the case at once, as `all` does, unless
	// the fields below conflict: a case that needs facts about the run so far (Forward) does not mix with one that
	// needs facts about the rest of it (Backward), nor with one that adds statements (Inserts).
	Together, Forward, Backward, Inserts bool
	// TogetherBy is the reason for Together, if it is not Cobalt's. Cases with different reasons do not mix.
	TogetherBy string
}

// Add makes r the result for its own cases and one more. The result for no case is Result{Together: true, AllTypes: true}.
func (r *Result) Add(more *Result) {
	r.Err = cmp.Or(r.Err, more.Err)
	r.Method = cmp.Or(r.Method, more.Method)
	r.Witness = cmp.Or(r.Witness, more.Witness)
	r.Argument = append(r.Argument, more.Argument...)
	r.Reached = r.Reached || more.Reached
	r.Trusts = slices.Compact(slices.Sorted(slices.Values(append(r.Trusts, more.Trusts...))))
	for _, analysis := range more.Analyses {
		if !slices.Contains(r.Analyses, analysis) {
			r.Analyses = append(r.Analyses, analysis)
		}
	}
	r.Obligations = append(r.Obligations, more.Obligations...)
	r.AllTypes = r.AllTypes && more.AllTypes
	r.Together = r.Together && more.Together
	r.Forward = r.Forward || more.Forward
	r.Backward = r.Backward || more.Backward
	r.Inserts = r.Inserts || more.Inserts
}

// Failure returns the obligation that kept the proof from going through, or nil. The result may be nil.
func (r *Result) Failure() *Failure {
	if r == nil {
		return nil
	}
	failure, _ := errors.AsType[*Failure](r.Err)
	return failure
}

// A Failure is an obligation that could not be shown.
type Failure struct {
	Name      Name
	Reason    string // what may go wrong, in the rule's own names; or empty
	Types     string // of the metavariables, if they matter
	Undecided string // why the solver could not tell; empty if it found that the obligation is false
	Hint      *Hint  // or nil
}

func (f *Failure) Error() string {
	text := "the obligation `" + string(f.Name) + "` fails"
	if f.Undecided != "" {
		text = "the obligation `" + string(f.Name) + "` is open (" + f.Undecided + ")"
	}
	if f.Reason != "" {
		text += ": " + f.Reason
	}
	if f.Types != "" {
		text += ", with " + f.Types
	}
	return text
}

// A Hint is what the solver's model of a failed obligation suggests to the search for a counterexample. It is only a
// guess: the model may describe no real program. Its maps go by the names of the case's metavariables.
type Hint struct {
	Case *syntax.Case
	// Values has the const metavariables, and the var and expr ones (loop bounds among them) as they are on entry to
	// the pattern.
	Values map[string]int64
	// Iterations has the values of the loop indices where it goes wrong: one instance of the body, or two whose order
	// changes, the earlier one in the old program first.
	Iterations []map[string]int64
}
