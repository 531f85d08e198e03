package ctl_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"transcheck/ctl"
)

var x, m = ctl.Var{Slot: 0, Sort: ctl.ValueSort}, ctl.Var{Slot: 1, Sort: ctl.NodeSort}

// chain returns the graph 0 → 1 → 2, with the values "a" and "b".
func chain(t *testing.T) *ctl.Graph {
	g, err := ctl.NewGraph([][]ctl.Node{{1}, {2}, {}}, "a", "b")
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func at(l *ctl.Logic, name string, only ctl.Node, vars ...ctl.Var) *ctl.Formula {
	return l.Label(name, func(n ctl.Node, _ []any) bool { return n == only }, vars...)
}

func wantMisuse(t *testing.T, err error, cause string) {
	t.Helper()
	if !errors.Is(err, ctl.ErrMisuse) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want a misuse: %s", err, cause)
	}
}

func holds(t *testing.T, model ctl.Model, n ctl.Node, formulas ...*ctl.Formula) (values []bool) {
	t.Helper()
	err := ctl.NewEngine(model, nil).Run(func(c *ctl.Checker) {
		for _, f := range formulas {
			values = append(values, c.Holds(f, n, nil))
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func TestMalformedFormulasAreErrors(t *testing.T) {
	var l, other ctl.Logic
	p, px := at(&l, "p", 1), at(&l, "p", 1, x)
	for cause, f := range map[string]*ctl.Formula{
		"`EU` has arity 2, not 1":     l.Make(ctl.EU, p),
		"`AG` has arity 1, not 2":     l.Make(ctl.AG, p, p),
		"`not` has arity 1, not 0":    l.Make(ctl.Not),
		"operator, not `exists`":      l.Make(ctl.Exists, p),
		"operator, not `true`":        l.Make(ctl.True),
		"operator, not `Op(200)`":     l.Make(200, p),
		"Next takes":                  l.Next(ctl.EF, ctl.AnyEdge, p),
		"one or more of Seq":          l.Next(ctl.EX, 0, p),
		"Quantify takes":              l.Quantify(ctl.And, x, p),
		"an operand of `and` is nil":  l.Make(ctl.And, p, nil),
		"`or` was not made by this":   l.Make(ctl.Or, p, at(&other, "q", 0)),
		"`not` was not made by this":  l.Not(&ctl.Formula{}),
		"$64 is not between 0 and 63": l.Here(ctl.Var{Slot: ctl.MaxSlots}),
		"$-1 is not between 0 and 63": l.Quantify(ctl.Forall, ctl.Var{Slot: -1}, p),
		"$0 has two sorts":            l.At(px, ctl.Var{Slot: 0, Sort: ctl.NodeSort}),
		"the predicate q lists $0":    at(&l, "q", 0, x, x),
		"the predicate is nil":        l.Atom(nil),
		"the label q has no function": l.Label("q", nil),
	} {
		// No operator hides it, not even one that could ignore its operand.
		f = l.Quantify(ctl.Forall, x, l.Make(ctl.AF, l.Make(ctl.Or, l.Const(true), l.Not(f))))
		wantMisuse(t, f.Err(), cause)
		wantMisuse(t, ctl.NewEngine(chain(t), nil).Run(func(c *ctl.Checker) {
			t.Errorf("%s: answered %v", cause, c.Holds(f, 0, make(ctl.Env, 2)))
		}), cause)
	}
}

func TestMalformedQuestionsAreErrors(t *testing.T) {
	var l, other ctl.Logic
	p, px := at(&l, "p", 1), at(&l, "p", 1, x)
	open := func() ctl.Env { return make(ctl.Env, 2) }
	for cause, ask := range map[string]func(c *ctl.Checker){
		"$0 is not bound in `p($0)`":     func(c *ctl.Checker) { c.Holds(px, 0, open()) },
		"$0 is not bound in `not p($0)`": func(c *ctl.Checker) { c.Trace(l.Not(px), 0, open()) },
		"$0 is not bound in `EX p($0)`":  func(c *ctl.Checker) { c.Solve(l.Make(ctl.EX, px), nil, 0, open(), func() {}) },
		"$1 is not bound":                func(c *ctl.Checker) { c.Everywhere(l.At(px, m), []ctl.Var{x}, open(), func(ctl.Node) {}) },
		"needs an Env of length 1":       func(c *ctl.Checker) { c.Holds(l.Quantify(ctl.Exists, x, px), 0, nil) },
		"needs an Env of length 2":       func(c *ctl.Checker) { c.Candidates(l.Here(m), nil) },
		"the Env has no slot for $0":     func(c *ctl.Checker) { c.Solve(p, []ctl.Var{x}, 0, nil, func() {}) },
		"no node 3":                      func(c *ctl.Checker) { c.Example(px, 3, open()) },
		"no node -1":                     func(c *ctl.Checker) { c.Reached(-1) },
		"no node 4":                      func(c *ctl.Checker) { c.NodeChanged(4) },
		"must be made by a Logic":        func(c *ctl.Checker) { c.Guess(nil, 0, nil) },
		"another Logic":                  func(c *ctl.Checker) { c.Holds(p, 0, nil); c.Holds(at(&other, "q", 0), 0, nil) },
		"z is not among the graph's":     func(c *ctl.Checker) { c.Holds(l.Make(ctl.EF, px), 0, ctl.Env{"z"}) },
		"of type int, is not a Node":     func(c *ctl.Checker) { c.Holds(l.Here(m), 0, ctl.Env{nil, 1}) },
		"the sort 7":                     func(c *ctl.Checker) { c.Example(at(&l, "p", 1, ctl.Var{Sort: 7}), 0, open()) },
		"the owner of a job":             func(c *ctl.Checker) { c.Begin(-1, 0) },
		"Stop needs an error":            func(c *ctl.Checker) { c.Stop(nil) },
	} {
		engine := ctl.NewEngine(chain(t), nil)
		wantMisuse(t, engine.Run(ask), cause)
		wantMisuse(t, engine.Run(func(*ctl.Checker) { t.Errorf("%s: a stopped engine ran again", cause) }), cause)
	}
}

func TestTrackAfterAQuestionIsAnError(t *testing.T) {
	engine, f := ctl.NewEngine(chain(t), nil), new(ctl.Logic).Entry()
	ask := func(c *ctl.Checker) { c.Holds(f, 0, nil) }
	if err := engine.Run(ask); err != nil {
		t.Fatal(err)
	}
	engine.Track(nil)
	wantMisuse(t, engine.Run(ask), "before the first question")
}

func TestMalformedGraphsAreErrors(t *testing.T) {
	for cause, g := range map[string]struct {
		succs  [][]ctl.Node
		values []any
	}{
		"needs an entry":   {},
		"the successor 1":  {succs: [][]ctl.Node{{1}}},
		"the successor -1": {succs: [][]ctl.Node{{-1}}},
		"stand for <nil>":  {[][]ctl.Node{{}}, []any{nil}},
		"stand for [1]":    {[][]ctl.Node{{}}, []any{[]int{1}}},
		"a is given twice": {[][]ctl.Node{{}}, []any{"a", "a"}},
	} {
		_, err := ctl.NewGraph(g.succs, g.values...)
		wantMisuse(t, err, cause)
	}
}

// kindless is a graph whose arcs have no kind.
type kindless struct{ *ctl.Graph }

func (g kindless) Succs(n ctl.Node, buf []ctl.Arc) []ctl.Arc {
	for _, arc := range g.Graph.Succs(n, nil) {
		buf = append(buf, ctl.Arc{Node: arc.Node})
	}
	return buf
}

func TestMakeTakesNextStepOperatorsAndArcsNeedNoKind(t *testing.T) {
	var l ctl.Logic
	p := at(&l, "p", 1)
	for _, model := range []ctl.Model{chain(t), kindless{chain(t)}} {
		got := holds(t, model, 0, l.Make(ctl.EX, p), l.Make(ctl.AX, p), l.Next(ctl.EX, ctl.Seq, p),
			l.Make(ctl.AX, l.Not(p)), l.Next(ctl.EX, ctl.Then, p))
		if !slices.Equal(got, []bool{true, true, true, false, false}) {
			t.Errorf("%T: got %v", model, got)
		}
	}
}

func TestPredicatesWithoutAKeyShareNoAnswers(t *testing.T) {
	var l ctl.Logic
	// EG caches its answers, even on a graph this small.
	got := holds(t, chain(t), 2, l.Make(ctl.EG, at(&l, "", 2)), l.Make(ctl.EG, at(&l, "", 0)))
	if !slices.Equal(got, []bool{true, false}) {
		t.Errorf("got %v", got)
	}
}

func TestAChangeThatIsNotTrackedDiscardsTheCache(t *testing.T) {
	var l ctl.Logic
	marked := true
	f := l.Make(ctl.EG, l.Label("marked", func(n ctl.Node, _ []any) bool { return marked || n != 2 }))
	err := ctl.NewEngine(chain(t), nil).Run(func(c *ctl.Checker) {
		before := c.Holds(f, 0, nil)
		marked = false
		c.NodeChanged(2)
		if after := c.Holds(f, 0, nil); !before || after {
			t.Errorf("before %v, after %v", before, after)
		}
	})
	if err != nil {
		t.Error(err)
	}
}

func TestFormulasPrint(t *testing.T) {
	var l ctl.Logic
	p, q := at(&l, "p", 0), at(&l, "q", 0, x, m)
	for want, f := range map[string]*ctl.Formula{
		"not p or (entry and node($1))":                 l.Make(ctl.Implies, p, l.Make(ctl.And, l.Entry(), l.Here(m))),
		"AX.then|else EY.seq p":                         l.Next(ctl.AX, ctl.Then|ctl.Else, l.Next(ctl.EY, ctl.Seq, p)),
		"A[p or q($0, $1) W false]":                     l.Make(ctl.AW, l.Make(ctl.Or, p, q), l.Const(false)),
		"not (exists $0. not q($0, $1))":                l.Quantify(ctl.Forall, x, q),
		"AG (EH p @ $1)":                                l.Make(ctl.AG, l.At(l.Make(ctl.EH, p), m)),
		"AX A[q($0, $1) W p]":                           l.Make(ctl.PrecededBy, p, q),
		"<misuse of ctl: `implies` has arity 2, not 1>": l.Make(ctl.Implies, p),
	} {
		if got := f.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// Only a checker that was kept past its run can be asked outside one. An error then has nowhere to go.
func TestAKeptCheckerSaysWhyItPanics(t *testing.T) {
	var kept *ctl.Checker
	if err := ctl.NewEngine(chain(t), nil).Run(func(c *ctl.Checker) { kept = c }); err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), "outside Engine.Run") {
			t.Errorf("got %v", err)
		}
	}()
	kept.Reached(3)
}
