// Package trans applies TRANS rewrite rules to programs, checks formulas on them, and explains refusals.
//
//	rules, err := trans.Load("reverse")          // a .trans file, or a standard name
//	result, err := rules.Apply(ctx, prog, trans.Options{Explain: -1})
//	os.Stdout.Write(text.Format(result.Program))   // and result.Refusals says why not elsewhere
//
// Each function of a program is worked on by these parts:
//
//	compiler   lower.go       turns a rule's patterns and its condition into one formula
//	model      model.go       shows the graph to the checker; predicates (pred_*.go) answer from it
//	index      index.go       lists the nodes that mention a variable, so that few need a look
//	loopCache  loop_cache.go  keeps the loop forest and the dependences across rewrites
//	search     search.go      finds a rule's matches, and after a rewrite looks only at what that affects
//	planner    plan.go        fills in and types a match's actions, and finds what they assume (assumes.go)
//	committer  commit.go      carries a plan out
//	editor     edit.go        changes the graph, and tells the caches and the checker
//	executor   strategy.go    runs searches and rewrites in the order that a strategy gives
//
// Refusals are explained afterwards (refusal.go, why.go). Apply does not test its result: package equiv does.
//
// Work is counted in steps, so a run that exceeds [Options.Budget] stops at the same point on every machine.
package trans

import (
	"context"
	"os"
	"strings"
	"sync"

	"transcheck/ir"
	"transcheck/trans/syntax"
)

// Library returns the standard macros, rules and strategies.
var Library = sync.OnceValue(func() *syntax.Library {
	library, _ := newLibrary(nil) // only a caller's predicate can be refused
	return library
})

// Rules is a loaded file or strategy. It is safe for concurrent use, and worth keeping: it compiles each rule once.
type Rules struct {
	File *syntax.File // nil for rules made by [FromStrategy]

	main *syntax.Strategy
	compiler
}

// Load reads a .trans file or, if name is neither a path nor ends in .trans, takes a standard rule or strategy.
func Load(name string) (*Rules, error) {
	if !strings.ContainsAny(name, "./"+string(os.PathSeparator)) {
		return fromFile(Library().Standard(name))
	}
	src, err := ir.ReadSource(name)
	if err != nil {
		return nil, err
	}
	return Parse(src, syntax.Options{})
}

// Parse loads the text of a .trans file, which may use some predicates of the caller's own.
func Parse(src *ir.Source, options syntax.Options, own ...Predicate) (*Rules, error) {
	if len(own) == 0 {
		return fromFile(Library().Load(src, options))
	}
	library, err := newLibrary(own)
	if err != nil {
		return nil, err
	}
	return fromFile(library.Load(src, options))
}

func fromFile(file *syntax.File, err error) (*Rules, error) {
	if err != nil {
		return nil, err
	}
	return &Rules{File: file}, nil
}

// FromStrategy returns rules that run a strategy which a program has built or changed.
func FromStrategy(s *syntax.Strategy) *Rules { return &Rules{main: s} }

// FromRule is [FromStrategy] for one rule.
func FromRule(r *syntax.Rule) *Rules { return FromStrategy(&syntax.Strategy{Op: syntax.Each, Rule: r}) }

// Options adjust a run. The zero value runs the main strategy everywhere and explains nothing.
type Options struct {
	// Omit, if not nil, makes Apply pass over the matches of a rule whose first action is at a node, as if they did
	// not hold. Node.Origin and Node.ID are the same in each run up to the first match that is treated differently.
	// It may be called from several goroutines.
	Omit func(fn *ir.Func, rule string, at *ir.Node) bool
	// Declines, if not nil, makes Apply pass over a match for the edits that it would make. It is not asked about an
	// action on loops or blocks. It must not keep the edits, and may be called from several goroutines.
	Declines func(fn *ir.Func, rule string, c *syntax.Case, edits []ir.Edit) bool

	Rule   string            // the rule or strategy to run in place of the main one
	At     int               // take only matches whose first action is on this line
	Set    map[string]string // values for metavariables, as they are written
	Repeat bool              // repeat the strategy until it changes nothing
	// AsWritten keeps `for` patterns to the loops that are written as they are. Otherwise a counted loop of another form
	// is first restated, and the matches and refusals in its function are about a copy of that.
	AsWritten bool
	// Machine is what the predicates about caches and vectors answer for.
	Machine Machine

	Explain   int  // how many refusals to explain; all if negative
	Brief     bool // explain only what a user would ask: no [Refusal.IsAside] unless there is nothing else, and few of many rules
	CountOnly bool // count the matches without listing them
	// Summarize makes Match stop listing a rule in a function once its matches there outnumber the nodes four to one, and
	// by 1,000 more. The whole list may be quadratic in the function.
	Summarize bool

	// Budget bounds the steps spent on each function. If it is zero, the bound grows with the function, and is
	// far above what a rule that takes linear time needs.
	Budget int64
	// Progress, if not nil, hears now and then how many of the expected nodes have been looked at. Several
	// goroutines may call it at once.
	Progress func(done, total int64)
	// Step, if not nil, sees the program after each rewrite. It must not keep or change it.
	Step func(Match, *ir.Program)
}

// Strategy returns what a run with those options follows.
func (r *Rules) Strategy(options Options) (s *syntax.Strategy, err error) {
	switch {
	case r.File == nil:
		s = r.main
	case options.Rule != "":
		s, err = r.File.Lookup(options.Rule)
	default:
		s, err = r.File.Main()
	}
	if err == nil && options.Repeat {
		s = &syntax.Strategy{Span: s.Span, Op: syntax.Repeat, Args: []*syntax.Strategy{s}}
	}
	return s, err
}

// Apply runs the strategy on a copy of prog.
func (r *Rules) Apply(ctx context.Context, prog *ir.Program, options Options) (*Result, error) {
	return r.start(ctx, prog, options, true)
}

// Match lists where the strategy's rules hold in prog, by function, then by node, then by rule.
func (r *Rules) Match(ctx context.Context, prog *ir.Program, options Options) (*Result, error) {
	return r.start(ctx, prog, options, false)
}

func (r *Rules) start(ctx context.Context, prog *ir.Program, options Options, applying bool) (*Result, error) {
	s, err := r.Strategy(options)
	if err != nil {
		return nil, err
	}
	j := &job{ctx: ctx, compiler: &r.compiler, strategy: s, prog: prog, options: options, applying: applying}
	return j.do()
}
