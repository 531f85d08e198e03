package transcheck

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"transcheck/equiv"
	"transcheck/internal/safefile"
	"transcheck/ir"
	"transcheck/lang"
	"transcheck/solver"
	"transcheck/trans"
)

// A Verification is how a result is checked.
type Verification uint8

// The ways to check.
const (
	Test  Verification = iota // run both programs; a result that is not shown to be wrong is given
	Trust                     // take the rules at their word
	Prove                     // prove each rewrite; only a proved result is given
)

// ApplyOptions say how to apply rules, and how to verify the result.
type ApplyOptions struct {
	trans.Options
	Verify    Verification
	Seed      uint64
	Solver    solver.Solver // as in [equiv.Options]
	Verifying func()        // if not nil, called when the rewriting is done
}

// An Outcome is what became of a program.
type Outcome struct {
	// Result has the new graphs, the rewrites and the refusals.
	*trans.Result
	// LeftOut lists the rewrites that were not made, since the program's language cannot express them, or since
	// the runs put their function in doubt.
	LeftOut []LeftOut
	// Text is the new file, or the old one if nothing was rewritten. It is nil if the result must not be used.
	Text []byte
	// Verdict is about Text, as it reads back. It is nil if nothing was rewritten, or nothing verified.
	Verdict *equiv.Result
	// Unwritable says why no text could be made, whatever was left out.
	Unwritable error
}

// Apply rewrites a copy of a file's program, writes it in the file's language, reads that text back, and verifies it
// against the original. It leaves out the rewrites that the language cannot express, and those of a function that the
// runs put in doubt. A result that no test reached is still given, with the verdict Unknown: the rules' conditions
// hold, and that is all that is known. A result that is wrong is no error, but an outcome without a text.
func Apply(ctx context.Context, rules *trans.Rules, file *File, options ApplyOptions) (*Outcome, error) {
	// A listener must hear only the last run of the rules, and only afterwards is it known which that was.
	listener := options.Step
	options.Step = nil
	omitted := newOmissions(options.Omit)
	outcome, err := file.rewriteAndTest(ctx, rules, options, omitted)
	if err != nil || outcome.Count == 0 || outcome.Unwritable != nil {
		return outcome, err
	}
	var chain *equiv.Chain
	if options.Verify == Prove {
		chain, err = equiv.NewChain(file.Program(), equiv.Options{Seed: options.Seed, Solver: options.Solver, Thorough: true})
		if err != nil {
			return nil, err
		}
		defer chain.Close()
		listener = provingEachStep(ctx, chain, listener)
	}
	if listener != nil {
		options.Step = listener
		if outcome.Result, err = rules.Apply(ctx, file.Program(), omitted.in(options.Options)); err != nil {
			return nil, err
		}
	}
	if chain != nil {
		outcome.Verdict, outcome.Unwritable = file.verify(ctx, outcome, chain, options.Seed)
	}
	if !outcome.isVouchedFor(options.Verify) {
		outcome.Text = nil
	}
	return outcome, ctx.Err()
}

// rewriteAndTest returns an outcome with its text and, unless the rules are trusted, the verdict of tests on that.
func (f *File) rewriteAndTest(ctx context.Context, rules *trans.Rules, options ApplyOptions, omitted *omissions) (*Outcome, error) {
	const mostTests = 4
	for tests := 1; ; tests++ {
		outcome, err := f.rewriteAndWrite(ctx, rules, options.Options, omitted)
		if err != nil || outcome.Count == 0 || outcome.Unwritable != nil || options.Verify == Trust {
			return outcome, err
		}
		if options.Verifying != nil {
			options.Verifying()
		}
		outcome.Verdict, outcome.Unwritable = f.verify(ctx, outcome, nil, options.Seed)
		if outcome.Unwritable != nil {
			outcome.Text = nil
			return outcome, ctx.Err()
		}
		if tests == mostTests || options.Verify == Prove || !omitted.addDoubted(f.Program(), outcome) {
			return outcome, nil
		}
	}
}

func provingEachStep(ctx context.Context, chain *equiv.Chain, listener func(trans.Match, *ir.Program)) func(trans.Match, *ir.Program) {
	return func(m trans.Match, program *ir.Program) {
		chain.Step(ctx, m.Func, fmt.Sprintf("%s at line %d", m.Rule, m.Node.Line))
		if listener != nil {
			listener(m, program)
		}
	}
}

func (o *Outcome) isVouchedFor(how Verification) bool {
	switch {
	case o.Unwritable != nil:
		return false
	case how == Trust:
		return true
	case how == Prove:
		return o.Verdict.Verdict == equiv.Proved
	}
	return o.Verdict.Verdict != equiv.Different && !o.IsInDoubt()
}

// IsInDoubt reports whether the verdict is Unknown since something speaks against a function, and not only for want
// of runs.
func (o *Outcome) IsInDoubt() bool {
	return o.Verdict != nil && o.Verdict.Verdict == equiv.Unknown &&
		slices.ContainsFunc(o.Verdict.Funcs, func(f *equiv.FuncResult) bool { return f.InDoubt })
}

// verify reads an outcome's text back and compares it with the file: by a chain's proofs, or if that is nil by tests.
func (f *File) verify(ctx context.Context, outcome *Outcome, chain *equiv.Chain, seed uint64) (verdict *equiv.Result, err error) {
	version, err := f.ReadBack(outcome.Text)
	if err != nil {
		return nil, fmt.Errorf("the new text does not read back: %w", err)
	}
	// Where the text is exactly the rewritten graphs, those stand for it: their nodes have the lines that the user
	// knows, and tell which of the old nodes each came from.
	after := version.Program()
	if equiv.Identical(outcome.Program, after) {
		after = outcome.Program
	}
	options := equiv.Options{Seed: seed}
	if chain != nil {
		verdict, err = chain.Result(ctx, outcome.Program, after)
	} else {
		verdict, err = equiv.Test(ctx, f.Program(), after, options)
	}
	if err != nil {
		return nil, err
	}
	return verdict, f.holdToLanguage(ctx, version, verdict, options)
}

// Changes returns some rewrites as a [File]'s Write takes them, for a caller that applies rules by itself.
func Changes(rewrites []trans.Match) []lang.Change {
	changes := make([]lang.Change, len(rewrites))
	for i := range rewrites {
		m := &rewrites[i]
		changes[i] = lang.Change{Func: m.Func, Node: m.Node, Assumes: m.Assumes, Touched: m.Touched}
	}
	return changes
}

// Err says why the outcome has no text, or is nil if it has one.
func (o *Outcome) Err() error {
	switch {
	case o.Text != nil:
		return nil
	case o.Unwritable != nil:
		return o.Unwritable
	case o.Verdict.Verdict == equiv.Different:
		return errors.New("the new program is wrong: " + o.Verdict.Summary())
	case o.IsInDoubt():
		return errors.New("the new program may be wrong: " + o.Verdict.Summary())
	}
	return errors.New("the new program is not proved: " + o.Verdict.Summary())
}

// WriteFile writes the text to a file, whole or not at all. If there is no text it returns [Outcome.Err].
func (o *Outcome) WriteFile(path string) error {
	if err := o.Err(); err != nil {
		return err
	}
	return safefile.Write(path, o.Text)
}
