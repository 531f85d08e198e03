package transcheck

import (
	"context"
	"errors"
	"fmt"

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
	// Text is the new file, or the old one if no rule matched. It is nil if the result must not be used.
	Text []byte
	// Verdict is nil if nothing was rewritten, or nothing verified.
	Verdict *equiv.Result
	// Unwritable says why the program's language cannot safely express the result.
	Unwritable error
}

// Apply rewrites a copy of a file's program, verifies it against the original, and writes it in the file's language. A
// result that tests could not judge is still given, with the verdict Unknown: the rules' conditions hold, and that is
// all that is known. A result that is wrong is no error, but an outcome without a text.
func Apply(ctx context.Context, rules *trans.Rules, file *File, options ApplyOptions) (*Outcome, error) {
	outcome, err := rewriteAndVerify(ctx, rules, file, options)
	if err != nil {
		return nil, err
	}
	switch verdict := outcome.Verdict; {
	case outcome.Count == 0:
		source := file.Program().Source
		outcome.Text = append([]byte{}, source.Saved(source.Text)...)
	case verdict != nil && verdict.Verdict == equiv.Different:
	case options.Verify == Prove && verdict.Verdict != equiv.Proved:
	default:
		outcome.Text, outcome.Unwritable = file.writeAndConfirm(ctx, outcome.Result, options)
	}
	return outcome, ctx.Err()
}

// rewriteAndVerify returns an outcome that has no text yet.
func rewriteAndVerify(ctx context.Context, rules *trans.Rules, file *File, options ApplyOptions) (*Outcome, error) {
	before := file.Program()
	verify := func(ctx context.Context, after *ir.Program) (*equiv.Result, error) {
		return equiv.Test(ctx, before, after, equiv.Options{Seed: options.Seed})
	}
	if options.Verify == Prove {
		chain, err := equiv.NewChain(before, equiv.Options{Seed: options.Seed, Solver: options.Solver, Thorough: true})
		if err != nil {
			return nil, err
		}
		defer chain.Close()
		verify = chain.Result
		callersHook := options.Step
		options.Step = func(m trans.Match, program *ir.Program) {
			chain.Step(ctx, m.Func, fmt.Sprintf("%s at line %d", m.Rule, m.Node.Line))
			if callersHook != nil {
				callersHook(m, program)
			}
		}
	}
	result, err := rules.Apply(ctx, before, options.Options)
	if err != nil || result.Count == 0 || options.Verify == Trust {
		return &Outcome{Result: result}, err
	}
	if options.Verifying != nil {
		options.Verifying()
	}
	verdict, err := verify(ctx, result.Program)
	if err != nil {
		return nil, err
	}
	file.limitProofs(ctx, verdict)
	return &Outcome{Result: result, Verdict: verdict}, nil
}

// writeAndConfirm returns the text of a result. If the language has rules that comparing graphs cannot test, it reads
// the text back and tests that.
func (f *File) writeAndConfirm(ctx context.Context, result *trans.Result, options ApplyOptions) ([]byte, error) {
	text, err := f.Write(result.Program, Changes(result.Rewrites))
	if err != nil {
		return nil, err
	}
	if options.Verify == Trust || !f.Language.OwnMachine {
		return text, nil
	}
	version, err := f.ReadBack(text)
	if err != nil {
		return nil, err
	}
	if err := f.Confirm(ctx, version, options.Seed); err != nil {
		return nil, err
	}
	return text, nil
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
