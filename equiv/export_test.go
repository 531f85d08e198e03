package equiv

import (
	"context"

	"transcheck/equiv/internal/symbolic"
	"transcheck/internal/smt"
	"transcheck/ir"
)

// ProveAgainstTheEvidence looks for a difference, and if there is one reports whether the provers, shown only the runs
// that agree, prove every function all the same. Prove itself would never ask them.
func ProveAgainstTheEvidence(ctx context.Context, client *smt.Client, before, after *ir.Program) (d *Difference, proved bool) {
	s, err := newSearch(ctx, before, after, Options{Patience: 100_000})
	if err != nil {
		return nil, false
	}
	for _, t := range s.targets {
		for range 60 {
			in, supply := t.generator.Next()
			switch found, now := s.compare(t, in, supply, 5000); found {
			case agrees:
				t.keep(in, now.Runs[Old])
			case differs:
				d = now
			}
		}
	}
	if s.found = d; d == nil {
		return nil, false
	}
	callees := symbolic.NewCallees(s.progs)
	for _, t := range s.targets {
		if t.Changed > 0 {
			if s.proveFunc(t, client, callees, false); t.Verdict != Proved {
				return d, false
			}
		}
	}
	return d, true
}
