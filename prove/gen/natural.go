package gen

// The smallest program that shows something is seldom one that a person would write: it multiplies 0 by 0, in a loop
// with no body. So shrinking counts such oddities against a program, and has steps that take them out.

import (
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"transcheck/ir"
	"transcheck/ir/text"
)

// The weight of each oddity. That of an operand is 3, and that of a node 100.
const (
	rareOperator = 1   // where `+` might do
	idleOperand  = 8   // as in `x + 0`, `x * 1` and `x - x`
	allConstants = 16  // as in `0 * 0` and `if false`
	emptyBranch  = 130 // more than the statement that would fill it
	largeInput   = 150 // more than the `var` that would make the array a local one
)

// MostElements is the size of the largest array that is easy to read in an input.
const MostElements = 24

func isConstant(e *ir.Expr) bool { return e.Op == ir.OpConst }

// isNumber reports whether e is a literal with that value.
func isNumber(e *ir.Expr, v int64) bool {
	return isConstant(e) && (e.Type.IsInteger() && e.Int() == v || e.Type.IsFloat() && e.Float() == float64(v))
}

// oddity weighs the top of an expression.
func oddity(e *ir.Expr) int {
	if !e.Op.IsValue() || isPlace(e) || len(e.Args) == 0 {
		return 0
	}
	weight := 0
	if e.Op == ir.OpSub || e.Op == ir.OpMul || e.Op == ir.OpMin || e.Op == ir.OpMax {
		weight = rareOperator
	}
	isIdle := func(arg *ir.Expr) bool {
		return isNumber(arg, 0) && !e.Op.IsComparison() || isNumber(arg, 1) && e.Op == ir.OpMul ||
			isConstant(arg) && arg.Type.Kind == ir.Bool
	}
	switch {
	case !slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return !isConstant(arg) }):
		weight += allConstants
	case slices.ContainsFunc(e.Args, isIdle), len(e.Args) == 2 && e.Args[0].Equal(e.Args[1]):
		weight += idleOperand
	}
	return weight
}

// oddityOfNode weighs a statement, apart from its expressions.
func oddityOfNode(n *ir.Node) int {
	weight := 0
	switch {
	case n.Kind == ir.Assign && n.Dst.Equal(n.Src):
		weight = idleOperand
	case n.Kind == ir.Cond && isConstant(n.Src):
		weight = allConstants
	}
	if n.Kind == ir.Cond && (n.Succ[0] == n.Succ[1] || n.Succ[0] == n) {
		weight += emptyBranch
	}
	return weight
}

func isLargeArray(v *ir.Var) bool {
	count := int64(1)
	for _, extent := range v.Type.Extents() {
		if isConstant(extent) {
			count = min(count, MostElements+1) * min(extent.Int(), MostElements+1)
		}
	}
	return count > MostElements
}

// generalisations yields the program with an odd expression of its first function made more general, wherever it occurs.
func generalisations(prog *ir.Program) iter.Seq[*ir.Program] {
	return func(yield func(*ir.Program) bool) {
		for n := range prog.Funcs[0].All() {
			stopped := n.Any(func(old *ir.Expr) bool {
				if oddity(old) == 0 && (old != n.Src || oddityOfNode(n) == 0) {
					return false
				}
				for way := range len(old.Args) + 1 {
					edited := prog.Clone()
					if generalise(edited.Funcs[0], n.ID, old, way) && !yield(edited) {
						return true
					}
				}
				return false
			})
			if stopped {
				return
			}
		}
	}
}

// generalise changes an expression of a node. It puts a new parameter for the operand with the number way, or if there is
// none, `+` for the operator, a comparison for a constant test, or `x + 1` for the source of `x := x`. It reports false if
// that cannot be done.
func generalise(fn *ir.Func, at int32, old *ir.Expr, way int) bool {
	made, nodes := *old, fn.Nodes
	switch {
	case way < len(old.Args) && isBasic(old.Args[way].Type):
		made.Args = slices.Clone(old.Args)
		made.Args[way] = addParameter(fn, old.Args[way].Type)
	case way < len(old.Args) || !isBasic(old.Type):
		return false
	case len(old.Args) == 2 && !isPlace(old):
		made.Op = ir.OpAdd
	case fn.Nodes[at].Kind == ir.Cond:
		made = *ir.Binary(ir.OpGt, addParameter(fn, ir.IntType), ir.IntConst(0))
	default:
		fn.Nodes[at].Src = ir.Binary(ir.OpAdd, old, ir.IntConst(1))
		nodes = nil
	}
	isTyped := replaceIn(nodes, fn.Signature, old, &made)
	redeclare(fn, everyParameter, nil)
	return isTyped
}

// scalarisations yields the program with a new parameter in place of an element or a cell, wherever that occurs.
func scalarisations(prog *ir.Program) iter.Seq[*ir.Program] {
	return func(yield func(*ir.Program) bool) {
		for n := range prog.Funcs[0].All() {
			stopped := n.Any(func(old *ir.Expr) bool {
				if !isPlace(old) || old.Op == ir.OpVar || !isBasic(old.Type) {
					return false
				}
				edited := prog.Clone()
				fn := edited.Funcs[0]
				scalar := addParameter(fn, old.Type)
				isTyped := replaceIn(fn.Nodes, fn.Signature, old, scalar)
				redeclare(fn, everyParameter, nil)
				return isTyped && !yield(edited)
			})
			if stopped {
				return
			}
		}
	}
}

// addParameter gives fn one more. Its variables are out of order until it is redeclared.
func addParameter(fn *ir.Func, t *ir.Type) *ir.Expr {
	name := firstFreeName("xyzw", func(name string) bool {
		return slices.ContainsFunc(fn.Vars, func(v *ir.Var) bool { return v.Name == name })
	})
	v, sig := fn.AddVar(name, t), *fn.Signature
	sig.Params = append(slices.Clip(sig.Params), v)
	fn.Signature = &sig
	return v.Ref
}

// firstFreeName returns the first of some letters that is not taken, or else one with a number after it.
func firstFreeName(letters string, isTaken func(string) bool) string {
	for round := 1; ; round++ {
		for _, letter := range letters {
			name := string(letter)
			if round > 1 {
				name += strconv.Itoa(round)
			}
			if !isTaken(name) {
				return name
			}
		}
	}
}

// plainWrites yields the program with a `write` in place of an assignment or a call: of its value, or its last argument.
func plainWrites(prog *ir.Program) iter.Seq[*ir.Program] {
	return func(yield func(*ir.Program) bool) {
		for n := range prog.Funcs[0].All() {
			shown := n.Src
			switch {
			case n.Kind == ir.Call && len(n.Src.Args) > 0:
				shown = n.Src.Args[len(n.Src.Args)-1]
			case n.Kind != ir.Assign:
				continue
			}
			edited := prog.Clone()
			edited.Funcs[0].Nodes[n.ID].Stmt = ir.Stmt{Kind: ir.Write, Src: shown}
			if !yield(edited) {
				return
			}
		}
	}
}

var otherNumberType, fraction = regexp.MustCompile(`\b(float|[iuf](8|16|32|64))\b`), regexp.MustCompile(`\.\d+`)

// retypings yields the program with all its numbers made ints, if it is then well typed.
func retypings(prog *ir.Program) iter.Seq[*ir.Program] {
	return func(yield func(*ir.Program) bool) {
		source := fraction.ReplaceAll(otherNumberType.ReplaceAll(text.Format(prog), []byte("int")), nil)
		if edited, err := text.Parse(&ir.Source{Text: source}); err == nil {
			yield(edited)
		}
	}
}

// localArrays yields the program with a large array parameter of its first function declared by a `var` instead.
func localArrays(prog *ir.Program) iter.Seq[*ir.Program] {
	return func(yield func(*ir.Program) bool) {
		for _, v := range prog.Funcs[0].Params {
			if !isLargeArray(v) {
				continue
			}
			declared := v.Name + ": " + v.Type.String()
			header, body, _ := strings.Cut(string(text.Format(prog)), "\n")
			header = strings.NewReplacer(declared+", ", "", ", "+declared, "", declared, "").Replace(header)
			edited, err := text.Parse(&ir.Source{Text: []byte(header + "\n  var " + declared + "\n" + body)})
			if err == nil && !yield(edited) {
				return
			}
		}
	}
}

var identifier = regexp.MustCompile(`\w+`)

// renamed returns the program with the usual names in its first function: i for a counter, n for its limit, a for an
// array, p for a pointer and x for the rest.
func renamed(prog *ir.Program) (*ir.Program, error) {
	names, taken := map[string]string{}, map[string]bool{}
	main, rest, _ := strings.Cut(string(text.Format(prog)), "\n}\n")
	header, body, _ := strings.Cut(main, "\n")
	for _, word := range identifier.FindAllString(body+" "+header, -1) {
		at := slices.IndexFunc(prog.Funcs[0].Vars, func(v *ir.Var) bool { return v.Name == word })
		if at >= 0 && names[word] == "" {
			names[word] = firstFreeName(usualNames(prog.Funcs[0], prog.Funcs[0].Vars[at]), func(name string) bool { return taken[name] })
			taken[names[word]] = true
		}
	}
	main = identifier.ReplaceAllStringFunc(main, func(word string) string {
		if name := names[word]; name != "" {
			return name
		}
		return word
	})
	return text.Parse(&ir.Source{Name: prog.Source.Name, Text: []byte(main + "\n}\n" + rest)})
}

func usualNames(fn *ir.Func, v *ir.Var) string {
	isCounter := func(v *ir.Var) bool {
		return slices.ContainsFunc(fn.Nodes, func(n *ir.Node) bool { return n.Kind == ir.Cond && n.Src.Mentions(v) }) &&
			slices.ContainsFunc(fn.Nodes, func(n *ir.Node) bool { return n.Kind == ir.Assign && n.Dst.Var == v && n.Src.Mentions(v) })
	}
	isCounted := func(n *ir.Node) bool {
		return n.Kind == ir.Cond && n.Src.Mentions(v) && n.Any(func(e *ir.Expr) bool { return e.Op == ir.OpVar && isCounter(e.Var) })
	}
	switch {
	case v.Type.Kind == ir.Array:
		return "abc"
	case v.Type.Kind == ir.Pointer:
		return "pqr"
	case v.Type.IsInteger() && isCounter(v):
		return "ijk"
	case v.Type.IsInteger() && slices.ContainsFunc(fn.Nodes, isCounted):
		return "nm"
	}
	return "xyzw"
}
