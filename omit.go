package transcheck

import (
	"context"
	"errors"

	"transcheck/ctl/graph"
	"transcheck/equiv"
	"transcheck/ir"
	"transcheck/lang"
	"transcheck/trans"
)

// Later rewrites build on earlier ones, so one that cannot be written cannot just be undone. The rules run again from
// the start instead, and pass over it. A writer names all that it refuses at once, so one further run is usual. To
// bound their number, what is still refused after a few is left out more and more widely.

// A LeftOut is a rewrite that was not made, since the program's language cannot express it, or the runs put it in doubt.
type LeftOut struct {
	trans.Match
	Reason error
}

// The number of runs after which a refusal leaves out its rule in all its function, and then every rule there.
const (
	runsBeforeWholeRule     = 4
	runsBeforeWholeFunction = 6
)

// An omission names the matches of a rule at a node of a function, and at its copies.
type omission struct {
	fn     string
	rule   string // "" for all
	origin int32  // or anywhere
}

const anywhere = -1

// omissions are the matches that the rules pass over.
type omissions struct {
	reasons map[omission]*ir.Error
	callers func(*ir.Func, string, *ir.Node) bool // the caller's own Omit, or nil
	leftOut []LeftOut

	decliner *decliner          // or nil
	worse    map[*ir.Error]bool // the reasons that are counted as declined, and not listed
}

func newOmissions(callers func(*ir.Func, string, *ir.Node) bool, d *decliner) *omissions {
	return &omissions{reasons: map[omission]*ir.Error{}, callers: callers, decliner: d, worse: map[*ir.Error]bool{}}
}

// rewriteAndWrite returns an outcome that is not yet verified.
func (f *File) rewriteAndWrite(ctx context.Context, rules *trans.Rules, options trans.Options, omitted *omissions) (*Outcome, error) {
	source := f.Program().Source
	for run := 1; ; run++ {
		result, err := rules.Apply(ctx, f.Program(), omitted.in(options))
		if err != nil {
			return nil, err
		}
		outcome := &Outcome{Result: result, LeftOut: omitted.leftOut, Declined: omitted.decliner.count()}
		if result.Count == 0 {
			outcome.Text = append([]byte{}, source.Saved(source.Text)...)
			return outcome, nil
		}
		changes := Changes(result.Rewrites)
		for i := range changes {
			changes[i].Optional = omitted.decliner.isOptional(result.Rewrites[i].Case)
		}
		outcome.Text, outcome.Unwritable = f.Write(result.Program, changes)
		refusals, _ := errors.AsType[lang.Refusals](outcome.Unwritable)
		if !omitted.add(refusals, result.Rewrites, run) {
			return outcome, nil
		}
	}
}

// in returns options with which the rules pass over the omissions.
func (o *omissions) in(options trans.Options) trans.Options {
	if o.decliner != nil {
		options.Declines = o.decliner.declines
	}
	if len(o.reasons) > 0 {
		options.Omit = func(fn *ir.Func, rule string, at *ir.Node) bool {
			return o.reason(fn, rule, at) != nil || o.callers != nil && o.callers(fn, rule, at)
		}
	}
	return options
}

// reason returns why a match is left out, or nil if it is not.
func (o *omissions) reason(fn *ir.Func, rule string, at *ir.Node) *ir.Error {
	for _, key := range [...]omission{{fn.Name, rule, at.Origin}, {fn.Name, rule, anywhere}, {fn.Name, "", anywhere}} {
		if err := o.reasons[key]; err != nil {
			return err
		}
	}
	return nil
}

// add leaves out what a writer has refused after that many runs. It reports whether that covers any of the rewrites.
func (o *omissions) add(refusals lang.Refusals, rewrites []trans.Match, runs int) bool {
	if len(refusals) == 0 {
		return false
	}
	for _, r := range refusals {
		o.worse[r.Err] = r.IsWorse
		if len(r.Changes) == 0 || runs > runsBeforeWholeFunction {
			o.reasons[omission{r.Func, "", anywhere}] = r.Err
		}
		for _, i := range r.Changes {
			key := omission{r.Func, rewrites[i].Rule, rewrites[i].Node.Origin}
			if runs > runsBeforeWholeRule {
				key.origin = anywhere
			}
			o.reasons[key] = r.Err
		}
	}
	return o.list(rewrites)
}

// addDoubted leaves out all rewrites of each function that an outcome's verdict has in doubt or, if that has none, of
// the functions that it calls. It reports whether there are any.
func (o *omissions) addDoubted(original *ir.Program, outcome *Outcome) bool {
	if !outcome.IsInDoubt() {
		return false
	}
	isRewritten := make([]bool, len(original.Funcs))
	for i := range outcome.Rewrites {
		isRewritten[outcome.Rewrites[i].Func.Index] = true
	}
	seen := make([]bool, len(original.Funcs))
	for _, result := range outcome.Verdict.Funcs {
		if !result.InDoubt {
			continue
		}
		doubted := result.Funcs[equiv.Old]
		reason := original.Source.Errorf(doubted.Entry.Pos, "it could not be verified: %s", result.Reason)
		blame := func(f *ir.Func) []*ir.Func {
			if !isRewritten[f.Index] {
				return calleesOf(original, f)
			}
			o.reasons[omission{f.Name, "", anywhere}] = reason
			return nil
		}
		graph.Reachable(seen, func(f *ir.Func) int32 { return int32(f.Index) }, blame, doubted)
	}
	return o.list(outcome.Rewrites)
}

func calleesOf(prog *ir.Program, f *ir.Func) (callees []*ir.Func) {
	for n := range f.All() {
		if n.Kind == ir.Call && n.Src.Callee.Index >= 0 {
			callees = append(callees, prog.Funcs[n.Src.Callee.Index])
		}
	}
	return callees
}

// list notes the rewrites that the next run will pass over, and reports whether there are any.
func (o *omissions) list(rewrites []trans.Match) (found bool) {
	for _, m := range rewrites {
		err := o.reason(m.Func, m.Rule, m.Node)
		if o.worse[err] {
			o.decliner.note(omission{m.Func.Name, m.Rule, m.Node.Origin})
		} else if err != nil {
			o.leftOut = append(o.leftOut, LeftOut{m, err})
		}
		found = found || err != nil
	}
	return found
}
