package bril

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"transcheck/ir"
)

// text returns p in the text format, with its comments. It fails on a name that only JSON can spell.
func (p *program) text() (text []byte, err error) {
	defer recoverError(&err)
	w := &textWriter{prog: p, rest: p.comments}
	for i, f := range p.funcs {
		if i > 0 {
			w.out = append(w.out, '\n')
		}
		w.function(f)
	}
	w.lines("", w.rest)
	return w.out, nil
}

type textWriter struct {
	prog *program
	out  []byte
	rest []comment // not yet written
}

// commentsBefore takes the comments up to a position.
func (w *textWriter) commentsBefore(pos ir.Pos) (taken []comment) {
	n := sort.Search(len(w.rest), func(i int) bool { return w.rest[i].pos > pos })
	taken, w.rest = w.rest[:n], w.rest[n:]
	return taken
}

func (w *textWriter) lines(indent string, comments []comment) {
	for _, c := range comments {
		w.out = fmt.Appendf(w.out, "%s%s\n", indent, c.text)
	}
}

func (w *textWriter) name(sign, name string, pos ir.Pos) {
	if !isTextName(name) {
		w.prog.fail(pos, "Bril's text format cannot spell the name %q; its JSON can", name)
	}
	w.out = append(append(w.out, sign...), name...)
}

func (w *textWriter) annotate(t *ir.Type) {
	if t != nil {
		w.out = append(append(w.out, ": "...), typeName(t)...)
	}
}

func (w *textWriter) function(f *function) {
	w.lines("", w.commentsBefore(f.pos))
	w.name("@", f.name, f.pos)
	sign := "("
	for _, param := range f.params {
		w.name(sign, param.name, param.pos)
		w.annotate(param.typ)
		sign = ", "
	}
	if len(f.params) > 0 {
		w.out = append(w.out, ')')
	}
	w.annotate(f.result)
	w.out = append(w.out, " {\n"...)
	above, beside := attach(w.commentsBefore(f.end), f.instrs)
	for i := range f.instrs {
		w.lines("  ", above[i])
		w.instr(&f.instrs[i])
		if text, ok := beside[i]; ok {
			w.out = append(append(w.out, "  "...), text...)
		}
		w.out = append(w.out, '\n')
	}
	w.lines("  ", above[len(f.instrs)])
	w.out = append(w.out, "}\n"...)
}

// attach gives each comment to an instruction, by index: the one whose line it ended, or else the first that came
// after it in the source. So comments follow code that has moved, and outlive code that has gone.
func attach(comments []comment, instrs []instr) (above map[int][]comment, beside map[int]string) {
	if len(comments) == 0 {
		return nil, nil
	}
	order := make([]int, len(instrs), len(instrs)+1)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(instrs[a].pos, instrs[b].pos) })
	order = append(order, len(instrs))
	above, beside = map[int][]comment{}, map[int]string{}
	for _, c := range comments {
		next := sort.Search(len(instrs), func(i int) bool { return instrs[order[i]].pos > c.pos })
		if c.trailing && next > 0 && instrs[order[next-1]].line == c.line {
			beside[order[next-1]] = c.text
		} else {
			above[order[next]] = append(above[order[next]], c)
		}
	}
	return above, beside
}

func (w *textWriter) instr(in *instr) {
	if in.op == opLabel {
		w.name(".", in.labels[0], in.pos)
		w.out = append(w.out, ':')
		return
	}
	w.out = append(w.out, "  "...)
	if in.dest != "" {
		w.name("", in.dest, in.pos)
		w.annotate(in.typ)
		w.out = append(w.out, " = "...)
	}
	w.out = append(w.out, in.op.String()...)
	if in.op == opConst {
		w.out = append(append(w.out, ' '), in.literalText()...)
	}
	for i, names := range [...][]string{in.funcs, in.args, in.labels} {
		for _, name := range names {
			w.name([...]string{" @", " ", " ."}[i], name, in.pos)
		}
	}
	w.out = append(w.out, ';')
}

func (in *instr) literalText() string {
	if in.typ != charType {
		return in.numeral()
	}
	if i := strings.IndexRune(escaped, rune(in.bits)); i >= 0 {
		return `'\` + escapes[i:i+1] + `'`
	}
	return "'" + string(rune(in.bits)) + "'"
}
