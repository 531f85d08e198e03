package smt

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/ir/libc"
)

// This file says which globals of two programs are one object, and which pairs of functions cannot be compared at all.

// checkComparable says why one frame cannot serve both versions, if so.
func checkComparable(versions [2]Version, key func(*ir.Global) string) error {
	old, newer := versions[0].Func, versions[1].Func
	for i, v := range newer.Params {
		if of := v.Type; of.Kind == ir.Struct && !of.Identical(old.Params[i].Type) {
			return fmt.Errorf("the parameter %s has other members in the new version", v.Name)
		}
		if v.Restrict && !old.Params[i].Restrict {
			return fmt.Errorf("only the new version promises that %s is restrict", v.Name)
		}
	}
	for _, caveat := range newer.Caveats {
		if !slices.Contains(old.Caveats, caveat) {
			return fmt.Errorf("the new version has more than one meaning: %s", caveat)
		}
	}
	for side, version := range versions {
		ignoresErrno := version.Prog.Global(libc.Errno) == nil && versions[1-side].Prog.Global(libc.Errno) != nil
		for _, fn := range version.funcs() {
			if ignoresErrno && usesMath(fn) {
				return errors.New("only one program looks at errno, which <math.h> may set")
			}
			if other := versions[1-side].Func; fn != version.Func && fn.Signature == other.Signature {
				return fmt.Errorf("one version calls the other, %s", fn.Name)
			}
			for _, v := range fn.Vars {
				if v.Global == nil || v.Global.Const {
					continue
				}
				if g := versions[1-side].Prog.Global(v.Global.Var.Name); g != nil && !sameGlobal(v.Global, g, key) {
					return fmt.Errorf("the global %s has another type or first value in the new program", v.Name)
				}
			}
		}
	}
	return nil
}

func usesMath(fn *ir.Func) bool {
	for n := range fn.All() {
		if n.Any(func(e *ir.Expr) bool { return e.Op.IsTranscendental() || e.Op == ir.OpSqrt }) {
			return true
		}
	}
	return false
}

func sameGlobal(g, h *ir.Global, key func(*ir.Global) string) bool {
	return g == h || g.Const == h.Const && describeGlobal(g, key) == describeGlobal(h, key)
}

// describeGlobal returns a text that has the type, the layout and the first value of a global.
func describeGlobal(g *ir.Global, key func(*ir.Global) string) string {
	var b strings.Builder
	fmt.Fprint(&b, layoutText(g.Var.Type), g.Linkage == ir.Imported)
	for _, init := range g.Init {
		if init.Value.Op == ir.OpConst && init.Value.Bits == 0 {
			continue
		}
		fmt.Fprintf(&b, " %d=%d", init.Offset, init.Value.Bits)
		if init.Value.Op != ir.OpConst {
			b.WriteString(init.Value.String())
		}
		init.Value.Walk(func(e *ir.Expr) {
			if e.Op == ir.OpVar && e.Var.Global != nil {
				b.WriteString("(" + key(e.Var.Global) + ")")
			}
		})
	}
	return b.String()
}

// layoutText is like the name of a type, but has the members of each structure that a value holds.
func layoutText(t *ir.Type) string {
	text := t.String()
	for _, field := range t.Element().Fields {
		text += "{" + field.Name + " " + layoutText(field.Type) + "}"
	}
	return text
}

// globalKey is the same for two globals just if they are one object. A const one is known by its contents too, since
// each program has its own.
func (f *Frame) globalKey(g *ir.Global) string {
	if _, known := f.globalKeys[g]; !known {
		f.globalKeys[g] = g.Var.Name // also what a cycle of pointers finds
		if g.Const {
			f.globalKeys[g] += " const " + describeGlobal(g, f.globalKey)
		}
	}
	return f.globalKeys[g]
}
