package smt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"transcheck/ctl/graph"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/libc"
)

// This file finds the objects of two versions of a function from C. An object is a block of bytes: a global, a
// structure, a variable whose address is taken, an array that may be unset, or what a restrict parameter leads to.
//
// A restrict parameter gets a block of its own, although it really leads into some other block, its host. That gives
// the same values in any run that keeps the promise. The host decides whether pointers are equal and whether the
// object is live. See [State.permits] for why the new version keeps the promise too.
//
// Blocks are numbered so: 0 is nil's; globals and functions have 1 to mostStatics; all else that the caller can reach
// and all that is allocated is above that; restrict parameters are just below 0; and locals are below those.

const mostStatics = 1 << 24

// An object is one that the versions name. Exactly one of variable and host is set, except for a function.
type object struct {
	name     string
	variable *ir.Var // in some version
	host     *Term
	block    *Term // of a local, the first that it has

	addressed bool
	// contents holds the bytes of a separate object (see separate.go). Those of any other are in the heap.
	contents *ir.Var
	// renewals counts the declarations that have made pointers to it dangle. It is nil if none can.
	renewals *ir.Var
	table    *Term // the bytes of a const global, made on demand
}

func (o *object) isGlobal() bool { return o != nil && o.variable != nil && o.variable.Global != nil }

func (o *object) isLocal() bool { return o != nil && o.variable != nil && o.variable.Global == nil }

func (o *object) isConst() bool { return o.isGlobal() && o.variable.Global.Const }

// A Version is one side of a comparison: a function, and those whose bodies are executed in place of its calls.
type Version struct {
	Prog    *ir.Program
	Func    *ir.Func
	Inlined []*ir.Func
}

func (v Version) funcs() []*ir.Func { return append([]*ir.Func{v.Func}, v.Inlined...) }

// A layout says how a frame represents the memory of C.
type layout struct {
	ids    map[*ir.Var]*Term
	lastID int64

	objects    map[*Term]*object // by the ID of the variable
	locals     []*object
	restricted []*object // by parameter; nil where it is not restrict
	statics    []*object
	staticKeys map[string]*object
	globalKeys map[*ir.Global]string
	errno      *object

	targets  partition
	separate map[any]*object // by the representative of a class of targets

	setFlags map[*Term]*ir.Var // by ID: whether a scalar outside memory has a value
	shapes   map[*Term][]*Term // by ID: the extents of a local array, where they are always the same
	renewing map[*ir.Expr]bool // the sources of the declarations that may leave a pointer dangling
	ghosts   map[*Term][]*ir.Var

	resultIsSet, structResult *ir.Var

	granule int64
	classes map[*object]classSet // of the accesses to each separate object; nil stands for the heap
	copies  bool                 // some statement moves bytes regardless of their type
}

// NewObjectFrame is like [NewFrame], for the original and a new version in programs that [NeedsObjects].
func NewObjectFrame(t *Terms, versions [2]Version) (*Frame, error) {
	l := &layout{
		ids: map[*ir.Var]*Term{}, objects: map[*Term]*object{}, staticKeys: map[string]*object{},
		globalKeys: map[*ir.Global]string{}, setFlags: map[*Term]*ir.Var{}, shapes: map[*Term][]*Term{},
		renewing: map[*ir.Expr]bool{}, ghosts: map[*Term][]*ir.Var{}, classes: map[*object]classSet{},
	}
	t.hasObjects = true
	f := &Frame{Terms: t, layout: l, Exposed: func(*ir.Var) *Term { return t.False }}
	f.ID = f.idOf
	f.resultIsSet = ir.NewVar("the result is set", ir.BoolType, -1)
	f.structResult = ir.NewVar("the result", bytesType, -1)
	if err := checkComparable(versions, f.globalKey); err != nil {
		return nil, err
	}
	f.number(versions)
	f.findRestricted(versions[0].Func)
	var funcs []*ir.Func
	for _, version := range versions {
		funcs = append(funcs, version.funcs()...)
		if g := version.Prog.Global(libc.Errno); g != nil && f.errno == nil {
			f.errno = f.objectOf(g.Var)
		}
	}
	for _, fn := range funcs {
		f.findObjects(fn)
	}
	for _, fn := range funcs {
		if err := f.findLifetimes(fn); err != nil {
			return nil, err
		}
	}
	f.findShapes(funcs)
	f.findSeparate(versions)
	f.findGranule(funcs)
	return f, nil
}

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

// number gives one ID to the variables that have the same function, name and type in the two versions.
func (f *Frame) number(versions [2]Version) {
	named := map[string]*Term{}
	for _, version := range versions {
		for _, fn := range version.funcs() {
			for i, v := range fn.Vars {
				key := fmt.Sprintf("%q %s", v.Name, layoutText(v.Type.Element()))
				key += fmt.Sprint(len(v.Type.Extents()), v.Type.Kind == ir.Array && i < len(fn.Params))
				if v.Global != nil {
					key = "global " + f.globalKey(v.Global)
				} else if fn != version.Func {
					key += " in " + fn.Name
				}
				if named[key] == nil {
					named[key] = f.idOf(v)
				}
				f.ids[v] = named[key]
			}
		}
	}
}

func (f *Frame) idOf(v *ir.Var) *Term {
	if f.ids[v] == nil {
		f.lastID++
		f.ids[v] = f.Int(f.lastID)
	}
	return f.ids[v]
}

// bytesType is that of a ghost which holds the bytes of an object.
var bytesType = ir.NewStruct("bytes")

// addGhost returns a new variable that holds some part of the state of v which the program cannot name.
func (f *Frame) addGhost(v *ir.Var, name string, of *ir.Type) *ir.Var {
	ghost := ir.NewVar(name, of, -1)
	f.ghosts[f.ID(v)] = append(f.ghosts[f.ID(v)], ghost)
	return ghost
}

func (f *Frame) findRestricted(fn *ir.Func) {
	for i, v := range fn.Params {
		if v.Restrict && v.Type.Kind == ir.Pointer {
			f.restricted = append(f.restricted, make([]*object, i+1-len(f.restricted))...)
			host, _ := f.pointerArgument(i)
			f.restricted[i] = &object{name: "object(" + v.Name + ")", host: host, block: f.Int(int64(-1 - i))}
		}
	}
}

// findObjects makes an object of each variable that is in memory in this version, and so in both.
func (f *Frame) findObjects(fn *ir.Func) {
	aliases := effects.AliasesIn(fn)
	for _, v := range fn.Vars {
		isAggregate := v.Type.Element().Kind == ir.Struct || v.Type.Kind == ir.Array && v.MayBeUnset
		if v.Global == nil && (isAggregate || aliases.Addressed(v)) && f.objects[f.ID(v)] == nil {
			o := &object{name: "bytes(" + v.Name + ")", variable: v, block: f.Int(int64(-1 - len(f.restricted) - len(f.locals)))}
			f.objects[f.ID(v)] = o
			f.locals = append(f.locals, o)
		}
		if o := f.objectOf(v); o != nil && aliases.Addressed(v) {
			o.addressed = true
		}
	}
}

// objectOf returns the object that v is, or nil if v is not in memory.
func (f *Frame) objectOf(v *ir.Var) *object {
	switch {
	case f.layout == nil:
		return nil
	case v.Global == nil:
		return f.objects[f.ID(v)]
	case v.Global.Named:
		return nil
	}
	return f.static("global "+f.globalKey(v.Global), v)
}

// static returns the object of a global or, if v is nil, of a function.
func (f *Frame) static(key string, v *ir.Var) *object {
	if f.staticKeys[key] == nil {
		f.statics = append(f.statics, &object{variable: v, block: f.Int(int64(len(f.statics) + 1))})
		f.staticKeys[key] = f.statics[len(f.statics)-1]
	}
	return f.staticKeys[key]
}

// findLifetimes adds the ghosts that say whether a variable is set, and which of its objects is the live one.
func (f *Frame) findLifetimes(fn *ir.Func) error {
	takers := map[*object][]*ir.Node{}
	for n := range fn.All() {
		n.Walk(func(e *ir.Expr) {
			if e.Op == ir.OpAddr && e.Args[0].Root() != nil {
				o := f.objectOf(e.Args[0].Root())
				takers[o] = append(takers[o], n)
			}
		})
		if n.Kind == ir.Call && slices.ContainsFunc(n.Src.Args, f.isArrayObject) {
			return fmt.Errorf("line %d passes an array that is also reached in other ways", n.Line)
		}
	}
	for i, v := range fn.Vars {
		switch o := f.objectOf(v); {
		case o == nil && v.MayBeUnset && f.setFlags[f.ID(v)] == nil:
			f.setFlags[f.ID(v)] = f.addGhost(v, "set("+v.Name+")", ir.BoolType)
		case i < len(fn.Params) && f.isArrayObject(v.Ref):
			return fmt.Errorf("the array parameter %s holds structures", v.Name)
		case o.isLocal():
			for n := range reachedFrom(takers[o], nil) {
				if effects.Renews(n.Stmt) && n.Dst.Var == v {
					f.renewing[n.Src] = true
					if o.renewals == nil {
						o.renewals = f.addGhost(v, "declarations("+v.Name+")", ir.IntType)
					}
				}
			}
		}
	}
	return nil
}

func (f *Frame) isArrayObject(e *ir.Expr) bool {
	return e.Op == ir.OpVar && e.Type.Kind == ir.Array && f.objectOf(e.Var) != nil
}

// reachedFrom returns the nodes on the paths from some roots that avoid those where blocks, if not nil, holds.
func reachedFrom(roots []*ir.Node, blocks func(*ir.Node) bool) map[*ir.Node]bool {
	reached := map[*ir.Node]bool{}
	graph.Walk((*ir.Node).Succs, func(n *ir.Node) bool {
		if reached[n] || blocks != nil && blocks(n) {
			return false
		}
		reached[n] = true
		return true
	}, roots...)
	return reached
}

// findShapes finds the local arrays that have the same constant extents wherever either version uses them.
func (f *Frame) findShapes(funcs []*ir.Func) {
	blank, varies := f.State("shape"), map[*Term]bool{}
	for _, fn := range funcs {
		checked := map[*ir.Var]bool{}
		for n := range fn.All() {
			if n.Kind != ir.Declare || n.Dst.Type.Kind != ir.Array {
				continue
			}
			v, id := n.Dst.Var, f.ID(n.Dst.Var)
			extents, _ := blank.evalAll(n.Src.Args)
			isConstant := !slices.ContainsFunc(extents, func(x *Term) bool { return x.form != literal })
			if !isConstant || f.shapes[id] != nil && !slices.Equal(f.shapes[id], extents) || !checked[v] && usedUndeclared(fn, v) {
				varies[id] = true
			}
			f.shapes[id], checked[v] = extents, true
		}
		for _, v := range fn.Vars {
			varies[f.ID(v)] = cmp.Or(varies[f.ID(v)], !checked[v] && v.Type.Kind == ir.Array && usedUndeclared(fn, v))
		}
	}
	for id := range f.shapes {
		if varies[id] {
			delete(f.shapes, id)
		}
	}
}

func usedUndeclared(fn *ir.Func, v *ir.Var) bool {
	declares := func(n *ir.Node) bool { return n.Kind == ir.Declare && n.Dst.Var == v }
	for n := range reachedFrom([]*ir.Node{fn.Entry}, declares) {
		if n.Dst.Mentions(v) || n.Src.Mentions(v) {
			return true
		}
	}
	return false
}
