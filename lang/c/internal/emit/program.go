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
	globals  map[*ir.Global]string
	tags     map[*ir.Type]string
	members  map[*ir.Field]string
	outside  map[*ir.Signature]string // the parameters with which each outside function is declared
	prelude  []string                 // the declarations and helpers that it uses
	out      strings.Builder
	err      error
}

func newProgram(p *ir.Program, checking bool) *program {
	w := &program{
		source: p, checking: checking, names: reserved(),
		funcs: map[*ir.Signature]string{}, globals: map[*ir.Global]string{}, tags: map[*ir.Type]string{},
		members: map[*ir.Field]string{}, outside: map[*ir.Signature]string{},
	}
	w.declareStructs()
	w.nameImports()
	for _, f := range p.Funcs {
		w.funcs[f.Signature] = w.names.claim(f.Name)
	}
	w.nameGlobals()
	return w
}

// Program returns p as C. If p has a main without parameters, so has the C.
func Program(p *ir.Program) ([]byte, error) {
	w := newProgram(p, false)
	main := p.Func("main")
	if main != nil && len(main.Params) == 0 && (main.Result == nil || main.Result.Kind == ir.Int) {
		w.funcs[main.Signature] = "main"
	}
	w.definitions()
	return w.finish()
}

func (w *program) definitions() {
	if at := slices.IndexFunc(w.source.Funcs, func(f *ir.Func) bool { return f.Untyped }); at >= 0 {
		w.fail(w.source.Funcs[at].Entry.Pos, "an untyped function cannot be written in C, which has type rules")
	}
	early := map[*ir.Signature]bool{} // the functions that are named before their definitions
	w.walk(func(e *ir.Expr, in *ir.Func) {
		if e.Callee != nil && (in == nil || e.Callee.Index > in.Index) {
			early[e.Callee] = true
		}
	})
	w.defineGlobals()
	for _, f := range w.source.Funcs {
		fn := newFunction(w, f)
		if early[f.Signature] {
			w.need(fn.heading() + ";")
		}
		fn.write()
	}
}

// walk visits each expression of the program with its function, which is nil for an initial value.
func (w *program) walk(visit func(e *ir.Expr, in *ir.Func)) {
	for _, g := range w.source.Globals {
		for _, init := range g.Init {
			init.Value.Walk(func(e *ir.Expr) { visit(e, nil) })
		}
	}
	for _, f := range w.source.Funcs {
		for n := range f.All() {
			n.Walk(func(e *ir.Expr) { visit(e, f) })
		}
	}
}

// fail notes the first thing that C has no form for.
func (w *program) fail(pos ir.Pos, format string, args ...any) {
	if w.err == nil {
		w.err = w.source.Source.Errorf(pos, format, args...)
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
	for word := range strings.FieldsSeq(`main dprintf open_memstream stdout stderr getchar abs labs llabs ffs
		isdigit isalpha isnan isinf tolower toupper signbit`) {
		used[word] = true
	}
	for word := range strings.FieldsSeq(`fabs sqrt cbrt exp exp2 exp10 expm1 log log2 log10 log1p logb pow sin cos tan
		asin acos atan atan2 sinh cosh tanh asinh acosh atanh hypot erf erfc tgamma lgamma floor ceil round trunc rint
		nearbyint fmod remainder copysign fdim fmin fmax fma ldexp`) {
		used[word], used[word+"f"] = true, true
	}
	for name := range prototypes {
		used[name] = true
	}
	return used
}
