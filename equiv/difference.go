package equiv

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// A Kind is the way in which two runs differ.
type Kind uint8

// The kinds of difference.
const (
	Events  Kind = iota + 1 // their reads and writes diverge
	Faults                  // the new program faults
	RunsOn                  // the new program goes on, with no event, long after the original has ended
	Outcome                 // the result, an array or a cell ends up otherwise
)

// A Difference is an input on which the new program is not correct, and the first thing that shows it.
type Difference struct {
	Input *interp.Input
	Kind  Kind
	Runs  [2]*interp.Result // without their events
	// Agreed is the number of events that the runs share, and Next is the one after them: nil if a run has no more.
	Agreed int
	Next   [2]*interp.Event
	// Cause, if not empty, is a rule of the programs' own language that the new one breaks, and its graph does not.
	Cause string

	files [2]string
}

// Lines says what differs, for a person to read.
func (d *Difference) Lines() []string {
	if d.Cause != "" {
		return []string{"the new program goes wrong: " + d.Cause}
	}
	var lines []string
	switch d.Kind {
	case Events:
		lines = []string{fmt.Sprintf("event %d differs:", d.Agreed+1), "  " + d.next(Old), "  " + d.next(New)}
	case Faults, RunsOn:
		lines = []string{"the new program goes wrong:", "  " + d.next(Old), "  " + d.next(New)}
	case Outcome:
		what, was, is := firstChange(d.Input, d.Runs[Old], d.Runs[New])
		lines = []string{what + " differs:", "  " + d.files[Old] + ": " + was, "  " + d.files[New] + ": " + is}
	}
	if d.Runs[Old].Status != interp.OK {
		lines = append(lines, fmt.Sprintf("the original was still reading or writing after %d steps", d.Runs[Old].Steps))
	}
	return lines
}

// next says what one side does after the events that agree.
func (d *Difference) next(side int) string {
	switch run, file := d.Runs[side], d.files[side]; {
	case d.Next[side] != nil:
		return fmt.Sprintf("%s:%d: %s", file, d.Next[side].Node.Line, d.Next[side])
	case run.Status == interp.OK:
		return fmt.Sprintf("%s: ends after %s", file, words.Count(run.Steps, "step"))
	case run.Status == interp.Fault:
		return fmt.Sprintf("%s:%d: faults: %s", file, run.Node.Line, run.Cause)
	default:
		return fmt.Sprintf("%s:%d: is still running after %d steps", file, run.Node.Line, run.Steps)
	}
}

// firstChange names the first part in which two complete runs end up otherwise; what is empty if there is none.
func firstChange(in *interp.Input, a, b *interp.Result) (what, was, is string) {
	if a.Value.Type != nil && !a.Value.Same(b.Value) {
		return "the result", show(a.Value.Type, a.Value.Bits), show(b.Value.Type, b.Value.Bits)
	}
	for i, array := range a.Arrays {
		param, other := in.Func.Params[i], b.Arrays[i].Elements
		t := param.Type.Element()
		if !slices.Equal(array.Extents, b.Arrays[i].Extents) {
			return "the shape of " + param.Name, fmt.Sprint(array.Extents), fmt.Sprint(b.Arrays[i].Extents)
		}
		if at := mismatch(t, array.Elements, other); at >= 0 {
			return param.Name + subscripts(array.Extents, at), show(t, array.Elements[at]), show(t, other[at])
		}
	}
	for k, cell := range a.Cells { // pointers that agree so far lead to as many cells
		other := b.Cells[k]
		if cell.Gone != other.Gone || cell.Heap != other.Heap || len(cell.Values) != len(other.Values) {
			return cellName(in, k, 0), describeCell(cell), describeCell(other)
		}
		if at := mismatch(cell.Type, cell.Values, other.Values); at >= 0 {
			return cellName(in, k, at), show(cell.Type, cell.Values[at]), show(cell.Type, other.Values[at])
		}
	}
	return "", "", ""
}

func mismatch(t *ir.Type, a, b []uint64) int {
	for at, x := range a {
		if x != b[at] && !(interp.Value{Type: t, Bits: x}).Same(interp.Value{Type: t, Bits: b[at]}) {
			return at
		}
	}
	return -1
}

func show(t *ir.Type, bits uint64) string {
	if t.Kind != ir.Pointer || bits == 0 {
		return interp.Value{Type: t, Bits: bits}.String()
	}
	k, offset := interp.Target(bits)
	return strings.TrimSuffix(fmt.Sprintf("a pointer to cell %d + %d", k, offset), " + 0")
}

func subscripts(extents []int, offset int) (text string) {
	for _, extent := range slices.Backward(extents) {
		text, offset = fmt.Sprintf("[%d]%s", offset%extent, text), offset/extent
	}
	return text
}

func cellName(in *interp.Input, k, offset int) string {
	name := fmt.Sprintf("cell %d", k)
	for i, v := range in.Func.Params {
		switch {
		case v.Type.Kind != ir.Pointer || in.Args[i].Bits != interp.PointerTo(k):
		case offset == 0:
			return "*" + v.Name
		default:
			return fmt.Sprintf("*(%s + %d)", v.Name, offset)
		}
	}
	return strings.TrimPrefix(fmt.Sprintf("value %d of %s", offset, name), "value 0 of ")
}

func describeCell(cell interp.Cell) string {
	if cell.Gone {
		return "it is gone"
	}
	return "it is live, with " + words.Count(len(cell.Values), "value")
}
