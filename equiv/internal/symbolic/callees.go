package symbolic

import (
	"transcheck/ir"
	"transcheck/ir/effects"
)

// A Treatment is how a call is executed. It goes by the callee's name, so it is the same in both versions.
type Treatment uint8

// The treatments. All but Inlined take a call for an unknown function of what it is given, the same one in both
// versions, which is right only if the callee's own versions are proved too.
const (
	Inlined Treatment = iota + 1 // it is small, has no loop, and takes no address: its body is executed
	Pure                         // it only reads its arguments
	Returns                      // it touches memory or has events, and either returns or goes wrong
	Endless                      // it may go on for ever with events, which is not going wrong
)

// Callees knows what the functions of two programs may do.
type Callees struct {
	Progs    [2]*ir.Program
	versions map[string][]*ir.Func
	traits   map[string]*traits // of both versions together
}

// The traits of a function cover all that it calls.
type traits struct {
	impure, events, loops, addresses bool
	size                             int
}

// NewCallees returns a table that fills as it is asked.
func NewCallees(progs [2]*ir.Program) *Callees {
	c := &Callees{Progs: progs, versions: map[string][]*ir.Func{}, traits: map[string]*traits{}}
	for _, prog := range progs {
		for _, f := range prog.Funcs {
			c.versions[f.Name] = append(c.versions[f.Name], f)
		}
	}
	return c
}

// Treatment says how to execute a call to a function.
func (c *Callees) Treatment(callee *ir.Signature) Treatment {
	const largestInlined = 120 // nodes, in both versions together
	switch t := c.traitsOf(callee); {
	case !t.loops && !t.addresses && t.size <= largestInlined && callee.Opaque == "":
		return Inlined
	case !t.impure:
		return Pure
	case t.events && t.loops:
		return Endless
	}
	return Returns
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
		if sig.Opaque != "" && sig.Pure == nil {
			t.impure = true
			t.events = true
			t.loops = true
		}
		if seen[sig.Name] && t.size > enough {
			t.loops = true
			continue
		}
		seen[sig.Name] = true
		for _, f := range c.versions[sig.Name] {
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

func (t *traits) add(f *ir.Func, n *ir.Node) {
	t.size++
	for _, to := range n.Succs() {
		t.loops = t.loops || f.Compare(to.ID, n.ID) <= 0
	}
	t.events = t.events || n.Kind == ir.Read || n.Kind == ir.Write
	t.addresses = t.addresses || n.Any(func(e *ir.Expr) bool {
		return e.Op == ir.OpAddr || e.Op == ir.OpVar && len(e.Var.Overlaps) > 0
	})
	t.impure = t.impure || t.events || t.addresses || n.Kind == ir.New || n.Kind == ir.Free ||
		effects.Loads(n.Stmt) || effects.Stores(n.Stmt)
	if n.Kind == ir.Assign && n.Dst.Op == ir.OpIndex && int(n.Dst.Args[0].Var.ID) < len(f.Params) {
		t.impure = true
	}
}
