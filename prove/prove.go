// Package prove decides whether rules are sound on every program.
//
//	report, err := prove.File(ctx, rules.File, prove.Options{})
//	for _, rule := range report.Rules {
//		fmt.Println(strings.Join(rule.Lines(), "\n"))
//	}
//
// The provers, which attempt.go lists, need a solver. Package refute tests any rule, and needs none. Even a proved rule
// is tested briefly, and a counterexample outranks a proof.
package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"transcheck/prove/cobalt"
	"transcheck/prove/gen"
	"transcheck/prove/proof"
	"transcheck/prove/refute"
	"transcheck/solver"
	"transcheck/trans/syntax"
)

// A Verdict says what is known of a rule.
type Verdict uint8

// The verdicts, from the worst to the best.
const (
	Refuted Verdict = iota + 1 // it breaks a program
	Unknown                    // it is not proved, and no run reached a rewrite
	Tested                     // it is not proved, and no run showed a difference
	Proved                     // it is sound on every program
)

func (v Verdict) String() string { return [...]string{"", "refuted", "unknown", "tested", "proved"}[v] }

// Options say how to decide.
type Options struct {
	// Solver answers the questions of proofs. If it is nil, it is z3 or cvc5 from PATH; solver.None turns proofs off.
	Solver   solver.Solver
	Seed     uint64
	Programs int // how many to test on; 0 for refute.DefaultPrograms
	// Without is the features that the programs of a test may not use. A proof covers them all the same.
	Without gen.Features
	// AlwaysProve attempts a proof even of a rule that is already refuted, for the sake of its obligations. It makes
	// the lack of a solver an error.
	AlwaysProve bool
	// SetPrefix goes before each `name=value` that a counterexample needs: it is how the reader would fix one.
	SetPrefix string
	// Progress, if not nil, hears how many of the rules are done.
	Progress func(done, total int)
}

// A Result is the verdict on one rule or pure analysis, and its grounds.
type Result struct {
	Name    string
	Verdict Verdict
	// Proof is the attempt at one, if any. Its Err says why the verdict is not Proved.
	Proof *proof.Result
	// Repair is a witness that proves the rule, if its own does not.
	Repair string
	Test   *refute.Result // nil for an analysis

	setPrefix string
}

// A Report is the verdicts on a file.
type Report struct {
	Rules, Analyses []*Result
}

// Verdict returns the worst of the verdicts.
func (r *Report) Verdict() Verdict {
	worst := Proved
	for _, result := range slices.Concat(r.Rules, r.Analyses) {
		worst = min(worst, result.Verdict)
	}
	return worst
}

// CouldBeProved reports whether something was not proved for want of a solver alone, as far as can be told without one.
func (r *Report) CouldBeProved() bool {
	return slices.ContainsFunc(slices.Concat(r.Rules, r.Analyses), func(result *Result) bool {
		return result.Proof == nil && result.Verdict != Refuted
	})
}

// A Prover decides rules and analyses one at a time, in one session of the solver.
type Prover struct {
	options  Options
	session  proof.Session
	noSolver bool
}

// Open returns a Prover, which must be closed.
func Open(options Options) (*Prover, error) {
	session, err := proof.Open(options.Solver)
	if err != nil && (!errors.Is(err, solver.ErrNone) || options.AlwaysProve) {
		return nil, err
	}
	return &Prover{options: options, session: session, noSolver: err != nil}, nil
}

// Close ends the session of the solver.
func (p *Prover) Close() { p.session.Close() }

// File decides a file's pure analyses and its [refute.Subjects].
func File(ctx context.Context, file *syntax.File, options Options) (*Report, error) {
	p, err := Open(options)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	rules, atOnce := refute.Subjects(file)
	if len(rules)+len(file.Analyses) == 0 {
		return nil, errors.New("there is no rule or pure analysis to prove")
	}
	report := &Report{}
	for _, analysis := range file.Analyses {
		report.Analyses = append(report.Analyses, p.Analysis(ctx, analysis))
	}
	for done, rule := range rules {
		if options.Progress != nil {
			options.Progress(done, len(rules))
		}
		result, err := p.Rule(ctx, rule, atOnce[rule])
		if err != nil {
			return nil, err
		}
		report.Rules = append(report.Rules, result)
	}
	return report, ctx.Err()
}

// Analysis decides whether the witness of a pure analysis is true wherever the analysis holds.
func (p *Prover) Analysis(ctx context.Context, analysis *syntax.Macro) *Result {
	result := &Result{Name: analysis.Name, Verdict: Unknown}
	if !p.noSolver {
		result.Proof = cobalt.Analysis(ctx, p.session, analysis)
		if result.Proof.Err == nil {
			result.Verdict = Proved
		}
	}
	return result
}

// The brief test that comes before a proof stops at either of these.
const (
	briefPrograms = 200
	briefFirings  = 40
)

// Rule decides one rule, by the cheapest means first: a brief test, a hasty proof, a patient one if the solver ran out
// of time, and the full test, which starts from the model of the obligation that failed. With atOnce, the verdict also
// covers making all its matches together. It fails only if ctx ends.
func (p *Prover) Rule(ctx context.Context, rule *syntax.Rule, atOnce bool) (result *Result, err error) {
	result = &Result{Name: rule.Name, setPrefix: p.options.SetPrefix}
	search := refute.Options{Seed: p.options.Seed, Features: gen.All &^ p.options.Without, Programs: p.options.Programs, AtOnce: atOnce}
	if !hasMethod(rule) {
		result.Proof = &proof.Result{Err: errShape}
	} else if !p.noSolver {
		if err := p.tryProof(ctx, rule, search, result); err != nil {
			return nil, err
		}
		if result.Verdict == Proved || result.Test.Counterexample.IsFinal() {
			return result, nil
		}
	}
	if failure := result.Proof.Failure(); failure != nil {
		search.Hint = failure.Hint
	}
	full, err := refute.Rule(ctx, rule, search)
	if err != nil {
		return nil, err
	}
	if result.Verdict != Refuted || full.Counterexample != nil {
		result.Test = full
	}
	result.judge()
	if result.Verdict == Tested {
		result.repair(ctx, rule, atOnce, p.session)
	}
	return result, ctx.Err()
}

// tryProof gives a result the verdict of a brief test and a proof.
func (p *Prover) tryProof(ctx context.Context, rule *syntax.Rule, search refute.Options, result *Result) (err error) {
	search.Programs = briefPrograms
	search.Enough = briefFirings
	if result.Test, err = refute.Rule(ctx, rule, search); err != nil {
		return err
	}
	refuted := result.Test.Counterexample != nil
	if !refuted || p.options.AlwaysProve {
		hasty := p.session
		hasty.Hasty = true
		result.prove(ctx, rule, search.AtOnce, hasty)
	}
	if failure := result.Proof.Failure(); failure != nil && failure.Undecided != "" && !refuted {
		result.prove(ctx, rule, search.AtOnce, p.session)
	}
	result.judge()
	return ctx.Err()
}

func (r *Result) prove(ctx context.Context, rule *syntax.Rule, atOnce bool, session proof.Session) {
	r.Proof = Attempt(ctx, session, rule, atOnce)
	session.Hasty = false
	for _, analysis := range r.Proof.Analyses {
		// The proof has no need of this, but a wrong witness should not pass unnoticed. CI proves the standard ones.
		if r.Proof.Err == nil && !analysis.Standard && cobalt.Analysis(ctx, session, analysis).Err != nil {
			r.Proof.Err = fmt.Errorf("it consults `%s`, whose witness is not proved", analysis.Name)
		}
	}
}

func (r *Result) judge() {
	switch {
	case r.Test.Counterexample != nil:
		r.Verdict = Refuted
	case r.Proof != nil && r.Proof.Err == nil && (r.Proof.Reached || r.Test.Fired > 0):
		r.Verdict = Proved
	case r.Test.Checked > 0:
		r.Verdict = Tested
	default:
		r.Verdict = Unknown
	}
}

// repair looks for a witness in place of those that the rule states.
func (r *Result) repair(ctx context.Context, rule *syntax.Rule, atOnce bool, session proof.Session) {
	bare, stated := &syntax.Rule{Name: rule.Name}, false
	for _, c := range rule.Cases {
		without := *c
		without.Witness = nil
		stated = stated || c.Witness != nil
		bare.Cases = append(bare.Cases, &without)
	}
	if failure := r.Proof.Failure(); failure != nil && failure.Undecided == "" && stated {
		if attempt := Attempt(ctx, session, bare, atOnce); attempt.Err == nil {
			r.Repair = attempt.Witness
		}
	}
}
