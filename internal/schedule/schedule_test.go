package schedule_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"transcheck/internal/schedule"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/text"
)

func written(t *testing.T, source string, order interp.Schedule) (values []int64) {
	t.Helper()
	prog, err := text.Parse(&ir.Source{Name: "p.ir", Text: []byte(source)})
	if err != nil {
		t.Fatal(err)
	}
	prog = schedule.Program(prog, order, false)
	if err := prog.Funcs[0].Verify(); err != nil {
		t.Fatal(err)
	}
	result := interp.Compile(prog).Run(t.Context(), &interp.Input{Func: prog.Funcs[0].Signature}, interp.Options{Steps: 10_000})
	if result.Status != interp.OK {
		t.Fatalf("%s\nstops: %s", source, result.Cause)
	}
	for _, e := range result.Events {
		values = append(values, int64(e.Value.Bits))
	}
	return values
}

// Each iteration runs once, in the order that the schedule names, with its own values of the index and a linear variable.
func TestOrders(t *testing.T) {
	for count := range int64(8) {
		source := fmt.Sprintf("j := 100\nfor i := 20 downto %d step 2 parallel linear(j: 3) { write i; write j; j := j + 3 }\nwrite j", 22-2*count)
		var odd, even, backwards []int64
		for k := range count {
			values := []int64{20 - 2*k, 100 + 3*k}
			backwards = append(values, backwards...)
			if k%2 == 1 {
				odd = append(odd, values...)
			} else {
				even = append(even, values...)
			}
		}
		for order, want := range map[interp.Schedule][]int64{interp.Backwards: backwards, interp.OddFirst: slices.Concat(odd, even)} {
			if diff := cmp.Diff(append(want, 100+3*count), written(t, source, order)); diff != "" {
				t.Errorf("%d iterations, %s (-want +got):\n%s", count, order, diff)
			}
		}
	}
}

func TestClauses(t *testing.T) {
	const source = `
		t := 7; f := 10; s := 1000
		for i := 1 to 4 parallel private(t) first(f) last(u) reduce(+: s) {
		  t := i; f := f + i; u := f; s := s + i
		  write s
		}
		write t; write f; write u; write s`
	for order, want := range map[interp.Schedule][]int64{
		interp.Backwards: {4, 3, 2, 1, 7, 10, 14, 1010},
		interp.OddFirst:  {2, 6, 1, 4, 7, 10, 14, 1010},
	} {
		if diff := cmp.Diff(want, written(t, source, order)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", order, diff)
		}
	}
}
