package analyses

import (
	"iter"

	"transcheck/internal/randprog"
	"transcheck/ir"
)

// programs returns so many small random programs.
func programs(count uint64) iter.Seq[*ir.Program] {
	return func(yield func(*ir.Program) bool) {
		for seed := range count {
			shape := []func(int, uint64) string{randprog.Mixed, randprog.Mixed, randprog.Structured, randprog.Tangle}[seed%4]
			if seed%10 == 9 {
				shape = randprog.Memory
			}
			if !yield(randprog.Parse(shape(5+int(seed%23), seed))) {
				return
			}
		}
	}
}
