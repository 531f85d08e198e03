package tree

import (
	"slices"
	"strconv"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
)

// A TypeKind is the outermost form of a type.
type TypeKind uint8

// The forms. An enumeration is its integer type.
const (
	VoidType TypeKind = iota
	NumberType
	PointerType
	ArrayType
	RecordType // a structure or a union
	FuncType
	OtherType // one whose values have no model, such as long double
)

// A Type is a type of C. It is not changed once it has been declared, except that its Record may be completed.
type Type struct {
	Kind   TypeKind
	Number csyntax.Number
	Elem   *Type // what a pointer leads to, an array's element, or a function's result
	Count  int64 // of an array; -1 if it is not known, or is found at run time
	Extent *Expr // of an array whose count is found at run time
	Record *Record

	Params               []*Type
	Prototyped, Variadic bool

	Const, Restrict bool
	// Why, if not empty, says why reading or writing a value has no model: it is "volatile", or "a long double".
	Why string

	name  string // as C spells it, if its form does not say: a typedef, a tag, or `char`
	other string // what an OtherType is, whatever its qualifiers and typedefs
	size  int64  // of an OtherType; 0 if it is not known
	// aligned is the alignment that a typedef asks for; else 0.
	aligned int64
	// These tell apart the types that have the same values, for _Generic.
	twin bool  // it is `char` beside `signed char`, or `long long` beside `long`
	enum *Type // the enumeration that it is
}

// A Record is the members of a structure or a union.
type Record struct {
	Name        string // its tag or its first typedef; empty if it has neither
	Union       bool
	Members     []*Member
	Size, Align int64  // Align is 0 until it is complete
	Why         string // if not empty, why using a member has no model: it is "a union"

	paths         map[string][]*Member // see find
	sizeUnsure    bool
	holdsVolatile bool
	holdsConst    bool
}

// A Member is a member of a record. An anonymous structure or union has no name.
type Member struct {
	Name     string
	Type     *Type
	Offset   int64
	BitField bool
	Width    int64 // of a bit-field
	Record   *Record

	number int64 // in Record.Members
}

var (
	voidType    = &Type{}
	charType    = &Type{Kind: NumberType, Number: csyntax.Char, name: "char", twin: true}
	unknownType = &Type{Kind: OtherType, Why: "of a type that has no model"}
	numberTypes = func() (types [csyntax.Double + 1]Type) {
		for n := range types {
			types[n] = Type{Kind: NumberType, Number: csyntax.Number(n)}
		}
		return types
	}()
)

// TypeOf returns the type of a number.
func TypeOf(n csyntax.Number) *Type { return &numberTypes[n] }

// Pointer returns the type of a pointer to a t.
func (t *Type) Pointer() *Type { return &Type{Kind: PointerType, Elem: t} }

func longLong(n csyntax.Number) *Type {
	return &Type{Kind: NumberType, Number: n, name: n.String() + " long", twin: true}
}

// commonType returns the type in which an operator works on two numbers (C11 6.3.1.8).
func commonType(x, y *Type) *Type {
	n := csyntax.Common(x.Number, y.Number)
	if !n.IsFloat() && (x.Promoted().twin || y.Promoted().twin) {
		return longLong(n)
	}
	return TypeOf(n)
}

func otherType(name string, size int64) *Type {
	return &Type{Kind: OtherType, Why: "of the type " + name, name: name, other: name, size: size}
}

// IsInteger reports whether t is an integer type.
func (t *Type) IsInteger() bool { return t.Kind == NumberType && !t.Number.IsFloat() }

// IsScalar reports whether t is a number or a pointer.
func (t *Type) IsScalar() bool { return t.Kind == NumberType || t.Kind == PointerType }

// Decayed returns the type of the value that an expression of type t has.
func (t *Type) Decayed() *Type {
	switch t.Kind {
	case ArrayType:
		return t.Elem.Pointer()
	case FuncType:
		return t.Pointer()
	}
	return t
}

// Promoted returns the type in which a value is passed where no prototype says.
func (t *Type) Promoted() *Type {
	switch {
	case t.Kind != NumberType:
		return t.Decayed()
	case t.Number.IsFloat():
		return TypeOf(csyntax.Double)
	case t.twin && t.Number >= csyntax.Long:
		return longLong(t.Number)
	}
	return TypeOf(t.Number.Promoted())
}

// Element returns t without its array dimensions.
func (t *Type) Element() *Type {
	for t.Kind == ArrayType {
		t = t.Elem
	}
	return t
}

// Varies reports whether t is, or leads to, an array whose count is found at run time.
func (t *Type) Varies() bool {
	for ; t != nil && t.Kind != FuncType; t = t.Elem {
		if t.Extent != nil {
			return true
		}
	}
	return false
}

// Size returns the bytes that a value takes, or false if that is not a known constant.
func (t *Type) Size() (int64, bool) {
	switch t.Kind {
	case NumberType:
		return t.Number.Size(), true
	case PointerType:
		return 8, true
	case ArrayType:
		each, known := t.Elem.Size()
		if t.Count < 0 || t.Count > ir.MaxSize/max(each, 1) {
			return 0, false
		}
		return t.Count * each, known
	case RecordType:
		return t.Record.Size, t.Record.Align > 0 && !t.Record.sizeUnsure
	case OtherType:
		return t.size, t.size > 0
	}
	return 1, true // as gcc has it for void and functions
}

// with returns a copy of t that edit has changed. The qualifiers of an array are those of its elements.
func (t *Type) with(edit func(*Type)) *Type {
	made := *t
	if t.Kind == ArrayType {
		made.Elem = t.Elem.with(edit)
	} else {
		edit(&made)
	}
	return &made
}

func (t *Type) unmodelled(why string) *Type {
	if why == "" {
		return t
	}
	return t.with(func(made *Type) { made.Why = why })
}

// Unqualified returns the type of a value that is read from a place of type t.
func (t *Type) Unqualified() *Type {
	if t.Kind == OtherType || !t.Const && !t.Restrict && t.Why == "" {
		return t.Decayed()
	}
	made := *t
	made.Const, made.Restrict, made.Why = false, false, ""
	if t.Kind == PointerType {
		made.name = ""
	}
	return &made
}

// AsConst returns t with the qualifier const.
func (t *Type) AsConst() *Type { return t.with(func(made *Type) { made.Const = true }) }

// passesAs reports whether a value of type t is passed to a function, or returned, just as one of type u is.
func (t *Type) passesAs(u *Type) bool {
	if t.IsInteger() && u.IsInteger() {
		return t.Number.Size() == u.Number.Size()
	}
	return t.Kind == u.Kind && t.Number == u.Number && t.Record == u.Record && t.other == u.other
}

// Declare returns the declaration of a name as a t, or with no name the type's own. It is empty if C cannot spell it.
func (t *Type) Declare(name string) string {
	if t.Const && t.Kind == PointerType {
		name = strings.TrimSpace("const " + name)
	}
	switch {
	case t.name != "" || t.Elem == nil:
		return t.declareBase(name)
	case t.Extent != nil || t.Why != "":
		return ""
	case t.Kind == PointerType && t.Elem.name == "" && (t.Elem.Kind == ArrayType || t.Elem.Kind == FuncType):
		return t.Elem.Declare("(*" + name + ")")
	case t.Kind == PointerType:
		return t.Elem.Declare("*" + name)
	case t.Kind == ArrayType && t.Count < 0:
		return t.Elem.Declare(name + "[]")
	case t.Kind == ArrayType:
		return t.Elem.Declare(name + "[" + strconv.FormatInt(t.Count, 10) + "]")
	}
	var params []string
	for _, param := range t.Params {
		params = append(params, param.Declare(""))
	}
	switch {
	case slices.Contains(params, ""):
		return ""
	case t.Variadic:
		params = append(params, "...")
	case t.Prototyped && len(params) == 0:
		params = []string{"void"}
	}
	return t.Elem.Declare(name + "(" + strings.Join(params, ", ") + ")")
}

func (t *Type) declareBase(name string) string {
	base := t.name
	switch {
	case base != "":
	case t.Kind == NumberType:
		base = t.Number.String()
	case t.Kind == VoidType:
		base = "void"
	default:
		return ""
	}
	if t.Why == volatile {
		base = "volatile " + base
	}
	if t.Element().Const && t.Kind != PointerType {
		base = "const " + base
	}
	return strings.TrimSpace(base + " " + name)
}

// IsEnum reports whether t was declared as an enumeration.
func (t *Type) IsEnum() bool { return t.enum != nil }
