package smt

import (
	"fmt"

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
	f.findSeparate(versions)
	f.findGranule(funcs)
	f.findShapes(funcs) // last, since an extent may load from memory
	return f, f.checkUntyped(funcs)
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
