// Package parallel runs the iterations of a loop on several goroutines, with a result that does not depend on how
// many there are.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Cores returns how many goroutines can run at once.
func Cores() int { return runtime.GOMAXPROCS(0) }

// For calls body(i) for each i from 0 to n-1, on all cores. It starts the iterations in order, starts none after one
// has failed, and returns the error of the lowest i that failed: the one that a plain loop would return.
func For(n int, body func(i int) error) error {
	return ForWorkers(Cores(), n, func(_, i int) error { return body(i) })
}

// ForWorkers is [For] on at most so many goroutines, of which the caller's is one. Each has a number below workers
// and passes it to body, so that its iterations can share scratch space without a lock.
func ForWorkers(workers, n int, body func(worker, i int) error) error {
	errs := make([]error, n)
	var started atomic.Int64
	work := func(worker int) {
		for i := started.Add(1) - 1; i < int64(n); i = started.Add(1) - 1 {
			errs[i] = body(worker, int(i))
			if errs[i] != nil {
				started.Store(int64(n)) // every earlier iteration has started, so the first failure is still found
			}
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < min(workers, n); worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
	return cmp.Or(errs...)
}
