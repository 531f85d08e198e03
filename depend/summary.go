package depend

import (
	"slices"

	"transcheck/depend/affine"
	"transcheck/ir"
	"transcheck/loopnest"
)

// Summaries says what each function of a program may do when it is called. It is immutable.
type Summaries struct {
	limits  ir.Limits
	byIndex []*summary // nil for a function that nothing calls
}

// A use is a set of ways to touch something.
type use uint8

const (
	reads use = 1 << iota
	writes
)

type summary struct {
	arrays  []use // by parameter
	cells   use   // of what its caller's pointers may lead to
	events  bool  // it may read or write
	endless bool  // it may not return
	opaque  bool  // it may do all of that, to any argument
}

var (
	opaqueSummary = &summary{cells: reads | writes, events: true, endless: true, opaque: true}
	pureSummary   = &summary{}
)

func (s *summary) array(param int) use {
	if s.opaque {
		return reads | writes
	}
	return s.arrays[param]
}

func (s *Summaries) of(callee *ir.Signature) *summary {
	switch {
	case callee.Pure != nil:
		return pureSummary
	case callee.Opaque != "" || s.byIndex[callee.Index] == nil: // the second, if a rewrite added the call
		return opaqueSummary
	}
	return s.byIndex[callee.Index]
}

// Summarize works out what each called function may touch. No other goroutine may use the program meanwhile.
func Summarize(p *ir.Program) *Summaries {
	s := &Summaries{limits: p.Limits, byIndex: make([]*summary, len(p.Funcs))}
	callers := make([][]*ir.Func, len(p.Funcs)) // with a repeat for each call
	waiting := make([]int, len(p.Funcs))        // each function's calls that are not known to return
	var called []*ir.Func
	for _, f := range p.Funcs {
		for n := range f.All() {
			if n.Kind != ir.Call || n.Src.Callee.Pure != nil {
				continue
			}
			waiting[f.Index]++
			if callee := n.Src.Callee; callee.Opaque == "" {
				if callers[callee.Index] = append(callers[callee.Index], f); s.byIndex[callee.Index] == nil {
					s.byIndex[callee.Index] = &summary{arrays: make([]use, len(callee.Params)), endless: true}
					called = append(called, p.Funcs[callee.Index])
				}
			}
		}
	}
	s.spreadEffects(slices.Clone(called), callers)
	s.findReturning(called, callers, waiting)
	return s
}

// spreadEffects summarises each function, and its callers again whenever its summary grows.
func (s *Summaries) spreadEffects(work []*ir.Func, callers [][]*ir.Func) {
	queued := make([]bool, len(callers))
	for _, f := range work {
		queued[f.Index] = true
	}
	for ; len(work) > 0; work = work[1:] {
		f := work[0]
		if queued[f.Index] = false; !s.grow(f) {
			continue
		}
		for _, caller := range callers[f.Index] {
			if s.byIndex[caller.Index] != nil && !queued[caller.Index] {
				queued[caller.Index], work = true, append(work, caller)
			}
		}
	}
}

// grow adds the effects of f's statements to its summary, and reports whether any was new.
func (s *Summaries) grow(f *ir.Func) (grew bool) {
	sum := s.byIndex[f.Index]
	// There are no global variables, so only a pointer among the arguments leads to the caller's cells.
	reaches := slices.ContainsFunc(f.Params, func(p *ir.Var) bool { return p.Type.Element().Kind == ir.Pointer })
	add := func(to *use, t touch) {
		if *to&t.use() == 0 {
			*to, grew = *to|t.use(), true
		}
	}
	var touches []touch
	for n := range f.All() {
		touches = s.appendTouches(touches[:0], n)
		for _, t := range touches {
			switch {
			case t.medium == Element && int(t.v.ID) < len(f.Params):
				add(&sum.arrays[t.v.ID], t)
			case t.medium == Cell && (reaches || t.isOpaque()):
				add(&sum.cells, t)
			case t.medium == Events && !sum.events:
				sum.events, grew = true, true
			}
		}
	}
	return grew
}

// findReturning clears the mark endless, callees first. A recursive function never gets its turn.
func (s *Summaries) findReturning(called []*ir.Func, callers [][]*ir.Func, waiting []int) {
	work := slices.DeleteFunc(called, func(f *ir.Func) bool { return waiting[f.Index] > 0 })
	for ; len(work) > 0; work = work[1:] {
		f := work[0]
		// A run that goes on for ever without an event has gone wrong, so such loops need no proof.
		if s.byIndex[f.Index].events && !loopsEnd(f, s.limits) {
			continue
		}
		s.byIndex[f.Index].endless = false
		for _, caller := range callers[f.Index] {
			if waiting[caller.Index]--; waiting[caller.Index] == 0 && s.byIndex[caller.Index] != nil {
				work = append(work, caller)
			}
		}
	}
}

func loopsEnd(f *ir.Func, limits ir.Limits) bool {
	forest := loopnest.New(f)
	values := affine.New(forest, limits)
	endless := func(l *loopnest.Loop) bool { return !values.Trips(l).Finite }
	return !forest.Root.Tangled && !slices.ContainsFunc(forest.Loops, endless)
}
