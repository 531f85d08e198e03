package transcheck

import (
	"context"
	"fmt"
	"slices"

	"transcheck/equiv"
	"transcheck/ir"
	"transcheck/ir/diff"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
	"transcheck/prove"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// A history tells package equiv which rewrites need no proof, since their rule has one. For a function that still
// cannot be proved in one piece, it runs the rules again to get the versions in between.
type history struct {
	ctx         context.Context
	application *application
	backer      *backer
	isPlain     bool // see hasPlainTypes
	last        *ir.Program
	restated    map[int]bool     // no proof of a rule covers the restating of a loop
	rewrites    [][]*trans.Match // by the index of the function
}

func newHistory(ctx context.Context, a *application, result *trans.Result) *history {
	h := &history{ctx: ctx, application: a, backer: a.backer, isPlain: hasPlainTypes(a.file.Program()), last: result.Program}
	h.restated = result.Restated
	h.rewrites = make([][]*trans.Match, len(result.Program.Funcs))
	for i := range result.Rewrites {
		m := &result.Rewrites[i]
		h.rewrites[m.Func.Index] = append(h.rewrites[m.Func.Index], m)
	}
	return h
}

// IsGiven holds if the text that was written is just what proved rules have made.
func (h *history) IsGiven(funcs [2]*ir.Func) bool {
	index := funcs[equiv.Old].Index
	return !slices.Contains(h.areGiven(index), false) && new(diff.Comparer).Identical(h.last.Funcs[index], funcs[equiv.New])
}

// areGiven says of each rewrite of a function whether the proof of its rule covers it. Under `all`, a proof is about
// the rewrites together, so it covers each or none.
func (h *history) areGiven(index int) []bool {
	rewrites := h.rewrites[index]
	spoilt := map[*ruleUse]bool{}
	given := make([]bool, len(rewrites))
	if h.setsErrno(index) { // no proof of a rule speaks of that
		return given
	}
	for i, m := range rewrites {
		use := h.backer.ruleOf(m)
		isProved := use.backing == prove.ProvedForAllTypes || use.backing == prove.ProvedForIntegers && h.isPlain
		given[i] = isProved && !h.restated[index] && (!h.last.Limits.Widens || !reliesOnWriter(m))
		given[i] = given[i] && (!h.last.ReordersFloats || !m.Case.OnlyMarks())
		spoilt[use] = spoilt[use] || use.atOnce && !given[i]
	}
	for i, m := range rewrites {
		given[i] = given[i] && !spoilt[h.backer.ruleOf(m)]
	}
	return given
}

// setsErrno reports whether a function has an operation of <math.h> that may set errno, before or after its rewrites.
func (h *history) setsErrno(index int) bool {
	for _, prog := range [...]*ir.Program{h.application.file.Program(), h.last} {
		for n := range prog.Funcs[index].All() {
			if prog.Limits.SetsErrno && n.Any(interp.MaySetErrno) {
				return true
			}
		}
	}
	return false
}

// reliesOnWriter reports whether a rewrite may be right only if the language's writer guards it against overlap, or
// widens the arithmetic that it makes or moves. No proof of a rule says that the writer has done so.
func reliesOnWriter(m *trans.Match) bool {
	mayOverflow := func(e *ir.Expr) bool {
		switch {
		case e.Op == ir.OpConst || e.Op.IsPlace() && e.Op != ir.OpVar:
			return false
		case e.Op != ir.OpVar || e.Var.ID < 0:
			return true
		}
		value, isExpr := m.Values[e.Var.ID].(*ir.Expr)
		return !isExpr || value.Any(effects.MayOverflow)
	}
	return m.Assumes != 0 || len(m.Conditions) > 0 || slices.ContainsFunc(m.Case.Actions, func(a *syntax.Action) bool {
		return a.IsNested() || a.Kind == syntax.MarkParallel || a.Kind == syntax.Inline || a.Kind == syntax.Restart || a.NewExpr.Any(mayOverflow) ||
			slices.ContainsFunc(a.New, func(s *syntax.Stmt) bool { return s.Form != syntax.Simple || s.Stmt.Any(mayOverflow) })
	})
}

// Versions first looks for proofs of the rules that are not yet known. If the rules cannot run again, it finds none.
func (h *history) Versions(funcs []*ir.Func) [][]equiv.Version {
	recorders := make([]*recorder, len(h.last.Funcs))
	for _, f := range funcs {
		for _, m := range h.rewrites[f.Index] {
			h.attempt(h.backer.ruleOf(m))
		}
		recorders[f.Index] = newRecorder(h.areGiven(f.Index))
	}
	all := make([][]equiv.Version, len(funcs))
	_, err := h.application.replay(h.ctx, func(m trans.Match, _ *ir.Program) {
		if r := recorders[m.Func.Index]; r != nil {
			r.record(m)
		}
	})
	for i, f := range funcs {
		if err == nil {
			all[i] = recorders[f.Index].versions
		}
	}
	return all
}

func (h *history) attempt(use *ruleUse) {
	if use.backing == prove.Unbacked && !use.isAttempted && h.backer.open() == nil {
		use.isAttempted = true
		use.backing = h.backer.prover.BackByProof(h.ctx, use.Rule, use.atOnce)
	}
}

// A recorder keeps some versions of one function: the last of each series of given rewrites, and one after each other
// rewrite. Where that makes too many, it keeps only every so many of them.
type recorder struct {
	given    []bool // by rewrite
	stride   int
	done     int // the rewrites so far
	ends     int // those of them after which a version might be kept
	kept     int // the rewrites that the last version has
	versions []equiv.Version
}

func newRecorder(given []bool) *recorder {
	const mostVersions = 64
	r := &recorder{given: given}
	ends := 0
	for i := range given {
		if r.isEnd(i) {
			ends++
		}
	}
	r.stride = 1 + ends/mostVersions
	return r
}

func (r *recorder) isEnd(i int) bool { return i == len(r.given)-1 || !r.given[i] || !r.given[i+1] }

func (r *recorder) record(m trans.Match) {
	r.done++
	if !r.isEnd(r.done - 1) {
		return
	}
	r.ends++
	if r.ends%r.stride == 0 || r.done == len(r.given) {
		r.versions = append(r.versions, equiv.Version{
			Func: m.Func.Clone(), Label: fmt.Sprintf("%s at line %d", m.Rule, m.Node.Line),
			Given: !slices.Contains(r.given[r.kept:r.done], false),
		})
		r.kept = r.done
	}
}
