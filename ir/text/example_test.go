package text_test

import (
	"fmt"

	"transcheck/ir"
	"transcheck/ir/text"
)

func Example() {
	prog, err := text.Parse(&ir.Source{Name: "sum.ir", Text: []byte(`read n
for i := 1 to n {  # each number
  unused := i * i
  s := s + i
}
write s`)})
	if err != nil {
		panic(err)
	}
	f := prog.Func("main")
	for n := range f.All() {
		if n.Kind == ir.Cond {
			fmt.Printf("%s is `%s`, and leads to %s or %s\n", n.Name(), n, n.Succ[0].Name(), n.Succ[1].Name())
		}
		if n.Line == 3 {
			f.Remove(n, n.Succ[0])
		}
	}
	fmt.Printf("%s", text.Format(prog))
	// Output:
	// 2.test is `if i <= n`, and leads to 3 or 6
	// read n
	// for i := 1 to n {  # each number
	//   s := s + i
	// }
	// write s
}

func ExampleParse_error() {
	_, err := text.Parse(&ir.Source{Name: "typo.ir", Text: []byte("total := 0\nwrite totl")})
	fmt.Println(err)
	// Output: typo.ir:2:7: `totl` is never declared or assigned; did you mean `total`?
}

func ExampleBuilder() {
	n := ir.NewVar("n", ir.IntType, 0)
	b := ir.NewBuilder(&ir.Signature{Name: "countdown", Params: []*ir.Var{n}})
	b.While(ir.Binary(ir.OpGt, n.Ref, ir.IntConst(0)))
	b.Stmt(ir.Stmt{Kind: ir.Assign, Dst: n.Ref, Src: ir.Binary(ir.OpSub, n.Ref, ir.IntConst(1))})
	b.End()
	for _, line := range text.Outline(b.Finish()) {
		fmt.Println(line.Depth, line)
	}
	// Output:
	// 0 while n > 0 {
	// 1 n := n - 1
	// 0 }
}
