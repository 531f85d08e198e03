package effects_test

import (
	"fmt"
	"strings"
	"testing"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/text"
)

// lastOf returns a function in which x's address is taken and y's is not, and its last statement.
func lastOf(statements string) (*ir.Func, *ir.Node) {
	prog, err := text.Parse(&ir.Source{Name: "p.ir", Text: []byte(`
		func g(a: [2]int) -> int { return 0 }
		func f(x: int, y: int, p: *int, a: [2]int, r: float) { p := &x; var b: [2]int; ` + statements + ` }`)})
	if err != nil {
		panic(err)
	}
	f := prog.Func("f")
	return f, f.Before(f.Exit)
}

func Example() {
	f, n := lastOf("*p := a[y]")
	addressed := effects.AliasesIn(f)
	for _, v := range f.Vars[:3] {
		fmt.Println(v.Name, "may change:", addressed.MayDef(n.Stmt, v), "is used:", addressed.Uses(n.Stmt, v))
	}
	// Output:
	// x may change: true is used: false
	// y may change: false is used: true
	// p may change: false is used: true
}

func names(f *ir.Func, test func(*ir.Var) bool) string {
	var list []string
	for _, v := range f.Vars {
		if test(v) {
			list = append(list, v.Name)
		}
	}
	return strings.Join(list, " ")
}

func TestDefsAndUses(t *testing.T) {
	for _, c := range []struct{ statement, def, mayDef, use string }{
		{"y := y + x", "y", "y", "x y"},
		{"read y", "y", "y", ""},
		{"var c: [y]int", "c", "c", "y"},
		{"a[y] := 1", "", "a", "y"},
		{"a[b[0]] := a[1]", "", "a", "a b"},
		{"*p := y", "", "x", "y p"},
		{"y := *p", "y", "y", "x p"},
		{"p := &x", "p", "p", ""},
		{"p := new [y]int", "p", "p", "y"},
		{"y := g(b)", "y", "x y b", "x b"},
		{"free p", "", "", "p"},
		{"return", "", "", ""},
	} {
		f, n := lastOf(c.statement)
		a := effects.AliasesIn(f)
		got := [...]string{
			names(f, func(v *ir.Var) bool { return effects.Def(n.Stmt) == v }),
			names(f, func(v *ir.Var) bool { return a.MayDef(n.Stmt, v) }),
			names(f, func(v *ir.Var) bool { return a.Uses(n.Stmt, v) }),
		}
		if want := [...]string{c.def, c.mayDef, c.use}; got != want {
			t.Errorf("%s: def, may_def and use are %q, want %q", c.statement, got, want)
		}
		if got := names(f, func(v *ir.Var) bool { return a.Uses(f.Exit.Stmt, v) }); got != "a" {
			t.Errorf("the exit uses %q", got)
		}
	}
}

func TestStatementAndExpression(t *testing.T) {
	for _, c := range []struct {
		statement, expression string
		transparent, computes bool
	}{
		{"y := y + 1", "y + 1", false, true},
		{"a[y + 1] := 0", "y + 1", true, true},
		{"a[y] := 0", "a[y]", false, false},
		{"b[y] := 0", "a[y]", true, false},
		{"x := 1", "*p", false, false},
		{"y := 1", "*p", true, false},
		{"x := 1", "&x == p", true, false},
		{"*p := 1", "x", false, false},
		{"free p", "*p", false, false},
		{"free p", "x", true, false},
		{"g(a)", "b[y]", true, false},
		{"g(a)", "a[0]", false, false},
		{"write y > 0 && x / y > 0", "x / y", true, false},
		{"write y > 0 || x > 0", "y > 0", true, true},
	} {
		f, last := lastOf(c.statement + "; write " + c.expression)
		s, e := f.Before(last).Stmt, last.Src
		if got := effects.AliasesIn(f).Transparent(s, e); got != c.transparent {
			t.Errorf("at %s, trans(%s) is %v", s, e, got)
		}
		if got := effects.Computes(s, e); got != c.computes {
			t.Errorf("at %s, computes(%s) is %v", s, e, got)
		}
	}
}

func TestSafe(t *testing.T) {
	for text, want := range map[string]bool{
		"x * y - 1": true, "x / 2": true, "r / 0.0": true, "sqrt(r)": true, "float(x)": true, "shl(x, 63)": true,
		"x / y": false, "x % 0": false, "floordiv(1, y)": false, "int(r)": false, "a[0]": false, "1 + *p": false,
		"shl(x, 64)": false, "shr(x, -1)": false,
	} {
		if _, n := lastOf("write " + text); effects.Safe(n.Src) != want {
			t.Errorf("safe(%s) is not %v", text, want)
		}
	}
}

func TestMapReadsSparesTargetsAndAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"x := x + x": "x := 7 + 7", "a[x] := a[x]": "a[7] := a[7]", "*(&x + x) := x": "*(&x + 7) := 7", "read x": "read x",
	} {
		f, n := lastOf(text)
		got := effects.MapReads(n.Stmt, func(e *ir.Expr) *ir.Expr {
			if e.Var == f.Vars[0] {
				return ir.IntConst(7)
			}
			return nil
		})
		if got.String() != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}
