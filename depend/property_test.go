package depend_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"transcheck/depend"
	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/loopnest"
)

var (
	rounds    = flag.Uint64("rounds", 240, "random programs for each property")
	firstSeed = flag.Uint64("seed", 0, "the first of their seeds")
)

// eachProgram checks a property of wild programs, of affine nests and of kernels on C's memory.
func eachProgram(t *testing.T, check func(prog *ir.Program, report *depend.Report, rng *rand.Rand)) {
	t.Helper()
	for seed := *firstSeed; seed < *firstSeed+*rounds; seed++ {
		text := wildProgram(seed)
		if seed%7 == 0 {
			text = randprog.AffineNest(1+int(seed%3), false, seed)
		} else if seed%2 == 0 {
			text = memoryProgram(seed)
		}
		prog := randprog.Parse(text)
		if check(prog, listKernel(t, prog), rand.New(rand.NewPCG(seed, 1))); t.Failed() {
			t.Fatalf("with seed %d:\n%s", seed, text)
		}
	}
}

func listKernel(t *testing.T, prog *ir.Program) *depend.Report {
	t.Helper()
	reports, err := depend.List(t.Context(), prog, prog.Funcs[len(prog.Funcs)-1:], depend.ListOptions{NoRuns: true})
	if err != nil {
		t.Fatalf("%v in\n%s", err, prog.Source.Text)
	}
	return reports[0]
}

type link struct {
	from, to *ir.Node
	array    *ir.Var
	kind     depend.Kind
}

func covers(d *depend.Dependence, gaps []int64) bool {
	for k, gap := range gaps {
		if distance := d.Distance()[k]; d.Direction[k]&direction(gap) == 0 || distance.Fixed && distance.Value != gap {
			return false
		}
	}
	return len(gaps) == len(d.Direction)
}

func TestListMissesNoDependenceThatARunHas(t *testing.T) {
	checked := 0
	eachProgram(t, func(prog *ir.Program, report *depend.Report, rng *rand.Rand) {
		listed := map[link][]*depend.Dependence{}
		for _, d := range report.Dependences[:report.Count] {
			key := link{d.From, d.To, d.Var, d.Kind}
			listed[key] = append(listed[key], d)
		}
		for range 4 {
			run, _ := runTraced(prog, report, nil, rng)
			run.conflicts(func(p place, from, to seen) {
				if from.named == to.named && p.pointer != 0 && run.inBytes {
					p.array = from.named
				}
				if p.array == nil || t.Failed() {
					return
				}
				checked++
				key, gaps := link{from.node, to.node, p.array, kindBetween(from, to)}, gaps(from, to)
				if !slices.ContainsFunc(listed[key], func(d *depend.Dependence) bool { return covers(d, gaps) }) {
					t.Errorf("missed: %v on %s from %s to %s at %v", key.kind, p.array.Name, from.node.Name(), to.node.Name(), gaps)
				}
			})
		}
	})
	if checked < 1000 {
		t.Errorf("the runs had only %d dependences", checked)
	}
}

func TestTheWitnessOfAnExactDependenceOccurs(t *testing.T) {
	replayed := 0
	eachProgram(t, func(prog *ir.Program, report *depend.Report, rng *rand.Rand) {
		exact := slices.DeleteFunc(report.Dependences[:report.Count], func(d *depend.Dependence) bool { return !d.Exact })
		for _, k := range rng.Perm(len(exact))[:min(len(exact), 6)] {
			d, given := exact[k], map[string]int64{}
			for _, v := range d.Witness().Params {
				given[v.Var.Name] = v.Value
			}
			run, ended := runTraced(prog, report, given, rng)
			// The run sets only the parameters.
			isOther := func(v depend.Value) bool { return !slices.Contains(report.Func.Params, v.Var) }
			if slices.ContainsFunc(d.Witness().Params, isOther) || !ended {
				continue
			}
			replayed++
			isAt := func(s seen, n *ir.Node, values []depend.Value) bool {
				return s.node == n && slices.EqualFunc(s.nest, values, func(it iteration, v depend.Value) bool { return it.index == v.Value })
			}
			found := false
			run.conflicts(func(p place, from, to seen) {
				found = found || (p.array == d.Var || run.inBytes) && kindBetween(from, to) == d.Kind &&
					isAt(from, d.From, d.Witness().From) && isAt(to, d.To, d.Witness().To) && covers(d, gaps(from, to))
			})
			if !found {
				t.Errorf("does not occur: %q", d.Explain())
			}
		}
	})
	if replayed < 100 {
		t.Errorf("only %d witnesses were replayed", replayed)
	}
}

// A claim is a query on one or two levels, between two nodes, that a run has shown to hold.
type claim struct {
	from, to     *ir.Node
	outer, inner depend.Level
	scalar       *ir.Var // which may be left out, if it is one of the indices
}

// claims returns what a run shows of queries on one loop, on two nested ones and on two siblings.
func claims(run *trace, into map[claim]bool) {
	run.conflicts(func(p place, from, to seen) {
		c := claim{from: from.node, to: to.node}
		if p.array == nil && from.named == to.named {
			c.scalar = from.named
		}
		level := func(k int) depend.Level {
			return depend.Level{Loop: from.nest[k].loop.Head, Dirs: direction(from.nest[k].gap(to.nest[k]))}
		}
		common := len(gaps(from, to))
		for k := range min(common+1, len(from.nest), len(to.nest)) {
			a, b := from.nest[k], to.nest[k]
			if c.outer, c.inner = level(k), (depend.Level{}); k == common {
				_, hasIndex := run.indices[a.loop.Head]
				if _, bothHave := run.indices[b.loop.Head]; hasIndex && bothHave && a.sign == b.sign {
					c.outer.Sibling = b.loop.Head
					into[c] = true
				}
			}
			if a.execution != b.execution {
				return
			}
			if gap := a.gap(b); gap > 0 && run.indices[a.loop.Head].Step*a.sign <= 1 {
				c.outer.Within = gap
			}
			if into[c] = true; k+1 < common {
				c.inner = level(k + 1)
				into[c] = true
			}
			if a.index != b.index {
				return
			}
		}
	})
}

// checkClaims holds Find to the claims. With every scalar live, only indices and fresh arrays may be left out.
func checkClaims(t *testing.T, a *depend.Analysis, run *trace, all map[claim]bool, known *loopnest.Forest) {
	t.Helper()
	for c := range all {
		q := depend.Query{
			Levels: []depend.Level{c.outer}, Reductions: true,
			From: func(n *ir.Node) bool { return n == c.from }, To: func(n *ir.Node) bool { return n == c.to },
		}
		if c.inner.Loop != nil {
			q.Levels = append(q.Levels, c.inner)
		}
		excused := known.Loop(c.outer.Loop) == nil
		for _, head := range []*ir.Node{c.outer.Loop, c.outer.Sibling, c.inner.Loop} {
			excused = excused || c.scalar != nil && run.indices[head].Var == c.scalar
		}
		if !excused && !t.Failed() && a.Find(q) == nil {
			t.Errorf("missed: from %s to %s, %v at %s, then %v",
				c.from.Name(), c.to.Name(), c.outer.Dirs, c.outer.Loop.Name(), c.inner.Dirs)
		}
	}
}

var allLive = depend.Options{Live: func(*ir.Var, *ir.Node) bool { return true }}

func TestFindMissesNoDependenceThatARunHas(t *testing.T) {
	checked := 0
	eachProgram(t, func(prog *ir.Program, report *depend.Report, rng *rand.Rand) {
		all := map[claim]bool{}
		var run *trace
		for range 3 {
			run, _ = runTraced(prog, report, nil, rng)
			claims(run, all)
		}
		checked += len(all)
		checkClaims(t, depend.New(report.Func, run.forest, depend.Summarize(prog), allLive), run, all, run.forest)
	})
	if checked < 1000 {
		t.Errorf("the runs showed only %d dependences", checked)
	}
}

// An analysis that has answered before must see the assignments that are then changed, added and removed
// between the nests.
func TestAnAnalysisFollowsEdits(t *testing.T) {
	eachProgram(t, func(prog *ir.Program, report *depend.Report, rng *rand.Rand) {
		f := report.Func
		forest := loopnest.New(f)
		a := depend.New(f, forest, depend.Summarize(prog), allLive)
		for _, l := range forest.Loops {
			a.Find(depend.Query{Levels: []depend.Level{{Loop: l.Head, Dirs: depend.Less}}})
		}
		var assignments, outside []*ir.Node
		for _, n := range forest.Root.Nodes {
			if n.Kind == ir.Assign && (n.Dst.Op == ir.OpVar || usesMemory(prog)) {
				if assignments = append(assignments, n); forest.Innermost(n) == nil && forest.Loop(n.Succ[0]) == nil {
					outside = append(outside, n)
				}
			}
		}
		rng.Shuffle(len(outside), func(j, k int) { outside[j], outside[k] = outside[k], outside[j] })
		for k, n := range outside[:min(3, len(outside))] {
			switch other := assignments[rng.IntN(len(assignments))].Stmt; {
			case k == 0:
				added := f.Insert(other, n, n)
				f.SetSucc(added, 0, n.Succ[0])
				f.SetSucc(n, 0, added)
				a.Moved(added)
			case k == 1 && !forest.Root.Irreducible:
				f.Remove(n, n.Succ[0])
				a.Moved(n)
			default:
				n.Stmt = other
				a.Changed(n)
			}
		}
		run, _ := runTraced(prog, listKernel(t, prog), nil, rng)
		all := map[claim]bool{}
		claims(run, all)
		checkClaims(t, a, run, all, forest)
	})
}
