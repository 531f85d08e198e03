package diff_test

import (
	"fmt"
	"testing"

	"transcheck/ir"
	"transcheck/ir/diff"
	"transcheck/ir/text"
)

func parse(source string) *ir.Func {
	prog, err := text.Parse(&ir.Source{Text: []byte(source)})
	if err != nil {
		panic(err)
	}
	return prog.Funcs[0]
}

func ExampleByID() {
	before := parse("x := 1; write x; write x")
	after := before.Clone()
	after.Remove(after.Nodes[2], after.Nodes[3])
	d := diff.ByID(before, after, diff.All)
	fmt.Println(d.Changed(before)[0].Name(), d.Changed(after))
	// Output: 1.2 []
}

func TestByText(t *testing.T) {
	for _, c := range []struct {
		before, after string
		scope         diff.Scope
		want          string // Identical, and what changed in each version
	}{
		{"x := 1; write x", "\nx := 1\nwrite x", diff.All, "true [] []"},
		{"x := 1; write x", "x := 2; write x; write 3", diff.All, "false [x := 1] [x := 2 write 3]"},
		{"x := 1; write x", "x := 1.0; write x", diff.All, "false [x := 1 write x] [x := 1.0 write x]"},
		{"a: write 1; b: write 2; goto a", "a: write 1; b: write 2; goto b", diff.All, "false [write 2] [write 2]"},
		{"return; write 1", "return; write 2", diff.All, "true [write 1] [write 2]"},
		{"return; write 1", "return; write 2", diff.Reachable, "true [] []"},
		{"goto a; write 1; a: skip", "write 1; skip", diff.Reachable, "false [] [write 1]"},
	} {
		before, after := parse(c.before), parse(c.after)
		d := diff.ByText(before, after, c.scope)
		if got := fmt.Sprint(new(diff.Comparer).Identical(before, after), d.Changed(before), d.Changed(after)); got != c.want {
			t.Errorf("%q and %q: got %s, want %s", c.before, c.after, got, c.want)
		}
	}
}
