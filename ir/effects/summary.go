package effects

import (
	"transcheck/ir"
	"transcheck/ir/libc"
)

// Summarize finds what only the whole program shows: which globals no pointer reaches, and the [ir.Footprint] of each
// function. A reader calls it once, before the program is used. Without it the answers are right but less precise.
// It takes linear time.
func Summarize(p *ir.Program) {
	markUnaddressed(p)
	errno := p.Global(libc.Errno)
	callers := map[*ir.Signature][]*ir.Signature{}
	var changed []*ir.Signature
	for _, f := range p.Funcs {
		f.Footprint = ownFootprint(f, errno, func(callee *ir.Signature) {
			callers[callee] = append(callers[callee], f.Signature)
		})
		changed = append(changed, f.Signature)
	}
	// A footprint can grow only a bounded number of times.
	for ; len(changed) > 0; changed = changed[1:] {
		callee := changed[0]
		for _, caller := range callers[callee] {
			if includeCallee(caller, callee.Footprint) {
				changed = append(changed, caller)
			}
		}
	}
}

func markUnaddressed(p *ir.Program) {
	for number, g := range p.Globals {
		g.Number, g.Unaddressed = uint32(number), g.Linkage == ir.Internal
	}
	mark := func(e *ir.Expr) {
		if e.Op != ir.OpAddr {
			return
		}
		if v := e.Args[0].Root(); v != nil && v.Global != nil {
			v.Global.Unaddressed = false
		}
	}
	for _, g := range p.Globals {
		for _, init := range g.Init {
			init.Value.Walk(mark)
		}
	}
	for _, f := range p.Funcs {
		for n := range f.All() {
			n.Walk(mark)
		}
	}
}

// ownFootprint returns what f touches apart from the defined functions that it calls, each of which it reports.
// It returns nil if f may run unknown code.
func ownFootprint(f *ir.Func, errno *ir.Global, calls func(*ir.Signature)) *ir.Footprint {
	made, isKnown := &ir.Footprint{}, true
	aliases := AliasesIn(f)
	for n := range f.All() {
		for a := range Accesses(n.Stmt) {
			touched := &made.Reads
			if a.Changes() {
				touched = &made.Writes
			}
			switch {
			case a.Mode == Address:
			case a.Var != nil:
				if g := a.Var.Global; g != nil && !g.Const {
					touched.Add(g)
				}
			case a.Form == Errno:
				a.Ref.Callee.Footprint = &ir.Footprint{Errno: errno}
				if errno != nil {
					touched.Add(errno)
				}
			case a.Form != Anything:
				touched.Cells = touched.Cells || !aliases.pointers().isOwn(aliases.originsOf(a))
			case a.Ref.Callee.Opaque != "":
				isKnown = false
			case a.Changes():
				calls(a.Ref.Callee)
			}
		}
	}
	if !isKnown {
		return nil
	}
	return made
}

// includeCallee adds to a caller's footprint, and reports whether that changed it.
func includeCallee(caller *ir.Signature, callee *ir.Footprint) bool {
	if caller.Footprint == nil {
		return false
	}
	if callee == nil {
		caller.Footprint = nil
		return true
	}
	before := *caller.Footprint
	caller.Footprint.Reads.Include(callee.Reads)
	caller.Footprint.Writes.Include(callee.Writes)
	return *caller.Footprint != before
}

// touchedBy returns what the access of a callee covers, or nil for all that it can reach.
func touchedBy(call Access) *ir.Touched {
	footprint := call.Ref.Callee.Footprint
	switch {
	case footprint == nil || call.Ref.Callee.Opaque != "":
		return nil
	case call.Changes():
		return &footprint.Writes
	}
	return &footprint.Reads
}
