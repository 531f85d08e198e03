package trans_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

const kernel = `func smooth(n: int, a: [n]float) {
  for i := 0 to n - 1 {
    a[i] := 2.0 * a[i]
  }
  for i := 1 to n - 1 {
    a[i] := a[i - 1]
  }
}
`

func ExampleRules_Apply() {
	prog, err := text.Parse(&ir.Source{Name: "smooth.ir", Text: []byte(kernel)})
	if err != nil {
		log.Fatal(err)
	}
	rules, err := trans.Load("reverse")
	if err != nil {
		log.Fatal(err)
	}
	result, err := rules.Apply(context.Background(), prog, trans.Options{Explain: -1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(text.Format(result.Program)))
	for _, refusal := range result.Refusals {
		fmt.Printf("line %d: %s\n", refusal.Node.Line, strings.Join(refusal.Lines(), "\n  "))
	}
	// Output:
	// func smooth(n: int, a: [n]float) {
	//   for i := n - 1 downto 0 {
	//     a[i] := 2.0 * a[i]
	//   }
	//   for i := 1 to n - 1 {
	//     a[i] := a[i - 1]
	//   }
	// }
	// line 5: cannot reverse loop i: `not dep(h: <)` fails
	//   a[i] is written at line 6 when i = 1, and read as a[i - 1] at line 6 when i = 2 (n = 3)
	//   flow dependence, direction (<), distance (1)
}

func ExampleQuery_Check() {
	prog, err := text.Parse(&ir.Source{Name: "smooth.ir", Text: []byte(kernel)})
	if err != nil {
		log.Fatal(err)
	}
	query, err := trans.ParseQuery("loop(h) and node(h) and induction(h, i, c)", "h: node, c: const", nil)
	if err != nil {
		log.Fatal(err)
	}
	result, err := query.Check(context.Background(), prog, trans.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, match := range result.Matches {
		fmt.Println(match.Text())
	}
	// Output:
	// h = 2.test, c = 1
	// h = 5.test, c = 1
}

// A predicate of one's own is used as a built-in one is. This one spares the variables whose names start with `keep`.
func ExamplePredicate() {
	kept := trans.Predicate{
		Name: "kept", Params: []ir.MetaKind{ir.MetaVar}, Reads: trans.ReadsArguments,
		Holds: func(_ *ir.Func, _ *ir.Node, args []any) bool {
			return strings.HasPrefix(args[0].(*ir.Expr).Var.Name, "keep")
		},
	}
	rules, err := trans.Parse(&ir.Source{Name: "tidy.trans", Text: []byte(`
rule tidy(n: node, x: var, e: expr)
  n: x := e => skip
  if not EX live(x) and not kept(x)`)}, syntax.Options{}, kept)
	if err != nil {
		log.Fatal(err)
	}
	prog, err := text.Parse(&ir.Source{Name: "p.ir", Text: []byte("x := 1\nkeep_me := 2\n")})
	if err != nil {
		log.Fatal(err)
	}
	result, err := rules.Apply(context.Background(), prog, trans.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(text.Format(result.Program)))
	// Output:
	// skip
	// keep_me := 2
}
