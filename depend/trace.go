package depend

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
	"transcheck/ir/link"
)

// The tracer watches one run. For each unit of memory it keeps the times of the last write and of the reads since, and
// for each loop that is under way the time at which each iteration began. The order of two iterations matters if
//
//   - flow: the later reads a value that the earlier has changed;
//   - anti: the later changes a value that the earlier has read, and had not written itself;
//   - output: both write one place, with different values, and the later value is read after the loop or outlives the call;
//   - both have an event: input, output, or a call to an outside function; or
//   - control: the earlier leaves the loop because of data that it has loaded, though the index would allow the later.
//
// A loop's induction variables do not count, nor do two updates of a reduction, nor the output dependences of a
// variable that the last iteration writes too.

// A moment is an index in tracer.log. Zero is before all accesses.
type moment int32

// A logged access is what a message says of it.
type logged struct {
	node   *ir.Node
	call   *ir.Node // of the traced function, if the node is a callee's
	ref    *ir.Expr
	update ir.Op
}

// A history is that of one unit: a byte of memory, or a scalar or an element that has no address.
type history struct {
	write               moment
	changed             bool // that write gave it another value
	firstRead, lastRead moment
	// firstUpdate and lastUpdate are earlier writes whose values the updates since then have carried on.
	firstUpdate, lastUpdate moment
}

const pageSize = 32

// A store is a write that has not yet happened.
type store struct {
	span
	access logged
	depth  int
	old    []uint64
}

type tracer struct {
	*runner
	locator
	fn     *ir.Func
	input  *interp.Input
	loops  []*tracedLoop
	result *interp.Result // of the same run, made before

	log     []logged
	pages   map[uint64]*[pageSize]history
	pending []store
	at      *ir.Node // the last node of the traced function
	steps   int
}

func newTracer(r *runner, f *ir.Func, in *interp.Input, loops []*tracedLoop, result *interp.Result) *tracer {
	for _, l := range loops {
		l.leastFlaws = 0
		l.steps = 0
		if result.Status != interp.OK {
			l.leastFlaws = isCutOff
		}
		l.execution = execution{number: -1}
		l.overwritten = map[uint64]overwrite{}
	}
	return &tracer{
		runner: r, fn: f, input: in, loops: loops, result: result, log: []logged{{}},
		pages: map[uint64]*[pageSize]history{}, locator: newLocator(),
	}
}

func (t *tracer) now() moment { return moment(len(t.log)) }

func (t *tracer) observe(s *interp.State) {
	t.state = s
	for len(t.pending) > 0 && t.pending[len(t.pending)-1].depth >= s.Depth {
		t.commit(t.pending[len(t.pending)-1])
		t.pending = t.pending[:len(t.pending)-1]
	}
	if s.Node.Kind == ir.Call && isGuess(s.Node.Src.Callee) {
		s.Stop()
		return
	}
	if s.Depth == 0 {
		t.at = s.Node
		for _, l := range t.loops {
			t.follow(l)
		}
	}
	if !slices.ContainsFunc(t.loops, func(l *tracedLoop) bool { return !l.isSettled() }) {
		s.Stop()
		return
	}
	t.noteEvent(s.Node)
	for _, l := range t.loops {
		if l.needsAccesses() {
			l.steps++
		}
		if t.steps >= mostTracedSteps {
			l.steps = tracedSteps
		}
	}
	if slices.ContainsFunc(t.loops, (*tracedLoop).needsAccesses) {
		t.steps++
		t.note(s.Node)
	}
}

// isGuess reports whether a callee is code without a model, so that what a run does after it is a guess.
func isGuess(callee *ir.Signature) bool { return callee.Identity != "" && !callee.Pure }

// access returns what the log has of a node that is about to run.
func (t *tracer) access(n *ir.Node) logged {
	if t.state.Depth > 0 {
		return logged{node: n, call: t.at}
	}
	return logged{node: n}
}

// note records what a node is about to do.
func (t *tracer) note(n *ir.Node) {
	s := t.state
	base := t.access(n)
	target, op := t.updateAt(s.Func, n)
	for a := range effects.GuardedAccesses(n.Stmt) {
		if a.Mode == effects.Address || a.Form == effects.Errno || !t.happens(a.Guard) {
			continue
		}
		access := base
		access.ref = a.Ref
		if op != 0 && a.Ref.Equal(target) {
			access.update = op
		}
		place, known := t.spanOf(a, n, 0)
		t.steps += place.size / pageSize
		switch {
		case !known && a.Changes():
			t.forget(a, n)
		case !known:
		case !a.Changes():
			t.read(place, access)
		default:
			t.pending = append(t.pending, store{place, access, s.Depth, t.valuesOf(place)})
		}
	}
}

func (t *tracer) noteEvent(n *ir.Node) {
	if isInputOrOutput(n) || callsOutside(n) || endsProgram(n) || t.callsBack(n) {
		t.log = append(t.log, t.access(n))
		for _, l := range t.loops {
			t.event(l, t.now()-1)
		}
	}
}

// callsBack reports whether n calls a function that the input supplies. That may be one with input or output.
func (t *tracer) callsBack(n *ir.Node) bool {
	if n.Kind != ir.Call || !n.Src.Callee.Indirect {
		return false
	}
	pointer, ok := t.state.Eval(n.Src.Args[0])
	return ok && t.state.Outlives(pointer.Bits)
}

// forget drops the history of all that a write may change, where it is not known just what that is.
func (t *tracer) forget(a effects.Access, n *ir.Node) {
	var objects []uint64
	switch {
	case n.Kind == ir.Call && (n.Src.Callee.Opaque == "" || n.Src.Callee.Indirect && !t.callsBack(n)):
		return // the callee's own statements are traced
	case a.Form == effects.Anything:
		t.drop(func(unit uint64) bool { return unit < noAddress })
		return
	case a.Form == effects.Block:
		pointer, _ := t.state.Eval(a.Ref)
		objects = append(objects, pointer.Bits)
	default:
		if start, ok := t.state.Locate(a.Ref); ok {
			objects = append(objects, start)
		} else if a.Ref.Op == ir.OpVar && a.Var.Type.Kind == ir.Array && len(t.state.Elements(a.Var)) > 0 {
			delete(t.arrays, &t.state.Elements(a.Var)[0])
		}
	}
	for _, object := range objects {
		t.drop(func(unit uint64) bool { return unit < noAddress && interp.SameObject(unit, object) })
	}
}

func (t *tracer) drop(test func(unit uint64) bool) {
	t.steps += len(t.pages) / 16
	for page := range t.pages {
		if test(page * pageSize) {
			delete(t.pages, page)
		}
	}
	for _, l := range t.loops {
		for unit := range l.overwritten {
			if test(unit) {
				delete(l.overwritten, unit)
			}
		}
	}
}

// valuesOf returns what the units now hold.
func (t *tracer) valuesOf(place span) []uint64 {
	switch {
	case place.variable != nil:
		return []uint64{t.state.Value(place.variable).Bits}
	case place.elements != nil:
		return []uint64{place.elements[0]}
	}
	values := make([]uint64, place.size)
	for k := range values {
		value, _ := t.state.Peek(place.start + uint64(k))
		values[k] = uint64(value)
	}
	return values
}

func (t *tracer) historyOf(unit uint64) *history {
	page := t.pages[unit/pageSize]
	if page == nil {
		page = new([pageSize]history)
		t.pages[unit/pageSize] = page
	}
	return &page[unit%pageSize]
}

// commute reports whether the accesses at two moments are updates of one reduction.
func (t *tracer) commute(a, b moment) bool {
	return t.log[a].update != 0 && t.log[a].update == t.log[b].update
}

func (t *tracer) read(place span, access logged) {
	now := t.now()
	t.log = append(t.log, access)
	for unit := place.start; unit < place.start+uint64(place.size); unit++ {
		h := t.historyOf(unit)
		for _, l := range t.loops {
			t.confirm(l, unit)
			if h.changed && !t.commute(h.write, now) {
				t.check(l, Flow, h.write, now)
			}
			for _, write := range [...]moment{h.lastUpdate, h.firstUpdate} {
				if !t.commute(h.write, now) {
					t.check(l, Flow, write, now)
				}
			}
		}
		if h.firstRead == 0 {
			h.firstRead = now
		}
		h.lastRead = now
	}
}

// commit records a write that has just happened.
func (t *tracer) commit(w store) {
	if w.depth > t.state.Depth && w.variable != nil {
		return
	}
	now := t.now()
	t.log = append(t.log, w.access)
	for k, value := range t.valuesOf(w.span) {
		unit := w.start + uint64(k)
		h := t.historyOf(unit)
		changed := value != w.old[k]
		for _, l := range t.loops {
			for _, read := range [...]moment{h.firstRead, h.lastRead} {
				if changed && !t.commute(read, now) && l.iterationAt(h.write) < l.iterationAt(read) {
					t.check(l, Anti, read, now)
				}
			}
			t.overwrite(l, unit, h.write, now, changed && !t.commute(h.write, now))
		}
		next := history{write: now, changed: changed}
		if t.commute(h.write, now) {
			next.firstUpdate, next.lastUpdate = h.firstUpdate, h.lastUpdate
			if h.changed {
				next.lastUpdate = h.write
			}
			if next.firstUpdate == 0 {
				next.firstUpdate = next.lastUpdate
			}
		}
		*h = next
	}
}

// isInputOrOutput reports whether n uses something outside the program, or the hidden state of the system's libraries.
func isInputOrOutput(n *ir.Node) bool {
	if n.Kind != ir.Call {
		return n.Kind == ir.Read || n.Kind == ir.Write
	}
	if known := effects.Library(n.Src); known != nil {
		return known.Output && !endsProgram(n)
	}
	return callsOutside(n) && n.Src.Callee.OfSystem
}

// callsOutside reports whether n calls a function whose body is elsewhere, and which is not pure. That is an event.
func callsOutside(n *ir.Node) bool {
	return n.Kind == ir.Call && link.IsOutside(n.Src.Callee) && !n.Src.Callee.Pure
}
