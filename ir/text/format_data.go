package text

import (
	"fmt"

	"transcheck/ir"
)

// appendData declares the structures and globals of a program that did not come from text.
func appendData(b []byte, p *ir.Program) []byte {
	for _, t := range p.Structs() {
		b = append(b, "struct "+t.Name...)
		if t.IsComplete() {
			b = append(b, " {"...)
			for _, f := range t.Fields {
				b = fmt.Appendf(b, "\n  %s: %s", f.Name, f.Type)
			}
			b = append(b, "\n}"...)
		}
		b = append(b, '\n')
	}
	for _, g := range p.Globals {
		if _, isString := g.Text(); !isString {
			b = append(appendGlobal(b, g), '\n')
		}
	}
	return b
}

func appendGlobal(b []byte, g *ir.Global) []byte {
	b = appendIf(b, g.Linkage == ir.Internal && !g.Named, "static ")
	b = appendIf(b, g.Linkage == ir.Imported, "extern ")
	word := "global"
	if g.Named {
		word = "define"
	} else if g.Const {
		word = "const"
	}
	t := g.Var.Type
	b = fmt.Appendf(b, "%s %s: %s", word, g.Var.Name, t)
	switch {
	case len(g.Init) == 0:
		return b
	case t.IsScalar():
		return g.Init[0].Value.Append(append(b, " = "...))
	}
	const perLine = 8
	b = append(b, " = {"...)
	var next int64
	for i, init := range g.Init {
		b = appendIf(b, i > 0, ",")
		b = appendIf(b, i > 0 && i%perLine == 0, "\n ")
		b = appendIf(b, i > 0, " ")
		if init.Offset != nextScalar(t, next) {
			b = fmt.Appendf(b, "at %d: ", init.Offset)
		}
		b = init.Value.Append(b)
		next = init.Offset + 1
	}
	return append(b, '}')
}
