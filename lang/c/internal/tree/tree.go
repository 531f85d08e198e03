// Package tree reads a C file into small syntax trees whose names are resolved and whose parts know their bytes.
// It is the only importer of modernc.org/cc.
//
// In `a[i] += SCALE(x) * s.w`, the assignment and each of its operands has a [Type] and a [Span]; the operands that
// SCALE made have no span of their own. [Expr.Unmodelled] says which operations the graph cannot express.
// Types are those of x86-64 Linux.
package tree

import (
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/toolchain"
)

// A File is what a C file defines, with those functions of its headers that it can reach.
type File struct {
	Source  *ir.Source
	Dialect toolchain.Dialect
	Funcs   []*Func
	// Statics are the objects of static storage that it defines or mentions, in order.
	Statics []*Object
	// Assembly holds the statements of assembly language outside functions.
	Assembly []string
	// Errno is the library's errno if the file can tell its value; else nil.
	Errno  *Object
	Tokens []csyntax.Token // the file's own, before preprocessing

	Pragmas  []Pragma // those of the file itself, in order
	LineUses []Span   // the outermost macro calls in which __LINE__ or __COUNTER__ is expanded

	flat   *flatText           // while the file is parsed
	macros map[string][]string // the names in each macro's replacement, but for its parameters
	names  map[string]bool     // every macro, and every name at file scope
	words  []word              // in order; see WithWords
}

// A Span is a stretch of the file, from Start up to End.
type Span struct {
	Start, End int
	Whole      bool // no macro call reaches over either end, so the text stands for this part and no more
}

// Holds reports whether the byte at an offset lies in s.
func (s Span) Holds(offset int) bool { return s.Start <= offset && offset < s.End }

// A Func is a function's definition.
type Func struct {
	*Object
	Params  []*Object
	Extents []*Expr // those in the parameters' types that are found at run time
	Body    *Stmt
	Named   []*Object // what it declares or mentions, in order of first mention
	Others  []string  // the typedefs and enumeration constants that it declares
	// Whole, if not nil, is the Unknown that stands for the body, whose flow of control is not known.
	Whole *Expr
	Fixed string // if not empty, why its text cannot be rewritten
}

// A Storage says how long an object lives.
type Storage uint8

// The kinds of storage. Static covers globals too.
const (
	Local Storage = iota
	Param
	Static
	Function
)

// An Object is a variable or a function. The declarations of one global share an Object.
type Object struct {
	Name    string
	Storage Storage
	Type    *Type
	Number  csyntax.Number // of a scalar, of the innermost elements, or of a function's result
	Why     string         // if not empty, why no use of it has a model
	Scope   Span           // where it can be named
	Within  *Func          // the function that declares it, unless it has linkage

	Const    bool
	External bool    // other files can name it
	Defined  bool    // this file gives it its first value
	Implicit bool    // it is used with no mention: a constructor, or the target of an alias
	Assigned bool    // as a whole, other than by its declaration. Package lower finds this
	Escapes  bool    // its address is taken, or it is an array and is used as a pointer. Package lower finds this
	Pinned   bool    // its type matters: it stands under sizeof
	Sizes    []*Expr // the sizeofs that name it
	// HasSymbol says of a function that some declaration lacks `inline` or has `extern`, so its definition is external.
	HasSymbol  bool
	Pure       bool   // it is a function that some declaration marks const or pure
	OfSystem   bool   // it is a function that a system header declares
	Visibility string // what that attribute says, if anything
	aligned    int64  // what its own declarations ask for; else 0
	// Promises holds what the file's own declarations promise the compiler of a function: `pure`, `nonnull(1)`.
	Promises []string
	// LeadsTo is the array type of a parameter that is declared with `static`, as in `a[static 4]`; else nil.
	LeadsTo *Type
	// Initializer stands for all of its initializer, or is nil. Its Why is set if Init does not say all that it does.
	Initializer *Expr
	Init        []Element // in the order of their offsets; the rest of an object with an initializer is zero
	Func        *Func     // the definition of a function
}

// An Element is the first value of an object, or of a part of one.
type Element struct {
	Path   []int64 // the subscript or the number of the member at each level
	Offset int64
	Type   *Type
	Value  *Expr
}

// An ExprKind is the form of an expression.
type ExprKind uint8

// The forms, each with what it keeps in Kids.
const (
	Name       ExprKind = iota // Object
	Literal                    // Bits; also an enumerator, or a sizeof or offsetof that is constant
	Paren                      // the operand
	Unary                      // the operand; Op is one of + - ~ ! * & ++ --
	Postfix                    // the operand; Op is ++ or --
	Binary                     // both operands; Op may be a comma
	Assign                     // both sides; Op is empty for a plain assignment, else the operator without its =
	Choice                     // the three operands of ?:, or two if the middle one is left out
	Cast                       // the operand
	Index                      // the array or pointer, and the subscript
	Select                     // the structure, or the pointer to it; Op is . or ->; Member
	Call                       // the function, then the arguments
	String                     // Op is the bytes, without the closing zero
	SizeOf                     // the operand, if it is evaluated; Of is a type whose size is found at run time
	Compound                   // the initializer of Object, which a compound literal makes
	Statements                 // Body, the block of `({ … })`
	Unknown                    // whatever it mentions
)

// An Expr is an expression.
type Expr struct {
	Span
	Kind    ExprKind
	Type    *Type // before an array or a function becomes a pointer
	Op      string
	Kids    []*Expr
	Object  *Object
	Member  *Member
	Of      *Type
	Body    *Stmt
	Extents []*Expr // those in a type name that are found at run time
	Bits    uint64  // as in ir.Expr
	Why     string  // if not empty, why its own operation has no model; see also [Expr.Unmodelled]
	// Symbol, if not empty, is the text of a constant whose value must not be written in its place: a macro, an
	// enumerator or a sizeof.
	Symbol     string
	Constant   bool // it is made of literals
	HasEffects bool // it assigns or calls

	tokens []logged
}

// Words returns the tokens of e after preprocessing, with spaces between them.
func (e *Expr) Words() string {
	words := make([]string, len(e.tokens))
	for i, token := range e.tokens {
		words[i] = token.word
	}
	return strings.Join(words, " ")
}

// Bare returns e without its parentheses.
func (e *Expr) Bare() *Expr {
	for e.Kind == Paren {
		e = e.Kids[0]
	}
	return e
}

// Precedence returns the level of e once its macros are expanded.
func (e *Expr) Precedence() csyntax.Precedence {
	switch e.Kind {
	case Binary:
		return csyntax.PrecedenceOf(e.Op)
	case Assign:
		return csyntax.PrecAssign
	case Choice:
		return csyntax.PrecChoice
	case Unary, Cast, SizeOf:
		return csyntax.PrecUnary
	case Unknown:
		return csyntax.PrecComma
	}
	return csyntax.PrecPostfix
}

// Changes reports whether e's own operator assigns to its first operand.
func (e *Expr) Changes() bool {
	return e.Kind == Assign || e.Kind == Postfix || e.Kind == Unary && len(e.Op) == 2
}

// Walk visits e, which may be nil, and then each of its parts.
func (e *Expr) Walk(visit func(*Expr)) {
	if e == nil {
		return
	}
	visit(e)
	for _, extent := range e.Extents {
		extent.Walk(visit)
	}
	for _, kid := range e.Kids {
		kid.Walk(visit)
	}
	e.Body.WalkExprs(visit)
}

// A StmtKind is the form of a statement.
type StmtKind uint8

// The forms, each with the fields that it uses.
const (
	Eval        StmtKind = iota // Expr, or nil for an empty statement
	Block                       // Body
	Declaration                 // Head is the specifiers; Body holds a Declarator for each name
	Declarator                  // Object, or nil for a type; Head ends before the =; Extents
	If                          // Expr, and one or two in Body
	While                       // Expr, Body
	Do                          // Body, Expr
	For                         // Init, Expr and Step, each perhaps nil; Body
	Switch                      // Expr, Body
	Case                        // Expr, a Literal, or nil for default; Step, the last of a range, or nil; Body
	Label                       // Name, Body
	Goto                        // Name
	Break                       //
	Continue                    //
	Return                      // Expr, or nil
)

// A Stmt is a statement, a declaration or one of its declarators.
type Stmt struct {
	Span
	Kind       StmtKind
	Head       Span // of a loop or an if: from its keyword to its closing parenthesis
	Expr, Step *Expr
	Init       *Stmt
	Body       []*Stmt
	Name       string
	Object     *Object
	Extents    []*Expr // those in a declarator's type that are found at run time
}

// Walk visits s, which may be nil, and then each statement in it, in source order. It does not enter expressions.
func (s *Stmt) Walk(visit func(*Stmt)) {
	if s != nil {
		visit(s)
		s.Init.Walk(visit)
		for _, kid := range s.Body {
			kid.Walk(visit)
		}
	}
}

// Exprs visits the full expressions of s itself, and not those of the statements in it.
func (s *Stmt) Exprs(visit func(*Expr)) {
	for _, extent := range s.Extents {
		visit(extent)
	}
	if o := s.Object; o != nil && o.Storage == Local && o.Initializer != nil {
		visit(o.Initializer)
	}
	if s.Expr != nil {
		visit(s.Expr)
	}
	if s.Step != nil {
		visit(s.Step)
	}
}

// WalkExprs visits every expression in s, and their parts.
func (s *Stmt) WalkExprs(visit func(*Expr)) {
	s.Walk(func(s *Stmt) { s.Exprs(func(e *Expr) { e.Walk(visit) }) })
}

// Result returns the last statement of a block if that is an expression, whose value `({ … })` has; else nil.
func (s *Stmt) Result() *Stmt {
	if len(s.Body) == 0 {
		return nil
	}
	last := s.Body[len(s.Body)-1]
	for last.Kind == Label && len(last.Body) > 0 {
		last = last.Body[0]
	}
	if last.Kind != Eval || last.Expr == nil {
		return nil
	}
	return last
}
