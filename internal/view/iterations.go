package view

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"transcheck/depend"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
)

// An iteration space is drawn from one small run of the function, so each of its arrows really occurs.
const (
	sampleSize  = 6   // each integer parameter, and each number read
	spareExtent = 200 // a parameter that only extents mention
	sampleSteps = 2_000_000
	maxTrips    = 7 // of each loop, that are shown
)

// An iteration is the values of a nest's two indices.
type iteration [2]int64

// An access is one read or write of an array element.
type access struct {
	at   iteration
	node *ir.Node
	ref  *ir.Expr
}

// An instance is one occurrence of a dependence, with no write to its element in between.
type instance struct {
	kind     depend.Kind
	from, to access
}

// A nestRun is what the first execution of a nest did.
type nestRun struct {
	loops      [2]*depend.LoopReport
	sizes      []depend.Value
	iterations []iteration
	instances  []instance
	cropped    bool

	trips     [2]int
	at        iteration
	finished  bool
	histories map[element]*history
}

// An element is known by its address, or in an array that no pointer can reach by its subscripts.
type element struct {
	address    uint64
	array      *ir.Var
	subscripts string
}

// A history is the last write to an element, if any, and the reads since.
type history struct{ writes, reads []access }

// runNest runs f on a small input, and watches two of its loops.
func runNest(ctx context.Context, program *ir.Program, f *ir.Func, loops [2]*depend.LoopReport) *nestRun {
	r := &nestRun{loops: loops, histories: map[element]*history{}}
	in := r.sampleInput(f)
	options := inputs.Refit(in)
	options.Steps, options.Observe = sampleSteps, r.observe
	drawPointer := options.Draw
	options.Draw = func(t *ir.Type) uint64 { return cmp.Or(sampleBits(t), drawPointer(t)) }
	options.Vary = func(g *ir.Global) bool { return g.Var.Type.IsScalar() && len(g.Init) == 0 }
	options.Read = func(t *ir.Type) (interp.Value, bool) { return interp.Value{Type: t, Bits: sampleBits(t)}, true }
	if interp.Compile(program).Run(ctx, in, options).Status != interp.OK && !r.finished {
		r.cropped = true
	}
	return r
}

func (r *nestRun) sampleInput(f *ir.Func) *interp.Input {
	used := map[*ir.Var]bool{}
	for n := range f.All() {
		n.Walk(func(e *ir.Expr) { used[e.Var] = true })
	}
	in := &interp.Input{Func: f.Signature, Args: make([]interp.Arg, len(f.Params)), Stubs: true, Elastic: true}
	for i, v := range f.Params {
		switch {
		case !v.Type.IsScalar():
		case v.Type.Kind == ir.Pointer:
			in.Args[i].Bits = interp.PointerTo(len(in.Cells))
			in.Cells = append(in.Cells, interp.Cell{Type: interp.CellType(v.Type.Elem)})
		case v.Type.Kind == ir.Int && !used[v]:
			in.Args[i].Bits = spareExtent
		case v.Type.IsInteger():
			r.sizes = append(r.sizes, depend.Value{Var: v, Value: sampleSize, Matters: true})
			fallthrough
		default:
			in.Args[i].Bits = sampleBits(v.Type)
		}
	}
	return in
}

func sampleBits(t *ir.Type) uint64 {
	switch {
	case t.IsInteger():
		return sampleSize
	case t.IsFloat():
		return math.Float64bits(1)
	}
	return 0
}

func (r *nestRun) observe(s *interp.State) {
	outer, inner := r.loops[0], r.loops[1]
	switch n := s.Node; {
	case s.Depth > 0 || r.finished:
	case !outer.Contains(n):
		r.finished = r.iterations != nil
		r.trips[0] = 0
	case n == outer.Head:
		r.trips, r.at[0] = [2]int{r.trips[0] + 1, 0}, int64(s.Value(outer.Index).Bits)
	case n == inner.Head:
		r.trips[1], r.at[1] = r.trips[1]+1, int64(s.Value(inner.Index).Bits)
	case !inner.Contains(n):
	case max(r.trips[0], r.trips[1]) > maxTrips:
		r.cropped = true
	default:
		r.execute(s)
	}
}

func (r *nestRun) execute(s *interp.State) {
	if !slices.Contains(r.iterations, r.at) {
		r.iterations = append(r.iterations, r.at)
	}
	for a := range effects.GuardedAccesses(s.Node.Stmt) {
		if a.Mode != effects.Address && len(a.Subscripts()) > 0 && passes(s, a.Guard) {
			r.record(s, a)
		}
	}
}

// passes reports whether the && and || around an access let it happen.
func passes(s *interp.State, guard *effects.Guard) bool {
	if guard == nil {
		return true
	}
	value, _ := s.Eval(guard.Test)
	return (value.Bits != 0) == guard.Holds && passes(s, guard.Outer)
}

// elementOf returns the element that an access is to, or false if finding it faults.
func elementOf(s *interp.State, a effects.Access) (element, bool) {
	if address, ok := s.Locate(a.Ref); ok || a.Var == nil {
		return element{address: address}, ok
	}
	var path []byte
	for _, step := range a.Path() {
		if step.Field != nil {
			path = append(path, step.Field.Name...)
			continue
		}
		value, ok := s.Eval(step.Subscript)
		if !ok {
			return element{}, false
		}
		path = binary.LittleEndian.AppendUint64(path, value.Bits)
	}
	return element{array: a.Var, subscripts: string(path)}, true
}

func (r *nestRun) record(s *interp.State, a effects.Access) {
	e, ok := elementOf(s, a)
	if !ok {
		return
	}
	if r.histories[e] == nil {
		r.histories[e] = &history{}
	}
	h, now := r.histories[e], access{r.at, s.Node, a.Ref}
	if a.Mode == effects.Read {
		r.join(depend.Flow, h.writes, now)
		if !slices.Contains(h.reads, now) {
			h.reads = append(h.reads, now)
		}
		return
	}
	r.join(depend.Anti, h.reads, now)
	r.join(depend.Output, h.writes, now)
	h.writes, h.reads = []access{now}, nil
}

func (r *nestRun) join(kind depend.Kind, sources []access, sink access) {
	const most = 5000
	for _, source := range sources {
		if source.at != sink.at && len(r.instances) < most {
			r.instances = append(r.instances, instance{kind, source, sink})
		}
	}
}

// isOf reports whether an instance is one of a dependence.
func (r *nestRun) isOf(i instance, d *depend.Dependence) bool {
	if i.kind != d.Kind || i.from.node != d.From || i.to.node != d.To ||
		!i.from.ref.Equal(d.FromExpr) || !i.to.ref.Equal(d.ToExpr) {
		return false
	}
	for level, l := range r.loops {
		if l.Depth > len(d.Direction) || d.Direction[l.Depth-1]&r.direction(i, level) == 0 {
			return false
		}
	}
	return true
}

// direction compares the ends of an instance in one loop, along that loop's own way of travel.
func (r *nestRun) direction(i instance, level int) depend.Direction {
	ascends := true
	for k := 1; k < len(r.iterations); k++ {
		if a, b := r.iterations[k-1], r.iterations[k]; a[level] != b[level] && (level == 0 || a[0] == b[0]) {
			ascends = a[level] < b[level]
			break
		}
	}
	switch from, to := i.from.at[level], i.to.at[level]; {
	case from == to:
		return depend.Equal
	case from < to == ascends:
		return depend.Less
	}
	return depend.Greater
}
