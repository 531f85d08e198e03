package depend_test

import (
	"math/rand/v2"
	"strings"

	"transcheck/depend/affine"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
)

const memoryPrelude = `
struct pair { re: int32, im: int32, v: [2]int32 }
struct layer { n: int32, out: *int32 }
define N: int32 = 3
global gn: int32 = 3
global g: [80]int32
func memset -> *void library
func bump(to: *int32) { *to := (*to + 1) % 7 }
func touch(k: int32) { g[40 + k % 3] := k % 7 }
func peek() -> int32 { return gn }
func kernel(n: int32, m: int32, size: u64, off: u64, p: *int32, q: *int32, b: *[m]int32, z: *pair, c: *layer, rows: **int32) {
  var i: int; var j: int; var l: int; var u: u64; var w: u64; var t: int32; var x: int32
  var own: pair; var tmp: [9][9]int32
  r := &p[1]; s := &z[1]
`

// A memoryWild writes kernels with what C has: subscripts on pointers that may overlap, pointers to rows, members,
// offset, walking and loaded pointers, globals, unsigned subscripts, casts and calls. All is aligned to four bytes.
type memoryWild struct {
	wild
	hasRows bool // most places are in the two rows of a table
}

func memoryProgram(seed uint64) string {
	w := &memoryWild{wild{Rand: rand.New(rand.NewPCG(seed, 8)), odd: 2 + int(seed%3)}, seed%10 == 4}
	w.text.WriteString(memoryPrelude)
	for range 1 + w.IntN(2) {
		if w.IntN(2) == 0 {
			w.statement()
		}
		w.loop()
	}
	w.line("}")
	return w.text.String()
}

func (w *memoryWild) number() string {
	i := w.index()
	return w.pick(i, i, i, i+" + 1", i+" - 1", "2 * "+i, "n - "+i, "1", i+" * m + "+w.index(), i+" + N", i+" - gn", "c.n", "t",
		i+" * n + "+w.index(), i+" * m", i+" + m")
}

func (w *memoryWild) subscript() string {
	if w.IntN(4) > 0 {
		return w.number()
	}
	i, j := "u64("+w.index()+")", "u64("+w.index()+")"
	return w.pick(i, i+" + 2", i+" + off", i+" + off + 1", i+" * size + "+j, j+" * size + "+i, "size - "+i,
		i+" * 4611686018427387904 * u64(m)", "w")
}

func (w *memoryWild) place() string {
	k := w.subscript()
	if w.hasRows && w.IntN(8) > 0 {
		return "rows[" + w.index() + "][" + w.index() + "]"
	}
	if w.IntN(w.odd) > 0 {
		return w.pick("p["+k+"]", "p["+k+"]", "r["+k+"]", "*r", "b["+k+"][("+w.index()+" + 6) % 2]", "b["+k+"]["+w.index()+"]",
			"z["+k+"]."+w.pick("re", "im", "v[0]"))
	}
	return w.pick("q["+k+"]", "*q", "c.out["+k+"]", "c.n", "rows["+w.index()+" % 2]["+k+"]", "g[40 + "+w.number()+"]", "gn", "x",
		"s.re", "s["+k+"].v[1]", "own.im", "own.v[1]", "(z as *int32)["+k+"]", "(p as *[2]int32)["+k+"][1]",
		"tmp[4]["+w.index()+"]", "tmp["+w.index()+"][4]")
}

func (w *memoryWild) statement() {
	k := w.number()
	switch {
	case w.IntN(w.odd) > 0:
		w.line("%s := (%s + 1) %% 4", w.place(), w.pick(w.place(), w.place()+" + "+w.place(), "t"))
	case w.IntN(2) == 0:
		w.line("r := %s", w.pick("&r[1]", "&r[-1]", "&p["+k+"]", "&p["+w.index()+" * m]", "&b["+k+"][0]", "q", "c.out", "&g[40]",
			"&z["+k+"].im", "&tmp[4][0]", "&(p as *u8)[4 * ("+k+")] as *int32"))
	default:
		w.line("%s", w.pick("t := "+w.place(), "s := &s[1]", "s := &own", "q := &x", "q := &gn", "c.out := &c.out[1]", "c.out := r",
			"w := w + 1", "own := z["+k+"]", "z["+k+"] := own", "rows[1] := r", "(p as *u8)[4 * ("+k+") + 1] := 0",
			"bump(&"+w.place()+")", "touch(n)", "t := peek()", "memset(&p["+k+"], 0, u64(8))",
			"if "+k+" != 1 { "+w.place()+" := 2 }"))
	}
}

func (w *memoryWild) loop() {
	i := []string{"i", "j", "l"}[len(w.indices)]
	high := w.pick("n - 1", "n - 1", "m - 1", "m - 1", "N", "gn", "c.n - 1", "int(size) - 1", w.index())
	if w.hasRows {
		high = "1"
	}
	last := ""
	switch {
	case w.IntN(6) == 0 && len(w.indices) == 0:
		w.line("u := 0\nwhile u < size {\n%s := int(u)", i)
		last = "u := u + 1"
	case w.IntN(6) == 0:
		w.line("for %s := %s downto 0 {", i, high)
	default:
		w.line("for %s := %s to %s {", i, w.pick("0", "0", "1"), high)
	}
	w.indices = append(w.indices, i)
	for range 1 + w.IntN(3) {
		if len(w.indices) < 2 && w.IntN(3) == 0 {
			w.loop()
		} else {
			w.statement()
		}
	}
	w.indices = w.indices[:len(w.indices)-1]
	w.line("%s\n}", last)
}

func usesMemory(prog *ir.Program) bool {
	return strings.HasPrefix(string(prog.Source.Text), memoryPrelude)
}

// pointInto gives the pointers of a memory kernel their cells. Those to int32 lead to the middle of one of two.
func pointInto(in *interp.Input, rng *rand.Rand) {
	const length = 160
	cell := func(t *ir.Type, values []uint64) uint64 {
		in.Cells = append(in.Cells, interp.Cell{Type: t, Values: values})
		return interp.PointerTo(len(in.Cells) - 1)
	}
	in.Cells = nil
	arrays := []uint64{cell(ir.Int32Type, make([]uint64, length)), cell(ir.Int32Type, make([]uint64, length))}
	inside := func() uint64 { return arrays[rng.IntN(2)] + 4*(length/2+rng.Uint64N(3)) }
	for k, p := range in.Func.Params {
		switch p.Name {
		case "p", "q", "b":
			in.Args[k].Bits = inside()
		case "z":
			in.Args[k].Bits = cell(p.Type.Elem, make([]uint64, length)) + 4*length/2
		case "c":
			in.Args[k].Bits = cell(p.Type.Elem, []uint64{3, inside()})
		case "rows":
			in.Args[k].Bits = cell(p.Type.Elem, []uint64{inside(), inside()})
		}
	}
}

// accessBytes notes an access to memory as one to each of its words. It reports false if no pointer can lead there.
func (t *trace) accessBytes(e *ir.Expr, size int64, write bool) bool {
	address, ok := t.state.Locate(e)
	if !ok {
		return false
	}
	// An array goes by the name of a parameter that the kernel never changes.
	var named *ir.Var
	access := effects.Access{Ref: e, Var: e.Root()}
	if p := access.Pointer(); p != nil && p.Var != nil && strings.Contains("pbz", p.Var.Name) && t.state.Depth == 0 {
		named = p.Var
	}
	for word := range uint64(size+3) / 4 {
		t.note(place{pointer: address/4 + word}, write, named)
	}
	return true
}

// accessMemory notes an access by its address. It reports false for a scalar or an array that has none.
func (t *trace) accessMemory(e *ir.Expr, write bool) bool {
	if e.Op == ir.OpCall && e.Callee.Library {
		return t.accessBytes(ir.Deref(e.Args[0]), 8, true)
	}
	if !e.Op.IsPlace() || e.Var != nil && e.Var.Constant() != nil || t.accessBytes(e, affine.SizeOf(e.Type).Const, write) {
		return true
	}
	return e.Root() == nil || !e.Root().Type.Element().IsScalar()
}

// find notes the reads that find a place.
func (t *trace) find(place *ir.Expr) {
	for k, arg := range place.Args {
		if k == 0 && arg.Type.Kind != ir.Pointer {
			t.find(arg)
		} else {
			t.read(arg)
		}
	}
}
