package inputs

import (
	"math"
	"slices"

	"transcheck/ir"
	"transcheck/ir/interp"
)

// A Steerer looks for inputs that bring a run to some nodes of a function, where chance would take too long.
//
// It watches runs, and notes each comparison whose other outcome no run has had, with the parts of the input from
// which its operands came (origins.go). That outcome is a goal, and so is getting past a fault. It picks the goal nearest
// to the targets, and changes one of those parts by the difference that the comparison has shown (Korel, "Automated
// software test data generation", 1990). An outcome counts anew when it comes twice in a row, so that loops go round.
//
// A change may turn the run away from the targets at a test whose outcomes are both known. So it also follows up the
// test or the fault at which the last run lost its way, for as long as that brings runs further.
type Steerer struct {
	generator *Generator
	fn        *ir.Func
	distances []int // by node, in edges to the nearest target; -1 if there is no path
	reached   map[outcome]bool
	goals     []*goal
	goalOf    map[outcome]*goal
	layouts   map[*ir.Type]map[int64]int // the number of the scalar at each offset

	followUp  *goal // or nil
	followUps int   // in a row
}

// A test is a comparison in a condition, or in a bool that is assigned. One of a callee counts anew for each call in the function itself.
type test struct {
	node, call *ir.Node
	expr       *ir.Expr // nil for whether the node faults
}

type outcome struct {
	test
	holds, isRepeated bool
}

// A goal is an outcome, and a run that has come to its test.
type goal struct {
	outcome
	input   *interp.Input
	edge    int      // by which it leaves the node, if the other comparisons agree
	op      ir.Op    // that is to hold between the operands
	values  [2]int64 // of the operands; a pointer is one of the input's, and a float is rounded
	origins [2][]origin
	tries   int
	step    int // at which the run came to the test
}

// Limits on the search.
const (
	triesPerGoal                    = 10
	triesPerFollowUp, mostFollowUps = 3, 16
	// WatchedSteps is how many steps of a run a watch follows.
	WatchedSteps = 4000
	// The edges by which a goal counts as farther for each try, and for lying in a callee.
	tryDistance, calleeDistance = 12, 12
)

// NewSteerer returns a steerer for the function of a generator. It has no targets yet.
func NewSteerer(g *Generator, f *ir.Func) *Steerer {
	return &Steerer{
		generator: g, fn: f,
		reached: map[outcome]bool{}, goalOf: map[outcome]*goal{}, layouts: map[*ir.Type]map[int64]int{},
	}
}

// Aim makes the nodes with some IDs the targets.
func (s *Steerer) Aim(targets []int32) {
	preds := make([][]int32, len(s.fn.Nodes)) // the function's own lists are a cache, and other goroutines read it
	for n := range s.fn.All() {
		for _, to := range n.Succs() {
			preds[to.ID] = append(preds[to.ID], n.ID)
		}
	}
	s.distances = slices.Repeat([]int{-1}, len(s.fn.Nodes))
	for _, id := range targets {
		s.distances[id] = 0
	}
	for queue := slices.Clone(targets); len(queue) > 0; queue = queue[1:] {
		for _, from := range preds[queue[0]] {
			if s.distances[from] < 0 {
				s.distances[from] = s.distances[queue[0]] + 1
				queue = append(queue, from)
			}
		}
	}
}

// A Watch follows one run for a steerer.
type Watch struct {
	steerer  *Steerer
	tracker  *originTracker
	last     map[test]bool // the outcome of each test so far
	call     *ir.Node      // the last node of the function itself
	missed   []*goal
	lost     *goal // the other outcome of the last test that has left no path to a target
	assigned *goal // that of the last comparison whose value was assigned
	isNew    bool  // the run has had an outcome that no other has
}

// Watch returns the watch for a run on an input. The input must not change afterwards.
func (s *Steerer) Watch(in *interp.Input) *Watch {
	return &Watch{steerer: s, tracker: newOriginTracker(in, s.layouts), last: map[test]bool{}}
}

// Observe is for [interp.Options.Observe].
func (w *Watch) Observe(s *interp.State) {
	if s.Steps >= WatchedSteps {
		w.tracker.last = nil
		return
	}
	w.tracker.observe(s)
	if s.Depth == 0 {
		w.call = s.Node
	}
	if n := s.Node; n.Kind == ir.Cond || n.Kind == ir.Assign && n.Src.Op.IsBoolean() {
		w.noteTests(s.Node.Src, 0)
	}
}

// noteTests notes the comparisons that the run evaluates in a part of a condition, and returns the part's value.
// edgeIfTrue is the edge for which that part speaks if it holds.
func (w *Watch) noteTests(e *ir.Expr, edgeIfTrue int) bool {
	switch e.Op {
	case ir.OpNot:
		return !w.noteTests(e.Args[0], 1-edgeIfTrue)
	case ir.OpAnd:
		return w.noteTests(e.Args[0], edgeIfTrue) && w.noteTests(e.Args[1], edgeIfTrue)
	case ir.OpOr:
		return w.noteTests(e.Args[0], edgeIfTrue) || w.noteTests(e.Args[1], edgeIfTrue)
	}
	state, reached := w.tracker.state, w.steerer.reached
	value, ok := state.Eval(e)
	if !ok {
		return false
	}
	at, holds := test{state.Node, w.call, e}, value.Bits != 0
	before, wasTested := w.last[at]
	w.last[at] = holds
	if had := (outcome{at, holds, wasTested && before == holds}); !reached[had] {
		reached[had] = true
		w.isNew = true
	}
	other := outcome{at, !holds, wasTested && before != holds}
	isMissed := func(g *goal) bool { return g.outcome == other }
	if !reached[other] && !slices.ContainsFunc(w.missed, isMissed) {
		w.missed = append(w.missed, w.newGoal(other, edgeIfTrue))
	}
	if state.Depth == 0 {
		w.noteWayLost(other, edgeIfTrue)
	}
	return holds
}

// noteWayLost notes the other outcome of a test in the function itself, if only that leaves a path to a target.
func (w *Watch) noteWayLost(other outcome, edgeIfTrue int) {
	n, distances := other.node, w.steerer.distances
	wanted := edgeIfTrue
	if !other.holds {
		wanted = 1 - wanted
	}
	switch {
	case n.Kind == ir.Assign:
		w.assigned = w.newGoal(other, edgeIfTrue)
	case distances[n.Succ[wanted].ID] < 0 || distances[n.Succ[1-wanted].ID] >= 0:
	case w.assigned != nil && w.assigned.node.Dst.Equal(other.expr):
		w.lost = w.assigned
	default:
		w.lost = w.newGoal(other, edgeIfTrue)
	}
}

func (w *Watch) newGoal(wanted outcome, edgeIfTrue int) *goal {
	g := &goal{outcome: wanted, input: w.tracker.input, edge: edgeIfTrue, op: ir.OpNe, step: w.tracker.state.Steps}
	operands := []*ir.Expr{wanted.expr}
	if wanted.expr.Op.IsComparison() {
		g.op, operands = wanted.expr.Op, wanted.expr.Args
	}
	if !wanted.holds {
		g.op, g.edge = g.op.Negated(), 1-edgeIfTrue
	}
	for side, operand := range operands {
		g.origins[side] = w.tracker.of(operand)
		value, _ := w.tracker.state.Eval(operand)
		g.values[side] = numberOf(operand.Type, value.Bits)
		if operand.Type.Kind == ir.Pointer && value.Bits != 0 {
			g.values[side] = w.inputPointer(value.Bits)
		}
	}
	return g
}

// inputPointer returns an address as the input would give it, or 1 if it lies in no cell.
func (w *Watch) inputPointer(address uint64) int64 {
	list, offset, found := w.tracker.state.InInput(address)
	if cell := list - len(w.tracker.input.Args); found && cell >= 0 {
		return int64(interp.PointerTo(cell)) + offset
	}
	return 1
}

func numberOf(t *ir.Type, bits uint64) int64 {
	const largest = 1 << 40
	if x := math.Float64frombits(bits); t.IsFloat() && math.Abs(x) < largest {
		return int64(math.Round(x))
	} else if t.IsFloat() {
		return 0
	}
	return int64(bits)
}

// Finish takes the goals from a run that is over. They replace those of earlier runs if this one has come further.
func (w *Watch) Finish(result *interp.Result) {
	s := w.steerer
	if result.Status == interp.Fault && result.Node != nil {
		fault := outcome{test: test{node: result.Node, call: w.call}}
		w.missed = append(w.missed, &goal{outcome: fault, input: w.tracker.input, origins: [2][]origin{w.tracker.last}, step: result.Steps})
		if w.lost == nil {
			w.lost = new(*w.missed[len(w.missed)-1])
		}
	}
	s.follow(w.lost)
	for _, g := range w.missed {
		switch known := s.goalOf[g.outcome]; {
		case !g.hasOrigins():
		case known == nil:
			s.goalOf[g.outcome] = g
			s.goals = append(s.goals, g)
		case w.isNew || result.Status != interp.Fault && s.generator.oneIn(4):
			g.tries = known.tries
			if w.isNew {
				g.tries = min(g.tries, triesPerGoal/2)
			}
			*known = *g
		}
	}
}

func (g *goal) hasOrigins() bool {
	return g != nil && g.call != nil && len(g.origins[0])+len(g.origins[1]) > 0
}

// follow takes the place at which a run has lost its way, which may be nil, as the next one to follow up.
func (s *Steerer) follow(lost *goal) {
	switch last := s.followUp; {
	case !lost.hasOrigins():
	case last == nil:
		s.followUp = lost
		s.followUps = 0
	case lost.test != last.test || lost.step > last.step:
		s.followUp = lost
	}
}

// distance returns how far a goal is from the targets, or -1 if it does not lead to one.
func (s *Steerer) distance(g *goal) int {
	d := s.distances[g.call.ID]
	switch {
	case g.expr == nil: // a fault after a target spoils the run too
		return max(d, 0)
	case g.node == g.call && g.node.Kind == ir.Assign:
		return d
	case g.node == g.call:
		return s.distances[g.node.Succ[g.edge].ID]
	case d < 0:
		return d
	}
	return d + calleeDistance
}

// Next returns an input that may reach a goal, and the options with which a run completes it; nil if no goal is left.
func (s *Steerer) Next() (*interp.Input, interp.Options) {
	g := s.nearest()
	if s.followUp != nil && (g == nil || s.generator.oneIn(2)) {
		g = s.followUp
		s.followUps++
		if g.tries+1 >= triesPerFollowUp || s.followUps >= mostFollowUps {
			s.followUp = nil
		}
	}
	if g == nil {
		return nil, interp.Options{}
	}
	in := g.input.Clone()
	in.Elastic = s.generator.hints.elastic
	s.change(in, g)
	g.tries++
	return in, s.generator.Supply(in)
}

// nearest returns the goal that is most worth a try, or nil.
func (s *Steerer) nearest() (best *goal) {
	s.goals = slices.DeleteFunc(s.goals, func(g *goal) bool { return s.reached[g.outcome] })
	least := math.MaxInt
	for _, g := range s.goals {
		if d := s.distance(g); d >= 0 && g.tries < triesPerGoal && d+tryDistance*g.tries <= least {
			best, least = g, d+tryDistance*g.tries
		}
	}
	return best
}

// change sets one origin of a goal's operands. The first try takes the likeliest origin and value.
func (s *Steerer) change(in *interp.Input, g *goal) {
	rng := s.generator.rng
	early := func(n int) int { return rng.IntN(1 + rng.IntN(min(n, 1+3*g.tries))) }
	side := g.tries % 2
	if len(g.origins[side]) == 0 {
		side = 1 - side
	}
	o := g.origins[side][early(len(g.origins[side]))]
	if o.slot.Type.Kind == ir.Pointer {
		g.changePointer(in, o, side)
		return
	}
	values := g.valuesFor(numberOf(o.slot.Type, o.value), side)
	o.set(in, values[early(len(values))])
}

// valuesFor returns values to try for an origin of one operand that now has the value v, the likeliest first.
func (g *goal) valuesFor(v int64, side int) []int64 {
	if g.expr == nil || g.expr.Op.IsComparison() && g.expr.Args[0].Type.Kind == ir.Pointer {
		return slices.DeleteFunc([]int64{1, 2, 0, 3, v + 1, ',', ' '}, func(other int64) bool { return other == v })
	}
	op, own, other := g.op, g.values[side], g.values[1-side]
	if side == 1 && op.IsOrdering() {
		op = op.Mirrored()
	}
	var steps []int64 // by which the operand could change
	switch gap := other - own; op {
	case ir.OpEq:
		steps = []int64{gap}
	case ir.OpNe:
		steps = []int64{1, 8, 40}
	case ir.OpGt, ir.OpGe:
		steps = []int64{gap + 2, gap + 1, gap, gap + 20}
	default:
		steps = []int64{gap - 1, gap, gap - 2}
	}
	var values []int64
	g.expr.Walk(func(e *ir.Expr) {
		if e.Op == ir.OpBitAnd && e.Args[1].Op == ir.OpConst && !op.IsOrdering() {
			mask := e.Args[1].Int()
			values = append(values, v&^mask|(own+steps[0])&mask, v^mask)
		}
	})
	for _, step := range steps {
		values = append(values, v+step)
	}
	values = append(values, 0, v-steps[0], own+steps[0], 1, v+2, 2*v+1, -1)
	return slices.DeleteFunc(values, func(value int64) bool { return value == v })
}

// changePointer makes a pointer null, or gives it an object, or makes it equal to the other operand. That is only
// for links back to a structure: other pointers stay apart.
func (g *goal) changePointer(in *interp.Input, o origin, side int) {
	other := g.values[1-side]
	switch {
	case o.answer.Call != 0:
		o.set(in, 1-int64(min(o.value, 1)))
	case !in.Elastic:
	case o.value == 0:
		o.slot.Set(in, newCell(in, o.slot.Type.Elem))
	case g.op == ir.OpEq && other == 0:
		o.slot.Set(in, 0)
	case g.op == ir.OpEq && g.expr != nil && g.expr.Op.IsComparison() && isCellOf(in, uint64(other), o.slot.Type.Elem):
		o.slot.Set(in, uint64(other))
	}
}

// isCellOf reports whether a pointer of the input leads to a cell with a structure of that type.
func isCellOf(in *interp.Input, p uint64, t *ir.Type) bool {
	k, offset := interp.Target(p)
	return t.Kind == ir.Struct && offset == 0 && k >= 0 && k < len(in.Cells) && in.Cells[k].Type.Identical(t) && !in.Restricts(k)
}

// set gives an origin a number, in an input like the one that it came from.
func (o origin) set(in *interp.Input, n int64) {
	switch t := o.slot.Type; {
	case o.answer.Call != 0:
		answer := o.answer
		answer.Value = n
		in.Answers = append(in.Answers, answer)
	case t.IsFloat():
		value, _ := interp.Float(float64(n)).As(t)
		o.slot.Set(in, value.Bits)
	case t.Kind == ir.Bool:
		o.slot.Set(in, o.value^1)
	default:
		o.slot.Set(in, fit(t, n))
	}
}
