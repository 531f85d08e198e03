package transcheck

import (
	"context"
	"errors"
	"fmt"

	"transcheck/equiv"
	"transcheck/internal/safefile"
	"transcheck/ir"
	"transcheck/lang"
	"transcheck/prove"
	"transcheck/solver"
	"transcheck/trans"
)

// A Verification is how a result is checked.
type Verification uint8

// The ways to check.
const (
	Test  Verification = iota // run both programs, and rely on the rules only for the changes that no run reaches
	Trust                     // take the rules at their word
	Prove                     // prove the rewrites, by their rules or one by one; only a proved result is given
)

// ApplyOptions say how to apply rules, and how to verify the result.
type ApplyOptions struct {
	trans.Options
	// AllRewrites makes even those rewrites of a strategy that only make the text harder to read.
	AllRewrites bool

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
	// Declined counts the places at which a rule was passed over, since it would only make the text harder to read.
	Declined int
	// Text is the new file, or the old one if nothing was rewritten. It is nil if the result must not be used.
	Text []byte
	// Verdict is about Text, as it reads back. It is nil if nothing was rewritten, or nothing verified.
	Verdict *equiv.Result
	// Backed lists the rules on which the changes rest that no run has reached. Unbacked, if not nil, is the verdict on
	// one that they cannot rest on.
	Backed   []BackedRule
	Unbacked *prove.Result
	// Unwritable says why no text could be made, whatever was left out.
	Unwritable error
}

// Apply rewrites a copy of a file's program, writes it in the file's language, reads that text back, and verifies it
// against the original. It leaves out the rewrites that the language cannot express, and those of a function that the
// runs put in doubt. A change that no run reaches needs a rule that is proved, or that passes the search for a
// counterexample. A result that is wrong, or that nothing vouches for, is no error, but an outcome without a text.
func Apply(ctx context.Context, rules *trans.Rules, file *File, options ApplyOptions) (*Outcome, error) {
	// A listener must hear only the last run of the rules, and only afterwards is it known which that was.
	listener := options.Step
	options.Step = nil
	b, err := newBacker(rules, file.Program(), options)
	if err != nil {
		return nil, err
	}
	defer b.close()
	omitted := newOmissions(options.Omit, newDecliner(rules, file, options))
	a := &application{file: file, rules: rules, options: options, omitted: omitted, backer: b}
	outcome, err := a.rewriteAndVerify(ctx)
	if err != nil || outcome.Count == 0 || outcome.Unwritable != nil {
		return outcome, err
	}
	if options.Verify == Test && outcome.Verdict.Verdict != equiv.Different && !outcome.IsInDoubt() {
		if err := b.backUnreached(ctx, outcome); err != nil {
			return nil, err
		}
	}
	if !outcome.isVouchedFor(options.Verify) {
		outcome.Text = nil
	}
	if listener != nil {
		if outcome.Result, err = a.replay(ctx, listener); err != nil {
			return nil, err
		}
	}
	return outcome, nil
}

// An application is one call of Apply.
type application struct {
	file    *File
	rules   *trans.Rules
	options ApplyOptions
	omitted *omissions
	backer  *backer
}

// replay runs the rules as they last ran, with a listener.
func (a *application) replay(ctx context.Context, listener func(trans.Match, *ir.Program)) (*trans.Result, error) {
	options := a.omitted.in(a.options.Options)
	options.Step = listener
	return a.rules.Apply(ctx, a.file.Program(), options)
}

// rewriteAndVerify returns an outcome with its text and, unless the rules are trusted, the verdict on that.
func (a *application) rewriteAndVerify(ctx context.Context) (*Outcome, error) {
	const mostTests = 4
	for tests := 1; ; tests++ {
		outcome, err := a.file.rewriteAndWrite(ctx, a.rules, a.options.Options, a.omitted)
		if err != nil || outcome.Count == 0 || outcome.Unwritable != nil || a.options.Verify == Trust {
			return outcome, err
		}
		if a.options.Verifying != nil {
			a.options.Verifying()
		}
		version, err := a.file.ReadBack(outcome.Text)
		if err != nil {
			outcome.Text = nil
			outcome.Unwritable = fmt.Errorf("the new text does not read back: %w", err)
			return outcome, nil
		}
		if outcome.Verdict, err = a.verify(ctx, outcome.Result, version); err != nil {
			return a.unverifiable(ctx, outcome, err)
		}
		if tests == mostTests || a.options.Verify == Prove || !a.omitted.addDoubted(a.file.Program(), outcome) {
			return outcome, nil
		}
	}
}

// unverifiable tells a failure to compare two programs, such as a missing solver, from a new text that is at fault.
func (a *application) unverifiable(ctx context.Context, outcome *Outcome, cause error) (*Outcome, error) {
	if ctx.Err() != nil || a.options.Verify == Prove {
		return nil, cause
	}
	outcome.Text, outcome.Verdict, outcome.Unwritable = nil, nil, cause
	return outcome, nil
}

// verify compares the file with the version that the text of a result reads back as.
func (a *application) verify(ctx context.Context, result *trans.Result, version lang.File) (*equiv.Result, error) {
	// Where the text is exactly the rewritten graphs, those stand for it: their nodes have the lines that the user
	// knows, and tell which of the old nodes each came from.
	after := version.Program()
	if equiv.Identical(result.Program, after) {
		after = result.Program
	}
	options, compare := equiv.Options{Seed: a.options.Seed}, equiv.Test
	if a.options.Verify == Prove {
		compare = equiv.Prove
		options.Solver = a.options.Solver
		options.Thorough = true
		options.History = newHistory(ctx, a, result)
	}
	verdict, err := compare(ctx, a.file.Program(), after, options)
	if err != nil {
		return nil, err
	}
	return verdict, a.file.holdToLanguage(ctx, version, verdict, options)
}

func (o *Outcome) isVouchedFor(how Verification) bool {
	switch how {
	case Trust:
		return true
	case Prove:
		return o.Verdict.Verdict == equiv.Proved
	default:
		return o.Verdict.Verdict != equiv.Different && !o.IsInDoubt() && o.Unbacked == nil
	}
}

// IsInDoubt reports whether the verdict is Unknown since something speaks against the new program, and not only for
// want of runs.
func (o *Outcome) IsInDoubt() bool {
	return o.Verdict != nil && o.Verdict.Verdict == equiv.Unknown && o.Verdict.InDoubt
}

// Changes returns some rewrites as a [File]'s Write takes them, for a caller that applies rules by itself.
func Changes(rewrites []trans.Match) []lang.Change {
	changes := make([]lang.Change, len(rewrites))
	for i := range rewrites {
		m := &rewrites[i]
		changes[i] = lang.Change{
			Func: m.Func, Node: m.Node, Assumes: m.Assumes, Marks: m.Case.OnlyMarks(), Conditions: m.Conditions, Touched: m.Touched,
		}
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
	case o.Unbacked != nil:
		return fmt.Errorf("no run reached some changes, and the rule %s is %s: %s", o.Unbacked.Name, o.Unbacked.Verdict, o.Unbacked.Summary())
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
