package view

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"transcheck/depend"
	"transcheck/internal/randprog"
	"transcheck/ir"
)

func listed(t *testing.T, program *ir.Program) []*depend.Report {
	t.Helper()
	reports, err := depend.List(t.Context(), program, program.Funcs, depend.ListOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return reports
}

func TestIterationSpaceOfATriangle(t *testing.T) {
	program := parse(t, "p.ir", `var a: [5][5]int
for i := 1 to 3 {
  for j := i to 3 {
    a[i][j] := a[i - 1][j] + a[i][j + 1]
  }
}`)
	picture := Dependences(t.Context(), program, listed(t, program), "")
	var got []string
	for _, e := range picture.panels[1].edges {
		got = append(got, fmt.Sprintf("%s → %s %s", e.from.text, e.to.text, e.line))
	}
	want := []string{
		"i = 1, j = 2 → i = 2, j = 2 ", "i = 1, j = 3 → i = 2, j = 3 ", "i = 2, j = 3 → i = 3, j = 3 ",
		"i = 1, j = 1 → i = 1, j = 2 dashed", "i = 1, j = 2 → i = 1, j = 3 dashed", "i = 2, j = 2 → i = 2, j = 3 dashed",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// The run and the dependence test share no code, so each checks the other.
func TestEveryArrowBelongsToAListedDependence(t *testing.T) {
	arrows := 0
	for seed := range uint64(60) {
		text := randprog.AffineNest(2, seed%2 == 0, seed)
		program := randprog.Parse(text)
		report := listed(t, program)[0]
		for _, nest := range new(Picture).addDependenceGraph(program.Source, report).nests() {
			run := runNest(t.Context(), program, report.Func, nest)
			for _, i := range run.instances {
				arrows++
				if !slices.ContainsFunc(report.Dependences, func(d *depend.Dependence) bool { return run.isOf(i, d) }) {
					t.Fatalf("%s from %s at %v to %s at %v is not listed for\n%s", i.kind, i.from.ref, i.from.at, i.to.ref, i.to.at, text)
				}
			}
		}
	}
	if arrows < 100 {
		t.Errorf("only %d arrows were checked", arrows)
	}
}
