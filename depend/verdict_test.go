package depend_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"transcheck/depend"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// holds evaluates a condition as a guard before the loop would.
func holds(c depend.Condition, s *interp.State) bool {
	isKnown := true
	value := func(e *ir.Expr) uint64 {
		v, ok := s.Eval(e)
		isKnown = isKnown && ok
		return v.Bits
	}
	switch {
	case c.Kind == depend.Holds:
		return value(c.Test) != 0 && isKnown
	case c.Kind == depend.Distinct:
		rows := startsOf(c.Ranges[0], value)
		return len(rows) == 2 && areApart(c.Ranges[0], c.Ranges[0], rows[0], rows[1], value) && isKnown
	case c.Kind != depend.Apart:
		return false
	}
	x, y := c.Ranges[0], c.Ranges[1]
	for _, p := range startsOf(x, value) {
		for _, q := range startsOf(y, value) {
			if !areApart(x, y, p, q, value) {
				return false
			}
		}
	}
	return isKnown
}

// startsOf returns the base of a range, or both rows of a memory kernel's table.
func startsOf(r depend.Range, value func(*ir.Expr) uint64) []uint64 {
	if !r.Rows || r.Base.Op != ir.OpIndex {
		return []uint64{value(r.Base)}
	}
	table := r.Base.Args[0]
	return []uint64{value(ir.Index(table, ir.IntConst(0))), value(ir.Index(table, ir.IntConst(1)))}
}

// areApart reports whether two ranges share no byte if they start at p and q.
func areApart(x, y depend.Range, p, q uint64, value func(*ir.Expr) uint64) bool {
	if x.Low == nil || y.Low == nil {
		return !interp.SameObject(p, q)
	}
	return p+value(x.High) <= q+value(y.Low) || q+value(y.High) <= p+value(x.Low)
}

// A promise is one execution of a loop that is parallel, or whose conditions held when it started.
type promise struct {
	*depend.LoopReport
	objects map[*ir.Var]uint64 // the addresses of the variables that have one
	scratch []uint64
}

// owner returns the induction or private variable in which a place lies, or nil.
func (p promise) owner(at place, inBytes bool) (v *ir.Var, isPrivate bool) {
	address := at.pointer
	if inBytes {
		address *= 4
	}
	lies := func(v *ir.Var) bool {
		return at.scalar == v || at.array == v || address != 0 && interp.SameObject(address, p.objects[v])
	}
	for _, induction := range p.Inductions {
		if lies(induction.Var) {
			return induction.Var, false
		}
	}
	for _, private := range p.Private {
		if lies(private.Var) {
			return private.Var, true
		}
	}
	return nil, false
}

func (p promise) updates(n *ir.Node) bool {
	return slices.ContainsFunc(p.Reductions, func(r depend.Reduction) bool { return r.Indirect && n.Kind == ir.Call || n.Any(r.Target.Equal) })
}

// checkPromises looks for two iterations that should have been independent. It returns how many it has compared.
func checkPromises(t *testing.T, run *trace, promises map[int]promise) (compared int) {
	t.Helper()
	for at, accesses := range run.accesses {
		for k, to := range accesses {
			for depth, it := range to.nest {
				p, isPromised := promises[it.execution]
				if !isPromised || it.count == 0 {
					continue
				}
				compared++
				isOwn := func(s seen) bool { return depth < len(s.nest) && s.nest[depth] == it }
				isEarlier := func(s seen) bool { return depth < len(s.nest) && s.nest[depth].execution == it.execution && !isOwn(s) }
				v, isPrivate := p.owner(at, run.inBytes)
				isSetFirst := to.write || slices.ContainsFunc(accesses[:k], func(s seen) bool { return s.write && isOwn(s) })
				isScratch := slices.ContainsFunc(p.scratch, func(start uint64) bool { return interp.SameObject(start, 4*at.pointer) })
				for _, from := range accesses[:k] {
					isExcused := v != nil && !isPrivate || (isPrivate || isScratch) && isSetFirst || p.updates(from.node) && p.updates(to.node)
					if isEarlier(from) && (from.write || to.write) && !isExcused {
						t.Errorf("the loop at line %d is %s (%s), but carries a dependence from line %d to line %d",
							p.Head.Line, p.Verdict, p.Reason, from.node.Line, to.node.Line)
						return compared
					}
				}
			}
		}
	}
	return compared
}

func TestTheIterationsOfAParallelLoopAreIndependent(t *testing.T) {
	compared, conditional, distinct := 0, 0, 0
	eachProgram(t, func(prog *ir.Program, report *depend.Report, rng *rand.Rand) {
		for range 6 {
			run, promises := newTrace(prog, report), map[int]promise{}
			run.onStart = func(it iteration, s *interp.State) {
				p := promise{report.Loops[it.loop.Index], map[*ir.Var]uint64{}, nil}
				if p.Verdict == depend.Unknown || slices.ContainsFunc(p.Conditions, func(c depend.Condition) bool { return !holds(c, s) }) {
					return
				}
				if slices.ContainsFunc(p.Private, func(x depend.Private) bool { return !slices.Contains(report.Func.Vars, x.Var) }) {
					return // the trace has no address for a global that only a callee names
				}
				for _, v := range report.Func.Vars {
					p.objects[v], _ = s.Locate(v.Ref)
				}
				for _, pointer := range p.Scratch {
					address, _ := s.Eval(pointer)
					p.scratch = append(p.scratch, address.Bits)
				}
				for _, c := range p.Conditions {
					if c.Kind == depend.Distinct {
						distinct++
					}
				}
				promises[it.execution] = p
				conditional += len(p.Conditions)
			}
			if run.run(prog, nil, rng) {
				compared += checkPromises(t, run, promises)
			}
		}
	})
	if compared < 1000 || conditional < 50 || distinct == 0 {
		t.Errorf("only %d accesses were compared, and %d conditions held, of which %d on rows", compared, conditional, distinct)
	}
}

// replays reports whether a run on the witness, as read back from its JSON, has its two iterations and their conflict.
func replays(t *testing.T, prog *ir.Program, report *depend.Report, l *depend.LoopReport) bool {
	t.Helper()
	c := l.Conflict
	in, err := interp.ParseInput(&ir.Source{Text: []byte(c.Input.String())}, prog)
	if err != nil {
		t.Fatal(err)
	}
	run, last := newTrace(prog, report), -1
	countAt := func(s seen) int {
		if len(s.nest) < l.Depth || s.nest[l.Depth-1].loop.Head != l.Head || s.nest[l.Depth-1].nth != c.Execution {
			return -1
		}
		return s.nest[l.Depth-1].count
	}
	result := interp.Compile(prog).Run(t.Context(), in, interp.Options{Steps: 20_000, Observe: func(s *interp.State) {
		run.observe(s)
		last = max(last, countAt(run.now))
	}})
	if result.Status == interp.Fault || c.Kind == depend.Control {
		return result.Status != interp.Fault && last == c.Iterations[0]
	}
	for _, accesses := range run.accesses {
		var seenIn, writtenIn [2]bool
		for _, s := range accesses {
			if side := slices.Index(c.Iterations[:], countAt(s)); side >= 0 && s.node.Line == c.Lines[side] {
				seenIn[side] = true
				writtenIn[side] = writtenIn[side] || s.write
			}
		}
		if seenIn[0] && seenIn[1] && (writtenIn[0] || c.Kind == depend.Anti) && (writtenIn[1] || c.Kind == depend.Flow) {
			return true
		}
	}
	return false
}

func TestTheWitnessOfASerialLoopReplays(t *testing.T) {
	witnesses, seen := 0, 0
	eachProgram(t, func(prog *ir.Program, _ *depend.Report, _ *rand.Rand) {
		seen++
		if seen%3 != 0 {
			return
		}
		reports, err := depend.List(t.Context(), prog, prog.Funcs[len(prog.Funcs)-1:], depend.ListOptions{LoopsOnly: true})
		if err != nil {
			t.Fatal(err)
		}
		for _, l := range reports[0].Loops {
			if l.Verdict != depend.Serial {
				continue
			}
			witnesses++
			if !replays(t, prog, reports[0], l) {
				t.Errorf("line %d: %s, but not on %s", l.Head.Line, l.Reason, l.Conflict.Input)
			}
		}
	})
	if witnesses < 20 {
		t.Errorf("only %d loops were serial", witnesses)
	}
}
