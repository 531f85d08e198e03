package depend_test

import (
	"context"
	"math/rand/v2"
	"slices"

	"transcheck/depend"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/loopnest"
)

// A trace is the naive account of dependences: it runs a kernel and notes each access to each place.
type trace struct {
	forest   *loopnest.Forest
	indices  map[*ir.Node]depend.Induction // by head
	accesses map[place][]seen
	inBytes  bool // memory is known by its addresses

	now        seen
	executions int
	declared   map[*ir.Var]int
	state      *interp.State
	starts     map[*loopnest.Loop]int         // how often each loop has started
	onStart    func(iteration, *interp.State) // if not nil, sees each start
}

// A place is an element, a cell or a scalar; with no fields set, the stream of events.
type place struct {
	array      *ir.Var
	generation int
	at         [2]int64
	pointer    uint64
	scalar     *ir.Var
}

type seen struct {
	node  *ir.Node
	step  int
	write bool
	named *ir.Var // the variable, if the statement names it
	nest  []iteration
}

type iteration struct {
	loop       *loopnest.Loop
	execution  int   // one number for all iterations from one entry
	index      int64 // or the count of earlier iterations
	sign       int64
	nth, count int // how many executions of this loop, and iterations of this execution, came before
}

func (it iteration) gap(to iteration) int64 { return (to.index - it.index) * it.sign }

func direction(gap int64) depend.Direction {
	return []depend.Direction{depend.Greater, depend.Equal, depend.Less}[max(-1, min(gap, 1))+1]
}

func newTrace(prog *ir.Program, report *depend.Report) *trace {
	t := &trace{
		forest: loopnest.New(report.Func), indices: map[*ir.Node]depend.Induction{}, starts: map[*loopnest.Loop]int{},
		accesses: map[place][]seen{}, declared: map[*ir.Var]int{}, inBytes: usesMemory(prog),
	}
	for _, l := range report.Loops {
		if l.Index != nil {
			t.indices[l.Head] = l.Inductions[0]
		}
	}
	return t
}

// runTraced runs the program's last function. Parameters that are not given are small, and pointers may alias.
func runTraced(prog *ir.Program, report *depend.Report, given map[string]int64, rng *rand.Rand) (*trace, bool) {
	t := newTrace(prog, report)
	return t, t.run(prog, given, rng)
}

func (t *trace) run(prog *ir.Program, given map[string]int64, rng *rand.Rand) bool {
	f := t.forest.Func
	in := &interp.Input{Func: f.Signature, Args: make([]interp.Arg, len(f.Params))}
	for k, p := range f.Params {
		value, ok := given[p.Name]
		if !ok {
			value = p.Type.Wrap([]int64{2, 3, 3, 4, 1, -1}[rng.IntN(6)])
		}
		if in.Args[k].Bits = uint64(value); p.Type.Kind == ir.Pointer {
			in.Cells = append(in.Cells, interp.Cell{Type: ir.IntType, Values: []uint64{1}})
			in.Args[k].Bits = interp.PointerTo(rng.IntN(len(in.Cells)))
		}
	}
	if t.inBytes {
		pointInto(in, rng)
	}
	result := interp.Compile(prog).Run(context.Background(), in, interp.Options{
		Steps: 700, Observe: t.observe,
		Read: func(*ir.Type) (interp.Value, bool) { return interp.Int(rng.Int64N(4)), true },
		Fill: func(_ int, _ []int, count int) []uint64 {
			elements := make([]uint64, count)
			for k := range min(count, 200) {
				elements[k] = rng.Uint64N(3)
			}
			return elements
		},
	})
	return result.Status == interp.OK
}

func (t *trace) observe(s *interp.State) {
	n := s.Node
	if t.state = s; s.Depth == 0 {
		t.enter(n)
	}
	t.read(n.Src)
	if n.Kind == ir.Read || n.Kind == ir.Write {
		t.note(place{}, true, nil)
	}
	if n.Dst != nil {
		t.find(n.Dst)
		if n.Dst.Type.Kind == ir.Array {
			t.declared[n.Dst.Var]++
		}
		t.access(n.Dst, true)
	}
}

// enter works out in which iterations the kernel's node n runs.
func (t *trace) enter(n *ir.Node) {
	nest := slices.DeleteFunc(slices.Clone(t.now.nest), func(it iteration) bool { return !it.loop.Contains(n) })
	if l := t.forest.Loop(n); l != nil {
		if len(nest) < l.Depth {
			t.executions++
			nest = append(nest, iteration{loop: l, execution: t.executions, index: -1, sign: 1, nth: t.starts[l], count: -1})
			t.starts[l]++
			if t.onStart != nil {
				t.onStart(nest[len(nest)-1], t.state)
			}
		}
		it := &nest[len(nest)-1]
		it.index++
		it.count++
		if v, ok := t.indices[n]; ok {
			it.index, it.sign = int64(t.state.Value(v.Var).Bits), max(-1, min(v.Step, 1))
		}
	}
	t.now = seen{node: n, step: t.state.Steps, nest: nest}
}

func (t *trace) read(e *ir.Expr) {
	switch {
	case e == nil:
		return
	case e.Op == ir.OpAddr:
		t.find(e.Args[0])
		return
	case e.Op.IsPlace():
		t.find(e)
		t.access(e, false)
		return
	}
	for k, arg := range e.Args {
		if left, _ := t.state.Eval(e.Args[0]); k == 1 && (e.Op == ir.OpAnd && left.Bits == 0 || e.Op == ir.OpOr && left.Bits != 0) {
			break
		}
		t.read(arg)
	}
	t.access(e, false)
}

func (t *trace) access(e *ir.Expr, write bool) {
	if t.inBytes && t.accessMemory(e, write) {
		return
	}
	if e.Op > ir.OpDeref || e.Op == ir.OpConst || e.Type.Kind == ir.Array {
		return
	}
	if _, ok := t.state.Eval(e); !ok {
		return
	}
	bits := func(e *ir.Expr) uint64 {
		v, _ := t.state.Eval(e)
		return v.Bits
	}
	switch {
	case e.Op == ir.OpDeref:
		t.note(place{pointer: bits(e.Args[0])}, write, nil)
	case e.Op == ir.OpIndex:
		p := place{array: e.Args[0].Var}
		if t.state.Depth > 0 {
			p.array = t.now.node.Src.Args[p.array.ID].Var
		}
		p.generation = t.declared[p.array]
		for dim, subscript := range e.Args[1:] {
			p.at[dim] = int64(bits(subscript))
		}
		t.note(p, write, p.array)
	case t.state.Depth == 0:
		t.note(t.scalar(e.Var), write, e.Var)
	}
}

func (t *trace) scalar(v *ir.Var) place {
	for n := range t.forest.Func.All() {
		if n.Src != nil && n.Src.Op == ir.OpAddr && n.Src.Args[0].Var == v {
			pointer, _ := t.state.Eval(n.Src)
			return place{pointer: pointer.Bits}
		}
	}
	return place{scalar: v}
}

func (t *trace) note(p place, write bool, named *ir.Var) {
	s := t.now
	s.write, s.named = write, named
	t.accesses[p] = append(t.accesses[p], s)
}

// conflicts visits each two accesses to one place by two statement instances, of which one writes.
func (t *trace) conflicts(visit func(p place, from, to seen)) {
	for p, accesses := range t.accesses {
		for k, from := range accesses {
			for _, to := range accesses[k+1:] {
				if from.step != to.step && (from.write || to.write) {
					visit(p, from, to)
				}
			}
		}
	}
}

// gaps returns the distances over the loops around both accesses.
func gaps(from, to seen) (gaps []int64) {
	for k := 0; k < min(len(from.nest), len(to.nest)) && from.nest[k].loop == to.nest[k].loop; k++ {
		gaps = append(gaps, from.nest[k].gap(to.nest[k]))
	}
	return gaps
}

func kindBetween(from, to seen) depend.Kind {
	switch {
	case !from.write:
		return depend.Anti
	case !to.write:
		return depend.Flow
	}
	return depend.Output
}
