package interp

import (
	"strings"

	"transcheck/ir"
)

// This file turns reading and printing into events.

func (m *Machine) read(f *frame) uint64 {
	m.flush()
	dst := f.node().Dst
	given, ok := m.nextValue(dst.Type)
	if !ok {
		m.fault("read past the end of the input")
		return 0
	}
	v, ok := given.As(dst.Type)
	if !ok {
		m.fault("the input has %s where %s needs a value of type %s", given, dst, dst.Type)
		return 0
	}
	m.event(m.here(Event{Value: v}))
	return v.Bits
}

func (m *Machine) nextValue(t *ir.Type) (v Value, ok bool) {
	if m.reads < len(m.input.Read) {
		m.reads++
		return m.input.Read[m.reads-1], true
	}
	if m.options.Read != nil {
		v, ok = m.options.Read(t)
	}
	if ok && (m.options.Event == nil || m.options.KeepReads) {
		m.reads++
		m.input.Read = append(m.input.Read, v)
	}
	return v, ok
}

func (m *Machine) write(v Value) {
	e := m.here(Event{Value: v})
	if v.Type.IsFloat() {
		e.format = m.prog.Limits.FloatFormat
	}
	if len(m.line) > 0 {
		m.print(e.Printed(), false)
	} else {
		m.event(e)
	}
}

// longestLine bounds the text of an event, so that a run which never ends its line still has events.
const longestLine = 4096

func (m *Machine) print(text string, toStderr bool) {
	if text == "" {
		return
	}
	if toStderr != m.lineEvent.Stderr {
		m.flush()
	}
	m.lineEvent = m.here(Event{Stderr: toStderr})
	for text != "" && !m.stopped() {
		piece := text[:min(len(text), longestLine-len(m.line))]
		end := strings.IndexByte(piece, '\n')
		if end >= 0 {
			piece = piece[:end+1]
		}
		m.line = append(m.line, piece...)
		text = text[len(piece):]
		if end >= 0 || len(m.line) == longestLine {
			m.flush()
		}
	}
}

// flush makes an event of the text that has been printed since the last.
func (m *Machine) flush() {
	if len(m.line) > 0 {
		m.lineEvent.Text = string(m.line)
		m.event(m.lineEvent)
		m.line = m.line[:0]
	}
}

// here gives an event the place at which the run stands.
func (m *Machine) here(e Event) Event {
	f := m.current()
	e.Func, e.Node = f.fn.Func, f.node()
	return e
}

func (m *Machine) event(e Event) {
	const cellsPerEvent = 4
	switch {
	case m.options.Event == nil:
		m.result.Events = append(m.result.Events, e)
		m.reserve(cellsPerEvent + cellsFor(int64(len(e.Text))))
	case !m.options.Event(e):
		m.limit(Stopped, "the run was stopped")
	}
}
