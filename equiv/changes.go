package equiv

import (
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/ir/diff"
)

// Sides index whatever comes in pairs.
const (
	Old = 0
	New = 1
)

// A pair is the two versions of one function.
type pair struct {
	funcs    [2]*ir.Func
	changed  bool          // the graphs differ in what their entries reach
	affected bool          // it is changed, or calls a function that is affected
	edits    [2][]*ir.Node // if changed, the reachable nodes that have no twin in the other version
}

// pairUp pairs the functions of the old program with their namesakes.
func pairUp(progs [2]*ir.Program) ([]*pair, error) {
	byName := make(map[string]*ir.Func, len(progs[New].Funcs))
	for _, f := range progs[New].Funcs {
		byName[f.Name] = f
	}
	pairs := make([]*pair, len(progs[Old].Funcs))
	for i, f := range progs[Old].Funcs {
		g := byName[f.Name]
		if g == nil {
			return nil, progs[Old].Source.Errorf(f.Entry.Pos, "%s has no function %s", progs[New].Source.Name, f.Name)
		}
		if err := sameSignature(f.Signature, g.Signature); err != nil {
			return nil, progs[New].Source.Errorf(g.Entry.Pos, "%s cannot be compared with its original: %v", g.Name, err)
		}
		pairs[i] = newPair(f, g)
	}
	markCallers(pairs)
	return pairs, nil
}

func newPair(f, g *ir.Func) *pair {
	p := &pair{funcs: [2]*ir.Func{f, g}}
	if !diff.Identical(f, g) {
		p.changed, p.affected, p.edits = true, true, edits(f, g)
	}
	return p
}

func sameSignature(a, b *ir.Signature) error {
	switch {
	case len(a.Params) != len(b.Params):
		return fmt.Errorf("it has %d parameters, not %d", len(b.Params), len(a.Params))
	case !a.Result.Same(b.Result):
		return fmt.Errorf("it returns %s, not %s", resultName(b), resultName(a))
	}
	for i, v := range a.Params {
		if w := b.Params[i]; !v.Type.Same(w.Type) {
			return fmt.Errorf("its parameter %s has the type %s, not %s", w.Name, w.Type, v.Type)
		}
	}
	return nil
}

func resultName(sig *ir.Signature) string {
	if sig.Result == nil {
		return "nothing"
	}
	return sig.Result.String()
}

func markCallers(pairs []*pair) {
	work := slices.DeleteFunc(slices.Clone(pairs), func(p *pair) bool { return !p.changed })
	if len(work) == 0 {
		return
	}
	callers := make([][]*pair, len(pairs))
	for _, p := range pairs {
		if !p.changed {
			eachCallee(p.funcs[Old], func(index int) { callers[index] = append(callers[index], p) })
		}
	}
	for i := 0; i < len(work); i++ {
		for _, caller := range callers[work[i].funcs[Old].Index] {
			if !caller.affected {
				caller.affected, work = true, append(work, caller)
			}
		}
	}
}

func eachCallee(f *ir.Func, visit func(index int)) {
	for n := range f.All() {
		if n.Kind == ir.Call && n.Src.Callee.Index >= 0 {
			visit(n.Src.Callee.Index)
		}
	}
}

// edits finds the changed code. It guides the search and measures coverage; no proof rests on it.
func edits(f, g *ir.Func) [2][]*ir.Node {
	align := diff.ByText
	if f.Signature == g.Signature { // g was rewritten from f
		align = diff.ByID
	}
	d := align(f, g, diff.Reachable)
	found := [2][]*ir.Node{Old: d.Unpaired(f), New: d.Changed(g)}
	if len(found[Old])+len(found[New]) == 0 { // the parameters have changed
		found[New] = []*ir.Node{g.Entry}
	}
	return found
}
