package emit

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/libc"
)

// This file writes calls, and declares the functions that the program does not define.

// prototypes holds the functions of the C library but for <math.h>, with %s for the name. A FILE is a void.
var prototypes = func() map[string]string {
	byName := map[string]string{}
	for prototype, names := range map[string]string{
		"void *%s(unsigned long)":                           "malloc",
		"void *%s(unsigned long, unsigned long)":            "calloc aligned_alloc",
		"void *%s(void *, unsigned long)":                   "realloc",
		"int %s(void **, unsigned long, unsigned long)":     "posix_memalign",
		"char *%s(const char *)":                            "strdup",
		"void %s(void *)":                                   "free",
		"void *%s(void *, int, unsigned long)":              "memset",
		"void *%s(void *, const void *, unsigned long)":     "memcpy memmove",
		"int %s(const void *, const void *, unsigned long)": "memcmp",
		"void *%s(const void *, int, unsigned long)":        "memchr",
		"unsigned long %s(const char *)":                    "strlen",
		"unsigned long %s(const char *, unsigned long)":     "strnlen",
		"int %s(const char *, const char *)":                "strcmp",
		"int %s(const char *, const char *, unsigned long)": "strncmp",
		"char *%s(char *, const char *)":                    "strcpy strcat",
		"char *%s(char *, const char *, unsigned long)":     "strncpy strncat",
		"char *%s(const char *, int)":                       "strchr strrchr",
		"char *%s(const char *, const char *)":              "strstr strpbrk",
		"unsigned long %s(const char *, const char *)":      "strspn strcspn",
		"int %s(const char *)":                              "atoi puts",
		"long %s(const char *)":                             "atol",
		"int %s(const char *, ...)":                         "printf scanf",
		"int %s(void *, const char *, ...)":                 "fprintf",
		"int %s(char *, const char *, ...)":                 "sprintf",
		"int %s(char *, unsigned long, const char *, ...)":  "snprintf",
		"int %s(const char *, void *)":                      "fputs",
		"int %s(int)":                                       "putchar",
		"int %s(int, void *)":                               "putc fputc",
		"int %s(void *)":                                    "fflush",
		"void %s(int)":                                      "exit",
		"void %s(void)":                                     "abort",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = prototype
		}
	}
	return byName
}()

func (w *program) declareLibrary(name string) { w.need(fmt.Sprintf(prototypes[name], name) + ";") }

// declareMath declares a function of <math.h>.
func (w *program) declareMath(name string, n csyntax.Number, arity int) {
	params := slices.Repeat([]string{n.String()}, arity)
	if strings.HasPrefix(name, "ldexp") {
		params[1] = "int"
	}
	w.need(fmt.Sprintf("%s %s(%s);", n, name, strings.Join(params, ", ")))
}

// isOutside reports whether another file defines f, and nothing is known of it.
func isOutside(f *ir.Signature) bool {
	return f.Opaque != "" && !f.Library && !f.Indirect && f.Identity == "" && libc.Lookup(f.Name) == nil
}

// nameImports reserves the names of what other files define, and finds the parameters of each outside function. They
// are those of its calls. If these disagree, it is declared without a prototype.
func (w *program) nameImports() {
	for _, g := range w.source.Globals {
		if g.Linkage == ir.Imported && g.Var.Name != libc.Errno {
			w.globals[g] = g.Var.Name
			w.names[g.Var.Name] = true
		}
	}
	w.walk(func(e *ir.Expr, _ *ir.Func) {
		if e.Callee == nil || !isOutside(e.Callee) {
			return
		}
		w.names[e.Callee.Name] = true
		if e.Op == ir.OpCall {
			params := w.parameters(e.Args)
			if earlier, called := w.outside[e.Callee]; called && earlier != params || e.Callee.Variadic {
				params = ""
			}
			w.outside[e.Callee] = params
		}
	})
}

// parameters returns the parameter list that suits some arguments.
func (w *program) parameters(args []*ir.Expr) string {
	types := []string{"void"}
	for i, arg := range args {
		name := "void *"
		if arg.Type.Kind != ir.Pointer && arg.Type.Kind != ir.Array {
			name = w.declaration(arg.Type, "")
		}
		types = append(types[:i], name)
	}
	return strings.Join(types, ", ")
}

// callee returns the name of a function, and declares it if the program does not define it.
func (w *program) callee(f *ir.Signature, at ir.Pos) string {
	known := libc.Lookup(f.Name)
	switch {
	case f.Opaque == "":
		return w.funcs[f]
	case isOutside(f):
		w.need(w.declaration(f.Result, f.Name+"("+w.outside[f]+")") + ";")
		return f.Name
	case known == nil || f.Identity != "":
		w.fail(at, "C has no form for a call to %s, which has no model: %s", f.Name, f.Opaque)
		return f.Name
	case known.Math == nil:
		w.declareLibrary(known.Name)
	case strings.HasSuffix(known.Name, "f") && libc.Lookup(strings.TrimSuffix(known.Name, "f")) != nil:
		w.declareMath(known.Name, csyntax.Float, known.Arity())
	default:
		w.declareMath(known.Name, csyntax.Double, known.Arity())
	}
	return known.Name
}

func (fn *function) call(n *ir.Node) csyntax.Expr {
	callee, args := n.Src.Callee, csyntax.Each(n.Src.Args, fn.expr)
	for i, arg := range n.Src.Args {
		if len(arg.Type.Extents()) > 1 { // either side may have it flat
			args[i] = args[i].Cast("void *")
		}
	}
	if callee.Indirect {
		pointer := fn.declaration(callee.Result, "(*)("+fn.parameters(n.Src.Args[1:])+")")
		return csyntax.Call(args[0].Cast(pointer).Within(csyntax.PrecPostfix), 0, args[1:]...)
	}
	if callee.Library {
		convertForLibrary(n.Src, args)
	}
	made := csyntax.Call(fn.callee(callee, n.Pos), 0, args...)
	if callee.Library && n.Dst != nil && n.Dst.Type.Kind == ir.Pointer {
		return made.Cast("void *")
	}
	return made
}

// convertForLibrary gives the arguments of a call the types that the C library expects: a string is one of plain
// characters, and an integer has the width that its format asks for.
func convertForLibrary(call *ir.Expr, args []csyntax.Expr) {
	known := libc.Lookup(call.Callee.Name)
	var operands []libc.Operand // of the arguments that follow the format
	for i, arg := range call.Args {
		text, isLiteral := stringLiteral(arg)
		switch further := i - known.Arity(); {
		case isLiteral:
			args[i] = csyntax.StringLiteral(text)
		case arg.Type.Kind == ir.Pointer:
			args[i] = args[i].Cast("void *")
		case further < 0 || further >= len(operands):
		case operands[further] == libc.Long && args[i].Number < csyntax.Long:
			args[i] = args[i].To(csyntax.Long)
		case operands[further] == libc.Int && args[i].Number >= csyntax.Long:
			args[i] = args[i].To(csyntax.Int)
		}
		if isLiteral && known.Variadic && i == known.Arity()-1 {
			if format := libc.ParseFormat(text); format != nil {
				operands = format.Operands()
			}
		}
	}
}

// stringLiteral returns the text of `&"text"[0]`.
func stringLiteral(e *ir.Expr) (string, bool) {
	if e.Op != ir.OpAddr || e.Args[0].Op != ir.OpIndex || !e.Args[0].Args[1].Equal(ir.IntConst(0)) {
		return "", false
	}
	if v := e.Args[0].Args[0].Var; v != nil && v.Global != nil {
		return v.Global.Text()
	}
	return "", false
}
