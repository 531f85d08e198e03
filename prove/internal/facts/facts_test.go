package facts_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"transcheck/ir"
	"transcheck/prove/internal/facts"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// known lists the facts about a loop of two blocks under a condition.
func known(t *testing.T, macros, condition string) []string {
	t.Helper()
	text := macros + "\nrule r(n, h: node, i, x: var, lo, hi: expr, a, b: block)\n" +
		"  n: for i := lo to hi as h { a; b }; x := 0 => skip\n  if " + condition
	rules, err := trans.Parse(&ir.Source{Name: "r.trans", Text: []byte(text)}, syntax.Options{})
	if err != nil {
		t.Fatal(err)
	}
	c := rules.File.Rules[0].Cases[0]
	f, vars, exprs, blocks := facts.Of(c), c.Metas[2:4], c.Metas[4:6], c.Metas[6:]
	var list []string
	note := func(holds bool, format string, args ...any) {
		if holds {
			list = append(list, fmt.Sprintf(format, args...))
		}
	}
	for _, b := range blocks {
		for _, v := range slices.Concat(vars, exprs) {
			note(f.Leaves(f.Named(b), v.Ref), "%s leaves %s", b.Name, v.Name)
			note(f.NeverUses(f.Named(b), v), "%s never uses %s", b.Name, v.Name)
		}
	}
	for _, v := range vars {
		note(f.DeadAfter(c.Actions[0].Old[0], v), "%s is dead", v.Name)
		note(f.Unaddressed(v), "%s is unaddressed", v.Name)
		note(f.Ignores(exprs[1].Ref, v), "hi ignores %s", v.Name)
	}
	note(f.Distinct(vars[0], vars[1]), "i is not x")
	note(f.Safe(exprs[0].Ref), "lo is safe")
	note(f.IsInt(vars[1].Ref), "x is an int")
	return list
}

// factsOf returns the facts about a rule with the metavariables n, x, y, e, a and b, its case, and those by name.
func factsOf(t *testing.T, pattern, condition string) (*facts.Facts, *syntax.Case, map[string]*ir.Var) {
	t.Helper()
	text := "rule r(n: node, x, y: var, e: expr, a, b: block)\n  n: " + pattern + " => skip\n  if " + condition
	rules, err := trans.Parse(&ir.Source{Name: "r.trans", Text: []byte(text)}, syntax.Options{})
	if err != nil {
		t.Fatal(err)
	}
	c, metas := rules.File.Rules[0].Cases[0], map[string]*ir.Var{}
	for _, v := range c.Metas {
		metas[v.Name] = v
	}
	return facts.Of(c), c, metas
}

func TestWhatFollowsAStatement(t *testing.T) {
	for _, c := range []struct {
		condition             string
		deadAfterY, eIgnoresX bool
	}{
		{"not EX live(x)", false, true},
		{"not EX EX live(x)", true, false},
		{"exists m: node. not EX live(x) @ m and AX node(m)", true, false},
		{"exists m: node. not EX live(x) @ m and EF node(m)", false, false},
		{"AX not use(x)", false, true},
		{"AX AX not use(x)", false, false},
		{"AX.then not live(x)", false, false},
	} {
		f, rule, v := factsOf(t, "x := 0; y := e; a; b", c.condition)
		dead, ignores := f.DeadAfter(rule.Actions[0].Old[1], v["x"]), f.Ignores(v["e"].Ref, v["x"])
		if dead != c.deadAfterY || ignores != c.eIgnoresX {
			t.Errorf("%s: got %v and %v", c.condition, dead, ignores)
		}
	}
}

func TestBlocksCommuteOnlyWithEveryConjunct(t *testing.T) {
	forbids := func(inA, inB string) string {
		return fmt.Sprintf("(not exists v: var, m, k: node. (within(a) and %s(v)) @ m and (within(b) and %s(v)) @ k)", inA, inB)
	}
	conjuncts := []string{forbids("may_def", "use"), forbids("use", "may_def"), forbids("may_def", "may_def")}
	for _, atom := range []string{"call", "loads", "stores", "stmt(read _)", "stmt(write _)"} {
		conjuncts = append(conjuncts, "(forall m: node. (within(a) implies not "+atom+") @ m)")
	}
	for dropped := range len(conjuncts) + 1 {
		kept := slices.Delete(slices.Clone(conjuncts), dropped, min(dropped+1, len(conjuncts)))
		f, c, v := factsOf(t, "x := e; y := e; a; b", strings.Join(kept, " and "))
		a, b := f.Named(v["a"]), f.Named(v["b"])
		if f.Commute(c, a, b) != (dropped == len(conjuncts)) || f.Commute(c, b, a) {
			t.Errorf("wrong for %s", kept)
		}
	}
}

func TestConditionsCountByTheirMeaning(t *testing.T) {
	for _, c := range []struct{ macros, condition, want string }{
		{"", "stepped(h, i)", "a leaves i, b leaves i"},
		{"let stepped(h: node, i: var) = loop(h)", "stepped(h, i)", ""},
		{"let inside(h: node) = false", "forall m: node. (inside(h) implies trans(hi)) @ m", ""},
		{"let within_loop(h: node) = dom(h) and EX E[dom(h) U node(h)]", "forall m: node. (within_loop(h) implies not use(x)) @ m",
			"a never uses x, b never uses x, hi ignores x, i is not x"},
		{"", "invariant(h, hi)", "a leaves hi, b leaves hi, hi ignores i"},
		{"", "invariant(h, x + 1)", "a leaves x, b leaves x, i is not x"},
		{"", "not exists m: node. (within(b) and (use(x) or may_def(x))) @ m", "b leaves x, b never uses x"},
		{"", "not exists m: node. (within(b) and use(x) and may_def(x)) @ m", ""},
		{"", "exists m: node. (within(b) implies trans(hi)) @ m", ""},
		{"", "forall m: node. (within(a) implies safe(lo) and i != x) @ m", ""}, // a may be empty
		{"", "forall m: node. within(a) @ m implies forall k: node. (within(b) implies trans(hi)) @ k", ""},
		{"", "AG (within(b) implies not may_def(x))", "b leaves x"},
		{"", "not EF (within(a) and use(x)) @ h", "a never uses x"},
		{"", "AG not takes_address(x) @ entry", "x is unaddressed"},
		{"", "AG not takes_address(x)", ""}, // an earlier node may
		{"", "AG (within(a) implies safe(lo))", ""},
		{"", "EG (within(b) implies not may_def(x))", ""},
		{"", "not AG (within(b) implies not may_def(x))", ""},
		{"", "AG (within(b) implies not may_def(x)) @ exit", ""},
		{"", "dead_after(h, x)", "x is dead"},
		{"", "not EX.else live(i) @ h", ""}, // the else edge may lead into the body
		{"", "not EX.else live(i) @ h and stepped(h, i)", "a leaves i, b leaves i, i is dead"},
		{"", "not occurs(x, hi)", ""},
		{"", "not occurs(x, hi) and unaddressed(x)", "x is unaddressed, hi ignores x"},
		{"", "safe(lo) and type(x, int) and not i == x", "i is not x, lo is safe, x is an int"},
		{"", "safe(lo) or type(x, int)", ""},
		{"", "not reindexable(h, i, lo, hi)", ""},
	} {
		if got := strings.Join(known(t, c.macros, c.condition), ", "); got != c.want {
			t.Errorf("%s\n%s\ngives %q, want %q", c.macros, c.condition, got, c.want)
		}
	}
}
