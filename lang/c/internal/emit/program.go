// Package emit writes a whole program as C99.
//
//	func scale(n: int, a: [n]float) {       void scale(long n, double a[n]) {
//	  for i := 0 to n - 1 {                   long i = 0;
//	    a[i] := a[i] * 2.0                    for (i = 0; i < n; i++) {
//	} }                                         a[i] = a[i] * 2.0; } }
//
// The C has the program's outcome on each input on which the interpreter ends well. It does not check for
// faults, and an int is a `long`. It includes no header, so that the program's names clash with as little as may be.
package emit

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
)

// A program is the state of writing one program.
type program struct {
	source   *ir.Program
	checking bool // it is to check itself: arrays are flat, and events go to the harness
	names    names
	funcs    map[*ir.Signature]string
	prelude  []string // the declarations and helpers that it uses
	out      strings.Builder
	err      error
}

func newProgram(p *ir.Program, checking bool) *program {
	w := &program{source: p, checking: checking, names: reserved(), funcs: map[*ir.Signature]string{}}
	for _, f := range p.Funcs {
		w.funcs[f.Signature] = w.names.claim(f.Name)
	}
	return w
}

// Program returns p as C. If p has a main without parameters, so has the C.
func Program(p *ir.Program) ([]byte, error) {
	w := newProgram(p, false)
	main := p.Func("main")
	if main != nil && len(main.Params) == 0 && (main.Result == nil || main.Result == ir.IntType) {
		w.funcs[main.Signature] = "main"
	}
	w.definitions()
	return w.finish()
}

func (w *program) definitions() {
	called := map[*ir.Signature]bool{}
	for _, f := range w.source.Funcs {
		for n := range f.All() {
			if n.Kind == ir.Call && n.Src.Callee.Index > f.Index {
				called[n.Src.Callee] = true
			}
		}
	}
	for _, f := range w.source.Funcs {
		fn := newFunction(w, f)
		if called[f.Signature] {
			w.need(fn.heading() + ";")
		}
		fn.write()
	}
}

func (w *program) finish() ([]byte, error) {
	if w.err != nil {
		return nil, w.err
	}
	text := w.out.String()
	if len(w.prelude) == 0 {
		return []byte(strings.TrimPrefix(text, "\n")), nil
	}
	return []byte(strings.Join(w.prelude, "\n") + "\n" + text), nil
}

// need adds a declaration or a helper to the top of the file, once.
func (w *program) need(text string) {
	if !slices.Contains(w.prelude, text) {
		w.prelude = append(w.prelude, text)
	}
}

// helper defines a function that returns one expression, and calls it.
func (w *program) helper(name string, result csyntax.Expr, params []csyntax.Expr, args ...csyntax.Expr) csyntax.Expr {
	var declared []string
	for _, p := range params {
		declared = append(declared, p.Number.String()+" "+p.Text)
	}
	name = "tc_" + name + "_" + strings.ReplaceAll(params[0].Number.String(), " ", "_")
	w.need(fmt.Sprintf("static %s %s(%s) { return %s; }", result.Number, name, strings.Join(declared, ", "), result.Text))
	return csyntax.Call(name, result.Number, args...)
}

// library declares a function of <math.h>.
func (w *program) library(name string, n csyntax.Number, arity int) {
	params := slices.Repeat([]string{n.String()}, arity)
	if strings.HasPrefix(name, "ldexp") {
		params[1] = "int"
	}
	w.need(fmt.Sprintf("%s %s(%s);", n, name, strings.Join(params, ", ")))
}

// declaration returns a name declared with a type other than an array's.
func declaration(t *ir.Type, name string) string {
	for ; t != nil && t.Kind == ir.Pointer; t = t.Elem {
		name = "*" + name
	}
	if t == nil {
		return "void " + name
	}
	return csyntax.NumberOf(t).String() + " " + name
}

// names holds the names that are in use.
type names map[string]bool

// claim returns a free name of C that is like want, and marks it used. Names that start with tc_ are our own.
func (used names) claim(want string) string {
	want = strings.Map(func(r rune) rune {
		if r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' {
			return r
		}
		return '_'
	}, want)
	if want[0] == '_' || want[0] <= '9' || strings.HasPrefix(want, "tc_") {
		want = "v" + want
	}
	name := csyntax.FreshName(want, func(name string) bool { return used[name] })
	used[name] = true
	return name
}

// reserved returns the functions that we call or that a compiler may take for its own.
func reserved() names {
	used := names{}
	for word := range strings.FieldsSeq(`main printf scanf puts putchar getchar calloc malloc realloc free exit abort memset memcpy memmove memcmp strlen
		strcmp abs labs llabs ffs isdigit isalpha isnan isinf tolower toupper signbit`) {
		used[word] = true
	}
	for word := range strings.FieldsSeq(`fabs sqrt cbrt exp exp2 exp10 expm1 log log2 log10 log1p logb pow sin cos tan
		asin acos atan atan2 sinh cosh tanh asinh acosh atanh hypot erf erfc tgamma lgamma floor ceil round trunc rint
		nearbyint fmod remainder copysign fdim fmin fmax fma ldexp`) {
		used[word], used[word+"f"] = true, true
	}
	return used
}
