package gen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/ir/text"
)

// A Sketch is a generated program, in a form that is easy to vary. It is immutable.
type Sketch struct {
	Program *ir.Program
	Scale   int64 // the integer of the aim to which the length of a loop was fitted, or 0

	lines    []line
	features Features
	mainType *ir.Type             // the type of most values
	vars     map[string][]*ir.Var // by the text of their type
	named    []*ir.Var            // all of them, as they were first needed
	space    []span               // by the depth of a loop; nil if ranges and subscripts are left to chance
}

// A line is a statement, or the start or the end of a block.
type line struct {
	kind       lineKind
	stmt       ir.Stmt // the statement or the condition
	init, step ir.Stmt // of a counted loop
	prelude    ir.Stmt // unless it is a skip, it stands between a counted loop's init and its test
	word       string  // a label, or the text of a jump
}

type lineKind uint8

const (
	simple    lineKind = iota
	recursion          // a call to main; see withArguments
	verbatim
	ifGoto
	openIf
	openWhile
	openCounted
	orElse
	end
)

func (l line) opens() bool { return l.kind == openIf || l.kind == openWhile || l.kind == openCounted }

func (l line) closes() bool { return l.kind == orElse || l.kind == end }

func (s *Sketch) clone() *Sketch {
	return &Sketch{
		lines: slices.Clone(s.lines), features: s.features, mainType: s.mainType,
		vars: maps.Clone(s.vars), named: slices.Clip(s.named), space: s.space, Scale: s.Scale,
	}
}

// blockEnd returns the index of the line that ends what starts at line i.
func (s *Sketch) blockEnd(i int) int {
	for depth := 0; ; i++ {
		if s.lines[i].opens() {
			depth++
		} else if s.lines[i].kind == end {
			depth--
		}
		if depth <= 0 {
			return i
		}
	}
}

// text writes the program. Every variable that it mentions is a parameter, so that inputs can give it any value,
// but for the arrays that it declares.
func (s *Sketch) text() []byte {
	used := map[*ir.Var]bool{}
	local := map[*ir.Var]bool{}
	callees := []string{}
	var result *ir.Type
	for _, l := range s.lines {
		for _, stmt := range []ir.Stmt{l.stmt, l.init, l.prelude, l.step} {
			stmt.Walk(func(e *ir.Expr) { used[e.Var] = true })
		}
		switch stmt := l.stmt; {
		case stmt.Kind == ir.Declare && stmt.Dst.Type.Kind == ir.Array:
			local[stmt.Dst.Var] = true
		case stmt.Kind == ir.Return && stmt.Src != nil:
			result = stmt.Src.Type
		case l.kind == recursion:
			if stmt.Dst != nil {
				result = stmt.Dst.Type
			}
		case stmt.Kind == ir.Call && !slices.Contains(callees, stmt.Src.Callee.Name):
			callees = append(callees, stmt.Src.Callee.Name)
		}
	}
	params := slices.DeleteFunc(slices.Clone(s.named), func(v *ir.Var) bool { return !used[v] || local[v] })
	var declared []string
	for _, v := range params {
		declared = append(declared, v.Name+": "+v.Type.String())
	}
	b := fmt.Appendf(nil, "func main(%s)", strings.Join(declared, ", "))
	if result != nil {
		b = append(b, " -> "+result.String()...)
	}
	b = append(s.appendBody(append(b, " {\n"...), params), "}\n"...)
	for _, name := range callees {
		b = append(b, helperText(name, s.mainType)...)
	}
	return b
}

func (s *Sketch) appendBody(b []byte, params []*ir.Var) []byte {
	var steps []string // what ends each open block
	for _, l := range s.lines {
		step := ""
		switch l.kind {
		case simple:
			b = l.stmt.Append(b)
		case recursion:
			b = withArguments(l.stmt, params).Append(b)
		case verbatim:
			b = append(b, l.word...)
		case ifGoto:
			b = append(l.stmt.Append(b), " goto "+l.word...)
		case openIf:
			b = append(l.stmt.Append(b), " {"...)
		case openWhile:
			b = append(l.stmt.Src.Append(append(b, "while "...)), " {"...)
		case openCounted:
			if header := l.forHeader(); header != "" {
				b = append(b, header...)
				break
			}
			b = fmt.Appendln(b, l.init)
			if l.prelude.Kind != ir.Skip {
				b = fmt.Appendln(b, l.prelude)
			}
			b = fmt.Appendf(b, "while %s {", l.stmt.Src)
			step = l.step.String() + "\n"
		case orElse:
			b = append(b, "} else {"...)
		case end:
			b, steps = append(b, steps[len(steps)-1]+"}"...), steps[:len(steps)-1]
		}
		b = append(b, '\n')
		if l.opens() {
			steps = append(steps, step)
		}
	}
	return b
}

// withArguments completes a call to main. Its first argument, n - 1, goes to n, and each other to the first parameter of
// its type. The other parameters are passed on.
func withArguments(s ir.Stmt, params []*ir.Var) ir.Stmt {
	call, given := *s.Src, s.Src.Args
	call.Args = nil
	for _, v := range params {
		call.Args = append(call.Args, v.Ref)
	}
	for i, arg := range given {
		at := slices.IndexFunc(params, func(v *ir.Var) bool {
			return v.Type.Same(arg.Type) && given[0].Mentions(v) == (i == 0)
		})
		if at >= 0 {
			call.Args[at] = arg
		}
	}
	s.Src = &call
	return s
}

// forHeader returns the `for` that a counted loop is, or "".
func (l line) forHeader() string {
	if l.prelude.Kind != ir.Skip {
		return ""
	}
	move, by := l.step.Step()
	i, test := l.init.Dst, l.stmt.Src
	word := map[[2]ir.Op]string{{ir.OpLe, ir.OpAdd}: "to", {ir.OpGe, ir.OpSub}: "downto"}[[2]ir.Op{test.Op, move}]
	if word == "" || l.step.Dst != i || test.Args[0] != i || by.Type != ir.IntType || by.Int() < 1 {
		return ""
	}
	return fmt.Sprintf("for %s %s %s step %s {", l.init, word, test.Args[1], by)
}

// finish parses the sketch, and reports whether it is a well-typed program of the given features.
func (s *Sketch) finish(allowed Features) bool {
	var err error
	s.Program, err = text.Parse(&ir.Source{Name: "before", Text: s.text()})
	return err == nil && (allowed == All || allowed.has(Used(s.Program)))
}

// helperText returns a function that generated programs call. T is the main type.
func helperText(name string, mainType *ir.Type) string {
	text := map[string]string{
		"poke":  "func poke(r: *T, v: T) {\n*r := v\n}\n",
		"peek":  "func peek(r: *T) -> T {\nreturn *r\n}\n",
		"drop":  "func drop(r: *T) {\nfree r\n}\n",
		"put":   "func put(c: [10]T, v: T) {\nc[1] := v\n}\n",
		"get":   "func get(c: [10]T) -> T {\nreturn c[1]\n}\n",
		"show":  "func show(v: T) -> T {\nwrite v\nreturn v\n}\n",
		"stall": "func stall(v: int) {\nwhile v > 0 {\nwrite v\n}\n}\n",
	}[name]
	return strings.ReplaceAll(text, "T", mainType.String())
}
