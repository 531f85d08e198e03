package equiv

import (
	"fmt"
	"slices"

	"transcheck/ctl/graph"
	"transcheck/ir"
	"transcheck/ir/diff"
)

// Sides index whatever comes in pairs.
const (
	Old = 0
	New = 1
)

// affectedTargets pairs the functions of the old program with their namesakes, and returns the pairs that differ or
// that call, however indirectly, one that does.
func affectedTargets(progs [2]*ir.Program) ([]*target, error) {
	byName := make(map[string]*ir.Func, len(progs[New].Funcs))
	for _, f := range progs[New].Funcs {
		byName[f.Name] = f
	}
	var all, changed []*target
	for _, f := range progs[Old].Funcs {
		g := byName[f.Name]
		if g == nil {
			return nil, progs[Old].Source.Errorf(f.Entry.Pos, "%s has no function %s", progs[New].Source.Name, f.Name)
		}
		if err := sameSignature(f.Signature, g.Signature); err != nil {
			return nil, progs[New].Source.Errorf(g.Entry.Pos, "%s cannot be compared with its original: %v", g.Name, err)
		}
		t := newTarget(f, g)
		all = append(all, t)
		if t.Changed > 0 {
			changed = append(changed, t)
		}
	}
	if len(changed) == 0 {
		return nil, nil
	}
	callers, affected := callersAmong(all), make([]bool, len(all))
	graph.Reachable(affected, (*target).index, func(t *target) []*target { return callers[t.index()] }, changed...)
	return slices.DeleteFunc(all, func(t *target) bool { return !affected[t.index()] }), nil
}

// newTarget finds the changed code. That guides the search and measures coverage. A proof rests only on whether there
// is any.
func newTarget(f, g *ir.Func) *target {
	t := &target{FuncResult: FuncResult{Funcs: [2]*ir.Func{f, g}}}
	if diff.Identical(f, g) {
		return t
	}
	align := diff.ByText
	if f.Signature == g.Signature { // g was rewritten from f
		align = diff.ByID
	}
	d := align(f, g, diff.Reachable)
	t.Missed = [2][]*ir.Node{Old: d.Unpaired(f), New: d.Changed(g)}
	if len(t.Missed[Old])+len(t.Missed[New]) == 0 { // the parameters have changed
		t.Missed[New] = []*ir.Node{g.Entry}
	}
	for side, nodes := range t.Missed {
		t.counts[side] = make([]uint64, len(nodes))
		t.Changed += len(nodes)
	}
	return t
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

// callersAmong returns, by the index of a function, the targets whose old versions call it.
func callersAmong(targets []*target) map[int32][]*target {
	callers := map[int32][]*target{}
	for _, t := range targets {
		eachCallee(t.Funcs[Old], func(index int) { callers[int32(index)] = append(callers[int32(index)], t) })
	}
	return callers
}

func eachCallee(f *ir.Func, visit func(index int)) {
	for n := range f.All() {
		if n.Kind == ir.Call && n.Src.Callee.Index >= 0 {
			visit(n.Src.Callee.Index)
		}
	}
}
