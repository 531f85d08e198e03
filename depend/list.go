package depend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"transcheck/internal/parallel"
	"transcheck/ir"
	"transcheck/loopnest"
)

// DefaultListBudget is the work for listing one function's dependences. It allows some 500,000 of them.
const DefaultListBudget = 10 * DefaultBudget

// The work that is charged for each dependence listed, and for each one counted.
const (
	listedSteps  = 6000
	countedSteps = 50
)

// fullRows is how many dependences through scalars, pointers and events are listed in full for one loop.
const fullRows = 100

// ErrBudget is the cause when a function has more dependences, or harder ones, than the budget allows.
var ErrBudget = errors.New("the dependence test ran out of its budget")

// ListOptions configures [List].
type ListOptions struct {
	LoopsOnly bool // fill in only Func, Scalars and Loops
	// Merged gives each pair of references to an array one dependence for each loop that carries any, with all the
	// directions that occur at the loops inside that one. Count is then the number of those.
	Merged    bool
	NoRuns    bool // look for no conflicts, so that no loop is Serial
	CountOnly bool // fill in only Func and Count
	Budget    int  // for each function; zero means DefaultListBudget
}

// A Report is all the loops and dependences of one function.
type Report struct {
	Func *ir.Func
	// Scalars has the parameters that are not arrays or structures, nor pointers with subscripts.
	Scalars []*ir.Var
	Loops   []*LoopReport // each before those inside it
	Bands   []Band
	// Dependences starts with one for each pair of references to an array and each vector of <, = and > with which
	// they are to one element. For the other media it has those that a loop carries, with * at the loops inside it.
	Dependences []*Dependence
	Count       int // of those through arrays
	// Crowded has the arrays with so many references that ListOptions.Merged pairs only those near each other.
	Crowded []*ir.Var
	// Overlaps has the pairs of bases between which a loop may carry further dependences, which are not listed.
	Overlaps Overlaps

	notation ir.Notation
}

// Spell returns an expression of the function as messages show it, in the program's own notation.
func (r *Report) Spell(e *ir.Expr) string { return r.notation.Spell(e) }

// List reports on some functions of a program, on all cores and in their order. It works out every witness and
// distance.
func List(ctx context.Context, p *ir.Program, funcs []*ir.Func, options ListOptions) ([]*Report, error) {
	summaries := Summarize(p)
	reports := make([]*Report, len(funcs))
	workspaces := make([]workspace, parallel.Cores())
	runners := make([]runner, len(workspaces))
	err := parallel.ForWorkers(len(workspaces), len(funcs), func(worker, k int) (err error) {
		f := withoutFalseLoops(funcs[k])
		a := New(f, loopnest.New(f), summaries, Options{})
		a.workspace = workspaces[worker]
		reports[k], err = a.list(ctx, options)
		workspaces[worker] = a.workspace
		if err == nil && !options.NoRuns {
			a.findConflicts(ctx, runners[worker].on(p), reports[k].Loops)
		}
		return cmp.Or(ctx.Err(), err)
	})
	if err != nil {
		return nil, err
	}
	return reports, nil
}

// A lister makes one report, within one budget.
type lister struct {
	*Analysis
	report  Report
	ctx     context.Context
	steps   int // what is left of the budget
	leftOut overlapSet
}

func (a *Analysis) list(ctx context.Context, options ListOptions) (*Report, error) {
	l := &lister{Analysis: a, report: Report{Func: a.fn, notation: a.summaries.limits.Notation}, ctx: ctx, steps: cmp.Or(options.Budget, DefaultListBudget)}
	l.report.Scalars = slices.DeleteFunc(slices.Clone(a.fn.Params), func(p *ir.Var) bool {
		return !p.Type.IsScalar() || a.values.Aliases().ActsAsArray(p)
	})
	switch {
	case options.CountOnly:
		l.listArrays(countOnly)
	case options.LoopsOnly:
		for _, loop := range a.forest.Loops {
			if ctx.Err() == nil {
				l.describe(loop)
			}
		}
	default:
		if options.Merged {
			l.listArrays(merged)
		} else {
			l.listArrays(everyVector)
		}
		l.sortFrom(0)
		l.leftOut = overlapSet{}
		for _, loop := range a.forest.Loops {
			abridged := l.listCarried(loop)
			l.describe(loop)
			l.report.Loops[loop.Index].Abridged = abridged
		}
		l.sortFrom(l.report.Count)
		l.report.Overlaps = l.leftOut.sorted()
		l.findBands()
	}
	if l.steps <= 0 {
		return nil, fmt.Errorf("%w in %s", ErrBudget, a.fn.Name)
	}
	report := l.report // a copy, which does not keep the analysis in memory
	return &report, nil
}

func (l *lister) sortFrom(first int) {
	slices.SortStableFunc(l.report.Dependences[first:], func(d, e *Dependence) int {
		return cmp.Or(l.fn.Compare(d.From.ID, e.From.ID), l.fn.Compare(d.To.ID, e.To.ID),
			slices.Compare(d.Direction, e.Direction))
	})
}

// withSearch runs work on a search that draws on the lister's budget.
func (l *lister) withSearch(q Query, work func(*search)) {
	if l.steps > 0 && l.ctx.Err() == nil {
		s, _ := l.newSearch(q)
		s.steps = l.steps
		work(s)
		l.steps = s.steps
	}
}

// record adds a dependence to the report, unless it is only counted. It reports whether the search may go on.
func (l *lister) record(s *search, d *Dependence) bool {
	if d == nil {
		s.steps -= countedSteps
	} else {
		s.steps -= listedSteps
		d.findWitness(&l.solver)
		l.report.Dependences = append(l.report.Dependences, d)
	}
	return s.steps > 0 && l.ctx.Err() == nil
}

func (l *lister) listArrays(wanted detail) {
	l.withSearch(Query{}, func(s *search) {
		s.detail = wanted
		s.yield = func(d *Dependence) bool {
			l.report.Count++
			return l.record(s, d)
		}
		for _, group := range groups(s.accessesIn(l.forest.Root.Nodes, nil, Element)) {
			isCrowded := wanted == merged && pairsIn(group) > mostMergedPairs
			if isCrowded {
				l.report.Crowded = append(l.report.Crowded, group[0].variable)
			}
			if !s.listArray(group, isCrowded) {
				return
			}
		}
	})
}

// mostMergedPairs is how many pairs of references to one array are worth showing to a reader.
const mostMergedPairs = 2000

// pairsIn estimates the number of pairs of a group in which one end writes.
func pairsIn(group []*access) int {
	stores := 0
	for _, t := range group {
		if t.writes() {
			stores++
		}
	}
	return stores * len(group) / 2
}

// listArray tests each write to an array against every reference, itself included, or else against its neighbours.
func (s *search) listArray(group []*access, onlyNeighbours bool) bool {
	if !onlyNeighbours && pairsIn(group) > s.steps/pairSteps { // even the cheapest test of each pair would spend the budget
		s.steps = 0
		return false
	}
	declarations := slices.DeleteFunc(slices.Clone(group), func(t *access) bool { return !t.isDeclaration() })
	for k, write := range group {
		if !write.writes() || write.isDeclaration() {
			continue
		}
		first, end := 0, len(group)
		if onlyNeighbours {
			first, end = max(k-1, 0), min(k+2, end)
		}
		for j := first; j < end; j++ {
			other := group[j]
			if other.writes() && j < k || other.isDeclaration() {
				continue
			}
			p := pair{search: s, ends: [2]*access{write, other}}
			private := p.compareDeclarations(declarations)
			s.steps -= pairSteps
			if s.steps <= 0 || !p.test(private) {
				return false
			}
		}
	}
	return true
}

// compareDeclarations returns the depth of the innermost loop around both ends in each iteration of which a local
// array is a new one. Unless that settles which `var` each end sees, the pair is not exact.
func (p *pair) compareDeclarations(declarations []*access) int {
	if len(declarations) == 0 {
		return 0
	}
	array := declarations[0].Var
	end := max(p.forest.Place(p.ends[0].node), p.forest.Place(p.ends[1].node))
	l := p.forest.Innermost(p.ends[0].node)
	for l != nil && (!l.Contains(p.ends[1].node) || !p.deadAt(array, l.Head)) {
		l = l.Parent
	}
	if last := declarations[len(declarations)-1].node; len(declarations) > 1 && last.Src.IsUnset() &&
		p.forest.Place(last) > end && p.forest.Innermost(last) == l { // it only ends the array's scope
		declarations = declarations[:len(declarations)-1]
	}
	if len(declarations) > 1 || p.forest.Innermost(declarations[0].node) != l {
		p.inexact = array.Ref
	}
	return p.forest.OrRoot(l).Depth
}

// listCarried adds the dependences that a loop carries through other media than arrays. A loop full of calls and
// pointers carries one for nearly each two of its accesses. So past fullRows it adds only one for each variable and
// medium, and reports that.
func (l *lister) listCarried(loop *loopnest.Loop) (abridged bool) {
	most := len(l.report.Dependences) + fullRows
	l.withSearch(Query{Levels: []Level{{Loop: loop.Head, Dirs: Less}}, Reductions: true, Guarded: true}, func(s *search) {
		s.detail, s.leftOut = carrier, l.leftOut
		s.media = []Medium{Scalar, Cell, Events, Progress}
		// That an exit keeps every later statement from running needs saying only once.
		stops := map[*ir.Node]bool{}
		s.yield = func(d *Dependence) bool {
			if d.Medium == Progress {
				if !d.ends[0].writes() {
					return false // this and the rest only repeat the stops from the other end
				}
				if stops[d.From] {
					return s.steps > 0
				}
				stops[d.From] = true
			}
			s.enough = len(l.report.Dependences) >= most
			abridged = abridged || s.enough
			return l.record(s, d)
		}
		s.run()
	})
	return abridged
}
