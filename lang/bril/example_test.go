package bril_test

import (
	"context"
	"fmt"
	"log"

	"transcheck/ir"
	"transcheck/lang/bril"
	"transcheck/trans"
)

func Example() {
	written, err := bril.ParseText(&ir.Source{Name: "sum.bril", Text: []byte(`@main {
		a: int = const 4;
		b: int = const 2;
		sum: int = add a b;
		print sum;
	}`)})
	if err != nil {
		log.Fatal(err)
	}
	rules := must(trans.Load("optimize"))
	result := must(rules.Apply(context.Background(), written.Lower(), trans.Options{}))
	emitted := must(written.Emit(result.Program))
	fmt.Printf("%s", must(emitted.Text()))
	// Output:
	// @main {
	//   c.6: int = const 6;
	//   print c.6;
	// }
}
