package depend

import (
	"slices"

	"transcheck/depend/affine"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/libc"
	"transcheck/loopnest"
)

// Summaries says what each function of a program may do when it is called. It is immutable.
type Summaries struct {
	limits ir.Limits
	funcs  []*ir.Func // whose statements stand for a call of them, in inline.go
	// keepsTypes says that each cell has one type for ever: the language lets no store change it, and the program
	// has no globals and converts no pointer.
	keepsTypes bool
	byIndex    []*summary // nil for a function that nothing calls
}

// A summary is what a function may do that its caller can see. If it touches cells or globals, the may-alias test
// says which.
type summary struct {
	accesses map[visible]bool
	events   bool // it may read or write
	endless  bool // it may not return
	opaque   bool // it may make any access
}

// A visible access is a read or a write of an array parameter, or of any cell or global.
type visible struct {
	param int // anyCell for a cell or a global
	write bool
}

const anyCell = -1

var (
	opaqueSummary = &summary{events: true, endless: true, opaque: true}
	// Package effects lists just the accesses that a function of the library makes.
	librarySummary = &summary{opaque: true}
	outputSummary  = &summary{opaque: true, events: true}
)

// mayMake reports whether the function may really make an access that package effects lists for a call of it.
func (s *summary) mayMake(a effects.Access, call *ir.Expr) bool {
	write := a.Mode == effects.Write
	for param, arg := range call.Args {
		if arg == a.Ref && s.accesses[visible{param, write}] {
			return true
		}
	}
	if footprint := call.Callee.Footprint; footprint != nil && a.Form == effects.Anything && !s.opaque {
		return write && footprint.Writes != ir.Touched{} || !write && footprint.Reads != ir.Touched{}
	}
	return s.opaque || a.Indirect() && s.accesses[visible{anyCell, write}]
}

func (s *Summaries) of(callee *ir.Signature) *summary {
	switch {
	case callee.Library:
		return summaryOfLibrary(libc.Lookup(callee.Name))
	case callee.Opaque != "" || s.byIndex[callee.Index] == nil: // the second, if a rewrite added the call
		return opaqueSummary
	}
	return s.byIndex[callee.Index]
}

// bodyOf returns the function that a call runs, or nil if it has no body or takes further arguments.
func (s *Summaries) bodyOf(call *ir.Expr) *ir.Func {
	if callee := call.Callee; callee.Opaque == "" && len(call.Args) == len(callee.Params) && callee.Index < len(s.funcs) {
		return s.funcs[callee.Index]
	}
	return nil
}

func summaryOfLibrary(f *libc.Function) *summary {
	switch {
	case f == nil || f.Result == libc.Never:
		return opaqueSummary
	case f.Output:
		return outputSummary
	}
	return librarySummary
}

func convertsPointer(e *ir.Expr) bool { return e.Op == ir.OpConvert && e.Type.Kind == ir.Pointer }

// Summarize works out what each called function may read and write. No other goroutine may use the program meanwhile.
func Summarize(p *ir.Program) *Summaries {
	s := &Summaries{limits: p.Limits, funcs: p.Funcs, byIndex: make([]*summary, len(p.Funcs))}
	s.keepsTypes = !p.Limits.Retypes && len(p.Globals) == 0
	callers := make([][]*ir.Func, len(p.Funcs)) // with a repeat for each call
	waiting := make([]int, len(p.Funcs))        // each function's calls that are not known to return
	var called []*ir.Func
	for _, f := range p.Funcs {
		s.keepsTypes = s.keepsTypes && !f.Untyped
		for n := range f.All() {
			s.keepsTypes = s.keepsTypes && !n.Any(convertsPointer)
			if n.Kind != ir.Call || n.Src.Callee.Opaque != "" && !s.of(n.Src.Callee).endless {
				continue
			}
			waiting[f.Index]++
			if callee := n.Src.Callee; callee.Opaque == "" {
				callers[callee.Index] = append(callers[callee.Index], f)
				if s.byIndex[callee.Index] == nil {
					s.byIndex[callee.Index] = &summary{accesses: map[visible]bool{}, endless: true}
					called = append(called, p.Funcs[callee.Index])
				}
			}
		}
	}
	s.spreadEffects(slices.Clone(called), callers)
	s.findReturning(called, callers, waiting)
	return s
}

// spreadEffects is a worklist algorithm. It summarises each function, and its callers again whenever its summary grows.
func (s *Summaries) spreadEffects(work []*ir.Func, callers [][]*ir.Func) {
	queued := make([]bool, len(callers))
	for _, f := range work {
		queued[f.Index] = true
	}
	for ; len(work) > 0; work = work[1:] {
		f := work[0]
		queued[f.Index] = false
		if !s.grow(f) {
			continue
		}
		for _, caller := range callers[f.Index] {
			if s.byIndex[caller.Index] != nil && !queued[caller.Index] {
				queued[caller.Index] = true
				work = append(work, caller)
			}
		}
	}
}

// grow adds the effects of f's statements to its summary, and reports whether any was new.
func (s *Summaries) grow(f *ir.Func) bool {
	sum := s.byIndex[f.Index]
	size, hadEvents := len(sum.accesses), sum.events
	isPointer := func(p *ir.Var) bool { return p.Type.Element().Kind >= ir.Pointer } // or may hold one
	reaches := !s.keepsTypes || slices.ContainsFunc(f.Params, isPointer)
	var accesses []access
	for n := range f.All() {
		accesses = s.appendAccesses(accesses[:0], n)
		for _, t := range accesses {
			switch {
			case t.Var != nil && t.Var.Global != nil, t.medium == Cell && (reaches || t.byCallee() && t.call.Callee.Opaque != ""):
				sum.accesses[visible{anyCell, t.writes()}] = true
			case t.medium == Element && t.Var.Type.Kind == ir.Array && int(t.Var.ID) < len(f.Params):
				sum.accesses[visible{int(t.Var.ID), t.writes()}] = true
			case t.medium == Events:
				sum.events = true
			}
		}
	}
	return len(sum.accesses) > size || sum.events != hadEvents
}

// findReturning clears endless for each function whose callees all return and whose loops end. A recursive function
// waits for itself, and so stays endless.
func (s *Summaries) findReturning(called []*ir.Func, callers [][]*ir.Func, waiting []int) {
	work := slices.DeleteFunc(called, func(f *ir.Func) bool { return waiting[f.Index] > 0 })
	for ; len(work) > 0; work = work[1:] {
		f := work[0]
		// A run that goes on for ever without an event has gone wrong, so such loops need no proof.
		if s.byIndex[f.Index].events && !loopsEnd(f) {
			continue
		}
		s.byIndex[f.Index].endless = false
		for _, caller := range callers[f.Index] {
			waiting[caller.Index]--
			if waiting[caller.Index] == 0 && s.byIndex[caller.Index] != nil {
				work = append(work, caller)
			}
		}
	}
}

func loopsEnd(f *ir.Func) bool {
	forest := loopnest.New(f)
	values := affine.New(forest)
	endless := func(l *loopnest.Loop) bool { return !values.Trips(l).Finite }
	return !forest.Root.Irreducible && !slices.ContainsFunc(forest.Loops, endless)
}
