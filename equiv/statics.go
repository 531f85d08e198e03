package equiv

import (
	"math/rand/v2"
	"slices"

	"transcheck/ir"
	"transcheck/ir/diff"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
)

// A caller can neither set nor read a static, but only call functions that do. A single call from arbitrary values
// finds most differences. Whether a caller can bring one about, and see it, is then shown by a series of calls from
// the start of the program, in which each version carries its own statics along.

// sharedMemory knows the globals of two programs.
type sharedMemory struct {
	byName    map[string][2]*ir.Global
	anyVaries bool // some global is no constant
	// unshared holds the statics that only one program has, or that differ in type or initial values. No input gives
	// them values, since no values are known to mean the same to both.
	unshared map[string]bool
}

func newSharedMemory(progs [2]*ir.Program) *sharedMemory {
	m := &sharedMemory{byName: map[string][2]*ir.Global{}, unshared: map[string]bool{}}
	for side, prog := range progs {
		for _, g := range prog.Globals {
			versions := m.byName[g.Var.Name]
			versions[side] = g
			m.byName[g.Var.Name] = versions
			m.anyVaries = m.anyVaries || !g.Const || g.Linkage == ir.Imported
		}
	}
	var same diff.Comparer
	for name, versions := range m.byName {
		if m.isStatic(name) && (versions[Old] == nil || versions[New] == nil || !same.SameGlobal(versions[Old], versions[New])) {
			m.unshared[name] = true
		}
	}
	return m
}

// isStatic reports whether either program has a variable of that name which no caller names: it is static, or the
// old program has not even declared it.
func (m *sharedMemory) isStatic(name string) bool {
	versions := m.byName[name]
	return slices.ContainsFunc(versions[:], func(g *ir.Global) bool {
		return g != nil && !g.Const && (g.Linkage == ir.Internal || g.Linkage == ir.Exported && versions[Old] == nil)
	})
}

// keepUnshared makes the unshared statics start with their initial values.
func (m *sharedMemory) keepUnshared(in *interp.Input, supply interp.Options) interp.Options {
	if len(m.unshared) == 0 {
		return supply
	}
	return keepInitial(in, supply, func(name string) bool { return m.unshared[name] })
}

// keepInitial takes the values of some globals out of an input, and returns options that draw none for them.
func keepInitial(in *interp.Input, supply interp.Options, isKept func(name string) bool) interp.Options {
	for k, cell := range in.Cells {
		if isKept(cell.Global) {
			in.Cells[k].Values = nil
		}
	}
	if vary := supply.Vary; vary != nil {
		supply.Vary = func(g *ir.Global) bool { return !isKept(g.Var.Name) && vary(g) }
	}
	return supply
}

// givenStatic returns the name of a static to which an input gives values, or "".
func (m *sharedMemory) givenStatic(in *interp.Input) string {
	for _, cell := range in.Cells {
		if len(cell.Values) > 0 && m.isStatic(cell.Global) {
			return cell.Global
		}
	}
	return ""
}

func (m *sharedMemory) withInitialStatics(in *interp.Input) *interp.Input {
	in = in.Clone()
	keepInitial(in, interp.Options{}, m.isStatic)
	return in
}

// withStatics returns cells in which the statics have the values of others, or else their initial ones.
func (m *sharedMemory) withStatics(cells, statics []interp.Cell) []interp.Cell {
	cells = slices.Clone(cells)
	for k, cell := range cells {
		if m.isStatic(cell.Global) {
			cells[k].Values = nil
		}
	}
	for _, static := range statics {
		if k := slices.IndexFunc(cells, func(cell interp.Cell) bool { return cell.Global == static.Global }); k >= 0 {
			cells[k] = static
		} else {
			cells = append(cells, static)
		}
	}
	return cells
}

// staticsAfter returns what a run has left in its program's statics. It reports false if no input
// can say that: one holds a pointer or is unset in part, or is too large for a result to list.
func (m *sharedMemory) staticsAfter(side int, run *interp.Result) (statics []interp.Cell, ok bool) {
	statics = []interp.Cell{}
	for _, cell := range run.Cells {
		g := m.byName[cell.Global][side]
		if g == nil || g.Const || !m.isStatic(cell.Global) {
			continue
		}
		scalars := 0
		for _, t := range g.Var.Type.Scalars() {
			if scalars >= len(cell.Values) || t.Kind == ir.Pointer && cell.Values[scalars] != 0 {
				return nil, false
			}
			scalars++
		}
		if cell.Unset != nil {
			return nil, false
		}
		statics = append(statics, cell)
	}
	return statics, true
}

// testHistories runs series of calls, the short ones first, if single calls may have missed a difference in statics
// or have found one that is in doubt.
func (s *search) testHistories(budget, steps int) {
	const seriesPerLength, longest = 40, 64
	if s.over() || len(s.memory.unshared) == 0 && !slices.ContainsFunc(s.targets, func(t *target) bool { return t.needsHistories }) {
		return
	}
	entries, rng, end := s.entriesWithStatics(), rand.New(rand.NewPCG(s.options.Seed, 0)), s.spent+budget
	for length := 2; length <= longest && len(entries) > 0; length += max(length/2, 1) {
		for i := 0; i < seriesPerLength && s.spent < end && !s.over(); i++ {
			s.found = s.runSeries(entries, rng, length, steps)
		}
	}
}

// entriesWithStatics returns the functions that a caller may call again and again, and that use a static.
func (s *search) entriesWithStatics() (entries []*target) {
	usesStatic := s.usersOf(s.where(func(u *symbol) bool { return !u.isFunc() && s.memory.isStatic(u.name) })...)
	for _, u := range s.all {
		isEntry := u == s.root || s.root == nil && (u.hasEscaped() || len(u.users) == 0)
		if !isEntry || !u.isFunc() || !u.isPair || !usesStatic[u.id] || u.name == "main" {
			continue
		}
		t := u.target
		if t == nil {
			t = newTarget(u.funcs, false)
			t.generator = inputs.New(s.options.Seed, u.funcs[:]...)
		}
		entries = append(entries, t)
	}
	return entries
}

// runSeries makes some calls from the start of both programs, and returns the first difference that a caller sees.
func (s *search) runSeries(entries []*target, rng *rand.Rand, length, steps int) *Difference {
	defer func() { s.newStatics = nil }()
	statics := [2][]interp.Cell{{}, {}}
	var calls []*interp.Input
	var parting *interp.Input // the call after which the statics first differed
	for range length {
		t := entries[rng.IntN(len(entries))]
		in, supply := t.generator.Next()
		supply = keepInitial(in, supply, s.memory.isStatic)
		in.Cells = s.memory.withStatics(in.Cells, statics[Old])
		s.newStatics = statics[New]
		found, d := s.runBoth(t, in, supply, steps)
		if found == inconclusive {
			continue // the caller does not make this call
		}
		calls = append(calls, s.memory.withInitialStatics(in))
		old := d.Runs[Old]
		if found == suspect || old.Status != interp.OK || old.RestrictShared || old.Unmodelled != nil {
			return nil
		}
		if found == differs && d.isVisible() {
			return s.confirmSeries(d, calls, parting, steps)
		}
		if parting == nil && (found == differs || len(s.memory.unshared) > 0) {
			parting = in
		}
		for side, run := range d.Runs {
			var isKnown bool
			if statics[side], isKnown = s.memory.staticsAfter(side, run); !isKnown || run.Ending != interp.Returned {
				return nil
			}
		}
	}
	return nil
}

// confirmSeries completes the difference in the last of some calls, or returns nil if it rests on a guess.
func (s *search) confirmSeries(d *Difference, calls []*interp.Input, parting *interp.Input, steps int) *Difference {
	if s.isExcused(d) || s.guessIn(d, steps).why != "" {
		return nil
	}
	d.Calls = calls
	if parting != nil {
		d.Input = parting
	}
	return d
}
