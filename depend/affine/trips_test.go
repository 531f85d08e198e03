package affine_test

import (
	"testing"

	"transcheck/depend/affine"
	"transcheck/internal/randprog"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// A rule takes a loop's index and direction from loopnest, and its dependences from here.
func TestTripsAgreeWithTheRecogniser(t *testing.T) {
	counted := 0
	for seed := range uint64(300) {
		source := []string{randprog.Structured(30, seed), randprog.Mixed(30, seed), randprog.AffineNest(3, false, seed)}[seed%3]
		prog := randprog.Parse(source)
		for _, fn := range prog.Funcs {
			forest := loopnest.New(fn)
			r := loopnest.Recogniser{Func: fn, Forest: forest, Addressed: effects.AliasesIn(fn)}
			values := affine.New(forest)
			for _, l := range forest.Loops {
				c, err := r.Counted(l.Head)
				if err != nil || !r.IsInduction(c.Header) {
					continue
				}
				counted++
				if trips := values.Trips(l); trips.Index != c.Index || trips.Step != c.Step {
					t.Fatalf("line %d has the index %v and the step %d in\n%s", l.Head.Line, trips.Index, trips.Step, source)
				}
			}
		}
	}
	if counted < 300 {
		t.Errorf("only %d loops were counted", counted)
	}
}
