package transcheck

import (
	"context"
	"errors"

	"transcheck/equiv"
	"transcheck/ir/interp"
	"transcheck/lang"
)

// Compare decides whether a new version of a file is correct for the old one. It proves what it can if there is a
// solver, and tests the rest. Unlike [equiv.Prove], it also holds the files to the rules of their language.
func Compare(ctx context.Context, old, version *File, options equiv.Options) (*equiv.Result, error) {
	result, err := equiv.Prove(ctx, old.Program(), version.Program(), options)
	if err == nil && version.Language.OwnMachine {
		err = old.holdToLanguage(ctx, version.File, result, options)
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// holdToLanguage lowers a verdict on two graphs by the rules of the file's language that they do not show.
func (f *File) holdToLanguage(ctx context.Context, version lang.File, result *equiv.Result, options equiv.Options) error {
	if result.Verdict == equiv.Different {
		return nil
	}
	err := f.Confirm(ctx, version, lang.ConfirmOptions{Seed: options.Seed, Func: options.Func, NewFunc: options.NewFunc})
	if found, ok := errors.AsType[*lang.Mismatch](err); ok {
		result.Verdict = equiv.Different
		result.Funcs = nil
		result.Difference = &equiv.Difference{
			Input: found.Input, Kind: equiv.Faults, Cause: found.Cause, Runs: [2]*interp.Result{{}, {Status: interp.Fault}},
		}
		return nil
	}
	f.limitProofs(ctx, result)
	return err
}

// limitProofs takes back the proof of each function that might, in either version, break a rule of the file's language
// that graphs do not show.
func (f *File) limitProofs(ctx context.Context, result *equiv.Result) {
	for _, fn := range result.Funcs {
		if fn.Verdict != equiv.Proved {
			continue
		}
		rule := f.Unchecked(ctx, fn.Funcs[equiv.Old])
		if rule == "" {
			rule = f.Unchecked(ctx, fn.Funcs[equiv.New])
		}
		if rule == "" {
			continue
		}
		fn.Verdict = equiv.Tested
		fn.Relation, fn.Method = nil, ""
		fn.Unproved = rule
		if fn.Runs == 0 {
			fn.Verdict, fn.Reason = equiv.Unknown, "no run ended well, and it is not proved "+rule
		}
		if fn.Verdict < result.Verdict {
			result.Verdict, result.Reason = fn.Verdict, fn.Reason
		}
	}
}
