package csyntax

import (
	"slices"
	"testing"

	"transcheck/ir"
)

func texts(text string, tokens []Token) (all []string) {
	for _, t := range tokens {
		all = append(all, text[t.Start:t.End])
	}
	return all
}

func TestScan(t *testing.T) {
	const directive = "#define S(x) /* a\nb */ \\\r\n #x"
	const text = ir.ByteOrderMark + directive + "\r\nc = 1.e+5 # '\\'' // d \\\n e\n\"f\\\\\" \"open\n"
	tokens := Scan([]byte(text))
	want := []string{directive, "c", "=", "1.e+5", "#", `'\''`, "// d \\\n e", `"f\\"`, `"open`}
	if got := texts(text, tokens); !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
	want = []string{"define", "S", "(", "x", ")", "#", "x"}
	if got := texts(text, ScanDirective([]byte(text), tokens[0])); !slices.Equal(got, want) {
		t.Errorf("the directive has %q", got)
	}
}

func FuzzScan(f *testing.F) {
	f.Add([]byte("#if 'a\n/* b */ \"c\\"))
	f.Fuzz(func(t *testing.T, text []byte) {
		at := 0
		for _, token := range Scan(text) {
			if token.Start < at || token.End <= token.Start || token.End > len(text) {
				t.Fatalf("%+v follows offset %d", token, at)
			}
			at = token.End
		}
	})
}

func TestPrint(t *testing.T) {
	var expr func(*ir.Expr) Expr
	expr = func(e *ir.Expr) Expr {
		if e.Op == ir.OpVar {
			return Primary(e.Var.Name, NumberOf(e.Type))
		}
		return Print(e, expr)
	}
	a, n := ir.NewVar("a", ir.Basic(ir.I8), 0).Ref, ir.NewVar("n", ir.IntType, 1).Ref
	for want, e := range map[string]*ir.Expr{
		"(signed char)((unsigned)a + a)": ir.Binary(ir.OpAdd, a, a),
		"n - (n - -1)":                   ir.Binary(ir.OpSub, n, ir.Binary(ir.OpSub, n, ir.IntConst(-1))),
		"(n + n) & 3":                    ir.Binary(ir.OpBitAnd, ir.Binary(ir.OpAdd, n, n), ir.IntConst(3)),
	} {
		if got := expr(e).Text; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
