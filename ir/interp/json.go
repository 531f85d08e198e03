package interp

import (
	"encoding/json"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"transcheck/ir"
)

// MarshalJSON writes v as a number or a bool; a float that JSON cannot hold as "NaN", "+Inf" or "-Inf"; and a
// pointer as null or {"cell": k}, with an "offset" unless that is zero.
func (v Value) MarshalJSON() ([]byte, error) { return encoder{}.value(nil, v), nil }

// An encoder appends JSON for values whose pointers lead to some cells.
type encoder struct {
	cells   []Cell
	numbers []int // by cell, its place in the list "cells"
}

func newEncoder(cells []Cell) encoder {
	enc := encoder{cells, make([]int, len(cells))}
	listed := 0
	for k, cell := range cells {
		enc.numbers[k] = listed
		if cell.isListed() {
			listed++
		}
	}
	return enc
}

// isListed reports whether JSON knows the cell by its place in "cells", and not by a name.
func (c *Cell) isListed() bool { return c.Global == "" && c.Func == "" }

func (enc encoder) value(b []byte, v Value) []byte {
	switch {
	case v.Type == nil, v.Type.Kind == ir.Pointer && v.Bits == 0:
		return append(b, "null"...)
	case v.Type.Kind == ir.Pointer:
		return enc.pointer(b, CellType(v.Type.Elem), v.Bits)
	case !v.isFinite():
		return strconv.AppendQuote(b, v.String())
	}
	return v.Append(b)
}

func (enc encoder) pointer(b []byte, elem *ir.Type, p uint64) []byte {
	k, offset := Target(p)
	cell, number := Cell{Type: elem}, k
	if k < len(enc.cells) {
		cell, number = enc.cells[k], enc.numbers[k]
	}
	switch {
	case cell.Func != "":
		return append(appendString(append(b, `{"func": `...), cell.Func), '}')
	case cell.Global != "":
		b = appendString(append(b, `{"global": `...), cell.Global)
	default:
		b = fmt.Appendf(b, `{"cell": %d`, number)
		if !cell.Gone && typeName(cell.Type) != typeName(elem) {
			b = appendString(append(b, `, "type": `...), typeName(cell.Type))
		}
	}
	size := sizeOf(cell.Type)
	whole := roundDown(int64(offset), size)
	if whole != 0 {
		b = fmt.Appendf(b, `, "offset": %d`, whole/size)
	}
	if whole != int64(offset) {
		b = fmt.Appendf(b, `, "byte": %d`, int64(offset)-whole)
	}
	return append(b, '}')
}

// typeName names the type of a cell's elements. What a pointer leads to is named without its extents.
func typeName(t *ir.Type) string {
	if t.Kind == ir.Pointer && t.Elem != nil {
		return "*" + typeName(t.Elem.Element())
	}
	return t.String()
}

// appendList appends count items between the two characters of brackets.
func appendList(b []byte, brackets string, count int, item func(b []byte, i int) []byte) []byte {
	b = append(b, brackets[0])
	for i := range count {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = item(b, i)
	}
	return append(b, brackets[1])
}

func appendString(b []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // no string fails
	return append(b, quoted...)
}

func appendKey(b []byte, key string) []byte { return append(appendString(b, key), ": "...) }

// A sequence hands out the scalars of a cell or an argument. Those that it lacks are zero.
type sequence struct {
	values []uint64
	unset  []bool
	next   int
}

// element appends the next value of type t: a structure as an object, and an array within it as a list.
func (enc encoder) element(b []byte, t *ir.Type, from *sequence) []byte {
	switch t.Kind {
	case ir.Struct:
		return appendList(b, "{}", len(t.Fields), func(b []byte, i int) []byte {
			return enc.element(appendKey(b, t.Fields[i].Name), t.Fields[i].Type, from)
		})
	case ir.Array:
		return appendList(b, "[]", int(sizeOf(t)/max(sizeOf(t.Elem), 1)), func(b []byte, _ int) []byte {
			return enc.element(b, t.Elem, from)
		})
	}
	at := from.next
	from.next++
	switch {
	case at >= len(from.values):
		return enc.value(b, Value{Type: t})
	case from.unset != nil && from.unset[at]:
		return append(b, `"unset"`...)
	}
	return enc.value(b, Value{t, from.values[at]})
}

// nested appends an array as lists of lists. An array without elements may still have a vast extent, so past
// a few rows it is written as one empty list.
func (enc encoder) nested(b []byte, t *ir.Type, extents []int, from *sequence) []byte {
	const mostEmptyRows = 1000
	if len(extents) == 0 {
		return enc.element(b, t, from)
	}
	rows := extents[0]
	if len(from.values) == 0 && rows > mostEmptyRows {
		rows = 0
	}
	return appendList(b, "[]", rows, func(b []byte, _ int) []byte { return enc.nested(b, t, extents[1:], from) })
}

func (enc encoder) argument(b []byte, t *ir.Type, arg Arg) []byte {
	switch {
	case t.IsScalar():
		return enc.value(b, Value{t, arg.Bits})
	case t.Kind == ir.Array && arg.Extents == nil:
		return append(b, "[]"...)
	}
	return enc.nested(b, t.Element(), arg.Extents, &sequence{values: arg.Elements})
}

// Text returns the JSON of an argument of type t.
func (arg Arg) Text(t *ir.Type) string { return string(encoder{}.argument(nil, t, arg)) }

// cell appends a variable as its value, and any other cell as a list: of rows, if it has them and they are whole.
func (enc encoder) cell(b []byte, cell Cell) []byte {
	if cell.Gone {
		return append(b, `"gone"`...)
	}
	if len(cell.Values) == 0 {
		return append(b, "[]"...)
	}
	each := len(ScalarTypes(cell.Type))
	count, row := (len(cell.Values)+each-1)/each, 1
	for _, extent := range cell.Rows {
		row *= extent
	}
	var extents []int
	switch {
	case !cell.Heap && cell.Rows == nil && count == 1:
	case row > 0 && count%row == 0:
		extents = append([]int{count / row}, cell.Rows...)
	default:
		extents = []int{count}
	}
	return enc.nested(b, cell.Type, extents, &sequence{values: cell.Values, unset: cell.Unset})
}

// memory appends the fields "cells" and "globals", unless they are empty.
func (enc encoder) memory(b []byte) []byte {
	var listed, globals []Cell
	for _, cell := range enc.cells {
		if cell.isListed() {
			listed = append(listed, cell)
		} else if len(cell.Values) > 0 {
			globals = append(globals, cell)
		}
	}
	if listed != nil {
		b = appendList(append(b, `, "cells": `...), "[]", len(listed), func(b []byte, k int) []byte { return enc.cell(b, listed[k]) })
	}
	if globals != nil {
		b = appendList(append(b, `, "globals": `...), "{}", len(globals), func(b []byte, k int) []byte {
			return enc.cell(appendKey(b, globals[k].Global), globals[k])
		})
	}
	return b
}

// String returns the input as one line of the JSON that [ParseInput] reads.
func (in *Input) String() string {
	enc, params := newEncoder(in.Cells), in.Func.Params
	b := appendString([]byte(`{"func": `), in.Func.Name)
	b = appendList(append(b, `, "args": `...), "{}", len(params), func(b []byte, i int) []byte {
		return enc.argument(appendKey(b, params[i].Name), params[i].Type, in.Args[i])
	})
	b = appendList(append(enc.memory(b), `, "read": `...), "[]", len(in.Read), func(b []byte, i int) []byte {
		return enc.value(b, in.Read[i])
	})
	if in.Shared {
		b = append(b, `, "shared": true`...)
	}
	if in.Stubs {
		b = append(b, `, "stubs": true`...)
	}
	if in.Schedule != InOrder {
		b = fmt.Appendf(b, `, "schedule": %q`, in.Schedule)
	}
	if in.Stubs && in.Seed != 0 {
		b = fmt.Appendf(b, `, "seed": %d`, in.Seed)
	}
	if len(in.Answers) > 0 {
		b = appendList(append(b, `, "answers": `...), "[]", len(in.Answers), func(b []byte, i int) []byte { return in.Answers[i].appendJSON(b) })
	}
	if in.ExitAt > 0 {
		b = fmt.Appendf(b, `, "exit_at": %d`, in.ExitAt)
	}
	return string(append(b, '}'))
}

// MarshalJSON writes what [ParseInput] reads.
func (in *Input) MarshalJSON() ([]byte, error) { return []byte(in.String()), nil }

// FinalArrays yields the name of each array parameter, and the JSON of what it holds at the end. In a program that
// subscripts pointers, as C does, a pointer to the start of a list counts as an array.
func (r *Result) FinalArrays() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		enc, in := newEncoder(r.Cells), r.memory.input
		for i, v := range in.Func.Params {
			var text []byte
			switch k, offset := Target(in.Args[i].Bits); {
			case r.Arrays != nil && r.Arrays[i].Extents != nil:
				text = enc.argument(nil, v.Type, r.Arrays[i])
			case v.Type.Kind == ir.Pointer && k >= 0 && k < len(r.Cells) && offset == 0 && r.Cells[k].Heap && r.memory.subscriptsPointers():
				text = enc.cell(nil, r.Cells[k])
			}
			if text != nil && !yield(v.Name, string(text)) {
				return
			}
		}
	}
}

// ResultText returns the result as `run` shows it, or "" if there is none.
func (r *Result) ResultText() string {
	switch {
	case r.Value.Type == nil || r.ResultUnset:
		return ""
	case r.Value.Type.Kind == ir.Struct:
		return string(r.appendResult(nil))
	}
	return r.Value.String()
}

func (r *Result) appendResult(b []byte) []byte {
	enc := newEncoder(r.Cells)
	switch k, _ := Target(r.Value.Bits); {
	case r.ResultUnset:
		return append(b, `"unset"`...)
	case r.Value.Type != nil && r.Value.Type.Kind == ir.Struct:
		return enc.cell(b, r.Cells[k])
	}
	return enc.value(b, r.Value)
}

// appendCall appends a call to a stub that came after so many items of output. "sees" sums up all that it can reach.
func appendCall(b []byte, call *StubCall, after int) []byte {
	seen := mix(call.Memory, uint64(call.Unset))
	for _, arg := range call.Args {
		seen = mix(seen, canonical(arg.Bits))
	}
	return fmt.Appendf(appendString(append(b, `{"call": `...), call.String()), `, "after": %d, "sees": "%016x"}`, after, seen)
}

// MarshalJSON writes the fields status, output, result, arrays and steps; cells, globals, calls, stderr and exit, if there
// are any; and unless the status is ok, cause, func and node. A line that C's library has printed is a string.
func (r *Result) MarshalJSON() ([]byte, error) {
	var output, calls, arrays []string
	var stderr strings.Builder
	for _, e := range r.Events {
		switch {
		case e.Stderr:
			stderr.WriteString(e.Text)
		case e.Text != "":
			output = append(output, string(appendString(nil, e.Text)))
		case e.Call != nil:
			calls = append(calls, string(appendCall(nil, e.Call, len(output))))
		case e.Node.Kind == ir.Write:
			output = append(output, string(encoder{}.value(nil, e.Value)))
		}
	}
	for name, text := range r.FinalArrays() {
		arrays = append(arrays, string(appendKey(nil, name))+text)
	}
	b := fmt.Appendf(nil, `{"status": "%s", "output": [%s], "result": `, r.Status, strings.Join(output, ", "))
	b = fmt.Appendf(r.appendResult(b), `, "arrays": {%s}`, strings.Join(arrays, ", "))
	b = fmt.Appendf(newEncoder(r.Cells).memory(b), `, "steps": %d`, r.Steps)
	if len(calls) > 0 {
		b = fmt.Appendf(b, `, "calls": [%s]`, strings.Join(calls, ", "))
	}
	if stderr.Len() > 0 {
		b = appendString(append(b, `, "stderr": `...), stderr.String())
	}
	switch {
	case r.Ending == Exited:
		b = fmt.Appendf(b, `, "exit": %d`, r.ExitStatus)
	case r.Ending == Returned && r.Status == OK && r.memory.input.Func.Name == "main" && r.Value.Type == ir.Int32Type:
		b = fmt.Appendf(b, `, "exit": %d`, r.Value.Bits&0xff)
	case r.Ending == Aborted:
		b = append(b, `, "exit": "abort"`...)
	}
	if r.Status != OK {
		b = appendString(append(b, `, "cause": `...), r.Cause)
	}
	if r.Node != nil {
		b = appendString(append(b, `, "func": `...), r.Func.Name)
		b = appendString(append(b, `, "node": `...), r.Node.Name())
	}
	return append(b, '}'), nil
}
