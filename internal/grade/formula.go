package grade

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/prove/gen"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// A formulaJudge gives all the points to a formula that holds in just the states where the reference does, and
// some to a near miss (nearmiss.go). A state is a node and a binding. Only those that control can reach count.
type formulaJudge struct {
	*corpus
	reference *trans.Query
	shared    []*sample // that may be shown
	expected  map[*sample][]trans.Match
	// unreachableCounts says that the reference is about unreachable code: it says the same of all other states.
	unreachableCounts bool
	survey            *survey
}

func newFormulaJudge(t *Task) (judge, error) {
	c, file, err := newCorpus(t)
	if err != nil {
		return nil, err
	}
	j := &formulaJudge{corpus: c, expected: map[*sample][]trans.Match{}}
	readings, err := j.read(file)
	if err != nil {
		return nil, err
	}
	j.reference = readings[0]
	return j, nil
}

func (j *formulaJudge) prepare(ctx context.Context) error {
	programs := j.stream(sharedStream, []*gen.Aim{gen.AtFormula(j.reference.Formula)})
	j.shared = slices.Clone(j.visible)
	for range j.task.Generated {
		j.shared = append(j.shared, programs.next())
	}
	if err := j.takeSurvey(ctx); err != nil {
		return err
	}
	j.shared = slices.DeleteFunc(j.shared, j.passesOver)
	for _, m := range j.mutants() {
		if f := m.trial.search(ctx, killerStream, 2*j.task.Generated); f != nil && f.status == Wrong {
			j.shared = append(j.shared, f.sample)
		}
	}
	for _, s := range slices.Concat(smallestFirst(j.shared), j.hidden) {
		states, err := j.trial(j.reference).states(ctx, s)
		if err != nil {
			return fmt.Errorf("the reference fails on %s: %w", s.Source.Name, err)
		}
		j.expected[s] = states
	}
	return nil
}

func (j *formulaJudge) judge(ctx context.Context, file *answer) *verdict {
	readings, err := j.read(file)
	if err != nil {
		return unreadable(err)
	}
	var best *verdict
	for _, q := range readings {
		if v := j.trial(q).run(ctx); best == nil || v.share > best.share {
			best = v
		}
		if best.status == Full {
			break
		}
	}
	return best
}

// passesOver reports whether a sample is a generated one with unreachable statements, which a quantifier could see.
func (j *formulaJudge) passesOver(s *sample) bool {
	if j.unreachableCounts || s.isGiven() {
		return false
	}
	return slices.ContainsFunc(s.Funcs, func(fn *ir.Func) bool {
		reachable := fn.Reachable()
		return slices.ContainsFunc(fn.Nodes, func(n *ir.Node) bool { return n != fn.Exit && !reachable[n.ID] })
	})
}

// A formulaTrial is the work on one answer.
type formulaTrial struct {
	*formulaJudge
	query *trans.Query
	meter
}

func (j *formulaJudge) trial(q *trans.Query) *formulaTrial {
	return &formulaTrial{formulaJudge: j, query: q}
}

func (t *formulaTrial) run(ctx context.Context) *verdict {
	f := t.firstFlaw(ctx, t.shared)
	if f == nil {
		f = t.search(ctx, answerStream, t.task.Generated)
	}
	if f == nil {
		f = t.firstFlaw(ctx, t.hidden)
	}
	if f == nil {
		return earned(1, "it holds in the right states")
	}
	v := t.show(t.explain(ctx, t.shrink(f, func(s *sample) *flaw { return t.examine(ctx, s) })))
	if v.status == Wrong {
		t.creditNearMiss(ctx, v)
	}
	return v
}

func (t *formulaTrial) firstFlaw(ctx context.Context, samples []*sample) *flaw {
	for _, s := range samples {
		if f := t.examine(ctx, s); f != nil {
			return f
		}
	}
	return nil
}

// search tries programs that are aimed at the answer itself, since it may ask about what the reference does not.
func (t *formulaTrial) search(ctx context.Context, which uint64, count int) *flaw {
	programs := t.stream(which, []*gen.Aim{gen.AtFormula(t.query.Formula), gen.AtFormula(t.reference.Formula)})
	for ; count > 0 && ctx.Err() == nil; count-- {
		if f := t.examine(ctx, programs.next()); f != nil {
			return f
		}
	}
	return nil
}

func (t *formulaTrial) states(ctx context.Context, s *sample) ([]trans.Match, error) {
	result, err := t.metered(s.Program, func(budget int64) (*trans.Result, error) {
		return t.query.Check(ctx, s.Program, trans.Options{Budget: budget})
	})
	if err != nil {
		return nil, err
	}
	if t.unreachableCounts {
		return result.Matches, nil
	}
	return reachableStates(result.Matches), nil
}

// reachableStates drops the states that are at an unreachable node, or that bind one.
func reachableStates(states []trans.Match) []trans.Match {
	var fn *ir.Func
	var reachable []bool
	isUnreachable := func(value any) bool {
		n, isNode := value.(*ir.Node)
		return isNode && !reachable[n.ID]
	}
	return slices.DeleteFunc(states, func(state trans.Match) bool {
		if state.Func != fn {
			fn, reachable = state.Func, state.Func.Reachable()
		}
		return isUnreachable(state.Node) || slices.ContainsFunc(state.Values, isUnreachable)
	})
}

func (t *formulaTrial) examine(ctx context.Context, s *sample) *flaw {
	want, known := t.expected[s]
	if !known && t.passesOver(s) {
		return nil
	}
	if !known {
		var err error
		if want, err = t.trial(t.reference).states(ctx, s); err != nil {
			return nil // what is too hard for the reference is not asked of others
		}
	}
	got, err := t.states(ctx, s)
	if err != nil {
		return failure(s, err)
	}
	summary, where := "it holds where it should not", "it should not hold at "
	wrong := outside(got, want)
	if len(wrong) == 0 {
		summary, where = "it fails where it should hold", "it should hold at "
		wrong = outside(want, got)
	}
	if len(wrong) == 0 {
		return nil
	}
	at := wrong[0]
	details := []string{"yours holds " + nodesLike(at, got), where + place(at.Func, at.Node)}
	if len(at.Metas) > 0 {
		details[0] = "for " + at.Text() + ", " + details[0]
	}
	return &flaw{sample: s, state: &at, verdict: verdict{status: Wrong, summary: summary, details: details}}
}

// nodesLike names the nodes of those states that have the function and the binding of another.
func nodesLike(like trans.Match, states []trans.Match) string {
	var names []string
	for _, state := range states {
		if state.Func == like.Func && state.Text() == like.Text() {
			names = append(names, state.Node.Name())
		}
	}
	if names == nil {
		return "nowhere"
	}
	return "at these nodes: " + strings.Join(names, ", ")
}

// explain adds how the answer's own formula comes to its value in the state of a flaw.
func (t *formulaTrial) explain(ctx context.Context, f *flaw) *flaw {
	if f.state == nil {
		return f
	}
	at := *f.state
	at.Metas = t.query.Declared
	if lines := t.query.Probe(ctx, f.sample.Program, at).Why(t.query.Formula, at.Node).Details; len(lines) > 0 {
		f.details = slices.Concat(f.details, []string{"what yours finds there:"}, indented(lines))
	}
	return f
}

func indented(lines []string) []string {
	shifted := make([]string, len(lines))
	for i, line := range lines {
		shifted[i] = "  " + line
	}
	return shifted
}

// outside returns those of some states that are not among others.
func outside(states, others []trans.Match) (rest []trans.Match) {
	type state struct {
		node     *ir.Node
		bindings string
	}
	known := make(map[state]bool, len(others))
	for _, m := range others {
		known[state{m.Node, m.Text()}] = true
	}
	for _, m := range states {
		if !known[state{m.Node, m.Text()}] {
			rest = append(rest, m)
		}
	}
	return rest
}

type formulaMutant struct {
	mistake string
	trial   *formulaTrial
}

func (j *formulaJudge) mutants() (mutants []formulaMutant) {
	for _, s := range mutationsOf(j.reference.Formula) {
		mutants = append(mutants, formulaMutant{s.text, j.trialOf(s.formula)})
	}
	return mutants
}

// trialOf returns the trial of a formula that is made from parts of the reference.
func (j *formulaJudge) trialOf(f *syntax.Formula) *formulaTrial {
	return j.trial(&trans.Query{Query: &syntax.Query{Formula: f, Declared: j.reference.Declared, Slots: j.reference.Slots}})
}

func (j *formulaJudge) check(ctx context.Context) (*verdict, []Mutant) {
	var mutants []Mutant
	for _, m := range j.mutants() {
		mutants = append(mutants, j.task.mutant(m.mistake, m.trial.run(ctx), func() *flaw {
			f := m.trial.search(ctx, checkStream, checkFactor*j.task.Generated)
			return j.shrink(f, func(s *sample) *flaw { return m.trial.examine(ctx, s) })
		}))
	}
	for _, states := range j.expected {
		if len(states) > 0 {
			return j.trial(j.reference).run(ctx), mutants
		}
	}
	return earned(0, "it holds nowhere, on any program"), mutants
}
