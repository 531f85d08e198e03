package std_test

import (
	"slices"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/text"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// These rules are right on plain memory, but go by names, or by what the predicates imply only there.
const sloppyRules = `
rule past_scalars(n: node, y: var, c: const)
  in n: y => c
  if stmt(y := c) followed by (not def(y) and not stores and not call)

rule copy_untainted(n: node, y, z: var)
  in n: y => z
  if stmt(y := z) followed by (not def(y) and not def(z) and not takes_address(y) and not takes_address(z)
                               and not_tainted(y) and not_tainted(z))

rule copy_past_scalars(n: node, y, z: var)
  in n: y => z
  if stmt(y := z) followed by (not def(y) and not def(z) and not stores and not call)

rule element(n: node, a: var, i, c: const)
  in n: a[i] => c
  if stmt(a[i] := c) followed by not may_def(a)

rule element_by_pattern(n: node, a: var, i, c: const)
  in n: a[i] => c
  if stmt(a[i] := c) followed by (not stmt(a[_] := _) and not def(a) and not call)

rule dead_element(n: node, a: var, i, e: expr)
  n: a[i] := e => skip
  if not EX EF use(a)

rule dead_until_exit(n: node, x: var, e: expr)
  n: x := e => skip
  if exit preceded by not use(x)

rule cell(n: node, p: var, c: const)
  in n: *p => c
  if (stmt(*p := c) and trans(p)) followed by (not stores and not call and not stmt(free _) and not exists x: var. def(x))
`

// outcomes runs main for each of a few arguments.
func outcomes(t *testing.T, prog *ir.Program) (results []*interp.Result) {
	machine := interp.Compile(prog)
	for n := range 4 {
		in := &interp.Input{Func: prog.Func("main").Signature, Args: []interp.Arg{{Bits: uint64(n)}}}
		results = append(results, machine.Run(t.Context(), in, interp.Options{}))
	}
	return results
}

// A memoryCase is a program, with its outcomes.
type memoryCase struct {
	prog *ir.Program
	want []*interp.Result
}

// keeps applies rules, and fails if a run that ended well has changed. It reports whether such a run was compared.
func (c memoryCase) keeps(t *testing.T, rules *trans.Rules, options trans.Options) (compared bool) {
	t.Helper()
	result, err := rules.Apply(t.Context(), c.prog, options)
	if err != nil {
		t.Fatalf("%v\n%s", err, c.prog.Source.Text)
	}
	if !slices.ContainsFunc(result.Rewrites, func(m trans.Match) bool { return m.Func.Name == "work" || m.Rule == "inline" }) {
		return false
	}
	source := text.Format(result.Program)
	after, err := text.Parse(&ir.Source{Name: "after.ir", Text: source})
	if err != nil {
		t.Fatalf("%v\n%s\nbecame\n%s", err, c.prog.Source.Text, source)
	}
	for n, got := range outcomes(t, after) {
		want := c.want[n]
		if want.Status != interp.OK {
			continue
		}
		compared = true
		what := got.Cause
		if got.Status == interp.OK {
			what, _, _ = interp.FirstChange(want, got)
		}
		if what != "" || !slices.EqualFunc(want.Events, got.Events, interp.Event.Same) {
			t.Fatalf("main(%d) differs (%s):\n%s\nbecame\n%s", n, what, c.prog.Source.Text, source)
		}
	}
	return compared
}

func TestRulesAreCorrectOnOverlappingMemory(t *testing.T) {
	var cases []memoryCase
	for seed := range 60 * *rounds {
		prog := randprog.Parse(randprog.Memory(10+int(seed%25), seed))
		cases = append(cases, memoryCase{prog, outcomes(t, prog)})
	}
	ending := 0
	for _, c := range cases {
		if c.want[1].Status == interp.OK {
			ending++
		} else {
			t.Log(c.want[1].Cause)
		}
	}
	if ending < len(cases)/2 {
		t.Fatalf("only %d of %d programs end well", ending, len(cases))
	}
	check := func(rules *trans.Rules, options trans.Options) (compared int) {
		for _, c := range cases {
			if c.keeps(t, rules, options) {
				compared++
			}
		}
		return compared
	}
	aboutMemory := []string{"optimize", "const_prop", "copy_prop", "cse", "dead_code", "forward_store", "hoist", "inline"}
	for _, name := range append(scalarRules(t), "optimize", "lcm", "reverse", "distribute", "unroll", "peel", "unswitch") {
		if compared := check(load(t, name), trans.Options{}); compared < 3 && slices.Contains(aboutMemory, name) {
			t.Errorf("%s was compared on only %d programs", name, compared)
		}
	}
	sloppy, err := trans.Parse(&ir.Source{Name: "sloppy.trans", Text: []byte(sloppyRules)}, syntax.Options{})
	if err != nil {
		t.Fatal(err)
	}
	compared := 0
	for _, rule := range sloppy.File.Rules {
		compared += check(sloppy, trans.Options{Rule: rule.Name})
	}
	if compared < len(cases)/2 {
		t.Errorf("the rules that go by names were compared only %d times", compared)
	}
}
