package trans

import (
	"strings"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

func TestAnOwnPredicateIsAskedAgainAndItsAssumptionCarried(t *testing.T) {
	last := Predicate{Name: "last_write", Assumes: ir.ArraysApart, Holds: func(fn *ir.Func, n *ir.Node, _ []any) bool {
		for n = fn.After(n); n != fn.Exit; n = fn.After(n) {
			if n.Kind == ir.Write {
				return false
			}
		}
		return true
	}}
	const text = "rule quiet(n: node)\n  n: write _ => skip\n  if last_write\n"
	rules, err := Parse(source("r.trans", text), syntax.Options{}, last)
	if err != nil {
		t.Fatal(err)
	}
	prog := randprog.Parse("write 1\nx := 1\nx := 2\nwrite 2\nx := 3\nx := 4\nwrite 3\n")
	result, err := rules.Apply(t.Context(), prog, Options{Repeat: true})
	if err != nil {
		t.Fatal(err)
	}
	if result.Count != 3 || result.Rewrites[0].Assumes != ir.ArraysApart {
		t.Errorf("the rewrites are %v", result.Rewrites)
	}
	for _, last.Name = range []string{"def", "dep", "EX"} {
		if _, err := Parse(source("r.trans", text), syntax.Options{}, last); err == nil || !strings.Contains(err.Error(), "taken") {
			t.Errorf("a predicate named %s gives %v", last.Name, err)
		}
	}
}
