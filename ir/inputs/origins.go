package inputs

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/interp"
)

// This file follows a run, and keeps for each value the parts of the input from which it was computed: dynamic taint
// analysis. The result only guides a search, so it may be wrong. It keeps a few origins of each value. A constant
// takes those of a test just before it, and the stores of C's library are ignored.

const mostOrigins = 6

// An origin is a scalar of the input, or one that a stub has made up, with the value that the run has read from it.
type origin struct {
	slot   Slot
	answer interp.Answer // if its Call is not 0, this says where the scalar is, and slot has only its type
	value  uint64
}

// union returns the origins of both lists, those of the first in front. It changes neither.
func union(first, second []origin) []origin {
	if len(first) == 0 {
		return second
	}
	all := slices.Clip(first)
	for _, o := range second {
		if len(all) < mostOrigins && !slices.Contains(all, o) {
			all = append(all, o)
		}
	}
	return all
}

// A flow is a value on its way to a place. A structure is known by the address from which it is copied.
type flow struct {
	origins []origin
	from    uint64
}

// A record is what a run has put at an address, and at which step.
type record struct {
	flow
	step int
	to   uint64 // the address of the copy of a structure
	size int64
}

// A stubStore says that a call of a stub could store into an object.
type stubStore struct {
	answer  interp.Answer
	pointer uint64
	step    int
}

// An activation is a call that is under way.
type activation struct {
	vars map[*ir.Var][]origin // of the variables without an address; an array has those of its last stores
	call *ir.Node             // that it is making, if any
}

type originTracker struct {
	input *interp.Input
	state *interp.State

	stack   []activation
	stored  map[uint64]record    // scalars, by address
	copied  map[uint64]record    // the last structure that was copied into each object, by its start
	stubbed map[uint64]stubStore // by the object's start
	layouts map[*ir.Type]map[int64]int

	passed    []flow // the arguments of the last call
	returned  flow
	stubCalls int
	// last has the origins of all that the last node used, its addresses included.
	last []origin
	// tested has those of the last condition, which was at the step testedAt.
	tested   []origin
	testedAt int
}

func newOriginTracker(in *interp.Input, layouts map[*ir.Type]map[int64]int) *originTracker {
	return &originTracker{
		input: in, layouts: layouts,
		stored: map[uint64]record{}, copied: map[uint64]record{}, stubbed: map[uint64]stubStore{},
	}
}

// observe notes how the run has come to a node, and what that is about to do.
func (t *originTracker) observe(s *interp.State) {
	t.state = s
	if s.Depth >= len(t.stack) {
		t.enter()
	}
	t.stack = t.stack[:s.Depth+1]
	if call := t.stack[s.Depth].call; call != nil {
		t.stack[s.Depth].call = nil
		t.finish(call)
	}
	switch n := s.Node; n.Kind {
	case ir.Assign:
		value := t.flowOf(n.Src)
		t.last = union(value.origins, t.ofAddress(n.Dst))
		t.store(n.Dst, value)
	case ir.Call:
		t.start(n)
	case ir.Return:
		if n.Src != nil {
			t.returned = t.flowOf(n.Src)
			t.last = t.returned.origins
		}
	case ir.Cond:
		t.last = t.of(n.Src)
		t.tested, t.testedAt = t.last, s.Steps
	case ir.Declare, ir.Write:
		t.last = t.of(n.Src)
	}
}

// enter gives the parameters of a new call their origins.
func (t *originTracker) enter() {
	s := t.state
	for len(t.stack) <= s.Depth {
		t.stack = append(t.stack, activation{vars: map[*ir.Var][]origin{}})
	}
	for i, v := range s.Func.Params {
		switch {
		case s.Depth > 0 && i < len(t.passed):
			t.store(v.Ref, t.passed[i])
		case s.Depth > 0:
		case v.Type.IsScalar():
			t.store(v.Ref, flow{origins: []origin{{slot: Slot{Type: v.Type, list: i, at: -1}, value: t.input.Args[i].Bits}}})
		}
	}
}

// start notes the arguments of a call. A function without a body is taken to compute its result from them.
func (t *originTracker) start(n *ir.Node) {
	t.stack[t.state.Depth].call = n
	t.passed, t.last = t.passed[:0], nil
	for _, arg := range n.Src.Args {
		value := t.flowOf(arg)
		t.passed = append(t.passed, value)
		t.last = union(t.last, value.origins)
		if n.Src.Callee.Library && arg.Type.Kind == ir.Pointer {
			if p, ok := t.state.Eval(arg); ok {
				t.last = union(t.ofString(p.Bits), t.last)
			}
		}
	}
	if n.Src.Callee.Indirect {
		t.passed = t.passed[1:]
	}
	t.returned = flow{origins: t.last}
}

// ofString returns the origins of the first bytes at an address.
func (t *originTracker) ofString(address uint64) (origins []origin) {
	for k := range uint64(3) {
		value, isSet := t.state.Peek(address + k)
		if !isSet {
			break
		}
		origins = union(origins, t.at(address+k, interp.Value{Type: ir.Basic(ir.U8), Bits: uint64(value)}, t.state.Steps+1))
	}
	return origins
}

// finish notes the result of a call, and what a stub may have stored.
func (t *originTracker) finish(call *ir.Node) {
	s := t.state
	if s.StubCalls() > t.stubCalls {
		t.stubCalls = s.StubCalls()
		pointers := s.StubPointers()
		for k, p := range pointers {
			t.stubbed[interp.StartOf(p)] = stubStore{interp.Answer{Call: t.stubCalls, Pointer: k}, p, s.Steps}
		}
		t.returned = flow{}
		if made := len(t.passed); call.Dst != nil && call.Dst.Type.IsScalar() {
			result := origin{slot: Slot{Type: call.Dst.Type}, answer: interp.Answer{Call: t.stubCalls}, value: s.Value(call.Dst.Var).Bits}
			t.returned.origins = []origin{result}
		} else if made < len(pointers) {
			t.returned.from = pointers[made]
		}
	}
	if call.Dst != nil {
		t.store(call.Dst, t.returned)
	}
}

func (t *originTracker) flowOf(e *ir.Expr) flow {
	if e.Type != nil && e.Type.Kind == ir.Struct && e.Op.IsPlace() {
		from, _ := t.state.Locate(e)
		return flow{origins: t.ofAddress(e), from: from}
	}
	if e.Op == ir.OpConst && t.state.Steps-t.testedAt <= 2 && t.state.Node.Kind != ir.Call {
		return flow{origins: t.tested}
	}
	return flow{origins: t.of(e)}
}

func (t *originTracker) store(place *ir.Expr, value flow) {
	vars := t.stack[t.state.Depth].vars
	address, hasAddress := t.state.Locate(place)
	switch {
	case hasAddress && place.Type.IsScalar():
		t.stored[address] = record{flow: value, step: t.state.Steps + 1}
	case hasAddress:
		t.copied[interp.StartOf(address)] = record{flow: value, step: t.state.Steps + 1, to: address, size: sizeOf(place.Type)}
	case place.Op == ir.OpVar:
		vars[place.Var] = value.origins
	case place.Root() != nil:
		vars[place.Root()] = union(value.origins, vars[place.Root()])
	}
}

// of returns the origins of an expression's value. Those of a load come before those of its address.
func (t *originTracker) of(e *ir.Expr) (origins []origin) {
	switch {
	case e == nil:
		return nil
	case e.Op == ir.OpAddr:
		return t.ofAddress(e.Args[0])
	case !e.Op.IsPlace():
		for _, arg := range e.Args {
			origins = union(origins, t.of(arg))
		}
		return origins
	case !e.Type.IsScalar():
		return nil
	}
	if address, ok := t.state.Locate(e); ok {
		if value, ok := t.state.Eval(e); ok {
			origins = t.at(address, value, t.state.Steps+1)
		}
	} else if root := e.Root(); root != nil {
		origins = t.stack[t.state.Depth].vars[root]
	}
	return union(origins, t.ofAddress(e))
}

// ofAddress returns the origins of a place's subscripts, and of the pointer by which it is reached if that is null.
func (t *originTracker) ofAddress(place *ir.Expr) (origins []origin) {
	if place.Op == ir.OpVar || !place.Op.IsPlace() {
		return nil
	}
	for _, subscript := range place.Args[1:] {
		origins = union(origins, t.of(subscript))
	}
	base := place.Args[0]
	if base.Type.Kind != ir.Pointer {
		return union(origins, t.ofAddress(base))
	}
	for _, o := range t.of(base) {
		if o.slot.Type.Kind != ir.Pointer || o.value == 0 {
			origins = union(origins, []origin{o})
		}
	}
	return origins
}

// at returns the origins of the value that an address held before some step.
func (t *originTracker) at(address uint64, value interp.Value, before int) []origin {
	last, start := t.stored[address], interp.StartOf(address)
	if last.step > before {
		last = record{}
	}
	if c := t.copied[start]; c.step > last.step && c.step <= before && address-c.to < uint64(c.size) {
		last = record{step: c.step, flow: flow{origins: union(t.at(c.from+address-c.to, value, c.step-1), c.origins)}}
	}
	if last.step == 0 {
		last.origins = t.inInput(address)
	}
	stub, isStubbed := t.stubbed[start]
	if !isStubbed || stub.step < last.step || !value.Type.IsInteger() || address < stub.pointer {
		return last.origins
	}
	stub.answer.Offset, stub.answer.Size = int64(address-stub.pointer), sizeOf(value.Type)
	made := origin{slot: Slot{Type: value.Type}, answer: stub.answer, value: value.Bits}
	if last.step == 0 {
		return union(last.origins, []origin{made})
	}
	return union([]origin{made}, last.origins)
}

// inInput returns the scalar of the input that lies at an address, if there is one.
func (t *originTracker) inInput(address uint64) []origin {
	list, offset, found := t.state.InInput(address)
	elem, values := listOf(t.input, list)
	if !found || len(values) == 0 || sizeOf(elem) == 0 {
		return nil
	}
	if t.layouts[elem] == nil {
		t.layouts[elem] = map[int64]int{}
		for at := range elem.Scalars() {
			t.layouts[elem][at] = len(t.layouts[elem])
		}
	}
	layout := t.layouts[elem]
	at, isScalar := layout[offset%sizeOf(elem)]
	at += int(offset/sizeOf(elem)) * len(layout)
	if !isScalar || at < 0 || at >= len(values) {
		return nil
	}
	return []origin{{slot: Slot{Type: typeAt(elem, offset%sizeOf(elem)), elem: elem, list: list, at: at}, value: values[at]}}
}

// typeAt returns the type of the scalar that starts at an offset in a value.
func typeAt(t *ir.Type, offset int64) *ir.Type {
	if t.Kind == ir.Array {
		return typeAt(t.Elem, offset%sizeOf(t.Elem))
	}
	for _, f := range t.Fields {
		if f.Offset <= offset && offset < f.Offset+sizeOf(f.Type) {
			return typeAt(f.Type, offset-f.Offset)
		}
	}
	return t
}
