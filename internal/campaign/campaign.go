// Package campaign writes tests for a compiler's version of an optimisation.
//
//	suite, err := campaign.Run(ctx, rules, campaign.Options{Count: 100, Features: gen.All})
//	for _, test := range suite.Tests {
//		os.WriteFile(test.Name+".ir", test.Text(), 0o666)
//	}
//
// A test is a program, an input and the outcome that they must have. In some the rule fires. The others are near
// misses: the rule would fire but for one conjunct of its condition, and wherever that can be arranged, a compiler that
// overlooks the conjunct gets another outcome.
//
// A campaign is a list of jobs that take the goals in turn. Each depends only on the seed and its number, so shards
// can run anywhere.
package campaign

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"transcheck/internal/parallel"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/prove/gen"
	"transcheck/prove/refute"
	"transcheck/trans/syntax"
)

// MaxCount is the most jobs that one shard may have.
const MaxCount = 1_000_000

// Options describe a campaign.
type Options struct {
	Seed     uint64
	Count    int // the jobs of all shards together; 0 for three a goal
	Features gen.Features
	// Shard counts from 0. It takes each job whose number leaves that remainder by Shards, unless that is 0.
	Shard, Shards int
	ForC          bool // leave out what C does not define
	// Progress, if not nil, hears how many jobs are done. Several goroutines may call it at once.
	Progress func(done, total int)
}

// A Goal is something that tests should show: that a case of a rule fires, or that it needs a conjunct.
type Goal struct {
	Rule     string `json:"rule"`
	Case     int    `json:"case"`               // from 1
	Conjunct string `json:"conjunct,omitempty"` // empty if the rule is to fire
	Place    string `json:"place,omitempty"`    // of the conjunct, as file:line:column
	Jobs     int    `json:"jobs"`               // that aimed at it
	Tests    int    `json:"tests"`
	Telling  int    `json:"telling"`

	whole, target *syntax.Rule // the rule, and what is to fire
}

// A Test is a program with an input and its outcome.
type Test struct {
	Name    string
	Goal    *Goal
	Program *ir.Program
	Line    int // of the text of Program, where the rule fires or just fails to
	Input   *interp.Input
	Outcome *interp.Result
	// Telling says that the outcome would change if the rule fired in a near miss; and where it does fire, if the
	// statement were left out.
	Telling bool
}

// A Suite is the result of a campaign.
type Suite struct {
	Goals   []*Goal
	Tests   []*Test
	Dropped int // tests that showed nothing that earlier ones had not
}

func goalsOf(rules []*syntax.Rule) []*Goal {
	var goals []*Goal
	for _, rule := range rules {
		mutants := refute.Mutants(rule, 1)
		for i, c := range rule.Cases {
			alone := &syntax.Rule{Name: rule.Name, Cases: []*syntax.Case{c}}
			goals = append(goals, &Goal{Rule: rule.Name, Case: i + 1, whole: rule, target: alone})
			for _, m := range mutants {
				if m.Case == i && m.Dropped {
					at := m.Part.Errorf("")
					goals = append(goals, &Goal{
						Rule: rule.Name, Case: i + 1, Conjunct: m.Part.String(),
						Place: fmt.Sprintf("%s:%d:%d", at.File, at.Line, at.Column), whole: rule, target: m.Rule,
					})
				}
			}
		}
	}
	return goals
}

// Run does the jobs of one shard.
func Run(ctx context.Context, rules []*syntax.Rule, options Options) (*Suite, error) {
	suite, stride := &Suite{Goals: goalsOf(rules)}, max(options.Shards, 1)
	if len(rules) == 0 {
		return nil, errors.New("there is no rule to write tests for")
	}
	if options.Count == 0 {
		options.Count = 3 * len(suite.Goals)
	}
	jobs := 0
	if options.Shard < options.Count {
		jobs = (options.Count-options.Shard-1)/stride + 1
	}
	if jobs > MaxCount {
		return nil, fmt.Errorf("a shard can have at most %d programs, not %d", MaxCount, jobs)
	}
	found, done := make([]*Test, jobs), new(atomic.Int64)
	goalOf := func(number int) *Goal { return suite.Goals[number%len(suite.Goals)] }
	for i := range jobs {
		goalOf(options.Shard+i*stride).Jobs++
	}
	err := parallel.For(jobs, func(i int) error {
		number := options.Shard + i*stride
		j := &job{options: options, goal: goalOf(number), number: number, first: number < len(suite.Goals)}
		found[i] = j.run(ctx)
		if options.Progress != nil {
			options.Progress(int(done.Add(1)), jobs)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	seen := map[trait]bool{}
	for _, test := range found {
		if test != nil {
			suite.add(test, seen)
		}
	}
	return suite, nil
}

// A trait is something that a test for a goal has: a form of statement or expression at some type, inside another.
type trait struct {
	goal      *Goal
	telling   bool
	kind      ir.StmtKind
	op, inner ir.Op
	of        ir.Kind
}

// add keeps a test if it has a trait that none before it had.
func (s *Suite) add(test *Test, seen map[trait]bool) {
	known := len(seen)
	for n := range test.Program.Funcs[0].All() {
		seen[trait{goal: test.Goal, telling: test.Telling, kind: n.Kind}] = true
		n.Walk(func(e *ir.Expr) {
			for _, arg := range e.Args {
				seen[trait{test.Goal, test.Telling, n.Kind, e.Op, arg.Op, arg.Type.Kind}] = true
			}
		})
	}
	if len(seen) == known {
		s.Dropped++
		return
	}
	s.Tests = append(s.Tests, test)
	test.Goal.Tests++
	if test.Telling {
		test.Goal.Telling++
	}
}
