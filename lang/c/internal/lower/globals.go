package lower

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// statics holds a file's globals: its objects of static storage, its strings and its named constants.
type statics struct {
	globals   map[*tree.Object]*ir.Global
	evaluated map[*tree.Object]bool // those whose first values are known
	strings   map[string]*ir.Global
	constants map[namedConstant]*ir.Global
	// The notation lets no local have the name of a global.
	globalNames *namer
	localNames  map[string]bool
	// caveats are those of every function.
	caveats []string
}

type namedConstant struct {
	text string
	typ  *ir.Type
	bits uint64
}

func newStatics() statics {
	return statics{
		globals: map[*tree.Object]*ir.Global{}, evaluated: map[*tree.Object]bool{}, strings: map[string]*ir.Global{},
		constants: map[namedConstant]*ir.Global{}, globalNames: newNamer(nil), localNames: map[string]bool{},
	}
}

// declareStatics makes the globals, and finds their first values. An object whose values cannot be found is left
// without a model.
func (u *unit) declareStatics() {
	uses := map[string]int{}
	for _, fn := range u.File.Funcs {
		for _, o := range fn.Named {
			u.localNames[o.Name] = u.localNames[o.Name] || o.Storage == tree.Local || o.Storage == tree.Param
		}
	}
	for _, o := range u.File.Statics {
		uses[o.Name]++
		if o.Within == nil && o.Name != "" {
			u.addStatic(o, o.Name)
		}
	}
	u.globalNames.excluded = func(name string) bool { return u.localNames[name] }
	for _, o := range u.File.Statics {
		switch {
		case o.Name == "":
			u.addStatic(o, "literal")
		case o.Within != nil && (uses[o.Name] > 1 || u.localNames[o.Name]):
			u.addStatic(o, o.Within.Name+"_"+o.Name)
		case o.Within != nil:
			u.addStatic(o, o.Name)
		}
	}
	for again := true; again; { // an object that points to one without a model has none either
		again = false
		for _, o := range u.File.Statics {
			if o.Why == "" && o.Defined && !u.evaluate(o) {
				o.Why, again = "has a first value without a model", true
			}
		}
	}
}

func (u *unit) addStatic(o *tree.Object, name string) {
	t := cmp.Or(u.typeOf(o.Type, nil), ir.Basic(ir.U8))
	if t.Kind == ir.Array && t.Extent == nil && o.Defined {
		t.Extent = ir.IntConst(1)
	}
	g := ir.NewGlobal(u.globalNames.name(name), t, ir.Internal)
	g.Const = o.Const && !o.Type.HoldsVolatile()
	g.Var.Pos = ir.Pos(o.Scope.Start + 1)
	u.globals[o] = g
	u.addGlobal(g, variableOf(o))
}

func (u *unit) addGlobal(g *ir.Global, inC Variable) {
	u.Program.Globals, u.Globals[g] = append(u.Program.Globals, g), inC
}

func variableOf(o *tree.Object) Variable {
	return Variable{Name: o.Name, Type: o.Type, Number: o.Number, Objects: []*tree.Object{o}}
}

// evaluate finds the first values of an object, and reports whether all have a model.
func (u *unit) evaluate(o *tree.Object) bool {
	g := u.globals[o]
	g.Init = nil
	if o.Initializer != nil && o.Initializer.Why != "" {
		return false
	}
	r := u.newReader(nil)
	r.folds = true
	for _, element := range o.Init {
		if element.Value.IsZero() {
			continue
		}
		modelled := element.Type.IsScalar()
		element.Value.Walk(func(e *tree.Expr) {
			modelled = modelled && e.Why == "" && e.Kind != tree.Statements && (e.Object == nil ||
				e.Object.Storage == tree.Static && e.Object.Why == "" || e.Object.Storage == tree.Function)
		})
		if !modelled {
			return false
		}
		v := r.stored(r.value(element.Value), element.Type, u.typeOf(element.Type, nil))
		v = initialValue(v)
		if v == nil || len(r.steps) > 0 {
			return false
		}
		if v.Op != ir.OpConst || v.Bits != 0 {
			g.Init = append(g.Init, ir.Initial{Offset: element.Offset, Value: v})
		}
	}
	u.evaluated[o] = true
	return true
}

// constantOf returns the value of a const number of static storage, once that is known; else nil. o may be nil.
func (u *unit) constantOf(o *tree.Object) *ir.Expr {
	if !u.evaluated[o] {
		return nil
	}
	return u.globals[o].Var.Constant()
}

// initialValue returns e as a literal or as an address that is known before the program runs; or nil.
func initialValue(e *ir.Expr) *ir.Expr {
	if e.Type.Kind != ir.Pointer {
		return folded(e)
	}
	address := e
	for address.Op == ir.OpConvert {
		address = address.Args[0]
	}
	if address.Op == ir.OpConst || address.Op == ir.OpFunc {
		return e
	}
	if address.Op != ir.OpAddr {
		return nil
	}
	root := address.Args[0].Root()
	if root == nil || address.Any(func(part *ir.Expr) bool {
		return part.Op == ir.OpIndex && slices.ContainsFunc(part.Args[1:], func(k *ir.Expr) bool { return k.Op != ir.OpConst })
	}) {
		return nil
	}
	return e
}

// settleStatics gives each global its linkage, and makes it const if nothing can change it.
func (u *unit) settleStatics() {
	for _, text := range u.File.Assembly {
		u.caveats = append(u.caveats, ir.AssemblyCaveat+text)
	}
	for _, fn := range u.File.Funcs {
		if fn.Implicit {
			u.caveats = append(u.caveats, fn.Name+" runs before or after main")
		}
	}
	for _, o := range u.File.Statics {
		switch g := u.globals[o]; {
		case !o.Defined || o.Why != "":
			g.Linkage, g.Init = ir.Imported, nil
		case o.External || u.usage.exposed[o]:
			g.Linkage = ir.Exported
		case !u.usage.isWritten(o) && !o.Type.HoldsVolatile():
			g.Const = true
		}
		// Other files see it, whether or not this one does.
		switch isSeen := o.External || strings.Contains(o.Why, "marked section"); {
		case !isSeen || o.Why == "" || !o.Defined:
		case o.Initializer == nil:
			u.caveats = append(u.caveats, o.Name+" starts as zero")
		default:
			u.caveats = append(u.caveats, o.Name+" starts as "+u.identity(o.Initializer))
		}
	}
}

// stringLiteral returns the array that holds some bytes.
func (u *unit) stringLiteral(e *tree.Expr) *ir.Global {
	if u.strings[e.Op] == nil {
		u.strings[e.Op] = ir.NewString(e.Op)
		u.addGlobal(u.strings[e.Op], Variable{Name: quoted(e.Op), Type: e.Type, Number: e.Type.Elem.Number})
	}
	return u.strings[e.Op]
}

// quoted returns some bytes as a string of C.
func quoted(bytes string) string {
	text := []byte{'"'}
	for i, c := range []byte(bytes) {
		switch {
		case c == '"' || c == '\\' || c == '?' && i > 0 && bytes[i-1] == '?':
			text = append(text, '\\', c)
		case c == '\n':
			text = append(text, `\n`...)
		case c < ' ' || c > '~':
			text = append(append(text, '\\'), strconv.FormatInt(0o1000+int64(c), 8)[1:]...)
		default:
			text = append(text, c)
		}
	}
	return string(append(text, '"'))
}

// namedConstant returns the global that stands for a constant with a Symbol, whose value is a literal.
func (u *unit) namedConstant(e *tree.Expr, literal *ir.Expr) *ir.Global {
	key := namedConstant{e.Symbol, numberType(e.Type.Number), literal.Bits}
	if u.constants[key] == nil {
		g := ir.NewGlobal(u.globalNames.name(nameFor(e.Symbol)), key.typ, ir.Internal)
		g.Const, g.Named = true, true
		g.Init = []ir.Initial{{Value: literal}}
		u.constants[key] = g
		u.addGlobal(g, Variable{Name: e.Symbol, Type: e.Type, Number: e.Type.Number})
	}
	return u.constants[key]
}

// global returns the function's own variable for a global.
func (r *reader) global(g *ir.Global) *ir.Var {
	if r.Tree == nil {
		return g.Var
	}
	if r.globalVars[g] == nil {
		inC := r.unit.Globals[g]
		v := r.appendVar(g.Var.Name, g.Var.Type, inC)
		v.Global, v.Pos = g, g.Var.Pos
		v.Restrict = r.unit.noAlias && v.Type.Kind == ir.Pointer
		r.globalVars[g] = v
		for _, o := range inC.Objects {
			r.VarOf[o] = v
		}
	}
	return r.globalVars[g]
}
