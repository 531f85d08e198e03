package equiv

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"transcheck/equiv/internal/bisim"
	"transcheck/equiv/internal/reorder"
	"transcheck/equiv/internal/symbolic"
	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/inputs"
	"transcheck/solver"
)

// MayOverlap ends the reason why a function is not proved, if assuming that its arrays are apart might help.
const MayOverlap = "its arrays may overlap"

// largestProved is the most nodes, in both versions of a function together, for which a proof is tried.
const largestProved = 10_000

// Prove is like [Test], but also tries to prove each function that is affected, and takes the obligations that it
// cannot discharge as hints in the search for a difference. Without a solver it only tests.
func Prove(ctx context.Context, before, after *ir.Program, options Options) (*Result, error) {
	client, noSolver := smt.Open(options.Solver)
	if noSolver != nil && !errors.Is(noSolver, solver.ErrNone) {
		return nil, noSolver
	}
	defer client.Close()
	var result *Result
	var err error
	if options.Solver == solver.None || noSolver != nil && options.History == nil {
		result, err = Test(ctx, before, after, options)
	} else {
		result, err = proveAndTest(ctx, client, before, after, options)
	}
	if err == nil && noSolver != nil && options.Solver != solver.None && (result.Verdict == Tested || result.Verdict == Unknown) {
		result.NoSolver = noSolver.Error()
	}
	return result, err
}

// proveAndTest takes a client that is nil if only the history can prove anything.
func proveAndTest(ctx context.Context, client *smt.Client, before, after *ir.Program, options Options) (*Result, error) {
	s, err := newSearch(ctx, before, after, options)
	if err != nil {
		return nil, err
	}
	if renamed := s.withOldNames(); renamed != nil {
		if result := proofOf(ctx, client, before, renamed, options); result != nil {
			return result, nil
		}
	}
	s.prove(client)
	left := slices.DeleteFunc(slices.Clone(s.targets), func(t *target) bool { return t.Verdict == Proved })
	if s.root == nil || slices.Contains(left, s.root.target) {
		s.testFully(left, options)
	}
	return s.conclude()
}

// proofOf returns the verdict on two programs if that is Proved, and else nil.
func proofOf(ctx context.Context, client *smt.Client, before, after *ir.Program, options Options) *Result {
	s, err := newSearch(ctx, before, after, options)
	if err != nil {
		return nil
	}
	s.prove(client)
	if result, err := s.conclude(); err == nil && result.Verdict == Proved {
		return result
	}
	return nil
}

// prove tests a little first, since that finds most differences at once and gives the samples.
func (s *search) prove(client *smt.Client) {
	s.test(s.targets, sampling, 0)
	s.runMain(sampling.long)
	callees := symbolic.NewCallees(s.progs)
	history := s.options.History
	for _, t := range s.targets {
		switch {
		case t.unknown != "":
		case t.Changed == 0:
			t.Verdict = Proved
		case s.over():
		case history != nil && history.IsGiven(t.Funcs):
			t.Verdict, t.Method = Proved, byRules
		case client != nil:
			s.proveFunc(t, client, callees, true)
		}
	}
	if history != nil {
		s.proveByChains(client)
	}
	s.withdrawUnsupported(callees)
}

// proveFunc takes the function's callees on trust. Unless the two versions are those of the whole comparison, it
// neither gives the relation nor looks for a difference.
func (s *search) proveFunc(t *target, client *smt.Client, callees *symbolic.Callees, isWhole bool) {
	t.Unproved = s.whyNotTried(t)
	if t.Unproved != "" {
		return
	}
	setting, err := symbolic.NewSetting(s.ctx, client, callees, t.Funcs)
	if err != nil {
		t.Unproved = err.Error()
		return
	}
	a := &attempts{prover: bisim.New(setting, t.samples, s.machines)}
	if !a.run() {
		looping := s.proveWithLoopsForCalls(t, client, setting)
		if looping == nil {
			t.Unproved = unproved(a.failures[len(a.failures)-1], a.reordering, setting.WhyUnknown)
			if s.progs[Old].Limits.Widens && len(mayOverlap(t.Funcs[Old].Params)) > 0 {
				t.Unproved += "; " + MayOverlap
			}
			if isWhole {
				s.trySuspects(t, a.prover, a.failures)
			}
			return
		}
		a = looping
	}
	t.Verdict = Proved
	if isWhole {
		t.Relation = relation(a.proof, a.regions, t.Funcs[Old])
	}
}

// whyNotTried says why no proof of a function is to be tried, if so.
func (s *search) whyNotTried(t *target) string {
	if t.size() > largestProved {
		return fmt.Sprintf("its versions have more than %d nodes", largestProved)
	}
	if t.Funcs[New].HasParallel() {
		return "it has a parallel loop, and a proof would cover only the run in order"
	}
	for n := range t.Funcs[Old].All() {
		if n.Kind == ir.Call && n.Src.Callee.Opaque != "" && s.progs[New].Func(n.Src.Callee.Name) != nil {
			return n.Src.Callee.Name + " has a body only in the new program"
		}
	}
	return ""
}

func unproved(failure *bisim.Failure, reordering, trouble string) string {
	text := fmt.Sprintf("from %s, it was not shown that %s", Link{Nodes: failure.Nodes}, failure.What)
	if reordering != "" {
		text += "; nor, for another order of iterations, that " + reordering
	}
	if trouble != "" {
		text += " (" + trouble + ")"
	}
	return text
}

func relation(proof *bisim.Proof, regions []*reorder.Region, f *ir.Func) (links []Link) {
	for _, link := range proof.Links() {
		links = append(links, Link{Nodes: link.Nodes, Facts: link.Facts})
	}
	for _, region := range regions {
		for _, pairing := range region.Pairings {
			links = append(links, Link{Nodes: pairing.Nodes, Facts: pairing.Facts, Reordered: true})
		}
	}
	slices.SortStableFunc(links, func(a, b Link) int { return f.Compare(a.Nodes[Old].ID, b.Nodes[Old].ID) })
	return links
}

// trySuspects runs the inputs that the solver suspects. Each runs as it is; then with random data where the solver gave
// none; then with slightly larger integers, since a fault in one iteration may need another to show.
func (s *search) trySuspects(t *target, prover *bisim.Prover, failures []*bisim.Failure) {
	const steps, variations = 2_000_000, 6
	if s.over() {
		return
	}
	end := s.spent + 10*steps
	for suspect := range prover.Suspects(failures) {
		for variation := range variations {
			if s.over() || s.spent > end {
				return
			}
			in := suspect.Clone()
			supply := inputs.Refit(in)
			if variation == variations-1 {
				in.Read = nil // the solver's values suit both versions, even where they read other types
			}
			if variation > 0 {
				supply = t.refill(in)
			}
			for i, v := range in.Func.Params {
				if v.Type.Kind == ir.Int && variation > 1 && (variation%2 == 0 || i == 0) {
					in.Args[i].Bits += uint64(variation / 2)
				}
			}
			s.try(t, in, supply, steps)
		}
	}
}
