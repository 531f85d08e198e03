package gen

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/ir/text"
)

// Size returns the number of nodes in a program, entries and exits aside.
func Size(prog *ir.Program) int {
	size := 0
	for _, fn := range prog.Funcs {
		for range fn.All() {
			size++
		}
		size -= 2
	}
	return size
}

// weight measures a program, so that each step of shrinking makes progress.
func weight(prog *ir.Program) int {
	const perNode = 100
	total := perNode * Size(prog)
	for _, fn := range prog.Funcs {
		total += 2*perNode + len(fn.Params)
		for _, v := range fn.Vars {
			if v.Type.Kind == ir.Array {
				total += int(min(v.Type.Extent.Bits, 10))
			}
			if (Floats|Sized)&featuresOfType(v.Type) != 0 {
				total++
			}
			if isLargeArray(v) && slices.Contains(fn.Params, v) {
				total += largeInput
			}
		}
		for n := range fn.All() {
			total += oddityOfNode(n)
			n.Walk(func(e *ir.Expr) {
				total += 3 + oddity(e)
				if e.Op == ir.OpConst && (e.Bits <= 1 || e.Float() == 1) {
					total--
				}
			})
		}
	}
	return total
}

// isSimpler compares two programs by their weights, then by their literals, and then by the lengths of their texts.
func isSimpler(a, b *ir.Program) bool {
	return cmp.Or(weight(a)-weight(b), cmp.Compare(magnitude(a), magnitude(b)), len(text.Format(a))-len(text.Format(b))) < 0
}

// magnitude adds up the sizes of the literals that decrements and trimmings may change.
func magnitude(prog *ir.Program) (total int64) {
	for _, v := range prog.Funcs[0].Vars {
		for _, extent := range v.Type.Extents() {
			total += extent.Int()
		}
	}
	for n := range prog.Funcs[0].All() {
		n.Walk(func(e *ir.Expr) {
			if isCount(e) {
				total += e.Int()
			}
		})
	}
	return total
}

// isCount reports whether e is a literal that may be the end of a range or an offset, and could be smaller.
func isCount(e *ir.Expr) bool {
	return e.Op == ir.OpConst && e.Type == ir.IntType && 2 < e.Int() && e.Int() <= 4*longestSpan
}

// shares are the fractions by which shrinking tries to lessen a number: a half, a quarter, and so on.
var shares = []int64{2, 4, 16, math.MaxInt64}

// lessened takes one share from a number, or at least 1, but leaves 1.
func lessened(v, share int64) int64 { return min(v, max(1, v-max(v/share, 1))) }

// decrements yields the program with a literal of its first function made smaller, wherever it occurs.
func decrements(prog *ir.Program) iter.Seq[*ir.Program] {
	return func(yield func(*ir.Program) bool) {
		for n := range prog.Funcs[0].All() {
			stopped := n.Kind != ir.Declare && n.Any(func(old *ir.Expr) bool {
				return isCount(old) && slices.ContainsFunc(shares, func(share int64) bool {
					edited := prog.Clone()
					nodes := slices.DeleteFunc(slices.Clone(edited.Funcs[0].Nodes), func(n *ir.Node) bool { return n.Kind == ir.Declare })
					return replaceIn(nodes, prog.Funcs[0].Signature, old, ir.IntConst(lessened(old.Int(), share))) && !yield(edited)
				})
			})
			if stopped {
				return
			}
		}
	}
}

// Shrink returns a small and natural program of which holds is still true, as it is of prog. It asks at most tries times, each time
// about a freshly parsed program. The last one that was accepted is the one that it returns.
func Shrink(prog *ir.Program, tries int, holds func(*ir.Program) bool) *ir.Program {
	if tries <= 0 {
		return prog
	}
	tries-- // the last is for the names
	asked := map[string]bool{}
	accept := func(edited *ir.Program) bool {
		source := text.Format(withoutUnused(edited))
		if asked[string(source)] || tries <= 0 {
			return false
		}
		asked[string(source)] = true
		smaller, err := text.Parse(&ir.Source{Name: prog.Source.Name, Text: source})
		if err != nil || !isSimpler(smaller, prog) {
			return false
		}
		tries--
		if !holds(smaller) {
			return false
		}
		prog = smaller
		return true
	}
	for progress := true; progress; {
		progress = accept(prog.Clone())
		for _, edits := range []func(*ir.Program) iter.Seq[*ir.Program]{
			removals, plainWrites, replacements, simplifications, scalarisations, generalisations, localisations, reductions,
			retypings, localArrays, jumpRemovals, decrements, trimmings,
		} {
			for again := true; again && tries > 0; progress = progress || again {
				again = false
				for edited := range edits(prog) {
					again = accept(edited)
					if again {
						break
					}
				}
			}
		}
	}
	if named, err := renamed(prog); err == nil && holds(named) {
		return named
	}
	return prog
}

// removals yields the program without each node, and without what only that node led to.
func removals(prog *ir.Program) iter.Seq[*ir.Program] {
	return func(yield func(*ir.Program) bool) {
		for f, fn := range prog.Funcs {
			for _, n := range slices.Backward(fn.Nodes[1 : len(fn.Nodes)-1]) {
				for _, slots := range [][2]int{{1, 1}, {0, 1}, {0, 0}} {
					onward, back := n.Succ[slots[0]], n.Succ[slots[1]]
					if back != nil && onward != n && back != n && !yield(bypass(prog.Clone(), f, n.ID, onward.ID, back.ID)) {
						return
					}
				}
			}
		}
	}
}

// bypass removes a node. The edges from later nodes lead to back and the others to onward, so a loop can become its body.
func bypass(prog *ir.Program, f int, id, onward, back int32) *ir.Program {
	fn := prog.Funcs[f]
	before := fn.Reachable()
	for from, slot := range fn.Preds(fn.Nodes[id]) {
		if from.ID > id {
			fn.SetSucc(from, slot, fn.Nodes[back])
		}
	}
	fn.Remove(fn.Nodes[id], fn.Nodes[onward])
	after := fn.Reachable()
	for n := range fn.All() {
		if before[n.ID] && !after[n.ID] && n != fn.Exit {
			fn.Remove(n, fn.Exit)
		}
	}
	return prog
}

// jumpRemovals yields the program with a `goto` or a label taken out of its text.
func jumpRemovals(prog *ir.Program) iter.Seq[*ir.Program] {
	return func(yield func(*ir.Program) bool) {
		lines := strings.SplitAfter(string(text.Format(prog)), "\n")
		for i, line := range lines {
			first, rest, _ := strings.Cut(strings.TrimSpace(line)+" ", " ")
			if first == "goto" {
				rest = ""
			} else if !strings.HasSuffix(first, ":") {
				continue
			}
			if rest != "" {
				rest += "\n"
			}
			source := strings.Join(lines[:i], "") + rest + strings.Join(lines[i+1:], "")
			if edited, err := text.Parse(&ir.Source{Text: []byte(source)}); err == nil && !yield(edited) {
				return
			}
		}
	}
}

// simpler returns what might stand in the place of e.
func simpler(e *ir.Expr) []*ir.Expr {
	if !e.Op.IsValue() || e.Type.Kind == ir.Array {
		return nil
	}
	var list []*ir.Expr
	for _, arg := range e.Args {
		if arg.Type.Same(e.Type) {
			list = append(list, arg)
		}
	}
	switch {
	case e.Type.Kind == ir.Bool:
		list = append(list, ir.BoolConst(false), ir.BoolConst(true))
	case e.Type.Kind != ir.Pointer:
		list = append(list, &ir.Expr{Op: ir.OpConst, Type: e.Type}, ir.IntConst(1))
	}
	return list
}

// substitute returns s with one part, or every part like it, replaced.
func substitute(s ir.Stmt, matches func(*ir.Expr) bool, with *ir.Expr) ir.Stmt {
	var replace func(*ir.Expr) *ir.Expr
	replace = func(e *ir.Expr) *ir.Expr {
		switch {
		case e == nil:
			return nil
		case matches(e):
			return with
		}
		return e.MapArgs(replace)
	}
	s.Src = replace(s.Src)
	if s.Dst != nil && isPlace(replace(s.Dst)) {
		s.Dst = replace(s.Dst)
	}
	return s
}

// replacements yields the program with an expression made simpler throughout a function, since a rule often needs
// two alike.
func replacements(prog *ir.Program) iter.Seq[*ir.Program] { return edits(prog, true) }

// simplifications yields the program with an expression made simpler in one statement.
func simplifications(prog *ir.Program) iter.Seq[*ir.Program] { return edits(prog, false) }

// replaceIn replaces an expression in some nodes, and reports whether they are still well typed.
func replaceIn(nodes []*ir.Node, sig *ir.Signature, old, with *ir.Expr) bool {
	for _, n := range nodes {
		var err error
		if n.Stmt, err = ir.CheckStmt(sig, substitute(n.Stmt, old.Equal, with)); err != nil {
			return false
		}
	}
	return true
}

func edits(prog *ir.Program, throughout bool) iter.Seq[*ir.Program] {
	return func(yield func(*ir.Program) bool) {
		for f, fn := range prog.Funcs {
			for _, n := range fn.Nodes {
				stopped := n.Any(func(old *ir.Expr) bool {
					return slices.ContainsFunc(simpler(old), func(with *ir.Expr) bool {
						edited := prog.Clone()
						nodes := edited.Funcs[f].Nodes
						if !throughout {
							nodes = nodes[n.ID : n.ID+1]
						}
						return replaceIn(nodes, fn.Signature, old, with) && !yield(edited)
					})
				})
				if stopped {
					return
				}
			}
		}
	}
}
