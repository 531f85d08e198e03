package grade

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/prove/gen"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// A formulaJudge gives all the points to a formula that holds in just the states where the reference does.
type formulaJudge struct {
	*corpus
	reference *trans.Query
	shared    []*sample // that may be shown
	expected  map[*sample][]trans.Match
}

func newFormulaJudge(t *Task) (judge, error) {
	c, file, err := newCorpus(t)
	if err != nil {
		return nil, err
	}
	j := &formulaJudge{corpus: c, expected: map[*sample][]trans.Match{}}
	j.reference, err = j.read(file)
	return j, err
}

// read takes a bare formula over the task's metavariables, or a file of macros. Of those, the answer is the one with
// the task's name, or else the last that no other uses.
func (j *formulaJudge) read(file *answer) (*trans.Query, error) {
	macro, isFile := j.macroIn(file.Source)
	items, formula := &ir.Source{Name: file.Name}, file.Source
	if isFile {
		items = file.Source
	}
	rules, err := j.task.parse(items, file)
	if err != nil {
		return nil, err
	}
	if isFile {
		if formula, err = j.useOf(macro); err != nil {
			return nil, err
		}
	}
	q, err := trans.Library().Query(formula, j.task.For, rules.File)
	switch {
	case err != nil && isFile:
		return nil, file.Errorf(1, "the answer must be a formula, or a macro such as `let %s(%s) = …`", j.task.Name, j.task.For)
	case err != nil:
		return nil, err
	case len(q.Names) > 0:
		return nil, formula.Errorf(q.Names[0].Pos, "`%s` is not declared; the task's metavariables are `%s`", q.Names[0].Name, j.task.For)
	}
	return &trans.Query{Query: q}, j.task.checkAnalyses(q.Formula)
}

// macroIn reports whether a text is a file of items, and names its answer.
func (j *formulaJudge) macroIn(source *ir.Source) (macro string, isFile bool) {
	var macros []string
	p, mentions := text.NewParser(source), map[string]int{}
	_ = p.Try(func() { // loading the text reports its faults
		for p.Next(); p.Tok.Kind != text.TokEOF; p.Next() {
			mentions[p.Tok.Text]++
			if p.Tok.First && slices.Contains([]string{"let", "import", "rule", "strategy"}, p.Tok.Text) {
				isFile = true
				if p.Is("let") {
					macros = append(macros, p.Peek().Text)
				}
			}
		}
	})
	if len(macros) == 0 || slices.Contains(macros, j.task.Name) {
		return j.task.Name, isFile
	}
	for _, name := range slices.Backward(macros) {
		if mentions[name] == 1 {
			return name, true
		}
	}
	return macros[len(macros)-1], true
}

// useOf returns the formula that applies a macro to the task's metavariables.
func (j *formulaJudge) useOf(macro string) (*ir.Source, error) {
	q, err := trans.ParseQuery("true", j.task.For, nil)
	if err != nil {
		return nil, fmt.Errorf("`for`: %s", err.Error())
	}
	var names []string
	for _, meta := range q.Declared {
		names = append(names, meta.Name)
	}
	if names != nil {
		macro += "(" + strings.Join(names, ", ") + ")"
	}
	return &ir.Source{Name: "formula", Text: []byte(macro)}, nil
}

func (j *formulaJudge) prepare(ctx context.Context) error {
	programs := j.stream(sharedStream, []*gen.Aim{gen.AtFormula(j.reference.Formula)})
	j.shared = slices.Clone(j.visible)
	for range j.task.Generated {
		j.shared = append(j.shared, programs.next())
	}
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
	q, err := j.read(file)
	if err != nil {
		return unreadable(err)
	}
	return j.trial(q).run(ctx)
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
	return t.show(t.shrink(f, func(s *sample) *flaw { return t.examine(ctx, s) }))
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
	return result.Matches, nil
}

func (t *formulaTrial) examine(ctx context.Context, s *sample) *flaw {
	want, known := t.expected[s]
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
	at, holds := firstOutside(got, want), true
	if at == nil {
		at, holds = firstOutside(want, got), false
	}
	if at == nil {
		return nil
	}
	summary, where := "it fails where it should hold", "it should hold at "
	if holds {
		summary, where = "it holds where it should not", "it should not hold at "
	}
	where += place(at.Func, at.Node)
	if len(at.Metas) > 0 {
		where += ", with " + at.Text()
	}
	return &flaw{sample: s, verdict: verdict{status: Wrong, summary: summary, details: append([]string{where}, t.why(ctx, s, *at)...)}}
}

// why says how the answer's own formula comes to its value in a state.
func (t *formulaTrial) why(ctx context.Context, s *sample, at trans.Match) []string {
	at.Metas = t.query.Declared
	lines := t.query.Probe(ctx, s.Program, at).Why(t.query.Formula, at.Node).Details
	if len(lines) == 0 {
		return nil
	}
	return append([]string{"what yours finds there:"}, indented(lines)...)
}

func indented(lines []string) []string {
	shifted := make([]string, len(lines))
	for i, line := range lines {
		shifted[i] = "  " + line
	}
	return shifted
}

// firstOutside returns the first of some states that is not among others, or nil.
func firstOutside(states, others []trans.Match) *trans.Match {
	type state struct {
		node     *ir.Node
		bindings string
	}
	known := make(map[state]bool, len(others))
	for _, m := range others {
		known[state{m.Node, m.Text()}] = true
	}
	for i, m := range states {
		if !known[state{m.Node, m.Text()}] {
			return &states[i]
		}
	}
	return nil
}

type formulaMutant struct {
	mistake string
	trial   *formulaTrial
}

func (j *formulaJudge) mutants() (mutants []formulaMutant) {
	for _, s := range mutationsOf(j.reference.Formula) {
		q := syntax.Query{Formula: s.formula, Declared: j.reference.Declared, Slots: j.reference.Slots}
		mutants = append(mutants, formulaMutant{s.text, j.trial(&trans.Query{Query: &q})})
	}
	return mutants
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
