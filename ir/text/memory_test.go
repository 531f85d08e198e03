package text_test

import (
	"os"
	"strings"
	"testing"

	"transcheck/ir"
	"transcheck/ir/text"
)

func memoryProgram(t *testing.T) string {
	t.Helper()
	source, err := os.ReadFile("testdata/memory.ir")
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

func TestMemoryNotationIsLeftAlone(t *testing.T) {
	source := memoryProgram(t)
	same(t, source, roundTrip(t, parse(t, source)))
	same(t, source, string(text.Format(parse(t, strings.ReplaceAll(source, "\n", "\r\n")))))
}

func TestDataIsDeclaredForAProgramThatHasNoText(t *testing.T) {
	prog := parse(t, memoryProgram(t))
	prog.DeclaresItself = false
	for _, f := range prog.Funcs {
		f.Layout.Comments = make([]string, len(f.Layout.Comments))
	}
	again := parse(t, string(text.Format(prog)))
	for _, g := range prog.Globals {
		h := again.Global(g.Var.Name)
		if h == nil || !h.Var.Type.Identical(g.Var.Type) || h.Linkage != g.Linkage || h.Const != g.Const || len(h.Init) != len(g.Init) {
			t.Fatalf("%s was read as %+v", g.Var.Name, h)
		}
		for i, init := range g.Init {
			if other := h.Init[i]; other.Offset != init.Offset || other.Value.String() != init.Value.String() {
				t.Errorf("%s has %s at %d, not %s at %d", g.Var.Name, other.Value, other.Offset, init.Value, init.Offset)
			}
		}
	}
}

func TestStructuresAreLaidOutAsInC(t *testing.T) {
	node := parse(t, memoryProgram(t)).Global("ring").Var.Type.Elem
	if size, _ := node.Size(); size != 48 || node.Field("at").Offset != 8 || node.ScalarAt(24) != ir.FloatType || node.ScalarAt(4) != nil {
		t.Errorf("a node has %d bytes, and its points start at %d", size, node.Field("at").Offset)
	}
}

func TestAnOperationHasTheWidestBoundsOfItsOperands(t *testing.T) {
	for expr, want := range map[string]*ir.Type{
		"a + 1": ir.Int32Type, "a * b": ir.Int64Type, "a - c": ir.IntType, "1 + 2": ir.IntType, "-a": ir.Int32Type,
		"int64(a) + a": ir.Int64Type, "int(b) + 1": ir.IntType, "int32(1) + 2": ir.Int32Type, "int32(b) + a": ir.Int32Type,
	} {
		source := "func f(a: int32, b: int64, c: int) {\n  write " + expr + "\n}\n"
		prog := parse(t, source)
		if got := prog.Funcs[0].Nodes[1].Src.Type; got != want {
			t.Errorf("%s has the type %s, not %s", expr, got, want)
		}
		same(t, source, roundTrip(t, prog))
	}
}

func TestMistakesWithMemory(t *testing.T) {
	const head = "struct s { a: int, b: *s }\nconst k: int = 1\ndefine N: int = 2\n"
	for body, want := range map[string]string{
		"func f(p: *s) { write p.c }":           "t.ir:4:23: `*p` (s) has no member `c`",
		"func f(p: s) { write p }":              "cannot write the structure `p`",
		"func f(p: s) { write p == p }":         "`==` takes numbers",
		"func f() { k := 2 }":                   "`k` is a constant",
		"func f() { p := &N }":                  "`N` only names a constant",
		"func f(p: *void) { write *p }":         "leads to no known type",
		"func f(p: *int32, q: *int) { p := q }": "cannot assign `q` (*int) to `p` (*int32)",
		"func f(a: [2]int) { p := &a[0] }":      "no pointer points into the array parameter `a`",
		"global g: s = {1, nil, 3}":             "`g` has no further scalar here",
		"global g: int32 = 4294967296":          "must be a constant of type int32",
		"global g: *int = &h":                   "there is no global `h`",
		"struct t { a: t }":                     "the members of `t` are not known here",
		"global k: int":                         "the global `k` is already declared",
		"func qsort library":                    "`qsort` is not a known function of the C library",
	} {
		if _, err := load(head + body + "\nfunc main() {}\n"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, not %s", body, err, want)
		}
	}
}
