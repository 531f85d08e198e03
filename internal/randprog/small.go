package randprog

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func (w *writer) name() string { return w.pick("a", "b", "c", "d") }

// Tangle returns any graph at all over the variables a to d: irreducible loops, loops with no exit, unreachable code.
// Its statements have the labels L0, L1, ….
func Tangle(size int, seed uint64) string {
	w := newWriter(seed)
	for _, name := range []string{"a", "b", "c", "d"} {
		w.line(w.pick("read %s", "%s := 1"), name)
	}
	for i := range size {
		form := w.pick("%[1]s := %[2]s + %[3]s", "%[1]s := %[2]s", "%[1]s := %[6]d", "write %[1]s", "read %[1]s",
			"skip%.0[1]s",
			"if %[1]s < %[2]s goto L%[4]d", "if %[1]s < 0 goto L%[4]d else L%[5]d", "%[1]s := 2\ngoto L%[4]d")
		w.line("L%[7]d: "+form, w.name(), w.name(), w.name(), w.IntN(size), w.IntN(size), w.IntN(3), i)
		if w.chance(0.03) {
			w.line("return")
		}
	}
	return w.finish()
}

// Structured returns `main(n, a, b)`, which ends, with redundancy for an optimiser, and pointers, calls, an array
// and division to trip it.
func Structured(size int, seed uint64) string {
	w := newWriter(seed)
	w.WriteString("func bump(q: *int, k: int) -> int {\n  *q := *q + k\n  return *q\n}\n\n")
	w.open("func main(n: int, a: int, b: int) -> int")
	w.WriteString("  var t: [4]int\n  read c\n  d := 1\n  p := new int\n")
	w.block(size)
	w.line("return %s", w.expr())
	return w.finish()
}

func (w *writer) operand() string { return w.pick("a", "b", "c", "d", strconv.Itoa(w.IntN(4))) }

func (w *writer) expr() string {
	op := w.pick("+", "-")
	if w.chance(0.25) {
		op = w.pick("+", "+", "-", "-", "*", "/", "%")
	}
	return w.pick(w.operand()+" "+op+" "+w.operand(), w.operand(), "a + b", "c * 2", "*p", "t[abs(a) % 4]")
}

// block writes statements until they fill the budget, and returns how many there are.
func (w *writer) block(budget int) (size int) {
	for size < budget {
		if roll := w.Float64(); roll < 0.25 && w.depth <= 3 {
			size += w.nested(roll < 0.1)
		} else {
			w.simple()
		}
		size++
	}
	return size
}

func (w *writer) nested(isLoop bool) (size int) {
	cond := w.operand() + w.pick(" < ", " == ", " != ") + w.operand()
	if isLoop {
		w.open("for i%d := 1 to %s", w.depth-1, w.pick("0", "1", "2", "3", "n"))
	} else {
		w.open("if %s", cond)
	}
	size = w.block(1 + w.IntN(4))
	if isLoop && w.chance(0.3) {
		w.open("if %s", cond)
		w.line("%s", w.pick("break", "continue"))
		w.close()
	}
	if !isLoop && w.chance(0.5) {
		w.otherwise()
		size += w.block(1 + w.IntN(3))
	}
	w.close()
	return size
}

func (w *writer) simple() {
	x, e := w.name(), w.expr()
	if w.IntN(15) < 8 {
		w.line("%s := %s", x, e)
		return
	}
	w.line("%s", w.pick("write "+e, "write "+x, "read "+x, "*p := "+e, "p := &"+w.pick("c", "d"),
		x+" := bump(p, "+w.operand()+")", "t[abs("+x+") % 4] := "+e))
}

// AffineNest returns `kernel(n, a, b)`, a nest of one to three loops whose subscripts stay in range. The outermost
// loop is on line 2. A perfect nest is also rectangular and counts up by 1.
func AffineNest(depth int, perfect bool, seed uint64) string {
	w := newWriter(seed)
	w.open("func kernel(n: int, a: %[1]s, b: %[1]s)", "[4 * n + 4][4 * n + 4]float")
	indices := []string{"i", "j", "k"}[:depth]
	for level, index := range indices {
		outer := indices[:level]
		if perfect {
			outer = nil
		}
		lo := w.pick(slices.Concat(outer, []string{"0", "1"})...)
		hi := w.pick(slices.Concat(outer, []string{"n", "n - 1"})...)
		span := lo + " to " + hi
		if !perfect && w.chance(0.25) {
			span = hi + " downto " + lo
		}
		if !perfect && w.chance(0.15) {
			span += " step 2"
		}
		w.open("for %s := %s", index, span)
		if level+1 < depth && !perfect && w.chance(0.3) {
			w.update(indices[:level+1])
		}
	}
	w.update(indices)
	if w.IntN(3) == 0 {
		w.update(indices)
	}
	return w.finish()
}

func (w *writer) update(indices []string) {
	reference := func() string {
		return fmt.Sprintf("%s[%s][%s]", w.pick("a", "a", "b"), w.subscript(indices), w.subscript(indices))
	}
	target := reference()
	sources := make([]string, 1+w.IntN(2))
	for i := range sources {
		sources[i] = w.pick(reference(), reference(), target)
	}
	w.line("%s := 0.5 * %s + float(%s)", target, strings.Join(sources, " - "), indices[len(indices)-1])
}

func (w *writer) subscript(indices []string) string {
	var terms []string
	used := min(len(indices), []int{0, 1, 1, 1, 1, 2}[w.IntN(6)])
	for _, at := range w.Perm(len(indices))[:used] {
		i := indices[at]
		terms = append(terms, w.pick(i, i, i, i, "2 * "+i, "(n - "+i+")"))
	}
	return strings.Join(append(terms, w.pick("0", "0", "1", "1", "2", "3")), " + ")
}
