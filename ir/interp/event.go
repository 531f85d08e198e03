package interp

import (
	"slices"
	"strconv"
	"strings"

	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/ir/libc"
)

// An Event is one execution of a `read` or a `write`, a line that C's library prints, or a call to a stub.
//
// Text is cut into events at each line end and before any other event, however many calls have printed it. So two
// runs print the same bytes just if their events are the same.
type Event struct {
	Func  *ir.Func
	Node  *ir.Node
	Value Value // that was read or written; its Type is nil for the other events

	Text   string // that was printed
	Stderr bool   // the text did not go to standard output

	Call *StubCall

	format string // of printf, by which Value is written; if empty, it is written as in a program
}

// A StubCall is what an outside or unmodelled function gets to see.
type StubCall struct {
	Callee *ir.Signature
	Args   []Value // a pointer or a structure is a digest of what it is, not an address
	Memory uint64  // a digest of all that the callee can reach
	Unset  int64   // how many of those bytes are unset

	targets []preview // by argument
}

// Same reports whether an observer who expects e is content with f. Two reads are the same whatever they read.
func (e Event) Same(f Event) bool {
	switch {
	case e.Call != nil || f.Call != nil:
		return e.Call.sameArguments(f.Call) && e.Call.Memory == f.Call.Memory && e.Call.Unset >= f.Call.Unset
	case e.Text != "" || f.Text != "":
		return e.Stderr == f.Stderr && e.Printed() == f.Printed()
	}
	return e.Node.Kind == f.Node.Kind && (e.Node.Kind == ir.Read || e.Value.Same(f.Value))
}

// MayBeSame reports whether f may differ from e only in bytes that e's run had left unset, which is no difference.
func (e Event) MayBeSame(f Event) bool {
	return e.Same(f) || e.Call.sameArguments(f.Call) && e.Call.Unset > f.Call.Unset
}

func (c *StubCall) sameArguments(d *StubCall) bool {
	return c != nil && d != nil && c.identity() == d.identity() && slices.EqualFunc(c.Args, d.Args, Value.Same)
}

func (c *StubCall) identity() string {
	switch {
	case c.Callee.Identity != "":
		return c.Callee.Identity
	case c.Callee.Indirect:
		return ""
	}
	return c.Callee.Name
}

// Printed returns the text that the event puts out, if any.
func (e Event) Printed() string {
	return string(e.AppendPrinted(nil))
}

// AppendPrinted appends that text.
func (e Event) AppendPrinted(b []byte) []byte {
	switch {
	case e.Text != "" || e.Node.Kind != ir.Write:
		return append(b, e.Text...)
	case e.format == "":
		b = e.Value.Append(b)
	default:
		b, _ = libc.ParseFormat(e.format).Append(b, []uint64{e.Value.Bits}, nil) // only a string or a width can fail
	}
	return append(b, '\n')
}

func (e Event) String() string {
	switch {
	case e.Call != nil:
		return "call " + e.Call.String()
	case e.Stderr:
		return "print " + strconv.Quote(e.Text) + " to stderr"
	case e.Text != "":
		return "print " + strconv.Quote(e.Text)
	case e.Node.Kind == ir.Read:
		return "read " + e.Value.String()
	}
	return "write " + e.Value.String()
}

func (c *StubCall) String() string {
	if c.Callee.Identity != "" {
		return "code that has no model (" + c.Callee.Opaque + ")"
	}
	var args []string
	for i, arg := range c.Args {
		args = append(args, c.targets[i].or(arg))
	}
	if c.Callee.Indirect {
		return args[0] + "(" + strings.Join(args[1:], ", ") + ")"
	}
	return c.Callee.Name + "(" + strings.Join(args, ", ") + ")"
}

// A preview shows a person where a pointer leads: to a function, or to some numbers. Nothing compares it.
type preview struct {
	name    string
	numbers []Value
	isCut   bool // more follow
}

func (m *Machine) preview(t *ir.Type, p uint64) (v preview) {
	const mostNumbers = 8
	if t.Kind != ir.Pointer {
		return v
	}
	if s := m.symbolAt(p); s != nil {
		return preview{name: s.name}
	}
	o := m.objectOf(p)
	if o == nil {
		return v
	}
	if o.readOnly {
		v.name = o.name
	}
	for at := offsetOf(p); o.elem != nil && o.start <= at && at < o.end && !v.isCut; {
		scalar := o.elem.ScalarAt(at % max(sizeOf(CellType(o.elem)), 1))
		if scalar == nil || scalar.Kind == ir.Pointer {
			v.isCut = true
			break
		}
		bits, tags := o.peek(at, sizeOf(scalar))
		v.isCut = tags&tagUnset != 0 || len(v.numbers) == mostNumbers
		if !v.isCut {
			v.numbers = append(v.numbers, Value{scalar, decode(scalar, bits)})
		}
		at += sizeOf(scalar)
	}
	return v
}

// or returns the preview as text, or else the argument.
func (v preview) or(arg Value) string {
	switch {
	case v.name != "":
		return v.name
	case len(v.numbers) == 0:
		return arg.String()
	case v.isCut:
		return "&[" + strings.Join(words.Strings(v.numbers), ", ") + ", …]"
	}
	return "&[" + strings.Join(words.Strings(v.numbers), ", ") + "]"
}
