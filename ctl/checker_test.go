package ctl

import (
	"errors"
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var rounds = flag.Int("rounds", 1500, "random cases for each property")

// tuned returns a checker whose thresholds make each method serve on small graphs.
func tuned(g Model, rng *rand.Rand) *Checker {
	c := newChecker(g, nil)
	c.tune = tuning{freeSteps: rng.IntN(3), smallSupport: []int{0, 4, 100}[rng.IntN(3)], nodesPerStep: 1}
	c.tune.mostUnindexed = []int{2, 100}[rng.IntN(2)]
	c.tune.shortList = rng.IntN(3)
	c.tune.tinySupport = []int{-1, 3, 100}[rng.IntN(3)]
	c.tune.leastAllowance = []int{-1000, -1000, 0, 1000}[rng.IntN(4)]
	c.graph.renewAllowance()
	return c
}

type answer struct {
	Node Node
	X, Y int
}

func sorted(answers []answer) []answer {
	slices.SortFunc(answers, func(a, b answer) int { return int(a.Node-b.Node)*10000 + (a.X-b.X)*100 + a.Y - b.Y })
	return answers
}

func naiveAnswers(g *toy, t *tree, vars []Var) (want []answer) {
	m := newNaive(g)
	for _, x := range g.Domain(vars[0].Sort) {
		for _, y := range g.Domain(vars[1].Sort) {
			set := m.eval(t, Env{x, y})
			for _, n := range g.nodes() {
				if set>>n&1 != 0 {
					want = append(want, answer{n, x.(int), y.(int)})
				}
			}
		}
	}
	return sorted(want)
}

func TestAgreesWithFixedPoints(t *testing.T) {
	for seed := range *rounds {
		rng := rand.New(rand.NewPCG(uint64(seed), 1))
		g, logic := randomToy(rng), &Logic{}
		c, vars := tuned(g, rng), []Var{{0, letterSort}, {1, rng.IntN(4) / 3}}
		for range 3 { // the formulas share the checker, and so their parts' results
			tree, env := randomTree(rng, vars, 1+rng.IntN(4)), make(Env, 8)
			f := tree.lower(logic)
			var solved, listed []answer
			for _, n := range g.nodes() {
				c.Solve(f, vars, n, env, func() { solved = append(solved, answer{n, env[0].(int), env[1].(int)}) })
			}
			for _, env[1] = range g.Domain(vars[1].Sort) {
				c.Everywhere(f, vars, env, func(n Node) { listed = append(listed, answer{n, env[0].(int), env[1].(int)}) })
			}
			want := naiveAnswers(g, tree, vars)
			if !slices.Equal(want, sorted(solved)) || !slices.Equal(want, sorted(listed)) {
				t.Fatalf("seed %d: %v on %v\nSolve: %s\nEverywhere: %s", seed, tree, g, cmp.Diff(want, solved), cmp.Diff(want, listed))
			}
		}
	}
}

// edit changes the graph at random, and tells the checker as its documentation asks.
func edit(g *toy, c *Checker, rng *rand.Rand) {
	nodes := g.nodes()
	n, other := nodes[rng.IntN(len(nodes))], nodes[1+rng.IntN(len(nodes)-1)]
	var blank [colours][letters]bool
	relabel := func(n Node, old [colours][letters]bool) {
		c.NodeChanged(n)
		g.list(n, old)
		for colour, has := range g.labels[n] {
			for letter := range letters {
				if has[letter] || old[colour][letter] {
					c.TopicChangedAt(labelsOf(colour, letter), n)
				}
				if has[letter] != old[colour][letter] {
					c.TopicChangedAt(Topic(1+letters*colour+letter), n)
				}
			}
		}
	}
	touch := func(n Node) { relabel(n, blank) }
	lead := func(from Node, slot int, to Node) {
		c.NodeChanged(from)
		c.NodeChanged(to)
		c.NodeChanged(g.succs[from][slot].Node)
		g.succs[from][slot].Node = to
	}
	leadAll := func(old, to Node) {
		for from, arcs := range g.succs {
			for slot, arc := range arcs {
				if arc.Node == old && Node(from) != to {
					lead(Node(from), slot, to)
				}
			}
		}
	}
	switch roll, slot := rng.IntN(7), rng.IntN(max(1, len(g.succs[n]))); {
	case roll == 0 || len(g.succs[n]) == 0:
		old := g.labels[n]
		g.labels[n][rng.IntN(colours)] = randomLabel(rng)[0]
		relabel(n, old)
	case roll == 1:
		lead(n, slot, other)
		c.Reshaped([]Node{n})
	case roll == 2 && n != 0:
		added := g.add(rng, Arc{n, Seq})
		leadAll(n, added)
		touch(added)
		c.NodeChanged(n)
		c.Spliced([]Node{added}, false)
	case roll == 3 && n != 0 && len(g.succs[n]) == 1 && g.succs[n][0].Node != n && len(nodes) > 3:
		to := g.succs[n][0].Node
		if slices.ContainsFunc(g.succs[to], func(arc Arc) bool { return arc.Node == n }) {
			return
		}
		leadAll(n, to)
		touch(n)
		c.NodeChanged(to)
		g.succs[n], g.removed[n] = nil, true
	default:
		added := []Node{g.add(rng, Arc{g.succs[n][slot].Node, Seq})}
		if roll == 4 {
			g.succs[added[0]] = []Arc{{added[0], Then}, {g.succs[n][slot].Node, Else}}
		}
		lead(n, slot, added[0])
		touch(added[0])
		c.Spliced(added, roll == 4)
	}
}

// An answer is kept until its job goes stale, and must be right all that time.
func TestFollowsChanges(t *testing.T) {
	vars, kept := []Var{{0, letterSort}, {1, letterSort}}, 0
	for seed := range *rounds {
		rng := rand.New(rand.NewPCG(uint64(seed), 2))
		g, tree := randomToy(rng), randomTree(rng, vars, 1+rng.IntN(3))
		if tree.quantifiesNodes() {
			continue // a toy does not report that its domain grows
		}
		c, f, env := tuned(g, rng), tree.lower(&Logic{}), make(Env, 8)
		(&Engine{checker: c}).Track(func(int32, Node) {})
		jobs, answers := map[Node]Job{}, map[Node][]answer{}
		for step := range 10 {
			var got []answer
			for _, n := range g.nodes() {
				if job, asked := jobs[n]; asked && !c.IsStale(job) {
					kept++
				} else {
					jobs[n], answers[n] = c.Begin(0, n), nil
					c.Solve(f, vars, n, env, func() { answers[n] = append(answers[n], answer{n, env[0].(int), env[1].(int)}) })
					c.End()
				}
				got = append(got, answers[n]...)
			}
			if want := naiveAnswers(g, tree, vars); !slices.Equal(want, sorted(got)) {
				t.Fatalf("seed %d, step %d: %v on %v\n%s", seed, step, tree, g, cmp.Diff(want, got))
			}
			edit(g, c, rng)
		}
	}
	if kept < *rounds {
		t.Errorf("only %d answers outlived a change", kept)
	}
}

func (t *tree) quantifiesNodes() bool {
	return t.v.Sort == nodeSort || slices.ContainsFunc(t.args, (*tree).quantifiesNodes)
}

func TestTraceIsAShortestPath(t *testing.T) {
	x, traced := Var{0, letterSort}, 0
	for seed := range *rounds {
		g, logic := randomToy(rand.New(rand.NewPCG(uint64(seed), 3))), &Logic{}
		hold, goal := logic.Not(logic.Atom(plain{0, x})), logic.Atom(plain{1, x})
		until, c, env := logic.Make(EU, hold, goal), newChecker(g, nil), Env{0}
		if !c.Holds(until, 0, env) {
			continue
		}
		path, within := c.Trace(logic.Not(until), 0, env).Nodes, goal
		for i, n := range path[1:] {
			traced++
			if !c.Holds(hold, path[i], env) || !slices.ContainsFunc(g.succs[path[i]], func(arc Arc) bool { return arc.Node == n }) {
				t.Fatalf("seed %d: %v is no path", seed, path)
			}
			if c.Holds(within, 0, env) {
				t.Fatalf("seed %d: %v is not the shortest", seed, path)
			}
			within = logic.Make(And, hold, logic.Next(EX, AnyEdge, within))
		}
		if !c.Holds(goal, path[len(path)-1], env) {
			t.Fatalf("seed %d: %v ends short of the goal", seed, path)
		}
	}
	if traced == 0 {
		t.Error("no path had a step")
	}
}

func TestPollStopsARun(t *testing.T) {
	enough := errors.New("enough")
	c := newChecker(randomToy(rand.New(rand.NewPCG(1, 1))), func(int64) error { return enough })
	if err := (&Engine{checker: c}).Run(func(*Checker) { c.Spend(pollEvery); t.Error("the run went on") }); !errors.Is(err, enough) {
		t.Errorf("got %v", err)
	}
}

// Unlike a function's, the entry of a plain graph may lie on a cycle, and a node may have any number of successors.
func TestPlainGraphsAgreeWithFixedPoints(t *testing.T) {
	for seed := range *rounds {
		rng := rand.New(rand.NewPCG(uint64(seed), 5))
		g := &toy{}
		succs := make([][]Node, 1+rng.IntN(8))
		for n := range succs {
			for range []int{0, 1, 1, 1, 2, 3}[rng.IntN(6)] {
				succs[n] = append(succs[n], rng.Int32N(int32(len(succs))))
			}
			g.add(rng, appendArcs(nil, succs[n])...)
		}
		plain, err := NewGraph(succs, 0, 1, 2)
		if err != nil {
			t.Fatal(err)
		}
		vars, logic := []Var{{0, letterSort}, {1, letterSort}}, &Logic{}
		written, env := randomTree(rng, vars, 1+rng.IntN(3)), make(Env, 8)
		labels := written.lowerWith(logic, func(atom *tree) *Formula {
			return logic.Label("", func(n Node, v []any) bool { return g.labels[n][atom.colour][v[0].(int)] }, atom.v)
		})
		for model, f := range map[Model]*Formula{plain: labels, g: written.lower(logic)} {
			var got []answer
			tuned(model, rng).Everywhere(f, vars, env, func(n Node) { got = append(got, answer{n, env[0].(int), env[1].(int)}) })
			if want := naiveAnswers(g, written, vars); !slices.Equal(want, sorted(got)) {
				t.Fatalf("seed %d: %v on %T %v\n%s", seed, f, model, succs, cmp.Diff(want, got))
			}
		}
	}
}
