package text_test

import (
	"bytes"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"transcheck/ir"
)

const tidyProgram = `# A file's header.

func log_it -> int opaque "it prints"  # from C

# Everything that the printer keeps.
func all(n: int, a: [n][m + 1]float, m: int, p: **u8) -> *int {  # on the header
  var t: [2 * n]*int

  // the other kind of comment
  for i := n downto 0 step 2 {  # on a for
    if a[i][0] < 0.0 {
      continue
    } else if i == 3 {  # on an else if
      break
    } else {
      # alone in a block
    }
  next:
  }  # on a brace
again:
  while !(n > 0 || m > 0) && true {
    7: n := log_it(a, a, &n)
    if n == 1 goto again else 7
    if n == 2 goto out
  }
  q := new [n]int
  free q
  goto out
  write -(1) - -1
  out: return nil
}  # after a function

func empty() {
}

# The end.
`

func TestTidyTextIsLeftAlone(t *testing.T) { same(t, tidyProgram, roundTrip(t, parse(t, tidyProgram))) }

func TestFormat(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "",
		"\n\n# only\n\n\n# words\n\n":       "# only\n\n# words\n",
		"x:=1;;y:=(x+(2*x))":                "x := 1\ny := x + 2 * x\n",
		"x := 1 +\n  2 # two\nwrite (x\n)":  "x := 1 + 2  # two\nwrite x\n",
		"x := min(1, # one\n 2) # two":      "x := min(1, 2)  # one\n# two\n",
		"if true {\n\n skip\n\n}\nelse\n{}": "if true {\n  skip\n} else {\n}\n",
		"if 1 goto 1 else goto 1\n1:":       "if 1 goto 1 else 1\n1:\n",
		"l: goto l":                         "l: skip\ngoto l\n",
		"x := 2 * 1.e1 + .5":                "x := 2.0 * 10.0 + 0.5\n",
		"x := - 9223372036854775808":        "x := -9223372036854775808\n",
		"x := -1.0 / 0.0 * -(0.0)":          "x := -1.0 / 0.0 * -(0.0)\n",
		"x := u8(300) + 1; y := f32(0.1)":   "x := u8(44) + u8(1)\ny := f32(0.1)\n",
		"read a; write !a || a && true":     "read a\nwrite !(a != 0) || a != 0 && true\n",
		"for x := 0.5 to 9 step 2 {}":       "for x := 0.5 to 9.0 step 2 {\n}\n",
		"for to := 1 to to step 1 {}":       "for to := 1 to to {\n}\n",
		"func f(){}func g(){f()}":           "func f() {\n}\n\nfunc g() {\n  f()\n}\n",
	} {
		same(t, want, roundTrip(t, parse(t, text)))
	}
}

func TestEveryCaseSurvivesPrinting(t *testing.T) {
	paths, err := filepath.Glob("../../testdata/*/*.ir")
	if err != nil || len(paths) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, path := range paths {
		src, err := ir.ReadSource(path)
		if err != nil {
			t.Fatal(err)
		}
		if text := roundTrip(t, parse(t, string(src.Text))); strings.Count(text, "#") != bytes.Count(src.Text, []byte("#")) {
			t.Errorf("%s lost a comment:\n%s", path, text)
		}
	}
}

func TestConstantsThatOnlyRewritesMake(t *testing.T) {
	x := ir.NewVar("x", ir.FloatType, 0).Ref
	for want, e := range map[string]*ir.Expr{
		"x * (1.0 / 0.0)":  ir.Binary(ir.OpMul, x, ir.FloatConst(math.Inf(1))),
		"-1.0 / 0.0 * x":   ir.Binary(ir.OpMul, ir.FloatConst(math.Inf(-1)), x),
		"x + 0.0 / 0.0":    ir.Binary(ir.OpAdd, x, ir.FloatConst(math.NaN())),
		"x - -0.0":         ir.Binary(ir.OpSub, x, ir.FloatConst(math.Copysign(0, -1))),
		"x - (x - 1e+100)": ir.Binary(ir.OpSub, x, ir.Binary(ir.OpSub, x, ir.FloatConst(1e100))),
	} {
		same(t, want, e.String())
		same(t, want, parse(t, "x := 0.0; write "+want).Funcs[0].Nodes[2].Src.String())
	}
}

func TestOpaqueCalleesAreDeclared(t *testing.T) {
	callee := &ir.Signature{Name: "puts", Index: -1, Opaque: "a \"library\"\nfunction"}
	b := ir.NewBuilder(&ir.Signature{Name: "f"})
	b.Comment("two\nlines")
	b.Stmt(ir.Stmt{Kind: ir.Call, Src: &ir.Expr{Op: ir.OpCall, Callee: callee, Args: []*ir.Expr{ir.IntConst(1)}}})
	want := "func puts opaque \"a \\x22library\\x22\\nfunction\"\n\nfunc f() {\n  # two\n  # lines\n  puts(1)\n}\n"
	same(t, want, roundTrip(t, &ir.Program{Funcs: []*ir.Func{b.Finish()}}))
}
