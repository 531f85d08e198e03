package grade

import (
	"context"
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/prove/refute"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// checkFactor says how much longer than grading a check searches.
const checkFactor = 4

// A Fate says whether grading killed a mutant.
type Fate string

// The fates.
const (
	Caught   Fate = "caught"   // it loses points
	Harmless Fate = "harmless" // it earns full marks, and a longer search finds nothing wrong with it either
	Escaped  Fate = "escaped"  // it earns full marks, and is wrong
)

// A Mutant is the reference with one mistake, which Slip describes.
type Mutant struct {
	Slip  string  `json:"slip"`
	Fate  Fate    `json:"fate"`
	Score float64 `json:"score"`
	// Program, if the mutant escaped, would catch it.
	Program string `json:"program,omitempty"`
}

// A Check says whether a task tells right answers from wrong ones.
type Check struct {
	Reference Mark     `json:"reference"`
	Mutants   []Mutant `json:"mutants"`
}

// Passed reports whether the reference earns full marks, some mutant does not, and none that is wrong does.
func (c Check) Passed() bool {
	return c.Reference.Status == Full && c.Count(Escaped) == 0 && (c.Count(Caught) > 0 || len(c.Mutants) == 0)
}

// Count returns how many mutants met a fate.
func (c Check) Count(fate Fate) (n int) {
	for _, m := range c.Mutants {
		if m.Fate == fate {
			n++
		}
	}
	return n
}

// Check grades the task's reference, and mutants of it.
func (t *Task) Check(ctx context.Context) (Check, error) {
	if err := t.prepare(ctx); err != nil {
		return Check{}, err
	}
	v, mutants := t.judge.check(ctx)
	return Check{t.markOf(v), append([]Mutant{}, mutants...)}, ctx.Err()
}

// mutant settles the fate of a mutant that got some verdict.
func (t *Task) mutant(mistake string, v *verdict, searchLonger func() *flaw) Mutant {
	m := Mutant{Slip: mistake, Fate: Caught, Score: t.markOf(v).Score}
	if v.status != Full {
		return m
	}
	m.Fate = Harmless
	if f := searchLonger(); f != nil && f.status == Wrong {
		m.Fate, m.Program = Escaped, string(f.sample.Source.Text)
	}
	return m
}

// A mutation is a formula with one mistake of a kind that students make.
type mutation struct {
	text    string
	formula *syntax.Formula
	weaker  bool // it may hold where the right formula does not
}

// mutationsOf returns f, which may be nil, with a part dropped, with A and E swapped, or with `def` for `may_def`.
func mutationsOf(f *syntax.Formula) (mutations []mutation) {
	const depth = 1 // of macros
	if f == nil {
		return nil
	}
	if f.Macro != nil {
		return mutationsOf(f.Body)
	}
	not := func(f *syntax.Formula) *syntax.Formula {
		return &syntax.Formula{Span: f.Span, Op: ctl.Not, Args: []*syntax.Formula{f}}
	}
	weakened := func(f *syntax.Formula) []refute.Mutant {
		return refute.Mutants(&syntax.Rule{Cases: []*syntax.Case{{If: f}}}, depth)
	}
	for _, m := range weakened(f) {
		mutations = append(mutations, mutation{m.String(), m.Rule.Cases[0].If, true})
	}
	for i, m := range weakened(not(f)) { // to weaken its negation is to strengthen it
		s := mutation{m.String(), not(m.Rule.Cases[0].If), false}
		if i == 0 {
			s.text = "with a condition that never holds"
		}
		mutations = append(mutations, s)
	}
	return append(mutations, defSwaps(f)...)
}

// defSwaps returns f with each `def` taken for `may_def`, and the reverse.
func defSwaps(f *syntax.Formula) (mutations []mutation) {
	if f.Macro != nil {
		return defSwaps(f.Body)
	}
	if other := map[string]string{"def": "may_def", "may_def": "def"}[f.Name]; other != "" {
		changed := *f
		changed.Name, changed.Predicate = other, trans.Library().Predicate(other)
		return []mutation{{fmt.Sprintf("with `%s` for `%s`", &changed, f), &changed, true}}
	}
	for i, arg := range f.Args {
		for _, s := range defSwaps(arg) {
			changed := *f
			changed.Args = slices.Clone(f.Args)
			changed.Args[i], s.formula = s.formula, &changed
			mutations = append(mutations, s)
		}
	}
	return mutations
}
