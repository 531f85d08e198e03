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

func printed(e *ir.Expr) Expr {
	if e.Op == ir.OpVar {
		return Primary(e.Var.Name, NumberOf(e.Type))
	}
	return Print(e, printed)
}

func TestPrint(t *testing.T) {
	a, n := ir.NewVar("a", ir.Basic(ir.I8), 0).Ref, ir.NewVar("n", ir.IntType, 1).Ref
	for want, e := range map[string]*ir.Expr{
		"(signed char)((unsigned)a + a)": ir.Binary(ir.OpAdd, a, a),
		"n - (n - -1)":                   ir.Binary(ir.OpSub, n, ir.Binary(ir.OpSub, n, ir.IntConst(-1))),
		"(n + n) & 3":                    ir.Binary(ir.OpBitAnd, ir.Binary(ir.OpAdd, n, n), ir.IntConst(3)),
	} {
		if got := printed(e).Text; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPrintPlaces(t *testing.T) {
	node := ir.NewStruct("node")
	node.Complete([]*ir.Field{
		{Name: "next", Type: ir.PointerTo(node)}, {Name: "at", Type: ir.ArrayOf(ir.IntConst(2), ir.FloatType)},
	})
	p, k := ir.NewVar("p", ir.PointerTo(node), 0).Ref, ir.NewVar("k", ir.Int32Type, 1).Ref
	at, moved := ir.Member(ir.Deref(p), node.Field("at")), ir.Address(ir.Index(p, k))
	back := &ir.Expr{Op: ir.OpNeg, Type: k.Type, Args: []*ir.Expr{k}}
	for want, e := range map[string]*ir.Expr{
		"p->at[k]":      ir.Index(at, k),
		"p->at":         ir.Address(ir.Index(at, ir.IntConst(0))),
		"&p->at[k]":     ir.Address(ir.Index(at, k)),
		"p + k":         moved,
		"p - k":         ir.Address(ir.Index(p, back)),
		"(p + k)->next": ir.Member(ir.Deref(moved), node.Field("next")),
		"(p + k)[1].at": ir.Member(ir.Index(moved, ir.IntConst(1)), node.Field("at")),
		"*p->next":      ir.Deref(ir.Member(ir.Deref(p), node.Field("next"))),
		"p - (p + k)":   {Op: ir.OpSub, Type: ir.Int64Type, Args: []*ir.Expr{p, moved}},
	} {
		if got := printed(e).Text; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDeclaration(t *testing.T) {
	types := Types{Struct: func(t *ir.Type) string { return "struct " + t.Name }, Extent: printed}
	row := ir.ArrayOf(ir.NewVar("m", ir.Int32Type, 0).Ref, ir.FloatType)
	for want, declared := range map[string]*ir.Type{
		"int x":                ir.Int32Type,
		"void **x":             ir.PointerTo(ir.VoidPointer),
		"double (*x)[m]":       ir.PointerTo(row),
		"double (*x[3])[m]":    ir.ArrayOf(ir.IntConst(3), ir.PointerTo(row)),
		"struct point *x[][2]": ir.ArrayOf(nil, ir.ArrayOf(ir.IntConst(2), ir.PointerTo(ir.NewStruct("point")))),
	} {
		if got := types.Declaration(declared, "x"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestStringLiteral(t *testing.T) {
	if got, want := StringLiteral("a\"\\\n\x001??/\xff").Text, `"a\"\\\n\0001?\077/\377"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
