package emit

import (
	"fmt"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// This file writes the part of a self-checking main that sets up the memory of a run, and compares it afterwards.

func cellName(k int) string { return fmt.Sprint("tc_cell", k) }

// A column is the scalars that have one offset in each element of a cell.
type column struct {
	name   string // for its table
	t      *ir.Type
	place  string // the scalar of element i
	values []uint64
	unset  []uint64 // 1 for each value that is unset
}

// columns splits the values of a cell, to which a pointer with a name leads.
func (w *program) columns(name string, cell interp.Cell) (columns []column) {
	size, _ := cell.Type.Size()
	for offset, t := range cell.Type.Scalars() {
		place := fmt.Sprintf("*(%s)((char *)%s + i * %d + %d)", w.declaration(ir.PointerTo(t), ""), name, size, offset)
		columns = append(columns, column{name: fmt.Sprint(name, "_", offset), t: t, place: place})
	}
	for i, bits := range cell.Values {
		c := &columns[i%len(columns)]
		c.values = append(c.values, bits)
		if cell.Unset != nil && cell.Unset[i] {
			c.unset = append(c.unset, 1)
		} else {
			c.unset = append(c.unset, 0)
		}
	}
	return columns
}

// compare checks the numbers that some memory holds at the end of a run.
func (w *program) compare(name string, cell interp.Cell) {
	for _, c := range w.columns(name, cell) {
		if c.t.Kind == ir.Pointer {
			continue
		}
		w.table(c.name+"_after", func(int) *ir.Type { return c.t }, c.values)
		test := w.bits(c.t, csyntax.Expr{Text: c.place, Precedence: csyntax.PrecUnary}) + " == " + c.name + "_after[i]"
		if cell.Unset != nil {
			w.table(c.name+"_unset", func(int) *ir.Type { return ir.BoolType }, c.unset)
			test = c.name + "_unset[i] || " + test
		}
		fmt.Fprintf(&w.out, "    for (long i = 0; i < %d; i++) tc_expect(%s, \"%s\");\n", len(c.values), test, name)
	}
}

// arguments declares the cells and arguments of a run, and returns the arguments.
func (w *program) arguments(in *interp.Input) []string {
	for k, cell := range in.Cells {
		w.reserve(cellName(k), cell)
	}
	for k, cell := range in.Cells {
		if cell.Func == "" {
			w.fill(cellName(k), cell)
		}
	}
	args := make([]string, len(in.Args))
	for i, v := range in.Func.Params {
		name, cell := fmt.Sprint("tc_argument", i+1), interp.Cell{Type: v.Type.Element(), Values: in.Args[i].Elements}
		args[i] = name
		if v.Type.Kind != ir.Array {
			args[i] = "*(" + w.declaration(ir.PointerTo(declaredType(v.Type)), "") + ")" + name
		}
		if v.Type.IsScalar() {
			cell = interp.Cell{Type: declaredType(v.Type), Values: []uint64{in.Args[i].Bits}}
		}
		w.reserve(name, cell)
		w.fill(name, cell)
	}
	return args
}

// reserve declares a pointer to the memory of a cell. Allocated memory has room to spare, so that it is never null.
func (w *program) reserve(name string, cell interp.Cell) {
	var memory string
	if cell.Func != "" {
		memory = "(void *)" + w.funcs[w.source.Func(cell.Func).Signature]
	} else if g := w.source.Global(cell.Global); g != nil && g.Var.Type.Kind == ir.Array {
		memory = "(void *)" + w.global(g).Text
	} else if g != nil {
		memory = "(void *)&" + w.global(g).Text
	} else {
		w.declareLibrary("calloc")
		size, _ := cell.Type.Size()
		memory = fmt.Sprintf("calloc(%d, %d)", len(cell.Values)+1, size)
	}
	fmt.Fprintf(&w.out, "    void *%s = %s;\n", name, memory)
}

// fill gives a cell the values that a run starts with.
func (w *program) fill(name string, cell interp.Cell) {
	if g := w.source.Global(cell.Global); g != nil {
		if g.Const || isStream(g) || cell.Values == nil {
			return
		}
		w.declareLibrary("memset")
		fmt.Fprintf(&w.out, "    memset(%s, 0, sizeof %s);\n", name, w.global(g).Text)
	}
	for _, c := range w.columns(name, cell) {
		if c.t.Kind != ir.Pointer {
			w.table(c.name+"_before", func(int) *ir.Type { return c.t }, c.values)
			fmt.Fprintf(&w.out, "    for (long i = 0; i < %d; i++) %s = %s;\n", len(c.values), c.place,
				fromBits(c.t, c.name+"_before[i]"))
			continue
		}
		for i, pointer := range c.values {
			if k, offset := interp.Target(pointer); pointer != 0 {
				fmt.Fprintf(&w.out, "    { long i = %d; %s = (void *)((char *)%s + %d); }\n", i, c.place, cellName(k), offset)
			}
		}
	}
}
