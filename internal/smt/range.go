package smt

import "slices"

// The library and structures change many cells at once. A short run of them is so many stores. A longer one is a
// function of arrays that the solver learns about only at the offsets which a query reads (Bradley, Manna and Sipma,
// "What's decidable about arrays?", 2006).

const (
	filledRun = "filled" // of the cells, the offset, the length and the cell to store
	copiedRun = "copied" // of the cells, the offset, the length, the source's cells and the offset there

	longestUnrolled = 32 // granules
)

// changeRun returns the cells after a fill or a copy of whole granules.
func (f *Frame) changeRun(how string, cells, offset, length *Term, source ...*Term) *Term {
	run := f.Fun(how, Cells, append([]*Term{cells, offset, length}, source...)...)
	if !f.isShort(length) {
		return run
	}
	for _, at := range f.granules(offset, length.number.Int64()) {
		cells = f.Store(cells, at, f.newInRun(run, at))
	}
	return cells
}

func (f *Frame) isShort(length *Term) bool {
	return length.isInt64() && length.number.Int64() <= longestUnrolled*f.granule
}

func (x *Term) isRun() bool { return x.applies(filledRun) || x.applies(copiedRun) }

// newInRun returns the cell that a fill or a copy puts at an offset.
func (t *Terms) newInRun(run, at *Term) *Term {
	if run.op == filledRun {
		return run.args[3]
	}
	return t.withoutClass(t.Select(run.args[3], t.tidy(t.Add(run.args[4], t.Sub(at, run.args[1])))))
}

// afterRun returns the cell at an offset after a fill or a copy.
func (t *Terms) afterRun(run, at *Term) *Term {
	inside := t.below(t.tidy(t.Sub(at, run.args[1])), run.args[2])
	return t.Ite(inside, t.newInRun(run, at), t.Select(run.args[0], at))
}

// tidy returns a sum in the one form that all equal sums have.
func (t *Terms) tidy(x *Term) *Term { return t.Total(x.Sum()) }

// Runs returns what each fill and copy in some terms leaves at the offsets that they read.
func (t *Terms) Runs(terms ...*Term) *Term {
	const rounds, mostFacts = 2, 300 // a copy reads other offsets in turn
	facts := t.True
	for round := 0; round < rounds && t.hasObjects; round++ {
		var runs, offsets, all []*Term
		t.make(builtin, "all", Bool, append(slices.Clip(terms), facts)...).Any(func(x *Term) bool {
			if x.isRun() {
				runs = append(runs, x)
			} else if x.is("select") && x.Sort == Int && !slices.Contains(offsets, x.args[1]) && len(offsets) < mostFacts {
				offsets = append(offsets, x.args[1])
			}
			return false
		})
		if len(runs) == 0 || len(runs)*len(offsets) > mostFacts {
			break
		}
		for _, run := range runs {
			for _, at := range offsets {
				all = append(all, t.Eq(t.make(builtin, "select", Int, run, at), t.afterRun(run, at)))
			}
		}
		facts = t.And(all...)
	}
	return facts
}
