package refute

import (
	"fmt"
	"strings"

	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/prove/gen"
)

// InputLines gives the input for a person to read. It is the JSON, but that a large array is described on a line of
// its own, by its elements that are not zero.
func (c *Counterexample) InputLines() []string {
	in := c.Difference.Input
	line, arrays := "input: "+in.String(), []string(nil)
	for i, v := range in.Func.Params {
		if arg := in.Args[i]; len(arg.Elements) > gen.MostElements && v.Type.Element().Kind < ir.Pointer {
			key := `"` + v.Name + `": `
			line = strings.Replace(line, key+arg.Text(v.Type), key+"…", 1)
			arrays = append(arrays, "  "+describeArray(v, arg))
		}
	}
	return append(wrapped(line), arrays...)
}

func describeArray(v *ir.Var, arg interp.Arg) string {
	const mostShown = 5
	var shown []string
	others := 0
	for at, bits := range arg.Elements {
		switch {
		case bits == 0:
		case len(shown) == mostShown:
			others++
		default:
			value := interp.Value{Type: v.Type.Element(), Bits: bits}
			shown = append(shown, fmt.Sprintf("%s%s = %s", v.Name, subscripts(at, arg.Extents), value))
		}
	}
	all := fmt.Sprintf("%s is all %s", v.Name, interp.Value{Type: v.Type.Element()})
	switch {
	case others > 0:
		return fmt.Sprintf("%s but for %s and %s that the JSON gives", all, strings.Join(shown, ", "), words.Count(others, "element"))
	case shown != nil:
		return all + " but for " + strings.Join(shown, ", ")
	}
	return all
}

// subscripts returns those of the element at a position, counted row by row.
func subscripts(at int, extents []int) string {
	if len(extents) == 0 {
		return ""
	}
	last := len(extents) - 1
	return fmt.Sprintf("%s[%d]", subscripts(at/extents[last], extents[:last]), at%extents[last])
}

// wrapped breaks a long line after its commas.
func wrapped(line string) []string {
	const width = 110
	lines := []string{""}
	for item := range strings.SplitAfterSeq(line, ", ") {
		if last := &lines[len(lines)-1]; *last != "" && len(*last)+len(item) > width {
			*last = strings.TrimRight(*last, " ")
			lines = append(lines, "    ")
		}
		lines[len(lines)-1] += item
	}
	return lines
}
