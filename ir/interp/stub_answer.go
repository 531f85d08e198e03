package interp

import (
	"fmt"

	"transcheck/ir"
)

// An Answer is an integer that one call of a furnishing stub gives, in place of what the seed would choose.
type Answer struct {
	Call int // the calls of stubs are counted from 1
	// Size is 0 if the integer is the call's result. A result that is a pointer is null just if the integer is 0.
	// Otherwise the call stores so many bytes at an Offset from one of its [State.StubPointers].
	Size    int64
	Pointer int
	Offset  int64
	Value   int64
}

var answerKinds = map[int64]ir.Kind{1: ir.U8, 2: ir.U16, 4: ir.U32, 8: ir.U64}

// answeredResult returns the result that the input gives for the present call, if it gives one.
func (m *Machine) answeredResult() (value int64, found bool) {
	for _, a := range m.input.Answers {
		if a.Call == m.stubCalls && a.Size == 0 {
			value, found = a.Value, true
		}
	}
	return value, found
}

// answerAs returns an answer as a scalar of some type; zero if that cannot hold it.
func answerAs(t *ir.Type, answer int64) uint64 {
	if answer == 0 || t.IsInteger() && !t.Fits(answer) {
		return 0
	}
	return smallValue(t, uint64(answer))
}

// storeAnswers makes the stores that the input gives for the present call.
func (m *Machine) storeAnswers() {
	for _, a := range m.input.Answers {
		if a.Call != m.stubCalls || a.Size == 0 || a.Pointer >= len(m.stubPointers) {
			continue
		}
		p := m.stubPointers[a.Pointer]
		if o := m.objectOf(p); o != nil {
			m.setNumber(o, offsetOf(p)+a.Offset, ir.Basic(answerKinds[a.Size]), uint64(a.Value))
		}
	}
}

// StubCalls returns how many calls of furnishing stubs the run has made.
func (s *State) StubCalls() int { return s.machine.stubCalls }

// StubPointers returns the pointers by which the last of those calls could store: one for each argument, which is 0 if
// that is no pointer, and then one to each object that it has made.
func (s *State) StubPointers() []uint64 { return s.machine.stubPointers }

func (a Answer) appendJSON(b []byte) []byte {
	if a.Size == 0 {
		return fmt.Appendf(b, `{"call": %d, "value": %d}`, a.Call, a.Value)
	}
	return fmt.Appendf(b, `{"call": %d, "pointer": %d, "offset": %d, "size": %d, "value": %d}`, a.Call, a.Pointer, a.Offset, a.Size, a.Value)
}

func (p *inputParser) answer(it item) Answer {
	fields := p.fields(it, "an answer", "call", "pointer", "offset", "size", "value")
	number := func(name string, t *ir.Type) int64 {
		if fields[name].pos == 0 {
			return 0
		}
		return int64(p.value(fields[name], t))
	}
	a := Answer{
		Call: int(number("call", ir.Int32Type)), Pointer: int(number("pointer", ir.Int32Type)), Offset: number("offset", ir.Int32Type),
		Size: number("size", ir.Int32Type), Value: number("value", ir.IntType),
	}
	if _, isSize := answerKinds[a.Size]; a.Call < 1 || a.Pointer < 0 || a.Size != 0 && !isSize {
		p.failf(it.pos, "an answer needs a call from 1 on, and for a store a pointer from 0 on and a size of 1, 2, 4 or 8")
	}
	return a
}
