package trans

// A `for` pattern also fits a counted loop of another form, once package restate has written that as a `for`. A loop is
// to stay as it was unless a rule rewrites it, and which ones it does is known only afterwards. So where a program has
// such loops, the strategy runs more than once:
//
//  1. on the program as it is. The loops that it rewrites there need no other form;
//  2. with all the others restated. This run gives the matches and the refusals;
//  3. with only those that it then rewrote, until it rewrites all of them. This run gives the new program.

import (
	"context"
	"slices"
	"sync"

	"transcheck/ir"
	"transcheck/loopnest/restate"
	"transcheck/trans/region"
	"transcheck/trans/syntax"
)

// A loopKey names a loop in each version of a program, by its function and the origin of its test.
type loopKey struct {
	fn   int
	test int32
}

// A restated is a program in which some loops have another form.
type restated struct {
	*ir.Program
	loops     []loopKey
	fallbacks []map[int32]bool // by function; see [restate.Result]

	mu      sync.Mutex
	matched map[loopKey]bool // the loops that a run has found to be those of a pattern
	covered map[loopKey]bool // those, and the loops in their bodies
}

func asWritten(prog *ir.Program) *restated {
	return &restated{
		Program: prog, fallbacks: make([]map[int32]bool, len(prog.Funcs)),
		matched: map[loopKey]bool{}, covered: map[loopKey]bool{},
	}
}

// restateLoops restates the wanted loops. If line is not 0, it leaves out the functions that have nothing on it.
func restateLoops(prog *ir.Program, line int, wanted func(loopKey) bool) *restated {
	made := asWritten(new(*prog))
	made.Funcs = slices.Clone(prog.Funcs)
	globals := sync.OnceValue(func() map[string]bool { return globalNames(prog) })
	for i, fn := range prog.Funcs {
		if fn.Fixed != "" || line != 0 && !slices.ContainsFunc(fn.Nodes, func(n *ir.Node) bool { return int(n.Line) == line }) {
			continue
		}
		result := restate.Loops(fn, restate.Options{
			Limits:   prog.Limits,
			Wanted:   func(test *ir.Node) bool { return wanted(loopKey{i, test.Origin}) },
			IsGlobal: func(name string) bool { return globals()[name] },
		})
		made.Funcs[i], made.fallbacks[i] = result.Func, result.Fallback
		for _, test := range result.Tests {
			made.loops = append(made.loops, loopKey{i, test})
		}
	}
	return made
}

// note records the loops of a nested match. r may be nil.
func (r *restated) note(fn *ir.Func, p *region.Plan) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, test := range p.Tests() {
		r.matched[loopKey{fn.Index, test.Origin}] = true
	}
	for _, n := range p.Old() {
		if n.Kind == ir.Cond {
			r.covered[loopKey{fn.Index, n.Origin}] = true
		}
	}
}

// noteMarked records a loop that is marked as parallel. The loops in its body need no other form. r may be nil.
func (r *restated) noteMarked(fn *ir.Func, head *ir.Node) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	key := loopKey{fn.Index, head.Origin}
	r.matched[key], r.covered[key] = true, true
}

// isFallback reports whether a node runs only where the guard of a restated loop fails. r may be nil.
func (r *restated) isFallback(fn *ir.Func, n *ir.Node) bool {
	return r != nil && r.fallbacks[fn.Index][n.ID]
}

// needsForLoop reports whether a rule has a `for` pattern, or marks a loop.
func needsForLoop(rule *syntax.Rule) (has bool) {
	for _, c := range rule.Cases {
		has = has || c.OnlyMarks()
		eachStmt(c.Actions[0].Old, func(s *syntax.Stmt) { has = has || s.Form == syntax.For })
	}
	return has
}

// A job is one call of Apply or Match.
type job struct {
	ctx      context.Context
	compiler *compiler
	strategy *syntax.Strategy
	prog     *ir.Program
	options  Options
	applying bool
}

// runOn runs the strategy once, on a restated program or else on the given one.
func (j *job) runOn(r *restated, options Options) (*Result, error) {
	prog := j.prog
	if r != nil {
		prog = r.Program
	}
	run, err := newRun(j.ctx, j.compiler, prog, options, j.strategy)
	if err != nil {
		return nil, err
	}
	run.restated = r
	if !j.applying {
		return run.match(j.strategy)
	}
	result, err := run.apply(j.strategy)
	if err == nil && r != nil {
		for _, key := range r.loops {
			remember(&result.Restated, key.fn, true)
		}
	}
	return result, err
}

// mayRestate reports whether loops are to be restated. Match lists what holds in one program, so it restates them only
// if no rule is about anything else.
func (j *job) mayRestate() bool {
	rules := j.strategy.Rules()
	isOther := func(rule *syntax.Rule) bool { return !needsForLoop(rule) }
	return !j.options.AsWritten && slices.ContainsFunc(rules, needsForLoop) && (j.applying || !slices.ContainsFunc(rules, isOther))
}

func (j *job) restate(wanted func(loopKey) bool) *restated {
	return restateLoops(j.prog, j.options.At, wanted)
}

func (j *job) do() (*Result, error) {
	if !j.mayRestate() {
		return j.runOn(nil, j.options)
	}
	all := j.restate(func(loopKey) bool { return true })
	if all.loops == nil {
		return j.runOn(nil, j.options)
	}
	unheard := j.options
	unheard.Step = nil
	quiet := unheard
	quiet.Explain, quiet.Progress = 0, nil

	plain := asWritten(j.prog)
	result, err := j.runOn(plain, quiet)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(all.loops, func(key loopKey) bool { return plain.matched[key] }) {
		all = j.restate(func(key loopKey) bool { return !plain.matched[key] })
	}
	trial, err := j.runOn(all, unheard)
	if err != nil || !j.applying {
		return trial, err
	}
	last := plain
	if slices.ContainsFunc(all.loops, func(key loopKey) bool { return all.covered[key] }) {
		if last, result, err = j.narrow(all, trial, quiet); err != nil {
			return nil, err
		}
	}
	if j.options.Step != nil {
		quiet.Step = j.options.Step
		if result, err = j.runOn(last, quiet); err != nil {
			return nil, err
		}
	}
	result.Refusals, result.Refused, result.Sought = trial.Refusals, trial.Refused, trial.Sought
	return result, nil
}

// narrow runs the strategy with fewer and fewer loops restated, as long as that loses no rewrite. The loops that no
// rewrite covers go in any case.
func (j *job) narrow(r *restated, result *Result, options Options) (*restated, *Result, error) {
	try := func(needed map[loopKey]bool) (*restated, *Result, error) {
		kept := map[loopKey]bool{}
		for _, key := range r.loops {
			if needed[key] {
				kept[key] = true
			}
		}
		if !slices.ContainsFunc(r.loops, func(key loopKey) bool { return !kept[key] }) {
			return r, result, nil
		}
		fewer := j.restate(func(key loopKey) bool { return kept[key] })
		other, err := j.runOn(fewer, options)
		return fewer, other, err
	}
	for {
		fewer, other, err := try(r.matched)
		if err == nil && other.Count < result.Count {
			fewer, other, err = try(r.covered)
		}
		if err != nil || fewer == r {
			return fewer, other, err
		}
		r, result = fewer, other
	}
}
