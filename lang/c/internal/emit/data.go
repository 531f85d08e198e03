package emit

import (
	"fmt"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/libc"
)

// This file writes types, structures and globals.

// varies reports whether t holds an extent that is not a literal.
func varies(t *ir.Type) bool {
	for ; t != nil; t = t.Elem {
		if t.Extent != nil && t.Extent.Op != ir.OpConst {
			return true
		}
	}
	return false
}

// declaration returns a name declared with a type. A graph evaluates the extents behind a pointer at each use, and
// C once, so such a pointer is declared as `void *`, and cast at each use.
func (w *program) declaration(t *ir.Type, name string) string {
	return csyntax.Types{Struct: w.tag, Extent: csyntax.Literal}.Declaration(declaredType(t), name)
}

func declaredType(t *ir.Type) *ir.Type {
	switch {
	case t == nil || !varies(t):
		return t
	case t.Kind == ir.Pointer:
		return ir.VoidPointer
	}
	return ir.ArrayOf(t.Extent, declaredType(t.Elem))
}

func (w *program) tag(t *ir.Type) string { return "struct " + w.tags[t] }

// zero returns the value that a variable of a type starts with. The type is nil for the result of main.
func (w *program) zero(t *ir.Type) string {
	if t != nil && t.Kind == ir.Struct {
		return "(" + w.tag(t) + "){0}"
	}
	return "0"
}

func (w *program) declareStructs() {
	structs, tags := w.source.Structs(), names{}
	for _, t := range structs {
		w.tags[t] = tags.claim(t.Name)
		w.need(w.tag(t) + ";")
	}
	for _, t := range structs {
		if !t.IsComplete() {
			continue
		}
		var body strings.Builder
		used := names{}
		for _, field := range t.Fields {
			w.members[field] = used.claim(field.Name)
			body.WriteString("\n  " + w.declaration(field.Type, w.members[field]) + ";")
		}
		w.need(w.tag(t) + " {" + body.String() + "\n};")
	}
}

// nameGlobals names the globals that the program defines.
func (w *program) nameGlobals() {
	for _, g := range w.source.Globals {
		if _, isString := g.Text(); g.Linkage != ir.Imported && !isString {
			w.globals[g] = w.names.claim(g.Var.Name)
		}
	}
}

func (w *program) global(g *ir.Global) csyntax.Expr {
	if text, isString := g.Text(); isString { // its characters are signed ones
		return csyntax.StringLiteral(text).Cast("signed char *")
	}
	if g.Linkage == ir.Imported && g.Var.Name == libc.Errno {
		w.need("int *__errno_location(void);")
		return csyntax.Primary("(*__errno_location())", csyntax.Int)
	}
	return csyntax.Primary(w.globals[g], csyntax.NumberOf(g.Var.Type))
}

// defineGlobals declares each global, and then gives them their first values, which may point to each other.
func (w *program) defineGlobals() {
	constants := &function{program: w}
	for _, g := range w.source.Globals {
		if w.globals[g] == "" {
			continue
		}
		declared := w.declaration(g.Var.Type, w.globals[g])
		if g.Const && g.Var.Type.Element().Kind != ir.Pointer { // before a pointer's type, it would qualify the target
			declared = "const " + declared
		}
		storage := [...]string{ir.Exported: "", ir.Internal: "static ", ir.Imported: "extern "}[g.Linkage]
		if isStream(g) { // no header says what a FILE is
			declared = "void *" + w.globals[g]
		} else if _, sized := g.Var.Type.Size(); w.checking && sized && g.Linkage == ir.Imported {
			storage = "static " // there is no other file
		}
		w.need(storage + declared + ";")
		if len(g.Init) > 0 {
			fmt.Fprintf(&w.out, "%s%s = %s;\n", storage, declared, constants.initialiser(g))
		}
	}
}

func (fn *function) initialiser(g *ir.Global) string {
	if g.Var.Type.IsScalar() {
		return fn.expr(g.Init[0].Value).Text
	}
	var text strings.Builder
	for _, init := range g.Init {
		text.WriteString("\n  " + fn.designator(g.Var.Type, init.Offset) + " = " + fn.expr(init.Value).Text + ",")
	}
	return "{" + text.String() + "\n}"
}

// designator returns the path to the scalar at an offset within a value: `[1].at[0].x`.
func (w *program) designator(t *ir.Type, offset int64) string {
	if t.Kind == ir.Array {
		each, _ := t.Elem.Size()
		return fmt.Sprintf("[%d]", offset/each) + w.designator(t.Elem, offset%each)
	}
	for _, field := range t.Fields {
		if field.Type.ScalarAt(offset-field.Offset) != nil {
			return "." + w.members[field] + w.designator(field.Type, offset-field.Offset)
		}
	}
	return ""
}
