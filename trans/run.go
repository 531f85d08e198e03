package trans

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"transcheck/ctl"
	"transcheck/depend"
	"transcheck/internal/parallel"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// A run is one call of Apply, Match or Check.
type run struct {
	ctx      context.Context
	compiler *compiler
	options  Options
	settings []setting
	applying bool

	loaded    *ir.Program
	program   *ir.Program    // a copy of that, when applying
	executors []*executor    // by function; nil until needed
	refused   []refusedNodes // by function, once its executor has retired
	result    Result
	restated  *restated // nil unless some loop may be restated

	callees   func() map[string]*ir.Signature
	globals   func() map[string]bool
	summaries func() *depend.Summaries
	live      func() *ctl.Formula // `live(x)`, with x in the first slot
	done      atomic.Int64
	expected  atomic.Int64
}

// newRun checks the options against the strategy, if there is one.
func newRun(ctx context.Context, c *compiler, prog *ir.Program, options Options, s *syntax.Strategy) (*run, error) {
	r := &run{ctx: ctx, compiler: c, options: options, loaded: prog, program: prog, executors: make([]*executor, len(prog.Funcs))}
	r.refused = make([]refusedNodes, len(prog.Funcs))
	r.summaries = sync.OnceValue(func() *depend.Summaries { return depend.Summarize(prog) })
	r.callees = sync.OnceValue(func() map[string]*ir.Signature { return calleesOf(prog) })
	r.globals = sync.OnceValue(func() map[string]bool { return globalNames(prog) })
	r.live = sync.OnceValue(func() *ctl.Formula {
		query, err := Library().Query(&ir.Source{Text: []byte("live(x)")}, "x: var", nil)
		if err != nil {
			panic(err) // the standard library is embedded, and tested
		}
		return c.formula(query.Formula)
	})
	var err error
	if s != nil {
		r.settings, err = readSettings(options.Set, s, prog)
	}
	return r, err
}

func globalNames(prog *ir.Program) map[string]bool {
	names := map[string]bool{}
	for _, g := range prog.Globals {
		names[g.Var.Name] = true
	}
	return names
}

func calleesOf(prog *ir.Program) map[string]*ir.Signature {
	callees := map[string]*ir.Signature{}
	for _, sig := range prog.Opaques {
		callees[sig.Name] = sig
	}
	for _, fn := range prog.Funcs {
		callees[fn.Name] = fn.Signature
		for n := range fn.All() {
			if n.Kind == ir.Call {
				callees[n.Src.Callee.Name] = n.Src.Callee
			}
		}
	}
	return callees
}

func (r *run) callee(name string) *ir.Signature { return r.callees()[name] }

func (r *run) executor(i int) *executor {
	if r.executors[i] == nil {
		x := r.newExecutor(r.program.Funcs[i])
		r.executors[i] = x
		if r.applying {
			x.engine.Track(x.onStale)
		}
	}
	return r.executors[i]
}

// refusedNodes has, for each rule, the nodes of a function that fitted but did not match when it first ran.
type refusedNodes = map[*syntax.Rule][]int32

// retire frees the executor of a function, and keeps what the refusals need.
func (r *run) retire(i int) {
	if x := r.executors[i]; x != nil {
		for rule, search := range x.top.searches {
			if len(search.refused) > 0 {
				remember(&r.refused[i], rule, search.refused)
			}
		}
	}
	r.executors[i] = nil
}

// parallelNodes is the size of program from which more goroutines pay.
const parallelNodes = 2000

// eachFunction does some work on each function, on all cores. It returns the error of the first function that has one.
// With isLast, each executor then retires.
func (r *run) eachFunction(isLast bool, work func(i int, x *executor)) error {
	workers, nodes := parallel.Cores(), 0
	for _, fn := range r.program.Funcs {
		nodes += len(fn.Nodes)
	}
	if nodes < parallelNodes || r.options.Step != nil {
		workers = 1
	}
	r.expected.Store(max(r.expected.Load(), r.done.Load()+int64(nodes)))
	return parallel.ForWorkers(workers, len(r.executors), func(_, i int) error {
		x := r.executor(i)
		if isLast {
			defer r.retire(i)
		}
		return x.check(func() { work(i, x) })
	})
}

func (r *run) apply(s *syntax.Strategy) (*Result, error) {
	original := r.program
	r.program, r.applying = original.Clone(), true
	if _, err := r.run(s, true); err != nil {
		return nil, err
	}
	r.reviseMarks(original)
	r.result.Program, r.result.Count = r.program, len(r.result.Rewrites)
	return r.finish(s, func() error { return r.explainApply(s, original) })
}

func (r *run) match(s *syntax.Strategy) (*Result, error) {
	err := r.collect(func(x *executor) {
		if x.fn.Fixed != "" {
			return
		}
		searches := 0
		x.eachSearch(s, &x.top, map[*syntax.Strategy]bool{}, func(search *search) {
			searches++
			search.list()
		})
		if searches > 1 {
			slices.SortStableFunc(x.matches, func(a, b Match) int { return x.fn.Compare(a.Node.ID, b.Node.ID) })
		}
	})
	if err != nil {
		return nil, err
	}
	return r.finish(s, func() error { return r.explain(s.Rules()) })
}

// finish explains the refusals, if that was asked for. It returns a copy of the result, so that the run can be freed.
func (r *run) finish(s *syntax.Strategy, explain func() error) (*Result, error) {
	if r.options.Explain != 0 {
		if err := explain(); err != nil {
			return nil, err
		}
		r.noteBound(s)
	}
	return new(r.result), nil
}

// noteBound marks the rules that were sought in vain only under `match`, where no refusals are kept.
func (r *run) noteBound(s *syntax.Strategy) {
	free := map[string]bool{}
	s.Walk(func(s *syntax.Strategy) bool {
		if s.Rule != nil {
			free[s.Rule.Name] = true
		}
		return s.Op != syntax.MatchIn
	})
	for i := range r.result.Sought {
		r.result.Sought[i].Bound = !free[r.result.Sought[i].Rule]
	}
}

// collect does some work on each function, and gathers the matches that it notes.
func (r *run) collect(work func(x *executor)) error {
	lists, counts := make([][]Match, len(r.executors)), make([]int, len(r.executors))
	cut := make([][]string, len(r.executors))
	err := r.eachFunction(true, func(i int, x *executor) {
		work(x)
		lists[i], counts[i], cut[i] = x.matches, x.count+len(x.matches), x.cutShort
	})
	for _, count := range counts {
		r.result.Count += count
	}
	r.result.Matches = joined(lists)
	r.result.CutShort = slices.Compact(slices.Sorted(slices.Values(slices.Concat(cut...))))
	return err
}

// progress counts the nodes that a function's searches have looked at.
type progress struct {
	run              *run
	looked, reported int64
}

// expect notes that a search will look at so many more nodes.
func (p *progress) expect(nodes int) {
	if p.run.options.Progress != nil {
		p.report()
		p.run.expected.Store(max(p.run.expected.Load(), p.run.done.Load()+int64(nodes)))
	}
}

func (p *progress) report() {
	if p.run.options.Progress != nil {
		done := p.run.done.Add(p.looked - p.reported)
		p.reported = p.looked
		p.run.options.Progress(done, max(done, p.run.expected.Load()))
	}
}

// keep copies a binding into memory that is handed out in chunks.
func (x *executor) keep(values []any) []any {
	if len(x.chunk)+len(values) > cap(x.chunk) {
		x.chunk = make([]any, 0, max(len(values), min(2*cap(x.chunk), 4096), 16))
	}
	start := len(x.chunk)
	x.chunk = append(x.chunk, values...)
	return x.chunk[start:len(x.chunk):len(x.chunk)]
}
