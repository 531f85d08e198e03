package symbolic

import (
	"slices"
	"sync"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/libc"
)

// A Treatment is how a call is executed. It goes by the callee's name, so it is the same in both versions.
type Treatment uint8

// The treatments. All but Inlined take a call for an unknown function of what it is given, the same one in both
// versions, which is right only if the callee's own versions are proved too.
const (
	Inlined Treatment = iota + 1 // it is small, has no loop, and takes the address of no local: its body is executed
	Pure                         // it only reads its arguments
	Returns                      // it touches memory or has events, and either returns or goes wrong
	Endless                      // it may go on for ever with events, which is not going wrong
)

// Callees knows what the functions of two programs may do.
type Callees struct {
	Progs    [2]*ir.Program
	versions map[string][]*ir.Func
	traits   map[string]*traits // of both versions together

	needObjects, haveErrno bool        // is true of either program
	hidesErrno             bool        // <math.h> sets errno and neither names it, so executors record its errors
	usesMath               func() bool // some function has an operation of <math.h> that may set errno
}

// The traits of a function cover all that it calls.
type traits struct {
	impure, events, loops bool
	resizes               bool // it allocates or frees
	needsCall             bool // it takes the address of a local, or promises something that holds while it runs
	setsErrno             bool // by <math.h>
	size                  int
}

// NewCallees returns a table that fills as it is asked.
func NewCallees(progs [2]*ir.Program) *Callees {
	c := &Callees{Progs: progs, versions: map[string][]*ir.Func{}, traits: map[string]*traits{}}
	for _, prog := range progs {
		c.needObjects = c.needObjects || smt.NeedsObjects(prog)
		c.haveErrno = c.haveErrno || prog.Global(libc.Errno) != nil
		for _, f := range prog.Funcs {
			c.versions[f.Name] = append(c.versions[f.Name], f)
		}
	}
	c.hidesErrno = progs[Old].Limits.SetsErrno && !c.haveErrno
	c.usesMath = sync.OnceValue(func() bool {
		return slices.ContainsFunc(slices.Concat(progs[Old].Funcs, progs[New].Funcs), func(f *ir.Func) bool {
			return slices.ContainsFunc(f.Nodes, func(n *ir.Node) bool { return n.Any(interp.MaySetErrno) })
		})
	})
	return c
}

// Treatment says how to execute a call to a function.
func (c *Callees) Treatment(callee *ir.Signature) Treatment {
	const largestInlined = 120 // nodes, in both versions together
	switch {
	case callee.Library && !endsProgram(callee):
		return Returns
	case callee.Opaque != "":
		return Endless
	}
	switch t := c.traitsOf(callee); {
	case !t.loops && !t.needsCall && t.size <= largestInlined:
		return Inlined
	case !t.impure:
		return Pure
	case t.events && t.loops:
		return Endless
	}
	return Returns
}

// MayResize reports whether a call may make or end an object, as far as its execution says.
func (c *Callees) MayResize(callee *ir.Signature) bool {
	if callee.Opaque != "" {
		return !smt.TouchesOnlyArguments(callee)
	}
	return c.Treatment(callee) != Pure && (c.Treatment(callee) != Inlined || c.traitsOf(callee).resizes)
}

func endsProgram(callee *ir.Signature) bool {
	return callee.Library && libc.Lookup(callee.Name).Result == libc.Never
}

// inlinedIn returns the functions whose bodies are executed as part of f.
func (c *Callees) inlinedIn(side int, f *ir.Func) []*ir.Func {
	found := []*ir.Func{f}
	for i := 0; i < len(found); i++ {
		for n := range found[i].All() {
			if n.Kind != ir.Call || c.Treatment(n.Src.Callee) != Inlined {
				continue
			}
			if callee := c.Progs[side].Funcs[n.Src.Callee.Index]; !slices.Contains(found[1:], callee) {
				found = append(found, callee)
			}
		}
	}
	return found[1:]
}

// traitsOf gathers the traits of every function that a name leads to in either program. Calls count with their
// repeats, so that size bounds the inlined body; recursion runs into the bound on that, and is taken for a loop.
func (c *Callees) traitsOf(callee *ir.Signature) *traits {
	const enough = 1000
	t := c.traits[callee.Name]
	if t != nil {
		return t
	}
	t = &traits{}
	c.traits[callee.Name] = t
	seen := map[string]bool{}
	for work := []*ir.Signature{callee}; len(work) > 0; {
		sig := work[len(work)-1]
		work = work[:len(work)-1]
		if sig.Opaque != "" {
			t.addOpaque(sig, c.haveErrno)
			continue
		}
		if seen[sig.Name] && t.size > enough {
			t.loops = true
			continue
		}
		seen[sig.Name] = true
		for _, f := range c.versions[sig.Name] {
			t.needsCall = t.needsCall || f.Variadic || len(f.Caveats) > 0 ||
				slices.ContainsFunc(f.Params, func(v *ir.Var) bool { return v.Restrict })
			for n := range f.All() {
				t.add(f, n)
				if n.Kind == ir.Call {
					work = append(work, n.Src.Callee)
				}
			}
		}
	}
	return t
}

func (t *traits) addOpaque(sig *ir.Signature, haveErrno bool) {
	if !sig.Library || endsProgram(sig) {
		t.impure = true
		t.events = true
		t.loops = true
		return
	}
	f := libc.Lookup(sig.Name)
	t.resizes = t.resizes || !smt.TouchesOnlyArguments(sig)
	t.impure = t.impure || f.Math == nil || haveErrno
	t.events = t.events || f.Output
}

func (t *traits) add(f *ir.Func, n *ir.Node) {
	t.size++
	for _, to := range n.Succs() {
		t.loops = t.loops || f.Compare(to.ID, n.ID) <= 0
	}
	t.events = t.events || n.Kind == ir.Read || n.Kind == ir.Write
	t.needsCall = t.needsCall || n.Any(func(e *ir.Expr) bool {
		return e.Op == ir.OpAddr && e.Args[0].Root() != nil && e.Args[0].Root().Global == nil
	})
	t.setsErrno = t.setsErrno || n.Any(interp.MaySetErrno)
	t.resizes = t.resizes || n.Kind == ir.New || n.Kind == ir.Free
	t.impure = t.impure || t.events || t.resizes || n.Any(needsMemory)
	if n.Kind == ir.Assign && n.Dst.Op == ir.OpIndex && !t.impure && slices.Contains(f.Params, n.Dst.Root()) {
		t.impure = true
	}
}

// needsMemory reports whether the value of e, or whether it faults, may depend on memory that a caller can change.
func needsMemory(e *ir.Expr) bool {
	switch {
	case e.Op == ir.OpVar:
		return e.Var.Global != nil && !e.Var.Global.Const
	case e.Op.IsPlace():
		return e.Root() == nil
	case e.Op == ir.OpSub || e.Op.IsOrdering():
		return e.Args[1].Type.Kind == ir.Pointer
	}
	return e.Op == ir.OpAddr
}
