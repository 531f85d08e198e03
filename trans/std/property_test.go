package std_test

import (
	"flag"
	"iter"
	"slices"
	"testing"

	"transcheck/equiv"
	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
	"transcheck/ir/text"
	"transcheck/loopnest"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

var rounds = flag.Uint64("rounds", 1, "how many times as many random programs to try")

func programs(count uint64) iter.Seq[*ir.Program] {
	shapes := []func(int, uint64) string{randprog.Mixed, randprog.Mixed, randprog.Mixed, randprog.Structured, randprog.Tangle, randprog.Calls}
	return func(yield func(*ir.Program) bool) {
		for seed := range count * *rounds {
			if !yield(randprog.Parse(shapes[seed%6](8+int(seed%31), seed))) {
				return
			}
		}
	}
}

func load(t testing.TB, name string) *trans.Rules {
	t.Helper()
	rules, err := trans.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

// rewrite applies rules, and fails unless the result is well-formed and, by way of its text, correct.
func rewrite(t *testing.T, rules *trans.Rules, prog *ir.Program, options trans.Options) *trans.Result {
	t.Helper()
	result, err := rules.Apply(t.Context(), prog, options)
	if err != nil {
		t.Fatalf("%v\n%s", err, prog.Source.Text)
	}
	if len(result.Rewrites) == 0 {
		return result
	}
	source := text.Format(result.Program)
	after, err := text.Parse(&ir.Source{Name: "after.ir", Text: source})
	if err != nil {
		t.Fatalf("%v\n%s\nbecame\n%s", err, prog.Source.Text, source)
	}
	verdict, err := equiv.Test(t.Context(), prog, after, equiv.Options{Budget: 10_000})
	if err != nil || verdict.Verdict == equiv.Different {
		t.Fatalf("%v %v\n%s\nbecame\n%s", err, verdict.Lines(), prog.Source.Text, source)
	}
	return result
}

// scalarRules lists the rules that optimize runs, and those that it has more general ones for.
func scalarRules(t *testing.T) []string {
	names := []string{"faint_code", "redundant_load", "rotate"}
	main, err := load(t, "optimize").File.Main()
	if err != nil {
		t.Fatal(err)
	}
	for todo := []*syntax.Strategy{main}; len(todo) > 0; todo = append(todo[1:], todo[0].Args...) {
		if rule := todo[0].Rule; rule != nil && !slices.Contains(names, rule.Name) {
			names = append(names, rule.Name)
		}
	}
	return names
}

func TestEachScalarRuleIsCorrectWhereItFires(t *testing.T) {
	for _, name := range scalarRules(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rules, fired := load(t, name), uint64(0)
			for prog := range programs(1500) {
				if name == "eliminate_induction" { // its loops have two counters
					prog = randprog.Parse(string(text.Format(rewrite(t, load(t, "strength_reduce"), prog, trans.Options{}).Program)))
				}
				if len(rewrite(t, rules, prog, trans.Options{}).Rewrites) > 0 {
					if fired++; fired == 40**rounds {
						break
					}
				}
			}
			if fired < 10 {
				t.Errorf("it fired in only %d programs", fired)
			}
		})
	}
}

// work counts the operators that a run evaluates, and those in each loop every time that the run enters it.
func work(t *testing.T, prog *ir.Program, in *interp.Input, options interp.Options) (operators, setUp int, ok bool) {
	var count func(s *interp.State, e *ir.Expr) int
	count = func(s *interp.State, e *ir.Expr) (sum int) {
		if e == nil || len(e.Args) == 0 || e.Op == ir.OpAddr {
			return 0
		}
		for _, arg := range e.Args {
			sum += count(s, arg)
			if s != nil && (e.Op == ir.OpAnd || e.Op == ir.OpOr) {
				if v, _ := s.Eval(arg); (v.Bits != 0) == (e.Op == ir.OpOr) {
					break
				}
			}
		}
		return sum + 1
	}
	forests, previous := map[*ir.Func]*loopnest.Forest{}, map[*ir.Func]*ir.Node{}
	for _, f := range prog.Funcs {
		forests[f], previous[f] = loopnest.New(f), f.Entry
	}
	options.Steps, options.Observe = 2000, func(s *interp.State) {
		operators += count(s, s.Node.Dst) + count(s, s.Node.Src)
		if l := forests[s.Func].Loop(s.Node); l != nil && !l.Contains(previous[s.Func]) {
			for _, n := range l.Nodes {
				effects.EachRead(n.Stmt, func(e *ir.Expr) { setUp += min(len(e.Args), 1) })
			}
		}
		previous[s.Func] = s.Node
	}
	ok = interp.Compile(prog).Run(t.Context(), in, options).Status == interp.OK
	return operators, setUp, ok
}

func TestStrategiesAddNoWork(t *testing.T) {
	for name, setsUp := range map[string]bool{"optimize": true, "simplify": false, "lcm": false, "sink": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rules, saved := load(t, name), 0
			for prog := range programs(150) {
				after := rewrite(t, rules, prog, trans.Options{}).Program
				generator := inputs.New(1, prog.Func("main"))
				for range 6 {
					in, supply := generator.Next()
					old, setUp, ends := work(t, prog, in, supply)
					now, _, stillEnds := work(t, after, in, interp.Options{})
					if !ends || !stillEnds {
						continue
					}
					if saved += old - now; now > old+setUp || now > old && !setsUp {
						t.Fatalf("%d operators for %d on %v\n%s\nbecame\n%s", now, old, in, prog.Source.Text, text.Format(after))
					}
				}
			}
			if saved <= 0 {
				t.Errorf("it saved %d operators in all", saved)
			}
		})
	}
}

func TestOptimizeSettlesWhenRepeated(t *testing.T) {
	t.Parallel()
	rules := load(t, "optimize")
	for prog := range programs(100) {
		rewrite(t, rules, prog, trans.Options{Repeat: true})
	}
}

func BenchmarkOptimize(b *testing.B) {
	rules := load(b, "optimize")
	for _, shape := range randprog.Shapes() {
		b.Run(shape.Name, func(b *testing.B) {
			prog := randprog.Parse(shape.Text(10_000, 1))
			for b.Loop() {
				if _, err := rules.Apply(b.Context(), prog, trans.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
