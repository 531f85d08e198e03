package trans

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"transcheck/ctl"
	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/trans/syntax"
)

var programs = flag.Int("programs", 200, "random programs for the worklist property")

// smallPrograms have pointers, arrays and calls, nests, and graphs of any shape.
func smallPrograms(count int) (texts []string) {
	for seed := range uint64(count) {
		texts = append(texts, []string{
			randprog.Structured(5+int(seed%30), seed), randprog.Tangle(3+int(seed%20), seed), randprog.Far(60, seed),
			randprog.AffineNest(1+int(seed%3), seed%8 == 3, seed),
		}[seed%4])
	}
	return texts
}

func memoryPrograms(count int) (texts []string) {
	for seed := range uint64(count) {
		texts = append(texts, randprog.Memory(25, seed))
	}
	return texts
}

func mustQuery(t *testing.T, formula, declarations string) *Query {
	q, err := ParseQuery(formula, declarations, nil)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func listing(t *testing.T, q *Query, prog *ir.Program) (lines []string) {
	result, err := q.Check(t.Context(), prog, Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range result.Matches {
		lines = append(lines, match.Func.Name+" "+match.Node.Name()+" "+match.Text())
	}
	return lines
}

func TestShortcutsEqualTheirFormulas(t *testing.T) {
	for _, formula := range []string{"dom(m)", "loop(m)", "inside(m)", "not inside(m)", "exists v: var. def(v) and invariant(m, v)"} {
		fast, literal, found := mustQuery(t, formula, "m: node"), mustQuery(t, formula, "m: node"), 0
		literal.compiler.literal = true
		for _, text := range smallPrograms(60) {
			prog := randprog.Parse(text)
			want := listing(t, literal, prog)
			if diff := cmp.Diff(want, listing(t, fast, prog)); diff != "" {
				t.Fatalf("%s (-formula +shortcut):\n%s\n%s", formula, diff, text)
			}
			found += len(want)
		}
		if found == 0 {
			t.Errorf("%s never held", formula)
		}
	}
}

// Each predicate's index and binder must agree with asking it about every node and every value.
func TestPredicatesAgreeWithEnumeration(t *testing.T) {
	for _, test := range [][2]string{
		{"def(x)", "x: var"}, {"may_def(x)", "x: var"}, {"use(x)", "x: var"}, {"takes_address(x)", "x: var"},
		{"not trans(x)", "x: expr"}, {"not trans(*x)", "x: var"}, {"computes(x)", "x: expr"}, {"exists e: expr. computes(x + e)", "x: var"},
		{"stmt(_ := x)", "x: expr"}, {"stmt(x := _)", "x: var"}, {"stmt(x)", "x: stmt"}, {"stmt(_ := _ x _)", "x: op"},
		{"(loads or stores or call) and use(x)", "x: var"}, {"exists e: expr. stmt(if e) and occurs(x, e)", "x: expr"},
		{"exists y: var. def(y) and x == y", "x: expr"}, {"exists y: const. computes(y) and y == x", "x: expr"},
		{"inside(x)", "x: node"}, {"not trans(x)", "x: var"}, {"stmt(x[_] := _)", "x: expr"}, {"stmt(x.y := _)", "x: expr"},
		{"stores and may_def(x)", "x: var"},
	} {
		q, found := mustQuery(t, test[0], test[1]), 0
		f := q.compiler.formula(q.Formula)
		for _, text := range append(smallPrograms(24), memoryPrograms(6)...) {
			prog := randprog.Parse(text)
			r, _ := newRun(t.Context(), &q.compiler, prog, Options{}, nil)
			m := r.executor(len(prog.Funcs) - 1)
			if work := prog.Func("work"); work != nil {
				m = r.executor(work.Index)
			}
			var want, bound, indexed []string
			note := func(list *[]string, n ctl.Node) { *list = append(*list, fmt.Sprint(n, m.Key(m.env[0]))) }
			for n := range m.fn.All() {
				m.checker.Solve(f, f.Free(), n.ID, m.env, func() { note(&bound, n.ID) })
			}
			for _, m.env[0] = range m.Domain(f.Free()[0].Sort) {
				candidates := m.checker.Candidates(f, m.env)
				for n := range m.fn.All() {
					if m.checker.Holds(f, n.ID, m.env) {
						if note(&want, n.ID); slices.Contains(candidates, n.ID) {
							note(&indexed, n.ID)
						}
					}
				}
			}
			slices.Sort(bound)
			if found += len(want); !slices.Equal(want, indexed) || !slices.Equal(slices.Sorted(slices.Values(want)), bound) {
				t.Fatalf("%s: want %v\nindexed %v\nbound %v\n%s", test[0], want, indexed, bound, text)
			}
		}
		if found == 0 {
			t.Errorf("%s never held", test[0])
		}
	}
}

// These rules need not be sound. Between them they use each action and each kind of condition.
const churningRules = `
rule dead(n: node, x: var, e: expr)
  n: x := e => skip
  if not EX live(x)
rule constant(n: node, y: var, c: const)
  in n: y => c
  if AY A[not may_def(y) S stmt(y := c)]
rule copy(n: node, y, z: var)
  in n: y => z
  if y != z and (stmt(y := z) followed by (not may_def(y) and not may_def(z)))
rule common(n: node, x, z, a: var, b: expr)
  n: x := a + b => x := z
  if (stmt(z := a + b) and trans(a + b)) followed by (trans(a + b) and not may_def(z))
rule busy(n: node, e: expr)
  n: write e => skip
  if AX A[trans(e) U computes(e)]
  choose not exists y: var. EY def(y) and occurs(y, e)
rule tidy(n: node)
  remove n
  if stmt(skip) or not EO entry
rule decide(n, m: node, a, b: const)
  n: if a < b => skip
  remove_edge(n, m, else)
rule hoist(n, h: node, x: var, e: expr)
  n: x := e => skip
  before_loop(h, x := e)
  if inside(h) and invariant(h, e) and AY (inside(h) implies dom(n)) @ h
rule sink(n, m, k: node, x: var, e: expr)
  n: x := e => skip
  split_edge(m, k, else, x := e)
  if EX node(m) and (trans(e) and not use(x) and not EX.then live(x) and not loop(m)) @ m
rule split(n: node, x, t: var, a, b: expr)
  n: x := a - b => t := -b; x := a + t
  if fresh(t) and exists h: node. inside(h)
rule name(n: node, t, a: var, b: expr)
  n: if a == b => t := a; if t != b
  if fresh(t)
strategy main = repeat (constant then once split then copy then hoist then common then name then
  (busy or dead) then decide then tidy then match (x: var) EF stmt(read x) in repeat (sink then dead))
`

// fromScratch is perform with nothing kept from one question to the next.
func fromScratch(r *run, fn *ir.Func, s *syntax.Strategy, fixed Bindings, steps *int) (changed bool) {
	switch s.Op {
	case syntax.Each, syntax.Once:
		matches, _ := r.newExecutor(fn).search(&scope{fixed: fixed}, s.Rule).find(false)
		for _, f := range matches {
			m := r.newExecutor(fn)
			if copy(m.env, f.values); !hasRemovedNode(f.values) && m.checker.Holds(f.chosen, f.node.ID, m.env) {
				m.rewrite(f)
				changed, *steps = changed || m.version > 0, *steps+m.version
			}
			if s.Op == syntax.Once {
				break
			}
		}
	case syntax.Repeat:
		for *steps < 300 && fromScratch(r, fn, s.Args[0], fixed, steps) {
			changed = true
		}
	case syntax.MatchIn:
		r.newExecutor(fn).eachScope(s, &scope{fixed: fixed}, func(inner *scope) {
			changed = fromScratch(r, fn, s.Args[0], inner.fixed, steps) || changed
		})
	default:
		for _, arg := range s.Args {
			if changed = fromScratch(r, fn, arg, fixed, steps) || changed; changed && s.Op == syntax.Or {
				break
			}
		}
	}
	return changed
}

func TestWorklistEqualsCheckingFromScratch(t *testing.T) {
	rules, err := Parse(source("churn.trans", churningRules), syntax.Options{})
	if err != nil {
		t.Fatal(err)
	}
	main, _ := rules.File.Main()
	texts, fired := smallPrograms(*programs), map[string]bool{}
	for seed := range uint64(*programs / 40) { // large enough for the checker to go sparse
		texts = append(texts, randprog.Far(250, seed), randprog.Structured(150, seed))
	}
	for _, content := range texts {
		prog, steps := randprog.Parse(content), 0
		naive, _ := newRun(t.Context(), &rules.compiler, prog.Clone(), Options{}, main)
		naive.applying = true
		for _, fn := range naive.program.Funcs {
			fromScratch(naive, fn, main, Bindings{}, &steps)
		}
		if steps >= 300 {
			continue
		}
		result, err := rules.Apply(t.Context(), prog, Options{Step: func(match Match, _ *ir.Program) {
			if fired[match.Rule] = true; match.Func.Verify() != nil {
				t.Fatalf("after %s: %v\n%s", match.Rule, match.Func.Verify(), content)
			}
		}})
		if err != nil {
			t.Fatalf("%v\n%s", err, content)
		}
		if diff := cmp.Diff(string(text.Format(naive.program)), string(text.Format(result.Program))); diff != "" || steps != result.Count {
			t.Fatalf("%d rewrites, not %d (-from scratch +worklist):\n%s\n%s", result.Count, steps, diff, content)
		}
	}
	if len(fired) != len(rules.File.Rules) {
		t.Errorf("only these rules fired: %v", fired)
	}
}

func TestFunctionsInParallelGiveTheSameResult(t *testing.T) {
	rules, err := Parse(source("churn.trans", churningRules), syntax.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var outputs [2][]string
	for i, step := range []func(Match, *ir.Program){nil, func(Match, *ir.Program) {}} { // a Step keeps to one goroutine
		result, err := rules.Apply(t.Context(), randprog.Parse(randprog.Functions(2*parallelNodes, 1)), Options{Rule: "dead", Step: step})
		if err != nil || result.Count == 0 {
			t.Fatal(result, err)
		}
		for _, match := range result.Rewrites {
			outputs[i] = append(outputs[i], match.Func.Name+match.Text())
		}
		outputs[i] = append(outputs[i], string(text.Format(result.Program)))
	}
	if diff := cmp.Diff(outputs[0], outputs[1]); diff != "" {
		t.Error(diff)
	}
}
