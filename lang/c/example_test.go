package c_test

import (
	"context"
	"fmt"
	"log"

	"transcheck"
	"transcheck/ir"
	"transcheck/lang"
	"transcheck/lang/c"
	"transcheck/trans"
)

func Example() {
	file, err := c.Language.Read(&ir.Source{Name: "clear.c", Text: []byte(`#define N 64
void clear(double a[N][N]) {
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++)
      a[i][j] = 0; // by columns
}`)}, lang.Options{})
	if err != nil {
		log.Fatal(err)
	}
	rules, err := trans.Load("interchange")
	if err != nil {
		log.Fatal(err)
	}
	result, err := rules.Apply(context.Background(), file.Program(), trans.Options{})
	if err != nil {
		log.Fatal(err)
	}
	text, err := file.Write(result.Program, transcheck.Changes(result.Rewrites))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", text)
	// Output:
	// #define N 64
	// void clear(double a[N][N]) {
	//   for (int i = 0; i < N; i++)
	//     for (int j = 0; j < N; j++)
	//       a[i][j] = 0; // by columns
	// }
}
