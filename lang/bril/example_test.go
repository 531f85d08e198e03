package bril_test

import (
	"context"
	"fmt"
	"log"

	"transcheck/ir"
	"transcheck/lang"
	"transcheck/lang/bril"
	"transcheck/trans"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func Example() {
	file := must(bril.Language.Read(&ir.Source{Name: "sum.bril", Text: []byte(`@main {
		a: int = const 4;
		b: int = const 2;
		sum: int = add a b;
		print sum;
	}`)}, lang.Options{}))
	rules := must(trans.Load("optimize"))
	result := must(rules.Apply(context.Background(), file.Program(), trans.Options{}))
	fmt.Printf("%s", must(file.Write(result.Program, nil)))
	// Output:
	// @main {
	//   c.6: int = const 6;
	//   print c.6;
	// }
}
