package transcheck_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"transcheck"
	"transcheck/equiv"
	"transcheck/ir"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

func ExampleApply() {
	file, err := transcheck.Parse(&ir.Source{Name: "p.ir", Text: []byte("a := 2\nwrite a\n")}, transcheck.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	rules, err := trans.Load("const_prop")
	if err != nil {
		log.Fatal(err)
	}
	outcome, err := transcheck.Apply(context.Background(), rules, file, transcheck.ApplyOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s%s\n", outcome.Text, outcome.Verdict.Verdict)
	// Output:
	// a := 2
	// write 2
	// tested
}

func TestAWrongResultHasNoText(t *testing.T) {
	for name, c := range map[string]struct{ rule, program string }{
		"another output": {"n: write e => write e + 1", "read a\nwrite a"},
		"a new fault":    {"n: write e => write e * e / e", "read a\nwrite a"},
		"running on":     {"n: if e => if true", "read a\nwhile a < 0 { a := 0 }"},
	} {
		source := &ir.Source{Name: "r.trans", Text: []byte("rule r(n: node, e: expr)\n  " + c.rule)}
		rules, err := trans.Parse(source, syntax.Options{})
		if err != nil {
			t.Fatal(err)
		}
		file, err := transcheck.Parse(&ir.Source{Name: "p.ir", Text: []byte(c.program)}, transcheck.LoadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		outcome, err := transcheck.Apply(t.Context(), rules, file, transcheck.ApplyOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if outcome.Verdict.Verdict != equiv.Different || outcome.Text != nil {
			t.Errorf("%s: the verdict is %s, and the text %q", name, outcome.Verdict.Verdict, outcome.Text)
		}
	}
}
