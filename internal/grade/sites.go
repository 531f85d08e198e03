package grade

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"slices"

	"transcheck/ir"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
	"transcheck/ir/text"
	"transcheck/prove/gen"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// An observer reduces a rewritten program to what is compared: its canonical form, or the order of its stores. It
// returns "" if a run fails.
type observer func(context.Context, *ir.Program) string

// sites are the goals of a rule that rearranges a program. Each is what is observed after the reference is applied on
// one line alone. An answer meets it if, applied on some line alone, it gives the same observation.
type sites struct {
	before     *ir.Program
	observe    observer
	conclusive bool   // a different observation proves a different effect; otherwise it may be the same, spelled differently
	old, whole string // the observations of before, and after all the reference's rewrites
	list       []site
}

type site struct {
	line     int
	after    *ir.Program
	observed string
}

func (j *ruleJudge) sitesOf(ctx context.Context, s *sample, e *expectation, v observer, conclusive bool) *sites {
	all := &sites{before: s.Program, observe: v, conclusive: conclusive}
	if len(e.result.Rewrites) == 0 {
		return all
	}
	all.old, all.whole = v(ctx, s.Program), v(ctx, e.result.Program)
	if all.whole == all.old || all.whole == "" {
		return all
	}
	all.list = all.applyByLine(ctx, j.reference.fresh(), linesOf(e.result.Rewrites))
	if len(all.list) == 0 { // its rewrites show only together
		all.list = []site{{int(e.result.Rewrites[0].Node.Line), e.result.Program, all.whole}}
	}
	return all
}

func linesOf(matches []trans.Match) (lines []int) {
	for _, m := range matches {
		lines = append(lines, int(m.Node.Line))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// applyByLine applies rules on each line alone, and returns the results whose observation differs from the original's.
func (s *sites) applyByLine(ctx context.Context, w *rewriter, lines []int) (list []site) {
	for _, line := range lines {
		if result, err := w.apply(ctx, s.before, line); err == nil && len(result.Rewrites) > 0 {
			if observed := s.observe(ctx, result.Program); observed != s.old && observed != "" {
				list = append(list, site{line, result.Program, observed})
			}
		}
	}
	return list
}

func (s *sites) count() int { return len(s.list) }

func (s *sites) missed(ctx context.Context, answer *rewriter, got *trans.Result) (misses []miss) {
	if len(s.list) == 0 {
		return nil
	}
	var made []site
	switch whole := s.observe(ctx, got.Program); whole {
	case s.whole:
		return nil
	case s.old: // its rewrites, if any, cancel out
	default:
		made = append(s.applyByLine(ctx, answer, s.linesToTry(ctx, answer, got)), site{observed: whole})
	}
	for _, goal := range s.list {
		if slices.ContainsFunc(made, func(other site) bool { return other.observed == goal.observed }) {
			continue
		}
		details := listing(fmt.Sprintf("missed: a rewrite at line %d can give", goal.line), text.Format(goal.after))
		misses = append(misses, miss{line: goal.line, details: details, incomparable: !s.conclusive && made != nil})
	}
	return misses
}

// linesToTry returns where an answer has rewritten, and where it would have but for an overlapping rewrite, since which
// of two comes first depends on the spelling. An answer that stops by `once` gets only the former.
func (s *sites) linesToTry(ctx context.Context, answer *rewriter, got *trans.Result) []int {
	matches, err := answer.metered(s.before, func(budget int64) (*trans.Result, error) {
		return answer.rules.Match(ctx, s.before, trans.Options{Budget: budget})
	})
	if err != nil || slices.ContainsFunc(partsOf(answer.main), func(part *syntax.Strategy) bool { return part.Op == syntax.Once }) {
		return linesOf(got.Rewrites)
	}
	return linesOf(slices.Concat(got.Rewrites, matches.Matches))
}

// storeOrder returns the observer of the order in which a program stores to arrays and through pointers.
func storeOrder(ctx context.Context, s *sample) observer {
	runs := longRuns(ctx, s)
	return func(ctx context.Context, prog *ir.Program) string {
		if stores := storesOf(ctx, prog, runs); stores != nil {
			return fmt.Sprint(stores)
		}
		return ""
	}
}

// reorders reports whether after makes the stores of s in another order.
func reorders(ctx context.Context, s *sample, after *ir.Program) bool {
	if used := gen.Used(s.Program); used&gen.Loops == 0 || used&(gen.Arrays|gen.Pointers) == 0 {
		return false
	}
	runs := longRuns(ctx, s)
	was, is := storesOf(ctx, s.Program, runs), storesOf(ctx, after, runs)
	return !slices.Equal(was, is) && slices.Equal(slices.Sorted(slices.Values(was)), slices.Sorted(slices.Values(is)))
}

// validRuns tries some generated inputs of a function.
func validRuns(ctx context.Context, machine *interp.Machine, fn *ir.Func, seed uint64, tries, steps int) (runs []run) {
	generator := inputs.New(seed, fn)
	for range tries {
		in, supply := generator.Next()
		in.Stubs = true
		supply.Steps, supply.Cells = steps, 10*steps
		if result := machine.Run(ctx, in, supply); result.Status == interp.OK {
			runs = append(runs, run{in, result.Steps})
		}
	}
	return runs
}

// longRuns returns inputs that take each function round its loops.
func longRuns(ctx context.Context, s *sample) (all []run) {
	const tries, kept, steps, stepsIfGiven = 12, 2, 3000, 100_000
	machine, limit := interp.Compile(s.Program), steps
	if s.isGiven() {
		limit = stepsIfGiven
	}
	for _, fn := range s.Funcs {
		runs := validRuns(ctx, machine, fn, s.seed, tries, limit)
		slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(b.steps, a.steps) })
		all = append(all, runs[:min(kept, len(runs))]...)
	}
	return all
}

// storesOf returns a hash of the place and the value of each store in some runs, or nil if one does not end well.
func storesOf(ctx context.Context, prog *ir.Program, runs []run) []uint32 {
	machine, stores := interp.Compile(prog), []uint32{}
	observe := func(state *interp.State) {
		n := state.Node
		if n.Kind != ir.Assign || n.Dst.Op == ir.OpVar {
			return
		}
		hash := fnv.New32a()
		for _, e := range append(slices.Clip(n.Dst.Args), n.Src) {
			if e.Type.Kind == ir.Array {
				fmt.Fprint(hash, e, " ")
			} else if value, ok := state.Eval(e); ok {
				fmt.Fprint(hash, value.Bits, " ")
			}
		}
		stores = append(stores, hash.Sum32())
	}
	for _, r := range runs {
		options := interp.Options{Steps: slack(r.steps), Cells: 10 * slack(r.steps), Observe: observe}
		if machine.Run(ctx, r.input, options).Status != interp.OK {
			return nil
		}
	}
	return stores
}
