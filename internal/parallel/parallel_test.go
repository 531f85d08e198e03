package parallel_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"transcheck/internal/parallel"
)

func TestEachIterationRunsOnce(t *testing.T) {
	for _, workers := range []int{1, 3, 50} {
		for _, n := range []int{0, 1, 40} {
			ran := make([][]int, workers)
			err := parallel.ForWorkers(workers, n, func(worker, i int) error {
				ran[worker] = append(ran[worker], i)
				return nil
			})
			all := slices.Concat(ran...)
			slices.Sort(all)
			if err != nil || len(all) != n || len(slices.Compact(all)) != n {
				t.Errorf("%d workers on %d iterations ran %v: %v", workers, n, ran, err)
			}
		}
	}
}

func TestTheLowestFailureWinsThoughItComesLast(t *testing.T) {
	laterFailed := make(chan struct{})
	err := parallel.ForWorkers(2, 100, func(_, i int) error {
		switch {
		case i < 3:
			return nil
		case i == 3:
			<-laterFailed
		case i == 4:
			close(laterFailed)
		default:
			t.Errorf("iteration %d started after a failure", i)
		}
		return fmt.Errorf("iteration %d", i)
	})
	if err == nil || err.Error() != "iteration 3" {
		t.Errorf("got %v, want the error of iteration 3", err)
	}
}

func TestForReturnsTheError(t *testing.T) {
	want := errors.New("failed")
	if got := parallel.For(9, func(int) error { return want }); !errors.Is(got, want) {
		t.Errorf("got %v", got)
	}
}
