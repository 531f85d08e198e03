package liveness_test

import (
	"fmt"
	"slices"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/liveness"
)

func Example() {
	f := randprog.Parse("x := 1; y := x; x := 2; write y").Funcs[0]
	analysis := liveness.New(f, nil)
	for n := range f.All() {
		if analysis.Before(f.Vars[0], n) {
			fmt.Println("x is live at", n)
		}
	}
	// Output: x is live at y := x
}

// byDefinition returns the least fixed point of E[not def(v) U use(v)].
func byDefinition(f *ir.Func, v *ir.Var) map[*ir.Node]bool {
	addressed, live := effects.AliasesIn(f), map[*ir.Node]bool{}
	for size := -1; size != len(live); {
		size = len(live)
		for n := range f.All() {
			liveNext := slices.ContainsFunc(n.Succs(), func(to *ir.Node) bool { return live[to] })
			if addressed.Uses(n.Stmt, v) || effects.Def(n.Stmt) != v && liveNext {
				live[n] = true
			}
		}
	}
	return live
}

func TestBothWalksAgreeWithTheDefinition(t *testing.T) {
	answers := map[bool]int{}
	for seed := range uint64(30) {
		for _, text := range []string{randprog.Tangle(15, seed), randprog.Mixed(70, seed), randprog.Calls(15, seed)} {
			for _, f := range randprog.Parse(text).Funcs {
				analysis, addressed := liveness.New(f, nil), effects.AliasesIn(f)
				for _, v := range f.Vars {
					want := byDefinition(f, v)
					effect := func(n *ir.Node) liveness.Effect { return liveness.EffectOf(addressed, n.Stmt, v) }
					for n := range f.All() {
						answers[want[n]]++
						backward, forward := analysis.Before(v, n), liveness.Search(n, (*ir.Node).Succs, effect)
						if backward != want[n] || forward != want[n] {
							t.Fatalf("%s at %s: Before %t, Search %t, want %t\n%s", v.Name, n.Name(), backward, forward, want[n], text)
						}
					}
				}
			}
		}
	}
	if answers[true] == 0 || answers[false] == 0 {
		t.Errorf("the answers do not vary: %v", answers)
	}
}

func TestOtherAccessesMayCountAsUses(t *testing.T) {
	f := randprog.Parse("x := 1; p := &x").Funcs[0]
	x, last := f.Vars[0], f.Before(f.Exit)
	takesAddress := func(a effects.Access) bool { return a.Mode == effects.Address }
	if liveness.New(f, nil).Before(x, last) || !liveness.New(f, takesAddress).Before(x, last) {
		t.Error("&x must be a use only on request")
	}
}
