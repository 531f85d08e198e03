package randprog

import "strconv"

// Local returns one long function over size/10 variables, each used within a short stretch.
func Local(size int, seed uint64) string {
	w := newWriter(seed)
	w.flow(size, 0)
	return w.finish()
}

// Far is Local with 3 in 100 operands taken from anywhere above, so that live ranges are long.
func Far(size int, seed uint64) string {
	w := newWriter(seed)
	w.flow(size, 0.03)
	return w.finish()
}

// HugeLoop returns the statements of Far as the body of a single loop.
func HugeLoop(size int, seed uint64) string {
	w := newWriter(seed)
	w.line("read n")
	w.open("for i := 1 to n")
	w.flow(size, 0.03)
	return w.finish()
}

// Functions returns size/20 small functions, each of which calls one above it.
func Functions(size int, seed uint64) string {
	const each = 20
	w := newWriter(seed)
	for i := range max(1, size/each) {
		if i > 0 {
			w.line("")
		}
		w.open("func f%d(n: int) -> int", i)
		w.flow(each-window, 0)
		if i > 0 {
			w.line("n := f%d(v1)", w.IntN(i))
		}
		w.line("return v0 + n")
		w.close()
	}
	return w.finish()
}

// OneVariable is Local with one variable, v0, that half of all operands name.
func OneVariable(size int, seed uint64) string {
	w := newWriter(seed)
	w.flowOver(size, func(known int) int { return w.IntN(2) * (known - 1 - w.IntN(window)) })
	return w.finish()
}

// window is how many variables are in use at a time.
const window = 8

func (w *writer) flow(size int, far float64) {
	w.flowOver(size, func(known int) int {
		if w.chance(far) {
			return w.IntN(known)
		}
		return known - 1 - w.IntN(window)
	})
}

// flowOver writes assignments, branches and loops over variables that choose picks from those read so far.
func (w *writer) flowOver(size int, choose func(known int) int) {
	var takesElse []bool // of each open block
	var lasts []string   // the last statement of each, if it needs one: a loop reads what it tests, so that it can end
	closeBlock := func() {
		if last := lasts[len(lasts)-1]; last != "" {
			w.line("%s", last)
		}
		lasts = lasts[:len(lasts)-1]
		w.close()
	}
	known := 0
	name := func() string { return "v" + strconv.Itoa(choose(known)) }
	for i := range size {
		for ; known < min(i/10+window, max(window, size/10)) && len(takesElse) == 0; known++ {
			w.line("read v%d", known)
		}
		switch roll, top := w.Float64(), len(takesElse)-1; {
		case roll < 0.08 && len(takesElse) < 4:
			word, tested := w.pick("if", "if", "while"), name()
			takesElse = append(takesElse, word == "if" && w.chance(0.5))
			w.open("%s %s < %d", word, tested, w.IntN(100))
			lasts = append(lasts, map[string]string{"while": "read " + tested}[word])
		case roll < 0.24 && top >= 0:
			w.line("write %s", name())
			if takesElse[top] {
				takesElse[top] = false
				w.otherwise()
			} else {
				takesElse = takesElse[:top]
				closeBlock()
			}
		default:
			w.assignment(name)
		}
	}
	for range takesElse {
		closeBlock()
	}
}

func (w *writer) assignment(name func() string) {
	switch w.IntN(7) {
	case 0:
		w.line("%s := %d", name(), w.IntN(100))
	case 1:
		w.line("%s := %s", name(), name())
	case 2:
		w.line("write %s", name())
	default:
		w.line("%s := %s + %s", name(), name(), name())
	}
}

// Chain returns assignments each of which is dead only once the next is gone. It is the same for every seed.
func Chain(size int, seed uint64) string {
	w := newWriter(seed)
	w.line("read v0")
	for i := range size {
		w.line("v%d := v%d + 1", i+1, i)
	}
	w.line("write v0")
	return w.finish()
}

// Nests returns one function of size/6 nests of two loops, each of which can be interchanged or not by its offsets.
func Nests(size int, seed uint64) string {
	w := newWriter(seed)
	w.open("func kernel(n: int, a: %[1]s, b: %[1]s)", "[n + 4][n + 4]float")
	for range size / 6 {
		w.open("for i := 2 to n")
		w.open("for j := 2 to n")
		w.line("a[i][j] := a[i%s][j%s] + b[j][i]", w.pick("", " - 1", " - 2"), w.pick("", " - 1", " + 1"))
		w.close()
		w.close()
	}
	return w.finish()
}

// Deep returns nests of up to 200 loops and branches, with an assignment at each level on the way in and out.
func Deep(size int, seed uint64) string {
	const deepest = 200
	w := newWriter(seed)
	w.open("func main(n: int, a: [n + 1]int, v0: int, v1: int, v2: int, v3: int)")
	name := func() string { return "v" + strconv.Itoa(w.IntN(4)) }
	for levels := max(1, size/4); levels > 0; levels -= deepest {
		for level := range min(levels, deepest) {
			if level > 0 && w.chance(0.3) {
				w.open("if %s < %d", name(), w.IntN(100))
				w.assignment(name)
			} else {
				w.open("for i%d := 1 to n", level)
				w.line("a[i%d] := a[i%[1]d%s] + %s", level, w.pick("", " - 1"), name())
			}
		}
		for w.depth > 1 {
			w.assignment(name)
			w.close()
		}
	}
	return w.finish()
}
