package grade

import (
	"context"
	"fmt"
	"slices"

	"transcheck/trans"
	"transcheck/trans/syntax"
)

// A ruleJudge runs a file as `apply` would. If that breaks no program, it gives the share that the file achieves
// of what the reference does.
type ruleJudge struct {
	*corpus
	reference *rewriter
	scoring   scoring
	shared    []*sample // that may be shown
	expected  map[*sample]*expectation
	// mustReorder says that an answer earns nothing unless it reorders the stores of some program.
	mustReorder bool
}

// An expectation is what the reference makes of one program.
type expectation struct {
	result    *trans.Result
	canonical string
	goals     goals // nil until needed
	// differs says that the result's canonical form is not the original's. An answer with the same form then meets
	// every goal.
	differs bool
}

func newRuleJudge(t *Task) (judge, error) {
	if err := t.checkCost(byLoops, byRewrites); err != nil {
		return nil, err
	}
	c, file, err := newCorpus(t)
	if err != nil {
		return nil, err
	}
	j := &ruleJudge{corpus: c, expected: map[*sample]*expectation{}}
	if j.reference, err = j.read(file); err != nil {
		return nil, err
	}
	if t.Generated == 0 && !slices.ContainsFunc(rulesOf(j.reference.main), spansNodes) {
		t.Generated = defaultForOneNode
	}
	return j, nil
}

func spansNodes(rule *syntax.Rule) bool {
	return slices.ContainsFunc(rule.Cases, func(c *syntax.Case) bool { return len(c.Actions) > 1 || c.Actions[0].IsNested() })
}

func (j *ruleJudge) read(file *answer) (*rewriter, error) {
	rules, err := j.task.parse(file.Source, file)
	if err != nil {
		return nil, err
	}
	main, err := rules.File.Main()
	if err != nil {
		return nil, err
	}
	return newRewriter(main), j.task.checkStrategy(main)
}

func (j *ruleJudge) expect(ctx context.Context, s *sample) (*expectation, error) {
	if e := j.expected[s]; e != nil {
		return e, nil
	}
	result, err := j.reference.fresh().apply(ctx, s.Program, 0)
	if err != nil {
		return nil, err
	}
	return &expectation{result: result, canonical: canonical(result.Program, s.Program)}, nil
}

func (j *ruleJudge) prepare(ctx context.Context) (err error) {
	for _, s := range slices.Concat(j.visible, j.hidden) {
		if j.expected[s], err = j.expect(ctx, s); err != nil {
			return fmt.Errorf("the reference fails on %s: %w", s.Source.Name, err)
		}
	}
	j.shared = slices.Clone(j.visible)
	programs := j.stream(sharedStream, j.reference.aims())
	for range j.task.Generated {
		if s := programs.next(); j.addShared(ctx, s) {
			programs.prefer(s)
		}
	}
	for _, s := range j.edgeCases(j.reference) {
		j.addShared(ctx, s)
	}
	killers := j.killers(ctx)
	j.shared = append(killers, smallestFirst(j.shared)...)
	j.scoring, err = j.chooseScoring(ctx)
	return err
}

// addShared adds a sample to those that all answers are tried on, and reports whether the reference rewrites it.
func (j *ruleJudge) addShared(ctx context.Context, s *sample) bool {
	e, err := j.expect(ctx, s)
	if err != nil {
		return false
	}
	j.shared = append(j.shared, s)
	j.expected[s] = e
	return len(e.result.Rewrites) > 0
}

// killers returns small programs that kill mutants of the reference. A student's mistake is often one of those
// mutations, so the long search for a program that shows it is made once, for the whole class.
func (j *ruleJudge) killers(ctx context.Context) (killers []*sample) {
	for _, m := range j.mutants() {
		if !m.weaker {
			continue
		}
		f := m.trial.search(ctx, j.stream(killerStream, m.trial.answer.aims()), j.task.Generated/2)
		if f == nil || f.status != Wrong {
			continue
		}
		s := j.shrink(f, func(s *sample) *flaw { return m.trial.unsoundOn(ctx, s) }).sample
		if e, err := j.expect(ctx, s); err == nil {
			s.origin = killer
			j.expected[s] = e
			killers = append(killers, s)
		}
	}
	return killers
}

func (j *ruleJudge) judge(ctx context.Context, file *answer) *verdict {
	w, err := j.read(file)
	if err != nil {
		return unreadable(err)
	}
	return (&ruleTrial{ruleJudge: j, answer: w}).run(ctx)
}

type ruleMutant struct {
	mutation
	trial *ruleTrial
}

func (j *ruleJudge) mutants() (mutants []ruleMutant) {
	for _, rule := range rulesOf(j.reference.main) {
		for i, c := range rule.Cases {
			for _, s := range mutationsOf(c.If) {
				changed, mutated := *rule, *c
				changed.Cases = slices.Clone(rule.Cases)
				mutated.If = s.formula
				changed.Cases[i] = &mutated
				main := withRule(j.reference.main, rule, &changed)
				mutants = append(mutants, ruleMutant{s, &ruleTrial{ruleJudge: j, answer: newRewriter(main)}})
			}
		}
	}
	return mutants
}

// withRule returns a strategy that runs one rule in place of another.
func withRule(s *syntax.Strategy, old, rule *syntax.Rule) *syntax.Strategy {
	changed := *s
	changed.Args = nil
	if s.Rule == old {
		changed.Rule = rule
	}
	for _, arg := range s.Args {
		changed.Args = append(changed.Args, withRule(arg, old, rule))
	}
	return &changed
}

func (j *ruleJudge) check(ctx context.Context) (*verdict, []Mutant) {
	longer := func(t *ruleTrial) *flaw {
		t.exceeded = 0
		f := t.search(ctx, j.stream(checkStream, t.answer.aims()), checkFactor*j.task.Generated/2)
		return j.shrink(f, func(s *sample) *flaw { return t.unsoundOn(ctx, s) })
	}
	reference := &ruleTrial{ruleJudge: j, answer: j.reference.fresh(), testAll: true}
	v := reference.run(ctx)
	if v.status == Full {
		if f := longer(reference); f != nil {
			v = j.show(f)
		}
	}
	var mutants []Mutant
	for _, m := range j.mutants() {
		mutants = append(mutants, j.task.mutant(m.text, m.trial.run(ctx), func() *flaw { return longer(m.trial) }))
	}
	return v, mutants
}
