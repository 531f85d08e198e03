package interp

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/internal/words"
	"transcheck/ir"
)

// FirstChange names the first part in which two complete runs end up otherwise; what is empty if there is none.
func FirstChange(a, b *Result) (what, was, is string) {
	in := a.input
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
		if x != b[at] && !(Value{Type: t, Bits: x}).Same(Value{Type: t, Bits: b[at]}) {
			return at
		}
	}
	return -1
}

func show(t *ir.Type, bits uint64) string {
	if t.Kind != ir.Pointer || bits == 0 {
		return Value{Type: t, Bits: bits}.String()
	}
	k, offset := Target(bits)
	return strings.TrimSuffix(fmt.Sprintf("a pointer to cell %d + %d", k, offset), " + 0")
}

func subscripts(extents []int, offset int) (text string) {
	for _, extent := range slices.Backward(extents) {
		text, offset = fmt.Sprintf("[%d]%s", offset%extent, text), offset/extent
	}
	return text
}

func cellName(in *Input, k, offset int) string {
	name := fmt.Sprintf("cell %d", k)
	for i, v := range in.Func.Params {
		switch {
		case v.Type.Kind != ir.Pointer || in.Args[i].Bits != PointerTo(k):
		case offset == 0:
			return "*" + v.Name
		default:
			return fmt.Sprintf("*(%s + %d)", v.Name, offset)
		}
	}
	return strings.TrimPrefix(fmt.Sprintf("value %d of %s", offset, name), "value 0 of ")
}

func describeCell(cell Cell) string {
	if cell.Gone {
		return "it is gone"
	}
	return "it is live, with " + words.Count(len(cell.Values), "value")
}
